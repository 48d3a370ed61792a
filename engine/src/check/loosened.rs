//! What a later snapshot's specs and settings allow that an earlier one's did not.

use crate::lang;
use crate::path;
use crate::project::Project;
use crate::project::config::{self, Config};
use crate::rules::{Finding, Rule, Severity};
use crate::spec::{Item, Kind, Spec};
use crate::text;
use crate::tree::{FileChange, GITIGNORE};

pub const RULE: Rule =
    Rule { name: "loosened", summary: "A spec or a setting allows more than it did at the base." };

const MAX_LISTED_FILES: usize = 3;

#[derive(PartialEq)]
pub struct Loosening {
    /// The spec or setting that changed.
    pub file: String,
    /// It goes on from the file's name: "now declares Orders".
    pub what: String,
}

impl std::fmt::Display for Loosening {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.file, self.what)
    }
}

pub fn finding(loosening: &Loosening) -> Finding {
    let Loosening { file, what } = loosening;
    Finding::on_line(RULE, Severity::Medium, file, 1, &format!("{what}.")).about(None, what)
}

pub fn between(before: &Project, after: &Project) -> Vec<Loosening> {
    let mut found = Vec::new();
    let mut add = |file: &str, changes: Vec<String>| {
        found.extend(changes.into_iter().map(|what| Loosening { file: file.into(), what }));
    };
    let changes = after.tree.changes_since(&before.tree).files;
    let is_dropped = |it: &&FileChange<'_>| {
        it.after.is_none() && !after.tree.admits(it.path) && after.tree.exists(it.path)
    };
    let (excluded, hidden): (Vec<&str>, Vec<&str>) = changes
        .iter()
        .filter(is_dropped)
        .map(|it| it.path)
        .partition(|it| after.tree.is_excluded(it));
    add(config::FILE_NAME, between_configs(&before.config, &after.config));
    for (file, what) in hidden_by(before, after, &hidden) {
        add(&file, vec![what]);
    }
    for change in changes.iter().filter(|change| Kind::of(path::name(change.path)).is_some()) {
        let (old, new) = (before.spec_at(change.path), after.spec_at(change.path));
        let is_told = excluded.contains(&change.path) || hidden.contains(&change.path);
        if !is_told && (new.is_some() || old.is_some_and(|old| !is_moot(before, after, old))) {
            add(change.path, between_specs(after, old.map(|it| &**it), new.map(|it| &**it)));
        }
    }
    found
}

/// Whether a spec that is gone has only moved to another folder, or went with all of its code.
fn is_moot(before: &Project, after: &Project, old: &Spec) -> bool {
    let is_same = |new: &Spec| new.digest == old.digest || new.name == old.name;
    let mut specs = after.catalog().of_kind(old.kind);
    specs.any(|new| is_same(new) && before.spec_at(&new.path).is_none())
        || after.module_code(old.folder()).next().is_none()
            && before.module_code(old.folder()).next().is_some()
}

/// The `.gitignore` or nested `wyx.toml` that takes each of `files` out of the project's boundaries.
fn hidden_by(before: &Project, after: &Project, files: &[&str]) -> Vec<(String, String)> {
    let has_boundaries = |file: &&&str| {
        Kind::of(path::name(file)).is_some()
            || lang::is_code_in(&before.tree, file) && before.owner(file).is_some()
    };
    let text = |project: &Project, path: &str| project.tree.read_path(path, text::MIB).ok();
    let mut causes = std::collections::HashMap::new();
    let mut by_cause: std::collections::BTreeMap<String, Vec<&str>> = Default::default();
    for file in files.iter().filter(has_boundaries) {
        let cause = causes.entry(path::parent(file)).or_insert_with_key(|folder| {
            let nested = path::upwards(folder)
                .filter(|it| !it.is_empty())
                .map(|it| path::join(it, config::FILE_NAME));
            let ignores = || path::upwards(folder).map(|folder| path::join(folder, GITIGNORE));
            let changed = ignores().find(|it| text(before, it) != text(after, it));
            nested
                .into_iter()
                .find(|it| text(after, it).is_some())
                .or(changed)
                .or_else(|| ignores().last())
        });
        by_cause.entry(cause.clone().unwrap_or_default()).or_default().push(file);
    }
    let describe = |(cause, files): (String, Vec<&str>)| {
        let what = if path::name(&cause) == config::FILE_NAME {
            format!(
                "now makes {} a project of its own, outside these boundaries",
                path::parent(&cause)
            )
        } else {
            format!("now ignores {}", text::list(files, MAX_LISTED_FILES))
        };
        (cause, what)
    };
    by_cause.into_iter().map(describe).collect()
}

fn between_configs(old: &Config, new: &Config) -> Vec<String> {
    let mut changes = Vec::new();
    changes.extend((old.enabled && !new.enabled).then(|| "now switches wyx off".to_string()));
    changes.extend((new.guard < old.guard).then(|| {
        format!("now lowers `guard` from \"{}\" to \"{}\"", old.guard.name(), new.guard.name())
    }));
    let is_exception = |glob: &str| glob.starts_with('!');
    let position = |globs: &[String], glob: &String| globs.iter().rposition(|it| it == glob);
    for glob in new.exclude.iter().filter(|it| !is_exception(it) && !old.exclude.contains(it)) {
        changes.push(format!("now excludes `{glob}`"));
    }
    // The last glob that matches decides, so an exception is also lost when another moves past it.
    for exception in old.exclude.iter().filter(|glob| is_exception(glob)) {
        let (then, now) = (position(&old.exclude, exception), position(&new.exclude, exception));
        let is_overtaken = |glob: &String| {
            position(&old.exclude, glob).is_some_and(|it| Some(it) < then)
                && position(&new.exclude, glob) > now
        };
        if new.exclude.iter().any(|glob| !is_exception(glob) && is_overtaken(glob)) {
            changes.push(format!("no longer keeps `{}` from being excluded", &exception[1..]));
        }
    }
    changes
}

fn between_specs(project: &Project, old: Option<&Spec>, new: Option<&Spec>) -> Vec<String> {
    let old = old.filter(|spec| spec.problem.is_none());
    match (old, new.filter(|spec| spec.problem.is_none())) {
        (Some(old), None) if old.kind == Kind::Concept => {
            vec!["is no longer in force".into()]
        }
        (_, None) => Vec::new(),
        (None, Some(new)) if new.kind == Kind::Concept => Vec::new(),
        (old, Some(new)) => {
            let mut changes = newly_declared(project, old, new);
            changes.extend(
                old.filter(|old| old.kind == Kind::Concept)
                    .into_iter()
                    .flat_map(|old| opened(project, old, new)),
            );
            changes.into_iter().map(|change| format!("now {change}")).collect()
        }
    }
}

fn newly_declared(project: &Project, old: Option<&Spec>, new: &Spec) -> Vec<String> {
    let was_judged = match (new.kind, old) {
        (Kind::Concept, Some(old)) => old.dependencies.is_some(),
        (_, Some(_)) => true,
        (_, None) => project.owner(&new.path).is_some_and(|owner| owner.dependencies.is_some()),
    };
    if !was_judged {
        return Vec::new();
    }
    if new.kind == Kind::Concept && new.dependencies.is_none() {
        return vec!["has no `dependencies`, so it may import any concept".into()];
    }
    let before = old.map(|old| project.catalog().declared_by(old)).unwrap_or_default();
    let owner = project.owner(&new.path).map(|owner| &owner.path);
    let mut declared = project.catalog().declared_by(new);
    declared.retain(|concept| {
        Some(&concept.path) != owner && before.iter().all(|known| known.path != concept.path)
    });
    declared.into_iter().map(|concept| format!("declares {}", concept.name)).collect()
}

/// The ways in which a concept opens up to others, or excuses itself.
fn opened(project: &Project, old: &Spec, new: &Spec) -> Vec<String> {
    let has = |items: &[Item], item: &Item| items.iter().any(|other| other.text == item.text);
    let mut changes = Vec::new();
    match (&old.public_files, &new.public_files) {
        (Some(_), None) => changes.push("has no `public files`".to_string()),
        (Some(old_globs), Some(new_globs)) => {
            let is_opened = |path: &str| new.lists_as_public(path) && !old.lists_as_public(path);
            let files: Vec<&str> = project
                .module_files(new.folder())
                .map(|file| file.path())
                .filter(|path| is_opened(path))
                .collect();
            let opens = |glob: &&Item| {
                is_opened(&path::join(new.folder(), &glob.text))
                    || files.iter().any(|file| new.glob_covers(&glob.text, file))
            };
            changes.extend(
                new_globs
                    .iter()
                    .filter(|glob| !has(old_globs, glob))
                    .filter(opens)
                    .map(|glob| format!("makes `{}` public", glob.text)),
            );
            if changes.is_empty() {
                changes.extend(files.iter().map(|file| format!("makes {file} public")));
            }
        }
        (None, _) => {}
    }
    changes.extend(
        (new.is_shared && !old.is_shared).then(|| "is shared, so any concept may use it".into()),
    );
    changes.extend(
        old.owns
            .iter()
            .filter(|owned| !has(&new.owns, owned))
            .map(|owned| format!("does not own `{}`", owned.text)),
    );
    let couplings = new
        .couplings
        .iter()
        .filter(|entry| old.couplings.iter().all(|known| known.head != entry.head));
    changes.extend(couplings.map(|entry| format!("lists {} as a known coupling", entry.head)));
    changes
}
