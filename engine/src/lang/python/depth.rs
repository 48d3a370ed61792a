//! Refuses code whose syntax tree would be too deep, since walking and dropping a tree both recurse.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{ModModule, PySourceType};
use ruff_python_parser::{Mode, Parsed, lexer, parse_unchecked_source};

/// The most operators on one path through an expression. CPython gives up before this.
pub const MAX_CHAIN: usize = 10_000;

/// Parses `text`, even with syntax errors, unless it is too deep.
pub fn parse(text: &str) -> Option<Parsed<ModModule>> {
    parse_filled(text, 0)
}

/// The same for a text in which `filled` bytes are spaces or `#`, and so are no operators.
pub fn parse_filled(text: &str, filled: usize) -> Option<Parsed<ModModule>> {
    let is_safe = text.len() - filled <= MAX_CHAIN || !is_excessive(text);
    is_safe.then(|| parse_unchecked_source(text, PySourceType::Python))
}

/// What is known of one bracket's contents.
#[derive(Default)]
struct Level {
    /// Operators in the current item, and the depth of its deepest bracket.
    operators: usize,
    inner: usize,
    /// The depth of the deepest item so far.
    deepest: usize,
    /// After `yield`, commas do not end the expression.
    has_yield: bool,
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest.max(self.operators + self.inner)
    }
}

/// Whether the tree of `text` could be deeper than [`MAX_CHAIN`].
pub fn is_excessive(text: &str) -> bool {
    use TokenKind::*;
    if text.len() <= MAX_CHAIN {
        return false;
    }
    let mut lexer = lexer::lex(text, Mode::Module);
    let (mut level, mut outer) = (Level::default(), Vec::new());
    // Until its colon comes, the parser takes anything for a lambda's parameters.
    let mut open_lambdas: Vec<usize> = Vec::new();
    while level.depth() + outer.len() <= MAX_CHAIN {
        match lexer.next_token() {
            EndOfFile => {
                return outer.iter().chain([&level]).map(Level::depth).sum::<usize>() > MAX_CHAIN;
            }
            Name | Int | Float | String | Comment | NonLogicalNewline => {}
            FStringStart | FStringMiddle | FStringEnd => {}
            Lpar | Lsqb | Lbrace => outer.push(std::mem::take(&mut level)),
            Rpar | Rsqb | Rbrace if open_lambdas.last().is_none_or(|&at| at < outer.len()) => {
                let Some(parent) = outer.pop() else { continue };
                let inner = parent.inner.max(level.depth());
                level = Level { operators: parent.operators + 1, inner, ..parent };
            }
            token @ (Comma | Semi | Newline) => {
                let is_in_lambda = open_lambdas.last().is_some_and(|&at| at >= outer.len());
                if !is_in_lambda && (token != Comma || !level.has_yield) {
                    level = Level { deepest: level.depth(), ..Level::default() };
                }
            }
            token => {
                level.operators += 1;
                match token {
                    Lambda => open_lambdas.push(outer.len()),
                    Colon => _ = open_lambdas.pop_if(|at| *at == outer.len()),
                    Yield => level.has_yield = true,
                    _ => {}
                }
            }
        }
    }
    true
}
