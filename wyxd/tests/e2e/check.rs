//! `check`, `imports`, `explain` and `rules` as commands.

use insta::assert_snapshot;
use serde_json::json;

use crate::assert_has;
use crate::support::*;

pub fn violating() -> Project {
    let project = Project::example();
    project.write("src/payments/refund.ts", format!("import(name);\n{REACH_IN}"));
    project
}

#[test]
fn the_example_is_clean() {
    let run = Project::example().both(&["check", "--fail-on", "low"], b"");
    assert_eq!((run.code, &*run.stderr), (0, ""));
    assert_has!(run.stdout, "Checked 7 files against 4 concepts and 1 rule: no findings.");
}

#[test]
fn each_format() {
    let project = violating();
    let section = json!(project.run(&["rules", "reach-in"]).stdout).to_string();
    for format in ["text", "json", "sarif", "github"] {
        let run = project.both(&["check", "--format", format], b"");
        assert_eq!(run.code, 1);
        let shown = run.stdout.replace(&section, "\"SECTION\"");
        assert_snapshot!(format, shown.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    }
}

#[test]
fn paths_and_the_threshold() {
    let project = violating();
    assert_eq!(project.both(&["check", "src/orders", "src/db/client.ts"], b"").code, 0);
    let from_below = finish(
        project
            .command(&["check", "refund.ts", "--format", "json"])
            .current_dir(project.root.join("src/payments")),
        b"",
    );
    assert_eq!(
        brief(&from_below.json()),
        ["src/payments/refund.ts:2 reach-in critical src/orders/repository.ts"]
    );
    assert_eq!(from_below.json()["files"], 1);

    project.write("src/payments/refund.ts", "import '../inventory/service';");
    let code = |threshold| project.run(&["check", "--fail-on", threshold]).code;
    assert_eq!(["critical", "high", "low", "never"].map(code), [0, 1, 1, 2]);
}

#[test]
fn check_starts_no_daemon() {
    let project = violating();
    assert_eq!(project.run(&["check"]).code, 1);
    assert_eq!(project.status()["running"], false);
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn wrong_calls_say_why() {
    let project = violating();
    let error = |arguments: &[&str]| {
        let run = project.run(arguments);
        assert_eq!((run.code, &*run.stdout), (2, ""), "{arguments:?}");
        run.stderr
    };
    assert_has!(error(&["check", "src/nope"]), "cannot find src/nope");
    assert_has!(error(&["imports", "src/nope"]), "cannot find src/nope");
    assert_has!(error(&["check", ".."]), "outside the project");
    assert_has!(error(&["check", "--since", "main"]), "not a git repository");
    project.commit();
    assert_has!(error(&["check", "--since", "nope"]), "`nope` is not a branch, tag or commit");
    assert_has!(error(&["check", "--since=--all"]), "is not a branch");
    assert_has!(error(&["frobnicate"]), "Usage: wyx-client");
    assert_has!(project.run(&["hook", "--help"]).stdout, "always exits 0");
    assert_has!(project.run(&["--version"]).stdout, env!("CARGO_PKG_VERSION"));
}

#[test]
fn files_that_cannot_be_judged_are_named_and_stop_nothing() {
    let project = Project::example();
    project.write("src/payments/broken.ts", format!("{REACH_IN}const = ;"));
    project.write("src/payments/deep.py", format!("x = {}", "(".repeat(50_000)));
    project.write("src/payments/large.go", " ".repeat((4 << 20) + 1));
    let run = project.both(&["check"], b"");
    assert_has!(
        run.stdout,
        "broken.ts:1 imports findOrder",
        "broken.ts:2: the file does not parse"
    );
    assert_has!(
        run.stdout,
        "deep.py:1: the file is nested deeper than",
        "large.go:1: the file is larger than the limit of 4 MiB"
    );
}

#[test]
fn a_broken_manifest_or_spec_is_no_pass() {
    let project = Project::example();
    project.write("tsconfig.json", "{\n\"compilerOptions\": {\"paths\": oops}}");
    for command in ["check", "imports"] {
        let run = project.both(&[command], b"");
        assert_eq!(run.code, 2);
        assert_has!(run.stderr, "tsconfig.json:2: ");
    }
    project.write("tsconfig.json", "{}");
    project.write("src/orders/CONCEPT.md", "x".repeat(2 << 20));
    let run = project.both(&["check"], b"");
    assert_eq!(run.code, 2);
    assert_has!(run.stderr, "src/orders/CONCEPT.md:1: the spec is larger");
}

#[test]
fn a_coupling_narrows_once_the_file_that_it_names_exists() {
    let project = Project::new(concat!(
        "--- cart/CONCEPT.md\n## known coupling\n- Pay: reads db/rows.ts\n",
        "--- cart/a.ts\nimport '../pay/vault';\n",
        "--- pay/CONCEPT.md\n## public files\nNone\n--- pay/vault.ts\n--- pay/db/keys.ts\n",
    ));
    assert_eq!(project.both(&["check"], b"").code, 0);
    project.write("pay/db/rows.ts", "");
    assert_eq!(project.both(&["check"], b"").code, 1);
}

#[test]
fn imports_need_no_specs() {
    let project = Project::new(
        "--- a.ts\nimport { b } from './b';\nimport 'react';\n--- b.ts\n--- tests/c.py\nimport os\n\
         --- package.json\n{\"dependencies\": {\"react\": \"19\"}}",
    );
    let row = |file, line, specifier, names: &[&str], target, package| json!({"file": file, "line": line, "specifier": specifier, "names": names, "target": target, "package": package});
    let expected = [
        row("a.ts", 1, "./b", &["b"], Some("b.ts"), None),
        row("a.ts", 2, "react", &[], None, Some("react")),
        row("tests/c.py", 1, "os", &["*"], None, Some("os")),
    ];
    assert_eq!(project.run(&["imports", "--format", "json"]).json(), json!({"imports": expected}));
    assert_eq!(
        project.run(&["imports", "a.ts"]).stdout,
        "a.ts:1 ./b -> b.ts\na.ts:2 react -> (outside the project)\n"
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn explain_and_rules() {
    let project = Project::example();
    project.replace("src/orders/CONCEPT.md", "## public files\n- `service.ts`", "");
    project.commit();
    assert_snapshot!("explain", project.run(&["explain", "src/payments/new.ts"]).stdout);
    assert_has!(
        project.run(&["explain", "main.ts"]).stdout,
        "Owner: none",
        "for `reach-in` and `foreign-data`",
        "told nothing"
    );
    assert_has!(
        project.run(&["explain", "src/payments"]).stdout,
        "Owner: Payments",
        "\"../orders/service\""
    );
    assert_snapshot!("rules", project.run(&["rules"]).stdout);
    assert_eq!(project.sh("git status --porcelain"), "");
}

#[test]
fn source_files_give_the_same_findings_however_they_were_saved() {
    let project = Project::example();
    project.write("src/orders/rows.py", "");
    let files = [
        ("a.ts", format!("// café\n\n{REACH_IN}")),
        ("b.py", "# café\n\nimport src.orders.rows\n".into()),
    ];
    let saves: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace('\n', " \t\n").trim_end().into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|c| c as u8).collect(),
    ];
    for save in saves {
        files
            .iter()
            .for_each(|(name, text)| project.write(&format!("src/payments/{name}"), save(text)));
        let report = project.check();
        let expected = [
            "src/payments/a.ts:3 reach-in critical src/orders/repository.ts",
            "src/payments/b.py:3 reach-in critical src/orders/rows.py",
        ];
        assert_eq!(
            (brief(&report), &report["unjudged"]),
            (expected.map(String::from).into(), &json!([]))
        );
    }
}
