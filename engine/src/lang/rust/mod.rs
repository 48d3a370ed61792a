//! Rust.

mod attributes;
mod cargo;
mod imports;
mod location;
mod names;
mod outline;
mod resolve;
mod scopes;
mod strings;
mod syntax;

use std::ops::Range;

use super::reader::{Dialect, Tokens, is_capitalised};
use super::{Import, Imports, Language, Outline, Problem, Resolution, Scanned, Visibility};
use crate::path;
use crate::tree::{Dir, File, Tree};
use cargo::Package;
use location::Location;

pub struct Rust;

impl Language for Rust {
    fn extensions(&self) -> &'static [&'static str] {
        &["rs"]
    }

    fn is_manifest(&self, name: &str) -> bool {
        name == cargo::MANIFEST
    }

    fn is_test(&self, path: &str) -> bool {
        let stem = path::stem(path);
        matches!(stem.rsplit('_').next(), Some("test" | "tests"))
            || path::parts(path::parent(path)).any(|folder| folder == "benches")
    }

    fn is_declared_test(&self, tree: &Tree, path: &str) -> bool {
        Location::of(tree, &Package::holding(tree, path::parent(path)), path).is_test
    }

    fn headed_folder<'p>(&self, path: &'p str) -> Option<&'p str> {
        path.strip_suffix(".rs")
    }

    fn scan<'a>(&self, _: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        Box::new(Source { text, tokens: Tokens::read(text, Dialect::Rust) })
    }

    fn declarations(&self, tree: &Tree, file: &File) -> u64 {
        names::Names::of(tree, file).digest(false)
    }

    fn private_declarations(&self, tree: &Tree, file: &File) -> u64 {
        names::Names::of(tree, file).digest(true)
    }

    fn inert_ranges(&self, _: &str, text: &str) -> Vec<Range<usize>> {
        let tokens = Tokens::read(text, Dialect::Rust);
        let syntax = syntax::read(&tokens, syntax::Depth::Everything);
        let tests = syntax.test_ranges.into_iter().map(|range| tokens.bytes(range));
        let mut ranges: Vec<_> = tests.chain(tokens.comments.iter().cloned()).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|inner, outer| inner.end <= outer.end);
        ranges
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        if import.form == imports::INCLUDE {
            return strings::resolve_include(tree, from, import);
        }
        resolve::resolve(tree, from, import)
    }

    fn package(&self, import: &Import) -> Option<String> {
        let head = import.specifier().split("::").find(|name| !name.is_empty())?;
        let is_crate = !matches!(head, "crate" | "self" | "super") && !is_capitalised(head);
        (is_crate && import.form != imports::INCLUDE).then(|| head.into())
    }

    fn is_listed(&self, tree: &Tree, from: &File, import: &Import, package: &str) -> bool {
        let holder = Package::holding(tree, path::parent(from.path()));
        // A glob may have brought in a module of that name.
        let is_glob = |it: &Import| {
            it.specifier().ends_with(Import::ANY_NAME)
                || it.names().any(|name| name == Import::ANY_NAME)
        };
        // The compiler provides `test`, for benchmarks.
        package == "test"
            || !holder.has_manifest
            || !holder.problems.is_empty()
            || holder.may_name(tree, package)
            || import.form == imports::IN_PLACE
                && super::imports(tree, from).list.iter().any(is_glob)
    }

    fn separator(&self) -> &'static str {
        "::"
    }

    fn is_entry(&self, name: &str) -> bool {
        matches!(name, "mod.rs" | "lib.rs" | "main.rs")
    }

    /// A path such as `std::mem::take` stands in nearly every function.
    fn is_worth_listing(&self, import: &Import) -> bool {
        import.form != imports::IN_PLACE
            || !self.package(import).is_some_and(|it| self.is_standard(&it))
    }

    fn is_standard(&self, package: &str) -> bool {
        imports::is_standard(package)
    }

    /// The module in `pay/` may be entered through `pay.rs`, beside the folder.
    fn entry_files<'t>(&self, tree: &'t Tree, dir: &'t Dir) -> Option<Vec<&'t File>> {
        let package = Package::holding(tree, dir.path());
        let library = package.roots.first().filter(|_| package.folder == dir.path()).cloned();
        let usual = ["mod.rs", "lib.rs"].map(|name| path::join(dir.path(), name));
        let paths = usual.into_iter().chain(library).chain([format!("{}.rs", dir.path())]);
        let mut files: Vec<&File> = paths.filter_map(|path| tree.file(&path)).collect();
        files.dedup_by_key(|file| file.path());
        Some(files)
    }

    fn visibility(&self, tree: &Tree, file: &File) -> Visibility {
        location::hider(tree, file).map_or(Visibility::Public, Visibility::PrivateTo)
    }

    fn has_detached_methods(&self) -> bool {
        true
    }

    fn specifier(&self, tree: &Tree, from: &str, target: &File) -> String {
        let [(ours, importer), (theirs, location)] = [from, target.path()].map(|file| {
            let package = Package::holding(tree, path::parent(file));
            let location = Location::of(tree, &package, file);
            (package, location)
        });
        let mut crates = ours.crates().chain(theirs.crates());
        let name = crates.find(|(_, root)| **root == location.root).map(|(name, _)| name.as_str());
        match name.filter(|_| importer.root != location.root) {
            _ if location.root.is_none() => target.path().into(),
            name => format!(
                "{}{}",
                name.unwrap_or("crate"),
                location::module_path(tree, &theirs, target.path())
            ),
        }
    }

    fn manifest_problems(&self, tree: &Tree, from: &str) -> Vec<(String, Problem)> {
        Package::holding(tree, path::parent(from)).problems.clone()
    }
}

struct Source<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        imports::read(self.text, &mut self.tokens)
    }

    fn outline(&mut self) -> Outline {
        outline::read(self.text, &self.tokens)
    }
}
