use serde_json::{Value, json};

use crate::assert_has;
use crate::support::Project;

/// Three files in `folder`. The first imports the first of each of `imported`.
fn module(project: &Project, folder: &str, imported: &[&str]) {
    let import = |other: &&str| format!("import {}.one\n", other.replace('/', "."));
    project.write(&format!("{folder}/one.py"), imported.iter().map(import).collect::<String>());
    project.add(&format!("--- {folder}/two.py\n--- {folder}/__init__.py"));
}

fn audit(project: &Project) -> Value {
    project.run(&["audit", "--json"]).json()
}

fn column(rows: &Value, key: &str) -> Value {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn modules_come_after_those_that_they_import() {
    let project = Project::new("");
    module(&project, "admin", &["billing", "users"]);
    module(&project, "billing", &["users", "orders"]);
    module(&project, "orders", &["billing", "users"]);
    module(&project, "orders/refunds", &["billing"]);
    module(&project, "users", &[]);
    let uncovered = &audit(&project)["uncovered"];
    let order = json!(["users", "billing", "orders/refunds", "orders", "admin"]);
    assert_eq!(column(uncovered, "path"), order);
    assert_eq!(column(uncovered, "cycle"), json!([null, 1, null, 1, null]));
    assert_eq!(uncovered[2]["inside"], "orders");
    assert_eq!(uncovered[4]["depends_on"], json!(["billing", "users"]));
    assert_eq!(uncovered[0]["used_by"], json!(["admin", "billing", "orders"]));
    assert_has!(
        project.run(&["audit"]).stdout,
        "0 specs, covering 0 of 15 source files. 4 modules without a spec.",
        "  orders (6 files, used by 1, in import cycle 1)\n    imports billing and users\n    holds refunds\n",
    );

    project.write("billing/CONCEPT.md", "## dependencies\nNone");
    let report = audit(&project);
    assert_eq!(column(&report["uncovered"], "cycle"), json!([null, null, null, null]));
    assert_eq!(report["coverage"], json!({"files": 15, "covered_files": 3, "unguarded_files": 12}));
    let narrowed = project.run(&["audit", "orders", "--json"]).json();
    assert_eq!(column(&narrowed["uncovered"], "path"), json!(["orders/refunds", "orders"]));
}

#[test]
fn a_feature_folder_is_a_module_and_a_source_root_is_none() {
    let project = Project::new("--- src/main.rb\n--- src/boot.rb\n--- src/routes.rb");
    for layer in ["components", "hooks", "api"] {
        project.write(&format!("src/features/cart/{layer}/a.rb"), "");
    }
    for folder in ["src/features/search", "src/features/help", "src/utils", "tests/unit"] {
        project.add(&format!("--- {folder}/a.rb\n--- {folder}/b.rb\n--- {folder}/c.rb"));
    }
    let report = audit(&project);
    let modules = json!(["src/features/cart", "src/features/help", "src/features/search"]);
    assert_eq!(column(&report["uncovered"], "path"), modules);
    assert_eq!(report["source_roots"], json!(["src", "src/features"]));

    project.write("src/features/cart/CONCEPT.md", "## dependencies\nNone");
    let start = project.send_directly(&json!({"hook_event_name": "SessionStart"}));
    assert_has!(start.context(), "Modules without a spec (2): src/features/help");

    project.write("src/CONCEPT.md", "# concept: App");
    let report = audit(&project);
    assert_eq!(report["uncovered"], json!([]));
    assert_eq!(report["catch_all"], json!(["src/CONCEPT.md"]));
    assert_eq!(report["without_boundaries"], json!(["src/CONCEPT.md"]));
}

#[test]
fn a_package_is_one_module_unless_it_holds_the_application() {
    let project = Project::new("--- packages/ui/package.json\n{}\n--- server/pyproject.toml");
    project.add("--- packages/ui/src/a.rb\n--- packages/ui/src/b.rb\n--- packages/ui/src/c.rb");
    for folder in ["server/shop", "server/shop/orders", "server/shop/users"] {
        module(&project, folder, &[]);
    }
    let modules = json!(["packages/ui", "server/shop/orders", "server/shop/users"]);
    assert_eq!(column(&audit(&project)["uncovered"], "path"), modules);
}

#[test]
fn candidates_come_with_evidence_until_they_have_a_spec() {
    let project = Project::new(
        "--- reports/monthly.py\nimport os\nimport pandas as pd
--- reports/totals.sql\nselect 1\nfrom t group by 1
--- glue/on_paid.py\nfrom celery import task\nimport orders.one
--- glue/mail_handler.py\nimport orders.one\nimport users.one
--- glue/plain.py\nimport orders.one\nimport users.one\n# group by hand
--- glue/idle_task.py\nimport celery",
    );
    module(&project, "orders", &[]);
    module(&project, "users", &[]);
    assert_has!(
        project.run(&["audit"]).stdout,
        "Pipeline candidates:
  reports (signs in 2 files)
    reports/monthly.py:2 imports pandas
    reports/totals.sql:2 aggregates with `GROUP BY`

Sync candidates:
  glue (signs in 2 files)
    glue/mail_handler.py:1 has `handler` in its path, and uses orders and users
    glue/on_paid.py:1 imports celery, and uses orders

"
    );
    project.add("--- reports/PIPELINE.md\n--- glue/SYNCS.md\n--- orders/CONCEPT.md");
    project.write("orders/export/PIPELINE.md", "## data boundary\n- Orders");
    let report = audit(&project);
    assert_eq!([&report["pipeline_candidates"], &report["sync_candidates"]], [&json!([]); 2]);
    let pair = json!({"pipeline": "orders/export/PIPELINE.md", "concept": "orders/CONCEPT.md"});
    assert_eq!(report["shadowing"], json!([pair]));
    assert_eq!(report["specs"].as_array().unwrap().len(), 4);
}

#[test]
fn a_folder_name_cannot_drive_the_terminal() {
    let project = Project::new("");
    for name in ["a", "b", "c"] {
        project.write(&format!("red\x1b[31m\n/{name}.rb"), "");
    }
    assert_has!(project.run(&["audit"]).stdout, "  red\\u{1b}[31m\\n (3 files");
}
