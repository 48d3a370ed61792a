//! Waiting until the events of all earlier writes have arrived.
//!
//! Events arrive late, so a request first touches a file that is on the same watcher. Where events
//! keep their order, once that cookie's has arrived, so has that of every earlier write. Elsewhere
//! that only holds for most.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::Duration;

const TIMEOUT: Duration = Duration::from_millis(300);

/// What the watcher's thread tells a request that waits.
#[derive(PartialEq)]
pub enum Arrival {
    Cookie(u64),
    Overflow,
}

pub enum Failure {
    Overflow,
    /// The watcher or the cookies' folder is gone, or the machine is very busy.
    Timeout,
}

pub struct Cookies {
    folder: PathBuf,
    /// They are used in turn, so that a second event for one touch is not taken for the next.
    files: [File; 2],
    touches: u64,
    /// The name of the file that was touched, until its event is waited for.
    awaited: Option<io::Result<u64>>,
    arrivals: Receiver<Arrival>,
}

impl Cookies {
    pub fn create(folder: PathBuf, arrivals: Receiver<Arrival>) -> io::Result<Cookies> {
        _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder)?;
        let files = [File::create(folder.join("0"))?, File::create(folder.join("1"))?];
        Ok(Cookies { folder, files, touches: 1, awaited: None, arrivals })
    }

    /// Touches the cookie that the next [`Cookies::sync`] waits for.
    pub fn send(&mut self) {
        self.awaited = Some(self.touch());
    }

    /// Waits for the event of the cookie that was sent, or else of a new one. After a failure these
    /// cookies prove nothing any more, since the lost event may still come.
    pub fn sync(&mut self) -> Result<(), Failure> {
        let touched = self.awaited.take().unwrap_or_else(|| self.touch());
        let awaited = Arrival::Cookie(touched.map_err(|_| Failure::Timeout)?);
        loop {
            match self.arrivals.recv_timeout(TIMEOUT).map_err(|_| Failure::Timeout)? {
                Arrival::Overflow => return Err(Failure::Overflow),
                arrival if arrival == awaited => return Ok(()),
                Arrival::Cookie(_) => {}
            }
        }
    }

    /// Returns the name of the file that it touched.
    fn touch(&mut self) -> io::Result<u64> {
        self.touches += 1;
        // FSEvents merges the events of one path, and holds back a write until the file is closed.
        if !wyx_platform::HAS_ORDERED_EVENTS {
            let file = self.folder.join(self.touches.to_string());
            File::create_new(&file)?;
            return fs::remove_file(file).map(|()| self.touches);
        }
        // Truncating takes no room on a full disk.
        self.files[self.touches as usize % 2].set_len(0).map(|()| self.touches % 2)
    }
}
