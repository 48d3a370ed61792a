//! Deptrac's config files, each with those that it imports.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use crate::init::peers::Carried;
use crate::init::peers::config::{self, Configs, Strings};
use crate::path;
use crate::tree::File;

/// Deptrac matches absolute paths, and this stands for the project's root in them.
pub const ROOT: &str = "/_/";

const PROGRAM: &str = "it is a program, which wyx does not run";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    paths: Strings,
    pub exclude_files: Strings,
    layers: Option<Vec<Layer>>,
    ruleset: Value,
    pub skip_violations: Value,
    pub analyser: Value,
    /// The folder of the first file, at which paths start.
    #[serde(skip)]
    pub top: String,
}

#[derive(Deserialize)]
pub struct Layer {
    pub name: String,
    pub collectors: Vec<Value>,
}

/// A project may have several configs side by side, as for its layers and for its modules.
pub fn all(configs: &Configs<'_>) -> Result<Vec<(Settings, Carried)>, String> {
    let is_named = |name: &str| name.contains("deptrac") || name.contains("depfile");
    let is_config = |file: &&File| match path::extension(file.name().trim_end_matches(".dist")) {
        "yaml" | "yml" => {
            is_named(path::ending(file.path(), 2))
                && ["layers", "imports"].iter().any(|it| configs.mentions(file, it))
        }
        "php" => is_named(file.name()) && configs.mentions(file, "DeptracConfig $"),
        _ => false,
    };
    let (mut all, mut imported) = (Vec::new(), BTreeSet::new());
    for file in configs.folders.iter().flat_map(|dir| dir.files()).filter(is_config) {
        let (mut carried, mut read) = (Carried::new(file.path()), Vec::new());
        let (mut data, top) =
            (merged(configs, file, &mut read, &mut carried)?, path::parent(file.path()));
        let mut parameters = data["parameters"].clone();
        for name in ["projectDirectory", "currentWorkingDirectory", "depfileDirectory"] {
            merge(
                &mut parameters,
                serde_json::json!({name: ([ROOT, top].concat().trim_end_matches('/'))}),
            );
        }
        fill_in(&mut data, &parameters);
        let settings = data.get("deptrac").or(data.get("parameters")).unwrap_or(&data);
        let settings = Settings { top: top.into(), ..config::shaped_file(file, settings)? };
        if !data["services"].is_null() {
            carried.skip("`services`", "they are programs, which may allow or forbid more");
        }
        imported.extend(read.into_iter().skip(1));
        all.push((settings, carried));
    }
    all.retain(|(_, carried)| !imported.contains(&*carried.file));
    Ok(all)
}

fn merged<'t>(
    configs: &Configs<'t>,
    file: &'t File,
    read: &mut Vec<&'t str>,
    carried: &mut Carried,
) -> Result<Value, String> {
    let mut all = serde_json::json!({});
    if read.contains(&file.path()) {
        return Ok(all);
    }
    read.push(file.path());
    if file.name().ends_with(".php") {
        carried.skip(file.path(), PROGRAM);
        return Ok(all);
    }
    let data = configs.data(file)?;
    for import in config::items(&data["imports"]).iter().chain(config::items(&data["baseline"])) {
        let name = import.as_str().or(import["resource"].as_str()).unwrap_or_default();
        let place = path::join(path::parent(file.path()), name);
        let folders = configs.tree.dirs_matching(path::parent(&place)).into_iter();
        let files = folders.flat_map(|dir| dir.files());
        let files = Vec::from_iter(files.filter(|it| fast_glob::glob_match(&place, it.path())));
        if files.is_empty() {
            carried.skip(format!("the import `{name}`"), "that is no file of the project");
        }
        for file in files {
            merge(&mut all, merged(configs, file, read, carried)?);
        }
    }
    merge(&mut all, data);
    Ok(all)
}

/// As Symfony does it: lists are joined, and tables are merged key by key.
fn merge(base: &mut Value, more: Value) {
    match (base, more) {
        (Value::Array(base), Value::Array(more)) => base.extend(more),
        (Value::Object(base), Value::Object(more)) => {
            more.into_iter()
                .for_each(|(key, it)| merge(base.entry(key).or_insert(Value::Null), it));
        }
        (Value::Object(_), Value::Array(more)) if more.is_empty() => {}
        (_, Value::Null) => {}
        (base, more) => *base = more,
    }
}

/// Replaces each `%name%`.
fn fill_in(value: &mut Value, parameters: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|it| fill_in(it, parameters)),
        Value::Object(table) => table.values_mut().for_each(|it| fill_in(it, parameters)),
        Value::String(text) if text.contains('%') => {
            for (name, filling) in parameters.as_object().into_iter().flatten() {
                if let Some(filling) = filling.as_str() {
                    *text = text.replace(&format!("%{name}%"), filling);
                }
            }
        }
        _ => {}
    }
}

impl Settings {
    /// The project's path for one that the config gives.
    pub fn place(&self, written: &str) -> String {
        match [written, "/"].concat().strip_prefix(ROOT) {
            Some(inside) => path::join("", inside),
            None => path::join(&self.top, written),
        }
    }

    /// The folders that Deptrac reads.
    pub fn folders(&self) -> Vec<String> {
        let usual = self.paths.is_empty().then_some("src");
        self.paths.iter().map(String::as_str).chain(usual).map(|it| self.place(it)).collect()
    }

    /// The collectors of each layer, which several files may add to.
    pub fn layers(&self) -> Vec<(&str, Vec<&Value>)> {
        let layers = self.layers.iter().flatten();
        let collectors =
            layers.clone().flat_map(|it| it.collectors.iter().map(|one| (&*it.name, one)));
        let mut by_name = BTreeMap::from_iter(collectors.into_group_map());
        layers.filter_map(|it| by_name.remove_entry(&*it.name)).collect()
    }

    /// The layers that `layer` may use. `+Layer` allows all that this one may use, too.
    pub fn allowed<'s>(&'s self, layer: &'s str) -> BTreeSet<&'s str> {
        let (mut allowed, mut followed, mut pending) =
            (BTreeSet::new(), BTreeSet::new(), vec![layer]);
        while let Some(layer) = pending.pop() {
            for entry in config::strings(&self.ruleset[layer]) {
                allowed.insert(entry.trim_start_matches('+'));
                pending.extend(entry.strip_prefix('+').filter(|it| followed.insert(*it)));
            }
        }
        allowed
    }
}
