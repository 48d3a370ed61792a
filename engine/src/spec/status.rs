//! The status of a known coupling.

use super::entries::Entry;
use super::markdown::Shape;
use super::words::{self, Word};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Keep,
    Refactor,
    Defer,
}

impl Status {
    /// The status of each entry: its own, that of an item nested in it, or that of its label.
    pub(super) fn of_each(entries: &[Entry<'_>]) -> Vec<Option<Status>> {
        let own = |entry: &Entry<'_>| {
            let is_nested = entry.parent.is_some() || entry.text.ends_with(':');
            let is_heading = matches!(entry.block.shape, Shape::Heading(_));
            let in_cells = entry.cells.iter().rev().find_map(|cell| Status::read(cell, 0));
            in_cells.or_else(|| Status::read(&entry.text, usize::from(!is_nested && !is_heading)))
        };
        let mut statuses: Vec<Option<Status>> = entries.iter().map(own).collect();
        let labels = statuses.clone();
        for (index, entry) in entries.iter().enumerate() {
            let Some(above) = entry.label else { continue };
            let is_only_status = words::split(&entry.text).first().is_some_and(|first| {
                first.text == "status"
                    || Status::named_by(first).is_some() && entry.parent.is_some()
            });
            if is_only_status {
                statuses[above] = statuses[above].or(labels[index]);
            }
            statuses[index] = statuses[index].or(labels[above]);
        }
        statuses
    }

    /// Reads "status: keep", or else a clause that is nothing but a status. The first `skipped`
    /// clauses are names.
    fn read(text: &str, skipped: usize) -> Option<Status> {
        let text = text.replace([':', '='], ";");
        let words = words::split(&text);
        let clauses = words::clauses(&text, &words);
        let keyed = words.iter().rposition(|word| word.text == "status").and_then(|at| {
            let value =
                words[at + 1..].iter().position(|word| !word.is(&["is", "to", "be", "will"]))?;
            Some(&words[at + 1 + value..])
        });
        if let Some([first, rest @ ..]) = keyed {
            // "keep | refactor | defer" and "keep or refactor" have made no choice.
            let other = rest.iter().find(|word| word.text != "or").filter(|next| {
                text[first.end..next.start].contains(['|', '/']) || rest[0].text == "or"
            });
            return Status::named_by(first).filter(|_| other.and_then(Status::named_by).is_none());
        }
        clauses.into_iter().skip(skipped).rev().find_map(|(_, clause)| match clause {
            [word] => Status::named_by(word),
            [to, word] if to.text == "to" => Status::named_by(word),
            _ => None,
        })
    }

    fn named_by(word: &Word) -> Option<Status> {
        match &*word.text {
            "keep" | "kept" | "keeping" | "accepted" | "permanent" => Some(Status::Keep),
            "refactor" | "refactoring" | "refactored" => Some(Status::Refactor),
            "defer" | "deferred" | "postponed" => Some(Status::Defer),
            _ => None,
        }
    }
}
