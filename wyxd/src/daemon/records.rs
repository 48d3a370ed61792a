//! The files beside the socket: the lock, the record of crashes and the counts.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use wyx_engine::hook::Counts;
use wyx_proto::Station;

const LOCK: &str = "lock";

/// As long as there have been starts without a clean exit. A length takes no room on a full disk.
const STARTS: &str = "starts";

/// Made by a hook that waited in vain, and removed by a daemon that still does its rounds.
const UNANSWERED: &str = "unanswered";

const COUNTS: &str = "counts.json";

const MAX_CRASHES: u64 = 3;

/// Crashes further apart than this are not a loop.
pub const CRASH_PAUSE: Duration = Duration::from_secs(5 * 60);

/// Folders of other projects and builds that have been left for this long are removed.
const ABANDONED_AFTER: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// The right to be the project's one daemon.
pub struct Claim {
    lock: File,
    station: Station,
    pub follows_crash: bool,
}

impl Claim {
    /// `None` if another daemon has it.
    pub fn take(station: &Station) -> io::Result<Option<Claim>> {
        let lock = open(station, LOCK)?;
        // `is_held` shares the lock for a moment, so a refusal does not prove that a daemon has it.
        for _ in 0..100 {
            match lock.try_lock() {
                Ok(()) => {
                    let starts = recent_starts(station);
                    open(station, STARTS)?.set_len(starts + 1)?;
                    return Ok(Some(Claim {
                        lock,
                        station: station.clone(),
                        follows_crash: starts > 0,
                    }));
                }
                Err(TryLockError::WouldBlock) if is_held(station) => break,
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        Ok(None)
    }

    /// Marks the exit as clean. The lock goes with the process, so `stop` can wait for it.
    pub fn release_at_exit(self) {
        forgive_crashes(&self.station);
        std::mem::forget(self.lock);
    }
}

fn open(station: &Station, name: &str) -> io::Result<File> {
    let mut options = File::options();
    options.create(true).write(true).truncate(false).mode(0o600).open(station.folder.join(name))
}

/// Fails where a daemon could not even record that it failed, and so would be started for ever.
pub fn prepare(station: &Station) -> io::Result<()> {
    open(station, STARTS)?;
    open(station, LOCK)?.try_lock_shared().or_else(|error| match error {
        TryLockError::WouldBlock => Ok(()),
        TryLockError::Error(error) => Err(error),
    })
}

pub fn lock_file(station: &Station) -> PathBuf {
    station.folder.join(LOCK)
}

/// Records that a hook got no answer, and returns for how long the daemon has given no sign of life.
pub fn note_unanswered(station: &Station) -> Duration {
    _ = open(station, UNANSWERED);
    age(&station.folder.join(UNANSWERED))
}

/// False if another process was first.
pub fn clear_unanswered(station: &Station) -> bool {
    fs::remove_file(station.folder.join(UNANSWERED)).is_ok()
}

pub fn is_held(station: &Station) -> bool {
    File::open(lock_file(station))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn recent_starts(station: &Station) -> u64 {
    let starts = station.folder.join(STARTS);
    fs::metadata(&starts)
        .ok()
        .filter(|_| age(&starts) < CRASH_PAUSE)
        .map_or(0, |starts| starts.len())
}

pub fn keeps_crashing(station: &Station) -> bool {
    recent_starts(station) >= MAX_CRASHES && !is_held(station)
}

pub fn forgive_crashes(station: &Station) {
    _ = fs::remove_file(station.folder.join(STARTS));
}

pub fn load_counts(station: &Station) -> Counts {
    fs::read(station.folder.join(COUNTS))
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok())
        .unwrap_or_default()
}

pub fn save_counts(station: &Station, counts: Counts) {
    _ = serde_json::to_vec(&counts).map(|json| fs::write(station.folder.join(COUNTS), json));
}

/// Each build of wyx has folders of its own, which would otherwise pile up.
pub fn sweep_beside(station: &Station) {
    let others = station
        .folder
        .parent()
        .and_then(|parent| parent.read_dir().ok())
        .into_iter()
        .flatten()
        .flatten();
    for other in others.map(|entry| Station { folder: entry.path() }) {
        if age(&other.folder) > ABANDONED_AFTER && !is_held(&other) {
            _ = fs::remove_dir_all(other.folder);
        }
    }
}

fn age(path: &Path) -> Duration {
    fs::metadata(path)
        .and_then(|found| found.modified())
        .ok()
        .and_then(|time| time.elapsed().ok())
        .unwrap_or_default()
}
