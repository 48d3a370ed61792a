//! After any change, the daemon and the direct path give the same bytes.

use serde_json::json;

use super::harness::{FEW_WATCHES, NO_EVENTS, lacks_namespaces, setting, start};
use crate::churn::Churn;
use crate::support::{Project, after_edit, before_edit, finish, tool};

/// A longer run goes on in a new project with the next seed, so that a failure is quick to repeat.
const OPERATIONS_PER_SEED: u64 = 1_000;

const QUICK: u64 = 200;

#[test]
fn with_events() {
    run((1, QUICK), Project::start_daemon, |watched, polled| watched > 0 && polled == 0);
}

#[test]
fn past_the_limit_on_watches() {
    if !lacks_namespaces() {
        run(
            (1_000, QUICK),
            |project| project.start_daemon_after(FEW_WATCHES),
            |_, polled| polled > 0,
        );
    }
}

#[test]
fn with_no_events_at_all() {
    if !lacks_namespaces() {
        run(
            (2_000, QUICK),
            |project| project.start_daemon_after(NO_EVENTS),
            |watched, _| watched == 0,
        );
    }
}

/// A Rust file's place in its crate once depended on what had been asked before, and outlived
/// a change to its manifest.
#[test]
fn where_rust_files_are_links() {
    for (seed, operations) in [(201, QUICK), (300, QUICK), (900, 500)] {
        run((seed, operations), Project::start_daemon, |_, _| true);
    }
}

#[test]
fn where_a_dangling_link_becomes_a_loop() {
    run((1020, QUICK), Project::start_daemon, |_, _| true);
}

fn run(
    (first_seed, operations): (u64, u64),
    start_daemon: fn(&Project),
    is_the_mode: fn(u64, u64) -> bool,
) {
    let operations = setting("WYX_TEST_OPERATIONS", operations);
    let seeds = setting("WYX_TEST_SEED", first_seed)..;
    let mut with_findings = 0;
    for (seed, done) in seeds.zip((0..operations).step_by(OPERATIONS_PER_SEED as usize)) {
        // Out of the changes' reach, since a daemon without specs exits.
        let project = Project::new("--- anchor/CONCEPT.md");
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
