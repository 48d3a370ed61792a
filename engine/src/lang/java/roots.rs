//! Where a package's files may be. Modules are recognised by their files and folders, so a build
//! script is never run or guessed at; a file counts only if it declares the package that is sought.

use std::sync::Arc;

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

/// The folders in which a file of one folder may find one package.
pub struct Folders {
    /// Under the importer's own source root.
    pub own: Vec<String>,
    pub others: Arc<Vec<String>>,
}

struct SourceRoots(Vec<String>);

/// The folder from which the modules around a folder are sought.
struct Build(String);

impl Folders {
    pub fn of(tree: &Tree, from: &str, package: &str) -> Arc<Folders> {
        let memo = tree.layout_memo();
        memo.named(&[from, "\0", package].concat(), || {
            let way = package.replace('.', "/");
            let below = |root: &str| Some(tree.dir(&path::join(root, &way))?.path().to_string());
            let build = memo.named(from, || Build::around(tree, from));
            let others = memo.named(&[&build.0, "\0", package].concat(), || {
                let roots = memo.named(&build.0, || SourceRoots::below(tree, &build.0));
                roots.0.iter().filter_map(|root| below(root)).collect()
            });
            Folders { own: path::upwards(from).filter_map(below).collect(), others }
        })
    }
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
