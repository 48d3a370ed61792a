//! How time and memory grow with ten times the rules, findings or baseline.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::Bench;
use crate::daemon;
use crate::suites::check::counted_findings;
use crate::suites::memory::daemon_after_check;
use crate::suites::rules::drop_planted;
use crate::table::Figures;
use crate::trees::{MEDIUM, Tree, write};

/// The texts of `wyx.toml` and `wyx.baseline`.
type Settings = [String; 2];

/// Makes the larger settings, or the smaller.
type Make = fn(&Bench, &Path, bool) -> Result<Settings>;

const ROWS: [(&str, &str, Make); 3] = [
    ("1,000 rules", "100", rules),
    ("24,000 findings", "2,400", findings),
    ("a baseline of 24,000 entries", "2,400", baseline),
];

pub fn rows(bench: &Bench) {
    for (more, less, make) in ROWS {
        let name = |row| format!("ten times: {row} with {more}, {}", MEDIUM.name());
        let open = || {
            let root = Tree::Generated(MEDIUM).open(bench)?.root;
            anyhow::Ok(([make(bench, &root, true)?, make(bench, &root, false)?], root))
        };
        bench.table.row(&name("cold check"), less, Some(10.0), || {
            let ([more, less], root) = open()?;
            let check = |settings| {
                apply(&root, settings)?;
                daemon::check(&bench.client(&root).without_daemon())
            };
            bench.table.race(|| check(&more), || check(&less))
        });
        bench.table.row(&name("daemon's peak RSS"), less, Some(10.0), || {
            let (settings, root) = open()?;
            let [more, less] = settings.map(|settings| {
                apply(&root, &settings)?;
                daemon_after_check(bench, &root)?.megabytes("VmHWM")
            });
            Ok(Figures::once(more?, less?, "MB"))
        });
    }
}

fn apply(root: &Path, [rules, baseline]: &Settings) -> Result<()> {
    write(&root.join("wyx.toml"), rules)?;
    write(&root.join("wyx.baseline"), baseline)
}

/// Each has patterns of its own, and none is broken.
fn rules(_: &Bench, _: &Path, is_more: bool) -> Result<Settings> {
    let folders = MEDIUM.folders();
    let rule = |number: usize| {
        let [own, other] = [number, number + 1].map(|it| &folders[it % folders.len()]);
        let (part, item) = (2 + number / folders.len() % 8, number / folders.len() / 8);
        format!("[[rule]]\nfrom = '{own}/part{part}'\ndeny = '{other}/store/Item{item}.ts'\n")
    };
    Ok([(0..if is_more { 1_000 } else { 100 }).map(rule).collect(), String::new()])
}

fn findings(bench: &Bench, root: &Path, is_more: bool) -> Result<Settings> {
    let (item, least) = if is_more { ("*", 24_000) } else { ("Item0.ts", 2_400) };
    let rule = format!("[[rule]]\nfrom = 'src/*/part*/{item}'\ndeny = 'src/*/store'\n");
    let settings = [rule, String::new()];
    apply(root, &settings)?;
    let count = counted_findings(bench, root)?;
    ensure!(count >= least, "the rule gives only {count} findings");
    Ok(settings)
}

fn baseline(bench: &Bench, root: &Path, is_more: bool) -> Result<Settings> {
    let [rules, _] = findings(bench, root, is_more)?;
    bench.client(root).without_daemon().arg("baseline").run()?.exits(0)?;
    let file = root.join("wyx.baseline");
    drop_planted(&file, if is_more { 24_000 } else { 2_400 })?;
    Ok([rules, std::fs::read_to_string(file)?])
}
