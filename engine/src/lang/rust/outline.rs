//! What a Rust file defines and re-exports.

use rustc_hash::FxHashSet;

use super::scopes::Scopes;
use super::syntax::{self, Depth, Item, Syntax};
use crate::lang::reader::behaviour::{is_behaviour, kind_of, symbol};
use crate::lang::reader::kind::ARROW;
use crate::lang::reader::{TokenRange, Tokens};
use crate::lang::{Import, Outline, Reexport, SymbolKind};
use crate::text::Lines;

/// Implementing one of these says nothing of what a type does.
const COMMON_TRAITS: [&str; 27] = [
    "Debug",
    "Display",
    "Default",
    "Clone",
    "From",
    "TryFrom",
    "Into",
    "FromStr",
    "AsRef",
    "Deref",
    "DerefMut",
    "PartialEq",
    "PartialOrd",
    "Ord",
    "Hash",
    "Serialize",
    "Deserialize",
    "Add",
    "Sub",
    "Mul",
    "Div",
    "Neg",
    "Index",
    "IntoIterator",
    "FromIterator",
    "IntoResponse",
    "Borrow",
];

/// The trait, if any, and the type that an `impl` or `trait` block is about.
#[derive(Clone, Copy, Default)]
struct Block<'a> {
    implemented: Option<&'a str>,
    subject: &'a str,
}

pub fn read(text: &str, tokens: &Tokens) -> Outline {
    let syntax = syntax::read(tokens, Depth::Items);
    let blocks: Vec<Block> = syntax.items.iter().map(|item| block(tokens, item)).collect();
    let items = || syntax.items.iter().filter(|item| !item.is_test);
    let is_error = |block: &&Block| block.implemented == Some("Error");
    let errors: FxHashSet<&str> =
        blocks.iter().filter(is_error).map(|block| block.subject).collect();
    let active = items().filter_map(|method| {
        let Block { implemented, subject } = blocks[method.owner?];
        let is_own = !implemented.is_some_and(|name| COMMON_TRAITS.contains(&name));
        let body = tokens.inside(method.body?);
        let works = is_behaviour(tokens, method.name, body) && !is_constructor(tokens, method);
        (method.keyword == "fn" && is_own && works).then_some(subject)
    });
    let active: FxHashSet<&str> = active.collect();

    let symbols = items().filter_map(|item| {
        let is_data = item.attributes.derives_data || errors.contains(item.name);
        let kind = match (item.keyword, item.owner) {
            ("fn", Some(_)) => SymbolKind::Method,
            ("impl" | "mod", _) | (_, Some(_)) => return None,
            ("fn" | "macro_rules", _) => SymbolKind::Function,
            ("struct", _) => {
                kind_of(item.name, is_data || is_record(tokens, item), active.contains(item.name))
            }
            ("static", _) if !holds_literal(tokens, item) => SymbolKind::Unknown,
            _ => SymbolKind::Passive,
        };
        let is_public = item.attributes.is_public
            || item.owner.is_some_and(|owner| {
                blocks[owner].implemented.is_some() || syntax.items[owner].attributes.is_public
            });
        Some(symbol(item.name, kind, item.owner.map(|owner| blocks[owner].subject), is_public))
    });
    let reexports = reexports(text, tokens, &syntax);
    Outline { symbols: symbols.collect(), reexports, ..Outline::default() }
}

fn block<'a>(tokens: &Tokens<'a>, item: &Item<'a>) -> Block<'a> {
    let mut block = Block { implemented: None, subject: item.name };
    let header: TokenRange = item.at + 1..item.body.filter(|_| item.keyword == "impl").unwrap_or(0);
    let mut angles = 0;
    for at in tokens.level(header) {
        match tokens.text(at) {
            "<" => angles += 1,
            ">" => angles -= 1,
            _ if angles > 0 => {}
            "where" => break,
            "for" => block.implemented = Some(block.subject),
            _ => block.subject = syntax::name(tokens, at).unwrap_or(block.subject),
        }
    }
    block
}

/// Whether most of a struct's fields are public.
fn is_record(tokens: &Tokens, item: &Item) -> bool {
    let open = tokens.find(item.at..tokens.len(), b"{;");
    let count =
        |word| tokens.level(tokens.inside(open)).filter(|at| tokens.text(*at) == word).count();
    tokens.kind(open) == b'{' && count("pub") * 2 > count(":")
}

/// Whether the method takes no `self` and returns `Self`.
fn is_constructor(tokens: &Tokens, method: &Item) -> bool {
    let end = method.body.unwrap_or(method.at);
    let arrow = tokens.find(method.at..end, &[ARROW]);
    !(method.at..arrow).any(|at| tokens.text(at) == "self")
        && (arrow..end).any(|at| tokens.text(at) == "Self")
}

/// Whether a `static` holds a reference, an array or a primitive, rather than a `Mutex` or a client.
fn holds_literal(tokens: &Tokens, item: &Item) -> bool {
    let first = tokens.text(item.at + 3);
    matches!(first, "&" | "[")
        || first.starts_with(char::is_lowercase) && tokens.kind(item.at + 4) == b'='
}

fn reexports(text: &str, tokens: &Tokens, syntax: &Syntax) -> Vec<Reexport> {
    let (scopes, mut lines) = (Scopes::new(syntax), Lines::new(text));
    let offered = syntax.uses.iter().filter(|leaf| leaf.is_public && !leaf.is_test);
    let reexports = offered.filter_map(|leaf| {
        let anchored = scopes.anchor(leaf.scope, &leaf.path).filter(|path| !path.is_local)?;
        let (name, module) = anchored.path.split_last().filter(|(_, module)| !module.is_empty())?;
        let span = lines.anchored_span(tokens.offset(leaf.at), tokens.bytes(leaf.tokens.clone()));
        let import = Import::new(&module.join("::"), [*name]).at(span);
        Some(Reexport { name: leaf.name.into(), import })
    });
    reexports.collect()
}
