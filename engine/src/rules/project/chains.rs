//! `indirect`: the shortest chain from each import to each match that the importer may not reach.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::focus::MAX_RING_SEARCHES;
use super::{Focus, imports, links, rings};
use crate::graph::{self, Direction, Network, NodeId, Onward, Space, Step};
use crate::lang;
use crate::policy::{Binding, Constraint, Location, Policy, Rule, Stance};
use crate::project::Project;
use crate::rules::{Breach, Finding, Hop};

pub fn judge(
    project: &Project,
    policy: &Policy,
    network: &Network<'_>,
    focus: &Focus,
) -> Vec<Finding> {
    let (files, mut findings) = (Files::new(policy, network), Vec::new());
    for rule in policy.rules().iter().filter(|rule| rule.follows_chains()) {
        let sources: Vec<NodeId> = match focus.sources_of(rule) {
            Some(paths) => paths.filter_map(|path| network.file(path)).collect(),
            None => network.nodes().filter(|node| network.space(*node) == Space::File).collect(),
        };
        let bound = sources.into_iter().filter_map(|node| Some((node, files.binding(rule, node)?)));
        // Within one such group, a chain may pass through the same files.
        let groups = bound.filter(|(_, it)| it.is_limiting()).into_group_map_by(|(_, it)| {
            (it.captures.clone(), if rule.constraint == Constraint::Only { it.scope } else { "" })
        });
        let homes = groups.values().filter_map(|group| files.home(rule, group[0].0));
        let tangles = rule.has_homes().then(|| tangles_of(network, rule, Vec::from_iter(homes)));
        for group in groups.values() {
            let tangle = |node| tangles.as_ref().map(|all| all.get(&files.home(rule, node)?));
            let own = tangle(group[0].0);
            let is_near = |node| own.is_none_or(|own| own.is_some() && tangle(node) == Some(own));
            findings.extend(Search::from(&files, group, is_near).findings(project));
        }
    }
    findings
}

/// For each node on a ring through any of `homes`, one node that stands for its tangle.
fn tangles_of(network: &Network<'_>, rule: &Rule, homes: Vec<NodeId>) -> FxHashMap<NodeId, NodeId> {
    let tangles: Vec<Vec<NodeId>> = if homes.len() > MAX_RING_SEARCHES {
        rings::tangles(network, &rings::all_nodes(network, rule))
    } else {
        homes.into_iter().filter_map(|it| network.tangle(it, it)).map(Vec::from_iter).collect()
    };
    let tangles = tangles.iter().filter_map(|all| Some((all, *all.iter().min()?)));
    tangles.flat_map(|(all, first)| all.iter().map(move |node| (*node, first))).collect()
}

/// The files under `rule` whose chains may use the link from `from` to `to`.
pub fn sources_through<'n>(
    files: &Files<'n>,
    rule: &'n Rule,
    links: &[(NodeId, NodeId)],
) -> BTreeSet<&'n str> {
    let network = files.network;
    let is_file = |node: NodeId| network.space(node) == Space::File;
    let mut links = links.to_vec();
    // A chain that leaves its module has to come back, so it stays in one tangle of modules.
    let near = (rule.has_homes() && links.len() <= MAX_RING_SEARCHES).then(|| {
        let mut near = FxHashSet::default();
        links.retain(|(from, to)| {
            let homes = files.home(rule, *from).zip(files.home(rule, *to));
            homes
                .and_then(|(from, to)| network.tangle(from, to))
                .map(|it| near.extend(it))
                .is_some()
        });
        near
    });
    let is_near = |node| {
        near.as_ref().is_none_or(|near| files.home(rule, node).is_some_and(|it| near.contains(&it)))
    };
    let may_pass = |node: NodeId| {
        is_file(node) && links::may_pass(rule, &files.location(node)) && is_near(node)
    };
    let may_end = |node: NodeId| {
        network.space(node) == Space::Package(rule.digest)
            || is_file(node) && rule.may_forbid(&files.location(node))
    };
    let (starts, ends): (Vec<_>, FxHashSet<_>) = links.iter().copied().unzip();
    // Most imports lead to nothing forbidden, and then it is no matter who depends on them. The
    // search goes both ways in turn, so it costs what the smaller side holds.
    let onward = reached(network, Direction::Forward, ends.iter().copied(), &may_pass);
    let exits = network.marked(Space::Exit(rule.digest));
    let mut ways = onward.zip(reached(network, Direction::Backward, exits, &may_pass));
    if !ends.iter().copied().any(may_end)
        && !ways.any(|(one, other)| may_end(one) || ends.contains(&other))
    {
        return BTreeSet::new();
    }
    let sources = reached(network, Direction::Backward, starts.into_iter(), &may_pass)
        .filter(|it| files.binding(rule, *it).is_some() && is_near(*it));
    sources.map(|node| network.name(node)).collect()
}

/// `starts`, and all that they lead to through the nodes that `may_pass`.
fn reached(
    network: &Network<'_>,
    direction: Direction,
    mut starts: impl Iterator<Item = NodeId>,
    may_pass: impl Fn(NodeId) -> bool,
) -> impl Iterator<Item = NodeId> {
    let (mut seen, mut pending) = (FxHashSet::default(), Vec::new());
    std::iter::from_fn(move || {
        let node = pending.pop().or_else(|| starts.find(|it| seen.insert(*it)))?;
        if may_pass(node) {
            let next = network.steps(direction, node).map(|it| it.node);
            pending.extend(next.filter(|it| seen.insert(*it)));
        }
        Some(node)
    })
}

/// The files of a network, each matched against the patterns once.
pub struct Files<'n> {
    policy: &'n Policy,
    network: &'n Network<'n>,
    locations: RefCell<FxHashMap<NodeId, Rc<Location<'n>>>>,
}

impl<'n> Files<'n> {
    pub fn new(policy: &'n Policy, network: &'n Network<'n>) -> Files<'n> {
        Files { policy, network, locations: RefCell::default() }
    }

    fn location(&self, node: NodeId) -> Rc<Location<'n>> {
        let locate = || self.policy.locate(self.network.name(node)).into();
        self.locations.borrow_mut().entry(node).or_insert_with(locate).clone()
    }

    fn binding(&self, rule: &'n Rule, node: NodeId) -> Option<Binding<'n>> {
        rule.binding(&self.location(node))
    }

    /// It is `None` for a module that has no import from or to another.
    fn home(&self, rule: &'n Rule, node: NodeId) -> Option<NodeId> {
        self.network.find(&links::home(rule, &self.location(node)))
    }

    fn stance(&self, binding: &Binding<'n>, node: NodeId) -> Stance<'n> {
        match self.network.space(node) {
            Space::File => binding.stance(&self.location(node)),
            _ => Stance::Forbidden(self.network.name(node)),
        }
    }

    /// The imports of a file that the rule counts, and that no exception cuts.
    fn steps(&self, rule: &'n Rule, node: NodeId) -> impl Iterator<Item = Step> {
        let excuses = rule.exceptions_of(&self.location(node));
        self.network.steps(Direction::Forward, node).filter(move |step| {
            match self.network.space(step.node) {
                Space::File => {
                    (rule.covers_types || !step.is_type_only)
                        && (rule.covers_tests || !step.is_test_only)
                        && !excuses.iter().any(|it| it.covers(&self.location(step.node)))
                }
                space => space == Space::Package(rule.digest),
            }
        })
    }
}

/// All that some sources reach through files which the rule does not judge by themselves.
struct Search<'n, 's> {
    files: &'s Files<'n>,
    sources: &'s [(NodeId, Binding<'n>)],
    /// For each such file, the position of each source that imports it, with the line.
    entries: FxHashMap<NodeId, Vec<(usize, u32)>>,
    /// For each such file and each end, the files among them that import it, with the line.
    importers: FxHashMap<NodeId, Vec<(NodeId, u32)>>,
    /// Where the chains end, by the match that holds them.
    ends: BTreeMap<&'n str, BTreeSet<NodeId>>,
}

impl<'n, 's> Search<'n, 's> {
    fn from(
        files: &'s Files<'n>,
        sources: &'s [(NodeId, Binding<'n>)],
        is_near: impl Fn(NodeId) -> bool,
    ) -> Self {
        let (entries, importers, ends) = Default::default();
        let mut search = Search { files, sources, entries, importers, ends };
        let (typical, mut stances) = (&sources[0].1, FxHashMap::default());
        let stance_on = |node| match files.stance(typical, node) {
            Stance::Exempt | Stance::Unnamed if !is_near(node) => Stance::Allowed(None),
            stance => stance,
        };
        let mut stance = |node| *stances.entry(node).or_insert_with(|| stance_on(node));
        for (position, (node, _)) in sources.iter().enumerate() {
            for step in files.steps(typical.rule, *node) {
                if matches!(stance(step.node), Stance::Exempt | Stance::Unnamed) {
                    search.entries.entry(step.node).or_default().push((position, step.line));
                }
            }
        }
        let mut pending = Vec::from_iter(search.entries.keys().copied());
        let mut seen = FxHashSet::from_iter(pending.iter().copied());
        while let Some(node) = pending.pop() {
            for step in files.steps(typical.rule, node) {
                match stance(step.node) {
                    Stance::Allowed(None) => continue,
                    Stance::Forbidden(holder) | Stance::Allowed(Some(holder)) => {
                        search.ends.entry(holder).or_default().insert(step.node);
                    }
                    Stance::Exempt | Stance::Unnamed => {
                        pending.extend(seen.insert(step.node).then_some(step.node))
                    }
                }
                search.importers.entry(step.node).or_default().push((node, step.line));
            }
        }
        search
    }

    fn findings(&self, project: &Project) -> Vec<Finding> {
        let (network, mut findings) = (self.files.network, Vec::new());
        for (holder, ends) in &self.ends {
            let onward =
                graph::towards(ends.iter().copied(), &self.importers, |it| network.name(it));
            let mut shortest: FxHashMap<(usize, u32), NodeId> = FxHashMap::default();
            let rank = |node: NodeId| (onward[&node].distance, network.name(node));
            for (node, way) in &onward {
                for entry @ (source, _) in self.entries.get(node).into_iter().flatten() {
                    let (importer, binding) = &self.sources[*source];
                    if *importer != way.end
                        && matches!(self.files.stance(binding, way.end), Stance::Forbidden(_))
                    {
                        let first = shortest.entry(*entry).or_insert(*node);
                        *first = std::cmp::min_by_key(*first, *node, |it| rank(*it));
                    }
                }
            }
            let finding = |((source, line), first)| {
                self.finding(project, source, line, first, holder, &onward)
            };
            findings.extend(shortest.into_iter().filter_map(finding));
        }
        findings
    }

    fn finding(
        &self,
        project: &Project,
        source: usize,
        line: u32,
        first: NodeId,
        holder: &str,
        onward: &FxHashMap<NodeId, Onward<NodeId>>,
    ) -> Option<Finding> {
        let (network, (importer, binding)) = (self.files.network, &self.sources[source]);
        let hop = |from, line, to| Hop {
            file: network.name(from).into(),
            line,
            target: network.name(to).into(),
        };
        let (mut chain, mut node) = (vec![hop(*importer, line, first)], first);
        while let Some(way) = onward.get(&node) {
            chain.push(hop(node, way.line, way.next));
            node = way.next;
        }
        let file = project.tree.file(network.name(*importer))?;
        let import =
            lang::imports(&project.tree, file).list.iter().find(|it| it.span.line == line)?;
        let breach = Breach { chain, holder: holder.into(), ..Breach::of(binding) };
        Some(imports::finding(binding, file.path(), import, breach).about(None, network.name(node)))
    }
}
