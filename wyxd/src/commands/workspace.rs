//! The project that a command acts on, and the paths that it was given.

use std::path::{Path, PathBuf};

use anstream::eprintln;
use anyhow::{Context, Result, bail};
use wyx_engine::check::Scope;
use wyx_engine::path::ProjectPath;
use wyx_engine::project::Project;
use wyx_engine::spec::Kind;
use wyx_platform::WithSlashes;
use wyx_proto::Surroundings;

use crate::whole_file;

pub fn root() -> Result<PathBuf> {
    Surroundings::current().root().context("the current folder no longer exists")
}

/// Never freed: that would take longer than exiting does.
pub fn project() -> Result<&'static Project> {
    let project = Project::open(root()?);
    if let Some(mistake) = &project.config.mistake {
        bail!("{mistake}");
    }
    Ok(Box::leak(Box::new(project)))
}

/// Writes each text to its file of the project, or none if one would land outside. A link stays one.
pub fn write_all(project: &Project, files: &[(&str, Vec<u8>)]) -> Result<()> {
    let target = |file: &str| wyx_proto::resolve(&project.root().join(file));
    if let Some((file, _)) = files.iter().find(|it| !target(it.0).starts_with(project.root())) {
        bail!("{file} is a link that leaves the project, so it is not written");
    }
    files.iter().try_for_each(|(file, text)| {
        whole_file::write(&target(file), text).with_context(|| format!("cannot write {file}"))
    })
}

/// The project's path for one that was typed. It need not exist.
pub fn project_path(project: &Project, typed: &Path) -> Result<String> {
    let absolute = std::path::absolute(typed)
        .with_context(|| format!("`{}` is not a path", typed.with_slashes()))?;
    let resolved = resolve(&absolute);
    if !resolved.starts_with(project.root()) {
        bail!(
            "{} is outside the project at {}",
            typed.with_slashes(),
            project.root().with_slashes()
        );
    }
    let inside = ProjectPath::below(project.root(), &resolved).map(String::from);
    inside.with_context(|| {
        format!("{} is not valid Unicode, or has a backslash in a name", typed.with_slashes())
    })
}

/// Follows the links in an absolute path. A spec that is a link still speaks for its own folder.
pub fn resolve(path: &Path) -> PathBuf {
    match path.parent().zip(path.file_name().and_then(|name| Kind::of(name.to_str()?))) {
        Some((folder, kind)) => wyx_proto::resolve(folder).join(kind.file_name()),
        None => wyx_proto::resolve(path),
    }
}

pub fn existing_path(project: &Project, typed: &Path) -> Result<String> {
    typed.symlink_metadata().with_context(|| format!("cannot find {}", typed.with_slashes()))?;
    project_path(project, typed)
}

pub fn scope(project: &Project, typed: &[PathBuf]) -> Result<Scope> {
    checked_scope(project, typed, |project, path| project.tree.holds(path))
}

/// The same for a command that reads the nested projects too.
pub fn scope_with_nested(project: &Project, typed: &[PathBuf]) -> Result<Scope> {
    checked_scope(project, typed, is_in_some_project)
}

fn is_in_some_project(project: &Project, path: &str) -> bool {
    if project.tree.file(path).is_some()
        || project.tree.dir(path).is_some_and(|it| !it.is_foreign())
    {
        return true;
    }
    project.nested().projects.iter().any(|folder| {
        let inside = wyx_engine::path::inside(path, folder);
        inside.is_some_and(|inside| is_in_some_project(&project.open_nested(folder), inside))
    })
}

fn checked_scope(
    project: &Project,
    typed: &[PathBuf],
    is_read: fn(&Project, &str) -> bool,
) -> Result<Scope> {
    let paths =
        typed.iter().map(|typed| existing_path(project, typed)).collect::<Result<Vec<_>>>()?;
    for path in paths.iter().filter(|path| !is_read(project, path)) {
        eprintln!(
            "warning: {} is ignored, excluded or in another project, so it is not read",
            wyx_engine::text::inline(path)
        );
    }
    Ok(Scope(paths))
}
