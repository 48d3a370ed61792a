//! One request and its answer, within a deadline. The standard library cannot connect with one,
//! and a frozen daemon whose queue is full would block it for ever.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use socket2::{Domain, SockAddr, SockRef, Socket, Type};

use crate::{LENGTH_BYTES, RuntimeDir, framed_length};

pub struct Connection(UnixStream);

impl Connection {
    pub fn open(runtime_dir: &RuntimeDir) -> io::Result<Connection> {
        let address = SockAddr::unix(runtime_dir.socket())?;
        let stream =
            UnixStream::from(OwnedFd::from(Socket::new(Domain::UNIX, Type::STREAM, None)?));
        stream.set_nonblocking(true)?;
        SockRef::from(&stream).connect(&address)?;
        Ok(Connection(stream))
    }

    /// Sends a whole message and returns the bytes of the answer.
    pub fn exchange(&mut self, mut request: &[u8], timeout: Duration) -> io::Result<Vec<u8>> {
        let deadline = Instant::now() + timeout;
        while !request.is_empty() {
            match self.0.write(request) {
                Ok(written) => request = &request[written..],
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    self.wait(PollFlags::OUT, deadline)?
                }
                Err(error) => return Err(error),
            }
        }
        let mut answer = Vec::with_capacity(2 << 10);
        loop {
            self.wait(PollFlags::IN, deadline)?;
            let read = self.0.read_to_end(&mut answer);
            if framed_length(&answer) == Some(answer.len()) {
                answer.drain(..LENGTH_BYTES);
                return Ok(answer);
            }
            match read {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                ended => {
                    return Err(ended.err().unwrap_or_else(|| ErrorKind::UnexpectedEof.into()));
                }
            }
        }
    }

    fn wait(&self, events: PollFlags, deadline: Instant) -> io::Result<()> {
        let left = deadline.saturating_duration_since(Instant::now());
        let timeout = Timespec::try_from(left).ok();
        let ready = poll(&mut [PollFd::new(&self.0, events)], timeout.as_ref())?;
        if ready == 0 || left.is_zero() { Err(ErrorKind::TimedOut.into()) } else { Ok(()) }
    }
}

impl AsFd for Connection {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
