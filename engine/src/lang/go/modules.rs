//! The modules that a Go file can import from, and where each is.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::modfile::ModFile;
use crate::lang::reader::nearest;
use crate::lang::{Problem, folders};
use crate::path;
use crate::tree::{Query, Tree, TreeSlot, digest_of, unrecorded};

pub const MODULE_FILE: &str = "go.mod";
pub const WORKSPACE_FILE: &str = "go.work";

/// One module's view. A file under no `go.mod` has an empty one.
#[derive(Default)]
pub struct Modules {
    /// The folder of its `go.mod`.
    top: Option<String>,
    /// The module's path and folder.
    pub own: Option<(String, String)>,
    /// By module path. `None` is a module from elsewhere.
    folders: FxHashMap<String, Option<String>>,
    pub problems: Vec<(String, Problem)>,
}

static HOLDERS: Query = Query {
    name: "go modules of a package",
    ask: |tree, top, package| digest_of(Vec::from_iter(Modules::at(tree, top).find(package))),
};

impl Modules {
    pub fn seen_from(tree: &Tree, folder: &str) -> Arc<Modules> {
        static NEAREST: TreeSlot<String, Arc<Modules>> = TreeSlot::new();
        // Resolution uses the result only through `holders`, which asks about each package. No
        // module holds the empty path, so this query only keeps the cached value current.
        nearest(&NEAREST, tree, folder, MODULE_FILE, |tree, top| {
            tree.depend_on(&HOLDERS, top, "");
            unrecorded(|| Modules::at(tree, top))
        })
    }

    pub fn has_manifest(&self) -> bool {
        self.top.is_some()
    }

    fn at(tree: &Tree, top: &str) -> Arc<Modules> {
        static MODULES: TreeSlot<String, Arc<Modules>> = TreeSlot::new();
        MODULES.get(tree, top, || Modules::read(tree, top).into())
    }

    /// Later entries win: requirements, replacements, the workspace's, and then its members.
    fn read(tree: &Tree, folder: &str) -> Modules {
        let mut modules = Modules { top: Some(folder.into()), ..Modules::default() };
        let own = modules.manifest(tree, folder, MODULE_FILE);
        modules.folders.extend(own.requires.iter().map(|module| (module.clone(), None)));

        // A workspace is personal, and often ignored by git.
        let workspaces =
            path::upwards(folder).map(|top| (top, modules.manifest(tree, top, WORKSPACE_FILE)));
        let workspace = workspaces.into_iter().find(|(_, file)| !file.uses.is_empty());
        let mut members: Vec<String> = (workspace.iter())
            .flat_map(|(top, file)| file.uses.iter().map(|member| path::join(top, member)))
            .collect();
        let workspace = workspace.filter(|_| members.iter().any(|member| member == folder));
        members
            .retain(|member| workspace.is_some() && member != folder && tree.dir(member).is_some());
        members.push(folder.into());

        let members: Vec<_> = members
            .iter()
            .map(|member| (&**member, modules.manifest(tree, member, MODULE_FILE)))
            .collect();
        for (base, file) in members.iter().chain(&workspace) {
            for (module, new) in &file.replaces {
                let local = new
                    .as_ref()
                    .filter(|new| new.starts_with('.'))
                    .map(|new| path::join(base, new));
                modules
                    .folders
                    .insert(module.clone(), local.filter(|it| folders::is_own(tree, it)));
            }
        }
        for (member, file) in &members {
            modules
                .folders
                .extend(file.module.clone().map(|module| (module, Some(member.to_string()))));
        }
        modules.own = own.module.clone().map(|module| (module, folder.into()));
        modules
    }

    fn manifest(&mut self, tree: &Tree, folder: &str, name: &str) -> Arc<ModFile> {
        let path = path::join(folder, name);
        static FILES: TreeSlot<String, Arc<ModFile>> = TreeSlot::new();
        let file = FILES.get(tree, &path, || {
            Arc::new(match tree.manifest(&path) {
                Ok(text) => {
                    let mut file = ModFile::parse(&text);
                    if name == MODULE_FILE && file.module.is_none() {
                        file.problem.get_or_insert(Problem::new(1, "has no `module` line"));
                    }
                    file
                }
                Err(cause) => ModFile {
                    problem: tree.file(&path).map(|_| Problem::new(1, cause)),
                    ..ModFile::default()
                },
            })
        });
        let problem = file.problem.clone().map(|problem| (path, problem));
        self.problems.extend(problem.filter(|problem| !self.problems.contains(problem)));
        file
    }

    /// The folder of each module that could hold `package`, longest path first, with the way from
    /// there to the package.
    pub fn holders<'m, 'p>(
        &'m self,
        tree: &Tree,
        package: &'p str,
    ) -> impl Iterator<Item = (Option<&'m str>, &'p str)> + use<'m, 'p> {
        if let Some(top) = &self.top {
            tree.depend_on(&HOLDERS, top, package);
        }
        self.find(package)
    }

    fn find<'p>(&self, package: &'p str) -> impl Iterator<Item = (Option<&str>, &'p str)> {
        path::upwards(package).filter_map(move |module| {
            Some((self.folders.get(module)?.as_deref(), path::inside(package, module)?))
        })
    }
}
