//! What changed between snapshots that share their caches.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Input, Reads};

/// A log starts over after this many steps, so that it takes bounded room.
const MAX_STEPS: usize = 1024;

/// A cached value is computed again if more than this has changed since it was last used.
const MAX_CHANGES: usize = 256;

/// Names one snapshot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Version(u64);

/// The way to one snapshot. Texts change often and few values read any, so they have their own log.
pub(super) struct History {
    pub version: Version,
    names: Arc<Log>,
    texts: Arc<Log>,
}

#[derive(Default)]
struct Log {
    changed: Box<[Input]>,
    earlier: Option<Arc<Log>>,
    steps: usize,
}

impl History {
    pub fn new() -> Arc<History> {
        History::of(Arc::default(), Arc::default())
    }

    fn of(names: Arc<Log>, texts: Arc<Log>) -> Arc<History> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Arc::new(History { version: Version(NEXT.fetch_add(1, Relaxed)), names, texts })
    }

    /// Returns `None` once names have changed so often that the caches should be emptied of the
    /// values for files that are gone.
    pub fn after(&self, names: Vec<Input>, texts: Vec<Input>) -> Option<Arc<History>> {
        Some(History::of(self.names.then(names)?, self.texts.then(texts).unwrap_or_default()))
    }

    /// Whether `reads` may be out of date for a reason that takes [`History::agrees_with`] to tell.
    pub fn may_differ_from(&self, other: &History, reads: &Reads) -> bool {
        !Arc::ptr_eq(&self.names, &other.names)
            || reads.has_texts() && !Arc::ptr_eq(&self.texts, &other.texts)
    }

    /// Whether all of `reads` is known to be the same in both snapshots.
    pub fn agrees_with(&self, other: &History, reads: &Reads) -> bool {
        let mut changed = Vec::new();
        let is_known = self.names.add_changes(&other.names, &mut changed).is_some()
            && (!reads.has_texts() || self.texts.add_changes(&other.texts, &mut changed).is_some());
        changed.push(Input::DECLARATIONS);
        is_known && !reads.has_any(&changed)
    }
}

impl Log {
    fn then(self: &Arc<Self>, changed: Vec<Input>) -> Option<Arc<Log>> {
        if changed.is_empty() {
            return Some(self.clone());
        }
        let (earlier, steps) = (Some(self.clone()), self.steps + 1);
        (steps <= MAX_STEPS).then(|| Log { changed: changed.into(), earlier, steps }.into())
    }

    /// Adds what changed on the way from their common ancestor to each. An overlay is a branch.
    fn add_changes(&self, other: &Log, changed: &mut Vec<Input>) -> Option<()> {
        let (mut longer, mut shorter) = (self, other);
        while !std::ptr::eq(longer, shorter) {
            if longer.steps < shorter.steps {
                (longer, shorter) = (shorter, longer);
            }
            if changed.len() + longer.changed.len() > MAX_CHANGES {
                return None;
            }
            changed.extend(&longer.changed);
            longer = longer.earlier.as_deref()?;
        }
        Some(())
    }
}
