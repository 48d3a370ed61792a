//! After any change, the daemon and the direct path give the same bytes.

use serde_json::json;

use super::harness::{FEW_WATCHES, NO_EVENTS, SHOP, lacks_namespaces, setting, start};
use crate::assert_has;
use crate::churn::Churn;
use crate::support::{Project, after_edit, before_edit, finish, tool};

/// A longer run goes on in a new project with the next seed, so that a failure is quick to repeat.
const OPERATIONS_PER_SEED: u64 = 1_000;

const QUICK: u64 = 200;

#[test]
fn with_events() {
    run(1, Project::start_daemon, |watched, polled| watched > 0 && polled == 0);
}

#[test]
fn past_the_limit_on_watches() {
    if !lacks_namespaces() {
        run(1_000, |project| project.start_daemon_after(FEW_WATCHES), |_, polled| polled > 0);
    }
}

#[test]
fn with_no_events_at_all() {
    if !lacks_namespaces() {
        run(2_000, |project| project.start_daemon_after(NO_EVENTS), |watched, _| watched == 0);
    }
}

/// `fee.rs` reaches into Pay, which is a finding unless the file is only compiled for tests.
const RUST_PACKAGE: &str = "
--- app/Cargo.toml
[package]
name = 'app'
edition = '2021'
--- app/src/lib.rs
mod cart;
mod pay;
--- app/src/cart/CONCEPT.md
## interactions
None
## dependencies
None
--- app/src/cart/fee.rs
use crate::pay::charge;
--- app/src/pay/CONCEPT.md
## interactions
None
## dependencies
None
--- app/src/pay/mod.rs
pub fn charge() {}
";

fn reports_breach(project: &Project) -> bool {
    project.findings().iter().any(|finding| finding.contains("fee.rs:1 undeclared-dependency"))
}

/// What is known of a package is kept on its folder, which a change behind the link does not touch.
#[test]
fn where_a_rust_module_links_out_of_its_package() {
    let project = Project::new(RUST_PACKAGE);
    project.write("shared/cart.rs", "#[cfg(test)]\nmod fee;");
    project.sh("ln -s ../../../shared/cart.rs app/src/cart/mod.rs");
    project.check();
    project.write("shared/cart.rs", "mod fee;");
    assert!(reports_breach(&project));
}

#[test]
fn where_a_crates_root_lies_outside_its_package() {
    let project = Project::new(RUST_PACKAGE);
    let modules = "#[path = \"../app/src/cart/fee.rs\"]\nmod fee;\n\
        #[path = \"../app/src/pay/mod.rs\"]\nmod pay;";
    project.sh("rm app/src/lib.rs; printf \"[lib]\\npath = '../shared/lib.rs'\" >> app/Cargo.toml");
    project.write("shared/lib.rs", modules);
    assert!(reports_breach(&project));
    project.write("shared/lib.rs", format!("#[cfg(test)]\n{modules}"));
    assert!(!reports_breach(&project));
}

#[test]
fn where_a_packages_manifest_is_a_link() {
    let project = Project::new(RUST_PACKAGE);
    project.write("app/src/cart/mod.rs", "mod fee;");
    project.write("app/src/other.rs", "#[cfg(test)]\nmod cart;\nmod pay;");
    project.sh("mkdir shared; mv app/Cargo.toml shared; ln -s ../shared/Cargo.toml app");
    assert!(reports_breach(&project));
    project.sh("printf \"[lib]\\npath = 'src/other.rs'\" >> shared/Cargo.toml");
    assert!(!reports_breach(&project));
}

/// The daemon has been asked about the cycle's other file before, and the direct path has not.
#[test]
fn where_rust_modules_declare_each_other() {
    for order in [["fee", "tax"], ["tax", "fee"]] {
        let project = Project::new(RUST_PACKAGE);
        let declaring = |attribute: &str, name: &str| {
            format!("use crate::pay::charge;\n{attribute}\n#[path = \"{name}.rs\"]\nmod other;")
        };
        project.write("app/src/cart/fee.rs", declaring("", "tax"));
        project.write("app/src/cart/tax.rs", declaring("#[cfg(test)]", "fee"));
        let told = order.map(|name| {
            project.hook(&after_edit(&format!("app/src/cart/{name}.rs"), None)).context().to_owned()
        });
        assert_has!(told.concat(), "undeclared-dependency");
        project.check();
    }
}

#[test]
fn where_a_dangling_link_becomes_a_loop() {
    let project = Project::new(SHOP);
    project.sh("mkdir docs; ln -sf ../docs/cart.md cart/CONCEPT.md");
    let dangling = project.check()["errors"].to_string();
    project.sh("ln -s ../cart/CONCEPT.md docs/cart.md");
    let looping = project.check()["errors"].to_string();
    assert_has!(dangling, "cart/CONCEPT.md");
    assert_has!(looping, "cart/CONCEPT.md");
    assert_ne!(dangling, looping);
}

fn run(first_seed: u64, start_daemon: fn(&Project), is_the_mode: fn(u64, u64) -> bool) {
    let operations = setting("WYX_TEST_OPERATIONS", QUICK);
    let seeds = setting("WYX_TEST_SEED", first_seed)..;
    let mut with_findings = 0;
    for (seed, done) in seeds.zip((0..operations).step_by(OPERATIONS_PER_SEED as usize)) {
        // No change reaches this spec, since a daemon without specs exits.
        let project = Project::new("--- fixed/CONCEPT.md");
        project.commit();
        project.sh("git tag c0");
        let mut churn =
            Churn { project: &project, rng: fastrand::Rng::with_seed(seed), commits: 0 };
        (0..150).for_each(|_| drop(churn.step()));
        start_daemon(&project);
        let (mut hooks, mut checks) = (0, 0);
        let mut history = Vec::new();
        for _ in 0..OPERATIONS_PER_SEED.min(operations - done) {
            let (arguments, input) = question(&mut churn);
            // Some changes come in bursts, with no request between them.
            let burst = if churn.rng.u8(..10) == 0 { 5 } else { 1 };
            history.extend((0..burst).map(|_| churn.step()));
            let served = finish(&mut project.command(arguments), input.as_bytes());
            let direct =
                finish(project.command(arguments).env("WYX_NO_DAEMON", "1"), input.as_bytes());
            let recent = &history[history.len().saturating_sub(12)..];
            assert_eq!(
                served,
                direct,
                "seed {seed}, change {}: {input} after {recent:#?}",
                history.len()
            );
            hooks += u64::from(arguments[0] == "hook");
            // A mistake in `wyx.toml` ends a command before it asks the daemon.
            checks += u64::from(arguments[0] == "check" && !served.stdout.is_empty());
            with_findings += u64::from(served.stdout.contains("undeclared-dependency"));
        }
        let status = project.status();
        assert_eq!((&status["requests"], &status["checks"]), (&json!(hooks), &json!(checks)));
        let folders = |kind: &str| status["watching"][kind].as_u64().unwrap();
        assert!(is_the_mode(folders("watched"), folders("polled")), "{status}");
        assert!(!project.log().contains("ERROR"), "seed {seed}: {}", project.log());
        println!("seed {seed}: {} changes, {hooks} hooks, {checks} checks", history.len());
    }
    assert!(with_findings > operations / 50, "the projects are too tame to prove anything");
}

fn question(churn: &mut Churn<'_>) -> (&'static [&'static str], String) {
    let payload = match churn.rng.u8(..20) {
        0..10 => return (&["check", "--format", "json"], String::new()),
        10..13 => before_edit(&churn.existing()),
        13..15 => {
            let input = json!({"file_path": churn.source(), "content": "import pay.fee, cart.tax"});
            tool("PreToolUse", "Write", input)
        }
        15..19 => {
            // The edit added some of the file's first lines, or the host does not say.
            let path = churn.existing();
            let text = std::fs::read_to_string(churn.project.root.join(&path)).unwrap_or_default();
            let kept: String = text.split_inclusive('\n').skip(text.len() % 3).collect();
            after_edit(&path, Some(&*kept).filter(|_| !path.len().is_multiple_of(3)))
        }
        _ => start(),
    };
    (&["hook"], payload.to_string())
}
