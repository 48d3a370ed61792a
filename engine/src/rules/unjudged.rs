//! What might break a boundary, and why that could not be told.

use serde::{Deserialize, Serialize};

use crate::lang::{Import, Problem};
use crate::text::{Unreadable, inline};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Unjudged {
    pub file: String,
    pub line: u32,
    pub reason: String,
    pub kind: UnjudgedKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum UnjudgedKind {
    Import,
    File,
    Folder,
}

impl Unjudged {
    pub fn import(file: &str, import: &Import, cause: &str) -> Unjudged {
        Unjudged::at_import(file, import.span.line, import.specifier(), cause)
    }

    pub fn at_import(file: &str, line: u32, imported: &str, cause: &str) -> Unjudged {
        let reason = format!("`{imported}`: {cause}");
        Unjudged { file: file.into(), line, reason, kind: UnjudgedKind::Import }
    }

    pub fn file(file: &str, problem: &Problem) -> Unjudged {
        let reason = format!("the file {}", problem.reason);
        Unjudged { file: file.into(), line: problem.line, reason, kind: UnjudgedKind::File }
    }

    pub fn spec(file: &str, cause: &Unreadable) -> Unjudged {
        let reason = format!("the spec {cause}");
        Unjudged { file: file.into(), line: 1, reason, kind: UnjudgedKind::File }
    }

    pub fn is_one_import(&self) -> bool {
        self.kind == UnjudgedKind::Import
    }
}

impl std::fmt::Display for Unjudged {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}: {}", inline(&self.file), self.line, inline(&self.reason))
    }
}
