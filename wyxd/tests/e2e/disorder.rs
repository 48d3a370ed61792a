//! The daemon under a watcher that delays, merges and reorders events, as macOS may.

use serde_json::json;

use crate::agent::Agent;
use crate::assert_has;
use crate::support::*;

const NEVER: u64 = 3_600_000;

/// Events come up to `delay` milliseconds late. Above `few_names`, hooks compare only some stamps.
fn start(project: &Project, delay: u64, few_names: usize) -> Agent<'_> {
    let mut hook = project.command(&["hook", "SessionStart"]);
    Reply::of(finish(hook.env("WYX_TEST_DISORDER", format!("{delay},{few_names}")), b"{}"));
    wait_until("the daemon runs", || project.status()["running"] == true);
    Agent { project, session: "one", agent: None }
}

/// A command whose text does not show what it writes.
fn generate(agent: &Agent<'_>, write: impl FnOnce()) -> Reply {
    agent.announce("make");
    write();
    agent.send(tool("PostToolUse", "Bash", json!({"command": "make"})))
}

#[test]
fn a_small_project_needs_no_event() {
    let project = Project::example();
    let agent = start(&project, NEVER, 1_000);
    assert!(is_told(&generate(&agent, || project.write(REFUND, REACH_IN))));
    crate::systems::assert_equivalent(&project, 1);
}

#[test]
fn a_large_project_needs_no_event_for_what_a_call_names() {
    let project = Project::example();
    let agent = start(&project, NEVER, 0);
    project.replace(PAYMENTS, "Stripe", "Adyen");
    let (before, after) = agent.write("src/payments/new/deep.ts", &REACH_IN.replace("..", "../.."));
    assert_has!(before.context(), "Adyen");
    assert_has!(after.context(), "new/deep.ts:1");

    let script = format!("cp /template {REFUND}");
    agent.announce(&script);
    project.write(REFUND, REACH_IN);
    let reply = agent.send(tool("PostToolUse", "Bash", json!({"command": script})));
    assert_has!(reply.context(), "refund.ts:1");
}

#[test]
fn check_needs_no_event() {
    let project = Project::example();
    start(&project, NEVER, 0);
    assert_eq!(project.findings(), [""; 0]);
    project.write(REFUND, REACH_IN);
    assert_has!(project.findings().concat(), "refund.ts:1 reach-in");
}

#[test]
fn a_late_event_is_judged_at_a_later_hook_and_the_users_edit_is_not() {
    let project = Project::example();
    let agent = start(&project, 3_000, 0);
    let mut told = generate(&agent, || project.write(REFUND, REACH_IN)).context().to_string();
    // File times are coarse, and this one must lie after the command's end.
    std::thread::sleep(std::time::Duration::from_millis(50));
    project.write("src/payments/by-hand.ts", REACH_IN);
    wait_until("the agent is told", || {
        told += agent.read("src/db/client.ts").context();
        told.contains("refund.ts:1")
    });
    assert_eq!(project.findings().len(), 2);
    told += agent.read("src/db/client.ts").context();
    assert!(told.matches("refund.ts:1").count() == 1 && !told.contains("by-hand"), "{told}");
    assert_has!(agent.stop().notice(), "added 1 boundary", "refund.ts:1");
}

#[test]
fn a_late_event_is_told_at_a_hook_that_the_model_hears() {
    let project = Project::example();
    let agent = start(&project, NEVER, 0);
    assert!(generate(&agent, || project.write(REFUND, REACH_IN)).is_silent());
    project.check();
    // Gemini CLI drops the context of a hook before a tool.
    let make = |event| agent.send(tool(event, "run_shell_command", json!({"command": "make"})));
    make("BeforeTool");
    assert_has!(make("AfterTool").context(), "an earlier tool", "refund.ts:1");
}

#[test]
fn an_event_that_comes_after_the_last_call_reaches_the_summary() {
    let project = Project::example();
    let agent = start(&project, NEVER, 0);
    assert!(generate(&agent, || project.write(REFUND, REACH_IN)).is_silent());
    // `check` brings the daemon up to date, as the event would.
    project.check();
    let reply = agent.stop();
    assert_has!(reply.notice(), "added 1 boundary", "refund.ts:1");
    assert_eq!(reply.context(), "");
}
