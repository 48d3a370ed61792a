//! `Concept.action` in a spec's prose.

use super::{Part, Section};
use crate::lang;

const OTHER_EXTENSIONS: [&str; 14] = [
    "md", "json", "yaml", "yml", "toml", "csv", "txt", "html", "css", "xml", "com", "org", "io",
    "net",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    pub concept: String,
    pub action: String,
    pub line: u32,
    /// Nothing but a list marker or markup comes before it.
    pub opens_line: bool,
    pub brackets: Brackets,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Brackets {
    None,
    Empty,
    Filled,
}

/// The calls in all sections but the literal lists and those that describe what is not so yet.
pub fn calls(sections: &[Section]) -> Vec<Reference> {
    let skipped = [Part::KnownCoupling, Part::KnownGaps, Part::PublicFiles, Part::Owns];
    let sections = sections.iter().filter(|section| !skipped.contains(&section.part));
    let references =
        sections.flat_map(Section::numbered_lines).flat_map(|(text, line)| find(text, line));
    references.filter(|reference| reference.brackets != Brackets::None).collect()
}

pub fn find(text: &str, line: u32) -> impl Iterator<Item = Reference> {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '/' | '@' | '$');
    let first_letter = text.find(char::is_alphabetic);
    let mut end = 0;
    text.split_inclusive(move |c| !is_word(c)).filter_map(move |piece| {
        let start = end;
        end += piece.len();
        let word = piece.trim_end_matches(|c| !is_word(c));
        let (concept, action) = word.trim_end_matches(['.', '-']).split_once('.')?;
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && !name.contains(['.', '/', '@'])
        };
        let brackets = match &text[start + word.len()..] {
            rest if rest.starts_with("()") => Brackets::Empty,
            rest if rest.starts_with('(') => Brackets::Filled,
            _ => Brackets::None,
        };
        let is_file = brackets == Brackets::None
            && (lang::is_source(word.trim_end_matches('.')) || OTHER_EXTENSIONS.contains(&action));
        (is_name(concept) && is_name(action) && !is_file).then(|| Reference {
            concept: concept.into(),
            action: action.into(),
            line,
            opens_line: first_letter == Some(start),
            brackets,
        })
    })
}
