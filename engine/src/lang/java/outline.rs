//! The types of a Java file and their members.

use crate::lang::reader::behaviour::{is_behaviour, kind_of, symbol};
use crate::lang::reader::{TokenRange, Tokens};
use crate::lang::{Outline, Symbol, SymbolKind};

/// These mark entities, data classes and dependency-injection configuration.
const PASSIVE_ANNOTATIONS: [&str; 13] = [
    "Entity",
    "Embeddable",
    "MappedSuperclass",
    "Table",
    "Document",
    "Data",
    "Value",
    "AutoValue",
    "Configuration",
    "AutoConfiguration",
    "ConfigurationProperties",
    "Module",
    "XmlRootElement",
];

const ACTIVE_ANNOTATIONS: [&str; 7] = [
    "Service",
    "Component",
    "Repository",
    "Controller",
    "RestController",
    "Singleton",
    "ApplicationScoped",
];

const PASSIVE_BASES: [&str; 4] = ["Exception", "Error", "Throwable", "AbstractModule"];

struct Reader<'t, 'a> {
    tokens: &'t Tokens<'a>,
    symbols: Vec<Symbol>,
}

/// The annotations and modifiers of a declaration.
#[derive(Default)]
struct Modifiers {
    is_public: bool,
    is_static: bool,
    is_final: bool,
    annotated_as: Option<SymbolKind>,
}

pub fn read(tokens: &Tokens) -> Outline {
    let mut reader = Reader { tokens, symbols: Vec::new() };
    reader.members(tokens.all(), None, false);
    Outline { symbols: reader.symbols, ..Outline::default() }
}

impl<'a> Reader<'_, 'a> {
    /// Returns whether any member has behaviour.
    fn members(&mut self, body: TokenRange, parent: Option<&'a str>, is_interface: bool) -> bool {
        let (tokens, mut at, mut has_behaviour) = (self.tokens, body.start, false);
        while at < body.end {
            let mut modifiers = Modifiers { is_public: is_interface, ..Modifiers::default() };
            at = modifiers.read(tokens, at);
            let mut end = tokens.find(at..body.end, b";{=");
            let is_type = matches!(tokens.text(at), "class" | "interface" | "enum" | "record");
            let is_parameters = |open: &usize| {
                tokens.kind(*open) == b'(' && tokens.kind(open.wrapping_sub(2)) != b'@'
            };
            let parameters = tokens.level(at..end).find(is_parameters);
            match (tokens.word(at + 1).filter(|_| is_type), parameters) {
                (Some(name), _) => self.declare_type(name, at..end, &modifiers, parent),
                _ if parent.is_none() => {}
                // With nothing before its name, it is a constructor.
                (None, Some(open)) if open > at + 1 && tokens.word(open - 1) != parent => {
                    let name = tokens.text(open - 1);
                    self.symbols.push(symbol(
                        name,
                        SymbolKind::Method,
                        parent,
                        modifiers.is_public,
                    ));
                    has_behaviour |=
                        modifiers.is_public && is_behaviour(tokens, name, tokens.inside(end));
                }
                (None, None) if is_interface || modifiers.is_static => {
                    let is_constant = is_interface || modifiers.is_final;
                    let kind = if is_constant { SymbolKind::Passive } else { SymbolKind::Unknown };
                    let name = tokens.word(end.wrapping_sub(1)).filter(|_| end > at + 1);
                    self.symbols
                        .extend(name.map(|name| symbol(name, kind, parent, modifiers.is_public)));
                }
                _ => {}
            }
            if tokens.kind(end) == b'=' {
                end = tokens.find(end..body.end, b";");
            }
            at = tokens.after(end.max(at));
        }
        has_behaviour
    }

    fn declare_type(
        &mut self,
        name: &'a str,
        header: TokenRange,
        modifiers: &Modifiers,
        parent: Option<&str>,
    ) {
        let (tokens, index) = (self.tokens, self.symbols.len());
        self.symbols.push(symbol(name, SymbolKind::Passive, parent, modifiers.is_public));
        let (keyword, mut body) = (tokens.text(header.start), tokens.inside(header.end));
        if keyword == "enum" {
            let end = tokens.find(body.clone(), b";");
            for constant in tokens.split(body.start..end, b',') {
                let constant = tokens.word(Modifiers::default().read(tokens, constant.start));
                self.symbols.extend(
                    constant
                        .map(|constant| symbol(constant, SymbolKind::Passive, Some(name), true)),
                );
            }
            body.start = end;
        }
        let has_behaviour = self.members(body, Some(name), keyword == "interface");
        let is_base = |at: &usize| tokens.text_before(*at) == "extends";
        let base = tokens.level(header).filter(is_base).last();
        let base = base
            .and_then(|first| tokens.chain(first, b'.').last())
            .map_or("", |last| tokens.text(last));
        if keyword == "class" && !PASSIVE_BASES.iter().any(|passive| base.ends_with(passive)) {
            self.symbols[index].kind =
                modifiers.annotated_as.unwrap_or(kind_of(name, false, has_behaviour));
        }
    }
}

impl Modifiers {
    /// Returns the token after them.
    fn read(&mut self, tokens: &Tokens, mut at: usize) -> usize {
        loop {
            match tokens.text(at) {
                "@" if tokens.text(at + 1) == "interface" => {}
                "@" => {
                    at = tokens.chain(at + 1, b'.').last().unwrap_or(at);
                    if PASSIVE_ANNOTATIONS.contains(&tokens.text(at)) {
                        self.annotated_as = Some(SymbolKind::Passive);
                    } else if ACTIVE_ANNOTATIONS.contains(&tokens.text(at)) {
                        self.annotated_as.get_or_insert(SymbolKind::Class);
                    }
                    at += usize::from(tokens.kind(at + 1) == b'(');
                }
                "public" | "protected" => self.is_public = true,
                "private" => self.is_public = false,
                "static" => self.is_static = true,
                "final" => self.is_final = true,
                "non" if tokens.kind(at + 1) == b'-' => at += 1,
                "abstract" | "sealed" | "strictfp" | "default" | "synchronized" | "native" => {}
                _ => return at,
            }
            at = tokens.after(at);
        }
    }
}
