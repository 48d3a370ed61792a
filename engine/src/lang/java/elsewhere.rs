//! Types that the project may have where the resolver does not look: in another language of the
//! JVM, or under a source root with an unusual place.

use crate::lang;
use crate::lang::reader::{Dialect, header};
use crate::path;
use crate::tree::{Dir, File, Tree};

const OTHER_EXTENSIONS: [&str; 3] = ["kt", "scala", "groovy"];

/// Why one of the `types` of `package` may be the project's own, if it may. The Java files in
/// the `known` folders have been looked at.
pub fn doubt(tree: &Tree, package: &str, known: &[&Dir], types: &[&str]) -> Option<&'static str> {
    if package.starts_with("java.") {
        return None;
    }
    let is_other = |file: &File| {
        OTHER_EXTENSIONS.contains(&path::extension(file.name())) && !lang::is_test(file.path())
    };
    let is_java = |file: &File| {
        file.name().ends_with(".java")
            && !known.iter().any(|dir| dir.path() == path::parent(file.path()))
            && !lang::is_test(file.path())
            && header::package(tree, file, Dialect::Java) == package
    };
    let has_type = |dir: &Dir, is_wanted: &dyn Fn(&File) -> bool| {
        // Kotlin compiles the functions of `Fees.kt` into the class `FeesKt`.
        types.iter().any(|name| dir.files_with_stem(name.trim_end_matches("Kt")).any(is_wanted))
    };
    let ending = ["/", &package.replace('.', "/")].concat();
    for dir in tree.dirs_named(path::name(&ending)) {
        // These languages let a file hold any types, and a folder leave out the package's start.
        let is_package = dir.path().ends_with(&ending) || dir.path() == &ending[1..];
        if is_package && dir.files().any(is_other) || has_type(dir, &is_other) {
            return Some("it may be defined in Kotlin, Scala or Groovy, which wyx does not read");
        }
        if has_type(dir, &is_java) {
            return Some("the project has that type, but not under a known source root");
        }
    }
    None
}
