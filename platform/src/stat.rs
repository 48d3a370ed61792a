//! What tells one version of a file from another.

use std::time::Duration;

/// The device, and the file's number on it.
pub type FileId = (u64, u64);

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stat {
    pub id: FileId,
    pub is_dir: bool,
    pub size: u64,
    /// The permissions, in the system's own bits.
    pub mode: u32,
    /// How many names the file has.
    pub links: u64,
    /// Since 1970. A program can set this time back.
    pub modified: Duration,
    /// The same for the last change of any kind, which copying a file does not keep.
    pub changed: Duration,
}
