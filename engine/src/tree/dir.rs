//! Folders and files, and how a folder is listed.

use std::collections::HashSet;
use std::fs::{self, FileType};
use std::io;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::disk::Disk;
use super::filter::{self, Filter};
use crate::memo::Memo;
use crate::path;
use crate::spec::Kind;

pub struct File {
    path: Box<str>,
    name_start: u32,
    pub(super) is_link: bool,
    memo: Memo,
}

impl File {
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn name(&self) -> &str {
        &self.path[self.name_start as usize..]
    }

    /// Lives until the file changes.
    pub fn memo(&self) -> &Memo {
        &self.memo
    }
}

pub(super) struct Link {
    name: Box<str>,
    pub target: Box<str>,
}

#[derive(Clone)]
pub(super) enum Entry {
    File(Arc<File>),
    Dir(Arc<Dir>),
    Link(Arc<Link>),
}

impl Entry {
    pub fn name(&self) -> &str {
        match self {
            Entry::File(file) => file.name(),
            Entry::Dir(dir) => dir.name(),
            Entry::Link(link) => &link.name,
        }
    }
}

pub struct Dir {
    path: Box<str>,
    name_start: u32,
    /// The ignore rules of the folders above.
    pub(super) inherited: Arc<Filter>,
    pub(super) listing: OnceLock<Listing>,
    specs_below: OnceLock<Box<[Arc<File>]>>,
    memo: Memo,
}

pub(super) struct Listing {
    /// Sorted by name.
    pub entries: Vec<Entry>,
    /// The first bytes of each name, so that a search seldom has to follow a pointer.
    prefixes: Box<[u64]>,
    /// `None` in a folder that is no part of this project, or cannot be listed.
    pub filter: Option<Arc<Filter>>,
    pub error: Option<io::ErrorKind>,
}

impl Listing {
    /// `entries` must be sorted by name.
    pub fn new(entries: Vec<Entry>, filter: Option<Arc<Filter>>) -> Listing {
        let prefixes = entries.iter().map(|entry| prefix(entry.name())).collect();
        Listing { entries, prefixes, filter, error: None }
    }

    pub fn position(&self, name: &str) -> Result<usize, usize> {
        let wanted = prefix(name);
        let start = self.prefixes.partition_point(|prefix| *prefix < wanted);
        let alike = match self.prefixes[start..] {
            [first, second, ..] if first == wanted && second == wanted => {
                self.prefixes[start..].partition_point(|prefix| *prefix == wanted)
            }
            [first, ..] if first == wanted => 1,
            _ => return Err(start),
        };
        let found =
            self.entries[start..start + alike].binary_search_by(|entry| entry.name().cmp(name));
        found.map(|index| start + index).map_err(|index| start + index)
    }
}

/// Sorts as the name does.
fn prefix(name: &str) -> u64 {
    match name.as_bytes().first_chunk() {
        Some(bytes) => u64::from_be_bytes(*bytes),
        None => {
            name.bytes().zip((0..8).rev()).map(|(byte, place)| u64::from(byte) << (8 * place)).sum()
        }
    }
}

impl Dir {
    pub(super) fn top(disk: Arc<Disk>) -> Arc<Dir> {
        Dir::new("".into(), Filter::top(disk), OnceLock::new())
    }

    fn new(path: Box<str>, inherited: Arc<Filter>, listing: OnceLock<Listing>) -> Arc<Dir> {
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
        self.entry(name).and_then(as_file)
    }

    pub fn dir(&self, name: &str) -> Option<&Dir> {
        self.entry(name).and_then(as_dir)
    }

    /// The files directly in this folder, by name.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.listing().entries.iter().filter_map(as_file)
    }

    pub fn files_starting_with(&self, prefix: &str) -> Vec<&File> {
        let listing = self.listing();
        let from = &listing.entries[listing.position(prefix).unwrap_or_else(|index| index)..];
        from.iter()
            .take_while(|entry| entry.name().starts_with(prefix))
            .filter_map(as_file)
            .collect()
    }

    /// The folders directly in this folder, by name.
    pub fn dirs(&self) -> impl DoubleEndedIterator<Item = &Dir> {
        self.listing().entries.iter().filter_map(as_dir)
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

    pub(super) fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            self.list().unwrap_or_else(|error| {
                self.inherited.disk.note_failure(&self.path, error.kind());
                Listing { error: Some(error.kind()), ..Listing::new(Vec::new(), None) }
            })
        })
    }

    fn list(&self) -> io::Result<Listing> {
        let mut found = Vec::new();
        for entry in self.inherited.disk.list(&self.path)? {
            let entry = entry?;
            if let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) {
                found.push((name, kind));
            }
        }
        let holds = |wanted: &str| found.iter().any(|(name, _)| name == wanted);
        let Some(filter) = self.filter_given(holds) else {
            return Ok(Listing::new(Vec::new(), None));
        };
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut entries = Vec::with_capacity(found.len());
        entries.extend(found.iter().filter_map(|(name, kind)| self.classify(&filter, name, *kind)));
        Ok(Listing::new(entries, Some(filter)))
    }

    /// The rules in force here, or `None` if the folder is no part of this project.
    pub(super) fn filter_given(&self, holds: impl Fn(&str) -> bool) -> Option<Arc<Filter>> {
        if !self.path.is_empty() && filter::FOREIGN_MARKERS.into_iter().any(&holds) {
            return None;
        }
        Some(match holds(filter::GITIGNORE) {
            true => self.inherited.extended(&self.path),
            false => self.inherited.clone(),
        })
    }

    /// The names on which the listing and the disk differ, or `""` if the whole must be read again.
    pub(super) fn unsettled_names(&self) -> Vec<String> {
        let Some(listing) = self.listing.get() else { return Vec::new() };
        let folder = self.inherited.disk.root.join(&*self.path);
        let (Some(filter), Ok(on_disk)) = (&listing.filter, fs::read_dir(folder)) else {
            return vec![String::new()];
        };
        let mut names: HashSet<String> =
            on_disk.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
        // A `.gitignore` may ignore itself, so the entries do not tell whether there was one.
        if names.remove(filter::GITIGNORE) == Arc::ptr_eq(filter, &self.inherited) {
            return vec![String::new()];
        }
        let listed = listing.entries.iter().map(Entry::name);
        let gone = listed.filter(|name| *name != filter::GITIGNORE && !names.remove(*name));
        let gone: Vec<String> = gone.map(String::from).collect();
        names.into_iter().chain(gone).collect()
    }

    /// Looks at one name in this folder again.
    pub(super) fn examine(&self, filter: &Arc<Filter>, name: &str) -> Option<Entry> {
        let on_disk = filter.disk.root.join(&*self.path).join(name);
        self.classify(filter, name, fs::symlink_metadata(on_disk).ok()?.file_type())
    }

    fn classify(&self, filter: &Arc<Filter>, name: &str, kind: FileType) -> Option<Entry> {
        let separator = if self.path.is_empty() { "" } else { "/" };
        let path = [&*self.path, separator, name].concat().into_boxed_str();
        if !filter.admits(&path, kind.is_dir()) {
            return None;
        }
        Some(if kind.is_dir() {
            Entry::Dir(Dir::new(path, filter.clone(), OnceLock::new()))
        } else if kind.is_symlink() && Kind::of(name).is_none() {
            let target = filter.disk.link_target(&path)?;
            Entry::Link(Arc::new(Link { name: name.into(), target: target.into() }))
        } else {
            // A linked spec speaks for the folder of the link, not that of its target.
            let (name_start, is_link) = ((path.len() - name.len()) as u32, kind.is_symlink());
            Entry::File(Arc::new(File { path, name_start, is_link, memo: Memo::default() }))
        })
    }
}

fn as_file(entry: &Entry) -> Option<&File> {
    if let Entry::File(file) = entry { Some(file) } else { None }
}

fn as_dir(entry: &Entry) -> Option<&Dir> {
    if let Entry::Dir(dir) = entry { Some(dir) } else { None }
}
