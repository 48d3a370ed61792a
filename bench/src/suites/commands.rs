//! Every command with no daemon running, and those that ask one with it too.

use std::fs;

use anyhow::{Result, ensure};

use super::{FIND, find, shared};
use crate::Bench;
use crate::agent::{BOUNDARIES, Change, Mode};
use crate::daemon::{self, Daemon};
use crate::table::Figures;
use crate::trees::{HUGE, LARGE, PLANTED, REAL, SMALL, Scratch, Site, Tree, write};

pub const DRIFT_ENTRY: &str = r#"{"action": "detect", "specs_scanned": 5, "specs_with_drift": 1,
    "critical": 1, "high": 0, "medium": 0, "low": 0, "path": "project"}"#;

const MAP: &str = "ARCHITECTURE.md";
const HISTORY: &str = ".claude/wyx-drift-history.jsonl";

enum Shows {
    Text(&'static str),
    /// The command writes this file.
    File(&'static str),
    /// The exit code says it all.
    Code,
}

/// The command line, one that must have run before it, its exit codes, and what it shows. `FILE` is
/// the tree's edited file, and `FOLDER` is that file's.
type Row = (&'static str, &'static str, &'static [i32], Shows);

const ROWS: [Row; 14] = [
    ("check", "", &[1], Shows::Text(PLANTED)),
    ("check --since HEAD", "", &[1], Shows::Text("FILE")),
    ("imports", "", &[0], Shows::Text(PLANTED)),
    ("explain FILE", "", &[0], Shows::Text(BOUNDARIES)),
    ("status", "", &[0], Shows::Text("not running")),
    ("rules", "", &[0], Shows::Text(BOUNDARIES)),
    ("audit", "", &[0], Shows::Text("spec")),
    ("draft FOLDER", "", &[0], Shows::Text("## public files")),
    ("drift", "drift record", &[0, 1], Shows::Text(PLANTED)),
    ("drift record", "", &[0], Shows::File(HISTORY)),
    ("map", "", &[0], Shows::File(MAP)),
    ("map --check", "map", &[0], Shows::Code),
    ("install codex --dry-run", "", &[0], Shows::Text("would create")),
    ("doctor", "", &[0, 1], Shows::Text("spec")),
];

const WITH_DAEMON: [Row; 4] = [
    ("check", "", &[1], Shows::Text(PLANTED)),
    ("status", "", &[0], Shows::Text("running as")),
    ("drift", "drift record", &[0, 1], Shows::Text(PLANTED)),
    ("doctor", "", &[0, 1], Shows::Text("answered a hook")),
];

pub fn run(bench: &Bench) {
    let real = REAL.map(Tree::Real).into_iter().chain(HUGE.map(Tree::Huge));
    for tree in [SMALL, LARGE].map(Tree::Generated).into_iter().chain(real) {
        let mut site = None;
        for (rows, mode) in [(&ROWS[..], Mode::NoDaemon), (&WITH_DAEMON, Mode::Warm)] {
            for row in rows {
                let name = format!("{} `{}`, {}", mode.name(), row.0, tree.name());
                bench.table.row(&name, FIND, None, || {
                    measure(bench, shared(&mut site, || tree.open(bench))?, row, mode)
                });
            }
        }
    }
}

fn measure(bench: &Bench, site: &Site, row: &Row, mode: Mode) -> Result<Figures> {
    let (line, first, codes, shows) = row;
    let folder = site.file.rsplit_once('/').map_or(".", |(folder, _)| folder);
    let filled = |text: &str| text.replace("FILE", &site.file).replace("FOLDER", folder);
    let (client, _written) = (bench.client(&site.root), written_files(site));
    daemon::stop(&client)?;
    let edited = Scratch::keep(site.root.join(&site.file));
    write(&edited.path, &site.text(Change::Violation, 0))?;
    if !first.is_empty() {
        client.clone().words(first).feed(DRIFT_ENTRY)?.exits(0)?;
    }
    let _daemon = (mode == Mode::Warm).then(|| Daemon::warm(&client)).transpose()?;
    let command = client.words(&filled(line));
    let round = || {
        if let Shows::File(name) = shows {
            _ = fs::remove_file(site.root.join(name));
        }
        let outcome = command.feed(DRIFT_ENTRY)?.exits_with_one_of(codes)?;
        match shows {
            Shows::Text(text) => return outcome.says(&filled(text)),
            Shows::File(name) => ensure!(site.root.join(name).exists(), "no {name}"),
            Shows::Code => {}
        }
        Ok(outcome.time)
    };
    bench.table.race(round, find(bench, site))
}

/// What `map` and `drift record` write is removed when this is dropped.
pub fn written_files(site: &Site) -> [Scratch; 2] {
    [MAP, HISTORY].map(|name| Scratch::keep(site.root.join(name)))
}
