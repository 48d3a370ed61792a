//! What a resolver asks about folders before it calls an import external.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::path;
use crate::tree::{Dir, Query, Tree, TreeSlot, digest_of, unrecorded};

type Index = FxHashMap<Box<str>, Vec<Box<str>>>;

/// A name that more folders have is no sign of anything, and each costs a look for every import.
const MAX_NAMESAKES: usize = 256;

/// Nearly every import of an outside package asks this, and a new folder seldom changes the answer.
static NAMED: Query =
    Query { name: "folders of a name", ask: |tree, _, name| digest_of(index(tree).get(name)) };

/// Whether `folder` is in the project, or would be if it were not missing.
pub fn is_own(tree: &Tree, folder: &str) -> bool {
    tree.dir(folder).is_some()
        || !path::is_inside(folder, "..") && tree.admits(&path::join(folder, "file"))
}

/// Every folder of this name.
pub fn named<'t>(tree: &'t Tree, name: &str) -> Vec<&'t Dir> {
    tree.depend_on(&NAMED, "", name);
    let index = unrecorded(|| index(tree));
    let paths = index.get(name).into_iter().flatten().take(MAX_NAMESAKES);
    paths.filter_map(|path| tree.dir(path)).collect()
}

fn index(tree: &Tree) -> Arc<Index> {
    static INDEX: TreeSlot<(), Arc<Index>> = TreeSlot::new();
    INDEX.get(tree, &(), || {
        let mut index = Index::default();
        for dir in tree.top().walk(|_| true).skip(1) {
            index.entry(dir.name().into()).or_default().push(dir.path().into());
        }
        index.into()
    })
}
