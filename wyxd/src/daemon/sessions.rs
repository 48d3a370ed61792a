//! The sessions that the daemon remembers.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use dashmap::DashMap;
use parking_lot::Mutex;
use wyx_engine::hook::Session;
use wyx_engine::text;

const MAX_SESSIONS: usize = 128;

const MAX_UNANSWERED: usize = 64;

const LIFETIME: Duration = Duration::from_secs(4 * 60 * 60);

/// The key is the digest of the id, since a host may send one of any length.
#[derive(Default)]
pub struct Sessions(DashMap<u64, (Instant, Arc<Slot>)>);

/// Each session has its own lock, so that the map's is held only for a look-up.
#[derive(Default)]
struct Slot {
    session: Mutex<Session>,
    /// The calls whose answers did not arrive. They stand outside the session's lock, which another
    /// late request may hold.
    unanswered: Mutex<Vec<String>>,
    is_known: AtomicBool,
}

impl Sessions {
    /// Returns `None` if the session stays busy for longer than `patience`. Otherwise the hooks
    /// behind one that is stuck would each keep a thread.
    pub fn with<T>(
        &self,
        id: &str,
        patience: Duration,
        work: impl FnOnce(&mut Session) -> T,
    ) -> Option<T> {
        let slot = self.slot(id);
        let mut session = slot.session.try_lock_for(patience)?;
        slot.unanswered.lock().drain(..).for_each(|call| session.forget_what_was_told(&call));
        Some(work(&mut session))
    }

    /// Returns true the first time that it is asked about a session.
    pub fn is_new(&self, id: &str) -> bool {
        !self.slot(id).is_known.swap(true, Relaxed)
    }

    pub fn note_undelivered(&self, id: &str, call: &str) {
        let slot = self.slot(id);
        let mut calls = slot.unanswered.lock();
        if calls.len() < MAX_UNANSWERED {
            calls.push(call.into());
        }
    }

    fn slot(&self, id: &str) -> Arc<Slot> {
        let key = text::digest(id);
        while !self.0.contains_key(&key) && self.0.len() >= MAX_SESSIONS {
            let oldest = self.0.iter().map(|entry| (entry.0, *entry.key())).min();
            oldest.map(|(_, key)| self.0.remove(&key));
        }
        let mut entry = self.0.entry(key).or_insert_with(|| (Instant::now(), Arc::default()));
        entry.0 = Instant::now();
        entry.1.clone()
    }

    pub fn expire(&self) {
        self.0.retain(|_, (last_use, _)| last_use.elapsed() < LIFETIME);
    }
}
