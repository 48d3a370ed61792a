//! A file's tokens, addressed by index, in which each opening bracket knows its closing one.

use std::ops::Range;

use super::branches;
use super::lexer::{Dialect, Lexer};
use crate::lang::{MAX_NESTING, Problem};
use crate::text::Lines;

/// A token's kind is its own character if it is a single mark, or else one of these.
pub mod kind {
    /// The kind of any index before the first token or after the last.
    pub const END: u8 = 0;
    pub const WORD: u8 = 1;
    pub const STRING: u8 = 2;
    /// A number, a character or a lifetime.
    pub const LITERAL: u8 = 3;
    pub const COMMENT: u8 = 4;
    /// `::`
    pub const PATH: u8 = 5;
    /// `:=`
    pub const DEFINE: u8 = 6;
    /// `->` or `=>`
    pub const ARROW: u8 = 7;
    /// `..` or `...`
    pub const DOTS: u8 = 8;
    pub const STRAY: u8 = 9;
    /// A line for the preprocessor.
    pub const DIRECTIVE: u8 = 10;
}

/// A run of tokens, by index.
pub type TokenRange = Range<usize>;

struct Token {
    kind: u8,
    start: u32,
    end: u32,
    /// The index of the closing bracket, or for any other token its own.
    last: u32,
}

pub struct Tokens<'a> {
    source: &'a str,
    list: Vec<Token>,
    pub comments: Vec<Range<usize>>,
    pub directives: Vec<Range<usize>>,
    pub problem: Option<Problem>,
    /// The problem has kept the rest of the text from being read.
    pub is_cut_short: bool,
}

/// The brackets that are open, and how many of each type.
#[derive(Default)]
struct Open {
    stack: Vec<usize>,
    counts: [usize; 3],
}

fn bracket_type(bracket: u8) -> usize {
    match bracket {
        b'(' | b')' => 0,
        b'[' | b']' => 1,
        _ => 2,
    }
}

impl<'a> Tokens<'a> {
    /// A text that is nested too deep has no tokens, so a reader may recurse into brackets.
    pub fn read(source: &'a str, dialect: Dialect) -> Self {
        let tokens = Tokens::read_first(usize::MAX, source, dialect);
        if dialect != Dialect::CSharp || tokens.problem.is_none() || tokens.directives.is_empty() {
            return tokens;
        }
        let first_branches =
            Tokens::of(source, branches::live(source, Lexer::new(source, dialect), false));
        if first_branches.problem.is_none() && !tokens.is_cut_short {
            first_branches
        } else {
            tokens
        }
    }

    pub fn read_first(most: usize, source: &'a str, dialect: Dialect) -> Self {
        let mut lexer = Lexer::new(source, dialect);
        let tokens = match dialect {
            Dialect::C | Dialect::CSharp => {
                Tokens::paired(most, source, branches::live(source, &mut lexer, true), false)
            }
            Dialect::Php => {
                Tokens::paired(most, source, [lexer.page()].into_iter().chain(&mut lexer), false)
            }
            _ => Tokens::paired(most, source, &mut lexer, dialect == Dialect::Go),
        };
        // In C, a quote may stay open in text that is never compiled. It ends with its line.
        let open_string = lexer.quotes.unterminated().filter(|_| dialect != Dialect::C);
        tokens.ended(lexer.unterminated.or(open_string))
    }

    /// Those of the [`super::template::Code`] of a template.
    pub fn read_code(template: &'a str, code: &str, dialect: Dialect) -> Self {
        let mut lexer = Lexer::new(code, dialect);
        Tokens::of(template, &mut lexer).ended(lexer.unterminated.or(lexer.quotes.unterminated()))
    }

    /// For a language with a lexer of its own.
    pub fn of(source: &'a str, lexer: impl Iterator<Item = (u8, Range<usize>)>) -> Self {
        Tokens::paired(usize::MAX, source, lexer, false)
    }

    /// Notes where a literal or a comment starts that never ends.
    pub fn ended(mut self, unterminated: Option<usize>) -> Self {
        if let Some(offset) = unterminated.filter(|_| !self.is_cut_short) {
            let line = Lines::new(self.source).at(self.source.floor_char_boundary(offset));
            self.problem = Some(Problem::syntax(line, "a literal or a comment never ends"));
            self.is_cut_short = true;
        }
        self
    }

    fn paired(
        most: usize,
        source: &'a str,
        lexer: impl Iterator<Item = (u8, Range<usize>)>,
        is_go: bool,
    ) -> Self {
        let list = Vec::with_capacity(most.min(source.len() / 5));
        let (comments, directives, mut open) = (Vec::new(), Vec::new(), Open::default());
        let mut tokens =
            Tokens { source, list, comments, directives, problem: None, is_cut_short: false };
        for (kind, bytes) in lexer {
            if matches!(kind, kind::COMMENT | kind::DIRECTIVE) {
                if kind == kind::COMMENT { &mut tokens.comments } else { &mut tokens.directives }
                    .push(bytes);
                continue;
            }
            if is_go {
                tokens.end_go_statement(bytes.start);
            }
            let index = tokens.len();
            tokens.push(kind, bytes);
            match kind {
                b'(' | b'[' | b'{' if open.stack.len() == MAX_NESTING => {
                    tokens.problem = Some(Problem::too_deep(tokens.line(index)));
                    tokens.list.clear();
                    tokens.is_cut_short = true;
                    return tokens;
                }
                b'(' | b'[' | b'{' => {
                    open.stack.push(index);
                    open.counts[bracket_type(kind)] += 1;
                }
                b')' | b']' | b'}' => tokens.close(&mut open, index),
                _ if index >= most => break,
                _ => {}
            }
        }
        for &index in open.stack.iter().rev() {
            tokens.leave_open(index, tokens.len());
        }
        tokens
    }

    fn push(&mut self, kind: u8, bytes: Range<usize>) {
        let (start, end, last) = (bytes.start as u32, bytes.end as u32, self.len() as u32);
        self.list.push(Token { kind, start, end, last });
    }

    /// Go's semicolons are implied at the ends of lines.
    fn end_go_statement(&mut self, next: usize) {
        let Some(last) = self.list.last() else { return };
        let (end, source) = (last.end as usize, self.source.as_bytes());
        if end == next || !source[end..next].contains(&b'\n') {
            return;
        }
        let ends = match last.kind {
            kind::WORD => !matches!(self.text(self.len() - 1), "import" | "var" | "const" | "type"),
            kind::STRING | kind::LITERAL | b')' | b']' | b'}' => true,
            _ => source[..end].ends_with(b"++") || source[..end].ends_with(b"--"),
        };
        if ends {
            self.push(b';', end..end);
        }
    }

    fn close(&mut self, open: &mut Open, index: usize) {
        let bracket = bracket_type(self.kind(index));
        if open.counts[bracket] == 0 {
            self.report_problem(index, format_args!("`{}` closes nothing", self.text(index)));
            self.list[index].kind = kind::STRAY;
            return;
        }
        while let Some(opener) = open.stack.pop() {
            open.counts[bracket_type(self.kind(opener))] -= 1;
            if bracket_type(self.kind(opener)) == bracket {
                self.list[opener].last = index as u32;
                return;
            }
            self.leave_open(opener, index);
        }
    }

    fn leave_open(&mut self, opener: usize, until: usize) {
        self.list[opener].last = until as u32;
        self.report_problem(opener, format_args!("`{}` is never closed", self.text(opener)));
    }

    /// Only the first problem is kept.
    pub fn report_problem(&mut self, index: usize, cause: impl std::fmt::Display) {
        if self.problem.is_none() {
            self.problem = Some(Problem::syntax(self.line(index), cause));
        }
    }

    fn line(&self, index: usize) -> u32 {
        Lines::new(self.source).at(self.offset(index))
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn all(&self) -> TokenRange {
        0..self.len()
    }

    pub fn kind(&self, index: usize) -> u8 {
        self.list.get(index).map_or(kind::END, |token| token.kind)
    }

    pub fn kind_before(&self, index: usize) -> u8 {
        self.kind(index.wrapping_sub(1))
    }

    pub fn text(&self, index: usize) -> &'a str {
        let text = |token: &Token| self.source.get(token.start as usize..token.end as usize);
        self.list.get(index).and_then(text).unwrap_or("")
    }

    pub fn text_before(&self, index: usize) -> &'a str {
        self.text(index.wrapping_sub(1))
    }

    pub fn word(&self, index: usize) -> Option<&'a str> {
        (self.kind(index) == kind::WORD).then(|| self.text(index))
    }

    /// What stands between a string's quotes, escapes as written.
    pub fn string(&self, index: usize) -> Option<&'a str> {
        let text = (self.kind(index) == kind::STRING).then(|| self.text(index))?;
        let quoted = text.trim_start_matches('r').trim_matches('#');
        quoted.strip_prefix(['"', '`', '\''])?.strip_suffix(['"', '`', '\''])
    }

    pub fn offset(&self, index: usize) -> usize {
        self.list.get(index).map_or(self.source.len(), |token| token.start as usize)
    }

    /// Whether anything stands between this token and the one before it.
    pub fn is_spaced(&self, index: usize) -> bool {
        self.bytes(0..index).end < self.offset(index)
    }

    pub fn bytes(&self, range: TokenRange) -> Range<usize> {
        let last = self.list.get(range.end.wrapping_sub(1));
        self.offset(range.start)..last.map_or(self.source.len(), |token| token.end as usize)
    }

    /// The next token, past whatever this one opens.
    pub fn after(&self, index: usize) -> usize {
        self.list.get(index).map_or(index, |token| token.last as usize) + 1
    }

    /// The tokens between this bracket and the one that closes it.
    pub fn inside(&self, index: usize) -> TokenRange {
        index + 1..(self.after(index) - 1).max(index + 1)
    }

    /// The tokens of `range` that are in no bracket. An opening bracket stands for its group.
    pub fn level(&self, range: TokenRange) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(range.start), |index| Some(self.after(*index)))
            .take_while(move |index| *index < range.end)
    }

    /// The first token at this level that is one of `kinds`, or the end of `range`.
    pub fn find(&self, range: TokenRange, kinds: &[u8]) -> usize {
        self.level(range.clone()).find(|at| kinds.contains(&self.kind(*at))).unwrap_or(range.end)
    }

    /// The runs between the `separator`s at this level that are not empty.
    pub fn split(&self, mut range: TokenRange, separator: u8) -> impl Iterator<Item = TokenRange> {
        let runs = std::iter::from_fn(move || {
            let end = (!range.is_empty()).then(|| self.find(range.clone(), &[separator]))?;
            Some(std::mem::replace(&mut range.start, end + 1)..end)
        });
        runs.filter(|run| !run.is_empty())
    }

    /// If type arguments open at this token: the token after them, and how many there are, up to 14.
    pub fn generics(&self, open: usize) -> Option<(usize, u8)> {
        if self.kind(open) != b'<' {
            return None;
        }
        let (mut depth, mut count) = (0, 1);
        for at in self.level(open..self.len()).take(128) {
            match self.kind(at) {
                b'<' => depth += 1,
                b'>' if depth == 1 => return Some((at + 1, count)),
                b'>' => depth -= 1,
                b',' if depth == 1 => count = 14.min(count + 1),
                kind::WORD
                | kind::PATH
                | kind::ARROW
                | b','
                | b'.'
                | b'?'
                | b'*'
                | b':'
                | b'@'
                | b'('
                | b'[' => {}
                _ => break,
            }
        }
        None
    }

    /// The words from `first` on that `separator` joins, as in `a.b.c`.
    pub fn chain(&self, first: usize, separator: u8) -> impl Iterator<Item = usize> + Clone {
        let next = move |at: &usize| (self.kind(at + 1) == separator).then_some(at + 2);
        std::iter::successors(Some(first), next).take_while(|at| self.kind(*at) == kind::WORD)
    }

    pub fn words(&self, first: usize, separator: u8) -> Vec<&'a str> {
        self.chain(first, separator).map(|at| self.text(at)).collect()
    }
}
