//! What all languages but JavaScript and Python share. They are read from tokens with paired brackets, not from a syntax
//! tree, which would cost more than a whole hook may.

pub mod behaviour;
pub mod branches;
mod dialects;
pub mod header;
mod lexer;
mod quotes;
pub mod scopes;
pub mod template;
mod tokens;

use std::sync::Arc;

pub use lexer::Dialect;
pub use quotes::{Quote, Quotes};
pub use tokens::{TokenRange, Tokens, kind};

use crate::path;
use crate::tree::{Tree, TreeSlot};

/// The `T` that `read` makes of the nearest folder, from `folder` upwards, that holds `manifest`.
pub fn nearest<T: Send + Sync + Default>(
    slot: &'static TreeSlot<String, Arc<T>>,
    tree: &Tree,
    folder: &str,
    manifest: &str,
    read: fn(&Tree, &str) -> Arc<T>,
) -> Arc<T> {
    slot.get(tree, folder, || match tree.file(&path::join(folder, manifest)) {
        Some(_) => read(tree, folder),
        None if folder.is_empty() => Arc::default(),
        None => nearest(slot, tree, path::parent(folder), manifest, read),
    })
}

pub fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Keeps the first of each name, in order.
pub fn distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = rustc_hash::FxHashSet::default();
    names.into_iter().filter(|name| seen.insert(*name)).collect()
}
