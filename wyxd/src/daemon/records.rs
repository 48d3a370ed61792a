//! The files beside the socket: the lock, the record of crashes and the counts.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use wyx_engine::hook::Counts;
use wyx_proto::RuntimeDir;

const LOCK: &str = "lock";

/// This file's length counts the starts without a clean exit, since that takes no room on a full disk.
const STARTS: &str = "starts";

/// A hook that timed out makes this file, and the daemon's next heartbeat removes it.
const UNANSWERED: &str = "unanswered";

const COUNTS: &str = "counts.json";

const MAX_CRASHES: u64 = 3;

/// Crashes further apart than this are not a loop.
pub const CRASH_PAUSE: Duration = Duration::from_secs(5 * 60);

/// Folders of other projects and builds that have been left for this long are removed.
const ABANDONED_AFTER: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// The right to be the project's one daemon.
pub struct DaemonLock {
    lock: File,
    runtime_dir: RuntimeDir,
    pub follows_crash: bool,
}

impl DaemonLock {
    /// Returns `None` if another daemon has it.
    pub fn take(runtime_dir: &RuntimeDir) -> io::Result<Option<DaemonLock>> {
        let lock = open(runtime_dir, LOCK)?;
        // `is_held` shares the lock for a moment, so a refusal does not prove that a daemon has it.
        for _ in 0..100 {
            match lock.try_lock() {
                Ok(()) => {
                    let starts = recent_starts(runtime_dir);
                    open(runtime_dir, STARTS)?.set_len(starts + 1)?;
                    return Ok(Some(DaemonLock {
                        lock,
                        runtime_dir: runtime_dir.clone(),
                        follows_crash: starts > 0,
                    }));
                }
                Err(TryLockError::WouldBlock) if is_held(runtime_dir) => break,
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        Ok(None)
    }

    /// Marks the exit as clean. The lock goes with the process, so `stop` can wait for it.
    pub fn release_at_exit(self) {
        forgive_crashes(&self.runtime_dir);
        std::mem::forget(self.lock);
    }
}

fn open(runtime_dir: &RuntimeDir, name: &str) -> io::Result<File> {
    let mut options = wyx_platform::private_options();
    options.create(true).write(true).truncate(false).open(runtime_dir.path.join(name))
}

/// Fails where a daemon could not even record that it failed, and so would be started for ever.
pub fn prepare(runtime_dir: &RuntimeDir) -> io::Result<()> {
    open(runtime_dir, STARTS)?;
    open(runtime_dir, LOCK)?.try_lock_shared().or_else(|error| match error {
        TryLockError::WouldBlock => Ok(()),
        TryLockError::Error(error) => Err(error),
    })
}

pub fn lock_file(runtime_dir: &RuntimeDir) -> PathBuf {
    runtime_dir.path.join(LOCK)
}

/// Records that a hook got no answer, and returns for how long the daemon has given no sign of life.
pub fn note_unanswered(runtime_dir: &RuntimeDir) -> Duration {
    _ = open(runtime_dir, UNANSWERED);
    age(&runtime_dir.path.join(UNANSWERED))
}

/// Returns false if another process was first.
pub fn clear_unanswered(runtime_dir: &RuntimeDir) -> bool {
    fs::remove_file(runtime_dir.path.join(UNANSWERED)).is_ok()
}

pub fn is_held(runtime_dir: &RuntimeDir) -> bool {
    File::open(lock_file(runtime_dir))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn recent_starts(runtime_dir: &RuntimeDir) -> u64 {
    let starts = runtime_dir.path.join(STARTS);
    fs::metadata(&starts)
        .ok()
        .filter(|_| age(&starts) < CRASH_PAUSE)
        .map_or(0, |starts| starts.len())
}

pub fn keeps_crashing(runtime_dir: &RuntimeDir) -> bool {
    recent_starts(runtime_dir) >= MAX_CRASHES && !is_held(runtime_dir)
}

pub fn forgive_crashes(runtime_dir: &RuntimeDir) {
    _ = fs::remove_file(runtime_dir.path.join(STARTS));
}

pub fn load_counts(runtime_dir: &RuntimeDir) -> Counts {
    fs::read(runtime_dir.path.join(COUNTS))
        .ok()
        .and_then(|json| serde_json::from_slice(&json).ok())
        .unwrap_or_default()
}

pub fn save_counts(runtime_dir: &RuntimeDir, counts: Counts) {
    _ = serde_json::to_vec(&counts).map(|json| fs::write(runtime_dir.path.join(COUNTS), json));
}

/// Each build of wyx has folders of its own, which would otherwise pile up.
pub fn sweep_beside(runtime_dir: &RuntimeDir) {
    let others = runtime_dir
        .path
        .parent()
        .and_then(|parent| parent.read_dir().ok())
        .into_iter()
        .flatten()
        .flatten();
    for other in others.map(|entry| RuntimeDir { path: entry.path() }) {
        if age(&other.path) > ABANDONED_AFTER && !is_held(&other) {
            _ = fs::remove_dir_all(other.path);
        }
    }
}

pub fn age(path: &Path) -> Duration {
    fs::metadata(path)
        .and_then(|found| found.modified())
        .ok()
        .and_then(|time| time.elapsed().ok())
        .unwrap_or_default()
}
