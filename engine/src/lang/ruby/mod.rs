//! Ruby. Code that is autoloaded has no `require`, so the constants that a file names decide.

mod ancestors;
mod erb;
mod lexer;
mod resolve;
mod standard;
mod syntax;

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::reader::Tokens;
use super::reader::scopes::SCOPE;
use super::{Import, Imports, Language, Outline, Problem, Resolution, Scanned, Spelling};
use crate::path;
use crate::text::Lines;
use crate::tree::{File, NameIndex, NameKey, Tree, digest_of};
pub(super) use resolve::telling_parts;
use syntax::Syntax;

/// The forms of an import. In the entry of a scope, the specifier has the classes and modules around
/// it, innermost first, and the names are its ancestors.
const CONSTANT: u8 = 0;
/// The class of an association, which Rails looks for in each namespace of the model's name.
const ASSOCIATION: u8 = 1;
const REQUIRE: u8 = 2;
const REQUIRE_RELATIVE: u8 = 3;

pub struct Ruby;

impl Language for Ruby {
    fn extensions(&self) -> &'static [&'static str] {
        &["rb", "rake", "ru", "erb", "jbuilder", "builder"]
    }

    fn is_manifest(&self, name: &str) -> bool {
        resolve::GEM_FILES.contains(&name)
    }

    fn is_test(&self, path: &str) -> bool {
        path.ends_with("_spec.rb")
            || path.ends_with("_test.rb")
            || path::parts(path).any(|it| it == "spec")
    }

    fn has_reexports(&self) -> bool {
        false
    }

    fn scan<'a>(&self, path: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        let tokens = tokens(path, text);
        Box::new(Source { path, text, syntax: syntax::read(&tokens), tokens })
    }

    fn declarations(&self, tree: &Tree, file: &File) -> u64 {
        digest_of(ancestors::heirs(tree, file).iter().map(Import::digest).collect_vec())
    }

    fn is_indexed_by_text(&self) -> bool {
        true
    }

    fn index(&self) -> Option<&'static NameIndex> {
        Some(&resolve::DECLARATIONS)
    }

    fn inert_ranges(&self, path: &str, text: &str) -> Vec<Range<usize>> {
        tokens(path, text).comments
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        match import.form {
            SCOPE => Resolution::Found(Vec::new()),
            CONSTANT | ASSOCIATION => resolve::constant(tree, from, import),
            _ => resolve::required(tree, from, import),
        }
    }

    /// The first name of what is required, or of a gem's constant.
    fn package(&self, import: &Import) -> Option<String> {
        let first = import.specifier().split(['/', ':']).find(|name| !name.is_empty());
        first.filter(|_| import.form != REQUIRE_RELATIVE).map(String::from)
    }

    fn separator(&self) -> &'static str {
        "::"
    }

    /// A gem, its `require` and its constant are one package.
    fn spelling(&self, _: &str) -> Spelling {
        Spelling::Folded
    }

    fn is_standard(&self, package: &str) -> bool {
        standard::has(package)
    }

    /// The constant that the file is named for.
    fn specifier(&self, tree: &Tree, from: &str, target: &File) -> String {
        let text = tree.read(target, super::MAX_SOURCE_BYTES).unwrap_or_default();
        let mut names =
            syntax::read(&tokens(target.path(), &text)).scopes.into_iter().map(|scope| scope.name);
        let named = names.rfind(|name| resolve::is_named_for(target.path(), name));
        named.unwrap_or_else(|| {
            path::relative(path::parent(from), target.path().trim_end_matches(".rb"))
        })
    }
}

fn tokens<'a>(path: &str, text: &'a str) -> Tokens<'a> {
    let read = |code: &str| {
        let mut lexer = lexer::Lexer::new(code);
        Tokens::of(text, &mut lexer).ended(lexer.quotes.unterminated())
    };
    if path::extension(path) != "erb" {
        return read(text);
    }
    let (code, comments) = erb::read(text);
    let mut tokens = read(&code);
    tokens.comments.extend(comments);
    tokens.comments.sort_by_key(|range| range.start);
    tokens
}

struct Source<'a> {
    path: &'a str,
    text: &'a str,
    tokens: Tokens<'a>,
    syntax: Syntax,
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        let Syntax { scopes, references, fault, .. } = &self.syntax;
        let (mut lines, mut list) = (Lines::new(self.text), Vec::new());
        let (mut seen, mut described) = (FxHashSet::default(), None);
        let needed = references
            .iter()
            .filter(|it| it.form != SCOPE || !scopes[it.scope].ancestors.is_empty());
        let distinct = needed.filter(|it| seen.insert((it.scope, &it.name, it.form)));
        for reference in distinct.take(super::source::MAX_IMPORTS + 1) {
            let span = lines.span(self.tokens.bytes(reference.tokens.clone()));
            if described.replace(reference.scope) != Some(reference.scope) {
                list.push(entry(scopes, reference.scope).at(span));
            }
            if reference.form == SCOPE {
                continue;
            }
            let is_file = reference.form >= REQUIRE;
            let mut import = Import::new(&reference.name, is_file.then_some(Import::ANY_NAME));
            (import.form, import.is_computed) = (reference.form, reference.is_computed);
            list.push(import.at(span));
        }
        let problem = fault.map(|(at, is_too_deep)| {
            let line = lines.at(self.tokens.offset(at));
            if is_too_deep {
                Problem::too_deep(line)
            } else {
                Problem::syntax(line, "blocks and their `end`s do not match")
            }
        });
        Imports::new(list, self.tokens.problem.clone().or(problem))
    }

    fn outline(&mut self) -> Outline {
        Outline { symbols: self.syntax.symbols.clone(), ..Outline::default() }
    }

    fn declared(&mut self) -> Vec<NameKey> {
        resolve::keys(self.path, &self.syntax)
    }
}

fn entry(scopes: &[syntax::Scope], scope: usize) -> Import {
    let around = std::iter::successors(Some(&scopes[scope]), |it| Some(&scopes[it.parent?]));
    let nesting = around.take(16).map(|it| &it.name).filter(|name| !name.is_empty()).join(" ");
    let mut entry = Import::new(&nesting, scopes[scope].ancestors.iter().map(String::as_str));
    entry.form = SCOPE;
    entry
}
