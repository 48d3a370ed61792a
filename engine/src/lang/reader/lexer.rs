//! Splits text into tokens. The languages differ only in their literals and comments.
//!
//! Rust is lexed here too, since a release of rustc's own lexer builds only with a compiler of the
//! same Unicode version.

use std::ops::Range;

use logos::Logos;
use memchr::{memchr2, memmem};

use super::{Quotes, kind};
use crate::text::line_end;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Rust,
    Go,
    Java,
    Kotlin,
    C,
    Dart,
    Php,
    CSharp,
}

#[derive(Logos, Clone, Copy)]
#[logos(utf8 = false, skip br"[ \t\r\n\x0b\x0c]+")]
pub(super) enum Start {
    /// Outside literals and comments, whatever is not ASCII is part of a name.
    #[regex(br"(?-u)[A-Za-z_\x80-\xff][A-Za-z0-9_\x80-\xff]*")]
    Word,
    #[regex(br"[0-9][A-Za-z0-9_]*")]
    Number,
    #[token(b"//")]
    LineComment,
    #[token(b"/*")]
    BlockComment,
    #[token(b"::", |_| kind::PATH)]
    #[token(b":=", |_| kind::DEFINE)]
    #[token(b"->", |_| kind::ARROW)]
    #[token(b"=>", |_| kind::ARROW)]
    #[token(b"..", |_| kind::DOTS)]
    #[token(b"...", |_| kind::DOTS)]
    #[regex(br"[!-/:-@\[-^`{-~]", |lexer| lexer.slice()[0])]
    Mark(u8),
}

pub struct Lexer<'a> {
    inner: logos::Lexer<'a, Start>,
    pub(super) text: &'a [u8],
    pub(super) dialect: Dialect,
    pub(super) quotes: Quotes<'a>,
    /// Where the first literal or comment that never ends begins.
    pub unterminated: Option<usize>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        let text = text.as_bytes();
        let mut lexer = Lexer {
            inner: Start::lexer(text),
            text,
            dialect,
            quotes: Quotes::default(),
            unterminated: None,
        };
        if text.starts_with("\u{feff}".as_bytes()) {
            lexer.inner.bump(3);
        } else if text.starts_with(b"#!/") {
            lexer.inner.bump(line_end(lexer.text, 0));
        }
        lexer
    }

    /// The text of the page before a PHP file's first tag, as a token.
    pub fn page(&mut self) -> (u8, Range<usize>) {
        let start = self.inner.span().end;
        self.inner.bump(self.page_end(start) - start);
        (b';', 0..self.inner.span().end)
    }

    /// An unterminated literal ends with its line. From then on every literal must end on its own
    /// line, so that the rest of the text is not searched again and again.
    pub(super) fn literal(
        &mut self,
        from: usize,
        closer: &[u8],
        escapes: bool,
        spans_lines: bool,
    ) -> usize {
        let stop = if spans_lines && self.unterminated.is_none() { closer[0] } else { b'\n' };
        let escape = if escapes { b'\\' } else { closer[0] };
        let mut at = from;
        while let Some(rest) = self.text.get(at..)
            && let Some(length) = memchr::memchr3(closer[0], escape, stop, rest)
        {
            at += length;
            match self.text[at] {
                b'\n' => break,
                b'\\' => at += 2,
                _ if self.text[at..].starts_with(closer) => return at + closer.len(),
                _ => at += 1,
            }
        }
        self.unterminated.get_or_insert(from - 1);
        let is_line_end = self.text.get(at) == Some(&b'\n');
        if is_line_end { at } else { line_end(self.text, from) }
    }

    pub(super) fn block_comment(&mut self, from: usize) -> usize {
        let end = match self.dialect {
            Dialect::Rust | Dialect::Kotlin | Dialect::Dart => self.nested_comment(from),
            _ => memmem::find(&self.text[from..], b"*/").map(|length| from + length + 2),
        };
        end.unwrap_or_else(|| {
            self.unterminated.get_or_insert(from);
            self.text.len()
        })
    }

    fn nested_comment(&self, mut at: usize) -> Option<usize> {
        let mut depth = 1;
        while depth > 0 {
            at += memchr2(b'/', b'*', &self.text[at..])?;
            (depth, at) = match self.text.get(at..at + 2)? {
                b"/*" => (depth + 1, at + 2),
                b"*/" => (depth - 1, at + 2),
                _ => (depth, at + 1),
            };
        }
        Some(at)
    }

    /// What follows Rust's `r`, `br` or `cr`: a raw string, a raw name or nothing special.
    fn raw(&mut self, from: usize) -> (u8, usize) {
        let hashes = self.text[from..].iter().take_while(|byte| **byte == b'#').count();
        match self.text.get(from + hashes) {
            Some(b'"') => {
                let closer = [b"\"", &self.text[from..from + hashes]].concat();
                (kind::STRING, self.literal(from + hashes + 1, &closer, false, true))
            }
            _ if hashes == 1 => (kind::WORD, self.word_end(from + 1)),
            _ => (kind::WORD, from),
        }
    }

    pub(super) fn word_end(&self, from: usize) -> usize {
        let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..);
        from + self.text[from..].iter().take_while(is_letter).count()
    }

    fn apostrophe(&mut self, from: usize) -> usize {
        let end = self.word_end(from);
        let is_lifetime =
            self.dialect == Dialect::Rust && end > from && self.text.get(end) != Some(&b'\'');
        if is_lifetime { end } else { self.literal(from, b"'", true, false) }
    }

    /// Java's names may hold `$`.
    pub(super) fn java_word_end(&self, mut end: usize) -> usize {
        while self.text.get(end) == Some(&b'$') {
            end = self.word_end(end + 1);
        }
        end
    }
}

impl Iterator for Lexer<'_> {
    type Item = (u8, Range<usize>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        use Dialect::{Go, Java, Rust};
        let first = self.inner.next()?.unwrap_or(Start::Mark(kind::STRAY));
        let Range { start, end: from } = self.inner.span();
        if !matches!(self.dialect, Rust | Go | Java) {
            let (kind, end) = self.finish(first, start..from);
            self.inner.bump(end - from);
            // Kotlin's backticks are no part of a name.
            let is_quoted = kind == kind::WORD && matches!(self.text[start..end], [b'`', .., b'`']);
            return Some((kind, if is_quoted { start + 1..end - 1 } else { start..end }));
        }
        let (kind, end) = match (first, self.dialect) {
            (Start::Word, Rust) if matches!(self.inner.slice(), b"r" | b"br" | b"cr") => {
                self.raw(from)
            }
            (Start::Word, Java) => (kind::WORD, self.java_word_end(from)),
            (Start::Mark(b'$'), Java) => (kind::WORD, self.java_word_end(start)),
            (Start::Word, _) => (kind::WORD, from),
            (Start::Number, _) => (kind::LITERAL, from),
            (Start::LineComment, _) => (kind::COMMENT, line_end(self.text, from)),
            (Start::BlockComment, _) => (kind::COMMENT, self.block_comment(from)),
            (Start::Mark(b'"'), Java) if self.text[from..].starts_with(b"\"\"") => {
                (kind::STRING, self.literal(from + 2, b"\"\"\"", true, true))
            }
            (Start::Mark(b'"'), dialect) => {
                (kind::STRING, self.literal(from, b"\"", true, dialect == Rust))
            }
            (Start::Mark(b'`'), Go) => (kind::STRING, self.literal(from, b"`", false, true)),
            (Start::Mark(b'\''), _) => (kind::LITERAL, self.apostrophe(from)),
            (Start::Mark(kind), _) => (kind, from),
        };
        self.inner.bump(end - from);
        Some((kind, start..end))
    }
}
