//! The code within a template, at the offsets that it has there.

use std::ops::Range;

/// As long as the template, and blank but for what is kept. Its tokens are those of the template.
pub struct Code<'a> {
    template: &'a [u8],
    bytes: Vec<u8>,
}

impl<'a> Code<'a> {
    pub fn of(template: &'a str) -> Self {
        Code { template: template.as_bytes(), bytes: vec![b' '; template.len()] }
    }

    /// `ending` takes the place of the tag that closes the code, if there is one.
    pub fn keep(&mut self, code: Range<usize>, ending: &str) {
        self.bytes[code.clone()].copy_from_slice(&self.template[code.clone()]);
        let closer = code.end..code.end + ending.len();
        if self.template.get(closer.clone()).is_some_and(<[u8]>::is_ascii) {
            self.bytes[closer].copy_from_slice(ending.as_bytes());
        }
    }

    pub fn into_text(self) -> String {
        String::from_utf8(self.bytes).unwrap_or_default()
    }
}

/// Where `closer` next starts, or else the end of the text.
pub fn end_of(text: &str, from: usize, closer: &str) -> usize {
    text[from..].find(closer).map_or(text.len(), |length| from + length)
}
