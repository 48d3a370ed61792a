//! For a pull request or a job summary.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::Result;

use wyx_engine::check::{Report, Review, loosened};
use wyx_engine::project::Project;
use wyx_engine::rules::{Diagnostic, Unjudged};
use wyx_engine::text::markdown::{Prose, code};

use super::{coverage, groups, text};
use crate::commands::Output;
use crate::manual;

const TITLE: &str = "## wyx check";

/// GitHub refuses a comment of more than 65,536 characters, and there are five lists.
const MAX_FINDINGS_BYTES: usize = 28_000;
const MAX_LIST_BYTES: usize = 7_000;

const MAX_PLACES: usize = 10;
const MAX_IMPORTS: usize = 3;

/// `review` is there under `--since`, and `failing` is what `--fail-on unjudged` objects to.
pub fn write(
    out: &mut Output,
    project: &Project,
    report: &Report,
    review: Option<&Review>,
    failing: &[Unjudged],
) -> Result<()> {
    let writer = Prose::about(paths(project, report, review));
    let prose = |line: &str| writer.line(line);
    let (loosenings, findings): (Vec<_>, Vec<_>) =
        report.findings.iter().cloned().partition(|it| it.rule == loosened::RULE.name);
    writeln!(out, "{TITLE}\n\n{}", prose(&text::outcome(report)))?;

    let title = if review.is_some() { "New findings" } else { "Findings" };
    let mut groups = groups::by_cure(&findings);
    groups.sort_by_key(|group| (group[0].baselined, Reverse(group[0].severity)));
    let entries = groups.iter().map(|group| (group.len(), of_group(group, &prose)));
    section(out, title, MAX_FINDINGS_BYTES, entries.collect())?;
    let dependencies = review.iter().flat_map(|review| &review.dependencies).map(|it| {
        let imports = it.imports.iter().map(|hop| prose(&hop.to_string()));
        (1, format!("{} → {}{}", code(&it.from), code(&it.to), sublist(imports, MAX_IMPORTS)))
    });
    section(out, "New dependencies between modules", MAX_LIST_BYTES, dependencies.collect())?;
    section(
        out,
        "Loosened",
        MAX_LIST_BYTES,
        loosenings.iter().map(|it| (1, prose(it.headline()))).collect(),
    )?;
    let fixed = review.iter().flat_map(|review| &review.fixed);
    let fixed = fixed.map(|it| (1, format!("{}: {}", code(&it.rule), prose(it.headline()))));
    section(out, "Fixed", MAX_LIST_BYTES, fixed.collect())?;
    let unjudged = BTreeSet::from_iter(report.errors.iter().chain(failing));
    let unjudged = unjudged.into_iter().map(|entry| (1, prose(&entry.to_string())));
    section(out, "Could not be judged", MAX_LIST_BYTES, unjudged.collect())?;
    let pointer = manual::pointer(report.findings.iter().map(|it| &it.rule));
    let mut last_lines = pointer.into_iter().chain(coverage::lines(&report.coverage));
    last_lines.try_for_each(|line| writeln!(out, "\n{}", prose(&line)))
}

pub fn write_failure(out: &mut Output, error: &anyhow::Error) -> Result<()> {
    writeln!(out, "{TITLE}\n\n**The check could not run:** {}", code(&format!("{error:#}")))
}

/// All that a sentence may name: today's files, those that are gone and those that were left out.
fn paths(project: &Project, report: &Report, review: Option<&Review>) -> Vec<String> {
    let mut paths = files_in(project);
    for it in report.findings.iter().chain(review.iter().flat_map(|review| &review.fixed)) {
        let hops = it.chain.iter().map(|hop| &hop.target);
        paths.extend([&it.file].into_iter().chain(&it.target).chain(hops).cloned());
    }
    paths.extend(report.unjudged.iter().chain(&report.errors).map(|it| it.file.clone()));
    paths.extend(coverage::places(&report.coverage).map(|it| it.path.clone()));
    paths
}

fn files_in(project: &Project) -> Vec<String> {
    let own = project.tree.top().files_below().map(|file| file.path().into());
    let nested = &project.nested().projects;
    let inside = nested.iter().flat_map(|folder| files_in(&project.open_nested(folder)));
    own.chain(nested.iter().cloned()).chain(inside).collect()
}

/// Each entry comes with the number of things that it stands for.
fn section(
    out: &mut Output,
    title: &str,
    mut room: usize,
    entries: Vec<(usize, String)>,
) -> Result<()> {
    let mut left: usize = entries.iter().map(|(number, _)| number).sum();
    if left > 0 {
        writeln!(out, "\n### {title} ({left})\n")?;
    }
    for (number, entry) in entries {
        if let Some(rest) = room.checked_sub(entry.len() + "- \n".len()) {
            writeln!(out, "- {entry}")?;
            (room, left) = (rest, left - number);
        }
    }
    if left > 0 { writeln!(out, "- And {left} more.") } else { Ok(()) }
}

fn of_group(group: &[&Diagnostic], prose: &impl Fn(&str) -> String) -> String {
    let Some((first, others)) = group.split_first() else { return String::new() };
    let (severity, rule) = (first.severity.name(), code(&first.rule));
    let remark = if first.baselined { " (in the baseline)" } else { "" };
    let mut entry = format!("**{severity}** {rule}{remark}: {}", prose(first.headline()));
    for line in first.help() {
        entry += &match line.strip_prefix("> ") {
            Some(quoted) => format!("\\\n  “{}”", prose(quoted)),
            None => format!("\\\n  {}", prose(line)),
        };
    }
    if !others.is_empty() {
        let places = others.iter().map(|other| prose(&groups::place(other, first)));
        entry += &format!("\\\n  {}{}", groups::lead_in(others), sublist(places, MAX_PLACES));
    }
    entry
}

fn sublist(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let rest = (items.len() > most).then(|| format!("And {} more.", items.len() - most));
    items.take(most).chain(rest).map(|item| format!("\n  - {item}")).collect()
}
