//! Where a name's meaning depends on the code around it, the list of imports has an entry that
//! describes each scope, before the names that stand in it. Such an entry leads nowhere.

use crate::lang::{self, Import};
use crate::tree::{FileSlot, Tree, unrecorded};

/// The [`Import::form`] of such an entry.
pub const SCOPE: u8 = u8::MAX;

/// The entry that holds for an import of the file at `from`.
pub fn scope_of<'t>(tree: &'t Tree, from: &str, import: &Import) -> Option<&'t Import> {
    static SCOPES: FileSlot<Box<[Import]>> = FileSlot::new();
    // A file is judged again whenever it changes.
    let scopes = unrecorded(|| {
        let file = tree.file(from)?;
        let all = || lang::imports(tree, file).list.iter();
        Some(SCOPES.get(file, || all().filter(|it| it.form == SCOPE).cloned().collect()))
    })?;
    let start = |import: &Import| (import.span.line, import.span.unpacked().column);
    scopes[..scopes.partition_point(|scope| start(scope) <= start(import))].last()
}
