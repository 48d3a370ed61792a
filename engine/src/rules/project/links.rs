//! What any file, bound or not, gives to the network for the `indirect` rules.

use itertools::Itertools;

use super::imports::note_uses;
use super::reach::Reach;
use crate::graph::{self, Link, Node, Space};
use crate::lang::PACKAGE_PREFIX;
use crate::policy::{Constraint, Location, Policy, Rule};
use crate::rules::Verdict;

pub fn add<'a>(
    policy: &'a Policy,
    importer: &Location<'a>,
    reaches: &[Reach<'a, '_>],
    verdict: &mut Verdict<'a>,
) {
    if !policy.has_indirect_rules {
        return;
    }
    let rules = Vec::from_iter(policy.rules().iter().filter(|rule| rule.is_indirect));
    // To tell a type from a value may take a parse.
    let tells_types = rules.iter().any(|rule| !rule.covers_types);
    for reach in reaches.iter().filter(|_| policy.has_chains) {
        let (is_type_only, is_test_only) =
            (tells_types && reach.is_type_only(), reach.is_test_only);
        let links = imported_files(reach).map(|file| link(reach, Node::new(Space::File, file)));
        verdict.links.extend(links.map(|link| Link { is_type_only, is_test_only, ..link }));
    }
    for rule in rules {
        let excuses = rule.exceptions_of(importer);
        let is_ring = rule.constraint == Constraint::Acyclic;
        if rule.has_homes() {
            let from = home(rule, importer);
            let targets =
                reaches.iter().flat_map(imported_files).map(|it| home(rule, &policy.locate(it)));
            let others = targets.filter(|to| *to != from).unique();
            verdict.links.extend(others.map(|to| Link::new(from.clone(), to, 0)));
        }
        let has_own_links = !excuses.is_empty() || rule.has_packages || is_ring;
        let known = verdict.links.len();
        for reach in reaches.iter().filter(|reach| has_own_links && reach.counts_for(rule)) {
            for target in imported_files(reach).filter(|_| is_ring || !excuses.is_empty()) {
                let target = policy.locate(target);
                if !note_uses(&excuses, |it| it.covers(&target), verdict) && is_ring {
                    verdict.links.extend(through_ring(rule, importer, &target, reach));
                }
            }
            for (package, _) in reach.packages().iter().filter(|_| rule.has_packages) {
                let Some(part) = rule.forbidden_part(package) else { continue };
                if reach.may_be_package()
                    && !note_uses(&excuses, |it| it.covers_package(package), verdict)
                {
                    let name = [PACKAGE_PREFIX, part].concat().into();
                    verdict
                        .links
                        .push(link(reach, Node { space: Space::Package(rule.digest), name }));
                }
            }
        }
        if rule.follows_chains() && may_pass(rule, importer) {
            let mut targets = reaches.iter().flat_map(imported_files);
            if verdict.links[known..].iter().any(|it| it.to.space == Space::Package(rule.digest))
                || targets.any(|it| rule.may_forbid(&policy.locate(it)))
            {
                verdict.links.push(Link::mark(importer.path, Space::Exit(rule.digest)));
            }
        }
    }
}

/// Whether some chain of the rule could lead through the file.
pub fn may_pass<'a>(rule: &'a Rule, file: &Location<'a>) -> bool {
    rule.has_captures() || rule.constraint == Constraint::Only || rule.binding(file).is_none()
}

/// The file's node in the graph of a rule's modules, which tells the few that a chain can come back to.
pub fn home<'a>(rule: &'a Rule, file: &Location<'a>) -> Node<'a> {
    match rule.home_of(file) {
        Some(name) => Node::new(Space::Member(rule.digest), name),
        None => Node::new(Space::Between(rule.digest), file.path),
    }
}

fn imported_files<'a>(reach: &Reach<'a, '_>) -> impl Iterator<Item = &'a str> + use<'a> {
    let importer = reach.edge.file.path();
    let files = reach.place().map(graph::files_of).into_iter().flatten();
    files.map(|file| file.path()).filter(move |path| *path != importer)
}

fn link<'a>(reach: &Reach<'a, '_>, to: Node<'a>) -> Link<'a> {
    Link::new(Node::new(Space::File, reach.edge.file.path()), to, reach.edge.import.span.line)
}

/// The link of an import with a file that is no node at either end.
fn through_ring<'a>(
    rule: &'a Rule,
    importer: &Location<'a>,
    target: &Location<'a>,
    reach: &Reach<'a, '_>,
) -> Option<Link<'a>> {
    let [from, to] = [importer, target].map(|file| match rule.binding(file) {
        Some(binding) => Node::new(Space::Member(rule.digest), binding.scope),
        None => Node::new(Space::Between(rule.digest), file.path),
    });
    let is_between = [&from, &to].iter().any(|node| matches!(node.space, Space::Between(_)));
    is_between.then(|| Link::new(from, to, reach.edge.import.span.line))
}
