//! The concepts that a spec's code may newly use.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::Loosening;
use super::specs::Revision;
use crate::path;
use crate::project::Project;
use crate::rules::permission;
use crate::spec::{Dependency, Kind, Spec};

pub fn loosenings(revision: &Revision<'_>) -> Vec<Loosening> {
    let Revision { before, after, old, new, .. } = *revision;
    let had_section = old.is_some_and(|old| old.dependencies.is_some());
    if new.kind == Kind::Concept && had_section && new.dependencies.is_none() {
        let what = "now has no `dependencies`, so it may import any concept";
        return vec![revision.about("depend", what.into())];
    }
    let catalog = after.catalog();
    let named_before = old.map(|old| catalog.declared_by(old)).unwrap_or_default();
    let declared_before = old.map(|old| before.catalog().declared_by(old)).unwrap_or_default();
    let mut found = Vec::new();
    let declared = catalog.declared_by(new);
    for concept in &declared {
        let was_declared = match revision.earlier(concept) {
            Some(earlier) => declared_before.iter().any(|it| it.path == earlier.path),
            // The entry was there, and only the concept's spec is new.
            None => named_before.iter().any(|it| it.path == concept.path),
        };
        // A pipeline without an owner is not judged, but agents are told its `data boundary`.
        let is_told =
            new.kind == Kind::Pipeline && old.is_some() && after.owner(&new.path).is_none();
        if !was_declared && (is_told || is_newly_allowed(revision, concept)) {
            let what = format!("now declares {}", concept.name);
            let declares = |entry: &&Dependency| {
                catalog.named_by(entry, &new.path).concepts.iter().any(|it| it.path == concept.path)
            };
            found.push(match new.dependencies.iter().flatten().find(declares) {
                Some(entry) => revision.at(entry.line, what),
                None => revision.about(&concept.name, what),
            });
        }
    }
    for concept in formerly_banned(revision) {
        let is_reported = declared.iter().any(|it| it.path == concept.path) && !found.is_empty();
        if !is_reported && is_newly_allowed(revision, concept) {
            let what = format!("no longer forbids {}, so that may be imported", concept.name);
            found.push(revision.about(&concept.name, what));
        }
    }
    found
}

/// The concepts that the old spec banned, as they are now.
fn formerly_banned<'p>(revision: &Revision<'p>) -> Vec<&'p Spec> {
    let Some(old) = revision.old.filter(|old| !old.bans.is_empty()) else { return Vec::new() };
    let new_paths: HashMap<&str, &str> =
        revision.moved.iter().map(|(new, old)| (&*old.path, *new)).collect();
    let banned = old.bans.iter().flat_map(|it| revision.before.catalog().banned_by(it, &old.path));
    let paths = banned.map(|it| new_paths.get(&*it.path).copied().unwrap_or(&it.path)).unique();
    paths.filter_map(|path| revision.after.spec_at(path)).map(|spec| &**spec).collect()
}

/// Whether the spec's code may use `concept`, or one nested in it, and could not before.
fn is_newly_allowed(revision: &Revision<'_>, concept: &Spec) -> bool {
    let Revision { before, after, new, .. } = *revision;
    let file = path::join(new.folder(), "_");
    let former_file = revision.former_path(&file);
    let was_allowed = |concept: &Spec| {
        if let Some(earlier) = revision.earlier(concept) {
            return permission(before, &former_file, earlier).is_some();
        }
        let was_judged = before.owner(&former_file).is_some_and(|it| it.dependencies.is_some());
        let had_code = before.module_code(concept.folder()).next().is_some();
        match before.owner_of_folder(concept.folder()) {
            Some(owner) => permission(before, &former_file, owner).is_some(),
            None => had_code || !was_judged || concept.is_shared,
        }
    };
    within(after, concept).any(|it| permission(after, &file, it).is_some() && !was_allowed(it))
}

/// The concept, and those nested in it.
fn within<'p>(project: &'p Project, concept: &Spec) -> impl Iterator<Item = &'p Arc<Spec>> {
    let prefix = concept.path.trim_end_matches(Kind::Concept.file_name());
    let specs = project.catalog().specs();
    let from_prefix = &specs[specs.partition_point(|spec| *spec.path < *prefix)..];
    let below = from_prefix.iter().take_while(move |spec| spec.path.starts_with(prefix));
    below.filter(|spec| spec.kind == Kind::Concept)
}
