//! Noticing that a file or folder is gone, even if another has taken its name.

use std::path::{Path, PathBuf};

use wyx_platform::{FileId, Stat};

/// Watches over a file or folder without which the daemon is of no use.
pub struct LivenessCheck {
    path: PathBuf,
    identity: Option<FileId>,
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

pub fn identity(path: &Path) -> Option<FileId> {
    Stat::of(path).ok().map(|found| found.id)
}
