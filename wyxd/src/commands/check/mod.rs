mod github;
mod sarif;
mod snippet;
mod text;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anstream::eprintln;
use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use wyx_engine::check::{self, Report, Scope};
use wyx_engine::project::Project;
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
    /// Exit 1 on a finding of this severity or above
    #[arg(long, value_name = "SEVERITY", default_value = "high", ignore_case = true, value_parser = severities())]
    fail_on: Severity,
}

#[derive(Default, Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
}

fn severities() -> impl TypedValueParser<Value = Severity> {
    let named = |name: String| {
        Severity::ALL.into_iter().find(|severity| name.eq_ignore_ascii_case(severity.name()))
    };
    PossibleValuesParser::new(Severity::ALL.map(Severity::name))
        .try_map(move |name| named(name).ok_or("not a severity"))
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let project = workspace::project()?;
    let scope = workspace::scope(project, &arguments.paths)?;
    let report = match &arguments.since {
        Some(reference) => progress::shown(|progress| {
            let mut report = check::run_since(project, reference, progress)?;
            report.narrow(project, &scope);
            anyhow::Ok(report)
        })?,
        None => report(project, &scope),
    };
    match arguments.format {
        Format::Text => text::write(out, project, &report)?,
        Format::Json => write_json(out, &report)?,
        Format::Sarif => write_json(out, &sarif::log(&report))?,
        Format::Github => github::write(out, &report, arguments.fail_on)?,
    }
    out.flush()?;
    let fails = report.findings.iter().any(|finding| finding.severity >= arguments.fail_on);
    Ok(conclude(fails, &report.errors))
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
