//! The hook after an edit that really rewrote a 300-line file.

use super::{HAS_SPECS, Row, cold_start, hook_rows, shared};
use crate::Bench;
use crate::agent::Change::{Clean, Nothing, Violation};
use crate::agent::{Agent, FINDING, Mode, REMINDER};
use crate::table::Target;
use crate::trees::{Generated, LANGUAGES, LARGE, MEDIUM, REAL, SMALL, Tree};

const TARGET: Target = Some(2.0);

const ROWS: [Row; 5] = [
    ("new file", TARGET, |agent| agent.add(false)?.after.lacks(FINDING)?.says(REMINDER)),
    ("new folder", TARGET, |agent| agent.add(true)?.after.lacks(FINDING)?.says(REMINDER)),
    ("missing file that others import", None, |agent| {
        agent.create()?.after.lacks(FINDING)?.says(REMINDER)
    }),
    ("clean edit", TARGET, |agent| agent.edit(Clean)?.after.lacks(FINDING)?.says(REMINDER)),
    ("new violation", TARGET, |agent| {
        agent.edit(Clean)?;
        agent.edit(Violation)?.after.says(FINDING)
    }),
];

pub fn run(bench: &Bench) {
    for language in LANGUAGES {
        let sizes @ [small, medium, large] =
            [SMALL, MEDIUM, LARGE].map(|size| Tree::Generated(Generated { language, ..size }));
        sizes.into_iter().for_each(|tree| against_warm_hook(bench, tree));
        hook_rows(bench, small, Mode::NoDaemon, &ROWS.map(|row| (row.0, None, row.2)));
        against_cold_start(
            bench,
            if language.name == LARGE.language.name { large } else { medium },
        );
    }
    for tree in REAL.map(Tree::Real) {
        against_warm_hook(bench, tree);
        hook_rows(bench, tree, Mode::NoDaemon, &ROWS.map(|row| (row.0, None, row.2)));
    }
}

fn against_warm_hook(bench: &Bench, tree: Tree) {
    let mut agent = None;
    for (name, target, play) in ROWS {
        let name = format!("warm {name}, {}", tree.name());
        bench.table.row(&name, "warm hook that parses nothing", target, || {
            let agent = shared(&mut agent, || Agent::new(bench, tree.open(bench)?, Mode::Warm))?;
            agent.against_own(bench, play, |agent| {
                // Neither a violation nor what is left to do for a change may slow the one that counts.
                agent.edit(Clean)?;
                agent.edit(Nothing)?;
                agent.edit(Nothing)?.after.says(REMINDER)
            })
        });
    }
}

fn against_cold_start(bench: &Bench, tree: Tree) {
    for (name, _, play) in ROWS {
        let name = format!("no daemon {name}, {}", tree.name());
        bench.table.row(&name, "cold SessionStart", Some(1.0), || {
            let mut agent = Agent::new(bench, tree.open(bench)?, Mode::NoDaemon)?;
            let client = bench.client(&agent.site.root);
            agent.against(bench, play, || cold_start(&client, HAS_SPECS))
        });
    }
}
