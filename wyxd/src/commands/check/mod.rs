mod coverage;
mod github;
mod groups;
mod markdown;
mod sarif;
mod snippet;
mod text;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anstream::eprintln;
use anyhow::Result;
use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};
use wyx_engine::check::{self, Report, Review, Scope};
use wyx_engine::path;
use wyx_engine::project::{Project, baseline};
use wyx_engine::rules::{Severity, Unjudged};

use super::{Output, progress, workspace, write_json};
use crate::daemon::query::{self, Query};

/// A daemon that is alive does the same work as the direct path, or less, so it is worth waiting for.
const PING_PATIENCE: Duration = Duration::from_secs(1);
const CHECK_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct Arguments {
    /// Report only on these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Keep only what is new since the merge base with this branch, tag or commit
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    /// Also show the findings that the baseline excuses. They still fail nothing
    #[arg(long)]
    all: bool,
    /// Exit 1 on a finding of this severity or above, which is `high` unless given; `unjudged` adds
    /// the imports and files that could not be judged
    #[arg(long, value_name = "WHAT", value_delimiter = ',', ignore_case = true)]
    fail_on: Vec<FailOn>,
}

#[derive(Default, Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
    Markdown,
}

#[derive(Clone, Copy, PartialEq)]
enum FailOn {
    Finding(Severity),
    Unjudged,
}

impl ValueEnum for FailOn {
    fn value_variants<'a>() -> &'a [FailOn] {
        &[
            FailOn::Finding(Severity::Critical),
            FailOn::Finding(Severity::High),
            FailOn::Finding(Severity::Medium),
            FailOn::Finding(Severity::Low),
            FailOn::Unjudged,
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(self.severity().map_or("unjudged", Severity::name).into())
    }
}

impl FailOn {
    fn severity(&self) -> Option<Severity> {
        if let FailOn::Finding(severity) = self { Some(*severity) } else { None }
    }
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let format = arguments.format;
    judge(arguments, out).inspect_err(|error| {
        // A job's summary gets only standard output, and an empty one would look like a pass.
        if format == Format::Markdown {
            _ = markdown::write_failure(out, error);
        }
    })
}

fn judge(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let project = workspace::project()?;
    let scope = workspace::scope_with_nested(project, &arguments.paths)?;
    let since = arguments.since.as_deref();
    let mut report = match since {
        Some(reference) => progress::shown(|progress| {
            let mut report = check::run_since(project, reference, progress)?;
            report.narrow(project, &scope);
            anyhow::Ok(report)
        })?,
        None if arguments.all => progress::shown(|it| check::run_in(project, &scope, it)),
        None => report(project, &scope),
    };
    if arguments.all {
        report.show_baselined(project);
    }
    if !report.nested_projects.is_empty() {
        progress::shown(|progress| report.add_nested(project, &scope, since, progress))?;
    }
    if matches!(arguments.format, Format::Sarif | Format::Github) {
        report.rebase(&project.tree, &path_in_repository(project.root()).unwrap_or_default());
    }
    let severities = arguments.fail_on.iter().filter_map(FailOn::severity);
    let threshold = severities.min().unwrap_or(Severity::High);
    let mut failing = Vec::new();
    if arguments.fail_on.contains(&FailOn::Unjudged) {
        failing = report.new_unjudged.clone().unwrap_or_else(|| report.unjudged_code());
    }
    match arguments.format {
        Format::Text => text::write(out, project, &report, &failing)?,
        Format::Json => write_json(out, &report)?,
        Format::Sarif => write_json(out, &sarif::log(&report))?,
        Format::Github => github::write(out, &report, threshold, &failing)?,
        Format::Markdown => {
            let review =
                |reference| progress::shown(|it| Review::since(project, reference, &scope, it));
            let review = since.map(review).transpose()?;
            markdown::write(out, project, &report, review.as_ref(), &failing)?;
        }
    }
    out.flush()?;
    let fails = report.findings.iter().any(|finding| finding.fails(threshold));
    // With a broken baseline there is no telling which findings are new.
    let is_certain =
        report.errors.iter().all(|error| path::name(&error.file) != baseline::FILE_NAME);
    Ok(conclude(is_certain && (fails || !failing.is_empty()), &report.errors))
}

/// GitHub reads paths from the repository's root.
fn path_in_repository(root: &Path) -> Option<path::ProjectPath> {
    let top = root.ancestors().find(|folder| folder.join(".git").exists())?;
    path::ProjectPath::below(top, root)
}

/// Prints the errors, and gives the exit code. A finding that fails comes before them.
pub fn conclude<'a>(fails: bool, errors: impl IntoIterator<Item = &'a Unjudged>) -> ExitCode {
    let errors = errors.into_iter().inspect(|error| eprintln!("error: {error}")).count();
    ExitCode::from(match (fails, errors) {
        (true, _) => 1,
        (false, 0) => 0,
        (false, _) => 2,
    })
}

/// From the daemon, if one runs.
pub fn report(project: &Project, scope: &Scope) -> Report {
    let served = || {
        wyx_proto::is_daemon_allowed().then_some(())?;
        let connect = || query::connect(project.root()).ok();
        Query::Ping.ask::<()>(&mut connect()?, PING_PATIENCE).ok()?;
        Query::Check(scope.clone()).ask(&mut connect()?, CHECK_PATIENCE).ok()
    };
    progress::shown(|progress| served().unwrap_or_else(|| check::run_in(project, scope, progress)))
}
