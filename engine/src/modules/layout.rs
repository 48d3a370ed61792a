//! Which folders are modules and which only hold them, from the shape of the tree alone.

use std::collections::BTreeMap;

use crate::lang;
use crate::path;
use crate::tree::{Dir, FolderSlot, Tree};

pub const MIN_MODULE_FILES: usize = 3;

/// Folders that hold what supports modules. Nothing in them is a module, at any depth.
const SUPPORT_FOLDERS: [&str; 20] = [
    "tests",
    "test",
    "spec",
    "__tests__",
    "docs",
    "migrations",
    "types",
    "e2e",
    "cypress",
    "fixtures",
    "stubs",
    "mocks",
    "utils",
    "util",
    "helpers",
    "scripts",
    "schema",
    "schemas",
    "constants",
    "config",
];
/// Folders that gather modules when they have several, and may be one themselves otherwise.
const HOLDERS: &str = "app apps cmd contrib crates domains features internal java kotlin lib libs \
    main modules packages pkg plugins source";

/// Folders that split one feature by technique.
const LAYERS: &str = "actions adapters api application assets commands components composables \
    context controller controllers dao data domain dto dtos entities entity forms handlers hooks \
    infra infrastructure lib management model models pages ports queries repositories repository \
    routes screens server service services state store stores templates templatetags ui usecases \
    views web widgets";

const PACKAGE_MARKERS: &str = "Cargo.toml build.gradle build.gradle.kts go.mod manage.py \
    package.json pom.xml pyproject.toml setup.py";

/// A folder with this many modules in it, and much of the code, is too large for one purpose.
const MANY_MODULES: usize = 5;

/// Specs do not change it, so drafts agree on the modules in whatever order they are saved.
#[derive(Default)]
pub struct Layout<'t> {
    /// Each with the number of source files in and below it, tests aside.
    pub modules: BTreeMap<&'t str, usize>,
    /// The folders above the modules that one could mistake for a module.
    pub source_roots: Vec<&'t str>,
}

struct Folder<'t> {
    dir: &'t Dir,
    /// Source files in and below it, tests aside.
    files: usize,
    /// Has enough source files directly in it to be a module.
    is_full: bool,
    full_below: usize,
    children: Vec<Folder<'t>>,
}

impl<'t> Folder<'t> {
    fn of(dir: &'t Dir) -> Folder<'t> {
        let children: Vec<_> = dir.dirs().map(Folder::of).filter(|child| child.files > 0).collect();
        let own = dir.files().filter(|file| lang::is_code(file.path())).count();
        let features = children.iter().filter(|child| !is_support(child.dir));
        Folder {
            dir,
            files: own + children.iter().map(|child| child.files).sum::<usize>(),
            is_full: source_count(dir) >= MIN_MODULE_FILES,
            full_below: features.map(|child| child.full_below + usize::from(child.is_full)).sum(),
            children,
        }
    }

    fn is_package(&self) -> bool {
        PACKAGE_MARKERS.split(' ').any(|name| self.dir.file(name).is_some())
    }

    /// `whole` is the number of source files in the package around it.
    fn is_source_root(&self, whole: usize) -> bool {
        let holds = |percent| self.files * 100 >= whole * percent;
        self.dir.name() == "src"
            || self.full_below >= 2 && (is_among(HOLDERS, self.dir) || holds(90))
            || self.full_below >= MANY_MODULES && holds(50)
            || self.full_below >= 3 && self.is_package() && holds(30)
    }

    /// Whether files that sit in subfolders make one module.
    fn is_spread_module(&self) -> bool {
        let is_layer = |child: &&Folder<'_>| is_among(LAYERS, child.dir) || is_support(child.dir);
        let layers = self.children.iter().filter(is_layer).count();
        let is_layered = layers * 2 > self.children.len();
        let is_scattered = self.full_below == 0 && self.children.len() > 1;
        self.files >= MIN_MODULE_FILES
            && (self.is_package()
                || !is_among(HOLDERS, self.dir) && (is_layered || is_scattered && layers > 0))
    }
}

pub fn is_support(dir: &Dir) -> bool {
    SUPPORT_FOLDERS.contains(&dir.name())
        || dir.path() == "components/ui"
        || dir.path().ends_with("/components/ui")
}

/// The source files directly in `dir`.
pub fn source_count(dir: &Dir) -> usize {
    static COUNT: FolderSlot<usize> = FolderSlot::new();
    *COUNT.get(dir, || dir.files().filter(|file| lang::is_source(file.name())).count())
}

fn is_among(names: &str, dir: &Dir) -> bool {
    names.split(' ').any(|name| name.eq_ignore_ascii_case(dir.name()))
}

impl<'t> Layout<'t> {
    pub fn of(tree: &'t Tree) -> Layout<'t> {
        let top = Folder::of(tree.top());
        let mut layout = Layout::default();
        layout.add_below(&top, top.files, false);
        layout
    }

    fn add_below(&mut self, parent: &Folder<'t>, whole: usize, is_in_module: bool) {
        for folder in parent.children.iter().filter(|child| !is_support(child.dir)) {
            let is_root = if is_in_module {
                folder.dir.name() == "src"
            } else {
                folder.is_source_root(whole)
            };
            let is_module =
                !is_root && (folder.is_full || !is_in_module && folder.is_spread_module());
            if is_module {
                self.modules.insert(folder.dir.path(), folder.files);
            } else if is_root && !is_in_module && (folder.is_full || folder.children.len() > 1) {
                self.source_roots.push(folder.dir.path());
            }
            let whole = if folder.is_package() { folder.files } else { whole };
            self.add_below(folder, whole, is_in_module || is_module);
        }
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
