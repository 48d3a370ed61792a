//! One version of one folder.

use std::io;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::filter::Filter;
use super::listing::{Entry, Listing};
use super::store::Store;
use super::{File, Input, reads};
use crate::path;

pub struct Dir {
    path: Box<str>,
    name_start: u32,
    /// The ignore rules of the folders above. They are current only until this one is listed.
    pub(super) inherited: Arc<Filter>,
    pub(super) listing: OnceLock<Listing>,
    specs_below: OnceLock<Box<[Arc<File>]>>,
    pub(super) store: Store,
}

impl Dir {
    pub(super) fn new(
        path: Box<str>,
        inherited: Arc<Filter>,
        listing: OnceLock<Listing>,
    ) -> Arc<Dir> {
        let name_start = (path.len() - path::name(&path).len()) as u32;
        let (specs_below, store) = Default::default();
        Arc::new(Dir { path, name_start, inherited, listing, specs_below, store })
    }

    /// This folder with nothing computed from it, and the given listing or none yet.
    pub(super) fn renewed(&self, above: &Arc<Filter>, listing: OnceLock<Listing>) -> Arc<Dir> {
        Dir::new(self.path.clone(), above.clone(), listing)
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

    /// Why the folder could not be listed.
    pub fn error(&self) -> Option<io::ErrorKind> {
        self.listing().error
    }

    /// Whether it is another project or a virtual environment, and so has no entries here.
    pub fn is_foreign(&self) -> bool {
        !self.listing().is_in_project && self.error().is_none()
    }

    /// What the ignore rules leave out of this folder.
    pub fn ignored_paths(&self) -> impl Iterator<Item = Box<str>> {
        let ignored = self.listing().entries.iter().filter(|it| matches!(it, Entry::Ignored(_)));
        ignored.map(|entry| self.path_of(entry.name()))
    }

    pub(super) fn entry(&self, name: &str) -> Option<&Entry> {
        reads::note(|| Input::entry(&self.path, name));
        self.listing().get(name).filter(|entry| entry.is_listed())
    }

    pub fn file(&self, name: &str) -> Option<&File> {
        self.entry(name).and_then(Entry::file)
    }

    pub fn dir(&self, name: &str) -> Option<&Dir> {
        self.entry(name).and_then(Entry::dir)
    }

    /// The files directly in this folder, by name.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        reads::note(|| Input::files(&self.path));
        self.listing().entries.iter().filter_map(Entry::file)
    }

    /// The files whose name is `stem`, a dot and an extension.
    pub fn files_with_stem(&self, stem: &str) -> impl Iterator<Item = &File> {
        reads::note(|| Input::entry(&self.path, stem));
        let (listing, prefix) = (self.listing(), [stem, "."].concat());
        let from = &listing.entries[listing.position(&prefix).unwrap_or_else(|index| index)..];
        from.iter()
            .take_while(move |entry| entry.name().starts_with(&prefix))
            .filter_map(Entry::file)
    }

    /// The folders directly in this folder, by name.
    pub fn dirs(&self) -> impl DoubleEndedIterator<Item = &Dir> {
        reads::note(|| Input::folders(&self.path));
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
        // Folders that were only renewed are done sooner than the pool gets to them.
        if unknown.len() > 1 && unknown.iter().any(|dir| dir.listing.get().is_none()) {
            unknown.par_iter().for_each(|dir| _ = dir.specs_below());
        }
        let own = self.inherited.disk.roles.spec_names.iter().filter_map(|name| {
            match self.entry(name)? {
                Entry::File(file) => Some(file),
                _ => None,
            }
        });
        let specs = own.chain(self.dirs().flat_map(Dir::specs_below)).cloned().collect();
        self.specs_below.get_or_init(|| specs)
    }
}
