//! The shortest ways to some ends, as chains of imports are shown.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// The way on from one file towards an end.
#[derive(Clone, Copy)]
pub struct Onward<N> {
    pub distance: usize,
    pub next: N,
    pub line: u32,
    pub end: N,
}

/// A search backwards from `ends`, level by level. `importers` has each node's, with the line. Of
/// equal ways, that through the first name wins.
pub fn towards<'n, N: Copy + Eq + Hash>(
    ends: impl IntoIterator<Item = N>,
    importers: &FxHashMap<N, Vec<(N, u32)>>,
    name: impl Fn(N) -> &'n str,
) -> FxHashMap<N, Onward<N>> {
    let mut onward: FxHashMap<N, Onward<N>> = FxHashMap::default();
    let mut level = Vec::from_iter(ends.into_iter().map(|end| (end, end)));
    for distance in 1.. {
        level.sort_by_key(|(node, _)| name(*node));
        for (next, end) in std::mem::take(&mut level) {
            for (node, line) in importers.get(&next).into_iter().flatten() {
                let way = onward.entry(*node).or_insert_with(|| {
                    level.push((*node, end));
                    Onward { distance, next, line: *line, end }
                });
                if way.next == next {
                    way.line = way.line.min(*line);
                }
            }
        }
        if level.is_empty() {
            break;
        }
    }
    onward
}
