//! Where specs are missing, or hide one another.

use std::cmp::Reverse;

use super::layout::{Layout, MIN_MODULE_FILES, is_support, source_count};
use crate::project::Project;
use crate::spec::{Kind, Spec};
use crate::tree::{Dir, LayoutSlot};

pub struct Uncovered<'p> {
    pub dir: &'p Dir,
    /// Source files directly in it.
    pub files: usize,
}

/// The folders that look like modules and have no spec in or above them, largest first.
pub fn uncovered(project: &Project) -> Vec<Uncovered<'_>> {
    let top = project.tree.top();
    if has_spec(top) {
        return Vec::new();
    }
    let dirs = top.walk(|dir| !has_spec(dir) && !is_support(dir)).skip(1);
    let sized = dirs.map(|dir| Uncovered { dir, files: source_count(dir) });
    let mut modules: Vec<_> = sized.filter(|module| module.files >= MIN_MODULE_FILES).collect();
    // Once its modules have specs, a source root needs none: it would be a catch-all.
    modules.retain(|module| {
        module.dir.specs_below().is_empty() || !is_source_root(project, module.dir.path())
    });
    modules.sort_by_key(|module| (Reverse(module.files), module.dir.path()));
    modules
}

fn is_source_root(project: &Project, folder: &str) -> bool {
    static SOURCE_ROOTS: LayoutSlot<Vec<String>> = LayoutSlot::new();
    let find = || Layout::of(&project.tree).source_roots.into_iter().map(String::from).collect();
    SOURCE_ROOTS.get(&project.tree, find).iter().any(|root| root == folder)
}

fn has_spec(dir: &Dir) -> bool {
    Kind::ALL.iter().any(|kind| dir.file(kind.file_name()).is_some())
}

/// Whether `folder` has a spec in or above it.
pub fn is_covered(project: &Project, folder: &str) -> bool {
    project.tree.dirs_down_to(folder).any(has_spec)
}

/// Each pipeline that has a folder to itself, with the concept above that it hides.
pub fn shadowing(project: &Project) -> impl Iterator<Item = (&Spec, &Spec)> {
    project.catalog().of_kind(Kind::Pipeline).filter_map(|pipeline| {
        let concept = project
            .owner(&pipeline.path)
            .filter(|concept| concept.folder() != pipeline.folder())?;
        Some((&**pipeline, &**concept))
    })
}
