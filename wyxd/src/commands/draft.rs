use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use wyx_engine::draft::{self, Addition, Ban, Draft, Plan};
use wyx_engine::modules::coverage;
use wyx_engine::project::Project;
use wyx_engine::spec::{Kind, MAX_SPEC_BYTES};
use wyx_engine::text::{count, inline, list};
use wyx_engine::{lang, path};
use wyx_platform::WithSlashes;

use super::{Output, progress, workspace};
use crate::all_or_none::{self, Change};

const MAX_NAMED: usize = 12;

#[derive(Args)]
pub struct Arguments {
    /// The module's folder. With --write there may be several
    #[arg(required_unless_present = "all", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Save each draft as CONCEPT.md, and declare it in the specs that use it. A spec that is there is kept
    #[arg(long)]
    write: bool,
    /// The same for every module without a spec, or for those in each PATH
    #[arg(long)]
    all: bool,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let Arguments { paths, write, all } = arguments;
    ensure!(
        write || all || paths.len() == 1,
        "only one draft can be printed; --write saves several"
    );
    let project = workspace::project()?;
    let folders = paths.iter().map(|typed| source_folder(project, typed));
    let folders = folders.collect::<Result<Vec<_>>>()?;
    if !write && !all {
        let text = progress::shown(|progress| draft::alone(project, &folders[0], progress));
        out.write_all(text.as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    let (plan, skipped) = progress::shown(|progress| {
        let wanted = if all {
            modules_in(project, &folders)
        } else {
            folders.iter().map(|it| &**it).collect()
        };
        let skipped = Vec::from_iter(wanted.iter().filter_map(|it| why_skipped(project, it)));
        let free = wanted.into_iter().filter(|it| why_skipped(project, it).is_none()).collect();
        (draft::plan(project, &free, progress), skipped)
    });
    // A line that names a concept to come is harmless, so a power cut leaves `check` as it was.
    let additions = plan.additions.iter().map(|addition| amendment(project, addition));
    let drafts = plan.drafts.iter().map(|draft| creation(project, draft));
    all_or_none::write(&additions.chain(drafts).collect::<Result<Vec<_>>>()?)?;
    for line in skipped.into_iter().chain(report(&plan, all)) {
        writeln!(out, "{}", inline(&line))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn modules_in<'p>(project: &'p Project, folders: &[String]) -> BTreeSet<&'p str> {
    let is_asked = |module: &&str| {
        folders.is_empty() || folders.iter().any(|folder| path::is_inside(module, folder))
    };
    coverage::uncovered(project).iter().map(|module| module.dir.path()).filter(is_asked).collect()
}

/// An empty file is what a redirection leaves behind, and nobody's work.
fn why_skipped(project: &Project, folder: &str) -> Option<String> {
    let spec = path::join(folder, Kind::Concept.file_name());
    let is_empty =
        |file| project.tree.read(file, MAX_SPEC_BYTES).is_ok_and(|it| it.trim().is_empty());
    match project.tree.file(&spec) {
        Some(file) if is_empty(file) => None,
        Some(_) => Some(format!("Kept {spec}, which is already there.")),
        None if project.tree.admits(&spec) => None,
        None => Some(format!("Skipped {spec}, which would be ignored.")),
    }
}

fn creation(project: &Project, Draft { path, text }: &Draft) -> Result<Change> {
    match project.tree.file(path) {
        Some(_) => replacement(project, path, |_| Ok(text.clone().into())),
        None => {
            let file = project.root().join(path);
            Ok(Change { name: path.clone(), file, old: None, new: text.clone().into() })
        }
    }
}

fn amendment(project: &Project, addition: &Addition) -> Result<Change> {
    let Addition { path, names, .. } = addition;
    replacement(project, path, |old| {
        addition.applied_to(old).with_context(|| {
            format!("{path} must declare {}, and has no place for the line", list(names, MAX_NAMED))
        })
    })
}

/// A spec that is a link stays one. The tree has no spec that links out of the project.
fn replacement(
    project: &Project,
    path: &str,
    edit: impl FnOnce(&[u8]) -> Result<Vec<u8>>,
) -> Result<Change> {
    let file = wyx_proto::resolve(&project.root().join(path));
    let old = fs::read(&file).with_context(|| format!("cannot read {path}"))?;
    Ok(Change { name: path.into(), file, new: edit(&old)?, old: Some(old) })
}

fn report(plan: &Plan, is_for_all: bool) -> Vec<String> {
    let Plan { drafts, additions, bans, share } = plan;
    let paths = list(drafts.iter().map(|draft| &draft.path), MAX_NAMED);
    let mut lines = match drafts.len() {
        0 if is_for_all => {
            vec!["Found no module without a spec. `draft --write` takes any folder.".into()]
        }
        0 => Vec::new(),
        1 => vec![format!("Wrote {paths}.")],
        number => vec![format!("Wrote {}: {paths}.", count(number, "spec"))],
    };
    lines.extend(additions.iter().map(|Addition { path, names, .. }| {
        format!("Added {} to the dependencies in {path}.", list(names, MAX_NAMED))
    }));
    lines.extend(bans.iter().map(|Ban { spec, concept }| {
        format!(
            "{spec} bans {concept}, which its code imports, so `wyx-client check` now fails there."
        )
    }));
    lines.push(share.to_string());
    if !drafts.is_empty() {
        lines.push(
            "A draft allows what the code does today. Give each its purpose, and take out what should not be allowed.".into(),
        );
    }
    lines
}

fn source_folder(project: &Project, typed: &Path) -> Result<String> {
    let folder = folder(project, typed)?;
    let mut files = project.tree.dir(&folder).into_iter().flat_map(|dir| dir.files_below());
    ensure!(
        files.any(|file| lang::is_source(file.path())),
        "{} holds no source files to draft from",
        typed.with_slashes()
    );
    Ok(folder)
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
        None if !typed.is_dir() => bail!("{} is a file: name its folder", typed.with_slashes()),
        _ => bail!("{} is ignored, excluded or in another project", typed.with_slashes()),
    }
}
