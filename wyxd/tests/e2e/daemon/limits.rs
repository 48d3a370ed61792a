//! Input that is too large, too deep or no file at all is refused quickly, and input just below a
//! limit costs no more than its size.

use serde_json::json;

use super::harness::{SHOP, start, timed};
use crate::assert_has;
use crate::support::{Project, Reply, Run, after_edit, before_edit, finish};

const MIB: usize = 1 << 20;

/// Runs with 1 GiB of address space and a minute of CPU time. Linear work needs a few seconds at most.
fn capped(project: &Project, command: &str, input: &str) -> Run {
    let script = format!("ulimit -v 1048576 2>/dev/null; ulimit -t 60; exec wyx-client {command}");
    finish(project.program("sh").env("WYX_NO_DAEMON", "1").args(["-c", &script]), input.as_bytes())
}

/// `start`, then `item` with each `@` counting up, then blank lines up to exactly `bytes`.
fn filled(start: &str, item: &str, bytes: usize) -> String {
    let mut text = start.to_string();
    for number in 0.. {
        let next = item.replace('@', &number.to_string());
        if text.len() + next.len() > bytes {
            break;
        }
        text += &next;
    }
    let padding = "\n".repeat(bytes - text.len());
    text + &padding
}

/// The exit code of `check`, the end of its summary, and a passage of what else it prints.
type Outcome = (i32, &'static str, &'static str);

fn expect_checked(cases: &[(&str, &str, &str, Outcome)], bytes: usize, prepare: impl Fn(&Project)) {
    for (path, start, item, (code, summary, passage)) in cases {
        let project = Project::new(SHOP);
        project.add("--- pay/fee.ts\n--- pay/fee.go\npackage pay\n--- go.mod\nmodule shop");
        prepare(&project);
        project.write(path, filled(start, item, bytes));
        let case = format!("{path}: {start:?} {item:?}");
        let run = timed(&case, || capped(&project, "check", ""));
        let counts = run.stdout.lines().rev().find_map(|line| line.split_once("concepts: "));
        let counts = counts.map(|(_, counts)| counts);
        assert_eq!((run.code, counts), (*code, Some(*summary)), "{case}: {}", run.stderr);
        let output = run.stderr + &run.stdout;
        assert!(output.contains(passage), "{case}: no {passage:?} in {output:.2000}");
    }
}

#[test]
fn a_spec_at_the_limit_is_read_or_refused() {
    let concept = "pay/CONCEPT.md";
    let breach = "cart/cart.py:1 imports pay/fee.py";
    let refused = (2, "no findings, 1 unjudged.", "a list longer than the limit of 1000 entries");
    let read = (1, "2 findings (1 high, 1 low).", breach);
    let read_with_action = (1, "3 findings (1 high, 2 low).", breach);
    let cases = [
        (concept, "## actions\n", "### act@\n", refused),
        (concept, "## dependencies\n", "- Thing@\n", read),
        (concept, "## dependencies\n- ", "Cart@, ", read),
        (concept, "## owns\n", "- `db.table@`\n", refused),
        (concept, "## public files\n", "- `**/*a@*`\n", refused),
        (concept, "## known coupling\n", "- Cart: `file@.py`\n", refused),
        (concept, "## interactions\n", "- Cart.act@()\n", read),
        (concept, "## dependencies\n", "- ", read),
        (concept, "## dependencies\n", "> ", read),
        (concept, "## actions\n", "*a[`<(", read_with_action),
        (concept, "", "## purpose@\n", read),
        (concept, "", "## dependencies\nCart\n", read),
        (concept, "", "<!--", read),
        (concept, "## owns\n- ", "word@", read),
        (concept, "## actions\n### ", "word@", read_with_action),
        ("pay/PIPELINE.md", "## data boundary\n", "Cart word@ ", read),
        (
            "SYNCS.md",
            "## coordination graph\n",
            "Cart.a@ -> Pay.b@\n",
            (1, "1 finding (1 high).", breach),
        ),
        // These syncs declare both concepts for the files below them.
        (
            "SYNCS.md",
            "",
            "## sync: S@\ntrigger: Cart.a@()\nflow:\n1. Pay.b@()\n",
            (0, "no findings.", "against 2 concepts"),
        ),
    ];
    expect_checked(&cases, MIB, |project| project.write("cart/cart.py", "from pay import fee"));
}

#[test]
fn a_source_file_at_the_limit_is_read() {
    let too_many = "more than the limit of 50000 imports";
    let breaches = (1, "50001 findings (50000 high, 1 low), 1 unjudged.", too_many);
    let unresolved = (0, "1 finding (1 low), 50001 unjudged.", too_many);
    let data = "uses `db.fees`";
    let cases = [
        ("cart/a.ts", "", "import {a@} from '../pay/fee';\n", breaches),
        ("cart/a.ts", "", "import './missing@';", unresolved),
        ("cart/a.ts", "", "db.fees;", (1, "2 findings (1 critical, 1 low).", data)),
        ("cart/a.py", "", "from pay.fee import a@\n", breaches),
        (
            "cart/a.py",
            "import pay.fee\n",
            "pay.fee.a@(db.fees)\n",
            (1, "172217 findings (172215 critical, 1 high, 1 low).", data),
        ),
        ("cart/a.go", "package cart\n", "import a@ \"shop/pay\"\n", breaches),
        ("cart/a.rs", "", "use crate::pay::a@;\n", unresolved),
        (
            "cart/A.java",
            "package cart;\n",
            "import pay.A@;\n",
            (0, "1 finding (1 low), 1 unjudged.", too_many),
        ),
    ];
    let owned = filled("## owns\n- `db.fees`\n", "- `db.table@`\n", 15_000);
    expect_checked(&cases, 4 * MIB, |project| project.write("pay/CONCEPT.md", &owned));
}

#[test]
fn long_lists_are_refused_with_the_limit() {
    let project = Project::new(SHOP);
    project.write("cart/a.py", "import os\n".repeat(50_001));
    for (actions, code) in [(1_000, 0), (1_001, 2)] {
        let list: String = (0..actions).map(|number| format!("### act{number}\n")).collect();
        project.write("pay/CONCEPT.md", format!("## actions\n{list}"));
        let run = capped(&project, "check", "");
        assert_eq!(run.code, code, "{}", run.stderr);
        assert_has!(run.stdout, "a.py:50001: the file has more than the limit of 50000 imports");
    }
}

#[test]
fn endless_usings_are_unjudged() {
    let project = Project::new(SHOP);
    project.write("cart/A.cs", filled("", "global using A@;\n", MIB / 4));
    let run = capped(&project, "check", "");
    assert_has!(run.stdout, "A.cs:501: the file has more than the limit of 500 usings");
    assert_has!(run.stdout, "its project has more than 500 global usings");
}

#[test]
fn deep_nesting_and_long_chains_overflow_no_stack() {
    let project = Project::new(SHOP);
    let repeats = ["(", "[", "{", "!", "a => ", "a.", "a + ", "a<", "lambda: ", "if (a) ", "`${"];
    for (number, repeated) in repeats.into_iter().enumerate() {
        for extension in ["ts", "py", "rs", "go", "java"] {
            let text = format!("import a\nx = {}a", repeated.repeat(100_000));
            project.write(&format!("cart/a{number}.{extension}"), text);
        }
    }
    let run = timed("55 files nested 100,000 deep", || capped(&project, "check", ""));
    assert_has!(run.stdout, "nested deeper than the limit of 1000");
    project.start_daemon();
    wait_for_check(&project);
}

/// A daemon that is too slow for the command's timeout still has to finish.
fn wait_for_check(project: &Project) {
    let daemon = project.daemon();
    project.run(&["check"]);
    crate::support::wait_until("the daemon has checked", || project.count("checks") > 0);
    assert_eq!(project.daemon(), daemon);
}

#[test]
fn files_past_a_limit_cost_only_themselves() {
    let project = Project::new(SHOP);
    for path in ["pay/CONCEPT.md", "cart/big.py", "cart/.gitignore", "cart/pyproject.toml"] {
        std::fs::File::create(project.root.join(path)).unwrap().set_len(64 << 30).unwrap();
    }
    let run = timed("four files of 64 GiB", || capped(&project, "check", ""));
    assert_has!(
        run.stdout + &run.stderr,
        "limit of 1 MiB",
        "big.py:1: the file is larger than the limit of 4 MiB"
    );
    assert_has!(project.hook(&start()).context(), "pay/CONCEPT.md is larger than the limit");
    assert_has!(project.problems(), "pay/CONCEPT.md is larger than the limit");
    assert_has!(project.hook(&before_edit("cart/big.py")).context(), "Hold what");
}

#[test]
fn a_payload_past_the_limit_is_dropped_and_one_below_is_answered() {
    let project = Project::new(SHOP);
    let send = |what: &str, content: String| {
        let payload = before_edit("cart/cart.py").to_string().replace(r#""""#, &content);
        Reply::of(timed(what, || capped(&project, "hook", &payload)))
    };
    assert!(send("65 MiB payload", format!("\"{}\"", "x".repeat(65 * MIB))).is_silent());
    assert_has!(send("16 MiB payload", format!("\"{}\"", "x".repeat(16 * MIB))).context(), "Hold");
    assert_has!(send("nested payload", "[".repeat(MIB) + &"]".repeat(MIB)).context(), "Hold");
}

#[test]
fn a_daemon_serves_under_a_cap_on_memory() {
    let project = Project::new(SHOP);
    project.write("cart/cart.py", "from pay import fee");
    project.sh("ulimit -v 524288 2>/dev/null || true; echo {} | RAYON_NUM_THREADS=64 wyx-client hook SessionStart");
    project.wait_for_daemon();
    project.expect_served("Under a cap");
    wait_for_check(&project);
    assert_eq!(project.status()["problems"], json!([]));
}

#[test]
fn a_fifo_or_a_device_in_a_files_place_hangs_nothing() {
    let names = "pay/CONCEPT.md cart/SYNCS.md cart/b.py cart/b.ts cart/b.go cart/b.rs cart/B.java \
        .gitignore cart/.gitignore wyx.toml tsconfig.json package.json go.mod Cargo.toml pyproject.toml pom.xml";
    for make in ["mkfifo", "ln -s /dev/zero"] {
        let project = Project::new(SHOP);
        project.add("--- cart/a.ts\nimport './b'; import 'c'\n--- cart/a.go\npackage a\nimport \"c\"\n--- cart/a.rs\nmod b; use c::d;");
        project.sh(&format!("for name in {names}; do rm -f $name; {make} $name; done"));
        assert_has!(
            project.hook(&start()).context(),
            "wyx.toml is not a regular file",
            "Not in force"
        );
        for file in ["cart/a.ts", "cart/a.go", "cart/a.rs"] {
            assert_has!(project.hook(&after_edit(file, None)).context(), "None");
        }
        project.hook(&after_edit("cart/b.py", None));
        project.sh("rm wyx.toml; touch wyx.toml");
        assert_has!(project.check()["errors"].to_string(), "pay/CONCEPT.md");
    }
}
