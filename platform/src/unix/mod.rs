//! Linux and macOS.

pub mod connection;
pub mod files;
pub mod paths;
pub mod private;
pub mod process;
#[cfg(feature = "server")]
pub mod server;
