//! Applying changed ignore rules to folders that are listed already, so that their files keep
//! their parses and the disk is not walked again.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, OnceLock};

use memchr::memmem::Finder;

use super::Dir;
use super::filter::{Filter, IgnoreRules};
use super::listing::{Entry, Listing};
use super::update::Update;

/// Tells which names a change to ignore rules could bear on, for less than it costs to match them.
pub(super) struct ChangedRules(Vec<Finder<'static>>);

impl ChangedRules {
    pub fn between(old: Option<&IgnoreRules>, new: Option<&IgnoreRules>) -> ChangedRules {
        let [old, new] = [old, new].map(|rules| rules.map_or(&[][..], |rules| &rules.lines));
        // The last line that matches decides, so the order of the lines counts too.
        let same_start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[same_start..], &new[same_start..]);
        let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        let changed = old[..old.len() - same_end].iter().chain(&new[..new.len() - same_end]);
        let literals: HashSet<&str> = changed.map(|line| literal_of(line)).collect();
        ChangedRules(literals.into_iter().map(|it| Finder::new(it).into_owned()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn may_match(&self, name: &str) -> bool {
        self.0.iter().any(|literal| literal.find(name.as_bytes()).is_some())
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
    /// `dir` with other rules in its `.gitignore`. `None` if they are the same.
    pub fn with_gitignore(
        &mut self,
        dir: &Dir,
        above: &Arc<Filter>,
        rules: Option<Arc<IgnoreRules>>,
    ) -> Option<Arc<Dir>> {
        let listing = dir.listing();
        let changed = ChangedRules::between(listing.gitignore.as_deref(), rules.as_deref());
        if changed.is_empty() && rules.is_some() == listing.gitignore.is_some() {
            return None;
        }
        self.has_new_layout = true;
        let entries =
            self.refiltered_entries(dir, &above.with(dir.path(), rules.as_ref()), &changed);
        Some(dir.renewed(above, Listing { gitignore: rules, ..listing.with(entries) }.into()))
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
        let filter = above.with(dir.path(), listing.gitignore.as_ref());
        let entries = self.refiltered_entries(dir, &filter, changed);
        (!entries.is_empty()).then(|| dir.renewed(above, listing.with(entries).into()))
    }

    fn refiltered_entries<'d>(
        &mut self,
        dir: &'d Dir,
        filter: &Arc<Filter>,
        changed: &ChangedRules,
    ) -> BTreeMap<&'d str, Option<Entry>> {
        let mut replacements = BTreeMap::new();
        for old in &dir.listing().entries {
            let name = old.name();
            let is_dir = matches!(old, Entry::Dir(_));
            let new = if !changed.may_match(name) {
                None
            } else if matches!(old, Entry::Ignored(_)) {
                dir.examine(filter, name).filter(|new| !matches!(new, Entry::Ignored(_)))
            } else {
                filter.ignores(&dir.path_of(name), is_dir).then(|| Entry::ignored(name))
            };
            if let Some(new) = new {
                self.note(dir, Some(old), Some(&new));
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
