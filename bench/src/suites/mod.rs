//! One file a suite.

mod changes;
mod check;
mod commands;
mod draft;
mod editor;
mod hooks;
mod init;
mod installs;
mod judge;
mod large;
mod memory;
mod rules;
mod text;
mod views;

use std::time::Duration;

use anyhow::Result;

use crate::Bench;
use crate::agent::{Agent, Mode, Play};
use crate::daemon::Daemon;
use crate::process::Program;
use crate::table::Target;
use crate::trees::{Site, Tree};

type Suite = (&'static str, fn(&Bench));

pub const ALL: [Suite; 14] = [
    ("hooks", hooks::run),
    ("judge", judge::run),
    ("changes", changes::run),
    ("check", check::run),
    ("rules", rules::run),
    ("commands", commands::run),
    ("init", init::run),
    ("draft", draft::run),
    ("editor", editor::run),
    ("views", views::run),
    ("memory", memory::run),
    ("large", large::run),
    ("text", text::run),
    ("installs", installs::run),
];

const EMPTY: &str = "empty program behind `sh -c`";
const FIND: &str = "`find . -type f`";
const HAS_SPECS: &str = "this project has";

const WARM_TARGET: Target = Some(1.25);

type Row = (&'static str, Target, Play);

/// Hooks against the empty program. The rows share one agent, and so one daemon.
fn hook_rows(bench: &Bench, tree: Tree, mode: Mode, rows: &[Row]) {
    let mut agent = None;
    for (name, target, play) in rows {
        bench.table.row(
            &format!("{} {name}, {}", mode.name(), tree.name()),
            EMPTY,
            *target,
            || {
                let agent = shared(&mut agent, || Agent::new(bench, tree.open(bench)?, mode))?;
                agent.against_empty(bench, *play)
            },
        );
    }
}

/// Set-up that the first row to be wanted makes for the rest.
fn shared<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    let made = slot.take().map_or_else(make, Ok)?;
    Ok(slot.insert(made))
}

fn find(bench: &Bench, site: &Site) -> impl Fn() -> Result<Duration> + use<> {
    let find = bench.program("/usr/bin/find", &site.root).words(". -type f");
    move || find.run()?.exits(0)?.says("/.git/HEAD")
}

/// The daemon is gone again before the next process is timed.
fn cold_start(client: &Program, expected: &str) -> Result<Duration> {
    Daemon::start(client)?.1.exits(0)?.says(expected)
}
