//! Where names start and end.

use std::ops::Range;

use wide::u8x16;

use super::Scan;
use crate::text::stops::{ascii_words, for_each_run, within};

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..)
}

#[inline(always)]
fn are_words(bytes: u8x16) -> u8x16 {
    ascii_words(bytes) | within(bytes, 0x80, 0xff)
}

/// Tests sixteen bytes at once, since the end of a word is too irregular for a branch to predict.
#[inline(always)]
fn word_length(text: &[u8]) -> usize {
    let start = text.first_chunk().map(|bytes| are_words(u8x16::from_array(*bytes)).to_bitmask());
    let length = start.map_or(0, |start| start.trailing_ones() as usize);
    length + text[length..].iter().take_while(|byte| is_word(**byte)).count()
}

/// The name or keyword that `text` starts with.
pub fn first_word(text: &str) -> &str {
    &text[..word_length(text.as_bytes())]
}

impl Scan {
    /// Visits each word of the code, unless it is being imported.
    #[inline(always)]
    pub fn for_each_word(&self, text: &str, mut visit: impl FnMut(Range<usize>)) {
        let skipped = self.skipped.iter().map(|it| it.start as usize..it.end as usize);
        let mut start = 0;
        for gap in skipped.chain(std::iter::once(text.len()..text.len())) {
            for_each_run(text.as_bytes(), start..gap.start, are_words, &mut visit);
            start = start.max(gap.end);
        }
    }
}
