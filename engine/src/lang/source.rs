//! The way into the parsers: limits, a stack that is large enough, and one parse for each file.

use std::sync::atomic::AtomicU64;

use super::{Imports, Outline, PARSER_STACK, Problem};
use crate::path;
use crate::text::{self, MIB, Unreadable};
use crate::tree::{File, Tree};

pub const MAX_SOURCE_BYTES: u64 = 4 * MIB;

/// In one file. Each costs a look-up, and may become a finding.
const MAX_IMPORTS: usize = 50_000;

/// Code in languages whose imports are not read. It still has boundaries and `owns`.
const OTHER_SOURCE_EXTENSIONS: [&str; 49] = [
    "astro", "bash", "c", "cc", "clj", "cljc", "cljs", "cpp", "cr", "cs", "cxx", "d", "dart",
    "elm", "erl", "ex", "exs", "f90", "fs", "gleam", "groovy", "h", "hpp", "hs", "jl", "kt",
    "lisp", "lua", "m", "ml", "mm", "nim", "php", "pl", "pm", "ps1", "r", "R", "rb", "rkt",
    "scala", "sh", "sol", "sql", "swift", "tcl", "v", "vb", "zig",
];

const TEST_FOLDERS: [&str; 7] =
    ["test", "tests", "__tests__", "__mocks__", "e2e", "cypress", "testdata"];

/// One version of a source file, as far as the rules need it.
#[derive(Debug, Default)]
pub struct Source {
    pub digest: u64,
    pub imports: Imports,
    /// The key of a search that found nothing in the text, or 0. Nearly every file has one, and an
    /// entry of its own in the memo would take eight times the room.
    pub lacks: AtomicU64,
}

impl Source {
    pub fn parse(path: &str, text: &str) -> Source {
        if text.len() as u64 > MAX_SOURCE_BYTES {
            return Source::unreadable(&Unreadable::TooLarge(MAX_SOURCE_BYTES));
        }
        let parse =
            |language: &dyn super::Language| with_parser_stack(|| language.imports(path, text));
        let mut imports = super::of(path).map(parse).unwrap_or_default();
        if let Some(first_excess) = imports.list.get(MAX_IMPORTS) {
            let reason = format_args!("has more than the limit of {MAX_IMPORTS} imports");
            imports.problem = Some(Problem::new(first_excess.span.line, reason));
            imports.list.truncate(MAX_IMPORTS);
        }
        imports.list.shrink_to_fit();
        Source { digest: text::digest(text), imports, ..Source::default() }
    }

    fn unreadable(cause: &Unreadable) -> Source {
        let problem = Some(Problem::new(1, cause));
        Source { imports: Imports { list: Vec::new(), problem }, ..Source::default() }
    }

    /// The file as it is on disk.
    pub fn of<'t>(tree: &Tree, file: &'t File) -> &'t Source {
        file.memo().once(|| Source::of_read(file.path(), &tree.read(file, MAX_SOURCE_BYTES)))
    }

    pub fn of_read(path: &str, text: &Result<String, Unreadable>) -> Source {
        text.as_ref().map_or_else(Source::unreadable, |text| Source::parse(path, text))
    }
}

/// What the file on disk defines. Empty if it cannot be read.
pub fn outline<'t>(tree: &Tree, file: &'t File) -> &'t Outline {
    file.memo().once(|| {
        let parse = || {
            let language = super::of(file.path())?;
            let text = tree.read(file, MAX_SOURCE_BYTES).ok()?;
            Some(with_parser_stack(|| language.outline(file.path(), &text)))
        };
        parse().unwrap_or_default()
    })
}

/// Free within another call, and on a thread that was started with more than [`PARSER_STACK`].
pub fn with_parser_stack<T>(parse: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(PARSER_STACK, PARSER_STACK + (8 << 20), parse)
}

pub fn is_source(path: &str) -> bool {
    super::of(path).is_some() || OTHER_SOURCE_EXTENSIONS.contains(&path::extension(path))
}

/// Source that the rules apply to. Nobody edits a minified bundle, so nobody could fix one.
pub fn is_code(path: &str) -> bool {
    is_source(path) && !is_test(path) && !path.ends_with(".min.js")
}

/// Whether there is code among `files`, and all that matters of it is in languages that we parse.
pub fn are_all_parsed<'t>(files: impl Iterator<Item = &'t File>) -> bool {
    let is_helper =
        |file: &&File| matches!(path::extension(file.path()), "sql" | "sh" | "bash" | "ps1");
    let mut files = files.filter(|file| !is_helper(file)).peekable();
    files.peek().is_some() && files.all(|file| super::of(file.path()).is_some())
}

pub fn is_test(path: &str) -> bool {
    let mut folders = path::parts(path::parent(path));
    folders.any(|folder| TEST_FOLDERS.contains(&folder))
        || match super::of(path) {
            Some(language) => language.is_test(path),
            None => {
                let suffixes = ["_test", "_spec", ".test", ".spec", "Test", "Tests", "Spec"];
                suffixes.iter().any(|suffix| path::stem(path).ends_with(suffix))
            }
        }
}
