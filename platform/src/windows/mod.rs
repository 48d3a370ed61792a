//! Windows.

pub mod connection;
pub mod files;
pub mod paths;
pub mod private;
pub mod process;
#[cfg(feature = "server")]
pub mod server;

use std::ffi::OsStr;
use std::io;
use std::os::windows::ffi::OsStrExt;

/// The text as the system takes it, ended by a NUL.
fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// For the calls that return zero when they fail.
fn checked(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
