//! A Dart file's `import`, `export` and `part` directives.

use std::cell::LazyCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{EXPORT, PART};
use crate::lang::reader::kind::{STRING, WORD};
use crate::lang::reader::{Tokens, distinct};
use crate::lang::{Import, Imports};
use crate::text::Lines;

/// The names of a directive are copied for each of its conditional URIs.
const MAX_URIS: usize = 16;

pub fn read(text: &str, tokens: &mut Tokens) -> Imports {
    let (mut lines, mut list, mut malformed) = (Lines::new(text), Vec::new(), None);
    let view = &*tokens;
    let mut members = LazyCell::new(|| selected(view));
    let is_directive = |at: &usize| {
        matches!(view.word(*at), Some("import" | "export" | "part")) && view.kind(at + 1) == STRING
    };
    let starts = view.all().filter(is_directive).chain([view.len()]);
    for (at, next) in starts.tuple_windows() {
        let end = view.find(at..next, b";");
        if end == next {
            malformed.get_or_insert(at);
        }
        let clause = |keyword| view.level(at..end).find(|it| view.text(*it) == keyword);
        let shown = clause("show").map(|it| view.words(it + 1, b','));
        // Directives that share a prefix cannot tell whose each name is.
        let used = || {
            LazyCell::force_mut(&mut members)
                .get_mut(view.text(clause("as")? + 1))
                .map(|it| distinct(it.drain(..)))
        };
        let names =
            shown.or_else(used).filter(|it| !it.is_empty()).unwrap_or(vec![Import::ANY_NAME]);
        let span = lines.span(view.bytes(at..if end == next { at + 2 } else { end + 1 }));
        let is_uri = |it: &usize| *it == at + 1 || view.kind_before(*it) == b')';
        for uri in
            view.level(at..end).filter(is_uri).filter_map(|it| view.string(it)).take(MAX_URIS)
        {
            let mut import = Import::new(uri, names.iter().copied()).at(span);
            import.form = match view.text(at) {
                "export" => EXPORT,
                "part" => PART,
                _ => 0,
            };
            list.push(import);
        }
    }
    if let Some(at) = malformed {
        tokens.report_problem(at, "a directive is malformed");
    }
    Imports::new(list, tokens.problem.clone())
}

/// The `b` of each `a.b`, by `a`. A prefix that several directives have gets none.
fn selected<'a>(tokens: &Tokens<'a>) -> FxHashMap<&'a str, Vec<&'a str>> {
    let is_prefix = |at: &usize| tokens.text_before(*at) == "as" && tokens.kind(*at) == WORD;
    let counts = tokens.level(tokens.all()).filter(is_prefix).map(|at| tokens.text(at)).counts();
    let single = counts.into_iter().filter(|(_, count)| *count == 1);
    let mut members = FxHashMap::from_iter(single.map(|(prefix, _)| (prefix, Vec::new())));
    for at in
        tokens.all().filter(|at| tokens.kind(at + 1) == b'.' && tokens.kind_before(*at) != b'.')
    {
        if let Some(names) = members.get_mut(tokens.text(at)) {
            names.extend(tokens.word(at + 2));
        }
    }
    members
}
