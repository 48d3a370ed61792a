//! Deptrac's layers and its ruleset.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Carried;
use super::config::{self, Configs};
use super::paths::{self, Parts, Regex};
use crate::{lang, path};

const NAMES: [&str; 6] = [
    "deptrac.yaml",
    "deptrac.yml",
    "deptrac.dist.yaml",
    "depfile.yaml",
    "depfile.yml",
    "deptrac.php",
];

/// A file, and the full name of its class.
struct Class {
    file: String,
    name: String,
}

enum Collector {
    Path(Regex),
    Glob(String),
    Name(Regex),
    /// Those that must hold, and those that must not.
    All([Vec<Collector>; 2]),
}

impl Collector {
    /// An error reads as a clause.
    fn all_of(list: &Value, top: &str) -> Result<Vec<Collector>, String> {
        config::items(list).iter().map(|it| Collector::of(it, top)).collect()
    }

    fn of(written: &Value, top: &str) -> Result<Collector, String> {
        let value = written["value"].as_str().or(written["regex"].as_str()).unwrap_or_default();
        let in_any_case = || paths::matcher(&["(?i)", value].concat());
        Ok(match written["type"].as_str().unwrap_or_default() {
            "directory" => Collector::Path(in_any_case()?),
            "glob" => Collector::Glob(path::join(top, value)),
            "class" | "classLike" | "className" => Collector::Name(in_any_case()?),
            "classNameRegex" => {
                let mut letters = value.chars();
                let delimiter = letters.next().unwrap_or('/');
                let (source, flags) =
                    letters.as_str().rsplit_once(delimiter).unwrap_or((value, ""));
                Collector::Name(paths::matcher(
                    &[if flags.contains('i') { "(?i)" } else { "" }, source].concat(),
                )?)
            }
            "bool" => Collector::All([
                Collector::all_of(&written["must"], top)?,
                Collector::all_of(&written["must_not"], top)?,
            ]),
            other => return Err(format!("a `{other}` collector does not go by a path or a name")),
        })
    }

    fn holds(&self, class: &Class) -> bool {
        match self {
            // Deptrac matches the absolute path.
            Collector::Path(regex) => regex.is_match(["/", &class.file].concat().as_bytes()),
            Collector::Glob(glob) => fast_glob::glob_match(glob, &class.file),
            Collector::Name(regex) => regex.is_match(class.name.as_bytes()),
            Collector::All([must, must_not]) => {
                must.iter().all(|it| it.holds(class)) && !must_not.iter().any(|it| it.holds(class))
            }
        }
    }
}

pub fn read(configs: &Configs<'_>) -> Result<Vec<Carried>, String> {
    let mut all = Vec::new();
    for file in configs.find(&NAMES, |_| true) {
        let mut carried = Carried::new(file.path());
        if file.name().ends_with(".php") {
            carried.skip("all of it", "it is a program, which wyx does not run");
        } else {
            let data = configs.data(file)?;
            if !data["imports"].is_null() {
                carried.skip("`imports`", "`init` reads only this file");
            }
            let settings = data.get("deptrac").or(data.get("parameters")).unwrap_or(&data);
            carry(configs, settings, &mut carried);
        }
        all.push(carried);
    }
    Ok(all)
}

fn classes(configs: &Configs<'_>, settings: &Value, top: &str) -> Vec<Class> {
    let (tree, listed) = (configs.tree, &settings["paths"]);
    let folders = config::strings(listed).chain(listed.is_null().then_some("src"));
    let files = BTreeSet::from_iter(
        folders.flat_map(|it| paths::files_like(tree, &path::join(top, it), "a.php")),
    );
    let class = |file: &str| {
        let name = lang::of(file)?.specifier(tree, "", tree.file(file)?);
        Some(Class { file: file.into(), name })
    };
    files.into_iter().filter_map(class).collect()
}

/// Classes that could be added in each folder above this one. They show how far up its layer holds.
fn neighbours(class: &Class) -> impl Iterator<Item = Class> {
    let namespaces = class.name.rmatch_indices('\\').map(|(end, _)| &class.name[..=end]);
    let places =
        path::upwards(path::parent(&class.file)).zip(namespaces.chain(std::iter::repeat("")));
    places.map(|(folder, namespace)| Class {
        file: path::join(folder, "X.php"),
        name: [namespace, "X"].concat(),
    })
}

fn carry(configs: &Configs<'_>, settings: &Value, carried: &mut Carried) {
    let top = path::parent(&carried.file).to_string();
    let (classes, mut names, mut places) =
        (classes(configs, settings, &top), Vec::new(), BTreeMap::new());
    let mut listed = BTreeSet::new();
    for layer in config::items(&settings["layers"]) {
        let name = layer["name"].as_str().unwrap_or_default();
        let collectors = match Collector::all_of(&layer["collectors"], &top) {
            Ok(collectors) => collectors,
            Err(cause) => {
                carried.skip(format!("layer {name}"), cause);
                continue;
            }
        };
        let holds = |class: &Class| collectors.iter().any(|it| it.holds(class));
        let (members, others): (Vec<&Class>, Vec<&Class>) =
            classes.iter().partition(|it| holds(it));
        let beyond = BTreeSet::from_iter(
            members.iter().flat_map(|it| neighbours(it)).filter(|it| !holds(it)).map(|it| it.file),
        );
        let others =
            Vec::from_iter(others.iter().map(|it| &it.file).chain(&beyond).map(String::as_str));
        let members = Vec::from_iter(members.iter().map(|it| &*it.file));
        if members.is_empty() {
            carried.skip(format!("layer {name}"), "it has no class of the project");
        }
        for (place, _) in paths::outermost(&members, &others) {
            listed.extend(place.ends_with(".php").then_some(name));
            places.entry(place.to_string()).or_insert(names.len());
        }
        names.push(name);
    }
    let parts = Parts::new(places);
    for (number, name) in names.iter().enumerate() {
        let allowed = allowed_by(&settings["ruleset"], name);
        let is_forbidden = |other: usize| other != number && !allowed.contains(names[other]);
        carried.rules.extend(parts.forbidding(
            &format!("layer {name}"),
            |it| it == number,
            is_forbidden,
        ));
    }
    for name in listed {
        carried.skip(
            format!("new classes of layer {name}"),
            "it goes by their names, so its files are listed one by one",
        );
    }
}

/// `+Layer` allows all that this layer may use, too.
fn allowed_by<'v>(ruleset: &'v Value, layer: &'v str) -> BTreeSet<&'v str> {
    let (mut allowed, mut followed, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![layer]);
    while let Some(layer) = pending.pop() {
        for entry in config::strings(&ruleset[layer]) {
            allowed.insert(entry.trim_start_matches('+'));
            pending.extend(entry.strip_prefix('+').filter(|it| followed.insert(*it)));
        }
    }
    allowed
}
