//! The words of a text that are followed by a bracket. An import names a class, not its methods.

use crate::text;

#[derive(PartialEq, Eq, Hash)]
pub struct Call<'a> {
    pub name: &'a str,
    pub is_method: bool,
}

pub fn calls(text: &str) -> impl Iterator<Item = Call<'_>> {
    memchr::memchr_iter(b'(', text.as_bytes()).map(|bracket| {
        let before = text[..bracket].trim_end_matches(text::is_word);
        Call {
            name: &text[before.len()..bracket],
            is_method: before.ends_with(['.', ':']) || before.ends_with("->"),
        }
    })
}
