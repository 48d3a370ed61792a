//! `map --format` and `--output`. The page itself is driven in tests/page.

use serde_json::{Value, json};

use crate::assert_has;
use crate::support::{Project, REACH_IN, REFUND};

fn exported(project: &Project) -> Value {
    project.run(&["map", "--format", "json"]).json()
}

/// Each as "from > to: imports".
fn dependencies(map: &Value) -> Vec<String> {
    let brief = |it: &Value| {
        format!("{} > {}: {}", it["from"], it["to"], it["imports"].as_array().unwrap().len())
    };
    map["dependencies"].as_array().unwrap().iter().map(|it| brief(it).replace('"', "")).collect()
}

/// Three folders of three files each, with no spec, in a ring that `mail` closes with one import.
fn ring() -> Project {
    let project = Project::new(
        "--- src/main.ts\nimport './cart/0';\nimport './cart/a.css';\n--- src/cart/a.css\n",
    );
    for file in 0..3 {
        project.write(&format!("src/cart/{file}.ts"), "import '../users/0';\n");
        project.write(&format!("src/users/{file}.ts"), "import '../mail/0';\n");
        project.write(&format!("src/mail/{file}.ts"), "import type { Cart } from '../cart/0';\n");
    }
    project.write("src/mail/0.ts", "\nimport { total } from '../cart/1';\n");
    project.write("src/mail/0.test.ts", "import '../users/0';\n");
    project
}

#[test]
fn folders_will_do_and_a_cycle_names_the_imports_that_break_it() {
    let map = exported(&ring());
    assert_eq!(
        dependencies(&map),
        [
            "src > src/cart: 1",
            "src/cart > src/users: 3",
            "src/mail > src/cart: 3",
            "src/users > src/mail: 3"
        ]
    );
    assert_eq!(
        map["modules"][1],
        json!({"path": "src/cart", "name": "src/cart", "spec": null, "files": 3})
    );
    assert_eq!(
        map["cycles"],
        json!([{"modules": ["src/cart", "src/mail", "src/users"], "is_fewest": true, "cut": [{
            "file": "src/mail/0.ts", "line": 2, "target": "src/cart/1.ts", "names": ["total"], "type_only": false,
        }]}])
    );
}

#[test]
fn findings_and_baseline_entries_are_those_of_check_and_count_on_their_dependency() {
    let project = Project::example();
    project.write(REFUND, REACH_IN);
    project.sh("wyx-client baseline");
    project.write("src/inventory/peek.ts", REACH_IN);
    let map = exported(&project);
    assert_eq!(
        map["findings"],
        project.run(&["check", "--all", "--format", "json"]).json()["findings"]
    );
    let tally = |from: &str| {
        let mut all = map["dependencies"].as_array().unwrap().iter();
        let found = all.find(|it| it["from"] == from && it["to"] == "src/orders").unwrap();
        json!([found["findings"], found["baselined"]])
    };
    assert_eq!([tally("src/inventory"), tally("src/payments")], [json!([1, 0]), json!([0, 1])]);
    assert_has!(
        project.run(&["map", "--format", "dot"]).stdout,
        r#""src/inventory" -> "src/orders" [label="1, 1 finding""#,
        r#""src/payments" -> "src/orders" [label="2, 1 in the baseline""#,
        r#""src/orders" [label="Orders""#
    );
}

#[test]
fn an_import_through_a_barrel_without_an_owner_leads_where_the_rules_see_it() {
    let project = Project::example();
    project.write("src/index.ts", "export { placeOrder } from './orders/service';\n");
    project.write("src/inventory/peek.ts", "import { placeOrder } from '../index';\n");
    let found = dependencies(&exported(&project));
    assert!(found.contains(&"src/inventory > src/orders: 1".into()), "{found:?}");
    assert!(!found.contains(&"src/inventory > src: 1".into()), "{found:?}");
}

#[test]
fn a_folder_is_mapped_by_itself_and_an_empty_project_too() {
    let project = ring();
    project.write("lib/a.ts", "import '../src/main';\n");
    let map = project.run(&["map", "src/cart", "--format", "json"]).json();
    assert_eq!((map["modules"].as_array().unwrap().len(), dependencies(&map)), (1, vec![]));
    for format in ["html", "json", "dot"] {
        assert_eq!(Project::new("").run(&["map", "--format", format]).code, 0);
        assert_eq!(project.run(&["map", "src/cart", "--format", format]).code, 0);
    }
}

#[test]
fn an_output_is_written_checked_and_never_a_persons_file() {
    let project = ring();
    for (round, format) in ["html", "json", "dot"].into_iter().enumerate() {
        let map = |more: &[&str]| project.run(&[&["map", "--format", format], more].concat());
        let file = format!("docs/map.{format}");
        assert_eq!(map(&["--output", &file, "--check"]).code, 1);
        assert_has!(
            map(&["--output", &file]).stdout,
            "Wrote docs/map.",
            "in 4 modules; 0 findings and 1 cycle."
        );
        assert_eq!(project.read(&file), map(&[]).stdout);
        assert_eq!(map(&["--output", &file, "--check"]).code, 0);
        project.write(&format!("src/cart/new{round}.ts"), "");
        project.write("src/main.ts", project.read("src/main.ts") + "import './users/1';\n");
        assert_eq!(map(&["--output", &file, "--check"]).code, 1);
        assert_eq!(map(&["--output", &file]).code, 0);

        let refused = map(&["--output", "src/users/0.ts"]);
        assert_has!(refused.stderr, "--force");
        assert_eq!((refused.code, &*project.read("src/users/0.ts")), (2, "import '../mail/0';\n"));
        assert_has!(map(&["--output", "src"]).stderr, "not a regular file");
        assert_has!(map(&["--check"]).stderr, "--output");
        assert_eq!(map(&["--output", &format!("../outside.{format}")]).code, 0);
    }
}

#[test]
fn the_outputs_extension_chooses_the_format_unless_one_is_given() {
    let project = Project::example();
    let printed = |format| project.run(&["map", "--format", format, "--output", "-"]).stdout;
    for (file, format) in [
        ("a.html", "html"),
        ("a.HTM", "html"),
        ("a.json", "json"),
        ("a.gv", "dot"),
        ("a.md", "markdown"),
    ] {
        assert_eq!(project.run(&["map", "--output", file]).code, 0);
        assert_eq!(project.read(file), printed(format), "{file}");
        assert_eq!(project.run(&["map", "--output", file, "--check"]).code, 0);
    }
    project.sh("wyx-client map --format dot --output b.html");
    assert_eq!(project.read("b.html"), printed("dot"));

    let unknown = project.run(&["map", "--output", "a.svg"]);
    assert_has!(unknown.stderr, "a.svg", "--format");
    assert_eq!((unknown.code, project.root.join("a.svg").exists()), (2, false));
}

#[test]
fn the_markdown_links_to_the_specs_from_wherever_it_is_written() {
    let project = Project::example();
    assert_eq!(project.run(&["map", "--output", "-"]).stdout, project.read("ARCHITECTURE.md"));
    project.sh("wyx-client map --output docs/map.md");
    assert_has!(project.read("docs/map.md"), "[Orders](../src/orders/CONCEPT.md)");
}

#[test]
fn names_stay_text_in_dot() {
    let project = Project::new("--- a\" -> \"b/CONCEPT.md\n# concept: A\"] \\N &amp;lt;\n");
    let dot = project.run(&["map", "--format", "dot"]).stdout;
    assert_has!(dot, r#"  "a\" -> \"b" [label="A\"] \\N &amp;"#);
}
