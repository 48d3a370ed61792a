//! Finds each `qualifier.Name` whose qualifier is not a parameter or a local.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lang::reader::kind::{DEFINE, END, WORD};
use crate::lang::reader::{TokenRange, Tokens, is_capitalised};

struct Walk<'t, 'a> {
    tokens: &'t Tokens<'a>,
    /// The locals in scope, in the order of their declarations, and how often each stands there.
    locals: Vec<&'a str>,
    counts: FxHashMap<&'a str, u32>,
    seen: FxHashSet<(&'a str, &'a str)>,
    found: Vec<(&'a str, &'a str)>,
}

/// What the statement under way has declared.
#[derive(Default)]
struct Statement<'a> {
    /// These come into scope once the statement ends: `pay := pay.New()` still uses the package.
    declared: Vec<&'a str>,
    /// This is set between `func` and its body.
    parameters: Option<Vec<&'a str>>,
    /// Whether this is between `if`, `for` or `switch` and its body.
    is_header: bool,
    /// How many locals there were before that keyword.
    outside: Option<usize>,
}

/// Returns each selector once, in the order of the text.
pub fn read<'a>(tokens: &Tokens<'a>) -> Vec<(&'a str, &'a str)> {
    let (locals, counts, seen, found) = Default::default();
    let mut walk = Walk { tokens, locals, counts, seen, found };
    walk.group(tokens.all(), Vec::new());
    walk.found
}

impl<'a> Walk<'_, 'a> {
    fn declare(&mut self, names: &mut Vec<&'a str>) {
        for name in names.drain(..) {
            *self.counts.entry(name).or_default() += 1;
            self.locals.push(name);
        }
    }

    fn forget(&mut self, from: usize) {
        for name in self.locals.drain(from.min(self.locals.len())..) {
            self.counts.entry(name).and_modify(|count| *count -= 1);
        }
    }

    fn group(&mut self, range: TokenRange, mut parameters: Vec<&'a str>) {
        let (tokens, outside) = (self.tokens, self.locals.len());
        self.declare(&mut parameters);
        let mut statement = Statement::default();
        for at in tokens.level(range) {
            match tokens.kind(at) {
                WORD if tokens.kind(at + 1) == b'.' => self.selector(at),
                WORD => match tokens.text(at) {
                    "func" => _ = statement.parameters.get_or_insert_default(),
                    "if" | "for" | "switch" => {
                        statement.is_header = true;
                        statement.outside.get_or_insert(self.locals.len());
                    }
                    "case" | "default" => self.forget(outside),
                    "var" | "const" | "type" => self.declaration(at + 1, &mut statement.declared),
                    _ => {}
                },
                DEFINE => {
                    let earlier = |name: &usize| {
                        name.checked_sub(2).filter(|_| tokens.kind_before(*name) == b',')
                    };
                    let names = std::iter::successors(at.checked_sub(1), earlier);
                    statement.declared.extend(names.map_while(|name| tokens.word(name)));
                }
                b';' | b':' => {
                    self.declare(&mut statement.declared);
                    statement.parameters = None;
                    if let Some(outside) = statement.outside.take_if(|_| !statement.is_header) {
                        self.forget(outside);
                    }
                }
                b',' | b'=' => statement.parameters = None,
                b'{' => self.braces(at, &mut statement),
                bracket @ (b'(' | b'[') => {
                    if let Some(parameters) =
                        statement.parameters.as_mut().filter(|_| bracket == b'(')
                    {
                        let firsts = tokens.split(tokens.inside(at), b',').map(|run| run.start);
                        let names = firsts.filter(|first| tokens.kind(first + 1) != b'.');
                        parameters.extend(names.filter_map(|first| tokens.word(first)));
                    }
                    self.group(tokens.inside(at), Vec::new());
                }
                _ => {}
            }
        }
        self.forget(outside);
    }

    fn braces(&mut self, at: usize, statement: &mut Statement<'a>) {
        let (tokens, next) = (self.tokens, self.tokens.after(at));
        let mut parameters = None;
        if !matches!(tokens.text_before(at), "struct" | "interface") {
            parameters = statement.parameters.take();
            // Braces in a header belong to a literal if more of the statement follows them.
            let is_last =
                matches!(tokens.kind(next), b'}' | END) || matches!(tokens.text(next), "" | "else");
            if statement.is_header && is_last {
                statement.is_header = false;
                self.declare(&mut statement.declared);
            }
        }
        self.group(tokens.inside(at), parameters.unwrap_or_default());
    }

    /// The names after `var`, `const` or `type`.
    fn declaration(&self, first: usize, declared: &mut Vec<&'a str>) {
        let tokens = self.tokens;
        let names = |first: usize| tokens.chain(first, b',').map(|name| tokens.text(name));
        let is_name = |name: &&str| !matches!(*name, "var" | "const" | "type");
        match tokens.kind(first) {
            b'(' => declared
                .extend(tokens.split(tokens.inside(first), b';').flat_map(|run| names(run.start))),
            _ => declared.extend(names(first).take_while(is_name)),
        }
    }

    fn selector(&mut self, at: usize) {
        let (tokens, qualifier) = (self.tokens, self.tokens.text(at));
        if let Some(name) = tokens.word(at + 2).filter(|name| is_capitalised(name))
            && tokens.kind_before(at) != b'.'
            && self.counts.get(qualifier).is_none_or(|count| *count == 0)
            && self.seen.insert((qualifier, name))
        {
            self.found.push((qualifier, name));
        }
    }
}
