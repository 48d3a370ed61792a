use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::Args;
use wyx_engine::project::Project;
use wyx_engine::spec::Kind;
use wyx_engine::{draft, lang, path};

use super::{Output, progress, workspace};

#[derive(Args)]
pub struct Arguments {
    /// The module's folder. Nothing is written: save the output there as CONCEPT.md
    path: PathBuf,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let project = workspace::project()?;
    let folder = folder(project, &arguments.path)?;
    let mut files = project.tree.dir(&folder).into_iter().flat_map(|dir| dir.files_below());
    ensure!(
        files.any(|file| lang::is_source(file.path())),
        "{} holds no source files to draft from",
        arguments.path.display()
    );
    out.write_all(progress::shown(|progress| draft::write(project, &folder, progress)).as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

/// The project's path for a folder that was typed. A spec stands for its folder.
pub fn folder(project: &Project, typed: &Path) -> Result<String> {
    let path = workspace::existing_path(project, typed)?;
    match project.tree.dir(&path) {
        Some(dir)
            if dir.path().is_empty() || project.tree.admits(&path::join(&path, "CONCEPT.md")) =>
        {
            Ok(path)
        }
        None if Kind::of(path::name(&path)).is_some() => Ok(path::parent(&path).into()),
        None if !typed.is_dir() => bail!("{} is a file: name its folder", typed.display()),
        _ => bail!("{} is ignored, excluded or in another project", typed.display()),
    }
}
