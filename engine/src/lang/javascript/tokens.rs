//! Where a token ends, for the passes that build no tree.

use memchr::{memchr, memchr3};

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

pub fn word_at(text: &[u8], start: usize) -> &[u8] {
    let rest = &text[start..];
    &rest[..rest.iter().take_while(|byte| is_word(**byte)).count()]
}

pub fn word_before(text: &[u8], end: usize) -> &[u8] {
    &text[end - text[..end].iter().rev().take_while(|byte| is_word(**byte)).count()..end]
}

/// Whether the word at `start` follows a dot that is not part of a spread.
pub fn is_member(text: &[u8], start: usize) -> bool {
    text[..start].ends_with(b".") && !text[..start].ends_with(b"...")
}

/// The end of the comment that starts at `start`, unless it is never closed.
pub fn comment_end(text: &[u8], start: usize) -> Option<usize> {
    let body = start + 2;
    if text[start + 1] != b'*' {
        // U+2028 and U+2029 end a line too.
        let ends_line =
            |at: &usize| matches!(text[*at..], [..0x80, ..] | [_, 0x80, 0xa8 | 0xa9, ..]);
        let stops = memchr::memchr3_iter(b'\n', b'\r', 0xe2, &text[body..]);
        return Some(stops.map(|length| body + length).find(ends_line).unwrap_or(text.len()));
    }
    let mut at = body + 1;
    loop {
        at += memchr(b'/', text.get(at..)?)? + 1;
        if text[at - 2] == b'*' {
            return Some(at);
        }
    }
}

/// The end of the string that starts at `start`, or where it breaks off.
pub fn string_end(text: &[u8], start: usize) -> Result<usize, usize> {
    let mut at = start + 1;
    while let Some(skipped) = text.get(at..).and_then(|s| memchr3(text[start], b'\\', b'\n', s)) {
        at += skipped;
        match text[at] {
            b'\n' => return Err(at),
            b'\\' => at += if text[at + 1..].starts_with(b"\r\n") { 3 } else { 2 },
            _ => return Ok(at + 1),
        }
    }
    Err(text.len())
}

/// The end of the regular expression that starts at `start`, or where it breaks off.
pub fn regex_end(text: &[u8], start: usize) -> Result<usize, usize> {
    let (mut at, mut in_class) = (start + 1, false);
    while let Some(byte) = text.get(at) {
        match byte {
            b'\n' => return Err(at),
            b'\\' => at += 1,
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => return Ok(at + 1),
            _ => {}
        }
        at += 1;
    }
    Err(text.len())
}

/// Whether an expression starts after this word. `None` if it may be a keyword or a name.
pub fn leads_expression(word: &[u8]) -> Option<bool> {
    match word {
        b"return" | b"typeof" | b"case" | b"in" | b"instanceof" | b"else" | b"do" | b"void"
        | b"delete" | b"throw" | b"new" | b"default" | b"extends" => Some(true),
        b"of" | b"yield" | b"await" => None,
        _ => Some(false),
    }
}

/// Whether a `(` after this word opens the head of a statement, as in `if (a) /b/.test(c)`.
pub fn leads_head(word: &[u8]) -> bool {
    matches!(word, b"if" | b"while" | b"for" | b"with" | b"await")
}
