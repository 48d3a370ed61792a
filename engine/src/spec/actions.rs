//! The names in `actions`, `queries` and `stages`.

use super::Item;
use super::items::says_none;
use super::markdown::{Block, Shape};

/// A text with more words than this is a sentence, not a name.
const MAX_NAME_WORDS: usize = 4;

pub fn read(body: &[Block<'_>]) -> Vec<Item> {
    let mut actions = Vec::new();
    for run in body.chunk_by(|_, next| !matches!(next.shape, Shape::Heading(_))) {
        let heading = run.first().filter(|block| matches!(block.shape, Shape::Heading(_)));
        let entries =
            run.iter().skip(usize::from(heading.is_some())).filter(|block| match block.shape {
                Shape::Item(1) | Shape::Row => heading.is_none() || has_signature(&block.plain),
                Shape::Line => has_signature(&block.plain),
                Shape::Item(_) | Shape::Heading(_) | Shape::Header => false,
            });
        // A heading such as "Reads" groups the signatures under it. Under an action, all is prose.
        let is_group = |heading: &&Block<'_>| {
            heading.plain.starts_with(char::is_uppercase)
                && !has_signature(&heading.plain)
                && entries.clone().next().is_some()
        };
        let blocks: Vec<&Block<'_>> = match heading.filter(|heading| !is_group(heading)) {
            Some(heading) => vec![heading],
            None => entries.collect(),
        };
        for block in blocks.into_iter().filter(|block| !says_none(&block.plain)) {
            actions.extend(names(block).map(|name| Item { text: name.into(), line: block.line }));
        }
    }
    actions
}

/// Whether the text starts with `f(…)` or `f [a: T] => R`.
fn has_signature(text: &str) -> bool {
    let (name, rest) = split_name(text);
    let is_one_word = !name.is_empty() && !name.trim_end().contains(' ');
    is_one_word && (rest.starts_with('[') || rest.starts_with('(') && !name.ends_with(' '))
        || rest.starts_with(['[', '(']) && rest.contains("=>")
}

fn names<'a>(block: &'a Block<'_>) -> impl Iterator<Item = &'a str> {
    let (mut names, _) = split_name(&block.plain);
    if let Some(lead) = block.lead.as_ref().filter(|lead| names.contains(&format!("{lead} "))) {
        names = if names.contains([',', '/']) { names } else { lead };
    }
    let names = names.split([',', '/']).map(str::trim).filter(|name| !name.ends_with('.'));
    let names =
        names.filter(|name| (1..=MAX_NAME_WORDS).contains(&name.split_whitespace().count()));
    names.filter_map(|name| name.rsplit('.').next())
}

fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(|c: char| !(c.is_alphabetic() || matches!(c, '_' | '$')));
    let keywords = ["pub ", "async ", "fn ", "def ", "func ", "function "];
    let text =
        keywords.iter().fold(text, |text, keyword| text.strip_prefix(keyword).unwrap_or(text));
    let is_name =
        |c: char| c.is_alphanumeric() || matches!(c, '_' | '$' | '-' | ' ' | '.' | ',' | '/');
    let ends = [text.find(|c| !is_name(c)), text.find(" -"), text.find("->")];
    text.split_at(ends.into_iter().flatten().min().unwrap_or(text.len()))
}
