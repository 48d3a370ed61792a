//! The way into the parsers: limits, a stack that is large enough, and one parse for each file.

use std::sync::LazyLock;

use super::test_code::{is_test, is_test_below};
use super::{Exports, Imports, Outline, PARSER_STACK, Problem, Scanned};
use crate::path;
use crate::text::{MIB, Unreadable};
use crate::tree::{File, FileSlot, NameKey, Tree, digest_of};

pub const MAX_SOURCE_BYTES: u64 = 4 * MIB;

/// In one file. Each costs a look-up, and may become a finding.
pub(super) const MAX_IMPORTS: usize = 50_000;

/// Code in languages whose imports are not read. It still has boundaries and `owns`.
const OTHER_SOURCE_EXTENSIONS: [&str; 38] = [
    "bash", "clj", "cljc", "cljs", "cr", "d", "elm", "erl", "ex", "exs", "f90", "fs", "gleam",
    "groovy", "hs", "inc", "jl", "lisp", "lua", "m", "ml", "mm", "nim", "pl", "pm", "ps1", "r",
    "R", "rkt", "scala", "sh", "sol", "sql", "swift", "tcl", "v", "vb", "zig",
];

static IMPORTS: FileSlot<Imports> = FileSlot::new();
/// `None` if the file could not be read.
static OUTLINE: FileSlot<Option<Outline>> = FileSlot::new();
/// `None` where the outline serves.
static EXPORTS: FileSlot<Option<Box<Outline>>> = FileSlot::new();
static DECLARED: FileSlot<Box<[NameKey]>> = FileSlot::new();

pub fn parse_imports(path: &str, text: &str) -> Imports {
    let parse = |language: &dyn super::Language| with_parser_stack(|| language.imports(path, text));
    within_limit(super::of(path).map(parse).unwrap_or_default())
}

fn within_limit(mut imports: Imports) -> Imports {
    if let Some(first_excess) = imports.list.get(MAX_IMPORTS) {
        let reason = format_args!("has more than the limit of {MAX_IMPORTS} imports");
        imports.problem = Some(Problem::new(first_excess.span.line, reason));
        imports.list.truncate(MAX_IMPORTS);
    }
    // Shrinking the parser's buffer in place would leave a hole in the heap for each file.
    Imports { list: imports.list.drain(..).collect(), ..imports }
}

/// The file's imports as they are written. [`crate::graph::edges`] says where they lead.
pub fn imports<'t>(tree: &Tree, file: &'t File) -> &'t Imports {
    IMPORTS.get(file, || imports_or_problem(file, &tree.read(file, MAX_SOURCE_BYTES)))
}

/// The same for a caller that has just read the file, so that it is not read again.
pub fn imports_in<'t>(file: &'t File, text: &Result<String, Unreadable>) -> &'t Imports {
    if let Some(text) = text.as_ref().ok().filter(|_| is_indexed_by_text(file.path())) {
        let declared = || with_scan_of(file, text, |scanned| scanned.declared());
        DECLARED.get(file, || declared().unwrap_or_default().into());
    }
    IMPORTS.get(file, || imports_or_problem(file, text))
}

/// Whether the first import that is resolved in the file's language has all its files read.
pub fn is_indexed_by_text(path: &str) -> bool {
    super::of(path).is_some_and(|language| language.is_indexed_by_text())
}

fn imports_or_problem(file: &File, text: &Result<String, Unreadable>) -> Imports {
    match text {
        Ok(text) => parse_imports(file.path(), text),
        Err(cause) => Imports::new(Vec::new(), Some(Problem::new(1, cause))),
    }
}

/// What the file defines. It is empty if the file cannot be read.
pub fn outline<'t>(tree: &Tree, file: &'t File) -> &'t Outline {
    static EMPTY: LazyLock<Outline> = LazyLock::new(Outline::default);
    read_outline(tree, file).unwrap_or(&EMPTY)
}

/// Which names the file has and passes on, for less than its outline may cost.
pub fn exports<'t>(tree: &Tree, file: &'t File) -> &'t Outline {
    let abridge = |scanned: &mut dyn Scanned| {
        let abridged = scanned.abridged_outline();
        if abridged.is_none() {
            OUTLINE.get(file, || Some(scanned.outline().shrunk()));
        }
        abridged
    };
    let read = || match super::of(file.path())?.exports() {
        Exports::Abridged => with_scan(tree, file, abridge)?,
        Exports::FromOutline(derive) => derive(outline(tree, file)),
    };
    let exports = EXPORTS.get(file, || read().map(|exports| Box::new(exports.shrunk())));
    exports.as_deref().unwrap_or_else(|| outline(tree, file))
}

/// If not, nothing that was computed so far rests on what the file defines.
pub fn is_outlined(file: &File) -> bool {
    OUTLINE.is_filled(file) || EXPORTS.is_filled(file)
}

/// Each `Type.member` that the file uses of `type_name`, where its imports do not say so.
pub fn members_used<'t>(tree: &Tree, file: &'t File, type_name: &str) -> &'t [String] {
    static MEMBERS: FileSlot<Vec<String>> = FileSlot::new();
    let Some(find) = super::of(file.path()).and_then(|it| it.members_used()) else { return &[] };
    let all = MEMBERS.get(file, || find(&tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default()));
    let prefix = [type_name, "."].concat();
    let rest = &all[all.partition_point(|it| *it < prefix)..];
    &rest[..rest.partition_point(|it| it.starts_with(&prefix))]
}

/// What the file adds to its language's index. The same scan gives its imports.
pub(super) fn declared(tree: &Tree, file: &File) -> Vec<NameKey> {
    let read = || with_scan(tree, file, |scanned| scanned.declared()).unwrap_or_default().into();
    DECLARED.get(file, read).to_vec()
}

fn read_outline<'t>(tree: &Tree, file: &'t File) -> Option<&'t Outline> {
    let parse = || match super::of(file.path()) {
        Some(_) => with_scan(tree, file, |scanned| scanned.outline().shrunk()),
        None => Some(Outline::default()),
    };
    OUTLINE.get(file, parse).as_ref()
}

fn with_scan<T>(tree: &Tree, file: &File, ask: impl FnOnce(&mut dyn Scanned) -> T) -> Option<T> {
    with_scan_of(file, &tree.read(file, MAX_SOURCE_BYTES).ok()?, ask)
}

/// Nearly every file is asked for its imports in the end, so they are taken from the same scan.
fn with_scan_of<T>(file: &File, text: &str, ask: impl FnOnce(&mut dyn Scanned) -> T) -> Option<T> {
    let language = super::of(file.path())?;
    with_parser_stack(|| {
        let mut scanned = language.scan(file.path(), text);
        IMPORTS.get(file, || within_limit(scanned.imports()));
        Some(ask(&mut *scanned))
    })
}

/// A digest of all in a source file that bears on the imports of other files. It stays the same
/// when only a function's body changes. `None` if the file cannot be read.
pub fn interface(tree: &Tree, file: &File) -> Option<u64> {
    let Outline { symbols, reexports, imported, glob } = read_outline(tree, file)?;
    let reexports: Vec<_> = reexports
        .iter()
        .chain(imported)
        .map(|it| (&it.name, it.import.clone().at(Default::default())))
        .collect();
    let declarations = super::of(file.path()).map(|language| language.declarations(tree, file));
    Some(digest_of((symbols, reexports, imported.len(), glob, declarations)))
}

/// Free within another call, and on a thread that was started with more than [`PARSER_STACK`].
pub fn with_parser_stack<T>(parse: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(PARSER_STACK, PARSER_STACK + (8 << 20), parse)
}

pub fn is_source(path: &str) -> bool {
    super::of(path).is_some() || OTHER_SOURCE_EXTENSIONS.contains(&path::extension(path))
}

/// Source that people edit. Nobody edits a minified bundle, so nobody could fix one.
pub fn is_editable(path: &str) -> bool {
    is_source(path) && !path.ends_with(".min.js")
}

/// Source that the rules apply to, going by its path alone. [`is_code_in`] knows the specs too.
pub fn is_code(path: &str) -> bool {
    is_code_below(path, "")
}

/// The same for a file of the module in `folder`.
pub fn is_code_below(path: &str, folder: &str) -> bool {
    is_editable(path) && !is_test_below(path, folder)
}

/// Source that the rules apply to, whoever imports it.
pub fn is_code_in(tree: &Tree, path: &str) -> bool {
    is_editable(path) && !is_test_in(tree, path)
}

/// Source that the rules apply to only if production code imports it.
pub fn is_test_in(tree: &Tree, path: &str) -> bool {
    is_test(path) && is_editable(path) && is_test_below(path, tree.spec_folder_above(path))
}

/// Whether a search for a name may lead the file at `from` to the one at `path`. A folder of tests has
/// doubles of other code, which only tests see. A file that is merely named like a test may be shipped.
pub(super) fn is_seen_from(tree: &Tree, from: &str, path: &str) -> bool {
    let plain = || format!("{}.{}", path::join(path::parent(path), "a"), path::extension(path));
    !is_test(path) || is_test(from) || !is_test_in(tree, &plain())
}

/// Whether there is code among `files`, and all that matters of it is in languages that we parse.
pub fn are_all_parsed<'t>(files: impl Iterator<Item = &'t File>) -> bool {
    let mut files = files.filter(|file| !is_script(file.path())).peekable();
    files.peek().is_some() && files.all(|file| super::of(file.path()).is_some())
}

/// Whether wyx reads the file's imports, or it is of a kind that has none.
pub fn is_readable(path: &str) -> bool {
    super::of(path).is_some() || is_script(path)
}

fn is_script(path: &str) -> bool {
    matches!(path::extension(path), "sql" | "sh" | "bash" | "ps1")
}
