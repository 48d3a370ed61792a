//! From one snapshot to the next, and what differs between two.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::filter::{FOREIGN_MARKERS, GITIGNORE};
use super::listing::{Entry, Listing};
use super::{Dir, File, Layout, Tree};
use crate::lang;
use crate::spec::Kind;

/// As a changed path: the whole project.
pub const EVERYTHING: &str = "";
/// As the last part of a changed path: names may have come and gone in this folder.
pub const NAMES: &str = ".";

/// The memos that a change reaches, beyond those of the files and folders on its path.
#[derive(Default)]
struct Reach {
    layout: bool,
    specs: bool,
}

/// One path's file in an earlier snapshot and in a later one.
pub struct Difference<'t> {
    pub path: &'t str,
    pub before: Option<&'t File>,
    pub after: Option<&'t File>,
}

impl Tree {
    /// The next snapshot, or `None` if this one still holds. Each of `changed` means "look here
    /// again", whatever happened there.
    pub fn refreshed(&self, changed: &[String]) -> Option<Tree> {
        let unwatched = self.disk.take_outdated();
        let changed: Vec<&str> = changed.iter().chain(&unwatched).map(String::as_str).collect();
        if changed.is_empty() {
            return None;
        }
        let mut reach = Reach { layout: !unwatched.is_empty(), specs: false };
        let top = refresh(&self.top, &changed, &mut reach);
        if top.is_none() && !reach.layout {
            return None;
        }
        Some(Tree {
            top: top.unwrap_or_else(|| self.top.clone()),
            disk: self.disk.clone(),
            layout: if reach.layout { Layout::new() } else { self.layout.clone() },
            specs: if reach.specs { Arc::default() } else { self.specs.clone() },
        })
    }

    /// The files that this snapshot does not share with `earlier`, by path. They may have changed.
    pub fn differences<'t>(&'t self, earlier: &'t Tree) -> Vec<Difference<'t>> {
        let mut differences = Vec::new();
        compare(Some(earlier.top()), Some(self.top()), &mut differences);
        differences
    }
}

/// `changed` is relative to `dir`.
fn refresh(dir: &Dir, changed: &[&str], reach: &mut Reach) -> Option<Arc<Dir>> {
    let unsettled = changed.contains(&NAMES).then(|| dir.unsettled_names());
    let changed = changed.iter().copied().filter(|path| *path != NAMES);
    let changed: Vec<&str> =
        changed.chain(unsettled.iter().flatten().map(|name| &**name)).collect();
    let changes_listing = |name: &&str| {
        matches!(*name, "" | GITIGNORE) || !dir.path().is_empty() && FOREIGN_MARKERS.contains(name)
    };
    // A listing that is missing may be under way on another thread, and have missed this change.
    let Some(listing) = dir.listing.get().filter(|_| !changed.iter().any(changes_listing)) else {
        *reach = Reach { layout: true, specs: true };
        return Some(dir.renewed(OnceLock::new()));
    };
    let filter = listing.filter.as_ref()?;

    let mut by_name: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in changed {
        let (name, below) = path.split_once('/').unwrap_or((path, ""));
        by_name.entry(name).or_default().push(below);
    }
    let mut replacements = BTreeMap::new();
    for (name, below) in by_name {
        let old = dir.entry(name);
        if below.contains(&"") {
            let new = dir.examine(filter, name);
            if old.is_some() || new.is_some() {
                reach.add(name, old, new.as_ref());
                replacements.insert(name, new);
            }
        } else if let Some(Entry::Dir(child)) = old
            && let Some(child) = refresh(child, &below, reach)
        {
            replacements.insert(name, Some(Entry::Dir(child)));
        }
    }
    if replacements.is_empty() {
        return None;
    }
    let mut entries = listing.entries.clone();
    entries.retain(|entry| !replacements.contains_key(entry.name()));
    entries.extend(replacements.into_values().flatten());
    entries.sort_by(|a, b| a.name().cmp(b.name()));
    Some(dir.renewed(Listing::new(entries, Some(filter.clone())).into()))
}

impl Reach {
    fn add(&mut self, name: &str, old: Option<&Entry>, new: Option<&Entry>) {
        let is_rewrite = matches!((old, new), (Some(Entry::File(_)), Some(Entry::File(_))));
        let is_dir = |entry| matches!(entry, Some(&Entry::Dir(_)));
        self.layout |= !is_rewrite || lang::is_manifest(name);
        self.specs |= Kind::of(name).is_some() || is_dir(old) || is_dir(new);
    }
}

fn compare<'t>(before: Option<&'t Dir>, after: Option<&'t Dir>, found: &mut Vec<Difference<'t>>) {
    // Listing an old folder now would show today's files.
    let before = before.filter(|dir| dir.listing.get().is_some());
    if before.map(std::ptr::from_ref) == after.map(std::ptr::from_ref) {
        return;
    }
    let entries = |dir: Option<&'t Dir>| dir.into_iter().flat_map(|dir| &dir.listing().entries);
    let gone =
        entries(before).filter(|old| after.is_none_or(|dir| dir.entry(old.name()).is_none()));
    for name in entries(after).chain(gone).map(Entry::name) {
        let (old, new) =
            (before.and_then(|dir| dir.file(name)), after.and_then(|dir| dir.file(name)));
        if old.map(std::ptr::from_ref) != new.map(std::ptr::from_ref) {
            let path = new.or(old).map_or("", File::path);
            found.push(Difference { path, before: old, after: new });
        }
        compare(before.and_then(|dir| dir.dir(name)), after.and_then(|dir| dir.dir(name)), found);
    }
}
