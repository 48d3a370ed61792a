//! Which folders count as modules, for `audit`, `map` and SessionStart alike.

use serde_json::json;

use crate::assert_has;
use crate::support::Project;

/// Each word is a file. `folder/3.ts` stands for three files there.
fn tree(words: &str) -> Project {
    let project = Project::new("");
    for word in words.split_whitespace() {
        let (folder, name) = word.rsplit_once('/').unwrap_or((".", word));
        match name.split_once('.').and_then(|(stem, end)| Some((stem.parse().ok()?, end))) {
            Some((count, end)) => {
                (0..count).for_each(|at: u32| project.write(&format!("{folder}/f{at}.{end}"), ""))
            }
            None => project.write(word, if name.ends_with(".json") { "{}" } else { "" }),
        }
    }
    project
}

fn outermost(project: &Project) -> String {
    let audit = project.run(&["audit", "--json"]).json();
    let modules = audit["uncovered"].as_array().unwrap().iter().filter(|it| it["inside"].is_null());
    let mut paths = Vec::from_iter(modules.map(|module| module["path"].as_str().unwrap()));
    paths.sort_unstable();
    paths.join(" ")
}

#[test]
fn modules_are_found_in_the_usual_layouts() {
    let cases = [
        ("src/orders/5.ts src/tags/2.ts src/stray/1.ts", "src/orders src/tags"),
        ("src/orders/2.ts src/tags/2.ts", "src/orders src/tags"),
        ("src/components/Button/2.tsx src/components/Table/4.tsx", "src/components/Table"),
        (
            "go.mod internal/ui/9.go internal/crypto/1.go
             internal/send/a/1.go internal/send/b/1.go internal/send/c/1.go",
            "internal/crypto internal/send internal/ui",
        ),
        (
            "api/orders/30.py api/users/30.py web/package.json web/vite.config.ts
             web/eslint.config.js web/tailwind.config.js web/src/cart/3.ts web/src/search/3.ts
             web/src/help/3.ts",
            "api/orders api/users web/src/cart web/src/help web/src/search",
        ),
        (
            "web/package.json web/40.ts shop/3.py shop/a/2.py shop/b/2.py shop/c/2.py shop/d/2.py
             shop/e/2.py",
            "shop/a shop/b shop/c shop/d shop/e web",
        ),
        (
            "apps/shop/9.ts packages/utils/package.json packages/utils/src/1.ts packages/ui/package.json
             packages/ui/src/menu/3.ts packages/ui/src/list/3.ts packages/ui/src/form/3.ts",
            "apps/shop packages/ui packages/utils",
        ),
        (
            "src/jobs/9.ts src/web/9.ts src/core/1.ts src/core/a/3.ts src/core/b/3.ts src/core/c/3.ts
             src/core/d/3.ts",
            "src/core/a src/core/b src/core/c src/core/d src/jobs src/web",
        ),
    ];
    for (files, modules) in cases {
        assert_eq!(outermost(&tree(files)), modules);
    }
}

#[test]
fn resources_templates_and_vendored_code_are_no_modules() {
    let cases = [
        ("src/main/java/shop/pay/3.java src/main/resources/db/3.sql", "src/main/java/shop/pay"),
        ("src/main/java/shop/pay/3.java src/main/resources/static/9.js", "src/main/java/shop/pay"),
        (
            "pay/3.py assets/__init__.py assets/a/__init__.py static/js/5.js templates/3.py templates/20.html",
            "pay",
        ),
        ("pay/3.py vendor/lib/5.py third_party/5.py {{name}}/5.py project_template/5.py", "pay"),
        ("package.json src/pay/3.ts public/5.js hack/5.sh", "src/pay"),
        ("src/pay/3.ts src/templates/vue/package.json src/templates/vue/5.ts", "src/pay"),
        ("pay/3.py static/chart/package.json static/chart/5.js", "pay"),
        ("app/pay/3.php lang/en/5.php lang/de/5.php app/gen/5.php", "app/pay"),
        // A feature may have such a name, and a server may hold the source of its front end.
        ("src/pay/3.ts src/templates/3.ts", "src/pay src/templates"),
        ("pay/3.py static/ui/package.json static/ui/yarn.lock static/ui/5.js", "pay static/ui"),
    ];
    for (files, modules) in cases {
        assert_eq!(outermost(&tree(files)), modules);
    }
}

#[test]
fn audit_map_and_session_start_agree() {
    let project = tree(
        "src/main.ts src/orders/4.ts src/tags/2.ts src/utils/3.ts src/cart/3.ts src/cart/hooks/3.ts
         src/cart/api/3.ts src/cart/1.test.ts src/SYNCS.md",
    );
    project.write("src/orders/CONCEPT.md", "## dependencies\nNone");
    assert_eq!(outermost(&project), "src/cart src/tags");
    project.sh("rm src/SYNCS.md");

    let says = |share: &str| {
        assert_has!(project.run(&["audit"]).stdout, "2 modules without a spec", share);
        assert_has!(project.run(&["map"]).stdout, "2 uncovered modules", share);
        assert_has!(
            project.send_directly(&json!({"hook_event_name": "SessionStart"})).context(),
            "Modules without a spec (2): src/cart (9 files), src/tags (2 files).",
            share
        );
    };
    says(
        "79% of the code is under no spec or rule (15 of 19 source files). Most of that is in src/cart.",
    );
    project.write("wyx.toml", "[[rule]]\nfrom = '**'\ndeny = 'pkg:axios'");
    says("79% of the code");
    project.write("wyx.toml", "[[rule]]\nfrom = ['src/utils', 'src/main.ts']\ndeny = 'src/cart'");
    says("58% of the code is under no spec or rule (11 of 19 source files).");
}

#[test]
fn a_spec_in_a_packages_source_folder_covers_the_package() {
    let project = tree(
        "apps/shop/9.ts packages/ui/package.json packages/ui/src/3.ts packages/ui/src/CONCEPT.md",
    );
    assert_eq!(outermost(&project), "apps/shop");
}
