//! What saving the draft asks of the specs that are already there.

use std::collections::BTreeSet;

use super::Subject;
use crate::spec::Kind;
use crate::{path, text};

/// Fewer users are no trouble to declare, whatever their share.
const MIN_USERS_TO_SHARE: usize = 3;

pub fn remarks(subject: &Subject<'_>) -> Vec<String> {
    let Subject { project, spec, folder, .. } = subject;
    let saved = project.catalog().with(spec.clone());
    let mut undeclaring = BTreeSet::new();
    for file in subject.incoming.iter().map(|used| used.file.path()) {
        let owner = project.owner(file).filter(|owner| !owner.surrounds(spec));
        let mut declaring = project.declaring_specs(file);
        if let Some(owner) = owner.filter(|owner| owner.dependencies.is_some())
            && !declaring.any(|declaring| saved.declares(&declaring.path, spec))
        {
            undeclaring.insert(&*owner.path);
        }
    }
    let mut remarks = Vec::new();
    if !undeclaring.is_empty() {
        remarks.push(format!(
            "These specs must now declare {} under `## dependencies`: {}.",
            spec.name,
            text::list(&undeclaring, usize::MAX)
        ));
    }

    let is_apart =
        |other: &&str| !path::is_inside(other, folder) && !path::is_inside(folder, other);
    let concepts = project.catalog().of_kind(Kind::Concept).map(|concept| concept.folder());
    let units = concepts.chain(subject.layout.modules.keys().copied()).filter(is_apart);
    let units: BTreeSet<&str> = units.map(|unit| subject.unit(unit)).collect();
    let users = subject.incoming.iter().map(|used| subject.unit(used.from));
    let users: BTreeSet<&str> = users.filter(|user| units.contains(user)).collect();
    if users.len() >= MIN_USERS_TO_SHARE && users.len() * 2 > units.len() {
        remarks.push(format!(
            "{} of the {} other modules use it. If it is meant for all, as a logger is, add a \
             `## shared` section that says why, and none of them has to declare it.",
            users.len(),
            units.len()
        ));
    }
    remarks
}
