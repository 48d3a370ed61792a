//! How much code a folder holds, and how that is spread.

use rayon::prelude::*;

use super::roles;
use crate::tree::{Dir, FolderSlot, LayoutSlot, Tree};
use crate::{lang, path};

/// A folder with this many files is a module by itself.
pub const MIN_MODULE_FILES: usize = 3;

/// The source files that set up a tool, beside a manifest.
const TOOL_FILES: [&str; 8] = [
    "Gruntfile.js",
    "build.rs",
    "conftest.py",
    "gulpfile.js",
    "manage.py",
    "noxfile.py",
    "setup.py",
    "wsgi.py",
];

#[derive(Default)]
pub(super) struct Shape {
    /// The source files directly in it, tests aside.
    pub own_code: usize,
    /// The source files in and below it, tests aside.
    pub code: usize,
    /// As `own_code`, without shell scripts and tools' settings, which make no module.
    pub own: usize,
    /// The same in and below it, without resources and what is [aside](roles::is_aside).
    pub weight: usize,
    /// The part of `weight` that is in no package below it.
    pub outside_packages: usize,
    /// The part of `weight` that a browser could load.
    scripts: usize,
    /// The part of `weight` that resources have too: SQL and `__init__.py`.
    inert: usize,
    /// Files of any kind in and below it.
    files: usize,
    /// The modules that it would have if it were a source root.
    pub parts: usize,
    pub is_package: bool,
    /// In Go every folder is a package, however small.
    pub is_go: bool,
    pub is_support: bool,
    /// Some of its code is in no support folder below it.
    pub is_more_than_support: bool,
    /// It or a folder below it is a package.
    pub has_packages: bool,
    /// The names of the subfolders that hold resources.
    resources: Vec<Box<str>>,
}

impl Shape {
    pub fn of(dir: &Dir) -> &Shape {
        static SHAPE: FolderSlot<Shape> = FolderSlot::new();
        SHAPE.get(dir, || Shape::measure(dir))
    }

    /// Measures every folder, on all cores. A daemon knows most already, and its hooks must not wait
    /// for the pool.
    pub fn prepare(tree: &Tree) {
        fn from_below(dir: &Dir) {
            Vec::from_iter(dir.dirs()).into_par_iter().for_each(from_below);
            Shape::of(dir);
        }
        static PREPARED: LayoutSlot<()> = LayoutSlot::new();
        if !tree.records_reads() {
            PREPARED.get(tree, || from_below(tree.top()));
        }
    }

    fn measure(dir: &Dir) -> Shape {
        let mut shape = Shape::of_own_files(dir);
        let all = Vec::from_iter(dir.dirs().map(|child| (child, Shape::of(child))));
        let (mut doubtful, mut counted) = (Vec::new(), Vec::new());
        for &(child, below) in &all {
            shape.code += below.code;
            shape.files += below.files;
            if roles::may_hold_resources(child) {
                doubtful.push((child, below));
            } else if !roles::is_aside(child) {
                shape.add(below);
                counted.push((child, below));
            }
        }
        // In an application's own source, a script is code like that beside it.
        let is_in_script_source =
            !shape.is_package && !dir.path().is_empty() && shape.scripts * 2 > shape.weight;
        for (child, below) in doubtful {
            let is_code = (below.weight - below.inert) * 4 >= below.files
                && (below.scripts * 2 <= below.weight || is_in_script_source)
                && !below.has_packages
                && !(child.name() == "resources" && path::name(path::parent(dir.path())) == "src");
            if is_code {
                shape.add(below);
                counted.push((child, below));
            } else {
                shape.resources.push(child.name().into());
            }
        }
        let parts = counted.into_iter().map(|(child, below)| {
            let is_seen_through =
                child.name() == "src" || roles::is_holder(child) || below.holds(90, shape.weight);
            match below.is_support && !below.has_packages {
                true => 0,
                false if is_seen_through && below.parts > 0 => below.parts,
                false => usize::from(below.is_part()),
            }
        });
        Shape { parts: parts.sum(), ..shape }
    }

    fn of_own_files(dir: &Dir) -> Shape {
        let is_package = roles::is_package(dir);
        let mut shape = Shape {
            is_package,
            has_packages: is_package,
            is_support: roles::is_support(dir),
            ..Shape::default()
        };
        for file in dir.files() {
            shape.files += 1;
            if !lang::is_code(file.path()) {
                continue;
            }
            shape.own_code += 1;
            match path::extension(file.name()) {
                "sh" | "bash" | "ps1" => continue,
                _ if is_package && sets_up_a_tool(file.name()) => continue,
                "js" | "mjs" | "cjs" | "jsx" | "ts" | "tsx" | "vue" | "svelte" => {
                    shape.scripts += 1
                }
                "sql" => shape.inert += 1,
                "py" if file.name() == "__init__.py" => shape.inert += 1,
                "go" => shape.is_go = true,
                _ => {}
            }
            shape.own += 1;
        }
        Shape {
            code: shape.own_code,
            weight: shape.own,
            outside_packages: shape.own,
            is_more_than_support: shape.own > 0,
            ..shape
        }
    }

    fn add(&mut self, below: &Shape) {
        self.weight += below.weight;
        self.outside_packages += if below.is_package { 0 } else { below.outside_packages };
        self.scripts += below.scripts;
        self.inert += below.inert;
        self.is_more_than_support |= below.is_more_than_support && !below.is_support;
        self.has_packages |= below.has_packages;
    }

    /// Whether it is enough for a module beside others.
    pub fn is_part(&self) -> bool {
        self.weight >= 2 || self.weight == 1 && (self.is_package || self.is_go)
    }

    /// Whether it has this share of `whole` files.
    pub fn holds(&self, percent: usize, whole: usize) -> bool {
        self.weight * 100 >= whole * percent
    }

    pub fn has_as_resources(&self, child: &Dir) -> bool {
        self.resources.iter().any(|name| **name == *child.name())
    }
}

fn sets_up_a_tool(name: &str) -> bool {
    name.starts_with('.') || name.contains(".conf") || TOOL_FILES.contains(&name)
}
