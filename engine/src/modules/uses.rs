//! The imports from one folder into another, whether or not either has a spec.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::lang::{self, Place, Resolution, Source};
use crate::path;
use crate::progress::Progress;
use crate::project::Project;
use crate::tree::File;

pub struct Use<'a> {
    pub file: &'a File,
    pub place: Place<'a>,
    pub names: Vec<&'a str>,
    /// The [`home`] of `file`.
    pub from: &'a str,
    /// The folder that is imported, or the [`home`] of the imported file.
    pub to: &'a str,
}

/// The innermost folder whose spec would own the file: the one that it heads, or else its own.
pub fn home<'a>(project: &Project, file: &'a File) -> &'a str {
    let exists = |folder: &&str| project.tree.dir(folder).is_some_and(|dir| dir.path() == *folder);
    lang::headed_folder(file.path()).filter(exists).unwrap_or(path::parent(file.path()))
}

/// In the order of `files`.
pub fn all<'a>(project: &'a Project, files: &[&'a File], progress: &Progress) -> Vec<Use<'a>> {
    progress.total.fetch_add(files.len(), Relaxed);
    let counted = files.par_iter().inspect(|_| _ = progress.done.fetch_add(1, Relaxed));
    counted.flat_map_iter(|file| of(project, file)).collect()
}

fn of<'a>(project: &'a Project, file: &'a File) -> Vec<Use<'a>> {
    let Some(language) = lang::of(file.path()) else { return Vec::new() };
    let imports = Source::of(&project.tree, file).imports.list.iter();
    let from = home(project, file);
    let used = |place: Place<'a>, names| {
        let to = match place {
            Place::File(file) => home(project, file),
            Place::Folder(dir) => dir.path(),
        };
        Use { file, place, names, from, to }
    };
    let mut uses = Vec::new();
    for import in imports.filter(|import| !import.is_test_only) {
        let Resolution::Found(targets) =
            lang::resolve(language, &project.tree, file.path(), import)
        else {
            continue;
        };
        for target in targets {
            let door = used(target.place, target.names);
            // The rules look through a file that has no owner, to where its names come from.
            let origin = target.origin.filter(|_| project.owner_of_folder(door.to).is_none());
            uses.extend(origin.map(|origin| used(Place::File(origin), door.names.clone())));
            uses.push(door);
        }
    }
    uses.retain(|used| used.to != from);
    if !uses.is_empty() && language.is_declared_test(&project.tree, file.path()) {
        uses.clear();
    }
    uses
}
