//! `drift` and `drift record`.

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::eprintln;
use anyhow::{Result, anyhow, ensure};
use clap::{Args, Subcommand};
use serde::Serialize;
use wyx_engine::check::Scope;
use wyx_engine::deadline::Deadline;
use wyx_engine::drift::{self, Changes, Check};
use wyx_engine::path;
use wyx_engine::project::Project;
use wyx_engine::rules::{Diagnostic, Severity, Unjudged};
use wyx_engine::text::{self, MIB, count, inline};

use super::{Output, check, workspace, write_json};

const RECORD_HELP: &str = r#"A check, where `path` is "project", or the folder or spec that was checked, from the root:
  echo '{"specs_scanned":4,"specs_with_drift":1,"critical":0,"high":1,"medium":2,"low":1,
         "low_by_spec":{"src/cart/CONCEPT.md":1},"path":"project"}' | wyx-client drift record
Only `specs_with_drift` is required.

A fix, which refers to the last check unless `ref_ts` gives the time of another:
  echo '{"action":"fix","specs_fixed":1,"specs_remaining":0}' | wyx-client drift record"#;

#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// Report only on this folder or spec
    path: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Append the JSON entry on standard input to the history, with the time and content digests
    #[command(after_help = RECORD_HELP)]
    Record,
}

#[derive(Serialize)]
struct Report<'p> {
    specs: Vec<SpecReport<'p>>,
    /// Findings in files that no spec of the scope describes.
    other_findings: Vec<Diagnostic>,
    unjudged: Vec<Unjudged>,
    /// The newest comes first.
    checks: Vec<Check>,
    changed: Changes,
    /// How many lines of the history were skipped.
    unreadable_lines: usize,
}

#[derive(Serialize)]
struct SpecReport<'p> {
    path: &'p str,
    kind: &'static str,
    name: &'p str,
    findings: Vec<Diagnostic>,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let project = workspace::project()?;
    if let Some(Action::Record) = arguments.action {
        return record(project, out);
    }
    let named = workspace::scope(project, arguments.path.as_slice())?.0.pop().unwrap_or_default();
    // A spec is compared with the code of its folder.
    let folder = project.catalog().at(&named).map_or(&*named, |spec| spec.folder());
    let judged = check::report(project, &Scope(vec![folder.into()]));
    let fails = judged.findings.iter().any(|finding| finding.severity >= Severity::High);

    let touches = |other: &str| path::is_inside(other, folder) || path::is_inside(folder, other);
    let mut checks = drift::checks(project.root()).unwrap_or_else(|cause| {
        eprintln!("warning: {} {cause}", drift::FILE);
        Vec::new()
    });
    let broken = drift::broken_lines(project.root()).unwrap_or_default();
    if !broken.numbers.is_empty() {
        eprintln!("warning: {broken}");
    }
    let mut changed = Changes::since(&project.tree, &checks, Deadline::NEVER);
    checks.retain(|check| touches(&check.scope));
    changed.specs.retain(|spec| path::is_inside(spec, &named));
    let home = project.declaring_specs(&path::join(folder, "_")).map(|spec| spec.folder()).max();
    changed.code.retain(|module| {
        let module = path::join("", module);
        path::is_inside(&module, folder) || home == Some(&module)
    });

    let (specs, other_findings) = by_spec(project, &named, judged.findings);
    let report = Report {
        specs,
        other_findings,
        unjudged: judged.unjudged,
        checks,
        changed,
        unreadable_lines: broken.numbers.len(),
    };
    if arguments.json {
        write_json(out, &report)?;
    } else {
        write_text(out, &report)?;
    }
    out.flush()?;
    Ok(check::conclude(fails, &judged.errors))
}

fn by_spec<'p>(
    project: &'p Project,
    scope: &str,
    findings: Vec<Diagnostic>,
) -> (Vec<SpecReport<'p>>, Vec<Diagnostic>) {
    let catalog = project.catalog();
    let in_scope = catalog.specs().iter().filter(|spec| path::is_inside(&spec.path, scope));
    let mut specs: BTreeMap<&str, Vec<Diagnostic>> =
        in_scope.map(|spec| (&*spec.path, vec![])).collect();
    let mut others = Vec::new();
    for finding in findings {
        let above =
            || project.owner(&finding.file).or(project.declaring_specs(&finding.file).last());
        match catalog.at(&finding.file).or_else(above) {
            Some(spec) => specs.entry(&spec.path).or_default().push(finding),
            None => others.push(finding),
        }
    }
    let report = |(path, findings)| {
        let spec = catalog.at(path)?;
        Some(SpecReport { path, kind: spec.kind.word(), name: &spec.name, findings })
    };
    (specs.into_iter().filter_map(report).collect(), others)
}

fn write_text(out: &mut Output, report: &Report<'_>) -> io::Result<()> {
    let specs = report.specs.iter().map(|spec| (spec.path, &spec.findings));
    let others =
        Some(("Outside any spec", &report.other_findings)).filter(|others| !others.1.is_empty());
    let mut total = 0;
    for (heading, findings) in specs.chain(others) {
        let found = if findings.is_empty() {
            "no findings".into()
        } else {
            count(findings.len(), "finding")
        };
        writeln!(out, "{}: {found}", inline(heading))?;
        for finding in findings {
            let message = finding.message.replace('\n', "\n    ");
            writeln!(out, "  {}[{}]: {message}", finding.severity.name(), finding.rule)?;
        }
        total += findings.len();
    }
    let (specs, unjudged) = (count(report.specs.len(), "spec"), report.unjudged.len());
    writeln!(out, "{specs}, {}, {unjudged} unjudged.\n", count(total, "computed finding"))?;

    if report.checks.is_empty() {
        return writeln!(
            out,
            "No drift check is recorded. `wyx-client drift record --help` shows how."
        );
    }
    for (index, check) in report.checks.iter().enumerate() {
        let label = if index == 0 { "Last" } else { "Earlier" };
        writeln!(out, "{label} drift check: {}.", check.summary(|scope| inline(scope).into()))?;
    }
    if report.changed.is_empty() {
        return writeln!(out, "Nothing that was checked has changed since.");
    }
    let basis = if report.changed.by_time { ", going by file times" } else { "" };
    for (label, paths) in [("Specs", &report.changed.specs), ("Code", &report.changed.code)] {
        if !paths.is_empty() {
            writeln!(out, "{label} changed since{basis}:")?;
            paths.iter().try_for_each(|path| writeln!(out, "  {}", inline(path)))?;
        }
    }
    Ok(())
}

fn record(project: &Project, out: &mut Output) -> Result<ExitCode> {
    let see_help = "`wyx-client drift record --help` shows an example";
    ensure!(!io::stdin().is_terminal(), "the entry is read from standard input; {see_help}");
    let mut input = Vec::new();
    io::stdin().take(MIB + 1).read_to_end(&mut input)?;
    ensure!(input.len() as u64 <= MIB, "the entry is larger than the limit of 1 MiB");
    let check = drift::record(project, &text::decode(input))
        .map_err(|cause| anyhow!("{cause} ({see_help})"))?;
    writeln!(out, "Recorded in {}: {}.", drift::FILE, check.summary(|scope| inline(scope).into()))?;
    Ok(ExitCode::SUCCESS)
}
