//! Waiting until the events of all earlier writes have arrived.
//!
//! Events arrive late, so a request first touches a file that is on the same watcher. Events keep
//! their order: once that cookie's has arrived, so has that of every earlier write.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use crate::platform;

const PATIENCE: Duration = Duration::from_millis(300);

/// The event usually comes sooner than a sleeping thread would wake.
const SPIN: Duration = Duration::from_micros(100);

/// What the watcher's thread tells a request that waits.
#[derive(PartialEq)]
pub enum Arrival {
    Cookie(u64),
    Overflow,
}

pub enum Failure {
    Overflow,
    /// The watcher or the cookies' folder is gone, or the machine is very busy.
    Silence,
}

pub struct Cookies {
    folder: PathBuf,
    /// Used in turn, so that a second event for one touch is not taken for the next.
    files: [File; 2],
    touches: u64,
    arrivals: Receiver<Arrival>,
}

impl Cookies {
    pub fn create(folder: PathBuf, arrivals: Receiver<Arrival>) -> io::Result<Cookies> {
        _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder)?;
        let files = [File::create(folder.join("0"))?, File::create(folder.join("1"))?];
        Ok(Cookies { folder, files, touches: 1, arrivals })
    }

    /// After a failure these cookies prove nothing any more, since the lost one may still come.
    pub fn pass_through(&mut self, meanwhile: impl FnOnce()) -> Result<(), Failure> {
        let awaited = Arrival::Cookie(self.touch().map_err(|_| Failure::Silence)?);
        meanwhile();
        let started = Instant::now();
        loop {
            let arrival = match self.arrivals.try_recv() {
                Ok(arrival) => arrival,
                Err(_) if started.elapsed() < SPIN => {
                    std::thread::yield_now();
                    continue;
                }
                Err(_) => self.arrivals.recv_timeout(PATIENCE).map_err(|_| Failure::Silence)?,
            };
            match arrival {
                Arrival::Overflow => return Err(Failure::Overflow),
                arrival if arrival == awaited => return Ok(()),
                Arrival::Cookie(_) => {}
            }
        }
    }

    /// Returns the name of the file that it touched.
    fn touch(&mut self) -> io::Result<u64> {
        self.touches += 1;
        if platform::MERGES_EVENTS {
            let file = self.folder.join(self.touches.to_string());
            File::create_new(&file)?;
            return fs::remove_file(file).map(|()| self.touches);
        }
        // Truncating takes no room on a full disk.
        self.files[self.touches as usize % 2].set_len(0).map(|()| self.touches % 2)
    }
}
