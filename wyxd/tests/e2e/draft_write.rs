//! `draft --write` and `draft --all`.

use crate::assert_has;
use crate::support::{Project, brief};

const SHOP: &str = "--- shop/__init__.py
--- shop/orders/api.py\nfrom shop.log.write import line\ndef total(): line()
--- shop/orders/store.py
--- shop/pay/charge.py\nfrom shop.orders.api import total\ntotal()
--- shop/pay/card.py
--- shop/log/write.py\ndef line(): pass
--- shop/log/sink.py";

fn succeed(project: &Project, arguments: &[&str]) -> String {
    let run = project.run(arguments);
    assert_eq!((run.code, &*run.stderr), (0, ""), "{}", run.stdout);
    run.stdout
}

fn findings(project: &Project) -> Vec<String> {
    brief(&project.run(&["check", "--format", "json"]).json())
}

fn contents(project: &Project) -> String {
    project.sh("find . -type f -exec cksum {} + | sort")
}

#[test]
fn all_modules_get_a_spec_and_a_second_run_changes_nothing() {
    let project = Project::new(SHOP);
    assert_has!(
        succeed(&project, &["draft", "--all"]),
        "Wrote 3 specs: shop/log/CONCEPT.md, shop/orders/CONCEPT.md and shop/pay/CONCEPT.md.",
        "14% of the code is under no spec or rule (1 of 7 source files)."
    );
    assert_eq!(findings(&project), [""; 0]);
    let before = contents(&project);
    assert_has!(succeed(&project, &["draft", "--all"]), "Found no module without a spec.");
    assert_eq!(contents(&project), before);

    project.write("shop/log/sink.py", "import shop.pay.card\nimport shop.orders.api");
    assert_has!(
        findings(&project).join("\n"),
        "sink.py:1 reach-in critical shop/pay/card.py",
        "sink.py:2 undeclared-dependency high"
    );
}

#[test]
fn what_is_saved_is_what_is_printed() {
    let project = Project::new(SHOP);
    let printed = succeed(&project, &["draft", "shop/orders"]);
    succeed(&project, &["draft", "--write", "shop/orders", "shop/orders/"]);
    assert_eq!(project.read("shop/orders/CONCEPT.md"), printed);
    assert_has!(succeed(&project, &["draft", "--all", "shop/pay"]), "Wrote shop/pay/CONCEPT.md.");
}

#[test]
fn a_spec_that_is_there_is_kept_unless_it_is_empty() {
    let project = Project::new(SHOP);
    project.write("shop/orders/CONCEPT.md", "Mine.");
    project.write("shop/pay/CONCEPT.md", "\n");
    assert_has!(
        succeed(&project, &["draft", "--write", "shop/orders", "shop/pay"]),
        "Kept shop/orders/CONCEPT.md",
        "Wrote shop/pay/CONCEPT.md."
    );
    assert_eq!(project.read("shop/orders/CONCEPT.md"), "Mine.");
    assert_has!(project.read("shop/pay/CONCEPT.md"), "# concept: Pay");
}

/// In each, `^` marks where the line for Orders belongs.
#[test]
fn the_line_goes_where_it_is_read_as_a_permission() {
    let cases = [
        ("## dependencies\n- Stripe: cards\n^\n## owns\n- cards\n", "- Orders: uses total\n"),
        ("## Depends on\n\n* Stripe\n  for cards\n^\nAsk first.\n", "* Orders: uses total\n"),
        ("## dependencies\n- Stripe\n^\nMust not depend on:\n- Mail\n", "- Orders: uses total\n"),
        ("## dependencies\n^Must not depend on:\n- Mail\n", "- Orders: uses total\n\n"),
        ("## dependencies\n| Name | Why |\n|--|--|\n| Stripe | x |\n^", "\n- Orders: uses total\n"),
        ("## dependencies\nNone so far.\n^", "\n- Orders: uses total\n"),
        ("## dependencies\n^## owns\n- cards\n", "- Orders: uses total\n"),
        ("Dependencies\n------------\n- Stripe^", "\n- Orders: uses total\n"),
        ("---\na: b\n---\n<!-- x\ny -->\n## dependencies\n- Stripe\n^", "- Orders: uses total\n"),
    ];
    let project = Project::new(SHOP);
    for (spec, line) in cases {
        project.write("shop/pay/CONCEPT.md", spec.replace('^', ""));
        assert_has!(
            succeed(&project, &["draft", "--write", "shop/orders"]),
            "Added Orders to the dependencies in shop/pay/CONCEPT.md."
        );
        assert_eq!(project.read("shop/pay/CONCEPT.md"), spec.replace('^', line));
        assert_eq!(project.run(&["check", "--fail-on", "medium"]).code, 0, "{spec}");
        project.sh("rm shop/orders/CONCEPT.md");
    }
}

#[test]
fn an_amended_spec_keeps_its_encoding_and_line_ends() {
    let encodings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.chars().map(|c| c as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let spec = |list: &str| format!("# Pay\n## dependencies\n{list}\n\n## purpose\nCafé.  \n");
    let project = Project::new(SHOP);
    for encode in encodings {
        project.write("shop/pay/CONCEPT.md", encode(&spec("None")));
        succeed(&project, &["draft", "--write", "shop/orders"]);
        let saved = std::fs::read(project.root.join("shop/pay/CONCEPT.md")).unwrap();
        assert_eq!(saved, encode(&spec("- Orders: uses total")));
        project.sh("rm shop/orders/CONCEPT.md");
    }
}

#[test]
fn a_spec_that_needs_no_line_gets_none() {
    let project = Project::new(SHOP);
    for spec in ["## purpose\nPay.", "## dependencies\n- Orders: totals"] {
        project.write("shop/pay/CONCEPT.md", spec);
        succeed(&project, &["draft", "--write", "shop/orders"]);
        assert_eq!(project.read("shop/pay/CONCEPT.md"), spec);
        project.sh("rm shop/orders/CONCEPT.md");
    }
}

#[test]
fn a_ban_is_never_lifted() {
    let (project, spec) = (Project::new(SHOP), "## dependencies\n- Orders: never import it");
    project.write("shop/pay/CONCEPT.md", spec);
    assert_has!(succeed(&project, &["draft", "--all"]), "shop/pay/CONCEPT.md bans Orders");
    assert_eq!(project.read("shop/pay/CONCEPT.md"), spec);
}

#[test]
fn a_name_that_a_new_concept_takes_over_is_declared_again() {
    let project = Project::new(SHOP);
    project.add(
        "--- far/orders/CONCEPT.md\n## dependencies\nNone\n--- far/orders/old.py
--- shop/pay/CONCEPT.md\n## dependencies\n- Orders: the old ones
--- shop/pay/card.py\nimport far.orders.old",
    );
    succeed(&project, &["draft", "--all"]);
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn check_passes_with_imported_tests_and_actions_that_specs_name() {
    let project = Project::new(SHOP);
    project.add(
        "--- shop/pay/card.py\nimport shop.pay.tests.fake
--- shop/pay/tests/fake.py\nimport shop.log.sink
--- shop/mail/CONCEPT.md\n## interactions\n- Calls Orders.inherited().\n--- shop/mail/send.py",
    );
    succeed(&project, &["draft", "--all"]);
    assert_has!(findings(&project).concat(), "unmatched-action low");
    succeed(&project, &["check", "--fail-on", "medium"]);
}

#[test]
fn to_take_a_whole_file_without_an_owner_declares_nothing_behind_it() {
    let project = Project::new(SHOP);
    project.add("--- shop/glue.py\nfrom shop.log.write import line\n--- shop/pay/card.py\nfrom shop import glue\nprint(glue)");
    succeed(&project, &["draft", "--all"]);
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn a_failure_leaves_every_file_as_it_was() {
    let project = Project::new(SHOP);
    project.write("shop/pay/CONCEPT.md", "## dependencies\nNone");
    // The amendment and the first draft are written before this one is tried.
    project.write("shop/orders/CONCEPT.md/in-the-way", "");
    let before = contents(&project);
    let run = project.run(&["draft", "--write", "shop/log", "shop/orders"]);
    assert_eq!((run.code, &*run.stdout), (2, ""));
    assert_has!(run.stderr, "cannot write shop/orders/CONCEPT.md, so nothing was changed");
    assert_eq!(contents(&project), before);

    let refusals: [(&[&str], &str); 4] = [
        (&["draft", "--write", "shop/log", "missing"], "cannot find missing"),
        (&["draft", "shop/log", "shop/pay"], "--write saves several"),
        (&["draft", "--write"], "required"),
        (&["draft", "--all", ".."], "outside the project"),
    ];
    for (arguments, message) in refusals {
        let run = project.run(arguments);
        assert_eq!((run.code, contents(&project)), (2, before.clone()));
        assert_has!(run.stderr, message);
    }
}

#[test]
fn a_spec_that_would_be_ignored_is_not_written() {
    let project = Project::new(SHOP);
    project.write(".gitignore", "shop/log/*.md");
    assert_has!(succeed(&project, &["draft", "--all"]), "Skipped shop/log/CONCEPT.md", "Wrote 2");
    assert_eq!(findings(&project), [""; 0]);
}
