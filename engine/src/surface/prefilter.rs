//! Which of a spec's actions a file could define, at a fraction of the cost of parsing it.
//!
//! A file that could is still parsed, since a string or a comment must not change a finding.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::lang::MAX_SOURCE_BYTES;
use crate::spec::Spec;
use crate::text::stops::{ascii_words, for_each_run};
use crate::tree::{File, KeyedFileSlot, Tree};
use crate::{path, text};

/// The longest name in quotes that is looked for.
const MAX_KEY_BYTES: usize = 128;

/// A declaration's name stands no further from the start of its line.
const MAX_LEAD_BYTES: usize = 96;

#[rustfmt::skip]
const DECLARING_WORDS: [&str; 13] = [
    "async", "class", "const", "def", "export", "fn", "func", "function", "private",
    "protected", "pub", "public", "static",
];

const ROWS: usize = 1024;

pub struct Prefilter {
    /// By the first word of each folded name: `foo` for `$foo`.
    actions: FxHashMap<String, Vec<usize>>,
    /// Has the bit of each of those words' [`shape`].
    shapes: Box<[u64; ROWS]>,
    /// Those that a search for words cannot rule out.
    always: Vec<usize>,
    key: u64,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    /// Its place among the spec's actions.
    pub action: usize,
    /// A line looks as if it declared the name. Only the parser can tell.
    pub seems_declared: bool,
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
        let mut prefilter = Prefilter { actions, shapes: Box::new([0; ROWS]), always, key };
        for (index, action) in spec.actions.iter().enumerate() {
            let name = text::fold(&action.text);
            let Some((_, word)) = text::words(&name).next().filter(|_| name.is_ascii()) else {
                prefilter.always.push(index);
                continue;
            };
            let (row, bit) = shape(word.as_bytes());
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
            let mut words = FxHashMap::default();
            for text in [&stem, &text] {
                self.search(text, |actions, name| {
                    let (_, is_declared) = words.entry(actions[0]).or_insert((actions, false));
                    *is_declared = *is_declared || seems_declared(text, name);
                });
            }
            let words = words.into_values().chain([(&*self.always, false)]);
            let mentions = words.flat_map(|(actions, seems_declared)| {
                actions.iter().map(move |&action| Mention { action, seems_declared })
            });
            let found = mentions.sorted_unstable().collect_vec();
            Mentions(if found.is_empty() { Arc::default() } else { found.into() })
        })
    }

    /// Visits each word that begins a name, with the actions.
    fn search<'s>(&'s self, text: &str, mut visit: impl FnMut(&'s [usize], Range<usize>)) {
        let bytes = text.as_bytes();
        for_each_run(bytes, 0..bytes.len(), ascii_words, |word| {
            let name = key_at(bytes, &word).unwrap_or(word);
            let (row, bit) = shape(&bytes[name.clone()]);
            if self.shapes[row] & bit != 0
                && let Some(actions) = self.actions.get(&text::fold(&text[name.clone()]))
            {
                visit(actions, name);
            }
        });
    }
}

/// All of a name in quotes, such as `'get-total'`, that `word` begins.
#[inline(always)]
fn key_at(text: &[u8], word: &Range<usize>) -> Option<Range<usize>> {
    let quote = text.get(word.start.wrapping_sub(1)).filter(|it| b"'\"`".contains(it))?;
    text.get(word.end).filter(|it| matches!(it, b'-' | b' '))?;
    let length = text[word.start..].iter().take(MAX_KEY_BYTES).position(|it| it == quote)?;
    Some(word.start..word.start + length)
}

/// A row and a bit, from what folding leaves as it is. It spares most words the folding.
#[inline(always)]
fn shape(word: &[u8]) -> (usize, u64) {
    let letter = |byte: Option<&u8>| byte.map_or(0, |byte| usize::from(byte % 32));
    let mut bytes = word.iter().filter(|byte| !matches!(byte, b'_' | b'-' | b' '));
    let (first, last) = (letter(bytes.next()), letter(bytes.next_back()));
    let (second, last_but_one) = (letter(bytes.next()), letter(bytes.next_back()));
    (first * 32 + second, 1 << ((last + last_but_one * 7) % 64))
}

fn seems_declared(text: &str, name: Range<usize>) -> bool {
    let near =
        &text[text.ceil_char_boundary(name.start.saturating_sub(MAX_LEAD_BYTES))..name.start];
    let lead = near.rsplit('\n').next().unwrap_or_default().trim_start();
    match text::words(lead).next() {
        Some((0, first)) => DECLARING_WORDS.contains(&first) && !lead.contains(['=', '.']),
        // A method of JavaScript has no keyword, and neither has a variable of Python.
        _ => lead.is_empty() && text[name.end..].trim_start_matches(' ').starts_with(['(', '=']),
    }
}
