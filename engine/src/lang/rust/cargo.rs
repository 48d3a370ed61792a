//! Cargo's manifests: a package's crates, and the other crates of the project that it can name.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use toml::Value;

use crate::lang::reader::nearest;
use crate::lang::{Problem, folders};
use crate::tree::{Query, Tree, TreeSlot, digest_of, unrecorded};
use crate::{path, text};

pub const MANIFEST: &str = "Cargo.toml";

type Dependencies = BTreeMap<String, Value>;

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "kebab-case")]
struct Manifest {
    package: Option<About>,
    workspace: Option<Box<Manifest>>,
    lib: Crate,
    bin: Vec<Crate>,
    example: Vec<Crate>,
    test: Vec<Crate>,
    bench: Vec<Crate>,
    dependencies: Dependencies,
    dev_dependencies: Dependencies,
    build_dependencies: Dependencies,
    target: BTreeMap<String, Manifest>,
    patch: BTreeMap<String, Dependencies>,
    #[serde(skip)]
    problem: Option<Problem>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct About {
    name: String,
    edition: Option<Value>,
    workspace: Option<String>,
    build: Option<Value>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Crate {
    name: Option<String>,
    path: Option<String>,
}

impl Manifest {
    fn of(tree: &Tree, folder: &str) -> Arc<Manifest> {
        static MANIFESTS: TreeSlot<String, Arc<Manifest>> = TreeSlot::new();
        MANIFESTS.get(tree, folder, || {
            let broken = |problem| Manifest { problem: Some(problem), ..Manifest::default() };
            let file = path::join(folder, MANIFEST);
            Arc::new(match tree.file(&file).map(|_| tree.manifest(&file)) {
                None => Manifest::default(),
                Some(Err(cause)) => broken(Problem::new(1, cause)),
                Some(Ok(text)) => toml::from_str(&text)
                    .unwrap_or_else(|error| broken(Problem::in_toml(&text, &error))),
            })
        })
    }

    fn library(&self, folder: &str) -> String {
        path::join(folder, self.lib.path.as_deref().unwrap_or("src/lib.rs"))
    }

    fn library_name(&self) -> Option<String> {
        Some(self.lib.name.as_ref().unwrap_or(&self.package.as_ref()?.name).replace('-', "_"))
    }
}

/// Files under no manifest count as one package at the top of the project.
#[derive(Default)]
pub struct Package {
    pub folder: String,
    pub has_manifest: bool,
    /// There, `use a::b` starts at the crate's root.
    pub is_2015: bool,
    /// The library first. Cargo finds more by their place: see [`Package::is_root`].
    pub roots: Vec<String>,
    /// Each crate that it can name, with its root file if it is in the project.
    crates: BTreeMap<String, Option<String>>,
    pub problems: Vec<(String, Problem)>,
}

/// All of a package but its dependencies.
static TARGETS: Query = Query {
    name: "cargo targets",
    ask: |tree, folder, _| {
        let package = Package::at(tree, folder);
        digest_of((package.is_2015, &package.roots))
    },
};

static DEPENDENCY: Query = Query {
    name: "cargo dependency",
    ask: |tree, folder, name| digest_of(Package::at(tree, folder).crates.get(name)),
};

impl Package {
    pub fn holding(tree: &Tree, folder: &str) -> Arc<Package> {
        static NEAREST: TreeSlot<String, Arc<Package>> = TreeSlot::new();
        nearest(&NEAREST, tree, folder, MANIFEST, |tree, folder| {
            tree.depend_on(&TARGETS, folder, "");
            unrecorded(|| Package::at(tree, folder))
        })
    }

    /// The crate of this name, with its root file if it is in the project.
    pub fn named_crate(&self, tree: &Tree, name: &str) -> Option<&Option<String>> {
        if self.has_manifest {
            tree.depend_on(&DEPENDENCY, &self.folder, name);
        }
        self.crates.get(name)
    }

    /// Whether a dependency may have a library of this name, as `md-5` has `md5` and `xml-rs` has `xml`.
    pub fn may_name(&self, tree: &Tree, name: &str) -> bool {
        static LIBRARY: Query = Query {
            name: "cargo library",
            ask: |tree, folder, name| Package::at(tree, folder).has_library_like(name).into(),
        };
        tree.depend_on(&LIBRARY, &self.folder, name);
        self.has_library_like(name)
    }

    fn has_library_like(&self, name: &str) -> bool {
        let is_like = |key: &String| {
            text::same_name(key, name)
                || key.strip_prefix("rust_").or(key.strip_suffix("_rs")) == Some(name)
        };
        self.crates.contains_key(name) || self.crates.keys().any(is_like)
    }

    pub fn crates(&self) -> impl Iterator<Item = (&String, &Option<String>)> {
        self.crates.iter()
    }

    fn at(tree: &Tree, folder: &str) -> Arc<Package> {
        static PACKAGES: TreeSlot<String, Arc<Package>> = TreeSlot::new();
        PACKAGES.get(tree, folder, || Package::read(tree, folder).into())
    }

    fn read(tree: &Tree, folder: &str) -> Package {
        let manifest = Manifest::of(tree, folder);
        let about = manifest.package.as_ref();
        let mut package =
            Package { folder: folder.into(), has_manifest: true, ..Package::default() };
        package.is_2015 = about.is_some_and(|about| {
            about.edition.as_ref().is_none_or(|edition| edition.as_str() == Some("2015"))
        });

        let listed = [&manifest.bin, &manifest.example, &manifest.test, &manifest.bench];
        let listed = listed.into_iter().flatten().filter_map(|target| target.path.as_deref());
        let build = about.and_then(|about| about.build.as_ref()?.as_str()).unwrap_or("build.rs");
        let roots = ["src/main.rs"].into_iter().chain(listed).chain([build]);
        package.roots.push(manifest.library(folder));
        package.roots.extend(roots.map(|root| path::join(folder, root)));

        let named =
            about.and_then(|about| about.workspace.as_ref()).map(|to| path::join(folder, to));
        let mut workspace = (folder, manifest.clone());
        for above in
            [folder].into_iter().chain(named.as_deref()).chain(path::upwards(folder).skip(1))
        {
            let candidate = Manifest::of(tree, above);
            package.note_problem(above, &candidate);
            if candidate.workspace.is_some() {
                workspace = (above, candidate);
                break;
            }
        }
        for table in [&*manifest].into_iter().chain(manifest.target.values()) {
            let all = [&table.dependencies, &table.dev_dependencies, &table.build_dependencies];
            for (key, dependency) in all.into_iter().flatten() {
                package.add_dependency(tree, key, dependency, (workspace.0, &workspace.1));
            }
        }
        if let Some(name) =
            manifest.library_name().filter(|_| tree.file(&package.roots[0]).is_some())
        {
            package.crates.entry(name).or_insert(Some(manifest.library(folder)));
        }
        package
    }

    fn add_dependency(
        &mut self,
        tree: &Tree,
        key: &str,
        own: &Value,
        (top, root): (&str, &Manifest),
    ) {
        let shared = own.get("workspace").and(root.workspace.as_ref());
        let (base, dependency) = match shared.and_then(|shared| shared.dependencies.get(key)) {
            Some(dependency) => (top, dependency),
            None => (&*self.folder, own),
        };
        let renamed = dependency.get("package").and_then(Value::as_str);
        let folder_of = |base, of: &Value| {
            let relative = of.get("path")?.as_str().filter(|path| !path.starts_with('/'))?;
            Some(path::join(base, relative))
        };
        let mut patches = root.patch.values().filter_map(|patch| patch.get(renamed.unwrap_or(key)));
        let folder =
            folder_of(base, dependency).or_else(|| patches.find_map(|patch| folder_of(top, patch)));

        let (mut name, mut library) = (key.replace('-', "_"), None);
        if let Some(folder) = folder.filter(|it| folders::is_own(tree, it)) {
            let manifest = Manifest::of(tree, &folder);
            self.note_problem(&folder, &manifest);
            name = manifest.library_name().filter(|_| renamed.is_none()).unwrap_or(name);
            library = Some(manifest.library(&folder));
        }
        self.crates.entry(name).or_insert(library);
    }

    fn note_problem(&mut self, folder: &str, manifest: &Manifest) {
        let problem =
            manifest.problem.clone().map(|problem| (path::join(folder, MANIFEST), problem));
        self.problems.extend(problem.filter(|problem| !self.problems.contains(problem)));
    }

    pub fn is_root(&self, file: &str) -> bool {
        let holds_crates = |folder: &str| {
            matches!(
                path::inside(folder, &self.folder),
                Some("src/bin" | "examples" | "tests" | "benches")
            )
        };
        let (name, folder) = (path::name(file), path::parent(file));
        self.roots.iter().any(|root| root == file)
            || holds_crates(folder) && name != "mod.rs"
            || name == "main.rs" && holds_crates(path::parent(folder))
            || !self.has_manifest && matches!(name, "lib.rs" | "main.rs")
    }
}
