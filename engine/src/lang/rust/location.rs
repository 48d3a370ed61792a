//! Where a file stands in its crate. It is found from the file upwards, so that a hook reads the
//! few files above it and not the whole crate.

use std::rc::Rc;

use internment::ArcIntern;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::cargo::Package;
use super::names::{Declaration, Inline, Meaning, Names};
use crate::tree::{File, Tree, TreeSlot};
use crate::{path, text};

/// The files beside and above a file that are searched for a `#[path]` to it.
const MAX_NEIGHBOURS: usize = 64;
const MAX_ANCESTORS: usize = 256;

/// The daemon holds one for every file, and the modules of one parent share theirs.
#[derive(Default, Clone, PartialEq, Eq, Hash)]
pub struct Location {
    /// The crate's root file, unless no crate holds this one.
    pub root: Option<String>,
    /// The file and the module in it that declare this one.
    pub parent: Option<(String, Inline)>,
    pub owns_folder: bool,
    pub is_test: bool,
}

#[derive(Default, Clone)]
struct Found {
    location: Location,
    /// The way from the crate's root, with `::` before each name.
    module_path: String,
}

/// The key is the digest of the package's folder and the file.
static LOCATIONS: TreeSlot<u64, ArcIntern<Location>> = TreeSlot::new();

struct Search<'a> {
    tree: &'a Tree,
    package: &'a Package,
    /// The files whose location is being sought, since `#[path]` can make a ring.
    pending: Vec<String>,
    /// Where a ring is cut depends on where the search began, so these serve this search only.
    found: FxHashMap<String, Rc<Found>>,
}

impl Location {
    pub fn of(tree: &Tree, package: &Package, file: &str) -> ArcIntern<Location> {
        let key = xxh3_64_with_seed(file.as_bytes(), text::digest(&package.folder));
        LOCATIONS.get(tree, &key, || Search::new(tree, package).search(file).location.into())
    }
}

/// The way to the file from its crate's root, each name after `::`.
pub fn module_path(tree: &Tree, package: &Package, file: &str) -> String {
    Search::new(tree, package).search(file).module_path
}

/// The nearest file above this one that declares it, or a module around it, without `pub`.
pub fn hider(tree: &Tree, file: &File) -> Option<String> {
    let package = Package::holding(tree, path::parent(file.path()));
    let mut child = file.path().to_string();
    for _ in 0..MAX_ANCESTORS {
        let (parent, holder) = Location::of(tree, &package, &child).parent.clone()?;
        let declaring = tree.file(&parent)?;
        let name = path::name(conventional(&child));
        let mut meanings = Names::of(tree, declaring).get(declaring, holder, name);
        if meanings
            .any(|(entry, meaning)| matches!(meaning, Meaning::Module(_)) && !entry.is_public)
        {
            return Some(parent);
        }
        child = parent;
    }
    None
}

impl<'a> Search<'a> {
    fn new(tree: &'a Tree, package: &'a Package) -> Self {
        Search { tree, package, pending: Vec::new(), found: FxHashMap::default() }
    }

    fn search(&mut self, file: &str) -> Found {
        if self.package.is_root(file) {
            let location =
                Location { root: Some(file.into()), owns_folder: true, ..Location::default() };
            return Found { location, ..Found::default() };
        }
        self.pending.push(file.into());
        let location = self.declared(file).or_else(|| self.assumed(file));
        self.pending.pop();
        location.unwrap_or_else(|| self.undeclared(file))
    }

    fn locate(&mut self, file: &str) -> Rc<Found> {
        if !self.found.contains_key(file) {
            let location = self.search(file);
            self.found.insert(file.into(), location.into());
        }
        self.found[file].clone()
    }

    /// The files whose child modules lie in `folder`.
    fn parents_for(&self, folder: &str) -> impl Iterator<Item = &'a File> + use<'a> {
        let (tree, package) = (self.tree, self.package);
        let usual = ["mod.rs", "lib.rs", "main.rs"].map(|name| path::join(folder, name));
        let usual =
            usual.into_iter().filter(|file| file.ends_with("mod.rs") || package.is_root(file));
        let roots = package.roots.iter().filter(|root| path::parent(root) == folder).cloned();
        let beside = (folder != package.folder).then(|| format!("{folder}.rs"));
        let paths: Vec<String> = beside.into_iter().chain(roots).chain(usual).collect();
        paths.into_iter().filter_map(move |file| unlinked(tree, &file))
    }

    fn declared(&mut self, file: &str) -> Option<Found> {
        let (tree, package) = (self.tree, self.package);
        let folders = || {
            path::upwards(path::parent(file))
                .take_while(|folder| path::is_inside(folder, &package.folder))
        };
        for folder in folders() {
            if let Some(found) =
                self.parents_for(folder).find_map(|parent| self.child_of(parent, file))
            {
                return Some(found);
            }
        }
        let neighbours = folders().take(2).filter_map(|folder| tree.dir(folder));
        let neighbours =
            neighbours.flat_map(|dir| dir.files()).filter(|file| file.name().ends_with(".rs"));
        let roots = package.roots.iter().filter_map(|root| unlinked(tree, root));
        roots
            .chain(neighbours)
            .take(MAX_NEIGHBOURS)
            .find_map(|neighbour| self.child_of(neighbour, file))
    }

    fn child_of(&mut self, parent: &File, file: &str) -> Option<Found> {
        if self.pending.len() > MAX_ANCESTORS
            || self.pending.iter().any(|path| path == parent.path())
        {
            return None;
        }
        let (names, unnamed) = (Names::of(self.tree, parent), conventional(file));
        let includes = |it: &str| path::join(path::parent(parent.path()), it) == file;
        let mut calls = names.macro_calls.iter();
        if let Some((module, _)) = calls.find(|call| call.1.as_deref().is_some_and(includes)) {
            let includer = self.locate(parent.path());
            return Some(match names.around(*module).next() {
                Some(inline) => includer.child((parent, inline.holder), &inline.name, file),
                None => Found::clone(&includer),
            });
        }
        let mut above = None;
        let mut modules: Vec<&Declaration> = (names.modules.iter())
            .filter(|module| match &module.path {
                _ if module.inline.is_some() => false,
                Some(named) => path::name(named) == path::name(file),
                None => *module.name == *path::name(unnamed),
            })
            .collect();
        modules.sort_by_key(|module| module.is_test);
        let module = modules.into_iter().find(|module| {
            let above: &Rc<Found> = above.get_or_insert_with(|| self.locate(parent.path()));
            match names.named_path(parent.path(), above.location.owns_folder, module) {
                Some(named) => named == file,
                None => {
                    names.folder(parent.path(), above.location.owns_folder, module.holder)
                        == path::parent(unnamed)
                }
            }
        })?;
        let mut segments: Vec<&str> =
            names.around(module.holder).map(|inline| &*inline.name).collect();
        segments.reverse();
        segments.push(&module.name);
        let mut found = above?.child((parent, module.holder), &segments.join("::"), file);
        found.location.owns_folder |= module.path.is_some();
        found.location.is_test |= module.is_test;
        Some(found)
    }

    /// With no parent in sight, as in a new folder, it still belongs to the crate that it lies in.
    fn undeclared(&self, file: &str) -> Found {
        let mut found = Found::default();
        found.location.owns_folder = matches!(path::name(file), "mod.rs" | "lib.rs" | "main.rs");
        let mut roots =
            self.package.roots.iter().take(2).filter(|root| unlinked(self.tree, root).is_some());
        if let Some(root) = roots.next()
            && let Some(below) = path::inside(conventional(file), path::parent(root))
        {
            found.location.root = Some(root.clone());
            found.module_path = path::parts(below).flat_map(|name| ["::", name]).collect();
        }
        found
    }

    /// A new file is often written before its `mod` line.
    fn assumed(&mut self, file: &str) -> Option<Found> {
        let unnamed = conventional(file);
        let is_free = |parent: &&File| !self.pending.iter().any(|path| path == parent.path());
        let parent = self.parents_for(path::parent(unnamed)).find(is_free)?;
        let is_in_crate =
            path::is_inside(unnamed, &self.package.folder) && !parent.path().ends_with("build.rs");
        is_in_crate
            .then(|| self.locate(parent.path()).child((parent, 0), path::name(unnamed), file))
    }
}

impl Found {
    fn child(&self, (parent, holder): (&File, Inline), name: &str, file: &str) -> Found {
        let location = Location {
            parent: Some((parent.path().into(), holder)),
            owns_folder: path::name(file) == "mod.rs",
            ..self.location.clone()
        };
        Found { location, module_path: format!("{}::{name}", self.module_path) }
    }
}

/// The file behind a link has its own place in a crate, so the link declares no module.
fn unlinked<'t>(tree: &'t Tree, path: &str) -> Option<&'t File> {
    tree.file(path).filter(|file| file.path() == path)
}

/// `a/b` for both `a/b.rs` and `a/b/mod.rs`.
fn conventional(file: &str) -> &str {
    if path::name(file) == "mod.rs" { path::parent(file) } else { file.trim_end_matches(".rs") }
}
