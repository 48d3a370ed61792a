//! The three hooks that need no memory. Each runs with and without the daemon.

use insta::assert_snapshot;
use serde_json::json;

use crate::assert_has;
use crate::support::*;

fn start(source: &str) -> serde_json::Value {
    json!({"hook_event_name": "SessionStart", "source": source})
}

#[test]
fn what_the_agent_is_told_on_the_example() {
    let project = Project::example();
    assert_snapshot!("start", project.hook(&start("startup")).context());
    assert_snapshot!("before_concept", project.hook(&before_edit(REFUND)).context());
    assert_snapshot!("before_pipeline", project.hook(&before_edit("src/reports/a.ts")).context());
    assert_snapshot!("before_syncs", project.hook(&before_edit("src/syncs/a.ts")).context());
    assert_snapshot!("before_spec", project.hook(&before_edit("src/orders/CONCEPT.md")).context());
    assert_snapshot!(
        "after_clean",
        project.hook(&after_edit("src/payments/service.ts", None)).context()
    );
    project.write(
        REFUND,
        format!("{REACH_IN}import {{ reserve }} from '../inventory/service';\ndb.orders.pop();\n"),
    );
    assert_snapshot!("after_violation", project.hook(&after_edit(REFUND, None)).context());
}

#[test]
fn the_reply_names_its_event() {
    let project = Project::example();
    for payload in
        [start("resume"), before_edit(REFUND), after_edit("src/payments/service.ts", None)]
    {
        assert_eq!(
            project.hook(&payload).0["hookSpecificOutput"]["hookEventName"],
            payload["hook_event_name"]
        );
    }
    let unnamed = json!({"tool_name": "Edit", "tool_input": {"file_path": REFUND}}).to_string();
    assert_has!(
        Reply::of(project.both(&["hook", "PreToolUse"], unnamed.as_bytes())).context(),
        "boundaries from"
    );
    let named = before_edit(REFUND).to_string();
    assert_has!(
        Reply::of(project.both(&["hook", "Stop"], named.as_bytes())).context(),
        "boundaries from"
    );
}

#[test]
fn bad_payloads_get_silence() {
    let project = Project::example();
    let wrong_types = tool("PreToolUse", "Write", json!({"file_path": 7})).to_string();
    let (nul, deep) = (before_edit("src/orders/\0.ts").to_string(), "[".repeat(200_000));
    let payloads = [
        "",
        "{",
        "null",
        "[]",
        "{}",
        "\"x\"",
        r#"{"hook_event_name":"Later"}"#,
        r#"{"hook_event_name":"PreToolUse"}"#,
    ];
    for payload in payloads.into_iter().chain([&*wrong_types, &nul, &deep]) {
        assert!(
            Reply::of(project.both(&["hook"], payload.as_bytes())).is_silent(),
            "{payload:.80}"
        );
    }
}

#[test]
fn odd_payloads_are_still_answered() {
    let project = Project::example();
    let clean = before_edit(REFUND).to_string();
    let expected = project.both(&["hook"], clean.as_bytes());
    let with_content = |content: &[u8]| {
        clean
            .split_once("\"\"")
            .map(|(a, b)| [a.as_bytes(), b"\"", content, b"\"", b.as_bytes()].concat())
            .unwrap()
    };
    for payload in [
        with_content(br"\ud83d half"),
        with_content(b"\xff"),
        with_content(&[b'x'; 3 << 20]),
        [b"\xef\xbb\xbf", clean.as_bytes()].concat(),
    ] {
        assert_eq!(project.both(&["hook"], &payload), expected);
    }
}

#[test]
fn silent_where_there_is_nothing_to_say() {
    let project = Project::example();
    for file in
        ["a.json", "a.jsonl", "a.lock", "a.log", "a.txt"].map(|name| format!("src/payments/{name}"))
    {
        assert!(
            project.hook(&before_edit(&file)).is_silent()
                && project.hook(&after_edit(&file, None)).is_silent()
        );
    }
    for file in ["main.ts", "/nowhere/near/a.ts", "../outside.ts"] {
        assert!(
            project.hook(&before_edit(file)).is_silent()
                && project.hook(&after_edit(file, None)).is_silent()
        );
    }
    assert!(project.hook(&after_edit("src/payments/CONCEPT.md", None)).is_silent());
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn any_spelling_of_a_path_finds_the_module() {
    let project = Project::example();
    project.sh("ln -s src/payments pay; ln -s 'my project' ../link");
    let expected = project.hook(&before_edit(REFUND));
    let absolute = format!("{}/link/{REFUND}", project.sandbox.path().display());
    for path in [
        "./src//orders/../payments/refund.ts",
        "pay/refund.ts",
        "src/new/../../pay/refund.ts",
        &absolute,
    ] {
        assert_eq!(project.hook(&before_edit(path)), expected, "{path}");
    }
    let mut from_below = before_edit("refund.ts");
    from_below["cwd"] = json!(project.root.join("src/payments"));
    assert_eq!(project.hook(&from_below), expected);
    let notebook = tool(
        "PreToolUse",
        "NotebookEdit",
        json!({"notebook_path": "src/payments/not/yet/a.ipynb"}),
    );
    assert_has!(project.hook(&notebook).context(), "> - Stripe: card charges");
    assert_has!(
        project.hook(&before_edit("src/payments/refund.rb")).context(),
        "> - Stripe",
        "from src/orders/service.ts"
    );
}

#[test]
fn the_walk_passes_syncs_and_marks_a_shadowed_concept() {
    let project = Project::new(
        "--- CONCEPT.md\n# Top\n## dependencies\n- Far\n\
         --- a/CONCEPT.md\n# A\n## purpose\nOf a.\n## dependencies\n- Near\n\
         --- a/jobs/SYNCS.md\n# syncs: Jobs\n## purpose\nOf jobs.\n\
         --- a/etl/PIPELINE.md\n# pipeline: Etl\n## data boundary\n- Reads rows\n\
         --- b/CONCEPT.md\n# B\n## interactions\n- Talks\n--- b/PIPELINE.md\n# P\n## data boundary\n- Owns rows",
    );
    let told = |path| project.hook(&before_edit(path)).context().to_string();
    assert_has!(told("a/jobs/x.ts"), "a/jobs/SYNCS.md and a/CONCEPT.md.", "> Of jobs.", "> - Near");
    assert_has!(
        told("a/etl/x.ts"),
        "> - Reads rows",
        "a/CONCEPT.md (concept: A) [SHADOWED]",
        "> - Near"
    );
    assert_has!(told("b/x.ts"), "> - Talks", "> - Owns rows");
    assert!(!told("a/jobs/x.ts").contains("Far") && !told("b/x.ts").contains("SHADOWED"));
    assert_has!(project.hook(&after_edit("a/etl/x.ts", None)).context(), "> - Near");
    assert_has!(
        project.hook(&start("startup")).context(),
        "a/etl/PIPELINE.md shadows a/CONCEPT.md"
    );
}

#[test]
fn a_nested_project_has_only_its_own_specs() {
    let project = Project::example();
    project.add("--- src/payments/sub/.git\ngitdir: x\n--- src/payments/sub/m/CONCEPT.md\n# Inner\n## dependencies\n- X");
    assert!(project.hook(&before_edit("src/payments/sub/a.ts")).is_silent());
    assert_has!(
        project.hook(&before_edit("src/payments/sub/m/a.ts")).context(),
        "boundaries from m/CONCEPT.md"
    );
    assert_has!(project.hook(&start("startup")).context(), "6 specs");
}

#[test]
fn without_a_marker_the_hosts_folder_is_the_root() {
    let project = Project::example();
    std::fs::remove_file(project.root.join("wyx.toml")).unwrap();
    let mut command = project.command(&["hook"]);
    command
        .current_dir(project.root.join("src/payments"))
        .env("CLAUDE_PROJECT_DIR", &project.root)
        .env("WYX_NO_DAEMON", "1");
    let reply = Reply::of(finish(&mut command, before_edit("a.ts").to_string().as_bytes()));
    assert_eq!(reply, project.hook(&before_edit("src/payments/a.ts")));
}

#[test]
fn only_what_the_edit_added_is_reported() {
    let project = Project::example();
    let added = |old: Option<&str>, new: &str| {
        project.write(REFUND, new);
        let reply = project.hook(&after_edit(REFUND, old));
        let lines =
            reply.context().lines().filter_map(|line| line.strip_prefix("src/payments/refund.ts:"));
        lines.map(|line| line.split(' ').next().unwrap().to_string()).collect::<Vec<_>>().join(",")
    };
    let (types, other) =
        (REACH_IN.replace("import", "import type"), REACH_IN.replace("findOrder", "saveOrder"));
    assert_eq!(added(None, REACH_IN), "1");
    assert_eq!(added(Some(REACH_IN), &format!("// moved\n\n{REACH_IN}")), "");
    assert_eq!(added(Some(REACH_IN), &format!("{other}{REACH_IN}")), "1");
    assert_eq!(added(Some(REACH_IN), &format!("{REACH_IN}{other}")), "2");
    assert_eq!(added(Some(""), &types), "");
    assert_eq!(added(Some(&types), REACH_IN), "1");
    assert_eq!(added(Some(""), &format!("{REACH_IN}function half( {{")), "1");
}

#[test]
fn long_lists_are_bounded_and_boundaries_are_not() {
    let project = Project::example();
    project.write(REFUND, REACH_IN.repeat(500));
    let reply = project.hook(&after_edit(REFUND, None));
    assert_has!(reply.context(), "added 500 boundary findings", "And 490 more: `wyx-client check`");
    assert!(reply.context().len() < 10_000);

    let lines: String = (0..2000).map(|index| format!("- System{index}: x\n")).collect();
    project.write("src/payments/CONCEPT.md", format!("## dependencies\n{lines}"));
    assert_eq!(project.hook(&before_edit(REFUND)).context().matches("> - System").count(), 2000);

    for index in 0..300 {
        let folder = format!("{}{index}", "long-name-".repeat(20));
        project.add(&format!(
            "--- {folder}/CONCEPT.md\n--- {folder}/p/PIPELINE.md\n--- {folder}/SYNCS.md"
        ));
        project.add(&format!("--- u{folder}/a.rb\n--- u{folder}/b.c\n--- u{folder}/c.kt"));
    }
    let reply = project.hook(&start("startup"));
    assert_has!(reply.context(), "906 specs", "more (`wyx-client audit`)");
    assert!(reply.context().chars().count() < 4000);
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn uncovered_modules_largest_first() {
    let project = Project::example();
    project.sh("rm ARCHITECTURE.md");
    project.write(".gitignore", "generated/\n");
    let modules = [
        ("", 9),
        ("small/", 1),
        ("three/", 3),
        ("vendor/", 4),
        ("build/", 5),
        ("src/orders/below/", 9),
    ];
    let skipped = [
        "generated/",
        "node_modules/x/",
        ".hidden/",
        "a/utils/deep/",
        "tests/",
        "web/components/ui/",
        "venv/lib/",
    ];
    project.write("venv/pyvenv.cfg", "");
    for (folder, files) in modules.into_iter().chain(skipped.map(|folder| (folder, 9))) {
        (0..files).for_each(|index| project.write(&format!("{folder}f{index}.php"), ""));
    }
    assert_has!(
        project.hook(&start("startup")).context(),
        "(2): build (5 files), three (3 files).",
        "/wyx:audit"
    );
}

#[test]
fn a_project_without_specs_gets_one_pointer() {
    let project = Project::new("--- src/a.ts\n--- src/concept.md\n--- src/CONCEPT-old.md");
    assert_has!(project.send(&start("startup")).context(), "`wyx-client init`", "/wyx:audit");
    assert_eq!(
        project.send(&json!({"hook_event_name": "SessionStart"})),
        project.send_directly(&start("startup"))
    );
    for payload in [
        start("resume"),
        start("compact"),
        start("clear"),
        before_edit("src/a.ts"),
        after_edit("src/a.ts", None),
    ] {
        assert!(project.send(&payload).is_silent());
    }
    assert_eq!(project.status()["running"], false);
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn a_bad_spec_costs_only_itself() {
    let project = Project::example();
    project.write("src/inventory/CONCEPT.md", "x".repeat((1 << 20) + 1));
    project.sh("printf '## dependencies\n- secret' > ../outside.md; mkdir src/leak; ln -s ../../../outside.md src/leak/CONCEPT.md");
    let problems = [
        "src/inventory/CONCEPT.md is larger than the limit of 1 MiB",
        "src/leak/CONCEPT.md is a link to a file outside",
    ];
    assert_has!(project.hook(&start("startup")).context(), problems[0], problems[1]);
    assert_has!(project.run(&["status"]).stdout, problems[0], problems[1]);
    assert!(project.hook(&before_edit("src/leak/a.ts")).is_silent());
    assert_has!(project.hook(&before_edit(REFUND)).context(), "Stripe");
}

#[test]
fn settings() {
    let project = Project::example().with_daemon();
    project.write("wyx.toml", "enabled = false");
    project.write(REFUND, REACH_IN);
    for payload in [start("startup"), before_edit(REFUND), after_edit(REFUND, None)] {
        assert!(project.hook(&payload).is_silent());
    }
    for glob in ["src/payments", "src/payments/**", "./src/payments/", "**/refund.ts"] {
        project.write("wyx.toml", format!("exclude = [{glob:?}]"));
        assert!(
            project.hook(&before_edit(REFUND)).is_silent()
                && project.hook(&after_edit(REFUND, None)).is_silent(),
            "{glob}"
        );
        assert_eq!(project.findings(), [""; 0]);
    }
    for mistake in [
        "guard = \"block\"",
        "exclued = []",
        "enabled = \"no\"",
        "exclude = [\"[a\"]",
        "guard = deny",
        "[guard",
    ] {
        project.write("wyx.toml", format!("# first\n\n{mistake}\n"));
        assert_eq!(
            project.hook(&start("startup")).context().matches("wyx.toml:3: ").count(),
            1,
            "{mistake}"
        );
        assert_has!(project.hook(&before_edit(REFUND)).context(), "Stripe");
        let run = project.run(&["check"]);
        assert_eq!(run.code, 2);
        assert_has!(run.stderr, "wyx.toml:3: ");
    }
}

#[test]
fn a_file_without_an_owner_is_told_of_a_reach_in() {
    let project = Project::example();
    project.add(
        "--- tsconfig.json\n{\"compilerOptions\": {\"paths\": {\"@/*\": [\"./src/*\"]}}}\n\
         --- src/orders/rows.py\n--- go.mod\nmodule shop\n--- src/orders/rows/a.go\npackage rows\n\
         --- src/orders/Rows.java\npackage orders;\npublic class Rows {}\n--- .gitignore\nignored.ts\n\
         --- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'\n--- src/orders/mod.rs\npub fn f() {}",
    );
    for (path, text, is_told) in [
        ("web/a.ts", "import '@/orders/repository';", true),
        ("web/a.py", "from src.orders import rows", true),
        ("web/a.go", "package web\nimport _ \"shop/src/orders/rows\"", true),
        ("src/web/A.java", "package web;\nimport orders.Rows;\nclass A {}", true),
        ("src/lib.rs", "mod orders;\nuse crate::orders::f;", true),
        ("web/b.ts", "import '@/orders/service';", false),
        ("web/ignored.ts", "import '@/orders/repository';", false),
    ] {
        project.write(path, text);
        assert_eq!(
            project.hook(&after_edit(path, None)).context().contains("internal to Orders"),
            is_told,
            "{path}"
        );
    }
}

#[test]
fn a_file_without_an_owner_is_told_only_what_its_new_imports_add() {
    let project = Project::example();
    let import = "import { findOrder } from './orders/repository';";
    let types = import.replace("import", "import type");
    for (old, new, is_added) in [
        (String::new(), import.into(), true),
        (import.into(), format!("// moved\n{import}\nlet a;"), false),
        (import.into(), format!("{import}\nimport 'react';"), false),
        (import.into(), format!("{import}\n{import}"), true),
        (format!("{import} {import}"), format!("{import}\n{import}"), true),
        (format!("{import}\n{import}"), format!("{import} {import}"), false),
        (types.clone(), import.into(), true),
        (import.into(), types, false),
    ] {
        project.write("src/main.ts", &new);
        let reply = project.hook(&after_edit("src/main.ts", Some(&old)));
        assert_eq!(reply.context().contains("reach-in"), is_added, "{old:?} to {new:?}");
    }
}
