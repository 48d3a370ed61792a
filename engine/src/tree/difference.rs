//! What differs between two snapshots.

use std::ptr;

use itertools::Itertools;

use super::listing::Entry;
use super::{Dir, File, Tree};

/// One path's file in an earlier snapshot and in a later one.
pub struct Difference<'t> {
    pub path: &'t str,
    pub before: Option<&'t File>,
    pub after: Option<&'t File>,
}

impl Tree {
    /// The files that this snapshot does not share with `earlier`, by path. They may have changed.
    pub fn differences<'t>(&'t self, earlier: &'t Tree) -> Vec<Difference<'t>> {
        let mut differences = Vec::new();
        compare(Some(earlier.top()), Some(self.top()), &mut differences);
        differences
    }
}

fn compare<'t>(before: Option<&'t Dir>, after: Option<&'t Dir>, found: &mut Vec<Difference<'t>>) {
    // Listing an old folder now would show today's files.
    let before = before.filter(|dir| dir.listing.get().is_some());
    if before.map(ptr::from_ref) == after.map(ptr::from_ref) {
        return;
    }
    let entries = |dir: Option<&'t Dir>| dir.into_iter().flat_map(|dir| &dir.listing().entries);
    for pair in entries(before).merge_join_by(entries(after), |old, new| old.name().cmp(new.name()))
    {
        let (old, new) = pair.left_and_right();
        let (before, after) = (old.and_then(Entry::file), new.and_then(Entry::file));
        if before.map(ptr::from_ref) != after.map(ptr::from_ref) {
            found.push(Difference { path: after.or(before).map_or("", File::path), before, after });
        }
        compare(old.and_then(Entry::dir), new.and_then(Entry::dir), found);
    }
}
