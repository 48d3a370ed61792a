//! `init` against a cold `check`. The specs stay, since without them `check` would read nothing.

use anyhow::Result;

use crate::Bench;
use crate::table::{Figures, Target};
use crate::trees::{DRAFTED, HUGE, LARGE, MEDIUM, REAL, Scratch, Tree};

const TARGET: Target = Some(3.0);

pub fn run(bench: &Bench) {
    let real = REAL.into_iter().chain(DRAFTED).map(Tree::Real).chain(HUGE.map(Tree::Huge));
    for tree in [MEDIUM, LARGE].map(Tree::Generated).into_iter().chain(real) {
        let name = format!("`init`, {}", tree.name());
        bench.table.row(&name, "cold `check`", TARGET, || measure(bench, tree));
    }
}

fn measure(bench: &Bench, tree: Tree) -> Result<Figures> {
    let root = tree.open(bench)?.root;
    let client = bench.client(&root);
    let (init, check) = (client.clone().words("init"), client.words("check"));
    let round = || {
        let written = ["wyx.toml", "wyx.baseline"].map(|name| Scratch::keep(root.join(name)));
        // With its earlier rules there, `init` would propose none.
        written.iter().for_each(|file| _ = std::fs::remove_file(&file.path));
        init.run()?.exits(0)?.says("Wrote wyx.toml")
    };
    bench.table.race(round, || check.run()?.exits_with_one_of(&[0, 1])?.says("Checked"))
}
