//! The methods and fields that a file uses of the types that it names.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::lang::reader::kind::{ARROW, PATH};
use crate::lang::reader::{Dialect, Tokens, is_capitalised};

/// Kotlin gives every value these.
const SCOPE_FUNCTIONS: [&str; 6] = ["also", "apply", "let", "run", "takeIf", "takeUnless"];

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
        // The parameter of a lambda hides a variable, and has no type that shows.
        if tokens.kind(at + 1) == ARROW && b"{(,".contains(&tokens.kind_before(at)) {
            return Some((tokens.word(at)?, ""));
        }
        if is_kotlin {
            let (name, kind, mark) = (tokens.word(at)?, tokens.word(at + 2)?, tokens.kind(at + 1));
            let has_type = mark == b':' || mark == b'=' && is_constructor(at + 2);
            return (has_type && !is_capitalised(name)).then_some((name, kind));
        }
        let (kind, name) = (tokens.word(at)?, tokens.word(at + 1)?);
        (is_capitalised(kind) && b"=;,):".contains(&tokens.kind(at + 2))).then_some((name, kind))
    };
    let declarations =
        tokens.all().filter_map(|at| declared(at).map(|(name, kind)| (name, (at, kind))));
    let declarations = declarations.into_group_map();
    // Scopes are not read, so a name means its latest declaration, or else its first.
    let type_of = |name: &str, at: usize| {
        let all = declarations.get(name)?;
        Some(all[all.partition_point(|it| it.0 < at).saturating_sub(1)].1)
    };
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
        let takes_member = matches!(tokens.kind(dot), b'.' | PATH);
        let (object, name) = (tokens.word(at).filter(|_| takes_member)?, tokens.word(dot + 1)?);
        if is_kotlin && SCOPE_FUNCTIONS.contains(&name)
            || name == "class" && tokens.kind(dot) == PATH
        {
            return None;
        }
        let kind = type_of(object, at).or(is_capitalised(object).then_some(object))?;
        Some([kind, ".", name].concat())
    };
    let on_new = |at: usize| {
        let dot = tokens.after(at + 1);
        let is_called =
            is_constructor(at) && tokens.kind(at + 1) == b'(' && tokens.kind(dot) == b'.';
        let name = tokens.word(dot + 1).filter(|it| is_called && !SCOPE_FUNCTIONS.contains(it))?;
        Some([tokens.text(at), ".", name].concat())
    };
    // A static method often gives an instance, as in `Vault.get().wipe()`.
    let chained = |at: usize| {
        let is_static_call = is_capitalised(tokens.word(at)?) && tokens.kind(at + 3) == b'(';
        let (first, dot) = (member(at).filter(|_| is_static_call)?, tokens.after(at + 3));
        Some([&first, "().", tokens.word(dot + 1).filter(|_| tokens.kind(dot) == b'.')?].concat())
    };
    tokens
        .all()
        .flat_map(|at| [member(at), chained(at), on_new(at)])
        .flatten()
        .sorted()
        .dedup()
        .collect()
}
