//! Telling that a change leaves the findings as they are, as most keystrokes do.

use std::sync::Arc;

use super::affected::{digest_without, has_same_interface, has_same_private_part};
use crate::project::Project;
use crate::spec::{Kind, Spec};
use crate::surface::{self, Status};
use crate::tree::{File, FileChange};
use crate::{lang, path, rules};

/// If only the bodies of functions and the prose of specs differ, and no import or finding has moved:
/// which specs may have other findings all the same. No other file has. `None` after any other change.
///
/// It costs the files that differ.
pub fn specs_reached_by_bodies<'p>(
    before: &'p Project,
    after: &'p Project,
) -> Option<impl Fn(&str) -> bool + use<'p>> {
    let changes = after.tree.changes_since(&before.tree);
    let has_same_settings = Arc::ptr_eq(&before.config.policy, &after.config.policy)
        && Arc::ptr_eq(&before.baseline, &after.baseline);
    if !has_same_settings || changes.has_links || !changes.inputs.is_empty() {
        return None;
    }
    let mut sources = Vec::new();
    for FileChange { path, before: old, after: new } in changes.files {
        let (old, new) = ((before, old?), (after, new?));
        let is_same = match path::name(path) {
            name if Kind::of(name).is_some() => differs_only_in_prose(old, new),
            name if lang::is_manifest(name) || lang::is_json(path) => false,
            _ => !lang::is_source(path) || differs_only_in_bodies(old, new),
        };
        is_same.then_some(())?;
        sources.extend(lang::is_source(path).then_some(new.1));
    }
    // An action that is not defined may be inherited, which a call in any body shows.
    let lacks_action = |project: &Project, spec: &Spec| {
        surface::statuses(project, spec).iter().any(|status| *status != Status::Defined)
    };
    let uses = move |file: &'p File, spec: &Spec| {
        after.owner(file.path()).is_some_and(|owner| owner.path == spec.path)
            || rules::crossings_of(after, file).iter().any(|it| it.to.path == spec.path)
    };
    Some(move |path: &str| {
        after.spec_at(path).is_some_and(|spec| {
            sources.iter().any(|file| uses(file, spec))
                && [before, after].iter().any(|project| lacks_action(project, spec))
        })
    })
}

type Version<'p> = (&'p Project, &'p File);

fn differs_only_in_bodies(old: Version<'_>, new: Version<'_>) -> bool {
    let [old_imports, new_imports] = [old, new].map(|(it, file)| lang::imports(&it.tree, file));
    old_imports == new_imports
        && has_same_interface(old, new)
        && has_same_private_part(old, new)
        && {
            let [was, is] = [old, new].map(|(project, file)| rules::judge_code(project, file));
            (was.findings, was.links) == (is.findings, is.links)
        }
}

fn differs_only_in_prose(old: Version<'_>, new: Version<'_>) -> bool {
    let [was, is] = [old, new].map(|(project, file)| {
        let spec = Spec::of(&project.tree, file);
        let lines = spec.sections.iter().flat_map(|section| {
            std::iter::once(section.line).chain(section.numbered_lines().map(|(_, line)| line))
        });
        (
            digest_without(spec, &[]),
            Vec::from_iter(lines),
            &spec.problem,
            rules::judge_file(project, file).findings,
        )
    });
    was == is
}
