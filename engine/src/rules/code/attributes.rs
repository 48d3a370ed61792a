//! Python's `import shop` names no module that `shop.orders.repo.find()` reaches, so a finding on that
//! belongs where the name is used.

use std::ops::Range;

use itertools::Itertools;

use crate::graph::Edge;
use crate::lang::{self, Import, MAX_SOURCE_BYTES};
use crate::path;
use crate::rules::Finding;
use crate::text::{Lines, is_word};
use crate::tree::{File, Tree, unrecorded};

/// Gives a finding for each line on which one of its names is first used so.
pub fn move_to_uses(tree: &Tree, file: &File, edges: &[Edge<'_>], findings: &mut Vec<Finding>) {
    let is_python = matches!(path::extension(file.path()), "py" | "pyi");
    if !is_python || findings.iter().all(|it| unnamed_module(edges, it).is_none()) {
        return;
    }
    let text = unrecorded(|| tree.read(file, MAX_SOURCE_BYTES));
    let Some((text, language)) = text.ok().zip(lang::of(file.path())) else { return };
    let inert = lang::with_parser_stack(|| language.inert_ranges(file.path(), &text));
    for finding in std::mem::take(findings) {
        let Some(module) = unnamed_module(edges, &finding) else {
            findings.push(finding);
            continue;
        };
        let place = |name: &String| {
            let chain = match &**name {
                Import::ANY_NAME => format!(".{module}"),
                name => format!(".{module}.{name}"),
            };
            first_use(&text, &chain, &inert).map_or(finding.span, |it| Lines::new(&text).span(it))
        };
        let uses = finding.names.iter().map(|name| (place(name), name.clone())).sorted();
        for on_line in uses.collect_vec().chunk_by(|(a, _), (b, _)| a.line == b.line) {
            let names = on_line.iter().map(|(_, name)| name.clone()).collect();
            findings.push(Finding { span: on_line[0].0, names, ..finding.clone() });
        }
    }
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
