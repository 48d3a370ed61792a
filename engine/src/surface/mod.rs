//! A concept's surface: the files that others may import, and the actions that they reach there.

mod actions;
mod calls;
mod offers;
mod sieve;
pub mod symbols;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use actions::{Presence, doors, presences};
pub use calls::{Call, calls};
use offers::Offers;

use crate::lang::{self, Language};
use crate::project::Project;
use crate::spec::Spec;
use crate::text::{self, inline};
use crate::tree::File;

const MAX_LISTED_ACTIONS: usize = 12;
const MAX_LISTED_FILES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Surface {
    /// By `## public files`.
    Stated,
    /// From where more than half of the actions were found.
    Inferred,
    /// Nothing is a reach-in.
    None,
}

impl Surface {
    pub fn of(project: &Project, spec: &Spec) -> Surface {
        if spec.public_files.is_some() {
            return Surface::Stated;
        }
        let found = presences(project, spec).iter().filter(|it| **it == Presence::Defined).count();
        let dir = project.tree.dir(spec.folder());
        let can_infer = |language: &dyn Language| {
            dir.is_some_and(|dir| language.entry_files(&project.tree, dir).is_some())
        };
        let mut languages = parsed_files(project, spec).filter_map(|file| lang::of(file.path()));
        match found * 2 > spec.actions.len() && languages.any(can_infer) {
            true => Surface::Inferred,
            false => Surface::None,
        }
    }

    /// Whether others may import `file`, which belongs to the concept that has this surface.
    pub fn holds(self, project: &Project, spec: &Spec, file: &File) -> bool {
        let tree = &project.tree;
        match self {
            Surface::Stated => spec.lists_as_public(file.path()),
            Surface::None => true,
            Surface::Inferred => {
                let mut offers = Offers::new(tree, spec);
                let language = lang::of(file.path()).zip(tree.dir(spec.folder()));
                let entries = language.and_then(|(language, dir)| language.entry_files(tree, dir));
                entries
                    .is_none_or(|entries| entries.iter().any(|entry| entry.path() == file.path()))
                    || spec.actions.iter().any(|action| offers.by(file, &action.text))
            }
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Surface::Stated => "stated",
            Surface::Inferred => "inferred",
            Surface::None => "none",
        }
    }
}

/// The concept's own code, as far as its language is one that we parse.
pub fn parsed_files<'p>(
    project: &'p Project,
    spec: &Spec,
) -> impl Iterator<Item = &'p File> + use<'p> {
    project.module_code(spec.folder()).filter(|file| lang::of(file.path()).is_some())
}

fn entry_files<'p>(project: &'p Project, spec: &Spec) -> Vec<&'p File> {
    let language = parsed_files(project, spec).find_map(|file| lang::of(file.path()));
    let entries = language.zip(project.tree.dir(spec.folder()));
    entries.and_then(|(language, dir)| language.entry_files(&project.tree, dir)).unwrap_or_default()
}

/// How the file at `from` should use a concept: its actions, and what to import them from.
pub fn offer(project: &Project, spec: &Spec, from: &str) -> String {
    let doors = doors(project, spec);
    let mut by_import: BTreeMap<Option<String>, Vec<&str>> = BTreeMap::new();
    let mut imports: BTreeMap<&str, String> = BTreeMap::new();
    for (action, door) in spec.actions.iter().zip(&*doors) {
        let import = door.as_deref().map(|door| {
            imports.entry(door).or_insert_with(|| import_of(project, from, door)).clone()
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
    let sentence = match offers.is_empty() {
        true => format!("{} declares no actions ({}).", spec.name, spec.path),
        false => format!("{} offers {} ({}).", spec.name, offers.join("; "), spec.path),
    };
    inline(&sentence).into_owned()
}

fn import_of(project: &Project, from: &str, door: &str) -> String {
    let language = lang::of(from).filter(|language| language.reads(door));
    match language.zip(project.tree.file(door)) {
        Some((language, file)) => format!("\"{}\"", language.specifier(&project.tree, from, file)),
        None => door.into(),
    }
}
