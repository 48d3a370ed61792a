//! The difference between two snapshots without an index, where judging all files may take too long.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::{Difference, difference, map_files};
use crate::lang::with_parser_stack;
use crate::project::Project;
use crate::rules::{self, Finding};
use crate::tree::File;

/// `None` if it takes longer than `limit`. The work then goes on until the process ends.
pub fn difference_within(before: &Project, after: &Project, limit: Duration) -> Option<Difference> {
    let (sender, receiver) = mpsc::channel();
    let (old, new) = (before.clone(), after.clone());
    let work = move || _ = sender.send(with_parser_stack(|| difference(&old, &new, None)));
    match thread::Builder::new().spawn(work) {
        Ok(_) => receiver.recv_timeout(limit).ok(),
        // A sandbox may refuse threads.
        Err(_) => Some(difference(before, after, None)),
    }
}

/// The part of the difference that the changed files show by themselves.
pub fn difference_in_changed_files(before: &Project, after: &Project) -> Difference {
    let changes = after.tree.changes_since(&before.tree).files;
    let old = findings_of(before, changes.iter().filter_map(|change| change.before));
    let new = findings_of(after, changes.iter().filter_map(|change| change.after));
    let mut difference = Difference::between((before, &old), (after, &new));
    // Only the other files could tell whether such an entry has followed its code here.
    difference.added.retain(|finding| {
        !after.baseline.has_entry_like(finding.rule.name, finding.target.as_deref())
    });
    difference
}

fn findings_of<'p>(project: &'p Project, files: impl Iterator<Item = &'p File>) -> Vec<Finding> {
    let files = Vec::from_iter(files.filter(|file| rules::is_judged(project, file.path())));
    let mut findings = map_files(&files, |file| rules::judge_file(project, file).findings).concat();
    rules::sort(&mut findings);
    findings
}
