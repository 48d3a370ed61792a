//! A Kotlin file's imports, the qualified names that it writes in place, and its free names.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::outline::{KEYWORDS, name_after};
use crate::lang::jvm::{
    COMMON_CALL, COMPUTED, IN_PLACE, MAX_WILDCARD_BYTES, SPLIT_PACKAGE, STATIC, class_for_name,
    javadoc,
};
use crate::lang::reader::kind::{ARROW, LITERAL, PATH, STRING, WORD};
use crate::lang::reader::{TokenRange, Tokens, distinct, is_capitalised};
use crate::lang::{Import, Imports, Problem, Symbol};
use crate::text::{Lines, words};

/// Keywords, and the members and functions that nearly every type or file has. A declaration of the
/// project is not taken to be what one of these means.
static COMMON_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "abstract actual annotation as break by catch class companion const constructor continue \
    crossinline data do else enum expect external false field final finally for fun get if import in \
    infix init inline inner interface internal is it lateinit noinline null object open operator out \
    override package private protected public reified return sealed set super suspend this throw true \
    try typealias val value var vararg when where while add all also any append apply asSequence \
    associate build clear close collect contains copy count emptyList equals error filter find first \
    firstOrNull flatMap forEach format hashCode id invoke isEmpty isNotEmpty joinToString key last \
    length let listOf map mapNotNull message name orEmpty plus put remove replace require run setOf \
    size split sum take takeIf to toInt toList toLong toSet toString trim type use with"
        .split(' ')
        .collect()
});

#[derive(Default)]
struct Found<'a> {
    /// The tokens, the path and the form of each import.
    imports: Vec<(TokenRange, Vec<&'a str>, u8)>,
    names: Vec<&'a str>,
    /// What follows a dot, and may be an extension.
    members: Vec<&'a str>,
    /// What is called with no receiver.
    calls: Vec<&'a str>,
    /// The arrows of the branches of each `when`. Others end the parameters of a lambda.
    branches: FxHashSet<usize>,
    /// What this file declares, or imports by itself.
    declared: FxHashSet<&'a str>,
    package: Vec<&'a str>,
    malformed: Option<usize>,
}

pub fn read(text: &str, tokens: &Tokens, symbols: &[Symbol]) -> Imports {
    let (mut found, mut at) = (Found::default(), 0);
    found.declared.extend(symbols.iter().map(|symbol| &*symbol.name));
    while at < tokens.len() {
        let is_member = tokens.kind_before(at) == b'.';
        at = match tokens.word(at) {
            Some("import")
                if !is_member
                    && tokens.kind(at + 1) == WORD
                    && starts_statement(text, tokens, at) =>
            {
                found.import(tokens, at)
            }
            Some("package") if !is_member && found.imports.is_empty() => found.package(tokens, at),
            Some(_) => found.name(tokens, at),
            None if tokens.kind(at) == STRING => found.template(tokens, at),
            None => at + 1,
        };
    }
    let line = |at| Lines::new(text).at(tokens.offset(at));
    let malformed = found.malformed.map(|at| Problem::syntax(line(at), "an import is malformed"));
    Imports::new(found.into_list(text, tokens, symbols), tokens.problem.clone().or(malformed))
}

/// A template and `Class.forName` use a type without a token for its name.
fn only_documented<'a>(text: &'a str, tokens: &Tokens<'a>) -> FxHashSet<&'a str> {
    let mut names = javadoc::only_names(text, tokens);
    if !names.is_empty() {
        let strings = tokens.all().filter(|at| tokens.kind(*at) == STRING);
        for (_, word) in strings.flat_map(|at| words(tokens.text(at))) {
            names.remove(word);
        }
    }
    names
}

fn starts_statement(text: &str, tokens: &Tokens, at: usize) -> bool {
    at == 0
        || tokens.kind_before(at) == b';'
        || text[tokens.offset(at - 1)..tokens.offset(at)].contains('\n')
}

impl<'a> Found<'a> {
    fn package(&mut self, tokens: &Tokens<'a>, keyword: usize) -> usize {
        self.package = tokens.words(keyword + 1, b'.');
        let end = keyword + (2 * self.package.len()).max(1);
        self.imports.push((
            keyword..end,
            [&self.package[..], &[Import::ANY_NAME]].concat(),
            SPLIT_PACKAGE,
        ));
        end
    }

    fn import(&mut self, tokens: &Tokens<'a>, keyword: usize) -> usize {
        let mut path = tokens.words(keyword + 1, b'.');
        let mut end = keyword + 2 * path.len();
        let (mut local, is_wildcard) = (path.last().copied(), tokens.kind(end) == b'.');
        if is_wildcard && tokens.kind(end + 1) != b'*' {
            self.malformed.get_or_insert(keyword);
            return end;
        } else if is_wildcard {
            path.push(Import::ANY_NAME);
            (local, end) = (None, end + 2);
        } else if tokens.text(end) == "as" && tokens.kind(end + 1) == WORD {
            (local, end) = (tokens.word(end + 1), end + 2);
        }
        self.declared.extend(local);
        let is_member = !is_wildcard
            && matches!(path[..], [.., owner, name] if is_capitalised(owner) && !is_capitalised(name));
        self.imports.push((keyword..end, path, if is_member { STATIC } else { 0 }));
        end
    }

    /// Adds the names of `"$rate"`, and returns the next token to read.
    fn template(&mut self, tokens: &Tokens<'a>, at: usize) -> usize {
        let text = tokens.text(at);
        let holes = text.match_indices('$').filter(|(start, _)| !text[..*start].ends_with('\\'));
        let names = holes.filter_map(|(start, _)| {
            text[start + 1..].split(|c: char| c != '_' && !c.is_alphanumeric()).next()
        });
        // After `$$`, one dollar sign opens no hole.
        self.names.extend(names.filter(|it| !it.is_empty() && tokens.kind_before(at) != b'$'));
        at + 1
    }

    /// Returns the next token to read.
    fn name(&mut self, tokens: &Tokens<'a>, at: usize) -> usize {
        let (word, before, after) = (tokens.text(at), tokens.kind_before(at), tokens.kind(at + 1));
        if word == "forName" {
            self.imports.extend(class_for_name(tokens, at.saturating_sub(2)..at + 1, "\\$"));
        } else if word == "when" {
            let body = if after == b'(' { tokens.after(at + 1) } else { at + 1 };
            let arrows = tokens.level(tokens.inside(body)).filter(|it| tokens.kind(*it) == ARROW);
            self.branches.extend(arrows);
        }
        let is_lambda_arrow = |at: usize| tokens.kind(at) == ARROW && !self.branches.contains(&at);
        if before == b'.'
            || before == PATH && !tokens.is_spaced(at - 1) && tokens.kind_before(at - 1) == WORD
        {
            self.members.push(word);
        } else if KEYWORDS.contains(&word) {
            self.declared.extend(name_after(tokens, at).map(|name| tokens.text(name)));
        } else if is_capitalised(word) {
            self.names.push(word);
            // A composable may be an extension too, as `RowScope.Tab()` is.
            self.members.extend(Some(word).filter(|_| matches!(after, b'(' | b'{')));
        } else if after == b':'
            || is_lambda_arrow(at + 1)
            || after == b',' && is_lambda_arrow(at + 3)
            || tokens.text(at + 1) == "in" && tokens.text_before(at.wrapping_sub(1)) == "for"
        {
            self.declared.insert(word);
        } else if let Some(end) = self.qualified(tokens, at) {
            return end;
        } else if before != b'@' && after != b'@' && (after != b'=' || tokens.kind(at + 2) == b'=')
        {
            self.names.push(word);
            self.calls.extend(Some(word).filter(|_| after == b'('));
            let is_infix = before == WORD
                || matches!(before, LITERAL | STRING | b')' | b']')
                    && matches!(after, WORD | LITERAL | STRING)
                    && tokens.is_spaced(at + 1);
            // Without its receiver, an extension looks like any other call.
            self.members.extend(Some(word).filter(|_| matches!(after, b'(' | b'{') || is_infix));
        }
        at + 1
    }

    /// Adds `a.b.C`, `com.a.f()` or `com.a.rate`, and returns the token after it.
    fn qualified(&mut self, tokens: &Tokens<'a>, at: usize) -> Option<usize> {
        let (head, chain) = (tokens.text(at), tokens.chain(at, b'.'));
        if COMMON_WORDS.contains(head) || self.declared.contains(head) {
            return None;
        }
        let is_rooted =
            matches!(head, "com" | "org" | "net") || self.package.first() == Some(&head);
        // Without a call, a longer start must show that these are no variable and its properties.
        let is_surely_rooted =
            matches!(head, "com" | "org") || self.package.starts_with(&[head, tokens.text(at + 2)]);
        let call = || {
            chain.clone().last().filter(|it| {
                is_rooted
                    && *it > at + 2
                    && (is_surely_rooted || b"({<".contains(&tokens.kind(it + 1)))
            })
        };
        let first_type = chain.clone().find(|it| is_capitalised(tokens.text(*it)));
        let is_constant = |it: &usize| !is_rooted && !tokens.text(*it).contains(char::is_lowercase);
        let last = first_type.or_else(call).filter(|it| !is_constant(it))?;
        let path = (at..=last).step_by(2).map(|word| tokens.text(word));
        self.imports.push((at..last + 1, path.collect(), IN_PLACE));
        Some(last + 1)
    }

    fn into_list(self, text: &str, tokens: &Tokens, symbols: &[Symbol]) -> Vec<Import> {
        let Found { mut imports, names, members, calls, declared, package, .. } = self;
        // A file may import the members of its own private class.
        let own = FxHashSet::from_iter(
            symbols.iter().filter(|it| it.parent.is_none() && !it.is_public).map(|it| &*it.name),
        );
        imports.retain(|(_, path, _)| !matches!(path.strip_prefix(&package[..]), Some([name, _, ..]) if own.contains(name)));
        let is_free = |name: &&str| !declared.contains(name) && !COMMON_WORDS.contains(name);
        let members = distinct(members.into_iter().filter(is_free)).into_iter();
        let members = Vec::from_iter(members.map(|name| [".", name].concat()));
        let mut free = distinct(names.into_iter().filter(is_free));
        free.extend(members.iter().map(String::as_str));
        let is_common = |name: &&str| !declared.contains(name) && COMMON_WORDS.contains(name);
        let common = distinct(calls.into_iter().filter(is_common)).into_iter();
        let common = Vec::from_iter(common.map(|name| [COMMON_CALL, name].concat()));
        let bytes: usize = free.iter().map(|name| name.len() + 1).sum();
        let mut wildcards = 0..MAX_WILDCARD_BYTES / bytes.max(1);
        if imports.first().is_none_or(|first| first.2 != SPLIT_PACKAGE) && !free.is_empty() {
            imports.insert(0, (0..1, vec![Import::ANY_NAME], SPLIT_PACKAGE));
        }

        let (mut lines, mut seen, mut list) = (Lines::new(text), FxHashSet::default(), Vec::new());
        let documented = only_documented(text, tokens);
        for (written, path, form) in &imports {
            if !seen.insert(path) && *form == IN_PLACE || *form == SPLIT_PACKAGE && free.is_empty()
            {
                continue;
            }
            let is_wildcard = path.ends_with(&[Import::ANY_NAME]);
            let is_listed = is_wildcard && wildcards.next().is_some();
            let common = common.iter().map(String::as_str).filter(|_| *form != SPLIT_PACKAGE);
            let names = is_listed.then(|| free.iter().copied().chain(common));
            let mut import = Import::new(&path.join("."), names.into_iter().flatten());
            (import.form, import.is_computed) =
                (*form, *form == COMPUTED || is_wildcard && !is_listed);
            // An operator is used without its name, and an alias under another.
            let is_plain = *form == 0 && written.len() == 2 * path.len();
            import.is_type_only = is_plain
                && path
                    .last()
                    .is_some_and(|name| is_capitalised(name) && documented.contains(name));
            list.push(import.at(lines.span(tokens.bytes(written.clone()))));
        }
        list
    }
}
