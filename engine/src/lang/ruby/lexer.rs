//! Splits Ruby into tokens. A line's end is a `;`, a label such as `a:` is one token, and variables
//! with a sigil, symbols and numbers are literals.

use std::collections::VecDeque;
use std::ops::Range;

use memchr::memmem;

use crate::lang::reader::kind::{ARROW, COMMENT, DEFINE, DOTS, LITERAL, PATH, STRING, WORD};
use crate::lang::reader::{Quote, Quotes};
use crate::text::line_end;

/// The kind of a word with a colon right after it, which the token includes.
pub const LABEL: u8 = DEFINE;

const HOLE: &[u8] = b"#{";

/// What the last token says of the next: is a `/` a division, or the start of a pattern?
#[derive(Clone, Copy, PartialEq)]
enum After {
    Operator,
    Value,
    /// It may be a variable, or a method that takes arguments without brackets.
    Name,
    /// A dot or `def`, after which an operator or a keyword is a method's name.
    Dot,
}

pub struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
    after: After,
    pub quotes: Quotes<'a>,
    /// Those whose text starts on the next line.
    heredocs: VecDeque<Quote<'a>>,
}

/// Whether a value must follow this keyword.
pub fn leads_value(word: &[u8]) -> bool {
    matches!(
        word,
        b"and"
            | b"begin"
            | b"case"
            | b"do"
            | b"else"
            | b"elsif"
            | b"ensure"
            | b"if"
            | b"in"
            | b"not"
            | b"or"
            | b"then"
            | b"unless"
            | b"until"
            | b"when"
            | b"while"
    )
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..)
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        let (quotes, heredocs) = Default::default();
        Lexer { text: text.as_bytes(), at, after: After::Operator, quotes, heredocs }
    }

    fn word_end(&self, from: usize) -> usize {
        from + self.text[from..].iter().take_while(|it| is_letter(**it)).count()
    }

    /// Past a `?` or a `!` that belongs to the name.
    fn name_end(&self, from: usize) -> usize {
        let end = self.word_end(from);
        let is_part = match self.text[end..] {
            [b'?' | b'!', b'=', b'=' | b'~' | b'>', ..] => true,
            [b'?' | b'!', b'=', ..] => false,
            [b'?' | b'!', ..] => true,
            _ => false,
        };
        end + usize::from(is_part)
    }

    fn string(&mut self, from: usize, quote: Quote<'a>) -> (u8, usize) {
        (STRING, self.quotes.read(self.text, from, quote.long()))
    }

    /// `%w(a b)` and the like. `from` is after the `%`.
    fn percent(&mut self, from: usize) -> Option<(u8, usize)> {
        let letter = self.text.get(from).filter(|it| b"qQwWiIrsx".contains(it));
        let at = from + usize::from(letter.is_some());
        let opener = *self.text.get(at).filter(|it| it.is_ascii_punctuation())?;
        let pair = [b"()", b"[]", b"{}", b"<>"].into_iter().find(|pair| pair[0] == opener);
        let closer = pair.map_or(&self.text[at..=at], |pair| &pair[1..]);
        let hole = if letter.is_some_and(|it| b"qwis".contains(it)) { b"" } else { HOLE };
        let nested = (pair.map_or(0, |pair| pair[0]), 0);
        Some(self.string(at + 1, Quote { nested, ..Quote::plain(closer, hole) }))
    }

    /// `from` is after the `<<`.
    fn heredoc(&mut self, from: usize) -> Option<(u8, usize)> {
        let text = self.text;
        let at = from + usize::from(matches!(text.get(from), Some(b'~' | b'-')));
        let (label, end) = match *text.get(at)? {
            quote @ (b'"' | b'\'' | b'`') => {
                let length = text[at + 1..].iter().take(128).position(|it| *it == quote)?;
                (&text[at + 1..at + 1 + length], at + length + 2)
            }
            first
                if first.is_ascii_uppercase()
                    || first == b'_'
                    || at > from && first.is_ascii_lowercase() =>
            {
                (&text[at..self.word_end(at)], self.word_end(at))
            }
            _ => return None,
        };
        let quote = if text[at] == b'\'' {
            Quote::plain(label, b"").raw()
        } else {
            Quote::plain(label, HOLE)
        };
        self.heredocs.push_back(Quote { is_heredoc: true, ..quote });
        Some((STRING, end))
    }

    fn token(&mut self, start: usize, is_spaced: bool) -> (u8, usize) {
        let (text, from) = (self.text, start + 1);
        let is_line_start = || start == 0 || text[start - 1] == b'\n';
        // After a name, `a /b` starts an argument, and `a / b` and `a/b` divide.
        let after = self.after;
        let starts_value = |next: usize| match after {
            After::Operator => true,
            After::Name => {
                is_spaced && !matches!(text.get(next), Some(b' ' | b'=' | b'\r' | b'\n'))
            }
            After::Value | After::Dot => false,
        };
        match text[start..] {
            [b'\n', ..] => match self.heredocs.pop_front() {
                Some(quote) => self.string(start, quote),
                None => (b';', from),
            },
            [b'#', ..] => (COMMENT, line_end(self.text, from)),
            [b'=', b'b', ..] if is_line_start() && text[start..].starts_with(b"=begin") => {
                let end = memmem::find(&text[start..], b"\n=end");
                (COMMENT, end.map_or(text.len(), |length| line_end(self.text, from + length)))
            }
            [b'_', ..] if is_line_start() && text[start..self.word_end(start)] == *b"__END__" => {
                (COMMENT, text.len())
            }
            [b'0'..=b'9', ..] | [b'@', ..] => {
                let sigils = text[start..].iter().take(2).take_while(|it| **it == b'@').count();
                (LITERAL, self.word_end(start + sigils))
            }
            [first, ..] if is_letter(first) => match (self.name_end(start), self.after) {
                (end, After::Dot) => (WORD, end),
                (end, _) if text.get(end) == Some(&b':') && text.get(end + 1) != Some(&b':') => {
                    (LABEL, end + 1)
                }
                (end, _) => (WORD, end),
            },
            [b'$', next, ..] if next.is_ascii_punctuation() && next != b'_' => (LITERAL, start + 2),
            [b'$', ..] => (LITERAL, self.word_end(from)),
            [b':', b':', ..] => (PATH, start + 2),
            [b':', next, ..] if is_letter(next) => (LITERAL, self.name_end(from)),
            [b':', b'/' | b'%' | b'`', ..] => (LITERAL, start + 2),
            [b':', b'<', b'<', ..] => (LITERAL, start + 3),
            [b'=' | b'-', b'>', ..] => (ARROW, start + 2),
            [b'.', b'.', b'.', ..] => (DOTS, start + 3),
            [b'.', b'.', ..] => (DOTS, start + 2),
            [b'\'', ..] => self.string(from, Quote::plain(b"'", b"")),
            [b'`', ..] if self.after == After::Dot => (LITERAL, from),
            [b'"' | b'`', ..] => self.string(from, Quote::plain(&text[start..from], HOLE)),
            [b'/', ..] if starts_value(from) => self.string(from, Quote::plain(b"/", HOLE)),
            [b'%', ..]
                if starts_value(from)
                    && let Some(token) = self.percent(from) =>
            {
                token
            }
            [b'<', b'<', ..] => {
                let may_open = starts_value(start + 2) || self.after == After::Value && is_spaced;
                may_open.then(|| self.heredoc(start + 2)).flatten().unwrap_or((b'<', start + 2))
            }
            [b'?', b'\\', next, ..] if starts_value(from) && next.is_ascii() => {
                (LITERAL, start + 3)
            }
            [b'?', next, ..]
                if starts_value(from)
                    && next.is_ascii_graphic()
                    && !text.get(start + 2).is_some_and(|it| is_letter(*it) && is_letter(next)) =>
            {
                (LITERAL, start + 2)
            }
            [mark, ..] => self
                .quotes
                .pass(text, mark, from)
                .map_or((mark.max(b'!'), from), |end| (STRING, end)),
            [] => (b';', start),
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = (u8, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        let (text, mut start) = (self.text, self.at);
        loop {
            start += match text[start..] {
                [] => return None,
                [b' ' | b'\t' | b'\r' | 0x0c, ..] => 1,
                [b'\\', b'\n', ..] => 2,
                [b'\\', b'\r', b'\n', ..] => 3,
                _ => break,
            };
        }
        let (kind, end) = self.token(start, start > self.at);
        let written = &text[start..end];
        self.after = match kind {
            COMMENT => self.after,
            WORD if self.after == After::Dot => After::Name,
            WORD if written == b"def" => After::Dot,
            WORD if leads_value(written) => After::Operator,
            WORD if written == b"end" || written == b"self" => After::Value,
            WORD => After::Name,
            STRING if written.ends_with(HOLE) => After::Operator,
            STRING | LITERAL | b')' | b']' | b'}' => After::Value,
            b'.' => After::Dot,
            _ => After::Operator,
        };
        self.at = end;
        Some((kind, start..end))
    }
}
