//! Saying in patterns what another checker says in its own way of a set of files.

mod parts;
mod regex;

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use crate::init::new_rule::{below, literal, negated};
use crate::init::{NewRule, settle};
use crate::lang::PACKAGE_PREFIX;
use crate::path;
use crate::policy::{Constraint, List, Origin, Pattern, Policy, Rule, Stance};
use crate::tree::Tree;
pub use parts::Parts;
pub use regex::{Expression, Groups, NAME_START, Regex, matcher};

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

    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|it| &*it.0)
    }

    /// Adds the `!` patterns that bear on `list`. One that goes by a file's name may do so tomorrow.
    pub fn take_from(&self, list: &mut Vec<String>) {
        let is_within = |pattern: &str, place: &str| {
            let is_plain = !pattern.contains(['*', '!', ':', '{']);
            path::is_inside(pattern, place)
                || is_plain
                    && path::upwards(pattern)
                        .any(|it| !it.is_empty() && fast_glob::glob_match(place, it))
        };
        list.retain(|it| !self.patterns().any(|place| is_within(it, place)));
        if !self.0.is_empty()
            && list.iter().any(|it| !it.starts_with('!') && !it.starts_with(PACKAGE_PREFIX))
        {
            // What `!apps/{name}` takes out differs from one importer to the next.
            let fixed = list.iter().filter(|it| !(it.starts_with('!') && it.contains(NAME_START)));
            let covers = covering(&Vec::from_iter(fixed.cloned()));
            let bears = |(pattern, files): &&(String, Vec<&str>)| {
                let name = path::name(pattern);
                pattern.starts_with("**/")
                    && name.matches(['.', '_']).count() > 1
                    && name.contains('.')
                    || files.iter().any(|it| covers(it))
            };
            list.extend(self.0.iter().filter(bears).map(|(pattern, _)| negated(pattern)));
        }
    }
}

/// Lets every importer have `places`, each a file or a folder.
pub fn allow(rule: &mut NewRule, places: &[String]) {
    if let [_, targets] = &mut rule.lists[..]
        && !places.is_empty()
    {
        let is_only = rule.constraint == Constraint::Only;
        // What names a place or a part of it goes, since it would be the more specific.
        let mark = if is_only { "!" } else { "" };
        targets.retain(|it| {
            !places
                .iter()
                .any(|place| it.strip_prefix(mark).is_some_and(|it| path::is_inside(it, place)))
        });
        let covers = covering(targets);
        let forbidden =
            places.iter().filter(|it| (covers(it) || covers(&path::join(it, "any"))) != is_only);
        targets.extend(forbidden.map(|it| if is_only { it.clone() } else { negated(it) }));
    }
}

/// Makes an exception of each pair of an importer's file and a file or package, if the rule forbids it.
pub fn except(rule: &mut NewRule, pairs: &[(&str, String)]) {
    let Some(config) = (!pairs.is_empty()).then(|| settle::parsed(rule).ok()).flatten() else {
        return;
    };
    let (policy, read) = (&config.policy, &config.policy.rules()[0]);
    for (importer, target) in pairs {
        let Some(binding) = read.binding(&policy.locate(importer)) else { continue };
        let is_forbidden = match target.strip_prefix(PACKAGE_PREFIX) {
            Some(_) => rule.lists[1].iter().any(|it| it.starts_with(PACKAGE_PREFIX)),
            None => matches!(binding.stance(&policy.locate(target)), Stance::Forbidden(_)),
        };
        if is_forbidden {
            rule.exceptions.push(format!("{} -> {}", literal(importer), literal(target)));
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

/// wyx lets a denied folder import its own files, and other checkers do not. So where an importer
/// lies in such a folder, its files are denied one by one.
pub fn deny_own_files_too(files: &[&str], from: &[String], denied: &mut Vec<String>) {
    let (is_importer, is_denied) = (covering(from), covering(denied));
    let both = Vec::from_iter(files.iter().filter(|it| is_denied(it) && is_importer(it)));
    let spelt_out = |pattern: String| {
        let covers = covering(std::slice::from_ref(&pattern));
        let is_itself = |file: &&str| fast_glob::glob_match(&pattern, file);
        if pattern == "**"
            || from.contains(&pattern)
            || !both.iter().any(|it| covers(it) && !is_itself(it))
        {
            return vec![pattern];
        }
        let inside = path::join(&pattern, "**/*");
        files.iter().any(is_itself).then_some(pattern).into_iter().chain([inside]).collect()
    };
    *denied = std::mem::take(denied).into_iter().flat_map(spelt_out).collect();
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
