//! Paths as the system spells them.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::{Path, PathBuf};

/// The path without links, in the one form that roots are compared in.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

/// It is canonical.
pub fn current_folder() -> io::Result<PathBuf> {
    std::env::current_dir()
}

/// Undoes `OsStr::as_encoded_bytes`.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// What a path in a payload or a shell command means to the system.
pub fn path_from_host(text: &str) -> Cow<'_, Path> {
    Path::new(text).into()
}

/// The path that a word of a command or a prompt would name from `folder`.
pub fn path_from_word(folder: &Path, word: &str) -> Option<PathBuf> {
    Some(folder.join(word))
}

/// A shell command in the form whose words a POSIX shell would take for its paths.
pub fn script_from_host(script: String) -> String {
    script
}

/// The name under which the folder lists the file that `path` finds.
pub fn listed_name(path: &Path) -> Option<OsString> {
    let (name, number) = (path.file_name()?, path.symlink_metadata().ok()?.ino());
    let mut best = None;
    for entry in path.parent()?.read_dir().ok()?.flatten() {
        let listed = entry.file_name();
        if listed == name {
            return Some(listed);
        }
        // The number finds another Unicode form, and could also be that of a hard link.
        if listed.eq_ignore_ascii_case(name) || best.is_none() && entry.ino() == number {
            best = Some(listed);
        }
    }
    best
}
