//! The nodes and arrows of a map.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::graph::{Cycle, Weight, cycles_with_cuts};
use crate::spec::Spec;
use crate::{path, text};

const MAX_LABELS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shape {
    Concept,
    Sync,
    Pipeline,
    Outside,
}

#[derive(Clone)]
pub struct Node<'p> {
    pub shape: Shape,
    pub name: &'p str,
    /// `None` for an outside system.
    pub spec: Option<&'p Spec>,
}

pub type Id = usize;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    #[default]
    Declared,
    KnownCoupling,
    /// An import that needs no declaration. Drawn only as part of a cycle.
    Allowed,
    Undeclared,
}

#[derive(Clone, Default)]
pub struct Edge {
    pub basis: Basis,
    pub labels: Vec<String>,
    /// The imports between the two that count towards a cycle in `check`.
    pub closing_imports: usize,
    /// It is one of the few without which there would be no cycle.
    pub breaks_cycle: bool,
    /// Some import is covered by no declaration and no known coupling.
    pub is_undeclared: bool,
}

impl Edge {
    /// A spec speaks of it, so that it is known without reading any code.
    pub fn is_written(&self) -> bool {
        self.basis <= Basis::KnownCoupling
    }
}

/// One way that data takes: from concepts, through a sync or a pipeline, to others.
#[derive(Clone)]
pub struct Flow {
    pub through: Id,
    pub sources: Vec<(Id, String)>,
    pub targets: Vec<(Id, String)>,
}

#[derive(Clone, Default)]
pub struct Graph<'p> {
    pub folder: &'p str,
    pub nodes: Vec<Node<'p>>,
    /// The key is the provider and the consumer.
    pub edges: BTreeMap<(Id, Id), Edge>,
    pub flows: Vec<Flow>,
    pub cycles: Vec<Cycle>,
    pub specs: Vec<&'p Spec>,
    ids: HashMap<(Shape, &'p str, String), Id>,
}

impl<'p> Graph<'p> {
    pub fn of(folder: &'p str, specs: Vec<&'p Spec>) -> Self {
        Graph { folder, specs, ..Graph::default() }
    }

    pub fn node(&mut self, shape: Shape, name: &'p str, spec: Option<&'p Spec>) -> Id {
        let key = (shape, spec.map_or("", |spec| &spec.path), text::fold(name));
        *self.ids.entry(key).or_insert_with(|| {
            self.nodes.push(Node { shape, name, spec });
            self.nodes.len() - 1
        })
    }

    pub fn concept(&mut self, spec: &'p Spec) -> Id {
        self.node(Shape::Concept, &spec.name, Some(spec))
    }

    /// The first reason for an arrow decides how it is drawn.
    pub fn connect(&mut self, provider: Id, consumer: Id, basis: Basis, label: &str) -> &mut Edge {
        let edge =
            self.edges.entry((provider, consumer)).or_insert(Edge { basis, ..Edge::default() });
        let is_new =
            edge.labels.len() < MAX_LABELS && !edge.labels.iter().any(|known| known == label);
        if edge.basis == basis && !label.is_empty() && is_new {
            edge.labels.push(label.into());
        }
        edge
    }

    /// Whether the node's spec lies in the folder that is mapped.
    pub fn holds(&self, id: Id) -> bool {
        self.nodes[id].spec.is_some_and(|spec| path::is_inside(&spec.path, self.folder))
    }

    pub fn mark_cycles(&mut self) {
        let weight =
            |edge: &Edge| Weight { imports: edge.closing_imports, is_at_fault: edge.is_undeclared };
        let needs = self.edges.iter().filter(|(_, edge)| edge.closing_imports > 0);
        self.cycles =
            cycles_with_cuts(&Vec::from_iter(needs.map(|(ends, it)| (*ends, weight(it)))));
        let cycle_of: HashMap<Id, &Cycle> = (self.cycles.iter())
            .flat_map(|cycle| cycle.members.iter().map(move |id| (*id, cycle)))
            .collect();
        self.edges.retain(|ends @ (provider, consumer), edge| {
            let cycle = cycle_of.get(provider).filter(|cycle| {
                edge.closing_imports > 0 && cycle.members.binary_search(consumer).is_ok()
            });
            edge.breaks_cycle = cycle.is_some_and(|cycle| cycle.cuts.binary_search(ends).is_ok());
            cycle.is_some() || edge.basis != Basis::Allowed
        });
    }

    /// For each node, its folder, if it has a namesake or lies outside the mapped folder.
    pub fn qualifiers(&self) -> Vec<Option<&'p str>> {
        let mut seen = BTreeSet::new();
        let key = |node: &Node<'p>| (node.shape, node.name);
        // Only the map's own nodes count, so that an import of another's namesake renames none.
        let own = self.nodes.iter().enumerate().filter(|(id, _)| self.holds(*id));
        let repeated: BTreeSet<_> =
            own.map(|(_, node)| key(node)).filter(|key| !seen.insert(*key)).collect();
        let folder = |spec: &'p Spec| path::shown(spec.folder());
        let qualifier = |(id, node): (Id, &Node<'p>)| {
            node.spec.filter(|_| !self.holds(id) || repeated.contains(&key(node))).map(folder)
        };
        self.nodes.iter().enumerate().map(qualifier).collect()
    }
}
