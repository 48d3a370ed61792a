//! What project rules and a baseline add to hooks and to `check`, and the same rules in other checkers.

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::shared;
use crate::Bench;
use crate::agent::Change::{Clean, Nothing, Violation};
use crate::agent::{Agent, FINDING, Mode, Play, REMINDER};
use crate::daemon;
use crate::peers::{self, Peer};
use crate::table::{Figures, Target};
use crate::trees::{DJANGO, EFFECT, LARGE, PLANTED, Real, Scratch, Site, Tree, cached, git, write};

const WITHOUT: &str = "the same without";
const RULES: usize = 50;
const ENTRIES: usize = 10_000;

/// The first of them is broken by over 10,000 imports, and the others by none but the planted one.
const WIDE_RULES: [&str; 8] = [
    "from = 'src/catalog{?,[1-6]?}'\ndeny = 'src/payments*'",
    "independent = 'src/*/part*'",
    "layers = ['src/{m}/part*', 'src/{m}/api', 'src/{m}/store']",
    "from = 'src/{m}'\ndeny = ['src/*/store', '!src/{m}/store']",
    "from = 'src/*'\nonly = ['src/*/api', 'pkg:zod']",
    "from = 'src/**/Item1.ts'\ndeny = 'src/**/part2'",
    "from = 'src/*/store'\ndeny = ['pkg:*', '!pkg:zod']",
    "independent = ['src/*/part2', 'src/*/part3']",
];

const NOUNS: [&str; 8] =
    ["orders", "payments", "catalog", "shipping", "accounts", "reviews", "pricing", "returns"];

pub const GRAPH_RULES: [(&str, &str); 2] = [
    (
        "`indirect` rules",
        "[[rule]]\nindependent = 'src/*/part*'\nindirect = true
[[rule]]\nlayers = ['src/{m}/part*', 'src/{m}/api', 'src/{m}/store']\nindirect = true
[[rule]]\nfrom = 'src/*/api'\ndeny = ['src/*/part*', 'pkg:pg']\nindirect = true",
    ),
    ("`acyclic` rules", "[[rule]]\nacyclic = 'src/**'\n[[rule]]\nacyclic = 'src/*'"),
];

pub const EDITS: [(&str, Play); 3] = [
    ("clean edit", |agent| agent.edit(Clean)?.after.lacks(FINDING)?.says(REMINDER)),
    ("new violation", |agent| {
        agent.edit(Clean)?;
        agent.edit(Violation)?.after.says(FINDING)
    }),
    ("new import halfway up the graph", import_halfway),
];

/// A tree, the rules in wyx's form, and the other checker with the same in its own.
const PEERS: [(&Real, &str, Peer, &str); 3] = [
    (
        &DJANGO,
        "[[rule]]\nfrom = 'django/forms'\ndeny = 'django/template/smartif.py'\nindirect = true
[[rule]]\nlayers = ['django/contrib', 'django/db', 'django/utils']\nindirect = true",
        peers::IMPORT_LINTER,
        "[importlinter]\nroot_package = django
[importlinter:contract:1]\nname = 1\ntype = forbidden\nsource_modules = django.forms
forbidden_modules = django.template.smartif
[importlinter:contract:2]\nname = 2\ntype = layers\nlayers =\n  django.contrib\n  django.db\n  django.utils",
    ),
    (
        &DJANGO,
        "[[rule]]\nfrom = 'django/forms'\ndeny = 'django/template'
[[rule]]\nfrom = 'django/db'\ndeny = ['django/contrib', 'django/template']",
        peers::TACH,
        "source_roots = ['.']\nignore_type_checking_imports = false
[[modules]]\npath = 'django.forms'\ncannot_depend_on = ['django.template']
[[modules]]\npath = 'django.db'\ncannot_depend_on = ['django.contrib', 'django.template']
[[modules]]\npath = 'django.contrib'\n[[modules]]\npath = 'django.template'",
    ),
    (
        &EFFECT,
        "[[rule]]\nfrom = 'src/internal/stream'\ndeny = 'src/internal/stm'
[[rule]]\nindependent = 'src/internal/*/'",
        peers::DEPENDENCY_CRUISER,
        r#"{"options": {"tsPreCompilationDeps": true, "tsConfig": {"fileName": "tsconfig.json"}}, "forbidden": [
{"severity": "warn", "from": {"path": "^src/internal/stream/"}, "to": {"path": "^src/internal/stm/"}},
{"severity": "warn", "from": {"path": "^src/internal/([^/]+)/"}, "to": {"path": "^src/internal/[^/]+/", "pathNot": "^src/internal/$1/"}}]}"#,
    ),
];

pub fn run(bench: &Bench) {
    let name = format!("{RULES} rules and a baseline, {}", LARGE.name());
    let mut sites = None;
    let mut open = || shared(&mut sites, || with_baseline(bench)).cloned();
    bench.table.row(&format!("cold check with {name}"), WITHOUT, Some(1.2), || {
        let [with, without] = open()?.map(|site| bench.client(&site.root).without_daemon());
        bench.table.race(|| daemon::check(&with), || daemon::check(&without))
    });
    hook_rows(bench, &name, Some(1.2), open);
    for (name, rules) in GRAPH_RULES {
        hook_rows(bench, &format!("{name}, {}", LARGE.name()), Some(3.0), || {
            with_rules(bench, rules)
        });
    }
    for (tree, rules, peer, configuration) in &PEERS {
        let tree = Tree::Real(tree);
        bench.table.row(
            &format!("cold check with rules alone, {}", tree.name()),
            peer.name(),
            Some(0.2),
            || {
                let root = copy(bench, tree, &tree.open(bench)?)?.root;
                git(&root, "rm --quiet */CONCEPT.md")?;
                write(&root.join("wyx.toml"), rules)?;
                write(&root.join(peer.configuration_file()), configuration)?;
                let client = bench.client(&root).without_daemon();
                bench.table.race(|| daemon::check(&client), peer.round(bench, &root)?)
            },
        );
    }
}

fn hook_rows(
    bench: &Bench,
    name: &str,
    target: Target,
    mut open: impl FnMut() -> Result<[Site; 2]>,
) {
    let mut agents = None;
    for (edit, play) in EDITS {
        bench.table.row(&format!("warm {edit} with {name}"), WITHOUT, target, || {
            let start = || {
                let [with, without] = open()?.map(|site| Agent::new(bench, site, Mode::Warm));
                Ok([with?, without?])
            };
            let [with, without] = shared(&mut agents, start)?;
            race(bench, with, without, play)
        });
    }
}

fn race(bench: &Bench, with: &mut Agent, without: &mut Agent, play: Play) -> Result<Figures> {
    without.accounted(|without| {
        without.new_session().edit(Clean)?;
        let without = RefCell::new(without);
        with.against(bench, play, || play(&mut without.borrow_mut()))
    })
}

/// Half of the project depends on this file, and its new target depends on the other half.
fn import_halfway(agent: &mut Agent) -> Result<Duration> {
    let file = Scratch::keep(agent.site.root.join("src/accounts62/api/Item0.ts"));
    let import = "import \"@/shipping62/api/Item1\";\nexport interface Step0Line";
    let call = agent.replace(&file.path, "export interface Step0Line", import)?;
    drop(file);
    agent.shell(Nothing)?;
    // The first edit in a module gets its boundaries, and later ones the reminder.
    ensure!([&call.before, &call.after].iter().any(|it| it.stdout.contains(REMINDER)), "no answer");
    Ok(call.after.lacks("finding")?.time)
}

/// The large tree twice: with `rules`, and without.
pub fn with_rules(bench: &Bench, rules: &str) -> Result<[Site; 2]> {
    let without = Tree::Generated(LARGE).open(bench)?;
    let with = copy(bench, Tree::Generated(LARGE), &without)?;
    write(&with.root.join("wyx.toml"), rules)?;
    Ok([with, without])
}

pub fn with_baseline(bench: &Bench) -> Result<[Site; 2]> {
    let confined =
        (0..10).map(|it| format!("from = ['**', '!src/orders']\ndeny = 'pkg:driver{it}'"));
    let apart = (0..RULES).map(|it| {
        let (own, other, part) = (NOUNS[it % 8], NOUNS[(it + 3) % 8], 2 + it / 8);
        format!("from = 'src/{own}*/part{part}'\ndeny = 'src/{other}*/store'")
    });
    let rules = WIDE_RULES.map(String::from).into_iter().chain(confined).chain(apart).take(RULES);
    let sites = with_rules(bench, &String::from_iter(rules.map(|it| format!("[[rule]]\n{it}\n"))))?;
    bench.client(&sites[0].root).arg("baseline").run()?.exits(0)?.lacks("Not recorded")?;
    drop_planted(&sites[0].root.join("wyx.baseline"), ENTRIES)?;
    Ok(sites)
}

pub fn drop_planted(baseline: &Path, least: usize) -> Result<()> {
    let text = fs::read_to_string(baseline)?;
    let lines = Vec::from_iter(text.lines().filter(|line| !line.contains(PLANTED)));
    ensure!(lines.len() >= least, "the baseline has only {} lines", lines.len());
    write(baseline, &lines.join("\n"))
}

/// A second work tree, so that each side has a daemon of its own.
fn copy(bench: &Bench, tree: Tree, site: &Site) -> Result<Site> {
    let mut copy = site.clone();
    copy.root = bench.cache.join("trees").join(format!("{}-with-rules", tree.name()));
    let commit = fs::read_to_string(site.root.with_added_extension("made"))?;
    cached(&copy.root, commit, || {
        git(&copy.root, "init --quiet --initial-branch main")?;
        git(&copy.root, &format!("fetch --quiet ../{} main", tree.name()))?;
        git(&copy.root, "reset --quiet --hard FETCH_HEAD")
    })?;
    git(&copy.root, "reset --quiet --hard")?;
    git(&copy.root, "clean -dfq")?;
    Ok(copy)
}
