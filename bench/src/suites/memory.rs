//! The daemon's memory, and how time and memory grow with ten times the work.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{HAS_SPECS, cold_start};
use crate::Bench;
use crate::agent::{Agent, Mode, REMINDER};
use crate::daemon::{self, Daemon};
use crate::table::Figures;
use crate::trees::{Generated, LANGUAGES, LARGE, MEDIUM, SMALL, Tree};

pub const MANY_SPECS: Generated = Generated { modules: 1_000, ..MEDIUM };
const TENFOLD: [(&str, Generated, Generated); 2] =
    [("files", LARGE, MANY_SPECS), ("specs", MANY_SPECS, MEDIUM)];
const PAYLOADS: [usize; 2] = [1_000_000, 100_000];

pub fn run(bench: &Bench) {
    let table = &bench.table;
    let medium = LANGUAGES.map(|language| (Generated { language, ..MEDIUM }, 25.0));
    let large = LANGUAGES.map(|language| (Generated { language, ..LARGE }, 125.0));
    for (tree, limit) in medium.into_iter().chain(large) {
        let name = format!("daemon's RSS after check, {}", tree.name());
        table.row(&name, "its limit", Some(1.0), || {
            Ok(Figures::once(after_check(bench, tree, "VmRSS")?, limit, "MB"))
        });
    }
    for (what, more, less) in TENFOLD {
        let name = |row| format!("ten times the {what}: {row}, {}", more.name());
        let clients = || {
            let client = |tree| anyhow::Ok(bench.client(&Tree::Generated(tree).open(bench)?.root));
            anyhow::Ok([client(more)?, client(less)?])
        };
        table.row(&name("cold check"), &less.name(), Some(10.0), || {
            let [more, less] = clients()?.map(|client| client.without_daemon());
            table.race(|| daemon::check(&more), || daemon::check(&less))
        });
        table.row(&name("cold SessionStart"), &less.name(), Some(10.0), || {
            let [more, less] = clients()?;
            table.race(|| cold_start(&more, HAS_SPECS), || cold_start(&less, HAS_SPECS))
        });
        table.row(&name("daemon's peak RSS"), &less.name(), Some(10.0), || {
            let [more, less] = [more, less].map(|tree| after_check(bench, tree, "VmHWM"));
            Ok(Figures::once(more?, less?, "MB"))
        });
    }

    let name = |row| format!("ten times the payload: {row}, 1 MB Write");
    let agent = |tree| Agent::new(bench, Tree::Generated(tree).open(bench)?, Mode::Warm);
    table.row(&name("warm PostToolUse"), "100 kB Write", Some(10.0), || {
        // Each size has a project of its own, so that its payload holds an old text of that size.
        let (mut more, mut less) = (agent(SMALL)?, agent(Generated { modules: 10, ..SMALL })?);
        more.accounted(|more| {
            less.accounted(|less| {
                table.race(|| write(more, PAYLOADS[0]), || write(less, PAYLOADS[1]))
            })
        })
    });
    table.row(&name("daemon's peak RSS"), "100 kB Write", Some(10.0), || {
        let [more, less] = PAYLOADS.map(|bytes| {
            let mut agent = agent(SMALL)?;
            agent.accounted(|agent| (0..3).try_for_each(|_| write(agent, bytes).map(drop)))?;
            agent.daemon.as_ref().context("no daemon")?.megabytes("VmHWM")
        });
        Ok(Figures::once(more?, less?, "MB"))
    });
}

fn write(agent: &mut Agent, bytes: usize) -> Result<Duration> {
    agent.no_session().write(bytes)?.after.says(REMINDER)
}

fn after_check(bench: &Bench, tree: Generated, field: &str) -> Result<f64> {
    daemon_after_check(bench, &Tree::Generated(tree).open(bench)?.root)?.megabytes(field)
}

pub fn daemon_after_check(bench: &Bench, root: &Path) -> Result<Daemon> {
    let daemon = Daemon::warm(&bench.client(root))?;
    daemon.check()?;
    daemon.settle()?;
    Ok(daemon)
}
