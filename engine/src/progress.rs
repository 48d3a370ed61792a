//! How far whole-project work has come.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// For another thread to show.
#[derive(Default)]
pub struct Progress {
    pub done: AtomicUsize,
    pub total: AtomicUsize,
}

impl Progress {
    /// For a second pass over the same files.
    pub fn restart(&self) {
        self.done.store(0, Relaxed);
        self.total.store(0, Relaxed);
    }
}
