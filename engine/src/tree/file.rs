//! One version of one file.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::store::Store;
use crate::path;
use crate::text::{self, Unreadable};

const NOT_READ: u64 = 0;

/// What [`super::Tree::digest`] gives for a file with this text.
pub fn text_digest(text: &str) -> u64 {
    text::digest(text) | 1
}

pub struct File {
    path: Box<str>,
    name_start: u32,
    pub(super) is_link: bool,
    /// Of the text that was read first.
    digest: AtomicU64,
    pub(super) store: Store,
}

impl File {
    pub(super) fn new(path: Box<str>, is_link: bool) -> Arc<File> {
        let name_start = (path.len() - path::name(&path).len()) as u32;
        let (digest, store) = (AtomicU64::new(NOT_READ), Store::default());
        Arc::new(File { path, name_start, is_link, digest, store })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn name(&self) -> &str {
        &self.path[self.name_start as usize..]
    }

    /// Refuses a text other than the one that was read first. An old snapshot may be read after the
    /// disk has moved on, and must not mix two versions of a file.
    pub(super) fn confirm(&self, text: String) -> Result<String, Unreadable> {
        let digest = text_digest(&text);
        match self.digest.compare_exchange(NOT_READ, digest, Relaxed, Relaxed) {
            Err(first) if first != digest => Err(Unreadable::Changed),
            _ => Ok(text),
        }
    }

    pub(super) fn digest(&self) -> Option<u64> {
        Some(self.digest.load(Relaxed)).filter(|digest| *digest != NOT_READ)
    }
}
