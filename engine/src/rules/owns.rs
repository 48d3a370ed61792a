//! Where a file uses the strings that other concepts own.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, Match};

use super::namesakes::Context;

use crate::lang::{self, Source};
use crate::path;
use crate::project::Project;
use crate::spec::{Kind, Spec};
use crate::text::{self, Lines, is_word};
use crate::tree::File;

/// Every string under an `owns` in the project, sorted, with the concepts that list it.
struct Strings {
    owners: Vec<(String, Vec<Arc<Spec>>)>,
    searcher: AhoCorasick,
    digest: u64,
}

impl Strings {
    fn of(project: &Project) -> Option<&Strings> {
        let catalog = project.catalog();
        let collect = || {
            let mut owners: BTreeMap<String, Vec<Arc<Spec>>> = BTreeMap::new();
            let mut listing = String::new();
            for spec in catalog.of_kind(Kind::Concept) {
                listing.push_str(&spec.path);
                for owned in &spec.owns {
                    owners.entry(owned.text.clone()).or_default().push(spec.clone());
                    listing.extend(["\0", &owned.text, "\0"]);
                }
            }
            owners.first_key_value()?;
            let searcher = AhoCorasick::new(owners.keys()).ok()?;
            Some(Strings {
                owners: owners.into_iter().collect(),
                searcher,
                digest: text::digest(&listing),
            })
        };
        project.tree.spec_memo().once(collect).as_ref()
    }
}

/// Of the concepts and their strings.
pub fn digest(project: &Project) -> u64 {
    Strings::of(project).map_or(0, |strings| strings.digest)
}

/// The owned strings, as one concept's files meet them.
pub struct Owned<'a> {
    strings: &'a Strings,
    user: &'a Spec,
}

/// Where a text uses strings of other concepts.
#[derive(Default, Clone)]
pub struct Marks(pub Arc<[Mark]>);

pub struct Mark {
    pub line: u32,
    pub string: Box<str>,
    /// The path of its spec.
    pub owner: Box<str>,
    /// Of the line's text.
    pub evidence: u64,
}

impl<'a> Owned<'a> {
    /// `None` if the file at `path` has no owner, or nothing is owned.
    pub fn by_others(project: &'a Project, path: &str) -> Option<Owned<'a>> {
        Owned::met_by(project, project.owner(path).filter(|user| user.problem.is_none())?)
    }

    fn met_by(project: &'a Project, user: &'a Spec) -> Option<Owned<'a>> {
        Some(Owned { strings: Strings::of(project)?, user })
    }

    /// Equal keys give equal marks for equal text.
    pub fn key(&self) -> u64 {
        self.strings.digest ^ text::digest(&self.user.path)
    }

    pub fn find(&self, path: &str, text: &str, source: &Source) -> Marks {
        let found = self.strings.searcher.find_overlapping_iter(text);
        let mut hits: Vec<_> = found.filter(|hit| is_whole_word(text, hit.range())).collect();
        hits.sort_by_key(|hit| (hit.start(), Reverse(hit.end())));
        // `prisma.order` within `prisma.order.item` is the longer string's to judge.
        let mut reach = 0;
        hits.retain(|hit| {
            let is_longest = hit.end() > reach;
            reach = reach.max(hit.end());
            is_longest
        });
        hits.retain(|hit| {
            !self.strings.owners[hit.pattern()].1.iter().any(|owner| owner.surrounds(self.user))
        });
        if hits.is_empty() {
            return Marks::default();
        }

        let inert = lang::of(path)
            .map(|language| lang::with_parser_stack(|| language.inert_ranges(path, text)));
        let mut inert = inert.unwrap_or_default();
        inert.sort_by_key(|range| range.start);
        let mut inert = inert.into_iter().peekable();
        hits.retain(|hit| {
            while inert.next_if(|range| range.end <= hit.start()).is_some() {}
            inert.peek().is_none_or(|range| range.start > hit.start())
        });
        drop_namesakes(&mut hits, path, text, source);
        let mut lines = Lines::new(text);
        let mut marks: Vec<Mark> = Vec::new();
        for hit in hits {
            let (string, owners) = &self.strings.owners[hit.pattern()];
            let line = lines.at(hit.start());
            let mut on_line = marks.iter().rev().take_while(|mark| mark.line == line);
            if on_line.any(|mark| *mark.string == **string)
                || is_in_specifier(text, hit.range(), line, source)
            {
                continue;
            }
            let evidence = text::digest(around(text, hit.range(), |c| c != '\n').trim());
            marks.push(Mark {
                line,
                string: string.as_str().into(),
                owner: owners[0].path.as_str().into(),
                evidence,
            });
        }
        Marks(marks.into())
    }
}

/// The spec and the string of each use of foreign data that `file` would have if `user` owned it.
pub fn foreign_strings(project: &Project, user: &Spec, file: &File) -> Vec<(Box<str>, Box<str>)> {
    let marks = Owned::met_by(project, user).and_then(|owned| {
        let text = project.tree.read(file, lang::MAX_SOURCE_BYTES).ok()?;
        Some(owned.find(file.path(), &text, Source::of(&project.tree, file)))
    });
    marks
        .unwrap_or_default()
        .0
        .iter()
        .map(|mark| (mark.owner.clone(), mark.string.clone()))
        .collect()
}

/// A table's name is often a good name for a variable too.
fn drop_namesakes(hits: &mut Vec<Match>, path: &str, text: &str, source: &Source) {
    const REACH: usize = 200;
    if path::extension(path) == "sql" {
        return;
    }
    let context = |hit: &Match| Context {
        before: &text[text.floor_char_boundary(hit.start().saturating_sub(REACH))..hit.start()],
        after: &text[hit.end()..],
    };
    let mut lines = Lines::new(text);
    let declarations = hits.iter().filter(|hit| context(hit).declares()).filter(|hit| {
        let line = lines.at(hit.start());
        source.imports.list.binary_search_by_key(&line, |import| import.span.line).is_err()
    });
    let declared: HashSet<_> = declarations.map(Match::pattern).collect();
    hits.retain(|hit| {
        let is_own_name =
            declared.contains(&hit.pattern()) && text[hit.range()].chars().all(is_word);
        !is_own_name || context(hit).is_no_variable()
    });
}

fn is_whole_word(text: &str, hit: Range<usize>) -> bool {
    let (before, string, after) = (&text[..hit.start], &text[hit.clone()], &text[hit.end..]);
    let follows_escape = ["\\n", "\\r", "\\t"].iter().any(|escape| before.ends_with(escape));
    !(before.ends_with(is_word) && !follows_escape && string.starts_with(is_word)
        || string.ends_with(is_word) && after.starts_with(is_word))
}

/// The `orders` of `import "../orders/service"` is a folder, not the table.
fn is_in_specifier(text: &str, hit: Range<usize>, line: u32, source: &Source) -> bool {
    let word = around(text, hit.clone(), |c| !c.is_whitespace() && !"\"'`(){},;".contains(c));
    let imports = &source.imports.list;
    let near = imports[..imports.partition_point(|import| import.span.line <= line + 1)]
        .iter()
        .rev()
        .take(8);
    near.into_iter().any(|import| {
        let is_more_than_the_string = word.len() > hit.len();
        (import.span.line == line || is_more_than_the_string)
            && import.specifier().starts_with(word)
            || import.span.line == line && word.starts_with(import.specifier())
    })
}

/// The hit, widened by the characters that `belongs` accepts, within reason.
fn around(text: &str, hit: Range<usize>, belongs: impl Fn(char) -> bool) -> &str {
    const MAX_CHARS: usize = 200;
    let width = |chars: &mut dyn Iterator<Item = char>| -> usize {
        chars.take(MAX_CHARS).take_while(|c| belongs(*c)).map(char::len_utf8).sum()
    };
    &text[hit.start - width(&mut text[..hit.start].chars().rev())
        ..hit.end + width(&mut text[hit.end..].chars())]
}
