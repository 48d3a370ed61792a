//! What each hook costs when it has little to judge, and the start of a conversation.

use anyhow::Result;
use serde_json::json;

use super::commands::{DRIFT_ENTRY, written_files};
use super::{EMPTY, FIND, HAS_SPECS, Row, WARM_TARGET, cold_start, find, hook_rows};
use crate::Bench;
use crate::agent::Change::{Clean, Nothing, Violation};
use crate::agent::{Agent, BOUNDARIES, FINDING, Mode, REMINDER, SILENCE};
use crate::table::{Figures, Target};
use crate::trees::{Generated, HUGE, LANGUAGES, LARGE, MEDIUM, REAL, SMALL, Scratch, Tree};

const NO_SPECS_TARGET: Target = Some(3.0);

/// The targets are for a warm daemon.
pub const EDITS: [Row; 5] = [
    ("PreToolUse, first in its module", WARM_TARGET, |agent| {
        agent.new_session().edit(Nothing)?.before.says(BOUNDARIES)
    }),
    ("PostToolUse, nothing to parse", WARM_TARGET, |agent| {
        agent.edit(Nothing)?.after.says(REMINDER)
    }),
    ("PreToolUse, told before", WARM_TARGET, |agent| {
        agent.edit(Nothing)?.before.says(agent.either(SILENCE, BOUNDARIES))
    }),
    ("PreToolUse, no session id", WARM_TARGET, |agent| {
        agent.no_session().edit(Nothing)?.before.says(BOUNDARIES)
    }),
    ("PostToolUse, no session id", WARM_TARGET, |agent| {
        agent.no_session().edit(Nothing)?.after.says(REMINDER)
    }),
];

const OTHERS: [Row; 9] = [
    ("Read, first in its module", WARM_TARGET, |agent| {
        agent.new_session().read()?.says(agent.either(BOUNDARIES, SILENCE))
    }),
    ("Read, told before", WARM_TARGET, |agent| agent.read()?.says(SILENCE)),
    ("before a shell command", WARM_TARGET, |agent| agent.shell(Nothing)?.before.says(SILENCE)),
    ("after a shell command that wrote nothing", WARM_TARGET, |agent| {
        agent.shell(Nothing)?.after.says(SILENCE)
    }),
    ("after a shell command that wrote a violation", None, |agent| {
        agent.shell(Clean)?;
        agent.shell(Violation)?.after.says(agent.either(FINDING, SILENCE))
    }),
    ("prompt that names a concept", None, |agent| {
        let prompt =
            json!({"prompt": "Let a customer ask for a partial refund in Payments, with a test."});
        let outcome = agent.new_session().send("UserPromptSubmit", prompt)?;
        outcome.says(agent.either(BOUNDARIES, SILENCE))
    }),
    ("prompt that names none", WARM_TARGET, |agent| {
        agent
            .send("UserPromptSubmit", json!({"prompt": "Yes, go on and run the tests."}))?
            .says(SILENCE)
    }),
    ("Stop, nothing left", WARM_TARGET, |agent| agent.send("Stop", json!({}))?.says(SILENCE)),
    ("Stop, a finding left", None, |agent| {
        agent.new_session().edit(Clean)?;
        agent.edit(Violation)?;
        agent.send("Stop", json!({}))?.says(agent.either("left it", SILENCE))
    }),
];

const LARGE_WRITE: [Row; 2] = [
    ("PreToolUse, 1 MB Write", None, |agent| {
        agent.new_session().write(1_000_000)?.before.says(BOUNDARIES)
    }),
    ("PostToolUse, 1 MB Write", None, |agent| agent.write(1_000_000)?.after.says(REMINDER)),
];

const GUARDED: [Row; 2] = [
    ("guard, clean edit", None, |agent| {
        agent.new_session().propose(Clean)?.lacks("permissionDecision")?.says(BOUNDARIES)
    }),
    ("guard, violation", None, |agent| {
        agent.new_session().propose(Violation)?.says(agent.either(r#""deny""#, r#""ask""#))
    }),
];

const WITHOUT_SPECS: [Row; 7] = [
    ("PreToolUse", NO_SPECS_TARGET, |agent| agent.edit(Clean)?.before.says(SILENCE)),
    ("PostToolUse", NO_SPECS_TARGET, |agent| agent.edit(Clean)?.after.says(SILENCE)),
    ("PostToolUse, new import", NO_SPECS_TARGET, |agent| {
        agent.edit(Clean)?;
        agent.edit(Violation)?.after.says(SILENCE)
    }),
    ("PostToolUse, new file", NO_SPECS_TARGET, |agent| agent.create()?.after.says(SILENCE)),
    ("Read", NO_SPECS_TARGET, |agent| agent.read()?.says(SILENCE)),
    ("before a shell command", NO_SPECS_TARGET, |agent| agent.shell(Nothing)?.before.says(SILENCE)),
    ("after a shell command", NO_SPECS_TARGET, |agent| agent.shell(Nothing)?.after.says(SILENCE)),
];

pub fn run(bench: &Bench) {
    let [small, medium, large] = [SMALL, MEDIUM, LARGE].map(Tree::Generated);
    let warm = [&EDITS[..], &OTHERS].concat();
    let direct: Vec<Row> = warm.iter().map(|(name, _, play)| (*name, None, *play)).collect();
    for tree in [Tree::Example, small, medium, large].into_iter().chain(HUGE.map(Tree::Huge)) {
        hook_rows(bench, tree, Mode::Warm, &warm);
        hook_rows(bench, tree, Mode::NoDaemon, &direct);
    }
    for tree in REAL.map(Tree::Real) {
        hook_rows(bench, tree, Mode::Warm, &[&EDITS[..2], &OTHERS[..5]].concat());
    }
    for mode in [Mode::Warm, Mode::NoDaemon] {
        hook_rows(bench, small, mode, &LARGE_WRITE);
        for tree in [small, large] {
            guard_rows(bench, tree, mode);
        }
    }
    for (name, _, play) in &EDITS[..2] {
        let name = format!("warm {name}, the plugin's line, example");
        bench.table.row(&name, EMPTY, None, || {
            let mut agent = Agent::new(bench, Tree::Example.open(bench)?, Mode::Warm)?;
            agent.through_plugin(bench)?;
            agent.against_empty(bench, *play)
        });
    }
    for tree in [SMALL, LARGE] {
        let tree = Tree::Generated(Generated { has_specs: false, ..tree });
        hook_rows(bench, tree, Mode::NoSpecs, &WITHOUT_SPECS);
        bench.table.row(&format!("no specs SessionStart, {}", tree.name()), FIND, None, || {
            let site = tree.open(bench)?;
            let (baseline, mut agent) =
                (find(bench, &site), Agent::new(bench, site, Mode::NoSpecs)?);
            let round = || agent.send("SessionStart", json!({"source": "startup"}))?.says("audit");
            bench.table.race(round, baseline)
        });
    }
    for language in &LANGUAGES[1..] {
        let tree = Tree::Generated(Generated { language, has_specs: false, ..SMALL });
        hook_rows(bench, tree, Mode::NoSpecs, &WITHOUT_SPECS[..4]);
    }
    for tree in REAL {
        for (name, target, play) in &WITHOUT_SPECS[1..4] {
            bench.table.row(&format!("no specs {name}, {}", tree.name), EMPTY, *target, || {
                let site = Tree::Real(tree).open(bench)?;
                let _removed = tree.without_specs(&site.root)?;
                Agent::new(bench, site, Mode::NoSpecs)?.against_empty(bench, *play)
            });
        }
    }
    let huge = HUGE.map(|tree| (Tree::Huge(tree), None));
    for (tree, target) in
        [(small, None), (medium, None), (large, Some(2.0))].into_iter().chain(huge)
    {
        for (has_history, with) in [(false, ""), (true, " with history and map")] {
            for (is_warm, label) in [(false, "cold"), (true, "warm")] {
                let name = format!("{label} SessionStart{with}, {}", tree.name());
                bench.table.row(&name, FIND, target, || start(bench, tree, is_warm, has_history));
            }
        }
    }
}

fn guard_rows(bench: &Bench, tree: Tree, mode: Mode) {
    for (name, target, play) in GUARDED {
        bench.table.row(&format!("{} {name}, {}", mode.name(), tree.name()), EMPTY, target, || {
            let site = tree.open(bench)?;
            let _settings = Scratch::write(site.root.join("wyx.toml"), "guard = \"deny\"\n")?;
            Agent::new(bench, site, mode)?.against_empty(bench, play)
        });
    }
}

fn start(bench: &Bench, tree: Tree, is_warm: bool, has_history: bool) -> Result<Figures> {
    let site = tree.open(bench)?;
    let client = bench.client(&site.root);
    let _written = written_files(&site);
    // The agent's own file is in place first, so that the history finds no change since.
    let _edited = Scratch::write(site.root.join(&site.file), &site.clean)?;
    if has_history {
        client.clone().arg("map").run()?.exits(0)?;
        client.clone().words("drift record").feed(DRIFT_ENTRY)?.exits(0)?;
    }
    let expected = if has_history { "Last drift check" } else { HAS_SPECS };
    if !is_warm {
        return bench.table.race(|| cold_start(&client, expected), find(bench, &site));
    }
    let baseline = find(bench, &site);
    let mut agent = Agent::new(bench, site, Mode::Warm)?;
    agent.accounted(|agent| {
        let startup = json!({"source": "startup"});
        let round = || agent.new_session().send("SessionStart", startup.clone())?.says(expected);
        bench.table.race(round, baseline)
    })
}
