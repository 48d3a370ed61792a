//! Telling from a file's metadata whether it has changed.

use std::io;
use std::time::{Duration, UNIX_EPOCH};

use wyx_platform::Stat;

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
    pub fn new(stat: io::Result<Stat>, clock_tick: Duration) -> Stamp {
        match stat {
            Ok(folder) if folder.is_dir => Stamp::Folder { inode: folder.id.1, mode: folder.mode },
            other => Stamp::of_names(other, clock_tick),
        }
    }

    /// For a folder, differs when a name in it has come or gone.
    pub fn of_names(stat: io::Result<Stat>, clock_tick: Duration) -> Stamp {
        let Stat { id, size, changed, .. } = match stat {
            Ok(stat) => stat,
            Err(error) => return Stamp::Missing(error.kind()),
        };
        let age = (UNIX_EPOCH + changed).elapsed().unwrap_or_else(|ahead| ahead.duration());
        // HFS+ and FAT keep whole seconds, or every second one.
        if age < clock_tick || changed.subsec_nanos() == 0 && age < Duration::from_secs(2) {
            return Stamp::Unreliable;
        }
        Stamp::File { inode: id.1, size, changed }
    }

    pub fn still_holds(&self, now: &Stamp) -> bool {
        *self != Stamp::Unreliable && self == now
    }
}
