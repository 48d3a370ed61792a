//! Lines and columns.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A range of a file. Lines and columns count from 1, columns in Unicode characters, and the end is
/// exclusive.
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl Span {
    /// Its bytes in `text`, which has no byte order mark. A place past the end of a line is that end.
    pub fn bytes_in(self, text: &str) -> Range<usize> {
        let offset = |line: u32, column: u32| {
            let before = text.split_inclusive('\n').take(line.saturating_sub(1) as usize);
            let start: usize = before.map(str::len).sum();
            let characters = text[start..].lines().next().unwrap_or_default().chars();
            start
                + characters
                    .take(column.saturating_sub(1) as usize)
                    .map(char::len_utf8)
                    .sum::<usize>()
        };
        let start = offset(self.line, self.column);
        start..offset(self.end_line, self.end_column).max(start)
    }

    /// The smallest range that holds both.
    pub fn joined(self, other: Span) -> Span {
        let (line, column) = (self.line, self.column).min((other.line, other.column));
        let (end_line, end_column) =
            (self.end_line, self.end_column).max((other.end_line, other.end_column));
        Span { line, column, end_line, end_column }
    }
}

/// A [`Span`] in twelve bytes. Its columns hold any place in a source file that is not too large.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PackedSpan {
    pub line: u32,
    /// Each has a column in its low bits, and half of the number of further lines above that.
    columns: [u32; 2],
}

const COLUMN_BITS: u32 = 22;
const MAX_COLUMN: u32 = (1 << COLUMN_BITS) - 1;
const HALF_BITS: u32 = u32::BITS - COLUMN_BITS;

impl From<Span> for PackedSpan {
    fn from(Span { line, column, end_line, end_column }: Span) -> PackedSpan {
        let lines = end_line.saturating_sub(line).min((1 << (2 * HALF_BITS)) - 1);
        let pack = |column: u32, half: u32| column.min(MAX_COLUMN) | half << COLUMN_BITS;
        PackedSpan { line, columns: [pack(column, lines), pack(end_column, lines >> HALF_BITS)] }
    }
}

impl PackedSpan {
    pub fn unpacked(self) -> Span {
        let [column, end_column] = self.columns.map(|packed| packed & MAX_COLUMN);
        let [low, high] = self.columns.map(|packed| packed >> COLUMN_BITS);
        Span {
            line: self.line,
            column,
            end_line: self.line + (low | high << HALF_BITS),
            end_column,
        }
    }
}

/// The distance between checkpoints, and so the most that a lookup out of order reads again.
const BLOCK_BYTES: usize = 1024;

/// Turns byte offsets into lines and columns. It reads the text only as far as it is asked, and
/// offsets may come in any order.
pub struct Lines<'a> {
    /// The text without its byte order mark, which takes no column.
    text: &'a [u8],
    bom_bytes: usize,
    /// The position at the end of each block that has been read.
    checkpoints: Vec<Position>,
    /// The latest lookup, from which the next one usually goes on.
    latest: (usize, Position),
}

#[derive(Clone, Copy)]
struct Position {
    line: u32,
    column: u32,
}

impl Position {
    const START: Position = Position { line: 1, column: 1 };

    fn after(mut self, mut text: &[u8]) -> Position {
        if let Some(last_break) = memchr::memrchr(b'\n', text) {
            self.line += 1 + memchr::memchr_iter(b'\n', &text[..last_break]).count() as u32;
            self.column = 1;
            text = &text[last_break + 1..];
        }
        let is_continuation = |byte: u8| byte & 0xc0 == 0x80;
        self.column += text.iter().filter(|byte| !is_continuation(**byte)).count() as u32;
        self
    }
}

impl<'a> Lines<'a> {
    pub fn new(file: &'a str) -> Self {
        let text = super::without_bom(file).as_bytes();
        let bom_bytes = file.len() - text.len();
        Lines { text, bom_bytes, checkpoints: Vec::new(), latest: (0, Position::START) }
    }

    /// The line, counted from 1, that holds the byte at `offset`.
    pub fn at(&mut self, offset: usize) -> u32 {
        self.position(offset).line
    }

    pub fn span(&mut self, bytes: Range<usize>) -> Span {
        let start = self.position(bytes.start);
        let end = self.position(bytes.end.max(bytes.start));
        Span { line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }

    /// The span of `bytes`, if that starts on the line of `anchor`. Otherwise it starts at `anchor`.
    pub fn anchored_span(&mut self, anchor: usize, bytes: Range<usize>) -> Span {
        let start = if self.at(bytes.start) == self.at(anchor) { bytes.start } else { anchor };
        self.span(start..bytes.end)
    }

    fn position(&mut self, offset: usize) -> Position {
        let offset = offset.saturating_sub(self.bom_bytes).min(self.text.len());
        let block = offset / BLOCK_BYTES;
        while self.checkpoints.len() < block {
            let end = self.advance((self.checkpoints.len() + 1) * BLOCK_BYTES);
            self.checkpoints.push(end);
        }
        self.advance(offset)
    }

    /// Reads up to `offset` from the nearest known position before it.
    fn advance(&mut self, offset: usize) -> Position {
        let known = &self.checkpoints[..self.checkpoints.len().min(offset / BLOCK_BYTES)];
        let checkpoint = (known.len() * BLOCK_BYTES, *known.last().unwrap_or(&Position::START));
        let is_latest_nearer = (checkpoint.0..=offset).contains(&self.latest.0);
        let (from, position) = if is_latest_nearer { self.latest } else { checkpoint };
        self.latest = (offset, position.after(&self.text[from..offset]));
        self.latest.1
    }
}

/// Where the line that holds `from` ends, before its newline.
pub fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &text[from..]).map_or(text.len(), |length| from + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packed_span_keeps_long_lines_and_long_imports() {
        for (end_line, end_column) in [(7, 4_000_000), (8, 1), (1_031, 80), (1_000_000, 2)] {
            let span = Span { line: 7, column: 3_999_999, end_line, end_column };
            assert_eq!(PackedSpan::from(span).unpacked(), span);
        }
    }

    #[test]
    fn lookups_in_any_order_agree_with_counting_from_the_start() {
        let mut random = fastrand::Rng::with_seed(1);
        for pieces in [&["a", "é", "😀", "\n", "\r\n"][..], &["a", "é", "😀"]] {
            let text: String = (0..3000).map(|_| *random.choice(pieces).unwrap()).collect();
            let count = |offset: usize| {
                let lines: Vec<&str> = text[..offset].split('\n').collect();
                (lines.len() as u32, lines[lines.len() - 1].chars().count() as u32 + 1)
            };
            for bom in ["", "\u{feff}"] {
                let file = [bom, &text].concat();
                let mut lines = Lines::new(&file);
                for _ in 0..300 {
                    let start = text.floor_char_boundary(random.usize(..=text.len()));
                    let end = text.floor_char_boundary(start + random.usize(..2000));
                    let span = lines.span(bom.len() + start..bom.len() + end);
                    assert_eq!((span.line, span.column), count(start));
                    assert_eq!((span.end_line, span.end_column), count(end));
                }
            }
        }
    }
}
