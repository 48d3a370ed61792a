//! A file's imports. Each name continues the specifier: `a::{b, c}` is `a` with `b` and `c`, and
//! `self`, or no name at all, is the specifier itself.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::scopes::{Anchored, Scopes};
use super::strings;
use super::syntax::{self, Depth, MAX_SEGMENTS, Path, Syntax};
use crate::lang::reader::kind::PATH;
use crate::lang::reader::{TokenRange, Tokens, is_capitalised};
use crate::lang::{Import, Imports};
use crate::text::Lines;

/// The `form` of a path that is written in place. That of a `use` is 0.
pub const IN_PLACE: u8 = 1;

/// That of `include!`, whose specifier is the path of a file.
pub const INCLUDE: u8 = 2;

pub fn is_standard(name: &str) -> bool {
    matches!(name, "std" | "core" | "alloc" | "proc_macro")
}

/// Primitive types and the tools that attributes name.
fn is_built_in(name: &str) -> bool {
    let is_number = name
        .strip_prefix(['u', 'i', 'f'])
        .is_some_and(|width| matches!(width, "8" | "16" | "32" | "64" | "128" | "size"));
    is_number
        || matches!(name, "str" | "char" | "bool" | "clippy" | "rustfmt" | "rustdoc" | "diagnostic")
}

/// A `use` leaf that leads out of the file, with the members that the file takes through it.
struct Leaf<'a> {
    path: Path<'a>,
    members: Vec<&'a str>,
}

/// An import whose span is not known yet.
struct Located {
    /// The token on whose line the import counts as standing.
    at: usize,
    tokens: TokenRange,
    import: Import,
}

pub fn read(text: &str, tokens: &mut Tokens) -> Imports {
    let syntax = syntax::read(tokens, Depth::Everything);
    let scopes = Scopes::new(&syntax);
    let leaves = syntax.uses.iter().map(|leaf| {
        let Anchored { path, is_local, through } = scopes.anchor(leaf.scope, &leaf.path)?;
        let is_repeat = through.is_some_and(|(_, added)| {
            added == 0 || path.iter().rev().nth(added).is_some_and(|name| is_capitalised(name))
        });
        (!is_local && !is_repeat).then_some(Leaf { path, members: Vec::new() })
    });
    let mut leaves: Vec<Option<Leaf>> = leaves.collect();
    let mut found = in_place(tokens, &syntax, &scopes, &mut leaves);
    found.extend(statements(&syntax, &leaves));
    for at in tokens.all() {
        let Some(mut import) = strings::include_at(tokens, at) else { continue };
        let tests = &syntax.test_ranges;
        let next_test = tests.get(tests.partition_point(|range| range.end <= at));
        import.is_test_only = next_test.is_some_and(|range| range.contains(&at));
        found.push(Located { at, tokens: at..at + 1, import });
    }
    found.sort_by_key(|located| located.at);

    let mut lines = Lines::new(text);
    let place = |it: Located| {
        it.import.at(lines.anchored_span(tokens.offset(it.at), tokens.bytes(it.tokens)))
    };
    let list = found.into_iter().map(place).collect();
    if let Some(at) = syntax.malformed_use {
        tokens.report_problem(at, "a `use` is malformed or too long");
    }
    Imports::new(list, tokens.problem.clone())
}

/// One import for each distinct path that is written in place, cut after its first type. A member of
/// an imported module is added to its leaf in `leaves` instead.
fn in_place<'a>(
    tokens: &Tokens<'a>,
    syntax: &Syntax<'a>,
    scopes: &Scopes<'_, 'a>,
    leaves: &mut [Option<Leaf<'a>>],
) -> Vec<Located> {
    let imported = syntax.uses.iter().zip(&*leaves).filter(|(leaf, _)| leaf.scope == 0);
    let mut seen: FxHashSet<(Path, bool)> = imported
        .filter_map(|(written, leaf)| Some((leaf.as_ref()?.path.clone(), written.is_test)))
        .collect();
    let (mut found, mut written) = (Vec::new(), Path::new());
    for mention in &syntax.mentions {
        written.clear();
        written.extend((tokens.kind_before(mention.at) == PATH).then_some(""));
        let segments = tokens.chain(mention.at, PATH).map_while(|at| syntax::name(tokens, at));
        let quoted = strings::path_at(tokens, mention.at);
        let is_quoted = quoted.is_some();
        for name in segments.chain(quoted.into_iter().flatten()).take(MAX_SEGMENTS) {
            written.push(name);
            if is_capitalised(name) {
                break;
            }
        }
        let Some(Anchored { path, is_local: false, through }) =
            scopes.anchor(mention.scope, &written)
        else {
            continue;
        };
        let Some(head) = path.iter().find(|name| !name.is_empty()).copied() else { continue };
        let key = (path, mention.is_test);
        if is_built_in(head) || seen.contains(&key) {
            continue;
        }
        match through {
            Some((_, 0)) => {}
            Some((index, 1)) if mention.is_test != syntax.uses[index].is_test => continue,
            Some((index, 1)) => {
                if let Some(leaf) = &mut leaves[index] {
                    leaf.members.extend(key.0.last());
                }
            }
            _ => {
                let mut import = Import::new(&key.0.join("::"), []);
                (import.is_test_only, import.form) = (mention.is_test, IN_PLACE);
                let is_global = written[0].is_empty();
                let first = mention.at - usize::from(is_global);
                let words = if is_quoted { 1 } else { written.len() - usize::from(is_global) };
                let end = mention.at + 2 * words - 1;
                found.push(Located { at: mention.at, tokens: first..end, import });
            }
        }
        seen.insert(key);
    }
    found
}

/// One import for each run of leaves that a statement takes from the same module.
fn statements(syntax: &Syntax, leaves: &[Option<Leaf>]) -> Vec<Located> {
    let leaves = syntax.uses.iter().zip(leaves);
    let leaves: Vec<_> =
        leaves.filter_map(|(written, leaf)| Some((written, leaf.as_ref()?))).collect();
    let runs = leaves.chunk_by(|(a, first), (b, second)| {
        let module = first.path.len() - 1;
        a.statement == b.statement
            && first.path[..module].iter().any(|name| !name.is_empty())
            && first.path[..module] == second.path[..second.path.len() - 1]
    });
    let import = |run: &[(&syntax::Use, &Leaf)]| {
        let (written, first) = run[0];
        let mut import = if run.len() == 1 {
            let itself = first.members.first().map(|_| "self");
            Import::new(
                &first.path.join("::"),
                itself.into_iter().chain(first.members.iter().copied()),
            )
        } else {
            let module = first.path.len() - 1;
            let mut names: Vec<Cow<str>> = Vec::new();
            for (_, Leaf { path, members }) in run {
                let name = path[module];
                names.push(name.into());
                names.extend(members.iter().map(|member| [name, member].join("::").into()));
            }
            Import::new(&first.path[..module].join("::"), names.iter().map(|name| &**name))
        };
        import.is_test_only = written.is_test;
        let (last, _) = run[run.len() - 1];
        Located { at: written.at, tokens: written.tokens.start..last.tokens.end, import }
    };
    runs.map(import).collect()
}
