//! What `check` says it did not judge, and how it shows many findings.

use serde_json::json;

use crate::assert_has;
use crate::support::{Project, REACH_IN, REFUND};

#[test]
fn check_ends_with_what_it_did_not_judge() {
    let project = Project::example();
    assert!(!project.both(&["check"], b"").stdout.contains("Not judged"));
    project.add(concat!(
        "--- wyx.toml\nexclude = ['generated/', '*.png']\n--- generated/a.ts\n--- logo.png\n",
        "--- src/orders/A.scala\n--- src/orders/B.scala\n--- src/payments/ledger.pas\n",
        "--- src/orders/a.ts\nimport './missing';\n--- src/orders/b.ts\nconst = ;\n",
        "--- src/misc/CONCEPT.md\n# Misc\n--- src/misc/a.ts\n--- main.ts\n",
        "--- src/orders/a.test.ts\n--- src/orders/chart.min.js\n--- vendored/.git\n",
    ));
    let text = project.both(&["check"], b"").stdout;
    assert_eq!(
        Vec::from_iter(text.lines().skip_while(|line| !line.starts_with("Not judged"))),
        [
            "the imports of 1 Pascal file (in Payments) and 2 Scala files (in Orders), whose languages are not read",
            "1 import that could not be resolved; 1 file that could not be read or parsed",
            "what 1 concept with no `dependencies` may use (Misc); reach-ins to 1 concept with no surface",
            "what 1 source file under no spec may depend on",
            "1 test file; 1 minified file; 1 excluded path (generated); 1 nested repository (vendored)",
        ]
        .map(|line| format!("Not judged: {line}."))
    );
    let coverage = &project.check()["coverage"];
    assert_eq!(coverage["unread_languages"]["languages"], json!({"Pascal": 1, "Scala": 2}));
    assert_eq!(
        coverage["unresolved_imports"],
        json!({"count": 1, "places": [{"path": "src/orders/a.ts", "line": 1}]})
    );
    assert!(!project.both(&["check", "src/db"], b"").stdout.contains("Not judged"));
}

#[test]
fn fail_on_unjudged_adds_to_a_severity() {
    let project = Project::example();
    let code = |options: &[&str]| project.both(&[&["check"], options].concat(), b"").code;
    assert_eq!(code(&["--fail-on=unjudged"]), 0);
    project.write(REFUND, REACH_IN);
    assert_eq!(code(&["--fail-on=unjudged"]), 1);
    project.write(REFUND, REACH_IN.replace("import", "import type"));
    assert_eq!(code(&["--fail-on=unjudged"]), 0);
    assert_eq!(code(&["--fail-on=unjudged,low"]), 1);
    assert_eq!(code(&["--fail-on=low", "--fail-on=unjudged"]), 1);
    project.write(REFUND, "import './missing';");
    assert_eq!((code(&[]), code(&["--fail-on=unjudged"])), (0, 1));
}

#[test]
fn under_since_only_new_unjudged_code_fails() {
    let project = Project::example();
    project.add("--- src/orders/a.ts\nimport './missing';\n--- src/orders/A.scala");
    project.commit();
    let since = || project.run(&["check", "--since=main", "--fail-on=unjudged"]);
    project.write("src/orders/a.ts", "\nimport './missing';");
    project.sh("mkdir src/orders/old; mv src/orders/A.scala src/orders/old");
    assert_eq!(since().code, 0);
    for (file, text) in [("b.ts", "import './missing';"), ("c.ts", "const = ;"), ("B.scala", "")] {
        project.write(&format!("src/orders/{file}"), text);
        let run = since();
        assert_eq!(run.code, 1);
        assert_has!(run.stdout, &format!("unjudged (fails): src/orders/{file}:1"));
        project.commit();
    }
}

#[test]
fn findings_that_share_a_cure_are_one_group() {
    for (import, cure) in [
        ("import { reserve } from '../inventory/service';", "does not name Inventory"),
        (REACH_IN, "## public files"),
    ] {
        let project = Project::example();
        let files = Vec::from_iter((0..35).map(|n| format!("src/payments/file{n}.ts")));
        files.iter().for_each(|file| project.write(file, import));
        let text = project.both(&["check"], b"").stdout;
        assert_eq!(text.matches(cure).count(), 1, "{text}");
        files.iter().for_each(|file| assert_has!(text, &format!("{file}:1")));
        assert_has!(text, "The same cure holds for 34 more", "35 findings");
    }
}

#[test]
fn a_broken_manifest_is_an_error_only_where_a_verdict_could_depend_on_it() {
    let project = Project::example();
    project.add(concat!(
        "--- src/orders/job.py\nimport os\n",
        "--- starter/{{name}}/pyproject.toml\nname = {{ name }}\n",
        "--- starter/{{name}}/main.py\nimport requests\n",
        "--- src/orders/scaffold/tsconfig.json\n{ {% if strict %} }\n",
        "--- src/orders/scaffold/index.ts\nimport 'react';\n",
        "--- boiler/pyproject.toml\n[project]\nname = $NAME\n",
        "--- boiler/a.py\nimport os\n",
        "--- scaffold/tsconfig.json\n{ \"extends\": __BASE__ }\n",
        "--- scaffold/a.ts\nimport fs from 'node:fs';\n",
        "--- samples/empty/pyproject.toml\n[project\n",
    ));
    let run = project.both(&["check"], b"");
    assert_eq!((run.code, &*run.stderr), (0, ""));
    assert_has!(run.stdout, "{{name}}/pyproject.toml:1", "scaffold/tsconfig.json:1");

    project.add("--- web/tsconfig.json\n{ oops\n--- web/a.ts\nimport '@orders/repository';");
    assert_eq!(project.both(&["check"], b"").code, 2);
    project.add("--- web/tsconfig.json\n{\"extends\": \"../configs/base.json\"}\n--- configs/base.json\n{ oops");
    assert_eq!(project.both(&["check"], b"").code, 2);
}
