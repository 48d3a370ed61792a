//! The rules on one file's code. To add one, write its module and list it in [`RULES`].

mod attributes;
mod foreign_data;
mod imports;
mod migrations;

use super::owns::DataUse;
use super::{Finding, Rule};
use crate::graph::Crossing;
use crate::project::Project;

pub use attributes::move_to_uses;
pub use foreign_data::RULE as FOREIGN_DATA;
pub use imports::{REACH_IN, finding as judge_import, takes_all_of_mixed_package};
pub use migrations::spare_owned_packages;

type Judge = fn(&FileContext<'_>) -> Vec<Finding>;

/// Rules that exclude one another share a judge.
pub const RULES: &[(&[Rule], Judge)] = &[
    (&[imports::REACH_IN, imports::UNDECLARED_DEPENDENCY], imports::judge),
    (&[foreign_data::RULE], foreign_data::judge),
];

/// What one version of a file takes from other concepts.
pub struct FileContext<'a> {
    pub project: &'a Project,
    pub path: &'a str,
    pub crossings: &'a [Crossing<'a>],
    pub data_uses: &'a [DataUse],
}
