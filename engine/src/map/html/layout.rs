//! Which arrows of a view are drawn, and where they and the boxes go. The layers are dugong's, which
//! is a port of dagre.

use std::cmp::Reverse;

use dugong::graphlib::{Graph, GraphOptions};
use dugong::{EdgeLabel, GraphLabel, LayoutError, NodeLabel, RankDir};
use itertools::Itertools;

/// With more arrows, those are left out that only repeat a longer way.
const MAX_PLAIN_ARROWS: usize = 16;

/// How many arrows with a mark are drawn even so.
const MAX_MARKED_ARROWS: usize = 20;

/// In pixels. The widths are a guess at the page's font, which cuts a label that is wider.
const CHARACTER: f64 = 7.8;
const PADDING: f64 = 46.0;
const WIDTHS: (f64, f64) = (118.0, 270.0);
const GAP: f64 = 18.0;

/// The height of a box, and the gap between layers. A low box has room for its name only.
#[derive(Clone, Copy)]
struct Style(RankDir, f64, f64);

/// The first that fits well enough is taken, or else the one that fits best.
const STYLES: [Style; 4] = [
    Style(RankDir::TB, 50.0, 50.0),
    Style(RankDir::LR, 50.0, 72.0),
    Style(RankDir::TB, 30.0, 34.0),
    Style(RankDir::LR, 30.0, 54.0),
];
const GOOD_SCALE: f64 = 0.85;

/// About the room that the page has on a laptop.
const STAGE: (f64, f64) = (1040.0, 740.0);

pub type Point = [i32; 2];

/// Its ends are positions among the boxes, which are in the order of their layers.
pub struct Arrow {
    pub from: usize,
    pub to: usize,
    /// The counts of its marks, the gravest kind first.
    pub urgency: (usize, usize, usize),
}

pub struct Layout {
    /// The left, top, width and height of each.
    pub boxes: Vec<[i32; 4]>,
    /// By arrow.
    pub routes: Vec<Option<Vec<Point>>>,
    pub is_sideways: bool,
    size: (f64, f64),
}

impl Layout {
    /// How far the page has to shrink it.
    fn scale(&self) -> f64 {
        (STAGE.0 / self.size.0).min(STAGE.1 / self.size.1).min(1.0)
    }
}

pub fn of(labels: &[&str], arrows: &[Arrow]) -> Result<Layout, LayoutError> {
    let width = |label: &&str| {
        // Letters past Cyrillic are mostly about twice as wide.
        let columns: usize = label.chars().map(|c| if c < '\u{2e80}' { 1 } else { 2 }).sum();
        (columns as f64 * CHARACTER + PADDING).clamp(WIDTHS.0, WIDTHS.1).round()
    };
    let (widths, drawn) = (Vec::from_iter(labels.iter().map(width)), drawn(labels.len(), arrows));
    let mut best = layered(&widths, arrows, &drawn, STYLES[0])?;
    for style in &STYLES[1..] {
        if best.scale() < GOOD_SCALE {
            let other = layered(&widths, arrows, &drawn, *style)?;
            best = if other.scale() > best.scale() * 1.05 { other } else { best };
        }
    }
    Ok(best)
}

/// The transitive reduction, which keeps the layers, and the most urgent of the other arrows.
fn drawn(boxes: usize, arrows: &[Arrow]) -> Vec<bool> {
    let mut drawn = vec![arrows.len() <= MAX_PLAIN_ARROWS; arrows.len()];
    let mut reaches = vec![vec![false; boxes]; boxes];
    let forward = arrows.iter().enumerate().filter(|(_, it)| it.from < it.to);
    for (index, Arrow { from, to, .. }) in
        forward.sorted_by_key(|(_, it)| (Reverse(it.from), it.to))
    {
        if !reaches[*from][*to] {
            drawn[index] = true;
            reaches[*from] =
                (0..boxes).map(|it| it == *to || reaches[*from][it] || reaches[*to][it]).collect();
        }
    }
    let marked = arrows.iter().enumerate().filter(|(_, it)| it.urgency != (0, 0, 0));
    for (index, _) in marked.sorted_by_key(|(_, it)| Reverse(it.urgency)).take(MAX_MARKED_ARROWS) {
        drawn[index] = true;
    }
    drawn
}

fn layered(
    widths: &[f64],
    arrows: &[Arrow],
    drawn: &[bool],
    Style(rankdir, height, ranksep): Style,
) -> Result<Layout, LayoutError> {
    let is_sideways = rankdir == RankDir::LR;
    let mut graph = Graph::new(GraphOptions { multigraph: true, ..GraphOptions::default() });
    graph.set_graph(GraphLabel {
        rankdir,
        nodesep: GAP,
        edgesep: 12.0,
        ranksep,
        ..GraphLabel::default()
    });
    // All arrows go in as leading forwards, so that only those that close a cycle point back.
    let key = |index: usize| {
        let Arrow { from, to, .. } = arrows[index];
        [from.min(to), from.max(to), index].map(|it| it.to_string())
    };
    let shown = Vec::from_iter(drawn.iter().positions(|is_drawn| *is_drawn));
    for node in shown.iter().flat_map(|it| [arrows[*it].from, arrows[*it].to]).sorted().dedup() {
        let label = NodeLabel { width: widths[node], height, ..NodeLabel::default() };
        graph.set_node(node.to_string(), label);
    }
    for [from, to, name] in shown.iter().copied().map(key) {
        graph.set_edge_named(
            from,
            to,
            Some(name),
            Some(EdgeLabel { weight: 1.0, ..EdgeLabel::default() }),
        );
    }
    let mut size = (0.0, -2.0 * GAP);
    if !shown.is_empty() {
        dugong::layout(&mut graph)?;
        size = (graph.graph().width, graph.graph().height);
    }

    let route = |index: usize| {
        let [from, to, name] = key(index);
        let points = graph.edge(&from, &to, Some(&name))?.points.iter();
        let mut points = Vec::from_iter(points.map(|it| [it.x, it.y].map(|it| it.round() as i32)));
        if arrows[index].from > arrows[index].to {
            points.reverse();
        }
        Some(points)
    };
    // The boxes without arrows stand in a grid below the others.
    let placed = |node: usize| graph.node(&node.to_string()).and_then(|it| it.x.zip(it.y));
    let apart = Vec::from_iter((0..widths.len()).filter(|node| placed(*node).is_none()));
    let cell = apart.iter().map(|node| widths[*node]).fold(0.0, f64::max);
    let columns = ((size.0.max(STAGE.0 * 0.9) + GAP) / (cell + GAP)) as usize;
    let columns = columns.min(apart.len()).max(1);
    let left = ((size.0 + GAP - columns as f64 * (cell + GAP)) / 2.0).round();
    let place = |(node, width): (usize, &f64)| match (placed(node), apart.binary_search(&node)) {
        (Some((x, y)), _) => [x - width / 2.0, y - height / 2.0, *width, height],
        (None, Ok(index) | Err(index)) => {
            let (column, row) = ((index % columns) as f64, (index / columns) as f64);
            [left + column * (cell + GAP), size.1 + 2.0 * GAP + row * (height + GAP), cell, height]
        }
    };
    let boxes = widths.iter().enumerate().map(place).map(|at| at.map(|it| it.round() as i32));
    let rows = apart.len().div_ceil(columns) as f64;
    Ok(Layout {
        boxes: boxes.collect(),
        routes: (0..arrows.len()).map(route).collect(),
        is_sideways,
        size: (size.0.max(1.0), (size.1 + rows * (height + GAP)).max(1.0)),
    })
}
