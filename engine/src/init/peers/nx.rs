//! Nx's `depConstraints`. A tag becomes the folders of the projects that have it.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::config::{self, Configs};
use super::paths::{self, Parts};
use super::{Carried, eslint};
use crate::init::NewRule;
use crate::init::new_rule::{literal, negated};
use crate::lang::{self, PACKAGE_PREFIX};
use crate::policy::Constraint;
use crate::tree::{Dir, File};
use crate::{path, text};

const RULE: &str = "enforce-module-boundaries";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DepConstraint {
    source_tag: Option<String>,
    all_source_tags: Vec<String>,
    only_depend_on_libs_with_tags: Option<Vec<String>>,
    not_depend_on_libs_with_tags: Vec<String>,
    banned_external_imports: Vec<String>,
    allowed_external_imports: Option<Vec<String>>,
}

struct NxProject {
    name: String,
    tags: Vec<String>,
    /// It is an app or its tests, which nothing may import.
    is_app: bool,
}

struct Workspace {
    projects: Vec<NxProject>,
    parts: Parts,
    /// The names by which the projects are imported, each with the pattern of its files.
    aliases: BTreeMap<String, String>,
    /// What `tsconfig.base.json` and `exports` make importable.
    entries: Vec<String>,
}

pub fn read(configs: &Configs<'_>) -> Result<Vec<Carried>, String> {
    let silencer = |lines: &[&str], import| eslint::is_disabled(RULE, lines, import);
    eslint::carry(configs, RULE, silencer, |setting, carried| {
        let root = configs.tree.dirs_above(setting.file).find(|dir| dir.file("nx.json").is_some());
        let workspace = Workspace::read(configs, root.unwrap_or(configs.tree.top()))?;
        match setting.options[config::COMPUTED].as_str() {
            Some(place) => carried.skip("`depConstraints`", config::computed_at(place)),
            None => workspace.carry(configs, &setting.options, carried),
        }
        Ok(())
    })
}

/// Nx's own wildcards, in which `*` runs through slashes too.
fn fits(glob: &str, text: &str) -> bool {
    let source = glob.replace(".*", "*").replace('*', ".*");
    paths::matcher(&format!("^{source}$")).is_ok_and(|it| it.is_match(text.as_bytes()))
}

impl NxProject {
    fn has(&self, tag: &str) -> bool {
        match tag.strip_prefix('/').and_then(|it| it.strip_suffix('/')) {
            Some(source) => paths::matcher(source)
                .is_ok_and(|regex| self.tags.iter().any(|it| regex.is_match(it.as_bytes()))),
            None if tag.contains('*') => tag == "*" || self.tags.iter().any(|it| fits(tag, it)),
            None => self.tags.iter().any(|it| it == tag),
        }
    }
}

impl Workspace {
    fn read<'t>(configs: &Configs<'t>, root: &'t Dir) -> Result<Workspace, String> {
        let data =
            |dir: &'t Dir, name| dir.file(name).map_or(Ok(Value::Null), |it| configs.data(it));
        let (manifest, pnpm) = (data(root, "package.json")?, data(root, "pnpm-workspace.yaml")?);
        let lists =
            [&manifest["workspaces"], &manifest["workspaces"]["packages"], &pnpm["packages"]];
        let members = lists.into_iter().flat_map(config::strings);
        let members =
            members.flat_map(|glob| configs.tree.dirs_matching(&path::join(root.path(), glob)));
        let members = HashSet::<&str>::from_iter(members.map(Dir::path));
        // Older workspaces list their projects in one file, and the tags in another.
        let (nx, mut listed) = (data(root, "nx.json")?, BTreeMap::new());
        for index in [data(root, "workspace.json")?, data(root, "angular.json")?] {
            for (name, project) in index["projects"].as_object().into_iter().flatten() {
                if let Some(folder) = project["root"].as_str() {
                    let tags = project.get("tags").unwrap_or(&nx["projects"][name]["tags"]);
                    let project = serde_json::json!({"name": name, "tags": tags, "projectType": project["projectType"]});
                    listed.insert(path::join(root.path(), folder), project);
                }
            }
        }

        let (mut projects, mut places, mut aliases) = (Vec::new(), Vec::new(), BTreeMap::new());
        let mut entries = Vec::new();
        for dir in root.walk(|dir| !matches!(dir.name(), "fixtures" | "__fixtures__" | "files")) {
            let project =
                listed.remove(dir.path()).map_or_else(|| data(dir, "project.json"), Ok)?;
            let is_member = members.contains(dir.path()) && dir.path() != root.path();
            let package = if is_member || !project.is_null() {
                data(dir, "package.json")?
            } else {
                Value::Null
            };
            if !project.is_null() || !package.is_null() {
                places.push((dir.path().to_string(), projects.len()));
                projects.push(NxProject::new(configs, dir, &project, &package));
                // With a wildcard there, a new file may be an entry too.
                if package.get("exports").is_some_and(|it| !it.to_string().contains('*')) {
                    let exported =
                        lang::of("a.js").and_then(|it| it.entry_files(configs.tree, dir));
                    entries.extend(exported.into_iter().flatten().map(|it| literal(it.path())));
                }
                aliases.extend(
                    package["name"].as_str().map(|it| (it.into(), paths::of_glob(dir.path(), ""))),
                );
            }
        }
        for tsconfig in [data(root, "tsconfig.json")?, data(root, "tsconfig.base.json")?] {
            for (alias, targets) in
                tsconfig["compilerOptions"]["paths"].as_object().into_iter().flatten()
            {
                for target in config::strings(targets) {
                    // A target may lack its extension.
                    let target = paths::of_glob(root.path(), target);
                    let file = configs.relative("", &["./", &target].concat());
                    let target = file.map_or(target, |it| it.path().into());
                    aliases.entry(alias.clone()).or_insert(target.clone());
                    entries.push(target);
                }
            }
        }
        Ok(Workspace {
            projects,
            parts: Parts::new(places).with_holders(configs.tree),
            aliases,
            entries,
        })
    }

    fn with_any(&self, tags: &[String]) -> Vec<bool> {
        self.projects.iter().map(|project| tags.iter().any(|tag| project.has(tag))).collect()
    }

    fn carry(&self, configs: &Configs<'_>, options: &Value, carried: &mut Carried) {
        let constraints = config::items(&options["depConstraints"]);
        let mut is_bound = vec![constraints.is_empty(); self.projects.len()];
        for (value, number) in constraints.iter().zip(1..) {
            let constraint = match config::shaped::<DepConstraint>(value) {
                Ok(constraint) => constraint,
                Err(cause) => {
                    carried.skip(format!("constraint {number}"), cause);
                    is_bound.fill(true);
                    continue;
                }
            };
            let tags =
                Vec::from_iter(constraint.source_tag.iter().chain(&constraint.all_source_tags));
            let sources =
                Vec::from_iter(self.projects.iter().map(|it| tags.iter().all(|tag| it.has(tag))));
            is_bound
                .iter_mut()
                .zip(&sources)
                .for_each(|(is_bound, is_source)| *is_bound |= is_source);
            let name = tags.iter().join(" and ");
            if sources.contains(&true) {
                carried.rules.extend(self.rules(&name, &constraint, &sources));
            } else {
                carried.skip(name, "no project is tagged so today");
            }
        }
        carried.has_own_rules = !carried.rules.is_empty();
        carried.rules.extend(self.built_in(options, &is_bound));
        self.allow(configs, options, carried);
        carried.skip(
            "Nx's ban on relative imports of a library's entry files, of a library without an \
             alias or `exports`, and of files outside all projects",
            "wyx judges where an import leads, and not how it is spelt",
        );
        let mut others = vec!["lazy libraries"];
        let switches = [
            "enforceBuildableLibDependency",
            "banTransitiveDependencies",
            "checkNestedExternalImports",
        ];
        others.extend(switches.into_iter().filter(|it| options[it] == true));
        let cause = "wyx does not judge how a library is loaded or built";
        carried.skip(format!("Nx's checks of {}", text::list(others, usize::MAX)), cause);
    }

    fn rules(&self, name: &str, constraint: &DepConstraint, sources: &[bool]) -> Vec<NewRule> {
        let mut rules = Vec::new();
        let because = |why: String| move |rule| NewRule { why: Some(why.clone()), ..rule };
        if let Some(tags) = &constraint.only_depend_on_libs_with_tags {
            let allowed = self.with_any(tags);
            let is_forbidden = |it: usize| {
                if tags.is_empty() { !self.projects[it].tags.is_empty() } else { !allowed[it] }
            };
            let why = match &tags[..] {
                [] => format!("A project tagged {name} may use no project that has a tag."),
                _ => format!(
                    "A project tagged {name} may use only those tagged {}.",
                    tags.join(" or ")
                ),
            };
            rules.extend(
                self.parts
                    .forbidding(name, |it| sources[it], is_forbidden)
                    .into_iter()
                    .map(because(why)),
            );
        }
        let tags = &constraint.not_depend_on_libs_with_tags;
        let (banned, numbers) = (self.with_any(tags), 0..self.projects.len());
        // A project that has a banned tag itself may still use its own files.
        let groups =
            numbers.filter(|it| sources[*it]).into_group_map_by(|it| banned[*it].then_some(*it));
        for (own, group) in groups.into_iter().sorted() {
            let denied = self.parts.all(|it| banned[it] && Some(it) != own, false);
            if !denied.is_empty() {
                let rule = NewRule::new(
                    name,
                    Constraint::Deny,
                    vec![self.parts.each(|it| group.contains(&it)), denied],
                );
                let why = format!(
                    "A project tagged {name} may not depend on one tagged {}.",
                    tags.join(" or ")
                );
                let remarks =
                    vec!["Nx follows whole projects, and this follows their files.".into()];
                rules.push(NewRule { is_indirect: true, remarks, why: Some(why), ..rule });
            }
        }
        let packages = self.packages(constraint).into_iter().filter(|it| !it.is_empty());
        rules.extend(packages.map(|denied| {
            let lists = vec![self.parts.all(|it| sources[it], false), denied];
            NewRule::new(format!("packages of {name}"), Constraint::Deny, lists)
        }));
        rules
    }

    /// What `bannedExternalImports` and `allowedExternalImports` deny.
    fn packages(&self, constraint: &DepConstraint) -> [Vec<String>; 2] {
        let package = |name: &str| [PACKAGE_PREFIX, name].concat();
        // The first is for what the glob names, and the second for what lies below that and does not fit.
        let split = |glob: &String| {
            let glob = glob.replace(".*", "*").replace("**", "*");
            let scoped = glob.starts_with('*') && glob != "*";
            let named = package(&if scoped { format!("{{,@*/}}{glob}") } else { glob.clone() });
            (named, (!glob.contains('*')).then(|| package(&format!("{glob}/*"))))
        };
        let banned = &constraint.banned_external_imports;
        let (mut denied, rests): (Vec<_>, Vec<_>) = banned.iter().map(split).unzip();
        let is_listed_too =
            |rest: &String| denied.iter().any(|it| it == rest || *it == rest.replace("/*", "*"));
        let rests = Vec::from_iter(rests.into_iter().flatten().filter(|it| !is_listed_too(it)));
        // Nx holds these against installed packages alone.
        let own = self
            .aliases
            .keys()
            .filter(|alias| banned.iter().any(|it| it != "*" && fits(it, alias)));
        denied.extend(rests.into_iter().chain(own.map(|it| package(it))).map(negated));
        let unlisted = constraint
            .allowed_external_imports
            .iter()
            .filter(|it| !it.contains(&"*".into()))
            .flat_map(|allowed| {
                let (named, rests): (Vec<_>, Vec<_>) = allowed.iter().map(split).unzip();
                let rests =
                    Vec::from_iter(rests.into_iter().flatten().filter(|it| !named.contains(it)));
                [package("*")].into_iter().chain(named.into_iter().map(negated)).chain(rests)
            });
        [denied, unlisted.collect()]
    }

    /// What Nx asks of every workspace that has the rule.
    fn built_in(&self, options: &Value, is_bound: &[bool]) -> Vec<NewRule> {
        let because = |why: &'static str| move |rule| NewRule { why: Some(why.into()), ..rule };
        let untagged = self.parts.forbidding("untagged", |it| !is_bound[it], |_| true).into_iter();
        let apps =
            self.parts.forbidding("no-imports-of-apps", |_| true, |it| self.projects[it].is_app);
        let mut rules = Vec::from_iter(
            untagged.map(because("A project whose tags match no constraint may use no other.")),
        );
        rules.extend(apps.into_iter().map(because("Move what is needed into a library.")));
        rules.extend(
            self.through_entries()
                .into_iter()
                .map(because("Import a library by its name, and not by a relative path.")),
        );
        if self.projects.len() > 1 {
            let nodes = vec![self.parts.each(|_| true)];
            let mut rule = NewRule::new("no-circular-projects", Constraint::Acyclic, nodes);
            for pair in config::items(&options["ignoredCircularDependencies"]) {
                let side = |at: usize| {
                    let is_named = |it: usize| {
                        pair[at].as_str().is_some_and(|name| fits(name, &self.projects[it].name))
                    };
                    self.parts.each(is_named).into_iter().filter(|it| !it.starts_with('!'))
                };
                let pairs = side(0).cartesian_product(Vec::from_iter(side(1)));
                rule.exceptions.extend(
                    pairs.flat_map(|(a, b)| [format!("{a} -> {b}"), format!("{b} -> {a}")]),
                );
            }
            rules.push(rule);
        }
        rules
    }

    /// Only a relative import reaches a file that has no alias, and Nx refuses those between projects.
    fn through_entries(&self) -> Vec<NewRule> {
        let entries =
            self.entries.iter().filter_map(|it| Some((self.parts.owner(it)?, it.clone())));
        let (owners, entries): (HashSet<usize>, Vec<String>) = entries.unzip();
        let mut rules =
            self.parts.forbidding("no-relative-imports", |_| true, |it| owners.contains(&it));
        rules.iter_mut().for_each(|rule| paths::allow(rule, &entries));
        rules
    }

    /// `allow` lists imports as they are written. Files outside all projects are allowed as it is.
    fn allow(&self, configs: &Configs<'_>, options: &Value, carried: &mut Carried) {
        let written = match config::shaped::<config::Strings>(&options["allow"]) {
            Ok(written) => written,
            Err(cause) => return carried.skip("`allow`", cause),
        };
        let (globs, sources): (Vec<&String>, Vec<&String>) =
            written.iter().partition(|it| it.ends_with("/*") || it.contains("/**"));
        let regexes = Vec::from_iter(sources.iter().filter_map(|it| paths::matcher(it).ok()));
        let is_allowed = |specifier: &str| {
            globs.iter().any(|it| fast_glob::glob_match(it, specifier))
                || regexes.iter().any(|it| it.is_match(specifier.as_bytes()))
        };
        let files = configs
            .tree
            .top()
            .files_below()
            .map(File::path)
            .filter(|it| self.parts.owner(it).is_some());
        let (named, others): (Vec<&str>, Vec<&str>) =
            files.partition(|it| is_allowed(&["../", it].concat()));
        let places = paths::outermost(&named, &others).into_iter().map(|it| literal(it.0));
        let aliased =
            self.aliases.iter().filter(|(alias, _)| is_allowed(alias)).map(|it| it.1.clone());
        let targets = Vec::from_iter(aliased.chain(places));
        carried.rules.iter_mut().for_each(|rule| paths::allow(rule, &targets));
    }
}

impl NxProject {
    fn new(configs: &Configs<'_>, dir: &Dir, project: &Value, package: &Value) -> NxProject {
        let names = [&project["name"], &package["nx"]["name"], &package["name"]];
        let name = names.into_iter().find_map(Value::as_str).unwrap_or(dir.name()).to_string();
        let written =
            config::strings(&project["tags"]).chain(config::strings(&package["nx"]["tags"]));
        let mut tags = Vec::from_iter(written.map(String::from));
        if !package.is_null() {
            let access = if package["private"] == true { "private" } else { "public" };
            tags.extend(
                [access]
                    .into_iter()
                    .chain(config::strings(&package["keywords"]))
                    .map(|it| format!("npm:{it}")),
            );
        }
        let has_entry =
            ["main", "module", "exports", "bin"].iter().any(|key| !package[key].is_null());
        let is_app = match project["projectType"].as_str().or(package["nx"]["projectType"].as_str())
        {
            Some(kind) => kind == "application",
            None if dir.file("tsconfig.lib.json").is_some() => false,
            None => dir.file("tsconfig.app.json").is_some() || !package.is_null() && !has_entry,
        };
        let mut federation = dir.files_with_stem("module-federation.config");
        let is_remote = federation.any(|it| configs.mentions(it, "exposes"));
        let is_e2e =
            project["projectType"] != "library" && (name.ends_with("-e2e") || name == "e2e");
        NxProject { name, tags, is_app: is_app && !is_remote || is_e2e }
    }
}
