//! One request and its answer over a named pipe, within a deadline.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::ERROR_PIPE_BUSY;
use windows_sys::Win32::Storage::FileSystem::SECURITY_IDENTIFICATION;
use windows_sys::Win32::System::IO::CancelIoEx;
use windows_sys::Win32::System::Pipes::{GetNamedPipeServerProcessId, WaitNamedPipeW};

use super::private::is_owned_by_user;
use super::process::SMALL_STACK;
use super::{checked, wide};
use crate::{LENGTH_BYTES, Process, framed_length};

pub(super) const PIPE_PREFIX: &str = r"\\.\pipe\wyx-";

/// How long to wait for a busy pipe before the deadline is looked at again.
const BUSY_MILLISECONDS: u32 = 20;

pub struct Connection {
    name: String,
    /// A pipe has no queue, so this is missing until the daemon is ready for another client.
    pipe: Option<Arc<File>>,
}

impl Connection {
    pub fn open(socket: &Path) -> io::Result<Connection> {
        let name = Some(fs::read_to_string(socket)?).filter(|name| name.starts_with(PIPE_PREFIX));
        let name = name.ok_or(ErrorKind::NotFound)?;
        Ok(Connection { pipe: connect(&name)?, name })
    }

    /// Sends a whole message and returns the bytes of the answer.
    pub fn exchange(&mut self, request: &[u8], timeout: Duration) -> io::Result<Vec<u8>> {
        let deadline = Instant::now() + timeout;
        while self.pipe.is_none() && Instant::now() < deadline {
            // SAFETY: the name ends in a NUL.
            unsafe { WaitNamedPipeW(wide(&self.name).as_ptr(), BUSY_MILLISECONDS) };
            self.pipe = connect(&self.name)?;
        }
        let pipe = self.pipe.clone().ok_or(ErrorKind::TimedOut)?;
        // A pipe has no timeout of its own, so another thread does the waiting.
        let (shared, request, (done, answer)) = (pipe.clone(), request.to_vec(), mpsc::channel());
        let thread = std::thread::Builder::new().stack_size(SMALL_STACK);
        thread.spawn(move || done.send(converse(&shared, &request)))?;
        answer.recv_timeout(deadline.saturating_duration_since(Instant::now())).unwrap_or_else(
            |_| {
                // SAFETY: the handle is open.
                unsafe { CancelIoEx(pipe.as_raw_handle(), std::ptr::null()) };
                Err(ErrorKind::TimedOut.into())
            },
        )
    }

    /// The process at the other end, as the kernel knows it. An id from a file could be reused.
    pub fn peer(&self) -> Option<Process> {
        let (pipe, mut id) = (self.pipe.as_ref()?, 0);
        // SAFETY: the handle is open, and `id` can be written.
        checked(unsafe { GetNamedPipeServerProcessId(pipe.as_raw_handle(), &mut id) }).ok()?;
        Process::open(id)
    }
}

/// Returns `None` while the pipe is busy.
fn connect(name: &str) -> io::Result<Option<Arc<File>>> {
    let mut options = File::options();
    // The other end may learn who we are, and cannot act as us.
    match options.read(true).write(true).security_qos_flags(SECURITY_IDENTIFICATION).open(name) {
        Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) => Ok(None),
        Err(error) => Err(error),
        Ok(pipe) if is_owned_by_user(&pipe)? => Ok(Some(pipe.into())),
        // Another user has taken the name that a crashed daemon left.
        Ok(_) => Err(ErrorKind::NotFound.into()),
    }
}

fn converse(mut pipe: &File, request: &[u8]) -> io::Result<Vec<u8>> {
    pipe.write_all(request)?;
    let mut start = [0; LENGTH_BYTES];
    pipe.read_exact(&mut start)?;
    let mut answer = vec![0; framed_length(&start).map_or(0, |length| length - LENGTH_BYTES)];
    pipe.read_exact(&mut answer)?;
    Ok(answer)
}
