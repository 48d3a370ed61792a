//! From one snapshot to the next, after changes on the disk.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::filter::{Filter, GITIGNORE, GO_MANIFESTS, IgnoreRules};
use super::listing::Entry;
use super::refilter::ChangedRules;
use super::tracked::Tracked;
use super::update::Update;
use super::{Dir, Tree};

/// As a changed path: the whole project.
pub const EVERYTHING: &str = "";

/// As the last part of a changed path: names may have come and gone in this folder.
pub const NAMES: &str = ".";

impl Tree {
    /// The next snapshot, or `None` if this one still holds. Each of `changed` means "look here
    /// again", whatever happened there.
    pub fn refreshed(&self, changed: &[String]) -> Option<Tree> {
        let retracked = self.filter.tracked.as_ref().and_then(|tracked| tracked.refreshed());
        let retracked = retracked.map(|(tracked, paths)| {
            self.with_tracked(
                Some(tracked),
                &ChangedRules::of_tracked(paths.iter().map(|it| &**it)),
            )
        });
        retracked.as_ref().unwrap_or(self).with_changes(changed).or(retracked)
    }

    fn with_changes(&self, changed: &[String]) -> Option<Tree> {
        let unwatched = self.disk.take_outdated();
        let changed: Vec<&str> = changed.iter().chain(&unwatched).map(String::as_str).collect();
        if changed.is_empty() {
            return None;
        }
        let mut update = Update::of(self);
        update.has_new_unlisted = !unwatched.is_empty();
        let top = refresh(&self.top, &self.filter, &changed, &mut update);
        (top.is_some() || update.has_new_unlisted).then(|| self.next(update, top))
    }

    /// The same files under other `exclude` globs.
    pub fn with_excludes(&self, excludes: IgnoreRules) -> Tree {
        let changed = ChangedRules::between(Some(&self.filter.excludes), Some(&excludes));
        if changed.is_empty() {
            return self.clone();
        }
        let filter = Filter::top(self.disk.clone(), excludes.into(), self.filter.tracked.clone());
        let mut update = Update::of(self);
        update.note_new_setup();
        let top = update.refiltered(&self.top, &filter, &changed);
        Tree { filter, ..self.next(update, top) }
    }

    /// The same files if git tracked `paths` too, as it did in an earlier commit.
    pub fn with_committed<'p>(&self, paths: impl Iterator<Item = &'p str> + Clone) -> Tree {
        let tracked = self.filter.tracked.as_ref();
        let tracked = tracked.map(|it| it.with_committed(paths.clone().map(Box::from).collect()));
        Tree { refreshes: 0, ..self.clone() }
            .with_tracked(tracked, &ChangedRules::of_tracked(paths))
    }

    /// The files that the ignore rules alone leave, outside hidden folders and with Go's `vendor`.
    pub fn by_ignore_rules_alone(&self) -> Tree {
        Tree { refreshes: 0, ..self.clone() }.with_tracked(None, &ChangedRules::all())
    }

    fn with_tracked(&self, tracked: Option<Tracked>, changed: &ChangedRules) -> Tree {
        let excludes = self.filter.excludes.clone();
        let filter = Filter::top(self.disk.clone(), excludes, tracked.map(Arc::new));
        let mut update = Update::of(self);
        let top = update.refiltered(&self.top, &filter, changed);
        Tree { filter, ..self.next(update, top) }
    }

    pub(super) fn next(&self, update: Update, top: Option<Arc<Dir>>) -> Tree {
        if self.refreshes == 0 {
            return update.finish(self, top);
        }
        update.dropped.iter().for_each(|folder| self.disk.unwatch(folder));
        Tree { refreshes: self.refreshes.saturating_add(1), ..update.finish(self, top) }
    }
}

/// `changed` is relative to `dir`, and `above` holds the rules of the folders above it.
fn refresh(
    dir: &Dir,
    above: &Arc<Filter>,
    changed: &[&str],
    update: &mut Update,
) -> Option<Arc<Dir>> {
    let unsettled = changed.contains(&NAMES).then(|| dir.unsettled_names());
    let changed = changed.iter().copied().filter(|path| *path != NAMES);
    let changed: Vec<&str> =
        changed.chain(unsettled.iter().flatten().map(|name| &**name)).collect();
    let holds = |name: &str| above.disk.exists(&dir.path_of(name));
    let changes_listing = |name: &&str| {
        name.is_empty() || !dir.path().is_empty() && above.disk.roles.bears_on_foreign(name, holds)
    };
    // A listing that is missing may be under way on another thread, and have missed this change.
    if dir.listing.get().is_none() || changed.iter().any(changes_listing) {
        update.note_everything();
        return Some(dir.renewed(above, OnceLock::new()));
    }
    if !dir.listing().is_in_project {
        return None;
    }
    let mut rules = dir.listing().rules.clone();
    if changed.contains(&GITIGNORE) {
        rules.gitignore = above.disk.gitignore(dir.path());
    }
    if GO_MANIFESTS.iter().any(|name| changed.contains(name)) {
        rules.is_go_module =
            GO_MANIFESTS.iter().any(|name| above.disk.kind(&dir.path_of(name)).is_some());
    }
    let refiltered = update.with_rules(dir, above, rules);
    let dir = refiltered.as_deref().unwrap_or(dir);
    let filter = above.with(dir.path(), &dir.listing().rules);

    let mut by_name: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in changed {
        let (name, below) = path.split_once('/').unwrap_or((path, ""));
        by_name.entry(name).or_default().push(below);
    }
    let (mut replacements, listed) = (BTreeMap::new(), OnceCell::new());
    for (name, below) in by_name {
        let old = dir.listing().get(name);
        if below.contains(&"") {
            let new = dir.examine(&filter, name, &listed);
            if !matches!(
                (old, &new),
                (None, None) | (Some(Entry::Ignored(_)), Some(Entry::Ignored(_)))
            ) {
                update.note(dir, old, new.as_ref());
                replacements.insert(name, new);
            }
        } else if let Some(Entry::Dir(child)) = old
            && let Some(child) = refresh(child, &filter, &below, update)
        {
            replacements.insert(name, Some(Entry::Dir(child)));
        }
    }
    if replacements.is_empty() {
        return refiltered;
    }
    Some(dir.renewed(above, dir.listing().with(replacements).into()))
}
