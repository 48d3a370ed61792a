//! The files of the cases, half written, oddly saved or nested too deep.

use fastrand::Rng;
use wyx_engine::graph;
use wyx_engine::lang::{self, MAX_NESTING};
use wyx_engine::project::Project;

use crate::cases::Case;

const ROUNDS: usize = 40;

const MARKS: [&str; 30] = [
    "\"", "'", "`", "\\", "{", "}", "(", ")", "[", "]", "<", ">", "#", ":", "::", ";", ".", "*/",
    "/*", "é", "\0", "\n", "$", "${", "#{", "@", "?", "%", "<<", "=",
];

fn in_memory(files: &[(&str, String)]) -> Project {
    Project::in_memory(
        &files.iter().map(|(path, text)| ((*path).into(), Some((&**text).into()))).collect(),
    )
}

/// Panics if a reader does, or if it points outside the text.
pub fn check(case: &Case) {
    let mut rng = Rng::with_seed(1);
    for _ in 0..ROUNDS {
        let files = Vec::from_iter(
            case.files().into_iter().map(|(path, text)| (path, damaged(text, &mut rng))),
        );
        let tree = in_memory(&files).tree;
        for (path, text) in &files {
            let Some((file, language)) = tree.file(path).zip(lang::of(path)) else { continue };
            lang::outline(&tree, file);
            for edge in graph::edges(&tree, file) {
                assert!(edge.import.span.line as usize <= text.split('\n').count(), "{text}");
            }
            let inert = lang::with_parser_stack(|| language.inert_ranges(path, text));
            assert!(inert.iter().all(|range| text.get(range.clone()).is_some()), "{text}");
        }
    }
    for (path, text) in case.files().into_iter().filter(|(path, _)| lang::of(path).is_some()) {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let tree = in_memory(&[(path, saved)]).tree;
        let places = |imports: &lang::Imports| {
            let list = imports.list.iter().map(|it| (it.specifier().to_string(), it.span.line));
            (Vec::from_iter(list), imports.problem.is_some())
        };
        let Some(file) = tree.file(path) else { continue };
        assert_eq!(
            places(lang::imports(&tree, file)),
            places(&lang::parse_imports(path, text)),
            "{path}"
        );
    }
}

fn damaged(text: &str, rng: &mut Rng) -> String {
    let mut text = text.to_string();
    for _ in 0..rng.usize(..4) {
        let at = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(if rng.u8(..8) == 0 {
            text.len()
        } else {
            at + rng.usize(..12)
        });
        let times = if rng.u8(..40) == 0 { MAX_NESTING + 1 } else { 1 };
        text.replace_range(at..end, &MARKS[rng.usize(..MARKS.len())].repeat(times));
    }
    text
}
