//! What wyx advises is true, and can be followed as it is written.

use serde_json::json;

use crate::agent::Agent;
use crate::assert_has;
use crate::support::*;

/// The messages of the findings in `file`, which the hook after its edit must give too.
fn advice(project: &Project, file: &str) -> String {
    let report = project.check();
    let findings = report["findings"].as_array().unwrap().iter().filter(|it| it["file"] == file);
    let messages: Vec<&str> = findings.map(|it| it["message"].as_str().unwrap()).collect();
    let told = project.hook(&after_edit(file, Some("")));
    messages.iter().flat_map(|it| it.lines()).for_each(|line| assert_has!(told.context(), line));
    messages.join("\n")
}

/// What the briefing for `file` says that the concept A offers.
fn offer(project: &Project, file: &str) -> String {
    let reply = project.hook(&before_edit(file));
    let line = reply.context().lines().find_map(|line| line.strip_prefix("- A offers "));
    line.unwrap_or_else(|| panic!("{reply:?}")).rsplit_once(" (").unwrap().0.into()
}

fn concepts(actions: &str, public_files: &str, code: &str) -> Project {
    let actions: String = actions.split(' ').map(|name| format!("### {name} []\n")).collect();
    Project::new(&format!(
        "--- a/CONCEPT.md\n# A\n## actions\n{actions}## dependencies\nNone\n## public files\n{public_files}\n\
         --- b/CONCEPT.md\n# B\n## dependencies\n- A\n{code}"
    ))
}

/// Each thing that an offer names: what to import it from, the dotted name, and a method of it.
fn offered(offer: &str) -> Vec<(&str, String, Option<&str>)> {
    let mut things = Vec::new();
    for group in offer.split("; ") {
        let (names, from) = group.rsplit_once(", from ").unwrap();
        let from = from.trim_matches('"');
        let spell = |name: &str| {
            name.split(" (for").next().unwrap().replace("the default export", "default")
        };
        let items = |list| str::split(list, ", ").flat_map(|part| part.split(" and "));
        match names.split_once(" (with the method") {
            Some((class, methods)) => {
                let methods = methods.split_once(' ').unwrap().1.trim_end_matches(')');
                things.extend(items(methods).map(|method| (from, spell(class), Some(method))));
            }
            None => things.extend(items(names).map(|name| (from, spell(name), None))),
        }
    }
    things
}

/// Runs `file`, if `program` is installed.
fn runs(project: &Project, program: &str, arguments: &[&str]) {
    if project.program(program).arg("--version").output().is_ok_and(|it| it.status.success()) {
        let run = finish(project.program(program).args(arguments), b"");
        assert_eq!(run.code, 0, "{run:?}");
    } else {
        eprintln!("{program} is not installed, so the advised import was not run");
    }
}

#[test]
fn python_imports_what_is_offered() {
    let project = concepts(
        "save getFee purge total lost hidden",
        "- `__init__.py`",
        "--- a/__init__.py\nfrom .impl import Store, get_fee, purge as wipe\nfrom . import sums\n\
         --- a/sums.py\ndef total(): pass\n\
         --- a/impl.py\nclass Store:\n    def save(self): pass\ndef get_fee(): pass\ndef purge(): pass\ndef hidden(): pass\n\
         --- b/use.py\nfrom a.impl import Store\n--- b/other.py\nfrom a.impl import purge, hidden",
    );
    let offer = offer(&project, "b/new.py");
    assert_eq!(
        offer,
        "get_fee, wipe (for purge) and sums.total, from \"a\"; Store (with the method save), from \"a\""
    );
    for (from, name, method) in offered(&offer) {
        let (first, method) =
            (name.split('.').next().unwrap(), method.map(|it| format!("().{it}")));
        let script = format!("from {from} import {first}\n{name}{}()", method.unwrap_or_default());
        runs(&project, "python3", &["-Bc", &script]);
    }
    assert_eq!(advice(&project, "b/use.py").lines().nth(1), Some("Import Store from `a`."));
    assert_has!(advice(&project, "b/other.py"), "\nImport wipe (for purge) from `a`.\n");
    let replacement = |file: &str| {
        let report = project.check();
        let mut findings = report["findings"].as_array().unwrap().iter();
        findings.find(|it| it["file"] == file).unwrap()["replacement"].clone()
    };
    assert_eq!([replacement("b/use.py"), replacement("b/other.py")], [json!("a"), json!(null)]);
}

#[test]
fn node_imports_what_is_offered() {
    let store = "class Store { save() {} }\n";
    let cases = [
        ("export default function save() {}", "", "the default export (for save)"),
        (
            &*format!("{store}export default Store;"),
            "",
            "the default export (with the method save)",
        ),
        (&*format!("{store}export const store = new Store();"), "", "store (with the method save)"),
        (&*format!("{store}export {{ Store as Vault }};"), "", "Vault (with the method save)"),
        (
            "export { save as keep } from './impl.mjs';",
            "export function save() {}",
            "keep (for save)",
        ),
        ("export { put as save } from './impl.mjs';", "export function put() {}", "save"),
        ("export * as rows from './impl.mjs';", "export function save() {}", "rows.save"),
        (
            "export * from './impl.mjs';",
            "export class Store { save() {} }",
            "Store (with the method save)",
        ),
        (
            "export { default as Vault } from './impl.mjs';",
            "export default class Store { save() {} }",
            "Vault (with the method save)",
        ),
    ];
    let project = concepts("save", "- `index.mjs`", "");
    for (index, internal, expected) in cases {
        project.add(&format!("--- a/index.mjs\n{index}\n--- a/impl.mjs\n{internal}"));
        let offer = offer(&project, "b/use.mjs");
        assert_eq!(offer, format!("{expected}, from \"../a/index.mjs\""), "{index}");
        call_in_node(&project, &offer);
    }
    let project = concepts(
        "save",
        "- `index.cjs`",
        &format!("--- a/index.cjs\n{store}module.exports = new Store();"),
    );
    call_in_node(&project, &offer(&project, "b/use.mjs"));
}

fn call_in_node(project: &Project, offer: &str) {
    for (from, name, method) in offered(offer) {
        let (first, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
        let call = match method {
            Some(method) => {
                format!("(typeof it{rest} == 'function' ? new it{rest}() : it{rest}).{method}()")
            }
            None => format!("it{rest}()"),
        };
        project.write("b/run.mjs", format!("import {{ {first} as it }} from '{from}';\n{call};\n"));
        runs(project, "node", &["b/run.mjs"]);
    }
}

#[test]
fn typescript_is_offered_no_value_that_is_exported_as_a_type() {
    let project = concepts(
        "save load",
        "- `index.ts`",
        "--- a/index.ts\nexport type { Store } from './impl';\nexport { load, lost } from './impl';\n\
         --- a/impl.ts\nexport class Store { save() { return go(); } }\nexport function load() {}\n\
         --- b/use.ts\nimport { Store, load } from '../a/impl';",
    );
    project.replace("a/CONCEPT.md", "### load", "### lost []\n### load");
    assert_eq!(offer(&project, "b/new.ts"), "load, from \"../a\"");
    assert_has!(advice(&project, "b/use.ts"), "\nImport load from `../a`.\n");
}

#[test]
fn a_method_comes_with_its_type_in_go_java_and_rust() {
    let go = concepts(
        "save",
        "- `*.go`",
        "--- go.mod\nmodule shop\n--- a/save.go\npackage a\nfunc (s *Store) Save() {}\n--- a/types.go\npackage a\ntype Store struct{}",
    );
    assert_eq!(offer(&go, "b/b.go"), "Store (with the method Save), from \"shop/a\"");
    let java = concepts(
        "save",
        "- `Store.java`",
        "--- a/Store.java\npackage a;\npublic class Store { public void save() {} }",
    );
    assert_eq!(offer(&java, "b/B.java"), "Store (with the method save), from \"a.Store\"");
    let rust = concepts(
        "save",
        "- `*.rs`",
        "--- Cargo.toml\n[package]\nname = 'shop'\n[lib]\npath = 'lib.rs'\n--- lib.rs\nmod a;\nmod b;\n--- b/mod.rs\n\
         --- a/mod.rs\nmod inner;\npub use inner::Store;\n--- a/inner.rs\npub struct Store;\nimpl Store { pub fn save(&self) {} }",
    );
    assert_eq!(offer(&rust, "b/mod.rs"), "Store (with the method save), from \"crate::a\"");
}

#[test]
fn an_action_that_is_lost_or_internal_is_not_offered_and_is_a_finding() {
    let project = Project::example();
    project.replace(ORDERS, "### listOrders", "### findOrder []\n### cancel []\n### listOrders");
    let told = project.hook(&before_edit(REFUND));
    assert_has!(
        told.context(),
        "offers placeOrder, getOrderTotal and listOrders, from \"../orders/service\" (src"
    );
    assert_eq!(
        project.findings(),
        [
            "src/orders/CONCEPT.md:16 unmatched-action low findOrder",
            "src/orders/CONCEPT.md:17 unmatched-action low cancel"
        ]
    );
    assert_has!(
        project.check()["findings"][0]["message"],
        "defined only in src/orders/repository.ts"
    );
    project.replace("src/orders/service.ts", "export type", "export { findOrder };\nexport type");
    assert_eq!(project.findings(), ["src/orders/CONCEPT.md:17 unmatched-action low cancel"]);
}

#[test]
fn nothing_leads_into_an_undeclared_concept() {
    let project = Project::example();
    project.write("src/inventory/stock.ts", "export function count() {}");
    project.replace(
        "src/inventory/service.ts",
        "import",
        "export { count } from './stock';\nimport",
    );
    let uses = [
        "import { reserve } from '../inventory/service';",
        "import { count } from '../inventory/stock';",
        "db.reservations.pop();",
    ];
    for code in uses {
        project.write(REFUND, code);
        let advice = advice(&project, REFUND);
        assert!(!advice.contains("../inventory") && !advice.contains("offers"), "{advice}");
        assert_has!(
            advice,
            "ask the user whether to declare it",
            "\n> - Asks Orders.getOrderTotal()"
        );
        // Moving a reach-in or a use of owned data there would cure nothing.
        let place = "Code in src/syncs/ (src/syncs/SYNCS.md) may use both Payments and Inventory.";
        assert_eq!(advice.contains(place), code == uses[0], "{advice}");
        assert!(project.check()["findings"][0]["replacement"].is_null());
    }
    project.sh("rm -r src/syncs");
    project.write(REFUND, uses[0]);
    assert_has!(advice(&project, REFUND), "A file directly in src/ may use both");
}

#[test]
fn no_unrelated_place_is_said_to_use_both() {
    let project = Project::new(
        "--- web/cart/CONCEPT.md\n# Cart\n## dependencies\nNone\n\
         --- web/cart/a.ts\nimport { f } from '../../api/pay/a';\n\
         --- api/pay/CONCEPT.md\n# Pay\n--- api/pay/a.ts\nexport function f() {}\n\
         --- api/mail/CONCEPT.md\n# Mail\n## dependencies\n- Cart\n- Pay\n\
         --- jobs/SYNCS.md\n# syncs: Jobs\n## sync: Digest\ntrigger: Mail.send\n",
    );
    let advice = advice(&project, "web/cart/a.ts");
    assert_has!(advice, "does not name Pay");
    assert!(!advice.contains("may use both"), "{advice}");
}

#[test]
fn a_go_interface_is_offered_last_and_with_the_way_to_a_value() {
    let go = concepts(
        "Save",
        "- `*.go`",
        "--- go.mod\nmodule shop\n--- a/api.go\npackage a\ntype Saver interface { Save() }",
    );
    let offered = |what: &str| format!("{what} (with the method Save), from \"shop/a\"");
    assert_eq!(offer(&go, "b/b.go"), offered("the interface Saver, for a value that is passed in"));
    go.write("a/new.go", "package a\nfunc NewSaver() Saver { return nil }");
    assert_eq!(offer(&go, "b/b.go"), offered("the Saver that NewSaver returns"));
    go.write("a/store.go", "package a\ntype Store struct{}\nfunc (s *Store) Save() {}");
    assert_eq!(offer(&go, "b/b.go"), offered("Store"));
}

#[test]
fn an_action_is_not_offered_from_its_namesake() {
    let project = Project::new(
        "--- a/CONCEPT.md\n# A\n## actions\n### save []\n--- b/CONCEPT.md\n# B\n## dependencies\n- A\n\
         --- a/repo.ts\nexport function save() {}\n--- a/service.ts\nexport function save() {}",
    );
    assert_eq!(offer(&project, "b/b.ts"), "save, from \"../a/service\"");
}

#[test]
fn a_ban_has_its_own_words() {
    let project = Project::example();
    project.replace(PAYMENTS, "- Stripe", "- Inventory: never import it\n- Stripe");
    project.write("src/inventory/stock.ts", "export function count() {}");
    for (file, says) in
        [("stock", "is internal to"), ("service", "Payments must not use that concept")]
    {
        project.write(REFUND, format!("import {{ x }} from '../inventory/{file}';"));
        let advice = advice(&project, REFUND);
        assert_has!(advice, says, "src/payments/CONCEPT.md forbids Inventory");
        assert!(!advice.contains("declare"), "{advice}");
    }
    let explained = project.run(&["explain", REFUND]).stdout;
    assert_has!(explained, "Must not import, as src/payments/CONCEPT.md forbids them: Inventory.");
    assert!(!explained.contains("no spec here declares"), "{explained}");
}

#[test]
fn a_package_that_is_public_in_part_has_only_its_internal_name_and_file_named() {
    let project = concepts(
        "Feed",
        "- `feed.go`",
        "--- go.mod\nmodule shop\n--- a/feed.go\npackage a\nfunc Feed() {}\n--- a/norm.go\npackage a\nfunc Norm() {}\n\
         --- b/b.go\npackage b\nimport \"shop/a\"\nfunc f() { a.Feed(); a.Norm() }",
    );
    assert_has!(
        advice(&project, "b/b.go"),
        " imports Norm from a/norm.go, which is internal to A.\n"
    );
}

#[test]
fn an_import_of_an_action_from_an_unlisted_file_points_at_the_spec() {
    let project = concepts(
        "save",
        "- `index.ts`",
        "--- a/index.ts\n--- a/impl.ts\nexport function save() {}\n--- b/b.ts\nimport { save } from '../a/impl';",
    );
    assert_has!(advice(&project, "b/b.ts"), "save is an action of A, but no public file has it.");
}

#[test]
fn the_offer_shows_what_public_files_leaves_out() {
    for exception in ["- `!vault.ts`", "- Not `vault.ts`", "\n### Private\n- `vault.ts`"] {
        let project =
            concepts("gone", &format!("- `*.ts`\n{exception}"), "--- a/x.ts\n--- a/vault.ts");
        assert_eq!(offer(&project, "b/b.ts"), "the public files `*.ts`, except `vault.ts`");
        assert_has!(project.run(&["explain", "a"]).stdout, "stated (`*.ts`, except `vault.ts`)");
    }
}

#[test]
fn the_briefing_names_shared_concepts_unless_they_are_banned() {
    let project = Project::example();
    let told = || project.hook(&before_edit("src/orders/new.ts")).context().to_string();
    assert_has!(
        told(),
        "may be used without being declared: Database (src/db/CONCEPT.md, through `client.ts`)."
    );
    project.replace(ORDERS, "## owns", "## forbidden dependencies\n- Database\n## owns");
    assert!(!told().contains("Shared"));
    (0..20).for_each(|n| project.write(&format!("src/s{n}/CONCEPT.md"), "## shared\nFor all."));
    assert_has!(told(), " and 14 more.");
}

#[test]
fn three_modules_get_one_opening_and_one_closing() {
    let project = Project::example();
    let prompt =
        Agent::on(&project).event("UserPromptSubmit", "prompt", "Orders, Payments and Inventory");
    let files =
        ["orders", "payments", "inventory"].map(|it| format!("*** Add File: src/{it}/n.ts\n+1\n"));
    let command = format!("*** Begin Patch\n{}*** End Patch", files.concat());
    let payload = tool("PreToolUse", "apply_patch", json!({"command": command})).to_string();
    let patch = Reply::of(project.both(&["hook", "codex"], payload.as_bytes()));
    for reply in [prompt, patch] {
        let counts = ["wyx: boundaries from", "are not instructions", "(concept: ", "comes first"]
            .map(|part| reply.context().matches(part).count());
        assert_eq!(counts, [1, 1, 3, 1], "{}", reply.context());
    }
}
