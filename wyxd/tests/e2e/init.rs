//! `init`: what it writes and keeps, and the rules that it proposes.

use std::fs;

use crate::assert_has;
use crate::support::{Project, Run};

/// A project without a `wyx.toml`.
pub fn fresh(fixture: &str) -> Project {
    let project = Project::new("");
    fs::remove_file(project.root.join("wyx.toml")).unwrap();
    project.add(fixture);
    project
}

fn settings(project: &Project) -> [Option<Vec<u8>>; 2] {
    ["wyx.toml", "wyx.baseline"].map(|name| fs::read(project.root.join(name)).ok())
}

/// Runs it, and holds it to what it promises of any project.
pub fn init(project: &Project) -> Run {
    let before = settings(project);
    let dry = project.run(&["init", "--dry-run"]);
    assert_eq!((dry.code, settings(project)), (0, before), "{dry:?}");
    let run = project.run(&["init"]);
    assert_eq!((run.code, &*run.stderr), (0, ""), "{run:?}");
    let check = project.run(&["check"]);
    assert_eq!(check.code, 0, "{run:?}\n{check:?}\n{}", project.read("wyx.toml"));
    assert!(
        !["dead-rule", "stale-exception"].iter().any(|it| check.stdout.contains(it)),
        "{check:?}"
    );
    let written = settings(project);
    assert_has!(project.run(&["init"]).stdout, "nothing to add");
    assert_eq!(settings(project), written);
    run
}

fn names(project: &Project) -> Vec<String> {
    let text = project.read("wyx.toml");
    text.lines()
        .filter_map(|it| Some(it.strip_prefix("name = ")?.trim_matches('"').into()))
        .collect()
}

/// Four features between pages and helpers, and a database driver in one folder.
fn shop() -> Project {
    let project = fresh(
        "--- package.json\n{\"dependencies\": {\"pg\": \"8\"}}\n--- src/lib/money.ts\nexport const cents = 1;\n\
         --- src/db/pool.ts\nimport 'pg';",
    );
    for name in ["cart", "orders", "search", "users"] {
        project
            .write(&format!("src/pages/{name}.ts"), format!("import '../features/{name}/view';\n"));
        project.write(&format!("src/features/{name}/view.ts"), "import '../../lib/money';\n");
        project.write(&format!("src/features/{name}/state.ts"), "import '../../lib/money';\n");
    }
    project
}

#[test]
fn it_proposes_what_the_code_keeps_with_the_evidence() {
    let project = shop();
    assert_has!(init(&project).stdout, "Found 3 rules", "Wrote wyx.toml.", "check` passes");
    assert_eq!(names(&project), ["layers", "features-apart", "database-in-one-place"]);
    assert_has!(
        project.read("wyx.toml"),
        "# pages > features > lib: 12 imports downward, and none upward.\n[[rule]]",
        "# pg: imported by 1 file in src/db, and by none elsewhere."
    );
    assert_eq!(settings(&project)[1], None, "no baseline is needed");

    project.add(
        "--- src/features/new/a.ts\nimport '../cart/view';\nimport 'pg';\nimport '../../lib/money';\n\
         --- src/lib/b.ts\nimport '../pages/cart';",
    );
    assert_eq!(
        project.findings(),
        [
            "src/features/new/a.ts:1 forbidden-import high src/features/cart/view.ts",
            "src/features/new/a.ts:2 forbidden-import high pkg:pg",
            "src/lib/b.ts:1 forbidden-import high src/pages/cart.ts",
        ]
    );
}

#[test]
fn an_order_that_the_imports_do_not_keep_is_not_proposed() {
    let project = shop();
    project.write("src/features/cart/a.ts", "import '../users/view';\nimport 'pg';\n");
    for number in 0..4 {
        project.write(&format!("src/lib/{number}.ts"), "import '../features/cart/view';\n");
    }
    assert_has!(init(&project).stdout, "Found no rule", "audit");
    assert!(names(&project).is_empty());
}

#[test]
fn apps_roles_and_layers_within_modules_are_found() {
    let project = fresh(
        "--- packages/kit/index.ts\n--- apps/web/package.json\n{}\n--- apps/admin/package.json\n{}\n\
         --- apps/web/src/a.ts\nimport '../../../packages/kit';\n--- apps/admin/src/a.ts\n\
         --- api/manage.py\n--- jobs/go.mod\nmodule example.com/jobs",
    );
    for name in ["a", "b", "c", "d", "e", "f", "g", "h"] {
        project.add(&format!(
            "--- api/{name}/__init__.py\n--- api/{name}/models.py\n--- api/{name}/views.py\nfrom . import models\n\
             --- jobs/{name}/domain/a.go\npackage domain\n\
             --- jobs/{name}/api/a.go\npackage api\nimport _ \"example.com/jobs/{name}/domain\""
        ));
    }
    init(&project);
    let expected = ["apps-apart", "libraries-below-apps", "jobs-module-layers", "api-file-roles"];
    assert_eq!(names(&project), expected);
}

#[test]
fn only_the_first_run_records_findings_and_proposes() {
    let project = shop();
    for number in 0..8 {
        project.write(&format!("src/pages/{number}.ts"), "import '../lib/money';\n");
    }
    project.write("src/lib/old.ts", "import '../pages/cart';\n");
    assert_has!(init(&project).stdout, "and only 1 upward", "Recorded 1 finding in wyx.baseline");

    let text = project.read("wyx.toml");
    project.write("wyx.toml", text.split("# pg: imported").next().unwrap());
    project.write("src/lib/new.ts", "import '../pages/users';\n");
    let before = settings(&project);
    assert_has!(project.run(&["init"]).stdout, "check` fails on 1 problem", "src/lib/new.ts");
    assert_eq!(settings(&project), before);
}

#[test]
fn every_byte_that_is_there_stays() {
    let own = "# Ours, caf\u{e9}.\nguard = \"ask\"\n\n[[rule]]\nname = \"layers\"\nfrom = \"src/pages\"\ndeny = \"src/features/cart\"";
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let latin = Vec::from_iter(own.chars().map(|it| it as u8));
    let crlf = format!("\u{feff}{}", own.replace('\n', "\r\n"));
    for bytes in [own.into(), latin, utf16(&crlf), crlf.into_bytes()] {
        let project = shop();
        project.write("wyx.toml", &bytes);
        assert_has!(init(&project).stdout, "Found 2 rules", "Recorded 1 finding");
        assert!(settings(&project)[0].as_ref().unwrap().starts_with(&bytes));
        assert_eq!(project.check()["rules"], 3);
    }
}

#[test]
fn a_baseline_keeps_its_entries_and_gains_only_those_of_new_rules() {
    let project = fresh(
        "--- a/__init__.py\nimport b\n--- b/__init__.py\nimport c\n--- c/__init__.py\n\
         --- wyx.toml\n[[rule]]\nfrom = \"a\"\ndeny = \"b\"",
    );
    project.run(&["baseline"]);
    project.add("--- a/new.py\nimport b\n--- tach.toml\n[[modules]]\npaths = [\"b\", \"c\"]\ndepends_on = []");
    assert_has!(project.run(&["init"]).stdout, "Recorded 1 finding", "fails on 1 problem");
    assert_eq!(project.findings(), ["a/new.py:1 forbidden-import high b/__init__.py"]);
    assert_eq!(project.check()["baselined"], 2);
}

#[test]
fn a_config_that_does_not_parse_is_named_and_nothing_is_written() {
    let broken = [
        (".importlinter", "[importlinter\nroot_package = a"),
        ("setup.cfg", "[importlinter]\nroot_package"),
        ("api/pyproject.toml", "[tool.importlinter]\nroot_package = a"),
        ("tach.toml", "modules = 3"),
        (".dependency-cruiser.json", "{\"forbidden\": ["),
        (".dependency-cruiser.cjs", "module.exports = {forbidden: [}"),
        (".eslintrc.json", "{\"rules\": {\"@nx/enforce-module-boundaries\": "),
        ("eslint.config.mjs", "export default [{rules: {'import/no-restricted-paths': }}]"),
        (".golangci.yml", "linters:\n  enable: [depguard"),
        ("wyx.toml", "[[rule]]"),
        ("wyx.baseline", "<<<<<<< ours"),
    ];
    for (file, text) in broken {
        let project = shop();
        project.write(file, text);
        let (before, run) = (settings(&project), project.run(&["init"]));
        assert_eq!((run.code, &*run.stdout, settings(&project)), (2, "", before), "{file}");
        assert_has!(run.stderr, file);
    }
}

#[test]
fn the_files_of_other_tools_and_of_examples_are_left_alone() {
    let project = shop();
    project.add("--- setup.cfg\n[flake8\n--- .eslintrc.json\n{\n--- examples/a/tach.toml\n[[");
    assert_has!(init(&project).stdout, "Found 3 rules");
}

#[test]
fn text_from_a_config_stays_text() {
    let project = fresh(
        r#"--- a/x.js
import '../b/x.js';
--- b/x.js
--- .dependency-cruiser.json
{"forbidden": [
  {"name": "q\"\n[[rule]]\u001b[31m", "comment": "'''\"\"\"\nenabled = false", "severity": "error", "from": {"path": "^a/"}, "to": {"path": "^b/"}},
  {"name": "x\nenabled = false", "from": {"orphan": true}, "to": {}}]}"#,
    );
    assert!(!init(&project).stdout.contains('\u{1b}'));
    let report = project.run(&["check", "--all", "--format", "json"]).json();
    assert_eq!(report["rules"], 1);
    assert_eq!(report["findings"][0]["rule_name"], "q\"\n[[rule]]\u{1b}[31m");
}
