//! The hooks around a command that changes a thousand files.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;

use super::{rewrite, sources, spread, warm_agent};
use crate::Bench;
use crate::agent::{Agent, Change, FINDING};
use crate::daemon::Daemon;
use crate::table::Figures;
use crate::trees::{Huge, git, write};

pub(super) const FILES: usize = 1_000;

type Prepare = fn(&Huge, &Agent, &[PathBuf]) -> Result<()>;
type Round = fn(&Huge, &mut Agent, &[PathBuf], u64) -> Result<Duration>;

const ROWS: [(&str, Prepare, Round); 2] = [
    ("a command that rewrites", |_, _, _| Ok(()), codemod),
    ("a branch switch of", branch, switch),
];

pub fn rows(bench: &Bench, tree: &'static Huge) {
    for (name, prepare, round) in ROWS {
        let name = format!("around {name} {FILES} files, {}", tree.name);
        bench.table.row(&name, "cold `check` of those alone", Some(1.5), || {
            measure(bench, tree, prepare, round)
        });
    }
}

fn measure(bench: &Bench, tree: &'static Huge, prepare: Prepare, round: Round) -> Result<Figures> {
    let mut agent = warm_agent(bench, tree)?;
    let files = spread(&sources(bench, tree, &agent.site)?, FILES);
    let alone = copy_alone(bench, tree, &agent.site.root, &files)?;
    let check = bench.client(&alone).without_daemon().arg("check");
    prepare(tree, &agent, &files)?;
    let mut revision = 0;
    agent.accounted(|agent| {
        let subject = || {
            revision += 1;
            let time = round(tree, agent, &files, revision)?;
            agent.daemon.iter().try_for_each(Daemon::settle)?;
            Ok(time)
        };
        bench.table.race(subject, || check.run()?.exits_with_one_of(&[0, 1])?.says("Checked"))
    })
}

/// A project that has only these files, the specs above them, the rules and the manifest.
fn copy_alone(bench: &Bench, tree: &Huge, root: &Path, files: &[PathBuf]) -> Result<PathBuf> {
    let copy = bench.cache.join("trees").join(format!("{}-alone", tree.name));
    _ = fs::remove_dir_all(&copy);
    let specs = files.iter().flat_map(|it| it.ancestors()).map(|it| it.join("CONCEPT.md"));
    let settings = ["wyx.toml", tree.manifest[0]].map(|name| root.join(name));
    for file in files.iter().cloned().chain(specs).chain(settings) {
        if let (Ok(path), Ok(text)) = (file.strip_prefix(root), fs::read_to_string(&file)) {
            write(&copy.join(path), &text)?;
        }
    }
    git(&copy, "init --quiet")?;
    Ok(copy)
}

/// It also writes a violation, which the hook must name.
fn codemod(tree: &Huge, agent: &mut Agent, files: &[PathBuf], revision: u64) -> Result<Duration> {
    agent.shell(Change::Clean)?;
    let site = agent.site.clone();
    let call = agent.command("scripts/codemod", || {
        rewrite(tree, files, revision)?;
        write(&site.root.join(&site.file), &site.text(Change::Violation, revision))
    })?;
    call.ends_with(FINDING)
}

fn branch(tree: &Huge, Agent { site, .. }: &Agent, files: &[PathBuf]) -> Result<()> {
    rewrite(tree, files, 0)?;
    write(&site.root.join(&site.file), &site.text(Change::Violation, 0))?;
    git(&site.root, "checkout --quiet -B other")?;
    git(&site.root, "commit --quiet --all --message Other")?;
    git(&site.root, "checkout --quiet main")
}

/// The other branch has a violation, which the hook must not lay to the call.
fn switch(_: &Huge, agent: &mut Agent, _: &[PathBuf], _: u64) -> Result<Duration> {
    let (root, mut total) = (agent.site.root.clone(), Duration::ZERO);
    for branch in ["other", "main"] {
        agent.daemon.iter().try_for_each(Daemon::settle)?;
        let words = format!("checkout --quiet {branch}");
        let call = agent.command(&format!("git {words}"), || git(&root, &words))?;
        total += call.before.time + call.after.lacks(FINDING)?.time;
    }
    Ok(total / 2)
}
