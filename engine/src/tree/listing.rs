//! The names in one folder.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::disk::Disk;
use super::filter::Filter;
use super::{Dir, File};
use crate::path;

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
    /// `None` if it leads out of the project.
    pub fn link(disk: &Disk, path: &str, target: &Path) -> Option<Entry> {
        let (name, target) = (path::name(path).into(), disk.link_target(path, target)?.into());
        Some(Entry::Link(Arc::new(Link { name, target })))
    }

    pub fn name(&self) -> &str {
        match self {
            Entry::File(file) => file.name(),
            Entry::Dir(dir) => dir.name(),
            Entry::Link(link) => &link.name,
        }
    }

    pub fn file(&self) -> Option<&File> {
        if let Entry::File(file) = self { Some(file) } else { None }
    }

    pub fn dir(&self) -> Option<&Dir> {
        if let Entry::Dir(dir) = self { Some(dir) } else { None }
    }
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

    /// `None` takes a name out.
    pub fn with(&self, replacements: BTreeMap<&str, Option<Entry>>) -> Listing {
        let pairs =
            self.entries.iter().merge_join_by(replacements, |old, new| old.name().cmp(new.0));
        let entries = pairs.filter_map(|pair| match pair.left_and_right() {
            (_, Some((_, replacement))) => replacement,
            (old, None) => old.cloned(),
        });
        Listing::new(entries.collect(), self.filter.clone())
    }

    pub fn failed(error: io::ErrorKind) -> Listing {
        Listing { error: Some(error), ..Listing::new(Vec::new(), None) }
    }

    pub fn position(&self, name: &str) -> Result<usize, usize> {
        let wanted = prefix(name);
        let start = self.prefixes.partition_point(|prefix| *prefix < wanted);
        let alike = match self.prefixes[start..] {
            [first, second, ..] if first == wanted && second == wanted => {
                self.prefixes[start..].partition_point(|prefix| *prefix == wanted)
            }
            // A short name is all in its prefix.
            [first, ..] if first == wanted && name.len() < size_of_val(&wanted) => {
                return Ok(start);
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
