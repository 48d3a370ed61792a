use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Args;
use wyx_engine::init::{self, Plan, Section};
use wyx_engine::project::{Project, baseline, config};
use wyx_engine::text::{self, inline};
use wyx_platform::WithSlashes;
use wyx_proto::Surroundings;

use super::{Output, progress, workspace};

/// More names than this are in the file, and would only scroll past.
const MAX_SHOWN: usize = 12;

#[derive(Args)]
pub struct Arguments {
    /// Write nothing, and print what would be added to wyx.toml
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let project = workspace::project()?;
    anyhow::ensure!(
        !Surroundings::current().is_too_wide(project.root()),
        "{} is no project: run this in a project's folder",
        project.root().with_slashes()
    );
    let plan = progress::shown(|progress| init::plan(project, progress))
        .map_err(|cause| anyhow!("{cause}; nothing was written"))?;
    let mut lines = Vec::from_iter(plan.sections.iter().flat_map(describe));
    if Surroundings::current().folder != project.root() {
        lines.insert(0, format!("The project is {}.", project.root().with_slashes()));
    }
    lines.extend(outcome(&plan, project, arguments.dry_run));
    if arguments.dry_run {
        let text = plan.addition.trim().lines().map(String::from);
        lines.extend((!plan.addition.is_empty()).then(String::new).into_iter().chain(text));
    } else {
        write(project, &plan)?;
    }
    lines.iter().try_for_each(|line| writeln!(out, "{}", inline(line)))?;
    Ok(ExitCode::SUCCESS)
}

fn write(project: &Project, plan: &Plan) -> Result<()> {
    // With the baseline first, no hook sees the rules without it.
    let mut files =
        Vec::from_iter(plan.baseline.clone().map(|it| (baseline::FILE_NAME, it.into())));
    if !plan.addition.is_empty() {
        let old = match std::fs::read(project.root().join(config::FILE_NAME)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        files.push((config::FILE_NAME, text::appended(&old, &plan.addition)));
    }
    workspace::write_all(project, &files)
}

fn describe(section: &Section) -> Vec<String> {
    let (count, mut lines) = (text::count(section.rules.len(), "rule"), Vec::new());
    match &section.source {
        Some((peer, file)) => {
            let known = match section.known {
                0 => String::new(),
                known => format!(", besides {known} that {} has already", config::FILE_NAME),
            };
            lines.push(format!("Found {count} of {peer} in {file}{known}."));
            let mut names = Vec::from_iter(section.rules.iter().map(|rule| &*rule.name));
            names.dedup();
            if names.len() > MAX_SHOWN {
                names.truncate(MAX_SHOWN);
                names.push("…");
            }
            lines.extend((!names.is_empty()).then(|| format!("  {}", names.join("; "))));
            if !section.differing.is_empty() {
                lines.push(format!(
                    "  {} says something else than {peer} under {}, and stays as it is. To take over \
                     a rule again, delete all of its name and run `init`.",
                    config::FILE_NAME,
                    text::list(&section.differing, MAX_SHOWN)
                ));
            }
            let remarked = section.rules.iter().filter(|rule| !rule.remarks.is_empty()).count();
            if remarked > 0 {
                lines.push(format!(
                    "  A comment above {remarked} of them says what differs from {peer}."
                ));
            }
        }
        None if section.rules.is_empty() => {}
        None => {
            lines.push(format!("Found {count} that the code already keeps, or nearly:"));
            let rules = section.rules.iter();
            lines.extend(rules.map(|it| format!("  {}: {}", it.name, it.remarks.join(" "))));
        }
    }
    if !section.skipped.is_empty() {
        lines.push("Not carried over:".into());
        lines.extend(section.skipped.iter().map(|skipped| format!("  {skipped}.")));
    }
    lines
}

fn outcome(plan: &Plan, project: &Project, is_dry_run: bool) -> Vec<String> {
    let [wrote, recorded] =
        if is_dry_run { ["Would write", "Would record"] } else { ["Wrote", "Recorded"] };
    let has_new_rules = plan.sections.iter().any(|section| !section.rules.is_empty());
    let mut lines = Vec::new();
    if !has_new_rules && !project.has_boundaries() {
        lines.push(
            "Found no rule that the names of the folders and the imports both bear out. \
             `wyx-client audit` lists the modules that could have a spec."
                .into(),
        );
    }
    if !plan.addition.is_empty() && plan.sections.iter().any(|section| !section.skipped.is_empty())
    {
        lines.push("wyx's `translate` skill carries over what it can of those. Keep the other checker for the rest.".into());
    }
    lines.push(match &*plan.addition {
        "" => format!("There is nothing to add to {}.", config::FILE_NAME),
        _ => format!("{wrote} {}.", config::FILE_NAME),
    });
    if plan.baseline.is_some() {
        lines.push(format!(
            "{recorded} {} in {}, so that only new ones fail. `wyx-client check --all` shows them.",
            text::count(plan.recorded, "finding"),
            baseline::FILE_NAME
        ));
    }
    match plan.failing.first() {
        Some(first) => lines.push(format!(
            "`wyx-client check` fails on {} that these rules did not bring. The first: {first}",
            text::count(plan.failing.len(), "problem")
        )),
        None if has_new_rules && !is_dry_run => lines.push(
            "`wyx-client check` passes. Read the rules, commit them, and run `check` in CI.".into(),
        ),
        None => {}
    }
    lines
}
