//! What a cycle is.

use std::hash::Hash;

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

/// The strongly connected components with more than one node, sorted, and each sorted in itself.
pub fn cycles<N: Copy + Ord + Hash>(edges: impl IntoIterator<Item = (N, N)>) -> Vec<Vec<N>> {
    let (mut graph, mut indexes) = (DiGraph::<N, ()>::default(), FxHashMap::default());
    for (from, to) in edges {
        let [from, to] =
            [from, to].map(|node| *indexes.entry(node).or_insert_with(|| graph.add_node(node)));
        graph.add_edge(from, to, ());
    }
    let mut components = kosaraju_scc(&graph);
    components.retain(|members| members.len() > 1);
    let nodes = |members: Vec<_>| Vec::from_iter(members.into_iter().map(|it| graph[it]).sorted());
    components.into_iter().map(nodes).sorted().collect()
}
