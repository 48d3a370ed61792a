//! The classes, functions and constants that a PHP file declares.

use super::references::{MAX_NAME_BYTES, qualify};
use super::{SEPARATOR, class_key, function_key, namespace_key, prefix_key};
use crate::lang::reader::behaviour::{is_behaviour, kind_of, symbol};
use crate::lang::reader::kind::{ARROW, PATH};
use crate::lang::reader::{TokenRange, Tokens};
use crate::lang::{Symbol, SymbolKind};
use crate::tree::NameKey;

/// Those that bear on names, and that no class can be named.
const KEYWORDS: [&str; 13] = [
    "catch",
    "class",
    "extends",
    "function",
    "implements",
    "include",
    "include_once",
    "interface",
    "namespace",
    "require",
    "require_once",
    "trait",
    "use",
];

#[derive(Default)]
pub struct Declarations {
    pub symbols: Vec<Symbol>,
    pub keys: Vec<NameKey>,
}

/// The word at this token, unless it is the name of a member or a function.
pub fn keyword_at<'a>(tokens: &Tokens<'a>, at: usize) -> Option<&'a str> {
    let is_name = || matches!(tokens.text_before(at), "->" | "::" | "function" | "const");
    let word = tokens.word(at).filter(|_| !is_name())?;
    // Keywords ignore case, and old code has `Class` and `NEW`.
    let in_lower_case = || KEYWORDS.into_iter().find(|it| word.eq_ignore_ascii_case(it));
    let may_be_keyword =
        word.starts_with(char::is_uppercase) && !b"=;:".contains(&tokens.kind(at + 1));
    Some(may_be_keyword.then(in_lower_case).flatten().unwrap_or(word))
}

/// The namespace that opens at this token.
pub fn namespace_at<'a>(tokens: &Tokens<'a>, at: usize) -> Option<&'a str> {
    keyword_at(tokens, at).filter(|word| *word == "namespace")?;
    let name = tokens.word(at + 1).filter(|name| name.len() <= MAX_NAME_BYTES);
    name.or((tokens.kind(at + 1) == b'{').then_some(""))
}

pub fn read(tokens: &Tokens) -> Declarations {
    let (mut found, mut namespace, mut at) = (Declarations::default(), "", 0);
    while at < tokens.len() {
        let Some(keyword) = keyword_at(tokens, at) else {
            at += 1;
            continue;
        };
        if keyword == "namespace"
            && let Some(opened) = namespace_at(tokens, at)
        {
            namespace = opened;
            let ends = opened.match_indices(SEPARATOR).map(|it| it.0).chain([opened.len()]);
            found
                .keys
                .extend(ends.map(|end| prefix_key(&opened[..end])).chain([namespace_key(opened)]));
        }
        let body = || tokens.find(at..tokens.len(), b"{;");
        let name = tokens.word(at + 1 + usize::from(tokens.kind(at + 1) == b'&'));
        let name = name.filter(|it| !matches!(*it, "extends" | "implements"));
        at = match (keyword, name) {
            ("use", Some(_)) => tokens.find(at..tokens.len(), b";"),
            ("class" | "interface" | "trait" | "enum", name)
                if name.is_some() || tokens.text_before(at) == "new" =>
            {
                name.inspect(|name| found.add_class(tokens, at..body(), namespace, name));
                tokens.after(body())
            }
            ("function" | "const", Some(name)) => {
                let kind =
                    if keyword == "const" { SymbolKind::Passive } else { SymbolKind::Function };
                let further = tokens.level(at..body()).filter(|it| tokens.kind_before(*it) == b',');
                for name in [name].into_iter().chain(further.filter_map(|it| tokens.word(it))) {
                    found.symbols.push(symbol(name, kind, None, true));
                    found.keys.push(function_key(&qualify(namespace, name)));
                }
                tokens.after(body())
            }
            _ => at + 1,
        };
    }
    found
}

impl Declarations {
    fn add_class(&mut self, tokens: &Tokens, header: TokenRange, namespace: &str, name: &str) {
        let (own, body, mut has_behaviour) = (self.symbols.len(), tokens.inside(header.end), false);
        self.symbols.push(symbol(name, SymbolKind::Passive, None, true));
        self.keys.push(class_key(&qualify(namespace, name)));
        let is_method = |at: &usize| {
            tokens.text(*at) == "function" && !matches!(tokens.kind_before(*at), ARROW | PATH)
        };
        let mut done = 0;
        for at in tokens.level(body.clone()).filter(is_method) {
            let name_at = at + 1 + usize::from(tokens.kind(at + 1) == b'&');
            let Some(method) = tokens
                .word(name_at)
                .filter(|it| at >= done && (*it == "__invoke" || !it.starts_with("__")))
            else {
                continue;
            };
            let mut modifiers = (1..4).map_while(|back| tokens.word(at.wrapping_sub(back)));
            let is_public = !modifiers.any(|it| matches!(it, "private" | "protected"));
            done = tokens.find(at..body.end, b"{;");
            self.symbols.push(symbol(method, SymbolKind::Method, Some(name), is_public));
            has_behaviour |= is_public && is_behaviour(tokens, method, tokens.inside(done));
        }
        let is_error = header.clone().any(|at| {
            tokens.text_before(at) == "extends" && tokens.text(at).ends_with("Exception")
        });
        if tokens.text(header.start) == "class" && !is_error {
            self.symbols[own].kind =
                kind_of(name, tokens.text_before(header.start) == "readonly", has_behaviour);
        }
    }
}
