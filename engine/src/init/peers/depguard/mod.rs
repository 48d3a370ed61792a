//! depguard's lists, in golangci-lint's config or in its own.

mod list;

use std::ops::RangeInclusive;

use itertools::Itertools;
use serde_json::{Value, json};

use super::Carried;
use super::config::{self, Configs};
use super::paths::{self, Expression, Spared};
use crate::init::NewRule;
use crate::init::new_rule::{below, negated};
use crate::lang::{self, PACKAGE_PREFIX};
use crate::path;
use crate::policy::Constraint;
use crate::tree::File;
use list::{List, Modules, STANDARD};

const NAME: &str = "depguard";

pub fn read(configs: &Configs<'_>) -> Result<Vec<Carried>, String> {
    let names =
        itertools::iproduct!([".golangci", ".depguard", NAME], ["yml", "yaml", "toml", "json"]);
    let names = Vec::from_iter(names.map(|(stem, extension)| [stem, ".", extension].concat()));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let is_own = |file: &File| file.name().contains(NAME);
    let mut all = Vec::new();
    for file in configs.find(&names, |file| is_own(file) || configs.mentions(file, NAME)) {
        let data = configs.data(file)?;
        let lists = if is_own(file) { Some(lists_in(&data, &data)) } else { enabled_lists(&data) };
        if let Some(lists) = lists {
            let lists: serde_json::Map<_, _> = config::shaped_file(file, &lists)?;
            all.push(carry(configs, file, &data, lists));
        }
    }
    Ok(all)
}

/// It is `None` if golangci-lint does not run depguard.
fn enabled_lists(data: &Value) -> Option<Value> {
    let linters = &data["linters"];
    let lists = |key: &str| config::strings(&linters[key]).any(|it| it == NAME);
    let runs_all = linters["default"] == "all" || linters["enable-all"] == true;
    let settings = linters["settings"].get(NAME).unwrap_or(&data["linters-settings"][NAME]);
    (lists("enable") || runs_all && !lists("disable"))
        .then(|| lists_in(settings, &settings["rules"]))
}

/// The lists by name. Version 1 had a single one, in the settings themselves.
fn lists_in(settings: &Value, named: &Value) -> Value {
    let messages = config::items(&settings["packages-with-error-message"]).iter();
    let mut listed = serde_json::Map::from_iter(
        config::strings(&settings["packages"]).map(|it| (it.into(), "".into())),
    );
    listed.extend(
        messages.filter_map(Value::as_object).flatten().map(|(a, b)| (a.clone(), b.clone())),
    );
    let kind = settings["list-type"].as_str().or(settings["type"].as_str()).unwrap_or_default();
    let has_standard = settings["include-go-root"] == true || settings["includeGoStdLib"] == true;
    if matches!(&*kind.to_lowercase(), "allowlist" | "whitelist") {
        let allowed = listed.keys().map(String::as_str).chain((!has_standard).then_some(STANDARD));
        json!({"main": {"allow": Vec::from_iter(allowed)}})
    } else if !listed.is_empty() {
        listed.retain(|name, _| has_standard || name.contains('.'));
        json!({"main": {"deny": listed}})
    } else if named.is_null() {
        json!({"main": {"allow": [STANDARD]}})
    } else {
        named.clone()
    }
}

fn carry(
    configs: &Configs<'_>,
    file: &File,
    data: &Value,
    lists: serde_json::Map<String, Value>,
) -> Carried {
    let (folder, mut carried) = (path::parent(file.path()), Carried::new(file.path()));
    let files = paths::files_like(configs.tree, folder, "a.go");
    let modules = configs.find(&["go.mod"], |_| true).into_iter().filter_map(|file| {
        Some((lang::go_module_path(&configs.text(file).ok()?)?, path::parent(file.path())))
    });
    let modules = Modules(modules.collect());
    let (spared, by_text) = exclusions(data, folder, &files, &mut carried);
    for (name, list) in &lists {
        let rules = config::shaped::<List>(list).map(|list| {
            for (outer, inner) in list.nested_entries() {
                let cause = format!(
                    "depguard overlooks `{outer}` for a path that sorts after `{inner}`, and wyx does not"
                );
                carried.skip(format!("the order of the entries of {name}"), cause);
            }
            let mut from = importers(folder, &list.files);
            spared.take_from(&mut from);
            let rule = |(mut denied, why): (Vec<String>, String)| {
                let mut from = from.clone();
                paths::deny_own_files_too(&files, &from, &mut denied);
                // golangci-lint holds such an exclusion against the message, which has the package.
                let message = format!(
                    "import '{}' is not allowed from list '{name}': {why}",
                    denied[0].trim_start_matches(PACKAGE_PREFIX).trim_end_matches('*')
                );
                let excluded = by_text.iter().filter(|(text, _)| text.is_match(message.as_bytes()));
                excluded.for_each(|(_, spared)| spared.take_from(&mut from));
                let rule = NewRule::new(name, Constraint::Deny, vec![from, denied]);
                NewRule { why: Some(why), covers_tests: true, silencer: Some(is_silenced), ..rule }
            };
            list.denials(&modules).into_iter().map(rule).collect()
        });
        carried.add(name, rules);
    }
    carried
}

/// depguard holds its globs against absolute paths, so each starts with `**` or a variable.
fn importers(folder: &str, globs: &[String]) -> Vec<String> {
    let pattern = |glob: &str| match glob {
        "$all" => below(folder, "**/*.go"),
        "$test" => below(folder, "**/*_test.go"),
        _ => {
            let inside =
                glob.trim_start_matches("${base-path}/").trim_start_matches("${config-path}/");
            // Here `**` may share a part of the path with other text.
            let mut parts = path::parts(inside).map(|part| match part.strip_prefix("**") {
                Some(rest) if !rest.is_empty() => format!("**/*{rest}"),
                _ if part.len() > 2 => part.replace("**", "*"),
                _ => part.into(),
            });
            // And between two slashes it is at least one folder.
            let deep = if inside.contains("/**/") { "/*/**/" } else { "/**/" };
            let glob = parts.join("/").replace("/**/", deep);
            paths::of_glob(folder, &glob)
        }
    };
    let (spared, named): (Vec<&String>, Vec<&String>) =
        globs.iter().partition(|it| it.starts_with('!'));
    let all = named.is_empty().then(|| pattern("$all"));
    let spared = spared.iter().map(|it| negated(pattern(&it[1..])));
    all.into_iter().chain(named.iter().map(|it| pattern(it))).chain(spared).collect()
}

/// The files in which golangci-lint reports nothing of depguard, and those where that goes by the message.
fn exclusions<'t>(
    data: &Value,
    folder: &str,
    files: &[&'t str],
    carried: &mut Carried,
) -> (Spared<'t>, Vec<(paths::Regex, Spared<'t>)>) {
    let (new, old, run) = (&data["linters"]["exclusions"], &data["issues"], &data["run"]);
    let spared = |excluded: &[&str], only: &[&str]| {
        let compiled =
            |all: &[&str]| all.iter().map(|it| paths::matcher(it)).collect::<Result<Vec<_>, _>>();
        let (regexes, only) = (compiled(excluded)?, compiled(only)?);
        let is_kept = |file: &str| {
            let matches = |it: &paths::Regex| {
                it.is_match(path::inside(file, folder).unwrap_or(file).as_bytes())
            };
            !regexes.iter().any(matches) && (only.is_empty() || only.iter().any(matches))
        };
        let hints = excluded
            .iter()
            .filter_map(|it| Expression::plain(it).ok())
            .flat_map(|it| it.patterns(folder));
        Ok::<_, String>(Spared::of(files, is_kept, &Vec::from_iter(hints)))
    };
    let lists = [
        &new["paths"],
        &old["exclude-dirs"],
        &old["exclude-files"],
        &run["skip-dirs"],
        &run["skip-files"],
    ];
    let mut excluded = Vec::from_iter(lists.into_iter().flat_map(config::strings));
    excluded.extend((run["tests"] == false).then_some(r"_test\.go$"));
    excluded.push("(^|/)testdata/");
    let (mut only, mut by_text) =
        (Vec::from_iter(config::strings(&new["paths-except"])), Vec::new());
    for rule in config::items(&new["rules"]).iter().chain(config::items(&old["exclude-rules"])) {
        let names_it = config::strings(&rule["linters"]).any(|it| it == NAME);
        let [paths, others] = ["path", "path-except"].map(|key| Vec::from_iter(rule[key].as_str()));
        match rule["text"].as_str() {
            _ if !names_it && !rule["linters"].is_null() => {}
            None if rule["source"].is_null() => {
                excluded.extend(paths);
                only.extend(others);
            }
            Some(text) if rule["source"].is_null() && paths.len() + others.len() > 0 => {
                by_text.extend(paths::matcher(text).ok().zip(spared(&paths, &others).ok()));
            }
            _ if names_it => {
                carried.skip("an exclusion", "it goes by the text of a line or a message")
            }
            _ => {}
        }
    }
    let spared = spared(&excluded, &only).map_err(|cause| carried.skip("the exclusions", cause));
    (spared.unwrap_or_default(), by_text)
}

/// golangci-lint also leaves generated files alone.
fn is_silenced(lines: &[&str], import: RangeInclusive<usize>) -> bool {
    let has_mark = |line: &&str| {
        let rest = line.split_once("//nolint").or(line.split_once("// nolint")).map(|it| it.1);
        let linters = rest.and_then(|it| it.split("//").next());
        linters
            .is_some_and(|it| !it.starts_with(':') || it.contains(NAME) || it.starts_with(":all"))
    };
    let before = &lines[..*import.start()];
    let mut header = before.iter().take_while(|line| !line.starts_with("package "));
    header.any(|line| has_mark(line) || line.starts_with("// Code generated"))
        || before.last().is_some_and(|line| line.trim_start().starts_with("//") && has_mark(line))
        || lines[import].iter().any(has_mark)
}
