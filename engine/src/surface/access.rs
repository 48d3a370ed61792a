//! What another module writes to reach a function or a method through one file.

use std::collections::VecDeque;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{self, Meaning, Target};
use crate::lang::{self, Glob, Outline, Place, Symbol, SymbolKind};
use crate::tree::{File, Tree, TreeSlot};
use crate::{path, text};

pub const DEFAULT: &str = "default";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Access {
    /// The name to import, and then each member to take from it, as the code spells them.
    pub names: Vec<Box<str>>,
    /// Whether the last name is a method of the one before it.
    pub is_method: bool,
    /// That type is an interface of Go, so its name gives no value to call the method on.
    pub is_on_go_interface: bool,
}

/// How to reach `action` by importing `file`.
pub(super) fn to_action(tree: &Tree, file: &File, action: &str) -> Option<Access> {
    static TABLES: TreeSlot<String, Arc<Table>> = TreeSlot::new();
    let table = TABLES.get(tree, file.path(), || Table::of(tree, file).into());
    table.0.get(&text::fold(action)).map(|(_, access)| access.clone())
}

/// The names that an import of `file` can take.
pub(super) fn importable_names(tree: &Tree, file: &File) -> Vec<Box<str>> {
    let mut names = graph::exported_names(tree, file);
    names.retain(|name| !is_name_of_default(lang::outline(tree, file), name));
    names
}

/// An outline lists a default export under its own name too, which no importer can use.
fn is_name_of_default(outline: &Outline, name: &str) -> bool {
    let Glob::Except(hidden) = &outline.glob else { return false };
    name != DEFAULT && hidden.contains(DEFAULT) && hidden.contains(name)
}

/// How well an export stands for an action. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Function,
    Renamed,
    Method,
    OnGoInterface,
    Passive,
}

/// The best way to each folded name.
#[derive(Default)]
struct Table(FxHashMap<String, (Rank, Access)>);

/// The public methods of one file, by their class.
type Methods<'t> = std::collections::HashMap<&'t str, Vec<&'t Symbol>>;

impl Table {
    fn of(tree: &Tree, file: &File) -> Table {
        let (mut table, mut seen) = (Table::default(), FxHashSet::default());
        let mut methods: FxHashMap<&str, Methods<'_>> = FxHashMap::default();
        let mut modules = VecDeque::from_iter(tree.file(file.path()).map(|it| (it, Vec::new())));
        while let Some((module, prefix)) = modules.pop_front() {
            if !seen.insert(module.path()) {
                continue;
            }
            for name in importable_names(tree, module) {
                let export = graph::trace(tree, Place::File(module), &name);
                let Some(&last) = export.files.last().filter(|_| !export.is_type_only) else {
                    continue;
                };
                let names = [&prefix[..], std::slice::from_ref(&name)].concat();
                match export.meaning {
                    Meaning::Module => modules.push_back((last, names)),
                    Meaning::Unknown if is_imported(tree, last, &name) => {
                        table.add(&name, Rank::Function, &names)
                    }
                    Meaning::Symbol(symbol) if is_usable(symbol, export.files.len()) => {
                        let outline = lang::outline(tree, last);
                        let methods =
                            methods.entry(last.path()).or_insert_with(|| by_class(outline));
                        let is_interface = is_go_interface(tree, last, symbol);
                        table.add_symbol((symbol, is_interface), outline, methods, &names);
                    }
                    Meaning::Unknown | Meaning::Symbol(_) => {}
                }
            }
        }
        table
    }

    fn add_symbol(
        &mut self,
        (symbol, is_go_interface): (&Symbol, bool),
        outline: &Outline,
        methods: &Methods<'_>,
        names: &[Box<str>],
    ) {
        let Some(exported) = names.last() else { return };
        let mut own_names = vec![&*symbol.name];
        if *symbol.name == *DEFAULT {
            let hidden = outline.names().find(|name| is_name_of_default(outline, name));
            own_names.push(hidden.unwrap_or(exported));
        }
        // `module.exports = service` lists each method as an export too, which Node cannot name.
        if is_method_of_default(outline, methods, symbol) {
            return;
        }
        let rank = |rank| if symbol.kind.is_passive() { Rank::Passive } else { rank };
        self.add(exported, rank(Rank::Function), names);
        for own_name in own_names {
            self.add(own_name, rank(Rank::Renamed), names);
            for method in methods.get(own_name).into_iter().flatten() {
                let names = [names, std::slice::from_ref(&method.name)].concat();
                let rank = if is_go_interface { Rank::OnGoInterface } else { Rank::Method };
                self.add(&method.name, rank, &names);
            }
        }
    }

    fn add(&mut self, name: &str, rank: Rank, names: &[Box<str>]) {
        let key = text::fold(name);
        if self.0.get(&key).is_none_or(|(known, _)| rank < *known) {
            let is_on_go_interface = rank == Rank::OnGoInterface;
            let is_method = rank == Rank::Method || is_on_go_interface;
            let access = Access { names: names.to_vec(), is_method, is_on_go_interface };
            self.0.insert(key, (rank, access));
        }
    }
}

/// Python lets a package pass on a private name, so a symbol that took some `steps` need not be public.
fn is_usable(symbol: &Symbol, steps: usize) -> bool {
    symbol.kind != SymbolKind::Type
        && (symbol.is_public || steps > 1 && symbol.name.starts_with('_'))
}

/// An outline gives an interface the same kind as a struct of plain data.
fn is_go_interface(tree: &Tree, file: &File, symbol: &Symbol) -> bool {
    let has_methods = || {
        lang::outline(tree, file).symbols.iter().any(|it| it.parent.as_ref() == Some(&symbol.name))
    };
    let is_declared_so = |text: &str| {
        let mut words = text::words(text).map(|(_, word)| word).tuple_windows();
        words.any(|pair: (&str, &str)| pair == (&symbol.name, "interface"))
    };
    path::extension(file.path()) == "go"
        && symbol.kind.is_passive()
        && has_methods()
        && tree.read(file, lang::MAX_SOURCE_BYTES).is_ok_and(|text| is_declared_so(&text))
}

fn by_class(outline: &Outline) -> Methods<'_> {
    let methods = outline.symbols.iter().filter(|it| it.is_public && it.kind == SymbolKind::Method);
    methods.filter_map(|method| Some((method.parent.as_deref()?, method))).into_group_map()
}

/// Whether the function is listed after the default export, which has a method of its name.
fn is_method_of_default(outline: &Outline, methods: &Methods<'_>, function: &Symbol) -> bool {
    let Glob::Except(hidden) = &outline.glob else { return false };
    let mut of_default = hidden.iter().filter_map(|class| methods.get(&**class)).flatten();
    hidden.contains(DEFAULT)
        && function.kind == SymbolKind::Function
        && of_default.any(|it| it.name == function.name && std::ptr::from_ref(*it) < function)
}

/// Whether `file`, which does not define `name`, gets it from a place that exists.
fn is_imported(tree: &Tree, file: &File, name: &str) -> bool {
    let reexport = lang::outline(tree, file).reexports.iter().find(|it| *it.name == *name);
    let name = reexport.and_then(|it| it.import.names().next()).unwrap_or(name);
    let edges = graph::edges(tree, file);
    edges.iter().any(|it| it.names.contains(&name) && !matches!(it.target, Target::Unknown(_)))
}
