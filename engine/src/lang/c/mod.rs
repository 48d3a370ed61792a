//! C and C++.

mod commands;
mod outline;
mod resolve;
mod standard;

use std::ops::Range;

use super::reader::branches::directive;
use super::reader::{Dialect, Tokens};
use super::{Import, Imports, Language, Outline, Problem, Resolution, Scanned, Spelling};
use crate::path;
use crate::text::Lines;
use crate::tree::{Dir, File, NameIndex, Tree};

/// The [`Import::form`] of `#include <a.h>`.
const ANGLED: u8 = 1;

const SOURCE_EXTENSIONS: usize = 8;

/// Those of headers come last.
const EXTENSIONS: [&str; 18] = [
    "c", "cc", "cpp", "cxx", "cu", "ino", "cppm", "ixx", "h", "hh", "hpp", "hxx", "cuh", "inl",
    "ipp", "tpp", "tcc", "txx",
];

pub struct C;

impl Language for C {
    fn extensions(&self) -> &'static [&'static str] {
        &EXTENSIONS
    }

    fn is_manifest(&self, name: &str) -> bool {
        name == commands::FILE_NAME
    }

    fn is_test(&self, path: &str) -> bool {
        let endings =
            ["_test", "-test", ".test", "_tests", "_unittest", "_benchmark", "Test", "Tests"];
        let stem = path::stem(path);
        stem.starts_with("test_")
            || endings.iter().any(|ending| stem.ends_with(ending))
            || path::parts(path::parent(path)).any(|it| matches!(it, "unittest" | "unittests"))
    }

    fn has_reexports(&self) -> bool {
        false
    }

    fn scan<'a>(&self, path: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        Box::new(Source { path, text, tokens: Tokens::read(text, Dialect::C) })
    }

    fn index(&self) -> Option<&'static NameIndex> {
        Some(&resolve::FILE_NAMES)
    }

    fn inert_ranges(&self, _: &str, text: &str) -> Vec<Range<usize>> {
        Tokens::read(text, Dialect::C).comments
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        resolve::resolve(tree, from, import)
    }

    fn package(&self, import: &Import) -> Option<String> {
        let header = import.specifier();
        let first = path::parts(header).next().filter(|_| !header.starts_with(['.', '/']))?;
        Some(if standard::has(header) { header } else { first }.into())
    }

    /// `<string.h>` is not `<string>`.
    fn spelling(&self, package: &str) -> Spelling {
        if standard::has(package) { Spelling::Exact } else { Spelling::WithoutExtension }
    }

    fn is_standard(&self, package: &str) -> bool {
        standard::has(package)
    }

    /// A header does not say which of its names a file uses, so no surface is inferred.
    fn entry_files<'t>(&self, _: &'t Tree, _: &'t Dir) -> Option<Vec<&'t File>> {
        None
    }

    fn specifier(&self, tree: &Tree, from: &str, target: &File) -> String {
        resolve::specifier(tree, from, target)
    }

    fn manifest_problems(&self, tree: &Tree, _: &str) -> Vec<(String, Problem)> {
        Vec::from_iter(commands::Commands::of(tree).problem.clone())
    }
}

struct Source<'a> {
    path: &'a str,
    text: &'a str,
    tokens: Tokens<'a>,
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        let (mut lines, mut list) = (Lines::new(self.text), Vec::new());
        for bytes in &self.tokens.directives {
            let line = self.text[bytes.clone()].trim_end();
            let ("include" | "import", rest) = directive(line) else { continue };
            let quoted = |open, close| rest.strip_prefix(open)?.split_once(close).map(|it| it.0);
            let (angled, plain) = (quoted('<', '>'), quoted('"', '"'));
            let header = angled.or(plain).unwrap_or(&rest[..rest.floor_char_boundary(80)]);
            let mut import = Import::new(&header.replace('\\', "/"), [Import::ANY_NAME]);
            import.is_computed = angled.or(plain).is_none();
            import.form = if angled.is_some() { ANGLED } else { 0 };
            list.push(import.at(lines.span(bytes.start..bytes.start + line.len())));
        }
        // Macros unbalance brackets in code that compiles, and no `#include` is lost by that.
        Imports::new(list, self.tokens.problem.clone().filter(|_| self.tokens.is_cut_short))
    }

    fn outline(&mut self) -> Outline {
        let is_header = !EXTENSIONS[..SOURCE_EXTENSIONS].contains(&path::extension(self.path));
        outline::read(&self.tokens, is_header)
    }
}
