//! dependency-cruiser's `forbidden` and `allowed` rules.

mod runs;

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Carried;
use super::config::{self, COMPUTED, Configs, Strings};
use super::paths::{self, Expression, Groups, Spared};
use crate::init::NewRule;
use crate::init::new_rule::{literal, negated};
use crate::lang::PACKAGE_PREFIX;
use crate::policy::{Constraint, Severity};
use crate::tree::{File, Tree};
use crate::{graph, path};
use runs::Command;

const TYPE_KINDS: [&str; 3] = ["type-only", "type-import", "pre-compilation-only"];
const ANY_PACKAGE: &str = "pkg:*";
const BUILT_IN: &str = "pkg:node";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rule {
    comment: Option<String>,
    severity: Option<Level>,
    scope: Option<String>,
    from: Side,
    to: Side,
    module: Option<Value>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warn,
    Info,
    Ignore,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Side {
    path: Strings,
    path_not: Strings,
    dependency_types: Vec<String>,
    dependency_types_not: Vec<String>,
    circular: bool,
    reachable: Option<bool>,
    via_only: Value,
    via_not: Strings,
    #[serde(flatten)]
    others: Map<String, Value>,
}

pub fn read(configs: &Configs<'_>) -> Result<Vec<Carried>, String> {
    let carry = |(folder, file, command)| {
        let mut carried = Carried::new(File::path(file));
        let data = runs::extended(configs, file, 0, &mut carried)?;
        match Cruise::new(configs, folder, &data["options"], command) {
            Ok(cruise) => cruise.carry(&data, &mut carried),
            Err(cause) => {
                carried.skip("every rule", format!("the options choose the files, and {cause}"))
            }
        }
        Ok(carried)
    };
    runs::all(configs)?.into_iter().map(carry).collect()
}

/// One run of the checker.
struct Cruise<'t> {
    folder: &'t str,
    /// The patterns for all that it looks at.
    everything: Vec<String>,
    files: Vec<&'t str>,
    /// What it does not judge, and what it does not even see as a target.
    unjudged: Spared<'t>,
    unseen: Spared<'t>,
    /// The files at which it ends a chain.
    unfollowed: Spared<'t>,
    sees_packages: bool,
    sees_built_ins: bool,
    sees_types: bool,
    /// The packages that some `package.json` asks for.
    installed: Vec<String>,
}

/// The rules with that severity, or none if they are to be ignored.
fn at_level(
    level: Option<Level>,
    rules: impl FnOnce() -> Result<Vec<NewRule>, String>,
) -> Result<Vec<NewRule>, String> {
    let severity = match level {
        Some(Level::Error) => Severity::High,
        Some(Level::Warn) | None => Severity::Medium,
        Some(Level::Info) => Severity::Low,
        Some(Level::Ignore) => return Ok(Vec::new()),
    };
    Ok(rules()?.into_iter().map(|rule| NewRule { severity, ..rule }).collect())
}

/// An option that is an expression, a list of them, or a table with those under `path`.
fn expression_in(option: &Value) -> Result<Option<String>, String> {
    let is_table = option.is_object() && option[COMPUTED].is_null();
    let sources: Strings = config::shaped(if is_table { &option["path"] } else { option })?;
    Ok(joined(&sources))
}

fn joined(sources: &[String]) -> Option<String> {
    Some(sources.join("|")).filter(|it| !it.is_empty())
}

/// The checker also judges the files beyond its folders that those import.
fn reached<'t>(
    tree: &'t Tree,
    starts: &[&'t str],
    is_followed: impl Fn(&str) -> bool,
) -> HashSet<&'t str> {
    let (mut reached, mut pending) = (HashSet::new(), starts.to_vec());
    while !pending.is_empty() {
        pending.retain(|it| is_followed(it) && reached.insert(*it));
        let edges = pending
            .par_iter()
            .filter_map(|it| tree.file(it))
            .flat_map_iter(|it| graph::edges(tree, it));
        let targets = edges.filter_map(|edge| match edge.target {
            graph::Target::Project { entered, .. } => Some(entered.path()),
            _ => None,
        });
        pending = targets.collect();
    }
    reached
}

impl<'t> Cruise<'t> {
    fn new(
        configs: &Configs<'t>,
        folder: &'t str,
        options: &Value,
        command: Command,
    ) -> Result<Self, String> {
        let exclude = command.exclude.or(expression_in(&options["exclude"])?);
        let include = command.include_only.or(expression_in(&options["includeOnly"])?);
        let unfollowed = expression_in(&options["doNotFollow"])?;
        let hints = exclude.iter().chain(&unfollowed).filter_map(|it| Expression::plain(it).ok());
        let hints = Vec::from_iter(hints.flat_map(|it| it.patterns(folder)));
        let [exclude, include, unfollowed] =
            [exclude, include, unfollowed].map(|it| it.map(|it| paths::matcher(&it)));
        let (exclude, include, unfollowed) =
            (exclude.transpose()?, include.transpose()?, unfollowed.transpose()?);
        let matches = |regex: &Option<paths::Regex>, file: &str| {
            regex
                .as_ref()
                .map(|it| it.is_match(path::inside(file, folder).unwrap_or(file).as_bytes()))
        };
        let is_seen = |file: &str| {
            matches(&exclude, file) != Some(true) && matches(&include, file) != Some(false)
        };

        let mut everything =
            Vec::from_iter(command.roots.iter().map(|it| paths::of_glob(folder, it)));
        let files = paths::files_like(configs.tree, folder, "a.js");
        if !files.iter().copied().any(paths::covering(&everything)) {
            everything = vec![literal(folder)];
        }
        let is_followed = |file: &str| is_seen(file) && matches(&unfollowed, file) != Some(true);
        let is_in_roots = paths::covering(&everything);
        let (inside, outside): (Vec<&str>, Vec<&str>) =
            files.iter().partition(|it| is_in_roots(it));
        let reached = reached(configs.tree, &inside, is_followed);
        let (beyond, apart): (Vec<&str>, Vec<&str>) =
            outside.iter().partition(|it| reached.contains(*it));
        let others = [inside, apart].concat();
        everything.extend(paths::outermost(&beyond, &others).iter().map(|it| literal(it.0)));
        let is_judged = |file: &str| reached.contains(file);
        let manifests = configs
            .find(&["package.json"], |_| true)
            .into_iter()
            .filter_map(|it| configs.data(it).ok());
        let installed = manifests.flat_map(|it| {
            let tables = ["dependencies", "devDependencies", "peerDependencies"]
                .map(|key| it[key].as_object());
            Vec::from_iter(tables.into_iter().flatten().flat_map(|it| it.keys().cloned()))
        });
        Ok(Cruise {
            folder,
            unjudged: Spared::of(&files, is_judged, &hints),
            unseen: Spared::of(&files, is_seen, &hints),
            unfollowed: Spared::of(&files, is_followed, &hints),
            sees_packages: is_seen("node_modules/a/index.js"),
            sees_built_ins: is_seen("fs"),
            sees_types: command.sees_types
                || !matches!(options["tsPreCompilationDeps"], Value::Null | Value::Bool(false))
                || options["parser"] == "swc"
                || options["parser"] == "tsc",
            installed: installed.unique().collect(),
            everything,
            files,
        })
    }

    fn carry(&self, data: &Value, carried: &mut Carried) {
        if let Some(place) = data[COMPUTED].as_str() {
            carried.skip("a part of the config", config::computed_at(place));
        }
        for (value, number) in config::items(&data["forbidden"]).iter().zip(1..) {
            let name = value["name"].as_str().map_or(format!("rule {number}"), String::from);

            // A reason that a program builds is no cause to leave the rule out.
            let mut value = value.clone();
            if let Some(rule) = value.as_object_mut() {
                rule.retain(|key, it| key != "comment" || it.is_string());
            }
            let rules = config::shaped::<Rule>(&value).and_then(|rule| {
                let complete = |it| NewRule { why: rule.comment.clone(), ..it };
                at_level(rule.severity, || {
                    Ok(self.forbidden(&name, &rule)?.into_iter().map(complete).collect())
                })
            });
            carried.add(&name, rules);
        }
        if !config::items(&data["allowed"]).is_empty() {
            let rules = || self.allowed(config::shaped(&data["allowed"])?);
            let level = config::shaped(&data["allowedSeverity"]);
            carried.add("`allowed`", level.and_then(|level| at_level(level, rules)));
        }
        for rule in config::items(&data["required"]) {
            let name = rule["name"].as_str().unwrap_or("a rule under `required`");
            carried.skip(name, "wyx forbids imports and requires none");
        }
    }

    fn rule(
        &self,
        name: &str,
        constraint: Constraint,
        mut lists: Vec<Vec<String>>,
        to: &Side,
    ) -> NewRule {
        if let [from, denied] = &mut lists[..] {
            paths::deny_own_files_too(&self.files, from, denied);
            self.unseen.take_from(denied);
        }
        self.unjudged.take_from(&mut lists[0]);
        let spares_types = to.dependency_types_not.iter().any(|it| TYPE_KINDS.contains(&&**it));
        let covers_types = self.sees_types
            && !spares_types
            && to.others.get("preCompilationOnly") != Some(&false.into());
        NewRule { covers_types, covers_tests: true, ..NewRule::new(name, constraint, lists) }
    }

    fn forbidden(&self, name: &str, rule: &Rule) -> Result<Vec<NewRule>, String> {
        rule.refuse_what_is_no_path()?;
        if rule.to.circular {
            return Ok(vec![self.circular(name, rule)?]);
        }
        let referring = rule.to.path.iter().chain(&*rule.to.path_not).join("|");
        let importers = self.importers(&rule.from, &referring)?.into_iter();
        let rules = importers.map(|(groups, from)| {
            let denied = self.targets(&rule.to, &groups)?;
            if !denied.iter().any(|it| !it.starts_with('!')) {
                return Err("the options keep the checker from seeing what it forbids".into());
            }
            let new = self.rule(name, Constraint::Deny, vec![from, denied], &rule.to);
            Ok(if rule.to.reachable.is_some() { self.through_chains(new) } else { new })
        });
        rules.collect()
    }

    fn through_chains(&self, rule: NewRule) -> NewRule {
        let has_packages = rule.lists.iter().flatten().any(|it| it.starts_with(PACKAGE_PREFIX));
        let targets = ["**"].into_iter().chain(has_packages.then_some("pkg:**"));
        let cuts = self.unfollowed.patterns().cartesian_product(targets);
        let exceptions = cuts.map(|(file, target)| format!("{file} -> {target}")).collect();
        NewRule { is_indirect: true, exceptions, ..rule }
    }

    /// A list for each set of values that the groups can have to which `referring` refers.
    fn importers(
        &self,
        from: &Side,
        referring: &str,
    ) -> Result<Vec<(Groups, Vec<String>)>, String> {
        let spared = self.spared(&from.path_not, &Groups::default())?.patterns(self.folder);
        let spared = Vec::from_iter(spared.iter().map(negated));
        let Some(source) = joined(&from.path) else {
            return Ok(vec![(Groups::default(), [&self.everything[..], &spared].concat())]);
        };
        let expression = Expression::parse(&source, referring, &Groups::default())?;
        expression.verify(self.folder, &self.files)?;
        let lists = expression.by_groups().into_iter();
        Ok(lists
            .map(|(groups, it)| (groups, [it.patterns(self.folder), spared.clone()].concat()))
            .collect())
    }

    /// An expression that is to stand after `!`, and so cannot have one of its own.
    fn spared(&self, sources: &[String], groups: &Groups) -> Result<Expression, String> {
        let Some(source) = joined(sources) else { return Ok(Expression::default()) };
        let expression = Expression::parse(&source, "", groups)?;
        expression.verify(self.folder, &self.files)?;
        match expression.patterns(self.folder).iter().any(|it| it.starts_with('!')) {
            true => Err(format!("no pattern takes out the same as `{source}`")),
            false => Ok(expression),
        }
    }

    /// The files, the installed packages and Node's own modules that the expression matches.
    fn matched(&self, expression: &Expression, sources: &[String]) -> [Vec<String>; 3] {
        let is_installed = |glob: &str| {
            let is_named =
                |name: &String| path::upwards(name).any(|it| fast_glob::glob_match(glob, it));
            self.installed.iter().any(is_named)
        };
        let package = |name: &String| match name.strip_prefix('!') {
            Some(name) => format!("!{PACKAGE_PREFIX}{name}"),
            None => [PACKAGE_PREFIX, name].concat(),
        };
        let mut packages = Vec::from_iter(expression.packages(is_installed).iter().map(package));
        let regex = joined(sources).and_then(|it| paths::matcher(&it).ok());
        let is_matched = |name: &&&str| {
            regex.as_ref().is_some_and(|it| {
                it.is_match(name.as_bytes()) || it.is_match(format!("node:{name}").as_bytes())
            })
        };
        let all = nodejs_built_in_modules::BUILTINS;
        let mut built_in =
            Vec::from_iter(all.iter().filter(is_matched).map(|it| format!("{BUILT_IN}:{it}")));
        if expression.starts_with_all() {
            packages.insert(0, ANY_PACKAGE.into());
        }
        if expression.starts_with_all() || built_in.len() == all.len() {
            built_in = vec![BUILT_IN.into()];
        }
        let mut files = expression.patterns(self.folder);
        if packages.len() + built_in.len() > 0 {
            // It is about packages, so it is no loss that no file has such a name.
            files.retain(|it| {
                it.starts_with('!')
                    || self.files.iter().copied().any(paths::covering(std::slice::from_ref(it)))
            });
        }
        [files, packages, built_in]
    }

    fn targets(&self, to: &Side, groups: &Groups) -> Result<Vec<String>, String> {
        let all = || [vec![literal(self.folder)], vec![ANY_PACKAGE.into()], vec![BUILT_IN.into()]];
        let named = match joined(&to.path) {
            Some(source) => {
                let expression = Expression::parse(&source, "", groups)?;
                expression.verify(self.folder, &self.files)?;
                self.matched(&expression, &to.path)
            }
            None => all(),
        };
        let spared = self.matched(&self.spared(&to.path_not, groups)?, &to.path_not);
        let kinds = [("local", true), ("npm", self.sees_packages), ("core", self.sees_built_ins)];
        let mut list = Vec::new();
        for (((kind, is_seen), mut named), spared) in kinds.into_iter().zip(named).zip(spared) {
            let lists = |kinds: &[String]| kinds.iter().any(|it| it == kind);
            let is_wanted = (to.dependency_types.is_empty() || lists(&to.dependency_types))
                && !lists(&to.dependency_types_not);
            let spares_all = spared.iter().any(|it| it == ANY_PACKAGE || it == BUILT_IN);
            named.retain(|it| !spared.contains(it));
            if is_seen && is_wanted && !spares_all && named.iter().any(|it| !it.starts_with('!')) {
                list.extend(named.into_iter().chain(spared.iter().map(negated)));
            }
        }
        Ok(list)
    }

    fn circular(&self, name: &str, rule: &Rule) -> Result<NewRule, String> {
        let via = match &rule.to.via_only {
            table @ Value::Object(_) => config::shaped::<Side>(table)?,
            paths => Side { path: config::shaped(paths)?, ..Side::default() },
        };
        let to = &rule.to;
        let differs = |ours: &[String], theirs: &[String]| !ours.is_empty() && ours != theirs;
        if differs(&to.path, &rule.from.path)
            || differs(&to.path_not, &rule.from.path_not)
            || differs(&via.path, &rule.from.path)
            || !via.dependency_types.is_empty()
        {
            return Err("`acyclic` cannot pick out single imports of a ring".into());
        }
        let (_, list) = self.importers(&rule.from, "")?.remove(0);
        let is_node = paths::covering(&list);
        let is_judged = {
            let mut all = self.everything.clone();
            self.unjudged.take_from(&mut all);
            paths::covering(&all)
        };
        // A ring counts if one of its files is named, so the others must be passed through.
        let is_indirect =
            via.path.is_empty() && self.files.iter().any(|it| is_judged(it) && !is_node(it));
        let mut nodes = Vec::from_iter(list.into_iter().map(|pattern| {
            let covers = paths::covering(std::slice::from_ref(&pattern));
            let names_folders = self
                .files
                .iter()
                .any(|it| covers(it) && covers(&path::join(path::parent(it), "any")));
            if pattern.starts_with('!') || !names_folders {
                pattern
            } else {
                path::join(&pattern, "**")
            }
        }));
        let avoided = Vec::from_iter(to.via_not.iter().chain(&*via.path_not).cloned());
        let avoided = self.spared(&avoided, &Groups::default())?.patterns(self.folder);
        nodes.extend(avoided.iter().map(negated));
        let kinds = Side {
            dependency_types_not: [&to.dependency_types_not[..], &via.dependency_types_not]
                .concat(),
            ..to.clone()
        };
        if let Some(kind) =
            kinds.dependency_types_not.iter().find(|it| !TYPE_KINDS.contains(&it.as_str()))
        {
            return Err(format!("wyx does not tell a ring through `{kind}` from another"));
        } else if is_indirect && !avoided.is_empty() {
            return Err("`acyclic` cannot pass through some files and avoid others".into());
        }
        let remark = "A ring counts here only if it has two of these files, and not with just one.";
        let remarks = Vec::from_iter(is_indirect.then(|| remark.into()));
        let rule = NewRule { remarks, ..self.rule(name, Constraint::Acyclic, vec![nodes], &kinds) };
        Ok(if is_indirect { self.through_chains(rule) } else { rule })
    }

    /// Each file may import what some rule on it allows, and nothing else.
    fn allowed(&self, rules: Vec<Rule>) -> Result<Vec<NewRule>, String> {
        const NAME: &str = "not-in-allowed";
        for rule in &rules {
            rule.refuse_what_is_no_path()?;
            let Side { path_not, dependency_types_not, circular, reachable, .. } = &rule.to;
            if !path_not.is_empty()
                || !dependency_types_not.is_empty()
                || *circular
                || reachable.is_some()
            {
                return Err("one of its rules says what a target is not".into());
            }
        }
        let key = |rule: &&Rule| (rule.from.path.to_vec(), rule.from.path_not.to_vec());
        let mut by_importer = BTreeMap::from_iter(rules.iter().into_group_map_by(key));
        let common = by_importer.remove(&Default::default()).unwrap_or_default();
        let denied = |own: &[&Rule], groups: &Groups| {
            let mut list = self.targets(&Side::default(), groups)?;
            let mut spared = Vec::new();
            for rule in own.iter().chain(&common) {
                spared.extend(self.targets(&rule.to, groups)?);
            }
            if spared.iter().any(|it| it.starts_with('!')) {
                return Err("one of its rules says what a target is not".to_string());
            }
            let whole = Vec::from_iter(list.extract_if(.., |it| spared.contains(it)));
            let is_any_left = !list.is_empty();
            list.extend(spared.iter().filter(|it| !whole.contains(it)).map(negated));
            Ok(is_any_left.then_some(list))
        };
        let (mut lists, mut bound) = (Vec::new(), HashSet::new());
        for own in by_importer.values() {
            let referring = own.iter().flat_map(|it| it.to.path.iter()).join("|");
            for (groups, from) in self.importers(&own[0].from, &referring)? {
                let covers = paths::covering(&from);
                if !self.files.iter().filter(|it| covers(it)).all(|it| bound.insert(*it)) {
                    return Err("several of its rules hold for the same file".into());
                }
                lists.push((from, denied(own, &groups)?));
            }
        }
        let mut rest = self.everything.clone();
        let hints = Vec::from_iter(
            lists.iter().flat_map(|it| it.0.clone()).filter(|it| !it.contains(paths::NAME_START)),
        );
        Spared::of(&self.files, |file| !bound.contains(file), &hints).take_from(&mut rest);
        if self.files.iter().copied().any(paths::covering(&rest)) {
            lists.push((rest, denied(&[], &Groups::default())?));
        }
        let lists = lists.into_iter().filter_map(|(from, denied)| Some(vec![from, denied?]));
        Ok(lists.map(|lists| self.rule(NAME, Constraint::Deny, lists, &Side::default())).collect())
    }
}

impl Rule {
    fn refuse_what_is_no_path(&self) -> Result<(), String> {
        let (from, to) = (&self.from, &self.to);
        let is_harmless = |(key, value): &(&String, &Value)| {
            matches!(&***key, "preCompilationOnly" | "couldNotResolve" | "exoticallyRequired")
                && **value == false
        };
        let is_packages = |kinds: &[String]| kinds.iter().any(|it| it == "npm");
        let is_unknown = |kinds: &[String], others: &[&str]| {
            let is_known = |it: &&String| {
                matches!(&***it, "local" | "core")
                    || others.contains(&it.as_str())
                    || it.starts_with("npm") && is_packages(kinds)
            };
            kinds.iter().find(|it| !is_known(it)).cloned()
        };
        let key =
            from.others.iter().chain(&to.others).find(|it| !is_harmless(it)).map(|it| it.0.clone());
        let key = key
            .or(self.module.as_ref().map(|_| "module".into()))
            .or((to.reachable == Some(false)).then(|| "reachable: false".into()))
            .or(self.scope.as_ref().filter(|it| *it != "module").map(|it| format!("scope: {it}")))
            .or(is_unknown(&to.dependency_types, &[]))
            .or(is_unknown(&to.dependency_types_not, &TYPE_KINDS));
        key.map_or(Ok(()), |key| Err(format!("a rule of wyx has nothing like `{key}`")))
    }
}
