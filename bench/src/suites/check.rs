//! `check` on whole projects: cold, and through a daemon after one edit.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::{FIND, find, shared};
use crate::Bench;
use crate::agent::Change;
use crate::daemon::{self, Daemon};
use crate::peers::{ON_GENERATED, Peer};
use crate::table::Figures;
use crate::trees::{
    DRAFTED, Generated, LANGUAGES, LARGE, MEDIUM, PLANTED, REAL, SMALL, Scratch, Site, Tree, write,
};

pub fn run(bench: &Bench) {
    let generated = [SMALL, MEDIUM, LARGE];
    let trees =
        (REAL.into_iter().chain(DRAFTED).map(|tree| (Tree::Real(tree), tree.files, tree.peers)))
            .chain(generated.map(|tree| (Tree::Generated(tree), tree.files, &[][..])));
    for (tree, files, peers) in trees {
        let (mut site, table) = (None, &bench.table);
        let mut open = || shared(&mut site, || verified(bench, tree, files)).cloned();
        let [cold, warm] = ["cold check", "warm check after one edit"]
            .map(|row| format!("{row}, {}", tree.name()));
        for peer in peers {
            table.row(&cold, peer.name(), Some(0.5), || {
                let site = open()?;
                table.race(cold_check(bench, &site), peer.round(bench, &site.root)?)
            });
        }
        if peers.is_empty() {
            table.row(&cold, FIND, None, || {
                let site = open()?;
                table.race(cold_check(bench, &site), find(bench, &site))
            });
            table.row(&warm, "cold check", None, || {
                let site = open()?;
                warm_check(bench, &site, cold_check(bench, &site))
            });
        } else {
            table.row(&warm, "the fastest peer", Some(0.2), || {
                let site = open()?;
                warm_check(bench, &site, fastest(bench, &site, peers)?.round(bench, &site.root)?)
            });
        }
    }
    against_java(bench);
    for (language, peer, configuration) in ON_GENERATED {
        let tree = Generated { language, ..MEDIUM };
        bench.table.row(&format!("cold check, {}", tree.name()), peer.name(), Some(0.5), || {
            let site = verified(bench, Tree::Generated(tree), tree.files)?;
            let files = configuration(tree).into_iter();
            let written = files.map(|(path, text)| Scratch::write(site.root.join(path), &text));
            let _written: Vec<Scratch> = written.collect::<Result<_>>()?;
            bench.table.race(cold_check(bench, &site), peer.round(bench, &site.root)?)
        });
    }
}

/// The time for each megabyte of source, in each language that is listed after Java.
fn against_java(bench: &Bench) {
    let mut languages = LANGUAGES.into_iter().skip_while(|language| language.name != "java");
    let Some(java) = languages.next() else { return };
    let for_each_megabyte = |language| -> Result<_> {
        let tree = Generated { language, ..MEDIUM };
        let check = cold_check(bench, &verified(bench, Tree::Generated(tree), tree.files)?);
        let megabytes = tree.source_bytes() as f64 / 1e6;
        Ok(move || anyhow::Ok(check()?.div_f64(megabytes)))
    };
    for language in languages {
        let name = format!("cold check for each MB, {}", Generated { language, ..MEDIUM }.name());
        bench.table.row(&name, "the same in Java", Some(2.0), || {
            bench.table.race(for_each_megabyte(language)?, for_each_megabyte(java)?)
        });
    }
}

/// Opens the tree, and sees that `check` covers it and fails on the planted file alone.
pub fn verified(bench: &Bench, tree: Tree, files: usize) -> Result<Site> {
    let site = tree.open(bench)?;
    let check = bench.client(&site.root).without_daemon().words("check --format json");
    let report = check.run()?.exits(1)?.json()?;
    let counted = &report["files"];
    ensure!(counted.as_u64() >= Some(files as u64), "`check` saw {counted} of {files} files");
    for finding in report["findings"].as_array().context("no findings")? {
        let is_planted = finding["file"].as_str().is_some_and(|file| file.contains(PLANTED));
        let fails = finding["severity"] == "critical" || finding["severity"] == "high";
        ensure!(is_planted || !fails, "a finding that was not planted: {finding}");
    }
    Ok(site)
}

pub fn counted_findings(bench: &Bench, root: &Path) -> Result<usize> {
    let check = bench.client(root).without_daemon().words("check --format json");
    Ok(check.run()?.exits(1)?.json()?["findings"].as_array().context("no findings")?.len())
}

pub fn cold_check(bench: &Bench, site: &Site) -> impl Fn() -> Result<Duration> + use<> {
    let client = bench.client(&site.root).without_daemon();
    move || daemon::check(&client)
}

pub fn warm_check(
    bench: &Bench,
    site: &Site,
    baseline: impl Fn() -> Result<Duration>,
) -> Result<Figures> {
    let (client, file) = (bench.client(&site.root), Scratch::keep(site.root.join(&site.file)));
    let (daemon, mut revision) = (Daemon::warm(&client)?, 0);
    daemon.check()?;
    let round = || {
        revision += 1;
        write(&file.path, &site.text(Change::Clean, revision))?;
        daemon.check()
    };
    bench.table.race(round, baseline)
}

fn fastest<'a>(bench: &Bench, site: &Site, peers: &'a [Peer]) -> Result<&'a Peer> {
    let mut times = Vec::new();
    for peer in peers {
        let round = peer.round(bench, &site.root)?;
        times.push((round()?.min(round()?).min(round()?), peer));
    }
    Ok(times.into_iter().min_by_key(|(time, _)| *time).context("no peer")?.1)
}
