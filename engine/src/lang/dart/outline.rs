//! What a Dart library defines and passes on.

use crate::lang::reader::behaviour::{is_behaviour, kind_of, symbol};
use crate::lang::reader::kind::{ARROW, WORD};
use crate::lang::reader::{TokenRange, Tokens};
use crate::lang::{Import, Outline, Reexport, Symbol, SymbolKind};

pub fn read(tokens: &Tokens, passed_on: impl Iterator<Item = Import>) -> Outline {
    let mut outline = Outline::default();
    members(tokens, tokens.all(), None, &mut outline.symbols);
    for import in passed_on {
        let reexport =
            |name: &str| Reexport { name: name.into(), import: import.with_names([name]) };
        outline.reexports.extend(import.names().map(reexport));
    }
    outline
}

/// Returns whether any member has behaviour.
fn members(
    tokens: &Tokens,
    body: TokenRange,
    parent: Option<&str>,
    symbols: &mut Vec<Symbol>,
) -> bool {
    let (mut at, mut has_behaviour) = (body.start, false);
    while at < body.end {
        while tokens.kind(at) == b'@' {
            at = tokens.chain(at + 1, b'.').last().unwrap_or(at) + 1;
            if tokens.kind(at) == b'(' && !tokens.is_spaced(at) {
                at = tokens.after(at);
            }
        }
        let sign = tokens.find(at..body.end, &[b';', b'{', b'=', b':', ARROW]);
        let end = match tokens.kind(sign) {
            b'=' | ARROW => tokens.find(sign..body.end, b";"),
            _ => tokens.find(sign..body.end, b";{"),
        };
        let head = tokens.level(at..sign);
        let is_type = |it: &usize| {
            matches!(tokens.text(*it), "class" | "mixin" | "enum" | "extension" | "typedef")
        };
        let is_call = |it: &usize| {
            let after = tokens.generics(it + 1).map_or(it + 1, |(end, _)| end);
            tokens.kind(*it) == WORD
                && tokens.kind(after) == b'('
                && !matches!(tokens.text(*it), "Function" | "static" | "final")
        };
        let mut add = |name_at: usize, kind| {
            let name =
                tokens.word(name_at).filter(|name| Some(*name) != parent && *name != "on")?;
            symbols.push(symbol(name, kind, parent, !name.starts_with('_')));
            Some((name, symbols.len() - 1))
        };
        if let Some(keyword) = head.clone().filter(is_type).last().filter(|_| parent.is_none()) {
            let name_at =
                (keyword + 1..sign).find(|it| !matches!(tokens.text(*it), "type" | "const"));
            if let Some((name, index)) = name_at.and_then(|it| add(it, SymbolKind::Passive))
                && tokens.kind(end) == b'{'
                && tokens.text(keyword) != "enum"
            {
                let behaves = members(tokens, tokens.inside(end), Some(name), symbols);
                let is_widget = head.clone().any(|it| tokens.text(it).ends_with("Widget"));
                symbols[index].kind = kind_of(name, is_widget, behaves);
            }
        } else if let Some(name_at) = head.clone().find(is_call) {
            let kind = if parent.is_some() { SymbolKind::Method } else { SymbolKind::Function };
            // A named constructor follows a dot.
            if tokens.kind_before(name_at) != b'.'
                && let Some((name, _)) = add(name_at, kind)
            {
                let body = if tokens.kind(end) == b'{' { tokens.inside(end) } else { sign..end };
                has_behaviour |= !name.starts_with('_') && is_behaviour(tokens, name, body);
            }
        } else if parent.is_none()
            && !matches!(tokens.text(at), "import" | "export" | "part" | "library")
            && sign > at
        {
            add(
                sign - 1,
                if tokens.text(at) == "const" { SymbolKind::Passive } else { SymbolKind::Unknown },
            );
        }
        at = tokens.after(end.max(at));
    }
    has_behaviour
}
