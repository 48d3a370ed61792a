//! Which of a spec's actions a file could define, at a fraction of the cost of parsing it.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::lang::MAX_SOURCE_BYTES;
use crate::spec::Spec;
use crate::tree::{File, KeyedFileSlot, Tree};
use crate::{path, text};

/// The longest name in quotes that is looked for.
const MAX_KEY_BYTES: usize = 128;

pub struct Prefilter {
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

impl Prefilter {
    pub fn new(spec: &Spec) -> Prefilter {
        let key = text::digest(&spec.actions.iter().map(|action| &*action.text).join("\n"));
        let (actions, always) = Default::default();
        let mut prefilter = Prefilter { actions, shapes: Box::new([0; 64]), always, key };
        for (index, action) in spec.actions.iter().enumerate() {
            let name = text::fold(&action.text);
            let Some((_, word)) = text::words(&name).next().filter(|_| name.is_ascii()) else {
                prefilter.always.push(index);
                continue;
            };
            let (row, bit) = shape(word);
            prefilter.shapes[row] |= bit;
            prefilter.actions.entry(word.into()).or_default().push(index);
        }
        prefilter
    }

    pub fn mentioned_in(&self, tree: &Tree, file: &File) -> Mentions {
        static MENTIONS: KeyedFileSlot<u64, Mentions> = KeyedFileSlot::new();
        MENTIONS.get(tree, file, self.key, || {
            let text = tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default();
            // A component has the name of its file.
            let stem = text::fold(path::stem(file.path()));
            let mut words = Vec::new();
            // `collect` would step through the nested iterators one word at a time.
            self.search(&stem).chain(self.search(&text)).for_each(|word| words.push(word));
            words.sort_unstable_by_key(|&(actions, is_member)| (actions[0], is_member));
            words.dedup_by_key(|(actions, _)| actions[0]);
            words.push((&self.always, false));
            let mentions = words.into_iter().flat_map(|(actions, is_always_member)| {
                actions.iter().map(move |&action| Mention { action, is_always_member })
            });
            let found = mentions.sorted_unstable().collect_vec();
            Mentions(if found.is_empty() { Arc::default() } else { found.into() })
        })
    }

    /// For each word that begins a name: the actions, and whether it follows a dot.
    fn search<'s>(&'s self, text: &str) -> impl Iterator<Item = (&'s [usize], bool)> {
        let has_shape = |(_, name): &(usize, &str)| {
            let (row, bit) = shape(name);
            self.shapes[row] & bit != 0
        };
        let names =
            text::words(text).map(|(at, word)| (at, key_at(text, at, word).unwrap_or(word)));
        names.filter(has_shape).filter_map(|(start, name)| {
            Some((&**self.actions.get(&text::fold(name))?, text[..start].ends_with('.')))
        })
    }
}

/// All of a name in quotes, such as `'get-total'`, that `word` begins.
fn key_at<'t>(text: &'t str, start: usize, word: &str) -> Option<&'t str> {
    let bytes = text.as_bytes();
    let quote = *bytes.get(start.wrapping_sub(1)).filter(|it| matches!(it, b'\'' | b'"' | b'`'))?;
    bytes.get(start + word.len()).filter(|it| matches!(it, b'-' | b' '))?;
    let length = bytes[start..].iter().take(MAX_KEY_BYTES).position(|it| *it == quote)?;
    Some(&text[start..start + length])
}

/// A row and a bit, from what folding leaves as it is. It spares most words the folding.
fn shape(word: &str) -> (usize, u64) {
    let letter = |byte: Option<u8>| usize::from(byte.unwrap_or(0) % 32);
    let mut bytes = word.bytes().filter(|byte| !matches!(byte, b'_' | b'-' | b' '));
    let [first, second, last] = [bytes.next(), bytes.next(), bytes.next_back()].map(letter);
    (first + second % 2 * 32, 1 << ((last + second * 7) % 64))
}
