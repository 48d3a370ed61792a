//! Drafts under the work that comes after them: ordinary changes pass, and new crossings fail.

use wyx_engine::spec::Spec;

use crate::assert_has;
use crate::support::{Project, brief};

fn drafted(fixture: &str) -> Project {
    let project = Project::new(fixture);
    assert_eq!(project.run(&["draft", "--all"]).code, 0);
    assert_eq!(failures(&project), [""; 0]);
    project
}

fn failures(project: &Project) -> Vec<String> {
    let mut findings = brief(&project.run(&["check", "--format", "json"]).json());
    findings.retain(|finding| finding.contains(" high ") || finding.contains(" critical "));
    findings
}

/// `ordinary` must pass, and then `crossing` must reach into `target`.
fn survives(fixture: &str, ordinary: &str, crossing: &str, target: &str) -> Project {
    let project = drafted(fixture);
    project.add(ordinary);
    assert_eq!(failures(&project), [""; 0]);
    project.add(crossing);
    let found = failures(&project);
    assert!(
        matches!(&found[..], [it] if it.ends_with(&format!("reach-in critical {target}"))),
        "{found:?}"
    );
    project
}

#[test]
fn go_offers_packages() {
    survives(
        "--- go.mod\nmodule shop
--- store/store.go\npackage store\nfunc Open() {}\n--- store/other.go\npackage store\nfunc Old() {}
--- store/sql/sql.go\npackage sql\nfunc Run() {}
--- web/web.go\npackage web\nimport \"shop/store\"\nfunc f() { store.Open() }",
        "--- store/new.go\npackage store\nfunc New() {}\n--- store/cache/a.go\npackage cache\nfunc A() {}
--- web/new.go\npackage web\nimport (\"shop/store\"; \"shop/store/cache\")
func g() { store.New(); store.Old(); cache.A() }",
        "--- web/bad.go\npackage web\nimport \"shop/store/sql\"\nfunc h() { sql.Run() }",
        "store/sql",
    );
}

#[test]
fn java_offers_packages() {
    survives(
        "--- shop/orders/Cart.java\npackage shop.orders;\npublic class Cart {}
--- shop/orders/impl/Rows.java\npackage shop.orders.impl;\npublic class Rows {}
--- shop/pay/Card.java\npackage shop.pay;\nclass Card {}
--- shop/pay/Pay.java\npackage shop.pay;\nimport shop.orders.Cart;\nclass Pay {}",
        "--- shop/orders/Line.java\npackage shop.orders;\npublic class Line {}
--- shop/pay/New.java\npackage shop.pay;\nimport shop.orders.Line;\nclass New {}",
        "--- shop/pay/Bad.java\npackage shop.pay;\nimport shop.orders.impl.Rows;\nclass Bad {}",
        "shop/orders/impl/Rows.java",
    );
}

#[test]
fn rust_offers_what_is_pub() {
    survives(
        "--- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'\n--- src/lib.rs\nmod orders;\nmod pay;
--- src/orders/mod.rs\npub mod cart;\nmod rows;\npub fn total() {}
--- src/orders/cart.rs\npub fn add() {}
--- src/orders/rows/mod.rs\npub mod sql;\n--- src/orders/rows/sql.rs\npub fn run() {}
--- src/pay/mod.rs\nmod card;\nuse crate::orders::total;\n--- src/pay/card.rs",
        "--- src/orders/mod.rs\npub mod cart;\npub mod tax;\npub mod rows;\npub fn total() {}
--- src/orders/tax.rs\npub fn rate() {}
--- src/pay/card.rs\nuse crate::orders::{cart::add, tax::rate};",
        "--- src/pay/card.rs\nuse crate::orders::rows::sql::run;",
        "src/orders/rows/sql.rs",
    );
}

#[test]
fn a_javascript_package_offers_whatever_it_exports() {
    let manifest = |more: &str| {
        format!(
            "--- packages/ui/package.json\n{{\"name\": \"ui\", \"exports\": \
             {{\".\": \"./src/index.ts\", \"./icons/*\": \"./src/icons/*.ts\"{more}}}}}"
        )
    };
    let project = survives(
        &(manifest("")
            + "\n--- package.json\n{\"workspaces\": [\"packages/*\"]}
--- packages/ui/src/index.ts\n--- packages/ui/src/theme.ts\n--- packages/ui/src/state.ts
--- packages/ui/src/icons/add.ts
--- packages/web/package.json\n{\"name\": \"web\"}\n--- packages/web/a.ts\nimport 'ui'"),
        &(manifest(", \"./theme\": \"./src/theme.ts\"")
            + "\n--- packages/ui/src/icons/new.ts
--- packages/web/b.ts\nimport 'ui/icons/new'\nimport 'ui/icons/add'\nimport 'ui/theme'"),
        "--- packages/web/c.ts\nimport '../ui/src/state'",
        "packages/ui/src/state.ts",
    );
    // A daemon has to notice that an export is gone.
    project.write("packages/web/c.ts", "import '../ui/src/theme'");
    project.write("packages/web/b.ts", "");
    project.start_daemon();
    assert_eq!(failures(&project), [""; 0]);
    let spec = project.read("packages/ui/CONCEPT.md");
    project.write("packages/ui/CONCEPT.md", format!("{spec}- `!src/theme.ts`"));
    assert_eq!(failures(&project).len(), 1);
    project.write("packages/ui/CONCEPT.md", spec);
    assert_eq!(failures(&project), [""; 0]);
    project.add(&manifest(""));
    assert_has!(failures(&project).concat(), "reach-in critical packages/ui/src/theme.ts");
}

#[test]
fn a_module_that_others_take_much_of_offers_a_new_file() {
    survives(
        "--- src/kit/a.ts\n--- src/kit/b.ts\n--- src/kit/internal/state.ts
--- src/page/one.ts\nimport '../kit/a'\n--- src/page/two.ts\nimport '../kit/b'",
        "--- src/kit/c.ts\n--- src/kit/menu/index.ts
--- src/page/three.ts\nimport '../kit/c'\nimport '../kit/menu'",
        "--- src/kit/internal/new.ts\n--- src/page/four.ts\nimport '../kit/internal/new'",
        "src/kit/internal/new.ts",
    );
}

#[test]
fn a_barrel_that_others_go_past_and_a_collection_are_open() {
    let files = |folder: &str| ["a", "b", "c", "d", "e", "f"].map(|it| format!("{folder}/{it}"));
    let lines = |each: &dyn Fn(&String) -> String, files: &[String]| {
        files.iter().map(each).collect::<String>()
    };
    let (kit, icons) = (files("kit"), files("icons"));
    survives(
        &[
            lines(
                &|file| format!("--- {file}.ts\n"),
                &[&kit[..], &icons, &files("kit/own")].concat(),
            ),
            "--- kit/index.ts\n".into(),
            lines(&|file| format!("export * from '../{file}'\n"), &kit),
            "--- main.ts\n".into(),
            lines(&|file| format!("import './{file}'\n"), &[&kit[..1], &icons[..5]].concat()),
        ]
        .concat(),
        "--- boot.ts\nimport './kit/f'\nimport './icons/f'",
        "--- boot.ts\nimport './kit/own/f'",
        "kit/own/f.ts",
    );
}

#[test]
fn files_that_others_take_may_move_within_their_module() {
    let used = (0..10).map(|it| {
        format!("--- src/kit/old/f{it}.ts\n--- src/page/f{it}.ts\nimport '../kit/old/f{it}'\n")
    });
    let own = (0..6).map(|it| format!("--- src/kit/own{it}.ts\n"));
    survives(
        &String::from_iter(used.chain(own)),
        "--- src/kit/new/f0.ts\n--- src/page/f0.ts\nimport '../kit/new/f0'",
        "--- src/page/f1.ts\nimport '../kit/own0'",
        "src/kit/own0.ts",
    );
}

#[test]
fn a_module_with_one_door_keeps_a_new_file_to_itself() {
    survives(
        "--- src/cart/index.ts\nexport * from './a'\n--- src/cart/a.ts
--- src/page/one.ts\nimport '../cart'\n--- src/page/two.ts",
        "--- src/cart/b.ts\n--- src/cart/index.ts\nexport * from './b'",
        "--- src/page/two.ts\nimport '../cart/b'",
        "src/cart/b.ts",
    );
}

#[test]
fn a_kind_of_file_that_most_modules_offer_is_public_in_each() {
    let module =
        |name: &str| format!("--- src/{name}/{name}.service.ts\n--- src/{name}/{name}.rows.ts\n");
    survives(
        &(["a", "b", "c", "d"].map(module).concat()
            + "--- src/main.ts\nimport './a/a.service'\nimport './b/b.service'\nimport './c/c.service'"),
        "--- src/boot.ts\nimport './d/d.service'",
        "--- src/boot.ts\nimport './d/d.rows'",
        "src/d/d.rows.ts",
    );
}

#[test]
fn a_leaf_that_most_modules_use_is_shared() {
    let user = |name: &str| format!("--- {name}/a.py\nimport log.a, db.a\n--- {name}/b.py\n");
    let project = drafted(
        &(["a", "b", "c", "d", "e"].map(user).concat()
            + "--- log/a.py\n--- log/b.py\n--- db/a.py\nimport f.a\n--- db/b.py\n--- f/a.py\n--- f/b.py"),
    );
    project.write("f/b.py", "import log.a\nimport db.a");
    assert_eq!(failures(&project), ["f/b.py:2 undeclared-dependency high db/a.py"]);
}

#[test]
fn methods_count_wherever_they_stand_and_whoever_calls_them() {
    let go = "--- go.mod\nmodule shop
--- store/store.go\npackage store\ntype Store struct{ db int }\nfunc Open() *Store { return nil }
--- store/user.go\npackage store\nfunc (s *Store) AddUser() { s.Flush() }\nfunc (s *Store) Flush() {}
type row struct{}\nfunc (r row) Scan() {}
--- web/web.go\npackage web\nimport \"shop/store\"\nvar s = store.Open()
--- web/user.go\npackage web\nfunc f() { s.AddUser(); rows.Scan() }";
    let rust = "--- Cargo.toml\n[package]\nname = 'shop'\nedition = '2021'
[lib]\npath = 'lib.rs'\n--- lib.rs\nmod store;\nmod web;
--- store/mod.rs\nmod user;\npub struct Store;\npub fn open() -> Store { Store }
--- store/user.rs\nimpl super::Store { pub fn add_user(&self) { self.flush() } pub fn flush(&self) {} }
--- web/mod.rs\nmod user;\nfn f() { crate::store::open(); }
--- web/user.rs\nfn g(state: super::State) { state.store.add_user() }";
    for (fixture, expected) in [(go, ["Open", "AddUser"]), (rust, ["open", "add_user"])] {
        let spec = Spec::parse("store/CONCEPT.md", &drafted(fixture).read("store/CONCEPT.md"));
        assert_eq!(Vec::from_iter(spec.actions.iter().map(|it| &it.text)), expected);
    }
}
