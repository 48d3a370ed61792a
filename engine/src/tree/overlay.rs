//! A snapshot with other files than the disk has: those of an earlier commit, or of an edit that is
//! not made yet.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::Bound::{Included, Unbounded};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::filter::{Filter, GITIGNORE, GO_MANIFESTS, IgnoreRules};
use super::listing::{Entry, Listing};
use super::update::Update;
use super::{Dir, File, FileRoles, Input, Tree, reads};
use crate::path;
use crate::text::{self, Unreadable};

/// By path. `None` takes the file away.
pub type Overlay = BTreeMap<String, Option<Content>>;

#[derive(Clone, PartialEq, Eq)]
pub enum Content {
    File(Arc<[u8]>),
    Link(PathBuf),
}

impl From<&str> for Content {
    fn from(text: &str) -> Content {
        Content::File(text.as_bytes().into())
    }
}

/// A path from some folder on, and what to put there.
type Change<'a> = (&'a str, Option<&'a Content>);

impl Tree {
    /// Shares all other files with this snapshot.
    pub fn overlaid(&self, overlay: &Overlay) -> Tree {
        self.overlaid_like(overlay, self)
    }

    /// The same. A file that has the text which it has in `other` keeps its parse from there.
    pub fn overlaid_like(&self, overlay: &Overlay, other: &Tree) -> Tree {
        let changes = overlay.iter().map(|(path, content)| (&**path, content.as_ref()));
        let mut update = Update::of(self);
        let top = apply(&self.top, &self.filter, changes.collect(), other, &mut update);
        let FileRoles { is_manifest, may_be_included, .. } = self.disk.roles;
        let is_included = |path: &str| may_be_included(path) && !is_manifest(path::name(path));
        update.has_new_unlisted =
            overlay.keys().any(|path| is_included(path) || !self.admits(path));
        let mut all = Overlay::clone(&self.overlay);
        all.extend(overlay.clone());
        Tree { overlay: all.into(), refreshes: 0, ..update.finish(self, top) }
    }

    /// The file at `path`, if all that is computed from it holds for this text.
    fn file_with(&self, path: &str, bytes: &[u8]) -> Option<&Arc<File>> {
        let file = self.shared_file(path).filter(|file| file.path() == path && !file.is_link)?;
        (file.digest().is_some() && file.keep(text::of_file(bytes.to_vec()))).then_some(file)
    }

    /// The same files as the snapshot after `earlier`. To an editor, unsaved text is as lasting as
    /// the disk's, so what is computed from it is kept for the next snapshots too.
    pub fn following(self, earlier: &Tree) -> Tree {
        Tree { refreshes: earlier.refreshes.saturating_add(1), ..self }
    }

    /// Takes out of the overlay what `is_kept` refuses. The result must be refreshed at once, at the
    /// paths that come with it.
    pub fn releasing(&self, is_kept: impl Fn(&str) -> bool) -> (Tree, Vec<String>) {
        let (kept, released): (Overlay, Overlay) =
            Overlay::clone(&self.overlay).into_iter().partition(|(path, _)| is_kept(path));
        // A file that was never saved may have brought its folders with it.
        let outermost = |path: &String| {
            let unsaved = path::upwards(path).take_while(|it| !self.disk.exists(it));
            unsaved.last().unwrap_or(path).to_string()
        };
        (Tree { overlay: kept.into(), ..self.clone() }, released.keys().map(outermost).collect())
    }

    /// All that this snapshot has in place of the disk's files.
    pub fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    /// `None` if the overlay does not have the path, so that the disk's text holds.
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
        self.disk.behind_links(path)
    }

    /// Whether there is a file or a folder at `path`, even one that the ignore rules leave out.
    /// No later snapshot tells of a change to an ignored one.
    pub fn exists(&self, path: &str) -> bool {
        self.exists_or(path, || self.disk.exists(path))
    }

    /// The same for a result that is kept. Each later refresh looks at an ignored path again.
    pub fn exists_tracked(&self, path: &str) -> bool {
        self.exists_or(path, || self.unlisted.exists(&self.disk, path))
    }

    fn exists_or(&self, path: &str, is_on_disk: impl FnOnce() -> bool) -> bool {
        if self.holds(path) || self.admits(path) {
            return self.holds(path);
        }
        reads::note(|| Input::UNLISTED_FILES);
        let from_here = self.overlay.range::<str, _>((Included(path), Unbounded));
        let mut overlaid = from_here.take_while(|(other, _)| other.starts_with(path));
        overlaid.any(|(other, content)| content.is_some() && path::is_inside(other, path))
            || !self.overlay.contains_key(path) && is_on_disk()
    }

    /// Every file and link.
    pub fn paths(&self) -> impl Iterator<Item = Box<str>> {
        self.top.walk(|_| true).flat_map(|dir| {
            let leaves = dir.listing().entries.iter().filter(|entry| entry.is_leaf());
            leaves.map(|entry| dir.path_of(entry.name()))
        })
    }
}

/// `None` if the folder is no part of the project, and stays so.
fn apply(
    dir: &Dir,
    above: &Arc<Filter>,
    changes: Vec<Change<'_>>,
    other: &Tree,
    update: &mut Update,
) -> Option<Arc<Dir>> {
    let change_of = |name: &str| changes.iter().find(|change| change.0 == name).map(|it| it.1);
    let (roles, was_foreign) = (above.disk.roles, dir.is_foreign());
    let held = |name: &str| {
        if was_foreign {
            above.disk.exists(&dir.path_of(name))
        } else {
            dir.listing().get(name).is_some()
        }
    };
    let would_hold = |name: &str| change_of(name).map(|content| content.is_some());
    let is_in_doubt =
        !dir.path().is_empty() && changes.iter().any(|it| roles.bears_on_foreign(it.0, held));
    if is_in_doubt && roles.foreign(|name| would_hold(name).unwrap_or_else(|| held(name))).is_some()
    {
        update.note_everything();
        return Some(dir.renewed(above, Listing::foreign().into()));
    }
    let relisted = (is_in_doubt && was_foreign).then(|| {
        update.note_everything();
        // The other changes are made below.
        let markers = |name: &str| roles.bears_on_foreign(name, held).then(|| would_hold(name))?;
        dir.renewed(above, dir.list_as_if(above, markers).into())
    });
    let dir = Some(relisted.as_deref().unwrap_or(dir)).filter(|dir| dir.listing().is_in_project)?;
    let mut rules = dir.listing().rules.clone();
    if let Some(content) = change_of(GITIGNORE) {
        rules.gitignore = content.map(|content| match content {
            Content::File(bytes) => {
                IgnoreRules::of_gitignore(&text::of_file(bytes.to_vec())).into()
            }
            Content::Link(_) => Arc::default(),
        });
    }
    if GO_MANIFESTS.iter().any(|name| change_of(name).is_some()) {
        let holds =
            |name| change_of(name).map_or(dir.listing().get(name).is_some(), |it| it.is_some());
        rules.is_go_module = GO_MANIFESTS.into_iter().any(holds);
    }
    let refiltered = update.with_rules(dir, above, rules);
    let dir = refiltered.as_deref().unwrap_or(dir);
    let filter = above.with(dir.path(), &dir.listing().rules);

    let mut by_name: BTreeMap<&str, (Option<&Content>, Vec<Change<'_>>)> = BTreeMap::new();
    for (path, content) in changes {
        match path.split_once('/') {
            Some((name, below)) => by_name.entry(name).or_default().1.push((below, content)),
            None => by_name.entry(path).or_default().0 = content,
        }
    }
    let mut replacements = BTreeMap::new();
    for (name, (content, below)) in by_name {
        let (path, old) = (dir.path_of(name), dir.listing().get(name));
        let is_dir = content.is_none() && (!below.is_empty() || matches!(old, Some(Entry::Dir(_))));
        if !filter.admits(&path, is_dir) {
            continue;
        }
        let new = match (content, old) {
            (Some(Content::Link(target)), _) => Entry::link(&filter.disk, &path, target),
            (Some(Content::File(bytes)), _) => {
                let same = other.file_with(&path, bytes).cloned();
                Some(Entry::File(same.unwrap_or_else(|| File::new(path, false))))
            }
            (None, Some(Entry::Dir(child))) if !child.listing().is_in_project => {
                apply(child, &filter, below, other, update).map(Entry::Dir).or_else(|| old.cloned())
            }
            (None, Some(Entry::Dir(child))) => folder(child, &filter, below, other, update),
            (None, _) => {
                let empty =
                    Dir::new(path, filter.clone(), OnceLock::from(Listing::new(Vec::new())));
                folder(&empty, &filter, below, other, update)
            }
        };
        if old.zip(new.as_ref()).is_some_and(|(old, new)| old.is_same(new)) {
            continue;
        }
        if !matches!((old, &new), (Some(Entry::Dir(_)), Some(Entry::Dir(_)))) {
            update.note(dir, old, new.as_ref());
        }
        replacements.insert(name, new);
    }
    let listing = Listing { is_ignored: filter.is_ignored, ..dir.listing().with(replacements) };
    Some(dir.renewed(above, listing.into()))
}

/// As in git, a folder goes with its last file.
fn folder(
    dir: &Dir,
    above: &Arc<Filter>,
    changes: Vec<Change<'_>>,
    other: &Tree,
    update: &mut Update,
) -> Option<Entry> {
    let holds_file = |dir: &Dir| dir.listing().entries.iter().any(Entry::is_leaf);
    let dir = apply(dir, above, changes, other, update)?;
    (!dir.listing().is_in_project || dir.walk(|_| true).any(holds_file))
        .then(|| Entry::Dir(dir.clone()))
}
