//! The names that each module of a file on disk holds, kept for as long as the file is unchanged.

use internment::ArcIntern;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::scopes::Scopes;
use super::syntax::{self, Depth};
use crate::lang::{MAX_SOURCE_BYTES, with_parser_stack};
use crate::path;
use crate::tree::{File, FileSlot, Tree};

/// A module within its file: 0 is the file itself, the others are inline.
pub type Inline = u32;

#[derive(Default, Hash)]
pub struct Names {
    /// Sorted by key.
    entries: Box<[Entry]>,
    pub modules: Box<[Declaration]>,
    /// What each `use` leads to, as the top of the file would write it.
    paths: Box<[ArcIntern<str>]>,
}

/// The daemon holds one for every item, so the name is kept as a hash.
#[derive(Hash)]
pub struct Entry {
    key: u64,
    index: u32,
    sort: Sort,
    pub is_public: bool,
}

#[derive(Clone, Copy, PartialEq, Hash)]
enum Sort {
    Item,
    Use,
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
    pub name: ArcIntern<str>,
    pub holder: Inline,
    pub inline: Option<Inline>,
    /// `#[path]`
    pub path: Option<Box<str>>,
    pub is_test: bool,
}

fn key(module: Inline, name: &str) -> u64 {
    xxh3_64_with_seed(name.as_bytes(), module.into())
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
        let (_, syntax) = syntax::read(text, Depth::Items);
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
                let (name, path) = (item.name.into(), item.attributes.path.map(Box::from));
                modules.push(Declaration { name, holder, inline, path, is_test: item.is_test });
            }
            let is_public = item.attributes.is_public;
            entries.push((
                (item.is_test, item.at),
                Entry { key: key(holder, item.name), index, sort, is_public },
            ));
        }
        for leaf in &syntax.uses {
            let Some(anchored) = scopes.anchor(leaf.scope, &leaf.path) else { continue };
            let (key, index) = (key(inline_of[leaf.scope], leaf.name), paths.len() as u32);
            paths.push(
                anchored
                    .path
                    .strip_suffix(&["*"])
                    .unwrap_or(&anchored.path)
                    .join("::")
                    .as_str()
                    .into(),
            );
            entries.push((
                (leaf.is_test, leaf.at),
                Entry { key, index, sort: Sort::Use, is_public: leaf.is_public },
            ));
        }
        entries.sort_by_key(|((is_test, at), entry)| (entry.key, *is_test, !entry.is_public, *at));
        let entries = entries.into_iter().map(|(_, entry)| entry).collect();
        Names { entries, modules: modules.into(), paths: paths.into() }
    }

    /// What the module calls `name`, public meanings first. Its globs are all called `*`.
    pub fn get(&self, module: Inline, name: &str) -> impl Iterator<Item = (&Entry, Meaning<'_>)> {
        let key = key(module, name);
        let first = self.entries.partition_point(|entry| entry.key < key);
        self.entries[first..].iter().take_while(move |entry| entry.key == key).map(|entry| {
            let meaning = match entry.sort {
                Sort::Item => Meaning::Item,
                Sort::Use => Meaning::Use(&self.paths[entry.index as usize]),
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
