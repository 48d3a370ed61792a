//! The daemon's end of a named pipe.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::{fs, io};

use interprocess::local_socket::tokio::Listener;
use interprocess::local_socket::{GenericFilePath, ListenerOptions, ToFsName};
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use widestring::U16CString;

use super::connection::PIPE_PREFIX;
use super::private::only_for_user;

/// Makes the file `socket`, in a private folder. Clients can connect for as long as it is there.
///
/// The file holds the pipe's name. That is random, since all users share the names of pipes and
/// another could take a known one first.
pub fn listen(socket: &Path) -> io::Result<Listener> {
    let pipe = format!("{PIPE_PREFIX}{:016x}", RandomState::new().hash_one(socket));
    let access =
        SecurityDescriptor::deserialize(&U16CString::from_str_truncate(only_for_user("")?))?;
    let name = pipe.as_str().to_fs_name::<GenericFilePath>()?;
    let listener = ListenerOptions::new().name(name).security_descriptor(access).create_tokio()?;
    fs::write(socket, &pipe)?;
    Ok(listener)
}

/// Completes when the system asks this process to end.
pub fn termination() -> io::Result<impl Future<Output = Option<()>>> {
    let mut signals = tokio::signal::windows::ctrl_close()?;
    Ok(async move { signals.recv().await })
}
