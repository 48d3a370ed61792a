//! `--since`: what is new since the merge base, with the base's code judged by today's specs.

use std::cell::LazyCell;
use std::collections::HashSet;

use itertools::Itertools;

use super::pairing::{Pairing, findings_of};
use super::{Difference, Judgement, Overlap, Report, base, coverage, loosened};
use crate::git::{self, Git};
use crate::graph;
use crate::path;
use crate::progress::Progress;
use crate::project::Project;
use crate::rules::project::{DEAD_RULE, Focus};
use crate::rules::{self, Finding, Unjudged};
use crate::tree::File;

pub fn run_since(
    project: &Project,
    reference: &str,
    progress: &Progress,
) -> Result<Report, git::Error> {
    let (mut judgement, base) = judge_since(project, reference, progress)?;
    let loosenings = loosened::between(&base.as_it_was, project);
    judgement.findings.extend(loosenings.iter().map(loosened::finding));
    rules::sort(&mut judgement.findings);
    let mut report = Report::of(project, judgement);
    report.new_unjudged = Some(new_unjudged(project, &base, report.unjudged_code()));
    Ok(report)
}

pub(super) fn new_findings(
    project: &Project,
    reference: &str,
    progress: &Progress,
) -> Result<Vec<Finding>, git::Error> {
    Ok(judge_since(project, reference, progress)?.0.findings)
}

/// The project at the merge base. Each is made once, since it has caches of its own.
struct Base {
    as_it_was: Project,
    under_todays_settings: Project,
    under_todays_specs: Project,
}

impl Base {
    fn at(project: &Project, git: &Git<'_>, commit: &str) -> Result<Base, git::Error> {
        let as_it_was = base::at(project, git, commit)?;
        let under_todays_settings = base::with_settings_of(project, &as_it_was);
        let under_todays_specs = base::with_specs_of(project, &under_todays_settings);
        Ok(Base { as_it_was, under_todays_settings, under_todays_specs })
    }
}

/// Returns a judgement with only the new findings.
fn judge_since<'p>(
    project: &'p Project,
    reference: &str,
    progress: &Progress,
) -> Result<(Judgement<'p>, Base), git::Error> {
    let git = Git::at(project.root());
    let commit = git.merge_base(reference)?;
    let (mut judgement, forms) =
        rayon::join(|| Judgement::of(project, progress), || Base::at(project, &git, &commit));
    let forms = forms?;
    let Base { as_it_was, under_todays_settings, under_todays_specs: base } = &forms;
    if !judgement.findings.is_empty() || !judgement.moved.is_empty() {
        let old = Judgement::of(base, progress);
        let then = LazyCell::new(|| Judgement::of(as_it_was, progress));
        if !judgement.moved.is_empty() && !old.stale.is_empty() {
            let inherited = inherited_entries(&judgement, &then);
            judgement = judgement.without_entries(project, &inherited);
        }
        let places = old.findings.iter().chain(&judgement.findings).map(|finding| &*finding.file);
        let places: HashSet<&str> = places.collect();
        // The faults of other specs can pair with nothing, unless they have moved.
        let may_pair = |spec: &str| places.contains(spec) || project.spec_at(spec).is_none();
        let [under_todays_specs, own] =
            [base, under_todays_settings].map(|it| faults_in_specs(it, may_pair));
        // A fault within a spec is new unless the base's own specs had it.
        let mut old_findings = Overlap::of(&under_todays_specs, &old.findings).only_second;
        old_findings.extend(own);
        old_findings.retain(|finding| finding.rule != DEAD_RULE);
        old_findings.extend(rules::project::judge_patterns(as_it_was, &Focus::everything()));
        let new = (project, &judgement.findings[..]);
        judgement.findings = Difference::between((base, &old_findings), new).added;
        if as_it_was.config.policy != project.config.policy
            && judgement.findings.iter().any(Finding::breaks_project_rule)
        {
            let lost = Overlap::of(&old.findings, &then.findings).only_second;
            judgement.findings = without_renamed(&judgement.findings, &lost, [as_it_was, project]);
        }
        drop_formerly_unresolved(&mut judgement.findings, project, base, &old.unjudged);
    }
    Ok((judgement, forms))
}

/// The lines of the baseline's entries that seem to follow a move, though their code was gone
/// already at the base. What they excuse now was written anew.
fn inherited_entries(now: &Judgement<'_>, then: &Judgement<'_>) -> HashSet<u32> {
    let mut stale = then.stale.iter().map(|entry| entry.key()).counts();
    let inherited = now.moved.iter().filter(|entry| {
        stale.get_mut(&entry.key()).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    });
    inherited.map(|entry| entry.line).collect()
}

/// When a rule's pattern follows a folder to its new name, today's rule finds nothing in the base.
/// So `findings` are also paired with `lost`, which only the base's own rules give there.
fn without_renamed(findings: &[Finding], lost: &[Finding], sides: [&Project; 2]) -> Vec<Finding> {
    let has_moved = |path: &str| sides[0].tree.holds(path) != sides[1].tree.holds(path);
    let mut pairing = Pairing::of(lost, findings);
    pairing.pair(|part| {
        let is_ring = part.finding.is_ring();
        let ends = if is_ring { [part.importer, part.to] } else { [part.file, part.target] };
        let [importer, target] = ends.map(|end| Some(end).filter(|it| !has_moved(it)));
        let name = if is_ring { "" } else { path::name(part.file) };
        (part.finding.breaks_project_rule() && importer.and(target).is_none()).then_some((
            part.finding.rule,
            importer,
            name,
            target,
            part.name,
            part.is_low(),
        ))
    });
    findings_of(pairing.new)
}

/// An entry is old if the base has it in the same file, or in one of that name that has gone.
fn new_unjudged(project: &Project, base: &Base, now: Vec<Unjudged>) -> Vec<Unjudged> {
    if now.is_empty() {
        return now;
    }
    let Base { under_todays_settings, under_todays_specs: base, .. } = base;
    let places: HashSet<&str> = now.iter().map(|entry| &*entry.file).collect();
    let is_gone = |path: &str| !project.tree.holds(path);
    let changes = project.tree.changes_since(&base.tree).files;
    let gone = changes.iter().filter(|it| is_gone(it.path)).filter_map(|it| it.before);
    let in_place = |path: &&str| base.tree.file(path).filter(|file| file.path() == *path);
    let files = places.iter().filter_map(in_place).chain(gone).unique_by(|file| file.path());
    let files: Vec<&File> = files.collect();
    let unjudged_in = |file: &File| {
        let mut entries = rules::judge_file(base, file).unjudged;
        entries.extend(coverage::gap_in(base, file).and_then(|(_, place)| place.as_unjudged()));
        entries
    };
    let mut old = super::map_files(&files, unjudged_in).concat();
    let (errors, others) =
        super::unusable(under_todays_settings, &under_todays_settings.code_files());
    old.extend(errors.into_iter().chain(others));

    let (moved, stayed): (Vec<_>, Vec<_>) = old.iter().partition(|entry| is_gone(&entry.file));
    let mut stayed = stayed.iter().map(|it| (&*it.file, &*it.reason)).counts();
    let mut moved = moved.iter().map(|it| (path::name(&it.file), &*it.reason)).counts();
    let mut new = Vec::new();
    for entry in &now {
        let in_place = stayed.get_mut(&(&*entry.file, &*entry.reason)).filter(|left| **left > 0);
        match in_place.or(moved.get_mut(&(path::name(&entry.file), &*entry.reason))) {
            Some(left @ 1..) => *left -= 1,
            _ => new.push(entry.clone()),
        }
    }
    new
}

pub(super) fn faults_in_specs(project: &Project, is_wanted: impl Fn(&str) -> bool) -> Vec<Finding> {
    let specs = project.tree.top().specs_below().iter().filter(|file| is_wanted(file.path()));
    super::own_findings(project, &Vec::from_iter(specs.map(|file| &**file)))
}

/// An import is not new if `base` has it in the same file, and its target, but cannot resolve it:
/// what resolved it then, such as a generated tsconfig, is not in git.
fn drop_formerly_unresolved(
    findings: &mut Vec<Finding>,
    project: &Project,
    base: &Project,
    unjudged: &[Unjudged],
) {
    let files = unjudged.iter().map(|it| &*it.file).dedup().filter_map(|it| base.tree.file(it));
    let unresolved = files
        .flat_map(|file| graph::edges(&base.tree, file))
        .filter(|edge| edge.doubt(&base.tree).is_some());
    let mut waiting =
        unresolved.map(|it| (place_of(base, it.file.path()), it.import.digest())).counts();
    let had_target = |finding: &Finding| {
        let target = finding.target.as_deref()?;
        let now = project.owner(target)?;
        let then = base.catalog().concept(&now.name, &now.path)?;
        let moved = path::inside(target, now.folder()).map(|rest| path::join(then.folder(), rest));
        base.tree.file(moved.as_deref().unwrap_or(target))
    };
    for finding in std::mem::take(findings) {
        match waiting.get_mut(&(place_of(project, &finding.file), finding.fingerprint)) {
            Some(count @ 1..) if had_target(&finding).is_some() => *count -= 1,
            _ => findings.push(finding),
        }
    }
}

/// A file's concept and its path there, which stay the same when the concept moves.
fn place_of(project: &Project, file: &str) -> (Option<String>, String) {
    let owner = project.owner(file);
    let within = owner.and_then(|spec| path::inside(file, spec.folder()));
    (owner.map(|spec| spec.name.clone()), within.unwrap_or(path::name(file)).into())
}
