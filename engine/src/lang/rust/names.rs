//! The names that each module of a file on disk holds, kept for as long as the file is unchanged.

use arcstr::ArcStr;
use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::scopes::Scopes;
use super::syntax::{self, Depth};
use crate::lang::reader::{Dialect, Tokens};
use crate::lang::{Import, MAX_SOURCE_BYTES, with_parser_stack};
use crate::path;
use crate::text::intern;
use crate::tree::{File, FileSlot, Tree, digest_of};

/// A module within its file: 0 is the file itself, the others are inline.
pub type Inline = u32;

#[derive(Default)]
pub struct Names {
    /// Sorted by key.
    entries: Box<[Entry]>,
    pub modules: Box<[Declaration]>,
    /// The modules among whose items a macro is called, each with the file that this includes.
    pub macro_calls: Box<[(Inline, Option<Box<str>>)]>,
    /// What each `use` leads to, as the top of the file would write it.
    paths: Box<[ArcStr]>,
}

/// The daemon holds one for every item, so the name is kept as a hash.
pub struct Entry {
    key: u64,
    index: u32,
    sort: Sort,
    pub is_public: bool,
    is_test: bool,
}

#[derive(Clone, Copy, PartialEq, Hash)]
enum Sort {
    Item,
    Use,
    /// It is not a glob. Most edits to a file's imports change only these.
    PrivateUse,
    Module,
}

pub enum Meaning<'n> {
    Item,
    Use(&'n str),
    Module(&'n Declaration),
}

/// `mod name;` or `mod name { … }`.
#[derive(Hash)]
pub struct Declaration {
    pub name: ArcStr,
    pub holder: Inline,
    pub inline: Option<Inline>,
    /// `#[path]`
    pub path: Option<Box<str>>,
    pub is_test: bool,
}

fn key(module: Inline, name: &str) -> u64 {
    xxh3_64_with_seed(name.as_bytes(), module.into())
}

/// This holds for a name without a meaning too, since a private import could give it one.
fn are_private_imports(meanings: &[Entry]) -> bool {
    meanings.iter().all(|entry| entry.sort == Sort::PrivateUse)
}

impl Names {
    pub fn of<'t>(tree: &Tree, file: &'t File) -> &'t Names {
        static NAMES: FileSlot<Names> = FileSlot::new();
        NAMES.get(file, || {
            let text = tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default();
            with_parser_stack(|| Names::read(&text))
        })
    }

    fn read(text: &str) -> Names {
        let syntax = syntax::read(&Tokens::read(text, Dialect::Rust), Depth::Items);
        let scopes = Scopes::new(&syntax);
        let (mut entries, mut modules, mut paths) = (Vec::new(), Vec::new(), Vec::new());
        // An inline module is numbered after its declaration.
        let mut inline_of = vec![0; syntax.scopes.len()];
        for item in syntax.items.iter().filter(|item| item.owner.is_none()) {
            let (holder, index) = (inline_of[item.scope], modules.len() as u32);
            let sort = if item.keyword == "mod" { Sort::Module } else { Sort::Item };
            if sort == Sort::Module {
                let inline = item.inner.map(|scope| {
                    inline_of[scope] = index + 1;
                    index + 1
                });
                let (name, path) = (intern(item.name), item.attributes.path.map(Box::from));
                modules.push(Declaration { name, holder, inline, path, is_test: item.is_test });
            }
            let is_public = item.attributes.is_public;
            entries.push((
                item.at,
                Entry {
                    key: key(holder, item.name),
                    index,
                    sort,
                    is_public,
                    is_test: item.is_test,
                },
            ));
        }
        for leaf in &syntax.uses {
            let Some(anchored) = scopes.anchor(leaf.scope, &leaf.path) else { continue };
            let (key, index) = (key(inline_of[leaf.scope], leaf.name), paths.len() as u32);
            let path = anchored.path.strip_suffix(&["*"]).unwrap_or(&anchored.path);
            paths.push(intern(&path.join("::")));
            let is_private = !leaf.is_public && leaf.name != Import::ANY_NAME;
            let sort = if is_private { Sort::PrivateUse } else { Sort::Use };
            entries.push((
                leaf.at,
                Entry { key, index, sort, is_public: leaf.is_public, is_test: leaf.is_test },
            ));
        }
        entries.sort_by_key(|(at, entry)| (entry.key, entry.is_test, !entry.is_public, *at));
        let entries = entries.into_iter().map(|(_, entry)| entry).collect();
        let calls = syntax.macro_calls.iter().map(|(scope, file)| (inline_of[*scope], *file));
        let macro_calls =
            calls.unique().map(|(module, file)| (module, file.map(Box::from))).collect();
        Names { entries, modules: modules.into(), macro_calls, paths: paths.into() }
    }

    /// A digest of the names that only private imports give or, if not `is_private`, of all else.
    pub fn digest(&self, is_private: bool) -> u64 {
        let names = self.entries.chunk_by(|a, b| a.key == b.key);
        let entries =
            names.filter(|meanings| are_private_imports(meanings) == is_private).flatten();
        let entries = entries.map(|it| {
            let path = matches!(it.sort, Sort::Use | Sort::PrivateUse)
                .then(|| &self.paths[it.index as usize]);
            let module = (it.sort == Sort::Module).then_some(it.index);
            (it.key, it.sort, it.is_public, path, module)
        });
        digest_of((Vec::from_iter(entries), &self.modules, &self.macro_calls))
    }

    /// What a module of `file`, whose names these are, calls `name`, public meanings first. Its globs
    /// are all called `*`.
    pub fn get<'n>(
        &'n self,
        file: &File,
        module: Inline,
        name: &str,
    ) -> impl Iterator<Item = (&'n Entry, Meaning<'n>)> + use<'n> {
        let key = key(module, name);
        let first = self.entries.partition_point(|entry| entry.key < key);
        let count = self.entries[first..].partition_point(|entry| entry.key == key);
        let entries = &self.entries[first..first + count];
        if name != Import::ANY_NAME && are_private_imports(entries) {
            file.note_private_read();
        }
        entries.iter().map(|entry| {
            let meaning = match entry.sort {
                Sort::Item => Meaning::Item,
                Sort::Use | Sort::PrivateUse => Meaning::Use(&self.paths[entry.index as usize]),
                Sort::Module => Meaning::Module(&self.modules[entry.index as usize]),
            };
            (entry, meaning)
        })
    }

    /// The declarations of an inline module and of those around it, innermost first.
    pub fn around(&self, module: Inline) -> impl Iterator<Item = &Declaration> {
        let declaration = |module: Inline| self.modules.get(module.checked_sub(1)? as usize);
        std::iter::successors(declaration(module), move |inner| declaration(inner.holder))
    }

    /// The folder in which a module of the file at `file` keeps its children. A file owns its
    /// folder if it is a crate's root, a `mod.rs` or named by `#[path]`.
    pub fn folder(&self, file: &str, owns_folder: bool, module: Inline) -> String {
        let own = if owns_folder { path::parent(file) } else { file.trim_end_matches(".rs") };
        let around: Vec<&Declaration> = self.around(module).collect();
        around.iter().rev().fold(own.into(), |folder, inline| match &inline.path {
            Some(named) if inline.holder == 0 => path::join(path::parent(file), named),
            named => path::join(&folder, named.as_deref().unwrap_or(&inline.name)),
        })
    }

    /// Where `#[path]` puts a module that the file at `file` declares.
    pub fn named_path(
        &self,
        file: &str,
        owns_folder: bool,
        module: &Declaration,
    ) -> Option<String> {
        let named = module.path.as_ref()?;
        Some(path::join(
            &self.folder(file, owns_folder || module.holder == 0, module.holder),
            named,
        ))
    }
}
