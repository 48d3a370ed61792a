//! The PHP in the echoes, directives and tags of a Blade template.

use std::ops::Range;

use crate::lang::reader::template::{Code, end_of};

/// No real directive has longer arguments.
const MAX_ARGUMENT_BYTES: usize = 4096;

/// What opens each kind of block, what closes it, and whether it holds code.
const BLOCKS: [(&str, &str, bool); 8] = [
    ("{{--", "--}}", false),
    ("@{{", "}}", false),
    ("@verbatim", "@endverbatim", false),
    ("{{", "}}", true),
    ("{!!", "!!}", true),
    ("<?php", "?>", true),
    ("<?=", "?>", true),
    ("@php", "@endphp", true),
];

pub fn code(text: &str) -> String {
    let (mut code, mut at) = (Code::of(text), 0);
    while let Some(start) = text[at..].find(['{', '@', '<']).map(|skipped| at + skipped) {
        let (rest, name_end) = (&text[start..], name_end(text, start + 1));
        let after_name = text[name_end..].trim_start_matches(' ');
        let is_word_start = !text[..start].ends_with(|c: char| c.is_alphanumeric() || c == '@');
        at = if rest.starts_with('@') && is_word_start && after_name.starts_with('(') {
            directive(text, &text[start + 1..name_end], start, after_name, &mut code)
        } else if let Some(&(opener, closer, is_code)) =
            BLOCKS.iter().find(|block| rest.starts_with(block.0))
        {
            let end = end_of(text, start + opener.len(), closer);
            if is_code {
                code.keep(start + opener.len()..end, ";");
            }
            text.len().min(end + closer.len())
        } else if rest.starts_with("<x-") {
            component(text, start, &mut code)
        } else {
            start + 1
        };
    }
    code.into_text()
}

fn name_end(text: &str, from: usize) -> usize {
    from + text.as_bytes()[from..].iter().take_while(|it| it.is_ascii_alphanumeric()).count()
}

/// `bracketed` is the text from the directive's `(` on. Returns where to read on.
fn directive(text: &str, name: &str, start: usize, bracketed: &str, code: &mut Code) -> usize {
    let open = text.len() - bracketed.len();
    let close = match unquoted(text, open, b'(', b')') {
        Ok(close) => close,
        Err(given_up) => return given_up,
    };
    // These two name a class in a string.
    let mut strings = text[open..close].match_indices(['\'', '"']).map(|(at, _)| open + at);
    let mut string = || -> Option<Range<usize>> { Some(strings.next()? + 1..strings.next()?) };
    match (name, string(), string()) {
        ("use", Some(class), _) => {
            code.keep(start + 1..start + 4, "");
            code.keep(class, ";");
        }
        ("inject", _, Some(class)) => code.keep(class, "::"),
        ("use", None, _) => {
            code.keep(start + 1..start + 4, "");
            code.keep(open + 1..close, ";");
        }
        _ => code.keep(open + 1..close, ";"),
    }
    close + 1
}

/// In a component's tag, an attribute that starts with one colon holds code.
fn component(text: &str, start: usize, code: &mut Code) -> usize {
    let end = match unquoted(text, start, b'<', b'>') {
        Ok(end) => end,
        Err(given_up) => return given_up,
    };
    let tag = &text[..end];
    let mut at = start;
    while let Some(first) = tag[at..].find("=\"").map(|skipped| at + skipped + 2) {
        let name = tag[at..first].split_whitespace().next_back().unwrap_or_default();
        at = end_of(tag, first, "\"");
        if name.starts_with(':') && !name.starts_with("::") {
            code.keep(first..at, ";");
        } else if let Some(echo) = tag[first..at].find("{{").map(|it| first + it + 2) {
            code.keep(echo..end_of(&tag[..at], echo, "}}"), ";");
        }
    }
    end
}

/// The `closer` that pairs with the `opener` at `start`, outside strings. The error is where the search ended.
fn unquoted(text: &str, start: usize, opener: u8, closer: u8) -> Result<usize, usize> {
    let limit = text.floor_char_boundary(start + MAX_ARGUMENT_BYTES);
    let (mut depth, mut quote, mut bytes) = (0, None, (start..limit).zip(text[start..].bytes()));
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => _ = bytes.next(),
            (Some(open), _) => quote = quote.filter(|_| byte != open),
            (None, b'"' | b'\'') => quote = Some(byte),
            _ if byte == opener => depth += 1,
            _ if byte == closer && depth == 1 => return Ok(at),
            _ if byte == closer => depth -= 1,
            _ => {}
        }
    }
    Err(limit)
}
