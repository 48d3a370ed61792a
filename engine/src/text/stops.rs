//! Skipping to the next byte that matters to a scanner. Most do not, and to test them one by one
//! costs a wrong branch for each run.

use std::ops::Range;

use wide::u8x16;

const BLOCK: usize = 64;

/// The stops of the block that was searched last. It serves one text and one test.
#[derive(Default)]
pub struct Stops {
    end: usize,
    /// A bit for each byte of the block.
    mask: u64,
}

impl Stops {
    /// The first offset from `from` on that `test` picks. That gets sixteen bytes, and the sixteen
    /// that follow each of them. Past the end they are NUL, which it must not pick.
    #[inline(always)]
    pub fn next(
        &mut self,
        text: &[u8],
        mut from: usize,
        test: impl Fn(u8x16, u8x16) -> u8x16,
    ) -> Option<usize> {
        while from < text.len() {
            let start = from - from % BLOCK;
            if self.end != start + BLOCK {
                *self = Stops { end: start + BLOCK, mask: mask(&text[start..], &test) };
            }
            match self.mask >> (from % BLOCK) {
                0 => from = self.end,
                later => return Some(from + later.trailing_zeros() as usize),
            }
        }
        None
    }
}

/// Visits each run of the bytes that `test` picks, as far as it lies in `range`.
#[inline(always)]
pub fn for_each_run(
    text: &[u8],
    range: Range<usize>,
    test: impl Fn(u8x16) -> u8x16,
    mut visit: impl FnMut(Range<usize>),
) {
    let mut open = None;
    for block in range.clone().step_by(BLOCK) {
        let past_end = BLOCK.saturating_sub(range.end - block);
        let picked = mask(&text[block..], |bytes, _| test(bytes)) & u64::MAX >> past_end;
        let before = picked << 1 | u64::from(open.is_some());
        let (mut starts, mut ends) = (picked & !before, !picked & before);
        let take = |edges: &mut u64| {
            let at = (*edges != 0).then(|| block + edges.trailing_zeros() as usize)?;
            *edges &= *edges - 1;
            Some(at)
        };
        open = open.or_else(|| take(&mut starts));
        while let Some(start) = open
            && let Some(end) = take(&mut ends)
        {
            visit(start..end);
            open = take(&mut starts);
        }
    }
    if let Some(start) = open {
        visit(start..range.end);
    }
}

/// Picks ASCII letters, digits and `_`.
#[inline(always)]
pub fn ascii_words(bytes: u8x16) -> u8x16 {
    let letters = within(bytes | u8x16::splat(0x20), b'a', b'z');
    letters | within(bytes, b'0', b'9') | any_of(bytes, *b"_")
}

#[inline(always)]
fn mask(rest: &[u8], test: impl Fn(u8x16, u8x16) -> u8x16) -> u64 {
    let mut padded;
    let block: &[u8; BLOCK + 1] = match rest.first_chunk() {
        Some(block) => block,
        None => {
            padded = [0; BLOCK + 1];
            padded[..rest.len()].copy_from_slice(rest);
            &padded
        }
    };
    let load = |at: usize| u8x16::from_array(std::array::from_fn(|lane| block[at + lane]));
    [0, 16, 32, 48]
        .iter()
        .fold(0, |mask, &at| mask | u64::from(test(load(at), load(at + 1)).to_bitmask()) << at)
}

#[inline(always)]
pub fn any_of<const N: usize>(bytes: u8x16, wanted: [u8; N]) -> u8x16 {
    wanted.iter().fold(u8x16::ZERO, |found, byte| found | bytes.simd_eq(u8x16::splat(*byte)))
}

#[inline(always)]
pub fn within(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    bytes.simd_eq(bytes.max(u8x16::splat(low)).min(u8x16::splat(high)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_are_those_of_a_plain_split() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..2000 {
            let gaps = random.choice([2, 9, 150]).unwrap();
            let text =
                Vec::from_iter((0..length % 400).map(|_| b" a"[random.usize(..gaps).min(1)]));
            let start = random.usize(..=text.len());
            let range = start..random.usize(start..=text.len());
            let mut runs = Vec::new();
            for_each_run(&text, range.clone(), ascii_words, |run| {
                runs.push(text[run].as_ptr_range())
            });
            let plain = text[range].split(|byte| *byte == b' ').filter(|run| !run.is_empty());
            assert_eq!(runs, Vec::from_iter(plain.map(<[u8]>::as_ptr_range)));
        }
    }

    #[test]
    fn stops_where_a_plain_search_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..300 {
            let mut byte = || random.choice(*b"(az{\xff\n\n\n      ").unwrap();
            let text: Vec<u8> = (0..length).map(|_| byte()).collect();
            let is_stop = |at: &usize| matches!(text[*at..], [b'(', ..] | [b'\n', b'a'..=b'z', ..]);
            let test =
                |now, next| any_of(now, *b"(") | any_of(now, *b"\n") & within(next, b'a', b'z');
            let mut stops = Stops::default();
            for from in (0..100).map(|_| random.usize(..length + 3)) {
                assert_eq!(stops.next(&text, from, test), (from..length).find(is_stop));
            }
        }
    }
}
