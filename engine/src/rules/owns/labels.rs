//! Tells a table's name from the same word in a route, a message or a key for translation. It goes by
//! the quotes on the word's line, so it works alike in all languages. In doubt it is the table.

use std::ops::Range;

use heck::ToSnakeCase;

use super::pattern::QUOTES;
use super::sql;
use crate::text::{self, is_word, last_word};

/// These take a route, a template or a key for translation. So does each that ends in `Mapping`.
#[rustfmt::skip]
const NAMING_FUNCTIONS: [&str; 20] = [
    "_", "__", "Controller", "Render", "Route", "Ts", "formatMessage", "gettext", "gettext_lazy",
    "path", "re_path", "redirect", "render", "render_template", "reverse", "route", "trans",
    "translate", "url_for", "view",
];

/// These translate too, but query builders also give their names to a table or a transaction.
const SHORT_TRANSLATORS: [&str; 3] = ["t", "T", "tr"];

/// On a line with one of these words, a path or a label is a key in some store.
#[rustfmt::skip]
const STORE_WORDS: [&str; 14] = [
    "bucket", "cache", "child", "collection", "database", "db", "doc", "firestore", "index", "kv",
    "queue", "redis", "ref", "topic",
];

/// Go's tags that give a field's name in a format or a row. Those of an ORM may name a table.
const FORMAT_TAGS: [&str; 7] = ["db", "json", "yaml", "toml", "xml", "form", "mapstructure"];

/// Those of pages and downloads. A `users.json` may be the data itself.
const FILE_EXTENSIONS: [&str; 6] = ["csv", "html", "pdf", "txt", "xlsx", "zip"];

/// A string with one of these is a message, even if it also has a word of SQL.
const MESSAGE_WORDS: [&str; 9] =
    ["cannot", "could", "error", "failed", "invalid", "please", "the", "unable", "your"];

/// With [`sql::is_keyword`], the words that may stand near a table in a fragment of SQL.
const CLAUSE_WORDS: [&str; 12] = [
    "analyze", "and", "as", "copy", "exists", "lock", "on", "only", "or", "using", "vacuum",
    "where",
];

/// How many bytes of the line are read on either side of the word.
const REACH: usize = 300;

/// A word in a string that opens on its line.
pub struct Quoted<'a> {
    /// The line up to the opening quote.
    code: &'a str,
    /// What the string has before the word, and after it.
    before: &'a str,
    after: &'a str,
    /// The line after the closing quote.
    rest: &'a str,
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
        let (after, rest) = rest.split_once(quote)?;
        // A hole in a template holds code.
        (before.rfind('{') <= before.rfind('}')).then_some(Quoted { code, before, after, rest })
    }

    /// As in `t("users.title")`, `render("users")` and `` `json:"users"` ``, whatever the word is.
    pub fn is_other_name(&self) -> bool {
        let tag = self.before.rsplit_once(":\"").filter(|(_, value)| !value.contains('"'));
        let is_key = self.before.ends_with('.') || self.after.starts_with('.');
        let takes_name = |(callee, arguments): (&str, &str)| {
            let (callee, is_first) = (last_word(callee), !arguments.contains(','));
            (NAMING_FUNCTIONS.contains(&callee) || callee.ends_with("Mapping"))
                && (is_first || callee == "Ts")
                || SHORT_TRANSLATORS.contains(&callee) && is_key
        };
        let call = self.code.rsplit_once('(').filter(|(_, arguments)| !arguments.contains(')'));
        tag.is_some_and(|(key, _)| FORMAT_TAGS.contains(&last_word(key)))
            || call.is_some_and(takes_name)
    }

    /// As in `"/api/users"`, `"users.csv"` and `"could not fetch users"`.
    pub fn is_part_of_text(&self) -> bool {
        let is_route = self.before.starts_with('/') || self.before.contains("://");
        let is_file = self.after.strip_prefix('.').is_some_and(|it| FILE_EXTENSIONS.contains(&it));
        is_route && !self.before.contains(' ') && !self.is_near_store()
            || is_file
            || self.is_in_sentence()
    }

    /// As in `"users:manage"` and `"get-users"`. A key in a store mostly goes on with an id.
    pub fn is_label(&self) -> bool {
        let Quoted { before, after, rest, .. } = *self;
        // In Go's tags, the value has quotes of its own.
        let (before, after) = (before.rsplit('"').next(), after.split('"').next());
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        let is_fixed = |c: char| c.is_alphabetic() || matches!(c, '_' | ':' | '-');
        (before.ends_with('-') || after.starts_with([':', '-']))
            && before.chars().chain(after.chars()).all(is_fixed)
            && !after.ends_with([':', '-'])
            && !rest.trim_start().starts_with(['+', '.'])
            && !self.is_near_store()
    }

    fn is_near_store(&self) -> bool {
        let mut names = text::words(self.code).map(|(_, name)| name.to_snake_case());
        names.any(|name| name.split('_').any(|it| STORE_WORDS.contains(&it)))
    }

    fn is_in_sentence(&self) -> bool {
        let Quoted { before, after, .. } = *self;
        let others = [before, after].into_iter().flat_map(text::words);
        let others = Vec::from_iter(others.map(|(_, word)| word.to_ascii_lowercase()));
        let has_any = |words: &[&str]| others.iter().any(|it| words.contains(&&**it));
        let has_sql = has_any(&CLAUSE_WORDS) || others.iter().any(|it| sql::is_keyword(it));
        let has_code = before.contains(['(', ',', ';', '=']) || after.starts_with(['(', ',']);
        let has_column = after.strip_prefix('.').is_some_and(|it| it.starts_with(is_word));
        // Query builders take `"users u"`.
        let is_spaced = before.ends_with(' ')
            || after.starts_with(": ")
            || after.starts_with(' ') && others.len() > 1;
        let is_message =
            has_any(&MESSAGE_WORDS) && [before, after].iter().any(|it| it.contains(' '));
        !has_column && !self.is_surely_sql() && (is_message || is_spaced && !has_sql && !has_code)
    }

    fn is_surely_sql(&self) -> bool {
        let mut words = [self.before, self.after].into_iter().flat_map(text::words);
        // As in `LISTEN users`.
        let last = last_word(self.before.trim_end());
        last.len() > 3 && !last.contains(char::is_lowercase)
            || self.after.to_ascii_lowercase().contains(" where ")
            || words.any(|(_, it)| sql::is_keyword(it) && !it.contains(char::is_lowercase))
    }
}
