//! Where a package's files may be. Modules are recognised by their files and folders, so a build
//! script is never run or guessed at; a file counts only if it declares the package that is sought.

use std::sync::Arc;

use crate::path;
use crate::tree::{Dir, Query, Tree, TreeSlot, digest_of, unrecorded};

const BUILD_FILES: [&str; 8] = [
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "settings.gradle",
    "settings.gradle.kts",
    "build.xml",
    ".classpath",
    "module-info.java",
];

/// Folders that only group modules, as in `services/billing/api`, may stand this deep.
const MAX_GROUPING: usize = 2;

type Folders = Arc<[Box<str>]>;

/// A new folder beside the modules seldom is one, and then it affects no import.
static ROOTS: Query =
    Query { name: "java source roots", ask: |tree, top, _| digest_of(source_roots(tree, top)) };

/// The package's folders under the source root of a file in `from`, whichever that is. Nearest first.
pub fn own_folders<'t>(tree: &'t Tree, from: &str, package: &str) -> Vec<&'t Dir> {
    let mut folders: Vec<&Dir> =
        tree.dirs_down_to(from).filter_map(|root| below(tree, root, package)).collect();
    folders.reverse();
    folders
}

/// Its folders in all the modules that are built with `from`.
pub fn other_folders<'t>(tree: &'t Tree, from: &str, package: &str) -> Vec<&'t Dir> {
    static BUILDS: TreeSlot<String, Arc<str>> = TreeSlot::new();
    static FOLDERS: TreeSlot<(Arc<str>, String), Folders> = TreeSlot::new();
    let build = BUILDS.get(tree, from, || build_around(tree, from).into());
    let folders = FOLDERS.get(tree, &(build.clone(), package.into()), || {
        tree.depend_on(&ROOTS, &build, "");
        let roots = unrecorded(|| source_roots(tree, &build));
        let folders = roots.iter().filter_map(|root| below(tree, tree.dir(root)?, package));
        folders.map(|dir| dir.path().into()).collect()
    });
    folders.iter().filter_map(|folder| tree.dir(folder)).collect()
}

fn below<'t>(tree: &'t Tree, root: &'t Dir, package: &str) -> Option<&'t Dir> {
    package.split_terminator('.').try_fold(root, |dir, name| tree.dir_in(dir, name))
}

fn is_module(dir: &Dir) -> bool {
    BUILD_FILES.iter().any(|name| dir.file(name).is_some())
        || dir.dir("src").and_then(|src| src.dir("main")?.dir("java")).is_some()
}

/// The folder above the outermost module around `folder`. Its other folders may be modules too.
fn build_around<'f>(tree: &Tree, folder: &'f str) -> &'f str {
    let modules = path::upwards(folder).filter(|above| tree.dir(above).is_some_and(is_module));
    modules.last().map_or("", path::parent)
}

fn source_roots(tree: &Tree, top: &str) -> Arc<[String]> {
    static SOURCE_ROOTS: TreeSlot<String, Arc<[String]>> = TreeSlot::new();
    SOURCE_ROOTS.get(tree, top, || {
        let mut roots = Vec::new();
        let mut pending = Vec::from_iter(tree.dir(top).map(|dir| (dir, 0)));
        while let Some((dir, mut grouping)) = pending.pop() {
            if is_module(dir) {
                grouping = MAX_GROUPING;
                let sets = dir
                    .dir("src")
                    .into_iter()
                    .flat_map(Dir::dirs)
                    .filter_map(|set| set.dir("java"));
                let plain = ["src", "src/java", "java", "source"]
                    .map(|name| tree.dir(&path::join(dir.path(), name)));
                let all = sets.chain(plain.into_iter().flatten()).chain([dir]);
                roots.extend(all.map(|root| root.path().to_string()));
            }
            let holds_code = dir.file("module-info.java").is_some();
            let below = dir
                .dirs()
                .filter(|below| !holds_code && !matches!(below.name(), "src" | "target" | "build"));
            pending.extend(below.filter_map(|below| {
                Some((below, if is_module(below) { 0 } else { grouping.checked_sub(1)? }))
            }));
        }
        roots.sort();
        roots.dedup();
        roots.into()
    })
}
