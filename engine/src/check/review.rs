//! What a reviewer wants to know of a change besides its new findings.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;

use super::{Difference, Judgement, Projects, Report, Scope, base, loosened, since};
use crate::git::{self, Git};
use crate::graph::{self, Lead, Target};
use crate::lang::{self, Place};
use crate::modules::partition::Partition;
use crate::modules::uses;
use crate::path;
use crate::progress::Progress;
use crate::project::Project;
use crate::rules::{Cause, Diagnostic, Finding, Hop};
use crate::tree::File;

#[derive(Default)]
pub struct Review {
    /// The findings of the base that are gone, in the base's words.
    pub fixed: Vec<Diagnostic>,
    pub dependencies: Vec<NewDependency>,
}

/// One module imports another, which it did not at the base.
pub struct NewDependency {
    /// Each is a concept's name, or a path.
    pub from: String,
    pub to: String,
    pub imports: Vec<Hop>,
}

impl Review {
    /// Of `project` and those nested in it, since the merge base with `reference`.
    pub fn since(
        project: &Project,
        reference: &str,
        scope: &Scope,
        progress: &Progress,
    ) -> Result<Review, git::Error> {
        let (projects, mut review) = (Projects::within(project), Review::default());
        for (folder, project) in &projects.0 {
            let Some(scope) = scope.within(folder) else { continue };
            let (with_own_specs, base) = bases(project, reference)?;
            let mut gone = fixed(project, &base, &with_own_specs, progress);
            gone.retain(|finding| scope.holds(&finding.file));
            let findings = gone.iter().map(|it| Diagnostic::of(&base, it)).collect();
            let mut report = Report { findings, ..Report::default() };
            report.rebase(&base.tree, folder);
            review.fixed.extend(report.findings);
        }
        // A module of one project may import one of another.
        let whole = projects.as_one();
        let (_, base) = bases(&whole, reference)?;
        review.dependencies = new_dependencies(&whole, &base, scope, progress);
        Ok(review)
    }
}

/// The merge base under today's settings: with its own specs, and with today's.
fn bases(project: &Project, reference: &str) -> Result<(Project, Project), git::Error> {
    let git = Git::at(project.root());
    let as_it_was = base::at(project, &git, &git.merge_base(reference)?)?;
    let with_own_specs = base::with_settings_of(project, &as_it_was);
    let with_todays = base::with_specs_of(project, &with_own_specs);
    Ok((with_own_specs, with_todays))
}

/// Both sides are judged by today's specs and without a baseline, so that to excuse is not to fix.
fn fixed(
    project: &Project,
    base: &Project,
    with_own_specs: &Project,
    progress: &Progress,
) -> Vec<Finding> {
    let [now, mut then] =
        [project, base].map(|it| Judgement::without_baseline(it, progress).findings);
    // Today's specs need not fit the base's code, so only the base's own can have had a fault.
    then.retain(|finding| !matches!(finding.cause, Cause::InSpec { .. }));
    then.extend(since::faults_in_specs(with_own_specs, |_| true));
    let mut gone = Difference::between((base, &then), (project, &now)).removed;
    gone.retain(|finding| !is_in_doubt(project, &finding.file, finding.fingerprint));
    let changes = project.tree.changes_since(&base.tree).files;
    let new_files = changes.iter().filter(|it| it.before.is_none()).filter_map(|it| it.after);
    let moved = Imported::by(project, new_files);
    gone.retain(|finding| match project.tree.file(&finding.file) {
        Some(file) => !Imported::by(project, std::iter::once(file)).may_hold(finding),
        None => !moved.may_hold(finding),
    });
    gone
}

/// What some files import. An import that has moved, or is only spelt otherwise, is not fixed.
#[derive(Default)]
struct Imported<'p> {
    places: HashSet<&'p str>,
    /// The names that are taken by imports which do not resolve.
    doubtful_names: HashSet<&'p str>,
}

impl<'p> Imported<'p> {
    fn by(project: &'p Project, files: impl Iterator<Item = &'p File>) -> Imported<'p> {
        let mut imported = Imported::default();
        for edge in files.flat_map(|file| graph::edges(&project.tree, file)) {
            if let Target::Project { entered, .. } = edge.target {
                imported.places.insert(entered.path());
            } else if edge.doubt(&project.tree).is_some() {
                imported.doubtful_names.extend(&edge.names);
            }
        }
        imported
    }

    fn may_hold(&self, finding: &Finding) -> bool {
        finding.target.as_deref().is_some_and(|target| self.places.contains(target))
            || finding.names.iter().any(|name| self.doubtful_names.contains(name.as_str()))
    }
}

/// Whether the file does not parse, or has the import with this digest and cannot resolve it.
fn is_in_doubt(project: &Project, path: &str, import: u64) -> bool {
    let tree = &project.tree;
    tree.file(path).filter(|file| lang::of(file.path()).is_some()).is_some_and(|file| {
        let edges = graph::edges(tree, file);
        lang::imports(tree, file).problem.is_some()
            || edges.iter().any(|it| it.import.digest() == import && it.doubt(tree).is_some())
    })
}

/// The base's code is divided into today's modules, so that a new spec makes no dependency new.
fn new_dependencies<'p>(
    project: &'p Project,
    base: &'p Project,
    scope: &Scope,
    progress: &Progress,
) -> Vec<NewDependency> {
    let [(files, leads), (old_files, old_leads)] =
        [project, base].map(|it| graph::leads(it, progress));
    let (modules, old_modules) = (Partition::of(project), Partition::of(base));
    let moved = moved_modules((base, &old_modules, &old_files), (project, &modules, &files));
    let module_today = |place: Place<'p>| {
        let successor = moved.get(old_modules.module_at(place)).copied();
        successor.unwrap_or_else(|| modules.module_of(uses::home_of_place(base, place)))
    };
    let known: HashSet<_> = old_leads.iter().map(|it| it.ends().map(module_today)).collect();

    let mut new: BTreeMap<[&str; 2], Vec<&Lead<'p>>> = BTreeMap::new();
    for lead in &leads {
        let ends @ [from, to] = lead.ends().map(|place| modules.module_at(place));
        if from != to && !known.contains(&ends) {
            new.entry(ends).or_default().push(lead);
        }
    }
    // What resolved an import at the base, such as a generated tsconfig, may not be in git.
    new.retain(|_, leads| {
        leads.iter().any(|it| scope.holds(it.file.path()))
            && !leads.iter().all(|it| is_in_doubt(base, it.file.path(), it.import.digest()))
    });
    let dependency = |([from, to], leads): ([&str; 2], Vec<&Lead<'p>>)| NewDependency {
        from: modules.name(from).into(),
        to: modules.name(to).into(),
        imports: leads.into_iter().map(Hop::from).collect(),
    };
    new.into_iter().map(dependency).collect()
}

/// A snapshot with its modules and its code.
type Side<'a, 'p> = (&'p Project, &'a Partition<'p>, &'a [&'p File]);

/// Pairs each module that is gone with a new one of the same concept, or with much the same files.
fn moved_modules<'p>(before: Side<'_, 'p>, after: Side<'_, 'p>) -> HashMap<&'p str, &'p str> {
    let only_in = |(_, modules, files): Side<'_, 'p>, other: &[&'p File]| {
        let mut own =
            files.iter().copied().into_group_map_by(|it| modules.module_at(Place::File(it)));
        other.iter().for_each(|file| _ = own.remove(modules.module_at(Place::File(file))));
        BTreeMap::from_iter(own)
    };
    let come = only_in(after, before.2);
    let concepts = come.keys().filter_map(|new| Some((&after.1.concept(new)?.name, *new)));
    let concepts: HashMap<_, _> = concepts.collect();
    let successor = |(old, old_files): (&'p str, Vec<&'p File>)| {
        let is_alike =
            |new: &&str| loosened::are_alike((before.0, &old_files), (after.0, &come[new]));
        // A move of the whole tree brings many, so the quick tests go first.
        let same = before.1.concept(old).and_then(|it| concepts.get(&it.name)).copied();
        let mut namesakes = come.keys().copied().filter(|new| path::name(new) == path::name(old));
        let new = same.or_else(|| namesakes.find(is_alike));
        Some((old, new.or_else(|| come.keys().copied().find(is_alike))?))
    };
    only_in(before, after.2).into_iter().filter_map(successor).collect()
}
