//! The functions and classes that a C or C++ file declares.

use crate::lang::reader::behaviour::{is_behaviour, kind_of, symbol};
use crate::lang::reader::kind::{PATH, STRING, WORD};
use crate::lang::reader::{TokenRange, Tokens};
use crate::lang::{Outline, Symbol, SymbolKind};

/// Only what a header declares is public, since nobody includes a source file.
pub fn read(tokens: &Tokens, is_header: bool) -> Outline {
    let mut symbols = Vec::new();
    members(tokens, tokens.all(), None, [is_header; 2], &mut symbols);
    Outline { symbols, ..Outline::default() }
}

/// `is_seen` is for the class, and `is_public` for its first members. Returns whether any has behaviour.
fn members(
    tokens: &Tokens,
    body: TokenRange,
    parent: Option<&str>,
    [is_seen, mut is_public]: [bool; 2],
    symbols: &mut Vec<Symbol>,
) -> bool {
    let (mut at, mut has_behaviour) = (body.start, false);
    while at < body.end {
        if matches!(tokens.text(at), "public" | "private" | "protected") {
            (is_public, at) = (is_seen && tokens.text(at) == "public", at + 2);
            continue;
        }
        let end = tokens.find(at..body.end, b";{");
        let (head, inside) = (tokens.level(at..end), tokens.inside(end));
        let has_body = end < body.end && tokens.kind(end) == b'{';
        let is_name = |it: &usize| {
            tokens
                .word(*it)
                .is_some_and(|name| name.contains(char::is_lowercase) && !name.starts_with("__"))
        };
        let before_value = head.clone().take_while(|it| tokens.kind(*it) != b'=');
        let function =
            before_value.filter(is_name).find(|it| *it > at && tokens.kind(it + 1) == b'(');
        let is_type = |it: &usize| {
            matches!(tokens.text(*it), "class" | "struct" | "union" | "enum")
                && !b"<,".contains(&tokens.kind_before(*it))
        };
        let is_group = head.clone().any(|it| tokens.text(it) == "namespace")
            || tokens.kind_before(end) == STRING;
        if has_body && is_group {
            members(tokens, inside, parent, [is_seen, is_public], symbols);
        } else if let Some(name_at) =
            function.filter(|_| !matches!(tokens.text(at), "typedef" | "using" | "friend"))
        {
            let owner = tokens
                .word(name_at.wrapping_sub(2))
                .filter(|_| tokens.kind_before(name_at) == PATH)
                .or(parent);
            let name = tokens.text(name_at);
            if owner != Some(name) && name != "operator" && tokens.kind(name_at + 2) != b'*' {
                let kind = if owner.is_some() { SymbolKind::Method } else { SymbolKind::Function };
                symbols.push(symbol(name, kind, owner, is_public));
                has_behaviour |= is_public && (!has_body || is_behaviour(tokens, name, inside));
            }
        } else if let Some(keyword) = head.clone().find(is_type).filter(|_| has_body) {
            let words = (keyword + 1..end)
                .take_while(|it| tokens.kind(*it) == WORD && tokens.text(*it) != "final");
            if let Some(name) =
                words.last().or(Some(tokens.after(end))).and_then(|it| tokens.word(it))
            {
                let (index, keyword) = (symbols.len(), tokens.text(keyword));
                symbols.push(symbol(name, SymbolKind::Passive, parent, is_public));
                if keyword != "enum" {
                    let behaves = members(
                        tokens,
                        inside,
                        Some(name),
                        [is_public, is_public && keyword != "class"],
                        symbols,
                    );
                    symbols[index].kind = kind_of(name, false, behaves);
                }
            }
        }
        at = tokens.after(end);
    }
    has_behaviour
}
