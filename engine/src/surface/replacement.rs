//! Finding, on a concept's surface, what an import takes from an internal file.

use std::cell::LazyCell;
use std::collections::HashMap;

use itertools::Itertools;

use super::Surface;
use super::access::importable_names;
use super::actions::candidates;
use crate::graph;
use crate::lang::{self, Place, Symbol, SymbolKind};
use crate::project::Project;
use crate::spec::Spec;
use crate::tree::{File, Tree};

/// One import that may be written instead.
pub struct Replacement<'n> {
    pub specifier: String,
    /// Each name as the internal file spells it, and as this import must.
    pub names: Vec<(&'n str, Box<str>)>,
}

/// The imports by which the file at `from` can get `names`, or some of them, without the internal
/// file `target`. An export of a type alone will do if `are_types`.
pub fn replacements<'n>(
    project: &Project,
    spec: &Spec,
    (from, target): (&str, &str),
    names: &'n [String],
    are_types: bool,
) -> Vec<Replacement<'n>> {
    let (tree, mut found) = (&project.tree, Vec::new());
    let Some((language, target)) = lang::of(from).zip(tree.file(target)) else { return found };
    let defined = |name: &'n String| {
        Some((&**name, graph::trace(tree, Place::File(target), name).definition()?.1))
    };
    let mut wanted = Vec::from_iter(names.iter().filter_map(defined));
    let surface = Surface::of(project, spec);
    let is_candidate = |file: &&File| {
        // A file that imports nothing passes nothing on, and need not be parsed in full.
        language.reads(file.path()) && !lang::imports(tree, file).list.is_empty()
    };
    let public = candidates(project, spec).into_iter();
    let public = public.filter(|it| it.may_import && (it.is_entry || surface == Surface::Stated));
    for file in public.map(|it| it.file).filter(is_candidate) {
        if wanted.is_empty() {
            break;
        }
        let exported = LazyCell::new(|| exports_of(tree, file));
        let mut here = Vec::new();
        for (name, symbol) in std::mem::take(&mut wanted) {
            let is_usable =
                |it: &&Exported| are_types || !it.is_type_only || symbol.kind == SymbolKind::Type;
            // Only a name that was changed on its way takes a look at every export.
            let as_it_is =
                export_of(tree, file, name.into()).filter(|(at, _)| *at == address(symbol));
            let renamed = || exported.get(&address(symbol))?.iter().find(is_usable);
            match as_it_is.as_ref().map(|(_, it)| it).filter(is_usable).or_else(renamed) {
                Some(way) => here.push((name, way.name.clone())),
                None => wanted.push((name, symbol)),
            }
        }
        if !here.is_empty() {
            found
                .push(Replacement { specifier: language.specifier(tree, from, file), names: here });
        }
    }
    found
}

struct Exported {
    name: Box<str>,
    is_type_only: bool,
}

/// The names that `file` exports, by the address of their definition.
fn exports_of(tree: &Tree, file: &File) -> HashMap<usize, Vec<Exported>> {
    let names = importable_names(tree, file).into_iter();
    names.filter_map(|name| export_of(tree, file, name)).into_group_map()
}

fn export_of(tree: &Tree, file: &File, name: Box<str>) -> Option<(usize, Exported)> {
    let export = graph::trace(tree, Place::File(file), &name);
    let (_, symbol) = export.definition()?;
    Some((address(symbol), Exported { name, is_type_only: export.is_type_only }))
}

fn address(symbol: &Symbol) -> usize {
    std::ptr::from_ref(symbol).addr()
}
