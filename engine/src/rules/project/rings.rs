//! `acyclic`: one finding for each tangle of nodes that import each other.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Focus;
use crate::graph::{self, Direction, Network, Node, NodeId, Space};
use crate::policy::{Constraint, Policy, Rule};
use crate::rules::specs::cycle;
use crate::rules::{Cause, ConceptRef, Dependency, Finding};

pub fn judge(policy: &Policy, network: &Network<'_>, focus: &Focus) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in policy.rules().iter().filter(|rule| rule.constraint == Constraint::Acyclic) {
        let nodes: FxHashSet<NodeId> = match focus.members_of(rule) {
            Some(members) => members.filter_map(|node: &Node<'_>| network.find(node)).collect(),
            None => all_nodes(network, rule),
        };
        findings
            .extend(tangles(network, &nodes).iter().filter_map(|it| finding(rule, network, it)));
    }
    findings
}

pub fn all_nodes(network: &Network<'_>, rule: &Rule) -> FxHashSet<NodeId> {
    let spaces = [Space::Member(rule.digest), Space::Between(rule.digest)];
    network.nodes().filter(|node| spaces.contains(&network.space(*node))).collect()
}

/// Those among `nodes`, each sorted.
pub fn tangles(network: &Network<'_>, nodes: &FxHashSet<NodeId>) -> Vec<Vec<NodeId>> {
    let arcs = nodes
        .iter()
        .flat_map(|from| network.steps(Direction::Forward, *from).map(|it| (*from, it.node)));
    graph::cycles(arcs.filter(|(_, to)| nodes.contains(to)))
}

/// `tangle` is sorted.
fn finding(rule: &Rule, network: &Network<'_>, tangle: &[NodeId]) -> Option<Finding> {
    let is_member = |node: &&NodeId| matches!(network.space(**node), Space::Member(_));
    let members = Vec::from_iter(tangle.iter().filter(is_member).map(|node| network.name(*node)));
    // A way out of one node and back into it is no ring.
    let first = members.iter().min().filter(|_| members.len() > 1)?;
    let mut imports = BTreeMap::new();
    for from in tangle {
        for step in network
            .steps(Direction::Forward, *from)
            .filter(|it| tangle.binary_search(&it.node).is_ok())
        {
            let place = (network.name(step.file), step.line);
            let known =
                imports.entry((network.name(*from), network.name(step.node))).or_insert(place);
            *known = place.min(*known);
        }
    }
    let node = |name: &str| {
        let name: std::sync::Arc<str> = name.into();
        ConceptRef { name: name.clone(), path: name }
    };
    let dependency = |((from, to), (file, line)): (&(&str, &str), &(&str, u32))| Dependency {
        from: node(from),
        to: node(to),
        file: (*file).into(),
        line: *line,
        target: (*to).into(),
    };
    let dependencies = Vec::from_iter(imports.iter().map(dependency));
    let lead = dependencies.iter().position(|it| *it.from.path == **first)?;
    let finding = Finding::on_line(cycle::RULE, rule.severity, "", 0, "");
    let mut finding =
        Finding { cause: Cause::Cycle(dependencies), origin: Some(rule.origin.clone()), ..finding };
    finding.lead_with(lead);
    Some(finding)
}
