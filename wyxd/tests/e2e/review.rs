//! `check --format markdown`.

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::assert_has;
use crate::support::{PAYMENTS, Project, REACH_IN, REFUND};

fn review(project: &Project) -> String {
    project.run(&["check", "--since", "main", "--format", "markdown"]).stdout
}

fn headings(markdown: &str) -> Vec<&str> {
    markdown.lines().filter_map(|line| line.strip_prefix("### ")).collect()
}

fn with_old_breach() -> Project {
    let project = Project::example();
    project.write(REFUND, REACH_IN);
    project.commit();
    project
}

#[test]
fn it_tells_what_is_new_loosened_and_fixed() {
    let project = with_old_breach();
    assert_eq!(headings(&review(&project)), [""; 0]);
    project.sh("rm src/payments/refund.ts");
    for name in ["a", "b", "c"] {
        project.write(&format!("src/inventory/{name}.ts"), REACH_IN);
    }
    assert!(!review(&project).contains("### Fixed"));
    project.write(REFUND, "export {};");
    project.replace(PAYMENTS, "## dependencies\n", "## dependencies\n- Inventory: stock\n");
    let run = project.run(&["check", "--since", "main", "--format", "markdown"]);
    assert_eq!(run.code, 1);
    assert_has!(
        run.stdout,
        "- **critical** `reach-in`: `src/inventory/a.ts:1` imports findOrder from `src/orders/repository.ts`, which is internal to Orders",
        "The same cure holds for 2 more:\n  - `src/inventory/b.ts:1` findOrder\n",
        "### New dependencies between modules (1)\n\n- `Inventory` → `Orders`\n  - `src/inventory/a.ts:1` imports `src/orders/repository.ts`\n",
        "### Loosened (1)\n\n- `src/payments/CONCEPT.md:",
        "now declares Inventory",
        "### Fixed (1)\n\n- `reach-in`: `src/payments/refund.ts:1` imports findOrder"
    );
    let only_payments =
        project.run(&["check", "src/payments", "--since", "main", "--format", "markdown"]);
    assert!(!only_payments.stdout.contains("src/inventory/a.ts"), "{}", only_payments.stdout);
}

#[test]
fn without_a_base_it_has_all_findings() {
    let run = with_old_breach().run(&["check", "--format", "markdown"]);
    assert_eq!((run.code, headings(&run.stdout)), (1, vec!["Findings (1)"]));
}

#[test]
fn to_move_excuse_or_break_a_file_fixes_nothing_and_adds_no_dependency() {
    for script in [
        "mv src/payments/refund.ts src/payments/undo.ts",
        "mv src lib; perl -pi -e s,src/,lib/, wyx.toml",
        "mv src/payments/refund.ts src/payments/refund.test.ts",
        "perl -pi -e 's/import/import type/' src/payments/refund.ts",
        "perl -pi -e 's/findOrder/saveOrder/' src/payments/refund.ts",
        "perl -pi -e 's,\\.\\./orders,~/orders,' src/payments/refund.ts",
        "wyx-client baseline",
        "perl -pi -e 's/- `service.ts`/- `service.ts`\\n- `repository.ts`/' src/orders/CONCEPT.md",
        "printf 'import {{{' >src/payments/refund.ts",
        "rm src/reports/PIPELINE.md",
    ] {
        let project = with_old_breach();
        project.sh(script);
        let review = review(&project);
        assert!(
            !review.contains("### Fixed") && !review.contains("### New dep"),
            "{script}: {review}"
        );
    }
}

#[test]
fn a_finding_in_the_baseline_can_be_fixed() {
    let project = with_old_breach();
    project
        .sh("wyx-client baseline; git add -A; git commit -qm baseline; rm src/payments/refund.ts");
    assert_has!(review(&project), "### Fixed (1)");
}

#[test]
fn modules_need_no_spec_and_may_be_renamed_or_nested_projects() {
    let project = Project::new("--- app/wyx.toml\n");
    for (module, file) in itertools::iproduct!(["cart", "users", "mail"], 0..3) {
        project.write(&format!("app/src/{module}/{module}{file}.ts"), "export const x = 1;\n");
    }
    project.write("app/src/cart/cart0.ts", "import '../users/users0';\n");
    project.commit();
    project.sh("cd app/src; mv cart basket; echo \"import '../mail/mail1';\" >>users/users0.ts");
    let review = review(&project);
    assert_eq!(headings(&review), ["New dependencies between modules (1)"]);
    assert_has!(
        review,
        "- `app/src/users` → `app/src/mail`\n  - `app/src/users/users0.ts:2` imports `app/src/mail/mail1.ts`"
    );
}

#[test]
fn a_dependency_between_two_projects_is_new_too() {
    let project = Project::new(concat!(
        "--- a/wyx.toml\n--- a/CONCEPT.md\n# concept: A\n--- a/a.ts\n",
        "--- b/wyx.toml\n--- b/CONCEPT.md\n# concept: B\n--- b/b.ts\n",
    ));
    project.commit();
    project.write("a/a.ts", "import '../b/b';\n");
    assert_has!(review(&project), "- `A` → `B`\n  - `a/a.ts:1` imports `b/b.ts`");
    project.sh("git commit -qam import");
    assert_eq!(headings(&review(&project)), [""; 0]);
}

#[test]
fn names_and_reasons_stay_text() {
    let project = Project::new(concat!(
        "--- a/CONCEPT.md\n# concept: A @team #1 www.a.b\n## dependencies\nNone\n",
        "--- b/CONCEPT.md\n# concept: B\n--- b/b.ts\nexport const b = 1;\n",
        "--- wyx.toml\n[[rule]]\nfrom = \"a\"\ndeny = \"b\"\n",
        "why = \"\"\"\n# Big\n<img src=x> [link](http://a.b) **bold** ``` @all\n1. one\n---\n\"\"\"\n",
    ));
    project.commit();
    project.write("a/<i>`![x](y)`_z_.ts", "import { b } from '../b/b';\n");
    let (review, mut code) = (review(&project), String::new());
    for event in Parser::new_ext(&review, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Code(text) => code += &text,
            Event::Text(text) => assert!(
                !text.contains(['@', '#', '<', '/', '*']) && !text.contains("www."),
                "{text}"
            ),
            Event::Start(
                Tag::Heading { .. } | Tag::Paragraph | Tag::List(None) | Tag::Item | Tag::Strong,
            )
            | Event::End(_)
            | Event::HardBreak => {}
            other => panic!("{other:?} in {review}"),
        }
    }
    assert_has!(code, "a/<i>`![x](y)`_z_.ts:1", "@team", "**bold**", "[link](http://a.b");
}

#[test]
fn it_fits_into_a_comment_and_counts_what_it_leaves_out() {
    let project = Project::new("--- wyx.toml\n[[rule]]\nindependent = \"src/*\"\n");
    project.commit();
    for module in 0..400 {
        project.write(
            &format!("src/module{module}/a.ts"),
            format!("import '../module{}/a';\n", (module + 1) % 400),
        );
        project.write(&format!("src/module{module}/CONCEPT.md"), "");
    }
    let review = review(&project);
    assert!(review.len() < 65_536);
    assert_has!(review, "### New dependencies between modules (400)", "- And ");
}

#[test]
fn a_path_with_a_space_is_one_span() {
    let project = Project::example();
    project.sh("mv src/orders 'src/my orders'; mv src/syncs 'src/my syncs'");
    project.sh("perl -pi -e 's,\\.\\./orders,../my orders,' src/*/*.ts");
    project.replace("wyx.toml", "exclude = []", "exclude = [\"old code\"]");
    project.add("--- old code/a.ts\n--- an app/wyx.toml\n[[rule]]\nfrom = \"a\"\ndeny = \"b c\"\n");
    project.add("--- an app/a/a.ts\n--- an app/b c/d.ts\n");
    let reach_in = REACH_IN.replace("orders", "my orders");
    project.write("src/payments/gone file.ts", reach_in.replace("findOrder", "allOrders"));
    project.commit();
    project.sh("rm 'src/payments/gone file.ts'");
    project.write("src/inventory/new file.ts", "import '../my orders/service';\n");
    project.write("an app/a/a.ts", "import '../b c/d';\n");
    assert_has!(
        review(&project),
        "`src/inventory/new file.ts:1` imports `src/my orders/service.ts`,",
        "Code in `src/my syncs/` (`src/my syncs/SYNCS.md`)",
        "`src/payments/gone file.ts:1` imports allOrders from `src/my orders/repository.ts`,",
        "`an app/a/a.ts:1` imports `an app/b c/d.ts`,",
        "(`old code`)"
    );
}

#[test]
fn a_check_that_cannot_run_says_why_in_the_summary() {
    let project = with_old_breach();
    let failure = |more: &[&str]| {
        let run = project.run(&[&["check", "--format", "markdown"], more].concat());
        assert!(run.code == 2 && run.stderr.starts_with("error: "), "{run:?}");
        assert!(
            run.stdout.starts_with("## wyx check\n\n**The check could not run:** `"),
            "{run:?}"
        );
        run.stdout
    };
    assert_has!(failure(&["--since", "nowhere"]), "nowhere");
    project.write("wyx.toml", "\ngaurd = \"ask\"\n");
    assert_has!(failure(&[]), "wyx.toml:2", "gaurd");
}
