//! Files that bear on findings although scans pass over them, such as a hidden base of a tsconfig.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::MAX_MANIFEST_BYTES;
use super::disk::Disk;
use crate::text::Unreadable;

type ByPath<T> = Mutex<HashMap<Box<str>, T>>;

/// What the disk said of each, so that an old snapshot keeps saying it. Snapshots share this until
/// one of the files changes.
#[derive(Default)]
pub(super) struct Unlisted {
    texts: ByPath<Result<Arc<str>, Unreadable>>,
    existing: ByPath<bool>,
}

impl Unlisted {
    pub fn text(&self, disk: &Disk, path: &str) -> Result<Arc<str>, Unreadable> {
        let read = || disk.read_path(path, MAX_MANIFEST_BYTES).map(Arc::from);
        remembered(&self.texts, disk, path, read)
    }

    pub fn exists(&self, disk: &Disk, path: &str) -> bool {
        remembered(&self.existing, disk, path, || disk.exists(path))
    }
}

fn remembered<T: Clone>(known: &ByPath<T>, disk: &Disk, path: &str, read: impl FnOnce() -> T) -> T {
    if let Some(value) = known.lock().get(path) {
        return value.clone();
    }
    disk.stamp(path);
    let value = read();
    known.lock().entry(path.into()).or_insert(value).clone()
}
