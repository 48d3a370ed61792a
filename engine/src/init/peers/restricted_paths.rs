//! The zones of ESLint's `import/no-restricted-paths`.

use serde::Deserialize;

use super::config::{self, Configs, Strings};
use super::{Carried, eslint, paths};
use crate::init::NewRule;
use crate::init::new_rule::{literal, negated};
use crate::policy::Constraint;
use crate::{path, text};

const RULE: &str = "no-restricted-paths";

/// The files in `target` may not import those in `from`.
#[derive(Deserialize)]
struct Zone {
    target: Strings,
    from: Strings,
    #[serde(default)]
    except: Strings,
    message: Option<String>,
}

pub fn read(configs: &Configs<'_>) -> Result<Vec<Carried>, String> {
    let silencer = |lines: &[&str], import| eslint::is_disabled(RULE, lines, import);
    eslint::carry(configs, RULE, silencer, |setting, carried| {
        let options = &setting.options;
        let base = config::shaped::<Option<String>>(&options["basePath"]);
        let base = base.map(|it| resolved(path::parent(setting.file), &it.unwrap_or_default()));
        let files = paths::files_like(configs.tree, "", "a.js");
        // Where a program builds the options, this has its place.
        let zones = config::items(options.get("zones").unwrap_or(options));
        for (zone, number) in zones.iter().zip(1..) {
            let rules = base.clone().and_then(|base| rules(&base, config::shaped(zone)?, &files));
            carried.add(&format!("zone {number}"), rules);
        }
        Ok(())
    })
}

fn resolved(folder: &str, written: &str) -> String {
    path::join(if written.starts_with('/') { "" } else { folder }, written)
}

fn is_glob(text: &str) -> bool {
    text.contains(['*', '{']) || ["!(", "@(", "+(", "?("].iter().any(|it| text.contains(it))
}

fn rules(base: &str, zone: Zone, files: &[&str]) -> Result<Vec<NewRule>, String> {
    let shown = |paths: &[String]| {
        text::list(paths.iter().map(|it| path::relative(base, &resolved(base, it))), 2)
    };
    let name = format!("{} from {}", shown(&zone.target), shown(&zone.from));
    let mut denied = Vec::new();
    for from in zone.from.iter() {
        let mut list = patterns(base, from, files)?;
        for exception in zone.except.iter() {
            // A glob is held against the absolute path, and a plain path starts at `from`.
            let spared = match is_glob(from) {
                true if !exception.starts_with(['*', '/']) => continue,
                true => patterns("", exception, files)?,
                false => vec![literal(&resolved(&resolved(base, from), exception))],
            };
            let [spared] = &spared[..] else { return Err(no_pattern(exception)) };
            list.push(negated(spared));
        }
        denied.push(list);
    }
    let importers = zone.target.iter().map(|it| patterns(base, it, files));
    let (importers, denied) = (joined(importers.collect::<Result<_, _>>()?), joined(denied));
    let rule = |(from, mut denied): (Vec<String>, Vec<String>)| {
        paths::deny_own_files_too(files, &from, &mut denied);
        NewRule {
            why: zone.message.clone(),
            ..NewRule::new(&name, Constraint::Deny, vec![from, denied])
        }
    };
    Ok(itertools::iproduct!(importers, denied).map(rule).collect())
}

/// A list with a `!` stays apart, since that would take from the others too.
fn joined(lists: Vec<Vec<String>>) -> Vec<Vec<String>> {
    let (plain, mut others): (Vec<_>, Vec<_>) = lists.into_iter().partition(|it| it.len() == 1);
    others.extend((!plain.is_empty()).then(|| plain.concat()));
    others
}

fn no_pattern(glob: &str) -> String {
    format!("no pattern says the same as `{glob}`")
}

fn patterns(base: &str, written: &str, files: &[&str]) -> Result<Vec<String>, String> {
    let place = resolved(base, written);
    if let Some((_, package)) = place.split_once("node_modules/") {
        return Ok(vec![[crate::lang::PACKAGE_PREFIX, &paths::of_glob("", package)].concat()]);
    } else if !is_glob(written) {
        return Ok(vec![literal(&place)]);
    }
    let glob = eslint::braced(&place);
    let (glob, spared) = match glob.split_once("!(") {
        Some((before, rest)) => {
            let (names, after) = rest.split_once(')').ok_or_else(|| no_pattern(written))?;
            let spared = eslint::braced(&format!("{before}@({names}){after}"));
            ([before, "*", after].concat(), Some(spared))
        }
        None => (glob, None),
    };
    let mut list = vec![paths::of_glob("", &glob)];
    list.extend(spared.iter().map(|it| negated(paths::of_glob("", it))));
    // A glob matches files alone, and a pattern also all that lies in a folder of that name.
    let covers = paths::covering(&list);
    if files.iter().any(|file| covers(file) && !fast_glob::glob_match(&glob, file)) {
        list.push(format!("!{glob}/"));
    }
    let is_plain = !glob.contains("!(") && !glob.contains("*(");
    is_plain.then_some(list).ok_or_else(|| no_pattern(written))
}
