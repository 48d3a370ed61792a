//! The methods and fields that a file uses of the types that it names.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::reader::kind::WORD;
use crate::lang::reader::{Dialect, Tokens, is_capitalised};

/// Each as `Type.member`, in order: after the type itself, or after a variable of that type. A
/// constructor is `Type.new`. `Type.class` is there only for a type that is named in no other way.
pub fn members_used(text: &str, dialect: Dialect) -> Vec<String> {
    let (tokens, is_kotlin) = (Tokens::read(text, dialect), matches!(dialect, Dialect::Kotlin));
    let is_constructor = |at: usize| {
        if is_kotlin {
            is_capitalised(tokens.text(at)) && tokens.kind(at + 1) == b'('
        } else {
            tokens.text_before(at) == "new"
        }
    };
    let declared = |at: usize| {
        if is_kotlin {
            let (name, kind, mark) = (tokens.word(at)?, tokens.word(at + 2)?, tokens.kind(at + 1));
            let has_type = mark == b':' || mark == b'=' && is_constructor(at + 2);
            return (has_type && !is_capitalised(name)).then_some((name, kind));
        }
        let (kind, name) = (tokens.word(at)?, tokens.word(at + 1)?);
        (is_capitalised(kind) && b"=;,):".contains(&tokens.kind(at + 2))).then_some((name, kind))
    };
    let types: FxHashMap<&str, &str> = tokens.all().filter_map(declared).collect();
    let is_literal = |at: usize| tokens.kind(at + 1) == b'.' && tokens.text(at + 2) == "class";
    let mentions = tokens.all().filter(|at| tokens.kind_before(*at) != b'.' && !is_literal(*at));
    let named: FxHashSet<&str> = mentions.filter_map(|at| tokens.word(at)).collect();
    let member = |at: usize| {
        if is_constructor(at) {
            return Some([tokens.word(at)?, ".new"].concat());
        }
        if is_literal(at) && named.contains(tokens.text(at)) {
            return None;
        }
        // Kotlin's `?.` and `!!.` take a member too.
        let dot = (at + 1..at + 4).find(|it| !b"?!".contains(&tokens.kind(*it)))?;
        let object =
            tokens.word(at).filter(|_| tokens.kind(dot) == b'.' && tokens.kind(dot + 1) == WORD)?;
        let kind = types.get(object).copied().or(is_capitalised(object).then_some(object))?;
        Some([kind, ".", tokens.text(dot + 1)].concat())
    };
    // A static method often gives an instance, as in `Vault.get().wipe()`.
    let chained = |at: usize| {
        let is_static_call = is_capitalised(tokens.word(at)?) && tokens.kind(at + 3) == b'(';
        let (first, dot) = (member(at).filter(|_| is_static_call)?, tokens.after(at + 3));
        Some([&first, "().", tokens.word(dot + 1).filter(|_| tokens.kind(dot) == b'.')?].concat())
    };
    tokens.all().flat_map(|at| [member(at), chained(at)]).flatten().sorted().dedup().collect()
}
