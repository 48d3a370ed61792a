//! Tells a use of owned data from a name of the file's own that is spelt the same. It goes by the
//! words around it, which are much alike in all languages.

use crate::text::is_word;

const DECLARING_WORDS: [&str; 6] = ["const", "let", "mut", "var", "val", "for"];
const FUNCTION_WORDS: [&str; 5] = ["def", "fn", "func", "fun", "function"];
const SQL_WORDS: [&str; 7] = ["from", "join", "into", "update", "table", "truncate", "references"];
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// One word, and the text on either side of it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub before: &'a str,
    pub after: &'a str,
}

impl<'a> Context<'a> {
    /// As a variable, a field or a parameter.
    pub fn declares(self) -> bool {
        let line = self.before.rsplit('\n').next().unwrap_or_default();
        let is_assigned =
            line.trim().is_empty() && [" = ", " := "].iter().any(|to| self.after.starts_with(to));
        let is_parameter = line.trim_end().ends_with(['(', ','])
            && line.matches('(').count() == line.matches(')').count() + 1
            && !line.contains('{')
            && line.split([' ', '\t', '(']).any(|word| FUNCTION_WORDS.contains(&word));
        let is_after_keyword = DECLARING_WORDS.contains(&self.word_before())
            && [" = ", ":", " :=", " in ", " of "].iter().any(|next| self.after.starts_with(next));
        is_assigned || is_parameter || is_after_keyword
    }

    /// Quoted, a member of something else, or a table in SQL: no variable is written so.
    pub fn is_no_variable(self) -> bool {
        let is_member = self
            .before
            .strip_suffix('.')
            .is_some_and(|object| !["self", "this", "."].iter().any(|own| object.ends_with(own)));
        is_member || self.before.ends_with(QUOTES) || self.is_in_sql()
    }

    fn is_in_sql(self) -> bool {
        let word = self.word_before();
        SQL_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known))
    }

    /// Empty unless only white space lies between.
    fn word_before(self) -> &'a str {
        let text = self.before.trim_end();
        text.rsplit(|c: char| !is_word(c)).next().unwrap_or_default()
    }
}
