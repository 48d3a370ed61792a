//! The branches of a preprocessor's `#if`.

use std::ops::Range;

use super::kind::{COMMENT, DIRECTIVE};

/// The word after the `#`, and the rest.
pub fn directive(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches('#').trim_start();
    let (name, rest) = text
        .split_at(text.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap_or(text.len()));
    (name, rest.trim())
}

/// Turns the tokens under `#if 0` into comments. Unless `all_count`, it drops those of each branch
/// but the first, since two branches may open the same bracket.
pub fn live(
    text: &str,
    tokens: impl Iterator<Item = (u8, Range<usize>)>,
    all_count: bool,
) -> impl Iterator<Item = (u8, Range<usize>)> {
    // The depth of the `#if` whose branch is skipped, and whether that is because it is never true.
    let (mut depth, mut skipped) = (0_usize, None::<(usize, bool)>);
    tokens.filter_map(move |(kind, bytes)| {
        let (name, rest) =
            if kind == DIRECTIVE { directive(&text[bytes.clone()]) } else { ("", "") };
        match name {
            "if" | "ifdef" | "ifndef" => {
                depth += 1;
                skipped = skipped.or(matches!(rest, "0" | "false").then_some((depth, true)));
            }
            "else" | "elif" | "elifdef" | "elifndef" if skipped == Some((depth, true)) => {
                skipped = None
            }
            "else" | "elif" | "elifdef" | "elifndef" if !all_count => {
                skipped = skipped.or(Some((depth, false)))
            }
            "endif" => {
                skipped.take_if(|it| it.0 == depth);
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
        match skipped {
            None => Some((kind, bytes)),
            Some((_, is_dead)) => (is_dead || kind == COMMENT).then_some((COMMENT, bytes)),
        }
    })
}
