//! All owned strings of a project, and the one pass that finds them in a text.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use itertools::Itertools;

use super::aliases;
use super::pattern::{Pattern, Spelling, is_whole_word};
use crate::path;
use crate::project::Project;
use crate::spec::{Kind, Spec};
use crate::tree::{LastSlot, SpecsSlot, digest_of};

pub struct Strings {
    owned: Vec<Owned>,
    /// It finds the anchors in any case. A string's anchor is the word that the fewest others share.
    searcher: AhoCorasick,
    /// For each anchor, the index of each string that has it, and of the word in that string.
    anchored: Vec<Vec<(usize, usize)>>,
    pub digest: u64,
}

pub struct Owned {
    pub pattern: Pattern,
    /// The paths of the specs that list it.
    owners: Vec<String>,
}

pub struct Hit<'a> {
    pub owned: &'a Owned,
    pub bytes: Range<usize>,
    pub spelling: Spelling,
}

impl Owned {
    pub fn is_own_to(&self, user: &Spec) -> bool {
        self.owners.iter().any(|owner| path::is_inside(&user.path, path::parent(owner)))
    }

    pub fn owner_nearest_to(&self, file: &str) -> &str {
        let distance = |owner: &&String| {
            (Reverse(path::shared_depth(owner, file)), path::parts(owner).count())
        };
        self.owners.iter().min_by_key(distance).map_or("", String::as_str)
    }
}

impl Strings {
    pub fn of(project: &Project) -> Option<&Strings> {
        static STRINGS: SpecsSlot<Option<Arc<Strings>>> = SpecsSlot::new();
        // Most edits to a spec leave the strings as they are, and a searcher is slow to build.
        static LATEST: LastSlot<u64, Option<Arc<Strings>>> = LastSlot::new();
        let collect = || {
            let concepts = project.catalog().of_kind(Kind::Concept);
            let listed: Vec<(&String, &String)> = concepts
                .flat_map(|spec| spec.owns.iter().map(|owned| (&owned.text, &spec.path)))
                .collect();
            let digest = digest_of(&listed);
            LATEST.get(&project.tree, digest, || Strings::new(&listed, digest).map(Arc::new))
        };
        STRINGS.get(&project.tree, collect).as_deref()
    }

    fn new(listed: &[(&String, &String)], digest: u64) -> Option<Strings> {
        let mut owners: BTreeMap<&String, Vec<String>> = BTreeMap::new();
        for &(string, spec) in listed {
            owners.entry(string).or_default().push(spec.clone());
        }
        owners.first_key_value()?;
        let owned: Vec<Owned> = (owners.into_iter())
            .map(|(string, owners)| Owned { pattern: Pattern::new(string.clone()), owners })
            .collect();
        let counts = owned.iter().flat_map(|it| it.pattern.words()).counts();
        let mut anchors: BTreeMap<String, Vec<(usize, usize)>> = BTreeMap::new();
        for (index, Owned { pattern, .. }) in owned.iter().enumerate() {
            let words = pattern.words().enumerate().skip(usize::from(pattern.may_be_split()));
            let (at, word) = words.min_by_key(|(_, word)| (counts[word], Reverse(word.len())))?;
            anchors.entry(word.to_ascii_lowercase()).or_default().push((index, at));
        }
        let searcher =
            AhoCorasick::builder().ascii_case_insensitive(true).build(anchors.keys()).ok()?;
        Some(Strings { owned, searcher, anchored: anchors.into_values().collect(), digest })
    }

    /// Every match, in no order. They may overlap.
    pub fn find(&self, text: &str) -> Vec<Hit<'_>> {
        let (mut hits, mut aliases) = (Vec::new(), HashMap::new());
        let anchors = self.searcher.find_overlapping_iter(text);
        for anchor in anchors.filter(|anchor| is_whole_word(text, anchor.range())) {
            for &(index, word) in &self.anchored[anchor.pattern()] {
                let owned = &self.owned[index];
                let pattern = &owned.pattern;
                let mut split = || {
                    let Some(object) = pattern.object() else {
                        let bytes = pattern.match_with_schema(text, anchor.range())?;
                        return Some((bytes, Spelling::EquivalentInSql));
                    };
                    let (name, bytes) = aliases::object_of(text, anchor.range())?;
                    let others = aliases.entry(object).or_insert_with(|| aliases::of(text, object));
                    let is_it = pattern.string.ends_with(&text[anchor.range()])
                        && (name == object || others.contains(name));
                    is_it.then_some((bytes, Spelling::Equivalent))
                };
                let found = pattern.match_around(text, word, anchor.range());
                let found = if found.is_none() && pattern.may_be_split() { split() } else { found };
                hits.extend(found.map(|(bytes, spelling)| Hit { owned, bytes, spelling }));
            }
        }
        hits
    }
}
