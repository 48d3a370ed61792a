use std::io::{ErrorKind, IsTerminal, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use wyx_engine::modules::coverage::Share;
use wyx_engine::text::{self, Unreadable, inline};
use wyx_engine::{map, path};
use wyx_platform::WithSlashes;

use super::{Output, progress, workspace};
use crate::whole_file;

#[derive(Args)]
pub struct Arguments {
    /// Map only this folder, and write its ARCHITECTURE.md there
    path: Option<PathBuf>,
    /// By default the one that the output's extension names, or else Markdown
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file, or with `-` to standard output, where all formats but Markdown go otherwise
    #[arg(long, short, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Write nothing, and exit 1 if the map is missing or out of date
    #[arg(long, conflicts_with = "force")]
    check: bool,
    /// Replace a file that a person wrote
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// The specs, with Mermaid diagrams
    #[value(alias = "mermaid")]
    Markdown,
    /// One page to explore the code in, which works offline
    Html,
    /// The modules, and all imports between them
    Json,
    /// The modules, for Graphviz
    Dot,
}

impl Format {
    fn of_file(file: &Path) -> Result<Format> {
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match &*extension {
            "" | "md" | "markdown" | "mdx" => Format::Markdown,
            "html" | "htm" => Format::Html,
            "json" => Format::Json,
            "dot" | "gv" => Format::Dot,
            _ => bail!(
                "the name {} tells no format; end it in .md, .html, .json or .dot, or give --format",
                file.with_slashes()
            ),
        })
    }

    fn of_code(self) -> Option<map::Format> {
        match self {
            Format::Markdown => None,
            Format::Html => Some(map::Format::Html),
            Format::Json => Some(map::Format::Json),
            Format::Dot => Some(map::Format::Dot),
        }
    }
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let project = workspace::project()?;
    let folder = arguments.path.as_ref().map(|typed| workspace::existing_path(project, typed));
    let folder = folder.transpose()?.unwrap_or_default();
    let place = if folder.is_empty() { "this project" } else { &folder };
    let dir = project.tree.dir(&folder);
    let dir = dir.with_context(|| format!("{place} is not a folder that wyx reads"))?;
    let format = match (arguments.format, &arguments.output) {
        (None, Some(file)) => Format::of_file(file)?,
        (format, _) => format.unwrap_or(Format::Markdown),
    };
    let of_code = format.of_code();
    ensure!(
        of_code.is_some() || !dir.specs_below().is_empty(),
        "{place} has no specs to map; `wyx-client audit` shows where to start, and `--format html` needs none"
    );
    let draw = |home: &str| match of_code {
        Some(format) => progress::shown(|it| map::export(project, &folder, format, it)),
        None => Ok(map::draw(project, &folder, home)),
    };

    let (name, file) = match &arguments.output {
        Some(typed) if typed != Path::new("-") => {
            (typed.with_slashes().to_string(), std::path::absolute(typed)?)
        }
        None if of_code.is_none() => {
            let name = path::join(&folder, map::FILE_NAME);
            (name.clone(), project.root().join(name))
        }
        _ => {
            ensure!(!arguments.check, "--check needs the file to compare with, as --output");
            ensure!(
                format != Format::Html || !stdout().is_terminal(),
                "a page is not for a terminal; add `--output map.html`"
            );
            out.write_all(draw(&folder)?.text.as_bytes())?;
            return Ok(ExitCode::SUCCESS);
        }
    };
    let home = file.parent().and_then(|home| workspace::project_path(project, home).ok());
    let file = wyx_proto::resolve(&file);
    let most = if of_code.is_some() { map::MAX_EXPORTED_BYTES } else { map::MAX_BYTES };
    let on_disk = match text::read(&file, most) {
        Ok(text) => Some(text).filter(|text| !text.trim().is_empty()),
        Err(Unreadable::Io(ErrorKind::NotFound)) => None,
        Err(cause) => bail!("{name} {cause}"),
    };
    let is_handwritten =
        on_disk.as_ref().is_some_and(|text| !map::is_generated(text) && !map::is_exported(text));
    let shown = inline(&name);
    if is_handwritten && arguments.check && arguments.output.is_none() {
        writeln!(out, "{shown} was written by a person, so it is not checked.")?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure!(
        !is_handwritten || arguments.force || arguments.check,
        "{name} was written by a person and is kept; --force replaces it"
    );

    let map = draw(home.as_ref().unwrap_or(&folder))?;
    if on_disk.as_ref().is_some_and(|text| map::is_same(text, &map.text)) {
        writeln!(out, "{shown} is up to date: {}.", map.summary)?;
    } else if arguments.check {
        let state = if on_disk.is_some() { "is out of date" } else { "is missing" };
        let advice = match (&arguments.output, &*folder) {
            (Some(_), _) => " with the same options, but for `--check`",
            (None, "") => "",
            (None, _) => " on its folder",
        };
        writeln!(out, "{shown} {state}. Run `wyx-client map`{advice}.")?;
        return Ok(ExitCode::from(1));
    } else {
        // A file outside the project is written only if it was named, and not through a link in it.
        let may_leave = arguments.output.is_some() && home.is_none();
        ensure!(
            may_leave || file.starts_with(project.root()),
            "{name} {}",
            Unreadable::LinksOutside
        );
        whole_file::write(&file, &map.text).with_context(|| format!("cannot write {name}"))?;
        writeln!(out, "Wrote {shown}: {}.", map.summary)?;
    }
    // The file leaves this out, or each new source file would make it stale.
    writeln!(out, "{}", Share::of(project, &folder))?;
    Ok(ExitCode::SUCCESS)
}
