//! Which findings are new.

use std::collections::HashMap;
use std::hash::Hash;

use super::{Finding, Severity};
use crate::tree::Tree;

/// The findings of `new` less those of `old`, counted by key: moving code adds none, a copy adds one.
pub fn added(mut new: Vec<Finding>, mut old: Vec<Finding>) -> Vec<Finding> {
    cancel_same(&mut new, &mut old);
    new
}

/// Takes the findings that both lists have out of both. The closest pairs go first, so that what
/// is left points at the line that is really new.
pub fn cancel_same(new: &mut Vec<Finding>, old: &mut Vec<Finding>) {
    // A type-only import that becomes a real one is new. The other way round it is not.
    let identity = |finding: &Finding| (finding.key_text(), finding.severity == Severity::Low);
    cancel(new, old, |finding| Some((identity(finding), finding.evidence, finding.file.clone())));
    cancel(new, old, |finding| Some((identity(finding), finding.file.clone())));
    cancel(new, old, |finding| Some((identity(finding), finding.evidence)));
    cancel(new, old, |finding| Some(identity(finding)));
}

/// Leaves only what differs between two snapshots.
pub fn cancel_unchanged(
    (after, new): (&Tree, &mut Vec<Finding>),
    (before, old): (&Tree, &mut Vec<Finding>),
) {
    cancel_same(new, old);
    cancel_renamed(new, old, |target| after.holds(target) != before.holds(target));
}

/// An import that follows its target to a new name is the same finding.
pub fn cancel_renamed(
    new: &mut Vec<Finding>,
    old: &mut Vec<Finding>,
    has_come_or_gone: impl Fn(&str) -> bool,
) {
    cancel(new, old, |finding| {
        let target = finding.target.as_deref().filter(|_| !finding.is_about_data())?;
        has_come_or_gone(target)
            .then(|| (finding.rule.clone(), finding.from.clone(), finding.to.clone()))
    });
}

/// Takes out pairs of a new and an old finding for which `key` gives the same.
pub fn cancel<K: Hash + Eq>(
    new: &mut Vec<Finding>,
    old: &mut Vec<Finding>,
    key: impl Fn(&Finding) -> Option<K>,
) {
    if new.is_empty() || old.is_empty() {
        return;
    }
    let mut waiting: HashMap<K, Vec<usize>> = HashMap::new();
    for (index, key) in
        old.iter().enumerate().filter_map(|(index, finding)| Some((index, key(finding)?)))
    {
        waiting.entry(key).or_default().push(index);
    }
    let mut is_paired = vec![false; old.len()];
    new.retain(|finding| {
        let partner = key(finding).and_then(|key| waiting.get_mut(&key)?.pop());
        partner.inspect(|index| is_paired[*index] = true).is_none()
    });
    let mut is_paired = is_paired.into_iter();
    old.retain(|_| is_paired.next() == Some(false));
}
