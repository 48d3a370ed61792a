//! Tells SQL in a string from prose and from code, by the text before a place. No language's
//! grammar is needed, so it works alike in those that are not parsed.

use std::ops::Range;

use super::pattern::{QUOTES, is_sql_quote};
use crate::text;

/// These words stand before the name of a table.
const TABLE_KEYWORDS: [&str; 7] =
    ["from", "join", "into", "update", "table", "truncate", "references"];

/// A statement starts with the first word, and has one of the others further on.
const STATEMENTS: [(&str, &[&str]); 10] = [
    ("select", &["from"]),
    ("insert", &["into"]),
    ("replace", &["values"]),
    ("merge", &["using"]),
    ("update", &["set"]),
    ("delete", &["from"]),
    ("with", &["select"]),
    ("truncate", &["truncate"]),
    ("alter", &["table"]),
    ("drop", &["table"]),
];

/// The schemas that a table without one is in: PostgreSQL's, SQL Server's and SQLite's.
const DEFAULT_SCHEMAS: [&str; 3] = ["public", "dbo", "main"];

const PROSE_WORDS: [&str; 7] = ["the", "an", "your", "you", "my", "please", "one"];

/// How many bytes before a table's name its statement may start.
const REACH: usize = 2000;

pub fn is_keyword(word: &str) -> bool {
    let is_it = |known: &&str| word.eq_ignore_ascii_case(known);
    TABLE_KEYWORDS.iter().any(is_it) || STATEMENTS.iter().map(|(verb, _)| verb).any(is_it)
}

pub fn leads_table(word: &str) -> bool {
    TABLE_KEYWORDS.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// The text before `public.`, if it ends so.
pub fn before_default_schema(text: &str) -> Option<&str> {
    let text =
        text.trim_end_matches(is_sql_quote).strip_suffix('.')?.trim_end_matches(is_sql_quote);
    let (before, schema) = text.split_at(text.trim_end_matches(text::is_word).len());
    DEFAULT_SCHEMAS.iter().any(|it| schema.eq_ignore_ascii_case(it)).then_some(before)
}

/// Whether the name that ends at `end` lies in a string that holds a statement.
pub fn is_in_statement(text: &str, end: usize) -> bool {
    statement_at(text, end).is_some()
}

/// That statement, up to the end of the string that holds the name.
pub fn statement_at(text: &str, end: usize) -> Option<Range<usize>> {
    const LOOK_AHEAD: usize = 60;
    const MAX_TRIED: usize = 8;
    let start = text.floor_char_boundary(end.saturating_sub(REACH));
    let (before, limit) = (&text[start..end], text.floor_char_boundary(end + LOOK_AHEAD));
    let verbs = text::words(before).filter_map(|(at, word)| {
        let (_, needed) = STATEMENTS.iter().find(|(verb, _)| word.eq_ignore_ascii_case(verb))?;
        // A sentence starts with one capital.
        let is_one_case =
            !word.starts_with(char::is_uppercase) || !word.contains(char::is_lowercase);
        is_one_case.then_some((at, needed, closing_mark(&before[..at])?))
    });
    let mut latest = Vec::from_iter(verbs).into_iter().rev().take(MAX_TRIED);
    let (at, _, mark) = latest.find(|&(at, needed, mark)| {
        let statement = &before[at..];
        is_still_open(statement, mark)
            && has_any(&text[start + at..limit], needed)
            && !has_any(statement, &PROSE_WORDS)
    })?;
    let rest = &text[end..text.floor_char_boundary(end + REACH)];
    Some(start + at..end + rest.find(mark).unwrap_or(0))
}

fn has_any(text: &str, wanted: &[&str]) -> bool {
    text::words(text).any(|(_, word)| wanted.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

/// If a string or a heredoc opens at the end of `before`, the mark that will close it.
fn closing_mark(before: &str) -> Option<&str> {
    let code = before.trim_end_matches(|c: char| c.is_whitespace() || matches!(c, '(' | '\\'));
    if before[code.len()..].contains('\n')
        && let Some((_, heredoc)) = code.rsplit('\n').next()?.rsplit_once("<<")
    {
        return text::words(heredoc).next().map(|(_, label)| label);
    }
    if code.ends_with("#\"") {
        return Some("\"#");
    }
    let quotes = &code[code.trim_end_matches(QUOTES).len()..];
    (!quotes.is_empty()).then_some(quotes)
}

/// Whether the string goes on to the end of `statement`, or is joined to others that do.
fn is_still_open(statement: &str, mark: &str) -> bool {
    let statement = statement.replace(&["\\", mark].concat(), "");
    let is_joint = |code: &str| code.chars().all(|c| c.is_whitespace() || "+.\\f".contains(c));
    statement.matches(mark).count().is_multiple_of(2)
        && statement.split(mark).skip(1).step_by(2).all(is_joint)
}
