//! Where a package's files may be. Modules are recognised by their files and folders, so a build
//! script is never run or guessed at; a file counts only if it declares the package that is sought.

use crate::path;
use crate::tree::{Dir, Tree};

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

struct SourceRoots(Vec<String>);

struct Folders(Box<[Box<str>]>);

/// The folder from which the modules around a folder are sought.
struct Build(String);

/// The package's folders under the source root of a file in `from`, whichever that is. Nearest first.
pub fn own_folders<'t>(tree: &'t Tree, from: &str, package: &str) -> Vec<&'t Dir> {
    let mut folders: Vec<&Dir> =
        tree.dirs_down_to(from).filter_map(|root| below(tree, root, package)).collect();
    folders.reverse();
    folders
}

/// Its folders in all the modules that are built with `from`.
pub fn other_folders<'t>(tree: &'t Tree, from: &str, package: &str) -> Vec<&'t Dir> {
    let memo = tree.layout_memo();
    let build = memo.named(from, || Build::around(tree, from));
    let folders = memo.named(&[&build.0, "\0", package].concat(), || {
        let roots = memo.named(&build.0, || SourceRoots::below(tree, &build.0));
        let folders = roots.0.iter().filter_map(|root| below(tree, tree.dir(root)?, package));
        Folders(folders.map(|dir| dir.path().into()).collect())
    });
    folders.0.iter().filter_map(|folder| tree.dir(folder)).collect()
}

fn below<'t>(tree: &'t Tree, root: &'t Dir, package: &str) -> Option<&'t Dir> {
    package.split_terminator('.').try_fold(root, |dir, name| tree.dir_in(dir, name))
}

fn is_module(dir: &Dir) -> bool {
    BUILD_FILES.iter().any(|name| dir.file(name).is_some())
        || dir.dir("src").and_then(|src| src.dir("main")?.dir("java")).is_some()
}

impl Build {
    /// The folder above the outermost module, whose neighbours may be modules too.
    fn around(tree: &Tree, folder: &str) -> Build {
        let modules = path::upwards(folder).filter(|above| tree.dir(above).is_some_and(is_module));
        Build(modules.last().map_or("", path::parent).into())
    }
}

impl SourceRoots {
    fn below(tree: &Tree, top: &str) -> SourceRoots {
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
            pending.extend(below.filter_map(|below| match is_module(below) {
                true => Some((below, 0)),
                false => Some((below, grouping.checked_sub(1)?)),
            }));
        }
        roots.sort();
        roots.dedup();
        SourceRoots(roots)
    }
}
