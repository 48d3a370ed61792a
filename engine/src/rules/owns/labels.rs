//! Tells a table's name from the same word in a route, a message or a key for translation. It goes by
//! the quotes on the word's line, so it works alike in all languages.

use std::ops::Range;

use super::pattern::QUOTES;
use super::sql;
use crate::text::{self, is_word};

const TRANSLATING_FUNCTIONS: [&str; 9] =
    ["t", "T", "Ts", "tr", "_", "__", "gettext", "trans", "translate"];

/// Go's tags that give a field's name in a format or a row. Those of an ORM may name a table.
const FORMAT_TAGS: [&str; 7] = ["db", "json", "yaml", "toml", "xml", "form", "mapstructure"];

/// A fragment of SQL in lower case starts with one of these.
const CLAUSE_WORDS: [&str; 12] = [
    "and", "cross", "exists", "from", "full", "inner", "into", "join", "left", "or", "right",
    "where",
];

/// Those of pages and downloads. A `users.json` may be the data itself.
const FILE_EXTENSIONS: [&str; 6] = ["csv", "html", "pdf", "txt", "xlsx", "zip"];

/// How many bytes of the line are read on either side of the word.
const REACH: usize = 300;

/// A word in a string that opens on its line.
pub struct Quoted<'a> {
    /// The line up to the opening quote.
    code: &'a str,
    /// What the string has before the word, and after it.
    before: &'a str,
    after: &'a str,
}

impl<'a> Quoted<'a> {
    pub fn of(text: &'a str, word: Range<usize>) -> Option<Quoted<'a>> {
        let line = text[text.floor_char_boundary(word.start.saturating_sub(REACH))..word.start]
            .rsplit('\n')
            .next()?;
        let (mut open, mut chars) = (None, line.char_indices());
        while let Some((at, c)) = chars.next() {
            match open {
                _ if c == '\\' => _ = chars.next(),
                Some((_, quote)) if c == quote => open = None,
                None if QUOTES.contains(&c) => open = Some((at, c)),
                _ => {}
            }
        }
        let (at, quote) = open?;
        let (code, before) = (&line[..at], &line[at + 1..]);
        let rest = text[word.end..text.floor_char_boundary(word.end + REACH)].split('\n').next()?;
        let (after, _) = rest.split_once(quote)?;
        // A hole in a template holds code.
        (before.rfind('{') <= before.rfind('}')).then_some(Quoted { code, before, after })
    }

    /// As in `t("users.title")` and `` `json:"users"` ``, whatever the word is.
    pub fn is_shown(&self) -> bool {
        let tag = self.before.rsplit_once(":\"").filter(|(_, value)| !value.contains('"'));
        let call = self.code.rsplit_once('(').filter(|(_, arguments)| !arguments.contains(')'));
        tag.is_some_and(|(key, _)| FORMAT_TAGS.contains(&last_word(key)))
            || call.is_some_and(|(callee, _)| TRANSLATING_FUNCTIONS.contains(&last_word(callee)))
    }

    /// As in `"/api/users"`, `"get-users"`, `"users.csv"` and `"could not fetch users"`.
    pub fn is_part_of_text(&self) -> bool {
        let Quoted { before, after, .. } = *self;
        let (is_joined, is_spaced) = (
            before.ends_with(['/', '-'])
                || after.starts_with(['/', '-']) && !after.starts_with("->"),
            before.ends_with(' ') || after.starts_with(' '),
        );
        let is_file = after.strip_prefix('.').is_some_and(|it| FILE_EXTENSIONS.contains(&it));
        is_joined || is_file || is_spaced && !self.may_be_sql()
    }

    /// As in `"users:manage"`. A key in a store mostly goes on with an id.
    pub fn is_permission(&self) -> bool {
        let is_verb =
            |it: &str| !it.is_empty() && it.chars().all(|c| c.is_alphabetic() || c == '_');
        self.before.is_empty() && self.after.strip_prefix(':').is_some_and(is_verb)
    }

    fn may_be_sql(&self) -> bool {
        let mut words = [self.before, self.after].into_iter().flat_map(text::words).map(|it| it.1);
        let is_keyword = |word: &str| sql::is_keyword(word) && !word.contains(char::is_lowercase);
        let first = text::words(self.before).next().map_or("", |it| it.1);
        let has_column = self.after.strip_prefix('.').is_some_and(|it| it.starts_with(is_word));
        // Query builders take `"users as u"` and `"users u"`.
        let alias = self.after.trim_start().to_ascii_lowercase();
        let has_alias = first.is_empty() && (alias.starts_with("as ") || alias.len() <= 2);
        has_column
            || has_alias
            || CLAUSE_WORDS.contains(&&*first.to_ascii_lowercase()) && !is_sentence_start(first)
            || words.any(is_keyword)
    }
}

fn is_sentence_start(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word).len()..]
}
