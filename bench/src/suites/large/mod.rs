//! The largest real trees, under long conversations, large changes and thousands of findings.

mod checks;
mod conversation;
mod rewrites;
mod tenfold;

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::Bench;
use crate::agent::{Agent, Mode};
use crate::trees::{HUGE, Huge, Site, Tree};

pub fn run(bench: &Bench) {
    for tree in HUGE {
        conversation::rows(bench, tree);
        rewrites::rows(bench, tree);
        checks::rows(bench, tree);
    }
    tenfold::rows(bench);
}

fn warm_agent(bench: &Bench, tree: &'static Huge) -> Result<Agent> {
    Agent::new(bench, Tree::Huge(tree).open(bench)?, Mode::Warm)
}

/// The files whose name fits the pattern, in order. Empty ones and the site's folder are left out.
fn files_named(bench: &Bench, site: &Site, pattern: &str) -> Result<Vec<PathBuf>> {
    let find = bench.program("/usr/bin/find", &site.root).arg(&site.root);
    let listed = find.words("-type f -size +0 -name").arg(pattern).run()?.exits(0)?.stdout;
    let own = site.root.join(&site.file);
    let mut files = Vec::from_iter(listed.lines().map(PathBuf::from));
    files.retain(|file| file.parent() != own.parent());
    files.sort();
    ensure!(!files.is_empty(), "no file is called {pattern}");
    Ok(files)
}

fn sources(bench: &Bench, tree: &Huge, site: &Site) -> Result<Vec<PathBuf>> {
    files_named(bench, site, &format!("*.{}", tree.extension))
}

/// As a formatter or a codemod would. The new first line also moves every import.
fn rewrite(tree: &Huge, files: &[PathBuf], revision: u64) -> std::io::Result<()> {
    files.iter().try_for_each(|file| {
        fs::write(file, format!("{} {revision}\n{}", tree.comment, fs::read_to_string(file)?))
    })
}

/// So many of the files, spread evenly over the tree.
fn spread(files: &[PathBuf], count: usize) -> Vec<PathBuf> {
    (0..count).map(|index| files[index * files.len() / count].clone()).collect()
}
