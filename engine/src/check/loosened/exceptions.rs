//! What a concept newly shares, owns or excuses.

use itertools::Itertools;

use super::specs::Revision;
use super::surface::added;
use super::{Loosening, MAX_LISTED};
use crate::rules::coupling::{self, Subject};
use crate::rules::permission;
use crate::spec::{Dependency, Kind, Part, Spec, Status};
use crate::surface::Surface;
use crate::{path, text};

pub fn loosenings(revision: &Revision<'_>) -> Vec<Loosening> {
    let Revision { old, new, .. } = *revision;
    let mut found = Vec::new();
    if new.is_shared && old.is_some_and(|old| !old.is_shared) {
        let line = new.sections(Part::Shared).next().map_or(1, |section| section.line);
        found.push(revision.at(line, "now is shared, so any concept may use it".into()));
    }
    let owned_before = old.map_or(&[][..], |old| &old.owns);
    for owned in added(&new.owns, owned_before).filter(|_| !revision.is_carved_out) {
        let what = format!("now does not own `{}`, so others may use it", owned.text);
        found.push(revision.about(&owned.text, what));
    }
    for owned in added(owned_before, &new.owns) {
        let mut concepts = revision.before.catalog().of_kind(Kind::Concept);
        if let Some(other) = concepts.find(|it| it.owns.iter().any(|it| it.text == owned.text)) {
            let what = format!("now owns `{}`, which was data of {}", owned.text, other.name);
            found.push(revision.at(owned.line, what));
        }
    }
    let known = old.map_or(&[][..], |old| &old.couplings);
    for entry in &new.couplings {
        if known.iter().all(|it| (&it.text, it.status) != (&entry.text, entry.status)) {
            found.extend(of_coupling(revision, entry));
        }
    }
    found
}

fn of_coupling(revision: &Revision<'_>, entry: &Dependency) -> Option<Loosening> {
    let Revision { after, new, .. } = *revision;
    let catalog = after.catalog();
    let named = catalog.named_by(entry, &new.path).concepts.into_iter().map(|it| &**it);
    let by_path = coupling::named_path(after, new, entry).map(|(to, _)| to);
    let owners = catalog.of_kind(Kind::Concept).map(|it| &**it);
    let owners = owners.filter(|it| it.owns.iter().any(|it| entry.text.contains(&it.text)));
    let concepts = named.chain(by_path).chain(owners).filter(|to| !to.surrounds(new));
    let concepts = concepts.unique_by(|to| &to.path);
    let excused = concepts.flat_map(|to| newly_excused(revision, entry, to)).collect_vec();
    let (head, listed) = (&entry.head, text::list(&excused, MAX_LISTED));
    let effect = if entry.status == Some(Status::Keep) { "accepts any use of" } else { "excuses" };
    let what = format!("now lists {head} as a known coupling, which {effect} {listed}");
    (!excused.is_empty()).then(|| revision.at(entry.line, what))
}

/// The files and data of `to` that the entry excuses further than the old spec did.
fn newly_excused<'p>(revision: &Revision<'p>, entry: &Dependency, to: &'p Spec) -> Vec<&'p str> {
    let Revision { after, old, new, .. } = *revision;
    let is_new = |subject| {
        let then = old.and_then(|old| coupling::excuse(after, old, to, subject));
        coupling::covering(after, new, to, subject).any(|it| std::ptr::eq(it, entry))
            && coupling::excuse(after, new, to, subject) > then
    };
    // `keep` also takes a permitted import out of a cycle.
    let is_any_use_excused = entry.status == Some(Status::Keep)
        || permission(after, &path::join(new.folder(), "_"), to).is_none();
    let files = after.module_code(to.folder()).filter(|file| {
        is_new(Subject::Place(file.path()))
            && (is_any_use_excused || !Surface::of(after, to).holds(after, to, file))
    });
    let data = to.owns.iter().map(|owned| &*owned.text).filter(|it| is_new(Subject::Data(it)));
    files.map(|file| file.path()).chain(data).collect()
}
