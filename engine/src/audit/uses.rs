//! The imports from one folder into another, whether or not either has a spec.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::check::Progress;
use crate::lang::{self, Place, Resolution, Source};
use crate::path;
use crate::project::Project;
use crate::tree::File;

pub struct Use<'a> {
    pub file: &'a File,
    pub place: Place<'a>,
    pub names: Vec<&'a str>,
}

impl<'a> Use<'a> {
    /// The folder that is imported, or that holds the imported file.
    pub fn folder(&self) -> &'a str {
        match self.place {
            Place::File(file) => path::parent(file.path()),
            Place::Folder(dir) => dir.path(),
        }
    }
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
    let mut uses = Vec::new();
    for import in imports.filter(|import| !import.is_test_only) {
        let Resolution::Found(targets) =
            lang::resolve(language, &project.tree, file.path(), import)
        else {
            continue;
        };
        for target in targets {
            let door = Use { file, place: target.place, names: target.names };
            // The rules look through a file that has no owner, to where its names come from.
            let origin = target.origin.filter(|_| project.owner_of_folder(door.folder()).is_none());
            uses.extend(origin.map(|origin| Use {
                file,
                place: Place::File(origin),
                names: door.names.clone(),
            }));
            uses.push(door);
        }
    }
    uses.retain(|used| used.folder() != path::parent(file.path()));
    uses
}
