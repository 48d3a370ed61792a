//! Noticing that a file or folder is gone, even if another has taken its name.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Watches over a file or folder without which the daemon is of no use.
pub struct LivenessCheck {
    path: PathBuf,
    identity: Option<(u64, u64)>,
    /// The reason to exit, for the log.
    pub failure: &'static str,
}

impl LivenessCheck {
    pub fn new(path: &Path, failure: &'static str) -> LivenessCheck {
        LivenessCheck { path: path.into(), identity: identity(path), failure }
    }

    pub fn passes(&self) -> bool {
        self.identity.is_some() && identity(&self.path) == self.identity
    }
}

pub fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|found| (found.dev(), found.ino()))
}
