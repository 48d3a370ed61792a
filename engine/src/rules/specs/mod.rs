//! The rules on the specs themselves. To add one, write its module and list it in [`RULES`].

mod cycle;
mod missing_sync_file;
mod spec_form;
mod sync_graph;
mod undeclared_action;
mod unknown_action;
mod unknown_concept;
mod unmatched_action;
mod unused_dependency;

use rayon::prelude::*;

use super::{Crossing, Finding, Rule, Verdict};
use crate::project::Project;

/// What a rule's findings are about, which decides what `--since` compares them with.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    /// What the specs say.
    Specs,
    /// How the code fits them.
    Code,
}

type Judge = fn(&Survey<'_>) -> Vec<Finding>;

pub const RULES: &[(Rule, Basis, Judge)] = &[
    (unknown_action::RULE, Basis::Specs, unknown_action::judge),
    (missing_sync_file::RULE, Basis::Specs, missing_sync_file::judge),
    (unknown_concept::RULE, Basis::Specs, unknown_concept::judge),
    (sync_graph::RULE, Basis::Specs, sync_graph::judge),
    (cycle::RULE, Basis::Code, cycle::judge),
    (undeclared_action::RULE, Basis::Code, undeclared_action::judge),
    (unmatched_action::RULE, Basis::Code, unmatched_action::judge),
    (unused_dependency::RULE, Basis::Code, unused_dependency::judge),
    (spec_form::RULE, Basis::Specs, spec_form::judge),
];

pub use cycle::RULE as CYCLE;

/// The project, and the verdict on each of its files.
pub struct Survey<'a> {
    pub project: &'a Project,
    pub verdicts: &'a [Verdict<'a>],
}

impl<'a> Survey<'a> {
    pub fn crossings(&self) -> impl Iterator<Item = &'a Crossing<'a>> + use<'a> {
        self.verdicts.iter().flat_map(|verdict| &verdict.crossings)
    }

    pub fn findings(&self, bases: &[Basis]) -> Vec<Finding> {
        let rules = RULES.par_iter().filter(|(_, basis, _)| bases.contains(basis));
        rules.flat_map_iter(|(.., judge)| judge(self)).collect()
    }
}
