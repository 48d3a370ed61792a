//! For people: the findings, what was not judged, and a summary.

use std::collections::BTreeSet;
use std::io::{self, Result};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use rayon::prelude::*;
use wyx_engine::check::Report;
use wyx_engine::lang::MAX_SOURCE_BYTES;
use wyx_engine::project::Project;
use wyx_engine::rules::{Diagnostic, Severity, Unjudged};
use wyx_engine::surface::Surface;
use wyx_engine::text::{self, count, inline};

use super::{coverage, groups, snippet};
use crate::commands::Output;
use crate::manual;

const MAX_UNJUDGED_IMPORTS: usize = 10;
const MAX_LISTED_CONCEPTS: usize = 8;

struct Palette(bool);

impl Palette {
    fn of(&self, colour: AnsiColor) -> Style {
        if self.0 { colour.on_default().bold() } else { Style::new() }
    }
}

/// `failing` is what `--fail-on unjudged` objects to.
pub fn write(
    out: &mut Output,
    project: &Project,
    report: &Report,
    failing: &[Unjudged],
) -> Result<()> {
    let palette = Palette(AutoStream::choice(&io::stdout()) != ColorChoice::Never);
    let groups = groups::by_cure(&report.findings);
    let files = groups.par_chunk_by(|a, b| a[0].file == b[0].file);
    for text in files.map(|it| render_file(project, it, &palette)).collect::<Vec<_>>() {
        out.write_all(text.as_bytes())?;
    }
    if let Some(pointer) = manual::pointer(report.findings.iter().map(|it| &it.rule)) {
        writeln!(out, "{pointer}\n")?;
    }
    write_unjudged(out, &palette, report, failing)?;
    write_summary(out, report)?;
    coverage::lines(&report.coverage).try_for_each(|line| writeln!(out, "{line}"))
}

/// The groups whose first finding is in one file.
fn render_file(project: &Project, groups: &[Vec<&Diagnostic>], palette: &Palette) -> String {
    let source = project.tree.read_path(&groups[0][0].file, MAX_SOURCE_BYTES).unwrap_or_default();
    let (lines, mut text) = (Vec::from_iter(source.lines()), String::new());
    for (first, others) in groups.iter().filter_map(|group| group.split_first()) {
        text += &snippet::render(first, &lines, palette.0);
        if !others.is_empty() {
            text += &format!("\n{}", groups::lead_in(others));
        }
        text.extend(others.iter().map(|other| format!("\n  {}", groups::place(other, first))));
        text += "\n\n";
    }
    text
}

fn write_unjudged(
    out: &mut Output,
    palette: &Palette,
    report: &Report,
    failing: &[Unjudged],
) -> Result<()> {
    let (label, alarm) = (palette.of(AnsiColor::Cyan), palette.of(AnsiColor::Red));
    let failing = BTreeSet::from_iter(failing);
    for entry in &failing {
        writeln!(out, "{alarm}unjudged (fails){alarm:#}: {entry}")?;
    }
    let is_told = |entry: &&Unjudged| report.errors.contains(entry) || failing.contains(entry);
    let unjudged = report.unjudged.iter().filter(|entry| !is_told(entry));
    let (imports, files): (Vec<_>, Vec<_>) = unjudged.partition(|entry| entry.is_one_import());
    for entry in &files {
        writeln!(out, "{label}unjudged{label:#}: {entry}")?;
    }
    let groups = groups::by_doubt(&imports, MAX_UNJUDGED_IMPORTS);
    for group in groups.iter().take(MAX_UNJUDGED_IMPORTS) {
        let others = (group.len() > 1).then(|| format!(" (and {} more like it)", group.len() - 1));
        writeln!(out, "{label}unjudged{label:#}: {}{}", group[0], others.unwrap_or_default())?;
    }
    if let rest @ 1.. = groups.iter().skip(MAX_UNJUDGED_IMPORTS).map(Vec::len).sum() {
        writeln!(
            out,
            "{label}unjudged{label:#}: {}; `--format json` lists all",
            count(rest, "more import")
        )?;
    }
    if failing.len() + files.len() + imports.len() > 0 { writeln!(out) } else { Ok(()) }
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
    if !report.nested_projects.is_empty() {
        let folders = report.nested_projects.iter().map(|folder| inline(folder));
        let folders = text::list(folders, MAX_LISTED_CONCEPTS);
        writeln!(out, "Nested projects, each judged by its own settings: {folders}.")?;
    }
    if report.concepts.is_empty() && report.rules == 0 {
        writeln!(
            out,
            "This project has no CONCEPT.md and no rule, so there are no boundaries. `wyx-client audit` shows where to start."
        )?;
    }
    writeln!(out, "{}", outcome(report))
}

pub fn outcome(report: &Report) -> String {
    let open = report.findings.iter().filter(|finding| !finding.baselined);
    let by_severity = Severity::ALL.into_iter().filter_map(|severity| {
        let found = open.clone().filter(|finding| finding.severity == severity).count();
        (found > 0).then(|| format!("{found} {}", severity.name()))
    });
    let findings = match open.clone().count() {
        0 => "no findings".into(),
        found => {
            format!("{} ({})", count(found, "finding"), by_severity.collect::<Vec<_>>().join(", "))
        }
    };
    let unjudged = Some(report.unjudged.len())
        .filter(|unjudged| *unjudged > 0)
        .map(|unjudged| format!(", {unjudged} unjudged"));
    let baselined =
        (report.baselined > 0).then(|| format!(", {} in the baseline", report.baselined));
    let (files, rest) =
        (count(report.files, "file"), String::from_iter(baselined.into_iter().chain(unjudged)));
    let boundaries = text::counts(&[(report.concepts.len(), "concept"), (report.rules, "rule")]);
    format!("Checked {files} against {boundaries}: {findings}{rest}.")
}
