//! Any text is a source file, which is read and resolved within its bounds. Its first line is the
//! file's name, and so chooses the reader.
#![no_main]

use wyx_engine::project::Project;
use wyx_engine::{graph, lang};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let all = wyx_engine::text::decode(bytes.into());
    let (name, text) = all.split_once('\n').unwrap_or_default();
    let Some(language) = lang::of(name).filter(|_| !name.contains('/')) else { return };
    let files = [(name, text), ("user.js", "import 'a';")];
    let project =
        Project::in_memory(&files.map(|(path, text)| (path.into(), Some(text.into()))).into());
    for file in project.tree.top().files() {
        lang::outline(&project.tree, file);
        graph::edges(&project.tree, file);
    }
    let inert = lang::with_parser_stack(|| language.inert_ranges(name, text));
    assert!(inert.iter().all(|range| text.get(range.clone()).is_some()));
});
