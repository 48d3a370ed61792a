//! One version of one file.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::store::Store;
use super::{FileSlot, Input, reads};
use crate::path;
use crate::text::{self, Unreadable};

const NOT_READ: u64 = 0;

/// The text of a version that has left the disk. It is `None` once a read has failed without it,
/// since a cache may then hold that failure.
static KEPT_TEXT: FileSlot<Option<String>> = FileSlot::new();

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
    /// Stands for one [`super::RareFileSlot`] and key whose value is `None`, in place of the store.
    pub(super) lacks: AtomicU64,
    pub(super) store: Store,
}

impl File {
    pub(super) fn new(path: Box<str>, is_link: bool) -> Arc<File> {
        let name_start = (path.len() - path::name(&path).len()) as u32;
        let (digest, store) = (AtomicU64::new(NOT_READ), Store::default());
        Arc::new(File { path, name_start, is_link, digest, lacks: AtomicU64::new(0), store })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn name(&self) -> &str {
        &self.path[self.name_start as usize..]
    }

    /// Records that the result being computed depends on [`Input::private_part`] of this file.
    pub fn note_private_read(&self) {
        reads::note(|| Input::private_part(&self.path));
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

    /// Has `text` stand in for the disk from now on. Returns false if it is not this version's text,
    /// or comes too late.
    pub(super) fn keep(&self, text: String) -> bool {
        self.digest() == Some(text_digest(&text)) && KEPT_TEXT.get(self, || Some(text)).is_some()
    }

    /// For a read that has failed.
    pub(super) fn kept_text(&self, limit: u64) -> Option<String> {
        KEPT_TEXT.get(self, || None).clone().filter(|text| text.len() as u64 <= limit)
    }

    pub(super) fn digest(&self) -> Option<u64> {
        Some(self.digest.load(Relaxed)).filter(|digest| *digest != NOT_READ)
    }
}
