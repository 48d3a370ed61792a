//! Java.

mod elsewhere;
mod imports;
mod javadoc;
mod outline;
mod resolve;
mod roots;

use std::ops::Range;

use super::reader::{Dialect, Tokens, header, is_capitalised};
use super::{Import, Imports, Language, Outline, Problem, Resolution};
use crate::lang::test_code;
use crate::path;
use crate::tree::{Dir, File, Tree};

pub struct Java;

impl Language for Java {
    fn extensions(&self) -> &'static [&'static str] {
        &["java"]
    }

    /// Only whether a build file is there matters, not what it says.
    fn is_manifest(&self, _: &str) -> bool {
        false
    }

    /// Test code is in a test source set or, outside any set, has a name that Surefire or Failsafe
    /// runs.
    fn is_test(&self, path: &str) -> bool {
        if let Some(set) = test_code::source_set(path) {
            return test_code::is_test_set(path::name(set));
        }
        let stem = path::stem(path);
        stem.ends_with("Test")
            || stem.ends_with("Tests")
            || stem.strip_suffix("IT").is_some_and(|rest| rest.ends_with(char::is_lowercase))
            || stem.strip_prefix("Test").is_some_and(is_capitalised)
    }

    fn imports(&self, path: &str, text: &str) -> Imports {
        imports::read(path::parent(path), text)
    }

    fn outline(&self, _: &str, text: &str) -> Outline {
        outline::read(text)
    }

    fn declarations(&self, tree: &Tree, file: &File) -> u64 {
        crate::text::digest(header::package(tree, file, Dialect::Java))
    }

    fn inert_ranges(&self, _: &str, text: &str) -> Vec<Range<usize>> {
        Tokens::read(text, Dialect::Java).comments
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        resolve::resolve(tree, from, import)
    }

    fn package(&self, import: &Import) -> Option<String> {
        resolve::package_name(import)
    }

    /// A package has no entry file, but nothing guards its public types either.
    fn entry_files<'t>(&self, _: &'t Tree, _: &'t Dir) -> Option<Vec<&'t File>> {
        Some(Vec::new())
    }

    fn specifier(&self, tree: &Tree, _: &str, target: &File) -> String {
        match header::package(tree, target, Dialect::Java) {
            "" => path::stem(target.path()).into(),
            package => format!("{package}.{}", path::stem(target.path())),
        }
    }

    fn manifest_problems(&self, _: &Tree, _: &str) -> Vec<(String, Problem)> {
        Vec::new()
    }
}
