//! Edits to one cell of a Jupyter notebook.

use serde_json::{Value, json};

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

impl CellChange {
    pub(super) fn apply(&self, text: &str) -> Option<String> {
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
