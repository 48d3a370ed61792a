//! The declarations of a Kotlin file.

use crate::lang::reader::behaviour::{is_behaviour, kind_of, symbol};
use crate::lang::reader::kind::{PATH, WORD};
use crate::lang::reader::{TokenRange, Tokens};
use crate::lang::{Symbol, SymbolKind};

pub const KEYWORDS: [&str; 7] = ["class", "interface", "object", "fun", "val", "var", "typealias"];

/// These mark data, user interface and dependency-injection configuration.
const PASSIVE_MARKS: &str = "data enum value sealed annotation Entity Serializable Parcelize \
    Composable Module Configuration ConfigurationProperties";

#[derive(Default)]
pub struct Declarations<'a> {
    pub symbols: Vec<Symbol>,
    /// The top-level names that other files see, each with whether it is an extension.
    pub importable: Vec<(&'a str, bool)>,
    /// It has top-level functions or properties.
    pub has_facade: bool,
}

pub fn read<'a>(tokens: &Tokens<'a>) -> Declarations<'a> {
    let mut found = Declarations::default();
    found.members(tokens, tokens.all(), None);
    found
}

fn is_keyword(tokens: &Tokens, at: usize) -> bool {
    tokens.word(at).is_some_and(|word| KEYWORDS.contains(&word))
        && !matches!(tokens.kind_before(at), b'.' | PATH)
        && (tokens.text(at), tokens.text(at + 1)) != ("fun", "interface")
        && !(tokens.text(at) == "object"
            && tokens.kind(at + 1) == b':'
            && tokens.text_before(at) != "companion")
}

/// The token of the name after `fun` or `val`, past type parameters and a receiver.
pub fn name_after(tokens: &Tokens, keyword: usize) -> Option<usize> {
    let past_types = |at: usize| tokens.generics(at).map_or(at, |(end, _)| end);
    let mut at = past_types(keyword + 1);
    while matches!(tokens.kind(at), WORD | b'(') {
        let mut next = past_types(tokens.after(at));
        next += usize::from(tokens.kind(next) == b'?');
        if tokens.kind(next) != b'.' {
            return tokens.word(at).map(|_| at);
        }
        at = next + 1;
    }
    None
}

impl<'a> Declarations<'a> {
    /// Returns whether any member has behaviour.
    fn members(&mut self, tokens: &Tokens<'a>, body: TokenRange, parent: Option<&'a str>) -> bool {
        let keywords =
            Vec::from_iter(tokens.level(body.clone()).filter(|at| is_keyword(tokens, *at)));
        let (mut has_behaviour, mut done) = (false, body.start);
        for (index, &at) in keywords.iter().enumerate() {
            let rest = at..keywords.get(index + 1).copied().unwrap_or(body.end);
            // Modifiers stand right before the keyword, and annotations anywhere since the last one.
            // Those before `set` are the last property's.
            let is_modifier = |it: &usize| {
                tokens.kind(*it) == WORD
                    && !matches!(tokens.text(*it), "constructor" | "set" | "get")
            };
            let modifiers =
                (done..at).rev().take_while(is_modifier).take(8).map(|it| tokens.text(it));
            let annotations = tokens.level(done..at).filter(|it| tokens.kind_before(*it) == b'@');
            let marks = Vec::from_iter(modifiers.chain(annotations.map(|it| tokens.text(it))));
            done = at + 1;
            let is_public = !marks.contains(&"private");
            let is_passive =
                marks.iter().any(|mark| PASSIVE_MARKS.split(' ').any(|it| it == *mark));
            let braces = tokens.level(rest.clone()).take_while(|it| tokens.text(*it) != "init");
            let braces =
                braces.into_iter().find(|it| tokens.kind(*it) == b'{').map(|it| tokens.inside(it));
            let keyword = tokens.text(at);
            if marks.first() == Some(&"companion") {
                has_behaviour |= self.members(tokens, braces.unwrap_or_default(), parent);
                continue;
            }
            let is_type = !matches!(keyword, "fun" | "val" | "var");
            let name_at = if is_type { Some(at + 1) } else { name_after(tokens, at) };
            let Some((name_at, name)) = name_at.and_then(|it| Some((it, tokens.word(it)?))) else {
                continue;
            };
            if parent.is_none() && is_public {
                self.importable.push((name, tokens.kind_before(name_at) == b'.'));
                self.has_facade |= !is_type;
            }
            let kind = match keyword {
                "fun" if is_passive => SymbolKind::Passive,
                "fun" if parent.is_some() => SymbolKind::Method,
                "fun" => SymbolKind::Function,
                "val" | "var" if !marks.contains(&"const") => SymbolKind::Unknown,
                _ => SymbolKind::Passive,
            };
            let own = self.symbols.len();
            self.symbols.push(symbol(name, kind, parent, is_public));
            if kind == SymbolKind::Method {
                let sign = tokens.find(rest.clone(), b"={");
                let body =
                    if tokens.kind(sign) == b'{' { tokens.inside(sign) } else { sign..rest.end };
                has_behaviour |= is_public && is_behaviour(tokens, name, body);
            } else if is_type && keyword != "typealias" {
                let body = braces.unwrap_or_default();
                if marks.contains(&"enum") {
                    self.entries(tokens, body.clone(), name);
                }
                let behaves = self.members(tokens, body, Some(name));
                if keyword != "interface" && !is_passive {
                    self.symbols[own].kind = kind_of(name, false, behaves);
                }
            }
        }
        has_behaviour
    }

    fn entries(&mut self, tokens: &Tokens<'a>, body: TokenRange, parent: &str) {
        for entry in tokens.split(body.start..tokens.find(body, b";"), b',') {
            let name = tokens
                .level(entry)
                .find(|at| tokens.kind(*at) == WORD && tokens.kind_before(*at) != b'@');
            self.symbols.extend(
                name.map(|at| symbol(tokens.text(at), SymbolKind::Passive, Some(parent), true)),
            );
        }
    }
}
