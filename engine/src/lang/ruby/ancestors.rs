//! The classes and modules from which a class inherits constants.

use std::sync::Arc;

use itertools::Itertools;

use super::resolve::{DECLARATIONS, defined, lexical};
use crate::lang::reader::scopes::SCOPE;
use crate::lang::{self, Import};
use crate::tree::{File, FileSlot, Tree, TreeSlot};

/// No real class has more that the project defines.
const MAX_ANCESTORS: usize = 64;

/// A namespace may be opened in every file of a project, and then none of them says what it inherits.
const MAX_FILES: usize = 8;

fn innermost(entry: &Import) -> &str {
    entry.specifier().split(' ').next().unwrap_or_default()
}

/// The entries of the file's classes and modules that have ancestors, sorted by name.
pub fn heirs<'t>(tree: &Tree, file: &'t File) -> &'t [Import] {
    static HEIRS: FileSlot<Vec<Import>> = FileSlot::new();
    HEIRS.get(file, || {
        let all = lang::imports(tree, file).list.iter();
        let heirs = all.filter(|it| it.form == SCOPE && it.names().next().is_some());
        let distinct = heirs.unique_by(|it| it.digest());
        distinct.sorted_by_key(|it| innermost(it)).cloned().collect()
    })
}

/// The full names of the scope's innermost class and its ancestors, as Ruby searches them.
pub fn of(tree: &Tree, scope: &Import) -> Arc<[String]> {
    static BY_SCOPE: TreeSlot<u64, Arc<[String]>> = TreeSlot::new();
    BY_SCOPE.get(tree, &scope.digest(), || search(tree, scope).into())
}

fn search(tree: &Tree, scope: &Import) -> Vec<String> {
    let named_by = |entry: &Import| {
        Vec::from_iter(entry.names().filter_map(|name| lexical(tree, entry.specifier(), name)))
    };
    let (mut pending, mut found) = (vec![innermost(scope).to_string()], Vec::new());
    while let Some(name) = pending.pop().filter(|_| found.len() < MAX_ANCESTORS) {
        if found.contains(&name) {
            continue;
        }
        let paths = DECLARATIONS.paths(tree, defined(&name));
        let files =
            Some(paths).filter(|it| it.clone().nth(MAX_FILES).is_none()).into_iter().flatten();
        for heirs in files.filter_map(|it| tree.file(it)).map(|file| heirs(tree, file)) {
            let first = heirs.get(heirs.partition_point(|it| innermost(it) < &*name));
            pending.extend(first.filter(|it| innermost(it) == name).into_iter().flat_map(named_by));
        }
        if found.is_empty() {
            pending.extend(named_by(scope));
        }
        found.push(name);
    }
    found
}
