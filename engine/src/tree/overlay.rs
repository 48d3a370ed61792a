//! A snapshot with other files than the disk has, such as those of an earlier commit.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::Bound::{Included, Unbounded};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::filter::{Filter, GITIGNORE};
use super::listing::{Entry, Listing};
use super::refresh::Reach;
use super::{Dir, File, Tree};
use crate::text::{self, Unreadable};
use crate::{lang, path};

/// By path. `None` takes the file away.
pub type Overlay = BTreeMap<String, Option<Content>>;

#[derive(Clone)]
pub enum Content {
    File(Arc<[u8]>),
    Link(PathBuf),
}

/// A path from some folder on, and what to put there.
type Change<'a> = (&'a str, Option<&'a Content>);

impl Tree {
    /// Shares all other files with this snapshot, and keeps to its ignore rules.
    pub fn overlaid(&self, overlay: &Overlay) -> Tree {
        let changes = overlay.iter().map(|(path, content)| (&**path, content.as_ref()));
        let mut reach = Reach::default();
        let top = apply(&self.top, changes.collect(), &mut reach);
        let mut all = Overlay::clone(&self.overlay);
        all.extend(overlay.clone());
        // A tsconfig may extend a file of any name, and a hidden one too.
        reach.layout |= overlay.keys().any(|path| !lang::is_source(path));
        Tree { overlay: all.into(), ..self.successor(top, &reach) }
    }

    /// `None` if the disk has the say.
    pub(super) fn overlaid_text(
        &self,
        path: &str,
        limit: u64,
    ) -> Option<Result<String, Unreadable>> {
        Some(match self.overlay.get(path)? {
            Some(Content::File(bytes)) if bytes.len() as u64 > limit => {
                Err(Unreadable::TooLarge(limit))
            }
            Some(Content::File(bytes)) => Ok(text::of_file(bytes.to_vec())),
            Some(Content::Link(_)) | None => Err(Unreadable::Io(ErrorKind::NotFound)),
        })
    }

    /// Where `path` leads on disk, if there is an overlay that could have the file by that name.
    pub(super) fn behind_links(&self, path: &str) -> Option<String> {
        self.overlay.first_key_value()?;
        let real = self.root().join(path).canonicalize().ok()?;
        Some(path::relative(self.root().to_str()?, real.to_str()?))
    }

    /// Whether there is a file or a folder at a `path` that scans pass over.
    pub fn holds_unlisted(&self, path: &str) -> bool {
        let from_here = self.overlay.range::<str, _>((Included(path), Unbounded));
        let mut overlaid = from_here.take_while(|(other, _)| other.starts_with(path));
        !self.admits(path)
            && (overlaid.any(|(other, content)| content.is_some() && path::is_inside(other, path))
                || self.root().join(path).exists())
    }

    /// Every file and link.
    pub fn paths(&self) -> impl Iterator<Item = Box<str>> {
        self.top.walk(|_| true).flat_map(|dir| {
            let entries = dir.listing().entries.iter().filter(|entry| entry.dir().is_none());
            entries.map(|entry| dir.path_of(entry.name()))
        })
    }
}

/// `None` if the folder is no part of the project.
fn apply(dir: &Dir, changes: Vec<Change<'_>>, reach: &mut Reach) -> Option<Arc<Dir>> {
    let filter = dir.listing().filter.as_ref()?;
    let mut by_name: BTreeMap<&str, (Option<&Content>, Vec<Change<'_>>)> = BTreeMap::new();
    for (path, content) in changes {
        match path.split_once('/') {
            Some((name, below)) => by_name.entry(name).or_default().1.push((below, content)),
            None => by_name.entry(path).or_default().0 = content,
        }
    }
    let mut replacements = BTreeMap::new();
    for (name, (content, below)) in by_name {
        let (path, old) = (dir.path_of(name), dir.entry(name));
        let new = match (content, old) {
            _ if !filter.admits(&path, content.is_none()) && old.is_none() => continue,
            (Some(content), _) => leaf(filter, path, content),
            (None, Some(Entry::Dir(child))) => folder(child, below, reach),
            (None, _) => folder(&fresh(filter, path, &below), below, reach),
        };
        if !matches!((old, &new), (Some(Entry::Dir(_)), Some(Entry::Dir(_)))) {
            reach.add(name, old, new.as_ref());
        }
        replacements.insert(name, new);
    }
    Some(dir.renewed(dir.listing().with(replacements).into()))
}

fn leaf(filter: &Filter, path: Box<str>, content: &Content) -> Option<Entry> {
    match content {
        Content::Link(target) => Entry::link(&filter.disk, &path, target),
        Content::File(_) => Some(Entry::File(File::new(path, false))),
    }
}

/// As in git, a folder goes with its last file.
fn folder(dir: &Dir, changes: Vec<Change<'_>>, reach: &mut Reach) -> Option<Entry> {
    let holds_file = |dir: &Dir| dir.listing().entries.iter().any(|entry| entry.dir().is_none());
    apply(dir, changes, reach).filter(|dir| dir.walk(|_| true).any(holds_file)).map(Entry::Dir)
}

/// An empty folder for what `changes` will put in it.
fn fresh(filter: &Arc<Filter>, path: Box<str>, changes: &[Change<'_>]) -> Arc<Dir> {
    let dir = Dir::new(path, filter.clone(), OnceLock::new());
    let holds = |name: &str| name != GITIGNORE && changes.iter().any(|change| change.0 == name);
    dir.renewed(Listing::new(Vec::new(), dir.filter_given(holds)).into())
}
