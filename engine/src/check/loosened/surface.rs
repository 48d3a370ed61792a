//! The files that a concept newly opens to others.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::specs::Revision;
use super::{Loosening, MAX_LISTED};
use crate::check::{judged_files, map_files};
use crate::graph::Crossing;
use crate::project::Project;
use crate::rules::{self, Cause, Severity};
use crate::spec::{Item, Spec};
use crate::surface::{self, Surface};
use crate::tree::File;
use crate::{path, text};

/// What is public now that the old spec's `public files` left out.
pub fn of_stated(revision: &Revision<'_>) -> Vec<Loosening> {
    let Revision { after, new, .. } = *revision;
    let Some(old) = revision.old.filter(|old| old.public_files.is_some()) else {
        return Vec::new();
    };
    let is_opened = |path: &str| {
        (new.public_files.is_none() || new.lists_as_public(path))
            && !old.lists_as_public(&revision.former_path(path))
    };
    let code = after.module_code(new.folder()).map(File::path);
    let mut files = code.filter(|path| is_opened(path)).collect_vec();
    if revision.is_carved_out {
        let listed = text::list(&files, MAX_LISTED);
        let what = format!("now opens {listed}, which {} kept internal", old.name);
        let line = new.public_files.iter().flatten().find(|glob| covers_any(new, glob, &files));
        let line = line.map_or(1, |glob| glob.line);
        return Vec::from_iter((!files.is_empty()).then(|| revision.at(line, what)));
    }
    // A glob also holds for files that do not exist yet, for which its own text stands in.
    let opens =
        |glob: &Item| is_opened(&path::join(new.folder(), glob.text.trim_start_matches('!')));
    let Some(globs) = &new.public_files else {
        let is_looser = !files.is_empty() || is_opened(&path::join(new.folder(), "_/_"));
        let what = "now has no `public files`, so no file is stated to be internal";
        return Vec::from_iter(is_looser.then(|| revision.about("public", what.into())));
    };
    let old_globs = old.public_files.as_deref().unwrap_or_default();
    let mut found = Vec::new();
    for glob in added(old_globs, globs).filter(|glob| !glob.text.starts_with('!')) {
        if opens(glob) || covers_any(new, glob, &files) {
            found.push(revision.at(glob.line, format!("now makes `{}` public", glob.text)));
            files.retain(|file| !new.glob_covers(&glob.text, file));
        }
    }
    let exceptions = added(globs, old_globs).filter(|glob| glob.text.starts_with('!'));
    for glob in exceptions.chain(added(&new.internal_files, &old.internal_files)) {
        let shown = glob.text.trim_start_matches('!').trim_start_matches("**/");
        if opens(glob) || covers_any(new, glob, &files) {
            let what = format!("now makes `{shown}` public, which it kept internal");
            found.push(revision.about(shown, what));
            files.retain(|file| !new.glob_covers(glob.text.trim_start_matches('!'), file));
        }
    }
    if let Some(first) = files.first() {
        let what = format!("now makes {} public", text::list(&files, MAX_LISTED));
        found.push(revision.about(path::name(first), what));
    }
    found
}

fn covers_any(spec: &Spec, glob: &Item, files: &[&str]) -> bool {
    files.iter().any(|file| spec.glob_covers(glob.text.trim_start_matches('!'), file))
}

/// The items of `new` that `old` lacks.
pub fn added<'s>(old: &'s [Item], new: &'s [Item]) -> impl Iterator<Item = &'s Item> {
    new.iter().filter(|item| old.iter().all(|known| known.text != item.text))
}

/// An inferred surface grows with each new action, so only growth that hides a finding counts.
pub fn of_inferred<'p>(after: &'p Project, revisions: &[Revision<'p>]) -> Vec<Loosening> {
    // For each opened file, its revision's index and the spec that kept it internal.
    let mut opened: HashMap<&str, (usize, &Spec)> = HashMap::new();
    for (index, Revision { old, new, .. }) in revisions.iter().enumerate() {
        let Some(old) = old.filter(|old| may_open(old, new)) else { continue };
        let (then, now) = (Surface::of(after, old), Surface::of(after, new));
        let files = surface::parsed_files(after, new);
        let files = files.filter(|it| !then.holds(after, old, it) && now.holds(after, new, it));
        opened.extend(files.map(|file| (file.path(), (index, old))));
    }
    if opened.is_empty() {
        return Vec::new();
    }
    let hidden = |crossing: Crossing<'p>| {
        let (index, to) = *opened.get(crossing.place.path())?;
        let finding = rules::judge_import(after, &Crossing { to, ..crossing })?;
        let is_hidden =
            finding.cause == Cause::OutsideInferredSurface && finding.severity > Severity::Low;
        is_hidden.then_some((index, finding))
    };
    let hidden_in = |file: &'p File| {
        rules::crossings_of(after, file).into_iter().filter_map(hidden).collect_vec()
    };
    let mut by_revision: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (index, finding) in map_files(&judged_files(after), hidden_in).into_iter().flatten() {
        by_revision.entry(index).or_default().push(finding);
    }
    let describe = |(index, findings): (usize, Vec<rules::Finding>)| {
        let files = findings.iter().filter_map(|it| it.target.as_deref()).unique();
        let importers = findings.iter().map(|it| &it.file).unique();
        let (files, importers) = (text::list(files, MAX_LISTED), text::list(importers, MAX_LISTED));
        let what = format!("now opens {files}, so that {importers} may reach in");
        revisions[index].about(findings[0].names.first().map_or("", |name| name), what)
    };
    by_revision.into_iter().map(describe).collect()
}

/// This spares most edits of a spec the parse of its code.
fn may_open(old: &Spec, new: &Spec) -> bool {
    let are_same = old.actions.iter().map(|it| &it.text).eq(new.actions.iter().map(|it| &it.text));
    old.public_files.is_none()
        && !old.actions.is_empty()
        && old.surrounds(new)
        && (!are_same || new.public_files.is_some() || old.path != new.path)
}
