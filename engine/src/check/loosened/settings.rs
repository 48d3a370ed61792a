//! What `wyx.toml` and the ignore rules come to allow.

use std::collections::{BTreeMap, HashMap};

use super::{Loosening, MAX_LISTED, Texts};
use crate::project::{Project, config};
use crate::spec::Kind;
use crate::tree::{Foreign, GITIGNORE, IgnoreRules};
use crate::{lang, path, rules, text};

/// `dropped` are the files that have left the project and still exist.
pub fn loosenings(before: &Project, after: &Project, dropped: &[&str]) -> Vec<Loosening> {
    let (excluded, hidden): (Vec<&str>, Vec<&str>) =
        dropped.iter().partition(|path| after.tree.is_excluded(path));
    let mut found = Vec::new();
    if before.config != after.config {
        let texts = Texts::of((before, config::FILE_NAME), (after, config::FILE_NAME));
        let changes = in_config(before, after, &excluded).into_iter();
        for (subject, what) in changes.chain(super::resolve::changes(before, after)) {
            let line = texts.line_about(subject);
            found.push(Loosening { file: config::FILE_NAME.into(), line, what });
        }
    }
    found.extend(hidden_by(before, after, &hidden));
    found
}

/// Each change, after the word that marks its line.
fn in_config<'p>(
    before: &'p Project,
    after: &'p Project,
    excluded: &[&str],
) -> Vec<(&'p str, String)> {
    let (old, new, mut changes) = (&before.config, &after.config, Vec::new());
    if old.enabled && !new.enabled {
        changes.push(("enabled", "now switches wyx off".into()));
    }
    if new.guard < old.guard {
        let (from, to) = (old.guard.name(), new.guard.name());
        changes.push(("guard", format!("now lowers `guard` from \"{from}\" to \"{to}\"")));
    }
    let (old_rules, new_rules) = (old.excludes(), new.excludes());
    let is_lost = |glob: &str| {
        let rules = IgnoreRules::of_excludes(&[glob.into()]).unwrap_or_default();
        samples(glob).iter().any(|it| new_rules.covers(it) && !old_rules.covers(it))
            || excluded.iter().any(|file| rules.covers(file))
    };
    let known = changes.len();
    for glob in new.exclude.iter().filter(|it| !it.starts_with('!') && !old.exclude.contains(it)) {
        if is_lost(glob) {
            changes.push((glob, format!("now excludes `{glob}`")));
        }
    }
    // The last glob that matches decides, so an exception is also lost when another moves past it.
    for glob in old.exclude.iter().filter_map(|glob| glob.strip_prefix('!')) {
        let is_excluded = |it: &String| new_rules.covers(it) && !old_rules.covers(it);
        if samples(glob).iter().any(is_excluded) {
            changes.push((glob, format!("no longer keeps `{glob}` from being excluded")));
        }
    }
    if changes.len() == known && !excluded.is_empty() {
        changes.push(("exclude", format!("now excludes {}", text::list(excluded, MAX_LISTED))));
    }
    changes
}

/// Paths that `glob` would cover, since it also holds for files that do not exist yet.
fn samples(glob: &str) -> Vec<String> {
    let name = glob.trim_start_matches("./").trim_matches('/');
    let mut samples = vec![path::join(name, "_")];
    // A glob without a slash holds at any depth.
    if !glob.trim_end_matches('/').contains('/') {
        samples.push(format!("_/{name}/_"));
    }
    samples
}

/// The `.gitignore` or marker that takes each of `files` out of the project's boundaries.
fn hidden_by(before: &Project, after: &Project, files: &[&str]) -> Vec<Loosening> {
    let has_boundaries = |file: &&&str| {
        Kind::of(path::name(file)).is_some()
            || lang::is_code_in(&before.tree, file)
                && (before.owner(file).is_some() || rules::project::is_bound(before, file))
    };
    let mut causes = HashMap::new();
    let mut by_cause: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for file in files.iter().filter(has_boundaries) {
        let folder = path::parent(file);
        let cause = causes.entry(folder).or_insert_with(|| cause_in(before, after, folder));
        by_cause.entry(cause.clone()).or_default().push(file);
    }
    let describe = |(file, hidden): (String, Vec<&str>)| {
        let folder = path::parent(&file);
        if let Some((_, kind)) = after.tree.foreign_marker(folder) {
            let noun = match kind {
                Foreign::Repository => "a repository of its own",
                Foreign::Environment => "a virtual environment",
                Foreign::Project => "a project of its own",
            };
            let what = format!("now makes {folder} {noun}, outside these boundaries");
            return Loosening { file, line: 1, what };
        }
        let line = Texts::of((before, &file), (after, &file)).line_about(path::name(hidden[0]));
        Loosening { file, line, what: format!("now ignores {}", text::list(hidden, MAX_LISTED)) }
    };
    by_cause.into_iter().map(describe).collect()
}

fn cause_in(before: &Project, after: &Project, folder: &str) -> String {
    let text = |project: &Project, path: &str| project.tree.read_path(path, text::MIB).ok();
    let mut ignores = path::upwards(folder).map(|it| path::join(it, GITIGNORE));
    path::upwards(folder)
        .find_map(|it| Some(after.tree.foreign_marker(it)?.0))
        .or_else(|| ignores.find(|it| text(before, it) != text(after, it)))
        .unwrap_or_else(|| GITIGNORE.into())
}
