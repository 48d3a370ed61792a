//! Which findings across files a change can bear on. Both snapshots are then asked about the same.

use std::collections::{BTreeMap, BTreeSet};

use super::chains::{self, Files};
use super::dead_rule;
use crate::graph::{Direction, Link, Network, Node, NodeId, Space};
use crate::policy::{Constraint, Policy, Rule};
use crate::project::Project;
use crate::rules::{Cause, Finding};

/// Past this many changed imports, one search of a rule's whole graph costs less than one for each.
pub(super) const MAX_RING_SEARCHES: usize = 64;

/// Rules are named by their digests.
#[derive(Default)]
pub struct Focus {
    /// All chains and rings of every rule.
    pub has_all_ways: bool,
    pub has_all_exceptions: bool,
    pub has_all_patterns: bool,
    whole_rules: BTreeSet<u64>,
    patterns: BTreeSet<u64>,
    /// For each `indirect` rule, the files whose chains are in question.
    sources: BTreeMap<u64, BTreeSet<String>>,
    /// For each `acyclic` rule, the nodes of the tangles in question.
    members: BTreeMap<u64, BTreeSet<Node<'static>>>,
}

impl Focus {
    pub fn everything() -> Focus {
        Focus {
            has_all_ways: true,
            has_all_exceptions: true,
            has_all_patterns: true,
            ..Focus::default()
        }
    }

    pub fn needs_network(&self) -> bool {
        self.has_all_ways
            || self.has_all_exceptions
            || !self.whole_rules.is_empty()
            || !self.sources.is_empty()
            || !self.members.is_empty()
    }

    /// For a rule that only one of the snapshots has.
    pub fn add_rule(&mut self, rule: &Rule) {
        self.patterns.insert(rule.digest);
        if rule.needs_graph() || !rule.exceptions.is_empty() {
            self.whole_rules.insert(rule.digest);
        }
    }

    /// For a file that `here` has and `there` lacks, and that may be all that a pattern matches.
    pub fn add_file(&mut self, here: &Project, there: &Project, path: &str) {
        for policy in super::policies(here).into_iter().filter(|policy| !policy.is_empty()) {
            let location = policy.locate(path);
            for rule in policy.rules_at(&location) {
                let has_dead_pattern = || {
                    rule.lists.iter().enumerate().any(|(at, list)| {
                        location
                            .patterns_in(list)
                            .any(|it| !dead_rule::is_live(there, rule, at, it))
                    })
                };
                if !self.patterns.contains(&rule.digest) && has_dead_pattern() {
                    self.patterns.insert(rule.digest);
                }
            }
        }
    }

    /// For links that only one of the snapshots has. It is called with the network of each.
    pub fn add_links(&mut self, policy: &Policy, network: &Network<'_>, links: &[&Link<'_>]) {
        self.has_all_exceptions |=
            links.iter().any(|link| matches!(link.to.space, Space::Exception(_)));
        let pairs = |is_wanted: &dyn Fn(Space) -> bool| -> Vec<(NodeId, NodeId)> {
            let wanted = links.iter().filter(|link| is_wanted(link.to.space));
            let ends =
                wanted.filter_map(|link| network.find(&link.from).zip(network.find(&link.to)));
            // Where the link is missing, nothing passes through it.
            ends.filter(|(from, to)| {
                network.steps(Direction::Forward, *from).any(|it| it.node == *to)
            })
            .collect()
        };
        let files = Files::new(policy, network);
        for rule in policy.rules() {
            if rule.follows_chains() {
                let pairs =
                    pairs(&|space| [Space::File, Space::Package(rule.digest)].contains(&space));
                let sources = chains::sources_through(&files, rule, &pairs);
                self.sources
                    .entry(rule.digest)
                    .or_default()
                    .extend(sources.into_iter().map(String::from));
            } else if rule.constraint == Constraint::Acyclic {
                let spaces = [Space::Member(rule.digest), Space::Between(rule.digest)];
                self.add_tangles(rule, network, &pairs(&|space| spaces.contains(&space)));
            }
        }
    }

    fn add_tangles(&mut self, rule: &Rule, network: &Network<'_>, pairs: &[(NodeId, NodeId)]) {
        if pairs.len() > MAX_RING_SEARCHES {
            self.whole_rules.insert(rule.digest);
            return;
        }
        let mut found = rustc_hash::FxHashSet::default();
        for (from, to) in pairs {
            if !found.contains(from) {
                found.extend(network.tangle(*from, *to).unwrap_or_default());
            }
        }
        let node =
            |id| Node { space: network.space(id), name: network.name(id).to_string().into() };
        self.members.entry(rule.digest).or_default().extend(found.into_iter().map(node));
    }

    /// Takes in whatever may stand in the file at `path`, which has these links.
    pub fn add_place<'n>(
        &mut self,
        project: &Project,
        path: &str,
        links: &[&Link<'_>],
        network: impl Fn() -> &'n Network<'n>,
    ) {
        for rule in super::policies(project).into_iter().flat_map(Policy::rules) {
            if *rule.origin.file == *path {
                self.patterns.insert(rule.digest);
                self.has_all_exceptions |= !rule.exceptions.is_empty();
            }
        }
        for rule in project.config.policy.rules().iter().filter(|_| !links.is_empty()) {
            if rule.follows_chains() {
                self.sources.entry(rule.digest).or_default().insert(path.into());
            } else if rule.constraint == Constraint::Acyclic {
                let spaces = [Space::Member(rule.digest), Space::Between(rule.digest)];
                let own = links.iter().filter(|link| spaces.contains(&link.to.space));
                let ends = |it: &&Link<'_>| network().find(&it.from).zip(network().find(&it.to));
                let pairs = Vec::from_iter(BTreeSet::from_iter(own.filter_map(ends)));
                if !pairs.is_empty() {
                    self.add_tangles(rule, network(), &pairs);
                }
            }
        }
    }

    /// Takes in whatever would stand where `finding` did.
    pub fn add_finding(&mut self, policy: &Policy, network: &Network<'_>, finding: &Finding) {
        for rule in policy.rules() {
            match &finding.cause {
                Cause::Forbidden(breach) if !breach.chain.is_empty() && rule.follows_chains() => {
                    self.sources.entry(rule.digest).or_default().insert(finding.file.clone());
                }
                Cause::Cycle(dependencies) if rule.constraint == Constraint::Acyclic => {
                    let spaces = [Space::Member(rule.digest), Space::Between(rule.digest)];
                    let find = |name| {
                        spaces.iter().find_map(|space| network.find(&Node::new(*space, name)))
                    };
                    let pairs = dependencies
                        .iter()
                        .filter_map(|it| find(&it.from.path).zip(find(&it.to.path)));
                    self.add_tangles(rule, network, &Vec::from_iter(pairs));
                }
                _ => {}
            }
        }
    }

    fn is_whole(&self, rule: &Rule) -> bool {
        self.has_all_ways || self.whole_rules.contains(&rule.digest)
    }

    /// `None` stands for all.
    pub(super) fn sources_of(&self, rule: &Rule) -> Option<impl Iterator<Item = &str>> {
        let sources = self.sources.get(&rule.digest).into_iter().flatten();
        (!self.is_whole(rule)).then(|| sources.map(String::as_str))
    }

    /// `None` stands for all.
    pub(super) fn members_of(&self, rule: &Rule) -> Option<impl Iterator<Item = &Node<'static>>> {
        (!self.is_whole(rule)).then(|| self.members.get(&rule.digest).into_iter().flatten())
    }

    pub(super) fn has_exceptions_of(&self, rule: &Rule) -> bool {
        self.has_all_exceptions || self.whole_rules.contains(&rule.digest)
    }

    pub(super) fn has_patterns_of(&self, rule: &Rule) -> bool {
        self.has_all_patterns || self.patterns.contains(&rule.digest)
    }
}
