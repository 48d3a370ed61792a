//! Packwerk's packages, with their dependencies and their privacy.

use serde_json::Value;

use super::Carried;
use super::config::{self, Configs};
use super::paths::{self, Parts, Spared};
use crate::init::NewRule;
use crate::init::new_rule::{literal, negated};
use crate::path;
use crate::policy::Constraint;

const USUAL_EXCLUDE: &str = "{bin,node_modules,script,tmp,vendor}/**/*";

/// The checks of its extensions that have no rule here.
const OTHER_CHECKS: [&str; 4] =
    ["enforce_layers", "enforce_architecture", "enforce_visibility", "enforce_folder_privacy"];

pub fn read(configs: &Configs<'_>) -> Result<Vec<Carried>, String> {
    let files = configs.find(&["packwerk.yml"], |_| true).into_iter();
    files.map(|file| carry(configs, file.path(), &configs.data(file)?)).collect()
}

fn is_on(setting: &Value) -> bool {
    !matches!(setting, Value::Null | Value::Bool(false))
}

fn carry(configs: &Configs<'_>, file: &str, settings: &Value) -> Result<Carried, String> {
    let (tree, top) = (configs.tree, path::parent(file));
    let globs = |key: &str, usual: &str| {
        let listed =
            config::strings(&settings[key]).chain(settings[key].is_null().then_some(usual));
        Vec::from_iter(listed.map(|glob| path::join(top, glob)))
    };
    let excludes = globs("exclude", USUAL_EXCLUDE);
    let is_kept = |file: &str| !excludes.iter().any(|glob| fast_glob::glob_match(glob, file));
    let homes = globs("package_paths", "**");
    let dirs = homes.iter().flat_map(|glob| tree.dirs_matching(glob)).chain(tree.dir(top));
    let mut packages = std::collections::BTreeMap::new();
    for dir in dirs {
        if let Some(manifest) = dir.file("package.yml").filter(|it| is_kept(it.path())) {
            packages.insert(dir.path(), configs.data(manifest)?);
        }
    }
    let folders = Vec::from_iter(packages.keys().copied());
    let parts = Parts::new(folders.iter().map(|it| it.to_string()).zip(0..));

    let mut carried = Carried::new(file);
    for (number, (&folder, package)) in packages.iter().enumerate() {
        let name = if folder.is_empty() { "the root package" } else { folder };
        if is_on(&package["enforce_dependencies"]) {
            let allowed = Vec::from_iter(
                config::strings(&package["dependencies"]).map(|it| path::join(top, it)),
            );
            let is_forbidden =
                |other: usize| other != number && !allowed.iter().any(|it| it == folders[other]);
            carried.rules.extend(parts.forbidding(
                &format!("dependencies of {name}"),
                |it| it == number,
                is_forbidden,
            ));
        }
        if package["enforce_privacy"].is_array() || is_on(&package["private_constants"]) {
            carried.skip(format!("privacy of {name}"), "a rule names files, and not constants");
        } else if is_on(&package["enforce_privacy"]) {
            let public =
                path::join(folder, package["public_path"].as_str().unwrap_or("app/public"));
            let mut private = parts.all(|it| it == number, false);
            private.extend(tree.dir(&public).map(|_| negated(literal(&public))));
            let lists = vec![parts.all(|it| it != number, false), private];
            carried.rules.push(NewRule::new(format!("privacy of {name}"), Constraint::Deny, lists));
        }
        for check in OTHER_CHECKS.iter().filter(|check| is_on(&package[**check])) {
            carried
                .skip(format!("`{check}` of {name}"), "`init` does not translate that extension");
        }
    }
    let hints = Vec::from_iter(excludes.iter().map(|glob| paths::of_glob("", glob)));
    let spared = Spared::of(&paths::files_like(tree, top, "a.rb"), is_kept, &hints);
    for rule in &mut carried.rules {
        spared.take_from(&mut rule.lists[0]);
        rule.covers_tests = true;
    }
    carried
        .rules
        .retain(|rule| rule.lists.iter().all(|list| list.iter().any(|it| !it.starts_with('!'))));
    Ok(carried)
}
