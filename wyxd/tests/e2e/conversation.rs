//! What needs memory of a conversation, and the guard.

use serde_json::{Value, json};

use crate::assert_has;
use crate::support::*;

const PAYMENTS: &str = "src/payments/CONCEPT.md";
const ORDERS: &str = "src/orders/CONCEPT.md";

/// Plays a host: the hook before a tool, the tool, the hook after it.
struct Agent<'p> {
    project: &'p Project,
    session: &'p str,
    agent: Option<&'p str>,
}

impl<'p> Agent<'p> {
    fn on(project: &'p Project) -> Agent<'p> {
        project.start_daemon();
        Agent { project, session: "one", agent: None }
    }

    fn send(&self, mut payload: Value) -> Reply {
        payload["session_id"] = self.session.into();
        payload["agent_id"] = self.agent.into();
        self.project.send(&payload)
    }

    fn event(&self, name: &str, key: &str, value: &str) -> Reply {
        self.send(json!({"hook_event_name": name, key: value}))
    }

    fn stop(&self) -> Reply {
        self.send(json!({"hook_event_name": "Stop"}))
    }

    fn read(&self, path: &str) -> Reply {
        self.send(tool("PostToolUse", "Read", json!({"file_path": path})))
    }

    fn propose(&self, path: &str, content: &str) -> Reply {
        self.send(tool("PreToolUse", "Write", json!({"file_path": path, "content": content})))
    }

    fn write(&self, path: &str, content: &str) -> (Reply, Reply) {
        let before = self.propose(path, content);
        let original = std::fs::read_to_string(self.project.root.join(path)).ok();
        self.project.write(path, content);
        (before, self.send(after_edit(path, original.as_deref())))
    }

    fn announce(&self, script: &str) -> Reply {
        self.send(tool("PreToolUse", "Bash", json!({"command": script})))
    }

    fn shell(&self, script: &str) -> Reply {
        self.announce(script);
        self.project.sh(script);
        self.send(tool("PostToolUse", "Bash", json!({"command": script})))
    }
}

fn modules(reply: &Reply) -> String {
    let heads =
        reply.context().lines().filter_map(|line| line.strip_prefix("wyx: boundaries from src/"));
    heads.map(|head| head.split('/').next().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn boundaries_come_when_a_file_is_named() {
    let project = Project::example().with_daemon();
    let cases = [
        ("cat src/payments/service.ts", "payments"),
        ("sed -n '1,20p' \"src/orders/service.ts\"|head;wc -l<src/db/client.ts", "orders db"),
        ("cd src/orders && cat ./service.ts ../payments/CONCEPT.md", "orders payments"),
        ("cat src/orders/*.ts", "orders"),
        (
            "cat > src/payments/new.ts <<'EOF'\nsrc/orders/service.ts\nEOF\ncat src/db/client.ts",
            "payments db",
        ),
        (
            "cat src/db/client.ts src/orders/service.ts src/payments/service.ts src/inventory/service.ts",
            "db orders payments",
        ),
        ("grep -rn charge src/ . src/orders", ""),
        ("grep charge src/*/service.ts src/**/*.ts # src/db/client.ts", ""),
        ("echo 'see src/orders/service.ts' \"unclosed", ""),
    ];
    for (script, expected) in cases {
        assert_eq!(
            modules(&Agent { project: &project, session: script, agent: None }.announce(script)),
            expected,
            "{script}"
        );
    }
    let prompts = [
        ("Add refunds to payments, please.", "payments"),
        ("Look at @src/reports/revenue.ts, then (src/db).", "reports db"),
        ("Fix the borders of the page.", ""),
        ("<task-notification>Orders is done", ""),
    ];
    for (prompt, expected) in prompts {
        let agent = Agent { project: &project, session: prompt, agent: None };
        assert_eq!(
            modules(&agent.event("UserPromptSubmit", "prompt", prompt)),
            expected,
            "{prompt}"
        );
    }
}

#[test]
fn boundaries_are_said_once_as_they_stand() {
    let project = Project::example();
    let agent = Agent::on(&project);
    let (before, after) = agent.write(REFUND, "");
    assert_eq!((&*modules(&before), after.is_silent()), ("payments", true));
    let (before, after) = agent.write("src/payments/deep/other.ts", "");
    assert!(before.is_silent() && agent.read(REFUND).is_silent());
    assert_has!(after.context(), "lists these dependencies");

    project.replace(PAYMENTS, "## state", "## state\n- not a boundary");
    assert!(agent.read(REFUND).is_silent());
    project.replace(PAYMENTS, "Stripe", "Adyen");
    assert_has!(agent.read(REFUND).context(), "Adyen");
    project.replace(ORDERS, "### listOrders", "### findOrders");
    assert_has!(agent.read(REFUND).context(), "findOrders");

    for (source, expected) in [("resume", ""), ("compact", "payments"), ("clear", "payments")] {
        agent.event("SessionStart", "source", source);
        assert_eq!(modules(&agent.read(REFUND)), expected, "{source}");
    }
    assert_eq!(modules(&Agent { session: "two", ..agent }.read(REFUND)), "payments");
}

#[test]
fn a_subagent_is_a_conversation_of_its_own() {
    let project = Project::example();
    let main = Agent::on(&project);
    main.read(REFUND);
    main.send(tool("PreToolUse", "Agent", json!({"prompt": "Tidy up Orders."})));
    let subagent = Agent { agent: Some("a1"), ..main };
    assert_eq!(modules(&subagent.event("SubagentStart", "agent_type", "any")), "orders");
    assert_eq!(modules(&subagent.read(REFUND)), "payments");
    assert_eq!(modules(&main.read("src/orders/service.ts")), "orders");
    subagent.write(REFUND, REACH_IN);
    assert_has!(main.stop().notice(), "refund.ts:1");
}

#[test]
fn without_memory_only_edits_are_answered() {
    let project = Project::example().with_daemon();
    let mut read = tool("PostToolUse", "Read", json!({"file_path": REFUND}));
    assert!(project.send(&read).is_silent());
    read["session_id"] = "one".into();
    assert!(project.send_directly(&read).is_silent());
}

#[test]
fn a_shell_call_reports_what_appeared_during_it() {
    let project = Project::example();
    project.write("src/payments/old.ts", REACH_IN);
    let agent = Agent::on(&project);
    agent.read(REFUND);
    let reply = agent.shell(&format!(
        "mkdir -p src/payments/a/b; echo '{}' > src/payments/a/b/new.ts",
        REACH_IN.replace("../", "../../../")
    ));
    assert_has!(
        reply.context(),
        "1 boundary finding appeared",
        "src/payments/a/b/new.ts:1 imports findOrder"
    );
    for quiet in [
        "true",
        "echo '// more' >> src/payments/old.ts",
        "mv src/payments/old.ts src/payments/moved.ts",
        "touch src/*/*.ts src/*",
    ] {
        assert!(agent.shell(quiet).is_silent(), "{quiet}");
    }
    project.write(REFUND, REACH_IN);
    assert!(agent.shell("true").is_silent(), "written between two calls");

    for (name, end) in [("Bash", "PostToolUseFailure"), ("mcp__files__write", "PostToolUse")] {
        agent.send(tool("PreToolUse", name, json!({})));
        project.write(&format!("src/inventory/{name}.ts"), "db.orders.pop();");
        let reply = agent.send(tool(end, name, json!({})));
        assert_has!(reply.context(), "uses `db.orders`");
        assert_eq!(reply.0["hookSpecificOutput"]["hookEventName"], end);
    }
}

#[test]
fn what_git_brought_is_left_out() {
    let violate = format!("echo '{REACH_IN}' > src/payments/own.ts");
    let cases = [
        ("git checkout -q other".into(), 0),
        ("git merge -q --no-edit other".into(), 0),
        ("git pull -q --rebase . other".into(), 0),
        ("git merge -q --squash other".into(), 0),
        ("git cherry-pick other".into(), 0),
        ("git reset -q --hard other".into(), 0),
        ("git checkout other -- src".into(), 0),
        (format!("git checkout -q other; {violate}"), 1),
        (format!("git checkout -qb new; {violate}; git add -A"), 1),
        (format!("{violate}; git add -A; git commit -qm own; git checkout -qb new"), 1),
    ];
    for (script, expected) in cases {
        let project = Project::example();
        project.commit();
        project.sh("git checkout -qb other");
        project.write(REFUND, REACH_IN);
        project.replace(PAYMENTS, "- Stripe", "- Inventory");
        project.sh("git add -A; git commit -qm theirs; git checkout -q main; touch note; git add note; git commit -qm ours");
        let reply = Agent::on(&project).shell(&script);
        let found = |file| reply.context().matches(file).count();
        assert_eq!(
            (found("own.ts:1"), found("refund.ts"), reply.notice()),
            (expected, 0, ""),
            "{script}"
        );
    }
}

#[test]
fn the_user_hears_when_more_is_allowed() {
    let cases = [
        (
            PAYMENTS,
            "- Stripe",
            "- Inventory: x\n- Stripe",
            "src/payments/CONCEPT.md now declares Inventory",
        ),
        (PAYMENTS, "## dependencies", "## notes", "has no `dependencies`"),
        (
            PAYMENTS,
            "## owns",
            "## known coupling\n- Orders/repository: x\n## owns",
            "lists Orders/repository as a known coupling",
        ),
        (ORDERS, "`service.ts`", "`*.ts`", "makes `*.ts` public"),
        (ORDERS, "- `db.orders`", "", "does not own `db.orders`"),
        (ORDERS, "## owns", "## shared\nHandy.\n## owns", "is shared"),
        (
            "src/reports/PIPELINE.md",
            "- The figure",
            "- Payments too.\n- The figure",
            "now declares Payments",
        ),
        ("wyx.toml", "enabled = true", "enabled = false", "switches wyx off"),
        ("wyx.toml", "[]", "[\"legacy\"]", "excludes `legacy`"),
        (PAYMENTS, "- Stripe", "- Adyen", ""),
        (PAYMENTS, "- Orders: totals", "- Nobody: totals", ""),
        (ORDERS, "`service.ts`", "`./service.ts` (the door)", ""),
    ];
    for (path, old, new, expected) in cases {
        let project = Project::example();
        let (agent, text) = (Agent::on(&project), project.read(path));
        let by_edit = agent.write(path, &text.replace(old, new)).1;
        project.write(path, &text);
        project.write("../new", text.replace(old, new));
        for reply in [by_edit, agent.shell(&format!("cp ../new {path}"))] {
            assert_has!(reply.notice(), expected);
            assert_eq!(
                reply.notice().lines().count(),
                usize::from(!expected.is_empty()),
                "{new}: {reply:?}"
            );
        }
    }
}

#[test]
fn the_user_hears_when_a_finding_goes_and_its_code_stays() {
    let ways = [
        "echo '- repository.ts' | sed 's/^/## public files\\n/' >> src/orders/CONCEPT.md",
        "rm src/orders/CONCEPT.md",
        "echo refund.ts > .gitignore",
        "touch src/orders/wyx.toml",
        "mv src/payments/refund.ts src/payments/refund.test.ts",
    ];
    for (script, is_own) in ways.iter().flat_map(|script| [(script, true), (script, false)]) {
        let project = Project::example();
        let agent = Agent::on(&project);
        if is_own {
            drop(agent.write(REFUND, REACH_IN))
        } else {
            project.write(REFUND, REACH_IN)
        }
        assert_has!(
            agent.shell(script).notice(),
            "src/payments/refund.ts:1 is gone while the code stays"
        );
        assert_eq!(project.status()["findings_fixed"], 0);
    }
    let project = Project::example();
    let agent = Agent::on(&project);
    agent.write(REFUND, REACH_IN);
    assert_eq!(agent.shell("rm src/payments/refund.ts; mv src/inventory src/stock").notice(), "");
}

#[test]
fn the_end_of_a_turn_lists_what_was_added_and_left() {
    let project = Project::example();
    project.write("src/payments/old.ts", REACH_IN);
    let agent = Agent::on(&project);
    agent.write("src/payments/old.ts", &format!("{REACH_IN}// touched"));
    assert!(agent.stop().is_silent());
    agent.write(REFUND, &format!("{REACH_IN}db.orders.pop();"));
    insta::assert_snapshot!(agent.stop().0);
    agent.write(REFUND, &format!("\n{REACH_IN}db.orders.pop();"));
    assert!(agent.stop().is_silent());
    agent.write(REFUND, &format!("\n\n{REACH_IN}"));
    assert_has!(agent.stop().notice(), "1 boundary finding and left it:\nsrc/payments/refund.ts:3");
    project.write(REFUND, "");
    assert!(agent.stop().is_silent());

    let counts = |status: Value| {
        ["boundaries_sent", "findings_raised", "findings_fixed"]
            .map(|key| status[key].as_u64().unwrap())
    };
    assert_eq!(counts(project.status()), [1, 2, 2]);
    project.run(&["stop"]);
    assert_eq!(counts(project.status()), [1, 2, 2]);
}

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
fn moving_code_neither_adds_nor_hides_a_finding() {
    let project = Project::example();
    project.write("src/inventory/old.ts", REACH_IN);
    project.commit();
    let agent = Agent::on(&project);
    agent.write(REFUND, REACH_IN);
    for script in [
        "mv src/payments/refund.ts src/payments/undo.ts",
        "git mv src/orders/repository.ts src/orders/store.ts; perl -pi -e s/repository/store/ src/*/*.ts",
        "git mv src/inventory src/stock",
        "git mv src/stock src/inventory",
    ] {
        let reply = agent.shell(script);
        assert_eq!((reply.context().contains("appeared"), reply.notice()), (false, ""), "{script}");
    }
    assert_has!(agent.stop().notice(), "1 boundary finding and left it:\nsrc/payments/undo.ts:1");
    assert_eq!(project.status()["findings_fixed"], 0);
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
