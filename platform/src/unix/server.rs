//! The daemon's end of a socket.

use std::io;
use std::path::Path;

use interprocess::local_socket::tokio::Listener;
use interprocess::local_socket::{GenericFilePath, ListenerOptions, ToFsName};
use tokio::signal::unix::{SignalKind, signal};

/// Makes the file `socket`, in a private folder. Clients can connect for as long as it is there.
pub fn listen(socket: &Path) -> io::Result<Listener> {
    let name = socket.to_fs_name::<GenericFilePath>()?;
    ListenerOptions::new().name(name).reclaim_name(false).create_tokio()
}

/// Completes when the system asks this process to end.
pub fn termination() -> io::Result<impl Future<Output = Option<()>>> {
    let mut signals = signal(SignalKind::terminate())?;
    Ok(async move { signals.recv().await })
}
