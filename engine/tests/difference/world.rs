//! A random project in any language that keeps changing. Names are few, so that changes collide.

use std::collections::BTreeMap;

use fastrand::Rng;

/// `e2e` is test code until it gets a spec, or other code imports it.
const MODULES: [&str; 4] = ["cart", "pay", "e2e", "util"];
const STEMS: [&str; 3] = ["fee", "tax", "rate"];
const NAMES: [&str; 3] = ["charge", "refund", "wipe"];

pub const LANGUAGES: [&str; 11] =
    ["ts", "py", "rs", "go", "java", "kt", "h", "dart", "php", "cs", "rb"];

const RULES: &[&str] = &[
    "[[rule]]\nindependent = 'src/*/'\n{option}",
    "[[rule]]\nindependent = ['src/cart', 'src/pay']\n{option}\nexcept = 'src/{a} -> src/{b}/{stem}.*'",
    "[[rule]]\nlayers = ['src/cart', 'src/pay', ['src/{a}/{stem}.*', 'src/util']]\n{option}",
    "[[rule]]\nlayers = ['src/{m}/fee.*', 'src/{m}/tax.*']\n{option}",
    "[[rule]]\nlayers = ['src/{m}/[fF]ee.*', 'src/{m}/[tT]ax.*']\nindirect = true",
    "[[rule]]\nfrom = 'src/{a}'\ndeny = ['src/{b}', '!src/{b}/index.ts']\n{option}",
    "[[rule]]\nfrom = ['**', '!src/{a}']\ndeny = 'pkg:{outside}'\n{option}",
    "[[rule]]\nfrom = 'src/{a}'\ndeny = ['pkg:*', '**/{stem}.*']\n{option}\nexcept = '** -> src/{b}'",
    "[[rule]]\nfrom = 'src/{m}'\nonly = ['src/{m}', 'src/{a}']\n{option}\nseverity = 'medium'",
    "[[rule]]\nacyclic = 'src/**'\n{option}",
    "[[rule]]\nacyclic = ['src/cart', 'src/pay', 'src/util/*']\n{option}\nexcept = 'src/{a}/{stem}.* -> src'",
];

pub struct World {
    pub files: BTreeMap<String, String>,
    /// It has project rules, and so may get a baseline too.
    pub has_rules: bool,
    language: &'static str,
    rng: Rng,
}

impl World {
    pub fn new(language: &'static str, seed: u64) -> World {
        let mut world = World {
            files: BTreeMap::new(),
            language,
            has_rules: seed % 2 == 1,
            rng: Rng::with_seed(seed),
        };
        for _ in 0..3 {
            let manifest = world.manifest();
            world.write(manifest);
        }
        for _ in 0..70 {
            world.step();
        }
        if world.has_rules {
            world.write("wyx.toml".into());
        }
        world
    }

    /// Makes one change.
    pub fn step(&mut self) {
        let existing = self.rng.choice(self.files.keys()).cloned().unwrap_or_default();
        let path = match self.rng.u8(..100) {
            0..40 => self.source(),
            40..52 if !existing.is_empty() => existing,
            52..68 => {
                let name = self.pick(&[
                    "CONCEPT.md",
                    "CONCEPT.md",
                    "CONCEPT.md",
                    "CONCEPT.md",
                    "SYNCS.md",
                    "PIPELINE.md",
                ]);
                format!("{}/{name}", self.folder())
            }
            68..78 => self.manifest(),
            78..82 => self.pick(&[".gitignore", "src/.gitignore", "wyx.toml"]).into(),
            82..88 if existing.ends_with(self.language) => {
                let (text, path) = (self.files.remove(&existing), self.source());
                self.files.extend(text.map(|text| (path, text)));
                return;
            }
            88..90 => {
                let (from, to) = (self.folder() + "/", self.folder() + "/");
                let moved =
                    Vec::from_iter(self.files.extract_if(.., |path, _| path.starts_with(&from)));
                self.files.extend(
                    moved.into_iter().map(|(path, text)| (path.replacen(&from, &to, 1), text)),
                );
                return;
            }
            _ => return drop(self.files.remove(&existing)),
        };
        self.write(path);
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn folder(&mut self) -> String {
        let module = self.pick(&MODULES);
        if self.rng.u8(..7) == 0 {
            format!("src/{module}/{}", self.pick(&MODULES))
        } else {
            format!("src/{module}")
        }
    }

    fn source(&mut self) -> String {
        let (folder, stem, language) = (self.folder(), self.pick(&STEMS), self.language);
        let entry = match language {
            "ts" => "index.ts",
            "py" => "__init__.py",
            "rs" => "mod.rs",
            _ => "",
        };
        match self.rng.u8(..20) {
            0..4 if language == "kt" => format!("{folder}/{}.java", capitalised(stem)),
            _ if language == "java" => format!("{folder}/{}.java", capitalised(stem)),
            0..5 if !entry.is_empty() => format!("{folder}/{entry}"),
            5..7 if !entry.is_empty() => format!("src/{}", entry.replace("mod", "lib")),
            10..13 if language == "py" => format!("{folder}/{}.py", self.pick(&["apps", "models"])),
            7 => format!("{folder}.{language}"),
            8 => format!("{folder}/tests/{stem}.{language}"),
            9 => {
                format!("{folder}/{}/{stem}.{language}", self.pick(&[".server", ".tool", "vendor"]))
            }
            _ => format!("{folder}/{stem}.{language}"),
        }
    }

    fn manifest(&mut self) -> String {
        let name = match self.language {
            "ts" => self.pick(&[
                "package.json",
                "package.json",
                "tsconfig.json",
                "tsconfig.json",
                "base.json",
                "tsconfig.base.json",
                "vite.config.js",
                "nuxt.config.js",
            ]),
            "py" => "pyproject.toml",
            "rs" => {
                return self
                    .pick(&["Cargo.toml", "Cargo.toml", "src/lib.rs", "src/util/Cargo.toml"])
                    .into();
            }
            "go" => "go.mod",
            "h" => "compile_commands.json",
            "dart" => "pubspec.yaml",
            "cs" => "a.csproj",
            "php" => "composer.json",
            "rb" => "Gemfile",
            _ => "pom.xml",
        };
        if self.rng.u8(..4) == 0 { format!("{}/{name}", self.folder()) } else { name.into() }
    }

    fn write(&mut self, path: String) {
        let name = path.rsplit('/').next().unwrap();
        let (head, lines, most): (&str, &[&str], usize) = match name {
            "CONCEPT.md" => (
                "",
                &[
                    "# concept: {a}",
                    "## purpose\nFor {a}.",
                    "## dependencies\nNone",
                    "## dependencies\n- {a}",
                    "## dependencies\n- {a}: fees\n- {b}: rates",
                    "## dependencies\n- {a}\n- {b}: never import it",
                    "## dependencies\n- [Far](../{a}/)\n- @shop/{b}\n- shipp",
                    "## actions\n### {name}",
                    "## actions\n### charge\n### refund",
                    "## public files\n- `{stem}.*`\n- `{Stem}.java`\n- `index.ts`",
                    "## owns\n- `db.{a}`",
                    "## owns\n- `db.pay`\n- `FROM {a}`",
                    "## owns\n- `pkg:{outside}`",
                    "## never\n- {b}\n- `src/{a}/{stem}`\n- `pkg:{outside}`",
                    "## shared\nFor all.",
                    "## interactions\n- Calls {A}.{name}().",
                    "## known coupling\n- {A}/{stem}: old — status: refactor",
                    "## known coupling\n- {A}: by design — status: keep",
                ],
                4,
            ),
            "PIPELINE.md" => ("## data boundary\nReads {a}.", &[], 0),
            "SYNCS.md" => (
                "## sync: Bill\ntrigger: {A}.charge\nflow:\n  1. {B}.{name}\nfile: {stem}.{language}",
                &[],
                0,
            ),
            ".gitignore" => {
                ("", &["*.log", "{a}/", "{stem}.*", "!{stem}.*", "# {a}", "/src/{a}/{b}"], 2)
            }
            "wyx.toml" if self.has_rules => ("", RULES, 5),
            "wyx.toml" => (
                "",
                &[
                    "exclude = ['{a}']",
                    "exclude = ['src/*', '!src/{a}', '!src/pay']",
                    "guard = 'ask'",
                    "[resolve]\naliases = { '@' = 'src', '{a}' = 'src/{b}' }",
                    "[resolve]\nroots = ['src/{a}']",
                ],
                1,
            ),
            "vite.config.js" => (
                "",
                &[
                    "export default { resolve: { alias: { '@': './src', '{a}': './src/{b}' } } };",
                    "export default { resolve: { modules: ['./src'] } };",
                ],
                0,
            ),
            "nuxt.config.js" => {
                ("export default { srcDir: 'src', imports: { dirs: ['{a}', '{b}'] } };", &[], 0)
            }
            "tsconfig.json" | "base.json" | "tsconfig.base.json" => (
                "",
                &[
                    r#"{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}"#,
                    r#"{"compilerOptions": {"strict": true, "paths": {"@/*": ["./src/*"]}}}"#,
                    r#"{"compilerOptions": {"paths": {"@/*": ["./src/{a}/*"], "{a}": ["./src/{b}/{stem}"]}}}"#,
                    r#"{"compilerOptions": {"baseUrl": "src"}, "include": ["src/{a}"]}"#,
                    r#"{"extends": "./base.json"}"#,
                    r#"{"references": [{"path": "./src/{a}"}], "files": []}"#,
                ],
                0,
            ),
            "package.json" => (
                "",
                &[
                    r#"{"name": "@shop/{own}", "main": "{stem}.ts", "workspaces": ["src/*"]}"#,
                    r#"{"name": "@shop/{own}", "exports": {".": "./{stem}.ts"}, "workspaces": ["src/*"]}"#,
                    r#"{"name": "shop", "workspaces": ["src/*"], "dependencies": {"@shop/{a}": "npm:other"}}"#,
                    r#"{"name": "shop", "dependencies": {"{a}": "file:src/{b}"}, "scripts": {"a": "{a}"}}"#,
                ],
                0,
            ),
            "pyproject.toml" => (
                "[project]\nname = 'shop'",
                &["dependencies = ['{a}']", "[tool.setuptools.packages.find]\nwhere = ['src/{a}']"],
                1,
            ),
            "Cargo.toml" => (
                "[package]\nname = '{own}'\nedition = '2021'",
                &[
                    "[lib]\npath = '{stem}.rs'",
                    "[dependencies]\n{a}.path = 'src/util'",
                    "[dependencies]\nserde = '1'",
                ],
                1,
            ),
            "go.mod" => (
                "module shop",
                &[
                    "require shop/src/{a} v1.0.0",
                    "require other v1.0.0\nreplace other => ./src/{a}",
                ],
                1,
            ),
            "compile_commands.json" => (
                "",
                &[
                    "[]",
                    r#"[{"directory": ".", "file": "src/{a}/{stem}.h", "command": "cc -Isrc/{b}"}]"#,
                ],
                0,
            ),
            "pubspec.yaml" => ("name: {own}", &["dependencies:\n  {a}:\n    path: ../{b}"], 1),
            "a.csproj" => (
                "",
                &[
                    "<ProjectReference Include='../{a}/a.csproj'/>",
                    "<Using Include='{A}'/>",
                    "<Project/>",
                ],
                2,
            ),
            "composer.json" => ("", &[r#"{"autoload":{"psr-4":{"{a}\\":"src/{b}"}}}"#], 1),
            "Gemfile" => ("gem '{a}'", &[], 0),
            "pom.xml" => ("<project/>", &[], 0),
            "lib.rs" => (
                "pub mod cart;\npub mod pay;",
                &[
                    "pub mod {a};",
                    "#[cfg(test)]\nmod {a};",
                    "pub use {a}::{stem}::{name};",
                    "pub use {a}::*;",
                ],
                3,
            ),
            _ => match name.rsplit('.').next().unwrap() {
                "ts" => (
                    "",
                    &[
                        "import { {name} } from '../{a}/{stem}';",
                        "import { {name}, Shape } from '@/{a}';",
                        "import { Shape } from '../{a}/{stem}.js';",
                        "import { {name} } from '..';",
                        "import { {name} } from '@shop/{a}';",
                        "import { {name} } from '{a}';",
                        "import * as all from '../{a}';\nall.{name}();",
                        "export * from './{stem}';",
                        "export * from './{a}/{stem}';",
                        "export { charge as {name} } from '../{a}/{stem}';",
                        "export function {name}() { return db.{a}; }",
                        "export function {name}() {}",
                        "db?.{a}; run('select 1 from {A}'); require.resolve('../{b}/{stem}');",
                        "const { {a} } = db, d = db; d.{b};",
                        "import.meta.glob('../{a}/*.ts'); {name}();",
                        "export interface Shape {}",
                        "export class Shape { {name}() {} }",
                    ],
                    4,
                ),
                "py" => (
                    "",
                    &[
                        "from {a}.{stem} import {name}",
                        "from {a} import {name}",
                        "from {a} import {stem}",
                        "from src import {name}",
                        "from ..{a}.{stem} import {name}",
                        "from .{stem} import *",
                        "from .{a}.{stem} import {name}",
                        "import {a}\n{a}.{stem}.{name}()",
                        "def {name}(): db.{a}",
                        "def {name}(): pass",
                        "from django.apps import apps\napps.get_model('{a}', 'Fee')",
                        "class Fee:\n    label = '{a}'",
                        "__all__ = ['{name}']",
                    ],
                    4,
                ),
                "rs" => (
                    "",
                    &[
                        "pub mod {stem};",
                        "#[cfg(test)]\nmod {stem};",
                        "use crate::{a}::{stem}::{name};",
                        "use crate::{a}::{name};",
                        "use crate::{name};",
                        "use {a}::{name};",
                        "pub use self::{stem}::*;",
                        "pub use super::{a}::{name};",
                        "pub fn {name}() { db.{a}; }",
                        "pub fn {name}() {}",
                        "include!(\"../{a}/{stem}.rs\");",
                    ],
                    4,
                ),
                "go" => (
                    self.pick(&["package {own}", "package {own}", "package {a}"]),
                    &[
                        "import \"shop/src/{a}\"\nvar _ = {a}.{Name}",
                        "import x \"shop/src/{a}/{b}\"\nvar _ = x.{Name}",
                        "import z \"shop/src/{b}\"\nvar {Name} = z.{Name}",
                        "import w \"shop/src/{a}\"\nfunc {Name}() { w.{Name}() }",
                        "import y \"other\"\nvar _ = y.{Name}",
                        "func {Name}() { db.{a} }",
                        "func {Name}() {}",
                        "import _ \"a.test/src/{a}\"",
                    ],
                    3,
                ),
                "kt" => (
                    self.pick(&["package {own}", "package {own}", "package {a}"]),
                    &[
                        "import {a}.{name}",
                        "import {a}.{Stem}",
                        "import {a}.*\nval used: {Stem} = {name}().{name}()",
                        "val near = {Stem}({name}())",
                        "fun {name}() { db.{a} }",
                        "fun Int.{name}() {}",
                        "private fun {name}() {}",
                        "class {Stem} { fun {name}() { db.{a}() } }",
                    ],
                    4,
                ),
                "h" => (
                    "",
                    &[
                        "#include \"../{a}/{stem}.h\"",
                        "#include <{a}/{stem}.h>",
                        "#include \"{stem}.h\"",
                        "void {name}() { db.{a}; }",
                    ],
                    3,
                ),
                "dart" => (
                    "",
                    &[
                        "import '../{a}/{stem}.dart';",
                        "import '../pay/{stem}.dart' as pay;",
                        "import '../cart/{stem}.dart';",
                        "import '../{a}/{stem}.dart' show {name};",
                        "import 'package:{a}/../{stem}.dart';",
                        "export '../{a}/{stem}.dart';",
                        "void {name}() { db.{a}; }",
                    ],
                    3,
                ),
                "php" => (
                    self.pick(&[
                        "<?php namespace {own};",
                        "<?php namespace {own};",
                        "<?php namespace {a};",
                    ]),
                    &[
                        "use {a}\\{Stem};",
                        "new \\{a}\\{Stem}(); new {Stem}();",
                        "use function {a}\\{name};",
                        "class {Self} { function {name}() { db->{a}(); } }",
                        "function {name}() {}",
                    ],
                    4,
                ),
                "cs" => (
                    "",
                    &[
                        "global using {A};",
                        "using {A};",
                        "namespace {Own} { class {Self} { {Stem} used; public void {name}() { db.{a}(); } } }",
                        "namespace {Own} { class {Self} { {A}.{Stem} used = {B}.{Stem}.Make().ToFee(); } }",
                        "namespace {A} { static class {Stem} { public static void ToFee(this int a) {} } }",
                    ],
                    4,
                ),
                "rb" => (
                    "",
                    &[
                        "require_relative '../{a}/{stem}'",
                        "module {Own}\nclass {Self}\ndef {name} = db.{a}\nend\nend",
                        "module {A}\nclass {Self} < {Stem}\nend\nend",
                        "class {Self} < {Stem}\n{A}\nend",
                        "class {Self}\n{A} = 1\nend",
                        "{A}::{Stem}.{name}",
                        "{B}::{Stem}.new",
                    ],
                    4,
                ),
                _ => (
                    self.pick(&[
                        "package {own};",
                        "package {own};",
                        "package {own};",
                        "package {a};",
                    ]),
                    &[
                        "import {a}.{Stem};",
                        "import {a}.*;\nclass User { {Stem} used; }",
                        "import static {a}.{Stem}.{name};",
                        "import {a}.{Stem};\nclass Caller { {Stem} used; int n = used.{name}(); }",
                        "import {a}.{Stem};\nclass Kinds { Object kind = {Stem}.class; }",
                        "public class {Self} { public void {name}() { db.{a}(); } }",
                        "class {Self} { void {name}() { run(); } }",
                    ],
                    3,
                ),
            },
        };
        let count = match most {
            0 => usize::from(!lines.is_empty()),
            1 => self.rng.usize(..=1),
            _ => self.rng.usize(1..=most),
        };
        let mut chosen = Vec::from_iter((0..count).map(|_| self.rng.usize(..lines.len())));
        chosen.sort_unstable();
        let lines = [head].into_iter().chain(chosen.into_iter().map(|index| lines[index]));
        let text = Vec::from_iter(lines.map(|line| self.fill(line, &path))).join("\n");
        self.files.insert(path, text + "\n");
    }

    fn fill(&mut self, template: &str, path: &str) -> String {
        let own = path.rsplit('/').nth(1).unwrap_or("shop");
        let own_stem = path.rsplit('/').next().unwrap().split('.').next().unwrap();
        let fields = [
            ("a", self.pick(&MODULES)),
            ("b", self.pick(&MODULES)),
            ("stem", self.pick(&STEMS)),
            ("name", self.pick(&NAMES)),
            ("outside", if self.language == "go" { "other" } else { self.pick(&MODULES) }),
            (
                "option",
                self.pick(&[
                    "",
                    "",
                    "indirect = true",
                    "indirect = true",
                    "tests = true",
                    "types = false",
                ]),
            ),
            ("own", own),
            ("self", own_stem),
            ("language", self.language),
        ];
        fields.iter().fold(template.into(), |text: String, (field, value)| {
            let text = text.replace(&format!("{{{field}}}"), value);
            text.replace(&format!("{{{}}}", capitalised(field)), &capitalised(value))
        })
    }
}

fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}
