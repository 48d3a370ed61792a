//! C#. A `using` only opens a namespace, so the types that a file names decide what it depends on.

mod outline;
mod project;
mod references;
mod resolve;

use std::ops::Range;

use super::reader::scopes::SCOPE;
use super::reader::{Dialect, Tokens};
use super::{Import, Imports, Language, Outline, Problem, Resolution, Scanned, Visibility};
use crate::path;
use crate::text::Lines;
use crate::tree::{File, FileSlot, NameIndex, NameKey, Tree, digest_of};

/// The low bits of an import's form. The high ones are how many type arguments its last name has.
const FORM_BITS: u8 = 4;
/// `using A.B;`
const NAMESPACE: u8 = 0;
/// A name where only a type can stand.
const TYPE: u8 = 1;
/// A name before a dot in an expression, which may also be that of an inherited property.
const OWNER: u8 = 2;
const ATTRIBUTE: u8 = 3;
/// The name of a method that is called on something, and so may be an extension. Its receiver
/// stands before it if that is either a type or an inherited property.
const CALL: u8 = 4;
/// What a `using static` or an alias names. The usings beside it do not bear on it.
const TARGET: u8 = 5;
/// A `global using`, written as the entry of a scope has it. It leads nowhere by itself.
const GLOBAL: u8 = 6;
/// The lone name in a `nameof`, which may be a type's or a property's.
const NAMED: u8 = 7;
/// The members that a `global using static` gives to all files.
const GLOBAL_MEMBERS: u8 = 8;

/// No real name has more parts.
const MAX_SEGMENTS: usize = 16;

/// Each name is looked up through all usings. No real file has more, nor any project more global ones.
const MAX_USINGS: usize = 500;

/// A file declares its namespaces, its outermost types and its extension methods. The last two are
/// also there by their simple names, so that one look-up rules out what the project does not have.
static DECLARATIONS: NameIndex = NameIndex::new(|path| path.ends_with(".cs"), super::declared);

/// The keys of [`DECLARATIONS`].
mod key {
    use crate::tree::NameKey;

    pub fn of<'a>(segments: impl IntoIterator<Item = &'a str>) -> NameKey {
        segments.into_iter().fold(NameKey::of(""), NameKey::child)
    }

    pub fn namespace(name: NameKey) -> NameKey {
        name.child(".")
    }

    pub fn simple(name: &str) -> NameKey {
        NameKey::of(name)
    }

    pub fn of_type(namespace: NameKey, name: &str, arity: u8) -> NameKey {
        (0..arity).fold(namespace.child(name), |key, _| key.child("`"))
    }

    /// The type has static members or nested types, so its name can stand before a dot.
    pub fn statics(of_type: NameKey) -> NameKey {
        of_type.child("static")
    }

    pub fn extension(namespace: NameKey, name: &str) -> NameKey {
        namespace.child("this").child(name)
    }

    pub fn any_extension(name: &str) -> NameKey {
        simple(name).child("this")
    }

    /// A part of a partial type has this property or field, which its other parts see.
    pub fn member(of_type: NameKey, name: &str) -> NameKey {
        of_type.child("partial").child(name)
    }

    pub fn any_member(name: &str) -> NameKey {
        simple(name).child("partial")
    }

    /// All of the file's outermost types are partial.
    pub fn only_parts() -> NameKey {
        NameKey::of("only parts")
    }

    pub fn global_usings() -> NameKey {
        NameKey::of("global using")
    }
}

pub struct CSharp;

impl Language for CSharp {
    fn extensions(&self) -> &'static [&'static str] {
        &["cs"]
    }

    fn is_manifest(&self, name: &str) -> bool {
        name.ends_with(project::EXTENSION) || project::SHARED_FILES.contains(&name)
    }

    /// A project of tests is named as `Shop.Tests` or `Shop.UnitTests` is.
    fn is_test(&self, path: &str) -> bool {
        let is_for_tests = |name: &str| {
            name.ends_with("Tests") || name.contains("Tests.") || name.ends_with(".Test")
        };
        path.ends_with("Test.cs") || path::parts(path).any(is_for_tests)
    }

    fn has_reexports(&self) -> bool {
        false
    }

    fn scan<'a>(&self, _: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        let tokens = Tokens::read(text, Dialect::CSharp);
        Box::new(Source { text, declarations: outline::read(&tokens), tokens })
    }

    fn declarations(&self, tree: &Tree, file: &File) -> u64 {
        let global = super::imports(tree, file).list.iter().filter(|it| it.form == GLOBAL);
        digest_of((Vec::from_iter(global.map(Import::specifier)), namespace_of(tree, file)))
    }

    fn is_indexed_by_text(&self) -> bool {
        true
    }

    fn index(&self) -> Option<&'static NameIndex> {
        Some(&DECLARATIONS)
    }

    fn inert_ranges(&self, _: &str, text: &str) -> Vec<Range<usize>> {
        Tokens::read(text, Dialect::CSharp).comments
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        match import.form {
            SCOPE | GLOBAL => Resolution::Found(Vec::new()),
            GLOBAL_MEMBERS => resolve::global_members(tree, import.specifier()),
            _ => resolve::resolve(tree, from, import),
        }
    }

    fn package(&self, import: &Import) -> Option<String> {
        let name = import.specifier().trim_start_matches("::");
        let namespace = name.rsplit_once('.').filter(|_| import.form != NAMESPACE);
        Some(namespace.map_or(name, |it| it.0).into())
    }

    fn opened_packages(&self, tree: &Tree, from: &str) -> Vec<String> {
        resolve::opened_packages(tree, from)
    }

    fn visibility(&self, _: &Tree, _: &File) -> Visibility {
        Visibility::Package
    }

    fn separator(&self) -> &'static str {
        "."
    }

    fn is_standard(&self, package: &str) -> bool {
        package.split('.').next() == Some("System")
            || ["Microsoft.CSharp", "Microsoft.Win32"].iter().any(|it| package.starts_with(it))
    }

    /// What a `using` would name.
    fn specifier(&self, tree: &Tree, _: &str, target: &File) -> String {
        match namespace_of(tree, target) {
            "" => path::stem(target.path()).into(),
            namespace => namespace.into(),
        }
    }

    fn manifest_problems(&self, tree: &Tree, from: &str) -> Vec<(String, Problem)> {
        project::Project::above(tree, from).problems.clone()
    }
}

/// The first that the file opens.
fn namespace_of<'t>(tree: &Tree, file: &'t File) -> &'t str {
    static NAMESPACE: FileSlot<String> = FileSlot::new();
    NAMESPACE.get(file, || {
        let text = tree.read(file, super::MAX_SOURCE_BYTES).unwrap_or_default();
        let tokens = Tokens::read_first(1024, &text, Dialect::CSharp);
        let keyword = tokens.all().find(|at| tokens.text(*at) == "namespace");
        keyword.map(|at| tokens.words(at + 1, b'.').join(".")).unwrap_or_default()
    })
}

struct Source<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    declarations: outline::Declarations<'a>,
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        let list = references::read(self.text, &self.tokens, &self.declarations);
        let excess = self.declarations.scopes.iter().flat_map(|it| &it.usings).nth(MAX_USINGS);
        let too_many = excess.map(|using| {
            let line = Lines::new(self.text).at(self.tokens.offset(using.tokens.start));
            Problem::new(line, format_args!("has more than the limit of {MAX_USINGS} usings"))
        });
        Imports::new(list, self.tokens.problem.clone().or(too_many))
    }

    fn outline(&mut self) -> Outline {
        Outline { symbols: self.declarations.symbols.clone(), ..Outline::default() }
    }

    fn declared(&mut self) -> Vec<NameKey> {
        self.declarations.keys.clone()
    }
}
