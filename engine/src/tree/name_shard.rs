//! One part of a name index. Snapshots share all of it that a change leaves alone.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;

use super::{File, NameKey};

/// Every file may declare the same name, such as the top namespace. With chunks, one more such file
/// copies only so many entries.
const MAX_CHUNK: usize = 64;

/// The file stands only for its path, which would take more room as a copy.
type Entry = (NameKey, Arc<File>);

fn place(entry: &Entry) -> (NameKey, &str) {
    (entry.0, entry.1.path())
}

/// Sorted by key and path. No chunk is empty.
#[derive(Clone, Default)]
pub(super) struct Shard(Arc<[Arc<[Entry]>]>);

#[derive(Default)]
pub(super) struct Amendment<'a> {
    pub added: Vec<Entry>,
    pub removed: Vec<(NameKey, &'a str)>,
}

impl Shard {
    pub fn paths(&self, key: NameKey) -> impl Iterator<Item = &str> + Clone + use<'_> {
        let chunks = &self.0[self.first_chunk_not(|last| last.0 < key)..];
        let (first, others) =
            chunks.split_first().map_or((&[][..], chunks), |(first, others)| (first, others));
        let entries = first[first.partition_point(|it| it.0 < key)..].iter();
        let entries = entries.chain(others.iter().flat_map(|chunk| chunk.iter()));
        entries.take_while(move |it| it.0 == key).map(|it| it.1.path())
    }

    /// The first chunk whose last entry is not before a place, or else the last chunk.
    fn first_chunk_not(&self, is_before: impl Fn(&Entry) -> bool) -> usize {
        let closed = &self.0[..self.0.len().saturating_sub(1)];
        closed.partition_point(|chunk| chunk.last().is_some_and(&is_before))
    }

    pub fn amended(&self, amendment: Amendment<'_>) -> Shard {
        let mut parts = Vec::new();
        parts.resize_with(self.0.len().max(1), Amendment::default);
        let home = |wanted: (NameKey, &str)| self.first_chunk_not(|last| place(last) < wanted);
        amendment.added.into_iter().for_each(|it| parts[home(place(&it))].added.push(it));
        amendment.removed.into_iter().for_each(|it| parts[home(it)].removed.push(it));

        let mut chunks = Vec::new();
        for (index, Amendment { added, mut removed }) in parts.into_iter().enumerate() {
            let old = self.0.get(index);
            if added.is_empty() && removed.is_empty() {
                chunks.extend(old.cloned());
                continue;
            }
            removed.sort_unstable();
            let kept = old.into_iter().flat_map(|chunk| chunk.iter());
            let kept =
                kept.filter(|it| removed.is_empty() || removed.binary_search(&place(it)).is_err());
            let added = added.into_iter().sorted_by(compare);
            let entries =
                Vec::from_iter(kept.cloned().merge_by(added, |a, b| compare(a, b).is_le()));
            // Chunks of even size, so that each has room to grow.
            let size = entries.len().div_ceil(entries.len().div_ceil(MAX_CHUNK).max(1));
            let mut entries = entries.into_iter();
            while entries.len() > 0 {
                chunks.push(entries.by_ref().take(size).collect());
            }
        }
        Shard(chunks.into())
    }
}

/// The keys nearly always decide, and reading a path may miss the processor's cache.
fn compare(a: &Entry, b: &Entry) -> Ordering {
    a.0.cmp(&b.0).then_with(|| a.1.path().cmp(b.1.path()))
}
