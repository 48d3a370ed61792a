//! What a rule reports.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::lang::{Import, Problem};

use crate::spec::Spec;
use crate::text::inline;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

impl Severity {
    /// Most severe first.
    pub const ALL: [Severity; 4] =
        [Severity::Critical, Severity::High, Severity::Medium, Severity::Low];

    pub fn name(self) -> &'static str {
        match self {
            Severity::Low => "low",
            Severity::Medium => "medium",
            Severity::High => "high",
            Severity::Critical => "critical",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Finding {
    pub file: String,
    pub line: u32,
    pub rule: String,
    pub severity: Severity,
    /// The concept whose file or spec this is.
    pub from: Option<String>,
    /// The concept that it bears on.
    pub to: Option<String>,
    /// The file, folder, string or name in question.
    pub target: Option<String>,
    /// Starts with the file and line. Further lines say what to do.
    pub message: String,
    /// Tells apart findings of one key by what the code says, wherever its line moves.
    #[serde(skip)]
    pub evidence: u64,
}

/// What stays the same when code moves: rule, importing concept and target.
pub type Key<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

impl Finding {
    /// `what` goes on from "file:line".
    pub fn new(rule: Rule, severity: Severity, file: &str, line: u32, what: &str) -> Finding {
        Finding {
            file: file.into(),
            line,
            rule: rule.name.into(),
            severity,
            from: None,
            to: None,
            target: None,
            message: inline(&format!("{file}:{line} {what}")).into_owned(),
            evidence: 0,
        }
    }

    pub fn in_spec(rule: Rule, severity: Severity, spec: &Spec, line: u32, what: &str) -> Finding {
        Finding {
            from: Some(spec.name.clone()),
            ..Finding::new(rule, severity, &spec.path, line, what)
        }
    }

    pub fn about(self, to: Option<&Spec>, target: &str) -> Finding {
        Finding { to: to.map(|spec| spec.name.clone()), target: Some(target.into()), ..self }
    }

    pub fn advising(mut self, advice: &str) -> Finding {
        self.message.extend(["\n", &inline(advice)]);
        self
    }

    pub fn key(&self) -> Key<'_> {
        (&self.rule, self.from.as_deref(), self.target.as_deref())
    }

    /// The key as one string, which can outlive the finding.
    pub fn key_text(&self) -> String {
        format!("{:?}", self.key())
    }

    /// About an owned string, not an import.
    pub fn is_about_data(&self) -> bool {
        self.rule == super::code::FOREIGN_DATA.name
    }

    /// The concepts that a `cycle` ties together.
    pub fn knot(&self) -> Option<HashSet<&str>> {
        let members = self.target.as_deref().filter(|_| self.rule == super::specs::CYCLE.name)?;
        Some(members.split(", ").collect())
    }

    /// The first line of the message.
    pub fn headline(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

/// Something that might break a boundary, and why that could not be told.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unjudged {
    pub file: String,
    pub line: u32,
    pub reason: String,
}

impl Unjudged {
    pub fn import(file: &str, import: &Import, cause: &str) -> Unjudged {
        Unjudged {
            file: file.into(),
            line: import.span.line,
            reason: format!("`{}`: {cause}", import.specifier()),
        }
    }

    pub fn file(file: &str, problem: &Problem) -> Unjudged {
        Unjudged {
            file: file.into(),
            line: problem.line,
            reason: format!("the file {}", problem.reason),
        }
    }

    /// Not a whole file or folder.
    pub fn is_one_import(&self) -> bool {
        self.reason.starts_with('`')
    }
}

impl std::fmt::Display for Unjudged {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}: {}", inline(&self.file), self.line, inline(&self.reason))
    }
}
