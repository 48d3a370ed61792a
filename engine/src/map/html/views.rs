//! What each folder shows when it is opened, and the view of all modules.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::layout::{self, Arrow, Point};
use super::outline::{Kind, Outline};
use crate::graph::{self, Weight};
use crate::map::Error;
use crate::map::survey::{Network, Survey, Tally, Tie};
use crate::path;
use crate::text::inline;

/// A folder that holds more is divided into groups.
const MAX_BOXES: usize = 48;
const BOXES_PER_GROUP: usize = 16;
const MAX_GROUPS: usize = 8;

/// A group is named by so much of its first member's name, and of its last one's.
const MAX_GROUP_CHARS: usize = 13;

/// With more modules there is no view of them all.
const MAX_MODULES: usize = 150;

#[derive(Serialize)]
pub struct View {
    /// Importers come before what they import, as far as cycles allow.
    boxes: Vec<Box>,
    edges: Vec<Edge>,
    cycles: Vec<Cycle>,
    /// Whether its layers run from left to right.
    sideways: bool,
}

#[derive(Serialize)]
struct Box {
    node: usize,
    label: String,
    /// The left, top, width and height.
    at: [i32; 4],
}

#[derive(Serialize)]
struct Edge {
    from: usize,
    to: usize,
    links: Vec<usize>,
    /// How many of its imports would have to go to break a cycle.
    cut: usize,
    /// One without a route is only drawn on request.
    #[serde(skip_serializing_if = "Option::is_none")]
    route: Option<Vec<Point>>,
    #[serde(skip)]
    tally: Tally,
}

#[derive(Serialize)]
struct Cycle {
    members: Vec<usize>,
    cuts: Vec<Edge>,
    fewest: bool,
}

pub struct Drawn {
    /// By node.
    pub folders: Vec<Option<View>>,
    pub modules: Option<View>,
    /// The imports that some view would cut.
    pub cut: FxHashSet<usize>,
}

/// Adds the groups to `outline`.
pub fn draw(
    survey: &Survey<'_>,
    outline: &mut Outline<'_>,
    modules: &Network,
) -> Result<Drawn, Error> {
    // Each import shows in the one folder where the ways to its two ends part.
    let mut imports = vec![Vec::new(); outline.nodes.len()];
    for link in &outline.links {
        let [from, to] = [link.from, link.to].map(|end| outline.upwards(end).collect_vec());
        if let Some((from, to)) = from.iter().rev().zip(to.iter().rev()).find(|(a, b)| a != b) {
            let ends = link.imports.iter().map(|import| ((*from, *to), *import));
            imports[outline.nodes[*from].parent].extend(ends);
        }
    }
    let networks: Vec<Network> = imports.into_par_iter().map(|it| survey.network(it)).collect();
    let layered = networks.par_iter().zip(&outline.nodes);
    let orders: Vec<_> =
        layered.map(|(network, node)| in_layers(&node.children, network)).collect();

    // Each node with a view, and the folder whose network has its edges.
    let mut holders = Vec::new();
    for (folder, order) in orders.iter().enumerate().filter(|(_, order)| !order.is_empty()) {
        holders.extend(arrange(outline, folder, order).into_iter().map(|node| (node, folder)));
    }
    let outline = &*outline;
    let view = |&(holder, folder): &(usize, usize)| {
        let children = &outline.nodes[holder].children;
        let boxes = children.iter().map(|it| (*it, outline.nodes[*it].name.clone())).collect();
        let box_of =
            |node| outline.upwards(node).find(|it| outline.nodes[*it].parent == holder && *it > 0);
        Ok((holder, view(outline, boxes, &networks[folder], |node| node, box_of)?))
    };
    let mut folders = Vec::from_iter(outline.nodes.iter().map(|_| None));
    for (holder, view) in holders.par_iter().map(view).collect::<Result<Vec<_>, Error>>()? {
        folders[holder] = Some(view);
    }
    let ties = networks.iter().chain([modules]).flat_map(|network| &network.ties);
    let has_modules = (2..=MAX_MODULES).contains(&survey.modules.len());
    Ok(Drawn {
        folders,
        modules: has_modules.then(|| of_modules(survey, outline, modules)).transpose()?,
        cut: ties.flat_map(|tie| &tie.cut).copied().collect(),
    })
}

fn of_modules(
    survey: &Survey<'_>,
    outline: &Outline<'_>,
    network: &Network,
) -> Result<View, Error> {
    let node = |module: usize| outline.folders[survey.modules[module]];
    let all = Vec::from_iter(0..survey.modules.len());
    let name = |module: usize| {
        let (node, folder) = (&outline.nodes[node(module)], survey.modules[module]);
        if survey.partition.concept(folder).is_some() { &node.name } else { path::name(&node.name) }
    };
    // Namesakes are told apart by the nearest folder above that only the one has.
    let label = |module: usize| {
        let namesakes = all.iter().filter(|it| **it != module && name(**it) == name(module));
        let taken = Vec::from_iter(namesakes.flat_map(|it| path::parts(survey.modules[*it])));
        let mut above = path::parts(path::parent(survey.modules[module])).rev();
        match above.clone().find(|part| !taken.contains(part)).or(above.next()) {
            Some(folder) if !taken.is_empty() => format!("{} ({})", name(module), inline(folder)),
            _ => name(module).into(),
        }
    };
    let boxes = in_layers(&all, network).into_iter().map(|it| (node(it), label(it))).collect();
    view(outline, boxes, network, node, Some)
}

/// Sorts `nodes` so that few imports lead backwards, and otherwise keeps their order.
fn in_layers(nodes: &[usize], network: &Network) -> Vec<usize> {
    let weight = |tie: &Tie| Weight { imports: tie.imports.len(), is_at_fault: false };
    let kept = network.ties.iter().filter(|tie| tie.cut.is_empty());
    let arcs = Vec::from_iter(kept.map(|tie| ((tie.from, tie.to), weight(tie))));
    // Imports that make no cycle, such as those of types, may still lead round.
    let backward = graph::cycles_with_cuts(&arcs).into_iter().flat_map(|cycle| cycle.cuts);
    let backward = FxHashSet::from_iter(backward);
    let forward = arcs.iter().map(|arc| arc.0).filter(|ends| !backward.contains(ends));
    let (mut waiting, targets) =
        (forward.clone().counts_by(|(_, to)| to), forward.into_group_map());
    let free = nodes.iter().filter(|node| !waiting.contains_key(node));
    let (mut ready, mut order) = (BinaryHeap::from_iter(free.copied().map(Reverse)), Vec::new());
    while let Some(Reverse(node)) = ready.pop() {
        order.push(node);
        for target in targets.get(&node).into_iter().flatten() {
            let left = waiting.entry(*target).and_modify(|left| *left -= 1).or_default();
            ready.extend((*left == 0).then_some(Reverse(*target)));
        }
    }
    order
}

/// Makes `members` the children of `holder`, in groups if they are many. Returns it and the groups.
fn arrange(outline: &mut Outline<'_>, holder: usize, members: &[usize]) -> Vec<usize> {
    let mut holders = vec![holder];
    outline.nodes[holder].children.clear();
    if members.len() <= MAX_BOXES {
        members.iter().for_each(|member| outline.nodes[*member].parent = holder);
        outline.nodes[holder].children.extend(members);
        return holders;
    }
    let groups = members.len().div_ceil(BOXES_PER_GROUP).min(MAX_GROUPS);
    for members in members.chunks(members.len().div_ceil(groups)) {
        let ends = [0, members.len() - 1].map(|it| outline.nodes[members[it]].name.chars());
        let name = ends.map(|name| String::from_iter(name.take(MAX_GROUP_CHARS))).join(" … ");
        let group = outline.add(Kind::Group, &name, outline.nodes[holder].path, holder);
        holders.extend(arrange(outline, group, members));
    }
    holders
}

/// `node_of` gives the outline's node for one of the network, and `box_of` the box that holds that.
fn view(
    outline: &Outline<'_>,
    boxes: Vec<(usize, String)>,
    network: &Network,
    node_of: impl Fn(usize) -> usize,
    box_of: impl Fn(usize) -> Option<usize>,
) -> Result<View, Error> {
    let edge = |(from, to), ties: &[&Tie]| {
        let imports = ties.iter().flat_map(|tie| &tie.imports);
        let links = BTreeSet::from_iter(imports.filter_map(|import| outline.link_of[*import]));
        let (cut, mut tally) = (ties.iter().map(|tie| tie.cut.len()).sum(), Tally::default());
        ties.iter().for_each(|tie| tally.add(tie.tally));
        Edge { from, to, links: Vec::from_iter(links), cut, route: None, tally }
    };
    let shown = |node| box_of(node_of(node));
    let mut ties: BTreeMap<_, Vec<&Tie>> = BTreeMap::new();
    for tie in &network.ties {
        let ends = shown(tie.from).and_then(|from| Some((from, shown(tie.to)?)));
        if let Some(ends) = ends.filter(|(from, to)| from != to) {
            ties.entry(ends).or_default().push(tie);
        }
    }
    let mut edges = Vec::from_iter(ties.iter().map(|(ends, ties)| edge(*ends, ties)));
    // A cycle that reaches beyond a group is listed further up, where all of it is shown.
    let is_shown = |cycle: &&graph::Cycle| cycle.members.iter().all(|it| shown(*it).is_some());
    let cut = |tie: &Tie| edge((node_of(tie.from), node_of(tie.to)), &[tie]);
    let cycles = network.cycles.iter().filter(is_shown).map(|cycle| Cycle {
        members: cycle.members.iter().copied().map(&node_of).collect(),
        cuts: network.cuts(cycle).map(cut).collect(),
        fewest: cycle.is_fewest,
    });

    let positions: FxHashMap<usize, usize> = boxes.iter().map(|it| it.0).zip(0..).collect();
    let arrow = |edge: &Edge| Arrow {
        from: positions[&edge.from],
        to: positions[&edge.to],
        urgency: (edge.tally.findings, edge.tally.baselined, edge.cut),
    };
    let labels = Vec::from_iter(boxes.iter().map(|(_, label)| &**label));
    let layout = layout::of(&labels, &Vec::from_iter(edges.iter().map(arrow)))?;
    edges.iter_mut().zip(layout.routes).for_each(|(edge, route)| edge.route = route);
    let boxes =
        boxes.into_iter().zip(layout.boxes).map(|((node, label), at)| Box { node, label, at });
    Ok(View {
        boxes: boxes.collect(),
        edges,
        cycles: cycles.collect(),
        sideways: layout.is_sideways,
    })
}
