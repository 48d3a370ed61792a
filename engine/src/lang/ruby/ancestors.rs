//! The classes and modules from which a class inherits constants.

use super::resolve::{DECLARATIONS, defined, lexical};
use crate::lang::reader::scopes::SCOPE;
use crate::lang::{self, Import};
use crate::tree::{File, Tree};

/// No real class has more that the project defines.
const MAX_ANCESTORS: usize = 64;

/// A namespace may be opened in every file of a project, and then none of them says what it inherits.
const MAX_FILES: usize = 8;

/// The entries of the file's classes and modules that have ancestors.
pub fn heirs<'t>(tree: &Tree, file: &'t File) -> impl Iterator<Item = &'t Import> {
    let all = lang::imports(tree, file).list.iter();
    all.filter(|it| it.form == SCOPE && it.names().next().is_some())
}

/// The full names of those of the scope's innermost class, in the order in which Ruby searches them.
pub fn of(tree: &Tree, scope: &Import) -> Vec<String> {
    let named_by = |entry: &Import| {
        Vec::from_iter(entry.names().filter_map(|name| lexical(tree, entry.specifier(), name)))
    };
    let innermost = |entry: &Import| entry.specifier().split(' ').next().map(String::from);
    let mut pending = Vec::from_iter(innermost(scope).into_iter().filter(|it| !it.is_empty()));
    let mut found = Vec::new();
    while let Some(name) = pending.pop().filter(|_| found.len() < MAX_ANCESTORS) {
        if found.contains(&name) {
            continue;
        }
        let paths = DECLARATIONS.paths(tree, defined(&name));
        let files = Some(paths).filter(|it| it.len() <= MAX_FILES).into_iter().flatten();
        for file in files.filter_map(|it| tree.file(it)) {
            let own = heirs(tree, file).find(|it| innermost(it).as_ref() == Some(&name));
            pending.extend(own.into_iter().flat_map(named_by));
        }
        if found.is_empty() {
            pending.extend(named_by(scope));
        }
        found.push(name);
    }
    found
}
