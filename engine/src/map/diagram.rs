//! Mermaid flowcharts. Their nodes, arrows and labels are all capped, which keeps each one readable
//! and under Mermaid's limits of 500 edges and 50,000 characters.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::escape::{mermaid, shortened};
use super::graph::{Basis, Edge, Graph, Id, Shape};
use super::groups::Group;
use crate::text;

pub const MAX_ARROWS: usize = 32;

/// This limits a whole graph in one diagram, and the groups in an overview.
pub const MAX_NODES: usize = 24;

/// An overview's arrows are mostly between the same few nodes, so fewer fit.
const MAX_OVERVIEW_ARROWS: usize = 20;

const MAX_LABEL_CHARS: usize = 40;

/// Past this many arrows, long labels overlap, so theirs are cut to half.
const CROWDED_ARROWS: usize = 18;

/// Each sets its text colour too, for pages with a dark theme.
const CLASSES: [(&str, &str); 7] = [
    ("concept", "fill:#dbeafe,stroke:#2563eb,color:#111"),
    ("shared", "fill:#e0e7ff,stroke:#6366f1,color:#111"),
    ("sync", "fill:#fef3c7,stroke:#b45309,color:#111"),
    ("pipeline", "fill:#dcfce7,stroke:#15803d,color:#111"),
    ("outside", "fill:#e5e7eb,stroke:#6b7280,color:#111"),
    ("elsewhere", "fill:#fff,stroke:#9ca3af,color:#4b5563,stroke-dasharray:4 3"),
    ("group", "fill:#dbeafe,stroke:#2563eb,color:#111"),
];

const ALARM: &str = "stroke:#dc2626,stroke-width:3px,color:#dc2626";

pub type Arrow<'g> = (&'g (Id, Id), &'g Edge);

#[derive(Default)]
struct Chart {
    lines: Vec<String>,
    classes: BTreeMap<&'static str, Vec<String>>,
    arrows: usize,
    alarms: Vec<String>,
}

impl Chart {
    fn node(
        &mut self,
        id: &str,
        (open, close): (&str, &str),
        lines: &[String],
        class: &'static str,
    ) {
        let label: Vec<String> = lines.iter().map(|line| mermaid(line)).collect();
        self.lines.push(format!("{id}{open}\"{}\"{close}", label.join("<br>")));
        self.classes.entry(class).or_default().push(id.into());
    }

    fn arrow(&mut self, from: &str, to: &str, line: &str, label: &str, is_alarm: bool) {
        let label =
            if label.is_empty() { String::new() } else { format!("|\"{}\"|", mermaid(label)) };
        self.lines.push(format!("{from} {line}{label} {to}"));
        self.alarms.extend(is_alarm.then(|| self.arrows.to_string()));
        self.arrows += 1;
    }

    fn finish(mut self, direction: &str, left_out: &[(usize, &str)]) -> String {
        for (class, style) in CLASSES {
            if let Some(ids) = self.classes.get(class) {
                self.lines.push(format!("classDef {class} {style}"));
                self.lines.push(format!("class {} {class}", ids.join(",")));
            }
        }
        if !self.alarms.is_empty() {
            self.lines.push(format!("linkStyle {} {ALARM}", self.alarms.join(",")));
        }
        let left_out = left_out.iter().filter(|(count, _)| *count > 0);
        let note = match text::list(left_out.map(|(count, noun)| text::count(*count, noun)), 2) {
            list if list.is_empty() => list,
            list => format!("\nLeft out for space: {list}.\n"),
        };
        format!("```mermaid\nflowchart {direction}\n  {}\n```\n{note}", self.lines.join("\n  "))
    }
}

fn is_alarm(edge: &Edge) -> bool {
    edge.breaks_cycle || edge.is_undeclared
}

/// `members`, and as many of `arrows` as fit, with the nodes at their other ends.
pub fn detail(
    graph: &Graph<'_>,
    qualifiers: &[Option<&str>],
    members: &[Id],
    mut arrows: Vec<Arrow<'_>>,
) -> String {
    let is_member = |id: &Id| members.contains(id);
    arrows.sort_by_key(|((from, to), edge)| (!is_alarm(edge), !(is_member(from) && is_member(to))));
    let left_out = arrows.drain(MAX_ARROWS.min(arrows.len())..).len();
    arrows.sort_by_key(|(ends, _)| *ends);
    let direction = direction(&arrows);

    let mut chart = Chart::default();
    let ends = arrows.iter().flat_map(|((from, to), _)| [*from, *to]);
    let mut keys: HashMap<Id, String> = HashMap::new();
    let mut taken = BTreeSet::new();
    for id in members.iter().copied().chain(ends).collect::<BTreeSet<Id>>() {
        let node = &graph.nodes[id];
        let is_shared =
            node.shape == Shape::Concept && node.spec.is_some_and(|spec| spec.is_shared);
        let (brackets, class) = match node.shape {
            Shape::Concept => (("[", "]"), if is_shared { "shared" } else { "concept" }),
            Shape::Sync => (("{{", "}}"), "sync"),
            Shape::Pipeline => (("[/", "/]"), "pipeline"),
            Shape::Outside => (("([", "])"), "outside"),
        };
        let class = if node.spec.is_none() || is_member(&id) { class } else { "elsewhere" };
        let mut lines = vec![shortened(node.name, MAX_LABEL_CHARS)];
        let remarks: Vec<String> = qualifiers[id]
            .map(ending)
            .into_iter()
            .chain(is_shared.then(|| "shared".into()))
            .collect();
        lines.extend((!remarks.is_empty()).then(|| format!("({})", remarks.join(", "))));
        let key = key(node.name, &mut taken);
        chart.node(&key, brackets, &lines, class);
        keys.insert(id, key);
    }
    let label_chars = MAX_LABEL_CHARS / if arrows.len() > CROWDED_ARROWS { 2 } else { 1 };
    for ((from, to), edge) in arrows {
        let marks = [(edge.is_undeclared, "undeclared"), (edge.breaks_cycle, "cycle")];
        let marks = marks.into_iter().filter(|mark| mark.0).map(|mark| mark.1);
        let words: Vec<&str> = marks.chain(edge.labels.iter().map(String::as_str)).collect();
        let line = if matches!(edge.basis, Basis::KnownCoupling | Basis::Undeclared) {
            "-.->"
        } else {
            "-->"
        };
        chart.arrow(
            &keys[from],
            &keys[to],
            line,
            &shortened(&words.join(", "), label_chars),
            is_alarm(edge),
        );
    }
    chart.finish(direction, &[(left_out, "arrow")])
}

/// A page scales a diagram down to its width, so the narrower of the two layouts is the readable one.
fn direction(arrows: &[Arrow<'_>]) -> &'static str {
    // About the pixels across that a step takes from left to right, and a node from top to bottom.
    const STEP: usize = 330;
    const NODE: usize = 150;
    const PAGE: usize = 1000;
    let graph: DiGraphMap<Id, ()> = arrows.iter().map(|(ends, _)| **ends).collect();
    let mut ranks: HashMap<Id, usize> = HashMap::new();
    for id in kosaraju_scc(&graph).into_iter().flatten() {
        let after = graph.neighbors(id).filter_map(|next| ranks.get(&next)).max();
        ranks.insert(id, after.map_or(1, |rank| rank + 1));
    }
    let depth = ranks.values().copied().max().unwrap_or(0);
    let size = |rank| ranks.values().filter(|other| **other == rank).count();
    let breadth = (1..=depth).map(size).max().unwrap_or(0);
    if depth * STEP <= PAGE.max(breadth * NODE) { "LR" } else { "TB" }
}

/// One node for each group, and one arrow for all those between two groups.
pub fn overview(graph: &Graph<'_>, groups: &[Group], group_of: &HashMap<Id, usize>) -> String {
    let mut ties: BTreeMap<(usize, usize), (usize, usize)> = BTreeMap::new();
    for ((from, to), edge) in &graph.edges {
        if let Some((from, to)) = group_of.get(from).zip(group_of.get(to)).filter(|(a, b)| a != b) {
            let (alarms, all) = ties.entry((*from, *to)).or_default();
            (*alarms, *all) = (*alarms + usize::from(is_alarm(edge)), *all + 1);
        }
    }
    let mut ties: Vec<_> = ties.into_iter().collect();
    ties.sort_by_key(|(_, weight)| Reverse(*weight));
    // Each group's strongest arrow goes first, so that none looks unconnected.
    let mut tied = BTreeSet::new();
    let (mut ties, further): (Vec<_>, Vec<_>) =
        ties.into_iter().partition(|((from, to), (alarms, _))| {
            tied.insert(*from) | tied.insert(*to) | (*alarms > 0)
        });
    ties.extend(further);
    let (all_ties, mut shown) = (ties.len(), BTreeSet::new());
    ties.truncate(MAX_OVERVIEW_ARROWS);
    for group in ties.iter().flat_map(|((from, to), _)| [*from, *to]).chain(0..groups.len()) {
        shown.extend((shown.len() < MAX_NODES).then_some(group));
    }
    ties.retain(|((from, to), _)| shown.contains(from) && shown.contains(to));
    ties.sort_unstable();

    let mut chart = Chart::default();
    for index in &shown {
        let Group { name, members } = &groups[*index];
        let lines = [ending(name), format!("({})", text::count(members.len(), "part"))];
        chart.node(&format!("g{index}"), ("[[", "]]"), &lines, "group");
    }
    for ((from, to), (alarms, all)) in &ties {
        let label = if *alarms > 0 { format!("{all} ({alarms} red)") } else { all.to_string() };
        chart.arrow(&format!("g{from}"), &format!("g{to}"), "-->", &label, *alarms > 0);
    }
    chart.finish(
        "TB",
        &[(groups.len() - shown.len(), "group"), (all_ties - ties.len(), "weaker arrow")],
    )
}

/// Paths differ at their end.
fn ending(path: &str) -> String {
    let path = shortened(path, usize::MAX);
    match path.char_indices().nth_back(MAX_LABEL_CHARS) {
        Some((start, _)) => format!("…{}", &path[start..]),
        None => path,
    }
}

/// Made from the name, so that a new node changes few lines. The prefix keeps it from being a keyword.
fn key(name: &str, taken: &mut BTreeSet<String>) -> String {
    let stem: String = name.chars().filter(char::is_ascii_alphanumeric).take(24).collect();
    let stem = stem.replace("direction", "dir");
    let mut key = format!("n{stem}");
    for number in 2.. {
        if taken.insert(key.clone()) {
            break;
        }
        key = format!("n{stem}_{number}");
    }
    key
}
