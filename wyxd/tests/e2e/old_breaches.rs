//! An old breach excuses only itself.

use serde_json::json;

use crate::agent::Agent;
use crate::assert_has;
use crate::support::*;

const SAVE: &str = "import { saveOrder } from \"../orders/repository\";\n";
const BOTH: &str = "import { findOrder, saveOrder } from \"../orders/repository\";\n";

/// What `--since` reports at `medium` or above, as `file:line rule severity names`.
fn new_since(project: &Project) -> Vec<String> {
    let report = project.both(&["check", "--since", "main", "--format", "json"], b"").json();
    let findings = report["findings"].as_array().unwrap().iter();
    let lines = findings.filter(|it| it["severity"] != "low").map(|it| {
        let [file, rule, severity] =
            ["file", "rule", "severity"].map(|key| it[key].as_str().unwrap());
        let names = it["names"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
        let names: String = names.flat_map(|name| [" ", name]).collect();
        format!("{file}:{} {rule} {severity}{names}", it["line"])
    });
    lines.collect()
}

fn committed(fixture: &str) -> Project {
    let project = Project::example();
    project.write("wyx.toml", "guard = 'ask'");
    project.add(fixture);
    project.commit();
    project
}

fn with_coupling(entry: &str, fixture: &str) -> Project {
    let project = committed(fixture);
    project.replace(PAYMENTS, "## owns", &format!("## known coupling\n- {entry}\n\n## owns"));
    project.commit();
    project
}

/// Writes the file, and asserts that each hook tells `words`, or with none that all are silent.
/// The guard stops only what is `high` or above.
fn assert_told(project: &Project, path: &str, text: &str, words: Option<&str>, is_guarded: bool) {
    let original = std::fs::read_to_string(project.root.join(path)).ok();
    let guard =
        project.hook(&tool("PreToolUse", "Write", json!({"file_path": path, "content": text})));
    let agent = Agent::on(project);
    let after = agent.write(path, text).1;
    let without_memory = project.hook(&after_edit(path, Some(original.as_deref().unwrap_or(""))));
    let stop = agent.stop();
    assert_eq!(guard.decision(), if is_guarded { "ask" } else { "" }, "{guard:?}");
    let answers = [after.context(), without_memory.context(), stop.notice()];
    for answer in answers.into_iter().chain(is_guarded.then(|| guard.reason())) {
        match words {
            Some(words) => assert_has!(answer, words),
            None => assert!(!answer.contains("boundary finding"), "{answer}"),
        }
    }
}

#[test]
fn a_further_name_is_new() {
    let everything = "import * as rows from \"../orders/repository\";\nuse(rows);\n";
    let cases = [
        (BOTH, "imports saveOrder from", "refund.ts:1 reach-in critical saveOrder"),
        (SAVE, "imports saveOrder from", "refund.ts:1 reach-in critical saveOrder"),
        (
            &*format!("{REACH_IN}{SAVE}"),
            ":2 imports saveOrder",
            "refund.ts:2 reach-in critical saveOrder",
        ),
        (everything, "imports src/orders/repository.ts", "refund.ts:1 reach-in critical *"),
    ];
    for (text, words, finding) in cases {
        let project = committed(&format!("--- {REFUND}\n{REACH_IN}"));
        assert_told(&project, REFUND, text, Some(words), true);
        assert_eq!(new_since(&project), [format!("src/payments/{finding}")]);
    }
}

#[test]
fn fewer_names_or_another_spelling_are_not_new() {
    for text in [
        REACH_IN,
        "\nimport {\n  saveOrder as save,\n  findOrder,\n} from '../orders/repository.js';\n",
    ] {
        let project = committed(&format!("--- {REFUND}\n{BOTH}"));
        assert_told(&project, REFUND, text, None, false);
        assert_eq!(new_since(&project), [""; 0]);
    }
}

#[test]
fn a_deleted_file_excuses_only_its_own_names() {
    for (text, is_new) in [(SAVE, true), (REACH_IN, false)] {
        let project = committed(&format!("--- {REFUND}\n{REACH_IN}"));
        project.write("../new", text);
        let agent = Agent::on(&project);
        let reply = agent.shell(&format!("rm {REFUND}; cp ../new src/payments/undo.ts"));
        assert_eq!(reply.context().contains("undo.ts:1 imports"), is_new, "{reply:?}");
        assert_eq!(agent.stop().notice().contains("undo.ts:1"), is_new);
        assert_eq!(new_since(&project).len(), usize::from(is_new));
    }
}

#[test]
fn files_without_an_owner_excuse_each_other_only_by_moving() {
    let fixture = format!(
        "--- src/jobs/a.ts\n{REACH_IN}findOrder(1);\n--- src/web/b.ts\nexport {{}};\n\
         --- src/jobs/index.ts\nimport {{ allOrders }} from '../orders/repository';\nexport const job = () => allOrders().length;"
    );
    let cases = [
        ("head -1 src/jobs/a.ts >> src/web/b.ts; : > src/jobs/a.ts", "src/web/b.ts:2"),
        ("head -1 src/jobs/a.ts >> src/web/b.ts; rm src/jobs/a.ts", "src/web/b.ts:2"),
        ("cp src/jobs/a.ts src/web/c.ts", "src/web/c.ts:1"),
        (
            "head -1 src/jobs/index.ts > src/web/index.ts; rm src/jobs/index.ts; \
             printf 'import { render } from \"ui\";\\nexport function page() {\\n  return render(allOrders());\\n}\\n' >> src/web/index.ts",
            "src/web/index.ts:1",
        ),
        ("mv src/jobs/a.ts src/web/c.ts", ""),
        ("mv src/jobs/a.ts src/web/c.ts; echo 'findOrder(2);' >> src/web/c.ts", ""),
        ("mv src/jobs src/tasks", ""),
    ];
    for (script, place) in cases {
        let project = committed(&fixture);
        let agent = Agent::on(&project);
        let told = [agent.shell(script).context().to_string(), agent.stop().notice().into()];
        for answer in told.into_iter().chain([new_since(&project).concat()]) {
            assert_has!(answer, place);
            assert_eq!(answer.is_empty(), place.is_empty(), "{script}: {answer}");
        }
    }
}

#[test]
fn only_keep_accepts_a_further_use() {
    for status in [" — status: refactor", " — status: defer", "", " — status: keep"] {
        let entry = format!("Orders/repository: one query{status}");
        let project = with_coupling(&entry, &format!("--- {REFUND}\n{REACH_IN}"));
        let is_new = !status.ends_with("keep");
        let words = is_new.then_some("undo.ts:1 imports findOrder");
        assert_told(&project, "src/payments/undo.ts", REACH_IN, words, is_new);
        let expected = is_new.then_some("src/payments/undo.ts:1 reach-in critical findOrder");
        assert_eq!(new_since(&project), Vec::from_iter(expected), "{status}");
        assert_has!(project.findings().concat(), "refund.ts:1 reach-in low");
    }
}

#[test]
fn a_known_coupling_lets_its_uses_move_and_not_grow() {
    let project = with_coupling("Orders/repository: x", &format!("--- {REFUND}\n{REACH_IN}"));
    let moved = Agent::on(&project).shell(&format!("mv {REFUND} src/payments/undo.ts"));
    assert!(moved.is_silent() && new_since(&project).is_empty(), "{moved:?}");
    assert_told(&project, "src/payments/undo.ts", BOTH, Some("imports saveOrder"), true);

    let project =
        with_coupling("Orders: reads `db.orders`", &format!("--- {REFUND}\ndb.orders.at(0);"));
    assert_told(
        &project,
        "src/payments/undo.ts",
        "db.orders.pop();\n",
        Some("undo.ts:1 uses"),
        true,
    );
    assert_eq!(new_since(&project), ["src/payments/undo.ts:1 foreign-data critical"]);
}

#[test]
fn an_entry_that_nothing_uses_is_stale() {
    let stale = "src/payments/CONCEPT.md:27 stale-exception medium";
    for entry in [
        "Orders/repository: x",
        "`../orders/repository.ts` — status: keep",
        "Orders: `repository.ts`",
    ] {
        let project = with_coupling(entry, &format!("--- {REFUND}\n{REACH_IN}"));
        assert!(!project.findings().concat().contains("stale"), "{entry}");
        assert_told(&project, REFUND, "export {};\n", Some("does not import it"), false);
        assert_eq!(new_since(&project), [stale], "{entry}");
        project.commit();
        assert_has!(project.findings().concat(), stale);
        assert_eq!(new_since(&project), [""; 0]);
    }
    for prose in [
        "Orders: we round as it does, and/or as Orders.getOrderTotal does",
        "Shares a clock with Orders",
    ] {
        assert_eq!(with_coupling(prose, "").findings(), [""; 0], "{prose}");
    }
}

fn ring(section: impl Fn(&str) -> String) -> Project {
    let concept = |(name, next): (&str, &str)| {
        let section = section(next);
        format!(
            "--- {name}/CONCEPT.md\n## interactions\n{section}\n--- {name}/x.ts\nimport '../{next}/x';\n"
        )
    };
    committed(&[("a", "b"), ("b", "c"), ("c", "a")].map(concept).concat())
}

#[test]
fn a_further_edge_in_a_ring_is_new() {
    let project = ring(|_| String::new());
    assert_told(&project, "c/y.ts", "import '../a/x';\n", None, false);
    assert_eq!(new_since(&project), [""; 0]);
    assert_told(&project, "c/z.ts", "import '../b/x';\n", Some("c -> b -> c"), false);
    assert_eq!(new_since(&project), ["c/CONCEPT.md:1 cycle medium"]);
    project.commit();
    assert_told(&project, "c/z.ts", "", None, false);
    assert_eq!(new_since(&project), [""; 0]);
}

#[test]
fn a_ring_of_kept_couplings_is_no_cycle() {
    for (status, is_cycle) in [("keep", false), ("defer", true)] {
        let project = ring(|next| format!("## known coupling\n- {next}: x — status: {status}"));
        assert_eq!(project.findings().concat().contains(" cycle "), is_cycle);
    }
}

#[test]
fn two_concepts_of_one_title_do_not_excuse_each_other() {
    let reach_in = "import { findOrder } from '../../src/orders/repository';\n";
    let cart = |app| {
        format!(
            "--- {app}/cart/CONCEPT.md\n# Cart\n## dependencies\n- Orders\n--- {app}/cart/b.ts\n"
        )
    };
    let fixture = format!("{}{}--- web/cart/a.ts\n{reach_in}", cart("web"), cart("admin"));
    for script in ["mv web/cart/a.ts admin/cart/", "mv web/cart/a.ts admin/cart/; rm -r web"] {
        let project = committed(&fixture);
        let agent = Agent::on(&project);
        assert_has!(agent.shell(script).context(), "admin/cart/a.ts:1 imports");
        assert_has!(agent.stop().notice(), "admin/cart/a.ts:1");
        assert_eq!(new_since(&project), ["admin/cart/a.ts:1 reach-in critical findOrder"]);
    }
    let project = committed(&fixture);
    assert!(!Agent::on(&project).shell("mv web site").context().contains("finding"));
    assert_eq!(new_since(&project), [""; 0]);
}
