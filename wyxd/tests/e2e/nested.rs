//! Projects in projects, worktrees, and hosts that move between them.

use serde_json::{Value, json};

use crate::agent::Agent;
use crate::assert_has;
use crate::support::{Project, REACH_IN, REFUND, Reply, Run, brief, finish, tool, wait_until};

const IN_SHOP: &str =
    "shop/src/payments/refund.ts:1 reach-in critical shop/src/orders/repository.ts";

/// A repository whose only specs are those of the shop in `shop/`.
fn repository() -> Project {
    let project = Project::example();
    project.sh("mkdir shop; mv src wyx.toml ARCHITECTURE.md shop");
    project.commit();
    project
}

fn run_in(project: &Project, folder: &str, arguments: &[&str]) -> Run {
    finish(project.command(arguments).current_dir(project.root.join(folder)), b"")
}

/// Sends the payload as a host does that stands in `folder`.
fn send_from(project: &Project, folder: &str, mut payload: Value) -> Reply {
    let folder = project.root.join(folder);
    (payload["session_id"], payload["cwd"]) = ("one".into(), folder.to_str().into());
    let mut command = project.command(&["hook"]);
    Reply::of(finish(command.current_dir(folder), payload.to_string().as_bytes()))
}

fn bash(event: &str, script: &str) -> Value {
    tool(event, "Bash", json!({"command": script}))
}

fn write_bad(path: &str) -> String {
    format!("echo '{}' > {path}", REACH_IN.trim())
}

#[test]
fn check_judges_each_nested_project_by_its_own_settings() {
    let project = repository();
    project.write(&format!("shop/{REFUND}"), REACH_IN);
    assert_eq!(project.findings(), [IN_SHOP]);
    for arguments in [&["check"][..], &["check", "shop"], &["check", "shop/src/payments"]] {
        let run = project.both(arguments, b"");
        assert_eq!((run.code, &*run.stderr), (1, ""));
        assert_has!(
            run.stdout,
            " shop/src/payments/refund.ts:1 imports findOrder from shop/src/orders/repository.ts,",
            "\"../orders/service\"",
            " shop/src/orders/CONCEPT.md",
            "1 | import { findOrder }"
        );
    }
    assert_eq!(project.both(&["check", "shop/src/orders"], b"").code, 0);
    project.write("shop/wyx.toml", "exclude = ['refund.ts']");
    assert_eq!(project.both(&["check"], b"").code, 0);
    project.write("shop/wyx.toml", "exclude = ['refund.ts']\nnonsense = 1");
    let run = project.both(&["check"], b"");
    assert_eq!(run.code, 2);
    assert_has!(run.stderr, "shop/wyx.toml", "unknown key");
}

#[test]
fn other_repositories_environments_and_ignored_folders_are_not_nested_projects() {
    let project = repository();
    project.write(&format!("shop/{REFUND}"), REACH_IN);
    project.sh(
        "for copy in clone env ignored excluded shop/deep; do cp -R shop ../c; mv ../c $copy; done",
    );
    project.add("--- clone/.git\n--- env/pyvenv.cfg\n--- .gitignore\nignored\n--- wyx.toml\nexclude = ['excluded/']");
    let report = project.check();
    assert_eq!(brief(&report), [IN_SHOP.replace("shop/", "shop/deep/"), IN_SHOP.into()]);
    assert_eq!(report["nested_projects"], json!(["shop", "shop/deep"]));
    assert_eq!(report["coverage"]["nested_repositories"]["places"], json!([{"path": "clone"}]));
}

#[test]
fn imports_between_projects_are_judged() {
    let project = repository();
    project.add(concat!(
        "--- main.ts\nimport { findOrder } from './shop/src/orders/repository';\n",
        "import { placeOrder } from './shop/src/orders/service';\n",
        "--- admin/wyx.toml\n--- admin/ui/CONCEPT.md\n# Screens\n## dependencies\nNone\n",
        "--- admin/ui/a.ts\nimport { findOrder } from '../../shop/src/orders/repository';\n",
        "import { placeOrder } from '../../shop/src/orders/service';\n",
    ));
    let report = project.check();
    let expected = ["admin/ui/a.ts", "main.ts"]
        .map(|file| format!("{file}:1 reach-in critical shop/src/orders/repository.ts"));
    assert_eq!(brief(&report), expected);
    let unjudged = &report["coverage"]["unresolved_imports"]["places"];
    assert_eq!(*unjudged, json!([{"path": "admin/ui/a.ts", "line": 2}]));

    let since = || brief(&project.run(&["check", "--since=main", "--format=json"]).json());
    assert_eq!(since(), expected);
    project.commit();
    project.replace("shop/wyx.toml", "\"off\"", "'deny'");
    assert!(since().is_empty(), "{:?}", since());
}

#[test]
fn since_covers_nested_projects_and_a_new_one_is_no_way_out() {
    let project = repository();
    let since = || brief(&project.run(&["check", "--since=main", "--format=json"]).json());
    project.write("shop/src/payments/old.ts", "import { saveOrder } from '../orders/repository';");
    project.commit();
    project.write(&format!("shop/{REFUND}"), REACH_IN);
    assert_eq!(since(), [IN_SHOP]);
    project.write("shop/src/payments/wyx.toml", "");
    assert_has!(since().join("\n"), IN_SHOP, "shop/src/payments/wyx.toml:1 loosened");
}

#[test]
fn github_and_sarif_give_paths_from_the_repositorys_root() {
    let project = repository();
    project.write(&format!("shop/{REFUND}"), REACH_IN);
    let github = run_in(&project, "shop", &["check", "--format=github"]).stdout;
    assert_has!(github, "file=shop/src/payments/refund.ts,", "from shop/src/orders/repository.ts");
    assert_eq!(github, project.both(&["check", "--format=github"], b"").stdout);

    let results = || {
        run_in(&project, "shop", &["check", "--format=sarif"]).json()["runs"][0]["results"].clone()
    };
    let before = results();
    let location = &before[0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "shop/src/payments/refund.ts");
    project.write(&format!("shop/{REFUND}"), format!("\n\n{REACH_IN}{REACH_IN}"));
    let after = results();
    assert!(before[0]["partialFingerprints"]["primaryLocationLineHash"].is_string());
    assert_eq!(after[0]["partialFingerprints"], before[0]["partialFingerprints"]);
    assert_ne!(after[1]["partialFingerprints"], before[0]["partialFingerprints"]);
}

#[test]
fn a_conversation_at_the_outer_root_covers_nested_projects() {
    let project = repository();
    let start = project.hook(&json!({"hook_event_name": "SessionStart"}));
    assert_has!(start.context(), "in the project shop/", "6 specs");
    assert!(!start.context().contains("no specs"));

    let agent = Agent::on(&project);
    assert_has!(agent.read("shop/src/orders/service.ts").context(), "src/orders/CONCEPT.md");
    assert!(agent.read("shop/src/orders/service.ts").is_silent());
    project.write("generate", write_bad(&format!("shop/{REFUND}")));
    assert_has!(agent.shell("sh generate").context(), "shop/", "refund.ts:1 imports findOrder");
    assert_has!(agent.stop().notice(), "shop/", "refund.ts:1");
    assert!(Agent { session: "two", ..agent }.stop().is_silent());

    project.run(&["stop"]);
    let runs = || run_in(&project, "shop", &["status", "--json"]).json()["running"] == true;
    wait_until("the shop's daemon has ended too", || !runs());
}

#[test]
fn work_in_a_worktree_is_told_and_listed() {
    let project = Project::example();
    project.commit();
    project.sh("git worktree add -q .worktrees/x; git worktree add -q ../beside");
    let agent = Agent::on(&project);
    let told = agent.shell(&format!("cd .worktrees/x && {}", write_bad(REFUND)));
    assert_has!(told.context(), ".worktrees/x/", "refund.ts:1 imports findOrder");

    let helper = Agent { agent: Some("helper"), ..agent };
    let (_, told) = helper.write("../beside/src/payments/other.ts", REACH_IN);
    assert_has!(told.context(), "other.ts:1 imports findOrder");
    assert_has!(agent.stop().notice(), ".worktrees/x/", "refund.ts:1", "beside/", "other.ts:1");
    assert_eq!(run_in(&project, "../beside", &["stop"]).stdout, "Stopped the daemon.\n");
}

#[test]
fn a_host_may_move_during_a_call_and_before_the_summary() {
    let project = Project::example();
    project.commit();
    project.sh("git worktree add -q .worktrees/x; git init -q vendored");
    let agent = Agent::on(&project);
    let script =
        format!("{}; cd .worktrees/x; {}", write_bad(REFUND), write_bad("src/payments/x.ts"));
    agent.announce(&script);
    project.sh(&script);
    let told = send_from(&project, ".worktrees/x", bash("PostToolUse", &script));
    assert_has!(told.context(), "refund.ts:1 imports", "x.ts:1 imports");
    let summary = send_from(&project, "vendored", json!({"hook_event_name": "Stop"}));
    assert_has!(summary.notice(), "refund.ts:1", "x.ts:1");
}

#[test]
fn a_host_above_the_repository_is_served() {
    let project = repository();
    project.sh("mv .git ../old; cd shop; git init -q; git add -A; git commit -qm shop");
    let start = project.hook(&json!({"hook_event_name": "SessionStart"}));
    assert_has!(start.context(), "in the project shop/", "6 specs");
    let agent = Agent::on(&project);
    let told = agent.shell(&write_bad(&format!("shop/{REFUND}")));
    assert_has!(told.context(), "refund.ts:1 imports findOrder");
    assert_has!(agent.stop().notice(), "refund.ts:1");
}

#[test]
fn the_daemons_git_reads_the_users_settings() {
    let project = Project::example();
    project.commit();
    project.sh(&format!(
        "git switch -qc bad; {}; git add -A; git commit -qm bad; git switch -q main
        mkdir -p ~/bin; git config --global safe.directory \"$PWD\"
        printf '#!/bin/sh\\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec %s \"$@\"' $(command -v git) > ~/bin/git
        chmod +x ~/bin/git; if HOME=/nowhere ~/bin/git status; then exit 1; fi
        echo {{}} | PATH=~/bin:$PATH wyx-client hook SessionStart",
        write_bad(REFUND)
    ));
    assert_eq!(project.status()["running"], true);
    let agent = Agent::on(&project);
    assert!(agent.shell("git checkout -q bad").is_silent());
    assert_eq!(project.findings().len(), 1);
    assert_has!(agent.shell(&write_bad("src/payments/own.ts")).context(), "own.ts:1");
}
