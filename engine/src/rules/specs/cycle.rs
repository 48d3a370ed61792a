use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use petgraph::algo::astar;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::ProjectContext;
use crate::graph::{self, Crossing};
use crate::path;
use crate::project::Project;
use crate::rules::{self, Cause, Dependency, Excuse, Finding, Rule, Severity, coupling};
use crate::spec::Ruling;

pub const RULE: Rule = Rule {
    name: "cycle",
    summary: "Concepts, or the nodes of an `acyclic` rule, import each other in a ring.",
};

/// Whether the import counts towards a cycle. The map asks the same.
pub fn can_close<'a>(project: &'a Project, crossing: &Crossing<'a>) -> bool {
    crossing.from.is_some()
        && !crossing.is_nested()
        // Everything imports a shared concept, so its own imports would tie all into one ring.
        && !crossing.to.is_shared
        && coupling::excuse_of(project, crossing) != Some(Excuse::KeptCoupling)
        && !crossing.is_type_only(&project.tree)
}

/// The pairs of concepts that one file's crossings join, by the paths of their specs.
pub fn pairs<'a>(project: &'a Project, crossings: &[Crossing<'a>]) -> Vec<(&'a str, &'a str)> {
    let mut pairs = Vec::new();
    for (crossing, pair) in crossings.iter().filter_map(|it| Some((it, pair_of(it)?))) {
        if !pairs.contains(&pair) && can_close(project, crossing) {
            pairs.push(pair);
        }
    }
    pairs
}

fn pair_of<'a>(crossing: &Crossing<'a>) -> Option<(&'a str, &'a str)> {
    Some((&crossing.from?.path, &crossing.to.path))
}

pub fn judge(context: &ProjectContext<'_>) -> Vec<Finding> {
    // To tell a type from a value may take a parse, so only imports that could matter are asked.
    let candidates = context.crossings().filter(|it| !it.import.is_type_only && !it.is_nested());
    let mut by_pair: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (pair, crossing) in candidates.filter_map(|it| Some((pair_of(it)?, it))) {
        by_pair.entry(pair).or_default().push(crossing);
    }
    let cycles = graph::cycles(by_pair.keys().copied());
    let cycle_of: BTreeMap<&str, usize> = cycles
        .iter()
        .enumerate()
        .flat_map(|(cycle, all)| all.iter().map(move |it| (*it, cycle)))
        .collect();
    let mut graph = Graph::default();
    for ((from, to), mut crossings) in by_pair {
        if cycle_of.get(from).is_some_and(|cycle| Some(cycle) == cycle_of.get(to)) {
            crossings.sort_by_cached_key(|crossing| order(crossing.file));
            let first = crossings.into_iter().find(|it| can_close(context.project, it));
            first.into_iter().for_each(|crossing| graph.add(from, to, crossing.file));
        }
    }
    graph.findings(context.project, |file, to| first_import(context.project, file, to))
}

/// Sorts files as a walk of the tree meets them.
pub fn order(file: &str) -> (Vec<&str>, &str) {
    (path::parts(path::parent(file)).collect(), path::name(file))
}

/// Which concept imports which, with the first file that does.
#[derive(Default)]
pub struct Graph<'a>(BTreeMap<(&'a str, &'a str), &'a str>);

impl<'a> Graph<'a> {
    pub fn add(&mut self, from: &'a str, to: &'a str, file: &'a str) {
        let first = self.0.entry((from, to)).or_insert(file);
        if *first != file && order(file) < order(first) {
            *first = file;
        }
    }

    pub fn imported_by(&self, concept: &'a str) -> impl Iterator<Item = &'a str> {
        let pairs = self.0.range((concept, "")..).map(|(pair, _)| *pair);
        pairs.take_while(move |(from, _)| *from == concept).map(|(_, to)| to)
    }

    pub fn retain_importers(&mut self, concepts: &BTreeSet<&str>) {
        self.0.retain(|(from, _), _| concepts.contains(from));
    }

    pub fn cycles(&self) -> Vec<Vec<&'a str>> {
        graph::cycles(self.0.keys().copied())
    }

    /// `locate` gives what [`first_import`] does.
    pub fn findings(
        &self,
        project: &Project,
        locate: impl Fn(&str, &str) -> Option<FirstImport>,
    ) -> Vec<Finding> {
        self.cycles().iter().filter_map(|members| self.finding(project, members, &locate)).collect()
    }

    fn finding(
        &self,
        project: &Project,
        members: &[&'a str],
        locate: impl Fn(&str, &str) -> Option<FirstImport>,
    ) -> Option<Finding> {
        let within =
            members.iter().flat_map(|from| self.imported_by(from).map(move |to| (*from, to)));
        let mut pairs = Vec::from_iter(within.filter(|(_, to)| members.binary_search(to).is_ok()));
        // The ring that is shown is the shortest through the first concept, unless only another
        // starts with an import that no spec intends.
        let unintended =
            Vec::from_iter(pairs.iter().copied().filter(|it| !is_intended(project, *it)));
        let (graph, first) = (DiGraphMap::<&str, ()>::from_edges(&pairs), members[0]);
        let (_, way) = astar(&graph, first, |node| graph.contains_edge(node, first), |_| 1, |_| 0)?;
        let shortest = (first, way[1]);
        let lead = if unintended.contains(&shortest) {
            shortest
        } else {
            *unintended.first().unwrap_or(&shortest)
        };
        pairs.sort_by_key(|pair| *pair != lead);
        let dependencies = pairs.into_iter().map(|pair @ (from, to)| {
            let (file, concept) =
                (self.0[&pair], |path| Some(project.spec_at(path)?.as_ref().into()));
            let FirstImport { line, target } = locate(file, to)?;
            Some(Dependency {
                from: concept(from)?,
                to: concept(to)?,
                file: file.into(),
                line,
                target,
            })
        });
        let dependencies: Vec<Dependency> = dependencies.collect::<Option<_>>()?;
        let names =
            members.iter().filter_map(|path| project.spec_at(path)).map(|it| &it.name).join(", ");
        let finding = Finding::in_spec(RULE, Severity::Medium, project.spec_at(lead.0)?, 1, "")
            .excused_by(unintended.is_empty().then_some(Excuse::IntendedCycle));
        let to = project.spec_at(lead.1)?;
        Some(Finding { cause: Cause::Cycle(dependencies), ..finding.about(Some(to), &names) })
    }
}

/// Whether the importer's spec declares the other concept and says why. A draft says only what it
/// `uses`, which nobody has decided.
fn is_intended(project: &Project, (from, to): (&str, &str)) -> bool {
    let catalog = project.catalog();
    let Some(Ruling::Declared(declared)) =
        project.spec_at(to).and_then(|to| catalog.ruling(from, to))
    else {
        return false;
    };
    let entries = project.spec_at(from).into_iter().flat_map(|it| it.dependencies.iter().flatten());
    let mut reasoned =
        entries.filter(|it| !it.remark().is_empty() && !it.remark().starts_with("uses "));
    reasoned.any(|entry| {
        catalog.named_by(entry, from).concepts.iter().any(|it| it.path == declared.path)
    })
}

#[derive(Clone)]
pub struct FirstImport {
    line: u32,
    target: String,
}

/// The first one in `file` that can close a cycle with the concept whose spec is at `to`.
pub fn first_import(project: &Project, file: &str, to: &str) -> Option<FirstImport> {
    let crossings = rules::crossings_of(project, project.tree.file(file)?);
    let crossing = crossings.iter().find(|it| it.to.path == to && can_close(project, it))?;
    Some(FirstImport { line: crossing.span.line, target: crossing.place.path().into() })
}
