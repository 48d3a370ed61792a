//! One version of one folder.

use std::io;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::File;
use super::disk::Disk;
use super::filter::Filter;
use super::listing::{Entry, Listing};
use crate::memo::Memo;
use crate::path;
use crate::spec::Kind;

pub struct Dir {
    path: Box<str>,
    name_start: u32,
    /// The ignore rules of the folders above.
    pub(super) inherited: Arc<Filter>,
    pub(super) listing: OnceLock<Listing>,
    specs_below: OnceLock<Box<[Arc<File>]>>,
    memo: Memo,
}

impl Dir {
    pub(super) fn top(disk: Arc<Disk>) -> Arc<Dir> {
        Dir::new("".into(), Filter::top(disk), OnceLock::new())
    }

    pub(super) fn new(
        path: Box<str>,
        inherited: Arc<Filter>,
        listing: OnceLock<Listing>,
    ) -> Arc<Dir> {
        let name_start = (path.len() - path::name(&path).len()) as u32;
        let (specs_below, memo) = Default::default();
        Arc::new(Dir { path, name_start, inherited, listing, specs_below, memo })
    }

    /// This folder with nothing computed from it, and the given listing or none yet.
    pub(super) fn renewed(&self, listing: OnceLock<Listing>) -> Arc<Dir> {
        Dir::new(self.path.clone(), self.inherited.clone(), listing)
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn name(&self) -> &str {
        &self.path[self.name_start as usize..]
    }

    pub(super) fn path_of(&self, name: &str) -> Box<str> {
        let separator = if self.path.is_empty() { "" } else { "/" };
        [&self.path, separator, name].concat().into()
    }

    /// Lives until anything in or below the folder changes.
    pub fn memo(&self) -> &Memo {
        &self.memo
    }

    /// Why the folder could not be listed.
    pub fn error(&self) -> Option<io::ErrorKind> {
        self.listing().error
    }

    pub(super) fn entry(&self, name: &str) -> Option<&Entry> {
        if self.inherited.disk.probes {
            return self.probe(name);
        }
        let listing = self.listing();
        listing.position(name).ok().map(|index| &listing.entries[index])
    }

    pub fn file(&self, name: &str) -> Option<&File> {
        self.entry(name).and_then(Entry::file)
    }

    pub fn dir(&self, name: &str) -> Option<&Dir> {
        self.entry(name).and_then(Entry::dir)
    }

    /// The files directly in this folder, by name.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.listing().entries.iter().filter_map(Entry::file)
    }

    pub fn files_starting_with(&self, prefix: &str) -> Vec<&File> {
        let listing = self.listing();
        let from = &listing.entries[listing.position(prefix).unwrap_or_else(|index| index)..];
        from.iter()
            .take_while(|entry| entry.name().starts_with(prefix))
            .filter_map(Entry::file)
            .collect()
    }

    /// The folders directly in this folder, by name.
    pub fn dirs(&self) -> impl DoubleEndedIterator<Item = &Dir> {
        self.listing().entries.iter().filter_map(Entry::dir)
    }

    /// This folder and those below it that `enter` lets in, parents first.
    pub fn walk(&self, enter: impl Fn(&Dir) -> bool) -> impl Iterator<Item = &Dir> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let dir = pending.pop()?;
            pending.extend(dir.dirs().rev().filter(|below| enter(below)));
            Some(dir)
        })
    }

    /// Every file in or below this folder.
    pub fn files_below(&self) -> impl Iterator<Item = &File> {
        self.walk(|_| true).flat_map(Dir::files)
    }

    /// Every spec file in or below this folder. Lists what is not listed yet, on all cores.
    pub fn specs_below(&self) -> &[Arc<File>] {
        if let Some(specs) = self.specs_below.get() {
            return specs;
        }
        let unknown: Vec<&Dir> =
            self.dirs().filter(|dir| dir.specs_below.get().is_none()).collect();
        if unknown.len() > 1 {
            unknown.par_iter().for_each(|dir| _ = dir.specs_below());
        }
        let own = Kind::ALL.iter().filter_map(|kind| match self.entry(kind.file_name())? {
            Entry::File(file) => Some(file),
            _ => None,
        });
        let specs = own.chain(self.dirs().flat_map(Dir::specs_below)).cloned().collect();
        self.specs_below.get_or_init(|| specs)
    }

    /// Whether a file at `path`, somewhere below this folder, would be listed.
    pub(super) fn admits(&self, path: &str) -> bool {
        let filter = if self.inherited.disk.probes {
            self.probed_filter()
        } else {
            self.listing().filter.as_ref()
        };
        let Some(filter) = filter else { return false };
        let mut between =
            path::upwards(path::parent(path)).take_while(|dir| dir.len() > self.path.len());
        filter.admits(path, false) && between.all(|dir| filter.admits(dir, true))
    }
}
