//! Runs the cases in `cases/`. The `imports` block of each says what its files import:
//!
//! ```text
//! cart/a.ts:1 ../pay/fee -> pay/fee.ts (fee) type
//! cart/a.ts:2 react -> external
//! cart/b.ts:7 problem
//! ```
//!
//! The files of each are also read after seeded damage.

#[path = "../support/cases.rs"]
mod cases;
mod damage;
#[path = "../support/mod.rs"]
mod support;

use std::fmt::Write;
use std::process::ExitCode;

use wyx_engine::lang::{self, Resolution};
use wyx_engine::tree::Tree;

fn main() -> ExitCode {
    cases::run("tests/imports/cases", "imports", |case| {
        damage::check(case);
        let (_folder, tree) = support::project(&case.files());
        imports(&tree)
    })
}

fn imports(tree: &Tree) -> String {
    let mut out = String::new();
    let mut files: Vec<_> = tree.top().files_below().collect();
    files.sort_by_key(|file| file.path());
    for file in files {
        let (path, Some(language)) = (file.path(), lang::of(file.path())) else { continue };
        let imports = lang::imports(tree, file);
        for import in imports.list.iter().chain(language.implied_imports(tree, file)) {
            let targets = match language.resolve(tree, path, import) {
                _ if import.is_computed => vec!["unknown".into()],
                Resolution::Unknown(_) => vec!["unknown".into()],
                Resolution::External => vec!["external".into()],
                Resolution::Found(targets) => (targets.iter())
                    .map(|target| {
                        let origin = target.origin.map(|file| format!(" -> {}", file.path()));
                        let names = target.names.join(", ");
                        format!("{}{} ({names})", target.place.path(), origin.unwrap_or_default())
                    })
                    .collect(),
            };
            let flags = [(import.is_type_only, " type"), (import.is_test_only, " test")];
            let flags: String = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
            for target in targets {
                writeln!(
                    out,
                    "{path}:{} {} -> {target}{flags}",
                    import.span.line,
                    import.specifier()
                )
                .unwrap();
            }
        }
        if let Some(problem) = &imports.problem {
            writeln!(out, "{path}:{} problem", problem.line).unwrap();
        }
        for (manifest, problem) in language.manifest_problems(tree, path) {
            writeln!(out, "{manifest}:{} problem for {path}", problem.line).unwrap();
        }
    }
    out
}
