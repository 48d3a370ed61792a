//! The classes, functions and files that a PHP file names, each by its full name.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{keyword_at, namespace_at};
use super::{CALL, CLASS, FILE, FUNCTION, QUOTED, SEPARATOR, split};
use crate::lang::Import;
use crate::lang::reader::kind::{ARROW, DOTS, LITERAL, PATH, WORD};
use crate::lang::reader::{TokenRange, Tokens, is_capitalised};
use crate::text::{self, Lines};

/// No real name is longer, and a namespace is copied into each name in it.
pub const MAX_NAME_BYTES: usize = 400;

/// No real header or `use` has more tokens outside its brackets.
const MAX_LOOK_AHEAD: usize = 256;

pub fn qualify(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.into() } else { [namespace, "\\", name].concat() }
}

/// Keywords and built-in types, which stand where the names of classes and functions do.
fn is_reserved(word: &str) -> bool {
    let mut buffer = [0; "instanceof".len()];
    let Some(lower) = buffer.get_mut(..word.len()) else { return false };
    lower.iter_mut().zip(word.bytes()).for_each(|(to, byte)| *to = byte.to_ascii_lowercase());
    macro_rules! any_of {
        ($($reserved:literal)*) => { false $(|| *lower == *$reserved.as_bytes())* };
    }
    any_of!("self" "static" "parent" "class" "array" "bool" "callable" "false" "float" "int"
        "iterable" "mixed" "never" "null" "object" "string" "true" "void" "abstract" "and" "as"
        "case" "catch" "clone" "const" "declare" "die" "echo" "else" "elseif" "empty" "exit"
        "extends" "final" "fn" "for" "foreach" "from" "function" "global" "if" "implements"
        "instanceof" "isset" "list" "match" "new" "or" "print" "private" "protected" "public"
        "readonly" "return" "switch" "throw" "unset" "use" "var" "while" "xor" "yield")
}

struct Reader<'t, 'a> {
    tokens: &'t Tokens<'a>,
    namespace: &'a str,
    /// The place in `found` of the `use` for each name in lower case, and whether it is a function's.
    aliases: FxHashMap<(String, bool), usize>,
    found: Vec<(TokenRange, String, u8)>,
    /// The places in `found` of the `use` statements that the code needs.
    used: FxHashSet<usize>,
    /// Every name here is a class: after `extends`, or in a `catch`.
    types: TokenRange,
    /// So are these: the attributes and return types that lie ahead.
    marked: FxHashSet<usize>,
    /// Where the outermost class around this ends. In a class, `use` takes a trait.
    class_end: usize,
}

pub fn read(text: &str, tokens: &Tokens) -> Vec<Import> {
    let (aliases, found, used, types, marked) = Default::default();
    let mut reader =
        Reader { tokens, namespace: "", aliases, found, used, types, marked, class_end: 0 };
    let mut at = 0;
    while at < tokens.len() {
        if tokens.kind(at) == b'#' {
            reader.marked.extend(tokens.split(tokens.inside(at + 1), b',').map(|it| it.start));
        }
        if let Some(name) = tokens.string(at).and_then(class_in_string) {
            reader.found.push((at..at + 1, name, QUOTED));
        }
        at = keyword_at(tokens, at).map_or(at + 1, |word| reader.word(word, at));
    }
    let is_unused = |index: usize, form: u8| form == 0 && !reader.used.contains(&index);
    let has_unused = reader.found.iter().enumerate().any(|(index, it)| is_unused(index, it.2));
    let docs = tokens.comments.iter().map(|it: &Range<usize>| &text[it.clone()]);
    let docs = docs.filter(|it| has_unused && it.starts_with("/**"));
    let documented = FxHashSet::from_iter(docs.flat_map(text::words).map(|it| it.1));
    let (mut lines, mut seen, mut list) = (Lines::new(text), FxHashSet::default(), Vec::new());
    for (index, (written, name, form)) in reader.found.iter().enumerate() {
        let is_named = || *form == QUOTED && seen.contains(&(name, CLASS));
        let kind = if *form == QUOTED { QUOTED } else { (*form).clamp(CLASS, FUNCTION) };
        if !is_named() && seen.insert((name, kind)) || *form == 0 {
            let names = (*form >= FILE).then_some(Import::ANY_NAME);
            let mut import = Import::new(name, names).at(lines.span(tokens.bytes(written.clone())));
            (import.form, import.is_computed) = (FILE.min(*form), *form > FILE);
            import.is_type_only = is_unused(index, *form)
                && documented.contains(
                    tokens.text(written.end - 1).rsplit(SEPARATOR).next().unwrap_or_default(),
                );
            list.push(import);
        }
    }
    list
}

/// Containers and routes take a class as `'App\Pay\Fee'`, or with a method after `@` or `::`.
fn class_in_string(text: &str) -> Option<String> {
    let name = Some(text).filter(|it| it.len() <= MAX_NAME_BYTES && it.contains(SEPARATOR))?;
    let parts =
        Vec::from_iter(name.split(['@', ':']).next()?.split(SEPARATOR).filter(|it| !it.is_empty()));
    let is_name = |part: &&str| is_capitalised(part) && part.chars().all(text::is_word);
    (parts.len() > 1 && parts.iter().all(is_name)).then(|| parts.join("\\"))
}

impl<'a> Reader<'_, 'a> {
    /// Returns the next token to read.
    fn word(&mut self, word: &'a str, at: usize) -> usize {
        let tokens = self.tokens;
        let until = |kinds: &[u8]| {
            let ahead = tokens.level(at..tokens.len()).take(MAX_LOOK_AHEAD);
            ahead.take_while_inclusive(|it| !kinds.contains(&tokens.kind(*it))).last().unwrap_or(at)
        };
        let (before, after) = (tokens.text_before(at), tokens.kind(at + 1));
        match word {
            "namespace" if let Some(opened) = namespace_at(tokens, at) => {
                self.namespace = opened;
                self.aliases.clear();
                return at + 2;
            }
            "use" if after == WORD && at >= self.class_end => {
                return self.use_statement(at..until(b";"));
            }
            "use" | "extends" | "implements" | "insteadof" if after == WORD => {
                self.types = at..until(b"{;")
            }
            "class" | "interface" | "trait" | "enum" if after == WORD || before == "new" => {
                self.class_end = self.class_end.max(tokens.after(until(b"{;")));
                return at + 1 + usize::from(before != "new");
            }
            "catch" => self.types = tokens.inside(at + 1),
            "require" | "require_once" | "include" | "include_once" if after != b':' => {
                self.include(at..until(b";,)]"))
            }
            _ if word.len() > MAX_NAME_BYTES => {}
            _ if word.starts_with(|c: char| c.is_lowercase()) && is_reserved(word) => {
                self.note_return_type(word, at);
            }
            _ if after == PATH
                || ["new", "instanceof"].iter().any(|it| before.eq_ignore_ascii_case(it))
                || self.is_type(at) =>
            {
                self.add(at, CLASS)
            }
            _ if after == b'(' && (before != "&" || tokens.text_before(at - 1) != "function") => {
                self.add(at, CALL)
            }
            _ if word.contains(SEPARATOR) => self.add(at, CALL),
            _ => {}
        }
        at + 1
    }

    fn note_return_type(&mut self, word: &str, at: usize) {
        let tokens = self.tokens;
        let Some(open) = (at + 1..at + 4)
            .find(|it| tokens.kind(*it) == b'(')
            .filter(|_| matches!(word, "function" | "fn"))
        else {
            return;
        };
        let mut colon = tokens.after(open);
        if tokens.text(colon) == "use" {
            colon = tokens.after(colon + 1);
        }
        if tokens.kind(colon) == b':' {
            let end = tokens.find(colon..tokens.len().min(colon + 64), &[b'{', b';', ARROW]);
            self.marked.extend(colon..end.min(colon + 64));
        }
    }

    /// Whether the name is one of a list of types, or of those before a parameter or a property.
    fn is_type(&self, at: usize) -> bool {
        let tokens = self.tokens;
        let is_part = |it: &usize| {
            matches!(tokens.kind(*it), b'|' | b'&' | DOTS)
                || tokens.kind(*it) == WORD && b"|&".contains(&tokens.kind_before(*it))
        };
        let next = (at + 1..at + 32).find(|it| !is_part(it)).unwrap_or(at);
        let is_constant = tokens.kind_before(next) == b'|'
            || !tokens.text(at).contains(char::is_lowercase) && tokens.kind_before(next) == b'&';
        // As in `(A&B)|null`, where no constant would have such a name.
        let is_intersected = || {
            let open = if tokens.kind_before(at) == b'(' { at - 1 } else { at.wrapping_sub(3) };
            let kinds = [0, 1, 2, 3, 4].map(|it| tokens.kind(open.wrapping_add(it)));
            kinds == [b'(', WORD, b'&', WORD, b')'] && tokens.text(at).contains(char::is_lowercase)
        };
        self.types.contains(&at)
            || is_intersected()
            || self.marked.contains(&at)
            || tokens.kind(next) == LITERAL && tokens.text(next).starts_with('$') && !is_constant
    }

    fn add(&mut self, at: usize, form: u8) {
        let written = self.tokens.text(at);
        if is_reserved(written) {
            return;
        }
        let (head, rest) = written.split_at(written.find(SEPARATOR).unwrap_or(written.len()));
        let is_function = form == CALL && rest.is_empty();
        let full = match self.aliases.get(&(head.to_ascii_lowercase(), is_function)) {
            _ if head.is_empty() => rest[1..].into(),
            _ if head == "namespace" && !rest.is_empty() => qualify(self.namespace, &rest[1..]),
            Some(&index) => {
                self.used.insert(index);
                if rest.is_empty() {
                    return;
                }
                [&self.found[index].1, rest].concat()
            }
            None => qualify(self.namespace, written),
        };
        // A global function or constant is built in, unless the project has it.
        let is_full = form == CALL && !rest.is_empty() && !split(&full).0.is_empty();
        self.found.push((at..at + 1, full, if is_full { FUNCTION } else { form }));
    }

    /// Returns the token after it.
    fn use_statement(&mut self, statement: TokenRange) -> usize {
        let tokens = self.tokens;
        let is_kind = |at: usize| matches!(tokens.text(at), "function" | "const");
        let (are_functions, brace) =
            (is_kind(statement.start + 1), tokens.find(statement.clone(), b"{"));
        let (prefix, items) = match brace {
            _ if brace < statement.end => (tokens.text(brace - 1), tokens.inside(brace)),
            _ => ("", statement.start + 1..statement.end),
        };
        for item in tokens.split(items, b',') {
            let at = item.start + usize::from(is_kind(item.start));
            let Some(name) = tokens.word(at).filter(|it| prefix.len() + it.len() <= MAX_NAME_BYTES)
            else {
                continue;
            };
            let full = [prefix, name].concat().trim_start_matches(SEPARATOR).to_string();
            let has_alias = tokens.text(at + 1) == "as" && at + 2 < item.end;
            let alias = if has_alias { tokens.text(at + 2) } else { split(name).1 };
            let is_function = are_functions || at > item.start;
            self.aliases.insert((alias.to_ascii_lowercase(), is_function), self.found.len());
            let form = match is_function {
                true if full.contains(SEPARATOR) => FUNCTION,
                true => CALL,
                false => 0,
            };
            let start =
                if item.start == statement.start + 1 { statement.start } else { item.start };
            self.found.push((start..at + if has_alias { 3 } else { 1 }, full, form));
        }
        statement.end.max(statement.start + 1)
    }

    /// `require "a.php"`, or the same after `__DIR__` or a `dirname` of that. Others are computed.
    fn include(&mut self, statement: TokenRange) {
        let tokens = self.tokens;
        let first = statement.start + 1;
        let argument =
            if tokens.kind(first) == b'(' { tokens.inside(first) } else { first..statement.end };
        let (last, start) =
            (argument.end.saturating_sub(1), argument.start..argument.end.saturating_sub(2));
        let levels = || {
            let step = |at: usize| match tokens.text(at) {
                "__DIR__" | "(" | ")" => Some(0),
                "dirname" | "\\dirname" => Some(1),
                "__FILE__" | "," => Some(-1),
                number => number.parse::<i8>().ok().map(i64::from),
            };
            usize::try_from(start.clone().map(step).sum::<Option<i64>>()?)
                .ok()
                .filter(|it| *it < 32)
        };
        let literal = tokens.string(last).filter(|it| !it.contains('$'));
        let path = literal.and_then(|literal| match argument.len() {
            1 => Some(literal.to_string()),
            3.. if tokens.kind(last - 1) == b'.' => {
                Some([".", &"/..".repeat(levels()?), literal].concat())
            }
            _ => None,
        });
        let shown = || {
            argument.clone().take(12).map(|at| tokens.text(at)).filter(|it| it.len() < 40).collect()
        };
        let form = FILE + u8::from(path.is_none());
        self.found.push((
            statement.start..statement.end.max(first),
            path.unwrap_or_else(shown),
            form,
        ));
    }
}
