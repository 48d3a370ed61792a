//! The names in one folder.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::disk::Disk;
use super::filter::{FolderRules, MAX_DEPTH};
use super::{Dir, File};
use crate::path;

pub(super) struct Link {
    name: Box<str>,
    pub target: Box<str>,
}

/// A name that may hold source code, and that the tree cannot take in.
pub struct Skipped {
    pub path: Box<str>,
    pub is_dir: bool,
    pub cause: SkipCause,
}

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum SkipCause {
    #[error("has a name that is not UTF-8")]
    NotUtf8,
    #[error("has a backslash in its name")]
    Backslash,
    #[error("is nested deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    #[error("is a link that leads out of the project")]
    LinksOutside,
}

impl Dir {
    /// The names directly in this folder that are neither ignored nor read.
    pub fn skipped(&self) -> impl Iterator<Item = &Skipped> {
        let entries = self.listing().entries.iter();
        entries.filter_map(|it| if let Entry::Skipped(name) = it { Some(&**name) } else { None })
    }
}

#[derive(Clone)]
pub(super) enum Entry {
    File(Arc<File>),
    Dir(Arc<Dir>),
    Link(Arc<Link>),
    /// A name that the ignore rules leave out. It is kept for when they change.
    Ignored(Arc<String>),
    Skipped(Arc<Skipped>),
}

impl Entry {
    /// `None` if it leads out of the project.
    pub fn link(disk: &Disk, path: &str, target: &Path) -> Option<Entry> {
        let (name, target) = (path::name(path).into(), disk.link_target(path, target)?.into());
        Some(Entry::Link(Arc::new(Link { name, target })))
    }

    pub fn ignored(name: &str) -> Entry {
        Entry::Ignored(Arc::new(name.into()))
    }

    pub fn is_listed(&self) -> bool {
        !matches!(self, Entry::Ignored(_) | Entry::Skipped(_))
    }

    pub fn is_leaf(&self) -> bool {
        matches!(self, Entry::File(_) | Entry::Link(_))
    }

    /// Whether both are the same version of a file or folder.
    pub fn is_same(&self, other: &Entry) -> bool {
        match (self, other) {
            (Entry::File(one), Entry::File(other)) => Arc::ptr_eq(one, other),
            (Entry::Dir(one), Entry::Dir(other)) => Arc::ptr_eq(one, other),
            (Entry::Link(one), Entry::Link(other)) => Arc::ptr_eq(one, other),
            (Entry::Ignored(one), Entry::Ignored(other)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }

    pub fn link_target(&self) -> Option<&str> {
        if let Entry::Link(link) = self { Some(&link.target) } else { None }
    }

    pub fn name(&self) -> &str {
        match self {
            Entry::File(file) => file.name(),
            Entry::Dir(dir) => dir.name(),
            Entry::Link(link) => &link.name,
            Entry::Ignored(name) => name,
            Entry::Skipped(skipped) => path::name(&skipped.path),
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
    pub prefixes: Box<[u64]>,
    pub rules: FolderRules,
    /// A `.gitignore` covers the folder, which is listed for the files that git tracks in it.
    pub is_ignored: bool,
    /// False in a folder of another project, or one that cannot be listed. It has no entries.
    pub is_in_project: bool,
    pub error: Option<io::ErrorKind>,
}

impl Listing {
    /// `entries` must be sorted by name.
    pub fn new(entries: Vec<Entry>) -> Listing {
        let prefixes = entries.iter().map(|entry| prefix(entry.name())).collect();
        let rules = FolderRules::default();
        Listing { entries, prefixes, rules, is_ignored: false, is_in_project: true, error: None }
    }

    /// `None` takes a name out.
    pub fn with(&self, replacements: BTreeMap<&str, Option<Entry>>) -> Listing {
        let capacity = self.entries.len() + replacements.len();
        let (mut entries, mut prefixes) =
            (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        let mut copied = 0;
        for (name, replacement) in replacements {
            let position = self.position(name);
            let end = position.unwrap_or_else(|index| index);
            entries.extend_from_slice(&self.entries[copied..end]);
            prefixes.extend_from_slice(&self.prefixes[copied..end]);
            prefixes.extend(replacement.as_ref().map(|_| prefix(name)));
            entries.extend(replacement);
            copied = end + usize::from(position.is_ok());
        }
        entries.extend_from_slice(&self.entries[copied..]);
        prefixes.extend_from_slice(&self.prefixes[copied..]);
        Listing { entries, prefixes: prefixes.into(), rules: self.rules.clone(), ..*self }
    }

    pub fn foreign() -> Listing {
        Listing { is_in_project: false, ..Listing::new(Vec::new()) }
    }

    pub fn failed(error: io::ErrorKind) -> Listing {
        Listing { error: Some(error), ..Listing::foreign() }
    }

    /// The entry of this name, even an ignored one.
    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.position(name).ok().map(|index| &self.entries[index])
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
