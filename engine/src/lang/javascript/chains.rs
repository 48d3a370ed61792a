//! Finds what nests without brackets (`!!!…`, `a => a => …`, `else if …`) before the parser
//! recurses into it.

use std::ops::Range;

use itertools::Itertools;
use memchr::{memchr_iter, memchr2_iter, memchr3_iter};

use super::scan::Scan;
use super::tokens::{self, is_word, word_at};
use crate::lang::MAX_NESTING;

/// The most tokens that may be waiting for the end of their expression or statement.
const MAX_LINKS: usize = 16_000;

/// The count of waiting tokens within one pair of brackets, those of the outer pairs included.
#[derive(Clone, Copy, Default)]
struct Level {
    /// The count at the start of a statement.
    base: usize,
    /// The count after a comma.
    floor: usize,
    peak: usize,
    links: usize,
    /// Open `<`, which a comma does not end.
    angles: usize,
    is_head: bool,
}

impl Level {
    fn at(base: usize, is_head: bool) -> Level {
        Level { base, floor: base, peak: base, links: base, angles: 0, is_head }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum After {
    Operator,
    /// A keyword such as `if`.
    Head,
    Operand,
    /// `;`, `}`, or an operand and a line break: a word may start a new statement here.
    End,
}

/// Whether the text could pass neither this limit nor that on brackets, however it is read.
pub fn is_too_short_to_nest(text: &[u8]) -> bool {
    let openers =
        || memchr3_iter(b'(', b'[', b'{', text).count() + memchr2_iter(b'<', b'`', text).count();
    text.len() <= MAX_NESTING || text.len() <= MAX_LINKS && openers() <= MAX_NESTING
}

/// Where a chain in `range` grows too long.
pub fn too_long_at(text: &[u8], range: Range<usize>, scan: &Scan) -> Option<usize> {
    // No chain goes on into a declaration that follows a finished statement.
    let first = scan.declarations.partition_point(|(at, _)| *at <= range.start);
    let inside = scan.declarations[first..].iter().take_while(|(at, _)| *at < range.end);
    let cuts = inside.filter(|(at, is_top)| {
        let end = scan.previous_token_end(text, *at);
        *is_top && !scan.is_doubtful && matches!(text[..end], [.., b';' | b'}'])
    });
    let bounds = [range.start].into_iter().chain(cuts.map(|(at, _)| *at)).chain([range.end]);
    bounds.tuple_windows().find_map(|(start, end)| too_long_within(text, start..end, scan))
}

fn too_long_within(text: &[u8], range: Range<usize>, scan: &Scan) -> Option<usize> {
    // Each token takes at least one byte, so a short range cannot pass the limit.
    if range.len() <= MAX_LINKS && memchr_iter(b'<', &text[range.clone()]).count() <= MAX_NESTING {
        return None;
    }
    let mut literals = scan.literals_from(range.start).iter().peekable();
    let (mut outer, mut level) = (Vec::new(), Level::default());
    let (mut at, mut after) = (range.start, After::End);
    while at < range.end {
        if let Some(literal) = literals.next_if(|literal| literal.range.start <= at) {
            if !literal.is_comment && !literal.range.is_empty() {
                after = After::Operand;
            }
            at = at.max(literal.range.end);
            continue;
        }
        let (byte, word) = (text[at], word_at(text, at));
        if byte.is_ascii_whitespace() {
            if byte == b'\n' && after == After::Operand {
                after = After::End;
            }
            at += 1;
            continue;
        }
        level.peak = level.peak.max(level.links);
        // Braces that follow each other, as in a template, are siblings.
        level.links += usize::from(!matches!(byte, b'{' | b'}'));
        let previous = std::mem::replace(&mut after, After::Operator);
        match byte {
            _ if word == b"else" => (level.floor, level.links) = (level.peak + 1, level.peak + 1),
            _ if is_word(byte) => {
                if previous == After::End && !is_infix(word) {
                    level = Level::at(level.base, level.is_head);
                }
                if tokens::leads_head(word) {
                    after = After::Head;
                } else if tokens::leads_expression(word) == Some(false) && !is_prefix(word) {
                    after = After::Operand;
                }
            }
            b'(' | b'[' | b'{' => {
                outer.push(level);
                level = Level::at(level.links, previous == After::Head);
            }
            b')' | b']' | b'}' => {
                after = match byte {
                    b'}' => After::End,
                    _ if level.is_head => After::Operator,
                    _ => After::Operand,
                };
                level = outer.pop().unwrap_or(level);
            }
            b';' => (level.links, level.angles, after) = (level.floor, 0, After::End),
            b',' => level.links = level.floor,
            b'<' if text.get(at + 1) != Some(&b'=') && !is_shift(text, at) => {
                (level.angles, level.floor) = (level.angles + 1, level.links);
            }
            b'>' if level.angles > 0 && !text[..at].ends_with(b"=") => {
                level.angles -= 1;
                if level.angles == 0 {
                    level.floor = level.base.max(level.floor.saturating_sub(MAX_NESTING));
                }
                // An element is a sibling of those before it, however many they are.
                if text[..at].ends_with(b"/") || closes_element(text, at) {
                    level.links = level.floor;
                }
            }
            _ => {}
        }
        if level.links > MAX_LINKS || level.angles > MAX_NESTING {
            return Some(at);
        }
        at += word.len().max(1);
    }
    None
}

fn is_shift(text: &[u8], at: usize) -> bool {
    text[at..].starts_with(b"<<") || text[..at].ends_with(b"<")
}

fn closes_element(text: &[u8], end: usize) -> bool {
    let name = text[..end].iter().rev().take_while(|byte| is_word(**byte) || **byte == b'.');
    text[..end - name.count()].ends_with(b"</")
}

fn is_infix(word: &[u8]) -> bool {
    matches!(
        word,
        b"in"
            | b"instanceof"
            | b"as"
            | b"satisfies"
            | b"extends"
            | b"catch"
            | b"finally"
            | b"while"
    )
}

fn is_prefix(word: &[u8]) -> bool {
    is_infix(word) || matches!(word, b"keyof" | b"readonly" | b"unique" | b"infer" | b"class")
}
