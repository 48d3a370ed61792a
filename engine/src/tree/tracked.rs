//! The files that git tracks. Git is asked only once a name depends on the answer.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::Stamp;
use super::disk::CLOCK_TICK;
use crate::git::Git;

type Paths = BTreeSet<Box<str>>;

#[derive(Default)]
pub(super) struct Tracked {
    index: Arc<Index>,
    /// These count too, because an earlier commit has them.
    committed: Paths,
}

/// One version of git's index.
#[derive(Default)]
struct Index {
    /// A tree in memory has no root.
    root: Option<PathBuf>,
    /// This is set just before git is asked, so that no later change is missed.
    file: Mutex<Option<IndexFile>>,
    paths: OnceLock<Result<Paths, String>>,
}

#[derive(Clone)]
struct IndexFile {
    path: Option<PathBuf>,
    stamp: Option<Stamp>,
}

impl IndexFile {
    fn of(root: &Path) -> IndexFile {
        let path = Git::at(root).directory().map(|directory| directory.join("index"));
        IndexFile { stamp: path.as_deref().map(stamp_of), path }
    }

    fn still_holds(&self, root: &Path) -> bool {
        match self.path.as_deref().zip(self.stamp) {
            Some((path, stamp)) => stamp.still_holds(&stamp_of(path)),
            None => Git::at(root).directory().is_none(),
        }
    }
}

fn stamp_of(path: &Path) -> Stamp {
    Stamp::new(wyx_platform::Stat::of(path), CLOCK_TICK)
}

impl Index {
    fn paths(&self) -> &Paths {
        static NONE: Paths = Paths::new();
        self.paths.get_or_init(|| self.read()).as_ref().unwrap_or(&NONE)
    }

    fn read(&self) -> Result<Paths, String> {
        let Some(root) = &self.root else { return Ok(Paths::new()) };
        let file = self.file.lock().insert(IndexFile::of(root)).clone();
        if matches!(file.stamp, None | Some(Stamp::Missing(_))) {
            return Ok(Paths::new());
        }
        Git::at(root).offline().tracked_files().map_err(|error| error.to_string())
    }
}

impl Tracked {
    pub fn at(root: &Path) -> Tracked {
        let index = Index { root: Some(root.into()), ..Index::default() };
        Tracked { index: index.into(), committed: Paths::new() }
    }

    pub fn with_committed(&self, committed: Paths) -> Tracked {
        Tracked { index: self.index.clone(), committed }
    }

    pub fn has(&self, path: &str) -> bool {
        self.committed.contains(path) || self.index.paths().contains(path)
    }

    pub fn has_below(&self, folder: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
        let prefix = format!("{folder}/");
        [&self.committed, self.index.paths()].iter().any(|paths| {
            let from_here = paths.range::<str, _>((Included(&*prefix), Unbounded));
            from_here.take_while(|path| path.starts_with(&prefix)).any(|path| is_wanted(path))
        })
    }

    /// Why git gave no answer, if it was asked.
    pub fn error(&self) -> Option<&str> {
        self.index.paths.get()?.as_ref().err().map(String::as_str)
    }

    /// What git tracks now, and the paths that came or went. `None` if there are no such paths.
    pub fn refreshed(&self) -> Option<(Tracked, Vec<Box<str>>)> {
        let root = self.index.root.as_deref()?;
        if self.index.file.lock().as_ref()?.still_holds(root) {
            return None;
        }
        let now = Tracked::at(root);
        let changed = self.index.paths().symmetric_difference(now.index.paths());
        let changed = Vec::from_iter(changed.cloned());
        if changed.is_empty() {
            *self.index.file.lock() = now.index.file.lock().take();
            return None;
        }
        Some((now, changed))
    }
}
