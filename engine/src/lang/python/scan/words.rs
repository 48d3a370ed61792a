//! Where names start and end.

use wide::u8x16;

use super::Scan;
use crate::text::stops::{Stops, any_of, within};

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..)
}

#[inline(always)]
fn are_words(bytes: u8x16) -> u8x16 {
    let letters = within(bytes | u8x16::splat(0x20), b'a', b'z') | within(bytes, 0x80, 0xff);
    letters | within(bytes, b'0', b'9') | any_of(bytes, *b"_")
}

/// Tests sixteen bytes at once, since the end of a word is too irregular for a branch to predict.
#[inline(always)]
pub fn word_length(text: &[u8]) -> usize {
    let start = text.first_chunk().map(|bytes| are_words(u8x16::from_array(*bytes)).to_bitmask());
    let length = start.map_or(0, |start| start.trailing_ones() as usize);
    length + text[length..].iter().take_while(|byte| is_word(**byte)).count()
}

/// The name or keyword that `text` starts with.
pub fn first_word(text: &str) -> &str {
    &text[..word_length(text.as_bytes())]
}

impl Scan {
    /// Where each name with one of `initials` starts, unless it is an attribute or is being
    /// imported.
    pub fn names(&self, text: &str, initials: &[u8]) -> impl Iterator<Item = usize> {
        let initials: Vec<u8x16> = initials.iter().copied().map(u8x16::splat).collect();
        let is_before_name = move |byte, next: u8x16| {
            let starts = initials.iter().fold(u8x16::ZERO, |starts, it| starts | next.simd_eq(*it));
            starts & !(are_words(byte) | any_of(byte, *b"."))
        };
        let (mut stops, mut at) = (Stops::default(), 0);
        let mut skipped = self.skipped.iter().peekable();
        let opens_text = !text.is_empty() && skipped.peek().is_none_or(|first| first.start > 0);
        let later = std::iter::from_fn(move || {
            loop {
                at = stops.next(text.as_bytes(), at, &is_before_name)? + 1;
                while skipped.next_if(|range| range.end as usize <= at).is_some() {}
                match skipped.peek() {
                    Some(range) if range.start as usize <= at => at = range.end as usize - 1,
                    _ => return Some(at),
                }
            }
        });
        opens_text.then_some(0).into_iter().chain(later)
    }
}
