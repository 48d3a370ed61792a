//! The spelling of paths. A file system on any system may ignore case or the Unicode form of a name.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::system;

pub trait WithSlashes {
    /// The path as wyx prints it, with `/` between its parts.
    fn with_slashes(&self) -> Cow<'_, str>;
}

impl WithSlashes for Path {
    fn with_slashes(&self) -> Cow<'_, str> {
        // The lossy conversion is slow even where nothing is lost.
        let text = self.to_str().map_or_else(|| self.to_string_lossy(), Cow::from);
        if cfg!(windows) { text.replace('\\', "/").into() } else { text }
    }
}

/// Whether the folder's listing may spell the name of this existing file in another way.
pub fn may_be_misspelt(path: &Path) -> bool {
    let Some(name) = path.file_name().and_then(|name| name.to_str()) else { return false };
    let upper = name.to_ascii_uppercase();
    let other = if upper == name { name.to_ascii_lowercase() } else { upper };
    // A name without letters is its own other case, and so is looked up too.
    !name.is_ascii() || path.with_file_name(other).symlink_metadata().is_ok()
}

/// `path` with each name below `known` as its folder lists it. Its end need not exist.
pub fn respelt(path: &Path, known: &Path) -> PathBuf {
    let Some((folder, name)) = path.parent().zip(path.file_name()).filter(|_| path != known) else {
        return path.into();
    };
    if path.symlink_metadata().is_err() {
        return respelt(folder, known).join(name);
    }
    if !may_be_misspelt(path) {
        return path.into();
    }
    respelt(folder, known).join(system::paths::listed_name(path).as_deref().unwrap_or(name))
}
