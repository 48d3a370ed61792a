//! Caches. Each is a named `static` beside the code that fills it, and its type says what its value
//! may depend on. None changes an answer: an empty one only makes it slower.
//!
//! Do not use rayon while filling a slot that others wait for: a worker that waits for its own job
//! could pick up another job that waits for the same slot.

use std::borrow::Borrow;
use std::hash::Hash;
use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::history::History;
use super::reads::{self, Reads};
use super::store::SlotId;
use super::{Dir, File, Tree};

macro_rules! slot {
    ($(#[$doc:meta])* $name:ident<$($parameter:ident),+>) => {
        $(#[$doc])*
        pub struct $name<$($parameter),+>(SlotId, PhantomData<fn() -> ($($parameter,)+)>);

        impl<$($parameter),+> $name<$($parameter),+> {
            #[expect(clippy::new_without_default, reason = "a slot is always a `static`")]
            pub const fn new() -> Self {
                $name(SlotId::new(), PhantomData)
            }
        }
    };
}

slot! {
    /// Depends on one file's path and text.
    FileSlot<T>
}
slot! {
    /// Depends on one file and a key. Only the value for the latest snapshot's key is kept.
    KeyedFileSlot<K, T>
}
/// A [`KeyedFileSlot`] that every file is asked for and few have a value in. The others take no room.
pub struct RareFileSlot<T>(KeyedFileSlot<u64, Option<T>>);

slot! {
    /// Depends on what is in and below one folder. Its reads are not recorded.
    FolderSlot<T>
}
slot! {
    /// Depends on the spec files alone. Its reads are not recorded.
    SpecsSlot<T>
}
slot! {
    /// Depends on the names of files and on manifests. Its reads are not recorded.
    LayoutSlot<T>
}
slot! {
    /// Depends on what the two above do. Its reads are not recorded.
    SpecsAndLayoutSlot<T>
}
slot! {
    /// Depends on the setup: manifests, ignore rules, links, and where specs and other projects are.
    /// Its reads are not recorded.
    SetupSlot<T>
}
slot! {
    /// Depends on a key and on anything in the tree. Its reads are recorded, and a value serves
    /// other snapshots until the setup changes, or a name or a text that it read. So what it reads
    /// [unrecorded](super::unrecorded) must be part of the setup, or behind a [`super::Query`]. It
    /// must not own a tree.
    TreeSlot<K, T>
}
slot! {
    /// Depends on a key alone, so all snapshots share it. Only the latest is kept.
    LastSlot<K, T>
}

impl<T: Send + Sync + 'static> FileSlot<T> {
    pub fn get<'f>(&'static self, file: &'f File, compute: impl FnOnce() -> T) -> &'f T {
        reads::note_text(file.path());
        file.store.get::<OnceLock<T>>(&self.0).get_or_init(compute)
    }

    /// For estimating work. No answer may depend on it.
    pub fn is_filled(&'static self, file: &File) -> bool {
        file.store.find::<OnceLock<T>>(&self.0).is_some()
    }
}

/// The value and its key, after the number of the snapshot that asked.
type Keyed<K, T> = Mutex<Option<(u32, K, T)>>;

impl<K: PartialEq + Send + 'static, T: Clone + Send + 'static> KeyedFileSlot<K, T> {
    pub fn get(&'static self, tree: &Tree, file: &File, key: K, compute: impl FnOnce() -> T) -> T {
        reads::note_text(file.path());
        let held = file.store.get::<Keyed<K, T>>(&self.0);
        if let Some((_, _, value)) = held.lock().as_ref().filter(|held| held.1 == key) {
            return value.clone();
        }
        let value = compute();
        let mut held = held.lock();
        if held.as_ref().is_none_or(|(refreshes, ..)| *refreshes <= tree.refreshes) {
            *held = Some((tree.refreshes, key, value.clone()));
        }
        value
    }
}

impl<T: Clone + Send + 'static> RareFileSlot<T> {
    #[expect(clippy::new_without_default, reason = "a slot is always a `static`")]
    pub const fn new() -> Self {
        RareFileSlot(KeyedFileSlot::new())
    }

    pub fn get(
        &'static self,
        tree: &Tree,
        file: &File,
        key: u64,
        compute: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        reads::note_text(file.path());
        let mark = (std::ptr::from_ref(self).addr() as u64 ^ key) | 1;
        let lacks = file.lacks.load(Relaxed);
        if lacks == mark {
            return None;
        }
        if lacks != 0 || file.store.find::<Keyed<u64, Option<T>>>(&self.0.0).is_some() {
            return self.0.get(tree, file, key, compute);
        }
        let value = compute();
        if value.is_none() && file.lacks.compare_exchange(0, mark, Relaxed, Relaxed).is_ok() {
            return None;
        }
        self.0.get(tree, file, key, || value)
    }
}

impl<T: Send + Sync + 'static> FolderSlot<T> {
    pub fn get<'d>(&'static self, dir: &'d Dir, compute: impl FnOnce() -> T) -> &'d T {
        dir.store.get::<OnceLock<T>>(&self.0).get_or_init(compute)
    }
}

impl<T: Send + Sync + 'static> SpecsSlot<T> {
    /// Threads that come at once each compute the value, so this may use rayon.
    pub fn get<'t>(&'static self, tree: &'t Tree, compute: impl FnOnce() -> T) -> &'t T {
        first_of(tree.specs.get(&self.0), compute)
    }
}

impl<T: Send + Sync + 'static> LayoutSlot<T> {
    /// Threads that come at once each compute the value, so this may use rayon.
    pub fn get<'t>(&'static self, tree: &'t Tree, compute: impl FnOnce() -> T) -> &'t T {
        first_of(tree.layout.get(&self.0), compute)
    }
}

impl<T: Send + Sync + 'static> SpecsAndLayoutSlot<T> {
    pub fn get<'t>(&'static self, tree: &'t Tree, compute: impl FnOnce() -> T) -> &'t T {
        first_of(tree.specs_and_layout.get(&self.0), compute)
    }
}

impl<T: Send + Sync + 'static> SetupSlot<T> {
    pub fn get<'t>(&'static self, tree: &'t Tree, compute: impl FnOnce() -> T) -> &'t T {
        first_of(tree.setup.get(&self.0), compute)
    }
}

fn first_of<T>(held: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    held.get().unwrap_or_else(|| {
        let value = reads::unrecorded(compute);
        held.get_or_init(|| value)
    })
}

struct Derived<K, T>(DashMap<K, Versioned<T>, FxBuildHasher>);

struct Versioned<T> {
    value: T,
    /// Of the snapshot in which the value was last known to hold.
    history: Arc<History>,
    /// `None` in a tree that records no reads.
    reads: Option<Reads>,
}

impl<K: Hash + Eq, T> Default for Derived<K, T> {
    fn default() -> Self {
        // Left to itself, it would read the cgroup files to count the cores.
        Derived(DashMap::with_hasher_and_shard_amount(FxBuildHasher, 16))
    }
}

impl<K: Hash + Eq, T: Clone> Derived<K, T> {
    /// Returns the value if it holds in the snapshot with this history.
    fn get<Q>(&self, key: &Q, history: &Arc<History>) -> Option<T>
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        let held = self.0.get(key)?;
        let is_same = Arc::ptr_eq(&held.history, history);
        if is_same || !history.may_differ_from(&held.history, held.reads.as_ref()?) {
            return Some(held.replayed());
        }
        drop(held);
        let mut held = self.0.get_mut(key)?;
        history.agrees_with(&held.history, held.reads.as_ref()?).then(|| {
            held.history = history.clone();
            held.replayed()
        })
    }
}

impl<T: Clone> Versioned<T> {
    fn replayed(&self) -> T {
        self.reads.iter().for_each(Reads::replay);
        self.value.clone()
    }
}

impl<K: Hash + Eq + Send + Sync + 'static, T: Clone + Send + Sync + 'static> TreeSlot<K, T> {
    /// No lock is held while `compute` runs, so it may recurse. It must stay on this thread.
    pub fn get<Q>(&'static self, tree: &Tree, key: &Q, compute: impl FnOnce() -> T) -> T
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        let shared: &Derived<K, T> = tree.setup.get(&self.0);
        let mut maps = tree.own.find(&self.0).into_iter().chain([shared]);
        if let Some(value) = maps.find_map(|map| map.get(key, &tree.history)) {
            return value;
        }
        let (value, reads) = if tree.records_reads() {
            let (value, reads) = reads::record(compute);
            (value, Some(reads))
        } else {
            (compute(), None)
        };
        // What holds only under an overlay must not push out what the next snapshots can use.
        let is_apart = tree.refreshes == 0 && reads.is_some() && shared.0.contains_key(key);
        let Derived(map) = if is_apart { tree.own.get(&self.0) } else { shared };
        let held = Versioned { value, history: tree.history.clone(), reads };
        let value = held.replayed();
        map.insert(key.to_owned(), held);
        value
    }
}

impl<K: PartialEq + Send + 'static, T: Clone + Send + 'static> LastSlot<K, T> {
    pub fn get(&'static self, tree: &Tree, key: K, compute: impl FnOnce() -> T) -> T {
        let held = tree.disk.store.get::<Mutex<Option<(K, T)>>>(&self.0);
        if let Some((_, value)) = held.lock().as_ref().filter(|held| held.0 == key) {
            return value.clone();
        }
        let value = compute();
        *held.lock() = Some((key, value.clone()));
        value
    }
}
