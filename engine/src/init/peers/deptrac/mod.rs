//! Deptrac's layers and its ruleset.

mod classes;
mod collector;
mod settings;

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::Carried;
use super::config::{self, Configs};
use super::paths::{self, Parts};
use crate::init::NewRule;
use crate::lang::{self, PACKAGE_PREFIX};
use crate::policy::Constraint;
use crate::tree::Tree;
use crate::{path, text};
use classes::{Class, Classes};
use collector::Collector;
use settings::Settings;

pub fn read(configs: &Configs<'_>) -> Result<Vec<Carried>, String> {
    let carry = |(settings, mut carried): (Settings, Carried)| {
        match Classes::of(configs.tree, &settings) {
            Ok(classes) => {
                Layers::of(&settings, classes, &mut carried).carry(configs.tree, &mut carried)
            }
            Err(cause) => carried
                .skip("every layer", format!("`exclude_files` chooses the files, and {cause}")),
        }
        carried
    };
    Ok(settings::all(configs)?.into_iter().map(carry).collect())
}

struct Layer<'s> {
    name: &'s str,
    /// Each with whether other layers may use what it takes.
    collectors: Vec<(Collector, bool)>,
    /// What covers its files, also tomorrow's.
    patterns: Option<Vec<String>>,
}

/// The number of each layer that a class is in, and whether it is public there.
type Standing = Vec<(usize, bool)>;

struct Layers<'s, 't> {
    settings: &'s Settings,
    layers: Vec<Layer<'s>>,
    classes: Classes<'t>,
    /// By the path of a file or folder.
    own: BTreeMap<&'t str, Standing>,
    /// By the name of a class or namespace, with slashes.
    outside: BTreeMap<String, Standing>,
}

impl<'s, 't> Layers<'s, 't> {
    fn of(settings: &'s Settings, classes: Classes<'t>, carried: &mut Carried) -> Self {
        let mut layers = Vec::new();
        for (name, written) in settings.layers() {
            let (collectors, causes): (Vec<_>, Vec<String>) = written
                .iter()
                .map(|it| Ok((Collector::of(it, settings, 0)?, it["private"] != true)))
                .partition_result();
            let part = if collectors.is_empty() { "" } else { "a part of " };
            causes.iter().unique().for_each(|it| carried.skip(format!("{part}layer {name}"), it));
            let patterns: Option<Vec<_>> =
                collectors.iter().map(|it| it.0.patterns(&classes, settings)).collect();
            layers.push(Layer { name, collectors, patterns: patterns.map(|it| it.concat()) });
        }
        let standing = |class: &Class| {
            let in_layer = |(number, layer): (usize, &Layer<'_>)| {
                let holding = layer.collectors.iter().filter(|it| it.0.holds(class));
                Some((number, holding.map(|it| it.1).max()? && !class.is_internal))
            };
            Vec::from_iter(layers.iter().enumerate().filter_map(in_layer))
        };
        let named =
            layers.iter().flat_map(|it| &it.collectors).flat_map(|it| it.0.outside_names(&classes));
        let outside = Classes::outside(named.chain(classes.imported.iter().cloned()));
        Layers {
            own: classes.by_place.iter().map(|(place, it)| (*place, standing(it))).collect(),
            outside: outside.into_iter().map(|(name, it)| (name, standing(&it))).collect(),
            settings,
            layers,
            classes,
        }
    }

    fn carry(&self, tree: &Tree, carried: &mut Carried) {
        let mut read = self.classes.files.iter().filter(|it| self.is_read(it));
        let covers_tests = read.any(|it| lang::is_test_in(tree, it));
        let skipped = self.skipped_violations();
        for (number, layer) in
            self.layers.iter().enumerate().filter(|it| !it.1.collectors.is_empty())
        {
            let is_member = |standing: &Standing| standing.iter().any(|it| it.0 == number);
            let mut from = layer.patterns.clone().unwrap_or_default();
            self.classes.unread.take_from(&mut from);
            if layer.patterns.is_none() {
                from = self.places(|place, it| is_member(it) && self.is_read(place));
                let named = from.iter().filter(|it| !it.starts_with('!'));
                if named.clone().count() > layer.collectors.len()
                    || named.clone().any(|it| it.ends_with(".php"))
                {
                    let cause = "no pattern says which it takes, so the rules name those of today";
                    carried.skip(format!("new classes of layer {}", layer.name), cause);
                }
            }
            if !self.own.values().chain(self.outside.values()).any(is_member) {
                carried.skip(format!("layer {}", layer.name), "it has no class today");
            } else if !from.is_empty() {
                for mut rule in self.rules(number, &from) {
                    rule.covers_tests = covers_tests;
                    paths::except(&mut rule, &skipped);
                    carried.rules.push(rule);
                }
            }
        }
        if !carried.rules.is_empty() {
            let cause = "wyx counts only what a file's own code names";
            carried.skip("Deptrac's checks of docblocks and of what a class inherits", cause);
        }
    }

    fn is_read(&self, place: &str) -> bool {
        self.classes.by_place[place].file.is_some()
    }

    /// Patterns for the chosen files, in which a folder stands for the classes that could be added.
    fn places(&self, is_chosen: impl Fn(&str, &Standing) -> bool) -> Vec<String> {
        let chosen = Vec::from_iter(self.own.iter().map(|(place, it)| is_chosen(place, it)));
        Parts::new(self.own.keys().map(|it| it.to_string()).zip(0..)).all(|it| chosen[it], false)
    }

    fn rules(&self, number: usize, from: &[String]) -> Vec<NewRule> {
        let name = self.layers[number].name;
        let allowed = self.settings.allowed(name);
        let is_allowed = |layer: usize| allowed.contains(self.layers[layer].name);
        // A class that is also in another layer is judged in both, even in the importer's own.
        let is_forbidden = |standing: &Standing| {
            standing.iter().any(|it| it.0 != number)
                && standing
                    .iter()
                    .any(|&(it, is_public)| !is_allowed(it) || it != number && !is_public)
        };
        let others = (0..self.layers.len()).filter(|it| *it != number && !is_allowed(*it));
        let mut worded =
            Vec::from_iter(others.flat_map(|it| self.layers[it].patterns.clone()).flatten());
        self.classes.unread.take_from(&mut worded);
        let covers = paths::covering(&worded);
        let is_covered = |place: &str| match self.classes.files.binary_search(&place) {
            Ok(_) => covers(place),
            Err(_) => covers(&path::join(place, "X.php")),
        };
        let mut lists =
            vec![worded.clone(), self.places(|place, it| is_forbidden(it) && !is_covered(place))];
        // A `!` would take from the other list too.
        if !lists.iter().flatten().any(|it| it.starts_with('!')) {
            lists = vec![lists.concat()];
        }
        let banned = Vec::from_iter(self.outside.values().map(is_forbidden));
        let packages =
            Parts::new(self.outside.keys().cloned().zip(0..)).all(|it| banned[it], false);
        lists[0].extend(packages.iter().map(|it| match it.strip_prefix('!') {
            Some(name) => ["!", PACKAGE_PREFIX, name].concat(),
            None => [PACKAGE_PREFIX, it].concat(),
        }));

        let why = match text::list(allowed.iter().filter(|it| **it != name), 12) {
            none if none.is_empty() => format!("{name} depends on no other layer."),
            allowed => format!("Of the other layers, {name} may use {allowed}."),
        };
        let rule = |mut denied: Vec<String>| {
            paths::deny_own_files_too(&self.classes.files, from, &mut denied);
            let rule = NewRule::new(
                format!("layer {name}"),
                Constraint::Deny,
                vec![from.to_vec(), denied],
            );
            NewRule { why: Some(why.clone()), ..rule }
        };
        lists.into_iter().filter(|it| !it.is_empty()).map(rule).collect()
    }

    /// Each importer's file, with the file or the outside class that it is excused for.
    fn skipped_violations(&self) -> Vec<(&'t str, String)> {
        let files = self.classes.files.iter().map(|it| (&*self.classes.by_place[it].name, *it));
        let files = HashMap::<&str, &str>::from_iter(files);
        let mut pairs = Vec::new();
        for (importer, targets) in self.settings.skip_violations.as_object().into_iter().flatten() {
            let target = |name: &str| match files.get(name) {
                Some(file) => file.to_string(),
                None => [PACKAGE_PREFIX, &name.replace('\\', "/")].concat(),
            };
            let importer = files.get(&**importer).copied();
            pairs.extend(
                importer
                    .into_iter()
                    .cartesian_product(Vec::from_iter(config::strings(targets).map(target))),
            );
        }
        pairs
    }
}
