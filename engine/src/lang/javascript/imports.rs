//! Finds a file's imports while parsing as little of it as is certain to hold them all.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use memchr::memmem::{self, Finder};
use oxc_allocator::Allocator;
use oxc_span::SourceType;

use super::collect::{self, Located};
use super::script::{self, Fault, Script};
use super::tokens::{is_member, is_word, word_at};
use super::{Source, bodies, jsdoc, members};
use crate::lang::{Import, Imports, Problem};
use crate::text::Lines;

/// A script up to this size is parsed whole, so that any syntax error in it is named.
pub const ALWAYS_PARSED_BYTES: usize = 4096;

/// Vue and Svelte allow two scripts. The rest of the file is searched once for each of them.
const MAX_NARROWED_SCRIPTS: usize = 2;

/// These load a module without a keyword, or give `require` another meaning. Each is split where one
/// of the [`STEMS`] starts.
const RARE_LOADERS: [[&str; 2]; 7] = [
    ["createR", "equire"],
    ["module.r", "equire"],
    [".r", "equireActual"],
    [".", "importActual"],
    ["r", "equirejs("],
    ["function r", "equire("],
    [" r", "equire = "],
];

/// Every import has one of these.
static STEMS: LazyLock<[Finder; 4]> =
    LazyLock::new(|| ["import", "from", "define", "equire"].map(Finder::new));

pub fn read(&Source { path, text, ref scripts }: &Source, always_parsed_bytes: usize) -> Imports {
    let (mut imports, mut lines) = (Imports::default(), Lines::new(text));
    for script in scripts {
        if let Some(link) = script.link.filter(|link| !link.is_empty()) {
            // The import counts as standing on the line where the opening tag ends.
            let start = link.as_ptr().addr() - text.as_ptr().addr();
            let span = lines.anchored_span(script.offset - 1, start..script.offset);
            imports.list.push(Import::new(link, [Import::ANY_NAME]).at(span));
        }
        let may_skip = script.text.len() > always_parsed_bytes
            && !path.ends_with(".astro")
            && !script.scan().is_doubtful
            && script.scan().too_deep_at.is_none();
        let (mut found, fault) =
            match may_skip.then(|| partial_parse(script, always_parsed_bytes)).flatten() {
                Some(found) => (found, None),
                None => full_parse(script),
            };
        if scripts.len() <= MAX_NARROWED_SCRIPTS {
            let markup = [&text[..script.offset], &text[script.offset + script.text.len()..]];
            members::narrow(script, markup, &mut found);
        }
        found.extend(jsdoc::imports(script));
        found.sort_by_key(|located| located.bytes.start);
        for Located { bytes, import, .. } in found {
            let span = lines.span(script.offset + bytes.start..script.offset + bytes.end);
            imports.list.push(import.at(span));
        }
        let mut line = |at: usize| lines.at(script.offset + at);
        imports.problem = imports.problem.or(fault.map(|fault| match fault {
            Fault::Syntax(at, cause) => Problem::syntax(line(at), cause),
            Fault::TooDeep(at) => Problem::too_deep(line(at)),
        }));
    }
    if script::is_component(path) {
        imports.list.extend(in_markup(path, text, scripts));
        imports.list.sort_by_key(|import| import.span.line);
    }
    imports.exports_only_its_own = exports_only_definitions(text);
    // A declaration file is gone at run time, whatever its imports say.
    if [".d.ts", ".d.mts", ".d.cts"].iter().any(|end| path.ends_with(end)) {
        imports.list.iter_mut().for_each(|import| import.is_type_only = true);
    }
    imports
}

/// Whether each `export` in the text, even in a comment, stands before a function, a class or a type.
fn exports_only_definitions(text: &str) -> bool {
    static EXPORT: LazyLock<Finder> = LazyLock::new(|| Finder::new("export"));
    EXPORT.find_iter(text.as_bytes()).all(|at| {
        let rest = &text[at + EXPORT.needle().len()..];
        let rest = rest.strip_prefix(" default").unwrap_or(rest);
        let is_alias =
            rest.strip_prefix(" type ").is_some_and(|it| it.starts_with(char::is_alphabetic));
        let definitions = [
            " function ",
            " async function ",
            " class ",
            " abstract class ",
            " interface ",
            " enum ",
        ];
        is_alias || definitions.iter().any(|keyword| rest.starts_with(keyword))
    })
}

/// The calls of `import` with a literal in a component's markup, as in `{#await import("./a")}`.
fn in_markup(path: &str, text: &str, scripts: &[Script]) -> Vec<Import> {
    const CALL: &str = "import(";
    let is_in_script = |at: usize| {
        let earlier = &scripts[..scripts.partition_point(|script| script.offset <= at)];
        earlier.last().is_some_and(|script| at < script.offset + script.text.len())
    };
    let (mut found, mut lines) = (Vec::new(), Lines::new(text));
    let comments = LazyCell::new(|| script::comments(path, text));
    for at in memmem::find_iter(text.as_bytes(), CALL).filter(|at| !is_in_script(*at)) {
        let comment = comments.get(comments.partition_point(|comment| comment.end <= at));
        // An expression opens on its line, which a code sample in the page's text seldom has.
        let mut before = text[..at].bytes().rev().take(200).take_while(|it| !b"\n}<".contains(it));
        let is_expression = before.any(|byte| matches!(byte, b'{' | b'='));
        let literal = text[at + CALL.len()..].strip_prefix(['"', '\'']);
        if let Some((specifier, rest)) = literal.and_then(|it| it.split_once(['"', '\'', '\n']))
            && rest.starts_with(')')
            && is_expression
            && comment.is_none_or(|comment| comment.start > at)
        {
            let span = lines.span(at..text.len() - rest.len() + 1);
            found.push(Import::new(specifier, [Import::ANY_NAME]).at(span));
        }
    }
    found
}

/// Parses only the declarations that hold a keyword. Returns `None` if one of them does not parse,
/// or the script may import without a keyword.
fn partial_parse(script: &Script, always_parsed_bytes: usize) -> Option<Vec<Located>> {
    let stems = stems(script);
    if stems.iter().any(|at| is_rare_loader(script.text, *at)) {
        return None;
    }
    let (keywords, mut runs) = (keywords(script, &stems), Vec::<Range<usize>>::new());
    for (piece, _) in pieces_with(script, &keywords) {
        match runs.last_mut() {
            Some(run) if run.end == piece.start => run.end = piece.end,
            _ => runs.push(piece),
        }
    }
    let mut found = Vec::new();
    for run in runs {
        let reduced =
            (run.len() > always_parsed_bytes).then(|| without_bodies(script, &run, &keywords));
        let reduced =
            reduced.as_ref().map(|text| Script::new(text, 0..text.len(), script.dialect, None));
        let arena = Allocator::new();
        let parsed = match &reduced {
            Some(reduced) => reduced.parse(&arena, reduced.whole(), script.dialect),
            None => script.parse(&arena, run.clone(), script.dialect),
        };
        let program = parsed.program.filter(|_| parsed.fault.is_none())?;
        collect::imports(&program, script.text, run.start, &mut found);
    }
    Some(found)
}

/// The text of `run`, without what stands in each pair of braces that has no bearing on an import.
/// A bundle is one declaration, and nearly all of it is such bodies.
fn without_bodies(script: &Script, run: &Range<usize>, keywords: &[usize]) -> String {
    bodies::emptied(script, run, |braces| {
        let next_keyword = keywords.get(keywords.partition_point(|at| *at < braces.start));
        // Braces before `=`, `:` or `from` may hold the names that an import takes.
        let after = &script.text.as_bytes()[script.next_token(braces.end)..];
        next_keyword.is_none_or(|at| *at >= braces.end)
            && !matches!(after, [b'=' | b':' | 0x0b | 0x80.., ..] | [b'f', b'r', b'o', b'm', ..])
    })
}

fn full_parse(script: &Script) -> (Vec<Located>, Option<Fault>) {
    let mut found = Vec::new();
    let (has_tree, fault) = parse(script, script.whole(), script.dialect, &mut found);
    if !has_tree && !matches!(fault, Some(Fault::TooDeep(_))) {
        for (piece, keywords) in pieces_with(script, &keywords(script, &stems(script))) {
            if !parse(script, piece.clone(), script.dialect, &mut found).0 {
                recover_imports(script, piece.start, keywords, &mut found);
            }
        }
    }
    (found, fault)
}

/// Adds the imports in `range`, and says whether the parser got through it.
fn parse(
    script: &Script,
    range: Range<usize>,
    dialect: SourceType,
    found: &mut Vec<Located>,
) -> (bool, Option<Fault>) {
    let arena = Allocator::new();
    let parsed = script.parse(&arena, range.clone(), dialect);
    if let Some(program) = &parsed.program {
        collect::imports(program, script.text, range.start, found);
    }
    (parsed.program.is_some(), parsed.fault)
}

/// In broken code, parses each import by itself, from its first word to its specifier.
fn recover_imports(script: &Script, mut done: usize, keywords: &[usize], found: &mut Vec<Located>) {
    let text = script.text.as_bytes();
    for &keyword in keywords {
        let word = word_at(text, keyword);
        let mut at = script.next_token(keyword + word.len());
        let is_call = text.get(at) == Some(&b'(');
        if is_call {
            at = script.next_token(at + 1);
        }
        let Some(specifier) = script.scan().literals_from(at).first() else { return };
        if !matches!(text.get(at), Some(b'"' | b'\'' | b'`')) || keyword < done {
            continue;
        }
        let mut end = specifier.range.end;
        if is_call {
            end = text.len().min(script.next_token(end) + 1);
        }
        let last = |word: &'static str| {
            let starts = memmem::rfind_iter(&text[done..keyword], word).map(|at| done + at);
            starts.into_iter().find(|at| is_keyword(script, *at, word.as_bytes()))
        };
        let start =
            if word == b"from" { last("import").max(last("export")) } else { Some(keyword) };
        if let Some(start) = start.filter(|_| script.text.is_char_boundary(end)) {
            let known = found.len();
            parse(script, start..end, SourceType::ts(), found);
            // A call that is parsed by itself looks as if its result were unused.
            if is_call && let Some(Located { import, .. }) = found.get_mut(known) {
                *import = import.with_names([Import::ANY_NAME]);
            }
        }
        done = end;
    }
}

fn pieces_with<'k>(
    script: &Script,
    mut keywords: &'k [usize],
) -> impl Iterator<Item = (Range<usize>, &'k [usize])> {
    script.pieces().filter_map(move |piece| {
        let inside;
        (inside, keywords) = keywords.split_at(keywords.partition_point(|at| *at < piece.end));
        (!inside.is_empty()).then_some((piece, inside))
    })
}

/// The offsets of the [`STEMS`], in order.
fn stems(script: &Script) -> Vec<usize> {
    let found = STEMS.iter().flat_map(|stem| stem.find_iter(script.text.as_bytes()));
    found.sorted_unstable().collect()
}

fn is_rare_loader(text: &str, stem: usize) -> bool {
    let (before, after) = text.split_at(stem);
    RARE_LOADERS.iter().any(|[start, end]| before.ends_with(start) && after.starts_with(end))
}

/// The offsets of the keywords that may belong to an import, in order.
fn keywords(script: &Script, stems: &[usize]) -> Vec<usize> {
    let text = script.text.as_bytes();
    let keyword = |&stem: &usize| {
        let (at, word): (_, &[u8]) = match text[stem] {
            b'i' => (stem, b"import"),
            b'd' => (stem, b"define"),
            b'f' => (stem, b"from"),
            _ => (text[..stem].strip_suffix(b"r")?.len(), b"require"),
        };
        let may_import = || match (word, &text[script.next_token(at + word.len())..]) {
            (_, [0x80.. | 0x0b, ..]) => true,
            (b"import", next) => !next.starts_with(b".meta.env"),
            (b"define", next) => next.starts_with(b"("),
            (b"from", next) => matches!(next, [b'"' | b'\'', ..]),
            (_, next) => matches!(next, [b'(' | b'<' | b'?' | b')' | b'!' | b'.', ..]),
        };
        (is_keyword(script, at, word) && may_import()).then_some(at)
    };
    stems.iter().filter_map(keyword).collect()
}

/// A neighbouring byte beyond ASCII may be a space, so it does not count as part of a longer word.
fn is_keyword(script: &Script, at: usize, word: &[u8]) -> bool {
    let text = script.text.as_bytes();
    let joins = |byte: Option<&u8>| byte.is_some_and(|b| b.is_ascii() && is_word(*b));
    !joins(text[..at].last())
        && !joins(text.get(at + word.len()))
        && !is_member(text, at)
        && script.scan().is_code(at)
}
