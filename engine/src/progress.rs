//! How far whole-project work has come.

use std::sync::atomic::AtomicUsize;

/// For another thread to show.
#[derive(Default)]
pub struct Progress {
    pub done: AtomicUsize,
    pub total: AtomicUsize,
}
