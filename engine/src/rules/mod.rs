//! The rules, written once for the hooks and the commands.

mod code;
mod compare;
mod coupling;
mod crossing;
mod finding;
mod names;
mod namesakes;
mod owns;
mod permission;
pub mod specs;
mod verdict;

pub(crate) use code::REACH_IN;
pub use compare::{added, cancel, cancel_renamed, cancel_same, cancel_unchanged};
pub use crossing::{Crossing, Links};
pub use finding::{Finding, Rule, Severity, Unjudged};
pub(crate) use owns::foreign_strings;
pub use permission::{Permission, permission};
pub use verdict::{Verdict, judge_file, judge_text};
pub(crate) use verdict::{is_loaded, load, load_key};

pub fn all() -> impl Iterator<Item = Rule> {
    let on_code = code::RULES.iter().flat_map(|(rules, _)| *rules);
    on_code.chain(specs::RULES.iter().map(|(rule, ..)| rule)).copied()
}
