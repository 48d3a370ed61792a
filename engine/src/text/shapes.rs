//! Ruling out most words of a text before they are looked up.

/// A set of words, known only by their first and last bytes and their lengths.
pub struct Shapes(Box<[u64; 128]>);

impl Shapes {
    pub fn of<'a>(words: impl IntoIterator<Item = &'a [u8]>) -> Shapes {
        let mut rows = Box::new([0; 128]);
        for (row, bit) in words.into_iter().filter_map(shape) {
            rows[row] |= bit;
        }
        Shapes(rows)
    }

    #[inline(always)]
    pub fn may_hold(&self, word: &[u8]) -> bool {
        shape(word).is_some_and(|(row, bit)| self.0[row] & bit != 0)
    }
}

#[inline(always)]
fn shape(word: &[u8]) -> Option<(usize, u64)> {
    let (first, last) = (usize::from(*word.first()?), usize::from(*word.last()?));
    Some((first % 128, 1 << ((last + word.len() * 5) % 64)))
}
