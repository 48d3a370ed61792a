//! The literals, comments and directives of Kotlin, C, Dart, PHP and C#.

use std::ops::Range;

use memchr::{memchr, memmem};

use super::kind::{COMMENT, DIRECTIVE, LITERAL, STRING, WORD};
use super::lexer::{Dialect, Lexer, Start};
use super::quotes::Quote;
use crate::text::line_end;

impl<'a> Lexer<'a> {
    /// The token that starts with `first`, which spans `bytes`: its kind and its end.
    pub(super) fn finish(&mut self, first: Start, bytes: Range<usize>) -> (u8, usize) {
        if let Start::Mark(mark) = first
            && let Some(end) = self.quotes.pass(self.text, mark, bytes.end)
        {
            return (STRING, end);
        }
        let special = match self.dialect {
            Dialect::Kotlin => self.kotlin(first, bytes.end),
            Dialect::C => self.c(first, bytes.clone()),
            Dialect::Dart => self.dart(first, bytes.clone()),
            Dialect::Php => self.php(first, bytes.clone()),
            _ => self.csharp(first, bytes.clone()),
        };
        let from = bytes.end;
        special.unwrap_or_else(|| match first {
            Start::Word => (WORD, from),
            Start::Number => (LITERAL, from),
            Start::LineComment => (COMMENT, line_end(self.text, from)),
            Start::BlockComment => (COMMENT, self.block_comment(from)),
            Start::Mark(b'"') => self.string(from, Quote::plain(b"\"", b"")),
            Start::Mark(b'\'') => (LITERAL, self.string(from, Quote::plain(b"'", b"")).1),
            Start::Mark(kind) => (kind, from),
        })
    }

    fn string(&mut self, from: usize, quote: Quote<'a>) -> (u8, usize) {
        (STRING, self.quotes.read(self.text, from, quote))
    }

    fn run_of(&self, from: usize, byte: u8) -> usize {
        self.text[from..].iter().take_while(|it| **it == byte).count()
    }

    fn kotlin(&mut self, first: Start, from: usize) -> Option<(u8, usize)> {
        // After `$$`, one dollar sign opens no hole.
        let hole: &[u8] = if self.text[..from].ends_with(b"$$\"") { b"$${" } else { b"${" };
        Some(match first {
            Start::Mark(b'"') if self.text[from..].starts_with(b"\"\"") => {
                self.string(from + 2, Quote::plain(b"\"\"\"", hole).long().raw())
            }
            Start::Mark(b'"') => self.string(from, Quote::plain(b"\"", hole)),
            Start::Mark(b'`') => (WORD, self.string(from, Quote::plain(b"`", b"").raw()).1),
            _ => return None,
        })
    }

    fn dart(&mut self, first: Start, bytes: Range<usize>) -> Option<(u8, usize)> {
        let is_raw = &self.text[bytes.clone()] == b"r";
        let at = if is_raw { bytes.end } else { bytes.start };
        match (self.text.get(at), first) {
            (Some(&mark @ (b'"' | b'\'')), _) => {
                let is_long = self.text[at..].starts_with(&[mark; 3]);
                let closer = &self.text[at..at + if is_long { 3 } else { 1 }];
                let quote = if is_raw {
                    Quote::plain(closer, b"").raw()
                } else {
                    Quote::plain(closer, b"${")
                };
                Some(self.string(at + closer.len(), Quote { spans_lines: is_long, ..quote }))
            }
            (_, Start::Word) => Some((WORD, self.java_word_end(bytes.end))),
            (_, Start::Mark(b'$')) => Some((WORD, self.java_word_end(bytes.start))),
            _ => None,
        }
    }

    fn c(&mut self, first: Start, Range { start, end: from }: Range<usize>) -> Option<(u8, usize)> {
        let text = self.text;
        Some(match first {
            Start::Mark(b'#') => (DIRECTIVE, self.directive_end(from)),
            Start::Word if matches!(&text[start..from], b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => {
                let label = text[from..].strip_prefix(b"\"")?;
                let label = &label[..memchr(b'(', &label[..label.len().min(17)])?];
                let closer = [b")", label, b"\""].concat();
                (STRING, self.literal(from + label.len() + 2, &closer, false, true))
            }
            // A number may have separators. In text that is never compiled, a quote may stay open.
            Start::Number if text.get(from) == Some(&b'\'') => {
                let is_digit = |it: &&u8| it.is_ascii_alphanumeric() || **it == b'\'';
                (LITERAL, from + text[from..].iter().take_while(is_digit).count())
            }
            _ => return None,
        })
    }

    /// A directive runs to the end of its line, past those that end in a backslash, or to a comment.
    fn directive_end(&self, mut at: usize) -> usize {
        let (text, mut is_quoted) = (self.text, false);
        while at < text.len() {
            match text[at..] {
                [b'\\', b'\r', b'\n', ..] => at += 2,
                [b'\\', b'\n' | b'"' | b'\\', ..] | [b'\'', b'"', b'\'', ..] => at += 1,
                [b'\n', ..] => break,
                [b'"', ..] => is_quoted = !is_quoted,
                [b'/', b'/' | b'*', ..] if !is_quoted => break,
                _ => {}
            }
            at += 1;
        }
        at
    }

    fn php(
        &mut self,
        first: Start,
        Range { start, end: from }: Range<usize>,
    ) -> Option<(u8, usize)> {
        let (text, rest) = (self.text, &self.text[from..]);
        Some(match first {
            Start::Word | Start::Mark(b'\\') => {
                let mut end = self.word_end(from);
                while text.get(end) == Some(&b'\\') {
                    end = self.word_end(end + 1);
                }
                (WORD, end)
            }
            Start::Mark(b'$') => (LITERAL, self.word_end(from)),
            Start::Mark(b'#') if rest.starts_with(b"[") => return None,
            Start::Mark(b'#') | Start::LineComment => {
                let mut pairs = rest.windows(2);
                let length = pairs.position(|it| it[0] == b'\n' || it == b"?>");
                (COMMENT, length.map_or(text.len(), |length| from + length))
            }
            Start::Mark(b'?') if rest.starts_with(b">") => (b';', self.page_end(from)),
            Start::Mark(b'"' | b'`') => {
                self.string(from, Quote::plain(&text[start..from], b"{$").long())
            }
            Start::Mark(b'\'') => self.string(from, Quote::plain(b"'", b"").long()),
            Start::Mark(b'<') if rest.starts_with(b"<<") => {
                let lead = rest[2..].iter().take_while(|it| b" '\"".contains(it)).count();
                let label = &text[from + 2 + lead..self.word_end(from + 2 + lead)];
                (STRING, self.php_heredoc_end(from, Some(label).filter(|it| !it.is_empty())?))
            }
            _ => return None,
        })
    }

    /// Where the PHP goes on, after text of the page.
    pub(super) fn page_end(&self, from: usize) -> usize {
        let after_tag = |at: usize| match &self.text[from + at + 2..] {
            rest if rest.get(..3).is_some_and(|it| it.eq_ignore_ascii_case(b"php")) => {
                Some(from + at + 5)
            }
            [b'=' | b' ' | b'\t' | b'\r' | b'\n', ..] => Some(from + at + 3),
            _ => None,
        };
        memmem::find_iter(&self.text[from..], "<?").find_map(after_tag).unwrap_or(self.text.len())
    }

    fn php_heredoc_end(&mut self, from: usize, label: &[u8]) -> usize {
        let mut line_starts =
            memchr::memchr_iter(b'\n', &self.text[from..]).map(|it| from + it + 1);
        let end = line_starts.find_map(|start| {
            let indent = self.text[start..].iter().take_while(|it| matches!(it, b' ' | b'\t'));
            let word = start + indent.count();
            Some(self.word_end(word)).filter(|end| self.text[word..*end] == *label)
        });
        end.unwrap_or_else(|| {
            self.unterminated.get_or_insert(from);
            self.text.len()
        })
    }

    fn csharp(
        &mut self,
        first: Start,
        Range { start, end: from }: Range<usize>,
    ) -> Option<(u8, usize)> {
        let text = self.text;
        Some(match first {
            // The label of a region is prose.
            Start::Mark(b'#')
                if text[from..].starts_with(b"region")
                    || text[from..].starts_with(b"endregion") =>
            {
                (COMMENT, line_end(text, from))
            }
            Start::Mark(b'#') => (DIRECTIVE, line_end(text, from)),
            // What follows is a format, as in `{day:HH'h'}`.
            Start::Mark(b':') if self.quotes.is_at_top_of_hole() => {
                (LITERAL, memchr(b'}', &text[from..]).map_or(text.len(), |length| from + length))
            }
            Start::Mark(b'@' | b'$' | b'"') => {
                let prefix =
                    text[start..].iter().take(8).take_while(|it| b"@$".contains(it)).count();
                let (prefix, at) = (&text[start..start + prefix], start + prefix);
                let hole: &[u8] = if prefix.contains(&b'$') { b"{" } else { b"" };
                let quote = Quote::plain(b"\"", hole);
                match self.run_of(at, b'"') {
                    0 => (WORD, self.word_end(from)),
                    _ if prefix.contains(&b'@') => {
                        self.string(at + 1, Quote { is_doubled: true, ..quote.long().raw() })
                    }
                    1 | 2 => self.string(at + 1, quote),
                    run => {
                        let closer = &text[at..at + run.min(64)];
                        // As many braces as there are dollar signs open a hole.
                        let hole = &b"{{{{{{{{"[..prefix.len()];
                        self.string(at + run, Quote::plain(closer, hole).long().raw())
                    }
                }
            }
            _ => return None,
        })
    }
}
