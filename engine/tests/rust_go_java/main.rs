//! What the Markdown cases cannot show of Rust, Go and Java.

mod damage;
mod outlines;
mod parsers;
mod programs;
mod projects;
#[path = "../support/mod.rs"]
mod support;

use wyx_engine::lang::{self, Imports, Language, Outline};

const FILES: [&str; 3] = ["a.rs", "a.go", "A.java"];

fn language(path: &str) -> &'static dyn Language {
    lang::of(path).unwrap()
}

fn imports(path: &str, text: &str) -> Imports {
    lang::parse_imports(path, text)
}

fn outline(path: &str, text: &str) -> Outline {
    lang::with_parser_stack(|| language(path).outline(path, text))
}
