//! The guard, and that nothing stops an agent without it.

use serde_json::{Value, json};

use crate::agent::Agent;
use crate::assert_has;
use crate::support::*;

#[test]
fn without_the_guard_nothing_blocks_asks_or_forces_a_turn() {
    let project = Project::example();
    let agent = Agent::on(&project);
    let events = [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolUseFailure",
        "PostToolBatch",
        "SubagentStart",
        "SubagentStop",
        "Stop",
        "SessionEnd",
    ];
    let mut answered = 0;
    for (path, content) in
        [(REFUND, REACH_IN), (ORDERS, "# Orders"), ("wyx.toml", "exclude = ['x']")]
    {
        for name in ["Write", "Edit", "NotebookEdit", "Read", "Bash", "Agent", "mcp__a__b"] {
            for event in events {
                let mut payload = tool(
                    event,
                    name,
                    json!({"file_path": path, "content": content, "command": format!("cat {path}"), "prompt": "Orders"}),
                );
                payload["prompt"] = "Payments".into();
                for reply in [project.send_directly(&payload), agent.send(payload)]
                    .iter()
                    .filter(|reply| !reply.is_silent())
                {
                    let specific = reply.0["hookSpecificOutput"].as_object().into_iter().flatten();
                    let keys = reply
                        .0
                        .as_object()
                        .unwrap()
                        .iter()
                        .chain(specific)
                        .map(|(key, _)| key.as_str());
                    keys.for_each(|key| {
                        assert!(
                            [
                                "hookSpecificOutput",
                                "hookEventName",
                                "additionalContext",
                                "systemMessage"
                            ]
                            .contains(&key)
                        )
                    });
                    assert!(
                        !event.ends_with("Stop") || reply.context().is_empty(),
                        "context at {event} forces a turn"
                    );
                    answered += 1;
                }
                if event == "PreToolUse" {
                    project.write(path, content);
                }
            }
        }
    }
    assert!(answered > 50);
}

#[test]
fn the_guard_denies_twice_then_asks_and_remembers() {
    let project = Project::example();
    project.write("wyx.toml", "guard = 'deny'");
    let agent = Agent::on(&project);
    let first = agent.propose(REFUND, REACH_IN);
    insta::assert_snapshot!(first.reason());
    let rulings = [
        first,
        agent.propose(REFUND, REACH_IN),
        agent.propose(REFUND, REACH_IN),
        agent.write(REFUND, REACH_IN).0,
    ];
    assert_eq!(rulings.each_ref().map(Reply::decision), ["deny", "deny", "ask", "ask"]);
    assert_eq!(
        agent.propose("src/payments/again.ts", REACH_IN).decision(),
        "",
        "the user has approved it"
    );
    assert_eq!(
        Agent { session: "two", ..agent }.propose("src/payments/again.ts", REACH_IN).decision(),
        "deny"
    );
}

#[test]
fn the_guard_stops_only_new_serious_findings_and_loosened_specs() {
    let project = Project::example();
    project.write("wyx.toml", "guard = 'deny'");
    project.write(REFUND, format!("{REACH_IN}// mark\r\n"));
    let ruling =
        |name, input: Value| project.hook(&tool("PreToolUse", name, input)).decision().to_string();
    let edit = |path, old, new| {
        ruling("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
    };
    assert_eq!(edit(REFUND, "// mark", "export {};"), "");
    assert_eq!(edit(REFUND, "// mark", "import type { T } from '../inventory/service';"), "");
    assert_eq!(
        edit(REFUND, "// mark", "import '../inventory/service';"),
        "ask",
        "without memory a person decides"
    );
    assert_eq!(edit("src/unowned/new.ts", "", REACH_IN), "ask");
    assert_eq!(edit("src/payments/a.test.ts", "", REACH_IN), "");
    assert_eq!(edit(ORDERS, "Record", "Keep"), "");
    assert_eq!(edit(ORDERS, "`service.ts`", "`**`"), "ask");
    assert_eq!(edit("wyx.toml", "deny", "off"), "ask");

    project.write(
        "src/payments/n.ipynb",
        json!({"cells": [{"id": "c1", "cell_type": "code", "source": ["x = 1"]}]}).to_string(),
    );
    let cell = |kind| {
        ruling(
            "NotebookEdit",
            json!({"notebook_path": "src/payments/n.ipynb", "cell_id": "c1", "new_source": "x = 1\ndb.orders", "cell_type": kind}),
        )
    };
    assert_eq!([cell("code"), cell("markdown")], ["ask", ""]);

    project.write("wyx.toml", "guard = 'ask'");
    assert_eq!(Agent::on(&project).propose("src/payments/new.ts", REACH_IN).decision(), "ask");
}

#[test]
fn a_nested_project_is_no_quiet_way_out() {
    for folder in ["src/payments", "src/payments/below"] {
        let project = Project::example();
        project.write("wyx.toml", "guard = 'deny'");
        project.write(&format!("{folder}/old.ts"), "db.orders.pop();");
        let (before, after) = Agent::on(&project).write(&format!("{folder}/wyx.toml"), "");
        assert_eq!(before.decision(), "ask");
        assert_has!(after.notice(), "old.ts:1 is gone while the code stays");
    }
}
