//! The modules that lack a spec, each after those that it imports.

use std::collections::{BTreeMap, HashMap};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use serde::Serialize;

use crate::modules::layout::Layout;
use crate::modules::uses::Use;

#[derive(Serialize)]
pub struct Module<'a> {
    pub path: &'a str,
    /// Source files in and below it, tests aside.
    pub files: usize,
    /// The module around it, whose spec would cover it too.
    pub inside: Option<&'a str>,
    pub depends_on: Vec<&'a str>,
    pub used_by: Vec<&'a str>,
    /// Modules that import each other in a ring have the same number here.
    pub cycle: Option<usize>,
}

/// The number of imports on each edge.
type Graph<'a> = DiGraphMap<&'a str, usize>;

/// The parts of a module come just before it.
pub fn leaves_first<'a>(
    layout: &Layout<'a>,
    uses: &[Use<'a>],
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Module<'a>> {
    let all = graph(layout, uses);
    let mut wanted = all.clone();
    for module in all.nodes().filter(|module| !is_wanted(module)) {
        wanted.remove_node(module);
    }
    let ranks = ranks(&wanted);
    let mut modules: Vec<&str> = wanted.nodes().collect();
    modules.sort_by_cached_key(|module| {
        let chain: Vec<&str> = layout.around(module).collect();
        let outside_in = chain.into_iter().rev().filter_map(|module| ranks.get(module));
        outside_in.map(|(rank, _)| *rank).chain([usize::MAX]).collect::<Vec<_>>()
    });

    let mut numbers = HashMap::new();
    let mut outermost_first = modules.clone();
    outermost_first.sort_by_key(|module| layout.around(module).count());
    for component in outermost_first.iter().filter_map(|module| ranks[module].1) {
        let next = numbers.len() + 1;
        numbers.entry(component).or_insert(next);
    }
    let describe = |module: &'a str| {
        let neighbours = |direction| {
            let mut paths: Vec<&str> = all.neighbors_directed(module, direction).collect();
            paths.sort_unstable();
            paths
        };
        Module {
            path: module,
            files: layout.modules[module],
            inside: layout.around(module).skip(1).find(|outer| wanted.contains_node(outer)),
            depends_on: neighbours(petgraph::Outgoing),
            used_by: neighbours(petgraph::Incoming),
            cycle: ranks[module].1.map(|component| numbers[component]),
        }
    };
    modules.into_iter().map(describe).collect()
}

/// An import joins the two largest modules that it crosses between.
fn graph<'a>(layout: &Layout<'a>, uses: &[Use<'a>]) -> Graph<'a> {
    let mut folders: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    for used in uses {
        *folders.entry((used.from, used.to)).or_default() += 1;
    }
    let mut graph = Graph::new();
    for module in layout.modules.keys() {
        graph.add_node(module);
    }
    for ((from, to), imports) in folders {
        if let Some((from, to)) = layout.seen_from(from, to).zip(layout.seen_from(to, from)) {
            let before = graph.edge_weight(from, to).copied().unwrap_or(0);
            graph.add_edge(from, to, before + imports);
        }
    }
    graph
}

/// Each module's place in the order, and the cycle that it is in. Within a cycle, the module
/// that gives the most and takes the least comes first.
fn ranks<'a>(graph: &Graph<'a>) -> HashMap<&'a str, (usize, Option<&'a str>)> {
    let mut heights: HashMap<&str, usize> = HashMap::new();
    let mut keys = Vec::new();
    // A strongly connected component comes after those that it leads to, so a module of unknown
    // height is in the same one.
    for component in kosaraju_scc(graph) {
        let mut balances: BTreeMap<&str, isize> =
            component.iter().map(|module| (*module, 0)).collect();
        let mut height = 0;
        for (from, to, imports) in component.iter().flat_map(|module| graph.edges(module)) {
            match heights.get(to) {
                Some(below) => height = height.max(below + 1),
                None => {
                    *balances.entry(from).or_default() += *imports as isize;
                    *balances.entry(to).or_default() -= *imports as isize;
                }
            }
        }
        heights.extend(component.iter().map(|module| (*module, height)));
        let first = component.iter().min().copied();
        let cycle = first.filter(|_| component.len() > 1);
        keys.extend(
            balances.into_iter().map(|(module, balance)| (height, first, balance, module, cycle)),
        );
    }
    keys.sort_unstable();
    keys.into_iter()
        .enumerate()
        .map(|(rank, (.., module, cycle))| (module, (rank, cycle)))
        .collect()
}
