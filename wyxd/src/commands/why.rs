use std::path::Path;
use std::process::ExitCode;

use anyhow::{Error, Result};
use clap::Args;
use wyx_engine::lang::PACKAGE_PREFIX;
use wyx_engine::project::Project;
use wyx_engine::text::{count, inline};
use wyx_engine::why::{self, Answer, Side};

use super::{Output, progress, workspace, write_json};

const MAX_LISTED: usize = 20;

#[derive(Args)]
pub struct Arguments {
    /// Where the chains start: a path, pkg:NAME, or the name of a concept, pipeline or sync
    from: String,
    /// Where they end, in the same forms
    to: String,
    /// Print all of them, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let project = workspace::project()?;
    let (from, to) = (side(project, &arguments.from)?, side(project, &arguments.to)?);
    let answer = progress::shown(|it| why::chains(project, &from, &to, it)).map_err(Error::msg)?;
    if arguments.json {
        write_json(out, &answer)?;
    } else {
        write_text(out, &answer)?;
    }
    Ok(ExitCode::from(u8::from(answer.chains.is_empty())))
}

fn side<'p>(project: &'p Project, typed: &str) -> Result<Side<'p>> {
    let is_path = !typed.starts_with(PACKAGE_PREFIX) && Path::new(typed).exists();
    let side = if is_path {
        Side::at(project, &workspace::project_path(project, Path::new(typed))?)
    } else if !typed.is_empty() && project.tree.holds(typed) {
        // Findings give their paths from the root, whatever the current folder is.
        Side::at(project, typed)
    } else {
        Side::named(project, typed)
    };
    side.map_err(Error::msg)
}

fn write_text(out: &mut Output, answer: &Answer) -> Result<()> {
    let (from, to, chains) = (inline(&answer.from), inline(&answer.to), &answer.chains);
    let length = chains.first().map_or(0, Vec::len);
    let (imports, ways) = (count(chains.len(), "import"), count(chains.len(), "chain"));
    match length {
        0 => writeln!(out, "No chain of imports leads from {from} to {to}.")?,
        1 => writeln!(out, "{from} imports {to} directly, with {imports}:\n")?,
        _ => writeln!(out, "{from} reaches {to} in {length} imports, by {ways}:")?,
    }
    for chain in chains.iter().take(MAX_LISTED) {
        if length > 1 {
            writeln!(out)?;
        }
        for step in chain {
            let remark = if step.type_only { " (types only)" } else { "" };
            writeln!(out, "  {}{remark}", inline(&step.hop.to_string()))?;
        }
    }
    for entry in answer.unjudged.iter().take(MAX_LISTED) {
        writeln!(out, "Not followed: {entry}")?;
    }
    if let rest @ 1.. = (chains.len() + answer.unjudged.len()).saturating_sub(MAX_LISTED) {
        writeln!(out, "\nAnd {rest} more: `--json` lists all.")?;
    }
    Ok(())
}
