//! The concept that an import, or a name in a spec, stands for.

use std::ops::Range;

use itertools::Itertools;

use crate::graph::{self, Edge, Target};
use crate::lang::{self, MAX_SOURCE_BYTES};
use crate::project::Project;
use crate::rules::Unjudged;
use crate::spec::{self, MAX_NAME_WORDS, MAX_SPEC_BYTES, Part, Spec};
use crate::surface;
use crate::text::{self, Lines, Span, inline};

pub struct Hover {
    pub span: Span,
    /// Plain text.
    pub text: String,
}

pub fn hover(project: &Project, path: &str, offset: usize) -> Option<Hover> {
    let (span, concepts) =
        named_in_spec(project, path, offset).or_else(|| imported(project, path, offset))?;
    let describe = |concept: &&Spec| {
        let mut text = format!("{}: {}\n", concept.kind.word(), inline(&concept.name));
        spec::quote::section(&mut text, concept, Part::Purpose);
        format!("{text}\n{}", surface::offer(project, concept, path))
    };
    Some(Hover { span, text: concepts.iter().map(describe).join("\n\n") })
}

/// Why the import at `offset` cannot be judged, so that it is not taken for one that passed.
pub fn doubt(project: &Project, path: &str, offset: usize) -> Option<Hover> {
    edges_at(project, path, offset).iter().filter(|_| project.has_boundaries()).find_map(|edge| {
        let Unjudged { reason, .. } =
            Unjudged::import(path, edge.import, edge.doubt(&project.tree)?);
        let text = format!("wyx cannot judge {}.", inline(&reason));
        Some(Hover { span: edge.import.span.unpacked(), text })
    })
}

fn edges_at<'p>(project: &'p Project, path: &str, offset: usize) -> Vec<Edge<'p>> {
    let tree = &project.tree;
    let Some(file) = lang::of(path).and_then(|_| tree.file(path)) else { return Vec::new() };
    let text = tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default();
    let cursor = Lines::new(&text).span(offset..offset);
    let mut edges = graph::edges(tree, file);
    edges.retain(|edge| {
        let span = edge.import.span.unpacked();
        span.joined(cursor) == span
    });
    edges
}

fn imported<'p>(project: &'p Project, path: &str, offset: usize) -> Option<(Span, Vec<&'p Spec>)> {
    let (edges, mut concepts) = (edges_at(project, path, offset), Vec::new());
    for edge in &edges {
        let Target::Project { entered, .. } = edge.target else { continue };
        match project.owner_of_place(entered) {
            Some(owner) => concepts.push(&**owner),
            None => concepts.extend(graph::first_owned(project, edge).into_iter().map(|it| it.2)),
        }
    }
    let span = edges.first().filter(|_| !concepts.is_empty())?.import.span.unpacked();
    Some((span, concepts.into_iter().unique_by(|concept| &concept.path).collect()))
}

/// The concepts that the spec at `path` names at `offset`, and where that name stands.
pub fn named_in_spec<'p>(
    project: &'p Project,
    path: &str,
    offset: usize,
) -> Option<(Span, Vec<&'p Spec>)> {
    project.spec_at(path)?;
    let text = project.tree.read(project.tree.file(path)?, MAX_SPEC_BYTES).ok()?;
    let (catalog, offset) = (project.catalog(), text.floor_char_boundary(offset));
    let token = run_around(&text, offset, |c| text::is_word(c) || "-./@:~".contains(c));
    let token = token.start..token.start + text[token].trim_end_matches(['.', ':']).len();
    // A path tells namesakes apart. In a list such as "Orders/Users" the word decides.
    let by_path = Some(catalog.spelled_as(&text[token.clone()], path))
        .filter(|found| found.len() == 1 && text[token.clone()].contains(['.', '/', ':']));
    let by_name = || {
        names_around(&text, offset).into_iter().find_map(|name| {
            let found = catalog.nearest(&text[name.clone()], path);
            (!found.is_empty()).then_some((name, found))
        })
    };
    let (bytes, found) = by_path.map(|found| (token, found)).or_else(by_name)?;
    Some((Lines::new(&text).span(bytes), found.into_iter().map(|it| &**it).collect()))
}

fn run_around(text: &str, offset: usize, is_part: impl Fn(char) -> bool) -> Range<usize> {
    let start = text[..offset].trim_end_matches(&is_part).len();
    start..text.len() - text[offset..].trim_start_matches(&is_part).len()
}

/// Each run of words that holds `offset` and could be a name, the longest first.
fn names_around(text: &str, offset: usize) -> Vec<Range<usize>> {
    let phrase = run_around(text, offset, |c| text::is_word(c) || matches!(c, ' ' | '-'));
    let words = text::words(&text[phrase.clone()]);
    let words =
        Vec::from_iter(words.map(|(at, it)| phrase.start + at..phrase.start + at + it.len()));
    let runs = (1..=MAX_NAME_WORDS).rev().flat_map(|length| words.windows(length));
    let runs = runs.map(|run| run[0].start..run[run.len() - 1].end);
    runs.filter(|run| (run.start..=run.end).contains(&offset)).collect()
}
