//! `wyx.baseline`.

use crate::agent::Agent;
use crate::assert_has;
use crate::support::{Project, after_edit, brief};

const OLD: &str = r#"
--- wyx.toml
[[rule]]
independent = "src/*"
--- src/users/api.ts
export const find = 1, wipe = 2;
--- src/cart/a b.ts
import { find } from "../users/api";
--- src/pay/a.ts
export const pay = 1;
"#;

const FILE: &str = "src/cart/a b.ts";
const FIND: &str = "import { find } from \"../users/api\";\n";
const BASELINE: &str =
    "# wyx baseline, version 1\nforbidden-import: \"src/cart/a b.ts\" -> src/users/api.ts find\n";

fn recorded() -> Project {
    let project = Project::new(OLD);
    assert_eq!(project.run(&["check"]).code, 1);
    assert_has!(project.run(&["baseline"]).stdout, "Recorded 1 entry in wyx.baseline");
    assert_eq!(project.read("wyx.baseline"), BASELINE);
    project
}

#[test]
fn recorded_findings_fail_nothing_and_are_shown_on_request() {
    let project = recorded();
    let run = project.both(&["check"], b"");
    assert_has!(run.stdout, "no findings, 1 in the baseline.");
    assert_eq!((run.code, &project.check()["baselined"]), (0, &1.into()));
    let all = project.run(&["check", "--all", "--format", "json", "--fail-on", "low"]);
    assert_eq!((all.code, &all.json()["findings"][0]["baselined"]), (0, &true.into()));
    assert_has!(project.run(&["check", "--all"]).stdout, "baseline[forbidden-import]");
    assert_has!(project.run(&["check", "--all", "--format", "github"]).stdout, "::notice ");
    assert_has!(project.run(&["status"]).stdout, "1 accepted finding");
    assert_eq!(project.run(&["check", "src/pay", "--format", "json"]).json()["baselined"], 0);
    assert!(project.hook(&after_edit(FILE, None)).is_silent());
}

#[test]
fn moving_code_adds_nothing_but_a_copy_or_a_further_name_does() {
    let changes = [
        ("sed -i '1i //' src/cart/*", None),
        ("mv src/cart/a* src/cart/c.ts", None),
        ("cat src/cart/a* > src/cart/c.ts; : > 'src/cart/a b.ts'", None),
        ("mv src/cart src/basket", None),
        ("mv src/users/api.ts src/users/all.ts; sed -i s/api/all/ src/cart/*", None),
        (
            "mv src/cart src/basket; mv src/users src/people; sed -i s/users/people/ src/basket/*",
            None,
        ),
        ("cp src/cart/a* src/cart/c.ts", Some("src/cart/c.ts:1")),
        ("sed -i p src/cart/*", Some("src/cart/a b.ts:2")),
        ("sed -i 's/find/find, wipe/' src/cart/*", Some("imports wipe from")),
        ("cat src/cart/a* >> src/pay/a.ts; : > 'src/cart/a b.ts'", Some("src/pay/a.ts:2")),
        (
            "echo 'export const find = 1' > src/pay/a.ts; sed -i s,users/api,pay/a, src/cart/*",
            Some("src/pay/a.ts"),
        ),
    ];
    for (script, expected) in changes {
        let project = recorded();
        let (reply, run) = (Agent::on(&project).shell(script), project.both(&["check"], b""));
        assert_eq!(run.code, i32::from(expected.is_some()), "{script}: {run:?}");
        match expected {
            Some(expected) => {
                [reply.context(), &run.stdout].iter().for_each(|it| assert_has!(it, expected))
            }
            None => assert!(
                reply.context().is_empty() && project.findings().is_empty(),
                "{script}: {reply:?}"
            ),
        }
    }
}

#[test]
fn a_move_in_two_edits_leaves_nothing_open() {
    let project = recorded();
    let agent = Agent::on(&project);
    assert_has!(agent.write("src/cart/c.ts", FIND).1.context(), "forbidden-import");
    let reply = agent.write(FILE, "").1;
    assert_eq!((reply.context(), reply.notice()), ("", ""));
    assert!(agent.stop().is_silent());
    assert_has!(project.run(&["baseline", "--prune"]).stdout, "Removed 0 entries");
}

#[test]
fn a_mended_import_leaves_a_stale_entry_that_prune_removes() {
    let project = recorded();
    project.write("wyx.baseline", format!("{BASELINE}# Ours.\n"));
    let reply = Agent::on(&project).write(FILE, "").1;
    assert_has!(
        reply.context(),
        "1 exception is now unused",
        "baseline --prune",
        "Keep your change"
    );
    assert_has!(project.findings().concat(), "wyx.baseline:2 stale-exception medium");
    project.write("src/pay/b.ts", FIND.replace("find", "wipe"));
    assert_has!(
        project.run(&["baseline", "--prune"]).stdout,
        "Removed 1 entry from wyx.baseline, and kept 0."
    );
    assert_eq!(project.read("wyx.baseline"), "# wyx baseline, version 1\n# Ours.\n");
    assert_eq!(project.run(&["check"]).code, 1);
}

#[test]
fn prune_keeps_what_cannot_be_judged_today() {
    let project = recorded();
    project.write(FILE, "import { find } from \"~/users/api\";\n");
    project.run(&["baseline", "--prune"]);
    project.write(FILE, "");
    project.write("tsconfig.json", "{");
    for arguments in [&["baseline", "--prune"][..], &["baseline"]] {
        assert_eq!(project.run(arguments).code, 2);
    }
    assert_eq!(project.read("wyx.baseline"), BASELINE);
}

#[test]
fn a_new_entry_is_loosening() {
    let project = recorded();
    project.commit();
    let agent = Agent::on(&project);
    agent.write("src/pay/b.ts", FIND);
    let entry = "now excuses `forbidden-import: src/pay/b.ts -> src/users/api.ts find`";
    assert_has!(agent.shell("wyx-client baseline").notice(), entry);
    let since = brief(&project.run(&["check", "--since", "HEAD", "--format", "json"]).json());
    assert_eq!(since, [format!("wyx.baseline:3 loosened medium {entry}")]);
    project.replace("wyx.toml", "[[", "guard = 'ask'\n[[");
    let more = project.read("wyx.baseline") + "cycle: a -> b\n";
    assert_eq!(agent.propose("wyx.baseline", &more).decision(), "ask");
}

#[test]
fn a_broken_baseline_is_an_error_and_is_not_pruned() {
    let broken = [
        (
            format!("{BASELINE}<<<<<<< HEAD\n=======\n>>>>>>> other\n"),
            "wyx.baseline:3: the file has a merge conflict",
        ),
        (
            format!("{BASELINE}forbidden-import: src/pay/b.ts\n"),
            "wyx.baseline:3: the file has a line that",
        ),
        (format!("{BASELINE}forbidden-import: \"src/pay/b.ts -> x\n"), "wyx.baseline:3: "),
        (BASELINE.replace("version 1", "version 2"), "has version 2"),
        (BASELINE.replace("# wyx", "wyx"), "does not start with"),
        (format!("{BASELINE}{}", "cycle: a -> b\n".repeat(200_000)), "limit of 200000"),
    ];
    let project = recorded();
    project.write("src/pay/b.ts", FIND);
    for (text, expected) in broken {
        project.write("wyx.baseline", &text);
        let check = project.both(&["check"], b"");
        assert_has!(check.stdout, "src/pay/b.ts:1");
        for run in [check, project.run(&["baseline", "--prune"])] {
            assert_eq!(run.code, 2, "{expected}");
            assert_has!(run.stderr, expected);
        }
        assert_has!(project.status()["problems"], "wyx.baseline");
        assert_eq!(project.read("wyx.baseline"), text);
    }
    project.write("wyx.baseline", BASELINE.replace("version 1", "version 2"));
    assert_eq!(project.run(&["baseline"]).code, 2);
    project.write("wyx.baseline", format!("{BASELINE}=======\n"));
    assert_eq!([["baseline"], ["check"]].map(|it| project.run(&it).code), [0, 0]);
}

#[test]
fn a_baseline_reads_the_same_however_it_was_saved() {
    let project = recorded();
    let crlf = BASELINE.replace('\n', " \r\n\r\n");
    let utf16 = Vec::from_iter(format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes));
    project.write(".gitignore", "*.baseline");
    for bytes in [format!("\u{feff}{crlf}").into_bytes(), utf16, BASELINE.trim_end().into()] {
        project.write("wyx.baseline", bytes);
        assert_eq!((project.findings(), &project.check()["baselined"]), (vec![], &1.into()));
    }
}

#[test]
fn every_kind_of_finding_can_be_recorded_but_a_dead_rule() {
    let project = Project::example();
    project.add(
        "--- wyx.toml\n[[rule]]\nacyclic = 'src/**'\n[[rule]]\nfrom = 'src/reports'\ndeny = ['src/db', 'gone']\nindirect = true
--- src/db/back.ts\nimport { findOrder } from '../orders/repository';\nimport './loop';\ndb.payments;
--- src/db/loop.ts\nimport './back';
--- src/db/types.ts\nimport type { findOrder } from '../orders/repository';",
    );
    assert_has!(project.run(&["baseline"]).stdout, "Not recorded, and to be mended: wyx.toml:5");
    assert_has!(
        project.read("wyx.baseline"),
        "\ncycle: ",
        "\nreach-in: ",
        "\nforeign-data: ",
        " (indirect)\n",
        " (low)\n"
    );
    assert_eq!(project.findings(), ["wyx.toml:5 dead-rule medium gone"]);
    project.replace("src/db/types.ts", "import type", "import");
    assert_has!(project.findings().concat(), "src/db/types.ts:1 reach-in critical");
}

#[test]
fn each_nested_project_gets_its_own() {
    let project = Project::new(&OLD.replace("--- ", "--- inner/"));
    project.run(&["baseline"]);
    assert_eq!(project.read("inner/wyx.baseline"), BASELINE);
    assert!(!project.root.join("wyx.baseline").exists());
    assert_eq!(brief(&project.run(&["check", "--all", "--format", "json"]).json()).len(), 1);
    assert_eq!(project.run(&["check"]).code, 0);
}

#[test]
fn a_ring_keeps_its_entries_while_a_file_in_it_does_not_parse() {
    let project = Project::new(
        "--- wyx.toml\n[[rule]]\nacyclic = 'src/**'\n--- src/a.ts\nimport './b'\n--- src/b.ts\nimport './c'\n--- src/c.ts\nimport './a'",
    );
    project.run(&["baseline"]);
    let recorded = project.read("wyx.baseline");
    for (file, text) in [("src/b.ts", "import {((("), ("wyx.toml", "[[rule]]\nacyclic = 'scr/**'")]
    {
        project.write(file, text);
        for command in [&["baseline", "--prune"][..], &["baseline"]] {
            project.run(command);
            assert_eq!(project.read("wyx.baseline"), recorded, "{command:?} after {file}");
        }
    }
}

#[test]
fn under_a_rule_on_all_files_a_mended_import_buys_no_new_one() {
    let project = Project::new(
        "--- wyx.toml\n[[rule]]\ndeny = 'pkg:psycopg'\n--- a/x.py\nimport psycopg\n--- b/y.py",
    );
    project.run(&["baseline"]);
    project.commit();
    project.sh("mv a/x.py b/z.py");
    assert_eq!(project.findings(), [""; 0]);
    project.sh("touch a/x.py");
    assert_has!(project.findings().concat(), "b/z.py:1 forbidden-import");
    project.sh("rm a/x.py; mv b/z.py b/x.py; wyx-client baseline");
    assert_eq!(
        brief(&project.run(&["check", "--since", "HEAD", "--format", "json"]).json()),
        [""; 0]
    );
}

const TWO_RULES: &str = r#"
--- wyx.toml
[[rule]]
from = "src/features/*"
deny = ["src/db", "pkg:pg"]
severity = "medium"
[[rule]]
from = "src/client"
deny = ["src/db", "pkg:pg"]
[[rule]]
from = "src/features/a/old"
deny = "src/db"
--- src/db/q.ts
export const q = 1;
--- src/client/c/x.ts
--- src/features/a/y.ts
--- src/features/b/index.ts
import { q } from "../../db/q";
import "pg";
--- src/features/a/old/x.ts
import "../../../db/q";
"#;

#[test]
fn an_entry_follows_its_code_only_under_its_own_rule() {
    let changes = [
        ("mv src/features/b src/features/c", vec![]),
        ("mv src/features/a/old src/features/a/older; sed -i s/old/older/ wyx.toml", vec![]),
        ("mv src/features src/parts; sed -i s/features/parts/ wyx.toml", vec![]),
        (
            "mv src/features/b/index.ts src/client/c",
            vec!["src/client/c/index.ts:1", "src/client/c/index.ts:2"],
        ),
        // The import broke two rules, and each of its copies breaks one of them.
        (
            "cd src/features/a; : >old/x.ts; echo 'import \"../../db/q\"' | tee y.ts z.ts",
            vec!["src/features/a/z.ts:1"],
        ),
    ];
    for (script, expected) in changes {
        let project = Project::new(TWO_RULES);
        project.run(&["baseline"]);
        project.commit();
        let reply = Agent::on(&project).shell(script);
        let findings = project.findings();
        let places = findings.iter().filter_map(|it| it.split_once(" forbidden-import "));
        assert_eq!(Vec::from_iter(places.map(|it| it.0)), expected, "{script}");
        expected.iter().for_each(|place| assert_has!(reply.context(), *place));
        let since = project.run(&["check", "--since", "HEAD", "--fail-on", "medium"]);
        assert_eq!(since.code, i32::from(!expected.is_empty()), "{script}: {since:?}");
        project.run(&["baseline"]);
        let since = project.run(&["check", "--since", "HEAD"]).stdout;
        assert_eq!(since.contains("now excuses"), !expected.is_empty(), "{script}: {since}");
    }
}

#[test]
fn since_lets_no_new_file_inherit_an_entry_that_was_stale_at_the_base() {
    let project = recorded();
    project.commit();
    project.sh("mv src/cart/a* src/pay");
    assert_eq!(project.run(&["check", "--since", "HEAD"]).code, 0);
    project.sh("rm 'src/pay/a b.ts'");
    project.commit();
    project.write("src/pay/a b.ts", FIND);
    let run = project.both(&["check", "--since", "HEAD"], b"");
    assert_eq!(run.code, 1);
    assert_has!(run.stdout, "src/pay/a b.ts:1 imports find");
}
