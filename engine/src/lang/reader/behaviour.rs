//! Tells types with behaviour from types that only hold data. When in doubt a type is passive, since
//! a false finding costs more than a missed one.

use super::{TokenRange, Tokens};
use crate::lang::{Symbol, SymbolKind};

const PASSIVE_ENDINGS: [&str; 13] = [
    "Error",
    "Exception",
    "Dto",
    "DTO",
    "Request",
    "Response",
    "Event",
    "Config",
    "Configuration",
    "Options",
    "Params",
    "Properties",
    "Builder",
];

const ACTIVE_ENDINGS: [&str; 9] =
    ["Service", "Repository", "Repo", "Client", "Store", "Gateway", "Dao", "DAO", "Manager"];

/// Methods that plain data has too: they construct, print, compare or encode it.
const VALUE_METHODS: [&str; 19] = [
    "new",
    "of",
    "from",
    "default",
    "builder",
    "build",
    "clone",
    "copy",
    "string",
    "tostring",
    "equal",
    "equals",
    "hashcode",
    "compareto",
    "valueof",
    "len",
    "less",
    "swap",
    "validate",
];

const ACCESSOR_VERBS: [&str; 9] =
    ["is", "has", "as", "to", "into", "with", "from", "marshal", "unmarshal"];

/// Whether a method with this body does more than make, show or convert its value, or read or
/// write one field.
pub fn is_behaviour(tokens: &Tokens, name: &str, mut body: TokenRange) -> bool {
    let is_work = |at: usize| match tokens.kind(at) {
        b'(' => tokens.word(at - 1).is_some_and(|callee| !is_value_method(callee)),
        mark => b"+-/%[".contains(&mark),
    };
    !is_value_method(name) && (body.len() > 16 || body.any(is_work))
}

fn is_value_method(name: &str) -> bool {
    let starts_with = |verb: &&str| {
        name.split_at_checked(verb.len()).is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(verb) && !rest.starts_with(char::is_lowercase)
        })
    };
    VALUE_METHODS.iter().any(|method| name.eq_ignore_ascii_case(method))
        || ACCESSOR_VERBS.iter().any(starts_with)
}

/// The kind of a class or struct, given whether its syntax marks it as data and whether any of its
/// methods [`is_behaviour`].
pub fn kind_of(name: &str, is_data: bool, has_behaviour: bool) -> SymbolKind {
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_active =
        ends_with(&ACTIVE_ENDINGS) || has_behaviour && !is_data && !ends_with(&PASSIVE_ENDINGS);
    if is_active { SymbolKind::Class } else { SymbolKind::Passive }
}

pub fn symbol(name: &str, kind: SymbolKind, parent: Option<&str>, is_public: bool) -> Symbol {
    // No real name is this long, and every member holds a copy of it.
    let parent = parent.map(|parent| parent[..parent.floor_char_boundary(256)].into());
    Symbol { name: name.into(), kind, parent, is_public }
}
