//! A directed graph whose arcs each come from one file, so that it can be kept up file by file. It
//! serves the rules that need more than one file's imports.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// What kind of thing a node is. The number is the digest of a rule, an exception or a group of
/// baseline entries.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    File,
    /// A package that an `indirect` rule forbids.
    Package(u64),
    /// A match of an `acyclic` rule, or one value of the `{name}` of an `indirect` one.
    Member(u64),
    /// A file that is in no such member, and that a ring of them may pass through.
    Between(u64),
    /// The files by which a chain may come to something that the rule forbids lead here.
    Exit(u64),
    /// The files that make use of the exception lead here.
    Exception(u64),
    /// The files whose findings in the group differ from their entries lead here.
    Baseline(u64),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node<'a> {
    pub space: Space,
    pub name: Cow<'a, str>,
}

impl<'a> Node<'a> {
    pub fn new(space: Space, name: &'a str) -> Node<'a> {
        Node { space, name: name.into() }
    }

    fn key(&self) -> u64 {
        let seed = match self.space {
            Space::File => 0,
            Space::Package(of) | Space::Exception(of) | Space::Baseline(of) => of,
            Space::Member(of) => of.rotate_left(1),
            Space::Between(of) => of.rotate_left(2),
            Space::Exit(of) => of.rotate_left(3),
        };
        xxh3_64_with_seed(self.name.as_bytes(), seed)
    }
}

/// An arc as a file's verdict gives it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link<'a> {
    pub from: Node<'a>,
    pub to: Node<'a>,
    pub line: u32,
    pub is_type_only: bool,
    pub is_test_only: bool,
}

impl<'a> Link<'a> {
    /// Marks `file`, so that the files with this mark can be listed.
    pub fn mark(file: &'a str, space: Space) -> Link<'a> {
        Link::new(Node::new(Space::File, file), Node::new(space, ""), 0)
    }

    pub fn new(from: Node<'a>, to: Node<'a>, line: u32) -> Link<'a> {
        Link { from, to, line, is_type_only: false, is_test_only: false }
    }
}

/// It differs between two networks with the same content, so no answer may depend on its order.
pub type NodeId = u32;

#[derive(Clone, Copy)]
pub struct Step {
    /// The other end.
    pub node: NodeId,
    pub file: NodeId,
    pub line: u32,
    pub is_type_only: bool,
    pub is_test_only: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Forward,
    Backward,
}

#[derive(Default)]
pub struct Network<'b> {
    /// The network that this one amends, for a snapshot that differs in a few files.
    below: Option<&'b Network<'b>>,
    /// The files whose arcs in `below` do not count.
    hidden: FxHashSet<NodeId>,
    first_id: NodeId,
    ids: FxHashMap<u64, NodeId>,
    nodes: Vec<(Space, Box<str>)>,
    /// By [`Direction`], and then by node.
    steps: [Vec<Vec<Step>>; 2],
    /// The same for the nodes of `below`.
    steps_below: [FxHashMap<NodeId, Vec<Step>>; 2],
    /// The nodes that each file's arcs start at.
    starts: FxHashMap<NodeId, SmallVec<[NodeId; 2]>>,
    /// How many more arcs than in `below` join two nodes that may form a ring, by [`Direction`].
    /// Many files give the same arc between modules, and a search needs it only once.
    joins: [FxHashMap<NodeId, FxHashMap<NodeId, i32>>; 2],
}

impl<'b> Network<'b> {
    /// `below`, which must amend no other, without the arcs of the `outdated` files.
    pub fn over<'p>(
        below: &'b Network<'b>,
        outdated: impl Iterator<Item = &'p str>,
    ) -> Network<'b> {
        let mut network = Network {
            below: Some(below),
            hidden: outdated.filter_map(|path| below.file(path)).collect(),
            first_id: below.nodes.len() as NodeId,
            ..Network::default()
        };
        let starts = network.hidden.iter().filter_map(|it| below.starts.get(it)).flatten();
        for from in FxHashSet::from_iter(starts.copied()) {
            for step in below.steps(Direction::Forward, from) {
                if network.hidden.contains(&step.file) {
                    network.join(from, step.node, -1);
                }
            }
        }
        network
    }

    pub fn add(&mut self, file: &str, links: &[Link<'_>]) {
        if links.is_empty() {
            return;
        }
        let file = self.intern(&Node::new(Space::File, file));
        for Link { from, to, line, is_type_only, is_test_only } in links {
            let (from, to) = (self.intern(from), self.intern(to));
            let step = Step {
                node: to,
                file,
                line: *line,
                is_type_only: *is_type_only,
                is_test_only: *is_test_only,
            };
            self.steps_mut(Direction::Forward, from).push(step);
            self.steps_mut(Direction::Backward, to).push(Step { node: from, ..step });
            self.join(from, to, 1);
            let starts = self.starts.entry(file).or_default();
            if !starts.contains(&from) {
                starts.push(from);
            }
        }
    }

    /// Takes out the arcs that these files gave.
    pub fn remove<'p>(&mut self, files: impl Iterator<Item = &'p str>) {
        let files: FxHashSet<NodeId> = files.filter_map(|path| self.file(path)).collect();
        let starts: FxHashSet<NodeId> =
            files.iter().filter_map(|it| self.starts.remove(it)).flatten().collect();
        let mut ends = FxHashSet::default();
        for node in starts {
            let steps = self.steps_mut(Direction::Forward, node);
            for step in Vec::from_iter(steps.extract_if(.., |step| files.contains(&step.file))) {
                self.join(node, step.node, -1);
                ends.insert(step.node);
            }
        }
        for node in ends {
            self.steps_mut(Direction::Backward, node).retain(|step| !files.contains(&step.file));
        }
    }

    fn join(&mut self, from: NodeId, to: NodeId, arcs: i32) {
        if matches!(self.space(from), Space::Member(_) | Space::Between(_)) {
            for (joins, (node, other)) in self.joins.iter_mut().zip([(from, to), (to, from)]) {
                *joins.entry(node).or_default().entry(other).or_default() += arcs;
            }
        }
    }

    /// The nodes that a member, or a file between members, has an arc with.
    fn neighbours(&self, direction: Direction, node: NodeId) -> impl Iterator<Item = NodeId> {
        let [kept, own] =
            [self.below, Some(self)].map(|it| it?.joins[direction as usize].get(&node));
        let arcs_in = |layer: Option<&FxHashMap<NodeId, i32>>, other| {
            layer.and_then(|it| it.get(other)).copied().unwrap_or_default()
        };
        let kept = kept
            .into_iter()
            .flatten()
            .map(move |(other, arcs)| (other, arcs + arcs_in(own, other)));
        let added = own.into_iter().flatten().map(|(other, arcs)| (other, *arcs));
        kept.chain(added).filter(|(_, arcs)| *arcs > 0).map(|(other, _)| *other)
    }

    fn intern(&mut self, node: &Node<'_>) -> NodeId {
        self.find(node).unwrap_or_else(|| {
            let id = self.first_id + self.nodes.len() as NodeId;
            self.ids.insert(node.key(), id);
            self.nodes.push((node.space, node.name.as_ref().into()));
            self.steps.iter_mut().for_each(|steps| steps.push(Vec::new()));
            id
        })
    }

    fn steps_mut(&mut self, direction: Direction, node: NodeId) -> &mut Vec<Step> {
        match node.checked_sub(self.first_id) {
            Some(own) => &mut self.steps[direction as usize][own as usize],
            None => self.steps_below[direction as usize].entry(node).or_default(),
        }
    }

    pub fn find(&self, node: &Node<'_>) -> Option<NodeId> {
        let key = node.key();
        self.ids.get(&key).or_else(|| self.below?.ids.get(&key)).copied()
    }

    pub fn file(&self, path: &str) -> Option<NodeId> {
        self.find(&Node::new(Space::File, path))
    }

    fn node(&self, id: NodeId) -> &(Space, Box<str>) {
        match self.below.filter(|_| id < self.first_id) {
            Some(below) => below.node(id),
            None => &self.nodes[(id - self.first_id) as usize],
        }
    }

    pub fn space(&self, id: NodeId) -> Space {
        self.node(id).0
    }

    pub fn name(&self, id: NodeId) -> &str {
        &self.node(id).1
    }

    /// Some have no arcs any more.
    pub fn nodes(&self) -> std::ops::Range<NodeId> {
        0..self.first_id + self.nodes.len() as NodeId
    }

    pub fn steps(&self, direction: Direction, node: NodeId) -> impl Iterator<Item = Step> {
        let (kept, own) = match self.below.filter(|_| node < self.first_id) {
            Some(below) => (
                &below.steps[direction as usize][node as usize][..],
                self.steps_below[direction as usize].get(&node).map_or(&[][..], Vec::as_slice),
            ),
            None => (&[][..], &self.steps[direction as usize][(node - self.first_id) as usize][..]),
        };
        kept.iter().filter(|step| !self.hidden.contains(&step.file)).chain(own).copied()
    }

    /// The files that have [`Link::mark`] with `space`.
    pub fn marked(&self, space: Space) -> impl Iterator<Item = NodeId> {
        let mark = self.find(&Node::new(space, "")).into_iter();
        mark.flat_map(|it| self.steps(Direction::Backward, it)).map(|step| step.file)
    }

    /// Whether `one` and `other` lead to each other, and then the nodes on all rings through them.
    /// The search goes both ways in turn, so it costs what the smaller side holds.
    pub fn tangle(&self, one: NodeId, other: NodeId) -> Option<FxHashSet<NodeId>> {
        let directions = [Direction::Forward, Direction::Backward];
        let mut searches = [other, one].map(|start| (FxHashSet::from_iter([start]), vec![start]));
        let ended = (0..2).cycle().find(|side| {
            let (seen, pending) = &mut searches[*side];
            let Some(node) = pending.pop() else { return true };
            let next = self.neighbours(directions[*side], node);
            pending.extend(next.filter(|next| seen.insert(*next)));
            false
        })?;
        let (start, within) = ([other, one][ended], &searches[ended].0);
        if !within.contains(&one) || !within.contains(&other) {
            return None;
        }
        let (mut tangle, mut pending) = (FxHashSet::from_iter([start]), vec![start]);
        while let Some(node) = pending.pop() {
            let next = self.neighbours(directions[1 - ended], node);
            pending.extend(next.filter(|next| within.contains(next) && tangle.insert(*next)));
        }
        (tangle.contains(&one) && tangle.contains(&other)).then_some(tangle)
    }
}
