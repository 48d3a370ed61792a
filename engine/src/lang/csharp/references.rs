//! The names in a C# file that may mean a type or an extension method of another.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Declarations, Using};
use super::{
    ATTRIBUTE, CALL, FORM_BITS, GLOBAL, GLOBAL_MEMBERS, MAX_SEGMENTS, MAX_USINGS, NAMED, NAMESPACE,
    OWNER, TARGET, TYPE,
};
use crate::lang::Import;
use crate::lang::reader::kind::{ARROW, END, LITERAL, PATH, STRING, WORD};
use crate::lang::reader::scopes::SCOPE;
use crate::lang::reader::{TokenRange, Tokens};
use crate::text::Lines;

/// The entry of each scope has a copy of the usings around it. No real file has more in all.
const MAX_COPIES: usize = 100_000;
const MAX_NAME_BYTES: usize = 400;

/// These follow a value, where a variable's name would follow a type.
fn is_operator(word: &str) -> bool {
    matches!(
        word,
        "is" | "as"
            | "in"
            | "switch"
            | "with"
            | "and"
            | "or"
            | "when"
            | "where"
            | "select"
            | "from"
            | "on"
            | "equals"
            | "by"
            | "into"
            | "group"
            | "orderby"
            | "ascending"
            | "descending"
            | "join"
            | "let"
    )
}

/// These stand before a value.
fn leads_value(word: &str) -> bool {
    is_operator(word)
        || matches!(
            word,
            "return"
                | "await"
                | "throw"
                | "case"
                | "else"
                | "new"
                | "not"
                | "out"
                | "ref"
                | "yield"
                | "goto"
        )
}

/// By convention. `eShop` is a namespace too.
fn may_name_type(word: &str) -> bool {
    word.chars().take(2).any(char::is_uppercase)
}

struct Reader<'t, 'a> {
    tokens: &'t Tokens<'a>,
    declarations: &'t Declarations<'a>,
    /// The file's own properties, fields, methods and variables, each with its holder.
    values: FxHashSet<(&'a str, usize)>,
    attributes: FxHashSet<usize>,
    /// Where the parts of tuple types start.
    tuple_parts: FxHashSet<usize>,
    /// Up to here, names are type arguments.
    arguments_end: usize,
    /// Up to here, those after `:` and `,` are constraints.
    constraints_end: usize,
    /// The tokens, the name and the form of each reference.
    found: Vec<(TokenRange, String, u8)>,
}

pub fn read(text: &str, tokens: &Tokens, declarations: &Declarations) -> Vec<Import> {
    let (values, attributes, tuple_parts, found) = Default::default();
    let mut reader = Reader {
        tokens,
        declarations,
        values,
        attributes,
        tuple_parts,
        arguments_end: 0,
        constraints_end: 0,
        found,
    };
    let usings = declarations.scopes.iter().flat_map(|scope| &scope.usings);
    let usings = FxHashMap::from_iter(usings.map(|using| (using.tokens.start, using)));
    let mut at = 0;
    while at < tokens.len() {
        at = match tokens.kind(at) {
            WORD if let Some(using) = usings.get(&at) => reader.using(using),
            WORD => reader.word(at),
            b'[' => reader.bracket(at),
            b'(' => reader.parenthesis(at),
            _ => at + 1,
        };
    }
    reader.into_list(text)
}

impl<'a> Reader<'_, 'a> {
    /// The dotted name that starts here, and the token after it. `global::A` is `::A`.
    fn name_at(&self, at: usize) -> (String, usize) {
        let tokens = self.tokens;
        let is_rooted = tokens.kind(at + 1) == PATH;
        let first = if is_rooted { at + 2 } else { at };
        let (mut name, mut end) = (String::from(if is_rooted { "::" } else { "" }), first);
        for word in tokens.chain(first, b'.').take(MAX_SEGMENTS) {
            name.extend([if word > first { "." } else { "" }, tokens.text(word)]);
            end = word + 1;
        }
        name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
        (name, end.max(at + 1))
    }

    /// As an entry of a scope has it: the length of the namespace that it stands in, what it binds, and what it names.
    fn spell(&self, using: &Using, depth: usize) -> String {
        let bound = using.alias.unwrap_or(if using.is_static { "static" } else { "" });
        format!("{depth} {bound} {}", self.name_at(using.target).0)
    }

    fn using(&mut self, using: &Using) -> usize {
        let (name, end) = self.name_at(using.target);
        let (arguments_end, arity) = self.tokens.generics(end).unwrap_or((end, 0));
        if using.is_global {
            self.found.push((using.tokens.clone(), self.spell(using, 0), GLOBAL));
        }
        let form = if using.is_static || using.alias.is_some() { TARGET } else { NAMESPACE };
        self.found.push((using.tokens.clone(), name.clone(), form | arity << FORM_BITS));
        if using.is_global && using.is_static {
            self.found.push((using.tokens.clone(), name, GLOBAL_MEMBERS));
        }
        self.arguments_end = arguments_end;
        end
    }

    fn bracket(&mut self, at: usize) -> usize {
        let tokens = self.tokens;
        let is_declared = matches!(tokens.kind(tokens.after(at)), WORD | b'[' | b'(' | END);
        if matches!(tokens.kind_before(at), END | b';' | b'{' | b'}' | b']' | b'(' | b',')
            && is_declared
        {
            let items = tokens.split(tokens.inside(at), b',');
            self.attributes.extend(
                items.map(|it| it.start + if tokens.kind(it.start + 1) == b':' { 2 } else { 0 }),
            );
        }
        at + 1
    }

    /// A list before a name is a tuple type, and so is one that an alias stands for.
    fn parenthesis(&mut self, at: usize) -> usize {
        let (tokens, after) = (self.tokens, self.tokens.after(at));
        let is_before_name = tokens.word(after).is_some_and(|it| !is_operator(it));
        if is_before_name
            || tokens.text(at.wrapping_sub(3)) == "using" && tokens.kind(at - 1) == b'='
        {
            let parts = || tokens.split(tokens.inside(at), b',').map(|part| part.start);
            let is_statement = tokens.find(tokens.inside(at), b";<>=") < after - 1;
            if !is_statement && parts().nth(1).is_some() {
                self.tuple_parts.extend(parts());
            }
        }
        at + 1
    }

    /// Returns the next token to read.
    fn word(&mut self, at: usize) -> usize {
        let (tokens, word) = (self.tokens, self.tokens.text(at));
        if word == "where" && tokens.kind(at + 2) == b':' {
            self.constraints_end =
                tokens.find(at..tokens.len().min(at + 256), &[b'{', b';', ARROW]);
        }
        if !may_name_type(word) && tokens.kind(at + 1) != PATH {
            if let Some((end, _)) = tokens.generics(at + 1).filter(|it| tokens.kind(it.0) == b'(') {
                self.arguments_end = self.arguments_end.max(end);
            }
            return at + 1;
        }
        if tokens.kind_before(at) == b'.' {
            self.call(at);
            return at + 1;
        }
        let (name, end) = self.name_at(at);
        let (after, arity) = tokens.generics(end).unwrap_or((end, 0));
        let is_single = end == at + 1;
        let form = if self.declarations.naming.contains(&at) {
            None
        } else if self.attributes.contains(&at) {
            Some(ATTRIBUTE)
        } else if is_single && self.is_declaration(at, after) {
            self.values.insert((word, self.declarations.holder(at)));
            None
        } else if self.is_type(at, after) {
            Some(if is_single && tokens.text(at.wrapping_sub(2)) == "nameof" {
                NAMED
            } else {
                TYPE
            })
        } else {
            (!is_single || tokens.kind(after) == b'.').then_some(OWNER)
        };
        self.arguments_end = self.arguments_end.max(after);
        match form {
            // The last name is a member's, unless type arguments and a dot follow.
            Some(OWNER) if arity == 0 || tokens.kind(after) != b'.' => {
                let owner = name.rsplit_once('.').map_or(&*name, |it| it.0);
                // `nameof` takes an instance's member from its type.
                let is_named =
                    tokens.text(at.wrapping_sub(2)) == "nameof" && !self.is_value(word, at);
                let form = if is_named { TYPE } else { OWNER };
                self.found.push((at..end - 2 * usize::from(!is_single), owner.into(), form));
                // In `A.B()`, `A` is nearly always a type.
                if end > at + 3 || self.is_value(word, at) {
                    self.call(end - 1);
                } else if !is_single
                    && tokens.kind(after) == b'('
                    && self.declarations.may_inherit(at)
                {
                    self.found.push((at..end, name, CALL));
                }
            }
            Some(form) => self.found.push((at..end, name, form | arity << FORM_BITS)),
            None => {}
        }
        end
    }

    fn is_value(&self, name: &str, at: usize) -> bool {
        self.declarations.holders_seen(self.tokens, at).any(|it| self.values.contains(&(name, it)))
    }

    fn call(&mut self, at: usize) {
        let after = self.tokens.generics(at + 1).map_or(at + 1, |(end, _)| end);
        self.arguments_end = self.arguments_end.max(after);
        if self.tokens.kind(after) == b'(' {
            self.found.push((at..at + 1, self.tokens.text(at).into(), CALL));
        }
    }

    /// Whether the word follows a type, as the name of a member or a variable does.
    fn is_declaration(&self, at: usize, after: usize) -> bool {
        let tokens = self.tokens;
        let follows_type = match tokens.kind_before(at) {
            WORD => {
                !leads_value(tokens.text_before(at))
                    && !matches!(tokens.text_before(at), "operator" | "params" | "this")
            }
            b'>' | b'?' => !tokens.is_spaced(at - 1),
            b']' => b"[,".contains(&tokens.kind_before(at - 1)),
            _ => false,
        };
        follows_type
            && matches!(tokens.kind(after), b';' | b'=' | b',' | b')' | b'{' | b'(' | ARROW)
    }

    /// Whether only a type can stand from `at` to `after`.
    fn is_type(&self, at: usize, after: usize) -> bool {
        let tokens = self.tokens;
        let (before, next) = (tokens.kind_before(at), tokens.kind(after));
        let opener = if before == b'(' { tokens.text(at.wrapping_sub(2)) } else { "" };
        let is_cast = || {
            let is_call = tokens.kind_before(at - 1) == WORD && !leads_value(opener)
                || tokens.kind_before(at - 1) == b'>';
            let is_operand =
                matches!(tokens.kind(after + 1), WORD | LITERAL | STRING | b'(' | b'~' | b'[')
                    || tokens.kind(after + 1) == b'-' && !tokens.is_spaced(after + 2);
            next == b')' && !is_call && is_operand && !is_operator(tokens.text(after + 1))
        };
        let is_pattern = matches!(before, b'{' | b',') && next == b'{'
            || next == b'('
                && after == at + 1
                && (tokens.text_before(at) == "case"
                    || b"{,".contains(&before) && tokens.kind(tokens.after(after)) == ARROW);
        at < self.arguments_end
            || self.declarations.bases.contains(&at)
            || self.tuple_parts.contains(&at)
            || at < self.constraints_end && b":,".contains(&before)
            || matches!(
                tokens.text_before(at),
                "new" | "is" | "as" | "not" | "operator" | "stackalloc"
            )
            || matches!(opener, "typeof" | "sizeof" | "default" | "catch")
            || next == WORD && !is_operator(tokens.text(after))
            || matches!(next, b'?' | b'*')
                && !tokens.is_spaced(after)
                && (tokens.is_spaced(after + 1) || b")>,".contains(&tokens.kind(after + 1)))
            || next == b'[' && b"],".contains(&tokens.kind(after + 1))
            || before == b'(' && is_cast()
            || is_pattern
            || after == at + 1 && !self.is_value(tokens.text(at), at) && self.may_be_pattern(at)
    }

    /// In these places a lone name is a type or a constant.
    fn may_be_pattern(&self, at: usize) -> bool {
        let tokens = self.tokens;
        matches!(tokens.text_before(at), "or" | "and" | "case")
            || b"{,".contains(&tokens.kind_before(at))
                && (tokens.kind(at + 1) == ARROW || matches!(tokens.text(at + 1), "or" | "when"))
            || tokens.text(at.wrapping_sub(2)) == "nameof"
    }

    fn into_list(self, text: &str) -> Vec<Import> {
        let (tokens, Declarations { scopes, types, .. }) = (self.tokens, self.declarations);
        let (mut lines, mut list, mut seen) = (Lines::new(text), Vec::new(), FxHashSet::default());
        let (mut scope, mut upcoming, mut described) = (0, 1, None);
        for (written, name, full_form) in &self.found {
            while scopes.get(upcoming).is_some_and(|it| it.tokens.start <= written.start) {
                (scope, upcoming) = (upcoming, upcoming + 1);
            }
            while let Some(parent) =
                scopes[scope].parent.filter(|_| scopes[scope].tokens.end <= written.start)
            {
                scope = parent;
            }
            let (form, arity) = (full_form % (1 << FORM_BITS), full_form >> FORM_BITS);
            let (head, rest) = name.split_once('.').unwrap_or((name, ""));
            // A type that has been named needs no second entry for its members.
            let is_known = matches!(form, OWNER | NAMED) && seen.contains(&(scope, head, TYPE));
            if is_known || seen.contains(&(scope, &**name, *full_form)) {
                continue;
            }
            let head_arity = if rest.is_empty() { arity } else { 0 };
            let mut holders = self.declarations.holders_seen(tokens, written.start);
            let is_own = matches!(form, TYPE | NAMED | OWNER | ATTRIBUTE)
                && holders.any(|it| types.contains(&(head, head_arity, it)))
                || form == OWNER && self.is_value(head, written.start);
            if is_own {
                continue;
            }
            seen.insert((scope, &**name, *full_form));
            let span = lines.span(tokens.bytes(written.clone()));
            if described.replace(scope) != Some(scope) {
                let around =
                    std::iter::successors(Some(&scopes[scope]), |it| Some(&scopes[it.parent?]));
                let usings =
                    around.flat_map(|it| it.usings.iter().map(|using| (using, it.namespace.len())));
                let usings = usings
                    .take(MAX_USINGS.min(MAX_COPIES / scopes.len()))
                    .map(|(using, depth)| self.spell(using, depth))
                    .collect_vec();
                let mut entry = Import::new(
                    &scopes[scope].namespace.join("."),
                    usings.iter().map(String::as_str),
                );
                entry.form = SCOPE;
                list.push(entry.at(span));
            }
            let mut import = Import::new(name, []).at(span);
            import.form = *full_form;
            list.push(import);
        }
        list
    }
}
