use std::collections::BTreeSet;

use fastrand::Rng;
use wyx_engine::spec::Spec;

use crate::assert_has;
use crate::support::{Project, brief};

fn draft(project: &Project, folder: &str) -> String {
    let run = project.run(&["draft", "--", folder]);
    assert_eq!((run.code, &*run.stderr), (0, ""));
    run.stdout
}

fn save(project: &Project, folder: &str) -> Spec {
    let (path, text) = (format!("{folder}/CONCEPT.md"), draft(project, folder));
    project.write(&path, &text);
    Spec::parse(&path, &text)
}

fn findings(project: &Project) -> Vec<String> {
    brief(&project.run(&["check", "--format", "json"]).json())
}

const LANGUAGES: [(&str, &str, &str); 5] = [
    (
        "src",
        "service.ts",
        "--- src/orders/service.ts
export function total() { return 1 }\nexport function unused() {}
export class Cart { add() { total() } clear() { unused() } }
--- src/orders/store.ts\nexport function find() {}
--- src/pay/charge.ts
import { total, Cart } from '../orders/service'\nnew Cart().add(total())",
    ),
    (
        "shop",
        "service.py",
        "--- shop/__init__.py\n--- shop/orders/service.py
def total(): return 1\ndef unused(): pass
class Cart:\n    def add(self): total()\n    def clear(self): unused()
--- shop/orders/store.py\ndef find(): pass
--- shop/pay/charge.py\nfrom shop.orders.service import Cart, total\nCart().add(total())",
    ),
    (
        "src",
        "service.rs",
        "--- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'
--- src/lib.rs\nmod orders;\nmod pay;
--- src/orders/mod.rs\npub mod service;\npub mod store;
--- src/orders/service.rs\npub fn total() {}\npub fn unused() {}\npub struct Cart;
impl Cart { pub fn add(&self) { total() } pub fn clear(&self) { unused() } }
--- src/orders/store.rs\npub fn find() {}
--- src/pay/mod.rs
use crate::orders::service::{Cart, total};\nfn charge() { Cart.add(); total() }",
    ),
    (
        "internal",
        "service.go",
        "--- go.mod\nmodule shop
--- internal/orders/service.go\npackage orders\nfunc Total() {}\nfunc Unused() {}
type Cart struct{}\nfunc (c Cart) Add() { Total() }\nfunc (c Cart) Clear() { Unused() }
--- internal/orders/store.go\npackage orders\nfunc Find() {}
--- internal/pay/charge.go\npackage pay\nimport \"shop/internal/orders\"
func charge(cart orders.Cart) { cart.Add(); orders.Total() }",
    ),
    (
        "src/main/java/shop",
        "Cart.java",
        "--- pom.xml\n<project/>
--- src/main/java/shop/orders/Cart.java\npackage shop.orders;\npublic class Cart {
public static void total() { run(); } public void add() { run(); } public void clear() { run(); } }
--- src/main/java/shop/orders/Store.java\npackage shop.orders;\npublic class Store {}
--- src/main/java/shop/pay/Charge.java\npackage shop.pay;\nimport shop.orders.*;
class Charge { void run(Cart cart) { cart.add(); Cart.total(); } }",
    ),
];

#[test]
fn a_draft_offers_what_is_used_in_each_language() {
    for (root, door, fixture) in LANGUAGES {
        let project = Project::new(fixture);
        let pay = save(&project, &format!("{root}/pay"));
        let orders = save(&project, &format!("{root}/orders"));
        let actions: BTreeSet<_> = orders.actions.iter().map(|it| it.text.to_lowercase()).collect();
        assert_eq!(Vec::from_iter(actions), ["add", "total"], "{door}");
        // Only TypeScript and Python leave it open what is visible.
        let is_listed = door.ends_with(".ts") || door.ends_with(".py");
        let public: Vec<_> = orders.public_files.iter().flatten().map(|it| &it.text).collect();
        assert_eq!(public, [if is_listed { door } else { "**" }]);
        let heads: Vec<_> = pay.dependencies.iter().flatten().map(|it| &it.head).collect();
        assert_eq!(heads, ["Orders"], "{door}");
        assert_has!(project.read(&orders.path), "<!-- method of Cart, which is used by Pay -->");
        assert_eq!(findings(&project), [""; 0], "{door}");
    }
}

#[test]
fn the_rust_file_beside_a_folder_is_part_of_its_draft() {
    let project = Project::new(
        "--- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'
--- src/lib.rs\nmod orders;\nmod pay;
--- src/orders.rs\nmod store;\npub fn total() { store::find() }
--- src/orders/store.rs\npub fn find() {}
--- src/pay.rs\nmod card;\nfn charge() { crate::orders::total() }\n--- src/pay/card.rs",
    );
    save(&project, "src/pay");
    let orders = save(&project, "src/orders");
    assert_has!(project.read("src/pay/CONCEPT.md"), "- Orders: uses total\n");
    assert!(orders.has_action("total") && !orders.lists_as_public("src/orders/store.rs"));
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn a_very_wide_surface_is_listed_by_folder() {
    let project = Project::new("");
    let names: Vec<_> = (0..600).map(|index| format!("icons/set{}/i{index}", index % 2)).collect();
    names.iter().for_each(|name| project.write(&format!("{name}.py"), ""));
    let import = |name: &String| format!("import {}\n", name.replace('/', "."));
    project.write("main.py", names.iter().map(import).collect::<String>());
    assert_eq!(save(&project, "icons").public_files.unwrap().len(), 1);
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn a_draft_in_another_language_forbids_nothing_and_says_why() {
    let project = Project::new("--- lib/order_book/book.ex\n--- lib/order_book/deep/page.ex");
    let spec = save(&project, "lib/order_book");
    assert_eq!(spec.name, "OrderBook");
    assert!(spec.lists_as_public("lib/order_book/deep/page.ex"));
    assert_has!(project.read(&spec.path), "does not read imports in this language");
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn remarks_name_the_specs_to_change_and_declare_nothing() {
    let project = Project::new("--- log/write.py\ndef line(): pass");
    for (user, declared) in [("a", "None"), ("b", "- Log"), ("c", "None")] {
        project.add(&format!("--- {user}/CONCEPT.md\n## dependencies\n{declared}"));
        project.add(&format!("--- {user}/main.py\nfrom log.write import line"));
    }
    let spec = save(&project, "log");
    assert_has!(
        project.read(&spec.path),
        "must now declare it under `## dependencies`: a/CONCEPT.md and c/CONCEPT.md.",
        "3 of the 3 other modules use it",
    );
    assert!(!spec.is_shared && spec.dependencies.unwrap().is_empty());
}

#[test]
fn boundaries_that_are_already_broken_become_known_coupling() {
    let project = Project::new(
        "--- orders/CONCEPT.md\n## dependencies\nNone\n## public files\n- api.py\n## owns\n- order_rows
--- orders/api.py\n--- orders/store.py\n--- orders/cache.py
--- pay/charge.py\nimport orders.store\nquery = 'select * from order_rows'",
    );
    save(&project, "pay");
    project.write("pay/new.py", "import orders.cache");
    let expected = [
        "pay/charge.py:1 reach-in low orders/store.py",
        "pay/charge.py:2 foreign-data low order_rows",
        "pay/new.py:1 reach-in critical orders/cache.py",
    ];
    assert_eq!(findings(&project), expected);
}

#[test]
fn an_action_that_a_sync_names_is_kept() {
    let project = Project::new(
        "--- SYNCS.md\n## sync: Notify\ntrigger: Orders.place\n--- app.py\nfrom orders.api import total
--- orders/api.py\ndef total(): pass\ndef place(): pass",
    );
    assert!(save(&project, "orders").has_action("place"));
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn a_redirection_into_the_folder_gives_the_same_draft() {
    let project = Project::new(LANGUAGES[1].2);
    let expected = draft(&project, "shop/orders");
    assert!(!project.root.join("shop/orders/CONCEPT.md").exists());
    project.sh("cd shop/orders && wyx-client draft . > CONCEPT.md");
    assert_eq!(project.read("shop/orders/CONCEPT.md"), expected);
}

#[test]
fn what_is_no_module_is_refused() {
    let project = Project::new(
        "--- .gitignore\nbuilt\n--- built/a.py\n--- notes/a.md\n--- a.py\n--- other/wyx.toml\n--- other/a.py",
    );
    let refusals = [
        ("missing", "cannot find"),
        ("a.py", "is a file"),
        ("notes", "holds no source files"),
        ("built", "is ignored"),
        ("other", "in another project"),
        ("..", "outside the project"),
    ];
    for (path, message) in refusals {
        let run = project.run(&["draft", path]);
        assert_eq!((run.code, &*run.stdout), (2, ""), "{path}");
        assert_has!(run.stderr, message);
    }
}

/// Plain names, namesakes, near misses, and whatever means something to Markdown or to a glob.
const NAMES: [&str; 30] = [
    "orders",
    "order",
    "Orders_",
    "users",
    "api",
    "src",
    "none",
    "no",
    "concept",
    "state",
    "(group)",
    "[id]",
    "a, b",
    "q and a",
    "x: y",
    "a`b",
    "-->",
    "<!--",
    "!not",
    "*",
    "{a,b}",
    "100%",
    "__init__",
    "two\nlines",
    " pad ",
    "é☃",
    "☃",
    "a|b",
    "Users.f(1)",
    "no\u{a0}break",
];

#[test]
fn drafts_pass_in_any_order_and_for_any_choice_of_folders() {
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let project = Project::new("");
        let (mut folders, files) = random_code(&project, &mut rng);
        rng.shuffle(&mut folders);
        folders.truncate(rng.usize(folders.len() / 2..=folders.len()));
        if seed % 4 == 0 {
            folders.iter().for_each(|folder| _ = save(&project, folder));
        } else if seed % 4 == 1 {
            // These declare nothing, so each line that they come to need has to be added.
            let (by_hand, rest) = folders.split_at(1);
            project.write(&format!("{}/CONCEPT.md", by_hand[0]), "## dependencies\nNone");
            for batch in rest.chunks(rng.usize(1..4)) {
                let batch = batch.iter().map(String::as_str);
                let run = project
                    .run(&Vec::from_iter(["draft", "--write", "--"].into_iter().chain(batch)));
                assert_eq!((run.code, &*run.stderr), (0, ""), "seed {seed}");
            }
            folders.remove(0);
        } else if seed % 4 == 2 {
            assert_eq!(project.run(&["draft", "--all"]).code, 0);
            folders.retain(|folder| project.root.join(folder).join("CONCEPT.md").exists());
        } else {
            let drafts: Vec<_> = folders.iter().map(|folder| draft(&project, folder)).collect();
            for (folder, text) in folders.iter().zip(drafts) {
                project.write(&format!("{folder}/CONCEPT.md"), text);
            }
        }
        let report = project.run(&["check", "--format", "json"]).json();
        // In a specifier, `!` belongs to a bundler's loader.
        let mut unjudged = report["unjudged"].as_array().unwrap().iter();
        assert_eq!(unjudged.find(|it| !it["reason"].to_string().contains('!')), None);
        let mut faults = brief(&report);
        // A ring is in the code, and a later spec may take over a folder that an earlier one names.
        let excused = [" cycle medium ", " unmatched-action low ", " unused-dependency low "];
        faults.retain(|fault| !excused.iter().any(|rule| fault.contains(rule)));
        assert_eq!(faults, [""; 0], "seed {seed}: {files:?} in {folders:?}");

        // The surfaces are tight as well as true.
        for folder in &folders {
            let path = format!("{folder}/CONCEPT.md");
            let spec = Spec::parse(&path, &project.read(&path));
            assert!(!spec.lists_as_public(&format!("{folder}/unused/secret.file.ts")));
            assert!(spec.couplings.is_empty() && spec.dependencies.is_some());
        }
    }
}

fn random_code(project: &Project, rng: &mut Rng) -> (Vec<String>, Vec<String>) {
    let mut folders = BTreeSet::new();
    while folders.len() < 7 {
        let parent = rng.choice(&folders).filter(|_| rng.bool()).map(|it| format!("{it}/"));
        folders.insert(parent.unwrap_or_default() + rng.choice(NAMES).unwrap());
    }
    let mut files = BTreeSet::from(["main.ts".to_string()]);
    for folder in &folders {
        files.extend(
            (0..rng.usize(1..5)).map(|_| format!("{folder}/{}.ts", rng.choice(NAMES).unwrap())),
        );
    }
    let files = Vec::from_iter(files);
    for (index, file) in files.iter().enumerate() {
        let mut text = format!("export function f{index}() {{ return 1 }}\n");
        for other in rng.choose_multiple(0..files.len(), 2).into_iter().filter(|it| *it != index) {
            let way = format!("./{}{}", "../".repeat(file.matches('/').count()), files[other]);
            text += &format!("import {{ f{other} }} from {}\n", serde_json::json!(way));
        }
        project.write(file, text);
    }
    for (index, folder) in folders.iter().enumerate() {
        project.write(&format!("{folder}/unused/secret.file.ts"), format!("const a = {index}"));
    }
    (folders.into_iter().collect(), files)
}
