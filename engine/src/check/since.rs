//! `--since`: what is new since the merge base, with the base's code judged by today's specs.

use std::collections::HashSet;

use super::{Report, base};
use crate::git::{self, Git};
use crate::progress::Progress;
use crate::project::Project;
use crate::rules::specs::{Basis, Survey};
use crate::rules::{self, Finding};

pub fn run_since(
    project: &Project,
    reference: &str,
    progress: &Progress,
) -> Result<Report, git::Error> {
    let git = Git::at(project.root());
    let commit = git.merge_base(reference)?;
    let mut report = super::run(project, progress);
    if report.findings.is_empty() {
        return Ok(report);
    }
    let as_it_was = base::at(project, &git, &commit)?;
    let mut old = Survey { project: &as_it_was, verdicts: &[] }.findings(&[Basis::Specs]);
    let base = base::with_specs_of(project, &as_it_was);
    let mut verdicts = super::verdicts(&base, &base.code_files(), progress);
    old.extend(super::findings(&base, &mut verdicts, &[Basis::Code]));

    rules::cancel_unchanged((&project.tree, &mut report.findings), (&base.tree, &mut old));
    // Untying a part of a knot leaves a smaller one, which is not new.
    let knots: Vec<HashSet<&str>> = old.iter().filter_map(Finding::knot).collect();
    let is_remnant = |knot: HashSet<&str>| knots.iter().any(|old| knot.is_subset(old));
    report.findings.retain(|finding| !finding.knot().is_some_and(is_remnant));
    Ok(report)
}
