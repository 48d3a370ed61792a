use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use wyx_engine::project::Project;
use wyx_engine::text::{count, counts, inline};
use wyx_platform::WithSlashes;
use wyx_proto::{RuntimeDir, Surroundings};

use super::{Output, workspace, write_json};
use crate::daemon::query::{self, Query, Status};
use crate::daemon::{launch, log, records};

/// Enough for a daemon that is still walking a very large tree.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Args)]
pub struct Arguments {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments, out: &mut Output) -> Result<ExitCode> {
    let status = gather(&workspace::root()?);
    if arguments.json {
        write_json(out, &status)?;
        return Ok(ExitCode::SUCCESS);
    }
    let boundaries = counts(&[(status.specs, "spec"), (status.rules, "rule")]);
    writeln!(out, "Project:  {} ({boundaries})", inline(&status.root))?;
    if status.baseline > 0 {
        writeln!(out, "Baseline: {}", count(status.baseline, "accepted finding"))?;
    }
    match status.pid {
        Some(pid) => writeln!(
            out,
            "Daemon:   running as process {pid}, {} served",
            count(status.requests as usize, "hook")
        )?,
        None => writeln!(out, "Daemon:   not running; hooks compute directly")?,
    }
    if let Some(watching) = &status.watching {
        writeln!(out, "Watching: {}", count(watching.watched, "folder"))?;
    }
    writeln!(
        out,
        "Hooks:    {}, guard {}",
        if status.enabled { "on" } else { "off" },
        status.guard
    )?;
    let counts = status.counts;
    writeln!(
        out,
        "So far:   boundaries sent {}, findings raised {}, findings fixed {}, edits stopped {}",
        counts.boundaries_sent, counts.findings_raised, counts.findings_fixed, counts.edits_stopped
    )?;
    if let Some(log) = &status.log {
        writeln!(out, "Log:      {}", inline(log))?;
    }
    for problem in &status.problems {
        writeln!(out, "Problem:  {}", inline(problem))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn gather(root: &Path) -> Status {
    let served =
        query::connect(root).and_then(|mut daemon| Query::Status.ask(&mut daemon, PATIENCE));
    let failure = served.as_ref().err().map(std::io::Error::kind);
    let mut status = served.unwrap_or_else(|_| {
        if !Surroundings::current().is_too_wide(root) {
            return Status::of(&Project::open(root.into()));
        }
        Status {
            root: root.with_slashes().to_string(),
            problems: vec!["the home folder and / are not projects, and get no daemon".into()],
            ..Status::default()
        }
    });
    let polling = status
        .watching
        .as_ref()
        .and_then(|watching| Some((watching.polled, watching.reason.as_ref()?)));
    status.problems.extend(polling.map(|(polled, reason)| {
        format!("each request reads {} again, since {reason}", count(polled, "folder"))
    }));

    if !status.running && status.specs + status.rules > 0 && wyx_proto::is_daemon_allowed() {
        let obstacle = launch::obstacle(root);
        status.problems.extend(obstacle.map(|cause| format!("no daemon can start: {cause}")));
    }
    let Some(runtime_dir) = RuntimeDir::find(root, crate::BUILD) else { return status };
    if !status.running {
        status.counts = records::load_counts(&runtime_dir);
    }
    if failure == Some(ErrorKind::PermissionDenied) {
        status.problems.push("sockets are not allowed here, so no daemon can be reached".into());
    } else if failure == Some(ErrorKind::TimedOut)
        || failure.is_some() && records::is_held(&runtime_dir)
    {
        status
            .problems
            .push("a daemon is there but does not answer; `wyx-client stop` ends it".into());
    }
    if records::keeps_crashing(&runtime_dir) {
        status.problems.push("the daemon keeps crashing, so hooks wait before they start it again; `wyx-client stop` ends the wait".into());
    }
    status.problems.extend(log::last_error(&runtime_dir));
    let shown = |path: &Path| path.exists().then(|| path.with_slashes().to_string());
    Status { socket: shown(&runtime_dir.socket()), log: shown(&log::path(&runtime_dir)), ..status }
}
