//! Dividing a large graph into parts that each make a readable diagram.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Graph, Id};
use crate::path;

/// A folder with more than this is divided.
const MAX_MEMBERS: usize = 14;

/// The size of its parts, which is smaller since more of their arrows come from outside.
const PART_MEMBERS: usize = 9;

/// Fewer nodes than this are not worth a diagram of their own.
const MIN_MEMBERS: usize = 4;

pub struct Group {
    pub name: String,
    pub members: Vec<Id>,
}

/// Groups the nodes by folder, and splits a folder that holds too many by who uses whom.
pub fn divide(graph: &Graph<'_>) -> Vec<Group> {
    let mut neighbours = vec![Vec::new(); graph.nodes.len()];
    for ((provider, consumer), _) in graph.edges.iter().filter(|(_, edge)| edge.is_written()) {
        neighbours[*provider].push(*consumer);
        neighbours[*consumer].push(*provider);
    }
    let members = (0..graph.nodes.len()).filter(|id| graph.holds(*id)).collect();
    let mut groups = Vec::new();
    Divider { graph, neighbours }.by_folder(graph.folder, members, &mut groups);
    groups
}

struct Divider<'g, 'p> {
    graph: &'g Graph<'p>,
    neighbours: Vec<Vec<Id>>,
}

impl Divider<'_, '_> {
    fn by_folder(&self, folder: &str, members: Vec<Id>, groups: &mut Vec<Group>) {
        let mut by_child: BTreeMap<Option<&str>, Vec<Id>> = BTreeMap::new();
        for id in &members {
            let below =
                self.graph.nodes[*id].spec.and_then(|spec| path::inside(spec.folder(), folder));
            by_child
                .entry(below.and_then(|below| path::parts(below).next()))
                .or_default()
                .push(*id);
        }
        let is_divided = members.len() > MAX_MEMBERS || by_child.len() == 1;
        let mut rest = BTreeSet::new();
        for (child, members) in by_child {
            match child.filter(|_| is_divided && members.len() >= MIN_MEMBERS) {
                Some(child) => self.by_folder(&path::join(folder, child), members, groups),
                None => rest.extend(members),
            }
        }
        let name = if folder.is_empty() { "the root" } else { folder };
        let parts =
            rest.len().div_ceil(if rest.len() > MAX_MEMBERS { PART_MEMBERS } else { MAX_MEMBERS });
        for left in (1..=parts).rev() {
            let size = rest.len().div_ceil(left);
            let mut members = self.cluster(&mut rest, size);
            members.sort_unstable();
            let hub = members.iter().min_by_key(|id| Reverse(self.neighbours[**id].len()));
            let name = match hub.filter(|_| parts > 1) {
                Some(hub) => format!("{name}, around {}", self.graph.nodes[*hub].name),
                None => name.into(),
            };
            groups.push(Group { name, members });
        }
    }

    /// Takes `size` nodes out of `rest`, each time the one whose ties lead most to those taken.
    fn cluster(&self, rest: &mut BTreeSet<Id>, size: usize) -> Vec<Id> {
        let mut ties: BTreeMap<Id, usize> = BTreeMap::new();
        let mut take = || {
            let share = |(id, ties): (&Id, &usize)| {
                (Reverse(ties * 1000 / (self.neighbours[*id].len() + 1)), *id)
            };
            let next = ties.iter().map(share).min().map(|(_, id)| id).or(rest.first().copied())?;
            rest.remove(&next);
            ties.remove(&next);
            let near = self.neighbours[next].iter().filter(|id| rest.contains(id));
            near.for_each(|id| *ties.entry(*id).or_default() += 1);
            Some(next)
        };
        (0..size).map_while(|_| take()).collect()
    }
}
