use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;

use anstream::eprintln;
use anyhow::Result;
use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde::Serialize;
use wyx_engine::check;
use wyx_engine::graph::{self, Edge, Target};
use wyx_engine::lang::{self};
use wyx_engine::rules::Unjudged;
use wyx_engine::text::inline;
use wyx_engine::tree::{File, Tree};

use super::{Output, progress, workspace, write_json};

#[derive(Args)]
pub struct Arguments {
    /// List only the imports of these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Default, Clone, Copy, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Serialize)]
struct Listing<'a> {
    imports: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    file: &'a str,
    line: u32,
    specifier: &'a str,
    names: Vec<&'a str>,
    target: Option<&'a str>,
    package: Option<String>,
    /// Why an import without a target may still lead into the project.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let project = workspace::project()?;
    let (tree, scope) = (&project.tree, workspace::scope(project, &arguments.paths)?);
    if scope.0.is_empty() {
        tree.top().specs_below();
    }
    let mut files = scope.files(tree);
    files.retain(|file| lang::of(file.path()).is_some());
    let imports = progress::shown(|progress| {
        progress.total.store(files.len(), Relaxed);
        files
            .par_iter()
            .inspect(|_| _ = progress.done.fetch_add(1, Relaxed))
            .flat_map_iter(|file| rows(tree, file))
            .collect()
    });
    let listing = Listing { imports };
    match arguments.format {
        Format::Json => write_json(out, &listing)?,
        Format::Text => {
            for row in &listing.imports {
                let target = row.target.map_or_else(
                    || format!("({})", row.reason.as_deref().unwrap_or("outside the project")),
                    String::from,
                );
                writeln!(
                    out,
                    "{}:{} {} -> {}",
                    inline(row.file),
                    row.line,
                    inline(row.specifier),
                    inline(&target)
                )?;
            }
        }
    }
    out.flush()?;

    let unparsed = files.iter().filter_map(|file| {
        Some(Unjudged::file(file.path(), lang::imports(tree, file).problem.as_ref()?))
    });
    unparsed.for_each(|entry| eprintln!("warning: {entry}"));
    Ok(super::check::conclude(false, &check::broken_manifests(project, &files)))
}

fn rows<'a>(tree: &'a Tree, file: &'a File) -> Vec<Row<'a>> {
    let is_shown =
        |edge: &Edge<'_>| lang::of(file.path()).is_some_and(|it| it.is_worth_listing(edge.import));
    let row = |edge: Edge<'a>| {
        let (package, reason) = (edge.package(), edge.doubt(tree).map(String::from));
        let target = match edge.target {
            Target::Project { entered, origin } => Some(origin.map_or(entered.path(), File::path)),
            Target::Outside | Target::Unknown(_) => None,
        };
        let (line, specifier) = (edge.import.span.line, edge.import.specifier());
        Row { file: file.path(), line, specifier, names: edge.names, target, package, reason }
    };
    let mut rows: Vec<Row<'a>> = Vec::new();
    for row in graph::edges(tree, file).into_iter().filter(is_shown).map(row) {
        let place = |row: &Row<'a>| (row.line, row.specifier, row.target, row.reason.clone());
        match rows.last_mut().filter(|last| place(last) == place(&row)) {
            Some(last) => last.names.extend(row.names),
            None => rows.push(row),
        }
    }
    rows
}
