//! For people: the findings, what was not judged, and a summary.

use std::io::{self, Result};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use wyx_engine::check::Report;
use wyx_engine::lang::MAX_SOURCE_BYTES;
use wyx_engine::project::Project;
use wyx_engine::rules::Severity;
use wyx_engine::surface::Surface;
use wyx_engine::text::{self, count, inline};

use super::snippet;
use crate::commands::Output;

const MAX_UNJUDGED_IMPORTS: usize = 10;
const MAX_LISTED_CONCEPTS: usize = 8;

struct Palette(bool);

impl Palette {
    fn of(&self, colour: AnsiColor) -> Style {
        if self.0 { colour.on_default().bold() } else { Style::new() }
    }
}

pub fn write(out: &mut Output, project: &Project, report: &Report) -> Result<()> {
    let palette = Palette(AutoStream::choice(&io::stdout()) != ColorChoice::Never);
    for findings in report.findings.chunk_by(|a, b| a.file == b.file) {
        let source =
            project.tree.read_path(&findings[0].file, MAX_SOURCE_BYTES).unwrap_or_default();
        let lines: Vec<&str> = source.lines().collect();
        for finding in findings {
            writeln!(out, "{}\n", snippet::render(finding, &lines, palette.0))?;
        }
    }
    write_unjudged(out, &palette, report)?;
    write_summary(out, report)
}

fn write_unjudged(out: &mut Output, palette: &Palette, report: &Report) -> Result<()> {
    let label = palette.of(AnsiColor::Cyan);
    let unjudged = report.unjudged.iter().filter(|entry| !report.errors.contains(entry));
    let (imports, files): (Vec<_>, Vec<_>) = unjudged.partition(|entry| entry.is_one_import());
    for entry in files.iter().chain(imports.iter().take(MAX_UNJUDGED_IMPORTS)) {
        writeln!(out, "{label}unjudged{label:#}: {entry}")?;
    }
    if let Some(rest @ 1..) = imports.len().checked_sub(MAX_UNJUDGED_IMPORTS) {
        writeln!(
            out,
            "{label}unjudged{label:#}: {}; `--format json` lists all",
            count(rest, "more import")
        )?;
    }
    if files.len() + imports.len() > 0 { writeln!(out) } else { Ok(()) }
}

fn write_summary(out: &mut Output, report: &Report) -> Result<()> {
    for surface in [Surface::Stated, Surface::Inferred, Surface::None] {
        let concepts = report.concepts.iter().filter(|concept| concept.surface == surface);
        let names = text::list(concepts.map(|concept| inline(&concept.name)), MAX_LISTED_CONCEPTS);
        let remark = if surface == Surface::None { ", so nothing is a reach-in" } else { "" };
        if !names.is_empty() {
            writeln!(out, "Surface {}{remark}: {names}.", surface.name())?;
        }
    }
    if report.concepts.is_empty() {
        writeln!(
            out,
            "This project has no CONCEPT.md, so there are no boundaries. `wyx-client audit` shows where to start."
        )?;
    }
    let by_severity = Severity::ALL.into_iter().filter_map(|severity| {
        let found = report.findings.iter().filter(|finding| finding.severity == severity).count();
        (found > 0).then(|| format!("{found} {}", severity.name()))
    });
    let findings = match report.findings.len() {
        0 => "no findings".into(),
        found => {
            format!("{} ({})", count(found, "finding"), by_severity.collect::<Vec<_>>().join(", "))
        }
    };
    let unjudged = Some(report.unjudged.len())
        .filter(|unjudged| *unjudged > 0)
        .map(|unjudged| format!(", {unjudged} unjudged"));
    let (files, concepts) = (count(report.files, "file"), count(report.concepts.len(), "concept"));
    writeln!(out, "Checked {files} against {concepts}: {findings}{}.", unjudged.unwrap_or_default())
}
