//! Which folders are modules and which only hold them, from the shape of the tree alone.

use std::collections::BTreeMap;

pub use super::roles::is_support;
use super::roles::{self, is_aside};
use super::shape::{MIN_MODULE_FILES, Shape};
use crate::path;
use crate::tree::{Dir, Tree};

/// A folder with this many modules in it, and much of the code, is too large for one purpose.
const MANY_MODULES: usize = 5;

/// So is one with this many files, however large the project is.
const MANY_FILES: usize = 400;

const MANY_OWN_FILES: usize = 10;

/// Specs do not change it, so drafts agree on the modules in whatever order they are saved.
#[derive(Default)]
pub struct Layout<'t> {
    /// Each with the number of source files in and below it, tests aside.
    pub modules: BTreeMap<&'t str, usize>,
    /// The folders above the modules that one could mistake for a module.
    pub source_roots: Vec<&'t str>,
}

/// The folders with source in or below them, tests aside.
pub fn folders_with_code(tree: &Tree) -> impl Iterator<Item = &str> {
    Shape::prepare(tree);
    tree.top().walk(|dir| Shape::of(dir).code > 0).map(Dir::path)
}

/// The subfolders that may be modules, or hold some.
fn children(dir: &Dir) -> impl Iterator<Item = &Dir> {
    let shape = Shape::of(dir);
    dir.dirs().filter(|it| Shape::of(it).weight > 0 && !is_aside(it) && !shape.has_as_resources(it))
}

/// `whole` is the package around it.
fn is_source_root(dir: &Dir, whole: &Shape) -> bool {
    let shape = Shape::of(dir);
    let is_large = |percent| shape.holds(percent, whole.weight) || shape.weight >= MANY_FILES;
    if dir.name() == "src" || shape.parts >= 2 && shape.holds(90, whole.weight) {
        true
    } else if shape.is_package && roles::is_among_libraries(dir) {
        shape.parts >= MANY_MODULES && is_large(30)
    } else if shape.is_package {
        shape.parts >= 3 || shape.parts == 2 && is_large(30)
    } else {
        // With much code of its own, `plugins` or `features` is the name of a module.
        let most = if shape.is_go { MIN_MODULE_FILES } else { MANY_OWN_FILES };
        let is_holder = roles::is_holder(dir) && shape.own < most;
        // A front end with its own manifest does not make the server beside it any smaller.
        let is_main = is_large(50) || shape.outside_packages * 2 > whole.outside_packages;
        shape.parts >= 2 && is_holder || shape.parts >= MANY_MODULES && is_main
    }
}

/// Whether it has next to no code of its own, and its subfolders stand by themselves.
fn only_groups(dir: &Dir, whole: &Shape) -> bool {
    let shape = Shape::of(dir);
    if shape.is_package || shape.own >= MIN_MODULE_FILES {
        return false;
    }
    let all = Vec::from_iter(children(dir));
    let count = |holds: fn(&Dir) -> bool| all.iter().filter(|it| holds(it)).count();
    let is_layered = count(|it| roles::is_layer(it) || it.name() == "src") * 2 > all.len();
    let full = count(|it| Shape::of(it).weight >= MIN_MODULE_FILES);
    let is_on_the_way = all.len() == 1 && shape.own == 0;
    let enough = if shape.holds(50, whole.weight) { 2 } else { 4 };
    !shape.is_more_than_support
        || count(|it| Shape::of(it).has_packages) * 2 >= all.len().max(1)
        || !is_layered && (is_on_the_way || full >= enough && full * 2 > all.len())
}

impl<'t> Layout<'t> {
    pub fn of(tree: &'t Tree) -> Layout<'t> {
        let mut layout = Layout::default();
        Shape::prepare(tree);
        layout.add_below(tree.top(), Shape::of(tree.top()));
        layout
    }

    /// Adds the outermost modules below `parent`, which is in none.
    fn add_below(&mut self, parent: &'t Dir, whole: &Shape) {
        let around = Shape::of(parent);
        // A folder in `components` is a widget and its style, sooner than a feature.
        let has_features = around.parts >= 2 && parent.name() != "components";
        for dir in children(parent) {
            let shape = Shape::of(dir);
            let within = if shape.is_package { shape } else { whole };
            if shape.is_support && !shape.is_package {
                self.add_packages_below(dir, whole, |_| true);
            } else if is_source_root(dir, whole) || only_groups(dir, whole) {
                if shape.own >= MIN_MODULE_FILES || children(dir).nth(1).is_some() {
                    self.source_roots.push(dir.path());
                }
                self.add_below(dir, within);
            } else if shape.weight >= MIN_MODULE_FILES || has_features && shape.is_part() {
                self.add_module(dir);
            }
        }
        // A server may keep the source of its front end among its static files.
        for dir in parent.dirs().filter(|it| it.name() == "static" && around.has_as_resources(it)) {
            self.add_packages_below(dir, whole, roles::is_built_here);
        }
    }

    fn add_packages_below(&mut self, parent: &'t Dir, whole: &Shape, counts: fn(&Dir) -> bool) {
        for dir in children(parent).filter(|dir| Shape::of(dir).has_packages) {
            let shape = Shape::of(dir);
            if !shape.is_package || !counts(dir) {
                self.add_packages_below(dir, whole, counts);
            } else if is_source_root(dir, whole) {
                self.source_roots.push(dir.path());
                self.add_below(dir, shape);
            } else {
                self.add_module(dir);
            }
        }
    }

    /// Adds the module, and the folders in it that are large enough to be one.
    fn add_module(&mut self, module: &'t Dir) {
        self.modules.insert(module.path(), Shape::of(module).code);
        let mut pending = vec![module];
        while let Some(parent) = pending.pop() {
            for dir in children(parent).filter(|dir| !Shape::of(dir).is_support) {
                let shape = Shape::of(dir);
                if shape.own >= MIN_MODULE_FILES && dir.name() != "src" {
                    self.modules.insert(dir.path(), shape.code);
                }
                pending.push(dir);
            }
        }
    }

    /// The modules that are in no other.
    pub fn outermost(&self) -> impl Iterator<Item = &'t str> {
        self.modules.keys().copied().filter(|module| self.around(module).nth(1).is_none())
    }

    /// The modules that hold `folder` or are that folder, innermost first.
    pub fn around<'a>(&self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        path::upwards(folder).filter(|folder| self.modules.contains_key(folder))
    }

    /// What to call the code in `folder` when it is seen from `viewer`: the largest module that
    /// holds the one and not the other.
    pub fn seen_from<'a>(&self, folder: &'a str, viewer: &str) -> Option<&'a str> {
        self.around(folder).filter(|module| !path::is_inside(viewer, module)).last()
    }
}
