//! What a Go file declares.

use rustc_hash::FxHashSet;

use super::imports;
use crate::lang::reader::behaviour::{is_behaviour, kind_of, symbol};
use crate::lang::reader::kind::{LITERAL, STRING, WORD};
use crate::lang::reader::{TokenRange, Tokens, is_capitalised};
use crate::lang::{Import, Outline, Reexport, Symbol, SymbolKind};

/// These packages make errors, or sets of providers for dependency injection.
const PASSIVE_MAKERS: [&str; 7] = ["errors", "xerrors", "fmt", "status", "wire", "fx", "regexp"];

#[derive(Default)]
struct Found<'a> {
    symbols: Vec<Symbol>,
    /// Each struct's place among the symbols, and whether its fields are tagged as data.
    structs: Vec<(usize, bool)>,
    active: FxHashSet<&'a str>,
    errors: FxHashSet<&'a str>,
    /// Each `A = b.C`, as its three words.
    aliases: Vec<[&'a str; 3]>,
}

pub fn read(tokens: &mut Tokens) -> Outline {
    let mut found = Found::default();
    for declaration in tokens.split(tokens.all(), b';') {
        let (keyword, rest) =
            (tokens.text(declaration.start), declaration.start + 1..declaration.end);
        match keyword {
            "func" => found.function(tokens, rest),
            "type" | "var" | "const" if tokens.kind(rest.start) == b'(' => {
                let specs = tokens.split(tokens.inside(rest.start), b';');
                specs.for_each(|spec| found.spec(tokens, keyword, spec));
            }
            "type" | "var" | "const" => found.spec(tokens, keyword, rest),
            _ => {}
        }
    }
    for (index, is_tagged) in found.structs {
        let Symbol { name, kind, .. } = &mut found.symbols[index];
        *kind = kind_of(
            name,
            is_tagged || found.errors.contains(&**name),
            found.active.contains(&**name),
        );
    }
    let packages =
        if found.aliases.is_empty() { Default::default() } else { imports::packages(tokens) };
    let imported = found.aliases.iter().filter_map(|&[name, package, original]| {
        Some(Reexport {
            name: name.into(),
            import: Import::new(packages.get(package)?, [original]),
        })
    });
    Outline { symbols: found.symbols, imported: imported.collect(), ..Outline::default() }
}

impl<'a> Found<'a> {
    fn add(&mut self, name: &str, kind: SymbolKind, parent: Option<&str>) {
        self.symbols.push(symbol(name, kind, parent, is_capitalised(name)));
    }

    fn function(&mut self, tokens: &Tokens<'a>, rest: TokenRange) {
        if let Some(name) = tokens.word(rest.start) {
            return self.add(name, SymbolKind::Function, None);
        }
        let receiver =
            tokens.level(tokens.inside(rest.start)).filter_map(|at| tokens.word(at)).last();
        let (Some(parent), Some(name)) = (receiver, tokens.word(tokens.after(rest.start))) else {
            return;
        };
        self.add(name, SymbolKind::Method, Some(parent));
        let body = tokens.level(rest).last().map(|brace| tokens.inside(brace));
        if name == "Error" {
            self.errors.insert(parent);
        } else if is_capitalised(name) && body.is_some_and(|body| is_behaviour(tokens, name, body))
        {
            self.active.insert(parent);
        }
    }

    fn spec(&mut self, tokens: &Tokens<'a>, keyword: &str, spec: TokenRange) {
        let Some(name) = tokens.word(spec.start) else { return };
        let value = tokens.find(spec.clone(), b"=") + 1;
        if value + 3 == spec.end && tokens.kind(value + 1) == b'.' && is_capitalised(name) {
            self.aliases.push([name, tokens.text(value), tokens.text(value + 2)]);
        }
        if keyword != "type" {
            let kind =
                if keyword == "var" { variable(tokens, spec.clone()) } else { SymbolKind::Passive };
            return tokens
                .chain(spec.start, b',')
                .for_each(|at| self.add(tokens.text(at), kind, None));
        }
        self.add(name, SymbolKind::Passive, None);
        let brace = tokens.find(spec.clone(), b"{");
        let members = tokens.split(tokens.inside(brace), b';');
        match tokens.text_before(brace) {
            _ if brace == spec.end => {}
            "struct" => {
                let is_tagged =
                    members.into_iter().any(|field| tokens.kind_before(field.end) == STRING);
                self.structs.push((self.symbols.len() - 1, is_tagged));
            }
            _ => {
                let methods = members.filter(|member| tokens.kind(member.start + 1) == b'(');
                for method in methods.filter_map(|method| tokens.word(method.start)) {
                    self.add(method, SymbolKind::Method, Some(name));
                }
            }
        }
    }
}

fn variable(tokens: &Tokens, spec: TokenRange) -> SymbolKind {
    let value = tokens.find(spec.clone(), b"=") + 1;
    let is_error = tokens.text(spec.start).strip_prefix("Err").is_some_and(is_capitalised);
    match (tokens.kind(value), tokens.text(value)) {
        _ if is_error => SymbolKind::Passive,
        _ if value >= spec.end => SymbolKind::Unknown,
        (WORD, "func") => SymbolKind::Function,
        (STRING | LITERAL | b'[' | b'-', _) | (WORD, "map" | "true" | "false") => {
            SymbolKind::Passive
        }
        (WORD, maker) if PASSIVE_MAKERS.contains(&maker) => SymbolKind::Passive,
        _ => SymbolKind::Unknown,
    }
}
