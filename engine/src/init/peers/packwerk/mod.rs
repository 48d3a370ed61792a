//! Packwerk's packages, with the checks of its extensions and the breaches that it has on record.

mod constants;

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value;

use super::Carried;
use super::config::{self, Configs};
use super::paths::{self, Parts, Spared};
use crate::init::NewRule;
use crate::init::new_rule::{below, literal, negated};
use crate::lang::{self, MAX_SOURCE_BYTES};
use crate::path;
use crate::policy::{self, Constraint};
use crate::tree::{File, Tree};
use constants::Constants;

const USUAL_INCLUDE: &str = "**/*.{rb,rake,erb}";
const USUAL_EXCLUDE: &str = "{bin,node_modules,script,tmp,vendor}/**/*";
const MANIFEST: &str = "package.yml";
const RECORDS: [&str; 2] = ["package_todo.yml", "deprecated_references.yml"];

/// A comment in this many first lines can make a file public.
const SIGIL_LINES: usize = 5;

pub fn read(configs: &Configs<'_>) -> Result<Vec<Carried>, String> {
    let files = configs.find(&["packwerk.yml"], |_| true).into_iter();
    files.map(|file| Ok(App::read(configs, file)?.carry(file.path()))).collect()
}

fn is_on(setting: &Value) -> bool {
    !matches!(setting, Value::Null | Value::Bool(false))
}

/// The places that code may well use, and in which Packwerk looks for no constant: what is excluded
/// of an `app` folder, and the helpers of tests.
fn unseen(excluded: &[&str], others: &[&str]) -> Vec<String> {
    let is_in_app = |file: &&str| path::parts(file).any(|it| it == "app");
    let (tests, product): (Vec<&str>, Vec<&str>) =
        others.iter().partition(|it| lang::is_in_test_folder(path::parent(it)));
    let helpers =
        tests.into_iter().filter(|it| !it.ends_with("_test.rb") && !it.ends_with("_spec.rb"));
    let files = Vec::from_iter(excluded.iter().copied().filter(is_in_app).chain(helpers));
    paths::outermost(&files, &product).iter().map(|it| literal(it.0)).collect()
}

struct Package<'t> {
    folder: &'t str,
    /// As the configs name it.
    name: &'t str,
    settings: Value,
    /// Its breaches, by the package and then the constant that is used.
    record: Value,
}

struct App<'t> {
    tree: &'t Tree,
    settings: Value,
    packages: Vec<Package<'t>>,
    parts: Parts,
    files: Vec<&'t str>,
    constants: Constants<'t>,
    /// What Packwerk does not check, and what it does not even look for a constant in.
    unchecked: Spared<'t>,
    unseen: Vec<String>,
}

impl<'t> App<'t> {
    fn read(configs: &Configs<'t>, file: &'t File) -> Result<App<'t>, String> {
        let (tree, top, settings) = (configs.tree, path::parent(file.path()), configs.data(file)?);
        let globs = |key: &str, usual: &str| {
            let listed =
                config::strings(&settings[key]).chain(settings[key].is_null().then_some(usual));
            Vec::from_iter(listed.map(|glob| path::join(top, glob)))
        };
        let (includes, excludes) =
            (globs("include", USUAL_INCLUDE), globs("exclude", USUAL_EXCLUDE));
        let matches =
            |globs: &[String], file: &str| globs.iter().any(|it| fast_glob::glob_match(it, file));
        let homes = globs("package_paths", "**");
        let homes = homes.iter().flat_map(|it| policy::expand(it).unwrap_or_default());
        let dirs = homes
            .flat_map(|glob| tree.dirs_matching(&glob))
            .filter(|it| it.file(MANIFEST).is_some());
        let mut packages = Vec::new();
        // What is in no other package is in that of the root, which needs no manifest.
        for (folder, dir) in
            BTreeMap::from_iter(dirs.chain(tree.dir(top)).map(|it| (it.path(), it)))
        {
            let data = |names: &[&str]| {
                names
                    .iter()
                    .find_map(|it| dir.file(it))
                    .map_or(Ok(Value::Null), |it| configs.data(it))
            };
            let name = path::shown(path::inside(folder, top).unwrap_or(folder));
            packages.push(Package {
                folder,
                name,
                settings: data(&[MANIFEST])?,
                record: data(&RECORDS)?,
            });
        }

        let files = paths::files_like(tree, top, "a.rb");
        let hints = excludes.iter().flat_map(|it| policy::expand(it).unwrap_or_default());
        let hints = Vec::from_iter(hints.map(|glob| paths::of_glob("", &glob)));
        let (excluded, seen): (Vec<&str>, Vec<&str>) =
            files.iter().partition(|it| matches(&excludes, it));
        Ok(App {
            parts: Parts::new(packages.iter().map(|it| it.folder.to_string()).zip(0..)),
            unchecked: Spared::of(
                &files,
                |it| matches(&includes, it) && !matches(&excludes, it),
                &hints,
            ),
            unseen: unseen(&excluded, &seen),
            constants: Constants::of(tree, seen),
            tree,
            settings,
            packages,
            files,
        })
    }

    fn carry(&self, file: &str) -> Carried {
        let (mut carried, recorded) = (Carried::new(file), self.recorded());
        // The check of layers had another name at first.
        let layers = match self.settings.get("architecture_layers") {
            Some(names) => ("architecture", "enforce_architecture", names),
            None => ("layer", "enforce_layers", &self.settings["layers"]),
        };
        for (number, package) in self.packages.iter().enumerate() {
            let shown = if package.name == "." { "the root package" } else { package.name };
            let mut add = |kind: &str, key: &str, rules: &dyn Fn(&str) -> Vec<NewRule>| {
                let name =
                    format!("{} of {shown}", key.trim_start_matches("enforce_").replace('_', " "));
                let setting = &package.settings[key];
                for mut rule in
                    Some(&name).filter(|_| is_on(setting)).into_iter().flat_map(|it| rules(it))
                {
                    self.unchecked.take_from(&mut rule.lists[0]);
                    paths::allow(&mut rule, &self.unseen);
                    rule.covers_tests = true;
                    // A strict check fails on what is recorded, too.
                    if let Some(pairs) = recorded.get(kind).filter(|_| setting != "strict") {
                        paths::except(&mut rule, pairs);
                    }
                    let is_whole =
                        rule.lists.iter().all(|list| list.iter().any(|it| !it.starts_with('!')));
                    carried.rules.extend(is_whole.then_some(rule));
                }
            };
            let lists = |key: &str, other: usize| {
                config::strings(&package.settings[key]).any(|it| it == self.packages[other].name)
            };
            let keeping_from = |name: &str, is_forbidden: &dyn Fn(usize) -> bool| {
                self.parts.forbidding(
                    name,
                    |it| it == number,
                    |it| it != number && is_forbidden(it),
                )
            };
            add("dependency", "enforce_dependencies", &|name| {
                keeping_from(name, &|it| {
                    !lists("dependencies", it) && !lists("ignored_dependencies", it)
                })
            });
            add(layers.0, layers.1, &|name| {
                let level = |it: usize| self.packages[it].level(layers.2);
                keeping_from(name, &|it| level(it).zip(level(number)).is_some_and(|(a, b)| a < b))
            });
            let whole = || self.parts.all(|it| it == number, false);
            add("privacy", "enforce_privacy", &|name| {
                self.hiding(name, number, self.private(number), |_| true)
            });
            add("visibility", "enforce_visibility", &|name| {
                self.hiding(name, number, whole(), |it| !lists("visible_to", it))
            });
            add("folder_privacy", "enforce_folder_privacy", &|name| {
                let is_near = |other: &str| {
                    other == "."
                        || path::parent(other) == path::parent(package.name)
                        || package.name.starts_with(other)
                };
                self.hiding(name, number, whole(), |it| !is_near(self.packages[it].name))
            });
            if !package.settings["enforcement_globs_ignore"].is_null() {
                carried.skip(
                    format!("`enforcement_globs_ignore` of {shown}"),
                    "`init` does not read that option",
                );
            }
        }
        carried
    }

    /// The rule that keeps `files` of one package from the others that `is_kept_out`.
    fn hiding(
        &self,
        name: &str,
        owner: usize,
        files: Vec<String>,
        is_kept_out: impl Fn(usize) -> bool,
    ) -> Vec<NewRule> {
        let from = self.parts.all(|it| it != owner && is_kept_out(it), false);
        vec![NewRule::new(name, Constraint::Deny, vec![from, files])]
    }

    fn private(&self, number: usize) -> Vec<String> {
        let Package { folder, settings, .. } = &self.packages[number];
        let public = path::join("", settings["public_path"].as_str().unwrap_or("app/public"));
        let public_folder = path::join(folder, &public);
        let ignored = config::strings(&settings["ignored_private_constants"]);
        let ignored = Vec::from_iter(ignored.flat_map(|it| self.constants.files(it)).copied());
        let own = self.files.iter().copied().filter(|it| self.parts.owner(it) == Some(number));
        let (opened, closed): (Vec<&str>, Vec<&str>) = own
            .filter(|it| !path::is_inside(it, &public_folder))
            .partition(|it| ignored.contains(it) || self.has_sigil(it));

        // The older form has the list in the place of `true`.
        let lists =
            ["private_constants", "enforce_privacy"].map(|key| config::strings(&settings[key]));
        let named = Vec::from_iter(lists.into_iter().flatten().filter(|it| *it != "strict"));
        if !named.is_empty() {
            let files = named.iter().flat_map(|it| self.constants.files_within(it));
            return files.filter(|it| closed.contains(it)).sorted().map(literal).collect();
        }
        let mut private = self.parts.all(|it| it == number, false);
        private.push(negated(match self.tree.dir(&public_folder) {
            Some(_) => literal(&public_folder),
            // The manifest keeps the pattern alive until the folder is made.
            None => below(folder, &format!("{{{},{MANIFEST}}}", literal(&public))),
        }));
        private.extend(opened.into_iter().map(|it| negated(literal(it))));
        private
    }

    fn has_sigil(&self, file: &str) -> bool {
        let text = self.tree.read_path(file, MAX_SOURCE_BYTES).unwrap_or_default();
        let mut comments = text.lines().take(SIGIL_LINES).filter_map(|it| it.split_once('#'));
        comments.any(|it| {
            it.1.split_once("pack_public:").is_some_and(|it| it.1.trim_start().starts_with("true"))
        })
    }

    /// For each kind of breach, the importers that are on record, each with the file that it uses.
    fn recorded(&self) -> BTreeMap<&str, Vec<(&'t str, String)>> {
        let top = self.packages.first().map_or("", |it| it.folder);
        let mut recorded: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        let by_package = self.packages.iter().filter_map(|it| it.record.as_object()).flatten();
        for (constant, entry) in by_package.filter_map(|it| it.1.as_object()).flatten() {
            let importers = config::strings(&entry["files"])
                .filter_map(|it| self.tree.file(&path::join(top, it)));
            for (importer, target) in importers.cartesian_product(self.constants.files(constant)) {
                for kind in config::strings(&entry["violations"]) {
                    recorded.entry(kind).or_default().push((importer.path(), target.to_string()));
                }
            }
        }
        recorded
    }
}

impl Package<'_> {
    /// The position of its layer from the top. A first folder with a layer's name puts it there.
    fn level(&self, layers: &Value) -> Option<usize> {
        let name = self.settings["layer"].as_str().or(path::parts(self.name).next())?;
        config::strings(layers).position(|it| it == name)
    }
}
