//! Python and Jupyter notebooks, on Ruff's parser.

mod depth;
mod dunder_all;
mod imports;
mod installed;
mod kinds;
mod manifest;
mod members;
mod module;
mod notebook;
mod outline;
mod references;
mod resolve;
mod roots;
mod scan;
mod statements;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::{Exports, Import, Imports, Language, Outline, Problem, Resolution, Scanned};
use crate::path;
use crate::text::{Lines, Span};
use crate::tree::{Dir, File, NameIndex, Tree};
use notebook::Notebook;
use scan::Scan;

/// The [`Import::form`] of `from a import b`. Its names are `b`, then `b.c.d` for each chain of
/// attributes in use. The names of `import a.b` are such chains too: `c.d` stands for `a.b.c.d`, and
/// `.c.d` for `a.c.d`.
const FROM: u8 = 1;

/// That of a module that Django is given in a string.
const REFERENCE: u8 = 2;

/// That of a Django model. The specifier is its app's label, and the name is its own.
const MODEL: u8 = 3;

/// That of a task that Celery is given by name.
const TASK: u8 = 4;

pub struct Python;

impl Language for Python {
    fn extensions(&self) -> &'static [&'static str] {
        &["py", "pyi", "ipynb"]
    }

    fn is_manifest(&self, name: &str) -> bool {
        manifest::NAMES.contains(&name) || installed::LOCK_FILES.contains(&name)
    }

    fn is_test(&self, path: &str) -> bool {
        let stem = path::stem(path);
        stem.starts_with("test_")
            || stem.ends_with("_test")
            || matches!(stem, "conftest" | "test" | "tests")
    }

    fn scan<'a>(&self, path: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        Box::new(Source::of(path, text))
    }

    fn exports(&self) -> Exports {
        Exports::Abridged
    }

    fn index(&self) -> Option<&'static NameIndex> {
        Some(&references::LABELS)
    }

    fn inert_ranges(&self, path: &str, text: &str) -> Vec<Range<usize>> {
        if is_notebook(path) {
            Notebook::read(text).map(|book| book.inert_ranges(text)).unwrap_or_default()
        } else {
            Scan::of(text).inert
        }
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        match import.form {
            REFERENCE | MODEL if references::is_in_migration(from) => Resolution::Found(Vec::new()),
            REFERENCE => references::resolve_module(tree, from, import),
            TASK => references::resolve_task(tree, from, import),
            MODEL => references::resolve_model(tree, from, import),
            _ => resolve::resolve(tree, from, import),
        }
    }

    fn package(&self, import: &Import) -> Option<String> {
        let top_level = import.specifier().split('.').next();
        top_level
            .filter(|name| !name.is_empty() && !matches!(import.form, REFERENCE | MODEL | TASK))
            .map(String::from)
    }

    fn is_listed(&self, tree: &Tree, from: &File, _: &Import, package: &str) -> bool {
        installed::is_listed(tree, from.path(), package)
    }

    fn separator(&self) -> &'static str {
        "."
    }

    fn is_entry(&self, name: &str) -> bool {
        roots::INIT_FILES.contains(&name)
    }

    fn is_standard(&self, package: &str) -> bool {
        resolve::is_stdlib(package)
    }

    fn entry_files<'t>(&self, tree: &'t Tree, dir: &'t Dir) -> Option<Vec<&'t File>> {
        let roots = roots::of_project(tree, dir);
        let packages = roots.iter().filter_map(|root| tree.dir(root)).flat_map(Dir::dirs);
        let packages = packages.filter(|package| manifest::names_package(tree, dir, package));
        let entries = |dir: &'t Dir| roots::INIT_FILES.iter().filter_map(|name| dir.file(name));
        Some(std::iter::once(dir).chain(packages).flat_map(entries).collect())
    }

    fn specifier(&self, tree: &Tree, from: &str, target: &File) -> String {
        resolve::module_name(tree, from, target)
    }

    fn manifest_problems(&self, tree: &Tree, from: &str) -> Vec<(String, Problem)> {
        roots::Scope::of(tree, from).problems.clone()
    }
}

/// The Python in a file: all of it, or a notebook's code cells.
struct Code<'a> {
    text: &'a str,
    file: &'a str,
    is_init: bool,
    notebook: Option<&'a Notebook>,
    lines: Lines<'a>,
}

impl Code<'_> {
    /// The line of the file on disk that holds the byte at `offset` of the code.
    fn line(&mut self, offset: usize) -> u32 {
        self.lines.at(self.on_disk(offset))
    }

    /// Where `bytes` of the code lie in the file on disk. The span starts on the line of `anchor`.
    fn span(&mut self, anchor: usize, bytes: Range<usize>) -> Span {
        let end = self.notebook.map_or(bytes.end, |book| book.end_on_disk(self.file, bytes.end));
        self.lines.anchored_span(self.on_disk(anchor), self.on_disk(bytes.start)..end)
    }

    fn on_disk(&self, offset: usize) -> usize {
        self.notebook.map_or(offset, |notebook| notebook.on_disk(offset))
    }
}

struct Source<'a> {
    path: &'a str,
    text: &'a str,
    notebook: Result<Option<Notebook>, Problem>,
    scan: Scan,
}

impl<'a> Source<'a> {
    fn of(path: &'a str, text: &'a str) -> Self {
        let notebook = is_notebook(path).then(|| Notebook::read(text)).transpose();
        let source = Source { path, text, notebook, scan: Scan::default() };
        Source { scan: source.code().map(|code| Scan::of(code.text)).unwrap_or_default(), ..source }
    }

    fn code(&self) -> Result<Code<'_>, Problem> {
        let notebook = self.notebook.as_ref().map_err(Problem::clone)?.as_ref();
        Ok(Code {
            text: notebook.map_or(self.text, |notebook| &notebook.code),
            file: self.text,
            is_init: path::stem(self.path) == "__init__",
            notebook,
            lines: Lines::new(self.text),
        })
    }
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        let imports = self.code().map(|code| imports::read(code, &self.scan));
        imports.unwrap_or_else(|problem| Imports::new(Vec::new(), Some(problem)))
    }

    fn outline(&mut self) -> Outline {
        self.code().map(|code| outline::read(code, &self.scan)).unwrap_or_default()
    }

    fn abridged_outline(&mut self) -> Option<Outline> {
        outline::read_without_classes(self.code().ok()?, &self.scan)
    }
}

fn is_notebook(path: &str) -> bool {
    path.ends_with(".ipynb")
}
