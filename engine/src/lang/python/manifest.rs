//! What a project's packaging files say of where its code is and what it installs.

use std::collections::HashSet;
use std::sync::Arc;

use toml::{Table, Value};

use super::depth;
use crate::lang::Problem;
use crate::tree::{Dir, Query, Tree, TreeSlot, digest_of, unrecorded};
use crate::{path, text};

pub const NAMES: [&str; 5] =
    ["pyproject.toml", "setup.cfg", "setup.py", "requirements.txt", "Pipfile"];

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

/// Those whose table gives the name under which a folder is installed.
const REWRITE_KEYS: [&str; 3] = [
    "tool.hatch.build.sources",
    "tool.hatch.build.targets.wheel.sources",
    "tool.hatch.build.targets.wheel.force-include",
];

/// Those that hold the folders of other projects, or globs of them.
const MEMBER_KEYS: [&str; 7] = [
    "packages.*.path",
    "dev-packages.*.path",
    "tool.poetry.dev-dependencies.*.path",
    "tool.uv.workspace.members",
    "tool.uv.sources.*.path",
    "tool.poetry.dependencies.*.path",
    "tool.poetry.group.*.dependencies.*.path",
];

const REQUIREMENT_KEYS: [&str; 4] = [
    "tool.pdm.dev-dependencies.*",
    "project.dependencies",
    "project.optional-dependencies.*",
    "dependency-groups.*",
];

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
                "toml" | "" => manifest.read_pyproject(dir.path(), &text),
                "py" => {
                    manifest.read_setup_py(dir.path(), &text);
                    Ok(())
                }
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
        let local = strings(&REQUIREMENT_KEYS).filter_map(local_folder);
        self.members.extend(local.map(|member| path::join(folder, member)));
        let pairs = |keys: &'static [&str]| {
            let tables =
                keys.iter().flat_map(|key| select(&document, key)).filter_map(Value::as_table);
            tables.flatten().filter_map(|(key, value)| Some((key, value.as_str()?)))
        };
        for (package, place) in pairs(&["tool.setuptools.package-dir"]) {
            self.add_package(folder, package, place);
        }
        for (place, package) in pairs(&REWRITE_KEYS) {
            self.add_package(folder, package, place);
        }
        for entry in select(&document, "tool.poetry.packages.*") {
            let field = |key| entry.get(key).and_then(Value::as_str).unwrap_or_default();
            let (include, to) = (field("include"), field("to"));
            if !to.is_empty() {
                self.add_package(
                    folder,
                    &path::join(to, include),
                    &path::join(field("from"), include),
                );
            }
        }
        self.name.extend(strings(&["project.name", "tool.poetry.name"]).take(1));
        let poetry = select(&document, "tool.poetry.dependencies");
        let poetry = poetry.iter().filter_map(|table| table.as_table()).flat_map(Table::keys);
        let required = strings(&REQUIREMENT_KEYS).chain(poetry.map(String::as_str));
        self.requirements.extend(required.map(distribution));
        Ok(())
    }

    /// Notes that the package is at `place`. The empty name stands for all top-level packages.
    fn add_package(&mut self, folder: &str, package: &str, place: &str) {
        let place = path::join(folder, place.trim());
        match path::join("", package.trim()).replace('/', ".") {
            name if name.is_empty() => self.roots.push(place),
            name => self.renamed.push((name, place)),
        }
    }

    /// Reads a literal `package_dir`.
    fn read_setup_py(&mut self, folder: &str, text: &str) {
        let table = text.split("package_dir").skip(1).find_map(|after| {
            let value = after.trim_start_matches(['"', '\'', ' ', '=', ':']);
            let (inside, _) = value.strip_prefix('{')?.split_once('}')?;
            depth::parse(&format!("{{{inside}}}"))
        });
        let statement = table.as_ref().and_then(|it| it.suite().first()?.as_expr_stmt());
        for item in statement.and_then(|it| it.value.as_dict_expr()).into_iter().flatten() {
            let texts = [item.key.as_ref(), Some(&item.value)];
            if let [Some(package), Some(place)] = texts.map(|it| it?.as_string_literal_expr()) {
                self.add_package(folder, package.value.to_str(), place.value.to_str());
            }
        }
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
            match (key, value.split_once('=')) {
                ("package_dir", Some((package, place))) => self.add_package(folder, package, place),
                ("where", None) if !value.is_empty() => self.roots.push(path::join(folder, value)),
                ("install_requires", _) => _ = self.requirements.insert(distribution(value)),
                _ => {}
            }
        }
    }

    fn read_requirements(&mut self, folder: &str, text: &str) {
        for line in text.lines().map(str::trim) {
            match local_folder(line) {
                Some(member) => self.members.push(path::join(folder, member)),
                None => _ = self.requirements.insert(distribution(line)),
            }
        }
    }
}

/// The folder that a requirement such as `-e libs/pay` or `pay @ file:../pay` installs.
fn local_folder(requirement: &str) -> Option<&str> {
    let editable = requirement.strip_prefix("-e ").or(requirement.strip_prefix("--editable "));
    let place = editable.unwrap_or(requirement).trim_start();
    let place = place.split_once(" @ ").map_or(place, |(_, url)| url.trim_start());
    let starts = ["file:///${PROJECT_ROOT}/", "{root:uri}/", "file://./", "file:"];
    let url = starts.iter().find_map(|start| place.strip_prefix(start));
    let folder = url.unwrap_or(place).split([' ', '[', '#', ';']).next()?;
    let is_path = folder.starts_with('.') || url.or(editable).is_some() || folder.contains('/');
    Some(folder).filter(|it| is_path && !it.starts_with(['/', '-']) && !it.contains(':'))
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
