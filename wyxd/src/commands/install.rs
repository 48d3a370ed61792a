//! `install` and `uninstall`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser};
use wyx_engine::text::inline;
use wyx_platform::WithSlashes;
use wyx_proto::Surroundings;

use super::{Output, workspace};
use crate::hosts::{self, SKILL_PREFIX, Setup};
use crate::setup::{self, FileChange, Plan};

#[derive(Args)]
pub struct Arguments {
    /// With none, list the hosts that are found
    #[arg(value_name = "HOST", value_parser = host_names())]
    hosts: Vec<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn host_names() -> PossibleValuesParser {
    hosts::setups()
        .into_iter()
        .map(|host| PossibleValue::new(host.name).help(host.title))
        .collect::<Vec<_>>()
        .into()
}

pub fn run(arguments: Arguments, is_install: bool, out: &mut Output) -> Result<ExitCode> {
    let root = workspace::root()?;
    if arguments.hosts.is_empty() {
        list(&root, if is_install { "install" } else { "uninstall" }, out)?;
        return Ok(ExitCode::SUCCESS);
    }
    ensure_project(&root)?;
    let mut hosts = hosts::setups();
    hosts.retain(|host| arguments.hosts.iter().any(|name| name == host.name));
    let plan = Plan::new(&root, &hosts, is_install).context("nothing was changed")?;
    if !arguments.dry_run {
        plan.carry_out()?;
    }

    match (plan.changes.is_empty(), is_install) {
        (true, true) => writeln!(out, "Nothing to change: wyx is already set up.")?,
        (true, false) => writeln!(out, "Nothing to remove.")?,
        (false, _) => report(&plan, &root, arguments.dry_run, out)?,
    }
    for note in &plan.notes {
        writeln!(out, "{}", inline(note))?;
    }
    for (warning, fix) in &plan.warnings {
        writeln!(out, "Warning: {}. {fix}", inline(warning))?;
    }
    if is_install {
        next_steps(&hosts, !plan.changes.is_empty(), out)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// In the home folder, these files would be the user's settings for every project.
pub fn ensure_project(root: &Path) -> Result<()> {
    let is_too_wide = Surroundings::current().is_too_wide(root);
    ensure!(
        !is_too_wide,
        "{} is not a project; run this in a project's folder",
        root.with_slashes()
    );
    Ok(())
}

fn list(root: &Path, command: &str, out: &mut Output) -> Result<()> {
    let home: PathBuf = Surroundings::current().home;
    let (mut others, mut has_found) = (Vec::new(), false);
    for host in hosts::setups() {
        let state = if host.is_installed(root) {
            Some("wyx is set up".into())
        } else {
            setup::sign_of(host, root, &home).map(|sign| format!("found, since {sign}"))
        };
        match state {
            Some(state) => writeln!(out, "{:<9} {:<12} {state}", host.name, host.title)?,
            None => others.push(host.name),
        }
        has_found |= !others.contains(&host.name);
    }
    if !others.is_empty() {
        let label = if has_found { "Not found" } else { "No host was found. wyx knows" };
        writeln!(out, "{label}: {}.", others.join(", "))?;
    }
    Ok(writeln!(out, "\nRun `wyx-client {command} HOST`.")?)
}

fn report(plan: &Plan, root: &Path, is_dry_run: bool, out: &mut Output) -> Result<()> {
    let verb = |change: &FileChange| match (change.is_new, &change.text) {
        (true, _) => "create",
        (_, Some(_)) => "update",
        (_, None) => "remove",
    };
    let mut units: BTreeMap<&str, &str> = BTreeMap::new();
    for change in &plan.changes {
        let common = units.entry(&change.unit).or_insert(verb(change));
        *common = if *common == verb(change) { common } else { "update" };
    }
    writeln!(out, "In {}:", inline(&root.with_slashes()))?;
    for (unit, verb) in units {
        let verb = if is_dry_run { format!("would {verb}") } else { format!("{verb}d") };
        writeln!(out, "  {verb} {}", inline(unit))?;
    }
    Ok(())
}

fn next_steps(hosts: &[&Setup], has_changed: bool, out: &mut Output) -> Result<()> {
    writeln!(out, "\nLeft for you:")?;
    if which::which("wyx-client").is_err() {
        writeln!(out, "  Put wyx-client on PATH. Until then the hooks do nothing.")?;
    }
    for host in hosts {
        host.next_steps.iter().try_for_each(|step| writeln!(out, "  {step}"))?;
        let sign = host.skill_sign;
        writeln!(
            out,
            "  In {}, {sign}{SKILL_PREFIX}audit shows where specs would help.",
            host.title
        )?;
    }
    if has_changed {
        writeln!(out, "  Commit these files. They do nothing for a teammate who lacks wyx.")?;
    }
    Ok(writeln!(out, "  `wyx-client doctor` checks the set-up.")?)
}
