//! Telling a file how to use a concept.

use std::collections::BTreeMap;

use super::actions::candidates;
use super::{Surface, action_exports};
use crate::graph;
use crate::lang::{self, Place};
use crate::project::Project;
use crate::spec::Spec;
use crate::text::{self, inline};
use crate::tree::File;

const MAX_LISTED_ACTIONS: usize = 12;
const MAX_LISTED_FILES: usize = 4;

/// How the file at `from` should use a concept: its actions, and what to import them from.
pub fn offer(project: &Project, spec: &Spec, from: &str) -> String {
    let exports = action_exports(project, spec);
    let mut by_import: BTreeMap<Option<String>, Vec<&str>> = BTreeMap::new();
    let mut imports: BTreeMap<&str, String> = BTreeMap::new();
    for (action, public_file) in spec.actions.iter().zip(&*exports) {
        let import = public_file.as_deref().map(|public_file| {
            imports
                .entry(public_file)
                .or_insert_with(|| import_of(project, from, public_file))
                .clone()
        });
        by_import.entry(import).or_default().push(&action.text);
    }
    let elsewhere = by_import.remove(&None);
    let mut offers: Vec<String> = (by_import.iter().take(MAX_LISTED_FILES))
        .map(|(import, actions)| {
            format!(
                "{}, from {}",
                text::list(actions, MAX_LISTED_ACTIONS),
                import.as_deref().unwrap_or_default()
            )
        })
        .collect();
    let unlisted: Vec<&str> =
        by_import.into_values().skip(MAX_LISTED_FILES).chain(elsewhere).flatten().collect();
    let globs = spec.public_files.iter().flatten().map(|glob| format!("`{}`", glob.text));
    let public_files = text::list(globs, MAX_LISTED_FILES * 2);
    match (text::list(&unlisted, MAX_LISTED_ACTIONS), public_files.is_empty()) {
        (actions, true) if !actions.is_empty() => offers.push(actions),
        (actions, false) if !actions.is_empty() => {
            offers.push(format!("{actions}, in its public files {public_files}"))
        }
        (_, false) if offers.is_empty() => offers.push(format!("the public files {public_files}")),
        _ => {}
    }
    let sentence = if offers.is_empty() {
        format!("{} declares no actions ({}).", spec.name, spec.path)
    } else {
        format!("{} offers {} ({}).", spec.name, offers.join("; "), spec.path)
    };
    inline(&sentence).into_owned()
}

fn import_of(project: &Project, from: &str, public_file: &str) -> String {
    let language = lang::of(from).filter(|language| language.reads(public_file));
    match language.zip(project.tree.file(public_file)) {
        Some((language, file)) => format!("\"{}\"", language.specifier(&project.tree, from, file)),
        None => public_file.into(),
    }
}

/// What the file at `from` may write to get the same `names` as from the internal file `target`.
pub fn replacement(
    project: &Project,
    spec: &Spec,
    from: &str,
    target: &str,
    names: &[String],
) -> Option<String> {
    let tree = &project.tree;
    let (language, target) = (lang::of(from)?, tree.file(target)?);
    let definition = |file, name: &str| {
        let found = graph::trace(tree, Place::File(file), name).definition();
        found.map(|(_, symbol)| std::ptr::from_ref(symbol))
    };
    let wanted: Vec<_> =
        names.iter().map(|name| definition(target, name)).collect::<Option<_>>()?;
    let surface = Surface::of(project, spec);
    let offers_all = |file: &File| {
        let Some(file) = tree.file(file.path()) else { return false };
        // A file that imports nothing passes nothing on, and need not be parsed in full.
        !lang::imports(tree, file).list.is_empty()
            && names.iter().zip(&wanted).all(|(name, it)| definition(file, name) == Some(*it))
            && surface.holds(project, spec, file)
    };
    let public =
        candidates(project, spec).into_iter().filter(|it| it.may_import && !names.is_empty());
    let mut public =
        public.filter(|it| it.is_entry || surface == Surface::Stated).map(|it| it.file);
    public.find(|file| offers_all(file)).map(|file| language.specifier(tree, from, file))
}
