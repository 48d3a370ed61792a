//! What differs between two snapshots.

use std::ptr;
use std::sync::Arc;

use itertools::Itertools;

use super::listing::Entry;
use super::{Dir, File, Input, Tree};

/// One path's file in an earlier snapshot and in a later one.
#[derive(Clone, Copy)]
pub struct FileChange<'t> {
    pub path: &'t str,
    pub before: Option<&'t File>,
    pub after: Option<&'t File>,
}

#[derive(Default)]
pub struct Changes<'t> {
    /// The files that the snapshots do not share, by path. Their text may be the same.
    pub files: Vec<FileChange<'t>>,
    /// What differs apart from the texts of files.
    pub inputs: Vec<Input>,
    /// A link differs. A path that led through it can be anywhere, so anything may be affected.
    pub has_links: bool,
}

impl Tree {
    /// Costs what differs, since snapshots share all other folders.
    pub fn changes_since<'t>(&'t self, earlier: &'t Tree) -> Changes<'t> {
        let mut changes = Changes::between(Some(earlier.top()), self.top());
        if !Arc::ptr_eq(&self.unlisted, &earlier.unlisted) {
            changes.inputs.push(Input::UNLISTED_FILES);
        }
        if self.filter.excludes.lines != earlier.filter.excludes.lines {
            changes.inputs.push(Input::IGNORE_RULES);
        }
        changes
    }
}

impl<'t> Changes<'t> {
    pub(super) fn between(before: Option<&'t Dir>, after: &'t Dir) -> Self {
        let mut changes = Changes::default();
        changes.compare(before, Some(after));
        changes
    }

    fn compare(&mut self, before: Option<&'t Dir>, after: Option<&'t Dir>) {
        let Some(folder) = before.or(after).map(Dir::path) else { return };
        if before.map(ptr::from_ref) == after.map(ptr::from_ref) {
            return;
        }
        if let Some((old, new)) = before.map(Dir::listing).zip(after.map(Dir::listing)) {
            let [old, new] = [old, new].map(|it| (&it.rules, it.is_ignored, it.is_in_project));
            if old != new {
                self.inputs.push(Input::IGNORE_RULES);
            }
        }
        let entries = |dir: Option<&'t Dir>| dir.map_or(&[][..], |dir| &dir.listing().entries);
        let (mut old, mut new) = (entries(before), entries(after));
        // Comparing addresses is quicker than comparing names, and most entries are shared.
        while let ([first, old_rest @ ..], [second, new_rest @ ..]) = (old, new)
            && first.is_same(second)
        {
            (old, new) = (old_rest, new_rest);
        }
        while let ([old_rest @ .., first], [new_rest @ .., second]) = (old, new)
            && first.is_same(second)
        {
            (old, new) = (old_rest, new_rest);
        }
        for pair in old.iter().merge_join_by(new, |old, new| old.name().cmp(new.name())) {
            let (old, new) = pair.left_and_right();
            self.compare_entries(
                folder,
                old.filter(|it| it.is_listed()),
                new.filter(|it| it.is_listed()),
            );
        }
    }

    fn compare_entries(&mut self, folder: &str, old: Option<&'t Entry>, new: Option<&'t Entry>) {
        let Some(name) = old.or(new).map(Entry::name) else { return };
        let (before, after) = (old.and_then(Entry::file), new.and_then(Entry::file));
        if let Some(file) = after.or(before)
            && before.map(ptr::from_ref) != after.map(ptr::from_ref)
        {
            self.files.push(FileChange { path: file.path(), before, after });
        }
        if before.is_some() != after.is_some() {
            self.inputs.extend([Input::entry(folder, name), Input::files(folder)]);
        }
        let (before, after) = (old.and_then(Entry::dir), new.and_then(Entry::dir));
        if before.is_some() != after.is_some() {
            self.inputs.extend([Input::entry(folder, name), Input::folders(folder)]);
            let path = before.or(after).map_or("", Dir::path);
            self.inputs.extend([Input::files(path), Input::folders(path)]);
            self.inputs.extend([name, crate::path::ending(path, 2)].map(Input::folders_named));
        }
        self.has_links |= old.and_then(Entry::link_target) != new.and_then(Entry::link_target);
        self.compare(before, after);
    }
}
