//! A checker's modules or projects, where a file belongs to the nearest one above it.

use std::collections::{BTreeMap, BTreeSet};

use crate::init::NewRule;
use crate::init::new_rule::{below, literal, negated};
use crate::policy::Constraint;
use crate::tree::Tree;
use crate::{lang, path};

pub struct Parts {
    /// The folder or file of each, with the part's number. A part may have several.
    places: BTreeMap<String, usize>,
    /// The folders that hold nothing but parts. Naming one also covers the part that comes tomorrow.
    holders: BTreeSet<String>,
}

impl Parts {
    pub fn new(places: impl IntoIterator<Item = (String, usize)>) -> Parts {
        Parts { places: places.into_iter().collect(), holders: BTreeSet::new() }
    }

    pub fn with_holders(mut self, tree: &Tree) -> Parts {
        let above = self.places.keys().flat_map(|it| path::upwards(it).skip(1));
        let above = BTreeSet::from_iter(above.filter(|it| !it.is_empty()));
        let is_holder = |folder: &&str| {
            let dirs = tree
                .dir(folder)
                .into_iter()
                .flat_map(|dir| dir.walk(|below| !self.places.contains_key(below.path())));
            self.owner(folder).is_none()
                && !dirs.flat_map(|dir| dir.files()).any(|it| lang::of(it.path()).is_some())
        };
        self.holders = above.into_iter().filter(is_holder).map(String::from).collect();
        self
    }

    pub fn owner(&self, path: &str) -> Option<usize> {
        path::upwards(path).find_map(|place| self.places.get(place).copied())
    }

    fn within<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (&'a String, &'a usize)> {
        let start = if folder.is_empty() { String::new() } else { [folder, "/"].concat() };
        let after = self.places.range(start.clone()..);
        after
            .take_while(move |(place, _)| place.starts_with(&start))
            .filter(move |it| it.0 != folder)
    }

    /// The chosen parts, each as a match of its own.
    pub fn each(&self, is_chosen: impl Fn(usize) -> bool) -> Vec<String> {
        let is_filled = |holder: &&String| {
            let is_child = |place: &str| path::parent(place) == *holder;
            self.within(holder).count() > 1
                && self.within(holder).all(|(place, part)| is_chosen(*part) && is_child(place))
        };
        let filled = BTreeSet::from_iter(self.holders.iter().filter(is_filled).map(String::as_str));
        let mut patterns = Vec::from_iter(filled.iter().map(|holder| below(holder, "*/")));
        for (place, part) in &self.places {
            let above = self.owner(path::parent(place)).filter(|_| !place.is_empty());
            if is_chosen(*part) && !filled.contains(path::parent(place)) {
                patterns.push(literal(place));
            } else if !is_chosen(*part) && above.is_some_and(&is_chosen) {
                patterns.push(negated(literal(place)));
            }
        }
        patterns
    }

    /// The chosen parts in few patterns, and if `has_rest` all that is in no part.
    pub fn all(&self, is_chosen: impl Fn(usize) -> bool, has_rest: bool) -> Vec<String> {
        let holders =
            self.holders.iter().map(|it| (&**it, self.within(it).all(|it| is_chosen(*it.1))));
        let places = self.places.iter().map(|(place, part)| (&**place, is_chosen(*part)));
        let states = BTreeMap::from_iter([("", has_rest)].into_iter().chain(holders).chain(places));
        let mut changes: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        for (place, is_in) in &states {
            // Each change of state on the way down is a turn, and the turns alternate between `!` and none.
            let on_the_way = path::upwards(place).filter_map(|it| states.get(it).copied());
            let states = Vec::from_iter(on_the_way.chain([false]));
            if *is_in != states[1] {
                let turns = states.windows(2).filter(|pair| pair[0] != pair[1]).count();
                changes.entry(turns).or_default().push(literal(place));
            }
        }
        let turn = |(turns, patterns): (usize, Vec<String>)| {
            let patterns =
                if patterns.len() > MAX_UNFOLDED { super::folded(patterns) } else { patterns };
            patterns.into_iter().map(move |it| if turns % 2 == 0 { negated(it) } else { it })
        };
        changes.into_iter().flat_map(turn).collect()
    }

    /// The rules by which no importer may import a forbidden part other than itself.
    ///
    /// They use `only`, since `deny` would also follow what an allowed part re-exports.
    pub fn forbidding(
        &self,
        name: &str,
        is_importer: impl Fn(usize) -> bool,
        is_forbidden: impl Fn(usize) -> bool,
    ) -> Vec<NewRule> {
        let mut rules = Vec::new();
        let importers = Vec::from_iter(self.places.iter().filter(|it| is_importer(*it.1)));
        let is_outside = |place: &str| importers.iter().any(|it| !path::is_inside(place, it.0));
        if self.places.iter().any(|(place, part)| is_forbidden(*part) && is_outside(place)) {
            let from = self.each(|part| is_importer(part) && self.places.get("") != Some(&part));
            let lists = vec![from, self.all(|part| !is_forbidden(part), true)];
            rules.push(NewRule::new(name, Constraint::Only, lists));
        }
        // `only` always allows what lies inside the importer's folder.
        for (folder, importer) in importers {
            let inner = self.within(folder).map(|it| *it.1);
            let inner = BTreeSet::from_iter(inner.filter(|it| it != importer && is_forbidden(*it)));
            if !inner.is_empty() {
                let lists = vec![
                    self.each(|it| it == *importer),
                    self.all(|it| inner.contains(&it), false),
                ];
                rules.push(NewRule::new(name, Constraint::Deny, lists));
            }
        }
        rules
    }
}

/// Up to this many stay apart, so that `dead-rule` notices when one of them is renamed.
const MAX_UNFOLDED: usize = 6;
