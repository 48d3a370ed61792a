//! Taking the code out of braces that the parser need not enter. All offsets stay as they are.

use std::ops::Range;

use super::script::Script;
use super::tokens::word_at;

const EMPTY: &str = "{/**/}";

/// The parser looks at each space that starts a comment, and passes over anything else at once.
const FILLER: &str = "________________________________________________________________";

/// The text of `run`, with a comment in each pair of braces that `is_irrelevant` picks.
pub fn emptied(
    script: &Script,
    run: &Range<usize>,
    is_irrelevant: impl Fn(&Range<usize>) -> bool,
) -> String {
    let all = &script.scan().braces;
    let [first, end] =
        [run.start, run.end].map(|at| all.partition_point(|braces| braces.end <= at));
    let mut outermost: Vec<&Range<usize>> = Vec::new();
    for braces in all[first..end].iter().rev().filter(|braces| braces.len() >= EMPTY.len()) {
        if outermost.last().is_none_or(|later| braces.end <= later.start) && is_irrelevant(braces) {
            outermost.push(braces);
        }
    }
    let (mut text, mut copied) = (String::with_capacity(run.len()), run.start);
    for braces in outermost.into_iter().rev() {
        let length = braces.len() - EMPTY.len();
        text.extend([&script.text[copied..braces.start], "{/*"]);
        text.extend(std::iter::repeat_n(FILLER, length / FILLER.len()));
        text.extend([&FILLER[..length % FILLER.len()], "*/}"]);
        copied = braces.end;
    }
    text + &script.text[copied..run.end]
}

/// The script with the same outline, and without the bodies of its arrow functions and top-level
/// functions. `None` in a doubt, or if it has JSX, which makes a function a component.
pub fn without_function_bodies(script: &Script) -> Option<String> {
    let (text, scan) = (script.text.as_bytes(), script.scan());
    if scan.is_doubtful || scan.too_deep_at.is_some() || scan.has_elements {
        return None;
    }
    let bodies = Vec::from_iter(script.pieces().filter_map(|piece| body_of(script, piece.start)));
    Some(emptied(script, &script.whole(), |braces| {
        text[..braces.start].ends_with(b"=> ") || bodies.binary_search(&braces.start).is_ok()
    }))
}

/// Where the braces open that follow the parameters, if a function is declared at `at`.
fn body_of(script: &Script, mut at: usize) -> Option<usize> {
    let text = script.text.as_bytes();
    while let word @ (b"export" | b"default" | b"async") = word_at(text, at) {
        at = script.next_token(at + word.len());
    }
    let [parameters, body, ..] = script.scan().outermost_from(at) else { return None };
    // An overload has no body, and the next statement may have braces.
    let ends_statement = |byte: &u8| matches!(byte, b';' | b'\n' | b'\r' | 0x80..);
    let is_body = word_at(text, at) == b"function"
        && (text[parameters.start], text[body.start]) == (b'(', b'{')
        && !text[parameters.end..body.start].iter().any(ends_statement);
    is_body.then_some(body.start)
}
