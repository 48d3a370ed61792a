//! What the statement around a use of owned data does with it. It goes by the words of the statement,
//! which are much alike in SQL and in all query builders.

use std::ops::Range;

use heck::ToSnakeCase;

use super::pattern::QUOTES;
use super::sql;
use crate::rules::Excuse;
use crate::{path, text};

/// A statement that has a name which starts with one of these may change data.
#[rustfmt::skip]
const WRITING_WORDS: [&str; 18] = [
    "alter", "bulk", "create", "delete", "destroy", "drop", "insert", "merge", "persist", "pop",
    "push", "remove", "replace", "save", "set", "truncate", "update", "upsert",
];

const READING_WORDS: [&str; 8] =
    ["count", "filter", "find", "from", "get", "query", "select", "where"];

const ADMIN_WORDS: [&str; 2] = ["admin", "backoffice"];

/// How many lines a statement is followed for, in each direction.
const MAX_LINES: usize = 40;

/// How many bytes.
const REACH: usize = 3000;

/// Why a team would leave the use at `hit` as it stands. `file` is the path of the text's file, or the end of that.
pub fn excuse(file: &str, text: &str, hit: Range<usize>) -> Option<Excuse> {
    let (start, end) = (hit.start.saturating_sub(REACH), hit.end + REACH);
    let (start, end) = (text.floor_char_boundary(start), text.floor_char_boundary(end));
    let (text, hit) = (&text[start..end], hit.start - start..hit.end - start);
    if is_key_target(&text[..hit.start]) {
        return Some(Excuse::ForeignKey);
    }
    let statement = &text[with_its_lines(text, sql::statement_at(text, hit.end).unwrap_or(hit))];
    let verbs = Vec::from_iter(text::words(statement).map(|(_, word)| word.to_snake_case()));
    let has_any = |wanted: &[&str]| {
        verbs.iter().any(|name| name.split('_').next().is_some_and(|it| wanted.contains(&it)))
    };
    let is_admin = |part: &str| part.to_snake_case().split('_').any(|it| ADMIN_WORDS.contains(&it));
    if has_any(&WRITING_WORDS) || !has_any(&READING_WORDS) {
        None
    } else if joins(statement) {
        Some(Excuse::Join)
    } else {
        path::parts(file).any(is_admin).then_some(Excuse::AdminRead)
    }
}

/// As in `.references(() => orders.id)` and `ForeignKey("orders.id")`.
fn is_key_target(before: &str) -> bool {
    let word = text::words(before).last().map_or("", |(_, word)| word);
    let gap = &before[before.trim_end_matches(|c| !text::is_word(c)).len()..];
    matches!(word, "references" | "ForeignKey") && gap.starts_with('(') && !gap.contains(';')
        || word == "REFERENCES"
}

/// Lists and strings have a `join` too, which takes or follows a separator.
fn joins(statement: &str) -> bool {
    text::words(statement).any(|(at, word)| {
        let (before, after) = (&statement[..at], &statement[at + word.len()..]);
        let name = word.to_ascii_lowercase();
        let table = after.trim_start_matches(|c: char| c == '(' || c.is_whitespace());
        name.trim_end_matches('s').ends_with("join")
            && !before.strip_suffix('.').is_some_and(|it| it.ends_with(QUOTES))
            && !before.ends_with("path.")
            && !before.ends_with("strings.")
            && table.trim_start_matches(QUOTES).starts_with(text::is_word)
    })
}

/// The lines that `bytes` touch, and those that they continue or that continue them.
fn with_its_lines(text: &str, bytes: Range<usize>) -> Range<usize> {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |it| it + 1);
    let line_end = |at: usize| crate::text::line_end(text.as_bytes(), at);
    let is_joint = |newline: &usize| continues(&text[..*newline], &text[*newline..]);
    let starts = std::iter::successors(Some(line_start(bytes.start)), |start| {
        start.checked_sub(1).filter(is_joint).map(line_start)
    });
    let ends = std::iter::successors(Some(line_end(bytes.end)), |end| {
        Some(*end).filter(|end| *end < text.len() && is_joint(end)).map(|end| line_end(end + 1))
    });
    starts.take(MAX_LINES).last().unwrap_or(0)..ends.take(MAX_LINES).last().unwrap_or(text.len())
}

/// Whether one statement goes on across the line break between the two.
fn continues(before: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end(), after.trim_start());
    let opens_object =
        before.strip_suffix('{').is_some_and(|it| it.trim_end().ends_with(['(', ':', ',']));
    !before.ends_with(';')
        && (opens_object
            || before.ends_with(['(', '[', ',', '.', '+', '=', '\\'])
            || after.starts_with(['.', ')', ']', '+'])
            || ["->", "?->", "?.", "&."].iter().any(|member| after.starts_with(member)))
}
