//! Names that a file imports only for its Javadoc or KDoc.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::reader::Tokens;

const REFERENCE_TAGS: [&str; 6] = ["link", "linkplain", "see", "throws", "exception", "value"];

/// The names that Javadoc refers to and that the code has just once, as in an import.
pub fn only_names<'a>(text: &'a str, tokens: &Tokens<'a>) -> FxHashSet<&'a str> {
    let comments = tokens.comments.iter().map(|range| &text[range.clone()]);
    let docs = comments.filter(|it| it.starts_with("/**") || it.starts_with("///"));
    let tagged = docs.clone().flat_map(|doc| doc.split('@').skip(1)).filter_map(reference);
    let links = docs.flat_map(|doc| doc.split('[').skip(1)).filter_map(|it| it.split_once(']'));
    let references = tagged.chain(links.map(|it| it.0).filter(|it| !it.contains(' ')));
    let names = references.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let mut uses: FxHashMap<&str, usize> = names.map(|name| (name, 0)).collect();
    // After a mistake, the tokens may lack a use.
    if uses.is_empty() || tokens.problem.is_some() {
        return FxHashSet::default();
    }
    for word in tokens.all().filter_map(|at| tokens.word(at)) {
        if let Some(count) = uses.get_mut(word) {
            *count += 1;
        }
    }
    uses.into_iter().filter(|(_, count)| *count == 1).map(|(name, _)| name).collect()
}

/// The `A#b(C, D)` of `link A#b(C, D) label}`.
fn reference(tagged: &str) -> Option<&str> {
    let (tag, rest) = tagged.split_once(char::is_whitespace)?;
    let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '/'));
    let mut end = rest.find(|c: char| c.is_whitespace() || c == '}').unwrap_or(rest.len());
    if rest[..end].contains('(') {
        end = rest.find(')').unwrap_or(end);
    }
    REFERENCE_TAGS.contains(&tag).then(|| &rest[..end])
}
