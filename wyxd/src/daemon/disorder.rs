//! A watcher that delays, merges and reorders events, so that the tests meet on any system what
//! FSEvents does now and then. A release build does not have it.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

/// `DELAY,NAMES` sets the fields of [`Disorder`].
pub const VARIABLE: &str = "WYX_TEST_DISORDER";

#[derive(Clone, Copy)]
pub struct Disorder {
    /// Each event comes after half to all of this many milliseconds. A cookie overtakes them all.
    delay: u64,
    /// Up to this many names, a project counts as small.
    pub few_names: usize,
}

impl Disorder {
    pub fn requested() -> Option<Disorder> {
        let setting = cfg!(debug_assertions).then(|| std::env::var(VARIABLE).ok())??;
        let (delay, few_names) = setting.split_once(',')?;
        Some(Disorder { delay: delay.parse().ok()?, few_names: few_names.parse().ok()? })
    }

    /// Takes paths, and gives them to `deliver` later.
    pub fn before(self, deliver: impl Fn(PathBuf) + Send + 'static) -> Sender<PathBuf> {
        let (sender, paths) = mpsc::channel();
        let mut held: HashMap<PathBuf, Instant> = HashMap::new();
        std::thread::spawn(move || {
            loop {
                let early = RandomState::new().hash_one(()) % (self.delay / 2 + 1);
                let due = || Instant::now() + Duration::from_millis(self.delay - early);
                match paths.recv_timeout(Duration::from_millis(2)) {
                    Ok(path) => _ = held.insert(path, due()),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
                held.extract_if(|_, due| *due <= Instant::now())
                    .for_each(|(path, _)| deliver(path));
            }
        });
        sender
    }
}
