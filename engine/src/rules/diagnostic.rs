//! A finding in words, as people, agents and other programs get it.

use std::collections::{BTreeSet, HashSet};

use petgraph::algo::astar;
use petgraph::graphmap::DiGraphMap;
use serde::{Deserialize, Serialize};

use super::advice::{self, Advice};
use super::{Cause, ConceptRef, Dependency, Excuse, Finding, Hop, Severity};
use crate::lang::{self, Import};
use crate::policy::Origin;
use crate::project::Project;
use crate::spec::MAX_SPEC_BYTES;
use crate::text::{self, Span, inline};
use crate::tree::{FileSlot, Tree};

const MAX_LISTED_NAMES: usize = 4;
const MAX_LISTED_HOPS: usize = 30;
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
    /// The file and line of the project rule that it breaks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule_at: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule_name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// Each import of a chain or a ring.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub chain: Vec<Hop>,
    /// The baseline excuses it, so it is only shown on request and fails nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub baselined: bool,
    /// Starts with the file and line. Further lines say what to do.
    pub message: String,
}

impl Diagnostic {
    pub fn of(project: &Project, finding: &Finding) -> Diagnostic {
        let Advice { mut help, replacement } = advice::on(project, finding);
        let chain = hops(finding);
        help.extend(chain.iter().take(MAX_LISTED_HOPS).map(|it| format!("{it}.")));
        if let Some(rest @ 1..) = chain.len().checked_sub(MAX_LISTED_HOPS) {
            help.push(format!("And {rest} more: `check --format json` has all under `chain`."));
        }
        if let Cause::Cycle(dependencies) = &finding.cause {
            help.extend(other_rings(dependencies));
        }
        let origin = finding.origin.as_deref();
        help.extend(origin.map(source_help).into_iter().flatten());
        let mut message = headline(finding);
        for line in &help {
            message.extend(["\n", &inline(line)]);
        }
        let Span { line, column, end_line, end_column } = with_columns(&project.tree, finding);
        let owner = |path: &str| {
            Some(ConceptRef::from(&**project.owner(path).filter(|_| origin.is_some())?))
        };
        let from = finding.from.clone().or_else(|| owner(&finding.file));
        let to = finding
            .to
            .clone()
            .or_else(|| owner(project.tree.file(finding.target.as_deref()?)?.path()));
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
            from: from.as_ref().map(name),
            to: to.as_ref().map(name),
            from_spec: from.as_ref().map(path),
            to_spec: to.as_ref().map(path),
            target: finding.target.clone(),
            names: finding.names_at_fault().into(),
            replacement,
            rule_at: origin.map(|it| format!("{}:{}", it.file, it.line)),
            rule_name: origin.and_then(|it| it.name.clone()),
            why: origin.and_then(|it| it.why.clone()),
            chain,
            baselined: false,
            message,
        }
    }

    pub fn span(&self) -> Span {
        let Diagnostic { line, column, end_line, end_column, .. } = *self;
        Span { line, column, end_line, end_column }
    }

    pub fn fails(&self, threshold: Severity) -> bool {
        self.severity >= threshold && !self.baselined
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
        Some((Excuse::Label, _)) => " (unless it is only a label)",
        Some((Excuse::Join, _)) => " (in a join that only reads)",
        Some((Excuse::ForeignKey, _)) => " (for a foreign key)",
        Some((Excuse::AdminRead, _)) => " (in an admin's read)",
        Some((Excuse::Imported, _)) => " (by a name that it imports)",
        Some((Excuse::Migration, _)) => " (in a migration)",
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
        Cause::Forbidden(breach) => match (&breach.through, breach.chain.len()) {
            (Some(through), _) => imports(&format!("through {through}, but {}", breach.statement)),
            (None, 0) => imports(&format!("but {}", breach.statement)),
            (None, hops) => {
                format!("reaches {target} in {hops} imports, but {}.", breach.statement)
            }
        },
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
pub fn file_of(finding: &Finding) -> &str {
    match &finding.cause {
        Cause::Cycle(dependencies) if !finding.is_ring() => {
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

fn hops(finding: &Finding) -> Vec<Hop> {
    let hop =
        |it: &Dependency| Hop { file: it.file.clone(), line: it.line, target: it.target.clone() };
    match &finding.cause {
        Cause::Cycle(dependencies) => shortest_ring(dependencies).into_iter().map(hop).collect(),
        Cause::Forbidden(breach) => breach.chain.clone(),
        _ => Vec::new(),
    }
}

fn other_rings(dependencies: &[Dependency]) -> Option<String> {
    let shown: HashSet<&str> =
        shortest_ring(dependencies).iter().map(|it| &*it.from.path).collect();
    let others = dependencies.iter().map(|it| (&*it.from.path, &*it.from.name));
    let others: BTreeSet<_> = others.filter(|(path, _)| !shown.contains(path)).collect();
    let names = text::list(others.iter().map(|(_, name)| name), MAX_LISTED_CONCEPTS);
    (!others.is_empty()).then(|| format!("Other rings tie in {names}."))
}

/// Where the rule is written, and its reason as a quote.
fn source_help(origin: &Origin) -> Vec<String> {
    let Origin { file, line, name, why } = origin;
    let rule = name.as_ref().map_or("The rule".into(), |name| format!("The rule `{name}`"));
    let place = format!(
        "{rule} is at {file}:{line}{}",
        if why.is_some() { ", and says why:" } else { "." }
    );
    let quoted = why.iter().flat_map(|why| why.lines()).map(|line| format!("> {}", line.trim()));
    std::iter::once(place).chain(quoted).collect()
}

/// A finding that has only a line covers the text of that line.
fn with_columns(tree: &Tree, finding: &Finding) -> Span {
    static LINE_COLUMNS: FileSlot<Box<[(u32, u32)]>> = FileSlot::new();
    let Some(file) = tree.file(&finding.file).filter(|_| finding.span.column == 0) else {
        let Span { column, end_column, .. } = finding.span;
        return Span { column: column.max(1), end_column: end_column.max(1), ..finding.span };
    };
    if finding.is_ring()
        && let Some(import) =
            lang::imports(tree, file).list.iter().find(|it| it.span.line == finding.span.line)
    {
        return import.span.unpacked();
    }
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
