//! What is kept for one layout of the project: resolvers, and the configuration of each file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use oxc_resolver::{ResolveError, ResolveOptions, ResolverGeneric, TsConfig, TsconfigDiscovery};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use super::aliases::{Alias, Aliases, To};
use super::disk::{Disk, config_path, project_path};
use super::package::{Package, Packages};
use crate::lang::Problem;
use crate::path;
use crate::tree::{LayoutSlot, Query, Tree, TreeSlot, digest_of, unrecorded};

/// A resolver remembers every path that it tried. It is replaced after this many uses, since the
/// answers are kept here in a fraction of the space.
const USES_PER_RESOLVER: usize = 1024;

const CONFIG_NAMES: [&str; 2] = ["tsconfig.json", "jsconfig.json"];

pub struct Project {
    pub packages: Arc<Packages>,
    resolvers: Mutex<(usize, Arc<Resolvers>)>,
}

/// What steers the imports of a file. Most files share one.
pub struct Scope {
    pub id: u64,
    pub tsconfig: Option<Arc<TsConfig>>,
    /// Those under other names that take in the file.
    pub other_tsconfigs: Vec<Arc<TsConfig>>,
    /// Nearest first.
    pub aliases: Arc<[Arc<Aliases>]>,
    /// Nearest first.
    pub packages: Arc<[Arc<Package>]>,
    pub problems: Vec<(String, Problem)>,
}

impl Scope {
    /// What each alias that applies makes of `specifier`.
    pub fn aliases(&self, specifier: &str) -> impl Iterator<Item = To> {
        self.aliases.iter().flat_map(|it| &it.list).filter_map(move |it| it.apply(specifier))
    }

    /// Where the builds of one folder lead `specifier`, by the first alias that applies. Each place
    /// comes after the alias's own.
    pub fn by_each_build(&self, specifier: &str) -> Vec<(String, String)> {
        let of_folder = |aliases: &Arc<Aliases>| {
            let first = aliases.list.iter().find(|it| it.apply(specifier).is_some())?;
            let rivals = aliases
                .list
                .iter()
                .filter(|it| first.is_stated && it.is_stated && it.start == first.start);
            let places =
                |it: &Alias| it.to.clone().into_path().zip(it.apply(specifier)?.into_path());
            Some(rivals.filter_map(places).unique().collect())
        };
        self.aliases.iter().find_map(of_folder).unwrap_or_default()
    }

    /// The paths that `specifier` would have below each root. A dev server takes a leading slash for its own.
    pub fn below_roots(&self, tree: &Tree, specifier: &str) -> Vec<String> {
        let below = |root: &String| path::join(root, specifier);
        if !specifier.starts_with('/') {
            let defined = self.aliases.iter().flat_map(|it| &it.roots);
            return tree.hints().roots.iter().chain(defined).map(below).collect();
        }
        let served = self.aliases.iter().flat_map(|it| &it.served);
        let top = self.packages.first().map(|it| it.folder.clone()).unwrap_or_default();
        served.chain([&top]).map(below).collect()
    }
}

pub struct Resolvers {
    configs: ResolverGeneric<Disk>,
    pub import: ResolverGeneric<Disk>,
    pub require: ResolverGeneric<Disk>,
}

/// A tsconfig as the resolver has loaded it, with its bases and the projects that it refers to.
static CONFIG: Query = Query {
    name: "tsconfig",
    ask: |tree, config, _| {
        // A resolver that had been used would answer from its own cache, and read nothing.
        let resolvers = Resolvers::new(&Arc::new(Packages::new(tree.clone())));
        let (mut pending, mut loaded) = (vec![tree.root().join(config)], BTreeMap::new());
        while let Some(path) = pending.pop() {
            if loaded.contains_key(&path) {
                continue;
            }
            let found = resolvers.configs.resolve_tsconfig(&path).map(Some);
            for tsconfig in found.iter().flatten() {
                let references = tsconfig.references.iter();
                pending.extend(
                    references.map(|it| absolute(tree, &tsconfig.directory().join(&it.path))),
                );
            }
            let problems = problems(tree, &path, &found);
            loaded.insert(path, format!("{found:?} {problems:?}"));
        }
        digest_of(loaded)
    },
};

impl Project {
    pub fn of(tree: &Tree) -> &Project {
        static PROJECT: LayoutSlot<Project> = LayoutSlot::new();
        PROJECT.get(tree, || {
            let packages = Arc::new(Packages::new(tree.detached()));
            let resolvers = Mutex::new((0, Resolvers::new(&packages)));
            Project { packages, resolvers }
        })
    }

    pub fn tree(&self) -> &Tree {
        &self.packages.tree
    }

    pub fn resolvers(&self) -> Arc<Resolvers> {
        let mut held = self.resolvers.lock();
        held.0 += 1;
        if held.0 > USES_PER_RESOLVER {
            *held = (0, Resolvers::new(&self.packages));
        }
        held.1.clone()
    }

    pub fn scope(&self, file: &str) -> Arc<Scope> {
        static BY_FILE: TreeSlot<u64, Arc<Scope>> = TreeSlot::new();
        BY_FILE.get(self.tree(), &xxh3_64(file.as_bytes()), || {
            if self.tree().records_reads() {
                self.depend_on_manifests(file);
            }
            unrecorded(|| self.find_scope(file))
        })
    }

    /// Records what the search for the file's scope may read, which the resolver's cache hides.
    fn depend_on_manifests(&self, file: &str) {
        static BY_FOLDER: TreeSlot<String, ()> = TreeSlot::new();
        let tree = self.tree();
        BY_FOLDER.get(tree, path::parent(file), || {
            self.packages.above(file);
            for config in Aliases::above(tree, file).iter().flat_map(|it| &it.tsconfigs) {
                tree.depend_on(&CONFIG, config, "");
            }
            for (dir, name) in
                tree.dirs_above(file).flat_map(|dir| CONFIG_NAMES.map(|it| (dir, it)))
            {
                if tree.file_in(dir, name).is_some() {
                    tree.depend_on(&CONFIG, &path::join(dir.path(), name), "");
                }
            }
        });
    }

    fn find_scope(&self, file: &str) -> Arc<Scope> {
        let tree = self.tree();
        let has_config = |dir| CONFIG_NAMES.iter().any(|name| tree.file_in(dir, name).is_some());
        let found = match tree.dirs_down_to(path::parent(file)).any(has_config) {
            true => self.resolvers().configs.find_tsconfig(tree.root().join(file)),
            false => Ok(None),
        };
        let packages = self.packages.above(file);
        let config_id = match &found {
            Ok(Some(tsconfig)) => xxh3_64(tsconfig.path().as_os_str().as_encoded_bytes()),
            Ok(None) => 0,
            Err(error) => xxh3_64(error.to_string().as_bytes()),
        };
        let nearest = packages.first().map_or("/", |package| &package.folder);
        let aliases = Aliases::above(self.tree(), file);
        let other_tsconfigs = self.other_tsconfigs(&aliases, file);
        let others = Vec::from_iter(other_tsconfigs.iter().map(|it| it.path()));
        let id = digest_of((nearest, config_id, aliases.first().map(|it| it.id), others));
        static BY_ID: TreeSlot<u64, Arc<Scope>> = TreeSlot::new();
        BY_ID.get(self.tree(), &id, || {
            let of_packages = packages.iter().flat_map(|package| package.problems.clone());
            let problems =
                of_packages.chain(problems(self.tree(), Path::new(file), &found)).collect();
            Arc::new(Scope {
                id,
                tsconfig: found.ok().flatten(),
                other_tsconfigs,
                aliases,
                packages,
                problems,
            })
        })
    }

    /// Of one folder's, the one whose `include` starts nearest to the file comes first.
    fn other_tsconfigs(&self, aliases: &[Arc<Aliases>], file: &str) -> Vec<Arc<TsConfig>> {
        let (tree, mut found) = (self.tree(), Vec::new());
        for config in aliases.iter().flat_map(|it| &it.tsconfigs) {
            let loaded = self.resolvers().configs.resolve_tsconfig(tree.root().join(config));
            let Ok(loaded) = loaded else { continue };
            let start_of = |glob: &PathBuf| {
                let glob = project_path(tree, &loaded.directory().join(glob));
                let start = path::upwards(&glob).find(|it| !it.contains('*'))?;
                path::is_inside(file, start).then_some(start.len())
            };
            let start = match &loaded.include {
                Some(globs) => globs.iter().filter_map(start_of).max(),
                None => Some(path::parent(config).len()),
            };
            let options = &loaded.compiler_options;
            if options.paths.is_some() || options.base_url.is_some() {
                found.extend(start.map(|start| (std::cmp::Reverse(start), loaded)));
            }
        }
        found.sort_by_key(|(start, _)| *start);
        found.into_iter().map(|(_, loaded)| loaded).collect()
    }
}

/// The same path without `..`.
fn absolute(tree: &Tree, path: &Path) -> PathBuf {
    tree.root().join(project_path(tree, path))
}

fn problems(
    tree: &Tree,
    asked_for: &Path,
    found: &Result<Option<Arc<TsConfig>>, ResolveError>,
) -> Vec<(String, Problem)> {
    match found {
        Ok(tsconfig) => {
            let faults = tsconfig.iter().flat_map(|tsconfig| tsconfig.diagnostics());
            faults.filter_map(|fault| problem(tree, &fault.path, &fault.error)).collect()
        }
        Err(error) => Vec::from_iter(problem(tree, asked_for, error)),
    }
}

/// `None` for a base that is only not installed or not generated yet.
fn problem(tree: &Tree, config: &Path, error: &ResolveError) -> Option<(String, Problem)> {
    let file = |absolute| config_path(tree, project_path(tree, absolute));
    let problem = match error {
        ResolveError::TsconfigLoadFailed { path, source } => return problem(tree, path, source),
        ResolveError::Json(json) => {
            let problem = Problem::syntax(json.line.max(1) as u32, &json.message);
            return Some((file(&json.path), problem));
        }
        ResolveError::TsconfigNotFound(base) => {
            let missing = base.is_absolute().then(|| project_path(tree, base))?;
            if !tree.admits(&missing) || path::is_inside(&missing, "..") {
                return None;
            }
            let text = tree.manifest(&file(config)).unwrap_or_default();
            let line = text.lines().position(|line| line.contains(path::stem(&missing)));
            Problem::new(
                line.unwrap_or(0) as u32 + 1,
                format_args!("names {missing}, which does not exist"),
            )
        }
        ResolveError::TsconfigCircularExtend(_) => Problem::new(1, "extends itself"),
        other => Problem::new(1, format_args!("cannot be used: {other}")),
    };
    Some((file(config), problem))
}

impl Resolvers {
    fn new(packages: &Arc<Packages>) -> Arc<Resolvers> {
        let strings = |words: &str| words.split(' ').map(String::from).collect::<Vec<_>>();
        let alias = |written: &str, meant| (written.to_string(), strings(meant));
        let discovering = ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            node_path: false,
            ..ResolveOptions::default()
        };
        let options = |conditions| ResolveOptions {
            condition_names: strings(conditions),
            extensions: strings(".ts .tsx .d.ts .js .jsx .mts .mjs .cts .cjs .json .vue .svelte"),
            extension_alias: vec![
                alias(".js", ".ts .tsx .d.ts .js .jsx"),
                alias(".jsx", ".tsx .ts .d.ts .jsx .js"),
                alias(".mjs", ".mts .d.mts .mjs"),
                alias(".cjs", ".cts .d.cts .cjs"),
            ],
            main_fields: strings("typings types main module source svelte"),
            modules: Vec::new(),
            builtin_modules: true,
            symlinks: false,
            ..discovering.clone()
        };
        let disk = |sees_installed| Disk { packages: packages.clone(), sees_installed };
        let import =
            ResolverGeneric::new_with_file_system(disk(false), options("types import node svelte"));
        let require = import.clone_with_options(options("types require node"));
        let configs = ResolverGeneric::new_with_file_system(disk(true), discovering);
        Arc::new(Resolvers { configs, import, require })
    }
}
