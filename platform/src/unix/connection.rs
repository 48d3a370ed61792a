//! One request and its answer, within a deadline. The standard library cannot connect with one,
//! and a frozen daemon whose queue is full would block it for ever.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use socket2::{Domain, SockAddr, SockRef, Socket, Type};

use super::process::Process;
use crate::{LENGTH_BYTES, framed_length};

pub struct Connection(UnixStream);

impl Connection {
    pub fn open(socket: &Path) -> io::Result<Connection> {
        let address = SockAddr::unix(socket)?;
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

    /// The process at the other end, as the kernel knows it. An id from a file could be from
    /// another PID namespace, or reused.
    pub fn peer(&self) -> Option<Process> {
        // Linux fills in a `ucred`, which starts with the id. rustix's `socket_peercred` cannot
        // hold the 0 that stands for a process outside our namespace.
        #[cfg(target_os = "linux")]
        let (level, option, mut value) =
            (libc::SOL_SOCKET, libc::SO_PEERCRED, [0 as libc::pid_t; 3]);
        #[cfg(target_os = "macos")]
        let (level, option, mut value) =
            (libc::SOL_LOCAL, libc::LOCAL_PEERPID, [0 as libc::pid_t; 1]);
        let (socket, mut length) = (self.0.as_raw_fd(), size_of_val(&value) as libc::socklen_t);
        // SAFETY: the pointer and the length describe `value`.
        let result = unsafe {
            libc::getsockopt(socket, level, option, value.as_mut_ptr().cast(), &mut length)
        };
        let id = Some(value[0]).filter(|process| result == 0 && *process > 1)?;
        rustix::process::Pid::from_raw(id).map(Process)
    }

    fn wait(&self, events: PollFlags, deadline: Instant) -> io::Result<()> {
        let left = deadline.saturating_duration_since(Instant::now());
        let timeout = Timespec::try_from(left).ok();
        let ready = poll(&mut [PollFd::new(&self.0, events)], timeout.as_ref())?;
        if ready == 0 || left.is_zero() { Err(ErrorKind::TimedOut.into()) } else { Ok(()) }
    }
}
