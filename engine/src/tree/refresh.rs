//! From one snapshot to the next.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::filter::{FOREIGN_MARKERS, GITIGNORE};
use super::listing::Entry;
use super::{Dir, Layout, Tree};
use crate::lang;
use crate::spec::{Catalog, Kind};

/// As a changed path: the whole project.
pub const EVERYTHING: &str = "";
/// As the last part of a changed path: names may have come and gone in this folder.
pub const NAMES: &str = ".";

/// The memos that a change reaches, beyond those of the files and folders on its path.
#[derive(Default)]
pub(super) struct Reach {
    pub layout: bool,
    pub specs: bool,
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
        Some(self.successor(top, &reach))
    }

    /// Without a new `top`, the files stay as they are.
    pub(super) fn successor(&self, top: Option<Arc<Dir>>, reach: &Reach) -> Tree {
        // A catalog that is not there yet may be under way on another thread.
        let keeps_specs = !reach.specs
            && (!reach.layout
                || self.specs.peek::<Catalog>().is_some_and(|it| !it.depends_on_layout()));
        Tree {
            top: top.unwrap_or_else(|| self.top.clone()),
            disk: self.disk.clone(),
            overlay: self.overlay.clone(),
            layout: if reach.layout { Layout::new() } else { self.layout.clone() },
            specs: if keeps_specs { self.specs.clone() } else { Arc::default() },
        }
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
    (!replacements.is_empty()).then(|| dir.renewed(listing.with(replacements).into()))
}

impl Reach {
    pub fn add(&mut self, name: &str, old: Option<&Entry>, new: Option<&Entry>) {
        let is_rewrite = matches!((old, new), (Some(Entry::File(_)), Some(Entry::File(_))));
        let is_dir = |entry| matches!(entry, Some(&Entry::Dir(_)));
        self.layout |= !is_rewrite || lang::is_manifest(name);
        self.specs |= Kind::of(name).is_some() || is_dir(old) || is_dir(new);
    }
}
