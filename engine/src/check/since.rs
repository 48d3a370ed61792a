//! `--since`: what is new since the merge base, with the base's code judged by today's specs.

use std::collections::HashSet;

use itertools::Itertools;

use super::{Report, base};
use crate::git::{self, Git};
use crate::lang::{self, Resolution, Source};
use crate::path;
use crate::progress::Progress;
use crate::project::Project;
use crate::rules::specs::{Basis, Survey};
use crate::rules::{self, Finding, Verdict};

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
    cancel_unresolved(&mut report.findings, project, &base, &verdicts);
    // Untying a part of a knot leaves a smaller one, which is not new.
    let knots: Vec<HashSet<&str>> = old.iter().filter_map(Finding::knot).collect();
    let is_remnant = |knot: HashSet<&str>| knots.iter().any(|old| knot.is_subset(old));
    report.findings.retain(|finding| !finding.knot().is_some_and(is_remnant));
    Ok(report)
}

/// An import is not new if `base` has it in the same file, and its target, but cannot resolve it:
/// what resolved it then, such as a generated tsconfig, is not in git.
fn cancel_unresolved(
    findings: &mut Vec<Finding>,
    project: &Project,
    base: &Project,
    verdicts: &[Verdict<'_>],
) {
    let paths = verdicts.iter().flat_map(|verdict| &verdict.unjudged).map(|it| &*it.file).dedup();
    let files = paths.filter_map(|path| Some((base.tree.file(path)?, lang::of(path)?)));
    let unresolved = files.flat_map(|(file, language)| {
        let place = place_of(base, file.path());
        Source::of(&base.tree, file).imports.list.iter().filter_map(move |import| {
            let resolution = lang::resolve(language, &base.tree, file.path(), import);
            matches!(resolution, Resolution::Unknown(_)).then(|| (place.clone(), import.digest()))
        })
    });
    let mut waiting = unresolved.counts();
    let had_target = |finding: &Finding| {
        let target = finding.target.as_deref()?;
        let now = project.owner(target)?;
        let then = base.catalog().concept(&now.name, &now.path)?;
        let moved = path::inside(target, now.folder()).map(|rest| path::join(then.folder(), rest));
        base.tree.file(moved.as_deref().unwrap_or(target))
    };
    findings.retain(|finding| {
        let count = waiting.get_mut(&(place_of(project, &finding.file), finding.evidence));
        let count = count.filter(|count| **count > 0 && had_target(finding).is_some());
        count.map(|count| *count -= 1).is_none()
    });
}

/// A file's concept and its path there, which stay the same when the concept moves.
fn place_of(project: &Project, file: &str) -> (Option<String>, String) {
    let owner = project.owner(file);
    let within = owner.and_then(|spec| path::inside(file, spec.folder()));
    (owner.map(|spec| spec.name.clone()), within.unwrap_or(path::name(file)).into())
}
