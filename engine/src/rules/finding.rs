//! What a rule reports: a record, which [`super::Diagnostic`] puts into words.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::graph::Lead;
use crate::policy::{Binding, Origin, Severity};
use crate::project::config;
use crate::spec::Spec;
use crate::text::Span;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
}

/// A concept, or another spec. Its path is its identity, since two may have one name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConceptRef {
    pub name: Arc<str>,
    /// The path of its spec.
    pub path: Arc<str>,
}

impl From<&Spec> for ConceptRef {
    fn from(spec: &Spec) -> ConceptRef {
        ConceptRef { name: spec.name.as_str().into(), path: spec.path.as_str().into() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub file: String,
    /// A finding on a spec has only a line, and its columns are 0.
    pub span: Span,
    pub rule: Rule,
    pub severity: Severity,
    /// The concept whose file or spec this is.
    pub from: Option<ConceptRef>,
    /// The concept that it bears on.
    pub to: Option<ConceptRef>,
    /// The file, folder, string or name in question.
    pub target: Option<String>,
    /// The names that an import takes from the target.
    pub names: Vec<String>,
    /// What the file uses of those names, as `Type.member`. A further one is a new finding.
    pub members: Vec<String>,
    pub cause: Cause,
    /// The project rule that it breaks, if it is not one of wyx's own.
    pub origin: Option<Arc<Origin>>,
    /// Why the severity is `low`, and what it would be otherwise.
    pub excuse: Option<(Excuse, Severity)>,
    /// A digest of what the code says, which stays the same when its line moves.
    pub fingerprint: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// The target is outside a stated surface. The importer may not declare its concept either.
    Internal {
        is_undeclared: bool,
        /// The files that define the names, where the target is a package that is public in part.
        files: Vec<String>,
    },
    Undeclared,
    /// A spec of the importer forbids the concept.
    Banned,
    /// A project rule forbids the target.
    Forbidden(Box<Breach>),
    OutsideInferredSurface,
    ForeignData,
    /// For each pair of concepts, or of a rule's nodes, in the cycle, one import between them.
    Cycle(Vec<Dependency>),
    /// A fault in a spec. `what` completes a sentence that starts with "file:line".
    InSpec {
        what: String,
        help: Vec<String>,
    },
}

#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Breach {
    /// The rule in the importer's terms.
    pub statement: String,
    /// The match of the rule that covers the importer. Code may move within it.
    pub scope: String,
    /// The file that the import names, where that only passes the names on.
    pub through: Option<String>,
    /// Each import from the importer to the target, if there are several.
    pub chain: Vec<Hop>,
    /// The match that a chain ends in. It stays the same when another chain becomes the shortest.
    pub holder: String,
}

impl Breach {
    pub fn of(binding: &Binding<'_>) -> Breach {
        Breach { statement: binding.statement(), scope: binding.scope.into(), ..Breach::default() }
    }
}

/// One import of a chain or a ring.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Hop {
    pub file: String,
    pub line: u32,
    pub target: String,
}

impl From<&Lead<'_>> for Hop {
    fn from(lead: &Lead<'_>) -> Hop {
        let (file, target) = (lead.file.path().into(), lead.place.path().into());
        Hop { file, line: lead.import.span.line, target }
    }
}

impl std::fmt::Display for Hop {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{} imports {}", self.file, self.line, self.target)
    }
}

/// One concept's import of another.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    pub from: ConceptRef,
    pub to: ConceptRef,
    pub file: String,
    pub line: u32,
    pub target: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Excuse {
    TypesOnly,
    /// The importer's `known coupling` names it, and accepts no further use.
    KnownCoupling,
    /// The same, with `status: keep`, which does.
    KeptCoupling,
    /// A known coupling names it and does not excuse it, since the use is new.
    FurtherUse,
    /// Code that registers classes, as for dependency injection, has to name them.
    Wiring,
    /// Each spec in a cycle says why it needs the next.
    IntendedCycle,
    /// An owned word stands where a field or a parameter of that name could.
    Namesake,
    /// An owned word is part of a fixed label such as `"users:manage"`, which could be a key in a store.
    Label,
    /// A query that changes nothing joins the table, which no action could do for it.
    Join,
    /// A column refers to the table.
    ForeignKey,
    /// An admin page shows what is stored, whoever owns it.
    AdminRead,
    /// A file without an owner uses an owned name that it imports, and not plainly as a table.
    Imported,
    /// A migration imports an owned package, and is never changed once it has run.
    Migration,
}

impl Excuse {
    /// A team leaves such a finding as it stands, and still wants to hear of a new one.
    pub fn is_for_old_code(self) -> bool {
        !matches!(
            self,
            Excuse::TypesOnly | Excuse::Label | Excuse::KeptCoupling | Excuse::FurtherUse
        )
    }
}

impl Finding {
    pub fn new(rule: Rule, severity: Severity, file: &str, span: Span, cause: Cause) -> Finding {
        Finding {
            file: file.into(),
            span,
            rule,
            severity,
            from: None,
            to: None,
            target: None,
            names: Vec::new(),
            members: Vec::new(),
            cause,
            origin: None,
            excuse: None,
            fingerprint: 0,
        }
    }

    /// `what` completes a sentence that starts with "file:line".
    pub fn on_line(rule: Rule, severity: Severity, file: &str, line: u32, what: &str) -> Finding {
        let span = Span { line, end_line: line, ..Span::default() };
        Finding::new(
            rule,
            severity,
            file,
            span,
            Cause::InSpec { what: what.into(), help: Vec::new() },
        )
    }

    pub fn in_spec(rule: Rule, severity: Severity, spec: &Spec, line: u32, what: &str) -> Finding {
        Finding {
            from: Some(spec.into()),
            ..Finding::on_line(rule, severity, &spec.path, line, what)
        }
    }

    pub fn about(self, to: Option<&Spec>, target: &str) -> Finding {
        Finding { to: to.map(ConceptRef::from), target: Some(target.into()), ..self }
    }

    /// Adds a line of help to a finding on a spec.
    pub fn advising(mut self, advice: &str) -> Finding {
        if let Cause::InSpec { help, .. } = &mut self.cause {
            help.push(advice.into());
        }
        self
    }

    pub fn excused_by(self, excuse: Option<Excuse>) -> Finding {
        let Some(excuse) = excuse else { return self };
        Finding { excuse: Some((excuse, self.severity)), severity: Severity::Low, ..self }
    }

    /// Has a cycle start with the dependency at `position`. A rule's ring then stands at that import.
    pub fn lead_with(&mut self, position: usize) {
        let Cause::Cycle(dependencies) = &mut self.cause else { return };
        dependencies[..=position].rotate_right(1);
        if self.origin.is_some() {
            let Dependency { file, line, target, .. } = &dependencies[0];
            self.span = Span { line: *line, end_line: *line, ..Span::default() };
            (self.file, self.target) = (file.clone(), Some(target.clone()));
        }
    }

    pub fn breach(&self) -> Option<&Breach> {
        if let Cause::Forbidden(breach) = &self.cause { Some(breach) } else { None }
    }

    /// Whether a rule in `wyx.toml` forbids it.
    pub fn breaks_project_rule(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.file == config::FILE_NAME)
    }

    pub fn is_chain(&self) -> bool {
        self.breach().is_some_and(|breach| !breach.chain.is_empty())
    }

    /// Whether it is a cycle among the nodes of an `acyclic` rule.
    pub fn is_ring(&self) -> bool {
        self.origin.is_some() && matches!(self.cause, Cause::Cycle(_))
    }

    /// Whether it stands in source code, and not in a spec.
    pub fn is_on_code(&self) -> bool {
        !matches!(self.cause, Cause::Cycle(_) | Cause::InSpec { .. })
    }

    /// Whether it is, or would be if it were new, one that its excuse does not cover.
    pub fn is_further_use(&self) -> bool {
        self.excuse.is_some_and(|(it, _)| it.is_for_old_code() || it == Excuse::FurtherUse)
    }

    /// The concept whose file or spec this is, or all those in a cycle.
    pub fn concepts(&self) -> impl Iterator<Item = &ConceptRef> {
        let in_cycle =
            if let Cause::Cycle(dependencies) = &self.cause { &dependencies[..] } else { &[] };
        self.from.iter().chain(in_cycle.iter().map(|dependency| &dependency.from))
    }

    /// The names or, if this is only the part of a finding that differs in its members, those.
    pub fn names_at_fault(&self) -> &[String] {
        if self.names.is_empty() { &self.members } else { &self.names }
    }

    pub fn is_about_import(&self) -> bool {
        self.is_on_code() && self.cause != Cause::ForeignData
    }

    /// The key of an approval. It stays the same when the code moves within its concept.
    pub fn key(&self) -> String {
        let from =
            self.from.as_ref().map(|from| &*from.path).or(self.breach().map(|it| &*it.scope));
        format!("{:?}", (self.rule.name, from, &self.target, self.names_at_fault()))
    }
}

/// Sorts by place, and keeps one of the findings that say the same about one line.
pub fn sort(findings: &mut Vec<Finding>) {
    fn content(it: &Finding) -> impl Ord {
        let (from, to) = (&it.from, &it.to);
        (
            &it.file,
            it.span.line,
            it.rule.name,
            it.severity,
            from,
            to,
            &it.target,
            &it.names,
            &it.cause,
            &it.origin,
        )
    }
    findings.sort_by(|a, b| content(a).cmp(&content(b)).then(a.span.cmp(&b.span)));
    findings.dedup_by(|a, b| content(a) == content(b));
}
