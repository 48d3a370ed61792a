//! Skipping strings. The fields of an f-string are code, and may hold strings of their own.

use super::{Open, Scanner, first_word};

const UNTERMINATED: &str = "a string is never closed";

#[derive(Clone, Copy)]
pub struct Quote {
    byte: u8,
    is_triple: bool,
    is_raw: bool,
}

fn is_prefix(word: &str) -> bool {
    let prefixes = ["f", "r", "b", "u", "t", "rb", "br", "rf", "fr", "rt", "tr"];
    prefixes.iter().any(|prefix| word.eq_ignore_ascii_case(prefix))
}

impl Scanner<'_> {
    /// Skips the string whose first quote is at `opening`.
    pub(super) fn string(&mut self, opening: usize) {
        let start = Some(self.word_start(opening))
            .filter(|start| *start < opening && is_prefix(&self.text[*start..opening]));
        let start = start.unwrap_or(opening);
        self.quoted(start, opening);
        self.mark_skipped(start);
    }

    /// Skips a string whose prefix, such as `rb`, starts at `start`.
    fn quoted(&mut self, start: usize, opening: usize) {
        let (prefix, byte) = (&self.bytes[start..opening], self.bytes[opening]);
        let has = |letter: u8| prefix.iter().any(|found| found.to_ascii_lowercase() == letter);
        let is_triple = self.bytes[self.at..].starts_with(&[byte, byte]);
        self.at += if is_triple { 2 } else { 0 };
        let quote = Quote { byte, is_triple, is_raw: has(b'r') };
        if has(b'f') || has(b't') {
            return self.template_text(start, quote);
        }
        loop {
            let rest = &self.bytes[self.at..];
            let next = if is_triple {
                memchr::memchr2(byte, b'\\', rest)
            } else {
                rest.iter().position(|&b| b == byte || matches!(b, b'\\' | b'\n' | b'\r'))
            };
            self.at += next.unwrap_or(rest.len());
            if self.peek() == b'\\' {
                self.escape();
            } else if self.peek() != byte {
                return self.unterminated(start);
            } else if self.closes(quote) {
                break;
            }
        }
        if self.open.is_empty() && self.is_docstring(start) {
            self.found.inert.push(start..self.at);
        }
    }

    /// Resumes the f-string that began at `start`, after a field or at its format specifier.
    pub(super) fn template(&mut self, start: usize, quote: Quote) {
        let from = self.at;
        self.template_text(start, quote);
        self.mark_skipped(from);
    }

    /// Skips the text of an f-string, up to its end or its next field.
    fn template_text(&mut self, start: usize, quote: Quote) {
        while let Some(&byte) = self.bytes.get(self.at) {
            let in_format = || matches!(self.open.last(), Some((_, Open::Format)));
            let rest = &self.bytes[self.at + 1..];
            match byte {
                b'\\' if matches!(rest.first(), Some(b'{' | b'}')) => self.at += 1,
                b'\\' if !quote.is_raw && rest.starts_with(b"N{") => self.at += 3,
                b'\\' => self.escape(),
                b'{' if rest.first() == Some(&b'{') && !in_format() => self.at += 2,
                b'{' => {
                    self.at += 1;
                    return self.push(start, Open::Field(quote));
                }
                b'}' if in_format() => {
                    self.at += 1;
                    self.open.pop();
                }
                b'\n' | b'\r' if !quote.is_triple => break,
                _ if byte == quote.byte => {
                    let is_cut_short = in_format();
                    if self.closes(quote) {
                        if is_cut_short {
                            break;
                        }
                        return;
                    }
                }
                _ => self.at += 1,
            }
        }
        self.unterminated(start);
    }

    fn escape(&mut self) {
        let is_crlf = self.bytes[self.at + 1..].starts_with(b"\r\n");
        self.at = self.bytes.len().min(self.at + if is_crlf { 3 } else { 2 });
    }

    /// Steps over the quote here, or all three if they end the string.
    fn closes(&mut self, quote: Quote) -> bool {
        let is_end = !quote.is_triple || self.bytes[self.at..].starts_with(&[quote.byte; 3]);
        self.at += if is_end && quote.is_triple { 3 } else { 1 };
        is_end
    }

    fn unterminated(&mut self, start: usize) {
        self.fault(start, UNTERMINATED);
        self.open.clear();
    }

    /// Whether the string from `start` to here is a statement of its own.
    fn is_docstring(&self, start: usize) -> bool {
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t');
        let after = self.bytes[self.at..].iter().find(|byte| !is_blank(byte));
        matches!(after, None | Some(b'\n' | b'\r' | b'#'))
            && self.bytes[self.line.statement..start].iter().all(|byte| is_blank(&byte))
            && (self.line.statement == self.line.start
                || matches!(first_word(&self.text[self.line.start..]), "def" | "class" | "async"))
    }
}
