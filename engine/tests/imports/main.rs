//! Runs the Markdown files in `cases/`. Each `##` heading starts a project, each code block whose
//! info string ends in a path is one of its files, and the `imports` block is what they import:
//!
//! ```text
//! cart/a.ts:1 ../pay/fee -> pay/fee.ts (fee) type
//! cart/a.ts:2 react -> external
//! cart/b.ts:7 problem
//! ```

#[path = "../support/mod.rs"]
mod support;

use std::fmt::Write;
use std::fs;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag};
use wyx_engine::lang::{self, Resolution, Source};
use wyx_engine::tree::Tree;

#[derive(Default)]
struct Case {
    title: String,
    files: Vec<(String, String)>,
    expected: Option<String>,
}

fn cases(markdown: &str) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let mut events = Parser::new(markdown);
    while let Some(event) = events.next() {
        let Event::Start(tag @ (Tag::Heading { .. } | Tag::CodeBlock(_))) = event else { continue };
        let inner = events.by_ref().take_while(|event| !matches!(event, Event::End(_)));
        let text: String = inner
            .filter_map(|event| match event {
                Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                _ => None,
            })
            .collect();
        match tag {
            Tag::Heading { level: HeadingLevel::H2, .. } => {
                cases.push(Case { title: text, ..Case::default() })
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                let case = cases.last_mut().unwrap();
                match info.split(' ').next_back().unwrap() {
                    "imports" => case.expected = Some(text),
                    path => case.files.push((path.into(), text)),
                }
            }
            _ => {}
        }
    }
    cases
}

fn imports(tree: &Tree) -> String {
    let mut out = String::new();
    let mut files: Vec<_> = tree.top().files_below().collect();
    files.sort_by_key(|file| file.path());
    for file in files {
        let (path, Some(language)) = (file.path(), lang::of(file.path())) else { continue };
        let imports = &Source::of(tree, file).imports;
        for import in &imports.list {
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
                writeln!(out, "{path}:{} {} -> {target}{flags}", import.line, import.specifier())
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

fn run(name: &str) {
    let page = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/imports/cases/{name}.md"));
    let cases = cases(&fs::read_to_string(page).unwrap());
    assert!(!cases.is_empty());
    let mut failures = String::new();
    for case in cases {
        let files: Vec<_> = case.files.iter().map(|(path, text)| (&**path, &**text)).collect();
        let (_folder, tree) = support::project(&files);
        let found = imports(&tree);
        let expected = case.expected.expect(&case.title);
        if found != expected {
            writeln!(failures, "## {}\nexpected:\n{expected}found:\n{found}", case.title).unwrap();
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

macro_rules! pages {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            run(stringify!($name));
        }
    )*};
}

pages!(go, java, javascript, python, rust);
