use std::collections::{BTreeMap, HashSet};

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graphmap::DiGraphMap;

use super::Survey;
use crate::rules::{Crossing, Finding, Rule, Severity};

pub const RULE: Rule = Rule { name: "cycle", summary: "Concepts import each other in a ring." };

/// Concepts that can all reach each other, and one shortest way round.
struct Ring<'a> {
    /// The paths of their specs, sorted.
    members: Vec<&'a str>,
    steps: Vec<&'a Crossing<'a>>,
}

fn rings<'a>(crossings: impl Iterator<Item = &'a Crossing<'a>>) -> Vec<Ring<'a>> {
    let mut edges: BTreeMap<(&str, &str), &Crossing<'_>> = BTreeMap::new();
    for crossing in
        crossings.filter(|crossing| !crossing.import.is_type_only && !crossing.is_nested())
    {
        if let Some(from) = crossing.from {
            edges.entry((&from.path, &crossing.to.path)).or_insert(crossing);
        }
    }
    let graph: DiGraphMap<&str, ()> = DiGraphMap::from_edges(edges.keys().copied());
    let knots = kosaraju_scc(&graph).into_iter().filter(|members| members.len() > 1);
    let ring = |mut members: Vec<&'a str>| {
        members.sort_unstable();
        let first = members[0];
        let (_, mut way) =
            astar(&graph, first, |node| graph.contains_edge(node, first), |_| 1, |_| 0)?;
        way.push(first);
        Some(Ring {
            members,
            steps: way.windows(2).map(|pair| edges[&(pair[0], pair[1])]).collect(),
        })
    };
    knots.filter_map(ring).collect()
}

pub fn judge(survey: &Survey<'_>) -> Vec<Finding> {
    let catalog = survey.project.catalog();
    let finding = |ring: Ring<'_>| {
        let first = ring.steps[0].from?;
        let way: Vec<&str> = [first]
            .into_iter()
            .chain(ring.steps.iter().map(|step| step.to))
            .map(|spec| &*spec.name)
            .collect();
        let members: Vec<&str> = ring
            .members
            .iter()
            .filter_map(|path| catalog.at(path))
            .map(|spec| &*spec.name)
            .collect();
        let what = format!("is part of a ring of imports: {}.", way.join(" -> "));
        let mut finding = Finding::in_spec(RULE, Severity::Medium, first, 1, &what)
            .about(Some(ring.steps[0].to), &members.join(", "));
        for step in &ring.steps {
            finding = finding.advising(&format!(
                "{}:{} imports {}.",
                step.file,
                step.import.span.line,
                step.place.path()
            ));
        }
        let shown: HashSet<&str> = way.into_iter().collect();
        let others = crate::text::list(members.iter().filter(|name| !shown.contains(**name)), 8);
        Some(if others.is_empty() {
            finding
        } else {
            finding.advising(&format!("Other rings tie in {others}."))
        })
    };
    rings(survey.crossings()).into_iter().filter_map(finding).collect()
}
