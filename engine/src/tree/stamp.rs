//! Telling from a file's metadata whether it has changed.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, UNIX_EPOCH};

#[derive(Clone, Copy, PartialEq)]
pub enum Stamp {
    Missing(io::ErrorKind),
    /// What is in a folder has stamps of its own.
    Folder {
        inode: u64,
        mode: u32,
    },
    File {
        inode: u64,
        size: u64,
        changed: Duration,
    },
    /// To be taken as changed, whatever the file system says next.
    Unreliable,
}

impl Stamp {
    /// A file that is younger than `clock_tick` could change again and keep its time.
    pub fn new(metadata: io::Result<Metadata>, clock_tick: Duration) -> Stamp {
        match metadata {
            Ok(folder) if folder.is_dir() => {
                Stamp::Folder { inode: folder.ino(), mode: folder.mode() }
            }
            other => Stamp::of_names(other, clock_tick),
        }
    }

    /// For a folder, differs when a name in it has come or gone.
    pub fn of_names(metadata: io::Result<Metadata>, clock_tick: Duration) -> Stamp {
        let metadata = match metadata {
            Ok(metadata) => metadata,
            Err(error) => return Stamp::Missing(error.kind()),
        };
        let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        let age = (UNIX_EPOCH + changed).elapsed().unwrap_or_else(|ahead| ahead.duration());
        if age < clock_tick {
            return Stamp::Unreliable;
        }
        Stamp::File { inode: metadata.ino(), size: metadata.len(), changed }
    }

    pub fn still_holds(&self, now: &Stamp) -> bool {
        *self != Stamp::Unreliable && self == now
    }
}
