//! Folders that only this user can enter.

use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

/// Where a user's private folder may be made, in the order to try.
///
/// `TMPDIR` and `XDG_RUNTIME_DIR` are not used, since a hook and a terminal must arrive at the same
/// folder, and a socket's path must be short. The second serves when another user has taken our
/// name in the first.
pub fn runtime_folders() -> Vec<PathBuf> {
    vec!["/tmp".into(), "/var/tmp".into()]
}

/// The user's id, fit for a file's name.
pub fn user() -> io::Result<String> {
    Ok(uid().to_string())
}

fn uid() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).create(folder)
}

pub fn is_private_folder(folder: &Path) -> io::Result<bool> {
    let found = folder.symlink_metadata()?;
    Ok(found.is_dir() && found.uid() == uid() && found.mode() & 0o077 == 0)
}
