//! `package.json`, and the workspaces that join packages.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;
use yaml_rust2::YamlLoader;

use super::aliases::DENO_FILES;
use crate::lang::Problem;
use crate::path;
use crate::tree::{Dir, Query, Tree, TreeSlot, digest_of, unrecorded};

pub const PACKAGE_JSON: &str = "package.json";
const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";
const LERNA_JSON: &str = "lerna.json";
const RUSH_JSON: &str = "rush.json";

pub const MANIFESTS: [&str; 6] =
    [PACKAGE_JSON, PNPM_WORKSPACE, LERNA_JSON, RUSH_JSON, DENO_FILES[0], DENO_FILES[1]];

const DEPENDENCY_FIELDS: [&str; 4] =
    ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

/// What the manifests in one folder say.
#[derive(Default)]
pub struct Package {
    pub folder: String,
    /// `Null` if there is no `package.json`, or it is broken.
    pub json: Value,
    /// `json` is that of a `deno.json`.
    pub is_deno: bool,
    pub problems: Vec<(String, Problem)>,
    /// The last one that matches decides.
    member_globs: Vec<String>,
}

/// The folder of each member of a workspace, by name. It is `None` where two share the name.
type Members = HashMap<String, Option<String>>;

/// Fields that change often, and that only [`DEPENDENCY`] or nothing at all reads.
const VOLATILE_FIELDS: [&str; 4] = ["description", "packageManager", "scripts", "version"];

/// All of a package that resolution reads, but its dependencies.
static SETTINGS: Query = Query {
    name: "npm package settings",
    ask: |tree, folder, _| {
        let package = Package::at(tree, folder);
        let is_read =
            |key: &str| !DEPENDENCY_FIELDS.contains(&key) && !VOLATILE_FIELDS.contains(&key);
        let fields = package.json.as_object().map(|fields| {
            let read = fields.iter().filter(|(key, _)| is_read(key));
            Vec::from_iter(read.map(|(key, value)| (key, value.to_string())))
        });
        let major = package.json["version"].as_str().and_then(major);
        digest_of((fields, major, package.is_deno, &package.member_globs, package.problems.len()))
    },
};

static DEPENDENCY: Query = Query {
    name: "npm dependency",
    ask: |tree, folder, name| digest_of(Package::at(tree, folder).range_of(name)),
};

static MEMBER: Query = Query {
    name: "npm workspace member",
    ask: |tree, root, name| digest_of(Packages::new(tree.clone()).members(root).get(name)),
};

impl Package {
    fn at(tree: &Tree, folder: &str) -> Arc<Package> {
        static PACKAGES: TreeSlot<String, Arc<Package>> = TreeSlot::new();
        let read = || tree.dir(folder).map(|dir| Package::read(tree, dir)).unwrap_or_default();
        PACKAGES.get(tree, folder, || read().into())
    }

    fn read(tree: &Tree, dir: &Dir) -> Package {
        let mut package = Package { folder: dir.path().into(), ..Package::default() };
        let strings = |list: &Value| -> Vec<String> {
            list.as_array().into_iter().flatten().filter_map(|v| Some(v.as_str()?.into())).collect()
        };
        package.json = package.manifest(tree, dir, PACKAGE_JSON, json).unwrap_or_default();
        let lerna = package.manifest(tree, dir, LERNA_JSON, json).unwrap_or_default();
        let rush = package.manifest(tree, dir, RUSH_JSON, jsonc).unwrap_or_default();
        let deno = DENO_FILES.iter().find_map(|name| package.manifest(tree, dir, name, jsonc));
        let deno = deno.unwrap_or_default();
        let pnpm = package.manifest(tree, dir, PNPM_WORKSPACE, |text| {
            YamlLoader::load_from_str(text)
                .map_err(|e| Problem::syntax(e.marker().line() as u32, e.info()))
        });
        let workspaces = &package.json["workspaces"];
        let (of_deno, of_lerna) = (&deno["workspace"], &lerna["packages"]);
        let lists = [workspaces, &workspaces["packages"], of_lerna, of_deno, &of_deno["members"]];
        let mut globs = lists.map(strings).concat();
        let projects = rush["projects"].as_array().into_iter().flatten();
        globs.extend(projects.filter_map(|it| Some(it["projectFolder"].as_str()?.into())));
        let listed = pnpm.iter().flatten().filter_map(|page| page["packages"].as_vec()).flatten();
        // For pnpm, the place of a negation does not matter.
        let listed =
            listed.filter_map(|glob| glob.as_str()).sorted_by_key(|it| it.starts_with('!'));
        globs.extend(listed.map(String::from));
        if globs.is_empty() && lerna.is_object() {
            globs.push("packages/*".into());
        }
        if package.name().is_none() && deno["name"].is_string() {
            (package.json, package.is_deno) = (deno, true);
        }
        Package { member_globs: globs, ..package }
    }

    fn manifest<T>(
        &mut self,
        tree: &Tree,
        dir: &Dir,
        name: &str,
        parse: impl Fn(&str) -> Result<T, Problem>,
    ) -> Option<T> {
        let path = dir.file(name)?.path();
        let text = tree.manifest(path).map_err(|cause| Problem::new(1, cause));
        let parsed = text.and_then(|text| parse(&text));
        parsed.map_err(|problem| self.problems.push((path.into(), problem))).ok()
    }

    pub fn name(&self) -> Option<&str> {
        self.json["name"].as_str()
    }

    /// The version range or link by which this package depends on `name`.
    pub fn dependency(&self, tree: &Tree, name: &str) -> Option<&str> {
        tree.depend_on(&DEPENDENCY, &self.folder, name);
        self.range_of(name)
    }

    fn range_of(&self, name: &str) -> Option<&str> {
        DEPENDENCY_FIELDS.iter().find_map(|field| self.json[field][name].as_str())
    }
}

/// The packages of one tree.
pub struct Packages {
    pub tree: Tree,
}

/// Where a package's name leads within the project.
pub enum Home {
    At(Arc<Package>),
    Ambiguous,
    Elsewhere,
}

impl Packages {
    pub fn new(tree: Tree) -> Packages {
        Packages { tree }
    }

    pub fn at(&self, dir: &Dir) -> Option<Arc<Package>> {
        MANIFESTS.iter().find_map(|name| dir.file(name))?;
        self.tree.depend_on(&SETTINGS, dir.path(), "");
        Some(unrecorded(|| Package::at(&self.tree, dir.path())))
    }

    /// The packages that hold the file at `path`, nearest first.
    pub fn above(&self, path: &str) -> Arc<[Arc<Package>]> {
        static ABOVE: TreeSlot<String, Arc<[Arc<Package>]>> = TreeSlot::new();
        let find = || self.tree.dirs_above(path).filter_map(|dir| self.at(dir)).collect();
        ABOVE.get(&self.tree, path::parent(path), find)
    }

    /// Finds the package that `name` means to a file within the packages `above`.
    pub fn home(&self, above: &[Arc<Package>], name: &str) -> Home {
        let at = |folder: &str| {
            let package = self.tree.dir(folder).and_then(|dir| self.at(dir));
            package.map_or(Home::Elsewhere, Home::At)
        };
        let declared =
            above.iter().find_map(|package| Some((package, package.dependency(&self.tree, name)?)));
        let (mut name, mut range) = (name, "");
        if let Some((dependent, wanted)) = declared {
            match wanted.split_once(':') {
                Some(("file" | "link" | "portal", folder)) => {
                    return at(&path::join(&dependent.folder, folder));
                }
                Some(("workspace", folder)) if folder.starts_with('.') => {
                    return at(&path::join(&dependent.folder, folder));
                }
                Some(("workspace", alias)) => name = alias.rsplit_once('@').map_or(name, |a| a.0),
                Some(("catalog", _)) => {}
                Some(_) => return Home::Elsewhere,
                None => range = wanted,
            }
        }
        let member = above.iter().filter(|root| !root.member_globs.is_empty()).find_map(|root| {
            self.tree.depend_on(&MEMBER, &root.folder, name);
            unrecorded(|| self.members(&root.folder)).get(name).cloned()
        });
        match member.map(|folder| folder.as_deref().map_or(Home::Ambiguous, at)) {
            Some(Home::At(package)) if !may_satisfy(&package, range) => Home::Elsewhere,
            Some(home) => home,
            None => {
                let own =
                    above.iter().find(|p| p.name() == Some(name) && !p.json["exports"].is_null());
                own.cloned().map_or(Home::Elsewhere, Home::At)
            }
        }
    }

    fn members(&self, root: &str) -> Arc<Members> {
        static MEMBERS: TreeSlot<String, Arc<Members>> = TreeSlot::new();
        MEMBERS.get(&self.tree, root, || self.find_members(&Package::at(&self.tree, root)).into())
    }

    fn find_members(&self, root: &Package) -> Members {
        let is_left_out = |dir: &Dir, later: &[String]| {
            let negations = later.iter().filter_map(|glob| glob.strip_prefix('!'));
            negations.map(|glob| path::join(&root.folder, glob)).any(|glob| {
                fast_glob::glob_match(&glob, dir.path())
                    || fast_glob::glob_match(&glob, path::join(dir.path(), PACKAGE_JSON))
            })
        };
        let (mut members, globs) = (HashMap::new(), &root.member_globs);
        let dirs = globs.iter().enumerate().filter(|(_, glob)| !glob.starts_with('!'));
        let dirs = dirs.flat_map(|(index, glob)| {
            let dirs = self.tree.dirs_matching(&path::join(&root.folder, glob)).into_iter();
            dirs.filter(move |dir| !is_left_out(dir, &globs[index..]))
        });
        for package in dirs.filter_map(|dir| self.at(dir)) {
            let Some(name) = package.name() else { continue };
            let folder = members.entry(name.into()).or_insert(Some(package.folder.clone()));
            folder.take_if(|folder| *folder != package.folder);
        }
        members
    }
}

fn json(text: &str) -> Result<Value, Problem> {
    serde_json::from_str(text).map_err(|error| Problem::syntax(error.line() as u32, error))
}

/// JSON with comments and trailing commas.
pub fn jsonc(text: &str) -> Result<Value, Problem> {
    let mut text = text.to_string();
    json_strip_comments::strip(&mut text).map_err(|error| Problem::syntax(1, error))?;
    json(&text)
}

/// A dependency on another major version than the workspace's comes from the registry.
fn may_satisfy(package: &Package, range: &str) -> bool {
    let wanted = major(range.trim_start_matches(['^', '~', '='])).filter(|_| !range.contains(' '));
    wanted.zip(package.json["version"].as_str().and_then(major)).is_none_or(|(a, b)| a == b)
}

fn major(version: &str) -> Option<u64> {
    version.split('.').next()?.parse().ok()
}

/// `@shop/pay/src/vault` as `@shop/pay` and `/src/vault`.
pub fn split_name(specifier: &str) -> (&str, &str) {
    let mut slashes = specifier.match_indices('/').map(|(at, _)| at);
    specifier
        .split_at(slashes.nth(usize::from(specifier.starts_with('@'))).unwrap_or(specifier.len()))
}
