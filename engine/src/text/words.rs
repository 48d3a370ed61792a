//! The words of a text.

use itertools::Either;

use super::stops::{Stops, ascii_words, within};

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Each run of [`is_word`] characters, with its offset.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (bytes, mut stops, mut end) = (text.as_bytes(), Stops::default(), 0);
    let may_be_word = |bytes| ascii_words(bytes) | within(bytes, 0x80, 0xff);
    let mut next_edge =
        move |from| Some(stops.next(bytes, from, |a, b| may_be_word(a) ^ may_be_word(b))? + 1);
    let runs = std::iter::from_fn(move || {
        let is_at_start =
            end == 0 && bytes.first().is_some_and(|it| !it.is_ascii() || is_word(char::from(*it)));
        let start = if is_at_start { 0 } else { next_edge(end)? };
        end = next_edge(start)?;
        Some(&text[start..end])
    });
    let words = runs.flat_map(|run| {
        if run.is_ascii() {
            Either::Left(std::iter::once(run))
        } else {
            Either::Right(run.split(|c| !is_word(c)).filter(|word| !word.is_empty()))
        }
    });
    words.map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// The word that `text` ends with, which may be empty.
pub fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word).len()..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_what_a_plain_split_gives() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet: Vec<char> = "azAZ09_é名\u{a0}— @[`{.\n\0".chars().collect();
        for length in (0..3000).map(|round| round % 150) {
            let text: String = (0..length).map(|_| random.choice(&alphabet).unwrap()).collect();
            let plain = text.split(|c| !is_word(c)).filter(|word| !word.is_empty());
            assert!(words(&text).map(|(at, word)| &text[at..at + word.len()]).eq(plain), "{text}");
        }
    }
}
