//! What needs memory of a conversation.

use serde_json::{Value, json};

use crate::agent::Agent;
use crate::assert_has;
use crate::support::*;

fn modules(reply: &Reply) -> String {
    let heads = reply.context().lines().filter(|line| line.contains(".md ("));
    let heads = heads.filter_map(|line| line.strip_prefix("src/"));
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
    project.replace("src/orders/service.ts", "listOrders", "findOrders");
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
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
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
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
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
        let agent = Agent::on(&project);
        let reply = agent.shell(&script);
        // On a slow disk, git keeps the daemon for longer than a hook waits.
        let is_late = expected > 0 && reply.is_silent();
        let told = if is_late { agent.until_told("own.ts:1") } else { reply.context().into() };
        let found = |file| told.matches(file).count();
        assert_eq!(
            (found("own.ts:1"), found("refund.ts"), reply.notice()),
            (expected, 0, ""),
            "{script}"
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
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
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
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
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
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
