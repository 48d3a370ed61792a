//! How much of the agent's context the hooks take.

use anyhow::{Result, ensure};

use crate::Bench;
use crate::agent::{Agent, BOUNDARIES, Change, FINDING, Mode, REMINDER};
use crate::table::Figures;
use crate::trees::{SMALL, Tree};

const EDITS: usize = 50;
const MODULES: [usize; 3] = [2, 3, 4];

pub fn run(bench: &Bench) {
    let name = "injected over 50 clean edits in three modules";
    bench.table.row(name, "no memory", Some(1.0 / 3.0), || {
        Ok(Figures::once(injected(bench, true)?, injected(bench, false)?, "characters"))
    });
}

fn injected(bench: &Bench, has_memory: bool) -> Result<f64> {
    let mut agent = Agent::new(bench, Tree::Generated(SMALL).open(bench)?, Mode::Warm)?;
    if !has_memory {
        agent.no_session();
    }
    let mut text = String::new();
    agent.accounted(|agent| {
        for module in MODULES.into_iter().cycle().take(EDITS) {
            agent.open(SMALL.site(agent.site.root.clone(), module))?;
            let call = agent.edit(Change::Clean)?;
            for answer in [call.before, call.after].iter().filter(|it| !it.stdout.is_empty()) {
                text.extend(answer.json()?["hookSpecificOutput"]["additionalContext"].as_str());
            }
        }
        Ok(())
    })?;
    let (briefings, expected) =
        (text.matches(BOUNDARIES).count(), if has_memory { MODULES.len() } else { EDITS });
    ensure!(briefings == expected, "the boundaries came {briefings} times, not {expected}");
    ensure!(text.matches(REMINDER).count() >= EDITS, "an edit was told nothing");
    ensure!(!text.contains(FINDING), "a clean edit had a finding");
    Ok(text.chars().count() as f64)
}
