use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use wyx_engine::modules::coverage::Share;
use wyx_engine::text::{self, Unreadable, inline};
use wyx_engine::{map, path};

use super::{Output, workspace};
use crate::whole_file;

#[derive(Args)]
pub struct Arguments {
    /// Map only this folder, and write the file there
    path: Option<PathBuf>,
    /// Write nothing, and exit 1 if the map is missing or out of date
    #[arg(long, conflicts_with = "force")]
    check: bool,
    /// Replace an ARCHITECTURE.md that a person wrote
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let project = workspace::project()?;
    let folder = arguments.path.map(|typed| workspace::existing_path(project, &typed));
    let folder = folder.transpose()?.unwrap_or_default();
    let place = if folder.is_empty() { "this project" } else { &folder };
    let dir = project.tree.dir(&folder);
    let dir = dir.with_context(|| format!("{place} is not a folder that wyx reads"))?;
    ensure!(
        !dir.specs_below().is_empty(),
        "{place} has no specs to map; `wyx-client audit` shows where to start"
    );

    let name = path::join(&folder, map::FILE_NAME);
    let file = wyx_proto::resolve(&project.root().join(&name));
    let on_disk = match text::read(&file, map::MAX_BYTES) {
        Ok(text) => Some(text).filter(|text| !text.trim().is_empty()),
        Err(Unreadable::Io(ErrorKind::NotFound)) => None,
        Err(cause) => bail!("{name} {cause}"),
    };
    let is_handwritten = on_disk.as_ref().is_some_and(|text| !map::is_generated(text));
    let shown = inline(&name);
    if is_handwritten && arguments.check {
        writeln!(out, "{shown} was written by a person, so it is not checked.")?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(
        !is_handwritten || arguments.force,
        "{name} was written by a person and is kept; --force replaces it"
    );

    let map = map::draw(project, &folder);
    if on_disk.as_ref().is_some_and(|text| map::is_same(text, &map.text)) {
        writeln!(out, "{shown} is up to date: {}.", map.summary)?;
    } else if arguments.check {
        let state = if on_disk.is_some() { "is out of date" } else { "is missing" };
        let advice = if folder.is_empty() { "" } else { " on its folder" };
        writeln!(out, "{shown} {state}. Run `wyx-client map`{advice}.")?;
        return Ok(ExitCode::from(1));
    } else {
        ensure!(file.starts_with(project.root()), "{name} {}", Unreadable::LinksOutside);
        whole_file::write(&file, &map.text).with_context(|| format!("cannot write {name}"))?;
        writeln!(out, "Wrote {shown}: {}.", map.summary)?;
    }
    // The file leaves this out, or each new source file would make it stale.
    writeln!(out, "{}", Share::of(project, &folder))?;
    Ok(ExitCode::SUCCESS)
}
