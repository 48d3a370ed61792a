//! The rules, written once for the hooks and the commands.

mod advice;
mod code;
pub mod coupling;
mod diagnostic;
mod finding;
pub mod owns;
mod permission;
pub mod project;
pub mod specs;
mod unjudged;
mod verdict;

pub use crate::policy::Severity;
pub(crate) use advice::import_instead;
pub(crate) use code::{FOREIGN_DATA, REACH_IN, judge_import};
pub use diagnostic::{Diagnostic, file_of, headline};
pub use finding::{Breach, Cause, ConceptRef, Dependency, Excuse, Finding, Hop, Rule, sort};
pub use permission::{Ban, Permission, ban, permission};
pub use unjudged::{Unjudged, UnjudgedKind};
pub use verdict::{
    Verdict, crossings_of, is_judged, judge_code, judge_file, may_be_judged, unjudged_in,
};

pub fn all() -> impl Iterator<Item = Rule> {
    code::RULES
        .iter()
        .flat_map(|(rules, _)| *rules)
        .copied()
        .chain([project::FORBIDDEN_IMPORT, project::DEAD_RULE])
        .chain(specs::all())
}
