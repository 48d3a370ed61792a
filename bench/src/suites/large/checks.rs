//! `check`, cold and warm, with one finding and with thousands, and `check --since`.

use std::fs;

use anyhow::{Result, ensure};

use super::rewrites::FILES;
use super::{files_named, rewrite, sources, spread};
use crate::Bench;
use crate::agent::Change;
use crate::suites::check::{cold_check, counted_findings, verified, warm_check};
use crate::suites::shared;
use crate::table::Figures;
use crate::trees::{Huge, PLANTED, Site, Tree, git, write};

const MANY_FINDINGS: usize = 2_000;

pub fn rows(bench: &Bench, tree: &'static Huge) {
    let (table, name, peer) = (&bench.table, tree.name, &tree.peer);
    for (has_many, with, warm_target) in [(false, "", 0.1), (true, " with 2,000 findings", 0.2)] {
        let mut site = None;
        let mut open = || shared(&mut site, || open(bench, tree, has_many)).cloned();
        table.row(&format!("cold check{with}, {name}"), peer.name(), Some(0.5), || {
            let site = open()?;
            table.race(cold_check(bench, &site), peer.round(bench, &site.root)?)
        });
        let row = format!("warm check after one edit{with}, {name}");
        table.row(&row, peer.name(), Some(warm_target), || {
            let site = open()?;
            warm_check(bench, &site, peer.round(bench, &site.root)?)
        });
    }
    for (is_wide, after) in [(false, "one edit"), (true, "a branch's work")] {
        table.row(
            &format!("`check --since` after {after}, {name}"),
            "cold `check`",
            Some(1.3),
            || since(bench, tree, is_wide),
        );
    }
}

fn open(bench: &Bench, tree: &'static Huge, has_many_findings: bool) -> Result<Site> {
    if !has_many_findings {
        return verified(bench, Tree::Huge(tree), tree.files);
    }
    let site = Tree::Huge(tree).open(bench)?;
    let settings = site.root.join("wyx.toml");
    let rules = fs::read_to_string(&settings).unwrap_or_default();
    write(&settings, &format!("{rules}\n[[rule]]\n{}\n", tree.broken_rule))?;
    let count = counted_findings(bench, &site.root)?;
    ensure!(count >= MANY_FINDINGS, "the rule gives only {count} findings");
    Ok(site)
}

/// A branch's work is a tenth of [`FILES`] rewritten, a new file, a deleted one and a spec's edit.
fn since(bench: &Bench, tree: &'static Huge, is_wide: bool) -> Result<Figures> {
    let site = Tree::Huge(tree).open(bench)?;
    write(&site.root.join(&site.file), &site.text(Change::Violation, 0))?;
    if is_wide {
        let files = spread(&sources(bench, tree, &site)?, FILES / 10);
        rewrite(tree, &files, 0)?;
        let added = files[1].with_file_name("added").with_extension(tree.extension);
        write(&added, &tree.definition.replace("NAME", "added"))?;
        fs::remove_file(&files[2])?;
        let (spec, heading) = (&files_named(bench, &site, "CONCEPT.md")?[1], "## public files\n");
        write(
            spec,
            &fs::read_to_string(spec)?.replace(heading, &format!("{heading}- `added/**`\n")),
        )?;
    }
    // Git would otherwise compare the text of each file that is no older than its index.
    git(&site.root, "update-index -q --refresh")?;
    let since = bench.client(&site.root).without_daemon().words("check --since HEAD");
    let round = || since.run()?.exits(1)?.lacks(PLANTED)?.says(&site.file);
    bench.table.race(round, cold_check(bench, &site))
}
