//! The Ruby between the tags of an ERB template.

use std::ops::Range;

use crate::lang::reader::template::{Code, end_of};

/// The code, and the tags that are comments.
pub fn read(text: &str) -> (String, Vec<Range<usize>>) {
    let (mut code, mut comments, mut at) = (Code::of(text), Vec::new(), 0);
    while let Some(start) = text[at..].find("<%").map(|skipped| at + skipped + 2) {
        at = start;
        if text[start..].starts_with('%') {
            continue;
        }
        at = end_of(text, start, "%>");
        let inside = text[start..at].trim_start_matches(['=', '-']);
        let first = at - inside.len();
        if inside.starts_with('#') {
            comments.push(first..at);
        } else {
            code.keep(first..first + inside.trim_end_matches('-').len(), "\n");
        }
    }
    (code.into_text(), comments)
}
