//! A Java file's imports and the qualified names that it writes in place.

use rustc_hash::FxHashSet;

use crate::lang::jvm::{
    COMPUTED, IN_PLACE, MAX_WILDCARD_BYTES, OWN_PACKAGE, SPLIT_PACKAGE, STATIC, class_for_name,
    javadoc,
};
use crate::lang::reader::kind::{ARROW, DOTS, WORD};
use crate::lang::reader::{TokenRange, Tokens, distinct, is_capitalised};
use crate::lang::{Import, Imports};
use crate::path;
use crate::text::Lines;

/// After these, a word is not the name of a variable that is being declared.
const EXPRESSION_KEYWORDS: [&str; 8] =
    ["return", "new", "case", "throw", "else", "yield", "assert", "instanceof"];

#[derive(Default)]
struct Found<'a> {
    /// The tokens, the path and the form of each import.
    imports: Vec<(TokenRange, Vec<&'a str>, u8)>,
    simple_names: Vec<&'a str>,
    /// Types, type parameters, constants and variables of this file, and single imports.
    declared: FxHashSet<&'a str>,
}

pub fn read<'a>(folder: &str, text: &'a str, tokens: &mut Tokens<'a>) -> Imports {
    let (mut found, mut at) = (Found::default(), 0);
    while at < tokens.len() {
        at = match tokens.word(at) {
            Some("import") => found.import(tokens, at),
            Some("package") if tokens.kind(at + 1) == WORD => found.package(tokens, at, folder),
            Some("module" | "requires" | "exports" | "opens" | "to")
                if tokens.kind(at + 1) == WORD =>
            {
                tokens.chain(at + 1, b'.').last().unwrap_or(at) + 1
            }
            Some(_) => found.name(tokens, at),
            None => at + 1,
        };
    }
    let list = found.into_list(text, tokens);
    Imports::new(list, tokens.problem.clone())
}

impl<'a> Found<'a> {
    /// Returns the token after the package's name.
    fn package(&mut self, tokens: &Tokens<'a>, keyword: usize, folder: &str) -> usize {
        let mut name = tokens.words(keyword + 1, b'.');
        let end = keyword + 2 * name.len();
        let is_home = path::parts(folder).rev().take(name.len()).eq(name.iter().rev().copied());
        name.push(Import::ANY_NAME);
        self.imports.push((keyword..end, name, if is_home { SPLIT_PACKAGE } else { OWN_PACKAGE }));
        end
    }

    /// Returns the token after the import.
    fn import(&mut self, tokens: &mut Tokens<'a>, keyword: usize) -> usize {
        let modifier = tokens.word(keyword + 1).filter(|_| tokens.kind(keyword + 2) == WORD);
        let modifier = modifier.filter(|word| matches!(*word, "static" | "module"));
        let first = keyword + 1 + usize::from(modifier.is_some());
        let words = tokens.chain(first, b'.').map(|at| tokens.text(at));
        let mut path: Vec<&str> =
            words.take_while(|word| !matches!(*word, "import" | "public" | "class")).collect();
        let mut end = first + (2 * path.len()).saturating_sub(1);
        if tokens.kind(end) == b'.' && tokens.kind(end + 1) == b'*' {
            path.push(Import::ANY_NAME);
            end += 2;
        }
        if tokens.kind(end) != b';' || path.is_empty() {
            tokens.report_problem(keyword, "an import is malformed");
        }
        if path.len() > 1 && tokens.kind(end) != b'.' && modifier != Some("module") {
            self.declared.extend(path.last());
            let statement = keyword..end + usize::from(tokens.kind(end) == b';');
            self.imports.push((statement, path, if modifier.is_some() { STATIC } else { 0 }));
        }
        end
    }

    /// Returns the token after the dotted name that starts here.
    fn name(&mut self, tokens: &Tokens<'a>, at: usize) -> usize {
        let (first, last) = (tokens.text(at), tokens.chain(at, b'.').last().unwrap_or(at));
        if tokens.kind_before(at) == b'.' {
            return last + 1;
        }
        self.imports.extend(class_for_name(tokens, at..last + 1, "$"));
        if last == at && is_declaration(tokens, at) {
            self.declared.insert(first);
        } else if is_capitalised(first) {
            self.simple_names.push(first);
        } else if last > at && !matches!(first, "this" | "super") {
            let is_call = |word: &usize| *word == last && tokens.kind(last + 1) == b'(';
            let is_made = matches!(tokens.text_before(at), "new" | "@");
            let types = tokens.chain(at, b'.').filter(|word| is_capitalised(tokens.text(*word)));
            let types = types.filter(|word| is_made || !is_call(word));
            // The import runs up to the innermost type, which is the last name that is not a
            // constant's.
            let innermost = types.reduce(|outer, inner| {
                if inner == outer + 2 && !is_constant(tokens.text(inner)) { inner } else { outer }
            });
            if let Some(innermost) = innermost {
                let path = (at..=innermost).step_by(2).map(|word| tokens.text(word));
                self.imports.push((at..innermost + 1, path.collect(), IN_PLACE));
            }
        }
        last + 1
    }

    fn into_list(self, text: &str, tokens: &Tokens) -> Vec<Import> {
        let Found { imports, simple_names, declared } = self;
        let has_wildcard = imports.iter().any(|(_, path, _)| path.ends_with(&[Import::ANY_NAME]));
        let undeclared =
            simple_names.into_iter().filter(|name| has_wildcard && !declared.contains(name));
        let undeclared = distinct(undeclared);
        let bytes: usize = undeclared.iter().map(|name| name.len() + 1).sum();
        let mut wildcards = 0..MAX_WILDCARD_BYTES / bytes.max(1);

        let (mut lines, mut seen) = (Lines::new(text), FxHashSet::default());
        let mut documented = javadoc::only_names(text, tokens);
        // `Class.forName` uses a type without a token for its name.
        for (_, path, _) in imports.iter().filter(|(_, _, form)| *form == IN_PLACE) {
            path.iter().for_each(|name| _ = documented.remove(name));
        }
        let mut list = Vec::new();
        for (written, path, form) in &imports {
            let is_repeat = !seen.insert(path);
            // A variable hides a package of its name, but only where it is in scope.
            let may_be_field =
                || path.iter().skip(2).all(|name| is_constant(name) || !is_capitalised(name));
            if *form == IN_PLACE && (is_repeat || declared.contains(path[0]) && may_be_field()) {
                continue;
            }
            if matches!(*form, OWN_PACKAGE | SPLIT_PACKAGE) && undeclared.is_empty() {
                continue;
            }
            let is_wildcard = matches!(*form, 0 | OWN_PACKAGE | SPLIT_PACKAGE)
                && path.ends_with(&[Import::ANY_NAME]);
            let is_listed = is_wildcard && wildcards.next().is_some();
            let names = if is_listed { &undeclared[..] } else { &[] };
            let mut import = Import::new(&path.join("."), names.iter().copied());
            import.span = lines.span(tokens.bytes(written.clone())).into();
            (import.form, import.is_computed) =
                (*form, *form == COMPUTED || is_wildcard && !is_listed);
            import.is_type_only = matches!(*form, 0 | STATIC)
                && path.last().is_some_and(|name| documented.contains(name));
            list.push(import);
        }
        list
    }
}

fn is_constant(name: &str) -> bool {
    !name.contains(char::is_lowercase)
}

/// Whether the lone word at `at` gives a name to a type, a type parameter or a variable.
fn is_declaration(tokens: &Tokens, at: usize) -> bool {
    let (before, after) = (tokens.text_before(at), tokens.kind(at + 1));
    match tokens.kind_before(at) {
        WORD if matches!(before, "class" | "interface" | "enum" | "record") => true,
        b'<' | b',' if tokens.text(at + 1) == "extends" => true,
        _ if is_capitalised(tokens.text(at)) => {
            after == b'='
                && tokens.kind(at + 2) != b'='
                && matches!(tokens.kind_before(at), WORD | b'>' | b']')
        }
        WORD if EXPRESSION_KEYWORDS.contains(&before) => false,
        WORD | DOTS | b'>' | b']' => b"=;,):".contains(&after),
        _ => after == ARROW,
    }
}
