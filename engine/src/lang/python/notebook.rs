//! The code cells of a Jupyter notebook, and where each of their bytes lies in its JSON.

use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::scan::{Scan, first_word, is_word};
use crate::lang::Problem;

/// The cell magics whose body is still Python for this kernel.
const PYTHON_CELL_MAGICS: [&str; 5] = ["time", "timeit", "capture", "prun", "debug"];

/// Magics that people write without their `%`.
const AUTOMAGICS: [&str; 7] = ["pip", "conda", "cd", "ls", "cat", "mkdir", "run"];

#[derive(Default)]
pub struct Notebook {
    /// The cells one after another, with a harmless statement for each magic.
    pub code: String,
    /// The offset in the file of each byte of the code.
    offsets: Vec<u32>,
    /// The ranges of the code that come from the file, which leaves out the stand-ins for magics.
    written: Vec<Range<usize>>,
}

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Metadata {
    kernelspec: Value,
    language_info: Value,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    /// A string, or a list of them.
    #[serde(borrow)]
    source: Option<&'a RawValue>,
}

impl Notebook {
    pub fn read(json: &str) -> Result<Notebook, Problem> {
        let mut notebook = Notebook::default();
        if json.trim().is_empty() {
            return Ok(notebook);
        }
        let invalid = |error: serde_json::Error| Problem::syntax(error.line().max(1) as u32, error);
        let Document { cells, metadata } =
            serde_json::from_str(crate::text::without_bom(json)).map_err(invalid)?;
        let language = metadata.language_info["name"].as_str();
        let language = language.or(metadata.kernelspec["language"].as_str());
        if language.is_none_or(|language| language.to_lowercase().contains("python")) {
            let code_cells = cells.iter().filter(|cell| cell.cell_type == "code");
            for source in code_cells.filter_map(|cell| cell.source) {
                notebook.add_cell(json, source).map_err(invalid)?;
            }
        }
        Ok(notebook)
    }

    pub fn on_disk(&self, offset: usize) -> usize {
        self.offsets.get(offset).or(self.offsets.last()).map_or(0, |&offset| offset as usize)
    }

    /// Where the code before `end` ends in `json`. The code after it may be in another string.
    pub fn end_on_disk(&self, json: &str, end: usize) -> usize {
        let before = &self.code[..self.code.floor_char_boundary(end)];
        before.char_indices().next_back().map_or(0, |(index, last)| {
            let offset = self.on_disk(index);
            offset + written_length(&json.as_bytes()[offset..], last)
        })
    }

    /// The ranges of the file that are not running code.
    pub fn inert_ranges(&self, json: &str) -> Vec<Range<usize>> {
        let mut is_running = vec![false; self.code.len()];
        self.written.iter().for_each(|range| is_running[range.clone()].fill(true));
        Scan::of(&self.code).inert.into_iter().for_each(|range| is_running[range].fill(false));
        let (mut ranges, mut start) = (Vec::new(), 0);
        for (index, c) in self.code.char_indices().filter(|&(index, _)| is_running[index]) {
            let offset = self.on_disk(index);
            ranges.extend((start < offset).then_some(start..offset));
            start = offset + written_length(&json.as_bytes()[offset..], c);
        }
        ranges.push(start..json.len());
        ranges
    }

    fn add_cell(&mut self, json: &str, source: &RawValue) -> serde_json::Result<()> {
        let strings: Vec<&RawValue> = if source.get().starts_with('[') {
            serde_json::from_str(source.get())?
        } else {
            vec![source]
        };
        let (mut cell, start) = (String::new(), self.code.len());
        let mut offset = source.get().as_ptr().addr() - json.as_ptr().addr();
        for string in strings {
            let text: String = serde_json::from_str(string.get())?;
            offset = string.get().as_ptr().addr() - json.as_ptr().addr() + 1;
            for c in text.chars() {
                self.offsets.extend(std::iter::repeat_n(offset as u32, c.len_utf8()));
                offset += written_length(&json.as_bytes()[offset..], c);
            }
            cell += &text;
        }
        let cell_magic = cell.trim_start().strip_prefix("%%").map(first_word);
        if cell_magic.is_some_and(|magic| !PYTHON_CELL_MAGICS.contains(&magic)) {
            self.offsets.truncate(start);
            return Ok(());
        }
        let mut copied = 0;
        for magic in Scan::magics(&cell) {
            self.written.push(start + copied..start + magic.start);
            self.code.extend([&cell[copied..magic.start], "0", &" ".repeat(magic.len() - 1)]);
            copied = magic.end;
        }
        self.written.push(start + copied..start + cell.len());
        self.code.extend([&cell[copied..], "\n"]);
        self.offsets.push(offset as u32);
        Ok(())
    }
}

/// How many bytes at the start of `json` spell `c`.
fn written_length(json: &[u8], c: char) -> usize {
    match json {
        [b'\\', b'u', ..] => 6 * c.len_utf16(),
        [b'\\', ..] => 2,
        _ => c.len_utf8(),
    }
}

/// Whether a line that starts a statement is for IPython: `%time`, `!ls`, `a = !ls`, `len?`.
pub fn is_magic(line: &str) -> bool {
    let is_name = |text: &str| text.bytes().all(|byte| is_word(byte) || b"., *".contains(&byte));
    let (command, rest) = line.split_at(first_word(line).len());
    let is_argument = |rest: &str| {
        rest.starts_with(|c: char| c.is_alphabetic() || "./~-".contains(c))
            && !rest.contains(" = ")
            && !rest.starts_with("-=")
            && !rest.starts_with("/=")
    };
    line.starts_with(['%', '!', '?'])
        || line.trim_end().strip_suffix('?').is_some_and(|name| is_name(name.trim_end_matches('?')))
        || line.split_once('=').is_some_and(|(targets, value)| {
            is_name(targets) && value.trim_start().starts_with(['%', '!'])
        })
        || AUTOMAGICS.contains(&command) && rest.strip_prefix(' ').is_some_and(is_argument)
}
