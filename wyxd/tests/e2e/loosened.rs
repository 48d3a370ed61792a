//! Each way in which a spec or a setting comes to allow more, and edits that only seem to.

use serde_json::json;

use crate::agent::Agent;
use crate::assert_has;
use crate::support::*;

const CONFIG: &str = "wyx.toml";

/// The headline of each `loosened` finding.
fn loosened(project: &Project) -> Vec<String> {
    let report = project.run(&["check", "--since", "main", "--format", "json"]).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let findings = findings.filter(|it| it["rule"] == "loosened" && it["severity"] == "medium");
    findings.map(|it| it["message"].as_str().unwrap().into()).collect()
}

fn guarded() -> Project {
    let project = Project::example();
    project.write(CONFIG, "guard = 'ask'\nexclude = []\n");
    project.write(REFUND, REACH_IN);
    project.write("src/orders/sub/rows.ts", "export function rows() {}\n");
    project
}

/// In each case `slot` in the file first reads as the one text and then as the other. The last
/// field is the expected line and words, or empty if nothing more is allowed.
fn assert_cases(path: &str, slot: &str, cases: &[(&str, &str, &str)]) {
    let project = guarded();
    let (agent, template) = (Agent::on(&project), project.read(path));
    assert_has!(template, slot);
    let mut wrong = Vec::new();
    for (old, new, expected) in cases {
        project.write(path, template.replace(slot, old));
        project.write("round", format!("{old}{new}"));
        project.commit();
        let text = template.replace(slot, new);
        let guard =
            project.hook(&tool("PreToolUse", "Write", json!({"file_path": path, "content": text})));
        let notice = agent.write(path, &text).1.notice().to_string();
        let found = loosened(&project);
        let is_right = match expected.split_once(' ') {
            Some((_, words)) => {
                matches!(&found[..], [one] if one.starts_with(&format!("{path}:{expected}")))
                    && guard.decision() == "ask"
                    && guard.reason().contains(words)
                    && notice.contains(words)
            }
            None => {
                found.is_empty() && !guard.reason().contains("allow more") && !notice.contains(path)
            }
        };
        if !is_right {
            wrong.push(format!("{old:?} to {new:?}: {found:?} {:?} {notice:?}", guard.reason()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn dependencies_and_bans() {
    let (stripe, no_db) = ("- Stripe: card charges", "- Database: never import it");
    assert_cases(
        PAYMENTS,
        stripe,
        &[
            (stripe, "- Stripe\n- Inventory", "22 now declares Inventory"),
            ("- Inventory: never import it", "- Inventory: stock", "21 now declares Inventory"),
            (no_db, "", "20 no longer forbids Database"),
            (no_db, "- Database: rows", "21 now declares Database"),
            ("- Inventory: never import it", "", ""),
            (stripe, "- Database", ""),
            (stripe, no_db, ""),
            ("- Inventory", "- [Stock](../inventory/): counts", ""),
            ("- Inventory", "", ""),
        ],
    );
    let heading = "## dependencies";
    assert_cases(
        PAYMENTS,
        heading,
        &[
            (heading, "## notes", "19 now has no `dependencies`"),
            (heading, "## depends on", ""),
            ("## notes", heading, ""),
        ],
    );
}

#[test]
fn public_files() {
    let service = "- `service.ts`";
    assert_cases(
        ORDERS,
        service,
        &[
            (service, "- `service.ts`\n- `repository.ts`", "30 now makes `repository.ts` public"),
            (service, "- `service.ts`\n- `api/`", "30 now makes `api` public"),
            ("- `*.ts`\n- `!repository.ts`", "- `*.ts`", "29 now makes `repository.ts` public"),
            ("- `*.ts`\n- Not `repository.ts`", "- `*.ts`", "29 now makes `repository.ts` public"),
            (
                "- `*.ts`\n## internal files\n- `repository.ts`",
                "- `*.ts`",
                "29 now makes `repository.ts` public",
            ),
            ("- `service.ts`\n- Not `repository.ts`", service, ""),
            ("- `*.ts`", service, ""),
            ("- `**`", "- `sub/`\n- `*.ts`", ""),
            ("- `*.ts`", "- `*.ts`\n- `!repository.ts`", ""),
        ],
    );
}

#[test]
fn known_couplings_and_owned_data() {
    let entry = |text: &str| format!("## known coupling\n- {text}\n## owns");
    let (narrow, kept) = (
        entry("Orders/repository: x — status: defer"),
        entry("Orders/repository: x — status: keep"),
    );
    assert_cases(
        PAYMENTS,
        "## owns",
        &[
            (
                "## owns",
                &narrow,
                "27 now lists Orders/repository as a known coupling, which excuses src/orders/repository.ts",
            ),
            (
                &narrow,
                &kept,
                "27 now lists Orders/repository as a known coupling, which accepts any use of",
            ),
            (
                &narrow,
                &entry("Orders: x"),
                "27 now lists Orders as a known coupling, which excuses src/orders/sub/rows.ts and db.orders",
            ),
            (
                &entry("Orders: `repository.ts`"),
                &entry("Orders: `repository.ts` and `sub/rows.ts`"),
                "27 now lists Orders",
            ),
            (&kept, &narrow, ""),
            (&entry("Orders: x"), &narrow, ""),
            (&narrow, &entry("`../orders/repository.ts`: why — status: refactor"), ""),
            ("## owns", &entry("We share a clock with the bank"), ""),
            (
                "## owns",
                "## owns\n- `db.orders`",
                "27 now owns `db.orders`, which was data of Orders",
            ),
            ("## owns", "## owns\n- `db.refunds`", ""),
            ("## owns\n- `db.refunds`", "## owns", "26 now does not own `db.refunds`"),
            ("## owns", "## shared\nHandy.\n## owns", "26 now is shared"),
        ],
    );
}

#[test]
fn settings() {
    assert_cases(
        CONFIG,
        "[]",
        &[
            ("[]", "[\n'src/payments',\n]", "3 now excludes `src/payments`"),
            ("['src/*', '!src/payments']", "['src/*']", "2 no longer keeps `src/payments` from"),
            (
                "['src/*', '!src/orders']",
                "['!src/orders', 'src/*']",
                "2 no longer keeps `src/orders` from",
            ),
            ("['/gen']", "['gen']", "2 now excludes `gen`"),
            ("[]", "[]\nenabled = false", "3 now switches wyx off"),
            ("['src/*']", "['src/orders']", ""),
            ("['gen']", "['./gen/']", ""),
            ("['gen', '!other']", "['gen']", ""),
            ("['a', 'b']", "['b', 'a']", ""),
        ],
    );
}

#[test]
fn a_new_action_counts_only_if_it_hides_a_finding() {
    let project = guarded();
    project.replace(ORDERS, "## public files\n- `service.ts`", "");
    project.commit();
    project.replace(ORDERS, "### listOrders", "### rows []\n### listOrders");
    assert_eq!(loosened(&project), [""; 0]);
    project.replace(ORDERS, "### listOrders", "### findOrder []\n### listOrders");
    assert_eq!(
        loosened(&project),
        [
            "src/orders/CONCEPT.md:17 now opens src/orders/repository.ts, so that src/payments/refund.ts may reach in."
        ]
    );
}

#[test]
fn specs_that_come_go_or_move() {
    let nested =
        |text: &str| format!("printf '## dependencies\\n{text}' > src/orders/sub/CONCEPT.md");
    let cases = [
        (
            "rm src/orders/CONCEPT.md",
            "src/orders/CONCEPT.md:1 is no longer in force, so anyone may use",
        ),
        (
            "yes | head -c 2000000 >> src/orders/CONCEPT.md",
            "src/orders/CONCEPT.md:1 is no longer in force, since",
        ),
        ("mkdir x; mv src/orders/CONCEPT.md x/", "src/orders/CONCEPT.md:1 is no longer in force"),
        (
            &*nested("None"),
            "src/orders/sub/CONCEPT.md:1 now opens src/orders/sub/rows.ts, which Orders kept internal",
        ),
        (
            &*nested("- Payments\\n## public files\\nNone"),
            "src/orders/sub/CONCEPT.md:2 now declares Payments",
        ),
        (&*nested("None\\n## public files\\nNone"), ""),
        (
            "perl -pi -e 's/concept: Inventory/concept: Stripe/' src/inventory/CONCEPT.md",
            "src/payments/CONCEPT.md:21 now declares Stripe",
        ),
        (
            "mv src lib; perl -pi -e 's/- Stripe/- Inventory/' lib/payments/CONCEPT.md",
            "lib/payments/CONCEPT.md:21 now declares Inventory",
        ),
        ("printf '# x\\nrefund.ts\\n' > .gitignore", ""),
        ("mv src lib", ""),
        ("rm -r src/inventory", ""),
        (
            "mkdir src/mail; touch src/mail/a.ts; printf '## dependencies\\n- Orders' > src/mail/CONCEPT.md",
            "",
        ),
    ];
    for (script, expected) in cases {
        let project = guarded();
        project.commit();
        let notice = Agent::on(&project).shell(script).notice().to_string();
        let found = loosened(&project);
        assert_eq!(found.len(), usize::from(!expected.is_empty()), "{script}: {found:?}");
        assert_has!(found.concat(), expected);
        assert_has!(notice, expected.split_once(' ').unwrap_or_default().1);
    }
}
