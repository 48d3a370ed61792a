//! `draft --all` on a tree without specs, against a cold `check` of what it wrote.

use anyhow::Result;

use crate::Bench;
use crate::table::{Figures, Target};
use crate::trees::{DRAFTED, HUGE, LARGE, MEDIUM, REAL, Tree, git};

const TARGET: Target = Some(3.0);

pub fn run(bench: &Bench) {
    let real = REAL.into_iter().chain(DRAFTED).map(Tree::Real).chain(HUGE.map(Tree::Huge));
    for tree in [MEDIUM, LARGE].map(Tree::Generated).into_iter().chain(real) {
        let name = format!("`draft --all`, {}", tree.name());
        bench.table.row(&name, "cold `check`", TARGET, || measure(bench, tree));
    }
}

fn measure(bench: &Bench, tree: Tree) -> Result<Figures> {
    let root = tree.open(bench)?.root;
    git(&root, "rm --quiet *CONCEPT.md")?;
    let client = bench.client(&root);
    let (draft, check) = (client.clone().words("draft --all"), client.words("check"));
    let round = || {
        git(&root, "clean -fq")?;
        draft.run()?.exits(0)?.says("Wrote ")
    };
    let figures = bench.table.race(round, || check.run()?.exits(0)?.says("Checked"));
    git(&root, "reset --quiet --hard")?;
    git(&root, "clean -fq")?;
    figures
}
