//! tach's modules, layers and interfaces.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::Carried;
use super::config::{self, Configs};
use super::paths::{self, Parts, Regex, Spared};
use crate::init::NewRule;
use crate::init::new_rule::{below, literal, negated};
use crate::lang::{self, PACKAGE_PREFIX};
use crate::policy::{Constraint, Severity};
use crate::tree::{File, Tree};
use crate::{path, text};

const ROOT: &str = "<root>";
const DOMAIN_FILE: &str = "tach.domain.toml";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    modules: Vec<Module>,
    interfaces: Vec<Interface>,
    layers: Vec<Named>,
    exclude: Vec<String>,
    source_roots: Vec<String>,
    root_module: Option<String>,
    ignore_type_checking_imports: Option<bool>,
    layers_explicit_depends_on: bool,
    exact: bool,
    include_string_imports: bool,
    use_regex_matching: bool,
    rules: Value,
    external: Value,
    /// In a domain's file, the module of its folder.
    root: Option<Module>,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default)]
struct Module {
    path: String,
    paths: Vec<String>,
    depends_on: Option<Vec<Named>>,
    cannot_depend_on: Vec<Named>,
    depends_on_external: Option<Vec<String>>,
    cannot_depend_on_external: Vec<String>,
    layer: Option<String>,
    utility: bool,
    unchecked: bool,
    strict: bool,
}

/// A dependency that may be deprecated, or a layer that may be closed.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a name, or a table with a `path` or a `name`")]
enum Named {
    Plain(String),
    Table {
        #[serde(alias = "path")]
        name: String,
        #[serde(default, rename = "deprecated", alias = "closed")]
        is_marked: bool,
    },
}

impl Named {
    fn name(&self) -> &str {
        let (Named::Plain(name) | Named::Table { name, .. }) = self;
        name
    }

    fn is_marked(&self) -> bool {
        matches!(self, Named::Table { is_marked: true, .. })
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Interface {
    expose: Vec<String>,
    from: Option<Vec<String>>,
    visibility: Option<Vec<String>>,
    exclusive: bool,
    data_types: Option<String>,
}

#[derive(PartialEq)]
enum Verdict {
    Allowed,
    Deprecated,
    Forbidden,
}

pub fn read(configs: &Configs<'_>) -> Result<Vec<Carried>, String> {
    let is_config = |file: &File| file.name() == "tach.toml" || configs.mentions(file, "tool.tach");
    let mut all = Vec::new();
    for file in configs.find(&["tach.toml", "pyproject.toml"], is_config) {
        let data = configs.data(file)?;
        let table = if file.name() == "tach.toml" { Some(&data) } else { data["tool"].get("tach") };
        if let Some(table) = table {
            let config = config::shaped_file(file, table)?;
            all.push(
                Workspace::new(configs, path::parent(file.path()), config)?.carry(file.path()),
            );
        }
    }
    Ok(all)
}

struct Workspace<'t> {
    tree: &'t Tree,
    config: Config,
    /// Each has its one name in `path`.
    modules: Vec<Module>,
    parts: Parts,
    /// The files of the source roots, each with its dotted name.
    files: BTreeMap<&'t str, String>,
    spared: Spared<'t>,
    /// An import of a file is not judged if `exclude` matches that file itself, and not only its folder.
    unseen: Vec<String>,
}

/// Whether a dotted name fits a module's path, which may have wildcards.
fn is_named(glob: &str, name: &str) -> bool {
    let [glob, name] = [glob, name].map(|it| it.replace('.', "/"));
    fast_glob::glob_match(&glob, &name)
        || glob.strip_suffix("/**").is_some_and(|it| fast_glob::glob_match(it, &name))
}

fn dotted(inside_root: &str) -> String {
    let stem = inside_root.trim_end_matches(".pyi").trim_end_matches(".py");
    stem.strip_suffix("/__init__").unwrap_or(stem).replace('/', ".")
}

impl<'t> Workspace<'t> {
    fn new(configs: &Configs<'t>, folder: &str, mut config: Config) -> Result<Self, String> {
        let tree = configs.tree;
        if config.source_roots.is_empty() {
            config.source_roots.push(".".into());
        }
        let roots =
            config.source_roots.iter().flat_map(|it| tree.dirs_matching(&path::join(folder, it)));
        let roots = Vec::from_iter(roots.map(|dir| dir.path()).sorted().dedup());
        let name_of =
            |place: &str| roots.iter().rev().find_map(|root| path::inside(place, root)).map(dotted);
        for file in configs.find(&[DOMAIN_FILE], |file| name_of(file.path()).is_some()) {
            let domain = name_of(path::parent(file.path())).unwrap_or_default();
            config.add_domain(&domain, config::shaped_file(file, &configs.data(file)?)?);
        }

        // As in `.gitignore`, a name without a slash matches at any depth.
        let excludes = config.exclude.iter().map(|it| match it.trim_end_matches('/') {
            glob if glob.contains('/') => below(folder, glob),
            name => below(folder, &["**/", name].concat()),
        });
        let excludes = Vec::from_iter(excludes);
        let is_excluded = paths::covering(&excludes);
        let all = Vec::from_iter(
            roots.iter().flat_map(|it| paths::files_like(tree, it, "a.py")).unique(),
        );
        let spared = Spared::of(&all, |file| !is_excluded(file), &excludes);

        let is_unseen = |file: &&str| {
            // These are the stubs of outside packages.
            if path::is_inside(file, &path::join(folder, "typings")) && file.ends_with(".pyi") {
                return true;
            }
            config.exclude.iter().any(|glob| fast_glob::glob_match(below(folder, glob), file))
        };
        let (unseen, seen): (Vec<&str>, Vec<&str>) = all.iter().copied().partition(is_unseen);
        let unseen = paths::outermost(&unseen, &seen).iter().map(|it| literal(it.0)).collect();
        let files =
            BTreeMap::from_iter(all.iter().filter_map(|file| Some((*file, name_of(file)?))));

        let mut places: BTreeMap<String, Vec<&str>> = BTreeMap::new();
        let own = files.keys().flat_map(|file| path::upwards(file)).unique();
        for place in own.filter(|it| path::stem(it) != "__init__") {
            if let Some(name) = name_of(place) {
                places
                    .entry(if name.is_empty() { ROOT.into() } else { name })
                    .or_default()
                    .push(place);
            }
        }
        let mut modules = BTreeMap::new();
        if config.root_module.as_deref().is_some_and(|it| it != "ignore") {
            // Unless the config lists it, it may use no module.
            let root = Module { depends_on: Some(Vec::new()), ..Module::default() };
            modules.insert(ROOT.to_string(), root);
        }
        for module in &config.modules {
            for glob in module.paths.iter().chain([&module.path]) {
                let is_ignored_root = |name: &str| name == ROOT && !modules.contains_key(ROOT);
                let fits = |name: &&String| {
                    *name == glob
                        || *name != ROOT
                            && glob.contains('*')
                            && is_named(glob, name)
                            && !places[*name].iter().all(|it| is_excluded(it))
                };
                let names =
                    Vec::from_iter(places.keys().filter(fits).filter(|it| !is_ignored_root(it)));
                modules.extend(names.into_iter().map(|name| (name.clone(), module.clone())));
            }
        }
        let modules = Vec::from_iter(modules.into_iter().map(|(path, it)| Module { path, ..it }));
        let numbered = modules.iter().enumerate().flat_map(|(number, module)| {
            places.get(&module.path).into_iter().flatten().map(move |it| (it.to_string(), number))
        });
        Ok(Workspace { tree, parts: Parts::new(numbered), config, modules, files, spared, unseen })
    }

    fn carry(&self, file: &str) -> Carried {
        let mut carried = Carried::new(file);
        for (number, module) in self.modules.iter().enumerate().filter(|it| !it.1.unchecked) {
            carried.rules.extend(self.dependencies(number, module));
            carried.rules.extend(self.externals(number, module));
        }
        for (number, module) in self.modules.iter().enumerate() {
            let name = format!("interface of {}", module.path);
            let rules = self.interfaces(&name, number, &mut carried);
            carried.add(&name, rules);
        }
        for rule in &mut carried.rules {
            self.spared.take_from(&mut rule.lists[0]);
            paths::allow(rule, &self.unseen);

            rule.covers_types = self.config.ignore_type_checking_imports == Some(false);
            rule.covers_tests = true;
            rule.silencer = Some(is_ignored);
        }
        // A module that is excluded as a whole is still one that others may not use.
        carried.rules.retain(|rule| {
            rule.lists.iter().all(|list| list.iter().any(|it| !it.starts_with('!')))
        });
        for module in &self.config.modules {
            let names = if module.paths.is_empty() {
                std::slice::from_ref(&module.path)
            } else {
                &module.paths
            };
            let is_found =
                |name: &str| name == ROOT || self.modules.iter().any(|it| is_named(name, &it.path));
            for name in names.iter().filter(|name| !is_found(name)) {
                carried.skip(format!("the module `{name}`"), "no source root has it today");
            }
        }
        self.list_options(&mut carried);
        carried
    }

    fn list_options(&self, carried: &mut Carried) {
        let (config, local) = (&self.config, self.config.rules["local_imports"].as_str());
        let options = [
            (config.exact, "exact", "wyx does not ask that every allowed module be used"),
            (
                config.include_string_imports,
                "include_string_imports",
                "wyx takes a string for an import only in a call that imports",
            ),
            (config.use_regex_matching, "use_regex_matching", "`exclude` was read as globs"),
            (
                local.is_some_and(|it| it != "error"),
                "local_imports",
                "wyx judges an import in a function like any other",
            ),
            (
                config.root_module.as_deref() == Some("forbid"),
                "root_module",
                "wyx does not ask that every file be in a module",
            ),
            (
                config.modules.iter().any(|it| it.strict),
                "strict",
                "a rule cannot limit imports to the names in `__all__`",
            ),
            (
                config.interfaces.iter().any(|it| it.data_types.as_deref() == Some("primitive")),
                "data_types",
                "wyx does not check types",
            ),
        ];
        for (_, option, cause) in options.into_iter().filter(|it| it.0) {
            carried.skip(format!("`{option}`"), cause);
        }
    }

    fn verdict(&self, from: &Module, to: &Module) -> Verdict {
        let layers = &self.config.layers;
        let layer =
            |it: &Module| layers.iter().position(|layer| Some(layer.name()) == it.layer.as_deref());
        match layer(from).zip(layer(to)) {
            Some((ours, theirs)) if ours > theirs => return Verdict::Forbidden,
            Some((ours, theirs)) if ours < theirs => {
                if layers[ours + 1..theirs].iter().any(Named::is_marked) {
                    return Verdict::Forbidden;
                } else if !self.config.layers_explicit_depends_on || to.utility {
                    return Verdict::Allowed;
                }
            }
            _ => {}
        }
        let is_it = |dependency: &&Named| is_named(dependency.name(), &to.path);
        if from.cannot_depend_on.iter().any(|it| is_it(&it)) {
            return Verdict::Forbidden;
        }
        match from.depends_on.as_ref().filter(|_| !to.utility).map(|all| all.iter().find(is_it)) {
            Some(None) => Verdict::Forbidden,
            Some(Some(dependency)) if dependency.is_marked() => Verdict::Deprecated,
            _ => Verdict::Allowed,
        }
    }

    fn dependencies(&self, number: usize, module: &Module) -> Vec<NewRule> {
        let verdicts = Vec::from_iter(self.modules.iter().map(|to| self.verdict(module, to)));
        let with = |name: &str, verdict: Verdict| {
            self.parts.forbidding(
                name,
                |it| it == number,
                |it| it != number && verdicts[it] == verdict,
            )
        };
        let allowed = self
            .modules
            .iter()
            .zip(&verdicts)
            .filter(|(to, it)| to.path != module.path && **it != Verdict::Forbidden);
        let why = match text::list(allowed.map(|(to, _)| &to.path), 12) {
            none if none.is_empty() => format!("{} depends on no other module.", module.path),
            allowed => format!("Of the other modules, {} may use {allowed}.", module.path),
        };
        let forbidden = with(&module.path, Verdict::Forbidden).into_iter();
        let deprecated = with(&format!("deprecated in {}", module.path), Verdict::Deprecated);
        let deprecated = deprecated.into_iter().map(|rule| NewRule {
            severity: Severity::Medium,
            why: Some("This dependency is being phased out.".into()),
            ..rule
        });
        forbidden.map(|rule| NewRule { why: Some(why.clone()), ..rule }).chain(deprecated).collect()
    }

    fn externals(&self, number: usize, module: &Module) -> Vec<NewRule> {
        let package = |distribution: &str| {
            let renamed = config::strings(&self.config.external["rename"])
                .filter_map(|it| it.split_once(':'));
            let mut renamed = renamed.filter(|(_, name)| text::same_name(name, distribution));
            let name = renamed.next().map_or(distribution, |(module, _)| module);
            [PACKAGE_PREFIX, &name.replace('-', "_")].concat()
        };
        let banned = Vec::from_iter(module.cannot_depend_on_external.iter().map(|it| package(it)));
        let unlisted = module.depends_on_external.iter().map(|listed| {
            let allowed = listed
                .iter()
                .map(String::as_str)
                .chain(config::strings(&self.config.external["exclude"]));
            Vec::from_iter([package("*")].into_iter().chain(allowed.map(|it| negated(package(it)))))
        });
        let rule = |denied| {
            let lists = vec![self.parts.each(|it| it == number), denied];
            let remark = "tach names distributions, and this must name what the code imports.";
            let rule =
                NewRule::new(format!("packages of {}", module.path), Constraint::Deny, lists);
            NewRule { remarks: vec![remark.into()], ..rule }
        };
        unlisted.chain([banned]).filter(|it| !it.is_empty()).map(rule).collect()
    }

    /// One rule for each group of modules that see the same interfaces of this one.
    fn interfaces(
        &self,
        name: &str,
        number: usize,
        carried: &mut Carried,
    ) -> Result<Vec<NewRule>, String> {
        let (module, mut adopted) = (&self.modules[number], Vec::new());
        for interface in &self.config.interfaces {
            let from = interface.from.as_deref().map(whole).transpose()?;
            if from.is_none_or(|it| it.is_match(module.path.as_bytes())) {
                adopted.push(interface);
            }
        }
        if adopted.is_empty() {
            return Ok(Vec::new());
        }
        let mut groups: BTreeMap<Vec<String>, Vec<usize>> = BTreeMap::new();
        for (other, importer) in
            self.modules.iter().enumerate().filter(|it| it.0 != number && !it.1.unchecked)
        {
            let is_listed = |it: &Interface| {
                Some(it.visibility.as_ref()?.iter().any(|it| is_named(it, &importer.path)))
            };
            let exclusive = adopted.iter().find(|it| it.exclusive && is_listed(it) == Some(true));
            let visible = adopted.iter().filter(|it| is_listed(it) != Some(false));
            let seen = exclusive.map_or_else(|| Vec::from_iter(visible), |it| vec![it]);
            if !seen.is_empty() {
                groups
                    .entry(seen.iter().flat_map(|it| it.expose.clone()).collect())
                    .or_default()
                    .push(other);
            }
        }
        let (mut rules, mut in_part) = (Vec::new(), Vec::new());
        for (exposed, importers) in groups {
            let [open, closed] = self.split_files(number, &whole(&exposed)?, &mut in_part);
            if !closed.is_empty() {
                let mut denied = self.parts.each(|it| it == number);
                denied.extend(
                    paths::outermost(&open, &closed).iter().map(|it| negated(literal(it.0))),
                );
                let lists = vec![self.parts.all(|it| importers.contains(&it), false), denied];
                let why = format!("{} exposes only {}.", module.path, text::list(&exposed, 8));
                rules.push(NewRule {
                    why: Some(why),
                    ..NewRule::new(name, Constraint::Deny, lists)
                });
            }
        }
        if !in_part.is_empty() {
            let files = text::list(in_part.into_iter().unique(), 3);
            let cause =
                format!("a rule allows a whole file, and only some names of {files} are exposed");
            carried.skip(format!("a part of the {name}"), cause);
        }
        Ok(rules)
    }

    /// The module's files of which something is exposed, and the others.
    fn split_files(
        &self,
        number: usize,
        exposed: &Regex,
        in_part: &mut Vec<&'t str>,
    ) -> [Vec<&'t str>; 2] {
        let (mut open, mut closed) = (Vec::new(), Vec::new());
        for (file, name) in self.files.iter().filter(|it| self.parts.owner(it.0) == Some(number)) {
            let inside = name
                .strip_prefix(&self.modules[number].path)
                .unwrap_or(name)
                .trim_start_matches('.');
            let is_exposed = |member: &str| {
                exposed.is_match(
                    [inside, member].iter().filter(|it| !it.is_empty()).join(".").as_bytes(),
                )
            };
            let outline = self.tree.file(file).map(|it| lang::outline(self.tree, it));
            let names = outline.into_iter().flat_map(|it| {
                let passed_on = it.reexports.iter().chain(&it.imported).map(|it| &*it.name);
                it.symbols.iter().map(|it| &*it.name).chain(passed_on)
            });
            let (shown, hidden): (Vec<&str>, Vec<&str>) = names.partition(|it| is_exposed(it));
            if inside.is_empty() || is_exposed("") || is_exposed("anything") || !shown.is_empty() {
                open.push(*file);
                in_part.extend((!hidden.is_empty()).then_some(*file));
            } else {
                closed.push(*file);
            }
        }
        [open, closed]
    }
}

/// Matches what one of the expressions matches from end to end.
fn whole(expressions: &[String]) -> Result<Regex, String> {
    paths::matcher(&format!("^(?:{})$", expressions.join("|")))
}

impl Config {
    /// In a domain's file, a name starts at the domain unless it starts with `//`.
    fn add_domain(&mut self, domain: &str, mut inner: Config) {
        let absolute = |name: &str| match name.strip_prefix("//") {
            Some(name) => name.to_string(),
            None if matches!(name, "" | "<domain_root>") => domain.into(),
            None => [domain, ".", name].concat(),
        };
        let rename = |it: &mut Named| {
            *it = Named::Table { name: absolute(it.name()), is_marked: it.is_marked() }
        };
        for mut module in inner.root.take().into_iter().chain(inner.modules) {
            module
                .depends_on
                .iter_mut()
                .flatten()
                .chain(&mut module.cannot_depend_on)
                .for_each(rename);
            if module.paths.is_empty() {
                module.path = absolute(&module.path);
            }
            module.paths.iter_mut().for_each(|it| *it = absolute(it));
            self.modules.push(module);
        }
        for mut interface in inner.interfaces {
            interface.from.get_or_insert(vec![".*".into()]);
            let names = interface.from.iter_mut().chain(&mut interface.visibility).flatten();
            names.for_each(|it| *it = absolute(it));
            self.interfaces.push(interface);
        }
    }
}

fn is_ignored(lines: &[&str], import: RangeInclusive<usize>) -> bool {
    let has_mark =
        |line: &&str| line.split('#').skip(1).any(|it| it.trim_start().starts_with("tach-ignore"));
    let above = lines[..*import.start()].last().filter(|line| line.trim_start().starts_with('#'));
    above.is_some_and(has_mark) || lines[import].iter().any(has_mark)
}
