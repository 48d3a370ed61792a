//! Finding files and folders by their paths.

use std::sync::Arc;

use super::listing::Entry;
use super::{Dir, File, Tree};
use crate::path;

/// Links followed in one look-up, so that a loop ends.
const MAX_LINKS: u8 = 8;

impl Tree {
    /// The folder at `path`. Links inside the project are followed, so its own path may differ.
    pub fn dir(&self, path: &str) -> Option<&Dir> {
        self.dir_through(path, MAX_LINKS)
    }

    /// The file at `path`. Links inside the project are followed, so its own path may differ.
    pub fn file(&self, path: &str) -> Option<&File> {
        self.shared_file(path).map(|file| &**file)
    }

    /// The same, for a caller that keeps it.
    pub fn shared_file(&self, path: &str) -> Option<&Arc<File>> {
        self.file_through(path, MAX_LINKS)
    }

    /// The folder of this name in `dir`, or the one that a link of this name leads to.
    pub fn dir_in<'t>(&'t self, dir: &'t Dir, name: &str) -> Option<&'t Dir> {
        self.dir_at(dir.entry(name)?, MAX_LINKS)
    }

    /// The same for a file.
    pub fn file_in<'t>(&'t self, dir: &'t Dir, name: &str) -> Option<&'t File> {
        self.file_at(dir.entry(name)?, MAX_LINKS).map(|file| &**file)
    }

    fn dir_through(&self, path: &str, links: u8) -> Option<&Dir> {
        if path::parts(path).next().is_none() {
            return Some(self.top());
        }
        self.dir_at(self.entry_through(path, links)?, links)
    }

    fn file_through(&self, path: &str, links: u8) -> Option<&Arc<File>> {
        self.file_at(self.entry_through(path, links).filter(|_| !path.ends_with('/'))?, links)
    }

    /// The folders on the way are not recorded as read: if one goes, so does every entry in it.
    fn entry_through(&self, path: &str, links: u8) -> Option<&Entry> {
        let (mut dir, mut names) = (self.top(), path::parts(path));
        let last = names.next_back()?;
        for name in names {
            dir = match dir.listing().get(name) {
                Some(Entry::Dir(below)) => below,
                _ => self.dir_at(dir.entry(name)?, links)?,
            };
        }
        dir.entry(last)
    }

    fn dir_at<'t>(&'t self, entry: &'t Entry, links: u8) -> Option<&'t Dir> {
        match entry {
            Entry::Dir(dir) => Some(dir),
            Entry::Link(link) => self.dir_through(&link.target, links.checked_sub(1)?),
            Entry::File(_) | Entry::Ignored(_) | Entry::Skipped(_) => None,
        }
    }

    fn file_at<'t>(&'t self, entry: &'t Entry, links: u8) -> Option<&'t Arc<File>> {
        match entry {
            Entry::File(file) => Some(file),
            Entry::Link(link) => self.file_through(&link.target, links.checked_sub(1)?),
            Entry::Dir(_) | Entry::Ignored(_) | Entry::Skipped(_) => None,
        }
    }

    /// The folders that hold `path`, nearest first.
    pub fn dirs_above(&self, path: &str) -> impl Iterator<Item = &Dir> + use<'_> {
        self.dirs_down_to(path::parent(path)).collect::<Vec<_>>().into_iter().rev()
    }

    /// The root, then each folder on the way to `folder`, as far as they are in the tree.
    pub fn dirs_down_to(&self, folder: &str) -> impl Iterator<Item = &Dir> {
        let mut names = path::parts(folder);
        std::iter::successors(Some(self.top()), move |dir| dir.dir(names.next()?))
    }

    /// The folders that match `glob`. Lists only those on the way.
    pub fn dirs_matching(&self, glob: &str) -> Vec<&Dir> {
        path::parts(glob).fold(vec![self.top()], |dirs, part| {
            let mut below: Vec<&Dir> = match part {
                "**" => dirs.into_iter().flat_map(|dir| dir.walk(|_| true)).collect(),
                _ => (dirs.into_iter().flat_map(Dir::dirs))
                    .filter(|dir| fast_glob::glob_match(part, dir.name()))
                    .collect(),
            };
            below.sort_by_key(|dir| dir.path());
            below.dedup_by_key(|dir| dir.path());
            below
        })
    }

    /// Whether there is a file or a folder at `path`.
    pub fn holds(&self, path: &str) -> bool {
        self.file(path).is_some() || self.dir(path).is_some()
    }
}
