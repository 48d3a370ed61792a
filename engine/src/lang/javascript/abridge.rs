//! A script cut down to what it exports and passes on, which parses many times as fast.
//!
//! A module's public file is often mostly types and documentation around `export const a = b.a`.

use std::ops::Range;

use memchr::memmem;

use super::script::Script;
use super::tokens::{is_word, word_at};

/// A shorter script is parsed as it is.
const MIN_BYTES: usize = 4096;

/// The script with the same exported names and re-exports, and no other code. `None` where that
/// would gain nothing or is not certain.
pub fn abridged(script: &Script) -> Option<String> {
    let text = Some(script.text).filter(|text| text.len() >= MIN_BYTES)?;
    let scan = script.scan();
    if scan.is_doubtful || scan.too_deep_at.is_some() {
        return None;
    }
    // No statement between braces bears on the module's own names.
    let is_at_top = |at: &usize| {
        let pair = scan.outermost_from(*at).first().filter(|pair| pair.start < *at);
        pair.is_none_or(|pair| text.as_bytes()[pair.start] != b'{') && scan.is_code(*at)
    };
    // `export` also finds CommonJS's `exports`.
    let mut keywords = Vec::new();
    for keyword in ["export", "import", "require"] {
        keywords.extend(memmem::find_iter(text.as_bytes(), keyword).filter(is_at_top));
    }
    keywords.sort_unstable();
    let mut abridged = String::new();
    for piece in script.pieces() {
        let next_keyword = keywords.get(keywords.partition_point(|at| *at <= piece.start));
        let is_plain = next_keyword.is_none_or(|at| *at >= piece.end);
        match is_plain.then(|| declaration(script, piece.clone())).flatten() {
            Some(parts) => abridged.extend(parts),
            None => abridged.push_str(&text[piece]),
        }
    }
    Some(abridged)
}

/// A short declaration of the one name that `piece` declares, in parts.
fn declaration<'a>(script: &Script<'a>, piece: Range<usize>) -> Option<[&'a str; 6]> {
    let mut at = piece.start;
    let mut next_word = || {
        let start = at;
        let end = start + word_at(script.text.as_bytes(), start).len();
        at = script.next_token(end);
        script.text.get(start..end).filter(|word| !word.is_empty())
    };
    let mut keyword = next_word()?;
    let export = if keyword == "export" { "export " } else { "" };
    while matches!(keyword, "export" | "declare" | "async" | "abstract") {
        keyword = next_word()?;
    }
    let name = next_word().filter(|name| *name != "enum")?;
    let (keyword, value) = match keyword {
        "interface" | "type" => ("type ", "0"),
        "function" | "class" | "enum" | "namespace" => ("var ", "0"),
        "const" | "let" | "var" => ("var ", aliased(script, at..piece.end)?.unwrap_or("0")),
        _ => return None,
    };
    Some([export, keyword, name, " = ", value, ";\n"])
}

/// The `a.b` of `: Type = a.b`, if the value is no more than such a name. The outer `None` stands for
/// a declaration of several names.
fn aliased<'a>(script: &Script<'a>, rest: Range<usize>) -> Option<Option<&'a str>> {
    let text = script.text.as_bytes();
    let (mut at, mut depth, mut has_value) = (rest.start, 0, false);
    let mut literals = script.scan().literals_from(at).iter().map(|it| &it.range).peekable();
    let (mut pairs, mut angles) = (script.scan().outermost_from(at).iter().peekable(), 0);
    while at < rest.end {
        if let Some(pair) = pairs.next_if(|pair| pair.start <= at) {
            at = at.max(pair.end);
            continue;
        }
        if let Some(literal) = literals.next_if(|literal| literal.start <= at) {
            at = at.max(literal.end);
            continue;
        }
        match text[at..] {
            [b'(' | b'[' | b'{', ..] => depth += 1,
            [b')' | b']' | b'}', ..] => depth -= 1,
            [b'=', b'>', ..] => at += 1,
            [b'<', ..] if depth == 0 => angles += 1,
            [b'>', ..] if depth == 0 => angles -= 1,
            [b',', ..] if depth == 0 && angles <= 0 => return None,
            // The `<` was a comparison, and this gives a further name its value.
            [b'=', ..] if depth == 0 && angles > 0 && has_value => return None,
            [b'=', ..] if depth == 0 && angles == 0 && !has_value => {
                has_value = true;
                if let Some(name) = lone_name(script, script.next_token(at + 1), rest.end)? {
                    return Some(Some(name));
                }
            }
            _ => {}
        }
        at += 1;
    }
    (angles <= 0).then_some(None)
}

/// The dotted name at `start`, if the value ends with it. The outer `None` stands for a doubt.
fn lone_name<'a>(script: &Script<'a>, start: usize, limit: usize) -> Option<Option<&'a str>> {
    let text = script.text.as_bytes();
    let length = text[start..].iter().take_while(|byte| is_word(**byte) || **byte == b'.').count();
    let name = script.text.get(start..start + length)?;
    let next = script.next_token(start + length);
    if name.is_empty() {
        // A name may stand in brackets, and parameters are followed by an arrow or a type.
        let inside = script.next_token(start + 1);
        let is_bracketed =
            text.get(start) == Some(&b'(') && text.get(inside).is_some_and(|it| is_word(*it));
        let is_cast = is_bracketed && lone_name(script, inside, limit)?.is_some();
        return (!is_cast).then_some(None);
    }
    if next >= limit || text[next] == b';' || matches!(word_at(text, next), b"as" | b"satisfies") {
        return Some(Some(name));
    }
    let is_on_later_line = text[start + length..next].contains(&b'\n');
    (!is_on_later_line && text[next] != b'!').then_some(None)
}
