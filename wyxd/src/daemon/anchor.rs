//! Noticing that a file or folder is gone, even if another has taken its name.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A file or folder without which the daemon is of no use.
pub struct Anchor {
    path: PathBuf,
    identity: Option<(u64, u64)>,
    pub loss: &'static str,
}

impl Anchor {
    pub fn new(path: &Path, loss: &'static str) -> Anchor {
        Anchor { path: path.into(), identity: identity(path), loss }
    }

    pub fn holds(&self) -> bool {
        self.identity.is_some() && identity(&self.path) == self.identity
    }
}

pub fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|found| (found.dev(), found.ino()))
}
