//! import-linter's contracts.

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::Carried;
use super::config::{self, Configs, Strings};
use super::paths::covering;
use crate::init::new_rule::{literal, negated};
use crate::init::{NewRule, is_among};
use crate::lang::PACKAGE_PREFIX;
use crate::path;
use crate::policy::Constraint;
use crate::tree::{Dir, File, Tree};

/// In the order in which import-linter looks for them.
const FILES: [&str; 4] = ["setup.cfg", ".importlinter", "pyproject.toml", "importlinter.toml"];
const SECTION: &str = "importlinter";
const INIT: &str = "__init__.py";

/// The files of a package, other than its `__init__.py`.
const SUBMODULE: &str = "{[!_],_[!_],__main__}*.py";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Options {
    #[serde(alias = "root_package")]
    root_packages: Strings,
    exclude_type_checking_imports: Value,
    contracts: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Contract {
    r#type: String,
    #[serde(alias = "ignored_imports")]
    ignore_imports: Strings,
    allowed_imports: Strings,
    broken_contract_guidance: Strings,
    as_packages: Value,
    allow_indirect_imports: Value,
    source_modules: Strings,
    forbidden_modules: Strings,
    modules: Strings,
    layers: Strings,
    containers: Strings,
    exhaustive: Value,
    protected_modules: Strings,
    allowed_importers: Strings,
    packages_with_private_modules: Strings,
    ancestors: Strings,
    skip_descendants: Strings,
    depth: Value,
    #[serde(flatten)]
    others: serde_json::Map<String, Value>,
}

pub fn read(configs: &Configs<'_>) -> Result<Vec<Carried>, String> {
    let is_config = |file: &File| {
        file.name().contains(SECTION)
            || ["[importlinter", "tool.importlinter"].iter().any(|it| configs.mentions(file, it))
    };
    let files = configs.find(&FILES, is_config).into_iter();
    files.map(|file| Ok(carry(configs, file, options(file, configs.data(file)?)?))).collect()
}

fn options(file: &File, data: Value) -> Result<Options, String> {
    if path::extension(file.name()) == "toml" {
        let table = data["tool"].get(SECTION).unwrap_or(&data);
        return config::shaped_file(file, table);
    }
    let sections = data.as_object().into_iter().flatten();
    let contracts = sections.filter(|(name, _)| name.starts_with(&[SECTION, ":"].concat()));
    let missing = || format!("{} does not parse: it has no `[{SECTION}]` section", file.path());
    let options = config::shaped_file(file, data.get(SECTION).ok_or_else(missing)?)?;
    Ok(Options { contracts: contracts.map(|(_, contract)| contract.clone()).collect(), ..options })
}

/// An INI file has only text.
fn flag(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.to_lowercase().parse().ok())
}

fn carry(configs: &Configs<'_>, file: &File, options: Options) -> Carried {
    let mut carried = Carried::new(file.path());
    let modules = Modules::find(configs, path::parent(file.path()), &options.root_packages);
    for (value, number) in options.contracts.iter().zip(1..) {
        let name = value["name"]
            .as_str()
            .filter(|it| !it.is_empty())
            .map_or(format!("contract {number}"), String::from);
        let translated = config::shaped::<Contract>(value).and_then(|contract| {
            let modules = modules.as_ref().map_err(String::clone)?;
            if flag(&contract.exhaustive) == Some(true) {
                let cause = "wyx does not ask that every module be a layer";
                carried.skip(format!("`exhaustive` of {name}"), cause);
            }
            let exceptions = modules.exceptions(&contract)?;
            let complete = |rule| NewRule {
                why: Some(contract.broken_contract_guidance.join(" ")),
                exceptions: exceptions.clone(),
                covers_types: flag(&options.exclude_type_checking_imports) != Some(true),
                covers_tests: true,
                ..rule
            };
            let rules = modules.rules(&name, &contract)?;
            if rules.is_empty() {
                return Err(
                    "it names too few of the project's modules to forbid anything today".into()
                );
            }
            let is_idle = |key: &str| {
                is_among("exhaustive_ignores id name", key) || key.ends_with("_alerting")
            };
            for key in contract.others.keys().filter(|key| !is_idle(key)) {
                carried.skip(format!("`{key}` of {name}"), "wyx does not know that option");
            }
            Ok(rules.into_iter().map(complete).collect())
        });
        carried.add(&name, translated);
    }
    carried
}

/// In a list, `a/*` and `!a/__init__.py` say more plainly what an exception needs one pattern for.
fn plainer(list: Vec<String>) -> Vec<String> {
    let ending = format!("/{{{SUBMODULE},*/}}");
    let is_named = covering(&list);
    let plain = |pattern: String| match pattern.strip_suffix(&ending) {
        Some(folder) if !folder.starts_with('!') && !is_named(&format!("{folder}/{INIT}")) => {
            vec![format!("{folder}/*"), format!("!{folder}/{INIT}")]
        }
        _ => vec![pattern],
    };
    list.into_iter().flat_map(plain).collect()
}

/// Where the dotted names lead.
struct Modules<'t> {
    tree: &'t Tree,
    /// Each root package's name and folder.
    roots: Vec<(String, String)>,
}

/// Whether a name stands for all below it too.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Package,
    Module,
}

impl<'t> Modules<'t> {
    fn find(configs: &Configs<'t>, folder: &str, names: &[String]) -> Result<Self, String> {
        let root = |name: &String| {
            let tail = name.replace('.', "/");
            let holders = configs.folders.iter().filter(|dir| path::is_inside(dir.path(), folder));
            let found = holders.filter_map(|dir| configs.tree.dir(&path::join(dir.path(), &tail)));
            let has_code = |dir: &&Dir| dir.files_below().any(|it| it.name().ends_with(".py"));
            let rank = |dir: &&Dir| {
                let is_inner =
                    configs.tree.file(&path::join(path::parent(dir.path()), INIT)).is_some();
                (
                    is_inner && !name.contains('.'),
                    dir.file(INIT).is_none(),
                    path::parts(dir.path()).count(),
                )
            };
            Some((name.clone(), found.filter(has_code).min_by_key(rank)?.path().to_string()))
        };
        // A root package that is installed from elsewhere is then an outside package.
        let roots = Vec::from_iter(names.iter().filter_map(root));
        if roots.is_empty() {
            return Err("no folder of the project is one of the root packages".into());
        }
        Ok(Modules { tree: configs.tree, roots })
    }

    /// The name as a path without an extension, with its wildcards. There are several if it starts with one.
    fn stems(&self, name: &str) -> Vec<String> {
        let parts = Vec::from_iter(name.trim().split('.'));
        let stems = self.roots.iter().flat_map(|(root, folder)| {
            let head = Vec::from_iter(root.split('.'));
            let is_named = parts.len() >= head.len()
                && head.iter().zip(&parts).all(|(ours, theirs)| ours == theirs || *theirs == "*");
            let tails = match parts[0] {
                "**" => vec![&parts[1..], &parts[..]],
                _ => Vec::from_iter(is_named.then(|| &parts[head.len()..])),
            };
            tails.into_iter().map(|tail| path::join(&literal(folder), &tail.join("/")))
        });
        stems.collect()
    }

    fn patterns(&self, names: &[String], extent: Extent) -> Vec<String> {
        let of_name = |name: &String| match &self.stems(name)[..] {
            [] => vec![[PACKAGE_PREFIX, name.trim()].concat()],
            stems => stems.iter().map(|stem| self.pattern(stem, extent)).collect(),
        };
        names.iter().flat_map(of_name).collect()
    }

    fn pattern(&self, stem: &str, extent: Extent) -> String {
        let (folder, name) = path::split(stem);
        let is_wild = folder.contains(['*', '{']);
        // Here `**` is at least one folder.
        let folder = path::parts(folder).map(|it| if it == "**" { "*/**" } else { it }).join("/");
        let has_init = is_wild || self.tree.file(&path::join(&folder, INIT)).is_some();
        let files = if has_init { SUBMODULE } else { "*.py" };
        let last = match (name, extent) {
            ("*", Extent::Module) => format!("{{{files},*/{INIT}}}"),
            ("*" | "**", _) if has_init => format!("{{{files},*/}}"),
            ("*" | "**", _) => "*".into(),
            (_, Extent::Module) if is_wild => format!("{{{name}.py,{name}/{INIT}}}"),
            (_, Extent::Package) if is_wild => format!("{name}{{,.py}}"),
            _ if self.tree.file(&format!("{stem}.py")).is_some()
                && self.tree.file(&path::join(stem, INIT)).is_none() =>
            {
                format!("{name}.py")
            }
            (_, Extent::Module) => path::join(name, INIT),
            (_, Extent::Package) => name.into(),
        };
        if folder.is_empty() { last } else { [&folder, "/", &last].concat() }
    }

    fn packages(&self, names: &[String]) -> Vec<&'t Dir> {
        let globs = names.iter().flat_map(|it| self.stems(it)).map(|it| it.replace("**", "*/**"));
        let dirs = globs.flat_map(|glob| self.tree.dirs_matching(&glob));
        dirs.filter(|dir| dir.files_below().any(|it| it.name().ends_with(".py"))).collect()
    }

    fn exceptions(&self, contract: &Contract) -> Result<Vec<String>, String> {
        let mut exceptions = Vec::new();
        for entry in contract.ignore_imports.iter().chain(&*contract.allowed_imports) {
            let sides = entry.split_once("->").ok_or(format!("`{entry}` is no `a -> b`"))?;
            let [importers, mut targets] =
                [sides.0, sides.1].map(|side| self.patterns(&[side.into()], Extent::Module));
            if matches!(sides.1.trim(), "*" | "**") {
                targets.push([PACKAGE_PREFIX, "**"].concat());
            }
            let importers = importers.iter().filter(|it| !it.starts_with(PACKAGE_PREFIX));
            exceptions
                .extend(importers.cartesian_product(&targets).map(|(a, b)| format!("{a} -> {b}")));
        }
        Ok(exceptions)
    }

    fn rules(&self, name: &str, contract: &Contract) -> Result<Vec<NewRule>, String> {
        let rule = |constraint, lists: Vec<_>| {
            NewRule::new(name, constraint, lists.into_iter().map(plainer).collect())
        };
        let indirect = |rule| NewRule { is_indirect: true, ..rule };
        let extent = match flag(&contract.as_packages) {
            Some(false) => Extent::Module,
            _ => Extent::Package,
        };
        Ok(match contract.r#type.as_str() {
            "forbidden" => {
                let is_indirect = flag(&contract.allow_indirect_imports) != Some(true);
                let lists = self.forbidden(contract, extent).into_iter();
                lists.map(|it| NewRule { is_indirect, ..rule(Constraint::Deny, it) }).collect()
            }
            "independence" => {
                let parties = self.patterns(&contract.modules, Extent::Package);
                vec![indirect(rule(Constraint::Independent, vec![parties]))]
            }
            "layers" => {
                let all = self.layers(contract).into_iter();
                all.map(|(constraint, lists)| indirect(rule(constraint, lists))).collect()
            }
            "protected" => {
                let protected = self.patterns(&contract.protected_modules, extent);
                let allowed = self.patterns(&contract.allowed_importers, extent);
                vec![rule(Constraint::Deny, vec![self.all_but(&allowed, &protected), protected])]
            }
            "private_modules" => {
                self.private(contract).map(|lists| rule(Constraint::Deny, lists)).collect()
            }
            "acyclic_siblings" => self
                .siblings(contract)
                .into_iter()
                .map(|it| rule(Constraint::Acyclic, vec![it]))
                .collect(),
            other => return Err(format!("its type `{other}` is none of import-linter's own")),
        })
    }

    /// The root packages without `spared`. One that is itself `denied` may use its own files.
    fn all_but(&self, spared: &[String], denied: &[String]) -> Vec<String> {
        let roots = self.roots.iter().map(|(_, folder)| literal(folder));
        let spared = spared.iter().filter(|it| !it.starts_with(PACKAGE_PREFIX));
        let roots = roots.filter(|root| !denied.contains(root) && !spared.clone().contains(root));
        roots
            .chain(
                spared
                    .clone()
                    .filter(|it| self.roots.iter().all(|root| root.1 != **it))
                    .map(negated),
            )
            .collect()
    }

    /// The packages and modules that a name stands for today, each as a pattern.
    fn matches(&self, name: &str) -> Vec<String> {
        let globs = self.stems(name).into_iter().map(|it| it.replace("**", "*/**") + ".py");
        let files = globs.flat_map(|glob| {
            let (folder, name) = path::split(&glob);
            let name = name.replace("**", "*");
            let files = self.tree.dirs_matching(folder).into_iter().flat_map(Dir::files);
            Vec::from_iter(
                files.filter(|it| it.name() != INIT && fast_glob::glob_match(&name, it.name())),
            )
        });
        let dirs = self.packages(&[name.into()]).into_iter().map(Dir::path);
        dirs.chain(files.map(File::path)).map(literal).collect()
    }

    /// A source module that is forbidden itself, or lies in one that is, may still use its own files.
    fn forbidden(&self, contract: &Contract, extent: Extent) -> Vec<Vec<Vec<String>>> {
        let denied = self.patterns(&contract.forbidden_modules, extent);
        let lies_in = |list: &[String], place: &str| {
            covering(list)(&if place.ends_with(".py") {
                place.into()
            } else {
                path::join(place, INIT)
            })
        };
        let (overlapping, plain): (Vec<String>, Vec<String>) =
            contract.source_modules.iter().cloned().partition(|name| {
                extent == Extent::Package
                    && self.matches(name).iter().any(|it| lies_in(&denied, it))
            });
        let mut lists = Vec::new();
        lists.extend(
            (!plain.is_empty()).then(|| vec![self.patterns(&plain, extent), denied.clone()]),
        );
        for place in overlapping.iter().flat_map(|name| self.matches(name)) {
            let others = denied.iter().filter(|it| **it != place).cloned();
            let (inner, mut outer): (Vec<_>, Vec<_>) =
                others.partition(|it| path::is_inside(it, &place));
            outer.extend(lies_in(&outer, &place).then(|| negated(&place)));
            outer.extend(inner);
            lists.extend((!outer.is_empty()).then(|| vec![vec![place], outer]));
        }
        lists
    }

    fn layers(&self, contract: &Contract) -> Vec<(Constraint, Vec<Vec<String>>)> {
        let mut containers = Vec::new();
        for name in contract.containers.iter() {
            match &self.stems(name)[..] {
                [stem] if stem.matches('*').count() == 1 => {
                    containers.push(Some(stem.replace('*', "{container}")));
                }
                _ => {
                    let dirs = self.packages(std::slice::from_ref(name));
                    containers.extend(dirs.iter().map(|dir| Some(literal(dir.path()))));
                }
            }
        }
        if contract.containers.is_empty() {
            containers.push(None);
        }
        let mut rules = Vec::new();
        for container in containers {
            let member =
                |name: &str| {
                    let name = name.trim().trim_matches(['(', ')']);
                    match &container {
                        Some(folder) => {
                            vec![self.pattern(
                                &path::join(folder, &name.replace('.', "/")),
                                Extent::Package,
                            )]
                        }
                        None => self
                            .stems(name)
                            .iter()
                            .map(|it| self.pattern(it, Extent::Package))
                            .collect(),
                    }
                };
            let members = |layer: &String| Vec::from_iter(layer.split(['|', ':']).flat_map(member));
            let layers =
                Vec::from_iter(contract.layers.iter().map(members).filter(|it| !it.is_empty()));
            rules.extend((layers.len() > 1).then_some((Constraint::Layers, layers)));
            let siblings = contract.layers.iter().filter(|layer| layer.contains('|'));
            rules.extend(siblings.map(|layer| (Constraint::Independent, vec![members(layer)])));
        }
        rules
    }

    /// One rule for each package that has a private module.
    fn private(&self, contract: &Contract) -> impl Iterator<Item = Vec<Vec<String>>> {
        const PRIVATE: &str = "_[!_]*";
        let roots = Vec::from_iter(self.roots.iter().map(|(name, _)| name.clone()));
        let named = &*contract.packages_with_private_modules;
        let tops = self.packages(if named.is_empty() { &roots } else { named });
        let has_private = |dir: &&Dir| {
            let files = dir.files().map(File::name).filter(|it| it.ends_with(".py"));
            files.chain(dir.dirs().map(Dir::name)).any(|it| fast_glob::glob_match(PRIVATE, it))
        };
        let dirs = tops.into_iter().flat_map(|top| top.walk(|_| true)).filter(has_private);
        let lists = dirs.map(|dir| literal(dir.path())).unique().map(|folder| {
            vec![
                self.all_but(std::slice::from_ref(&folder), &[]),
                vec![path::join(&folder, PRIVATE)],
            ]
        });
        lists.filter(|lists| !lists[0].is_empty())
    }

    /// The nodes at each depth below each ancestor.
    fn siblings(&self, contract: &Contract) -> Vec<Vec<String>> {
        let written = contract.depth.as_u64().or_else(|| contract.depth.as_str()?.parse().ok());
        let (skipped, mut lists) = (self.packages(&contract.skip_descendants), Vec::new());
        for ancestor in self.packages(&contract.ancestors) {
            let depth_of =
                |dir: &Dir| Some(path::parts(path::inside(dir.path(), ancestor.path())?).count());
            let packages = ancestor.walk(|dir| dir.file(INIT).is_some());
            let deepest = packages.filter_map(depth_of).max().unwrap_or(0);
            for depth in 0..=deepest.min(written.unwrap_or(10) as usize) {
                let names = (1..=depth).map(|level| format!("/{{level{level}}}"));
                let parent = literal(ancestor.path()) + &String::from_iter(names);
                let spared = skipped
                    .iter()
                    .filter(|it| depth_of(it).is_some_and(|it| (1..=depth).contains(&it)));
                let mut nodes = vec![format!("{parent}/*"), format!("!{parent}/{INIT}")];
                nodes.extend(spared.map(|dir| negated(literal(dir.path()))));
                lists.push(nodes);
            }
        }
        lists
    }
}
