//! One request and its answer, within a deadline. The standard library cannot connect with one,
//! and a frozen daemon whose queue is full would block it for ever.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use socket2::{Domain, SockAddr, SockRef, Socket, Type};

use crate::{LENGTH_BYTES, Station, framed_length};

/// A warm answer takes less than this, and waking from a sleep would add half as much again.
const SPIN: Duration = Duration::from_micros(250);

pub struct Connection(UnixStream);

impl Connection {
    pub fn open(station: &Station) -> io::Result<Connection> {
        let address = SockAddr::unix(station.socket())?;
        let stream =
            UnixStream::from(OwnedFd::from(Socket::new(Domain::UNIX, Type::STREAM, None)?));
        stream.set_nonblocking(true)?;
        SockRef::from(&stream).connect(&address)?;
        Ok(Connection(stream))
    }

    /// Sends a whole message and returns the bytes of the answer.
    pub fn exchange(&mut self, mut request: &[u8], patience: Duration) -> io::Result<Vec<u8>> {
        let deadline = Instant::now() + patience;
        while !request.is_empty() {
            match self.0.write(request) {
                Ok(written) => request = &request[written..],
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    self.wait(libc::POLLOUT, deadline)?
                }
                Err(error) => return Err(error),
            }
        }
        let (mut answer, sent) = (Vec::with_capacity(2 << 10), Instant::now());
        loop {
            match sent.elapsed() < SPIN {
                true => std::thread::yield_now(),
                false => self.wait(libc::POLLIN, deadline)?,
            }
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

    fn wait(&self, events: libc::c_short, deadline: Instant) -> io::Result<()> {
        let left = deadline.saturating_duration_since(Instant::now()).as_millis();
        let mut watched = libc::pollfd { fd: self.as_raw_fd(), events, revents: 0 };
        // SAFETY: the pointer is to one `pollfd`.
        match unsafe { libc::poll(&mut watched, 1, left.try_into().unwrap_or(i32::MAX)) } {
            ..0 => Err(io::Error::last_os_error()),
            ready if ready == 0 || left == 0 => Err(ErrorKind::TimedOut.into()),
            _ => Ok(()),
        }
    }
}

impl AsRawFd for Connection {
    fn as_raw_fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }
}
