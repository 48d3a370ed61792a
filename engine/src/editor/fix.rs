//! Rewriting an import of an internal file to the public one that gives the same names.
//!
//! No language has code of its own here. Each way to respell the import's path is tried on an
//! overlay, and counts only if all names of the file then lead to the same definitions.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::graph::{self, Target};
use crate::lang::{self, Import, MAX_SOURCE_BYTES};
use crate::project::Project;
use crate::rules::{self, Diagnostic};
use crate::text::{self, Lines, Span, inline};
use crate::tree::Overlay;

/// How often a path is looked for, backwards from the end of its import. A Rust name may stand some
/// lines below the path that it shares with others.
const MAX_PLACES_TRIED: usize = 3;

const MAX_LISTED_NAMES: usize = 3;

pub struct Fix {
    pub title: String,
    pub span: Span,
    pub new_text: String,
}

/// `path` is that of the finding's file in `project`.
pub fn of(project: &Project, path: &str, finding: &Diagnostic) -> Option<Fix> {
    let (public, language) = (finding.replacement.as_deref()?, lang::of(path)?);
    let file = project.tree.file(path)?;
    let text = project.tree.read(file, MAX_SOURCE_BYTES).ok()?;
    let (span, before) = (finding.span(), Meaning::of(project, path)?);
    let end = span.bytes_in(&text).end;
    let imports = lang::imports(&project.tree, file).list.iter();
    let imports = imports.filter(|import| span.joined(import.span.unpacked()) == span);
    let respellings =
        imports.flat_map(|it| respellings(it.specifier(), public, language.separator()));
    let mut edits = respellings.flat_map(|(old, new)| {
        let places = Vec::from_iter(text[..end].rmatch_indices(&old).take(MAX_PLACES_TRIED));
        places.into_iter().map(move |(at, old)| (at..at + old.len(), new.clone()))
    });
    let mends = |(bytes, new): &(Range<usize>, String)| {
        let edited = [&text[..bytes.start], new, &text[bytes.end..]].concat();
        let project = project.overlaid(&Overlay::from([(path.into(), Some((*edited).into()))]));
        Meaning::of(&project, path).is_some_and(|after| after.mends(&before, finding))
    };
    let (bytes, new_text) = edits.find(mends)?;
    let names = finding.names.iter().filter(|name| Import::is_specific(name));
    let names = Some(text::list(names, MAX_LISTED_NAMES)).filter(|names| !names.is_empty());
    let title = inline(&rules::import_instead(names.as_deref().unwrap_or("it"), public)).into();
    Some(Fix { title, span: Lines::new(&text).span(bytes), new_text })
}

/// What to look for and what to put there: the whole paths, and then their ends without a start that
/// they share, as for `use crate::orders::{store::find}`.
fn respellings(old: &str, new: &str, separator: &str) -> Vec<(String, String)> {
    let mut found = vec![(old.to_string(), new.to_string())];
    // A path may end in the name that is imported.
    for old in [old].into_iter().chain(old.rsplit_once(separator).map(|(module, _)| module)) {
        let [old, new] = [old, new].map(|path| [path, separator].concat());
        let parts = old.split_inclusive(separator).zip(new.split_inclusive(separator));
        let mut shared = 0;
        found.push((old.clone(), new.clone()));
        for (part, _) in parts.take_while(|(old, new)| old == new) {
            shared += part.len();
            found.push((old[shared..].into(), new[shared..].into()));
        }
    }
    found.retain(|(old, _)| !old.is_empty());
    found
}

/// What a file's imports come to.
struct Meaning {
    /// Each imported name, with the file and name of its definition, or else with what is imported.
    names: BTreeSet<[String; 3]>,
    /// The line, rule and names of each finding.
    findings: BTreeSet<(u32, &'static str, Vec<String>)>,
    unjudged: usize,
}

impl Meaning {
    fn of(project: &Project, path: &str) -> Option<Meaning> {
        let (tree, mut names) = (&project.tree, BTreeSet::new());
        let file = tree.file(path)?;
        for edge in graph::edges(tree, file) {
            let origin = |name: &str| match edge.target {
                Target::Project { entered, .. } => graph::trace(tree, entered, name)
                    .definition()
                    .map_or((entered.path(), ""), |(file, symbol)| (file.path(), &*symbol.name)),
                _ => (edge.import.specifier(), ""),
            };
            for name in edge.names.iter().copied().chain(edge.names.is_empty().then_some("")) {
                let (place, defined) = origin(name);
                names.insert([name, place, defined].map(String::from));
            }
        }
        let verdict = rules::judge_code(project, file);
        let findings =
            verdict.findings.into_iter().map(|it| (it.span.line, it.rule.name, it.names));
        Some(Meaning { names, findings: findings.collect(), unjudged: verdict.unjudged.len() })
    }

    fn mends(&self, before: &Meaning, finding: &Diagnostic) -> bool {
        let mut gone = before.findings.difference(&self.findings);
        self.names == before.names
            && self.unjudged <= before.unjudged
            && self.findings.is_subset(&before.findings)
            && gone.any(|(line, _, names)| {
                *line == finding.line && finding.names.iter().all(|name| names.contains(name))
            })
    }
}
