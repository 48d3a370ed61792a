//! The imports from one folder into another, whether or not either has a spec.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::graph::{self, Edge, Target};
use crate::lang::{self, Import, Place};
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

pub fn home_of_place<'a>(project: &Project, place: Place<'a>) -> &'a str {
    match place {
        Place::File(file) => home(project, file),
        Place::Folder(dir) => dir.path(),
    }
}

/// The uses come in the order of `files`.
pub fn all<'a>(project: &'a Project, files: &[&'a File], progress: &Progress) -> Vec<Use<'a>> {
    with_tests(project, files, progress).0
}

/// The same, and then those of the test files that `files` import, which `check` judges too.
pub fn judged<'a>(project: &'a Project, files: &[&'a File], progress: &Progress) -> Vec<Use<'a>> {
    let (mut uses, tests) = with_tests(project, files, progress);
    for test in graph::with_their_imports(&project.tree, tests) {
        uses.extend(of(project, test, graph::shipped_edges(&project.tree, test)));
    }
    uses
}

fn with_tests<'a>(
    project: &'a Project,
    files: &[&'a File],
    progress: &Progress,
) -> (Vec<Use<'a>>, Vec<&'a File>) {
    // The catalog is built here because it uses all cores itself.
    project.catalog();
    progress.total.fetch_add(files.len(), Relaxed);
    let read = |file: &&'a File| {
        progress.done.fetch_add(1, Relaxed);
        let edges = graph::production_edges(&project.tree, file);
        let tests = graph::tests_among(&project.tree, &edges);
        (of(project, file, edges), tests)
    };
    let (uses, tests): (Vec<_>, Vec<_>) = files.par_iter().map(read).unzip();
    (uses.into_iter().flatten().collect(), tests.concat())
}

fn of<'a>(project: &'a Project, file: &'a File, edges: Vec<Edge<'a>>) -> Vec<Use<'a>> {
    let from = home(project, file);
    let used = |place: Place<'a>, names| {
        let to = home_of_place(project, place);
        Use { file, place, names, from, to }
    };
    let mut uses = Vec::new();
    let has_concepts = !project.catalog().specs().is_empty();
    for edge in edges {
        let Target::Project { entered, origin } = edge.target else { continue };
        // The rules look through a file that has no owner, to where its names come from.
        if project.owner_of_place(entered).is_none() {
            uses.extend(origin.map(|origin| used(Place::File(origin), edge.names.clone())));
            let passed_on =
                has_concepts.then(|| graph::first_owned(project, &edge)).into_iter().flatten();
            let passed_on =
                passed_on.filter(|(_, file, _)| origin.is_none_or(|it| it.path() != file.path()));
            // Who takes everything from such a file may not use any one concept behind it.
            let passed_on = passed_on.filter(|(name, ..)| *name != Import::ANY_NAME);
            uses.extend(passed_on.map(|(name, file, _)| used(Place::File(file), vec![name])));
        }
        uses.push(used(entered, edge.names));
    }
    uses.retain(|used| used.to != from);
    uses
}
