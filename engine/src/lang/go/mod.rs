use std::ops::Range;

use super::{Import, Imports, Language, Outline, Problem, Resolution};
use crate::tree::{Dir, File, Tree};

pub struct Go;

impl Language for Go {
    fn extensions(&self) -> &'static [&'static str] {
        &[]
    }
    fn is_manifest(&self, _: &str) -> bool {
        false
    }
    fn is_test(&self, _: &str) -> bool {
        false
    }
    fn imports(&self, _: &str, _: &str) -> Imports {
        Imports::default()
    }
    fn outline(&self, _: &str, _: &str) -> Outline {
        Outline::default()
    }
    fn inert_ranges(&self, _: &str, _: &str) -> Vec<Range<usize>> {
        Vec::new()
    }
    fn resolve<'a>(&self, _: &'a Tree, _: &str, _: &'a Import) -> Resolution<'a> {
        Resolution::External
    }
    fn entry_files<'t>(&self, _: &'t Tree, _: &'t Dir) -> Option<Vec<&'t File>> {
        None
    }
    fn specifier(&self, _: &Tree, _: &str, target: &File) -> String {
        target.path().into()
    }
    fn manifest_problems(&self, _: &Tree, _: &str) -> Vec<(String, Problem)> {
        Vec::new()
    }
}
