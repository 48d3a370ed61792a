//! What a project's packaging files say of where its code is and what it installs.

use std::collections::HashSet;
use std::sync::Arc;

use toml::{Table, Value};

use crate::lang::Problem;
use crate::tree::{Dir, Query, Tree, TreeSlot, digest_of, unrecorded};
use crate::{path, text};

pub const NAMES: [&str; 3] = ["pyproject.toml", "setup.cfg", "requirements.txt"];

/// The keys of `pyproject.toml` that hold import roots. `*` is each item of a list or table.
const ROOT_KEYS: [&str; 14] = [
    "tool.setuptools.package-dir.",
    "tool.setuptools.packages.find.where",
    "tool.poetry.packages.*.from",
    "tool.pdm.build.package-dir",
    "tool.uv.build-backend.module-root",
    "tool.maturin.python-source",
    "tool.hatch.build.sources",
    "tool.hatch.build.targets.wheel.sources",
    "tool.pytest.ini_options.pythonpath",
    "tool.pytest.pythonpath",
    "tool.mypy.mypy_path",
    "tool.pyright.extraPaths",
    "tool.ty.environment.root",
    "tool.ruff.src",
];

/// Those that hold the folders of top-level packages.
const PACKAGE_KEYS: [&str; 2] =
    ["tool.hatch.build.packages", "tool.hatch.build.targets.wheel.packages"];

/// Those that hold the folders of other projects, or globs of them.
const MEMBER_KEYS: [&str; 4] = [
    "tool.uv.workspace.members",
    "tool.uv.sources.*.path",
    "tool.poetry.dependencies.*.path",
    "tool.poetry.group.*.dependencies.*.path",
];

const REQUIREMENT_KEYS: [&str; 3] =
    ["project.dependencies", "project.optional-dependencies.*", "dependency-groups.*"];

/// Paths are relative to the root of the tree.
#[derive(Default)]
pub struct Manifest {
    folder: String,
    name: String,
    pub roots: Vec<String>,
    pub members: Vec<String>,
    /// Each package that `package-dir` puts in a folder of another name, with that folder.
    pub renamed: Vec<(String, String)>,
    /// The distributions that it installs, folded.
    requirements: HashSet<String>,
    pub problems: Vec<(String, Problem)>,
}

/// Whether `package` is the one that the project in `dir` is named for.
pub fn names_package(tree: &Tree, dir: &Dir, package: &Dir) -> bool {
    [dir.name(), &Manifest::of(tree, dir).name]
        .iter()
        .any(|name| text::same_name(name, package.name()))
}

/// All of a manifest but its requirements.
static LAYOUT: Query = Query {
    name: "python project layout",
    ask: |tree, folder, _| {
        let manifest = tree.dir(folder).map(|dir| Manifest::at(tree, dir)).unwrap_or_default();
        digest_of((&manifest.name, &manifest.roots, &manifest.members, &manifest.renamed))
    },
};

static REQUIREMENT: Query = Query {
    name: "python requirement",
    ask: |tree, folder, name| {
        let manifest = tree.dir(folder).map(|dir| Manifest::at(tree, dir)).unwrap_or_default();
        manifest.requirements.contains(name).into()
    },
};

impl Manifest {
    pub fn of(tree: &Tree, dir: &Dir) -> Arc<Manifest> {
        tree.depend_on(&LAYOUT, dir.path(), "");
        unrecorded(|| Manifest::at(tree, dir))
    }

    /// Whether it installs the distribution of this folded name.
    pub fn requires(&self, tree: &Tree, name: &str) -> bool {
        tree.depend_on(&REQUIREMENT, &self.folder, name);
        self.requirements.contains(name)
    }

    fn at(tree: &Tree, dir: &Dir) -> Arc<Manifest> {
        static MANIFESTS: TreeSlot<String, Arc<Manifest>> = TreeSlot::new();
        MANIFESTS.get(tree, dir.path(), || Manifest::read(tree, dir).into())
    }

    fn read(tree: &Tree, dir: &Dir) -> Manifest {
        let mut manifest = Manifest { folder: dir.path().into(), ..Manifest::default() };
        for file in NAMES.iter().filter_map(|name| dir.file(name)) {
            let text = tree.manifest(file.path()).map_err(|cause| Problem::new(1, cause));
            let read = text.and_then(|text| match path::extension(file.name()) {
                "toml" => manifest.read_pyproject(dir.path(), &text),
                "cfg" => {
                    manifest.read_setup_cfg(dir.path(), &text);
                    Ok(())
                }
                _ => {
                    manifest.read_requirements(dir.path(), &text);
                    Ok(())
                }
            });
            manifest.problems.extend(read.err().map(|problem| (file.path().into(), problem)));
        }
        manifest
    }

    fn read_pyproject(&mut self, folder: &str, text: &str) -> Result<(), Problem> {
        let document = Value::Table(text.parse().map_err(|error| Problem::in_toml(text, &error))?);
        let strings = |keys: &'static [&str]| {
            keys.iter().flat_map(|key| select(&document, key)).flat_map(|value| match value {
                Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
                value => Vec::from_iter(value.as_str()),
            })
        };
        let roots = strings(&ROOT_KEYS).chain(strings(&PACKAGE_KEYS).map(path::parent));
        self.roots.extend(roots.map(|root| path::join(folder, root)));
        self.members.extend(strings(&MEMBER_KEYS).map(|member| path::join(folder, member)));
        let folders = select(&document, "tool.setuptools.package-dir");
        for (package, place) in folders.iter().filter_map(|it| it.as_table()).flatten() {
            let place = place.as_str().filter(|_| !package.is_empty());
            self.renamed.extend(place.map(|place| (package.clone(), path::join(folder, place))));
        }
        self.name.extend(strings(&["project.name", "tool.poetry.name"]).take(1));
        let poetry = select(&document, "tool.poetry.dependencies");
        let poetry = poetry.iter().filter_map(|table| table.as_table()).flat_map(Table::keys);
        let required = strings(&REQUIREMENT_KEYS).chain(poetry.map(String::as_str));
        self.requirements.extend(required.map(distribution));
        Ok(())
    }

    /// Reads `package_dir`, whose entry for the root has no name, `where` and `install_requires`.
    fn read_setup_cfg(&mut self, folder: &str, text: &str) {
        let mut key = "";
        for line in text.lines() {
            let mut value = line.trim();
            if !line.starts_with([' ', '\t']) && !value.is_empty() && !value.starts_with('#') {
                let (name, rest) = line.split_once(['=', ':']).unwrap_or_default();
                (key, value) = (name.trim(), rest.trim());
            }
            match (key, value.strip_prefix('=')) {
                ("package_dir", Some(root)) => self.roots.push(path::join(folder, root.trim())),
                ("where", None) if !value.is_empty() => self.roots.push(path::join(folder, value)),
                ("install_requires", _) => _ = self.requirements.insert(distribution(value)),
                _ => {}
            }
        }
    }

    fn read_requirements(&mut self, folder: &str, text: &str) {
        for line in text.lines().map(|line| line.trim().trim_start_matches("-e ").trim_start()) {
            match line.split([' ', '[']).next().filter(|first| first.starts_with('.')) {
                Some(member) => self.members.push(path::join(folder, member)),
                None => _ = self.requirements.insert(distribution(line)),
            }
        }
    }
}

fn select<'a>(document: &'a Value, key: &str) -> Vec<&'a Value> {
    key.split('.').fold(vec![document], |values, part| {
        let below = |value: &'a Value| match (value, part) {
            (Value::Array(items), "*") => items.iter().collect(),
            (Value::Table(table), "*") => table.values().collect(),
            _ => Vec::from_iter(value.get(part)),
        };
        values.into_iter().flat_map(below).collect()
    })
}

/// `djangooscar`, of `django-oscar[all]>=3`.
fn distribution(requirement: &str) -> String {
    text::fold(distribution_as_written(requirement))
}

pub fn distribution_as_written(requirement: &str) -> &str {
    let is_end = |c: char| !c.is_alphanumeric() && !"-_.".contains(c);
    requirement.split(is_end).next().unwrap_or_default()
}
