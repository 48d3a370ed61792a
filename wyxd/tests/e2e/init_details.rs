//! The finer points of other checkers: exceptions, overlaps, and what they leave unseen.

use crate::assert_has;
use crate::init::{fresh, init};
use crate::init_peers::{failing, with_files};

#[test]
fn depguard_entries_may_overlap() {
    let imports = ["a.io/x", "a.io/x/y", "a.io/x/y/z", "log", "log.io/w", "os", "os/exec"];
    let cases = [
        ("list-mode: lax, allow: [os/exec], deny: [{pkg: $gostd}]", "log os"),
        ("allow: [$gostd, a.io/x$, log.io]", "a.io/x/y a.io/x/y/z"),
        (
            "list-mode: strict, allow: [os$, a.io], deny: [{pkg: os}, {pkg: a.io/x/}]",
            "a.io/x/y a.io/x/y/z log log.io/w os/exec",
        ),
        ("deny: [{pkg: log}]", "log"),
    ];
    for (list, expected) in cases {
        let project = fresh(&format!(
            "--- .depguard.yml\nmain: {{{list}}}\n--- go.mod\nmodule m.io/m\n--- a.go\npackage m"
        ));
        init(&project);
        let lines = imports.map(|it| format!("import _ \"{it}\"")).join("\n");
        let found = failing(&project, &[("a.go", &lines)]).join(" ");
        assert_eq!(found.replace("a.go -> pkg:", ""), expected, "{list}");
    }
    let nested = fresh("--- .depguard.yml\nmain: {allow: [a.io/x, a.io/x/y]}\n--- a.go\npackage m");
    assert_has!(init(&nested).stdout, "depguard overlooks `a.io/x`");
}

#[test]
fn dependency_cruiser_follows_imports_as_far_as_its_options_say() {
    let project = with_files(
        r#"--- package.json
{"scripts": {"a": "depcruise src", "b": "depcruise src --config more.json"}}
--- .dependency-cruiser.json
{"options": {"doNotFollow": "^src/gen"}, "forbidden": [{"name": "far", "severity": "error",
  "from": {"path": "^(src/ui|lib)/"}, "to": {"path": "^src/db/", "reachable": true}}]}
--- more.json
{"forbidden": [{"name": "near", "severity": "error", "from": {"path": "^src/db/"}, "to": {"path": "^src/mid"}}]}
--- .dependency-cruiser.other.json
{"forbidden": []}
--- src/main.js
import "../lib/used.js";
--- src/gen/a.js
import "../db/a.js";
--- src/mid.js
import "./db/a.js";"#,
        "src/db/a.js src/db/b.js src/ui/a.js src/ui/b.js lib/used.js lib/unused.js",
    );
    assert_has!(init(&project).stdout, ".dependency-cruiser.other.json, since");
    let imports = [
        ("src/ui/a.js", "import '../gen/a.js';"),
        ("src/ui/b.js", "import '../mid.js';"),
        ("src/db/b.js", "import '../mid.js';"),
        ("lib/used.js", "import '../src/db/a.js';"),
        ("lib/unused.js", "import '../src/db/a.js';"),
    ];
    let expected =
        ["lib/used.js -> src/db/a.js", "src/db/b.js -> src/mid.js", "src/ui/b.js -> src/db/a.js"];
    assert_eq!(failing(&project, &imports), expected);
}

#[test]
fn the_root_of_tach_may_use_no_module_and_a_name_is_excluded_at_any_depth() {
    let project = with_files(
        "--- tach.toml\nroot_module = 'allow'\nexclude = ['gen']\n[[modules]]\npath = 'a'\ndepends_on = []",
        "main.py a/__init__.py a/gen/x.py",
    );
    init(&project);
    let imports = [("main.py", "import a"), ("a/gen/x.py", "import main")];
    assert_eq!(failing(&project, &imports), ["main.py -> a/__init__.py"]);
}

#[test]
fn a_rule_that_the_other_config_has_changed_since_is_named() {
    let config = |denied: &str| format!("main: {{deny: [{denied}]}}");
    let project = fresh("--- a.go\npackage m");
    project.write(".depguard.yml", config("{pkg: log}"));
    init(&project);
    assert!(!init(&project).stdout.contains("something else"));
    project.write(".depguard.yml", config("{pkg: log}, {pkg: os}"));
    assert_has!(init(&project).stdout, "wyx.toml says something else than depguard under main");
}

#[test]
fn a_package_of_nx_is_entered_at_its_exports() {
    let project = with_files(
        r#"--- nx.json
{}
--- package.json
{"workspaces": ["libs/*"]}
--- libs/a/package.json
{"name": "@s/a", "exports": "./index.ts"}
--- libs/b/package.json
{"name": "@s/b", "exports": {".": "./index.ts"}}
--- .eslintrc.json
{"rules": {"@nx/enforce-module-boundaries": ["error", {}]}}"#,
        "libs/a/index.ts libs/b/index.ts libs/b/inner.ts",
    );
    assert_has!(init(&project).stdout, "relative imports of a library's entry files");
    let imports = [("libs/a/index.ts", "import '@s/b'; import '../b/inner';")];
    assert_eq!(failing(&project, &imports), ["libs/a/index.ts -> libs/b/inner.ts"]);
}

#[test]
fn deptrac_keeps_its_exceptions_and_covers_the_next_module() {
    let project = fresh(
        r"--- deptrac.layers.yaml
imports: [deptrac.baseline.yaml]
deptrac:
  paths: ['%projectDirectory%/src']
  exclude_files: ['#Old#']
  layers:
    - { name: Domain, collectors: [{ type: directory, value: ./src/.*/Domain/.* }] }
    - { name: Orm, collectors: [{ type: classLike, value: '^Doctrine\\ORM\\' }] }
    - name: Web
      collectors:
        - { type: classLike, value: .*Controller$ }
        - { type: glob, value: src/Cart/Web/Helper.php, private: true }
    - { name: Cli, collectors: [{ type: directory, value: src/Cli/.* }] }
  ruleset: { Cli: [Web] }
--- deptrac.baseline.yaml
deptrac:
  skip_violations:
    App\Cart\Domain\Cart: [App\Cart\Web\CartController, Doctrine\ORM\Id]
--- src/Cart/Domain/Cart.php
<?php namespace App\Cart\Domain; class Cart { function f(\App\Cart\Web\CartController $a, \Doctrine\ORM\Id $b) {} }
--- src/Cart/Domain/Old.php
<?php namespace App\Cart\Domain; class Old { function f(\App\Cart\Web\Helper $a) {} }
--- src/Cart/Web/CartController.php
<?php namespace App\Cart\Web; class CartController {}
--- src/Cart/Web/Helper.php
<?php namespace App\Cart\Web; class Helper {}
--- src/Cli/Run.php
<?php namespace App\Cli; class Run {}",
    );
    assert!(!init(&project).stdout.contains("wyx.baseline"));
    project.write("src/Pay/Domain/Fee.php", "<?php namespace App\\Pay\\Domain; class Fee {}\n");
    project
        .write("src/Pay/PayController.php", "<?php namespace App\\Pay; class PayController {}\n");
    let imports = [
        (
            "src/Pay/Domain/Fee.php",
            r"new \App\Pay\PayController(new \Doctrine\ORM\Query(), new \Doctrine\Uuid());",
        ),
        ("src/Cli/Run.php", r"new \App\Cart\Web\CartController(new \App\Cart\Web\Helper());"),
    ];
    let expected = [
        "src/Cli/Run.php -> src/Cart/Web/Helper.php",
        "src/Pay/Domain/Fee.php -> pkg:Doctrine/ORM",
        "src/Pay/Domain/Fee.php -> src/Pay/PayController.php",
    ];
    assert_eq!(failing(&project, &imports), expected);
}

#[test]
fn packwerk_keeps_its_record_and_the_checks_of_its_extensions() {
    let project = fresh(
        "--- packwerk.yml\nlayers: [top, low]\n\
         --- packs/cart/package.yml\nlayer: top\nenforce_visibility: true\nvisible_to: [packs/log]\n\
         --- packs/log/package.yml\nlayer: low\nenforce_layers: true\n\
         --- packs/pay/package.yml\nenforce_dependencies: true\nenforce_privacy: true\n\
         --- packs/pay/package_todo.yml\n'.':\n  '::User::ROLES':\n    violations: [dependency]\n    files: [packs/pay/app/models/vault.rb]\n\
         --- app/models/user.rb\nclass User; ROLES = []; end\n--- test/test_helper.rb\n\
         --- packs/cart/app/models/cart.rb\nclass Cart; end\n--- packs/log/app/models/trail.rb\nclass Trail; end\n\
         --- packs/pay/app/models/fee.rb\n# pack_public: true\nclass Fee; end\n\
         --- packs/pay/app/models/vault.rb\nclass Vault; User::ROLES; end\n\
         --- packs/pay/test/fee_test.rb\nrequire_relative '../../../test/test_helper'",
    );
    assert!(!init(&project).stdout.contains("wyx.baseline"));
    project.write("packs/pay/app/public/bill.rb", "class Bill; end\n");
    let imports = [
        ("app/models/user.rb", "[Fee, Bill, Vault, Cart]"),
        ("packs/log/app/models/trail.rb", "Cart"),
        ("packs/pay/app/models/fee.rb", "User"),
    ];
    let expected = [
        "app/models/user.rb -> packs/cart/app/models/cart.rb",
        "app/models/user.rb -> packs/pay/app/models/vault.rb",
        "packs/log/app/models/trail.rb -> packs/cart/app/models/cart.rb",
        "packs/pay/app/models/fee.rb -> app/models/user.rb",
    ];
    assert_eq!(failing(&project, &imports), expected);
}
