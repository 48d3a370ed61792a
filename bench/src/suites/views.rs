//! `why` against a cold `check`, and the size of the map's page.

use anyhow::{Context, Result};

use super::memory::MANY_SPECS;
use crate::table::Figures;
use crate::trees::{LARGE, Tree};
use crate::{Bench, daemon};

/// The arguments, the exit code and what is shown. The second has to read every file, and the third
/// follows a chain of 1,000 modules to the end.
const QUESTIONS: [(&str, i32, &str); 3] = [
    ("Returns124 Orders", 0, "Returns124 reaches Orders in"),
    ("src pkg:absent", 1, "No chain"),
    ("Returns124 pkg:absent", 1, "No chain"),
];

const MAX_MB: f64 = 5.0;

pub fn run(bench: &Bench) {
    let table = &bench.table;
    let client =
        |tree| anyhow::Ok(bench.client(&Tree::Generated(tree).open(bench)?.root).without_daemon());
    for (sides, code, answer) in QUESTIONS {
        table.row(&format!("`why {sides}`, {}", LARGE.name()), "cold check", Some(1.0), || {
            let client = client(LARGE)?;
            let why = client.clone().arg("why").words(sides);
            table.race(|| why.run()?.exits(code)?.says(answer), || daemon::check(&client))
        });
    }

    let map = |tree| anyhow::Ok(client(tree)?.words("map --format html"));
    let page = |tree| anyhow::Ok(map(tree)?.run()?.exits(0)?.stdout);
    table.row(&format!("`map --format html`, {}", LARGE.name()), "cold check", None, || {
        let (map, client) = (map(LARGE)?, client(LARGE)?);
        table.race(|| map.run()?.exits(0)?.says("</html>"), || daemon::check(&client))
    });
    for tree in [LARGE, MANY_SPECS] {
        table.row(&format!("size of the page, {}", tree.name()), "its limit", Some(1.0), || {
            Ok(Figures::once(page(tree)?.len() as f64 / 1e6, MAX_MB, "MB"))
        });
    }
    let name = format!("ten times the files: data of the page's first view, {}", LARGE.name());
    table.row(&name, &MANY_SPECS.name(), Some(1.0), || {
        Ok(Figures::once(first_data(&page(LARGE)?)?, first_data(&page(MANY_SPECS)?)?, "kB"))
    });
}

/// The size of what the page unpacks before it shows anything.
fn first_data(page: &str) -> Result<f64> {
    let line = page.lines().find(|line| line.starts_with("<script id=\"atlas\""));
    Ok(line.context("the page has no data")?.len() as f64 / 1e3)
}
