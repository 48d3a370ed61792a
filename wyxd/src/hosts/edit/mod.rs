//! What the hosts' edit tools do to a file's text, and how to undo it.

mod notebook;
mod patch;
mod replacement;

use std::cell::LazyCell;

use wyx_engine::hook::Change;
use wyx_engine::text::unix;

pub use notebook::{CellChange, CellMode};
use patch::Patch;
pub use patch::files_of_patch;
pub use replacement::Replacement;

/// What one tool call does to one file. The paths are as the model wrote them.
pub struct FileEdit {
    pub path: String,
    pub moved_from: Option<String>,
    pub operation: Operation,
}

pub enum Operation {
    /// The file gets this text.
    Write(String),
    /// The whole text of a file that was not there.
    Create(String),
    Replace(Vec<Replacement>),
    Patch(Patch),
    Cell(CellChange),
    Delete,
    /// The payload does not say, so the guard lets it pass.
    Unknown,
}

impl Operation {
    pub fn apply(&self, text: &str) -> Option<String> {
        match self {
            Operation::Write(text) | Operation::Create(text) => Some(text.clone()),
            Operation::Replace(replacements) => keeping_line_ends(text, |text| {
                replacements.iter().try_fold(text, |text, step| step.apply(&unix(&text)))
            }),
            Operation::Patch(patch) => keeping_line_ends(text, |text| patch.apply(&text)),
            Operation::Cell(change) => change.apply(text),
            Operation::Delete | Operation::Unknown => None,
        }
    }

    fn undo(&self, text: &str) -> Option<String> {
        match self {
            Operation::Replace(replacements) => keeping_line_ends(text, |text| {
                replacements.iter().try_rfold(text, |text, step| step.undo(&text))
            }),
            Operation::Patch(patch) => keeping_line_ends(text, |text| patch.undo(&text)),
            _ => None,
        }
    }
}

type Lazy<'a, T> = LazyCell<T, Box<dyn FnOnce() -> T + 'a>>;

/// Payloads run to megabytes and most answers need none of that text, so it is decoded on first use.
pub struct LazyChange<'a> {
    operation: Lazy<'a, Operation>,
    original: Lazy<'a, Option<String>>,
}

impl<'a> LazyChange<'a> {
    pub fn new(
        operation: impl FnOnce() -> Operation + 'a,
        original: impl FnOnce() -> Option<String> + 'a,
    ) -> Self {
        LazyChange {
            operation: LazyCell::new(Box::new(operation)),
            original: LazyCell::new(Box::new(original)),
        }
    }
}

impl Change for LazyChange<'_> {
    fn apply(&self, before: &str) -> Option<String> {
        self.operation.apply(before)
    }

    fn deletes_file(&self) -> bool {
        matches!(*self.operation, Operation::Delete)
    }

    fn creates_file(&self) -> bool {
        matches!(*self.operation, Operation::Create(_))
    }

    fn sent_original(&self) -> Option<&str> {
        self.original.as_deref().map(wyx_engine::text::without_bom)
    }

    fn guess_original(&self, after: &str) -> Option<String> {
        self.operation.undo(after)
    }
}

/// Whether deleted text reads as whole statements, so that it can be put back anywhere. A piece such
/// as `// `, `type ` or `#[cfg(test)]` changed the meaning of code that stays, and nothing says which.
fn stands_alone(deleted: &str) -> bool {
    let text = deleted.trim_end_matches('\n');
    let ends_a_line_of_words = text.trim_start().contains(' ')
        && text.ends_with(|c: char| c.is_alphanumeric() || "\"'.,".contains(c));
    let splits_a_comment = text.matches("/*").count() != text.matches("*/").count()
        || text.matches("\"\"\"").count() % 2 == 1;
    text.is_empty()
        || !splits_a_comment && (text.ends_with([';', '}', ')']) || ends_a_line_of_words)
}

/// Edits are written with LF, and a file of mostly CRLF stays so. A host may keep a mix of both,
/// on which no finding depends.
fn keeping_line_ends(text: &str, edit: impl FnOnce(String) -> Option<String>) -> Option<String> {
    let edited = edit(unix(text))?;
    let is_crlf = text.matches("\r\n").count() * 2 > text.matches('\n').count();
    Some(if is_crlf { unix(&edited).replace('\n', "\r\n") } else { edited })
}
