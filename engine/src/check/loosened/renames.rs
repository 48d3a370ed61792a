//! Which patterns only follow their files to another place.

use std::collections::HashSet;

use itertools::Itertools;

use crate::lang::MAX_SOURCE_BYTES;
use crate::path;
use crate::policy::{Pattern, Rule};
use crate::project::Project;
use crate::tree::File;

/// The texts of an old pattern and of the one in its place.
pub struct Renames<'p>(HashSet<(&'p str, &'p str)>);

impl<'p> Renames<'p> {
    /// `gone` are the rules that only `before` has, and `come` those that only `after` has.
    pub fn between(
        (before, gone): (&'p Project, &[&'p Rule]),
        (after, come): (&'p Project, &[&'p Rule]),
    ) -> Renames<'p> {
        let (old, new) = (dropped(before, gone, come), dropped(after, come, gone));
        let mut pairs = HashSet::new();
        for (old, old_files, is_in_spec) in &old {
            let has_left = !old.finds_file(&after.tree, &|_| true);
            for (new, new_files, _) in &new {
                let has_moved = has_left
                    && are_alike((before, old_files), (after, new_files))
                    && !new.finds_file(&before.tree, &|_| true);
                // A spec has several spellings for one place.
                let is_respelled = *is_in_spec
                    && old_files
                        .iter()
                        .map(|it| it.path())
                        .eq(new_files.iter().map(|it| it.path()));
                if has_moved || is_respelled {
                    pairs.insert((&*old.text, &*new.text));
                }
            }
        }
        Renames(pairs)
    }

    pub fn has(&self, old: &Pattern, new: &Pattern) -> bool {
        !self.0.is_empty() && self.0.contains(&(&*old.text, &*new.text))
    }
}

/// The patterns of `rules` that `others` lack and that match any file, with those files.
fn dropped<'p>(
    project: &'p Project,
    rules: &[&'p Rule],
    others: &[&Rule],
) -> Vec<(&'p Pattern, Vec<&'p File>, bool)> {
    let kept: HashSet<&str> =
        others.iter().flat_map(|rule| rule.patterns()).map(|it| &*it.text).collect();
    let all =
        rules.iter().flat_map(|rule| rule.patterns().map(|it| (it, rule.statement.is_some())));
    let dropped = all.filter(|(it, _)| !kept.contains(&*it.text)).unique_by(|(it, _)| &it.text);
    let with_files = dropped.map(|(it, is_in_spec)| (it, it.files(&project.tree), is_in_spec));
    with_files.filter(|(_, files, _)| !files.is_empty()).collect()
}

/// Whether most files on each side have a name that the other has too, or a lone file has its text.
pub fn are_alike((before, old): (&Project, &[&File]), (after, new): (&Project, &[&File])) -> bool {
    if let ([old], [new]) = (old, new) {
        let text = |project: &Project, file| project.tree.read(file, MAX_SOURCE_BYTES).ok();
        let is_same = text(before, old)
            .is_some_and(|it| !it.trim().is_empty() && Some(it) == text(after, new));
        return is_same || old.name() == new.name();
    }
    let [old, new] = [old, new].map(|files| files.iter().map(|it| path::name(it.path())).counts());
    let shared: usize =
        old.iter().map(|(name, count)| *count.min(new.get(name).unwrap_or(&0))).sum();
    [old, new].iter().all(|names| shared * 2 > names.values().sum::<usize>())
}
