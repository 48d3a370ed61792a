use serde_json::json;

use super::client::Editor;
use crate::assert_has;
use crate::support::{
    ORDERS, PAYMENTS, Project, REACH_IN, REFUND, after_edit, is_told, wait_until,
};

const NONE: [&str; 0] = [];
const SERVICE: &str = "src/payments/service.ts";

#[test]
fn a_finding_comes_and_goes_with_unsaved_text() {
    let project = Project::example();
    let mut editor = Editor::start(&project);
    editor.set(REFUND, REACH_IN);
    let [finding] = &editor.diagnostics(REFUND)[..] else { panic!() };
    assert_eq!(editor.findings(REFUND), ["reach-in 0:0-0:49"]);
    assert_eq!((&finding["source"], &finding["severity"]), (&json!("wyx"), &json!(1)));
    let message = finding["message"].as_str().unwrap();
    assert!(
        message.starts_with(
            "Imports findOrder from src/orders/repository.ts, which is internal to Orders.\n"
        ),
        "{message}"
    );
    assert_eq!(finding["relatedInformation"][0]["location"]["uri"], editor.uri(ORDERS));

    editor.replace(REFUND, "repository", "service");
    assert_eq!(editor.findings(REFUND), NONE);
    editor.set(REFUND, REACH_IN);
    editor.close(REFUND);
    assert_eq!(editor.findings(REFUND), NONE);
}

#[test]
fn ranges_count_utf16_units_whatever_ends_the_lines() {
    let project = Project::example();
    let mut editor = Editor::start(&project);
    for end in ["\n", "\r\n", "\r"] {
        let import = "import { findOrder /* 🛒 */ } from '../orders/repository';";
        editor.set(REFUND, &format!("// 😀{end}{end}/* é😀😀 */ {import} // 😀{end}"));
        assert_eq!(editor.findings(REFUND), ["reach-in 2:12-2:70"], "{end:?}");
    }
    editor.set(REFUND, &format!("\u{feff}{REACH_IN}"));
    assert_eq!(editor.findings(REFUND), ["reach-in 0:1-0:50"]);
    editor.set(PAYMENTS, "# concept: Payments\r\n\r\n## dependencies\r\n- Inventory: 📦\r\n");
    assert_eq!(editor.findings(PAYMENTS), ["unused-dependency 3:0-3:15"]);
}

#[test]
fn an_unsaved_spec_or_rule_reaches_the_other_open_files() {
    let project = Project::example();
    let mut editor = Editor::start(&project);
    [SERVICE, PAYMENTS, "wyx.toml"].into_iter().for_each(|path| editor.open(path));
    assert_eq!(editor.findings(SERVICE), NONE);
    editor.replace(PAYMENTS, "- Orders: totals, through getOrderTotal()\n", "");
    assert_eq!(editor.rules(SERVICE), ["undeclared-dependency"]);
    editor.close(PAYMENTS);
    assert_eq!(editor.findings(SERVICE), NONE);

    editor.set("wyx.toml", "[[rule]]\nfrom = 'src/payments'\ndeny = 'src/order'\n");
    assert_eq!(editor.findings("wyx.toml"), ["dead-rule 2:0-2:18"]);
    editor.replace("wyx.toml", "order", "orders");
    assert_eq!(editor.findings("wyx.toml"), NONE);
    assert_eq!(editor.rules(SERVICE), ["forbidden-import"]);
    editor.replace("wyx.toml", "deny", "dney");
    assert_eq!(editor.findings("wyx.toml"), ["- 2:0-2:19"]);
    assert_has!(editor.diagnostics("wyx.toml")[0]["message"], "dney");
}

#[test]
fn unsaved_code_reaches_the_spec_and_a_chain() {
    let project = Project::example();
    project
        .write("wyx.toml", "[[rule]]\nfrom = 'src/payments'\ndeny = 'pkg:pg'\nindirect = true\n");
    let (mut editor, orders) = (Editor::start(&project), "src/orders/service.ts");
    [SERVICE, ORDERS, orders].into_iter().for_each(|path| editor.open(path));
    assert_eq!((editor.findings(SERVICE), editor.findings(ORDERS)), Default::default());
    editor.replace(orders, "import", "import pg from 'pg';\nimport");
    assert_eq!(editor.rules(SERVICE), ["forbidden-import"]);
    editor.replace(orders, "function placeOrder", "function place");
    assert_eq!(editor.rules(ORDERS), ["unmatched-action"]);
    // A call in a body is enough, since the method may be inherited.
    editor.replace(orders, "return", "this.placeOrder(); return");
    assert_eq!(editor.findings(ORDERS), NONE);
}

#[test]
fn unsaved_text_reaches_no_hook_and_no_check() {
    let project = Project::example().with_daemon();
    let mut editor = Editor::start(&project);
    editor.set(SERVICE, REACH_IN);
    assert_eq!(editor.rules(SERVICE), ["reach-in"]);
    assert_eq!(project.findings(), NONE);

    editor.open(ORDERS);
    editor.replace(ORDERS, "`service.ts`", "`*.ts`");
    assert_eq!(editor.findings(SERVICE), NONE);
    project.write(REFUND, REACH_IN);
    assert!(is_told(&project.hook(&after_edit(REFUND, None))));
    assert_eq!(project.findings().len(), 1);
}

#[test]
fn a_change_on_the_disk_is_noticed_unasked() {
    let project = Project::example();
    let mut editor = Editor::start(&project);
    editor.set(REFUND, &format!("{REACH_IN}import {{ fee }} from '../fees/table';\n"));
    editor.wait_for_findings(REFUND, 1);
    project.replace(ORDERS, "`service.ts`", "`*.ts`");
    editor.wait_for_findings(REFUND, 0);
    project.add(
        "--- src/fees/table.ts\nexport const fee = 1;\n--- src/fees/CONCEPT.md\n# concept: Fees",
    );
    editor.wait_for_findings(REFUND, 1);
    std::fs::remove_dir_all(project.root.join("src/fees")).unwrap();
    editor.wait_for_findings(REFUND, 0);
}

#[test]
fn the_baseline_excuses_what_it_records_and_no_more() {
    let project = Project::example();
    project.write(REFUND, REACH_IN);
    assert_eq!(project.run(&["baseline"]).code, 0);
    let mut editor = Editor::start(&project);
    [REFUND, "wyx.baseline"].into_iter().for_each(|path| editor.open(path));
    assert_eq!((editor.findings(REFUND), editor.findings("wyx.baseline")), Default::default());
    editor.replace(REFUND, "findOrder", "findOrder, saveOrder");
    assert_has!(editor.diagnostics(REFUND)[0]["message"], "Imports saveOrder from");
    editor.set(REFUND, "");
    assert_eq!(editor.rules("wyx.baseline"), ["stale-exception"]);
}

#[test]
fn a_nested_project_has_its_own_rules_and_the_boundaries_around_it() {
    let project = Project::example();
    project.add("--- tools/wyx.toml\n[[rule]]\nfrom = 'cli'\ndeny = 'pkg:pg'\n--- tools/cli/main.ts\nexport {};");
    let text = "import pg from 'pg';\nimport { findOrder } from '../../src/orders/repository';\n";
    for (folder, path) in [("", "tools/cli/main.ts"), ("tools", "cli/main.ts")] {
        let mut editor = Editor::in_folder(&project, &project.root.join(folder));
        editor.set(path, text);
        assert_eq!(editor.rules(path), ["forbidden-import", "reach-in"]);
        assert_has!(editor.diagnostics(path)[0]["message"], "tools/wyx.toml:1");
        assert_has!(editor.ask_at("hover", path, "findOrder"), "concept: Orders");
    }
}

#[test]
fn files_that_check_leaves_out_have_no_findings() {
    let (project, other) = (Project::example(), Project::example());
    project.write(".gitignore", "built.ts\n");
    let mut editor = Editor::start(&project);
    let elsewhere = other.root.join(REFUND);
    for path in
        ["src/payments/built.ts", "src/payments/refund.test.ts", elsewhere.to_str().unwrap()]
    {
        editor.set(path, REACH_IN);
        assert_eq!(editor.findings(path), NONE, "{path}");
    }
    let added = json!([{"uri": editor.uri(other.root.to_str().unwrap()), "name": "other"}]);
    editor.tell(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": added, "removed": []}}),
    );
    assert_eq!(editor.rules(elsewhere.to_str().unwrap()), ["reach-in"]);
}

#[test]
fn a_project_is_watched_from_its_first_spec_on() {
    let project = Project::new("--- src/orders/repository.ts\nexport function findOrder() {}");
    std::fs::remove_file(project.root.join("wyx.toml")).unwrap();
    let mut editor = Editor::start(&project);
    editor.set(REFUND, REACH_IN);
    assert_eq!(editor.findings(REFUND), NONE);
    assert_eq!(project.sh("find .. -name cookies"), "");

    let spec = "## public files\n- `service.ts`\n";
    editor.set(ORDERS, spec);
    assert_eq!(editor.rules(REFUND), ["reach-in"]);

    let mut other = Editor::start(&project);
    other.set(REFUND, REACH_IN);
    assert_eq!(other.findings(REFUND), NONE);
    project.write(ORDERS, spec);
    wait_until("a save finds the spec", || {
        other.note_save();
        other.rules(REFUND) == ["reach-in"]
    });
}

#[test]
fn a_findings_code_links_to_the_section_of_its_rule() {
    let project = Project::example();
    let mut editor = Editor::start(&project);
    editor.set(REFUND, REACH_IN);
    let link = editor.diagnostics(REFUND)[0]["codeDescription"]["href"].clone();
    let start = if cfg!(windows) { "file:///" } else { "file://" };
    let file = link.as_str().unwrap().strip_prefix(start).unwrap();
    let file = percent_encoding::percent_decode_str(file).decode_utf8().unwrap();
    assert_eq!(
        std::fs::read_to_string(&*file).unwrap(),
        project.run(&["rules", "reach-in"]).stdout
    );
}
