//! One pass over a Rust file's tokens: its scopes, items, `use` trees and paths.

mod items;
mod paths;

use super::attributes::Attributes;
use crate::lang::reader::{TokenRange, Tokens};

/// These limits bound memory, since a prefix is copied for every leaf below it. No real path or
/// name is longer.
pub const MAX_SEGMENTS: usize = 24;
const MAX_NAME_BYTES: usize = 256;

/// The input of these macros is text, or code for another crate.
const QUOTING_MACROS: [&str; 5] =
    ["stringify", "quote", "quote_spanned", "parse_quote", "parse_quote_spanned"];

/// A path that starts with `::` has an empty first segment.
pub type Path<'a> = Vec<&'a str>;

#[derive(Default)]
pub struct Syntax<'a> {
    /// The first scope is the file's own.
    pub scopes: Vec<Scope<'a>>,
    pub items: Vec<Item<'a>>,
    pub uses: Vec<Use<'a>>,
    pub mentions: Vec<Mention>,
    /// The scope of each macro that is called among a module's items, and the file that it includes.
    pub macro_calls: Vec<(usize, Option<&'a str>)>,
    /// The test-only code, in order. No range lies within another.
    pub test_ranges: Vec<TokenRange>,
    pub malformed_use: Option<usize>,
}

pub struct Scope<'a> {
    pub parent: Option<usize>,
    /// The nearest scope that is a module: this one, unless it is a block.
    pub module: usize,
    pub name: &'a str,
}

pub struct Item<'a> {
    /// `fn`, `struct`, `mod` and so on. An `impl` is named after its type.
    pub keyword: &'a str,
    pub name: &'a str,
    pub at: usize,
    pub scope: usize,
    /// The `impl` or `trait` that holds it, among the items.
    pub owner: Option<usize>,
    /// The opening brace.
    pub body: Option<usize>,
    /// The scope that an inline module opens.
    pub inner: Option<usize>,
    pub attributes: Attributes<'a>,
    pub is_test: bool,
}

/// One leaf of a `use` tree, or an `extern crate`.
pub struct Use<'a> {
    /// A glob ends in `*`.
    pub path: Path<'a>,
    pub name: &'a str,
    /// The first token of the statement.
    pub statement: usize,
    /// The token of the last segment.
    pub at: usize,
    /// The tokens of the leaf, from the brace or comma before it to the end of its alias.
    pub tokens: TokenRange,
    pub scope: usize,
    pub is_public: bool,
    pub is_test: bool,
}

/// The first word of a path that is written in place.
pub struct Mention {
    pub at: usize,
    pub scope: usize,
    pub is_test: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Items,
    Everything,
}

#[derive(Clone, Copy, Default)]
struct Context {
    scope: usize,
    owner: Option<usize>,
    /// Whether this is in a function, a type or a value, and so not among a module's items.
    is_local: bool,
    /// Whether this is in a macro's definition, whose paths are resolved where it is called.
    is_template: bool,
    is_attribute: bool,
}

struct Reader<'t, 'a> {
    tokens: &'t Tokens<'a>,
    depth: Depth,
    syntax: Syntax<'a>,
}

pub fn read<'a>(tokens: &Tokens<'a>, depth: Depth) -> Syntax<'a> {
    let scopes = vec![Scope { parent: None, module: 0, name: "" }];
    let syntax = Syntax { scopes, ..Syntax::default() };
    let mut reader = Reader { tokens, depth, syntax };
    reader.group(tokens.all(), Context::default());
    reader.syntax
}

/// The name at this token, without `r#`.
pub fn name<'a>(tokens: &Tokens<'a>, at: usize) -> Option<&'a str> {
    let word = tokens.word(at).filter(|word| word.len() <= MAX_NAME_BYTES)?;
    Some(word.strip_prefix("r#").unwrap_or(word))
}
