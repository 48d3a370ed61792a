use serde_json::{Value, json};

use crate::assert_has;
use crate::support::{Project, Run, finish, wait_until};

const HISTORY: &str = ".claude/wyx-drift-history.jsonl";

const OLD_DETECT: &str =
    r#"{"ts":"2026-05-01T09:00:00Z","specs_scanned":6,"specs_with_drift":"2","high":1,"path":"."}"#;
const OLD_FIX: &str = r#"{"ts":"2026-05-03T09:00:00Z","action":"fix","specs_fixed":1,"specs_remaining":1.0,"ref_ts":"2026-05-01T09:00:00Z"}"#;

fn try_record(project: &Project, entry: &str) -> Run {
    finish(&mut project.command(&["drift", "record"]), entry.as_bytes())
}

fn record(project: &Project, entry: Value) {
    let run = try_record(project, &entry.to_string());
    assert_eq!(run.code, 0, "{run:?}");
}

fn start(project: &Project) -> String {
    project.hook(&json!({"hook_event_name": "SessionStart"})).context().into()
}

/// The specs and then the code, as `drift` and the start of a session both see them.
fn changed(project: &Project) -> Vec<String> {
    let changed = &project.run(&["drift", "--json"]).json()["changed"];
    let report = start(project);
    let mut all = Vec::new();
    for (key, label) in [("specs", "Specs changed since"), ("code", "Code changed since")] {
        let paths: Vec<String> = serde_json::from_value(changed[key].clone()).unwrap();
        let line = report.lines().find(|line| line.starts_with(label));
        let listed =
            line.map_or("", |line| line.split_once("): ").unwrap().1.trim_end_matches('.'));
        assert_eq!(listed, paths.join(", "));
        all.extend(paths);
    }
    all
}

#[test]
fn changes_are_judged_by_content() {
    let project = Project::example();
    project.write("src/web/page.ts", "export const a = 1;\n");
    record(&project, json!({"specs_with_drift": 0}));
    assert_has!(start(&project), ": no drift.");
    project.commit();
    project.sh("rm -r src .claude; git -c core.autocrlf=true checkout -q .");
    assert_has!(project.read("src/web/page.ts"), "\r\n");
    project.write("src/orders/notes.txt", "no code");
    assert_eq!(changed(&project), [""; 0]);

    project.write("src/web/CONCEPT.md", "# concept: Web\n");
    assert_eq!(changed(&project), ["src/web/CONCEPT.md"]);
    project.sh(
        "rm -r src/web/CONCEPT.md src/orders/repository.ts src/db; mv src/web/page.ts src/web/b.ts",
    );
    assert_eq!(changed(&project), ["src/db/CONCEPT.md", "src/db", "src/orders", "src/web"]);
    assert_has!(start(&project), "Next step, if the user wants one: /wyx:concept drift");
    project.sh("git checkout -q .; rm src/web/b.ts");
    assert_eq!(changed(&project), [""; 0]);
}

#[test]
fn an_edit_that_keeps_size_and_time_still_shows() {
    let project = Project::example();
    wait_until("the files are old enough for their metadata to be recorded", || {
        project.write(HISTORY, "");
        record(&project, json!({"specs_with_drift": 0}));
        let entry: Value = serde_json::from_str(&project.read(HISTORY)).unwrap();
        entry["digests"]["code"]["src/orders"].as_str().unwrap().contains(':')
    });
    project.sh("cp -p src/orders/service.ts ../old; touch src/db/client.ts");
    project.replace("src/orders/service.ts", "import", "IMPORT");
    project.sh("touch -r ../old src/orders/service.ts");
    assert_eq!(changed(&project), ["src/orders"]);
}

#[test]
fn digests_of_the_first_format_keep_their_meaning() {
    let project = Project::new("--- a/CONCEPT.md\n# concept: A\n--- a/b.py\nb = 1");
    project.write(HISTORY, r#"{"ts":"2026-05-01T09:00:00Z","later":[],"digests":{"version":1,"specs":{"a/CONCEPT.md":"51e9071de9470f6a"},"code":{"a":"23103701b7649819"}}}"#);
    assert_eq!(changed(&project), [""; 0]);
    project.write("a/b.py", "b = 2\n");
    assert_eq!(changed(&project), ["a"]);
}

#[test]
fn digests_of_the_second_format_keep_their_meaning() {
    let project = Project::new("--- a/CONCEPT.md\n# concept: A");
    let (covered, read_since) =
        (["b.py", "spec/b.rb", "testutil/b.go", "_b.go"], ["b.erb", "b.rake", "b.hh", "b.mdx"]);
    for file in covered.into_iter().chain(read_since).chain(["vitest.config.ts"]) {
        project.write(&format!("a/{file}"), "b\n");
    }
    project.write(HISTORY, r#"{"ts":"2026-05-01T09:00:00Z","digests":{"version":2,"specs":{"a/CONCEPT.md":"51e9071de9470f6a"},"code":{"a":"0276407a356f8af4"}}}"#);
    assert_eq!(changed(&project), [""; 0]);
    project.write("a/spec/b.rb", "c\n");
    assert_eq!(changed(&project), ["a"]);
}

#[test]
fn a_partial_check_clears_nothing_outside_it() {
    let project = Project::example();
    record(&project, json!({"specs_with_drift": 2}));
    project.sh("echo >> src/orders/service.ts; echo >> src/payments/service.ts");
    record(&project, json!({"specs_with_drift": 0, "path": "./src/orders/"}));
    assert_eq!(changed(&project), ["src/payments"]);
    assert_has!(start(&project), "(partial: src/orders only): no drift.", ": 2 specs with drift");
    assert_eq!(
        project.run(&["drift", "src/orders", "--json"]).json()["changed"]["code"],
        json!([])
    );
    record(&project, json!({"specs_with_drift": 0}));
    assert!(!start(&project).contains("with drift"));
}

#[test]
fn the_shell_plugins_entries_go_by_the_time_of_the_detect() {
    let project = Project::example();
    project.write(HISTORY, format!("{OLD_DETECT}\nnot json\n{OLD_FIX}\n\n{{\"ts\":\"2026-"));
    project.sh("find src -type f -exec touch -t 202604010000 {} +");
    assert_eq!(changed(&project), [""; 0]);
    project.sh("touch -t 202605021200 src/db/CONCEPT.md src/orders/service.ts");
    assert_eq!(changed(&project), ["src/db/CONCEPT.md", "src/orders"]);
    assert_has!(start(&project), "Last drift check: 2026-05-01: 1 spec still pending after a fix.");
}

#[test]
fn appends_lose_nothing() {
    let project = Project::example();
    let torn = format!("{OLD_DETECT}\n{{\"ts\":\"2026-");
    project.write(HISTORY, &torn);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| record(&project, json!({"specs_with_drift": 1})));
        }
    });
    let history = project.read(HISTORY);
    let added = history.strip_prefix(&(torn + "\n")).unwrap().lines();
    assert_eq!(added.flat_map(serde_json::from_str::<Value>).count(), 8);

    let text = format!("\u{feff}{OLD_DETECT}");
    project.write(HISTORY, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    record(&project, json!({"action": "fix", "specs_fixed": 2, "specs_remaining": 0}));
    assert_has!(start(&project), "2026-05-01: drift was found and all of it fixed");
}

#[test]
fn a_wrong_entry_is_refused_and_the_examples_in_the_help_are_not() {
    let project = Project::example();
    for (entry, cause) in [
        ("", "holds no entry"),
        ("[1]", "one JSON object"),
        ("{", "not valid JSON"),
        ("{}", "lacks `specs_with_drift`"),
        (r#"{"specs_with_drift":-1}"#, "`specs_with_drift` must be a whole number"),
        (r#"{"specs_with_drift":9,"specs_scanned":2}"#, "more than the 2"),
        (r#"{"specs_with_drift":0,"hihg":1}"#, "no field `hihg`"),
        (r#"{"specs_with_drift":0,"path":"../x"}"#, "`path` must be"),
        (r#"{"action":"scan"}"#, "`action` must be"),
        (r#"{"action":"fix","specs_fixed":1,"specs_remaining":0}"#, "none is recorded"),
    ] {
        let run = try_record(&project, entry);
        assert_eq!(run.code, 2, "{entry}");
        assert_has!(run.stderr, cause);
    }
    assert!(!project.root.join(".claude").exists());
    let help = project.run(&["drift", "record", "--help"]).stdout;
    for example in help.split('\'').filter(|part| part.starts_with('{')) {
        assert_eq!(try_record(&project, example).code, 0);
    }
    assert_eq!(project.read(HISTORY).lines().count(), 2);
}

#[test]
fn a_huge_history_a_fifo_and_links_out_do_no_harm() {
    let project = Project::example();
    project.write(
        HISTORY,
        format!("{}\n{OLD_DETECT}\n{}", "x".repeat(20 << 20), "y\n".repeat(200_000)),
    );
    assert_has!(start(&project), "2026-05-01: 2 specs with drift");

    project.sh(&format!("rm {HISTORY}; mkfifo {HISTORY}; mkdir ../out; touch ../out/file"));
    assert_has!(start(&project), "is not a regular file");
    for setup in [
        "true".into(),
        format!("rm {HISTORY}; ln -s ../../out/file {HISTORY}"),
        format!("rm {HISTORY}; ln -s ../../out/missing {HISTORY}"),
        "rm -r .claude; ln -s ../out .claude".into(),
    ] {
        project.sh(&setup);
        assert_has!(
            try_record(&project, r#"{"specs_with_drift":0}"#).stderr,
            "nothing was recorded"
        );
        assert_eq!(project.sh("ls ../out; cat ../out/file"), "file\n");
    }
    assert!(!start(&project).contains("drift"));
}

#[test]
fn findings_come_by_spec() {
    let project = Project::example();
    let reach_in = "import { findOrder } from '../orders/repository';";
    project.write("src/payments/refund.ts", reach_in);
    project.write("src/web/page.ts", reach_in);
    let run = project.both(&["drift", "--json"], b"");
    let report = run.json();
    assert_eq!((run.code, &report["specs"][3]["name"]), (1, &json!("Payments")));
    assert_eq!(report["specs"][3]["findings"][0]["file"], "src/payments/refund.ts");
    assert_eq!(report["other_findings"][0]["file"], "src/web/page.ts");
    assert_has!(
        project.run(&["drift", "src/payments/CONCEPT.md"]).stdout,
        "  critical[reach-in]: src/payments/refund.ts:1"
    );
    assert_eq!(project.run(&["drift", "src/inventory"]).code, 0);
}

#[test]
fn the_report_stays_short_with_every_line_at_its_longest() {
    let project = Project::new("");
    let folder = |index: usize| format!("{0}/{0}/{0}{index}", "<a-\u{1}".repeat(50));
    let mut history = String::new();
    for folder in (0..12).map(folder) {
        for file in ["CONCEPT.md", "a.py", "p/PIPELINE.md", "SYNCS.md"] {
            project.write(&format!("{folder}/{file}"), "");
        }
        project.write(&format!("{folder}/ARCHITECTURE.md"), "> Generated by `/wyx:map`");
        project.write(&format!("{folder}/big/CONCEPT.md"), vec![b' '; (1 << 20) + 1]);
        (0..3).for_each(|file| project.write(&format!("{folder}u/{file}.py"), ""));
        history += &format!(
            "{}\n",
            json!({"ts": "2020-01-01", "specs_with_drift": u64::MAX, "path": folder})
        );
    }
    project.write(HISTORY, history);
    project.write("wyx.toml", format!("{} = 1", "k".repeat(999)));
    let report = project.send_directly(&json!({"hook_event_name": "SessionStart"}));
    assert!(report.context().len() < 4000, "{}", report.context().len());
    assert_eq!(report.context().lines().count(), 15, "{report:?}");
}

#[test]
fn drift_says_which_lines_of_the_history_it_cannot_read() {
    let project = Project::example();
    let later = r#"{"ts":"2026-05-04","action":"review"}"#;
    project.write(HISTORY, format!("\u{feff}{OLD_DETECT}\r\n\r\n{later}\n"));
    assert_eq!(project.both(&["drift"], b"").stderr, "");

    let broken = "<<<<<<< HEAD\n{\"ts\":\"soon\"}\n{\"ts\":\"2026-05-04\",\"action\":\"fix\"}";
    project.write(HISTORY, format!("{broken}\n{OLD_DETECT}\n{{\"ts\":"));
    let run = project.both(&["drift"], b"");
    assert_has!(run.stderr, "skipped 4 lines", "line 1, line 2, line 3 and line 5");
    assert_has!(run.stdout, "2 specs with drift");
    assert_eq!(run.code, 0);
    assert_eq!(project.run(&["drift", "--json"]).json()["unreadable_lines"], 4);
}
