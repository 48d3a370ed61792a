//! The text that an edit would leave, worked out as the hosts' edit tools do.

use serde_json::{Value, json};

use super::Patch;
use crate::text::unix;

pub enum Change {
    /// The whole new text.
    Write(String),
    Replace(Vec<Replacement>),
    Patch(Patch),
    Cell(CellChange),
    Delete,
    /// The payload does not say, so the guard lets it pass.
    Unknown,
}

pub struct Replacement {
    /// Empty to create the file.
    pub old: String,
    pub new: String,
    pub is_everywhere: bool,
}

pub struct CellChange {
    /// A cell's id, or `cell-N` for its position.
    pub id: Option<String>,
    pub source: String,
    /// `code` or `markdown`, if the edit sets it.
    pub kind: Option<String>,
    pub mode: CellMode,
}

pub enum CellMode {
    Replace,
    InsertAfter,
    Delete,
}

impl Change {
    /// `None` if the result cannot be told, or there is no file afterwards.
    pub fn apply(&self, text: &str) -> Option<String> {
        match self {
            Change::Write(text) => Some(text.clone()),
            Change::Replace(replacements) => keeping_line_ends(text, |text| {
                replacements.iter().try_fold(text, |text, step| step.apply(&unix(&text)))
            }),
            Change::Patch(patch) => keeping_line_ends(text, |text| patch.apply(&text)),
            Change::Cell(change) => change.apply(text),
            Change::Delete | Change::Unknown => None,
        }
    }

    /// The text before the change, given the text after it.
    pub fn undo(&self, text: &str) -> Option<String> {
        let replacements = match self {
            Change::Replace(replacements) => replacements,
            Change::Patch(patch) => return keeping_line_ends(text, |text| patch.undo(&text)),
            _ => return None,
        };
        let undo = |text: String, step: &Replacement| match (unix(&step.new), unix(&step.old)) {
            // Where deleted text stood is not known, and no finding depends on where.
            (new, old) if new.is_empty() => Some(format!("{old}\n{text}")),
            (new, _) if !text.contains(&new) => None,
            (new, old) if step.is_everywhere => Some(text.replace(&new, &old)),
            (new, old) => Some(text.replacen(&new, &old, 1)),
        };
        keeping_line_ends(text, |text| replacements.iter().rev().try_fold(text, undo))
    }
}

/// Edits are written with LF, and a file of mostly CRLF stays so. A host may keep a mix of both,
/// on which no finding depends.
fn keeping_line_ends(text: &str, edit: impl FnOnce(String) -> Option<String>) -> Option<String> {
    let edited = edit(unix(text))?;
    let is_crlf = text.matches("\r\n").count() * 2 > text.matches('\n').count();
    Some(if is_crlf { unix(&edited).replace('\n', "\r\n") } else { edited })
}

impl Replacement {
    fn apply(&self, text: &str) -> Option<String> {
        let (mut old, mut new) = (unix(&self.old), self.new.clone());
        if old.is_empty() {
            return text.trim().is_empty().then_some(new);
        }
        if !text.contains(&old) {
            // Some hosts also take lines that differ in indentation.
            let Some(passage) = with_the_files_quotes(text, &old) else {
                return Patch::of_lines(&old, &new).apply(text);
            };
            old = passage;
            new = curled_like(&new, &old);
        }
        if new.is_empty() && !old.ends_with('\n') && text.contains(&format!("{old}\n")) {
            old.push('\n');
        }
        Some(if self.is_everywhere {
            text.replace(&old, &new)
        } else {
            text.replacen(&old, &new, 1)
        })
    }
}

/// The passage of `text` that is `wanted` but for curly quotes.
fn with_the_files_quotes(text: &str, wanted: &str) -> Option<String> {
    let straighten = |text: &str| text.replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    let straight = straighten(text);
    let skipped = straight[..straight.find(&straighten(wanted))?].chars().count();
    Some(text.chars().skip(skipped).take(wanted.chars().count()).collect())
}

fn curled_like(text: &str, model: &str) -> String {
    let (doubles, singles) = (model.contains(['“', '”']), model.contains(['‘', '’']));
    let before = std::iter::once(' ').chain(text.chars());
    let curl = |(c, before): (char, char)| {
        let opens = before.is_whitespace() || "([{—–".contains(before);
        match (c, opens) {
            ('"', true) if doubles => '“',
            ('"', false) if doubles => '”',
            ('\'', true) if singles => '‘',
            ('\'', false) if singles => '’',
            _ => c,
        }
    };
    text.chars().zip(before).map(curl).collect()
}

impl CellChange {
    fn apply(&self, text: &str) -> Option<String> {
        let mut notebook: Value = serde_json::from_str(text).ok()?;
        let cells = notebook.get_mut("cells")?.as_array_mut()?;
        let position = self.id.as_deref().and_then(|id| {
            let by_number =
                || id.strip_prefix("cell-")?.parse().ok().filter(|number| *number < cells.len());
            cells.iter().position(|cell| cell["id"] == id).or_else(by_number)
        });
        match self.mode {
            CellMode::Delete => drop(cells.remove(position?)),
            CellMode::InsertAfter => {
                let cell = json!({"cell_type": self.kind.as_deref().unwrap_or("code"), "source": self.source});
                cells.insert(position.map_or(0, |position| position + 1), cell);
            }
            CellMode::Replace => {
                let cell = cells[position?].as_object_mut()?;
                cell.insert("source".into(), self.source.as_str().into());
                cell.extend(self.kind.as_deref().map(|kind| ("cell_type".into(), kind.into())));
            }
        }
        serde_json::to_string_pretty(&notebook).ok()
    }
}
