//! Everything that must hold for a hook to reach the agent, each problem with its fix.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wyx_engine::check::Scope;
use wyx_engine::lang::Problem;
use wyx_engine::path;
use wyx_engine::project::Project;
use wyx_engine::project::config;
use wyx_engine::project::{SETTINGS, baseline};
use wyx_engine::rules::Severity;
use wyx_engine::rules::project::DEAD_RULE;
use wyx_engine::spec::Kind;
use wyx_engine::text::{self, count, inline};
use wyx_platform::WithSlashes;
use wyx_proto::{RuntimeDir, Surroundings};

use super::{Output, install, status, stop, workspace};
use crate::BUILD;
use crate::daemon::query::Status;
use crate::daemon::{launch, log};
use crate::hosts::{self, Setup};
use crate::setup::{self, Plan};

const REINSTALL: &str =
    "Install wyx-client and wyxd together again, and take older copies off PATH.";

const MAX_LISTED: usize = 10;

enum Observation {
    Fine(String),
    Note(String),
    Problem { text: String, fix: String },
}

#[derive(Default)]
struct Checkup {
    observations: Vec<Observation>,
}

pub fn run(out: &mut Output) -> Result<ExitCode> {
    let root = workspace::root()?;
    install::ensure_project(&root)?;
    let observations = Checkup::of(&Project::open(root.clone()))?.observations;
    writeln!(out, "Project: {}", inline(&root.with_slashes()))?;
    for observation in &observations {
        match observation {
            Observation::Fine(text) => writeln!(out, "ok       {}", inline(text))?,
            Observation::Note(text) => writeln!(out, "note     {}", inline(text))?,
            Observation::Problem { text, fix } => {
                writeln!(out, "problem  {}\n         Fix: {}", inline(text), inline(fix))?
            }
        }
    }
    let problems =
        observations.iter().filter(|it| matches!(it, Observation::Problem { .. })).count();
    writeln!(out, "\n{}.", count(problems, "problem"))?;
    Ok(ExitCode::from(u8::from(problems > 0)))
}

impl Checkup {
    fn of(project: &Project) -> Result<Checkup> {
        let mut checkup = Checkup::default();
        let client = checkup.binaries()?;
        checkup.hosts(project.root());
        checkup.config(project);
        checkup.specs(project);
        checkup.daemon(project, client.as_deref())?;
        Ok(checkup)
    }

    fn fine(&mut self, text: &str) {
        self.observations.push(Observation::Fine(text.into()));
    }

    fn note(&mut self, text: &str) {
        self.observations.push(Observation::Note(text.into()));
    }

    fn problem(&mut self, text: &str, fix: &str) {
        self.observations.push(Observation::Problem { text: text.into(), fix: fix.into() });
    }

    /// Returns the client that hooks run, if it is of this build.
    fn binaries(&mut self) -> Result<Option<PathBuf>> {
        let (wyxd, version) = (std::env::current_exe()?, env!("CARGO_PKG_VERSION"));
        self.fine(&format!("wyxd {version}, build {BUILD}, at {}", wyxd.with_slashes()));
        let Ok(client) = which::which("wyx-client") else {
            let fix = format!("Add {} to PATH.", wyxd.parent().unwrap_or(&wyxd).with_slashes());
            self.problem("wyx-client is not on PATH, so every hook does nothing", &fix);
            return Ok(None);
        };
        let shown = client.with_slashes();
        let build = output_of(Command::new(&client).arg(wyx_proto::BUILD_OPTION), "");
        match output_of(Command::new(&client).arg("--version"), "") {
            Ok(version) if build.is_ok_and(|build| build == BUILD) => {
                self.fine(&format!("{version}, of the same build, at {shown}"));
                return Ok(Some(client));
            }
            Ok(version) => self.problem(
                &format!("the wyx-client on PATH is of another build: {shown} ({version})"),
                REINSTALL,
            ),
            Err(cause) => self.problem(&format!("{shown} does not run: {cause}"), REINSTALL),
        }
        Ok(None)
    }

    fn hosts(&mut self, root: &Path) {
        let home = Surroundings::current().home;
        let plugin = hosts::plugin_setting(root, &home);
        if let Some(file) = &plugin {
            self.fine(&format!("Claude Code: the plugin is enabled in {}", file.with_slashes()));
        }
        let (installed, others): (Vec<_>, Vec<_>) =
            hosts::setups().into_iter().partition(|host| host.is_installed(root));
        for host in &installed {
            self.installed_host(root, host);
        }
        let is_idle = installed.is_empty() && plugin.is_none();
        let mut has_found = false;
        for host in others.into_iter().filter(|host| plugin.is_none() || !host.has_plugin()) {
            let Some(sign) = setup::sign_of(host, root, &home) else { continue };
            has_found = true;
            let text = format!("{} has no wyx hooks here, though {sign}", host.title);
            let fix = format!("Run `wyx-client install {}`.", host.name);
            match Plan::new(root, &[host], true) {
                Err(cause) => self.problem(&format!("{cause:#}"), &format!("Repair that. {fix}")),
                Ok(_) if is_idle => self.problem(&text, &fix),
                Ok(_) => self.note(&format!("{text}. {fix}")),
            }
        }
        if is_idle && !has_found {
            self.note("no host is set up or found. Run `wyx-client install HOST`.");
        }
    }

    fn installed_host(&mut self, root: &Path, host: &Setup) {
        let (title, fix) = (host.title, format!("Run `wyx-client install {}`.", host.name));
        let plan = match Plan::new(root, &[host], true) {
            Ok(plan) => plan,
            Err(cause) => {
                return self.problem(&format!("{cause:#}"), &format!("Repair that. {fix}"));
            }
        };
        let mut stale: Vec<&str> = plan.changes.iter().map(|change| &*change.unit).collect();
        stale.retain(|unit| *unit != setup::LEDGER);
        stale.dedup();
        if setup::loses_payloads(host, root) {
            let text = format!(
                "{title}: the hooks in {} have an old form, which its CLI sends nothing to",
                host.file
            );
            self.problem(&text, &fix);
        } else if stale.is_empty() {
            self.fine(&format!("{title}: hooks in {}, skills in {}", host.file, host.skills));
        } else {
            let stale = text::list(stale, 3);
            self.problem(&format!("{title}: missing or out of date: {stale}"), &fix);
        }
        plan.warnings.iter().for_each(|(warning, fix)| self.problem(warning, fix));
        plan.notes.iter().for_each(|note| self.note(note));
    }

    fn config(&mut self, project: &Project) {
        let (config, file) = (&project.config, config::FILE_NAME);
        match &config.mistake {
            Some(mistake) => self.problem(mistake, &format!("Correct {file}.")),
            None if !config.enabled => {
                self.problem(&format!("{file} silences every hook"), "Take out `enabled = false`.")
            }
            None => self.fine(&format!("config: hooks are on, guard is {}", config.guard.name())),
        }
        if let Some(Problem { line, reason }) = project.baseline.problem() {
            let fix = "Mend that line, or record today's findings anew with `wyx-client baseline`.";
            self.problem(&format!("{}:{line}: the file {reason}", baseline::FILE_NAME), fix);
        }
    }

    fn specs(&mut self, project: &Project) {
        if !project.has_boundaries() {
            return self.note(
                "no specs or rules, so hooks have nothing to say. `wyx-client audit` shows where to start.",
            );
        }
        for (path, problem) in project.catalog().unreadable().take(MAX_LISTED) {
            let fix = "Make it a readable file of Markdown inside the project.";
            self.problem(&format!("{path} is not in force: it {problem}"), fix);
        }
        if project.catalog().unreadable().next().is_none() {
            self.fine(&format!("{} in force", project.describe_boundaries()));
        }
        let mut findings = super::check::report(project, &Scope::default()).findings;
        for dead in
            findings.extract_if(.., |it| it.rule == DEAD_RULE.name && it.severity >= Severity::High)
        {
            self.problem(dead.headline(), dead.help().next().unwrap_or_default());
        }
        findings.retain(|it| {
            let is_setting = SETTINGS.contains(&&*it.file);
            it.severity >= Severity::Medium
                && (is_setting || Kind::of(path::name(&it.file)).is_some())
        });
        if !findings.is_empty() {
            let findings = count(findings.len(), "finding");
            self.note(&format!(
                "{findings} in the specs and rules themselves. `wyx-client check` has the advice."
            ));
        }
    }

    fn daemon(&mut self, project: &Project, client: Option<&Path>) -> Result<()> {
        let root = project.root();
        if !project.has_boundaries() || !project.config.enabled {
            self.note("daemon: not tried, since this project needs none as it is");
            return Ok(());
        }
        if !wyx_proto::is_daemon_allowed() {
            self.note("daemon: WYX_NO_DAEMON is set, so only edit tools are judged");
            return Ok(());
        }
        let was_running = status::gather(root).running;
        if let Err(cause) = launch::start(root) {
            let fix = format!(
                "Run `wyx-client stop`. If that is not enough, set {} to a short path that you own.",
                RuntimeDir::VARIABLE
            );
            self.problem(&format!("the daemon does not start: {cause}"), &fix);
            return Ok(());
        }
        let status = status::gather(root);
        let restart = "Run `wyx-client stop`; the next hook starts a new daemon.";
        match client.map(|client| round_trip(client, root, &status)) {
            _ if !status.running => self.problem("the daemon does not answer", restart),
            Some(Ok(milliseconds)) => self
                .fine(&format!("daemon: answered a hook from wyx-client in {milliseconds:.1} ms")),
            Some(Err(cause)) => self.problem(&format!("daemon: {cause}"), restart),
            None => self.fine("daemon: answers wyxd"),
        }
        // By now the daemon has walked the project.
        self.watches(&status::gather(root));
        if let Some(error) =
            RuntimeDir::find(root, BUILD).and_then(|runtime_dir| log::last_error(&runtime_dir))
        {
            self.note(&error);
        }
        if status.running && !was_running {
            stop::run(&mut io::sink())?;
        }
        Ok(())
    }

    fn watches(&mut self, status: &Status) {
        let Some(watching) = &status.watching else { return };
        let limit = wyx_platform::watch_limit();
        let Some(reason) = &watching.reason else {
            let limit = limit.map(|limit| format!(", of this user's limit of {limit}"));
            let watched = count(watching.watched, "folder");
            return self.fine(&format!("watching {watched}{}", limit.unwrap_or_default()));
        };
        let polled = count(watching.polled, "folder");
        let fix = match limit.filter(|_| !wyx_platform::is_remote(Path::new(&status.root))) {
            Some(limit) => format!(
                "Run `sudo sysctl fs.inotify.max_user_watches={} fs.inotify.max_user_instances=1024`, then `wyx-client stop`.",
                (2 * limit).max(limit + 2 * watching.polled)
            ),
            None => {
                "Work on a local disk, or list large folders under `exclude` in wyx.toml.".into()
            }
        };
        self.problem(
            &format!("each hook reads {polled} again, which is slow, since {reason}"),
            &fix,
        )
    }
}

/// Sends a hook as a host would, and returns the milliseconds that it took.
fn round_trip(client: &Path, root: &Path, before: &Status) -> Result<f64> {
    let payload = r#"{"hook_event_name": "SessionStart", "source": "resume"}"#;
    let start = Instant::now();
    let reply = output_of(Command::new(client).arg("hook").current_dir(root), payload)?;
    let elapsed = start.elapsed();
    ensure!(reply.contains("additionalContext"), "a hook got no answer");
    ensure!(status::gather(root).requests > before.requests, "wyx-client did not reach it");
    Ok(elapsed.as_secs_f64() * 1000.0)
}

fn output_of(command: &mut Command, input: &str) -> Result<String> {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    child.stdin.take().context("no standard input")?.write_all(input.as_bytes())?;
    let output = child.wait_with_output()?;
    let failure = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", failure.lines().next().unwrap_or("it failed"));
    Ok(String::from_utf8_lossy(&output.stdout).trim().into())
}
