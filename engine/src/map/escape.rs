//! Other people's words as plain text in Mermaid, DOT and Markdown.

use std::fmt::Write;

use pulldown_cmark::{Event, Parser, TagEnd};

use crate::spec::{Part, Spec};
use crate::{path, text};

/// The first paragraph or item of some Markdown, without its markup.
pub fn opening(source: &str) -> String {
    let events = Parser::new(source)
        .take_while(|event| !matches!(event, Event::End(TagEnd::Paragraph | TagEnd::Item)));
    let words = events.filter_map(|event| match event {
        Event::Text(words) | Event::Code(words) | Event::InlineHtml(words) => Some(words),
        Event::SoftBreak | Event::HardBreak => Some(" ".into()),
        _ => None,
    });
    words.fold(String::new(), |text, words| text + &words)
}

pub fn purpose(spec: &Spec) -> String {
    spec.sections(Part::Purpose).next().map(|section| opening(&section.text)).unwrap_or_default()
}

/// On one line, and cut to `most` characters, at a word if one ends near there.
pub fn shortened(words: &str, most: usize) -> String {
    let line = words.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = text::inline(&line);
    let Some((end, _)) = line.char_indices().nth(most) else { return line.into_owned() };
    let end = line[..end].rfind(' ').filter(|space| *space > end / 2).unwrap_or(end);
    format!("{}…", line[..end].trim_end_matches([',', ';', ':']))
}

/// For use between double quotes. Mermaid reads a label as Markdown and HTML, and searches even
/// quoted text for directives, so all but plainly harmless characters become entities.
pub fn mermaid(line: &str) -> String {
    let mut label = String::new();
    for (index, c) in line.char_indices() {
        let before = &line[..index];
        let follows = |test: fn(char) -> bool| before.ends_with(test);
        let is_plain = match c {
            ' ' => !before.ends_with("direction"),
            ',' | '(' | '/' | '\'' => true,
            ')' => !before.chars().all(char::is_numeric),
            '-' => follows(char::is_alphanumeric),
            '.' => follows(char::is_alphabetic) && !before.to_lowercase().ends_with("www"),
            // Mermaid's own stand-ins for an entity's ends.
            'ﬂ' | '¶' => false,
            _ => c.is_ascii_alphanumeric() || !c.is_ascii(),
        };
        _ = if is_plain { label.write_char(c) } else { write!(label, "#{};", c as u32) };
    }
    if label.is_empty() { "#32;".into() } else { label }
}

/// A string with its quotes. Graphviz reads entities in it, and escapes such as `\N`.
pub fn dot(line: &str) -> String {
    let line = text::inline(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{line}\"")
}

/// Escapes text for a table cell, a link's text, or a line that something else opens.
pub fn markdown(line: &str) -> String {
    let escaped = |c: char| "\\`*_[]<>|&~$#!".contains(c).then_some('\\').into_iter().chain([c]);
    text::inline(line).chars().flat_map(escaped).collect()
}

/// `text` is Markdown already.
pub fn link(text: &str, path: &str) -> String {
    format!("[{text}]({})", path::as_link(path))
}
