//! Saying in patterns what another checker says in its own way of a set of files.

mod parts;
mod regex;

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use crate::init::new_rule::{below, literal, negated};
use crate::path;
use crate::policy::{Constraint, List, Origin, Pattern, Policy, Rule};
use crate::tree::Tree;
pub use parts::Parts;
pub use regex::{Expression, Groups, Regex, matcher};

/// The files in and below `folder` that wyx reads as the same language as `sample`.
pub fn files_like<'t>(tree: &'t Tree, folder: &str, sample: &str) -> Vec<&'t str> {
    let language = crate::lang::of(sample);
    let files = tree.dir(folder).into_iter().flat_map(|dir| dir.files_below()).map(|it| it.path());
    files.filter(|file| language.is_some_and(|it| it.reads(file))).collect()
}

/// Whether a rule with `list` as its `from` would hold for a file.
pub fn covering(list: &[String]) -> impl Fn(&str) -> bool + use<> {
    let patterns = list.iter().filter_map(|text| Pattern::parse(text, 0).ok());
    let lists = vec![List::new(patterns.collect()), List::new(Vec::new())];
    let policy = Policy::new(vec![Rule::new(Constraint::Deny, lists, Origin::default())]);
    move |file| policy.rules()[0].binding(&policy.locate(file)).is_some()
}

/// The files that a checker does not look at, each pattern with the files that it covers.
#[derive(Default)]
pub struct Spared<'t>(Vec<(String, Vec<&'t str>)>);

impl<'t> Spared<'t> {
    /// `hints` are patterns from the config. Each is taken if it fits, since it also holds for later files.
    pub fn of(files: &[&'t str], is_kept: impl Fn(&str) -> bool, hints: &[String]) -> Spared<'t> {
        let (kept, mut left): (Vec<&str>, Vec<&str>) = files.iter().partition(|it| is_kept(it));
        let mut spared = Spared::default();
        let extensions = BTreeSet::from_iter(left.iter().map(|it| path::extension(it)));
        let by_extension = extensions.iter().map(|it| format!("**/*.{it}"));
        for hint in hints.iter().cloned().chain(by_extension) {
            let covers = covering(std::slice::from_ref(&hint));
            if left.iter().any(|it| covers(it)) && !kept.iter().any(|it| covers(it)) {
                spared.0.push((hint, left.extract_if(.., |it| covers(it)).collect()));
            }
        }
        let places = outermost(&left, &kept).into_iter();
        spared.0.extend(places.map(|(place, files)| (literal(place), files)));
        spared
    }

    /// Adds the `!` patterns that bear on `list`.
    pub fn take_from(&self, list: &mut Vec<String>) {
        if !self.0.is_empty() {
            let covers = covering(list);
            let bearing = self.0.iter().filter(|(_, files)| files.iter().any(|it| covers(it)));
            list.extend(bearing.map(|(pattern, _)| negated(pattern)));
        }
    }
}

/// The largest folders, or else the files, that hold `files` and none of `others`.
pub fn outermost<'t>(files: &[&'t str], others: &[&str]) -> Vec<(&'t str, Vec<&'t str>)> {
    let others = if files.is_empty() { &[] } else { others };
    let mixed = HashSet::<&str>::from_iter(others.iter().flat_map(|it| path::upwards(it)));
    let place = |file: &&'t str| {
        let free = path::upwards(file).take_while(|it| !it.is_empty() && !mixed.contains(it));
        free.last().unwrap_or(file)
    };
    files.iter().copied().into_group_map_by(place).into_iter().sorted().collect()
}

/// wyx lets a denied folder import its own files unless `from` names it, and other checkers do not.
pub fn deny_own_files_too(files: &[&str], from: &mut Vec<String>, denied: &[String]) {
    let (is_importer, is_denied) = (covering(from), covering(denied));
    let both = Vec::from_iter(files.iter().filter(|it| is_denied(it) && is_importer(it)));
    let at = from.iter().position(|it| it.starts_with('!')).unwrap_or(from.len());
    let is_within_from = covering(&from[..at]);
    let lies_in_from = |pattern: &&String| {
        let covers = covering(std::slice::from_ref(pattern));
        let names_files = path::name(pattern).contains('.');
        !names_files
            && !pattern.contains('{')
            && both.iter().any(|it| covers(it))
            && files.iter().all(|it| !covers(it) || is_within_from(it))
    };
    let inner = Vec::from_iter(denied.iter().filter(lies_in_from).filter(|it| *it != "**"));
    from.splice(at..at, inner.into_iter().cloned());
}

/// A glob from `folder` as a pattern. `a/**/*` and `a/**` are the folder `a`.
pub fn of_glob(folder: &str, glob: &str) -> String {
    let joined = path::join(&below(folder, ""), glob);
    let folder = joined.strip_suffix("/**/*").or(joined.strip_suffix("/**"));
    match folder {
        Some(folder) if path::name(folder).contains(['*', '?', '[']) => [folder, "/"].concat(),
        Some(folder) => folder.into(),
        None if matches!(&*joined, "" | "**/*") => "**".into(),
        None => joined,
    }
}

/// Joins the patterns that differ in one name or extension: `a/b.ts` and `a/c.ts` as `a/{b,c}.ts`.
pub fn folded(patterns: Vec<String>) -> Vec<String> {
    let split = |text: &String| {
        let words = text.split_inclusive(['/', '.']).flat_map(|piece| {
            let (word, mark) = piece.split_at(piece.trim_end_matches(['/', '.']).len());
            [word.to_string(), mark.to_string()]
        });
        Vec::from_iter(words)
    };
    let mut all = Vec::from_iter(patterns.iter().unique().map(split));
    for at in (0..all.iter().map(Vec::len).max().unwrap_or(0)).step_by(2).rev() {
        let mut joined: Vec<Vec<String>> = Vec::new();
        for words in all {
            let is_choice =
                |it: &[String]| it.get(at).is_some_and(|it| !matches!(&**it, "" | "**"));
            let is_alike = |known: &&mut Vec<String>| {
                is_choice(known)
                    && is_choice(&words)
                    && known[..at] == words[..at]
                    && known[at + 1..] == words[at + 1..]
                    && known.concat().len() < MAX_FOLDED_BYTES
            };
            match joined.iter_mut().find(is_alike) {
                Some(known) => known[at] = format!("{}\0{}", known[at], words[at]),
                None => joined.push(words),
            }
        }
        for word in joined.iter_mut().filter_map(|it| it.get_mut(at)).filter(|it| it.contains('\0'))
        {
            *word = format!("{{{}}}", word.replace('\0', ","));
        }
        all = joined;
    }
    all.into_iter().map(|words| words.concat()).collect()
}

/// A folded pattern stays about as long as a line.
const MAX_FOLDED_BYTES: usize = 80;
