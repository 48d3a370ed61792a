//! PHP. A name is found where it is declared, and Composer settles which of several files is meant.

mod blade;
mod composer;
mod outline;
mod references;

use std::ops::Range;

use itertools::Itertools;

use super::reader::{Dialect, Tokens};
use super::{
    Import, Imports, Language, Outline, Problem, Resolution, Scanned, Spelling, Target, Visibility,
};
use crate::path;
use crate::tree::{File, FileSlot, NameIndex, NameKey, Tree};
use composer::Autoload;

/// The forms of an import. That of a `use` of a class or a namespace is 0.
const CLASS: u8 = 1;
/// A string that may be the full name of a class.
const QUOTED: u8 = 2;
/// A function or a constant, by its full name.
const FUNCTION: u8 = 3;
/// The same by its simple name, which may mean a global one.
const CALL: u8 = 4;
/// `require` or `include`. The specifier is a path.
const FILE: u8 = 5;

const SEPARATOR: char = '\\';

/// Each file declares its classes, functions and constants, its namespace and those around that.
static DECLARATIONS: NameIndex = NameIndex::new(
    |path| path.ends_with(".php") && !path::parts(path).any(declares_for_others),
    super::declared,
);

/// Installed packages, and the copies of their classes that are generated for editors.
fn declares_for_others(name: &str) -> bool {
    name == "vendor" || name.starts_with("_ide_helper") || name == ".phpstorm.meta.php"
}

/// PHP's names ignore case.
fn class_key(name: &str) -> NameKey {
    NameKey::of(&name.to_ascii_lowercase())
}

fn function_key(name: &str) -> NameKey {
    class_key(name).child("()")
}

/// That of a namespace which has declarations of its own.
fn namespace_key(name: &str) -> NameKey {
    class_key(name).child("\\")
}

/// That of one which has any in or below it.
fn prefix_key(name: &str) -> NameKey {
    class_key(name).child("\\*")
}

fn split(name: &str) -> (&str, &str) {
    name.rsplit_once(SEPARATOR).unwrap_or(("", name))
}

pub struct Php;

impl Language for Php {
    fn extensions(&self) -> &'static [&'static str] {
        &["php", "phtml"]
    }

    fn is_manifest(&self, name: &str) -> bool {
        name == composer::FILE_NAME
    }

    fn is_test(&self, path: &str) -> bool {
        ["Test.php", "Cest.php", "Spec.php", "_test.php"].iter().any(|it| path.ends_with(it))
            || path::parts(path::parent(path)).any(|folder| folder == "Tests")
    }

    fn has_reexports(&self) -> bool {
        false
    }

    fn scan<'a>(&self, path: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        let tokens = if path.ends_with(".blade.php") {
            Tokens::read_code(text, &blade::code(text), Dialect::Php)
        } else {
            Tokens::read(text, Dialect::Php)
        };
        Box::new(Source { text, tokens })
    }

    fn is_indexed_by_text(&self) -> bool {
        true
    }

    fn index(&self) -> Option<&'static NameIndex> {
        Some(&DECLARATIONS)
    }

    fn inert_ranges(&self, _: &str, text: &str) -> Vec<Range<usize>> {
        let tokens = Tokens::read(text, Dialect::Php);
        let mut ranges = tokens.comments.clone();
        let pages =
            tokens.all().filter(|at| tokens.kind(*at) == b';').map(|at| tokens.bytes(at..at + 1));
        for page in pages.filter(|page| page.len() > 1) {
            for (opener, closer) in [("<!--", "-->"), ("{{--", "--}}")] {
                let mut at = page.start;
                while let Some(start) = text[at..page.end].find(opener).map(|skipped| at + skipped)
                {
                    at = text[start..page.end]
                        .find(closer)
                        .map_or(page.end, |it| start + it + closer.len());
                    ranges.push(start..at);
                }
            }
        }
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|inner, outer| inner.start < outer.end);
        ranges
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        let full = import.specifier();
        if import.form == FILE {
            return included(tree, from, import);
        }
        let (namespace, name) = split(full);
        let key = if import.form >= FUNCTION { function_key(full) } else { class_key(full) };
        let mut paths = Vec::from_iter(DECLARATIONS.paths(tree, key));
        if paths.is_empty() && import.form == CALL {
            paths.extend(DECLARATIONS.paths(tree, function_key(name)));
        }
        // A test's double of a package's class is not meant, but a class that Composer loads is.
        let is_loaded = |file: &str| Autoload::above(tree, file).finds(full, file);
        paths.retain(|file| {
            super::is_seen_from(tree, from, file)
                || Autoload::above(tree, file).claims(full) && is_loaded(file)
        });
        let is_contested = paths.len() > 1;
        let rank = |file: &&str| {
            let is_loaded = is_contested && is_loaded(file);
            (*file == from, is_loaded, path::stem(file) == name, path::shared_depth(file, from))
        };
        let is_own = || {
            DECLARATIONS.has(tree, namespace_key(namespace))
                || Autoload::above(tree, from).claims(full)
        };
        match paths.into_iter().max_set_by_key(rank)[..] {
            [file] if file == from => Resolution::Found(Vec::new()),
            [file] => Resolution::Found(Vec::from_iter(
                tree.file(file).map(|it| Target::file(it, [name])),
            )),
            [_, _, ..] => Resolution::Unknown("several files declare it".into()),
            [] if matches!(import.form, CALL | QUOTED)
                || DECLARATIONS.has(tree, prefix_key(full)) =>
            {
                Resolution::Found(Vec::new())
            }
            [] if namespace.is_empty() || !is_own() => Resolution::External,
            // In its own namespace, a name that is not there crosses no boundary.
            [] if tree.file(from).is_some_and(|it| namespace_of(tree, it) == namespace) => {
                Resolution::Found(Vec::new())
            }
            [] => Resolution::Unknown(
                "its namespace has no file that declares it, so it may be generated".into(),
            ),
        }
    }

    /// The namespace, or the name of a global class.
    fn package(&self, import: &Import) -> Option<String> {
        let (namespace, name) = split(import.specifier());
        (import.form != FILE).then(|| if namespace.is_empty() { name } else { namespace }.into())
    }

    fn visibility(&self, _: &Tree, _: &File) -> Visibility {
        Visibility::Package
    }

    fn separator(&self) -> &'static str {
        "\\"
    }

    /// PHP compares namespaces without case.
    fn spelling(&self, _: &str) -> Spelling {
        Spelling::Folded
    }

    fn is_standard(&self, package: &str) -> bool {
        let starts = [
            "Array",
            "Date",
            "DOM",
            "Intl",
            "Json",
            "PDO",
            "Phar",
            "Random",
            "Recursive",
            "Reflection",
            "Session",
            "SimpleXML",
            "Spl",
            "Weak",
            "XML",
        ];
        let names = "Attribute BackedEnum Closure Countable CurlHandle Fiber finfo Generator \
            IteratorAggregate Locale mysqli Normalizer NumberFormatter Override \
            ReturnTypeWillChange SensitiveParameter Serializable stdClass Stringable Throwable \
            Traversable UnitEnum ZipArchive";
        !package.contains(SEPARATOR)
            && (starts.iter().any(|start| package.starts_with(start))
                || ["Exception", "Error", "Iterator"].iter().any(|end| package.ends_with(end))
                || names.split(' ').contains(&package))
    }

    /// The class that the file is named for, or else its namespace.
    fn specifier(&self, tree: &Tree, _: &str, target: &File) -> String {
        let stem = path::stem(target.path());
        let class = super::outline(tree, target).names().find(|name| *name == stem);
        let name = [namespace_of(tree, target)]
            .into_iter()
            .chain(class)
            .filter(|it| !it.is_empty())
            .join("\\");
        if name.is_empty() { target.path().into() } else { name }
    }

    fn declarations(&self, tree: &Tree, file: &File) -> u64 {
        crate::text::digest(namespace_of(tree, file))
    }

    fn manifest_problems(&self, tree: &Tree, from: &str) -> Vec<(String, Problem)> {
        Autoload::above(tree, from).problems.clone()
    }
}

/// The first that the file opens.
fn namespace_of<'t>(tree: &Tree, file: &'t File) -> &'t str {
    static NAMESPACE: FileSlot<String> = FileSlot::new();
    NAMESPACE.get(file, || {
        let text = tree.read(file, super::MAX_SOURCE_BYTES).unwrap_or_default();
        let tokens = Tokens::read_first(64, &text, Dialect::Php);
        tokens.all().find_map(|at| outline::namespace_at(&tokens, at)).unwrap_or_default().into()
    })
}

/// A path without `./` may also be found on the include path, or from where PHP was started.
fn included<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let written = import.specifier();
    let roots = tree
        .hints()
        .roots
        .iter()
        .map(String::as_str)
        .chain([""])
        .filter(|_| !written.starts_with('.'));
    let mut places =
        [path::parent(from)].into_iter().chain(roots).map(|it| path::join(it, written));
    match places.find_map(|place| tree.file(&place)) {
        Some(file) => Resolution::Found(vec![Target::file(file, import.names())]),
        None if !super::folders::is_own(tree, &path::join(path::parent(from), written))
            || written.contains("vendor/") =>
        {
            Resolution::External
        }
        None => {
            Resolution::Unknown(format!("it matches no file in the project; {}", super::STATE_IT))
        }
    }
}

struct Source<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        Imports::new(references::read(self.text, &self.tokens), self.tokens.problem.clone())
    }

    fn outline(&mut self) -> Outline {
        Outline { symbols: outline::read(&self.tokens).symbols, ..Outline::default() }
    }

    fn declared(&mut self) -> Vec<NameKey> {
        outline::read(&self.tokens).keys
    }
}
