//! Judging what a change affects, in the snapshots before and after it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::affected::Affected;
use super::index::{Index, State};
use super::{Difference, judged_files, map_files};
use crate::project::Project;
use crate::rules::specs::{cycle, stale_exception};
use crate::rules::{self, Finding, Verdict};
use crate::spec::Kind;
use crate::tree::File;

type Paths = BTreeSet<Arc<str>>;

/// The findings that differ between two snapshots, but for the `low` ones of
/// [`rules::specs::ProjectContext`], which take every file to tell.
///
/// A change to the body of a file costs that file. Any other costs what it affects if there is an
/// index, and a `check` of the project if not.
pub fn difference(before: &Project, after: &Project, index: Option<&Index>) -> Difference {
    let affected = Affected::between(before, after, |_| true);
    with_state(index, |state| {
        let paths = match affected {
            Some(Affected { files, inputs }) if inputs.is_empty() => Some(files),
            Some(_) => state.and_then(|state| {
                let (mut files, _) = state.step_to(before)?;
                files.append(&mut state.step_to(after)?.0);
                Some(files)
            }),
            None => None,
        };
        // The earlier snapshot goes first, so that the caches end up holding the later one's values.
        let [old, new] = [before, after].map(|project| Side::of(project, paths.as_ref()));
        let (importers, excusers) =
            (old.importers_that_differ(&new), old.excusers_that_differ(&new));
        let [old, new] = [old, new].map(|side| side.findings(&importers, &excusers, state));
        Difference::between((before, &old), (after, &new))
    })
}

/// The findings that now stand where any of `findings` did.
pub fn findings_near(
    project: &Project,
    findings: &[Finding],
    index: Option<&Index>,
) -> Vec<Finding> {
    let paths: Paths = findings.iter().map(|finding| finding.file.as_str().into()).collect();
    let specs_with = |rule| {
        let found = findings.iter().filter(move |finding| finding.rule == rule);
        found.flat_map(Finding::concepts).map(|concept| concept.path.clone()).collect()
    };
    let side = Side::of(project, Some(&paths));
    with_state(index, |state| {
        side.findings(&specs_with(cycle::RULE), &specs_with(stale_exception::RULE), state)
    })
}

fn with_state<T>(index: Option<&Index>, work: impl FnOnce(Option<&State>) -> T) -> T {
    match index {
        Some(index) => index.read(work),
        None => work(None),
    }
}

/// Some files of one snapshot, judged.
struct Side<'p> {
    project: &'p Project,
    verdicts: Vec<Verdict<'p>>,
}

impl<'p> Side<'p> {
    /// `None` stands for all files.
    fn of(project: &'p Project, paths: Option<&Paths>) -> Side<'p> {
        let files = paths.map_or_else(|| judged_files(project), |paths| files_at(project, paths));
        Side { project, verdicts: map_files(&files, |file| rules::judge_file(project, file)) }
    }

    /// The concepts at either end of an import between concepts that only one side has.
    fn importers_that_differ(&self, other: &Side<'_>) -> Paths {
        let [ours, theirs] = [self.pairs(), other.pairs()];
        ours.symmetric_difference(&theirs)
            .flat_map(|(_, from, to)| [*from, *to])
            .map(Arc::from)
            .collect()
    }

    fn pairs(&self) -> BTreeSet<(&'p str, &'p str, &'p str)> {
        let pairs = self.verdicts.iter().flat_map(|verdict| {
            let pairs = cycle::pairs(self.project, &verdict.crossings).into_iter();
            pairs.map(|(from, to)| (verdict.path, from, to))
        });
        pairs.collect()
    }

    /// The concepts with known couplings, of which one may have come into use or gone out of it.
    fn excusers_that_differ(&self, other: &Side<'_>) -> Paths {
        let [ours, theirs] = [self.excused(), other.excused()];
        let differing = ours.symmetric_difference(&theirs).map(|(spec, _)| *spec);
        let judged = self.verdicts.iter().chain(&other.verdicts).map(|verdict| verdict.path);
        let has_couplings = |path: &&str| {
            let specs = [self.project, other.project].map(|project| project.spec_at(path));
            specs.iter().flatten().any(|spec| !spec.couplings.is_empty())
        };
        differing.chain(judged).filter(has_couplings).map(Arc::from).collect()
    }

    fn excused(&self) -> BTreeSet<(&'p str, Option<u32>)> {
        let used =
            self.verdicts.iter().flat_map(|it| stale_exception::entries_in_use(self.project, it));
        used.collect()
    }

    fn findings(self, importers: &Paths, excusers: &Paths, state: Option<&State>) -> Vec<Finding> {
        let project = self.project;
        let mut findings: Vec<Finding> =
            self.verdicts.into_iter().flat_map(|it| it.findings).collect();
        findings.extend(cycles_through(project, importers, state));
        for spec in excusers.iter().filter_map(|path| project.spec_at(path)) {
            let files = Vec::from_iter(project.module_code(spec.folder()));
            let verdicts = map_files(&files, |file| rules::judge_file(project, file));
            findings.extend(stale_exception::of_concept(project, spec, verdicts.iter()));
        }
        rules::sort(&mut findings);
        findings
    }
}

fn files_at<'p>(project: &'p Project, paths: &Paths) -> Vec<&'p File> {
    let file_at = |path: &Arc<str>| project.tree.file(path).filter(|file| *file.path() == **path);
    paths.iter().filter_map(file_at).collect()
}

/// The cycles among the concepts that can be reached from those in `start`.
fn cycles_through(project: &Project, start: &Paths, state: Option<&State>) -> Vec<Finding> {
    if start.is_empty() {
        return Vec::new();
    }
    let indexed = state.and_then(|state| Some((state, state.step_to(project)?.0)));
    let mut graph = cycle::Graph::default();
    if let Some((_, outdated)) = &indexed {
        add_files(project, &mut graph, &files_at(project, outdated));
    }
    let specs = start.iter().filter_map(|path| project.spec_at(path));
    let mut pending: Vec<&str> =
        specs.filter(|it| it.kind == Kind::Concept).map(|it| &*it.path).collect();
    let mut reached: BTreeSet<&str> = pending.iter().copied().collect();
    while let Some(from) = pending.pop() {
        if let Some((state, outdated)) = &indexed {
            for (to, files) in state.dependencies_of(from) {
                let file = files
                    .filter(|file| !outdated.contains(*file))
                    .min_by_key(|it| cycle::order(it));
                file.into_iter().for_each(|file| graph.add(from, to, file));
            }
        } else {
            let files = Vec::from_iter(project.module_code(crate::path::parent(from)));
            add_files(project, &mut graph, &files);
        }
        pending.extend(graph.imported_by(from).filter(|to| reached.insert(to)));
    }
    graph.retain_importers(&reached);
    graph.findings(project)
}

fn add_files<'p>(project: &'p Project, graph: &mut cycle::Graph<'p>, files: &[&'p File]) {
    let pairs = |file: &'p File| cycle::pairs(project, &rules::judge_file(project, file).crossings);
    for (file, pairs) in files.iter().zip(map_files(files, pairs)) {
        pairs.into_iter().for_each(|(from, to)| graph.add(from, to, file.path()));
    }
}
