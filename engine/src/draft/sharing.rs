//! Which modules are meant for all, as a logger is.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::survey::{Subject, Survey};
use crate::path;

pub const REASON: &str = "Most modules use it, and it depends on none of them.";

/// Fewer users are no trouble to declare, whatever their share.
const MIN_USERS_TO_SUGGEST: usize = 3;
const MIN_USERS_TO_SHARE: usize = 5;

/// Those that most use, and that use only others of their kind. A new user can then close no ring.
pub fn shared<'a>(survey: &Survey<'a>, subjects: &[Subject<'a>]) -> BTreeSet<&'a str> {
    let is_common = |it: &&Subject<'a>| usage(it).is_some_and(|it| it.0 >= MIN_USERS_TO_SHARE);
    let mut pending = Vec::from_iter(subjects.iter().filter(is_common));
    let mut shared = BTreeSet::new();
    loop {
        let is_free = |unit: &str| {
            !survey.units.contains(unit)
                || shared.contains(unit)
                || survey.concept(unit).is_some_and(|concept| concept.is_shared)
        };
        let is_leaf = |subject: &mut &Subject<'a>| {
            subject.outgoing.iter().all(|used| is_free(survey.unit(used.to, subject.folder)))
        };
        let leaves = Vec::from_iter(pending.extract_if(.., is_leaf).map(|it| it.folder));
        if leaves.is_empty() {
            return shared;
        }
        shared.extend(leaves);
    }
}

pub fn remark(subject: &Subject<'_>) -> Option<String> {
    let (users, others) = usage(subject)?;
    Some(format!(
        "{users} of the {others} other modules use it. If it is meant for all, as a logger is, add a \
         `## shared` section that says why, and none of them has to declare it."
    ))
}

/// How many modules use it, and how many there are in their part of the tree. It is `None` unless
/// most of them do.
fn usage(subject: &Subject<'_>) -> Option<(usize, usize)> {
    let Subject { survey, folder, .. } = *subject;
    let is_apart = |unit: &&str| !path::is_inside(unit, folder) && !path::is_inside(folder, unit);
    let users = subject.incoming.iter().map(|used| used.from).dedup();
    let users = users.map(|from| survey.unit(from, folder)).filter(is_apart);
    let users = BTreeSet::from_iter(users.filter(|user| survey.units.contains(user)));
    if users.len() < MIN_USERS_TO_SUGGEST {
        return None;
    }
    let holds_all = |top: &&str| users.iter().all(|user| path::is_inside(user, top));
    let top = path::upwards(folder).find(holds_all)?;
    let others = survey.units.range(top..).take_while(|unit| unit.starts_with(top)).copied();
    let others = others.filter(|unit| path::is_inside(unit, top) && is_apart(unit));
    let others = others.take(users.len() * 2).count();
    (users.len() * 2 > others).then_some((users.len(), others))
}
