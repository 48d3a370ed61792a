//! Every command, with no daemon running.

use std::fs;

use anyhow::ensure;

use super::{FIND, find, shared};
use crate::agent::Change;
use crate::trees::{LARGE, PLANTED, SMALL, Scratch, Site, Tree, write};
use crate::{Bench, daemon};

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

/// The command line, one that must have run before it, its exit codes, and what it shows.
const ROWS: [(&str, &str, &[i32], Shows); 14] = [
    ("check", "", &[1], Shows::Text(PLANTED)),
    ("check --since HEAD", "", &[1], Shows::Text("payments/api/Item0.ts")),
    ("imports", "", &[0], Shows::Text(PLANTED)),
    ("explain src/payments/api/Item0.ts", "", &[0], Shows::Text("Payments")),
    ("status", "", &[0], Shows::Text("not running")),
    ("rules", "", &[0], Shows::Text("Payments")),
    ("audit", "", &[0], Shows::Text("spec")),
    ("draft src/payments/store", "", &[0], Shows::Text("## public files")),
    ("drift", "drift record", &[0, 1], Shows::Text("payments")),
    ("drift record", "", &[0], Shows::File(HISTORY)),
    ("map", "", &[0], Shows::File(MAP)),
    ("map --check", "map", &[0], Shows::Code),
    ("install codex --dry-run", "", &[0], Shows::Text("would create")),
    ("doctor", "", &[0, 1], Shows::Text("spec")),
];

pub fn run(bench: &Bench) {
    for tree in [SMALL, LARGE].map(Tree::Generated) {
        let mut site = None;
        for (line, first, codes, shows) in ROWS {
            bench.table.row(&format!("`{line}`, {}", tree.name()), FIND, None, || {
                let site = shared(&mut site, || tree.open(bench))?;
                let (client, _written) = (bench.client(&site.root), written_files(site));
                daemon::stop(&client)?;
                let edited = Scratch::keep(site.root.join(&site.file));
                write(&edited.path, &site.text(Change::Violation, 0))?;
                if !first.is_empty() {
                    client.clone().words(first).feed(DRIFT_ENTRY)?.exits(0)?;
                }
                let command = client.words(line);
                let round = || {
                    if let Shows::File(name) = shows {
                        _ = fs::remove_file(site.root.join(name));
                    }
                    let outcome = command.feed(DRIFT_ENTRY)?.exits_with_one_of(codes)?;
                    match shows {
                        Shows::Text(text) => return outcome.says(text),
                        Shows::File(name) => ensure!(site.root.join(name).exists(), "no {name}"),
                        Shows::Code => {}
                    }
                    Ok(outcome.time)
                };
                bench.table.race(round, find(bench, site))
            });
        }
    }
}

/// What `map` and `drift record` write is removed when this is dropped.
pub fn written_files(site: &Site) -> [Scratch; 2] {
    [MAP, HISTORY].map(|name| Scratch::keep(site.root.join(name)))
}
