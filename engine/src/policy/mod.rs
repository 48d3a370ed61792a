//! Project rules: what `[[rule]]` in `wyx.toml` says of the whole tree, and what a spec's bans on
//! paths and packages become.

mod binding;
mod glob;
mod matcher;
mod pattern;
mod rule;
mod severity;
mod strictness;
mod table;
mod wording;

pub use binding::{Binding, Stance};
pub use matcher::Location;
pub use pattern::{Pattern, expand};
pub use rule::{Constraint, Exception, Excuse, List, Origin, Rule};
pub use severity::Severity;
pub use table::{MAX_PATTERNS, MAX_RULES, RuleTable};

use itertools::Itertools;

use crate::lang::Package;
use crate::tree::digest_of;
use matcher::{Endings, Matcher};

#[derive(Default)]
pub struct Policy {
    rules: Vec<Rule>,
    matcher: Matcher,
    endings: Endings,
    /// For each list of patterns, the position of its rule.
    owners: Vec<usize>,
    /// The packages that patterns name, sorted.
    packages: Vec<String>,
    /// One of them starts with a wildcard.
    has_wild_package: bool,
    pub digest: u64,
    pub has_indirect_rules: bool,
    pub covers_tests: bool,
    pub has_chains: bool,
    pub has_packages: bool,
}

impl Policy {
    pub fn new(mut rules: Vec<Rule>) -> Policy {
        let (mut matcher, mut owners) = (Matcher::default(), Vec::new());
        for (position, rule) in rules.iter_mut().enumerate() {
            rule.seal();
            for list in rule.all_lists_mut() {
                list.id = owners.len() as u32;
                owners.push(position);
                matcher.insert(list);
            }
        }
        let names = rules.iter().flat_map(Rule::patterns).flat_map(Pattern::package_names);
        let packages = Vec::from_iter(names.cloned().sorted().dedup());
        Policy {
            digest: digest_of(Vec::from_iter(rules.iter().map(|it| (it.digest, &it.origin)))),
            has_wild_package: packages.iter().any(|name| name.starts_with(['*', '?', '['])),
            packages,
            has_indirect_rules: rules.iter().any(|rule| rule.is_indirect),
            covers_tests: rules.iter().any(|rule| rule.covers_tests),
            has_chains: rules.iter().any(Rule::follows_chains),
            has_packages: rules.iter().any(|rule| rule.has_packages),
            endings: Endings::of(rules.iter().flat_map(Rule::patterns)),
            rules,
            matcher,
            owners,
        }
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Whether some `pkg:` could name an import with this specifier, if that leads into the project.
    pub fn may_name_own(&self, specifier: &str) -> bool {
        let first = specifier.trim_start_matches(':').bytes().next();
        let from =
            &self.packages[self.packages.partition_point(|name| name.bytes().next() < first)..];
        let mut alike = from.iter().take_while(|name| name.bytes().next() == first);
        self.has_wild_package || alike.any(|name| Package::may_start_alike(specifier, name))
    }

    /// Whether some pattern could match the file at `path` itself, and not only a folder above it.
    pub fn may_pick_out(&self, path: &str) -> bool {
        self.endings.may_match(path)
    }

    /// Matches the file at `path` against every pattern at once. It need not exist.
    pub fn locate<'a>(&'a self, path: &'a str) -> Location<'a> {
        self.matcher.locate(path, true)
    }

    /// The same for a package that is imported as a whole.
    pub fn locate_folder<'a>(&'a self, path: &'a str) -> Location<'a> {
        self.matcher.locate(path, false)
    }

    /// The rules with a pattern that matches there.
    pub fn rules_at<'a>(&'a self, location: &Location<'a>) -> impl Iterator<Item = &'a Rule> {
        let positions = location.hits.iter().map(|hit| self.owners[hit.list as usize]);
        positions.dedup().map(|position| &self.rules[position])
    }

    /// The rules that limit what the file may import, among those that are wanted.
    pub fn bindings<'a>(
        &'a self,
        file: &Location<'a>,
        is_wanted: impl Fn(&Rule) -> bool,
    ) -> impl Iterator<Item = Binding<'a>> {
        let rules = self.rules_at(file).filter(move |rule| is_wanted(rule));
        rules.filter_map(|rule| rule.binding(file)).filter(Binding::is_limiting)
    }
}

impl PartialEq for Policy {
    fn eq(&self, other: &Policy) -> bool {
        self.digest == other.digest
    }
}

impl Eq for Policy {}

impl std::fmt::Debug for Policy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Policy({:x})", self.digest)
    }
}
