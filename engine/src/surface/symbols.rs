//! What a name that is imported from a file stands for, through any re-exports.

use std::collections::HashSet;

use crate::lang::{self, Import, Place, Reexport, Resolution, Symbol};
use crate::text;
use crate::tree::{File, Tree};

/// Files looked into for one name. Past this the answer is "not found".
pub(super) const MAX_FILES: usize = 256;

/// The definition that importing `name` from `place` reaches, and the file that holds it.
pub fn definition<'t>(
    tree: &'t Tree,
    place: Place<'t>,
    name: &str,
) -> Option<(&'t File, &'t Symbol)> {
    let mut seen = HashSet::new();
    files_of(place).into_iter().find_map(|file| find(tree, file, name, &mut seen))
}

/// The files that an import of `place` draws on.
pub fn files_of(place: Place<'_>) -> Vec<&File> {
    match place {
        Place::File(file) => vec![file],
        Place::Folder(dir) => dir
            .files()
            .filter(|file| lang::of(file.path()).is_some() && !lang::is_test(file.path()))
            .collect(),
    }
}

fn find<'t>(
    tree: &'t Tree,
    file: &'t File,
    name: &str,
    seen: &mut HashSet<&'t str>,
) -> Option<(&'t File, &'t Symbol)> {
    if seen.len() >= MAX_FILES || !seen.insert(file.path()) {
        return None;
    }
    let outline = lang::outline(tree, file);
    if let Some(symbol) =
        outline.symbols.iter().find(|symbol| symbol.parent.is_none() && *symbol.name == *name)
    {
        return Some((file, symbol));
    }
    outline.reexports.iter().find_map(|reexport| {
        let original = match &*reexport.name {
            Import::ANY_NAME => name,
            offered if offered == name => reexport.import.names().next()?,
            _ => return None,
        };
        sources(tree, file, reexport).find_map(|source| find(tree, source, original, seen))
    })
}

pub fn implements(symbol: &Symbol, action: &str) -> bool {
    !symbol.kind.is_passive() && text::same_name(&symbol.name, action)
}

pub(super) fn sources<'t>(
    tree: &'t Tree,
    file: &File,
    reexport: &'t Reexport,
) -> impl Iterator<Item = &'t File> + use<'t> {
    let resolution =
        lang::of(file.path()).map(|language| language.resolve(tree, file.path(), &reexport.import));
    let targets =
        if let Some(Resolution::Found(targets)) = resolution { targets } else { Vec::new() };
    targets.into_iter().flat_map(|target| files_of(target.place))
}
