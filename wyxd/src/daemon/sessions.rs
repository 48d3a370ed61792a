//! The sessions that the daemon remembers.

use std::time::{Duration, Instant};

use dashmap::DashMap;
use wyx_engine::hook::Session;
use wyx_engine::text;

const MAX_SESSIONS: usize = 128;

const LIFETIME: Duration = Duration::from_secs(4 * 60 * 60);

/// By the digest of the id, since a host may send one of any length.
#[derive(Default)]
pub struct Sessions(DashMap<u64, (Instant, Session)>);

impl Sessions {
    pub fn with<T>(&self, id: &str, work: impl FnOnce(&mut Session) -> T) -> T {
        let key = text::digest(id);
        if !self.0.contains_key(&key) && self.0.len() >= MAX_SESSIONS {
            let oldest = self.0.iter().map(|entry| (entry.0, *entry.key())).min();
            oldest.map(|(_, key)| self.0.remove(&key));
        }
        let mut entry = self.0.entry(key).or_insert_with(|| (Instant::now(), Session::default()));
        entry.0 = Instant::now();
        work(&mut entry.1)
    }

    pub fn expire(&self) {
        self.0.retain(|_, (last_use, _)| last_use.elapsed() < LIFETIME);
    }
}
