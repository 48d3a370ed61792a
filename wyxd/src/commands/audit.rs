use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use wyx_engine::audit::{self, Audit, Candidate, Module};
use wyx_engine::path;
use wyx_engine::text::{count, inline, list};

use super::{Output, progress, workspace, write_json};

const MAX_NAMED: usize = 4;
const MAX_EVIDENCE: usize = 2;

#[derive(Args)]
pub struct Arguments {
    /// Report only on this folder
    path: Option<PathBuf>,
    /// Print one JSON object, with every list in full
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let project = workspace::project()?;
    let folder = arguments.path.map(|typed| super::draft::folder(project, &typed)).transpose()?;
    let folder = folder.unwrap_or_default();
    let audit = progress::shown(|progress| audit::run(project, &folder, progress));
    if arguments.json {
        write_json(out, &audit)?;
    } else {
        write_text(out, &audit)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write_text(out: &mut Output, audit: &Audit<'_>) -> io::Result<()> {
    let outermost = || audit.uncovered.iter().filter(|module| module.inside.is_none());
    writeln!(
        out,
        "{}, covering {} of {}. {} without a spec.\n{}",
        count(audit.specs.len(), "spec"),
        audit.coverage.covered_files,
        count(audit.coverage.files, "source file"),
        count(outermost().count(), "module"),
        audit.coverage
    )?;
    let specs = audit.specs.iter().map(|spec| match &spec.problem {
        Some(problem) => format!("{} {problem}", spec.path),
        None => format!("{} ({})", spec.path, spec.name),
    });
    section(out, "Specs", specs)?;
    let without = "Specs without boundaries, which tell an agent nothing of what it may use";
    section(out, without, &audit.without_boundaries)?;
    let shadowing =
        audit.shadowing.iter().map(|pair| format!("{} shadows {}", pair.pipeline, pair.concept));
    section(out, "Pipelines below their concept (move each up beside it)", shadowing)?;
    let catch_all = "Catch-all specs, under which modules count as covered and have no boundaries";
    section(out, catch_all, &audit.catch_all)?;
    let roots = "Source roots (specs belong in the modules below, not here)";
    section(out, roots, &audit.source_roots)?;
    let modules = outermost().flat_map(|module| describe(module, &audit.uncovered));
    section(out, "Modules without a spec, leaves first", modules)?;
    section(out, "Pipeline candidates", audit.pipeline_candidates.iter().flat_map(evidence))?;
    section(out, "Sync candidates", audit.sync_candidates.iter().flat_map(evidence))?;
    if outermost().next().is_some() {
        writeln!(
            out,
            "\n`wyx-client draft --all` saves a first CONCEPT.md for each, and `draft --write FOLDER` for one."
        )?;
    }
    Ok(())
}

fn describe(module: &Module<'_>, all: &[Module<'_>]) -> Vec<String> {
    let cycle = module.cycle.map(|number| format!(", in import cycle {number}"));
    let mut lines = vec![format!(
        "{} ({}, used by {}{})",
        module.path,
        count(module.files, "file"),
        module.used_by.len(),
        cycle.unwrap_or_default()
    )];
    let parts = all.iter().filter(|part| part.inside == Some(module.path));
    let parts = parts.filter_map(|part| path::inside(part.path, module.path));
    let details =
        [("imports", list(&module.depends_on, MAX_NAMED)), ("holds", list(parts, MAX_NAMED))];
    let given = details.into_iter().filter(|(_, paths)| !paths.is_empty());
    lines.extend(given.map(|(verb, paths)| format!("  {verb} {paths}")));
    lines
}

fn evidence(candidate: &Candidate<'_>) -> Vec<String> {
    let shown = candidate.evidence.iter().take(MAX_EVIDENCE);
    let shown = shown.map(|seen| format!("  {}:{} {}", seen.file, seen.line, seen.reason));
    let head = format!("{} (signs in {})", candidate.path, count(candidate.files, "file"));
    [head].into_iter().chain(shown).collect()
}

fn section(
    out: &mut Output,
    heading: &str,
    lines: impl IntoIterator<Item: AsRef<str>>,
) -> io::Result<()> {
    let mut lines = lines.into_iter().peekable();
    if lines.peek().is_some() {
        writeln!(out, "\n{heading}:")?;
    }
    lines.try_for_each(|line| writeln!(out, "  {}", inline(line.as_ref())))
}
