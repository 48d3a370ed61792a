//! One owned string, and the other spellings that mean the same: `db?.orders` for `db.orders`, and
//! `from "ORDERS"` for `FROM orders`.

use std::ops::Range;

use heck::ToSnakeCase;

use super::sql;
use crate::text::{self, is_word};

pub const QUOTES: [char; 3] = ['"', '\'', '`'];
const SPACE_ESCAPES: [&str; 3] = ["\\n", "\\r", "\\t"];
const MEMBER_OPERATORS: [&str; 7] = [".", "?.", "!.", "!!.", "&.", "->", "?->"];
const INDEX_OPERATORS: [&str; 3] = ["[", "?.[", "!["];

/// Two words that are further apart than this many bytes do not belong together.
const MAX_GAP: usize = 200;

pub struct Pattern {
    pub string: String,
    words: Vec<Range<usize>>,
}

/// How a text spells a pattern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spelling {
    Exact,
    /// With other white space, or another way to take a member.
    Equivalent,
    /// In another case or with a quoted name, which is the same only to a database.
    EquivalentInSql,
}

impl Pattern {
    pub fn new(string: String) -> Pattern {
        let mut words = Vec::from_iter(text::words(&string).map(|(at, word)| at..at + word.len()));
        if words.is_empty() {
            words.push(0..string.len());
        }
        Pattern { string, words }
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| &self.string[word.clone()])
    }

    /// Whether it is a single word, quoted or not.
    pub fn is_one_word(&self) -> bool {
        self.string.trim_matches(QUOTES).chars().all(is_word)
    }

    /// Whether it joins several words, as `order_lines` and `OrderLines` do.
    pub fn is_compound(&self) -> bool {
        self.string.to_snake_case().contains('_')
    }

    /// Whether it is a word that any sentence may have.
    pub fn is_plain_word(&self) -> bool {
        self.string.chars().all(char::is_alphabetic) && !self.is_compound()
    }

    /// Whether it starts like `FROM orders`.
    pub fn is_clause(&self) -> bool {
        let mut parts = self.string.split(' ');
        parts.next().is_some_and(sql::is_keyword) && parts.next().is_some()
    }

    /// The `db` of `db.orders`.
    pub fn object(&self) -> Option<&str> {
        let (object, member) = self.string.split_once('.')?;
        self.words().eq([object, member]).then_some(object)
    }

    /// Whether its first word may stand apart from the second, which must then be its anchor.
    pub fn may_be_split(&self) -> bool {
        self.object().is_some() || self.words.len() == 2 && self.is_clause()
    }

    /// The match of `FROM orders` in `from public.orders`, where `table` is the last word.
    pub fn match_with_schema(&self, text: &str, table: Range<usize>) -> Option<Range<usize>> {
        let before = sql::before_default_schema(&text[..table.start])?;
        let (before, gap) = before.split_at(before.len() - gap_at_end(before));
        compare_with_space(gap)?;
        let keyword = self.words().next()?;
        let start = before.len().checked_sub(keyword.len())?;
        (before.get(start..)?.eq_ignore_ascii_case(keyword)
            && is_whole_word(text, start..table.end))
        .then_some(start..table.end)
    }

    /// The match in which the pattern's word number `index` is the bytes `anchor` of `text`.
    pub fn match_around(
        &self,
        text: &str,
        index: usize,
        anchor: Range<usize>,
    ) -> Option<(Range<usize>, Spelling)> {
        let start = anchor.start.checked_sub(self.words[index].start);
        let exact = start.map(|start| start..start + self.string.len());
        let exact = exact.filter(|bytes| text.get(bytes.clone()) == Some(&self.string));
        let found = exact.map(|bytes| (bytes, Spelling::Exact));
        let found = found.or_else(|| self.match_by_words(text, index, anchor))?;
        is_whole_word(text, found.0.clone()).then_some(found)
    }

    fn match_by_words(
        &self,
        text: &str,
        index: usize,
        anchor: Range<usize>,
    ) -> Option<(Range<usize>, Spelling)> {
        let mut start = anchor.start;
        for word in self.words[..index].iter().rev() {
            start = start.checked_sub(gap_at_end(text.get(..start)?) + word.len())?;
        }
        let prefix = &self.string[..self.words[0].start];
        let first = text.get(..start)?.strip_suffix(prefix)?.len();

        let (mut rest, mut spelling) = (&text[start..], Spelling::Equivalent);
        let mut previous: Option<usize> = None;
        for word in &self.words {
            let mut gap = "";
            if let Some(previous) = previous {
                (gap, rest) = rest.split_at(gap_at_start(rest));
                spelling = spelling.max(compare_gaps(&self.string[previous..word.start], gap)?);
            }
            let (wanted, written) = (&self.string[word.clone()], rest.get(..word.len())?);
            rest = &rest[word.len()..];
            // In `db["orders.old"]` the key goes on.
            let is_cut_short =
                gap.contains('[') && gap.ends_with(QUOTES) && !rest.starts_with(QUOTES);
            if is_cut_short || !written.eq_ignore_ascii_case(wanted) {
                return None;
            }
            if written != wanted {
                spelling = Spelling::EquivalentInSql;
            }
            previous = Some(word.end);
        }
        let rest = rest.strip_prefix(&self.string[previous?..])?;
        Some((first..text.len() - rest.len(), spelling))
    }
}

/// The length of what stands before the next word.
fn gap_at_start(text: &str) -> usize {
    let mut rest = text;
    while text.len() - rest.len() < MAX_GAP
        && let Some(shorter) = (SPACE_ESCAPES.iter().find_map(|it| rest.strip_prefix(it)))
            .or_else(|| rest.strip_prefix(|c| !is_word(c)))
    {
        rest = shorter;
    }
    text.len() - rest.len()
}

/// The length of what stands after the last word.
pub fn gap_at_end(text: &str) -> usize {
    let mut rest = text;
    while text.len() - rest.len() < MAX_GAP
        && let Some(shorter) = (SPACE_ESCAPES.iter().find_map(|it| rest.strip_suffix(it)))
            .or_else(|| rest.strip_suffix(|c| !is_word(c)))
    {
        rest = shorter;
    }
    text.len() - rest.len()
}

fn compare_gaps(wanted: &str, written: &str) -> Option<Spelling> {
    if wanted == written || wanted == "." && takes_member(written) {
        Some(Spelling::Equivalent)
    } else if wanted.trim().is_empty() {
        compare_with_space(written)
    } else {
        let is_quoted = written.trim_matches(is_sql_quote) == wanted;
        is_quoted.then_some(Spelling::EquivalentInSql)
    }
}

pub fn compare_with_space(gap: &str) -> Option<Spelling> {
    let unescaped = SPACE_ESCAPES.iter().fold(gap.to_string(), |gap, it| gap.replace(it, " "));
    let quote = unescaped.trim_start();
    if quote.len() == unescaped.len() {
        return None;
    }
    if quote.is_empty() {
        return Some(Spelling::Equivalent);
    }
    quote.chars().all(is_sql_quote).then_some(Spelling::EquivalentInSql)
}

pub fn is_sql_quote(c: char) -> bool {
    matches!(c, '"' | '`' | '[' | ']' | '\\')
}

pub fn takes_member(gap: &str) -> bool {
    let gap = gap.strip_prefix(QUOTES).and_then(|rest| rest.strip_prefix(']')).unwrap_or(gap);
    if let Some(index) = gap.strip_suffix(QUOTES) {
        return INDEX_OPERATORS.contains(&index.trim_end());
    }
    // A full stop and a space end a sentence.
    MEMBER_OPERATORS.contains(&if gap.contains('\n') { gap.trim() } else { gap })
}

pub fn is_whole_word(text: &str, hit: Range<usize>) -> bool {
    let (before, string, after) = (&text[..hit.start], &text[hit.clone()], &text[hit.end..]);
    let follows_escape = SPACE_ESCAPES.iter().any(|escape| before.ends_with(escape));
    !(before.ends_with(is_word) && !follows_escape && string.starts_with(is_word)
        || string.ends_with(is_word) && after.starts_with(is_word))
}
