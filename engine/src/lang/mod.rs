//! What wyx needs to know of a programming language. To add one, implement [`Language`] in a
//! module here and list it in [`LANGUAGES`].

mod c;
mod csharp;
mod dart;
mod folders;
mod go;
mod java;
mod javascript;
mod jvm;
mod kotlin;
mod package;
mod php;
mod python;
mod reader;
mod ruby;
mod rust;
mod source;
mod syntax;
mod test_code;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use go::is_set_aside;
pub use go::module_path as go_module_path;
pub use package::{PACKAGE_PREFIX, Package, Spelling};
pub use source::{
    MAX_SOURCE_BYTES, are_all_parsed, exports, imports, imports_in, interface, is_code,
    is_code_below, is_code_in, is_editable, is_indexed_by_text, is_outlined, is_readable,
    is_source, is_test_in, members_used, outline, parse_imports, with_parser_stack,
};
pub use syntax::{Glob, Import, Imports, Outline, Problem, Reexport, Symbol, SymbolKind};
pub use test_code::{is_in_test_folder, is_test};

use itertools::Itertools;
use source::{declared, is_seen_from};

use crate::path;
use crate::tree::{Dir, File, NameIndex, NameKey, Tree};

const LANGUAGES: &[&dyn Language] = &[
    &javascript::JavaScript,
    &python::Python,
    &rust::Rust,
    &go::Go,
    &java::Java,
    &kotlin::Kotlin,
    &c::C,
    &dart::Dart,
    &php::Php,
    &csharp::CSharp,
    &ruby::Ruby,
];

/// Code nested deeper than this is refused before it is parsed.
pub const MAX_NESTING: usize = 1000;

/// The end of the reason for an unjudged import that `[resolve]` would settle.
const STATE_IT: &str = "`[resolve]` in wyx.toml can say where it leads";

/// The stack that a language may count on. Whatever would need more must be refused as too deep.
pub const PARSER_STACK: usize = 48 << 20;

pub trait Language: Sync {
    fn extensions(&self) -> &'static [&'static str];

    fn reads(&self, path: &str) -> bool {
        self.extensions().contains(&path::extension(path))
    }

    /// Whether a file of this name can change how imports resolve.
    fn is_manifest(&self, _name: &str) -> bool {
        false
    }

    /// Whether the language's own conventions make this test code. [`is_test`] adds the folders
    /// that all languages share.
    fn is_test(&self, path: &str) -> bool;

    /// Whether another file makes this one test code, as Rust's `#[cfg(test)] mod fixtures;` does.
    fn is_declared_test(&self, _tree: &Tree, _path: &str) -> bool {
        false
    }

    /// Whether an import of types alone vanishes from this file, even without the word `type`.
    fn erases_types(&self, _path: &str) -> bool {
        false
    }

    /// The folder beside this file that it is the head of, as `pay.rs` is of `pay/`.
    fn headed_folder<'p>(&self, _path: &'p str) -> Option<&'p str> {
        None
    }

    /// Whether a file can pass on a name of another.
    fn has_reexports(&self) -> bool {
        true
    }

    /// Does the work that a file's imports and its outline have in common.
    fn scan<'a>(&self, path: &'a str, text: &'a str) -> Box<dyn Scanned + 'a>;

    fn imports(&self, path: &str, text: &str) -> Imports {
        self.scan(path, text).imports()
    }

    fn outline(&self, path: &str, text: &str) -> Outline {
        self.scan(path, text).outline()
    }

    /// How to get an outline that is right only about which names a file has, and which it passes on.
    fn exports(&self) -> Exports {
        Exports::FromOutline(|_| None)
    }

    /// Where an import takes a whole type and no less: what finds each `Type.member` that a text
    /// uses, sorted.
    fn members_used(&self) -> Option<fn(&str) -> Vec<String>> {
        None
    }

    /// A digest of what the resolver reads in a file besides its outline, such as its `package`.
    fn declarations(&self, _tree: &Tree, _file: &File) -> u64 {
        0
    }

    /// The same for what few other files can see. The resolver calls [`File::note_private_read`]
    /// wherever its answer could depend on that.
    fn private_declarations(&self, _tree: &Tree, _file: &File) -> u64 {
        0
    }

    /// The index of what its files declare, if its imports name declarations and not files.
    fn index(&self) -> Option<&'static NameIndex> {
        None
    }

    /// Whether that index takes [`Scanned::declared`] from each of its files.
    fn is_indexed_by_text(&self) -> bool {
        false
    }

    /// The bytes that are not running code: comments, docstrings and test-only items.
    fn inert_ranges(&self, path: &str, text: &str) -> Vec<Range<usize>>;

    /// What the file uses with no import because of the project around it, as in a Nuxt app.
    fn implied_imports<'t>(&self, _tree: &Tree, _file: &'t File) -> &'t [Import] {
        &[]
    }

    /// Where an import of the file at `from` leads. That file may differ on disk, or not exist.
    ///
    /// Looks only through `tree`, lists only the folders that it needs, and does not use rayon.
    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a>;

    /// The outside package of an import that resolves as [`Resolution::External`], as the code
    /// spells it: `@prisma/client`, `node:fs`, `database/sql`. `None` if the import names none, as
    /// with a relative path that leaves the project.
    fn package(&self, import: &Import) -> Option<String>;

    /// The package's name and then the module in it that is imported, as in `lodash/fp`.
    fn package_path<'i>(&self, import: &'i Import) -> Cow<'i, str> {
        import.specifier().into()
    }

    /// The outside packages that the file at `from` can use without naming them, as after C#'s
    /// `global using`.
    fn opened_packages(&self, _tree: &Tree, _from: &str) -> Vec<String> {
        Vec::new()
    }

    /// How freely a rule may spell a name that [`Language::package`] gave.
    fn spelling(&self, _package: &str) -> Spelling {
        Spelling::Exact
    }

    /// Whether `imports` shows it. A rule on a package judges it either way.
    fn is_worth_listing(&self, _import: &Import) -> bool {
        true
    }

    /// The files beside the one at `from` that it uses with no import of their own. `import` is each of
    /// its imports in turn, since a `package` line counts as one.
    fn siblings_used<'a>(
        &self,
        _tree: &'a Tree,
        _from: &str,
        _import: &'a Import,
    ) -> Vec<Target<'a>> {
        Vec::new()
    }

    /// Whether a folder's files use each other in ways that are not read, and form no ring as a whole.
    fn hides_uses_in_folder(&self) -> bool {
        false
    }

    /// What stands between the parts of an import's path.
    fn separator(&self) -> &'static str {
        "/"
    }

    /// Whether a file of this name stands for its folder as a whole, as `index.ts` does.
    fn is_entry(&self, _name: &str) -> bool {
        false
    }

    /// Whether a name that [`Language::package`] gave is of the language's own library.
    fn is_standard(&self, package: &str) -> bool;

    /// Whether the manifests of the file at `from` account for an outside package that is not
    /// standard. They do where there is none, or where the resolver has made sure of it.
    fn is_listed(&self, _tree: &Tree, _from: &File, _import: &Import, _package: &str) -> bool {
        true
    }

    /// Whether a package can have a folder in each of several modules.
    fn splits_packages(&self) -> bool {
        false
    }

    /// Those folders of the file's package, and then those of the packages around it.
    fn package_folders<'t>(&self, _tree: &'t Tree, _file: &File) -> Vec<&'t Dir> {
        Vec::new()
    }

    /// The files through which the module in `dir` is entered, such as its `index.ts` and its
    /// package's `exports`. `None` if the language guards its internals by itself.
    fn entry_files<'t>(&self, _tree: &'t Tree, _dir: &'t Dir) -> Option<Vec<&'t File>> {
        Some(Vec::new())
    }

    /// What the language itself says of who may import the file.
    fn visibility(&self, _tree: &Tree, _file: &File) -> Visibility {
        Visibility::Unstated
    }

    /// Whether a method may stand in another file than its type.
    fn has_detached_methods(&self) -> bool {
        false
    }

    /// What the file at `from` would write to import `target`: `../orders/service`, `shop.orders`.
    fn specifier(&self, tree: &Tree, from: &str, target: &File) -> String;

    /// The broken manifests that bear on the file at `from`, each with its path and the cause.
    fn manifest_problems(&self, _tree: &Tree, _from: &str) -> Vec<(String, Problem)> {
        Vec::new()
    }
}

/// The text of one file, ready to be asked about.
pub trait Scanned {
    /// Every import that can be read, in source order, even if the text does not parse.
    fn imports(&mut self) -> Imports;

    /// What the file defines and passes on.
    fn outline(&mut self) -> Outline;

    /// What it adds to its language's [`Language::index`].
    fn declared(&mut self) -> Vec<NameKey> {
        Vec::new()
    }

    /// The outline of a text that is cut down to its names. `None` if that would gain nothing.
    fn abridged_outline(&mut self) -> Option<Outline> {
        None
    }
}

#[derive(PartialEq, Eq)]
pub enum Visibility {
    Unstated,
    /// It goes with the other files of its folder, and each name has its own mark.
    Package,
    Public,
    /// The file at this path declares it, or a module around it, without `pub`.
    PrivateTo(String),
}

pub enum Exports {
    /// [`Scanned::abridged_outline`] gives them.
    Abridged,
    /// The function gives `None` if the outline serves as it is.
    FromOutline(fn(&Outline) -> Option<Outline>),
}

pub enum Resolution<'a> {
    /// One or more places in the project: `from a import b, c` may name several modules.
    Found(Vec<Target<'a>>),
    /// The standard library, or a package from elsewhere.
    External,
    /// It may lead into the project, but where is not certain. The reason reads as a clause.
    Unknown(String),
}

pub struct Target<'a> {
    pub place: Place<'a>,
    /// The names that the import takes from there.
    pub names: Vec<&'a str>,
    /// Where `place` passes the names on from, in a language whose compiler says that this is
    /// what was imported. Boundaries are still judged at `place`, which the code names.
    pub origin: Option<&'a File>,
}

#[derive(Clone, Copy)]
pub enum Place<'a> {
    File(&'a File),
    /// A package that is imported as a whole.
    Folder(&'a Dir),
}

impl<'a> Target<'a> {
    pub fn file(file: &'a File, names: impl IntoIterator<Item = &'a str>) -> Self {
        Target { place: Place::File(file), names: names.into_iter().collect(), origin: None }
    }
}

impl<'a> Place<'a> {
    pub fn path(self) -> &'a str {
        match self {
            Place::File(file) => file.path(),
            Place::Folder(dir) if dir.path().is_empty() => ".",
            Place::Folder(dir) => dir.path(),
        }
    }
}

pub fn of(path: &str) -> Option<&'static dyn Language> {
    // Every path is asked about many times.
    static BY_EXTENSION: LazyLock<FxHashMap<&str, &dyn Language>> = LazyLock::new(|| {
        let of = |language: &&'static dyn Language| {
            language.extensions().iter().copied().zip(std::iter::repeat(*language))
        };
        LANGUAGES.iter().rev().flat_map(of).collect()
    });
    BY_EXTENSION.get(path::extension(path)).copied()
}

pub fn indexes() -> impl Iterator<Item = &'static NameIndex> {
    LANGUAGES.iter().filter_map(|language| language.index()).dedup_by(|a, b| std::ptr::eq(*a, *b))
}

pub fn headed_folder(path: &str) -> Option<&str> {
    LANGUAGES.iter().find_map(|language| language.headed_folder(path))
}

/// Whether some language's own library has a package of this name, or one in it.
pub fn may_be_standard(package: &str) -> bool {
    let head = package.split(['.', ':']).next().unwrap_or(package);
    LANGUAGES.iter().any(|it| it.is_standard(package) || it.is_standard(head))
        || nodejs_built_in_modules::BUILTINS.contains(&package)
}

pub fn is_entry(path: &str) -> bool {
    of(path).is_some_and(|language| language.is_entry(path::name(path)))
}

pub fn is_manifest(name: &str) -> bool {
    LANGUAGES.iter().any(|language| language.is_manifest(name))
}

/// Whatever else its name says, a manifest may extend such a file.
pub fn is_json(path: &str) -> bool {
    matches!(path::extension(path), "json" | "jsonc")
}
