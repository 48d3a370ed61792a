//! Whole conversations: the first prompt, the slowest calls, and the memory that many leave behind.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::json;

use super::{files_named, sources, warm_agent};
use crate::Bench;
use crate::agent::{Agent, BOUNDARIES, Change, FINDING, Mode, SILENCE};
use crate::daemon;
use crate::suites::HAS_SPECS;
use crate::table::Figures;
use crate::trees::{Huge, Tree};

const CALLS: usize = 1_000;
const CONVERSATIONS: usize = 500;

type Step = fn(&mut Player) -> Result<Duration>;

/// Each kind of call, and how many there are in a hundred.
const MIX: [(&str, usize, Step); 9] = [
    ("read", 35, Player::read),
    ("edit", 30, Player::edit_comment),
    ("shell command", 12, |it| it.agent.shell(Change::Nothing)?.ends_with(SILENCE)),
    ("violation or its cure", 4, Player::toggle_violation),
    ("new export", 5, Player::add_export),
    ("new file", 5, Player::add_file),
    ("move", 4, Player::move_file),
    ("spec edit", 3, Player::edit_spec),
    ("manifest edit", 2, Player::edit_manifest),
];

pub fn rows(bench: &Bench, tree: &'static Huge) {
    let (table, name) = (&bench.table, tree.name);
    table.row(&format!("first prompt, {name}"), "its SessionStart", Some(1.0), || {
        first_prompt(bench, tree)
    });
    let row = format!("99th percentile of a conversation's {CALLS} calls, {name}");
    table.row(&row, "their median", Some(5.0), || tail(bench, tree));
    let row = format!("daemon's RSS after {CONVERSATIONS} conversations, {name}");
    table.row(&row, "after the first `check`", Some(1.5), || memory(bench, tree));
}

fn first_prompt(bench: &Bench, tree: &'static Huge) -> Result<Figures> {
    let site = Tree::Huge(tree).open(bench)?;
    let client = bench.client(&site.root);
    let (mut agent, start) = (Agent::new(bench, site, Mode::Cold)?, Cell::default());
    let prompt = json!({"prompt": "Let a customer ask for a partial refund in Payments."});
    let round = || {
        let started = agent.new_session().send("SessionStart", json!({"source": "startup"}))?;
        let answer = agent.send("UserPromptSubmit", prompt.clone());
        daemon::stop(&client)?;
        start.set(started.says(HAS_SPECS)?);
        // Only a daemon answers a prompt.
        answer?.says(BOUNDARIES)
    };
    bench.table.race(round, || Ok(start.get()))
}

fn tail(bench: &Bench, tree: &'static Huge) -> Result<Figures> {
    let mut player = Player::new(bench, tree)?;
    let steps = MIX.iter().flat_map(|it| std::iter::repeat_n(it, it.1 * CALLS / 100));
    let mut steps = Vec::from_iter(steps);
    player.random.shuffle(&mut steps);
    let mut by_kind: BTreeMap<&str, Vec<Duration>> = BTreeMap::new();
    let account = player.agent.open_account()?;
    for (kind, _, step) in steps {
        by_kind.entry(kind).or_default().push(step(&mut player).context(*kind)?);
    }
    player.agent.close_account(account)?;
    player.agrees_with_cold_check(bench)?;
    for (kind, times) in &mut by_kind {
        times.sort();
        eprintln!(
            "{kind}: median {:.1?}, most {:.1?}",
            times[times.len() / 2],
            times[times.len() - 1]
        );
    }
    let mut times = Vec::from_iter(by_kind.into_values().flatten());
    times.sort();
    let percentile = |rank: usize| times[times.len() * rank / 100 - 1].as_secs_f64() * 1e3;
    Ok(Figures::once(percentile(99), percentile(50), "ms"))
}

fn memory(bench: &Bench, tree: &'static Huge) -> Result<Figures> {
    let mut player = Player::new(bench, tree)?;
    let after_check = |agent: &Agent| {
        let daemon = agent.daemon.as_ref().context("no daemon")?;
        daemon.check()?;
        daemon.settle()?;
        daemon.megabytes("VmRSS")
    };
    let (first, account) = (after_check(&player.agent)?, player.agent.open_account()?);
    for _ in 0..CONVERSATIONS {
        player.agent.new_session();
        player.edit_spec()?;
        player.agent.propose(Change::Clean)?.says(BOUNDARIES)?;
        player.agent.begin("Bash", json!({"command": "make"}))?;
    }
    player.agent.close_account(account)?;
    let daemon = player.agent.daemon.as_ref().context("no daemon")?;
    daemon.settle()?;
    let last = daemon.megabytes("VmRSS")?;
    player.agrees_with_cold_check(bench)?;
    Ok(Figures::once(last, first, "MB"))
}

/// An agent that works all over the tree. Each run makes the same choices.
struct Player {
    agent: Agent,
    tree: &'static Huge,
    sources: Vec<PathBuf>,
    specs: Vec<PathBuf>,
    random: Rng,
    has_violation: bool,
    /// Where the last file that was moved is, and where it was.
    moved: Option<[PathBuf; 2]>,
}

impl Player {
    fn new(bench: &Bench, tree: &'static Huge) -> Result<Player> {
        let agent = warm_agent(bench, tree)?;
        let sources = sources(bench, tree, &agent.site)?;
        let specs = files_named(bench, &agent.site, "CONCEPT.md")?;
        let random = Rng::with_seed(1);
        Ok(Player { agent, tree, sources, specs, random, has_violation: false, moved: None })
    }

    fn agrees_with_cold_check(&self, bench: &Bench) -> Result<()> {
        let check = bench.client(&self.agent.site.root).words("check --format json");
        let [warm, cold] = [check.clone(), check.without_daemon()].map(|it| it.run()?.exits(1));
        ensure!(warm?.stdout == cold?.stdout, "the daemon's `check` differs from a cold one");
        Ok(())
    }

    fn some_source(&mut self) -> PathBuf {
        loop {
            let file = &self.sources[self.random.usize(..self.sources.len())];
            if file.exists() {
                return file.clone();
            }
        }
    }

    fn new_name(&mut self) -> String {
        format!("added{}", self.random.u32(..))
    }

    fn read(&mut self) -> Result<Duration> {
        let file = self.some_source();
        Ok(self.agent.read_file(&file, &fs::read_to_string(&file)?)?.time)
    }

    fn edit_comment(&mut self) -> Result<Duration> {
        let comment = format!("{} {}\n", self.tree.comment, self.new_name());
        self.prepend(&comment)
    }

    fn add_export(&mut self) -> Result<Duration> {
        let definition = self.tree.definition.replace("NAME", &self.new_name());
        self.prepend(&definition)
    }

    fn prepend(&mut self, lines: &str) -> Result<Duration> {
        let file = self.some_source();
        let text = fs::read_to_string(&file)?;
        let first = text.lines().next().unwrap_or_default();
        self.harmless_edit(&file, first, &format!("{lines}{first}"))
    }

    fn harmless_edit(&mut self, file: &Path, old: &str, new: &str) -> Result<Duration> {
        let call = self.agent.replace(file, old, new)?;
        Ok(call.before.time + call.after.lacks(FINDING)?.time)
    }

    fn toggle_violation(&mut self) -> Result<Duration> {
        self.has_violation = !self.has_violation;
        if self.has_violation {
            return self.agent.edit(Change::Violation)?.ends_with(FINDING);
        }
        let call = self.agent.edit(Change::Clean)?;
        Ok(call.before.time + call.after.lacks(FINDING)?.time)
    }

    fn add_file(&mut self) -> Result<Duration> {
        let (name, sibling) = (self.new_name(), self.some_source());
        let file = sibling.with_file_name(&name).with_extension(self.tree.extension);
        let call = self.agent.create_file(&file, &self.tree.definition.replace("NAME", &name))?;
        Ok(call.before.time + call.after.lacks(FINDING)?.time)
    }

    /// Every other move takes the last one back.
    fn move_file(&mut self) -> Result<Duration> {
        let [from, to] = self.moved.take().unwrap_or_else(|| {
            let (from, name) = (self.some_source(), self.new_name());
            let to = from.with_file_name(name).with_extension(self.tree.extension);
            self.moved = Some([to.clone(), from.clone()]);
            [from, to]
        });
        let command = format!("mv {} {}", from.display(), to.display());
        let call = self.agent.command(&command, || Ok(fs::rename(from, to)?))?;
        Ok(call.before.time + call.after.time)
    }

    fn edit_spec(&mut self) -> Result<Duration> {
        let spec = self.specs[self.random.usize(..self.specs.len())].clone();
        let (heading, name) = ("## public files\n", self.new_name());
        self.harmless_edit(&spec, heading, &format!("{heading}- `{name}/**`\n"))
    }

    fn edit_manifest(&mut self) -> Result<Duration> {
        let ([file, old, new], name) = (self.tree.manifest, self.new_name());
        self.harmless_edit(&self.agent.site.root.join(file), old, &new.replace("NAME", &name))
    }
}
