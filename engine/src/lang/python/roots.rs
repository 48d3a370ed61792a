//! The folders that may be on `sys.path` when a file runs, found without walking the tree.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use super::manifest::{self, Manifest};
use crate::lang::Problem;
use crate::tree::{Dir, Query, Tree, TreeSlot, digest_of, unrecorded};
use crate::{path, text};

pub const INIT_FILES: [&str; 2] = ["__init__.py", "__init__.pyi"];

/// A folder that holds one of these is a project. The last four are also found inside packages.
const PROJECT_FILES: [&str; 6] =
    ["pyproject.toml", "manage.py", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"];

/// Top-level folders that by custom hold packages, or projects.
const CUSTOMARY_FOLDERS: [&str; 10] = [
    "apps", "backend", "lib", "libs", "packages", "projects", "python", "server", "services", "src",
];

/// In a folder with more subfolders than this, projects are found only by name or by a manifest.
const MAX_SEARCHED: usize = 32;

#[derive(Clone, PartialEq, Hash)]
pub struct Root {
    pub path: String,
    /// A manifest or the layout says that this is a root. Otherwise it only could be one.
    pub is_certain: bool,
}

/// What the files of one folder can import.
pub struct Scope {
    /// The roots of the projects that the folder is in, and the folders above it: likeliest first.
    pub own: Vec<Root>,
    /// The packages that may be roots too, because a script runs in them or puts them on the path.
    pub packages: Vec<Root>,
    pub problems: Vec<(String, Problem)>,
    manifests: Vec<Arc<Manifest>>,
    /// The nearest project's folder.
    project: String,
}

/// The roots of the other projects in the tree.
#[derive(Default)]
struct Neighbours {
    by_module: HashMap<Box<str>, Vec<Root>>,
    /// Folders with too many projects to list.
    crowded: Vec<String>,
}

pub fn is_package(dir: &Dir) -> bool {
    INIT_FILES.iter().any(|name| dir.file(name).is_some())
}

fn is_project(dir: &Dir) -> bool {
    let markers = if is_package(dir) { &PROJECT_FILES[..2] } else { &PROJECT_FILES };
    markers.iter().any(|name| dir.file(name).is_some())
}

/// The import roots of a project in `dir`.
pub fn of_project(tree: &Tree, dir: &Dir) -> Vec<String> {
    let mut roots = Manifest::of(tree, dir).roots.clone();
    roots.push(dir.path().into());
    roots.extend(dir.dir("src").filter(|src| !is_package(src)).map(|src| src.path().into()));
    let mut seen = HashSet::new();
    roots.retain(|root| seen.insert(root.clone()));
    roots
}

impl Scope {
    pub fn of(tree: &Tree, from: &str) -> Arc<Scope> {
        static SCOPES: TreeSlot<String, Arc<Scope>> = TreeSlot::new();
        SCOPES.get(tree, path::parent(from), || Scope::new(tree, from).into())
    }

    fn new(tree: &Tree, from: &str) -> Scope {
        let (mut certain, mut possible, mut packages) = (Vec::new(), Vec::new(), Vec::new());
        let (mut manifests, mut project) = (Vec::new(), None);
        for dir in tree.dirs_above(from) {
            let is_top = dir.path().is_empty();
            if is_project(dir) || is_top && !is_package(dir) {
                certain.extend(of_project(tree, dir));
                manifests.push(Manifest::of(tree, dir));
                packages.extend(
                    ["apps", "lib", "src"]
                        .iter()
                        .filter_map(|name| dir.dir(name))
                        .filter(|it| is_package(it)),
                );
                project.get_or_insert(dir.path());
            } else if dir.name() == "src" && !is_package(dir) {
                certain.push(dir.path().into());
            } else if is_package(dir) && !is_top && dir.name() != "src" {
                // What lies in a package is no root, with or without an `__init__.py`.
                possible.clear();
                let is_outermost = !tree.dir(path::parent(dir.path())).is_some_and(is_package);
                packages.extend(Some(dir).filter(|_| is_outermost || dir.name() == "apps"));
            } else {
                possible.push(dir.path().into());
            }
        }
        certain.extend(tree.hints().roots.iter().cloned());
        let packages = packages.into_iter().map(Dir::path).unique();
        let packages = packages.map(|path| Root { path: path.into(), is_certain: false }).collect();
        let mut own: Vec<Root> = Vec::new();
        let mut seen = HashSet::new();
        for (paths, is_certain) in [(certain, true), (possible, false)] {
            let unseen = paths.into_iter().filter(|path: &String| seen.insert(path.clone()));
            own.extend(unseen.map(|path| Root { path, is_certain }));
        }
        let problems = manifests.iter().flat_map(|manifest| manifest.problems.clone()).collect();
        let project = project.unwrap_or_default().into();
        Scope { own, packages, problems, manifests, project }
    }

    /// Whether a manifest installs a distribution of this name.
    pub fn requires(&self, tree: &Tree, module: &str) -> bool {
        let name = text::fold(module);
        self.manifests.iter().any(|manifest| manifest.requires(tree, &name))
    }

    /// Each package that a manifest puts in a folder of another name, with that folder.
    pub fn renamed(&self, tree: &Tree) -> Arc<[(String, String)]> {
        static BY_PROJECT: TreeSlot<String, Arc<[(String, String)]>> = TreeSlot::new();
        BY_PROJECT.get(tree, &*self.project, || {
            let scope = Scope::of(tree, &path::join(&self.project, INIT_FILES[0]));
            let globs = scope.manifests.iter().flat_map(|manifest| &manifest.members);
            let members =
                globs.flat_map(|it| tree.dirs_matching(it)).map(|it| Manifest::of(tree, it));
            scope
                .manifests
                .iter()
                .cloned()
                .chain(members)
                .flat_map(|it| it.renamed.clone())
                .collect()
        })
    }

    /// The other projects' roots that may hold the module of this dotted name.
    pub fn neighbours<'a>(&self, tree: &Tree, parts: impl Iterator<Item = &'a str>) -> Vec<Root> {
        let mut parts = parts.peekable();
        tree.depend_on(&NEIGHBOURS, &self.project, parts.peek().unwrap_or(&""));
        let neighbours = unrecorded(|| Neighbours::of(tree, &self.project));
        let listed = parts.peek().and_then(|head| neighbours.by_module.get(*head));
        let mut roots = listed.cloned().unwrap_or_default();
        for part in parts.take(if neighbours.crowded.is_empty() { 0 } else { 3 }) {
            for folder in neighbours.crowded.iter().filter_map(|folder| tree.dir(folder)) {
                let named = folder.dir(part).or_else(|| folder.dir(&part.replace('_', "-")));
                let paths = named.filter(|dir| is_project(dir)).map(|dir| of_project(tree, dir));
                roots.extend(
                    paths.into_iter().flatten().map(|path| Root { path, is_certain: true }),
                );
            }
        }
        roots.retain(|root| self.own.iter().all(|own| own.path != root.path));
        roots
    }
}

/// Every import of an outside package asks this, and a new file seldom changes the answer.
static NEIGHBOURS: Query = Query {
    name: "python roots with a module",
    ask: |tree, project, module| {
        let neighbours = Neighbours::of(tree, project);
        digest_of((neighbours.by_module.get(module), &neighbours.crowded))
    },
};

impl Neighbours {
    fn of(tree: &Tree, project: &str) -> Arc<Neighbours> {
        static BY_PROJECT: TreeSlot<String, Arc<Neighbours>> = TreeSlot::new();
        let scope = || Scope::of(tree, &path::join(project, INIT_FILES[0]));
        BY_PROJECT.get(tree, project, || Neighbours::new(tree, &scope()).into())
    }

    fn new(tree: &Tree, scope: &Scope) -> Neighbours {
        let mut neighbours = Neighbours::default();
        let globs = scope.manifests.iter().flat_map(|manifest| &manifest.members);
        for member in globs.flat_map(|glob| tree.dirs_matching(glob)) {
            neighbours.add_project(tree, member, true);
        }
        let customary = CUSTOMARY_FOLDERS.iter().filter_map(|name| tree.top().dir(name));
        let mut folders: Vec<&Dir> = customary.filter(|dir| !is_package(dir)).collect();
        folders.iter().for_each(|folder| neighbours.add_project(tree, folder, false));
        folders.extend([tree.top()].into_iter().chain(tree.dir(path::parent(&scope.project))));
        folders.sort_by_key(|folder| folder.path());
        folders.dedup_by_key(|folder| folder.path());
        for folder in folders {
            if folder.dirs().nth(MAX_SEARCHED).is_some() {
                neighbours.crowded.push(folder.path().into());
                continue;
            }
            for dir in folder.dirs() {
                if is_project(dir) || dir.dir("src").is_some() {
                    neighbours.add_project(tree, dir, false);
                } else if !is_package(dir) && !dir.name().starts_with("test") {
                    dir.dirs().for_each(|package| neighbours.add(package.name(), dir, false));
                }
            }
        }
        neighbours
    }

    fn add_project(&mut self, tree: &Tree, project: &Dir, is_member: bool) {
        for root in of_project(tree, project).iter().filter_map(|root| tree.dir(root)) {
            let is_own_folder = root.path() != project.path();
            let packages = root.dirs().map(|dir| {
                let is_named = manifest::names_package(tree, project, dir);
                (dir.name(), is_named || is_member && is_own_folder)
            });
            let modules =
                root.files().filter(|it| matches!(path::extension(it.name()), "py" | "pyi"));
            let modules = modules.map(|file| (path::stem(file.name()), is_member && is_own_folder));
            for (name, is_certain) in packages.chain(modules) {
                self.add(name, root, is_certain);
            }
        }
    }

    fn add(&mut self, module: &str, root: &Dir, is_certain: bool) {
        let roots = self.by_module.entry(module.into()).or_default();
        if roots.iter().all(|known| known.path != root.path()) {
            roots.push(Root { path: root.path().into(), is_certain });
        }
    }
}
