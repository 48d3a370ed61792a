//! Applying changed ignore rules to folders that are listed already, so that their files keep
//! their parses and the disk is not walked again.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, OnceLock};

use memchr::memmem::Finder;

use super::Dir;
use super::filter::{Filter, FolderRules, GO_VENDOR, IgnoreRules};
use super::listing::{Entry, Listing};
use super::update::Update;
use crate::path;

/// Tells which names a change to ignore rules could bear on, for less than it costs to match them.
#[derive(Default)]
pub(super) struct ChangedRules {
    literals: Vec<Finder<'static>>,
    names: HashSet<Box<str>>,
}

impl ChangedRules {
    pub fn between(old: Option<&IgnoreRules>, new: Option<&IgnoreRules>) -> ChangedRules {
        let [old, new] = [old, new].map(|rules| rules.map_or(&[][..], |rules| &rules.lines));
        // The last line that matches decides, so the order of the lines counts too.
        let same_start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[same_start..], &new[same_start..]);
        let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let changed = old[..old.len() - same_end].iter().chain(&new[..new.len() - same_end]);
        let literals: HashSet<&str> = changed.map(|line| literal_of(line)).collect();
        let literals = literals.into_iter().map(|it| Finder::new(it).into_owned()).collect();
        ChangedRules { literals, names: HashSet::new() }
    }

    /// Git has begun or ceased to track these files.
    pub fn of_tracked<'p>(paths: impl Iterator<Item = &'p str>) -> ChangedRules {
        let names = paths.flat_map(path::parts).map(Box::from).collect();
        ChangedRules { names, ..ChangedRules::default() }
    }

    pub fn all() -> ChangedRules {
        ChangedRules { literals: vec![Finder::new("")], ..ChangedRules::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.literals.is_empty() && self.names.is_empty()
    }

    fn may_match(&self, name: &str) -> bool {
        self.names.contains(name)
            || self.literals.iter().any(|literal| literal.find(name.as_bytes()).is_some())
    }
}

/// Text that every name which the line matches must hold. It may be empty.
fn literal_of(line: &str) -> &str {
    if line.contains(['[', '{', '\\']) {
        return "";
    }
    let name = line.trim_end().trim_start_matches('!').trim_end_matches('/').rsplit('/').next();
    name.unwrap_or_default().split(['*', '?']).max_by_key(|run| run.len()).unwrap_or_default()
}

impl Update {
    /// `dir` with other rules of its own. `None` if they are the same.
    pub fn with_rules(
        &mut self,
        dir: &Dir,
        above: &Arc<Filter>,
        rules: FolderRules,
    ) -> Option<Arc<Dir>> {
        let (listing, old) = (dir.listing(), &dir.listing().rules);
        if rules == *old {
            return None;
        }
        let mut changed =
            ChangedRules::between(old.gitignore.as_deref(), rules.gitignore.as_deref());
        changed.names.extend((rules.is_go_module != old.is_go_module).then(|| GO_VENDOR.into()));
        self.note_new_setup();
        let entries = self.refiltered_entries(dir, &above.with(dir.path(), &rules), &changed);
        Some(dir.renewed(above, Listing { rules, ..listing.with(entries) }.into()))
    }

    /// `dir` under other rules from above. `None` if nothing in it changes.
    pub fn refiltered(
        &mut self,
        dir: &Dir,
        above: &Arc<Filter>,
        changed: &ChangedRules,
    ) -> Option<Arc<Dir>> {
        let Some(listing) = dir.listing.get() else {
            self.has_new_specs = true;
            return Some(dir.renewed(above, OnceLock::new()));
        };
        let filter = above.with(dir.path(), &listing.rules);
        let is_ignored = filter.is_ignored;
        let entries = if is_ignored == listing.is_ignored {
            Some(self.refiltered_entries(dir, &filter, changed)).filter(|it| !it.is_empty())?
        } else {
            self.refiltered_entries(dir, &filter, &ChangedRules::all())
        };
        Some(dir.renewed(above, Listing { is_ignored, ..listing.with(entries) }.into()))
    }

    fn refiltered_entries<'d>(
        &mut self,
        dir: &'d Dir,
        filter: &Arc<Filter>,
        changed: &ChangedRules,
    ) -> BTreeMap<&'d str, Option<Entry>> {
        let (mut replacements, listed) = (BTreeMap::new(), OnceCell::new());
        for old in &dir.listing().entries {
            let name = old.name();
            let is_dir = old.dir().is_some() || matches!(old, Entry::Skipped(it) if it.is_dir);
            let new = if !changed.may_match(name) {
                None
            } else if matches!(old, Entry::Ignored(_)) {
                dir.examine(filter, name, &listed).filter(|new| !matches!(new, Entry::Ignored(_)))
            } else {
                filter.ignores(&dir.path_of(name), is_dir).then(|| Entry::ignored(name))
            };
            if let Some(new) = new {
                self.note(dir, Some(old), Some(&new));
                self.note_new_setup();
                replacements.insert(name, Some(new));
            } else if let Entry::Dir(below) = old
                && let Some(below) = self.refiltered(below, filter, changed)
            {
                replacements.insert(name, Some(Entry::Dir(below)));
            }
        }
        replacements
    }
}
