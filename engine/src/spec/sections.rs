//! Which heading is the title, and which start sections.

use super::headings::{Part, after_word, undecorated};
use super::markdown::{Block, Document, Shape};
use super::{Fault, FaultKind, Kind, items};
use crate::lang;

/// Longer titles are cut: a name is repeated in wyx's own sentences.
const MAX_NAME_CHARS: usize = 100;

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
    pub faults: Vec<Fault>,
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
        faults: Vec::new(),
    };
    let mut unread: Vec<(&Block<'_>, Part)> = Vec::new();
    let mut named: Vec<Part> = headings.iter().filter_map(|(.., part)| *part).collect();
    named.sort();
    named.dedup();
    let mut rest = headings.iter().skip(usize::from(title.is_some())).peekable();
    while let Some(&(index, level, part)) = rest.next() {
        let heading = &blocks[index];
        let by_content = || {
            let end = rest.peek().map_or(blocks.len(), |(next, ..)| *next);
            Part::possibly(&heading.plain, kind).filter(|part| {
                !named.contains(part) && holds_entries_of(*part, &blocks[index + 1..end])
            })
        };
        let Some(part) = part.or_else(by_content) else {
            unread.extend(Part::resembled_by(&heading.plain, kind).map(|part| (heading, part)));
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
    outline.faults = faults(&outline.sections, blocks, unread, kind);
    outline
}

/// Whether a section called "Uses" or "Exports" lists what `part` does, rather than use cases or functions.
fn holds_entries_of(part: Part, body: &[Block<'_>]) -> bool {
    let fits = |block: &Block<'_>| {
        let head = block.plain.split([':', '—', '–', '(', ',']).next().unwrap_or_default();
        let first = head.split_whitespace().next().unwrap_or_default();
        let is_one_word = first == head.trim();
        items::says_none(&block.plain)
            || match part {
                Part::PublicFiles => {
                    lang::is_source(first) || first.contains('*') || first.ends_with('/')
                }
                Part::Owns => block.source.starts_with('`') && !first.starts_with('@'),
                _ => is_one_word,
            }
    };
    !body.is_empty() && body.iter().all(|block| block.shape == Shape::Header || fits(block))
}

/// The headings that are not read, so that none of them switches a rule off in silence.
fn faults<'b, 'a>(
    sections: &[(Section, &'b [Block<'a>])],
    blocks: &'b [Block<'a>],
    mut unread: Vec<(&'b Block<'a>, Part)>,
    kind: Kind,
) -> Vec<Fault> {
    let is_missing = |part: &Part| sections.iter().all(|(section, _)| section.part != *part);
    let missing: Vec<Part> = Part::enforced_in(kind).iter().copied().filter(is_missing).collect();
    let opening = blocks
        .iter()
        .take_while(|block| sections.first().is_none_or(|(first, _)| block.line < first.line));
    // Under an action or a list of entries, such a line is about that action or those entries.
    let is_prose = |part: Part| {
        !matches!(part, Part::Actions | Part::Stages) && !Part::enforced_in(kind).contains(&part)
    };
    let prose =
        sections.iter().filter(|(section, _)| is_prose(section.part)).flat_map(|(_, body)| *body);
    let deeper =
        sections.iter().filter(|(section, _)| !is_prose(section.part)).flat_map(|(_, body)| *body);
    let is_label = |block: &&Block<'_>| {
        block.shape == Shape::Line
            && (block.source.starts_with(['#', '*']) || block.plain.ends_with(':'))
    };
    let is_heading = |block: &&Block<'_>| matches!(block.shape, Shape::Heading(_));
    let nested = prose.filter(|block| is_label(block) || is_heading(block));
    let mistyped =
        deeper.filter(|block| block.shape == Shape::Line && block.source.starts_with('#'));
    for block in opening.filter(is_label).chain(nested).chain(mistyped) {
        let part = Part::of(&block.plain, kind).filter(|part| missing.contains(part));
        unread.extend(part.map(|part| (block, part)));
    }
    let fault = |(block, part): (&Block<'_>, Part)| Fault {
        line: block.line,
        subject: block.plain.clone(),
        kind: if missing.contains(&part) {
            FaultKind::UnenforcedSection(part)
        } else {
            FaultKind::UnreadHeading(part)
        },
    };
    let mut faults: Vec<Fault> = unread.into_iter().map(fault).collect();
    let hiding = sections.iter().filter(|(section, _)| section.part == Part::InternalFiles);
    faults.extend(hiding.filter(|_| missing.contains(&Part::PublicFiles)).map(|(section, _)| {
        Fault {
            line: section.line,
            subject: Part::InternalFiles.heading().into(),
            kind: FaultKind::UnenforcedSection(Part::PublicFiles),
        }
    }));
    faults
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
