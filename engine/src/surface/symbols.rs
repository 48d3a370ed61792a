//! What a name that is imported from a file stands for, through any re-exports.

use std::collections::HashSet;

use crate::lang::{self, Import, Place, Reexport, Resolution, Symbol, SymbolKind};
use crate::spec::Spec;
use crate::tree::{File, Tree};
use crate::{path, text};

/// Files looked into for one name. Past this the answer is "not found".
const MAX_FILES: usize = 256;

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

/// Whether importing `file` gives access to `action`: as a function, or as a method of something.
pub fn offers(tree: &Tree, concept: &Spec, file: &File, action: &str) -> bool {
    !carriers(tree, concept, file, action, &mut HashSet::new()).is_empty()
}

/// The names under which `file` offers `action`, or the class that has it.
fn carriers<'t>(
    tree: &'t Tree,
    concept: &Spec,
    file: &'t File,
    action: &str,
    above: &mut HashSet<&'t str>,
) -> Vec<&'t str> {
    if above.len() >= MAX_FILES || !above.insert(file.path()) {
        return Vec::new();
    }
    let outline = lang::outline(tree, file);
    let defined =
        outline.symbols.iter().filter(|symbol| symbol.is_public && implements(symbol, action));
    let mut names: Vec<&str> =
        defined.map(|symbol| &**symbol.parent.as_ref().unwrap_or(&symbol.name)).collect();
    if !names.is_empty() {
        return names;
    }
    names.extend(
        outline
            .reexports
            .iter()
            .map(|reexport| &*reexport.name)
            .filter(|name| text::same_name(name, action)),
    );
    if !names.is_empty() {
        return names;
    }
    let mut below: Vec<(&str, Vec<&str>)> = Vec::new();
    for reexport in outline.reexports.iter().filter(|reexport| !reexport.import.is_type_only) {
        // What lies outside the concept could change without its cached homes being renewed.
        for source in sources(tree, file, reexport)
            .filter(|source| path::is_inside(source.path(), concept.folder()))
        {
            let index =
                below.iter().position(|(path, _)| *path == source.path()).unwrap_or_else(|| {
                    below.push((source.path(), carriers(tree, concept, source, action, above)));
                    below.len() - 1
                });
            let carried = &below[index].1;
            let original = reexport.import.names().next().unwrap_or(Import::ANY_NAME);
            if *reexport.name == *Import::ANY_NAME {
                names.extend(carried);
            } else if carried.contains(&original)
                || !carried.is_empty() && !Import::is_specific(original)
            {
                names.push(&reexport.name);
            }
        }
    }
    names
}

pub fn implements(symbol: &Symbol, action: &str) -> bool {
    symbol.kind != SymbolKind::Passive && text::same_name(&symbol.name, action)
}

fn sources<'t>(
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
