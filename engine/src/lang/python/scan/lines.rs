//! Logical lines: where they and their statements end, and which run only for a type checker.

use std::ops::Range;

use super::{Fault, Mode, Scanner, first_word, is_word};
use crate::lang::MAX_NESTING;
use crate::lang::python::{depth, notebook, statements};

#[derive(Default)]
pub struct Line {
    pub start: usize,
    pub indent: usize,
    /// Where the statement being read starts: at the start, or after a `:` or `;`.
    pub statement: usize,
    pub is_import: bool,
    pub names_type_checking: bool,
    pub is_type_only: bool,
    pub is_faulty: bool,
}

/// The latest line at one level of indentation.
#[derive(Clone, Copy)]
pub struct Block {
    indent: usize,
    /// Whether the lines that are indented under it run only for a type checker.
    is_type_only: bool,
    /// Whether the line is `if not TYPE_CHECKING` or a later branch of it.
    is_else_type_only: bool,
}

impl Scanner<'_> {
    pub(super) fn line_break(&mut self, offset: usize) {
        if !self.open.is_empty() {
            let next_line = self.at;
            let indent = self.skip_indent();
            if self.mode == Mode::Strict || !self.looks_like_statement(indent) {
                let starts = |keyword: &&[u8]| self.bytes[self.at..].starts_with(keyword);
                if [&b"def "[..], b"async def ", b"class "].iter().any(starts) {
                    self.fault_if_open();
                }
                return;
            }
            self.at = next_line;
            self.abandon_brackets();
        }
        self.end_line(offset);
        self.start_line();
    }

    /// Skips blank lines and comments, up to the start of the next statement.
    pub(super) fn start_line(&mut self) {
        let indent = loop {
            let indent = self.skip_indent();
            match self.peek() {
                b'\n' | b'\r' => self.at += 1,
                b'#' => self.comment(self.at),
                _ if self.mode == Mode::Magics && self.skip_magic() => {}
                _ => break indent,
            }
        };
        self.line = Line { start: self.at, statement: self.at, indent, ..Line::default() };
        self.found.is_doubtful |= self.peek() == b'\\';

        let mut previous = None;
        while let Some(block) = self.blocks.pop_if(|block| block.indent >= indent) {
            previous = Some(block);
        }
        let is_else_type_only = previous.is_some_and(|block| block.is_else_type_only)
            && matches!(first_word(&self.text[self.at..]), "else" | "elif");
        let is_type_only = is_else_type_only || self.blocks.last().is_some_and(|b| b.is_type_only);
        self.line.is_type_only = is_type_only;
        self.blocks.push(Block { indent, is_type_only, is_else_type_only });
        if self.blocks.len() > MAX_NESTING + 1 {
            self.stop(self.at, Fault::TooDeep);
        }
    }

    pub(super) fn end_line(&mut self, end: usize) {
        let range = self.line.start..end;
        self.end_statement(end);
        self.note_body(range.clone());
        self.note_class_body(range.clone());
        if self.line.is_faulty && self.mode == Mode::Recovering {
            self.found.unparsable.push(range.clone());
        }
        if range.len() > depth::MAX_CHAIN && self.mode != Mode::Magics {
            self.check_depth(range);
        }
    }

    fn note_body(&mut self, line: Range<usize>) {
        match (&mut self.function, self.found.bodies.last_mut()) {
            _ if line.is_empty() => {}
            (Some((indent, true)), Some(body)) if self.line.indent > *indent => body.end = line.end,
            (Some((indent, has_body)), _) if self.line.indent > *indent => {
                *has_body = true;
                self.found.bodies.push(line);
            }
            _ => {
                let text = &self.bytes[line];
                let is_function = text.starts_with(b"def ") || text.starts_with(b"async def ");
                self.function = is_function.then_some((self.line.indent, false));
            }
        }
    }

    fn note_class_body(&mut self, line: Range<usize>) {
        match (self.class, self.found.class_bodies.last_mut()) {
            _ if line.is_empty() => {}
            _ if self.line.indent == 0 => {
                self.class = self.bytes[line].starts_with(b"class ").then_some(false);
            }
            (Some(true), Some(body)) => body.end = line.end,
            (Some(_), _) => {
                self.class = Some(true);
                self.found.class_bodies.push(line);
            }
            (None, _) => {}
        }
    }

    pub(super) fn end_statement(&mut self, end: usize) {
        let start = std::mem::replace(&mut self.line.statement, end + 1);
        if std::mem::take(&mut self.line.is_import) {
            let start = end - self.text[start..end].trim_start_matches(is_gap).len();
            while self.found.skipped.pop_if(|range| range.start as usize >= start).is_some() {}
            self.found.skipped.push(start as u32..end as u32);
            while self.found.pieces.pop_if(|piece| piece.range.start >= start).is_some() {}
            self.add_piece(start..end);
        }
    }

    /// Handles a colon outside brackets, which may end the header of an `if`.
    pub(super) fn end_header(&mut self, colon: usize) {
        let is_first = self.line.statement == self.line.start;
        self.end_statement(colon);
        if !is_first || !self.line.names_type_checking {
            return;
        }
        let header = &self.text[self.line.start..colon];
        let keyword @ ("if" | "elif") = first_word(header) else { return };
        let condition = &header[keyword.len()..];
        let guard = (!self.line.is_faulty).then(|| statements::guard_of(condition));
        match (guard.flatten(), self.blocks.last_mut()) {
            (Some(guard), Some(block)) => {
                block.is_type_only |= guard.body;
                block.is_else_type_only |= guard.otherwise;
                self.line.is_type_only = block.is_type_only;
            }
            _ => self.found.is_doubtful = true,
        }
    }

    fn skip_indent(&mut self) -> usize {
        let mut start = self.at;
        loop {
            // This skips eight spaces at a time, since a fifth of all Python is indentation.
            while let Some(chunk) = self.bytes[self.at..].first_chunk() {
                let others = u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8]);
                self.at += others.trailing_zeros() as usize / 8;
                if others != 0 {
                    break;
                }
            }
            match self.peek() {
                b' ' | b'\t' => {}
                b'\x0c' => start = self.at + 1,
                _ => return self.at - start,
            }
            self.at += 1;
        }
    }

    fn looks_like_statement(&self, indent: usize) -> bool {
        let line = &self.text[self.at..self.end_of_line(self.at)];
        let is_name_list = line.bytes().all(|byte| is_word(byte) || b" ,)".contains(&byte));
        matches!(first_word(line), "import" | "from" | "def" | "class")
            || indent <= self.line.indent
                && !is_name_list
                && !line.starts_with([')', ']', '}', '#'])
                && self.mode == Mode::Recovering
    }

    fn skip_magic(&mut self) -> bool {
        let (start, mut end) = (self.at, self.end_of_line(self.at));
        if !notebook::is_magic(&self.text[start..end]) {
            return false;
        }
        while self.bytes[end - 1] == b'\\' && end < self.bytes.len() {
            self.at = end;
            self.skip_line_break();
            end = self.end_of_line(self.at);
        }
        self.at = end;
        self.found.unparsable.push(start..end);
        true
    }
}

fn is_gap(c: char) -> bool {
    c.is_ascii_whitespace() || c == '\\'
}
