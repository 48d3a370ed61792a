//! `Concept.action` and import paths in a spec's prose.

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
    let skipped = [
        Part::KnownCoupling,
        Part::KnownGaps,
        Part::Forbidden,
        Part::PublicFiles,
        Part::InternalFiles,
        Part::Owns,
    ];
    let sections = sections.iter().filter(|section| !skipped.contains(&section.part));
    let clauses = sections.flat_map(Section::numbered_lines).flat_map(|(text, line)| {
        text.split([';', ',']).flat_map(|text| text.split(". ")).map(move |text| (text, line))
    });
    let references = clauses.flat_map(|(text, line)| find(before_ban(text), line));
    references.filter(|reference| reference.brackets != Brackets::None).collect()
}

/// The clause up to a ban such as "never call Orders.purge()", which may name what is no action.
pub fn before_ban(clause: &str) -> &str {
    let lower = clause.to_ascii_lowercase();
    let bans =
        ["never ", "not call", "not use", "n't call", "n't use", "instead of", "rather than"];
    let starts = bans.iter().flat_map(|ban| lower.match_indices(ban)).map(|(start, _)| start);
    let starts = starts.filter(|start| !lower[..*start].ends_with("whe"));
    &clause[..starts.min().unwrap_or(clause.len())]
}

/// `shop.orders` or `shop::orders` as `shop/orders`.
pub fn module_as_path(module: &str) -> String {
    module.replace("::", "/").replace('.', "/")
}

/// An import path without the name that stands for its source root.
pub fn unaliased(path: &str) -> &str {
    let aliases = ["@/", "~/", "#/", "$", "crate/", "super/"];
    aliases.iter().find_map(|alias| path.strip_prefix(alias)).unwrap_or(path)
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
