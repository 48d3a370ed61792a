//! The project's production code, as far as a proposal needs to know it.

use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::graph::{self, Target};
use crate::progress::Progress;
use crate::project::Project;
use crate::tree::{Dir, File};
use crate::{lang, modules, path};

pub struct Code<'p> {
    project: &'p Project,
    /// Sorted by path.
    sources: Vec<Source<'p>>,
    folders: Vec<&'p Dir>,
}

pub struct Source<'p> {
    pub path: &'p str,
    /// The files and Go packages of the project that it imports, each once.
    pub targets: Vec<&'p str>,
    /// The specifiers of its other imports.
    pub outside: Vec<&'p str>,
}

impl<'p> Code<'p> {
    pub fn read(project: &'p Project, progress: &Progress) -> Code<'p> {
        let mut files = project.code_files();
        let generated = project.tree.top().walk(|_| true).filter(|dir| is_generated(dir));
        let generated = FxHashSet::from_iter(generated.map(Dir::path));
        let is_written = |file: &str| !path::upwards(file).any(|it| generated.contains(it));
        files.retain(|file| lang::of(file.path()).is_some() && is_written(file.path()));
        progress.total.fetch_add(files.len(), Relaxed);
        let counted = files.par_iter().inspect(|_| _ = progress.done.fetch_add(1, Relaxed));
        let mut sources: Vec<_> = counted.map(|file| Source::of(project, file)).collect();
        sources.par_sort_unstable_by_key(|source| source.path);
        let mut code = Code { project, sources, folders: Vec::new() };
        let has_code = |dir: &&Dir| !code.below(dir.path()).is_empty();
        code.folders = crate::init::folders(project).filter(has_code).collect();
        code
    }

    /// The files in and below `folder`.
    pub fn below(&self, folder: &str) -> &[Source<'p>] {
        let prefix = if folder.is_empty() { String::new() } else { [folder, "/"].concat() };
        let rest = &self.sources[self.sources.partition_point(|it| *it.path < *prefix)..];
        &rest[..rest.partition_point(|it| it.path.starts_with(&prefix))]
    }

    /// The importer and the target of each import in the files below `folder`.
    pub fn imports(&self, folder: &str) -> impl Iterator<Item = (&'p str, &'p str)> {
        self.below(folder).iter().flat_map(|it| it.targets.iter().map(|target| (it.path, *target)))
    }

    /// The product's folders that have code, parents first.
    pub fn folders(&self) -> impl Iterator<Item = &'p Dir> {
        self.folders.iter().copied()
    }

    /// The folders in `dir` that have code.
    pub fn children(&self, dir: &'p Dir) -> impl Iterator<Item = &'p Dir> {
        dir.dirs().filter(|child| !self.below(child.path()).is_empty())
    }

    /// The nearest folder that is built by itself, from `folder` up.
    pub fn unit_of(&self, folder: &str) -> &'p str {
        let units = self.project.tree.dirs_down_to(folder).filter(|dir| modules::is_package(dir));
        units.last().map_or("", Dir::path)
    }

    /// Whether `folder` has so much of its build's code that its layout is the project's.
    pub fn is_large(&self, folder: &str) -> bool {
        self.below(folder).len() * 3 >= self.below(self.unit_of(folder)).len()
    }

    /// Stands for the language of most files below `folder`.
    pub fn language(&self, folder: &str) -> Option<&'static str> {
        let languages = self.below(folder).iter().filter_map(|it| lang::of(it.path));
        let counts = languages.map(|it| it.extensions()[0]).counts();
        counts.into_iter().max_by_key(|(name, count)| (*count, *name)).map(|it| it.0)
    }
}

impl<'p> Source<'p> {
    fn of(project: &'p Project, file: &'p File) -> Source<'p> {
        let (mut targets, mut outside) = (Vec::new(), Vec::new());
        let edges = graph::production_edges(&project.tree, file);
        for edge in edges.into_iter().chain(graph::sibling_edges(&project.tree, file)) {
            match edge.target {
                Target::Project { entered, .. } => targets.push(entered.path()),
                Target::Outside => outside.push(edge.import.specifier()),
                Target::Unknown(_) => {}
            }
        }
        targets.sort_unstable();
        targets.dedup();
        Source { path: file.path(), targets, outside }
    }
}

/// Nobody chose how generated code is laid out.
fn is_generated(dir: &Dir) -> bool {
    crate::init::is_among("__generated__ gen generated", dir.name())
        || dir.file(".openapi-generator-ignore").is_some() && !dir.path().is_empty()
}

/// The name of the entry of `folder` that holds `path`. Rust's `pay.rs` is a part of `pay`.
pub fn child_of<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let name = path::parts(path::inside(path, folder)?).next()?;
    Some(name.strip_suffix(".rs").unwrap_or(name))
}

/// The deepest folder that holds all of these files.
pub fn common_folder<'a>(files: impl Iterator<Item = &'a str>) -> &'a str {
    let above = |folder: &'a str, other: &'a str| {
        path::upwards(folder).find(|it| path::is_inside(other, it)).unwrap_or_default()
    };
    files.map(path::parent).reduce(above).unwrap_or_default()
}
