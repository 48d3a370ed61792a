//! A finding in words, as people, agents and other programs get it.

use std::collections::{BTreeSet, HashSet};

use petgraph::algo::astar;
use petgraph::graphmap::DiGraphMap;
use serde::{Deserialize, Serialize};

use super::advice::{self, Advice};
use super::{Cause, ConceptRef, Dependency, Excuse, Finding, Severity};
use crate::lang::Import;
use crate::project::Project;
use crate::spec::MAX_SPEC_BYTES;
use crate::text::{self, Span, inline};
use crate::tree::{FileSlot, Tree};

const MAX_LISTED_NAMES: usize = 4;
const MAX_LISTED_CONCEPTS: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    pub rule: String,
    pub severity: Severity,
    /// The name of the concept whose file or spec this is.
    pub from: Option<String>,
    /// The name of the concept that it bears on.
    pub to: Option<String>,
    /// The path of the spec of `from`.
    pub from_spec: Option<String>,
    pub to_spec: Option<String>,
    pub target: Option<String>,
    pub names: Vec<String>,
    /// What to import those names from instead, if there is such a place.
    pub replacement: Option<String>,
    /// Starts with the file and line. Further lines say what to do.
    pub message: String,
}

impl Diagnostic {
    pub fn of(project: &Project, finding: &Finding) -> Diagnostic {
        let Advice { mut help, replacement } = advice::on(project, finding);
        if let Cause::Cycle(dependencies) = &finding.cause {
            help.extend(cycle_help(dependencies));
        }
        let mut message = headline(finding);
        for line in &help {
            message.extend(["\n", &inline(line)]);
        }
        let Span { line, column, end_line, end_column } = with_columns(&project.tree, finding);
        let name = |concept: &ConceptRef| concept.name.to_string();
        let path = |concept: &ConceptRef| concept.path.to_string();
        Diagnostic {
            file: file_of(finding).into(),
            line,
            column,
            end_line,
            end_column,
            rule: finding.rule.name.into(),
            severity: finding.severity,
            from: finding.from.as_ref().map(name),
            to: finding.to.as_ref().map(name),
            from_spec: finding.from.as_ref().map(path),
            to_spec: finding.to.as_ref().map(path),
            target: finding.target.clone(),
            names: finding.names_at_fault().into(),
            replacement,
            message,
        }
    }

    /// The first line of the message.
    pub fn headline(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// The lines of the message that say what to do.
    pub fn help(&self) -> impl Iterator<Item = &str> {
        self.message.lines().skip(1)
    }
}

/// One sentence that says where the finding stands and what is wrong.
pub fn headline(finding: &Finding) -> String {
    let [from, to] = [&finding.from, &finding.to].map(|it| it.as_ref().map_or("", |it| &it.name));
    let target = finding.target.as_deref().unwrap_or_default();
    let excuse = match finding.excuse {
        None => "",
        Some((Excuse::TypesOnly, _)) => " (types only)",
        Some((Excuse::KnownCoupling | Excuse::KeptCoupling, _)) => " (a known coupling)",
        Some((Excuse::FurtherUse, _)) => " (a new use of a known coupling)",
        Some((Excuse::Wiring, _)) => " (in wiring code)",
        Some((Excuse::IntendedCycle, _)) => " (which the specs intend)",
        Some((Excuse::Namesake, _)) => " (unless it is a field of that name)",
    };
    let imports_from = |target: &str, fault: &str| {
        let names = finding.names_at_fault().iter().filter(|name| Import::is_specific(name));
        let taken = text::list(names, MAX_LISTED_NAMES);
        let from = if taken.is_empty() { "" } else { " from " };
        format!("imports {taken}{from}{target}, {fault}{excuse}.")
    };
    let imports = |fault: &str| imports_from(target, fault);
    let what = match &finding.cause {
        Cause::Internal { files, .. } => match &files[..] {
            [] => imports(&format!("which is internal to {to}")),
            [file] => imports_from(file, &format!("which is internal to {to}")),
            _ => imports_from(
                &text::list(files, MAX_LISTED_NAMES),
                &format!("which are internal to {to}"),
            ),
        },
        Cause::Banned => {
            imports(&format!("which belongs to {to}, and {from} must not use that concept"))
        }
        Cause::Undeclared => {
            imports(&format!("which belongs to {to}, and {from} does not declare that concept"))
        }
        Cause::OutsideInferredSurface => {
            imports(&format!("which is outside the inferred surface of {to}"))
        }
        Cause::ForeignData => format!("uses `{target}`, which is data of {to}{excuse}."),
        Cause::Cycle(dependencies) => {
            let ring = shortest_ring(dependencies);
            let way = ring.iter().take(1).map(|it| &it.from).chain(ring.iter().map(|it| &it.to));
            let way: Vec<&str> = way.map(|concept| &*concept.name).collect();
            format!("is part of a ring of imports: {}{excuse}.", way.join(" -> "))
        }
        Cause::InSpec { what, .. } => what.clone(),
    };
    inline(&format!("{}:{} {what}", file_of(finding), finding.span.line)).into_owned()
}

/// A new ring in an old tangle stands on the spec of the concept that closed it.
fn file_of(finding: &Finding) -> &str {
    match &finding.cause {
        Cause::Cycle(dependencies) => {
            dependencies.first().map_or(&finding.file, |it| &it.from.path)
        }
        _ => &finding.file,
    }
}

/// The shortest way round that starts with the first of `dependencies`.
fn shortest_ring(dependencies: &[Dependency]) -> Vec<&Dependency> {
    let Some(first) = dependencies.first() else { return Vec::new() };
    let graph: DiGraphMap<&str, &Dependency> =
        dependencies.iter().map(|it| (&*it.from.path, &*it.to.path, it)).collect();
    let back = astar(&graph, &*first.to.path, |node| *node == *first.from.path, |_| 1, |_| 0);
    let back = back.map(|(_, way)| way).unwrap_or_default();
    std::iter::once(first).chain(back.windows(2).map(|pair| graph[(pair[0], pair[1])])).collect()
}

fn cycle_help(dependencies: &[Dependency]) -> Vec<String> {
    let ring = shortest_ring(dependencies);
    let step = |it: &&Dependency| format!("{}:{} imports {}.", it.file, it.line, it.target);
    let mut help: Vec<String> = ring.iter().map(step).collect();
    let shown: HashSet<&str> = ring.iter().map(|it| &*it.from.path).collect();
    let others = dependencies.iter().map(|it| (&*it.from.path, &*it.from.name));
    let others: BTreeSet<_> = others.filter(|(path, _)| !shown.contains(path)).collect();
    if !others.is_empty() {
        let names = text::list(others.iter().map(|(_, name)| name), MAX_LISTED_CONCEPTS);
        help.push(format!("Other rings tie in {names}."));
    }
    help
}

/// A finding that has only a line covers the text of that line.
fn with_columns(tree: &Tree, finding: &Finding) -> Span {
    static LINE_COLUMNS: FileSlot<Box<[(u32, u32)]>> = FileSlot::new();
    let Some(file) = tree.file(&finding.file).filter(|_| finding.span.column == 0) else {
        let Span { column, end_column, .. } = finding.span;
        return Span { column: column.max(1), end_column: end_column.max(1), ..finding.span };
    };
    let columns = LINE_COLUMNS.get(file, || {
        let text = tree.read(file, MAX_SPEC_BYTES).unwrap_or_default();
        let width = |text: &str| text.chars().count() as u32;
        let columns = |line: &str| (width(line) - width(line.trim_start()) + 1, width(line) + 1);
        text.lines().map(str::trim_end).map(columns).collect()
    });
    let index = finding.span.line.saturating_sub(1) as usize;
    let (column, end_column) = columns.get(index).copied().unwrap_or((1, 1));
    Span { column, end_column, ..finding.span }
}
