//! Strings that many files hold alike, each stored once behind one pointer.

use std::sync::LazyLock;

use arcstr::ArcStr;
use hashbrown::HashTable;
use parking_lot::Mutex;

use super::digest;

/// Threads that parse side by side seldom meet at one lock.
const SHARDS: usize = 64;

pub fn intern(text: &str) -> ArcStr {
    static TABLES: LazyLock<[Mutex<HashTable<ArcStr>>; SHARDS]> =
        LazyLock::new(|| std::array::from_fn(|_| Mutex::default()));
    let hash = digest(text);
    // The table itself uses the lowest and the highest bits.
    let mut table = TABLES[(hash >> 32) as usize % SHARDS].lock();
    if let Some(known) = table.find(hash, |known| known == text) {
        return known.clone();
    }
    // Before the table grows, the strings that no file holds any more make room.
    if table.len() == table.capacity() {
        table.retain(|known| ArcStr::strong_count(known) != Some(1));
        let room = table.len() / 4;
        table.reserve(room, |known| digest(known));
    }
    table.insert_unique(hash, text.into(), |known| digest(known)).get().clone()
}
