//! Finding files by the names that they declare.
//!
//! The first look-up reads every file that the index covers. After that, a snapshot's index is the
//! latest one with the files amended that differ, and shares all else with it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::name_shard::{Amendment, Shard};
use super::store::SlotId;
use super::{Changes, Dir, File, FileChange, Input, Tree, reads, unrecorded};

/// An amendment copies only the shards whose names it touches.
const SHARDS: usize = 512;

/// Fewer files are read sooner than other threads start.
const PARALLEL_FROM: usize = 32;

/// With this much, a parser need not grow the stack for each file.
const THREAD_STACK: usize = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NameKey(u64);

impl NameKey {
    pub fn of(name: &str) -> NameKey {
        NameKey(crate::text::digest(name))
    }

    /// The key of `name` within this one, such as a type's within its package.
    pub fn child(self, name: &str) -> NameKey {
        NameKey(xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), self.0))
    }

    fn input(self) -> Input {
        Input(self.0 as u32)
    }

    fn shard(self) -> usize {
        (self.0 >> 32) as usize % SHARDS
    }
}

/// What a file declares. It must depend on that file alone. What comes from its text must be kept in
/// a [`super::FileSlot`], since it is asked for again after the text is gone.
type Keys = fn(&Tree, &File) -> Vec<NameKey>;

pub struct NameIndex {
    slot: SlotId,
    covers: fn(&str) -> bool,
    keys: Keys,
}

#[derive(Clone)]
struct State {
    top: Arc<Dir>,
    shards: Arc<[Shard]>,
}

impl NameIndex {
    pub const fn new(covers: fn(&str) -> bool, keys: Keys) -> NameIndex {
        NameIndex { slot: SlotId::new(), covers, keys }
    }

    /// The files that declare the name, by path.
    pub fn files<'t>(&'static self, tree: &'t Tree, key: NameKey) -> Vec<&'t File> {
        self.paths(tree, key).filter_map(|path| tree.file(path)).collect()
    }

    /// Their paths, for a caller that wants few of them.
    pub fn paths<'t>(
        &'static self,
        tree: &'t Tree,
        key: NameKey,
    ) -> impl Iterator<Item = &'t str> + Clone + use<'t> {
        reads::note_declaration(key.input());
        let held = tree.own.get::<OnceLock<State>>(&self.slot);
        held.get_or_init(|| unrecorded(|| self.state(tree))).shards[key.shard()].paths(key)
    }

    /// Whether any file declares the name. Whoever asks is not affected by a further one that does.
    pub fn has(&'static self, tree: &Tree, key: NameKey) -> bool {
        reads::note_declaration(key.child("").input());
        unrecorded(|| self.paths(tree, key).next().is_some())
    }

    /// What a change to one file makes different for those who looked a name up.
    pub fn changed(
        &'static self,
        (before, old): (&Tree, Option<&File>),
        (after, new): (&Tree, Option<&File>),
    ) -> Vec<Input> {
        let (old, new) = (self.keys_of(before, old), self.keys_of(after, new));
        let mut inputs = Vec::new();
        for &key in old.symmetric_difference(&new) {
            inputs.push(key.input());
            if self.has(before, key) != self.has(after, key) {
                inputs.push(key.child("").input());
            }
        }
        inputs
    }

    fn keys_of(&self, tree: &Tree, file: Option<&File>) -> FxHashSet<NameKey> {
        let file = file.filter(|file| (self.covers)(file.path()));
        file.into_iter().flat_map(|file| (self.keys)(tree, file)).collect()
    }

    fn state(&'static self, tree: &Tree) -> State {
        let latest = tree.indexes.get::<Mutex<Option<State>>>(&self.slot);
        let known = latest.lock().clone();
        let mut changes = Changes::between(known.as_ref().map(|it| &*it.top), tree.top()).files;
        changes.retain(|change| (self.covers)(change.path));
        self.read_ahead(tree, &changes);
        let empty = || vec![Shard::default(); SHARDS].into();
        let mut shards = known.as_ref().map_or_else(empty, |it| it.shards.clone());
        let mut amendments: FxHashMap<usize, Amendment<'_>> = FxHashMap::default();
        for &FileChange { path, before, after } in &changes {
            // The keys of each earlier file are still kept on it, since it has been indexed.
            let (old, new) = (self.keys_of(tree, before), self.keys_of(tree, after));
            let shared = tree.shared_file(path);
            for key in old.difference(&new) {
                amendments.entry(key.shard()).or_default().removed.push((*key, path));
            }
            for (key, file) in new.difference(&old).filter_map(|key| Some((key, shared?))) {
                amendments.entry(key.shard()).or_default().added.push((*key, file.clone()));
            }
        }
        for (index, amendment) in amendments {
            Arc::make_mut(&mut shards)[index] = shards[index].amended(amendment);
        }
        let state = State { top: tree.top.clone(), shards };
        *latest.lock() = Some(state.clone());
        state
    }

    /// On threads of its own, since those of rayon's pool may all be waiting for the index.
    fn read_ahead(&self, tree: &Tree, changes: &[FileChange<'_>]) {
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(change) = changes.get(next.fetch_add(1, Relaxed)) {
                change.after.inspect(|file| _ = (self.keys)(tree, file));
            }
        };
        let helpers = if changes.len() < PARALLEL_FROM { 0 } else { rayon::current_num_threads() };
        std::thread::scope(|scope| {
            // What a thread that cannot start leaves undone is read by the caller.
            let builders =
                (0..helpers).map(|_| std::thread::Builder::new().stack_size(THREAD_STACK));
            builders.for_each(|builder| _ = builder.spawn_scoped(scope, work));
        });
    }
}
