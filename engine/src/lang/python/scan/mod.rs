//! One quick pass over Python that knows only strings, comments, brackets and indentation. It finds
//! the few pieces that the parser must see, and whether the text is safe to parse at all.

mod lines;
mod strings;
mod words;

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::depth;
use crate::lang::MAX_NESTING;
use crate::text::stops::{Stops, any_of};
use lines::{Block, Line};
use strings::Quote;
pub use words::{first_word, is_word};

#[derive(Default)]
pub struct Scan {
    /// Import statements, and calls that may import.
    pub pieces: Vec<Piece>,
    /// Strings, comments and import statements, in order. A name in them does not count as used.
    pub skipped: Vec<Range<u32>>,
    /// Comments and docstrings.
    pub inert: Vec<Range<usize>>,
    /// Statements with a fault, or in a notebook its magics.
    pub unparsable: Vec<Range<usize>>,
    /// The indented bodies of the outermost functions.
    pub bodies: Vec<Range<usize>>,
    /// The indented bodies of the classes that stand in no block.
    pub class_bodies: Vec<Range<usize>>,
    /// The first fault and its offset.
    pub fault: Option<(usize, Fault)>,
    /// The code is written so oddly that parsing only the pieces may miss an import.
    pub is_doubtful: bool,
}

pub struct Piece {
    pub range: Range<usize>,
    pub is_type_only: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    TooDeep,
    Syntax(&'static str),
}

impl Scan {
    pub fn of(text: &str) -> Scan {
        let mut scan = Scanner::new(text, Mode::Strict).run();
        if let Some((_, Fault::Syntax(_))) = scan.fault {
            let first = scan.fault;
            scan = Scanner::new(text, Mode::Recovering).run();
            if !scan.is_too_deep() {
                scan.fault = first;
            }
        }
        // These are too rare to be worth a stop of the scanner.
        static RARE_LOADERS: LazyLock<[Finder; 2]> =
            LazyLock::new(|| ["sys.modules", "resolve_name"].map(Finder::new));
        scan.is_doubtful |= RARE_LOADERS.iter().any(|word| word.find(text.as_bytes()).is_some());
        scan
    }

    /// The lines of a notebook's cell that are meant for IPython.
    pub fn magics(cell: &str) -> Vec<Range<usize>> {
        Scanner::new(cell, Mode::Magics).run().unparsable
    }

    pub fn is_too_deep(&self) -> bool {
        matches!(self.fault, Some((_, Fault::TooDeep)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Stops at the first fault.
    Strict,
    /// In text that has a fault, a line that looks like a new statement closes the open brackets.
    Recovering,
    Magics,
}

#[derive(Clone, Copy)]
enum Open {
    /// A bracket, with the byte that closes it.
    Bracket(u8),
    /// The expression in an f-string's `{…}`.
    Field(Quote),
    /// What follows the colon in such a field.
    Format,
}

struct Scanner<'a> {
    text: &'a str,
    bytes: &'a [u8],
    at: usize,
    mode: Mode,
    open: Vec<(usize, Open)>,
    blocks: Vec<Block>,
    line: Line,
    /// The start of the call being read, and how many brackets were open there.
    call: Option<(usize, usize)>,
    /// The indentation of the outermost `def` around this line, and whether its body has begun.
    function: Option<(usize, bool)>,
    /// In one of those classes, whether its body has begun.
    class: Option<bool>,
    found: Scan,
}

const UNCLOSED: &str = "a bracket is never closed";

impl<'a> Scanner<'a> {
    fn new(text: &'a str, mode: Mode) -> Self {
        let at = if text.starts_with('\u{feff}') { 3 } else { 0 };
        let (open, blocks, line, call, function, class) = Default::default();
        let found = Scan { skipped: Vec::with_capacity(text.len() / 64), ..Scan::default() };
        Scanner {
            text,
            bytes: text.as_bytes(),
            at,
            mode,
            open,
            blocks,
            line,
            call,
            function,
            class,
            found,
        }
    }

    fn run(mut self) -> Scan {
        self.start_line();
        let matters = |byte, next| {
            // Every word that `word` acts on holds `mp` or `TY`.
            let pair = |[first, second]: [u8; 2]| any_of(byte, [first]) & any_of(next, [second]);
            any_of(byte, *b"()[]{}\"'#\n\r\\:;") | pair(*b"mp") | pair(*b"TY")
        };
        let mut stops = Stops::default();
        while let Some(start) = stops.next(self.bytes, self.at, matters) {
            let byte = self.bytes[start];
            self.at = start + 1;
            match byte {
                b'(' => self.push(start, Open::Bracket(b')')),
                b'[' | b'{' => self.push(start, Open::Bracket(byte + 2)),
                b')' | b']' | b'}' => self.close(byte),
                b'"' | b'\'' => self.string(start),
                b'm' | b'T' => self.word(self.word_start(start)),
                b'#' => self.comment(start),
                b'\n' | b'\r' => self.line_break(start),
                b'\\' => self.skip_line_break(),
                b':' => self.colon(start),
                b';' if self.open.is_empty() => self.end_statement(start),
                _ => {}
            }
        }
        self.at = self.bytes.len();
        self.abandon_brackets();
        self.end_line(self.bytes.len());
        self.found
    }

    /// The start of the word that ends at `end`.
    fn word_start(&self, end: usize) -> usize {
        let before = self.bytes[self.line.start..end].iter().rev();
        end - before.take_while(|byte| is_word(**byte)).count()
    }

    fn word(&mut self, start: usize) {
        let word = first_word(&self.text[start..]);
        self.at = start + word.len();
        match word {
            "import" if self.open.is_empty() => self.line.is_import = true,
            "import" => self.fault_if_open(),
            "import_module" | "__import__" => self.importing_call(start),
            "TYPE_CHECKING" => self.line.names_type_checking = true,
            _ => {}
        }
    }

    fn importing_call(&mut self, name_start: usize) {
        if self.call.is_some() || self.line.is_import {
            return;
        }
        if self.peek() != b'(' {
            self.found.is_doubtful |= !matches!(self.peek(), b',' | b'.');
            return;
        }
        let callee = self.bytes[..name_start].iter().rev();
        let start = name_start - callee.take_while(|&&byte| is_word(byte) || byte == b'.').count();
        let gap = |c: char| c.is_ascii_whitespace() || c == '\\';
        let before = self.text[..start].trim_end_matches(gap);
        let may_be_no_call = ["def", "class", "case", "."].iter().any(|end| before.ends_with(end));
        if may_be_no_call || self.bytes[start] == b'.' {
            self.found.is_doubtful = true;
        } else {
            self.call = Some((start, self.open.len()));
        }
    }

    fn push(&mut self, offset: usize, open: Open) {
        self.open.push((offset, open));
        if self.open.len() > MAX_NESTING {
            self.stop(offset, Fault::TooDeep);
        }
    }

    fn close(&mut self, closer: u8) {
        match self.open.pop() {
            Some((_, Open::Bracket(expected))) if expected == closer => {
                if let Some((start, _)) = self.call.take_if(|call| call.1 == self.open.len()) {
                    self.add_piece(start..self.at);
                }
            }
            Some((offset, Open::Field(quote))) if closer == b'}' => self.template(offset, quote),
            Some((offset, _)) => self.fault(offset, UNCLOSED),
            None => self.fault(self.at - 1, "a bracket is closed that was never opened"),
        }
    }

    fn colon(&mut self, offset: usize) {
        match self.open.last().copied() {
            Some((start, Open::Field(quote))) => {
                self.open.pop();
                self.open.push((start, Open::Format));
                self.template(start, quote);
            }
            None if self.bytes.get(self.at) != Some(&b'=') => self.end_header(offset),
            _ => {}
        }
    }

    fn comment(&mut self, start: usize) {
        self.at = self.end_of_line(start);
        self.found.inert.push(start..self.at);
        self.mark_skipped(start);
    }

    fn add_piece(&mut self, range: Range<usize>) {
        self.found.pieces.push(Piece { range, is_type_only: self.line.is_type_only });
    }

    /// Records that the text from `start` to here is a string or a comment.
    fn mark_skipped(&mut self, start: usize) {
        self.found.skipped.push(start as u32..self.at as u32);
    }

    fn fault_if_open(&mut self) {
        if let Some(&(offset, _)) = self.open.last() {
            self.fault(offset, UNCLOSED);
        }
    }

    fn abandon_brackets(&mut self) {
        self.fault_if_open();
        self.open.clear();
    }

    fn fault(&mut self, offset: usize, cause: &'static str) {
        self.line.is_faulty = true;
        self.call = None;
        if self.mode == Mode::Strict && self.found.fault.is_none() {
            self.stop(offset, Fault::Syntax(cause));
        }
    }

    fn stop(&mut self, offset: usize, fault: Fault) {
        self.found.fault = Some((offset, fault));
        self.at = self.bytes.len();
        self.open.clear();
        self.line = Line { start: self.at, statement: self.at, ..Line::default() };
    }

    /// Refuses a statement whose operators alone would make too deep a tree.
    fn check_depth(&mut self, range: Range<usize>) {
        if depth::is_excessive(&self.text[range.clone()]) {
            self.stop(range.start, Fault::TooDeep);
        }
    }

    fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    fn end_of_line(&self, from: usize) -> usize {
        memchr::memchr2(b'\n', b'\r', &self.bytes[from..]).map_or(self.bytes.len(), |n| from + n)
    }

    fn skip_line_break(&mut self) {
        self.at += usize::from(self.peek() == b'\r');
        self.at += usize::from(self.peek() == b'\n');
    }
}
