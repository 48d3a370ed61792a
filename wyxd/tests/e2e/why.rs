//! `why`: the shortest chains of imports between concepts, paths and packages.

use serde_json::{Value, json};

use crate::assert_has;
use crate::support::{Project, finish};

const APP: &str = r#"--- package.json
{"dependencies": {"pg": "8", "lodash": "4"}}
--- src/web/CONCEPT.md
# concept: Web
--- src/web/page.ts
import { a } from "../orders/api";
import { far } from "../util/far";
import type { B } from "../billing/api";
--- src/web/page.test.ts
import { pool } from "../db/pool";
--- src/orders/api.ts

import { pool } from "../db/pool";
export const a = pool;
--- src/billing/api.ts
import { pool } from "../db/pool";
export type B = 1;
--- src/util/far.ts
import { a } from "../orders/api";
import fp from "lodash/fp";
export const far = a;
--- src/db/CONCEPT.md
# concept: Database
--- src/db/pool.ts
import pg from "pg";
export const pool = pg;
"#;

/// Each chain as "file:line > file:line > target".
fn chains(project: &Project, from: &str, to: &str) -> Vec<String> {
    let answer = project.run(&["why", from, to, "--json"]).json();
    let text = |value: &Value| value.as_str().unwrap().to_string();
    let chain = |chain: &Value| {
        let hops = chain.as_array().unwrap();
        let places = hops.iter().map(|hop| format!("{}:{} > ", text(&hop["file"]), hop["line"]));
        places.collect::<String>() + &text(&hops[hops.len() - 1]["target"])
    };
    answer["chains"].as_array().unwrap().iter().map(chain).collect()
}

#[test]
fn only_the_shortest_chains_are_shown_and_tests_do_not_count() {
    let project = Project::new(APP);
    let run = project.run(&["why", "Web", "database"]);
    let expected = "Web reaches Database in 2 imports, by 2 chains:

  src/web/page.ts:1 imports src/orders/api.ts
  src/orders/api.ts:2 imports src/db/pool.ts

  src/web/page.ts:3 imports src/billing/api.ts (types only)
  src/billing/api.ts:1 imports src/db/pool.ts
";
    assert_eq!((run.code, &*run.stdout), (0, expected));
    assert_eq!(
        project.run(&["why", "src/orders", "src/db/pool.ts", "--json"]).json(),
        json!({"from": "src/orders", "to": "src/db/pool.ts", "unjudged": [], "chains": [[{
            "file": "src/orders/api.ts", "line": 2, "target": "src/db/pool.ts",
            "names": ["pool"], "type_only": false,
        }]]})
    );
    let of_test = chains(&project, "src/web/page.test.ts", "Database");
    assert_eq!(of_test, ["src/web/page.test.ts:1 > src/db/pool.ts"]);
}

#[test]
fn a_package_is_named_as_in_a_rule() {
    let project = Project::new(APP);
    assert_eq!(
        chains(&project, "src/orders", "pkg:pg"),
        ["src/orders/api.ts:2 > src/db/pool.ts:1 > pkg:pg"]
    );
    assert_eq!(chains(&project, ".", "pkg:lodash"), ["src/util/far.ts:2 > pkg:lodash"]);
    assert_eq!(chains(&project, ".", "pkg:lodash/map"), [""; 0]);

    project.add(concat!(
        "--- package.json\n{\"workspaces\": [\"packages/*\"]}\n",
        "--- packages/ui/package.json\n{\"name\": \"@shop/ui\", \"main\": \"index.ts\"}\n",
        "--- packages/ui/index.ts\nimport '../../src/db/pool';\n",
        "--- src/web/shell.ts\nimport '@shop/ui';\n",
    ));
    assert_eq!(chains(&project, "Web", "pkg:@shop/ui"), ["src/web/shell.ts:1 > pkg:@shop/ui"]);
    assert_eq!(
        chains(&project, "pkg:@shop/ui", "Database"),
        ["packages/ui/index.ts:1 > src/db/pool.ts"]
    );
}

#[test]
fn a_side_that_holds_the_other_stands_for_the_rest_of_itself() {
    let project = Project::new(APP);
    assert_eq!(chains(&project, "src", "src/billing"), ["src/web/page.ts:3 > src/billing/api.ts"]);
    assert_eq!(chains(&project, "src/billing", "src"), ["src/billing/api.ts:1 > src/db/pool.ts"]);
}

#[test]
fn a_path_is_from_the_current_folder_or_else_from_the_root() {
    let project = Project::new(APP);
    project.write("wyx.toml", "");
    let mut command = project.command(&["why", "api.ts", "src/db"]);
    let run = finish(command.current_dir(project.root.join("src/orders")), b"");
    assert_has!(run.stdout, "src/orders/api.ts imports src/db directly, with 1 import:");
}

#[test]
fn no_chain_exits_1_and_names_what_could_hide_one() {
    let project = Project::new(APP);
    let run = project.run(&["why", "Database", "Web"]);
    assert_eq!((run.code, &*run.stdout), (1, "No chain of imports leads from Database to Web.\n"));
    project.write("src/db/load.ts", "export const load = (name) => import(name);\n");
    assert_has!(project.run(&["why", "Database", "Web"]).stdout, "Not followed: src/db/load.ts:1");
}

#[test]
fn a_wrong_side_is_an_error_that_says_why() {
    let project = Project::new(APP);
    project.add("--- a/CONCEPT.md\n# concept: Twin\n--- b/CONCEPT.md\n# concept: Twin\n");
    for (from, to, cause) in [
        ("Web", "Databse", "did you mean Database?"),
        ("Web", "src/db/gone.ts", "neither a path nor a concept"),
        ("Web", "", "neither a path nor a concept"),
        ("Web", "Twin", "in a and b"),
        ("Web", "src/web", "the same files"),
        ("Web", "pkg:pg@8", "without its version"),
        ("pkg:pg", "Web", "not in this project"),
        ("package.json", "Web", "has no code"),
        ("Web", "..", "outside the project"),
    ] {
        let run = project.run(&["why", from, to]);
        assert_eq!((run.code, &*run.stdout), (2, ""), "{from} {to}");
        assert_has!(run.stderr, cause);
    }
}

#[test]
fn chains_pass_through_each_language() {
    let project = Project::new(concat!(
        "--- go/go.mod\nmodule shop\n",
        "--- go/a/a.go\npackage a\nimport \"shop/b\"\nvar A = b.B\n",
        "--- go/b/b.go\npackage b\nvar B = 1\n",
        "--- go/b/more.go\npackage b\nimport \"shop/c\"\nvar M = c.C\n",
        "--- go/c/c.go\npackage c\nvar C = 1\n",
        "--- py/pyproject.toml\n--- py/app/__init__.py\n",
        "--- py/app/a.py\nfrom app import b\n--- py/app/b.py\nfrom django.db import models\n",
        "--- java/p/A.java\npackage p;\nclass A { B b; }\n",
        "--- java/p/B.java\npackage p;\nimport q.C;\nclass B { C c; }\n",
        "--- java/q/C.java\npackage q;\npublic class C {}\n",
        "--- rs/Cargo.toml\n[package]\nname = \"rs\"\n--- rs/src/lib.rs\nmod a;\nmod b;\n",
        "--- rs/src/a.rs\nuse crate::b::B;\n--- rs/src/b.rs\nuse std::net::TcpStream;\npub struct B;\n",
    ));
    assert_eq!(chains(&project, "go/a", "go/c"), ["go/a/a.go:2 > go/b/more.go:2 > go/c"]);
    assert_eq!(
        chains(&project, "py/app/a.py", "pkg:django.db"),
        ["py/app/a.py:1 > py/app/b.py:1 > pkg:django.db"]
    );
    assert_eq!(
        chains(&project, "java/p/A.java", "java/q"),
        ["java/p/A.java:1 > java/p/B.java:2 > java/q/C.java"]
    );
    assert_eq!(
        chains(&project, "rs/src/a.rs", "pkg:std::net"),
        ["rs/src/a.rs:1 > rs/src/b.rs:1 > pkg:std::net"]
    );
}

#[test]
fn the_chains_of_random_projects_are_as_short_as_any() {
    const FILES: usize = 12;
    let mut random = fastrand::Rng::with_seed(18);
    for _ in 0..4 {
        let project = Project::new("");
        let imports = [(); FILES].map(|()| [(); 2].map(|()| random.usize(..FILES)));
        for (file, targets) in imports.iter().enumerate() {
            project.write(
                &format!("f{file}.ts"),
                targets.map(|it| format!("import './f{it}';\n")).concat(),
            );
        }
        let mut distances = [usize::MAX; FILES];
        distances[0] = 0;
        for file in (1..FILES).cycle().take(FILES * FILES) {
            distances[file] =
                imports[file].map(|it| distances[it].saturating_add(1)).into_iter().min().unwrap();
        }
        for file in 1..FILES {
            let found = chains(&project, &format!("f{file}.ts"), "f0.ts");
            let nearer = imports[file].iter().filter(|it| distances[**it] == distances[file] - 1);
            assert_eq!(found.len(), nearer.count());
            assert!(found.iter().all(|it| it.matches('>').count() == distances[file]), "{found:?}");
        }
    }
}

#[test]
fn a_pipeline_and_a_sync_answer_to_their_names() {
    let project = Project::example();
    project.write("src/syncs/other.ts", "import '../inventory/service';\n");
    let of_sync = "src/syncs/reserve-stock.ts:1 > src/inventory/service.ts";
    assert_eq!(chains(&project, "ReserveStock", "Inventory"), [of_sync]);
    assert_eq!(
        chains(&project, "Checkout", "Inventory"),
        ["src/syncs/other.ts:1 > src/inventory/service.ts", of_sync]
    );
    assert_eq!(
        chains(&project, "daily-revenue", "Orders"),
        ["src/reports/revenue.ts:1 > src/orders/service.ts"]
    );
    assert_has!(
        project.run(&["why", "ReserveStok", "Orders"]).stderr,
        "did you mean ReserveStock?"
    );

    // A sync without a file has its spec's folder, and a concept keeps a name that it shares.
    project.replace("src/syncs/SYNCS.md", "file: reserve-stock.ts\n", "");
    assert_eq!(chains(&project, "ReserveStock", "Inventory").len(), 2);
    project.replace("src/reports/PIPELINE.md", "DailyRevenue", "Payments");
    assert_eq!(
        chains(&project, "Payments", "Orders"),
        ["src/payments/service.ts:2 > src/orders/service.ts"]
    );
}
