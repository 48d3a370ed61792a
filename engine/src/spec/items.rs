//! The literal lists: `public files` and `owns`.

use super::Item;
use super::markdown::{Block, Shape};

const REMARK_STARTS: [&str; 8] = [" —", " –", " - ", " -- ", " (", ": ", " #", " // "];

/// Whether the text is a way to say that the list is empty.
pub fn says_none(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let head = text.split([':', ';', ',', '(', ')', '—', '–', '\n']).next().unwrap_or_default();
    let head = before_remark(head).trim_end_matches(['.', '*', '_', '`', ' ']).to_lowercase();
    matches!(&*head, "none" | "n/a" | "nothing" | "no" | "no dependencies")
        || head.starts_with("none ")
        || head.starts_with("none. ")
}

pub fn strings(body: &[Block<'_>]) -> Vec<Item> {
    read(body, |bare| bare)
}

pub fn globs(body: &[Block<'_>]) -> Vec<Item> {
    let mut globs = read(body, |bare| match bare.split_once(' ') {
        Some((first, _)) if first.contains(['/', '.', '*']) => first,
        _ => bare,
    });
    for glob in &mut globs {
        // Formatters escape `*` and `_` in bare text, and Windows writes the other slash.
        let text = glob.text.replace("\\*", "*").replace("\\_", "_");
        let text = if text.contains(['[', '{']) { text } else { text.replace('\\', "/") };
        let (negation, text) = text.split_at(usize::from(text.starts_with('!')));
        glob.text = match text.trim_start_matches("./").trim_matches('/') {
            "" | "." => format!("{negation}*"),
            text => format!("{negation}{text}"),
        };
    }
    globs
}

fn read(body: &[Block<'_>], shorten: fn(&str) -> &str) -> Vec<Item> {
    // Beside a list, a paragraph is a remark on it.
    let has_list = body.iter().any(|block| matches!(block.shape, Shape::Item(_) | Shape::Row));
    let mut items = Vec::new();
    let mut is_under_label = false;
    for (index, block) in body.iter().enumerate() {
        let is_entry = match block.shape {
            Shape::Item(1) => {
                is_under_label = is_label(block.plain.trim())
                    && body.get(index + 1).is_some_and(|next| next.shape == Shape::Item(2));
                !is_under_label || block.source.starts_with('`')
            }
            Shape::Item(depth) => is_under_label && depth == 2 || block.source.starts_with('`'),
            Shape::Row => true,
            Shape::Line => !has_list,
            Shape::Heading(_) => false,
        };
        let source = block.source;
        if !is_entry || says_none(source) && !source.starts_with('`') {
            continue;
        }
        let is_marked = !block.links.is_empty() && source.starts_with('[')
            || source.starts_with("**") && !source.starts_with("**/");
        let texts = match &block.lead {
            _ if source.starts_with('`') => leading_code(source),
            _ if !introduced_code(source).is_empty() => introduced_code(source),
            Some(lead) if is_marked => vec![lead.as_str()],
            _ => before_remark(source).split(", ").map(shorten).map(unquoted).collect(),
        };
        let texts = texts.into_iter().filter(|text| !text.is_empty());
        items.extend(texts.map(|text| Item { text: text.into(), line: block.line }));
    }
    items
}

/// Words and a colon, as in "Tables:".
fn is_label(text: &str) -> bool {
    let is_words = |text: &str| text.chars().all(|c| c.is_alphabetic() || c == ' ');
    text.strip_suffix(':').is_some_and(is_words)
}

/// The code spans of "Tables: `a`, `b`" or "the `a` table".
fn introduced_code(source: &str) -> Vec<&str> {
    let (words, code) = source.split_at(source.find('`').unwrap_or(0));
    let words = words.trim_matches(['*', ' ']);
    let introduces = match words.ends_with(':') {
        true => is_label(words) && words.starts_with(char::is_uppercase) && code.ends_with('`'),
        false => is_label(&format!("{words}:")),
    };
    if introduces { leading_code(code) } else { Vec::new() }
}

/// The code spans of "`a`, `b` and `c`: a remark on `d`", up to the remark.
fn leading_code(source: &str) -> Vec<&str> {
    let pieces: Vec<&str> = source.split('`').collect();
    let is_separator = |text: &str| matches!(text.trim(), "" | "," | "and" | ", and");
    pieces
        .chunks_exact(2)
        .take_while(|pair| is_separator(pair[0]))
        .map(|pair| pair[1].trim())
        .collect()
}

fn before_remark(text: &str) -> &str {
    let end = REMARK_STARTS.iter().filter_map(|start| text.find(start)).min();
    text[..end.unwrap_or(text.len())].trim_end_matches([':', ',', ' '])
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\'', '“', '”', '‘', '’'])
}
