//! The things in a tree that a result can depend on.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::path;

/// One thing that can be read from a tree, as a hash. A collision only costs needless work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Input(pub(super) u32);

impl Input {
    /// Which paths the ignore rules leave out.
    pub const IGNORE_RULES: Input = Input(0);
    /// Any file that is read although it is not listed, such as a hidden base of a tsconfig.
    pub const UNLISTED_FILES: Input = Input(1);

    /// Any [`super::NameIndex`]. A cached value that read one lasts only until the next change.
    pub const DECLARATIONS: Input = Input(2);

    /// What stands at `name` in `folder`. Names that differ only after a dot count as one, since a
    /// resolver tries many extensions.
    pub fn entry(folder: &str, name: &str) -> Input {
        let stem = name.split('.').next().unwrap_or(name);
        Input(xxh3_64_with_seed(stem.as_bytes(), xxh3_64(folder.as_bytes())) as u32)
    }

    pub fn entry_at(path: &str) -> Input {
        Input::entry(path::parent(path), path::name(path))
    }

    /// Which files are directly in `folder`.
    pub fn files(folder: &str) -> Input {
        Input::tagged(folder, 1)
    }

    /// Which folders are directly in `folder`.
    pub fn folders(folder: &str) -> Input {
        Input::tagged(folder, 2)
    }

    /// Which folders have this name, or these two names at the end of their path, anywhere.
    pub fn folders_named(name: &str) -> Input {
        Input::tagged(name, 4)
    }

    /// The text of the file at `path`.
    pub fn text(path: &str) -> Input {
        Input::tagged(path, 3)
    }

    /// The part of that text which few other files can see.
    pub fn private_part(path: &str) -> Input {
        Input::tagged(path, 5)
    }

    fn tagged(path: &str, tag: u64) -> Input {
        Input(xxh3_64_with_seed(path.as_bytes(), tag) as u32)
    }
}
