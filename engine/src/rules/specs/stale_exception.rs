use std::collections::BTreeSet;

use itertools::Itertools;

use super::ProjectContext;
use crate::lang;
use crate::project::Project;
use crate::rules::coupling::{self, Subject};
use crate::rules::{Cause, Finding, Rule, Severity, Verdict};
use crate::spec::{Dependency, Spec};

pub const RULE: Rule = Rule {
    name: "stale-exception",
    summary: "A known coupling, an `except` or an entry of the baseline excuses nothing.",
};

pub fn judge(context: &ProjectContext<'_>) -> Vec<Finding> {
    let project = context.project;
    let specs = Vec::from_iter(context.specs().iter().filter(|it| !it.couplings.is_empty()));
    if specs.is_empty() {
        return Vec::new();
    }
    let owned = context.verdicts.iter().filter_map(|it| Some((&*project.owner(it.path)?.path, it)));
    let by_owner = owned.into_group_map();
    let judge = |spec: &Spec| {
        of_concept(project, spec, by_owner.get(&*spec.path).into_iter().flatten().copied())
    };
    specs.into_iter().flat_map(|spec| judge(spec)).collect()
}

/// `verdicts` are those of the concept's own files.
pub fn of_concept<'a>(
    project: &'a Project,
    spec: &Spec,
    verdicts: impl Iterator<Item = &'a Verdict<'a>>,
) -> Vec<Finding> {
    let in_use: BTreeSet<Option<u32>> = verdicts
        .flat_map(|verdict| entries_in_use(project, verdict))
        .map(|(_, line)| line)
        .collect();
    if in_use.contains(&None) {
        return Vec::new();
    }
    let unused = spec.couplings.iter().filter(|entry| !in_use.contains(&Some(entry.line)));
    let stale =
        unused.filter_map(|entry| Some((entry, coupling::named_path(project, spec, entry)?)));
    let finding = |(entry, (to, path)): (&Dependency, (&Spec, &str))| {
        let what =
            format!("lists `{path}` as a known coupling, and {} does not import it.", spec.name);
        Finding::in_spec(RULE, Severity::Medium, spec, entry.line, &what)
            .about(Some(to), path)
            .advising("Remove the entry, so that it cannot excuse a new import.")
    };
    stale.map(finding).collect()
}

/// The owner's spec, with the line of each of its entries that the file makes use of. The line is
/// `None` for what could not be judged, which may be a use of any.
pub fn entries_in_use<'a>(
    project: &'a Project,
    verdict: &Verdict<'_>,
) -> Vec<(&'a str, Option<u32>)> {
    let Some(from) =
        project.owner(verdict.path).filter(|it| !it.couplings.is_empty() && !verdict.is_test)
    else {
        return Vec::new();
    };
    let imports = verdict.crossings.iter().map(|it| (it.to, Subject::Place(it.place.path())));
    let data =
        verdict.findings.iter().filter(|it| it.cause == Cause::ForeignData).filter_map(|it| {
            Some((&**project.spec_at(&it.to.as_ref()?.path)?, Subject::Data(it.target.as_deref()?)))
        });
    let entries = imports
        .chain(data)
        .flat_map(|(to, subject)| coupling::covering(project, from, to, subject));
    let is_in_doubt = !verdict.unjudged.is_empty()
        || lang::is_editable(verdict.path) && !lang::is_readable(verdict.path);
    let lines = entries.map(|entry| Some(entry.line)).chain(is_in_doubt.then_some(None));
    lines.map(|line| (&*from.path, line)).collect()
}
