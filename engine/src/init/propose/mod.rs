//! Rules that the code already keeps, or nearly.
//!
//! The imports alone show many orders that nobody meant. So a rule is proposed only where the names
//! of the folders say that it was meant, and the imports bear that out.

mod apps;
mod code;
mod layers;
mod packages;
mod siblings;

use std::cmp::Reverse;

use itertools::Itertools;

use super::NewRule;
use crate::policy::Constraint;
use crate::progress::Progress;
use crate::project::Project;
use code::Code;

type Proposer = fn(&Code<'_>) -> Vec<Proposal>;

/// Each kind of rule, with the most of it that are proposed. Those on apps come first.
const KINDS: [(Proposer, usize); 4] =
    [(apps::propose, 3), (layers::propose, 4), (siblings::propose, 3), (packages::propose, 4)];

/// More than this would not be read.
const MAX_RULES: usize = 12;

struct Proposal {
    rule: NewRule,
    /// How much code bears it out, to choose among those of one kind.
    weight: usize,
}

impl Proposal {
    fn new(name: String, constraint: Constraint, lists: Vec<Vec<String>>, weight: usize) -> Self {
        Proposal { rule: NewRule::new(name, constraint, lists), weight }
    }

    fn because(mut self, why: impl Into<String>, evidence: String) -> Self {
        (self.rule.why, self.rule.remarks) = (Some(why.into()), vec![evidence]);
        self
    }
}

/// `has_app_rules` says that a checker keeps the apps apart already.
pub fn rules(project: &Project, has_app_rules: bool, progress: &Progress) -> Vec<NewRule> {
    let code = Code::read(project, progress);
    let best = KINDS.into_iter().skip(has_app_rules.into()).flat_map(|(propose, most)| {
        propose(&code).into_iter().sorted_by_key(|it| Reverse(it.weight)).take(most)
    });
    let mut rules = Vec::from_iter(best.map(|it| it.rule).take(MAX_RULES));
    for at in (1..rules.len()).rev() {
        let namesakes = rules[..at].iter().filter(|it| it.name == rules[at].name).count();
        if namesakes > 0 {
            rules[at].name += &format!("-{}", namesakes + 1);
        }
    }
    rules
}

/// "src-layers", or "layers" at the root. A Java package's long path is cut to its end.
fn name_in(folder: &str, what: &str) -> String {
    let parts = crate::path::parts(folder).filter(|it| *it != "src");
    let parts = Vec::from_iter(parts);
    let kept = match parts.iter().position(|it| *it == "main") {
        Some(at) if at + 2 < parts.len() => [&parts[..at], &parts[parts.len() - 1..]].concat(),
        _ => parts,
    };
    kept.into_iter().chain([what]).join("-")
}

/// "none" or "only 3".
fn few(count: usize) -> String {
    if count == 0 { "none".into() } else { format!("only {count}") }
}
