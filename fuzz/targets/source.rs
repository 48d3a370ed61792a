//! Any text is a source file, which is read and resolved within its bounds. Its first line is the
//! file's name, and so chooses the reader. What follows a form feed is a second file, which the
//! first may use.
#![no_main]

use std::sync::LazyLock;

use wyx_engine::project::Project;
use wyx_engine::{graph, lang};

/// An extension, if only its reader is to be fuzzed.
static ONLY: LazyLock<Option<String>> = LazyLock::new(|| std::env::var("WYX_FUZZ_ONLY").ok());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let all = wyx_engine::text::decode(bytes.into());
    let (name, text) = all.split_once('\n').unwrap_or_default();
    let Some(language) = lang::of(name).filter(|_| !name.contains('/')) else { return };
    if ONLY.as_ref().is_some_and(|only| !language.extensions().contains(&only.as_str())) {
        return;
    }
    let (text, used) = text.split_once('\x0c').unwrap_or((text, ""));
    let other = ["lib/", name].concat();
    let files = [(name, text), (&other, used), ("user.js", "import 'a';")];
    let project =
        Project::in_memory(&files.map(|(path, text)| (path.into(), Some(text.into()))).into());
    for file in project.tree.top().files_below() {
        lang::outline(&project.tree, file);
        graph::edges(&project.tree, file);
    }
    let inert = lang::with_parser_stack(|| language.inert_ranges(name, text));
    assert!(inert.iter().all(|range| text.get(range.clone()).is_some()));
});
