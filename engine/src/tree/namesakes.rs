//! Finding folders by their name, wherever they are.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Dir, Input, Tree, TreeSlot, reads, unrecorded};
use crate::path;

/// A name that more folders have is no sign of anything, and each costs a look for every import.
const MAX_NAMESAKES: usize = 256;

type Paths = Arc<[Box<str>]>;

impl Tree {
    /// Every folder of this name.
    pub fn dirs_named(&self, name: &str) -> Vec<&Dir> {
        // Nearly every import of an outside package asks, and a new folder seldom changes the answer.
        static PATHS: TreeSlot<String, Paths> = TreeSlot::new();
        let paths = PATHS.get(self, name, || {
            reads::note(|| Input::folders_named(name));
            let index = unrecorded(|| self.folders_by_name());
            index.get(name).into_iter().flatten().take(MAX_NAMESAKES).cloned().collect()
        });
        paths.iter().filter_map(|path| self.dir(path)).collect()
    }

    /// Every folder whose path ends in these names.
    pub fn dirs_ending(&self, ending: &str) -> Vec<&Dir> {
        static PATHS: TreeSlot<String, Paths> = TreeSlot::new();
        let paths = PATHS.get(self, ending, || {
            let key = path::ending(ending, 2);
            reads::note(|| Input::folders_named(key));
            let index = unrecorded(|| self.folders_by_name());
            let paths = index.get(key).into_iter().flatten().filter(|it| path::ends_in(it, ending));
            paths.take(MAX_NAMESAKES).cloned().collect()
        });
        paths.iter().filter_map(|path| self.dir(path)).collect()
    }

    /// By their last name, and by their last two.
    fn folders_by_name(&self) -> Arc<Index> {
        static INDEX: TreeSlot<(), Arc<Index>> = TreeSlot::new();
        INDEX.get(self, &(), || {
            let mut index = Index::default();
            for dir in self.top().walk(|_| true).skip(1) {
                for key in [dir.name(), path::ending(dir.path(), 2)].into_iter().dedup() {
                    index.entry(key.into()).or_default().push(dir.path().into());
                }
            }
            index.into()
        })
    }
}

type Index = FxHashMap<Box<str>, Vec<Box<str>>>;
