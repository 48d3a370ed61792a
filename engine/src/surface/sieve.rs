//! Which of a spec's actions a file could define, at a fraction of the cost of parsing it.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::lang::{MAX_SOURCE_BYTES, Outline};
use crate::spec::Spec;
use crate::tree::{File, Tree};
use crate::{path, text};

pub struct Sieve {
    /// By the first word of each folded name: `foo` for `$foo`.
    actions: FxHashMap<String, Vec<usize>>,
    /// Has the bit of each of those words' [`shape`].
    shapes: Box<[u64; 64]>,
    /// Those that a search for words cannot rule out.
    always: Vec<usize>,
    key: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    /// Its place among the spec's actions.
    pub action: usize,
    /// The name stands only after a dot.
    pub is_always_member: bool,
}

/// Sorted by action.
#[derive(Clone)]
pub struct Mentions(Arc<[Mention]>);

impl Mentions {
    pub fn iter(&self) -> impl Iterator<Item = &Mention> {
        self.0.iter()
    }

    pub fn holds(&self, action: usize) -> bool {
        self.0.binary_search_by_key(&action, |mention| mention.action).is_ok()
    }
}

impl Sieve {
    pub fn new(spec: &Spec) -> Sieve {
        let key = text::digest(&spec.actions.iter().map(|action| &*action.text).join(" "));
        let (actions, always) = Default::default();
        let mut sieve = Sieve { actions, shapes: Box::new([0; 64]), always, key };
        for (index, action) in spec.actions.iter().enumerate() {
            let name = text::fold(&action.text);
            let Some((_, word)) = text::words(&name).next().filter(|_| name.is_ascii()) else {
                sieve.always.push(index);
                continue;
            };
            let (row, bit) = shape(word);
            sieve.shapes[row] |= bit;
            sieve.actions.entry(word.into()).or_default().push(index);
        }
        sieve
    }

    pub fn mentioned_in(&self, tree: &Tree, file: &File) -> Mentions {
        file.memo().keyed(self.key, || {
            let text = match file.memo().peek::<Outline>() {
                Some(outline) => outline.names().join(" "),
                None => tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default(),
            };
            // A component has the name of its file.
            let stem = text::fold(path::stem(file.path()));
            let mut found = Vec::new();
            // `collect` would step through the nested iterators one word at a time.
            self.search(&stem).chain(self.search(&text)).for_each(|mention| found.push(mention));
            found.extend(
                self.always.iter().map(|&action| Mention { action, is_always_member: false }),
            );
            found.sort_unstable();
            found.dedup_by_key(|mention| mention.action);
            Mentions(if found.is_empty() { Arc::default() } else { found.into() })
        })
    }

    fn search(&self, text: &str) -> impl Iterator<Item = Mention> {
        let has_shape = |(_, word): &(usize, &str)| {
            let (row, bit) = shape(word);
            self.shapes[row] & bit != 0
        };
        text::words(text).filter(has_shape).flat_map(move |(start, word)| {
            let is_always_member = text[..start].ends_with('.');
            let actions = self.actions.get(&text::fold(word)).into_iter().flatten();
            actions.map(move |&action| Mention { action, is_always_member })
        })
    }
}

/// A row and a bit, from what folding leaves as it is. It spares most words the folding.
fn shape(word: &str) -> (usize, u64) {
    let letter = |byte: Option<u8>| usize::from(byte.unwrap_or(0) % 32);
    let mut bytes = word.bytes().filter(|byte| *byte != b'_');
    let [first, second, last] = [bytes.next(), bytes.next(), bytes.next_back()].map(letter);
    (first + second % 2 * 32, 1 << ((last + second * 7) % 64))
}
