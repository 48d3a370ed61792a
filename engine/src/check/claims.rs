//! Which project rule a baseline entry was recorded under. The entry does not say, since a rule has
//! no name that lasts, so this goes by the rules that forbid its importer and its target.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pairing::INDIRECT;
use crate::lang::{self, PACKAGE_PREFIX, Package};
use crate::policy::{Binding, Constraint, Policy, Rule, Stance};
use crate::project::baseline::{Entry, Key};
use crate::rules::Finding;
use crate::rules::project::FORBIDDEN_IMPORT;

/// The line of a rule in `wyx.toml`, or `None` for any rule.
pub type Claim = Option<u32>;

/// The rules that some entries are held to, by each entry's line.
#[derive(Default)]
pub struct Claims(FxHashMap<u32, SmallVec<[Claim; 2]>>);

impl Claims {
    /// Equal entries are adjacent in `entries`, and each rule gets one of them. Those that are left
    /// over may be of a rule whose pattern has followed a move, so they are held to none.
    pub fn of(policy: &Policy, entries: &[&Entry]) -> Claims {
        let mut claims = FxHashMap::default();
        for equal in entries.chunk_by(|a, b| a.key() == b.key()) {
            let rules = claimants(policy, &equal[0].key());
            let share = if equal.len() < rules.len() { rules.len() } else { 1 };
            for (entry, rules) in equal.iter().zip(rules.chunks(share)) {
                claims.insert(entry.line, rules.iter().map(|it| Some(it.origin.line)).collect());
            }
        }
        Claims(claims)
    }

    pub fn on(&self, entry: &Entry) -> &[Claim] {
        self.0.get(&entry.line).map_or(&[None], |claims| claims)
    }

    /// Those of the entries that may excuse `finding`, the closer one first.
    pub fn serving(finding: &Finding) -> [Claim; 2] {
        let origin = finding.origin.as_ref().filter(|_| finding.breaks_project_rule());
        [origin.map(|it| it.line), None]
    }
}

/// The rules that forbid what `key` lists. Its files need not exist any more.
pub fn claimants<'p>(policy: &'p Policy, key: &Key<'_>) -> Vec<&'p Rule> {
    let language = lang::of(key.importer).filter(|_| key.rule == FORBIDDEN_IMPORT.name);
    let Some(language) = language else { return Vec::new() };
    let package = key.target.strip_prefix(PACKAGE_PREFIX).map(|it| Package::named(language, it));
    let importer = policy.locate(key.importer);
    let target = match lang::of(key.target) {
        Some(_) => policy.locate(key.target),
        None => policy.locate_folder(key.target),
    };
    let forbids = |rule: &&'p Rule| {
        let Some(binding) = rule.binding(&importer).filter(Binding::is_limiting) else {
            return false;
        };
        let excuses = rule.exceptions_of(&importer);
        match &package {
            Some(package) => {
                rule.forbidden_part(package).is_some()
                    && !excuses.iter().any(|it| it.covers_package(package))
            }
            None => {
                matches!(binding.stance(&target), Stance::Forbidden(_))
                    && !excuses.iter().any(|it| it.covers(&target))
            }
        }
    };
    let rules = policy.rules().iter().filter(|rule| rule.constraint != Constraint::Acyclic);
    rules.filter(|rule| rule.is_indirect || key.name != INDIRECT).filter(forbids).collect()
}
