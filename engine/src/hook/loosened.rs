//! What a new version of a spec or of `wyx.toml` allows that the old one did not.

use crate::config::{self, Config};
use crate::path;
use crate::project::Project;
use crate::spec::{Item, Kind, Spec};

/// `None` stands for no file. Each change reads as a clause.
pub fn between_texts(
    project: &Project,
    path: &str,
    old: Option<&str>,
    new: Option<&str>,
) -> Vec<String> {
    if path == config::FILE_NAME {
        let parse = |text: Option<&str>| Config::parse(text.unwrap_or_default());
        return between_configs(&parse(old), &parse(new));
    }
    let parse = |text: Option<&str>| text.map(|text| Spec::parse(path, text));
    between_specs(project, parse(old).as_ref(), parse(new).as_ref())
}

/// A `wyx.toml` in `folder` takes it out of this project.
pub fn by_nested_project(project: &Project, folder: &str) -> Option<String> {
    let dir = project.tree.dir(folder)?;
    let has_boundaries = !dir.specs_below().is_empty()
        || project.owner_of_folder(folder).is_some() && dir.files_below().next().is_some();
    has_boundaries
        .then(|| format!("{folder} becomes a project of its own, outside these boundaries"))
}

pub fn between_configs(old: &Config, new: &Config) -> Vec<String> {
    let mut changes = Vec::new();
    if !old.enabled {
        return changes;
    }
    changes.extend((!new.enabled).then(|| "switches wyx off".to_string()));
    changes.extend((new.guard < old.guard).then(|| {
        format!("lowers `guard` from \"{}\" to \"{}\"", old.guard.name(), new.guard.name())
    }));
    let excluded =
        new.exclude.iter().filter(|glob| !old.exclude.contains(glob) && !glob.starts_with('!'));
    changes.extend(excluded.map(|glob| format!("excludes `{glob}`")));
    changes.into_iter().map(|change| format!("{} now {change}", config::FILE_NAME)).collect()
}

pub fn between_specs(project: &Project, old: Option<&Spec>, new: Option<&Spec>) -> Vec<String> {
    let old = old.filter(|spec| spec.problem.is_none());
    match (old, new.filter(|spec| spec.problem.is_none())) {
        (Some(old), None) if old.kind == Kind::Concept => {
            vec![format!("{} is no longer in force", old.path)]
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
            changes.into_iter().map(|change| format!("{} now {change}", new.path)).collect()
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
