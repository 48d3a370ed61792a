//! Python's `import shop` names no module that `shop.orders.repo.find()` reaches, so a finding on that
//! belongs where the name is used.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use crate::graph::Edge;
use crate::lang::{self, Import, MAX_SOURCE_BYTES};
use crate::path;
use crate::rules::Finding;
use crate::text::{Lines, Span, is_word};
use crate::tree::{File, RareFileSlot, Tree, digest_of, unrecorded};

/// Gives a finding for each line on which one of its names is first used so.
pub fn move_to_uses(tree: &Tree, file: &File, edges: &[Edge<'_>], findings: &mut Vec<Finding>) {
    if !matches!(path::extension(file.path()), "py" | "pyi") {
        return;
    }
    let chains = Vec::from_iter(findings.iter().flat_map(|it| chains_of(edges, it)));
    let Some(spans) = (!chains.is_empty()).then(|| first_uses(tree, file, &chains)).flatten()
    else {
        return;
    };
    let mut spans = spans.iter();
    for finding in std::mem::take(findings) {
        if unnamed_module(edges, &finding).is_none() {
            findings.push(finding);
            continue;
        }
        let names = finding.names.iter().zip(spans.by_ref());
        let uses = names.map(|(name, span)| (span.unwrap_or(finding.span), name.clone())).sorted();
        for on_line in uses.collect_vec().chunk_by(|(a, _), (b, _)| a.line == b.line) {
            let names = on_line.iter().map(|(_, name)| name.clone()).collect();
            findings.push(Finding { span: on_line[0].0, names, ..finding.clone() });
        }
    }
}

/// How the code spells each of the finding's names, such as `.repo.find`.
fn chains_of(edges: &[Edge<'_>], finding: &Finding) -> Vec<String> {
    let Some(module) = unnamed_module(edges, finding) else { return Vec::new() };
    let chain = |name: &String| match &**name {
        Import::ANY_NAME => format!(".{module}"),
        name => format!(".{module}.{name}"),
    };
    finding.names.iter().map(chain).collect()
}

type Spans = Arc<Vec<Option<Span>>>;

/// They are kept with the file, so that they outlast its text on the disk.
fn first_uses(tree: &Tree, file: &File, chains: &[String]) -> Option<Spans> {
    static SPANS: RareFileSlot<Spans> = RareFileSlot::new();
    let search = || {
        let (text, language) = (tree.read(file, MAX_SOURCE_BYTES).ok()?, lang::of(file.path())?);
        let inert = lang::with_parser_stack(|| language.inert_ranges(file.path(), &text));
        let span = |chain: &String| Some(Lines::new(&text).span(first_use(&text, chain, &inert)?));
        Some(Arc::new(chains.iter().map(span).collect()))
    };
    unrecorded(|| SPANS.get(tree, file, digest_of(chains), search))
}

/// The name of the finding's target, if its import reaches that only as an attribute.
fn unnamed_module<'f>(edges: &[Edge<'_>], finding: &'f Finding) -> Option<&'f str> {
    let target = finding.target.as_deref().filter(|_| finding.is_about_import())?;
    let module = path::stem(target.trim_end_matches("/__init__.py"));
    let imports = edges.iter().map(|it| it.import).filter(|it| it.span.line == finding.span.line);
    let is_named = |it: &Import| {
        it.specifier().rsplit('.').next() == Some(module) || it.names().contains(&module)
    };
    let is_reached = |it: &Import| it.names().any(|chain| chain.split('.').contains(&module));
    let is_attribute = imports.clone().any(is_reached) && !imports.clone().any(is_named);
    (is_attribute && !finding.names.is_empty()).then_some(module)
}

/// The first dotted name in code that has `chain`, up to the end of that.
fn first_use(text: &str, chain: &str, inert: &[Range<usize>]) -> Option<Range<usize>> {
    let mut matches = text.match_indices(chain).map(|(at, _)| at..at + chain.len());
    let found = matches.find(|it| {
        !text[it.end..].starts_with(is_word) && !inert.iter().any(|range| range.contains(&it.start))
    })?;
    Some(text[..found.start].trim_end_matches(|c| is_word(c) || c == '.').len()..found.end)
}
