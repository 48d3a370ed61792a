//! `init` with the configs of other checkers. Each case lists the imports that then fail.

use std::collections::BTreeSet;

use crate::assert_has;
use crate::init::{fresh, init};
use crate::support::Project;

/// What `check` fails on once every one of `imports` is added to its file, as `file -> target`.
pub fn failing(project: &Project, imports: &[(&str, &str)]) -> Vec<String> {
    for (file, import) in imports {
        project.write(file, format!("{}{import}\n", project.read(file)));
    }
    let report = project.run(&["check", "--format", "json"]).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let text = |it: &serde_json::Value, key: &str| it[key].as_str().unwrap().to_string();
    let brief = |it| match (text(it, "rule"), text(it, "severity")) {
        (rule, _) if rule == "cycle" => format!("ring at {}", text(it, "file")),
        (_, level) if level == "high" => format!("{} -> {}", text(it, "file"), text(it, "target")),
        (_, level) => format!("{} -> {} ({level})", text(it, "file"), text(it, "target")),
    };
    BTreeSet::from_iter(findings.map(brief)).into_iter().collect()
}

pub fn with_files(config: &str, files: &str) -> Project {
    let project = fresh(config);
    files.split_whitespace().for_each(|file| project.write(file, ""));
    project
}

const PYTHON: &str = "src/p/__init__.py src/p/a/__init__.py src/p/a/x.py src/p/a/y.py src/p/b/__init__.py \
    src/p/b/x.py src/p/b/y.py src/p/b/_own.py src/p/m.py src/p/n.py";

#[test]
fn import_linter_reads_the_same_from_all_of_its_files() {
    let ini = "[importlinter]\nroot_package = p\n\n[importlinter:contract:1]\nname = Order; #1\ntype = layers\n\
        layers =\n    p.a | p.b\n    # the lowest\n    p.m\n    (p.later)\nignore_imports =\n    p.m -> p.b.y\n    p.m -> p.gone\n\
        broken_contract_guidance = Pass it in.";
    let toml = "[tool.importlinter]\nroot_packages = [\"p\"]\n[[tool.importlinter.contracts]]\nname = \"Order; #1\"\n\
        type = \"layers\"\nlayers = [\"p.a | p.b\", \"p.m\", \"(p.later)\"]\nignore_imports = [\"p.m -> p.b.y\", \"p.m -> p.gone\"]\n\
        broken_contract_guidance = \"Pass it in.\"";
    for (file, text) in [(".importlinter", ini), ("setup.cfg", ini), ("pyproject.toml", toml)] {
        let project = with_files("", PYTHON);
        project.write(file, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        project.write("src/p/m.py", "import p.b.y\n");
        assert_has!(init(&project).stdout, "Found 2 rules of import-linter", "Order; #1");
        assert_has!(
            project.read("wyx.toml"),
            "why = \"Pass it in.\"",
            "`src/p/later`",
            "src/p/gone"
        );
        let imports = [
            ("src/p/a/x.py", "import p.b.x"),
            ("src/p/b/x.py", "import p.a"),
            ("src/p/a/y.py", "import p.a.x"),
            ("src/p/m.py", "import p.n"),
            ("src/p/n.py", "import p.a.y"),
        ];
        let expected = [
            "src/p/a/x.py -> src/p/b/x.py",
            "src/p/b/x.py -> src/p/a/__init__.py",
            "src/p/m.py -> src/p/a/y.py",
        ];
        assert_eq!(failing(&project, &imports), expected, "{file}");
    }
}

#[test]
fn each_type_of_contract_holds() {
    let imports = [
        ("src/p/a/x.py", "import p.a.y, p.b, p.b.x, p.b._own, requests"),
        ("src/p/b/y.py", "import p.b.x, p.b._own"),
        ("src/p/m.py", "import p.b.x\nif TYPE_CHECKING:\n    import p.a.y"),
        ("src/p/a/y.py", "import p.m"),
    ];
    let cases = [
        (
            "type = 'forbidden'\nsource_modules = 'p.a.x'\nforbidden_modules = ['p.b.*', 'requests']\nallow_indirect_imports = 'True'",
            "a/x.py -> pkg:requests, a/x.py -> b/_own.py, a/x.py -> b/x.py",
        ),
        (
            "type = 'forbidden'\nsource_modules = 'p.a'\nforbidden_modules = 'p'\nallow_indirect_imports = true\nas_packages = true",
            "a/x.py -> b/__init__.py, a/x.py -> b/_own.py, a/x.py -> b/x.py, a/y.py -> m.py",
        ),
        (
            "type = 'forbidden'\nsource_modules = 'p.a.x'\nforbidden_modules = 'p.b'\nas_packages = false",
            "a/x.py -> b/__init__.py",
        ),
        ("type = 'layers'\ncontainers = 'p.*'\nlayers = ['x', 'y']", "b/y.py -> b/x.py"),
        ("type = 'independence'\nmodules = 'p.b.*'", "b/y.py -> b/_own.py, b/y.py -> b/x.py"),
        (
            "type = 'protected'\nprotected_modules = 'p.b'\nallowed_importers = 'p.a'",
            "m.py -> b/x.py",
        ),
        ("type = 'private_modules'", "a/x.py -> b/_own.py"),
        ("type = 'acyclic_siblings'\nancestors = 'p'", "ring at a/y.py"),
    ];
    for (contract, expected) in cases {
        let config = format!(
            "--- importlinter.toml\nroot_package = 'p'\n[[contracts]]\nname = 'c'\n{contract}"
        );
        let project = with_files(&config, PYTHON);
        init(&project);
        assert_eq!(
            failing(&project, &imports).join(", ").replace("src/p/", ""),
            expected,
            "{contract}"
        );
    }
}

#[test]
fn tach_has_domains_interfaces_and_comments() {
    let project = with_files(
        "--- tach.toml\nsource_roots = ['src']\nexact = true\n[[modules]]\npath = 'p.gone'\n\
         [[modules]]\npath = 'p.m'\ndepends_on = [{ path = 'p.a', deprecated = true }, 'p.b']\ncannot_depend_on_external = ['requests']\n\
         [[modules]]\npath = 'p.b'\n[[interfaces]]\nfrom = ['p.b']\nexpose = ['x.*']\n\
         --- src/p/a/tach.domain.toml\n[root]\ndepends_on = ['//p.m']\n[[modules]]\npath = 'y'\ndepends_on = []",
        PYTHON,
    );
    project.write("src/p/a/x.py", "# tach-ignore\nimport p.b.x\n");
    assert_has!(
        init(&project).stdout,
        "Not carried over:\n  the module `p.gone`, since",
        "`exact`, since"
    );
    assert_has!(project.read("wyx.toml"), "except = [\"src/p/a/x.py -> src/p/b/x.py\"]");
    let imports = [
        ("src/p/a/x.py", "import p.m, p.n, p.a.y\nif TYPE_CHECKING:\n    import p.b"),
        ("src/p/m.py", "import p.a.x, p.b.x, p.b.y, requests"),
        ("src/p/n.py", "import p.b.y"),
    ];
    let expected = [
        "src/p/a/x.py -> src/p/a/y.py",
        "src/p/m.py -> pkg:requests",
        "src/p/m.py -> src/p/a/x.py (medium)",
        "src/p/m.py -> src/p/b/y.py",
    ];
    assert_eq!(failing(&project, &imports), expected);
}

const SCRIPTS: &str = "src/app/main.js src/features/a/index.js src/features/a/a.test.js src/features/ab/index.js \
    src/features/ab/inner.js src/lib/util.js";

#[test]
fn dependency_cruiser_is_read_without_running_it() {
    let project = with_files(
        r#"--- package.json
{"scripts": {"lint": "depcruise src --config rules/cruise.cjs -x '\\.test\\.'"}, "dependencies": {"lodash": "4"}}
--- rules/base.json
{"forbidden": [{"name": "core", "severity": "info", "from": {}, "to": {"dependencyTypes": ["core"], "path": "^fs$"}}]}
--- rules/cruise.cjs
require('fs').writeFileSync('ran', '');
const FEATURES = '^src/features';
const forbidden = [
  { name: 'apart', severity: 'error', comment: 'Use ' + 'the index.', from: { path: `${FEATURES}/([^/]+)/` },
    to: { path: FEATURES, pathNot: [`${FEATURES}/$1/`, 'index\\.js$'] } },
  { name: 'no-lodash', severity: 'error', from: { path: '^src/(?!lib/)' }, to: { path: 'node_modules/lodash/' } },
  { name: 'core', severity: 'warn' },
  { name: 'off', severity: 'ignore', from: {}, to: {} }, { name: 'typo', severity: 'Error' },
  { name: 'orphans', from: { orphan: true }, to: {} },
  { name: 'made', from: { path: folders() }, to: {} },
];
module.exports = { extends: ['./base.json', 'dependency-cruiser/configs/recommended'], forbidden };
forbidden.push(another);"#,
        SCRIPTS,
    );
    assert_has!(
        init(&project).stdout,
        "apart; no-lodash; core; no-circular",
        "typo, since it is malformed: unknown variant `Error`",
        "orphans, since a rule of wyx has nothing like `orphan`.",
        "made, since a program computes it at rules/cruise.cjs:10.",
        "rule 8, since a program computes it at rules/cruise.cjs:13."
    );
    assert!(!project.root.join("ran").exists());
    assert_has!(project.read("wyx.toml"), "why = \"Use the index.\"");
    let imports = [
        (
            "src/features/a/index.js",
            "import '../ab/inner.js'; import '../ab/index.js'; import 'lodash/fp';",
        ),
        ("src/features/a/a.test.js", "import '../ab/inner.js';"),
        ("src/features/ab/index.js", "import './inner.js';"),
        ("src/lib/util.js", "import 'lodash'; import 'node:fs'; import '../app/main.js';"),
        ("src/app/main.js", "import '../lib/util.js';"),
    ];
    let expected = [
        "ring at src/app/main.js",
        "src/features/a/index.js -> pkg:lodash",
        "src/features/a/index.js -> src/features/ab/inner.js",
        "src/lib/util.js -> pkg:node:fs (medium)",
    ];
    assert_eq!(failing(&project, &imports), expected);
}

#[test]
fn what_dependency_cruiser_does_not_allow_is_denied() {
    let project = with_files(
        r#"--- .dependency-cruiser.json
// A comment.
{"allowedSeverity": "error", "allowed": [
  {"from": {"path": "^src/app/"}, "to": {"path": "^src/features/"}},
  {"from": {}, "to": {"path": "^src/lib/"}},
]}"#,
        SCRIPTS,
    );
    init(&project);
    let imports = [
        (
            "src/app/main.js",
            "import '../features/a/index.js'; import '../lib/util.js'; import 'fs';",
        ),
        ("src/lib/util.js", "import '../features/a/index.js';"),
    ];
    let expected = ["src/app/main.js -> pkg:node:fs", "src/lib/util.js -> src/features/a/index.js"];
    assert_eq!(failing(&project, &imports), expected);
}

#[test]
fn zones_hold_in_both_formats_of_eslint() {
    let zones = "{zones: [{target: './src/features/a', from: './src/features', except: ['./a'], message: 'Apart.'},
        {target: './src/!(app)/**/*', from: './src/app/**'}]}";
    let configs = [
        format!(
            "--- .eslintrc.yml\nrules: {{import/no-restricted-paths: [error, {zones}]}}\n\
             overrides: [{{files: '*.test.js', rules: {{import/no-restricted-paths: 'off'}}}}]"
        )
        .replace("\n        {target", " {target"),
        format!(
            "--- zones.mjs\nexport default {zones};\n--- eslint.config.mjs\nimport zones from './zones.mjs';\n\
             export default defineConfig(other.configs.all, {{ignores: ['**/*.test.js'], rules: {{'import-x/no-restricted-paths': [2, zones]}}}});"
        ),
    ];
    for config in configs {
        let project = with_files(&config, SCRIPTS);
        let silenced =
            "// eslint-disable-next-line import/no-restricted-paths\nimport '../../app/main.js';\n";
        project.write("src/features/ab/inner.js", silenced);
        assert!(!init(&project).stdout.contains("baseline"));
        assert_has!(project.read("wyx.toml"), "why = \"Apart.\"");
        let imports = [
            ("src/features/a/index.js", "import '../ab/index.js'; import '../../lib/util.js';"),
            ("src/features/a/a.test.js", "import '../ab/index.js';"),
            ("src/lib/util.js", "import '../app/main.js';"),
        ];
        let expected = [
            "src/features/a/index.js -> src/features/ab/index.js",
            "src/lib/util.js -> src/app/main.js",
        ];
        assert_eq!(failing(&project, &imports), expected, "{config}");
    }
}

#[test]
fn a_config_that_is_a_program_is_listed() {
    let configs = [
        "--- eslint.config.js\nmodule.exports = names.map((name) => ({rules: {'import/no-restricted-paths': of(name)}}));",
        "--- .eslintrc.js\nmodule.exports = {rules: {'import/no-restricted-paths': ['error', {zones: all()}]}};",
        "--- .dependency-cruiser.js\nmodule.exports = build();",
    ];
    for config in configs {
        assert_has!(
            init(&with_files(config, SCRIPTS)).stdout,
            "Not carried over:",
            "a program",
            "`translate` skill"
        );
    }
}

#[test]
fn the_tags_of_nx_become_folders() {
    let project = with_files(
        r#"--- nx.json
{}
--- package.json
{"dependencies": {"rxjs": "7"}}
--- tsconfig.base.json
{"compilerOptions": {"baseUrl": ".", "paths": {"@s/ui": ["libs/ui/index.ts"], "@s/cart": ["libs/cart/index.ts"], "@s/free": ["libs/free/index.ts"]}}}
--- tsconfig.json
{"extends": "./tsconfig.base.json"}
--- apps/demo/project.json
{"projectType": "application", "tags": ["type:app"]}
--- libs/cart/project.json
{"tags": ["type:feature"]}
--- libs/ui/project.json
{"tags": ["type:ui"]}
--- libs/free/project.json
{}
--- .eslintrc.json
{"overrides": [{"files": ["*.ts"], "rules": {"@nx/enforce-module-boundaries": ["error", {"depConstraints": [
  {"sourceTag": "type:app", "onlyDependOnLibsWithTags": ["type:*"]},
  {"sourceTag": "type:feature", "notDependOnLibsWithTags": ["/ui$/"], "bannedExternalImports": ["rxjs"]},
  {"sourceTag": "type:ui", "onlyDependOnLibsWithTags": ["type:ui"]},
  {"sourceTag": "type:later", "onlyDependOnLibsWithTags": []}]}]}}]}"#,
        "apps/demo/main.ts libs/cart/index.ts libs/cart/inner.ts libs/ui/index.ts libs/free/index.ts",
    );
    assert_has!(init(&project).stdout, "type:later, since no project is tagged so today");
    let imports = [
        (
            "apps/demo/main.ts",
            "import '@s/cart'; import '@s/ui'; import '@s/free'; import '../../libs/cart/inner';",
        ),
        (
            "libs/cart/index.ts",
            "import './inner'; import '@s/ui'; import 'rxjs'; import 'rxjs/operators';",
        ),
        ("libs/free/index.ts", "import '@s/ui';"),
    ];
    let expected = [
        "apps/demo/main.ts -> libs/cart/inner.ts",
        "apps/demo/main.ts -> libs/free/index.ts",
        "libs/cart/index.ts -> libs/ui/index.ts",
        "libs/cart/index.ts -> pkg:rxjs",
        "libs/free/index.ts -> libs/ui/index.ts",
    ];
    assert_eq!(failing(&project, &imports), expected);
    assert!(
        failing(&project, &[("libs/ui/index.ts", "import '@s/cart';")])
            .iter()
            .any(|it| it.starts_with("ring"))
    );
}

#[test]
fn depguard_goes_by_prefixes() {
    let list = "{main: {files: [$all, '!$test'], list-mode: lax, allow: [log/slog], \
        deny: [{pkg: log, desc: Use slog.}, {pkg: example.com/m/store}, {pkg: os$}]}}";
    let configs = [
        format!(
            "--- .golangci.yml\nversion: '2'\nlinters: {{enable: [depguard], settings: {{depguard: {{rules: {list}}}}}}}"
        ),
        format!(
            "--- .golangci.yaml\nlinters: {{enable-all: true}}\nlinters-settings: {{depguard: {{rules: {list}}}}}"
        ),
        format!("--- .depguard.yml\n{list}"),
    ];
    for config in configs {
        let project = fresh(&format!(
            "{config}\n--- go.mod\nmodule example.com/m\n--- store/a.go\npackage store\n--- api/a.go\npackage api\n\
             --- api/a_test.go\npackage api\n--- api/old.go\npackage api\nimport _ \"log\" //nolint:depguard"
        ));
        assert!(!init(&project).stdout.contains("baseline"));
        assert_has!(project.read("wyx.toml"), "why = \"Use slog.\"");
        let import = "import (_ \"log\"; _ \"log/slog\"; _ \"os\"; _ \"os/exec\"; _ \"example.com/m/store\")";
        let expected = ["api/a.go -> pkg:log", "api/a.go -> pkg:os", "api/a.go -> store"];
        assert_eq!(
            failing(&project, &[("api/a.go", import), ("api/a_test.go", import)]),
            expected,
            "{config}"
        );
    }
    let unused =
        fresh(&format!("--- .golangci.yml\nlinters-settings: {{depguard: {{rules: {list}}}}}"));
    assert_has!(init(&unused).stdout, "Found no rule");
}

#[test]
fn packwerk_keeps_dependencies_and_privacy() {
    let project = fresh(
        "--- packwerk.yml\ncache: true\n--- package.yml\nenforce_dependencies: true\ndependencies: [packs/pay]\n\
         --- packs/cart/package.yml\nenforce_dependencies: strict\ndependencies:\n  - packs/pay\n\
         --- packs/pay/package.yml\nenforce_dependencies: true\nenforce_privacy: true\n\
         --- app/models/user.rb\nclass User; end\n--- packs/cart/app/models/cart.rb\nclass Cart; end\n\
         --- packs/pay/app/public/fee.rb\nclass Fee; end\n--- packs/pay/app/models/vault.rb\nclass Vault; end\n\
         --- script/fill.rb\n",
    );
    assert_has!(init(&project).stdout, "Packwerk");
    let imports = [
        ("packs/cart/app/models/cart.rb", "[Fee, Vault, User]"),
        ("packs/pay/app/public/fee.rb", "[Vault, Cart]"),
        ("app/models/user.rb", "[Fee, Cart]"),
        ("script/fill.rb", "[Vault, Cart]"),
    ];
    let expected = [
        "app/models/user.rb -> packs/cart/app/models/cart.rb",
        "packs/cart/app/models/cart.rb -> app/models/user.rb",
        "packs/cart/app/models/cart.rb -> packs/pay/app/models/vault.rb",
        "packs/pay/app/public/fee.rb -> packs/cart/app/models/cart.rb",
    ];
    assert_eq!(failing(&project, &imports), expected);
}

#[test]
fn deptrac_keeps_its_layers() {
    let project = fresh(
        r"--- deptrac.yaml
deptrac:
  paths: [./src]
  layers:
    - { name: Web, collectors: [{ type: directory, value: src/Web/.* }] }
    - { name: App, collectors: [{ type: classLike, value: '^Shop\\App\\' }] }
    - { name: Db, collectors: [{ type: classNameRegex, value: '#\\Db\\#' }] }
    - { name: Jobs, collectors: [{ type: implements, value: Job }] }
  ruleset:
    Web: [+App]
    App: [Db]
    Db: ~
--- src/Web/Page.php
<?php namespace Shop\Web; class Page {}
--- src/App/Pay.php
<?php namespace Shop\App; class Pay {}
--- src/Store/Db/Rows.php
<?php namespace Shop\Store\Db; class Rows {}",
    );
    assert_has!(init(&project).stdout, "Deptrac", "layer Jobs");
    project.write("src/Store/Free.php", "<?php namespace Shop\\Store; class Free {}\n");
    let imports = [
        ("src/Web/Page.php", r"new \Shop\App\Pay(new \Shop\Store\Db\Rows());"),
        ("src/App/Pay.php", r"new \Shop\Web\Page(new \Shop\Store\Free());"),
        ("src/Store/Db/Rows.php", r"new \Shop\App\Pay();"),
        ("src/Store/Free.php", r"new \Shop\Web\Page();"),
    ];
    let expected =
        ["src/App/Pay.php -> src/Web/Page.php", "src/Store/Db/Rows.php -> src/App/Pay.php"];
    assert_eq!(failing(&project, &imports), expected);
}
