//! What a cycle is.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::{DiGraphMap, NodeTrait};

/// The strongly connected components with more than one node, sorted, and each sorted in itself.
pub fn cycles<N: NodeTrait>(edges: impl IntoIterator<Item = (N, N)>) -> Vec<Vec<N>> {
    let mut components = kosaraju_scc(&DiGraphMap::<N, ()>::from_edges(edges));
    components.retain(|members| members.len() > 1);
    components.iter_mut().for_each(|members| members.sort_unstable());
    components.sort();
    components
}
