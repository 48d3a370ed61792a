//! All imports within the project, each with the place that it draws on.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    Crossing, Target, crossings, is_declared_test, shipped_edges, sibling_edges, takes_only_types,
    tests_among, with_their_imports,
};
use crate::lang::{Import, Place};
use crate::progress::Progress;
use crate::project::Project;
use crate::tree::{File, Tree};

/// Where a file without an owner only passes a name on, the lead goes past it, as the rules do.
pub struct Lead<'p> {
    pub file: &'p File,
    pub import: &'p Import,
    pub place: Place<'p>,
    pub names: Vec<&'p str>,
    /// If it leads into another concept.
    pub crossing: Option<Box<Crossing<'p>>>,
}

impl<'p> Lead<'p> {
    pub fn ends(&self) -> [Place<'p>; 2] {
        [Place::File(self.file), self.place]
    }

    /// Whether the import is gone at run time. This may parse the imported file.
    pub fn is_type_only(&self, tree: &'p Tree) -> bool {
        self.import.is_type_only
            || takes_only_types(tree, self.file.path(), self.place, &self.names)
    }
}

/// The production code with the tests that it imports, by path. And the leads between those files,
/// by file and line. An import of what is not code, such as a style sheet, gives none.
pub fn leads<'p>(project: &'p Project, progress: &Progress) -> (Vec<&'p File>, Vec<Lead<'p>>) {
    let mut files = project.code_files();
    // The catalog is built here because it uses all cores itself.
    project.catalog();
    progress.total.fetch_add(files.len(), Relaxed);
    let counted = files.par_iter().inspect(|_| _ = progress.done.fetch_add(1, Relaxed));
    let (mut leads, tests): (Vec<_>, Vec<_>) = counted.map(|file| of(project, file)).unzip();
    let tests = with_their_imports(&project.tree, tests.concat());
    leads.extend(tests.iter().map(|file| of(project, file).0));
    leads.sort_by_key(|leads| leads.first().map(|lead| lead.file.path()));
    files.extend(tests);
    files.retain(|file| !is_declared_test(&project.tree, file.path()));
    files.sort_by_key(|file| file.path());
    let code = FxHashSet::from_iter(files.iter().map(|file| file.path()));
    let is_to_code = |lead: &Lead<'p>| match lead.place {
        Place::File(file) => code.contains(file.path()) && file.path() != lead.file.path(),
        Place::Folder(dir) => dir.files().any(|file| code.contains(file.path())),
    };
    let leads = leads.into_par_iter().flatten_iter().filter(is_to_code).collect();
    (files, leads)
}

/// One file's leads, and the tests that it imports.
fn of<'p>(project: &'p Project, file: &'p File) -> (Vec<Lead<'p>>, Vec<&'p File>) {
    let tree = &project.tree;
    let mut edges = shipped_edges(tree, file);
    let tests = tests_among(tree, &edges);
    let mut crossings = crossings(project, &edges);
    crossings.retain(|crossing| !crossing.is_uncertain());
    crossings.sort_by_key(|crossing| crossing.import.span.line);
    edges.extend(sibling_edges(tree, file));

    let mut leads = Vec::new();
    for edge in edges {
        let Target::Project { entered, origin } = edge.target else { continue };
        let line = edge.import.span.line;
        let on_line =
            crossings[crossings.partition_point(|it| it.import.span.line < line)..].iter();
        let taken = Vec::from_iter(
            (on_line.take_while(|it| it.import.span.line == line))
                .filter(|it| it.through.unwrap_or(it.place).path() == entered.path()),
        );
        let mut names = edge.names;
        names.retain(|name| !taken.iter().any(|it| it.names.contains(name)));
        if taken.is_empty() || !names.is_empty() {
            let origin = origin.filter(|_| project.owner_of_place(entered).is_none());
            let place = origin.map_or(entered, Place::File);
            leads.push(Lead { file, import: edge.import, place, names, crossing: None });
        }
    }
    leads.extend(crossings.into_iter().map(|crossing| {
        let (import, place, names) = (crossing.import, crossing.place, crossing.names.clone());
        Lead { file, import, place, names, crossing: Some(crossing.into()) }
    }));
    // A statement with several names may be several edges.
    let key =
        |lead: &Lead<'p>| (lead.import.span.line, lead.place.path(), lead.import.is_type_only);
    leads.sort_by_key(key);
    leads.dedup_by(|later, first| {
        let is_same = key(later) == key(first);
        first.names.extend(later.names.iter().filter(|_| is_same));
        is_same
    });
    (leads, tests)
}
