//! The conversation that caused a finding is told, wherever it stands and whatever git did meanwhile.

use serde_json::{Value, json};

use crate::agent::Agent;
use crate::assert_has;
use crate::support::*;

const WRITE_BAD: &str =
    r#"echo 'import { findOrder } from "../orders/repository";' > src/payments/refund.ts"#;
const TOLD: &str = "src/payments/refund.ts:1 imports findOrder";

fn created(path: &str, text: &str) -> Value {
    let mut payload = tool("PostToolUse", "Write", json!({"file_path": path, "content": text}));
    payload["tool_response"] = json!({"type": "create", "originalFile": null});
    payload
}

fn ran(script: &str) -> Value {
    tool("PostToolUse", "Bash", json!({"command": script}))
}

#[test]
fn the_caller_may_be_written_before_the_callee() {
    let project = committed_shop();
    project.write("wyx.toml", "guard = 'ask'");
    let agent = Agent::on(&project);
    let (_, after) = agent.write(REFUND, "import { help } from '../orders/helper';");
    assert!(!is_told(&after));
    let (helper, text) = ("src/orders/helper.ts", "export function help() {}");
    let (before, after) = agent.write(helper, text);
    let finding = "src/payments/refund.ts:1 imports help from src/orders/helper.ts";
    assert_has!(before.reason(), finding);
    assert_has!(after.context(), finding);
    assert_has!(agent.stop().notice(), finding);
    assert_has!(project.hook(&created(helper, text)).context(), finding);
}

#[test]
fn a_command_is_told_of_findings_in_files_that_it_did_not_touch() {
    for (script, finding) in [
        (
            "cd src/orders; mkdir service; sed 's,\"\\./,\"../,' service.ts > service/index.ts; rm service.ts",
            "src/payments/service.ts:",
        ),
        ("rm src/syncs/*.ts", "and there is no such file"),
        ("sed -i '/^- Orders/d' src/payments/CONCEPT.md", "Payments does not declare"),
    ] {
        let project = committed_shop();
        let agent = Agent::on(&project);
        assert_has!(agent.shell(script).context(), "appeared while this tool ran", finding);
        assert_has!(agent.stop().notice(), finding);
        assert_eq!(project.run(&["check"]).code, 1);
    }
}

#[test]
fn an_edit_that_narrows_a_spec_is_told_what_it_breaks() {
    for (spec, old, new, finding) in [
        (ORDERS, "- `service.ts`", "- `repository.ts`", "which is internal to Orders"),
        (ORDERS, "## owns\n", "## owns\n- `getOrderTotal`\n", "which is data of Orders"),
        (ORDERS, "### getOrderTotal", "### getTotal", "which is not an action of Orders"),
    ] {
        let project = committed_shop();
        let original = project.read(spec);
        project.replace(spec, old, new);
        assert_has!(project.hook(&after_edit(spec, Some(&original))).context(), finding);
    }
}

#[test]
fn an_import_that_closes_a_cycle_is_told() {
    let project = committed_shop();
    project.replace(ORDERS, "## dependencies\n", "## dependencies\n- Payments\n");
    let (file, text) = ("src/orders/pay.ts", "import { charge } from '../payments/service';");
    let agent = Agent::on(&project);
    let (_, after) = agent.write(file, text);
    assert_has!(after.context(), "Orders -> Payments -> Orders", "src/orders/pay.ts:1 imports");
    assert_has!(
        project.hook(&after_edit(file, Some(""))).context(),
        "Orders -> Payments -> Orders"
    );
    assert_has!(agent.stop().notice(), "ring of imports");
    agent.write(file, "");
    assert!(agent.stop().is_silent());
}

#[test]
fn a_write_is_told_right_after_the_user_edits_gitignore() {
    let project = committed_shop();
    (0..4_000)
        .for_each(|n| project.write(&format!("src/orders/m{}/f{n}.ts", n / 100), "export {};"));
    let agent = Agent::on(&project);
    for round in 0..6 {
        project.write(REFUND, "");
        project.write(".gitignore", format!("*.log{round}\n"));
        assert_has!(agent.shell(WRITE_BAD).context(), TOLD);
    }
}

#[test]
fn the_writer_is_told_and_not_one_who_runs_the_tests_meanwhile() {
    type Write = fn(&Agent<'_>) -> Reply;
    let ways: [Write; 3] = [
        |agent| agent.write(REFUND, REACH_IN).1,
        |agent| agent.shell(WRITE_BAD),
        |agent| agent.shell("sh ../generate"),
    ];
    for write in ways {
        let project = committed_shop();
        project.write("../generate", WRITE_BAD);
        let tester = Agent::on(&project);
        let writer = Agent { session: "two", ..tester };
        tester.announce("npm test");
        assert_has!(write(&writer).context(), TOLD);
        assert!(tester.send(ran("npm test")).is_silent());
        assert!(tester.stop().is_silent());
        assert_has!(writer.stop().notice(), TOLD);
    }
}

#[test]
fn of_two_commands_that_overlap_the_one_that_names_the_file_is_told() {
    for (writer_starts, writer_ends) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let project = committed_shop();
        let main = Agent::on(&project);
        let writer = (Agent { agent: Some("writer"), ..main }, WRITE_BAD);
        let tester = (Agent { agent: Some("tester"), ..main }, "npm test src");
        let in_order = |first| if first == 0 { [&writer, &tester] } else { [&tester, &writer] };
        let send = |event, (agent, script): &(Agent<'_>, &str)| {
            let mut payload = tool(event, "Bash", json!({"command": script}));
            payload["tool_use_id"] = json!(agent.agent);
            agent.send(payload)
        };
        in_order(writer_starts).iter().for_each(|call| drop(send("PreToolUse", call)));
        project.sh(WRITE_BAD);
        for call in in_order(writer_ends) {
            assert_eq!(is_told(&send("PostToolUse", call)), call.1 == WRITE_BAD, "{}", call.1);
        }
        assert_has!(main.stop().notice(), "1 boundary finding", TOLD);
    }
}

#[test]
fn an_edit_that_was_refused_hides_no_later_write() {
    let project = committed_shop();
    let agent = Agent::on(&project);
    let mut refused =
        tool("PreToolUse", "Write", json!({"file_path": REFUND, "content": REACH_IN}));
    refused["tool_use_id"] = json!("refused");
    agent.send(refused);
    assert_has!(agent.shell(WRITE_BAD).context(), TOLD);
}

#[test]
fn a_command_is_told_after_other_conversations_left_calls_unanswered() {
    let project = committed_shop();
    let agent = Agent::on(&project);
    agent.announce(WRITE_BAD);
    for session in (0..12).map(|number| format!("other{number}")) {
        let other = Agent { session: &session, ..agent };
        other
            .write("src/reports/CONCEPT.md", &format!("# concept: Reports\n## purpose\n{session}"));
        other.announce("make");
    }
    project.sh(WRITE_BAD);
    assert_has!(agent.send(ran(WRITE_BAD)).context(), TOLD);
}

#[test]
fn a_finding_is_still_listed_after_its_branch_was_left_and_entered_again() {
    let project = committed_shop();
    let agent = Agent::on(&project);
    agent.shell("git checkout -qb work");
    assert_has!(agent.shell(WRITE_BAD).context(), TOLD);
    assert!(!is_told(&agent.shell("git add -A; git commit -qm bad; git checkout -q main")));
    assert!(agent.stop().is_silent());
    assert!(!is_told(&agent.shell("git checkout -q work")));
    assert_has!(agent.stop().notice(), TOLD);
}

#[test]
fn a_call_that_writes_commits_and_leaves_the_branch_is_told() {
    let project = committed_shop();
    let agent = Agent::on(&project);
    let script = format!(
        "git checkout -qb work; {WRITE_BAD}; git add -A; git commit -qm bad; git checkout -q main"
    );
    assert_has!(agent.shell(&script).context(), "1 boundary finding", TOLD);
    assert!(agent.stop().is_silent());
    assert!(!is_told(&agent.shell("git merge -q work")));
    assert_has!(agent.stop().notice(), "1 boundary finding", TOLD);
}

/// `main` has moved on with a breach of somebody else's, and the agent is on `work`.
fn behind_main(init: &str) -> Project {
    let project = Project::example();
    project.sh(&format!(
        "git init -q -b main {init}; git add -A; git commit -qm one; git branch work"
    ));
    project.write("src/inventory/theirs.ts", REACH_IN);
    project.sh("git add -A; git commit -qm two; git checkout -q work");
    project
}

#[test]
fn a_call_that_writes_commits_and_catches_up_is_told_of_its_own_finding_alone() {
    let has_reftable =
        Project::new("").program("git").args(["init", "-q", "--ref-format=reftable"]).output();
    let formats =
        [Some(""), has_reftable.unwrap().status.success().then_some("--ref-format=reftable")];
    for init in formats.into_iter().flatten() {
        for then in [
            "true",
            "git rebase -q main",
            "git merge -q --no-edit main",
            "git commit -q --amend -m again",
        ] {
            let project = behind_main(init);
            let agent = Agent::on(&project);
            let reply =
                agent.shell(&format!("{WRITE_BAD} && git add -A && git commit -qm bad && {then}"));
            assert_has!(reply.context(), "1 boundary finding", TOLD);
            assert_has!(agent.stop().notice(), "1 boundary finding", TOLD);
        }
        let project = behind_main(init);
        let agent = Agent::on(&project);
        assert!(!is_told(&agent.shell("git checkout -q main")), "{init}");
        assert!(agent.stop().is_silent());
    }
}

#[test]
fn a_commit_is_no_hiding_place_where_git_keeps_no_reflog() {
    let project = committed_shop();
    project.sh("git config core.logAllRefUpdates false; rm -r .git/logs");
    let reply = Agent::on(&project).shell(&format!("{WRITE_BAD}; git add -A; git commit -qm bad"));
    assert_has!(reply.context(), TOLD);
}

#[test]
fn since_works_in_a_git_hook_of_a_linked_worktree() {
    let project = Project::example();
    project.write(REFUND, REACH_IN);
    project.sh(
        r#"mkdir shop; mv src wyx.toml shop; git init -q -b main; git add -A; git commit -qm one
        printf '#!/bin/sh\ncd shop && wyx-client check --since main\n' > .git/hooks/pre-commit
        chmod +x .git/hooks/pre-commit; git worktree add -q ../linked"#,
    );
    let commit = |text: &str| {
        project.write("../linked/shop/src/payments/more.ts", text);
        finish(
            project.program("sh").args(["-c", "cd ../linked; git add -A; git commit -qm two"]),
            b"",
        )
    };
    assert_eq!(commit("export {};").code, 0);
    assert_has!(commit(REACH_IN).stderr, "more.ts:1", "1 finding");
}
