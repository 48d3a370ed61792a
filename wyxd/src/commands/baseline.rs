use std::collections::HashSet;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::Args;
use wyx_engine::check::Judgement;
use wyx_engine::path;
use wyx_engine::project::Project;
use wyx_engine::project::baseline::{Baseline, FILE_NAME, MAX_ENTRIES};
use wyx_engine::rules::project::DEAD_RULE;
use wyx_engine::rules::{self, Finding, Severity};
use wyx_engine::text::inline;

use super::{Output, progress, workspace};

#[derive(Args)]
pub struct Arguments {
    /// Only remove the entries that excuse nothing any more
    #[arg(long)]
    prune: bool,
}

/// What one project's file is to hold, and what to say of that.
struct Update {
    file: String,
    text: Option<String>,
    report: Vec<String>,
}

/// Each nested project has a baseline of its own. Nothing is written unless all can be.
pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let outer = workspace::project()?;
    let (mut updates, mut pending) = (Vec::new(), vec![(String::new(), outer.clone())]);
    while let Some((folder, project)) = pending.pop() {
        if let Some(mistake) = &project.config.mistake {
            bail!("{}", path::join(&folder, mistake));
        }
        let file = path::join(&folder, FILE_NAME);
        updates.push(if arguments.prune {
            pruned(&project, file)?
        } else {
            recorded(&project, file)?
        });
        let nested = project.nested().projects.iter();
        pending
            .extend(nested.map(|inner| (path::join(&folder, inner), project.open_nested(inner))));
    }
    for Update { file, text, report } in updates {
        if let Some(text) = text {
            workspace::write_all(outer, &[(&file, text.into())])?;
        }
        report.iter().try_for_each(|line| writeln!(out, "{}", inline(line)))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn recorded(project: &Project, file: String) -> Result<Update> {
    if let Some(problem) = project.baseline.problem().filter(|_| project.baseline.is_unreadable()) {
        bail!("{file} {}, so it is left as it is", problem.reason);
    }
    let judgement = progress::shown(|progress| {
        let mut judgement = Judgement::without_baseline(project, progress);
        judgement.add_between_projects(project, progress);
        judgement
    });
    refuse_if_partial(project, &judgement)?;
    let kept = judgement.entries_in_doubt(project);
    let keys = || judgement.entries().chain(kept.iter().map(|entry| entry.key()));
    let count = keys().count();
    if count > MAX_ENTRIES {
        bail!("{file} would have {count} entries, and the limit is {MAX_ENTRIES}");
    }
    let is_needed = count > 0 || project.baseline.exists();
    let mut report = vec![if is_needed {
        format!("Recorded {} in {file}. Commit it.", entries(count))
    } else {
        format!("There is nothing to record, so {file} was not written.")
    }];
    if !kept.is_empty() {
        report.push(format!(
            "That includes {} for code that cannot be judged today.",
            entries(kept.len())
        ));
    }
    let left = judgement.unrecordable().filter(|finding| finding.severity > Severity::Low);
    report
        .extend(left.map(|it| format!("Not recorded, and to be mended: {}", rules::headline(it))));
    Ok(Update { text: is_needed.then(|| Baseline::render(keys())), file, report })
}

fn pruned(project: &Project, file: String) -> Result<Update> {
    if let Some(problem) = project.baseline.problem() {
        bail!("{file}:{}: the file {}, so it is left as it is", problem.line, problem.reason);
    }
    if !project.baseline.exists() {
        return Ok(Update {
            report: vec![format!("There is no {file} to prune.")],
            text: None,
            file,
        });
    }
    let judgement = progress::shown(|progress| Judgement::of(project, progress));
    refuse_if_partial(project, &judgement)?;
    let stale: HashSet<u32> = judgement
        .stale
        .iter()
        .filter(|it| !judgement.may_hide(project, it))
        .map(|entry| entry.line)
        .collect();
    let kept = project.baseline.entries().len() - stale.len();
    let mut report =
        vec![format!("Removed {} from {file}, and kept {kept}.", entries(stale.len()))];
    if stale.len() < judgement.stale.len() {
        report.push("Those of chains and rings stay while a file does not parse. `wyx-client check` names it.".into());
    }
    Ok(Update {
        text: (!stale.is_empty()).then(|| project.baseline.without_lines(&stale)),
        file,
        report,
    })
}

/// With a spec, a manifest or a rule out of force, entries that are still needed would be lost.
fn refuse_if_partial(project: &Project, judgement: &Judgement<'_>) -> Result<()> {
    let is_off = |it: &&Finding| {
        it.rule == DEAD_RULE && it.severity >= Severity::High && project.baseline.exists()
    };
    let errors = judgement.errors(project).into_iter().filter(|error| error.file != FILE_NAME);
    let dead = judgement
        .findings
        .iter()
        .filter(is_off)
        .map(|it| rules::headline(it).trim_end_matches('.').to_string());
    match errors.map(|error| error.to_string()).chain(dead).next() {
        Some(error) => bail!("{error}; the baseline is left as it is until that is mended"),
        None => Ok(()),
    }
}

fn entries(count: usize) -> String {
    format!("{count} {}", if count == 1 { "entry" } else { "entries" })
}
