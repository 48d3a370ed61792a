//! The cycles between concepts on one side of a difference.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::difference::{Paths, Side};
use super::map_files;
use crate::lang;
use crate::project::Project;
use crate::rules::specs::cycle;
use crate::rules::{self, Finding, Verdict};
use crate::spec::Kind;
use crate::tree::File;

/// Importing and imported concepts, by the paths of their specs.
type Pairs<'p> = BTreeSet<(&'p str, &'p str)>;

/// A file, and the specs of two concepts that its imports join.
pub type Tie<'p> = (&'p str, &'p str, &'p str);

impl<'p> Side<'p> {
    /// Each pair of concepts that the index may lack or have another file for, with that file.
    pub fn unindexed_pairs(&self) -> &[Tie<'p>] {
        let project = self.project;
        let Some((_, _, verdicts)) = self.indexed() else { return &[] };
        self.unindexed_pairs.get_or_init(|| {
            let as_code = self.verdicts.iter().filter(|verdict| !verdict.is_test);
            let judged = FxHashSet::from_iter(as_code.map(|verdict| verdict.path));
            let tests =
                self.imported_tests().iter().copied().filter(|it| !judged.contains(it.path()));
            let tests = map_files(&Vec::from_iter(tests), |file| rules::judge_code(project, file));
            let pairs = |verdict: &Verdict<'p>| pairs_of(project, verdict);
            verdicts.flat_map(pairs).chain(tests.iter().flat_map(pairs)).collect()
        })
    }

    /// Returns false if only a search of the concepts that they import can tell.
    pub fn has_no_cycle_through(&self, concepts: &Paths) -> bool {
        self.indexed().is_some_and(|(state, ..)| {
            concepts.iter().all(|concept| !state.concepts_in_cycles().contains(&**concept))
                && self.unindexed_pairs().iter().all(|(_, from, to)| state.has_dependency(from, to))
        })
    }

    /// Most imports of a concept in a tangle come from outside it, and putting a tangle into a
    /// finding costs a file for each of its pairs.
    pub fn may_have_cycle_along(&self, pairs: &Pairs<'_>) -> bool {
        let Some((state, ..)) = self.indexed() else { return true };
        if self.unindexed_pairs().iter().all(|(_, from, to)| state.has_dependency(from, to)) {
            let in_cycle = |concept: &str| state.concepts_in_cycles().contains(concept);
            return pairs.iter().any(|(from, to)| in_cycle(from) && in_cycle(to));
        }
        concepts_reached(self, &ends_of(pairs)).cycles().iter().any(|members| {
            let is_member = |concept: &str| members.binary_search(&concept).is_ok();
            pairs.iter().any(|(from, to)| is_member(from) && is_member(to))
        })
    }

    /// The pairs of concepts that some file joins on only one side.
    pub fn pairs_that_differ(&self, other: &Side<'p>) -> Pairs<'p> {
        let [ours, theirs] = [self.pairs(), other.pairs()];
        ours.symmetric_difference(&theirs).map(|(_, from, to)| (*from, *to)).collect()
    }

    pub fn pairs(&self) -> BTreeSet<Tie<'p>> {
        self.verdicts.iter().flat_map(|verdict| pairs_of(self.project, verdict)).collect()
    }
}

fn pairs_of<'p>(
    project: &'p Project,
    verdict: &Verdict<'p>,
) -> impl Iterator<Item = Tie<'p>> + use<'p> {
    let path = verdict.path;
    cycle::pairs(project, &verdict.crossings).into_iter().map(move |(from, to)| (path, from, to))
}

pub fn ends_of(pairs: &Pairs<'_>) -> Paths {
    pairs.iter().flat_map(|(from, to)| [*from, *to]).map(Arc::from).collect()
}

/// The cycles among the concepts that can be reached from those in `start`.
pub fn cycles_through(side: &Side<'_>, start: &Paths) -> Vec<Finding> {
    if start.is_empty() {
        return Vec::new();
    }
    let (project, mut graph) = (side.project, concepts_reached(side, start));
    let Some((state, outdated, _)) = side.indexed() else {
        return graph.findings(project, |file, to| cycle::first_import(project, file, to));
    };
    // Which file comes first matters only within a cycle.
    for from in graph.cycles().into_iter().flatten() {
        for (to, files) in state.dependencies_of(from) {
            files.filter(|it| !outdated.contains(*it)).for_each(|it| graph.add(from, to, it));
        }
    }
    graph.findings(project, |file, to| {
        if outdated.contains(file) || lang::is_test_in(&project.tree, file) {
            cycle::first_import(project, file, to)
        } else {
            state.first_import(project, file, to)
        }
    })
}

/// What those concepts import, each pair with some file that does.
fn concepts_reached<'p>(side: &Side<'p>, start: &Paths) -> cycle::Graph<'p> {
    let (project, indexed) =
        (side.project, side.indexed().map(|(state, outdated, _)| (state, outdated)));
    let mut graph = cycle::Graph::default();
    side.unindexed_pairs().iter().for_each(|(file, from, to)| graph.add(from, to, file));
    let specs = start.iter().filter_map(|path| project.spec_at(path));
    let mut pending: Vec<&str> =
        specs.filter(|it| it.kind == Kind::Concept).map(|it| &*it.path).collect();
    let mut reached: BTreeSet<&str> = pending.iter().copied().collect();
    while let Some(from) = pending.pop() {
        if let Some((state, outdated)) = &indexed {
            for (to, files) in state.dependencies_of(from) {
                files
                    .filter(|it| !outdated.contains(*it))
                    .take(1)
                    .for_each(|it| graph.add(from, to, it));
            }
        } else {
            add_files(project, &mut graph, &side.code_of(crate::path::parent(from)));
        }
        pending.extend(graph.imported_by(from).filter(|to| reached.insert(to)));
    }
    graph.retain_importers(&reached);
    graph
}

fn add_files<'p>(project: &'p Project, graph: &mut cycle::Graph<'p>, files: &[&'p File]) {
    let pairs = |file: &'p File| cycle::pairs(project, &rules::judge_code(project, file).crossings);
    for (file, pairs) in files.iter().zip(map_files(files, pairs)) {
        pairs.into_iter().for_each(|(from, to)| graph.add(from, to, file.path()));
    }
}
