//! What a parser finds in one file, before anything is resolved.

use std::collections::BTreeSet;

use arcstr::ArcStr;

use crate::text::{Lines, PackedSpan, Span, intern};

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Imports {
    pub list: Vec<Import>,
    /// Why the list may be incomplete.
    pub problem: Option<Problem>,
    /// It is certain without its outline that the file passes no name on.
    pub exports_only_its_own: bool,
}

impl Imports {
    pub fn new(list: Vec<Import>, problem: Option<Problem>) -> Imports {
        Imports { list, problem, exports_only_its_own: false }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Problem {
    pub line: u32,
    /// It reads as the end of a sentence that starts with the file's name: "does not parse: …".
    pub reason: Box<str>,
}

impl Problem {
    pub fn new(line: u32, reason: impl ToString) -> Problem {
        Problem { line, reason: reason.to_string().into() }
    }

    pub fn syntax(line: u32, cause: impl std::fmt::Display) -> Problem {
        Problem::new(line, format_args!("does not parse: {cause}"))
    }

    pub fn in_toml(text: &str, error: &toml::de::Error) -> Problem {
        let line = Lines::new(text).at(error.span().map_or(0, |span| span.start));
        Problem::syntax(line, error.message())
    }

    pub fn too_deep(line: u32) -> Problem {
        Problem::new(
            line,
            format_args!("is nested deeper than the limit of {}", super::MAX_NESTING),
        )
    }
}

/// The daemon holds one of these for every import in the project, so it is packed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Import {
    /// The specifier, then each name after a NUL. Equal imports in different files share it.
    text: ArcStr,
    /// What a person would underline: the statement, the call or the qualified name.
    pub span: PackedSpan,
    /// Whether the import is gone at run time, as with `import type` or under `TYPE_CHECKING`.
    pub is_type_only: bool,
    /// Whether it is in test code within a file that is not a test, as under `#[cfg(test)]`.
    pub is_test_only: bool,
    /// The specifier is an expression, so the import cannot be judged.
    pub is_computed: bool,
    /// Whatever else the language's resolver needs to know, such as `require` against `import`.
    pub form: u8,
}

impl Import {
    /// This stands for names that cannot be listed: `import *`, or a module that is passed around
    /// whole.
    pub const ANY_NAME: &str = "*";

    /// Whether `name` says what is taken, as `*` and `default` do not.
    pub fn is_specific(name: &str) -> bool {
        !matches!(name, Import::ANY_NAME | "default")
    }

    /// `names` are spelt as in the imported module, and include members used through its alias.
    pub fn new<'a>(specifier: &str, names: impl IntoIterator<Item = &'a str>) -> Import {
        let mut text = String::with_capacity(specifier.len() + 64);
        if specifier.as_bytes().contains(&0) {
            text.push_str(&specifier.replace('\0', "\u{fffd}"));
        } else {
            text.push_str(specifier);
        }
        for name in names {
            text.push('\0');
            text.push_str(name);
        }
        let (text, span) = (intern(&text), PackedSpan::default());
        Import { text, span, is_type_only: false, is_test_only: false, is_computed: false, form: 0 }
    }

    pub fn at(self, span: Span) -> Import {
        Import { span: span.into(), ..self }
    }

    pub fn with_names<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Import {
        Import { text: Import::new(self.specifier(), names).text, ..*self }
    }

    pub fn specifier(&self) -> &str {
        &self.text[..memchr::memchr(0, self.text.as_bytes()).unwrap_or(self.text.len())]
    }

    /// A hash of the specifier and the names.
    pub fn digest(&self) -> u64 {
        crate::text::digest(&self.text)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.text[self.specifier().len()..].split(['\0']).skip(1)
    }
}

impl std::fmt::Debug for Import {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Import { span, is_type_only, is_test_only, is_computed, form, .. } = self;
        let names: Vec<&str> = self.names().collect();
        let flags = (is_type_only, is_test_only, is_computed, form);
        write!(f, "{:?}: {:?} {names:?} {flags:?}", span.unpacked(), self.specifier())
    }
}

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub struct Outline {
    pub symbols: Vec<Symbol>,
    pub reexports: Vec<Reexport>,
    /// Names that the file does not offer, but that others can take from it because it imports
    /// them, as in Python.
    pub imported: Vec<Reexport>,
    pub glob: Glob,
}

/// Which of a file's public names another file gets with `export *` or `import *`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Glob {
    /// Only these, as with Python's `__all__`.
    Only(BTreeSet<Box<str>>),
    /// All but these, such as a default export.
    Except(BTreeSet<Box<str>>),
}

impl Default for Glob {
    fn default() -> Self {
        Glob::Except(BTreeSet::new())
    }
}

impl Glob {
    /// This holds alike for what the file defines and what it re-exports.
    pub fn includes(&self, name: &str) -> bool {
        match self {
            Glob::Only(names) => names.contains(name),
            Glob::Except(names) => !names.contains(name),
        }
    }
}

impl Outline {
    /// Gives up the spare room, for an outline that is kept.
    pub(super) fn shrunk(mut self) -> Outline {
        self.symbols.shrink_to_fit();
        self.reexports.shrink_to_fit();
        self.imported.shrink_to_fit();
        self
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let defined = self.symbols.iter().map(|symbol| &*symbol.name);
        defined.chain(self.reexports.iter().map(|reexport| &*reexport.name))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// The name as an importer spells it. A default export is listed under its own name and
    /// `default`.
    pub name: Box<str>,
    pub kind: SymbolKind,
    /// The class, object or type that a method belongs to.
    pub parent: Option<Box<str>>,
    /// Whether another module may use it: exported, `pub`, capitalised, no leading underscore.
    pub is_public: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Function,
    Method,
    /// A class or object with behaviour: a service, a repository, a client.
    Class,
    /// A type, constant, error, data class, dependency-injection module or UI component.
    Passive,
    /// A name that is wholly gone at run time, such as a TypeScript interface or type alias.
    Type,
    /// A value whose nature the syntax does not show, such as the result of a call.
    Unknown,
}

impl SymbolKind {
    /// Whether the symbol is known to have no behaviour.
    pub fn is_passive(self) -> bool {
        matches!(self, SymbolKind::Passive | SymbolKind::Type)
    }
}

/// A name that the file imports from another and exports again.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Reexport {
    /// The exported name, or [`Import::ANY_NAME`] for everything that `import` leads to.
    pub name: Box<str>,
    /// It has one name: the one in the other file, or [`Import::ANY_NAME`] for the whole module.
    pub import: Import,
}
