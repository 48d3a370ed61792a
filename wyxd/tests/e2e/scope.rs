//! Which files are judged: tracked, hidden and test-like ones, and those that cannot be.

use serde_json::Value;

use crate::agent::Agent;
use crate::assert_has;
use crate::support::*;

/// An import that breaks a boundary from a file at `path`.
fn reach_in(path: &str) -> String {
    let up = "../".repeat(path.matches('/').count());
    format!("import {{ findOrder }} from \"{up}src/orders/repository\";\n")
}

fn add_reach_ins(project: &Project, paths: &[&str]) {
    paths.iter().for_each(|path| project.write(path, reach_in(path)));
}

fn files_with_reach_ins(report: &Value) -> Vec<String> {
    let findings = brief(report).into_iter().filter(|line| line.contains(" reach-in "));
    findings.map(|line| line.split(':').next().unwrap().into()).collect()
}

/// `check` finds the reach-in in each of `judged` and in no other, and both kinds of hook agree.
#[track_caller]
fn assert_judged(project: &Project, judged: &[&str], others: &[&str]) {
    let mut sorted = judged.to_vec();
    sorted.sort_unstable();
    assert_eq!(files_with_reach_ins(&project.check()), sorted);
    for path in judged.iter().chain(others) {
        let reply = project.hook(&after_edit(path, Some("")));
        assert_eq!(
            reply.context().contains("reach-in"),
            judged.contains(path),
            "{path}: {reply:?}"
        );
    }
}

const TRACKED: &str = "src/payments/build/plan.ts";
const BESIDE: &str = "src/payments/build/output.ts";

#[test]
fn a_tracked_file_is_judged_whatever_gitignore_says() {
    let project = Project::example();
    let (single, excluded) = ("src/payments/a.gen.ts", "src/payments/build/old/a.ts");
    add_reach_ins(&project, &[TRACKED, BESIDE, single, excluded]);
    project.add("--- .gitignore\nbuild/\n*.gen.ts\n--- wyx.toml\nexclude = ['old']");
    assert_judged(&project, &[], &[TRACKED, single]);
    project.commit();
    project.sh(&format!("git add -f {TRACKED} {single} {excluded}"));
    assert_judged(&project, &[TRACKED, single], &[BESIDE, excluded]);
    project.sh(&format!("git rm -q --cached {TRACKED}"));
    assert_judged(&project, &[single], &[TRACKED, BESIDE]);
}

#[test]
fn the_call_that_tracks_a_file_is_told() {
    let project = Project::example();
    add_reach_ins(&project, &[TRACKED]);
    project.write(".gitignore", "build/");
    project.commit();
    let agent = Agent::on(&project);
    assert_has!(agent.shell(&format!("git add -f {TRACKED}")).context(), "reach-in", TRACKED);
    assert_has!(agent.stop().notice(), TRACKED);
    assert_has!(agent.shell(&format!("git rm -q --cached {TRACKED}")).notice(), TRACKED);
}

#[test]
fn tracked_files_count_in_a_subfolder_of_a_worktree() {
    let mut project = Project::example();
    add_reach_ins(&project, &[TRACKED, BESIDE]);
    project.write(".gitignore", "build/");
    project.sh(&format!(
        "mkdir ../main; cp -R . ../main/shop; cd ../main; git init -q -b main; git add -A
         git add -f shop/{TRACKED}; git commit -qm all; git worktree add -q ../linked"
    ));
    project.root = project.root.with_file_name("linked/shop");
    add_reach_ins(&project, &[BESIDE]);
    assert_judged(&project, &[TRACKED], &[BESIDE]);
    project.sh(&format!("git add -f {BESIDE}"));
    assert_judged(&project, &[TRACKED, BESIDE], &[]);
}

#[test]
fn ignoring_or_moving_a_tracked_file_is_nothing_new() {
    let project = Project::example();
    add_reach_ins(&project, &[TRACKED]);
    project.commit();
    let since = || brief(&project.run(&["check", "--since", "HEAD", "--format", "json"]).json());
    project.write(".gitignore", "build/");
    assert_eq!(since(), [""; 0]);
    project.commit();
    project.sh(&format!("git mv {TRACKED} {BESIDE}"));
    assert_eq!(since(), [""; 0]);
    project.write(TRACKED, reach_in(TRACKED).replace("findOrder", "saveOrder"));
    project.sh(&format!("git add -f {TRACKED}"));
    assert_has!(since().join("\n"), TRACKED);
}

#[test]
fn check_says_if_git_cannot_list_what_is_tracked() {
    let project = Project::example();
    project.add("--- .gitignore\nbuild/\n--- build/a.ts");
    project.commit();
    project.write(".git/index", "damaged");
    assert_has!(project.check()["unjudged"], "tracked files in ignored or hidden folders");
}

#[test]
fn hidden_folders_are_judged_unless_they_belong_to_tools() {
    let project = Project::example();
    let known = ["src/payments/.server/a.ts", "src/payments/.well-known/a.ts"];
    let (own, new) = ("src/payments/.private/deep/a.ts", "src/payments/.private/b.ts");
    let tools =
        [".github/a.ts", ".storybook/a.ts", "src/.venv/a.ts", ".claude/a.ts", "vendor/a.ts"];
    add_reach_ins(&project, &[&known[..], &tools, &[own]].concat());
    project.write("go.mod", "module shop\n");
    assert_judged(&project, &known, &[own]);
    project.commit();
    let (unlisted, business) = (".unheard-of/a.ts", "src/vendor/a.ts");
    add_reach_ins(&project, &[new, unlisted, business]);
    let judged = [&known[..], &[own, new, business]].concat();
    assert_judged(&project, &judged, &[&tools[..], &[unlisted]].concat());
}

#[test]
fn a_folder_with_a_spec_is_no_test_folder() {
    let project = Project::example();
    let modules = ["src/e2e/run.ts", "src/cypress/deep/run.ts", "src/test/grading/run.ts"];
    let tests = [
        "src/e2e/tests/a.ts",
        "src/e2e/run.test.ts",
        "src/integration-test/a.ts",
        "src/jmh/a.ts",
        "tests/fixtures/app/a.ts",
    ];
    add_reach_ins(&project, &[&modules[..], &tests].concat());
    for folder in ["src/cypress", "src/test/grading", "tests/fixtures/app"] {
        project.write(&format!("{folder}/CONCEPT.md"), "## purpose\nIt runs.\n");
    }
    let (_, after) = Agent::on(&project).write("src/e2e/CONCEPT.md", "## purpose\nIt runs.\n");
    assert_has!(after.context(), "reach-in", "src/e2e/run.ts");
    assert_judged(&project, &modules, &tests);
}

#[test]
fn the_source_set_says_whether_java_is_a_test() {
    let project = Project::new(
        "--- src/main/java/com/acme/orders/CONCEPT.md\n## public files\n- `Api.java`
--- src/main/java/com/acme/orders/Rows.java\npackage com.acme.orders;\npublic class Rows {}\n--- pom.xml",
    );
    let path = |set: &str| format!("src/{set}/java/com/acme/test/Exam.java");
    let judged = ["main", "debug"].map(path);
    let tests = ["test", "integration-test", "jmh", "intTest", "testFixtures", "it"].map(path);
    for path in judged.iter().chain(&tests) {
        project.write(path, "package com.acme.test;\nimport com.acme.orders.Rows;\nclass Exam {}");
    }
    assert_judged(&project, &judged.each_ref().map(|it| &**it), &tests.each_ref().map(|it| &**it));
}

#[test]
fn a_test_file_that_production_code_imports_is_judged() {
    let project = Project::example();
    let (helper, unused) = ("test/helper.ts", "test/unused.ts");
    add_reach_ins(&project, &[helper, unused]);
    project.add(
        "--- test/first.ts\nimport './helper';\nimport './first';\n--- vitest.config.ts\nimport './test/unused';
--- src/payments/types.ts\nimport type { Row } from '../../test/unused';",
    );
    project.commit();
    assert_judged(&project, &[], &[helper]);

    let (agent, import) = (Agent::on(&project), "import '../../test/first';\n");
    assert_has!(agent.write(REFUND, import).1.context(), "reach-in", helper);
    assert_has!(project.hook(&after_edit(REFUND, Some(""))).context(), "reach-in", helper);
    assert!(!agent.write("src/payments/again.ts", import).1.context().contains("reach-in"));
    assert_has!(agent.stop().notice(), helper);
    assert_judged(&project, &[helper], &[unused]);
    let since = project.run(&["check", "--since", "HEAD", "--format", "json"]).json();
    assert_eq!(files_with_reach_ins(&since), [helper]);
    assert_has!(project.run(&["explain", helper]).stdout, "Judged: for");
    let wider = format!("sed -i.bak s/findOrder/saveOrder/ {helper}");
    assert_has!(agent.shell(&wider).context(), "reach-in", helper);

    agent.shell(&format!("rm {REFUND} src/payments/again.ts"));
    assert_judged(&project, &[], &[helper]);
}

/// Other systems refuse such names.
#[cfg(target_os = "linux")]
#[test]
fn what_cannot_be_read_is_listed_as_unjudged() {
    let project = Project::example().with_daemon();
    let deep = "d/".repeat(201);
    project.write(&format!("{deep}a.ts"), "");
    project.write(".gitignore", "ignored*");
    project.sh(
        r#"mkdir ../outside; touch ../outside/a.ts ../outside/a.md; cd src; bad=$(printf '\351')
        mkdir "caf$bad" "ignored$bad"; touch "caf$bad.ts" "caf$bad.png" "ignored$bad.ts"
        ln -s ../../outside/a.ts ../../outside/a.md ../../outside .; ln -s ../../outside node_modules"#,
    );
    let report = project.check();
    let line = |it: &Value| ["file", "reason"].map(|key| it[key].as_str().unwrap()).join(": ");
    assert_eq!(
        Vec::from_iter(report["unjudged"].as_array().unwrap().iter().map(line)),
        [
            &format!("{}: the folder is nested deeper than the limit of 200", &deep[..401]),
            "src/a.ts: the file is a link that leads out of the project",
            "src/caf\u{fffd}: the folder has a name that is not UTF-8",
            "src/caf\u{fffd}.ts: the file has a name that is not UTF-8",
            "src/outside: the folder is a link that leads out of the project",
        ]
    );
}

#[test]
fn a_history_from_before_these_files_were_judged_shows_no_change() {
    let project = Project::new(include_str!("fixtures/drift-recorded-by-0.1.0.txt"));
    project.commit();
    project.sh(&format!("git add -f {TRACKED} src/build"));
    let changed = || {
        let changed = &project.both(&["drift", "--json"], b"").json()["changed"];
        assert_eq!(changed["by_time"], false);
        format!("{} {}", changed["specs"], changed["code"])
    };
    assert_eq!(changed(), "[] []");
    project.write("src/payments/service.ts", "edited");
    assert_eq!(changed(), r#"[] ["src/payments"]"#);

    let record = finish(&mut project.command(&["drift", "record"]), br#"{"specs_with_drift":0}"#);
    assert_eq!((record.code, &*changed()), (0, "[] []"));
    project.add(&format!("--- {TRACKED}\nedited\n--- src/e2e/run.ts\nedited"));
    assert_eq!(changed(), r#"[] ["src/e2e","src/payments"]"#);
}
