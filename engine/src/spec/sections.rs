//! Which heading is the title, and which start sections.

use super::markdown::{Block, Document, Shape};
use super::{Item, Kind};
use crate::text;

/// Longer titles are cut: a name is repeated in wyx's own sentences.
const MAX_NAME_CHARS: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Purpose,
    State,
    Actions,
    Principle,
    Interactions,
    Dependencies,
    KnownCoupling,
    KnownGaps,
    PublicFiles,
    Owns,
    Shared,
    Sources,
    Stages,
    Outputs,
    Invariants,
    Triggers,
    DataBoundary,
    Graph,
    Dispatching,
    /// One `sync: Name` block.
    Sync,
}

/// Each part's heading, then the other spellings that mean it.
const HEADINGS: [(Part, &[&str]); 19] = [
    (Part::Purpose, &["purpose"]),
    (Part::State, &["state"]),
    (Part::Actions, &["actions", "action", "queries", "query", "actions and queries"]),
    (Part::Principle, &["operational principle", "operational principles"]),
    (Part::Interactions, &["interactions", "interaction"]),
    (Part::Dependencies, &["dependencies", "dependency"]),
    (Part::KnownCoupling, &["known coupling", "known couplings"]),
    (Part::KnownGaps, &["known gaps", "known gap"]),
    (Part::PublicFiles, &["public files", "public file"]),
    (Part::Owns, &["owns", "own"]),
    (Part::Shared, &["shared"]),
    (Part::Sources, &["sources", "source"]),
    (Part::Stages, &["stages", "stage"]),
    (Part::Outputs, &["outputs", "output"]),
    (Part::Invariants, &["invariants", "invariant"]),
    (Part::Triggers, &["triggers", "trigger"]),
    (Part::DataBoundary, &["data boundary", "data boundaries"]),
    (Part::Graph, &["coordination graph"]),
    (Part::Dispatching, &["dispatching"]),
];

impl Part {
    pub fn heading(self) -> &'static str {
        HEADINGS.iter().find(|(part, _)| *part == self).map_or("sync", |(_, names)| names[0])
    }

    /// The part that `heading` is probably a misspelling of.
    pub fn nearest(heading: &str) -> Option<Part> {
        let is_near = |name: &str| text::is_near_miss(bare(heading), name);
        HEADINGS.iter().find(|(_, names)| is_near(names[0])).map(|(part, _)| *part)
    }

    fn of(heading: &str, kind: Kind) -> Option<Part> {
        if kind == Kind::Syncs && after_word(undecorated(heading), "sync").is_some() {
            return Some(Part::Sync);
        }
        let heading = text::fold(&bare(heading).replace('&', "and"));
        let is_named = |names: &[&str]| names.iter().any(|name| text::same_name(name, &heading));
        HEADINGS.iter().find(|(_, names)| is_named(names)).map(|(part, _)| *part)
    }
}

#[derive(Debug)]
pub struct Section {
    pub part: Part,
    /// The name of a sync. Empty for other parts.
    pub name: String,
    pub line: u32,
    /// The source text under the heading.
    pub text: String,
    numbers: Vec<u32>,
}

impl Section {
    /// Each line of the text, with its number in the file.
    pub fn numbered_lines(&self) -> impl Iterator<Item = (&str, u32)> {
        self.text.lines().zip(self.numbers.iter().copied())
    }
}

pub struct Outline<'b, 'a> {
    pub title: Option<String>,
    pub sections: Vec<(Section, &'b [Block<'a>])>,
    pub other_headings: Vec<Item>,
}

pub fn split<'b, 'a>(document: &Document, blocks: &'b [Block<'a>], kind: Kind) -> Outline<'b, 'a> {
    let headings: Vec<(usize, u8, Option<Part>)> = (blocks.iter().enumerate())
        .filter_map(|(index, block)| {
            let Shape::Heading(level) = block.shape else { return None };
            let part = Part::of(&block.plain, kind);
            (part.is_some() || !is_ruled_text(document, block)).then_some((index, level, part))
        })
        .collect();
    // `# State` is a title, unless the sections are at that level too.
    let has_top_sections =
        headings.iter().skip(1).any(|(_, level, part)| *level == 1 && part.is_some());
    let title = headings.first().filter(|(index, level, part)| {
        after_word(undecorated(&blocks[*index].plain), kind.word()).is_some()
            || *level == 1 && !(part.is_some() && has_top_sections)
    });

    let mut outline = Outline {
        title: title.and_then(|(index, ..)| title_name(&blocks[*index].plain, kind)),
        sections: Vec::new(),
        other_headings: Vec::new(),
    };
    let mut rest = headings.iter().skip(usize::from(title.is_some())).peekable();
    while let Some(&(index, level, part)) = rest.next() {
        let heading = &blocks[index];
        let Some(part) = part else {
            outline.other_headings.push(Item { text: heading.plain.clone(), line: heading.line });
            continue;
        };
        let is_inside = |(next, next_level, next_part): &&(usize, u8, Option<Part>)| match next_part
        {
            Some(Part::Sync) => false,
            // With all sections at level 3, actions are often at level 3 too.
            None if *next_level == level && matches!(part, Part::Actions | Part::Stages) => {
                level > 2 && blocks[*next].plain.contains(['[', '('])
            }
            _ => *next_level > level,
        };
        while rest.next_if(is_inside).is_some() {}
        let end = rest.peek().map_or(blocks.len(), |(next, ..)| *next);
        let section = section(document, part, heading, blocks.get(end));
        outline.sections.push((section, &blocks[index + 1..end]));
    }
    outline
}

fn section(
    document: &Document,
    part: Part,
    heading: &Block<'_>,
    next: Option<&Block<'_>>,
) -> Section {
    let all = document.text();
    let end = next.map_or(all.len(), |next| next.range.start).max(heading.range.end);
    let body = all[heading.range.end..end].trim_start_matches('\n');
    let skipped = all[heading.range.start..end - body.len()].matches('\n').count();
    // A rule between two sections belongs to neither.
    let text = body.trim_end().trim_end_matches("\n---").trim_end();
    let numbers =
        document.numbers_from(heading.line).iter().skip(skipped).take(text.lines().count());
    let name = after_word(undecorated(&heading.plain), "sync").filter(|_| part == Part::Sync);
    Section {
        part,
        name: name.unwrap_or_default().into(),
        line: heading.line,
        text: text.into(),
        numbers: numbers.copied().collect(),
    }
}

/// Prose with `---` right under it is a heading to CommonMark, but was not meant as one.
fn is_ruled_text(document: &Document, block: &Block<'_>) -> bool {
    document.text()[block.range.clone()].trim_end().ends_with("---")
        && (block.plain.ends_with('.') || block.plain.contains(['\n', ':']))
}

fn title_name(heading: &str, kind: Kind) -> Option<String> {
    let name = after_word(undecorated(heading), kind.word()).unwrap_or(heading).trim();
    let name = match name.rsplit_once('[') {
        Some((before, _)) if name.ends_with(']') && !before.is_empty() => before.trim_end(),
        _ => name,
    };
    let is_name = !name.is_empty() && !name.eq_ignore_ascii_case(kind.word());
    is_name.then(|| name.replace('\n', " ").chars().take(MAX_NAME_CHARS).collect())
}

/// What follows `word` in "word: Name", "word — Name" or "Word Name".
fn after_word<'a>(heading: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = heading.split_at_checked(word.len())?;
    let name = rest.trim_start_matches([' ', '\t', ':', '—', '–', '-']);
    let is_match = first.eq_ignore_ascii_case(word) && rest.starts_with([' ', '\t', ':']);
    (is_match && !name.is_empty()).then_some(name)
}

/// Without a leading number or emoji.
fn undecorated(heading: &str) -> &str {
    heading.trim_start_matches(|c: char| !c.is_alphabetic() || c == 'ℹ')
}

/// Without a remark or punctuation after it, too.
fn bare(heading: &str) -> &str {
    let name = undecorated(heading).split(['(', '[']).next().unwrap_or_default();
    name.trim_end_matches(|c: char| !c.is_alphanumeric())
}
