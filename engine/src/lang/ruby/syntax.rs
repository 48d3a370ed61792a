//! One pass over a Ruby file: what it defines, and the constants and files that it names.

use heck::ToUpperCamelCase;

use super::lexer::{LABEL, leads_value};
use super::{ASSOCIATION, CONSTANT, REQUIRE, REQUIRE_RELATIVE};
use crate::lang::reader::behaviour::{kind_of, symbol};
use crate::lang::reader::kind::{ARROW, LITERAL, PATH, STRING, WORD};
use crate::lang::reader::scopes::SCOPE;
use crate::lang::reader::{TokenRange, Tokens, is_capitalised};
use crate::lang::{MAX_NESTING, Symbol, SymbolKind};

/// No real name is longer, and each namespace is copied into those inside it.
const MAX_NAME_BYTES: usize = 200;
const MAX_ANCESTORS: usize = 16;

/// The file, or a class or module in it.
#[derive(Default)]
pub struct Scope {
    pub name: String,
    pub parent: Option<usize>,
    /// Its superclass and the modules that it includes, as they are written.
    pub ancestors: Vec<String>,
    pub has_superclass: bool,
    /// It holds more than other classes and modules.
    pub has_content: bool,
    symbol: usize,
    is_private: bool,
}

pub struct Reference {
    pub tokens: TokenRange,
    pub name: String,
    pub form: u8,
    pub scope: usize,
    pub is_computed: bool,
}

#[derive(Default)]
pub struct Syntax {
    pub scopes: Vec<Scope>,
    /// The full names of the constants that are assigned.
    pub constants: Vec<String>,
    pub references: Vec<Reference>,
    pub symbols: Vec<Symbol>,
    /// The token where blocks stop matching their `end`, and whether that is for their depth.
    pub fault: Option<(usize, bool)>,
}

struct Reader<'t, 'a> {
    tokens: &'t Tokens<'a>,
    syntax: Syntax,
    /// The keyword of each open block, and the scope inside it.
    blocks: Vec<(usize, usize)>,
    /// A `do` on this line belongs to a `while`.
    is_in_loop_head: bool,
}

pub fn read(tokens: &Tokens) -> Syntax {
    let syntax = Syntax { scopes: vec![Scope::default()], ..Syntax::default() };
    let mut reader = Reader { tokens, syntax, blocks: Vec::new(), is_in_loop_head: false };
    let mut at = 0;
    while at < tokens.len() {
        reader.is_in_loop_head &= tokens.kind(at) != b';';
        at = match tokens.kind(at) {
            WORD if tokens.kind_before(at) != b'.' => reader.word(at),
            LABEL => reader.label(at),
            _ => at + 1,
        };
        if reader.blocks.len() > MAX_NESTING {
            return Syntax { fault: Some((at - 1, true)), ..Syntax::default() };
        }
    }
    let unclosed = reader.blocks.last().map(|block| (block.0, false));
    Syntax { fault: reader.syntax.fault.or(unclosed), ..reader.syntax }
}

pub fn join(namespace: &str, name: &str) -> String {
    let mut full = match name.strip_prefix("::") {
        Some(rooted) => rooted.into(),
        None if namespace.is_empty() => name.into(),
        None => [namespace, "::", name].concat(),
    };
    full.truncate(full.floor_char_boundary(MAX_NAME_BYTES));
    full
}

/// The namespace that a definition's name starts from. Within `A::B`, `class A::C` means that same `A`.
fn home_of<'a>(outer: &'a str, name: &str) -> &'a str {
    let Some((head, _)) = name.split_once("::") else { return outer };
    let ends = outer.match_indices("::").map(|(end, _)| end).chain([outer.len()]);
    let same =
        ends.map(|end| &outer[..end]).filter(|it| it.rsplit(':').next() == Some(head)).last();
    same.map_or(outer, |it| it[..it.len() - head.len()].trim_end_matches(':'))
}

impl Reader<'_, '_> {
    fn scope(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.1)
    }

    fn open(&mut self, keyword: usize) {
        self.blocks.push((keyword, self.scope()));
    }

    fn add(&mut self, tokens: TokenRange, name: String, form: u8) -> &mut Reference {
        let reference = Reference { tokens, name, form, scope: self.scope(), is_computed: false };
        self.syntax.references.push_mut(reference)
    }

    /// Whether a value ends right before this token, so that an `if` there has no `end`.
    fn follows_value(&self, at: usize) -> bool {
        let (tokens, before) = (self.tokens, self.tokens.text_before(at));
        match tokens.kind_before(at) {
            WORD => !leads_value(before.as_bytes()) || tokens.kind_before(at - 1) == b'.',
            STRING => !before.ends_with("#{"),
            LITERAL | b')' | b']' | b'}' => true,
            // The end of a symbol such as `:[]=` or `:+`.
            _ => {
                !tokens.is_spaced(at.wrapping_sub(1))
                    && at > 1
                    && tokens.kind_before(at - 1) == b':'
                    && tokens.kind_before(at) != b';'
            }
        }
    }

    /// Returns the next token to read.
    fn word(&mut self, at: usize) -> usize {
        let (tokens, word, scope) = (self.tokens, self.tokens.text(at), self.scope());
        if !matches!(word, "class" | "module" | "end") {
            self.syntax.scopes[scope].has_content = true;
        }
        match word {
            _ if tokens.kind_before(at) == PATH && !is_capitalised(word) => {}
            _ if is_capitalised(word) => return self.constant(at),
            "class" | "module" => return self.definition(at),
            "def" => return self.method(at),
            "do" if std::mem::take(&mut self.is_in_loop_head) => {}
            "do" | "begin" | "case" => self.open(at),
            "if" | "unless" | "while" | "until" | "for" if !self.follows_value(at) => {
                self.is_in_loop_head = !matches!(word, "if" | "unless");
                self.open(at);
            }
            "end" if self.blocks.pop().is_none() => {
                _ = self.syntax.fault.get_or_insert((at, false))
            }
            "private" | "protected" | "public" if tokens.kind(at + 1) == b';' => {
                self.syntax.scopes[scope].is_private = word != "public";
            }
            "include" | "prepend" => {
                let (name, _) = self.path(at + 1);
                let ancestors = &mut self.syntax.scopes[scope].ancestors;
                if !name.is_empty() && ancestors.len() < MAX_ANCESTORS {
                    ancestors.push(name);
                }
            }
            "require" | "require_relative" | "require_dependency" => self.require(at),
            "belongs_to" | "has_one" | "has_many" | "has_and_belongs_to_many" => {
                self.association(at)
            }
            "delegated_type" => self.delegated_types(at),
            _ => {}
        }
        at + 1
    }

    /// The constant's path that starts here, and the token after it. It is empty if there is none.
    fn path(&self, at: usize) -> (String, usize) {
        let (tokens, is_rooted) = (self.tokens, self.tokens.kind(at) == PATH);
        let (mut name, mut end) = (String::new(), at);
        let is_constant = |it: &usize| {
            // In a pattern, `Refund(amount:)` names the class.
            let is_call = tokens.kind(it + 1) == b'('
                && !tokens.is_spaced(it + 1)
                && tokens.text_before(at) != "in";
            is_capitalised(tokens.text(*it))
                && !is_call
                && (*it <= at + 1 || !tokens.is_spaced(it - 1))
        };
        for word in tokens.chain(at + usize::from(is_rooted), PATH).take_while(is_constant).take(32)
        {
            name.extend([
                if word > at { "::" } else { "" },
                tokens.text(word).trim_end_matches('?'),
            ]);
            end = word + 1;
        }
        (name, end)
    }

    fn constant(&mut self, at: usize) -> usize {
        let tokens = self.tokens;
        let is_rooted = tokens.kind_before(at) == PATH;
        // In `self.class::A`, what the name belongs to is computed.
        if is_rooted && !tokens.is_spaced(at - 1) && self.follows_value(at - 1) {
            return at + 1;
        }
        let start = at - usize::from(is_rooted);
        let (name, end) = self.path(start);
        let is_assigned = tokens.kind(end) == b'=' && !b"=~".contains(&tokens.kind(end + 1))
            || [end, end + 1, end + 2].map(|it| tokens.kind(it)) == *b"||=";
        if is_assigned && !name.is_empty() {
            let scope = &self.syntax.scopes[self.scope()];
            let parent = scope.parent.and(scope.name.rsplit(':').next());
            self.syntax.symbols.push(symbol(&name, SymbolKind::Passive, parent, true));
            self.syntax.constants.push(join(&scope.name, &name));
        } else if !name.is_empty() {
            self.add(start..end, name, CONSTANT);
        }
        end.max(at + 1)
    }

    fn definition(&mut self, keyword: usize) -> usize {
        let (tokens, outer) = (self.tokens, self.scope());
        let (name, mut end) = self.path(keyword + 1);
        if name.is_empty() {
            self.syntax.scopes[outer].has_content = true;
            self.open(keyword);
            return keyword + 1;
        }
        let mut scope = Scope {
            name: join(home_of(&self.syntax.scopes[outer].name, &name), &name),
            parent: Some(outer),
            symbol: self.syntax.symbols.len(),
            ..Scope::default()
        };
        if tokens.kind(end) == b'<' {
            let (base, base_end) = self.path(end + 1);
            scope.has_superclass = true;
            if !base.is_empty() {
                scope.ancestors.push(base.clone());
                self.add(end + 1..base_end, base, CONSTANT);
                end = base_end;
            }
        }
        self.syntax.symbols.push(symbol(
            name.rsplit(':').next().unwrap_or(&name),
            SymbolKind::Passive,
            None,
            true,
        ));
        self.syntax.scopes.push(scope);
        self.blocks.push((keyword, self.syntax.scopes.len() - 1));
        // Other files read its ancestors from its entry, so it needs one even if it names nothing.
        self.add(end..end + 1, String::new(), SCOPE);
        end
    }

    fn method(&mut self, keyword: usize) -> usize {
        let (tokens, scope) = (self.tokens, &self.syntax.scopes[self.scope()]);
        let name_at = if tokens.kind(keyword + 2) == b'.' { keyword + 3 } else { keyword + 1 };
        let mut end = name_at + 1;
        // The rest of an operator, or the `=` of a setter.
        while !tokens.is_spaced(end) && b"=]<>~*@".contains(&tokens.kind(end))
            || tokens.text(end) == "=>" && !tokens.is_spaced(end)
            || tokens.text(end) == "@"
        {
            end += 1;
        }
        let body = if tokens.kind(end) == b'(' { tokens.after(end) } else { end };
        if let Some(name) = tokens.word(name_at).filter(|name| *name != "initialize") {
            let is_hidden = scope.is_private && name_at == keyword + 1
                || matches!(tokens.text_before(keyword), "private" | "protected");
            let (parent, owner) = (scope.parent.and(scope.name.rsplit(':').next()), scope.symbol);
            let kind = if parent.is_some() { SymbolKind::Method } else { SymbolKind::Function };
            if let Some(class) = parent.filter(|_| !is_hidden) {
                self.syntax.symbols[owner].kind = kind_of(class, false, true);
            }
            self.syntax.symbols.push(symbol(
                name.trim_end_matches(['?', '!']),
                kind,
                parent,
                !is_hidden,
            ));
        }
        // `def a = 1` has no `end`.
        if tokens.kind(body) != b'=' {
            self.open(keyword);
        }
        end
    }

    /// The token of a call's first argument.
    fn argument(&self, call: usize) -> usize {
        call + 1 + usize::from(self.tokens.kind(call + 1) == b'(')
    }

    fn require(&mut self, call: usize) {
        let (tokens, at) = (self.tokens, self.argument(call));
        if !matches!(tokens.kind(at), STRING | WORD) || self.follows_value(call) {
            return;
        }
        let mut form =
            if tokens.text(call) == "require_relative" { REQUIRE_RELATIVE } else { REQUIRE };
        let mut literal =
            tokens.string(at).filter(|_| tokens.kind(at + 1) != b'+').map(String::from);
        if tokens.text(at + 2) == "expand_path"
            && let Some(place) = tokens.string(at + 4)
        {
            form = REQUIRE_RELATIVE;
            literal = match tokens.text(at + 6) {
                "__dir__" => Some(place.into()),
                "__FILE__" => place.strip_prefix("../").map(String::from),
                _ => None,
            };
        }
        let is_computed = literal.is_none();
        let shown = || tokens.text(at).chars().take(80).collect();
        self.add(call..at + 1, literal.unwrap_or_else(shown), form).is_computed = is_computed;
    }

    /// `has_many :line_items` names `LineItem`, unless an option says otherwise.
    fn association(&mut self, call: usize) {
        let (tokens, first) = (self.tokens, self.argument(call));
        let Some(name) = tokens.text(first).strip_prefix(':').filter(|it| !it.is_empty()) else {
            return;
        };
        let statement = tokens.level(first..tokens.len().min(first + 256));
        let is_end = |it: &usize| {
            tokens.kind(*it) == b')'
                || tokens.kind(*it) == b';' && !b",;".contains(&tokens.kind_before(*it))
        };
        let option = |it: usize| tokens.text(it).trim_matches(':');
        let options = statement
            .take_while(|it| !is_end(it))
            .skip(1)
            .filter(|it| tokens.kind(*it) == LABEL || tokens.kind(it + 1) == ARROW);
        let options = Vec::from_iter(options);
        let value = |wanted: &str| {
            let at = options.iter().find(|it| option(**it) == wanted)?;
            Some(at + if tokens.kind(*at) == LABEL { 1 } else { 2 })
        };
        if let Some(at) = value("class_name").or(value("source_type")) {
            // The label `class_name:` counts wherever it stands.
            if tokens.text_before(at) != "class_name:" {
                self.class_name(at);
            }
        } else if value("polymorphic").is_none() && !self.takes_class_from_elsewhere() {
            // A source is an association of the other model, to one record or to many.
            let source = value("source").map(|at| tokens.string(at).unwrap_or(option(at)));
            let is_single = matches!(tokens.text(call), "belongs_to" | "has_one");
            let name = source.unwrap_or(name);
            let mut singles = if is_single { Vec::new() } else { singulars(name) };
            if (is_single || source.is_some()) && !singles.iter().any(|it| it == name) {
                singles.push(name.into());
            }
            for single in singles {
                self.add(call..first + 1, single.to_upper_camel_case(), ASSOCIATION);
            }
        }
    }

    /// An association in `with_options class_name: "User" do` has that class. A serializer's has none.
    fn takes_class_from_elsewhere(&self) -> bool {
        let tokens = self.tokens;
        let names_class = |&(keyword, _): &(usize, usize)| {
            let mut head = (0..keyword).rev().take(32).take_while(|it| tokens.kind(*it) != b';');
            tokens.text(keyword) == "do"
                && head.any(|it| tokens.text(it) == "class_name:")
                && head.any(|it| tokens.text(it) == "with_options")
        };
        self.syntax.scopes[self.scope()].name.ends_with("Serializer")
            || self.blocks.iter().rev().take(4).any(names_class)
    }

    /// `delegated_type :payable, types: %w[Invoice Receipt]`.
    fn delegated_types(&mut self, call: usize) {
        let tokens = self.tokens;
        let is_end = |it: usize| tokens.kind(it) == b';' && tokens.kind_before(it) != b',';
        let mut statement = (call..call + 64).take_while(|it| !is_end(*it));
        let Some(label) = statement.find(|it| tokens.text(*it) == "types:") else { return };
        for at in label + 1..tokens.after(label + 1).min(tokens.len()) {
            let words = tokens.text(at).split(|c: char| !c.is_alphanumeric() && c != ':');
            for name in words.filter(|it| tokens.kind(at) != WORD && is_capitalised(it)) {
                self.add(at..at + 1, join("", name), ASSOCIATION);
            }
        }
    }

    fn label(&mut self, at: usize) -> usize {
        if self.tokens.text(at) == "class_name:" {
            self.class_name(at + 1);
        }
        at + 1
    }

    fn class_name(&mut self, at: usize) {
        let name = self.tokens.string(at).or(self.tokens.text(at).strip_prefix(':'));
        if let Some(name) = name
            .filter(|it| is_capitalised(it.trim_start_matches(':')) && it.len() < MAX_NAME_BYTES)
        {
            self.add(at..at + 1, name.into(), ASSOCIATION);
        }
    }
}

/// All that the word may be the plural of. A wrong guess names no class, and so gives no edge.
fn singulars(plural: &str) -> Vec<String> {
    let endings = [
        ("people", "person"),
        ("children", "child"),
        ("men", "man"),
        ("ies", "y"),
        ("ves", "f"),
        ("ves", "fe"),
        ("ices", "ex"),
        ("ices", "ix"),
        ("yses", "ysis"),
        ("zzes", "z"),
        ("ia", "ium"),
        ("ta", "tum"),
        ("s", ""),
    ];
    let changed = |(end, single): &(&str, &str)| Some([plural.strip_suffix(end)?, single].concat());
    let mut all = Vec::from_iter(endings.iter().filter_map(changed));
    let takes_es = |stem: &&str| stem.ends_with(['s', 'x', 'z', 'h', 'o']);
    all.extend(plural.strip_suffix("es").filter(takes_es).map(String::from));
    let is_uncountable = ["news", "series", "species"].iter().any(|it| plural.ends_with(it));
    if is_uncountable || all.is_empty() { vec![plural.into()] } else { all }
}
