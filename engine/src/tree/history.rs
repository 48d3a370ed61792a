//! Which files were rewritten between the snapshots of one layout.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Input, Reads};

/// A cached value that is older than this many snapshots is computed again.
const MAX_STEPS: usize = 256;

/// Names one snapshot.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Version(u64);

pub(super) struct History {
    version: Version,
    rewritten: Box<[Input]>,
    earlier: Option<Arc<History>>,
    steps: usize,
}

impl History {
    pub fn new() -> Arc<History> {
        History::step(None, Vec::new())
    }

    pub fn after(self: &Arc<Self>, rewritten: Vec<Input>) -> Arc<History> {
        History::step(Some(self.clone()).filter(|earlier| earlier.steps < MAX_STEPS), rewritten)
    }

    fn step(earlier: Option<Arc<History>>, rewritten: Vec<Input>) -> Arc<History> {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let steps = earlier.as_ref().map_or(0, |earlier| earlier.steps + 1);
        let version = Version(NEXT.fetch_add(1, Relaxed));
        Arc::new(History { version, rewritten: rewritten.into(), earlier, steps })
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// Whether this snapshot comes from `version`, and no file in `reads` was rewritten since.
    pub fn keeps(&self, version: Version, reads: &Reads) -> bool {
        let mut rewritten = Vec::new();
        for step in std::iter::successors(Some(self), |step| step.earlier.as_deref()) {
            if step.version == version {
                return !reads.has_any_text(&rewritten);
            }
            rewritten.extend(&step.rewritten);
            if rewritten.len() > MAX_STEPS {
                break;
            }
        }
        false
    }
}
