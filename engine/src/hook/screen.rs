//! Telling whether a project has specs, and whether a call comes near one, without judging any code.

use std::path::{Path, PathBuf};

use wyx_platform::{WithSlashes, respelt};

use super::{Action, mentions};
use crate::lang;
use crate::path::ProjectPath;
use crate::project::{Project, SETTINGS};
use crate::spec::Kind;
use crate::tree::GITIGNORE;

/// Whether the project, or one in it, gives hooks anything to enforce. This walks the whole tree.
pub fn has_specs(project: &Project) -> bool {
    project.has_boundaries()
        || project.members().any(|folder| has_specs(&project.open_nested(folder)))
}

/// Whether the action names a spec, or a file that decides which specs are in force.
pub fn names_spec_or_config(action: &Action<'_>) -> bool {
    let files = named_files(action);
    let mut names = files.iter().filter_map(|file| file.file_name()?.to_str());
    names.any(|name| Kind::of(name).is_some() || SETTINGS.contains(&name) || name == GITIGNORE)
}

/// Whether the project has rules, or a spec stands in or above a path that the action names. This
/// lists no folder unless there is a file with a spec's name.
pub fn is_near_specs(project: &Project, action: &Action<'_>) -> bool {
    if !project.config.policy.is_empty() {
        return true;
    }
    let (root, files) = (project.root(), named_files(action));
    let spelt = Vec::from_iter(files.iter().map(|file| file.with_slashes()));
    let headed = spelt.iter().filter_map(|file| lang::headed_folder(file)).map(Path::new);
    let above = files
        .iter()
        .flat_map(|file| file.ancestors().take_while(|folder| folder.starts_with(root)));
    // A daemon that was started for an ignored spec would find none, and exit again.
    let is_listed = |spec: &Path| {
        ProjectPath::below(root, spec).is_some_and(|path| project.tree.file(&path).is_some())
    };
    above.chain(headed).any(|folder| {
        let mut specs = Kind::ALL.iter().map(|kind| folder.join(kind.file_name()));
        specs.any(|spec| spec.symlink_metadata().is_ok() && is_listed(&spec))
    })
}

/// The project paths of the files and folders that the action names, as their folders list them.
pub fn named_paths(project: &Project, action: &Action<'_>) -> Vec<String> {
    let (root, files) = (project.root(), named_files(action));
    let inside = files.iter().filter_map(|file| ProjectPath::below(root, &respelt(file, root)));
    inside.map(String::from).collect()
}

fn named_files(action: &Action<'_>) -> Vec<PathBuf> {
    match action {
        Action::BeforeEdit(edits) | Action::AfterEdit(edits) => {
            let paths = edits.iter().flat_map(|edit| edit.paths().map(|path| edit.root.join(path)));
            paths.collect()
        }
        Action::Read(file) => vec![file.clone()],
        Action::BeforeCommand(command) | Action::AfterCommand(command) => {
            mentions::files_in_script(&command.script, &command.folder)
        }
        _ => Vec::new(),
    }
}
