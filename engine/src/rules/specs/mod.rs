//! The rules on the specs themselves. To add one, write its module and list it in [`ON_ONE_SPEC`]
//! or [`ON_ALL_FILES`].

pub mod cycle;
mod missing_sync_file;
mod spec_form;
pub mod stale_exception;
mod sync_graph;
mod undeclared_action;
mod unknown_action;
mod unknown_concept;
mod unmatched_action;
mod unused_dependency;

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

pub use missing_sync_file::files_of_sync;
pub use unknown_action::means_action;

use super::{Finding, Rule, Verdict};
use crate::graph::Crossing;
use crate::project::Project;
use crate::spec::Spec;

type SpecJudge = fn(&Project, &Spec) -> Vec<Finding>;
type ProjectJudge = fn(&ProjectContext<'_>) -> Vec<Finding>;

/// These judge what one spec says.
const ON_ONE_SPEC: &[(Rule, SpecJudge)] = &[
    (unknown_action::RULE, unknown_action::judge),
    (missing_sync_file::RULE, missing_sync_file::judge),
    (unknown_concept::RULE, unknown_concept::judge),
    (sync_graph::RULE, sync_graph::judge),
    (spec_form::RULE, spec_form::judge),
];

/// These judge how all the code fits the specs. One that can be `medium` or above must also be
/// applied in `check::difference`, so that hooks report it.
const ON_ALL_FILES: &[(Rule, ProjectJudge)] = &[
    (cycle::RULE, cycle::judge),
    (stale_exception::RULE, stale_exception::judge),
    (undeclared_action::RULE, undeclared_action::judge),
    (unmatched_action::RULE, unmatched_action::judge),
    (unused_dependency::RULE, unused_dependency::judge),
    (spec_form::RULE, spec_form::misnamed_files),
];

pub(super) fn all() -> impl Iterator<Item = Rule> {
    ON_ONE_SPEC
        .iter()
        .map(|(rule, _)| *rule)
        .chain(ON_ALL_FILES.iter().map(|(rule, _)| *rule))
        .unique()
}

pub(super) fn judge(project: &Project, spec: &Spec) -> Vec<Finding> {
    let rules = ON_ONE_SPEC.iter().filter(|_| spec.problem.is_none());
    rules.flat_map(|(_, judge)| judge(project, spec)).collect()
}

/// The project, and the verdict on each of its files.
pub struct ProjectContext<'a> {
    pub project: &'a Project,
    pub verdicts: &'a [Verdict<'a>],
    /// The one file whose findings are wanted. The verdicts are then only those of its concept's
    /// files and of their importers, which is too little for cycles.
    pub only: Option<&'a str>,
}

impl<'a> ProjectContext<'a> {
    pub fn crossings(&self) -> impl Iterator<Item = &'a Crossing<'a>> + use<'a> {
        self.verdicts.iter().flat_map(|verdict| &verdict.crossings)
    }

    fn specs(&self) -> &'a [Arc<Spec>] {
        match self.only {
            Some(path) => self.project.spec_at(path).map_or(&[], std::slice::from_ref),
            None => self.project.catalog().specs(),
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        if let Some(path) = self.only {
            let rules = ON_ALL_FILES.iter().filter(|(rule, _)| *rule != cycle::RULE);
            return rules.flat_map(|(_, judge)| judge(self)).filter(|it| it.file == path).collect();
        }
        ON_ALL_FILES.par_iter().flat_map_iter(|(_, judge)| judge(self)).collect()
    }
}
