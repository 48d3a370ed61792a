//! Java.

mod imports;
mod outline;

use std::ops::Range;

use super::reader::{Dialect, Tokens};
use super::{Import, Imports, Language, Outline, Resolution, Scanned, Visibility, jvm};
use crate::path;
use crate::tree::{Dir, File, NameIndex, Tree};

pub struct Java;

impl Language for Java {
    fn extensions(&self) -> &'static [&'static str] {
        &["java"]
    }

    fn is_test(&self, path: &str) -> bool {
        jvm::is_test(path)
    }

    fn has_reexports(&self) -> bool {
        false
    }

    fn scan<'a>(&self, path: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        Box::new(Source { path, text, tokens: Tokens::read(text, Dialect::Java) })
    }

    fn members_used(&self) -> Option<fn(&str) -> Vec<String>> {
        Some(|text| jvm::members_used(text, Dialect::Java))
    }

    fn declarations(&self, tree: &Tree, file: &File) -> u64 {
        crate::text::digest(jvm::package_of(tree, file))
    }

    fn index(&self) -> Option<&'static NameIndex> {
        Some(&jvm::DECLARATIONS)
    }

    fn inert_ranges(&self, _: &str, text: &str) -> Vec<Range<usize>> {
        Tokens::read(text, Dialect::Java).comments
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        jvm::resolve(tree, from, import)
    }

    fn package(&self, import: &Import) -> Option<String> {
        jvm::package_name(import)
    }

    fn siblings_used<'a>(
        &self,
        tree: &'a Tree,
        from: &str,
        import: &'a Import,
    ) -> Vec<super::Target<'a>> {
        jvm::siblings_used(tree, from, import)
    }

    fn separator(&self) -> &'static str {
        "."
    }

    fn is_entry(&self, name: &str) -> bool {
        matches!(path::stem(name), "package-info" | "module-info")
    }

    fn is_standard(&self, package: &str) -> bool {
        jvm::is_standard(package)
    }

    fn splits_packages(&self) -> bool {
        true
    }

    fn package_folders<'t>(&self, tree: &'t Tree, file: &File) -> Vec<&'t Dir> {
        jvm::package_folders(tree, file)
    }

    fn visibility(&self, _: &Tree, _: &File) -> Visibility {
        Visibility::Package
    }

    fn specifier(&self, tree: &Tree, _: &str, target: &File) -> String {
        jvm::qualified(tree, target, path::stem(target.path()))
    }
}

struct Source<'a> {
    path: &'a str,
    text: &'a str,
    tokens: Tokens<'a>,
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        imports::read(path::parent(self.path), self.text, &mut self.tokens)
    }

    fn outline(&mut self) -> Outline {
        outline::read(&self.tokens)
    }
}
