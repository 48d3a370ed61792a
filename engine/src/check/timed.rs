//! The difference between two snapshots without an index, where judging all files may take too long.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::difference::Paths;
use super::{Difference, baseline, difference, files_at, own_findings};
use crate::lang::with_parser_stack;
use crate::project::Project;
use crate::project::baseline::Entry;
use crate::rules;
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
    let changed: Paths =
        after.tree.changes_since(&before.tree).files.iter().map(|it| it.path.into()).collect();
    let found = own_findings(after, &judged_at(after, &changed));
    let targets = FxHashSet::from_iter(found.iter().filter_map(|it| it.target.as_deref()));
    // An entry of the baseline follows its code here only if its own file no longer needs it.
    let keys = after.baseline.entries().iter().map(Entry::key);
    let importers = keys.filter(|key| targets.contains(key.target)).map(|key| key.importer.into());
    let paths: Paths = importers.chain(changed.iter().cloned()).collect();
    let [old, new] = [before, after].map(|project| {
        let entries = paths.iter().flat_map(|path| project.baseline.entries_of(path));
        let entries = entries.filter(|entry| baseline::is_local(&entry.key())).collect();
        let findings = own_findings(project, &judged_at(project, &paths));
        let mut open = baseline::sift(project, findings, entries).open;
        open.retain(|finding| changed.contains(&*finding.file));
        rules::sort(&mut open);
        open
    });
    Difference::between((before, &old), (after, &new))
}

fn judged_at<'p>(project: &'p Project, paths: &Paths) -> Vec<&'p File> {
    let mut files = files_at(project, paths);
    files.retain(|file| rules::is_judged(project, file.path()));
    files
}
