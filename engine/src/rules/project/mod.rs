//! Applying project rules: those of `wyx.toml`, and those that specs give on paths and packages.

mod chains;
mod dead_rule;
mod focus;
mod from_specs;
mod harmless;
mod imports;
mod links;
mod reach;
mod rings;
mod stale_except;

pub use dead_rule::{RULE as DEAD_RULE, is_live};
pub use focus::Focus;
pub(super) use from_specs::mistakes as mistakes_in_spec;
pub(super) use imports::judge as judge_imports;
pub(crate) use reach::Reach;

use rustc_hash::FxHashSet;

use super::{Finding, Rule};
use crate::graph::Network;
use crate::lang::{self, Import, Package};
use crate::policy::{self, Policy};
use crate::project::Project;
use crate::tree::File;

pub const FORBIDDEN_IMPORT: Rule = Rule {
    name: "forbidden-import",
    summary: "An import that a rule in wyx.toml or a ban in a spec forbids.",
};

/// That of `wyx.toml`, and then that of the specs. The second walks the tree.
pub fn policies(project: &Project) -> [&Policy; 2] {
    [&project.config.policy, from_specs::policy(project)]
}

/// The rules of `here` that `there` lacks, each with its policy.
pub fn only_in<'p>(
    here: &'p Project,
    there: &'p Project,
) -> impl Iterator<Item = (&'p Policy, &'p policy::Rule)> {
    let pairs =
        policies(here).into_iter().zip(policies(there)).filter(|(ours, theirs)| ours != theirs);
    pairs.flat_map(|(ours, theirs)| {
        let known: FxHashSet<u64> = theirs.rules().iter().map(|rule| rule.digest).collect();
        ours.rules()
            .iter()
            .filter(move |rule| !known.contains(&rule.digest))
            .map(move |rule| (ours, rule))
    })
}

/// Whether a rule that is not `indirect` could have a say in the verdict on `file`.
pub fn may_concern(project: &Project, policy: &Policy, rule: &policy::Rule, file: &File) -> bool {
    let Some(language) = lang::of(file.path()) else {
        return lang::is_source(file.path()) && !rule.exceptions.is_empty();
    };
    // Such a rule covers every file, and few of them import the package.
    let bans_packages_everywhere = rule.bans_packages_everywhere && rule.exceptions.is_empty();
    let is_forbidden = |import: &Import| {
        let packages = Package::all_of(language, import, &Vec::from_iter(import.names()), true);
        packages.iter().any(|(package, _)| rule.forbidden_part(package).is_some())
    };
    policy.rules_at(&policy.locate(file.path())).any(|it| it.digest == rule.digest)
        && (!bans_packages_everywhere
            || lang::imports(&project.tree, file).list.iter().any(is_forbidden))
}

/// Whether some rule of `wyx.toml` covers the file at `path`.
pub fn is_bound(project: &Project, path: &str) -> bool {
    is_bound_by(&project.config.policy, path, |_| true)
}

pub fn is_bound_as_test(project: &Project, path: &str) -> bool {
    is_bound_by(&project.config.policy, path, |rule| rule.covers_tests)
}

fn is_bound_by(policy: &Policy, path: &str, counts: fn(&policy::Rule) -> bool) -> bool {
    let location = policy.locate(path);
    policy.rules_at(&location).any(|rule| counts(rule) && rule.binding(&location).is_some())
}

/// What takes more than one file to tell, as far as it is in `focus`. `network` has every file's links.
pub fn judge_network(project: &Project, network: &Network<'_>, focus: &Focus) -> Vec<Finding> {
    let policy = &project.config.policy;
    let mut findings = chains::judge(project, policy, network, focus);
    findings.extend(rings::judge(policy, network, focus));
    findings.extend(stale_except::judge(policy, network, focus));
    findings
}

/// The patterns of the rules in `focus` that match no file.
pub fn judge_patterns(project: &Project, focus: &Focus) -> Vec<Finding> {
    let rules = policies(project).into_iter().flat_map(Policy::rules);
    rules
        .filter(|rule| focus.has_patterns_of(rule))
        .flat_map(|it| dead_rule::judge(project, it))
        .collect()
}
