//! Test cases in Markdown. Each `##` heading starts a project and is one test. Each code block whose
//! info string ends in a path is one of its files, and one more block holds the expected output.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Parser, Tag};

#[derive(Default)]
pub struct Case {
    title: String,
    files: Vec<(String, String)>,
    pub expected: Option<String>,
}

impl Case {
    /// Each file's path and text.
    pub fn files(&self) -> Vec<(&str, &str)> {
        self.files.iter().map(|(path, text)| (&**path, &**text)).collect()
    }
}

/// Compares `output` with the block named `expected_block`, for every case of every page in `folder`.
/// The folder is relative to the crate.
pub fn run(folder: &str, expected_block: &str, output: fn(&Case) -> String) -> ExitCode {
    let pages = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut trials = Vec::new();
    for page in pages.map(|entry| entry.unwrap().path()) {
        let cases = read(&fs::read_to_string(&page).unwrap(), expected_block);
        assert!(!cases.is_empty(), "{} has no cases", page.display());
        for case in cases {
            let name = format!("{}::{}", page.file_stem().unwrap().display(), slug(&case.title));
            trials.push(Trial::test(name, move || {
                let expected = case.expected.as_ref().ok_or("the case expects nothing")?;
                let found = output(&case);
                if found != *expected {
                    return Err(format!("expected:\n{expected}found:\n{found}").into());
                }
                Ok(())
            }));
        }
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn read(markdown: &str, expected_block: &str) -> Vec<Case> {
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
                    name if name == expected_block => case.expected = Some(text),
                    path => case.files.push((path.into(), text)),
                }
            }
            _ => {}
        }
    }
    cases
}

/// A title as the name of a test, which a shell needs no quotes for.
fn slug(title: &str) -> String {
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}
