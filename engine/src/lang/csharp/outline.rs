//! The namespaces, usings, types and members of a C# file.

use std::iter::successors;

use heck::ToUpperCamelCase;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{MAX_SEGMENTS, key};
use crate::lang::reader::behaviour::{is_behaviour, kind_of, symbol};
use crate::lang::reader::kind::{ARROW, PATH, WORD};
use crate::lang::reader::{TokenRange, Tokens, is_capitalised};
use crate::lang::{Symbol, SymbolKind};
use crate::tree::NameKey;

/// The file, or a namespace in it.
#[derive(Default)]
pub struct Scope<'a> {
    pub tokens: TokenRange,
    pub parent: Option<usize>,
    pub namespace: Vec<&'a str>,
    pub usings: Vec<Using<'a>>,
}

pub struct Using<'a> {
    pub tokens: TokenRange,
    /// The token that starts what it names.
    pub target: usize,
    pub alias: Option<&'a str>,
    pub is_static: bool,
    pub is_global: bool,
}

/// The file, or a type in it. What it declares hides other types only within it.
#[derive(Default)]
pub struct Holder {
    tokens: TokenRange,
    parent: Option<usize>,
    /// The first name in its list of bases.
    base: Option<usize>,
    is_partial: bool,
}

/// Real code has no more types around a name and above those, in one file.
const MAX_HOLDERS: usize = 16;

#[derive(Default)]
pub struct Declarations<'a> {
    pub scopes: Vec<Scope<'a>>,
    /// In source order.
    holders: Vec<Holder>,
    holders_by_name: FxHashMap<&'a str, usize>,
    pub symbols: Vec<Symbol>,
    pub keys: Vec<NameKey>,
    /// The file's own types and type parameters, each with its arity and its holder.
    pub types: FxHashSet<(&'a str, u8, usize)>,
    /// The tokens that give a name to a namespace, a type or the constant of an enum.
    pub naming: FxHashSet<usize>,
    /// The lists of base types.
    pub bases: FxHashSet<usize>,
}

/// What the members of a type show of it.
#[derive(Default)]
struct Traits {
    has_behaviour: bool,
    has_statics: bool,
    /// Its properties and fields whose names a type could have too.
    values: Vec<String>,
}

pub fn read<'a>(tokens: &Tokens<'a>) -> Declarations<'a> {
    let scopes = vec![Scope { tokens: tokens.all(), ..Scope::default() }];
    let holders = vec![Holder { tokens: tokens.all(), ..Holder::default() }];
    let mut found = Declarations { scopes, holders, ..Declarations::default() };
    found.members(tokens, tokens.all(), 0, None);
    let outermost = found.holders.iter().filter(|it| it.parent == Some(0));
    if outermost.map(|it| it.is_partial).all_equal_value() == Ok(true) {
        found.keys.push(key::only_parts());
    }
    found
}

fn is_modifier(word: &str) -> bool {
    matches!(
        word,
        "public"
            | "private"
            | "protected"
            | "internal"
            | "static"
            | "abstract"
            | "sealed"
            | "partial"
            | "readonly"
            | "unsafe"
            | "ref"
            | "new"
            | "file"
            | "virtual"
            | "override"
            | "async"
            | "extern"
            | "const"
            | "volatile"
            | "required"
            | "event"
    )
}

impl<'a> Declarations<'a> {
    /// The innermost around a token.
    pub fn holder(&self, at: usize) -> usize {
        let last = self.holders.partition_point(|it| it.tokens.start <= at).saturating_sub(1);
        self.outwards(last).find(|it| self.holders[*it].tokens.contains(&at)).unwrap_or(0)
    }

    fn outwards(&self, holder: usize) -> impl Iterator<Item = usize> {
        successors(Some(holder), |it| self.holders[*it].parent)
    }

    /// Those whose declarations are in scope at a token.
    pub fn holders_seen(&self, tokens: &Tokens, at: usize) -> impl Iterator<Item = usize> {
        let base = |it: &usize| self.holders_by_name.get(tokens.text(self.holders[*it].base?));
        let with_bases = move |it| successors(Some(it), move |it| base(it).copied());
        self.outwards(self.holder(at)).flat_map(with_bases).take(MAX_HOLDERS).chain([0])
    }

    pub fn may_inherit(&self, at: usize) -> bool {
        self.holders[self.holder(at)].base.is_some()
    }

    /// `owner` is the type's name, and whether it is an interface.
    fn members(
        &mut self,
        tokens: &Tokens<'a>,
        body: TokenRange,
        mut scope: usize,
        owner: Option<(&'a str, bool)>,
    ) -> Traits {
        let (mut at, mut traits) = (body.start, Traits::default());
        let is_partial = owner.is_some() && self.holders.last().is_some_and(|it| it.is_partial);
        while at < body.end {
            let start = at;
            while tokens.kind(at) == b'[' {
                at = tokens.after(at);
            }
            let first =
                (at..body.end).find(|it| !is_modifier(tokens.text(*it))).unwrap_or(body.end);
            let has = |modifier| (at..first).any(|it| tokens.text(it) == modifier);
            let sign = tokens.find(first..body.end, &[b';', b'{', b'=', ARROW]);
            let is_value = matches!(tokens.kind(sign), b'=' | ARROW);
            let end = if is_value { tokens.find(sign..body.end, b";") } else { sign };
            let is_public = !has("private")
                && !has("file")
                && (owner.is_none_or(|it| it.1) || has("public") || has("internal"));
            let call = || tokens.level(first + 1..sign).find(|it| name_before_call(tokens, *it));
            traits.has_statics |= has("static") || has("const");
            match tokens.text(first) {
                "namespace"
                    if owner.is_none() && self.scopes[scope].namespace.len() < MAX_SEGMENTS =>
                {
                    let is_block = tokens.kind(end) == b'{';
                    let inside = if is_block { tokens.inside(end) } else { end..body.end };
                    let inner = self.open(tokens, first, inside.clone(), scope);
                    if is_block {
                        self.members(tokens, inside, inner, None);
                    } else {
                        scope = inner;
                    }
                }
                "using" | "global" if owner.is_none() => self.add_using(tokens, first..end, scope),
                keyword @ ("class" | "struct" | "interface" | "enum" | "record" | "delegate") => {
                    let skips = matches!(tokens.text(first + 1), "class" | "struct");
                    let name = if keyword == "delegate" {
                        call()
                    } else {
                        Some(first + 1 + usize::from(skips))
                    };
                    if let Some(name) = name.filter(|it| tokens.kind(*it) == WORD) {
                        self.add_type(
                            tokens,
                            keyword,
                            name..end,
                            (scope, owner.map(|it| it.0)),
                            is_public,
                        );
                    }
                    traits.has_statics = true;
                }
                "extension"
                    if tokens.kind(end) == b'{' && b"(<".contains(&tokens.kind(first + 1)) =>
                {
                    let known = self.symbols.len();
                    self.members(tokens, tokens.inside(end), scope, owner);
                    for index in known..self.symbols.len() {
                        self.add_extension(scope, &self.symbols[index].name.clone());
                    }
                }
                _ => {
                    if let Some(((parent, _), name_at)) = owner.zip(call()) {
                        let (name, open) =
                            (tokens.text(name_at), self.note_parameters(tokens, name_at).0);
                        self.symbols.push(symbol(
                            name,
                            SymbolKind::Method,
                            Some(parent),
                            is_public,
                        ));
                        let body = if is_value { sign..end } else { tokens.inside(end) };
                        traits.has_behaviour |= is_public && is_behaviour(tokens, name, body);
                        if is_public
                            && tokens
                                .level(tokens.inside(open))
                                .take(4)
                                .any(|it| tokens.text(it) == "this")
                        {
                            self.add_extension(scope, name);
                        }
                    } else if is_partial && let Some(name) = tokens.word(sign.wrapping_sub(1)) {
                        // The MVVM toolkit makes a property of such a field.
                        if (start..at).any(|it| tokens.text(it) == "ObservableProperty") {
                            traits.values.push(name.to_upper_camel_case());
                        } else if is_capitalised(name) && tokens.text(first) != name {
                            // After `Status Status`, the name before a dot may still be the type.
                            traits.values.push(name.into());
                        }
                    }
                }
            }
            at = tokens.after(end.max(at));
        }
        traits
    }

    fn namespace_key(&self, scope: usize) -> NameKey {
        key::of(self.scopes[scope].namespace.iter().copied())
    }

    fn open(
        &mut self,
        tokens: &Tokens<'a>,
        keyword: usize,
        inside: TokenRange,
        parent: usize,
    ) -> usize {
        let mut namespace = self.scopes[parent].namespace.clone();
        for at in tokens
            .chain(keyword + 1, b'.')
            .take(MAX_SEGMENTS)
            .filter(|it| tokens.text(*it).len() < 128)
        {
            namespace.push(tokens.text(at));
            self.naming.insert(at);
            self.keys.extend([
                key::namespace(key::of(namespace.iter().copied())),
                key::simple(tokens.text(at)),
            ]);
        }
        self.scopes.push(Scope {
            tokens: inside,
            parent: Some(parent),
            namespace,
            usings: Vec::new(),
        });
        self.scopes.len() - 1
    }

    /// Among top-level statements, `using var a = …` and `using (a)` are none.
    fn add_using(&mut self, tokens: &Tokens<'a>, statement: TokenRange, scope: usize) {
        let is_global = tokens.text(statement.start) == "global";
        let mut target = statement.start + 1 + usize::from(is_global);
        let is_static = tokens.text(target) == "static";
        let alias = tokens.word(target).filter(|_| tokens.kind(target + 1) == b'=');
        target += usize::from(is_static) + if alias.is_some() { 2 } else { 0 };
        let is_name = tokens.kind(target) == WORD
            && matches!(tokens.kind(target + 1), b'.' | b';' | b'<' | PATH);
        if is_name
            && (alias.is_some()
                || !tokens.level(statement.clone()).any(|it| tokens.kind(it) == b'='))
        {
            self.keys.extend(is_global.then(key::global_usings));
            let tokens = statement.start..tokens.len().min(statement.end + 1);
            self.scopes[scope].usings.push(Using { tokens, target, alias, is_static, is_global });
        }
    }

    fn add_extension(&mut self, scope: usize, name: &str) {
        self.keys
            .extend([key::extension(self.namespace_key(scope), name), key::any_extension(name)]);
    }

    /// Notes the type parameters after a name. Returns the token after them, and how many there are.
    fn note_parameters(&mut self, tokens: &Tokens<'a>, name: usize) -> (usize, u8) {
        let (end, arity) = tokens.generics(name + 1).unwrap_or((name + 1, 0));
        let holder = self.holder(name);
        self.types.extend((name + 1..end).filter_map(|at| Some((tokens.word(at)?, 0, holder))));
        (end, arity)
    }

    fn add_type(
        &mut self,
        tokens: &Tokens<'a>,
        keyword: &str,
        header: TokenRange,
        (scope, parent): (usize, Option<&str>),
        is_public: bool,
    ) {
        let (name, own) = (tokens.text(header.start), self.symbols.len());
        let (outer, colon) = (self.holder(header.start), tokens.find(header.clone(), b":"));
        let base = Some(colon + 1).filter(|it| *it < header.end && tokens.text(*it) != name);
        let whole = header.start..tokens.after(header.end);
        self.holders_by_name.insert(name, self.holders.len());
        let is_partial =
            (2..4).any(|back| tokens.text(header.start.wrapping_sub(back)) == "partial");
        self.holders.push(Holder { tokens: whole, parent: Some(outer), base, is_partial });
        let (_, arity) = self.note_parameters(tokens, header.start);
        self.types.insert((name, arity, outer));
        self.naming.insert(header.start);
        self.symbols.push(symbol(name, SymbolKind::Passive, parent, is_public));
        let listed =
            tokens.level(header.clone()).filter(|it| b":,".contains(&tokens.kind_before(*it)));
        self.bases.extend(listed);
        let body = tokens.inside(header.end);
        let traits = if keyword == "enum" {
            let constants = tokens
                .split(body, b',')
                .filter_map(|it| tokens.level(it).find(|it| tokens.kind(*it) == WORD));
            self.naming.extend(constants);
            Traits { has_statics: true, ..Traits::default() }
        } else {
            self.members(tokens, body, scope, Some((name, keyword == "interface")))
        };
        if keyword == "class" {
            self.symbols[own].kind = kind_of(name, false, traits.has_behaviour);
        }
        if parent.is_none() && is_public {
            let full = key::of_type(self.namespace_key(scope), name, arity);
            let members = traits.values.iter();
            self.keys.extend(members.flat_map(|it| [key::member(full, it), key::any_member(it)]));
            // What it inherits, or has in another part, may be static.
            let may_have_statics =
                traits.has_statics || colon < header.end && keyword != "interface";
            self.keys.extend(
                [full, key::simple(name)]
                    .into_iter()
                    .chain(may_have_statics.then(|| key::statics(full))),
            );
        }
    }
}

fn name_before_call(tokens: &Tokens, at: usize) -> bool {
    let after = tokens.generics(at + 1).map_or(at + 1, |(end, _)| end);
    tokens.kind(at) == WORD
        && tokens.kind(after) == b'('
        && !matches!(tokens.text(at), "base" | "this" | "new")
        && !matches!(tokens.text_before(at), "operator" | "~")
}
