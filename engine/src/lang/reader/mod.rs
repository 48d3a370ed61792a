//! What Rust, Go and Java share. They are read from tokens with paired brackets, not from a syntax
//! tree, which would cost more than a whole hook may.

pub mod behaviour;
pub mod header;
mod lexer;
mod tokens;

use std::any::Any;
use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

pub use lexer::Dialect;
pub use tokens::{Span, Tokens, kind};

use crate::memo::Memo;
use crate::path;
use crate::tree::Tree;

type ByKey<T> = RwLock<FxHashMap<Box<str>, Arc<T>>>;

/// The `T` that `memo` holds for `key`. No lock is held while it is computed, so it may recurse.
pub fn cached<T: Any + Send + Sync>(memo: &Memo, key: &str, compute: impl FnOnce() -> T) -> Arc<T> {
    let map = memo.slot::<ByKey<T>>();
    if let Some(value) = map.read().unwrap_or_else(PoisonError::into_inner).get(key) {
        return value.clone();
    }
    let value = Arc::new(compute());
    map.write().unwrap_or_else(PoisonError::into_inner).insert(key.into(), value.clone());
    value
}

/// The `T` that `read` makes of the nearest folder, from `folder` upwards, that holds `manifest`.
pub fn nearest<T: Any + Send + Sync + Default>(
    tree: &Tree,
    folder: &str,
    manifest: &str,
    read: fn(&Tree, &str) -> T,
) -> Arc<T> {
    let found =
        cached(tree.layout_memo(), folder, || match tree.file(&path::join(folder, manifest)) {
            Some(_) => Arc::new(read(tree, folder)),
            None if folder.is_empty() => Arc::default(),
            None => nearest(tree, path::parent(folder), manifest, read),
        });
    Arc::clone(&found)
}

pub fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Keeps the first of each name, in order.
pub fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = rustc_hash::FxHashSet::default();
    names.into_iter().filter(|name| seen.insert(*name)).collect()
}
