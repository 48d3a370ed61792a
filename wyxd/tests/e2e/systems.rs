//! What differs between systems: the spelling of paths, and the daemon's life. None needs a shell.

use std::fs;
use std::path::{MAIN_SEPARATOR_STR, Path};

use serde_json::json;
use wyx_platform::{Connection, WithSlashes};

use crate::agent::Agent;
use crate::assert_has;
use crate::churn::Churn;
use crate::support::*;

fn ignores_case(project: &Project) -> bool {
    project.root.join("WYX.TOML").exists()
}

fn log(project: &Project) -> impl Fn() -> String + use<> {
    let file = project.status()["log"].as_str().unwrap().to_string();
    move || fs::read_to_string(&file).unwrap_or_default()
}

/// The ways in which a host may name the file.
fn spellings(project: &Project, path: &str) -> Vec<String> {
    let absolute = format!("{}/{path}", project.root.with_slashes());
    let mut spellings = vec![path.into(), absolute.clone()];
    if cfg!(windows) {
        let (drive, rest) = (absolute[..1].to_lowercase(), &absolute[2..]);
        let native = absolute.replace('/', MAIN_SEPARATOR_STR);
        let others =
            [format!("/{drive}{rest}"), format!("{drive}:{rest}"), format!(r"\\?\{native}")];
        spellings.extend(others.into_iter().chain([native, path.replace('/', MAIN_SEPARATOR_STR)]));
    }
    if ignores_case(project) {
        let parent = project.root.parent().unwrap().with_slashes();
        let shouted = format!("{parent}/MY PROJECT/{}", path.to_uppercase());
        spellings.extend([path.to_uppercase(), shouted]);
    }
    spellings
}

#[test]
fn every_spelling_of_a_path_gets_the_same_answer() {
    let project = Project::example();
    project.write(REFUND, REACH_IN);
    let expected = project.hook(&after_edit(REFUND, Some("")));
    assert_has!(expected.context(), "src/payments/refund.ts:1");
    for path in spellings(&project, REFUND) {
        assert_eq!(project.send(&after_edit(&path, Some(""))), expected, "{path}");
        let agent = |session| Agent { project: &project, session, agent: None };
        assert_has!(agent(&path).read(&path).context(), PAYMENTS);
        let script = format!("cat '{path}'");
        assert_has!(agent(&script).announce(&script).context(), PAYMENTS);
    }
    for folder in spellings(&project, "src/payments") {
        let mut payload = after_edit("refund.ts", Some(""));
        payload["cwd"] = folder.clone().into();
        assert_eq!(project.send(&payload), expected, "{folder}");
    }
}

#[test]
fn a_folder_that_is_renamed_to_another_case_is_listed_once() {
    let project = Project::new(
        "--- Cart/CONCEPT.md\n## dependencies\nNone\n--- Cart/a.ts\nimport '../pay/fee';\n--- pay/CONCEPT.md\n--- pay/fee.ts",
    );
    let breaches =
        || Vec::from_iter(project.findings().into_iter().filter(|it| it.contains("undeclared")));
    assert_has!(breaches().concat(), "Cart/a.ts:1");
    for (old, new) in [("Cart", "cart"), ("cart/a.ts", "cart/A.ts")] {
        // Wine ignores a change of case alone.
        fs::rename(project.root.join(old), project.root.join("aside")).unwrap();
        fs::rename(project.root.join("aside"), project.root.join(new)).unwrap();
        assert!(matches!(&breaches()[..], [only] if only.starts_with(new)), "{:?}", breaches());
    }
}

#[test]
fn a_path_in_another_unicode_form_finds_its_file() {
    let (listed, decomposed) = ("src/payments/caf\u{e9}.ts", "src/payments/cafe\u{301}.ts");
    let project = Project::example();
    project.write(listed, REACH_IN);
    let reply = project.hook(&after_edit(decomposed, Some("")));
    assert_eq!(reply.context().contains(listed), project.root.join(decomposed).exists());
}

#[cfg(unix)]
#[test]
fn a_name_with_a_backslash_is_reported_as_not_judged() {
    let project = Project::example().with_daemon();
    project.write(r"src/payments/a\b.ts", REACH_IN);
    let run = project.both(&["check", "--fail-on", "unjudged"], b"");
    assert_eq!(run.code, 1);
    assert_has!(run.stdout, "has a backslash in its name");
}

#[test]
fn paths_in_output_have_slashes() {
    let project = Project::example().with_daemon();
    project.write(REFUND, REACH_IN);
    let typed = Path::new("src").join("payments").join("refund.ts");
    let typed = typed.to_str().unwrap();
    let commands: [&[&str]; 8] = [
        &["check", typed],
        &["check", "--format", "github"],
        &["explain", typed],
        &["imports", typed],
        &["install", "codex"],
        &["map"],
        &["status"],
        &["doctor"],
    ];
    for arguments in commands {
        let run = project.run(arguments);
        assert!(run.code < 2 && run.stdout.contains(['/', '.']), "{arguments:?}: {run:?}");
        assert!(!run.stdout.contains('\\'), "{arguments:?}: {}", run.stdout);
    }
}

/// After each of some random changes, the daemon says what the direct path does.
pub fn assert_equivalent(project: &Project, seed: u64) {
    project.write("fixed/CONCEPT.md", "");
    let mut churn = Churn { project, rng: fastrand::Rng::with_seed(seed), commits: 0 };
    (0..100).for_each(|_| drop(churn.step_without_git()));
    for round in 0..16 {
        let changes = [churn.step_without_git(), churn.step_without_git()];
        let (arguments, input): (&[&str], _) = match round % 2 {
            0 => (&["check", "--format", "json"], String::new()),
            _ => (&["hook"], after_edit(&churn.existing(), Some("")).to_string()),
        };
        let served = finish(&mut project.command(arguments), input.as_bytes());
        let direct = finish(project.command(arguments).env("WYX_NO_DAEMON", "1"), input.as_bytes());
        assert_eq!(served, direct, "round {round}: {changes:?}");
    }
    assert!(project.status()["requests"].as_u64() >= Some(8), "the daemon did not serve them");
}

#[test]
fn the_daemon_keeps_up_with_random_changes() {
    assert_equivalent(&Project::example().with_daemon(), 2);
}

/// `finish` reads to the end of the hook's output, so it would hang if the daemon held that.
#[test]
fn a_daemon_outlives_its_hook_and_ends_on_request() {
    let project = Project::example();
    let agent = Agent::on(&project);
    assert!(is_told(&agent.write(REFUND, REACH_IN).1));
    assert_has!(agent.stop().notice(), "refund.ts:1");
    let log = log(&project);
    assert_eq!(project.run(&["stop"]).stdout, "Stopped the daemon.\n");
    assert_has!(log(), "exiting: it was asked to");
    assert_eq!(project.run(&["stop"]).stdout, "No daemon is running.\n");
}

#[test]
fn simultaneous_hooks_start_one_daemon_and_are_all_served() {
    let project = Project::example();
    let at_once = |payload: serde_json::Value| {
        let expected = project.send_directly(&payload);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(project.send(&payload), expected));
            }
        });
    };
    at_once(json!({"hook_event_name": "SessionStart"}));
    wait_until("the daemon runs", || project.status()["running"] == true);
    let before = project.status()["requests"].as_u64().unwrap();
    at_once(before_edit(REFUND));
    assert!(project.status()["requests"].as_u64() >= Some(before + 4));
    assert_eq!(log(&project)().matches("starting").count(), 1);
}

#[test]
fn a_killed_daemon_is_replaced() {
    let project = Project::example().with_daemon();
    let socket = project.status()["socket"].as_str().unwrap().to_string();
    wait_until("it is killed", || {
        Connection::open(socket.as_ref()).unwrap().peer().map(|daemon| daemon.kill()).is_some()
    });
    wait_until("it has ended", || project.status()["running"] == false);
    wait_until("another runs", || {
        assert_has!(project.send(&before_edit(REFUND)).context(), PAYMENTS);
        project.status()["running"] == true
    });
    assert_has!(log(&project)(), "killed or crashed");
}

#[test]
fn an_idle_daemon_ends() {
    let project = Project::example();
    finish(project.command(&["hook", "SessionStart"]).env("WYX_IDLE_SECONDS", "1"), b"{}");
    wait_until("it has a log", || project.status()["log"].is_string());
    let log = log(&project);
    wait_until("it has ended", || log().contains("exiting: it was idle"));
}

#[test]
fn a_daemon_lets_the_projects_folders_be_renamed() {
    let project = Project::example().with_daemon();
    project.check();
    let socket = project.status()["socket"].as_str().unwrap().to_string();
    // The daemon may have a file open for a moment.
    let rename =
        |old: &Path, new: &Path| wait_until("it is renamed", || fs::rename(old, new).is_ok());
    rename(&project.root.join("src"), &project.root.join("lib"));
    project.check();
    rename(&project.root, &project.root.with_file_name("moved"));
    wait_until("the daemon has ended", || !Path::new(&socket).exists());
}
