//! Writes that no hook saw coming, and code that could drop out of sight.

use serde_json::json;

use crate::agent::Agent;
use crate::assert_has;
use crate::support::*;

const TOLD: &str = "src/payments/refund.ts:1 imports findOrder";

fn write_bad() -> String {
    format!("echo '{}' > {REFUND}", REACH_IN.trim())
}

#[test]
fn a_write_in_a_worktree_that_the_same_command_made_is_told() {
    for ending in ["true", "git add -A; git commit -qm bad"] {
        let project = Project::example();
        project.write("src/payments/old.ts", REACH_IN);
        project.commit();
        let agent = Agent::on(&project);
        let script =
            format!("git worktree add -q .worktrees/n; cd .worktrees/n; {}; {ending}", write_bad());
        let told = agent.shell(&script);
        assert_has!(told.context(), ".worktrees/n/", "1 boundary finding", TOLD);
        assert_has!(agent.stop().notice(), "1 boundary finding", TOLD);
        assert!(!is_told(&agent.shell("git worktree add -q .worktrees/m; cd .worktrees/m")));
    }
}

#[test]
fn without_the_old_text_an_edit_is_compared_with_the_last_commit() {
    let project = Project::example();
    project.write(REFUND, "import { help } from '../orders/helper';");
    project.write("src/payments/old.ts", REACH_IN);
    project.commit();
    let written =
        |path: &str| project.hook(&tool("PostToolUse", "Write", json!({"file_path": path})));
    project.write("src/orders/helper.ts", "export function help() {}");
    assert_has!(
        written("src/orders/helper.ts").context(),
        "1 boundary finding",
        "refund.ts:1 imports help"
    );
    project.sh("echo 'export const more = 1;' >> src/orders/repository.ts");
    assert!(!is_told(&written("src/orders/repository.ts")));
    project.replace(ORDERS, "- `service.ts`", "- `repository.ts`");
    assert_has!(written(ORDERS).context(), "src/orders/service.ts, which is internal");
}

#[test]
fn without_reflogs_a_checkout_is_told_from_a_commit() {
    let project = committed_shop();
    project.sh(&format!(
        "git config core.logAllRefUpdates false; rm -r .git/logs
        git switch -qc bad; {}; git add -A; git commit -qm bad; git switch -q main",
        write_bad()
    ));
    let agent = Agent::on(&project);
    assert!(!is_told(&agent.shell("git switch -q bad")));
    assert!(!is_told(&agent.shell("git switch -q main")));
    let told = agent.shell(&format!(
        "git switch -q bad; cp {REFUND} src/payments/own.ts; git add -A; git commit -qm own"
    ));
    assert_has!(told.context(), "1 boundary finding", "own.ts:1");
    assert_has!(agent.stop().notice(), "1 boundary finding", "own.ts:1");
}

#[test]
fn a_folder_with_a_spec_is_no_virtual_environment() {
    let project = committed_shop();
    let agent = Agent::on(&project);
    let told = agent.shell(&format!("{}; touch src/payments/pyvenv.cfg", write_bad()));
    assert_has!(told.context(), TOLD);
    assert_eq!(told.notice(), "");
    assert_has!(project.findings().concat(), "refund.ts:1 reach-in");

    project.sh(&format!("mv {PAYMENTS} spec"));
    assert!(!project.findings().concat().contains("refund.ts"));
    assert_has!(project.run(&["check"]).stdout, "src/payments:1: the folder is left out");
    project.sh(&format!("mv spec {PAYMENTS}"));
    assert_has!(project.findings().concat(), "refund.ts:1 reach-in");
}

#[test]
fn a_marker_that_takes_code_out_of_a_concept_is_named() {
    let project = Project::example();
    project.write("src/payments/more/a.ts", "export {};");
    project.commit();
    let told = Agent::on(&project).shell("touch src/payments/more/pyvenv.cfg");
    assert_has!(told.notice(), "more/pyvenv.cfg now makes src/payments/more a virtual environment");
    assert_eq!(project.check()["unjudged"][0]["file"], "src/payments/more");
}

#[test]
fn hooks_see_an_import_into_another_project() {
    let project = Project::example();
    project.sh("mkdir shop; mv src ARCHITECTURE.md shop; cp wyx.toml shop");
    let import =
        |name: &str| format!("import {{ {name} }} from '../../shop/src/orders/repository';\n");
    project.add("--- admin/wyx.toml\n--- admin/reports/CONCEPT.md\n## dependencies\n- Orders");
    project.write("admin/reports/old.ts", import("findOrder"));
    project.commit();
    let agent = Agent::on(&project);
    assert!(!is_told(&agent.write("admin/reports/old.ts", &(import("findOrder") + "1;")).1));

    let finding = "admin/reports/new.ts:1 imports saveOrder from shop/src/orders/repository.ts";
    assert_has!(agent.write("admin/reports/new.ts", &import("saveOrder")).1.context(), finding);
    let mut created = after_edit("admin/reports/new.ts", Some(""));
    created["cwd"] = project.root.to_str().into();
    assert_has!(project.send_directly(&created).context(), finding);
    assert_has!(agent.stop().notice(), "1 boundary finding", finding);
    let told = agent.shell("mkdir -p tools/x; mv admin/reports/new.ts tools/x");
    assert_has!(told.context(), "tools/x/new.ts:1 imports saveOrder");
    assert!(!agent.stop().notice().contains(finding));
}

#[test]
fn hooks_see_such_an_import_through_a_listed_dependency() {
    let project = Project::example();
    project.sh("mkdir shop; mv src ARCHITECTURE.md shop; cp wyx.toml shop");
    project.add(concat!(
        "--- package.json\n{\"workspaces\": [\"admin\", \"shop\"]}\n",
        "--- shop/package.json\n{\"name\": \"shop\"}\n",
        "--- admin/package.json\n{\"dependencies\": {\"shop\": \"1\", \"zod\": \"3\"}}\n",
        "--- admin/wyx.toml\n--- admin/reports/CONCEPT.md\n## dependencies\n- Orders",
    ));
    project.commit();
    let agent = Agent::on(&project);
    assert!(!is_told(&agent.write("admin/reports/a.ts", "import { z } from 'zod';").1));
    let import = "import { saveOrder } from 'shop/src/orders/repository';";
    let finding = "admin/reports/b.ts:1 imports saveOrder from shop/src/orders/repository.ts";
    assert_has!(agent.write("admin/reports/b.ts", import).1.context(), finding);
}

#[test]
fn a_new_call_on_an_old_breach_in_java_is_new() {
    let project = Project::new(
        "--- shop/pay/CONCEPT.md\n## public files\nNone
--- shop/pay/Vault.java\npackage shop.pay; public class Vault {}",
    );
    let (path, cart) = ("shop/cart/Cart.java", |body: &str| {
        format!(
            "package shop.cart;\nimport shop.pay.Vault;\nclass Cart {{ Vault vault; void f() {{ {body} }} }}"
        )
    });
    project.write(path, cart("vault.read(); vault.count();"));
    project.commit();
    let agent = Agent::on(&project);
    let (_, after) = agent.write(path, &cart("vault.read(); vault.read();"));
    assert!(!is_told(&after) && after.notice().is_empty(), "{after:?}");
    let (_, after) = agent.write(path, &cart("vault.read(); this.vault.wipe(); new Vault();"));
    let finding = "Cart.java:2 imports Vault.new and Vault.wipe from shop/pay/Vault.java";
    assert_has!(after.context(), finding);
    assert_has!(agent.stop().notice(), finding);
    assert_has!(project.run(&["check", "--since", "HEAD"]).stdout, "Vault.new and Vault.wipe");
    assert_eq!(project.check()["findings"][0]["names"], json!(["Vault"]));

    project.write(path, cart("Vault.get().open();"));
    project.commit();
    project.write(path, cart("Vault.get().open(); Vault.get(1).wipe();"));
    assert_has!(project.run(&["check", "--since", "HEAD"]).stdout, "imports Vault.get().wipe from");
}

#[test]
fn a_new_call_on_an_old_breach_in_kotlin_is_new() {
    let project = Project::new(
        "--- shop/pay/CONCEPT.md\n## public files\nNone
--- shop/pay/Vault.kt\npackage shop.pay\nclass Vault",
    );
    let (path, cart) = ("shop/cart/Cart.kt", |body: &str| {
        format!(
            "package shop.cart\nimport shop.pay.Vault\nclass Cart(val vault: Vault?) {{ fun f() {{ {body} }} }}"
        )
    });
    project.write(path, cart("vault?.read()"));
    project.commit();
    let agent = Agent::on(&project);
    let (_, after) = agent
        .write(path, &cart("vault!!.read(); vault?.let { }; names.map { vault -> vault.length }"));
    assert!(!is_told(&after), "{after:?}");
    let (_, after) = agent.write(path, &cart("vault?.read(); val own = Vault(); own.wipe()"));
    assert_has!(after.context(), "imports Vault.new and Vault.wipe from shop/pay/Vault.kt");
    assert_has!(project.run(&["check", "--since", "HEAD"]).stdout, "Vault.new and Vault.wipe");
    project.write(path, cart("vault?.read(); Vault().open(); run(Vault::close)"));
    let report = project.run(&["check", "--since", "HEAD"]).stdout;
    assert_has!(report, "Vault.close, Vault.new and Vault.open");
}

#[test]
fn a_common_doubt_hides_no_rare_one_and_marko_is_named() {
    let project = Project::example();
    let icons: String = (0..30).map(|index| format!("import '~icons/ri/{index}';\n")).collect();
    project.write(REFUND, icons + "import '@pay/fee';");
    project.write("src/payments/help.marko", REACH_IN);
    assert_has!(
        project.run(&["check"]).stdout,
        "refund.ts:31: `@pay/fee`",
        "(and 29 more like it)",
        "1 Marko file (in Payments)"
    );
}

#[test]
fn what_is_low_in_old_code_is_told_when_it_is_new() {
    let wiring = "package shop;\nimport com.google.inject.Provides;\nimport shop.b.Vault;";
    for (path, text, told) in [
        ("shop/b/x.ts", "import '../a/x';", "cycle (medium)"),
        ("shop/Setup.java", wiring, "reach-in (critical)"),
        ("shop/a/y.py", "print(line.fee_rule)", "foreign-data (critical)"),
        ("shop/report.py", "run('select 1 from a join fee_rule')", "foreign-data (critical)"),
        ("shop/a/y.py", "Column(ForeignKey('fee_rule.id'))", "foreign-data (critical)"),
        ("shop/admin.py", "db.fee_rule.count()", "foreign-data (critical)"),
        (
            "shop/Main.java",
            "import x.FeeRule;\nclass Main { FeeRule it; }",
            "foreign-data (critical)",
        ),
        ("shop/a/migrations/one.py", "import stripe", "forbidden-import (high)"),
    ] {
        let project = Project::new(
            "--- shop/a/CONCEPT.md\n## dependencies\n- B: prices\n--- shop/a/x.ts\nimport '../b/x';
--- shop/b/CONCEPT.md\n## dependencies\n- A: stock\n## public files\n- x.ts\n## owns\n- `fee_rule`\n- `FeeRule`\n- `pkg:stripe`
--- shop/b/x.ts\n--- shop/b/Vault.java\npackage shop.b;",
        );
        project.commit();
        let agent = Agent::on(&project);
        assert_has!(agent.write(path, text).1.context(), told);
        assert_has!(agent.stop().notice(), "1 boundary finding");
        assert_eq!(project.run(&["check", "--fail-on", "medium"]).code, 0);
        assert_eq!(project.run(&["check", "--fail-on", "medium", "--since", "HEAD"]).code, 1);
        let (_, undone) = agent.write(path, "");
        assert!(undone.notice().is_empty() && agent.stop().is_silent(), "{undone:?}");
    }
}

#[test]
fn a_file_that_lists_the_parts_of_a_concept_is_one_group() {
    let project = Project::example();
    (0..8).for_each(|index| project.write(&format!("src/orders/kind{index}.ts"), ""));
    project.write(
        REFUND,
        String::from_iter((0..8).map(|it| format!("import '../orders/kind{it}';\n"))),
    );
    assert_has!(project.run(&["check"]).stdout, "The same cure holds for 7 more:");
}
