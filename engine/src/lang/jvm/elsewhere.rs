//! Types that the project may have in a language of the JVM that wyx does not read.

use crate::lang;
use crate::path;
use crate::tree::{File, Tree};

/// Why one of the `types` of `package` may be the project's own, if it may.
pub fn doubt(tree: &Tree, package: &str, types: &[&str]) -> Option<&'static str> {
    if package.starts_with("java.") {
        return None;
    }
    let is_other = |file: &File| {
        matches!(path::extension(file.name()), "scala" | "groovy") && !lang::is_test(file.path())
    };
    let ending = ["/", &package.replace('.', "/")].concat();
    // These languages let a file hold any types, and a folder leave out the package's start.
    let may_define = tree.dirs_named(path::name(&ending)).into_iter().any(|dir| {
        let is_package = dir.path().ends_with(&ending) || dir.path() == &ending[1..];
        is_package && dir.files().any(is_other)
            || types.iter().any(|name| dir.files_with_stem(name).any(is_other))
    });
    may_define.then_some("it may be defined in Scala or Groovy, which wyx does not read")
}
