//! Caches that live exactly as long as what they were computed from.

use std::any::Any;
use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

/// At most one value of each type. Reading takes no lock, and an empty memo allocates nothing.
///
/// Do not use rayon while computing a value: a worker that waits for its own job could pick up
/// another job that waits for the same value.
#[derive(Default)]
pub struct Memo(OnceLock<Box<Entry<dyn Any + Send + Sync>>>);

struct Entry<T: ?Sized> {
    next: Memo,
    value: T,
}

impl Memo {
    /// The `T`, which starts as its default. For values that fill themselves, such as maps.
    pub fn slot<T: Any + Send + Sync + Default>(&self) -> &T {
        let entry =
            self.0.get_or_init(|| Box::new(Entry { next: Memo::default(), value: T::default() }));
        entry.value.downcast_ref().unwrap_or_else(|| entry.next.slot())
    }

    /// The `T`, computed on first use.
    pub fn once<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> &T {
        self.slot::<OnceLock<T>>().get_or_init(compute)
    }

    /// What `once` has computed so far.
    pub fn peek<T: Any + Send + Sync>(&self) -> Option<&T> {
        self.find::<OnceLock<T>>()?.get()
    }

    /// The `T`, computed again whenever `key`, which stands for its other inputs, differs.
    /// It is cloned for each use, so a large one belongs in an `Arc`.
    pub fn keyed<T: Any + Send + Clone>(&self, key: u64, compute: impl FnOnce() -> T) -> T {
        let mut held = self.slot::<Keyed<T>>().lock();
        match &*held {
            Some((held_key, value)) if *held_key == key => value.clone(),
            _ => held.insert((key, compute())).1.clone(),
        }
    }

    /// The `T` of this name, computed on first use.
    pub fn named<T: Any + Send + Sync>(&self, name: &str, compute: impl FnOnce() -> T) -> Arc<T> {
        self.slot::<Cache<String, Arc<T>>>().get_or(name, || Arc::new(compute()))
    }

    /// What `keyed` has computed for `key`.
    pub fn held<T: Any + Send + Sync + Clone>(&self, key: u64) -> Option<T> {
        let held = self.find::<Keyed<T>>()?.lock();
        held.as_ref().filter(|(held_key, _)| *held_key == key).map(|(_, value)| value.clone())
    }

    fn find<T: Any>(&self) -> Option<&T> {
        let entry = self.0.get()?;
        entry.value.downcast_ref().or_else(|| entry.next.find())
    }
}

type Keyed<T> = Mutex<Option<(u64, T)>>;

/// A map that several threads fill. No lock is held while a value is computed, so that may recurse.
pub struct Cache<K, V>(DashMap<K, V, FxBuildHasher>);

impl<K: Hash + Eq, V> Default for Cache<K, V> {
    fn default() -> Self {
        // Left to itself, it would read the cgroup files to count the cores.
        Cache(DashMap::with_hasher_and_shard_amount(FxBuildHasher, 16))
    }
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub fn get_or<Q>(&self, key: &Q, compute: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        self.get(key).unwrap_or_else(|| self.keep(key.to_owned(), compute()))
    }

    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.0.get(key).map(|value| value.clone())
    }

    /// Returns the value that is kept, which is another thread's if that came first.
    pub fn keep(&self, key: K, value: V) -> V {
        self.0.entry(key).or_insert(value).clone()
    }
}
