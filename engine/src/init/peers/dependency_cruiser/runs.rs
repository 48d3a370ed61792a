//! The configs that dependency-cruiser is run with, and what its command line adds.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::init::peers::Carried;
use crate::init::peers::config::{self, COMPUTED, Configs};
use crate::path;
use crate::tree::File;

const FILES: [&str; 7] = [
    ".dependency-cruiser.json",
    ".dependency-cruiser.js",
    ".dependency-cruiser.cjs",
    ".dependency-cruiser.mjs",
    ".dependency-cruiser.ts",
    ".dependency-cruiser.cts",
    ".dependency-cruiser.mts",
];

/// A chain of `extends` that is longer than this is a loop.
const MAX_EXTENDS: usize = 8;

/// What a script of `package.json` tells the checker besides its config.
#[derive(Default)]
pub struct Command {
    config: Option<String>,
    pub roots: Vec<String>,
    pub exclude: Option<String>,
    pub include_only: Option<String>,
    pub sees_types: bool,
}

/// Each config, with the folder that the checker runs in.
pub fn all<'t>(configs: &Configs<'t>) -> Result<Vec<(&'t str, &'t File, Command)>, String> {
    let usual = configs.find(&FILES, |_| true).into_iter();
    let usual = BTreeMap::from_iter(usual.map(|file| (path::parent(file.path()), file)));
    let runs_it = |file: &File| {
        configs.mentions(file, "depcruise") || configs.mentions(file, "dependency-cruise")
    };
    let mut runs: Vec<(&str, &File, Command)> = Vec::new();
    for manifest in configs.find(&["package.json"], runs_it) {
        let folder = path::parent(manifest.path());
        for command in Command::of(&configs.data(manifest)?) {
            let named =
                command.config.as_ref().and_then(|it| configs.tree.file(&path::join(folder, it)));
            let Some(file) = named.or(usual.get(folder).copied()) else { continue };
            match runs.iter_mut().find(|it| it.0 == folder && it.1.path() == file.path()) {
                Some(known) => known.2.roots.extend(command.roots),
                None => runs.push((folder, file, command)),
            }
        }
    }
    for (folder, file) in usual {
        if !runs.iter().any(|it| it.0 == folder || it.1.path() == file.path()) {
            runs.push((folder, file, Command::default()));
        }
    }
    runs.sort_by_key(|it| it.0);
    Ok(runs)
}

impl Command {
    /// The scripts that check, as opposed to drawing a graph.
    fn of(manifest: &Value) -> Vec<Command> {
        let scripts = manifest["scripts"].as_object().into_iter().flatten();
        let scripts = scripts.filter_map(|it| shlex::split(it.1.as_str()?));
        let is_program = |word: &String| {
            matches!(path::stem(word), "depcruise" | "dependency-cruise" | "dependency-cruiser")
        };
        let arguments = scripts.filter_map(|words| {
            let rest = &words[words.iter().position(is_program)? + 1..];
            Some(Vec::from_iter(
                rest.iter().take_while(|it| !it.starts_with(['|', '&', '>', ';'])).cloned(),
            ))
        });
        arguments.filter_map(|it| Command::parse(&it)).collect()
    }

    fn parse(arguments: &[String]) -> Option<Command> {
        const SWITCHES: &str = "--cache --no-cache --ignore-known --no-ignore-known --metrics --no-progress --preserve-symlinks --progress";
        let words = arguments
            .iter()
            .flat_map(|it| it.splitn(if it.starts_with("--") { 2 } else { 1 }, '='));
        let (mut words, mut command) = (words.peekable(), Command::default());
        while let Some(word) = words.next() {
            let mut value = || words.next_if(|it| !it.starts_with('-')).map(String::from);
            match word {
                "--config" | "-c" | "--validate" | "-v" => command.config = value(),
                "--exclude" | "-x" => command.exclude = value(),
                "--include-only" | "-I" => command.include_only = value(),
                "--output-type" | "-T" => {
                    _ = value().filter(|it| matches!(&**it, "err" | "err-long"))?
                }
                "--ts-pre-compilation-deps" => command.sees_types = true,
                "--no-config" | "--init" => return None,
                _ if crate::init::is_among(SWITCHES, word) => {}
                _ if word.starts_with('-') => _ = value(),
                root => command.roots.push(root.into()),
            }
        }
        Some(command)
    }
}

/// The config with those that it extends. A rule takes what it lacks from the one of its name there.
pub fn extended<'t>(
    configs: &Configs<'t>,
    file: &'t File,
    depth: usize,
    carried: &mut Carried,
) -> Result<Value, String> {
    let mut data = configs.data(file)?;
    if let Some([wrapped]) = data[config::ARGUMENTS]
        .as_array()
        .map(Vec::as_slice)
        .filter(|_| data["forbidden"].is_null())
    {
        // What a call does to its argument is not known, so the mark stays.
        let mut inner = wrapped.as_object().cloned().unwrap_or_default();
        inner.insert(COMPUTED.into(), data[COMPUTED].clone());
        data = inner.into();
    }
    config::shaped_file::<Map<String, Value>>(file, &data)?;
    for name in config::items(&data["extends"].clone()) {
        let base = name.as_str().and_then(|it| configs.relative(file.path(), it));
        let name = name.as_str().unwrap_or("extends");
        let base = match (base.filter(|_| depth < MAX_EXTENDS), preset(name)) {
            (Some(base), _) => extended(configs, base, depth + 1, carried)?,
            (None, Some(base)) => {
                let cause = "they are about orphans, and about what is installed";
                carried.skip(format!("the rules of `{name}` other than no-circular"), cause);
                base
            }
            (None, None) => {
                carried.skip(format!("the rules of `{name}`"), "that is no file of the project");
                continue;
            }
        };
        let over = |base: &Value, own: &Value| {
            Value::Object(
                [base, own]
                    .into_iter()
                    .filter_map(Value::as_object)
                    .flatten()
                    .map(|(a, b)| (a.clone(), b.clone()))
                    .collect(),
            )
        };
        let mut merged = over(&base, &data);
        merged["options"] = over(&base["options"], &data["options"]);
        for key in ["forbidden", "allowed", "required"] {
            let mut rules = config::items(&data[key]).to_vec();
            for inherited in config::items(&base[key]) {
                match rules
                    .iter_mut()
                    .find(|it| it["name"].is_string() && it["name"] == inherited["name"])
                {
                    Some(own) => *own = over(inherited, own),
                    None => rules.push(inherited.clone()),
                }
            }
            merged[key] = rules.into();
        }
        data = merged;
    }
    Ok(data)
}

/// What wyx can say of a config that comes with the checker.
fn preset(name: &str) -> Option<Value> {
    let variant = name.strip_prefix("dependency-cruiser/configs/recommended")?;
    let severity = if variant.starts_with("-warn-only") { "warn" } else { "error" };
    let rule = json!({"name": "no-circular", "severity": severity, "to": {"circular": true}});
    Some(json!({ "forbidden": [rule] }))
}
