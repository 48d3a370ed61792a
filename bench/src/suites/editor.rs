//! A keystroke in a 300-line file, against the hook that judges the same edit.

use anyhow::Result;

use super::rules::{EDITS, GRAPH_RULES, with_baseline, with_rules};
use super::shared;
use crate::Bench;
use crate::agent::Change::{Clean, Violation};
use crate::agent::{Agent, Mode};
use crate::editor::Editor;
use crate::trees::{Generated, LANGUAGES, LARGE, SMALL, Site, Tree};

pub fn run(bench: &Bench) {
    let in_each_language = LANGUAGES.map(|language| Generated { language, ..LARGE });
    for tree in [SMALL].into_iter().chain(in_each_language).map(Tree::Generated) {
        rows(bench, &tree.name(), || tree.open(bench));
    }
    let with = |[with, _]: [Site; 2]| with;
    rows(bench, &format!("rules and a baseline, {}", LARGE.name()), || {
        with_baseline(bench).map(with)
    });
    for (name, rules) in GRAPH_RULES {
        rows(bench, &format!("{name}, {}", LARGE.name()), || with_rules(bench, rules).map(with));
    }
}

fn rows(bench: &Bench, name: &str, open: impl Fn() -> Result<Site>) {
    let mut both = None;
    for (change, (edit, hook)) in [Clean, Violation].into_iter().zip(EDITS) {
        bench.table.row(&format!("keystroke, {edit}, {name}"), "warm hook", Some(2.0), || {
            let (agent, editor) = shared(&mut both, || {
                let mut agent = Agent::new(bench, open()?, Mode::Warm)?;
                agent.edit(Clean)?;
                let editor = Editor::open(bench.client(&agent.site.root), agent.site.clone())?;
                Ok((agent, editor))
            })?;
            let keystroke = || editor.keystroke(Clean).and_then(|_| editor.keystroke(change));
            agent.accounted(|agent| bench.table.race(keystroke, || hook(agent)))
        });
    }
}
