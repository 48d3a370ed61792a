//! Where an import stands in its file, and which outside package it names.

use fastrand::Rng;
use wyx_engine::lang::{self};
use wyx_engine::text::{self, Span};

/// `«` and `»` mark what is underlined, and `§` stands for a name that is new each time.
const JAVASCRIPT: &[&str] = &[
    "«import a, { b } from './§';»",
    "«import {\n  a, // é\n  b\n} from './§';»",
    "«export * from \"./§\";»",
    "«export { a } from './§';»",
    "const { a } = «require('./§')»;",
    "f('😀', «require('./§')».a, await «import(\n'./§'\n)»);",
    "«import(«require('./§')».a)»;",
    "function f() { return '😀' }",
];

const PYTHON: &[&str] = &[
    "«import §»",
    "import «§», «§.b as c»",
    "«from .§ import (\n    a,  # é\n    b,\n)»",
    "x = '😀'; «from § import a»; y = 1",
    "if x:\n\t«import § as a»  # 😀",
    "f('😀', «importlib.import_module('§')»)",
];

const RUST: &[&str] = &[
    "use «crate::§::A»;",
    "pub use «§::a as §»;",
    "use crate::{\n    «§::A»,\n    «§::*»,\n};",
    "use §::{«A, B»};",
    "fn f() { g(\"😀\", «crate::§::pay»(), «::§::Fee»::new()) }",
];

const GO: &[&str] = &["import «\"a/§\"»", "import (\n\t«. \"a/§\"» // é\n\t/* 😀 */ «§ `b/§`»\n)"];

const JAVA: &[&str] = &[
    "«import a.§.B;»",
    "«import static a.§\n    .B.*;»",
    "class A { Object a = f(\"😀\", «a.§.Fee».of()); }",
];

/// Statements on lines of their own, with enough filler for the pre-scanners to be used at times.
fn program(statements: &[&str], comment: &str, random: &mut Rng) -> String {
    let mut program = String::new();
    for _ in 0..random.usize(1..8) {
        for c in random.choice(statements).unwrap().chars() {
            if c == '§' {
                program += &format!("m{}", program.len());
            } else {
                program.push(c);
            }
        }
        let filler = "é😀 ".repeat(random.choice([0, 1, 700]).unwrap());
        program += &format!("\n{comment} {filler}\n");
    }
    program.replace('\n', random.choice(["\n", "\r\n"]).unwrap())
}

/// The text without its marks, and the spans that they enclose in the order of their starts.
fn unmark(marked: &str) -> (String, Vec<Span>) {
    let (mut spans, mut open) = (Vec::<Span>::new(), Vec::new());
    let (mut line, mut column) = (1, 1);
    for c in marked.chars() {
        match c {
            '«' => {
                open.push(spans.len());
                spans.push(Span { line, column, ..Span::default() });
            }
            '»' => {
                let span = &mut spans[open.pop().unwrap()];
                (span.end_line, span.end_column) = (line, column);
            }
            '\n' => (line, column) = (line + 1, 1),
            '\u{feff}' => {}
            _ => column += 1,
        }
    }
    (marked.replace(['«', '»'], ""), spans)
}

fn text_under(text: &str, span: Span) -> String {
    let text = text::without_bom(text);
    let index = |line: u32, column: u32| {
        let before = text.split_inclusive('\n').take(line as usize - 1);
        before.flat_map(str::chars).count() + column as usize - 1
    };
    text.chars()
        .take(index(span.end_line, span.end_column))
        .skip(index(span.line, span.column))
        .collect()
}

fn notebook(code: &str, random: &mut Rng) -> String {
    let lines: Vec<&str> = code.split_inclusive('\n').collect();
    let source = if random.bool() { serde_json::json!(lines) } else { code.into() };
    let cells = serde_json::json!({"cells": [{"cell_type": "code", "source": source}]});
    let json = if random.bool() { format!("{cells:#}") } else { cells.to_string() };
    json.replace('😀', random.choice(["😀", r"\ud83d\ude00"]).unwrap())
}

#[test]
fn each_span_is_the_marked_text_and_holds_the_specifier() {
    let mut random = Rng::with_seed(1);
    let files = [
        ("a.ts", JAVASCRIPT, "//"),
        ("a.vue", JAVASCRIPT, "//"),
        ("a.svelte", JAVASCRIPT, "//"),
        ("a.py", PYTHON, "#"),
        ("a.ipynb", PYTHON, "#"),
        ("a.rs", RUST, "//"),
        ("a.go", GO, "//"),
        ("A.java", JAVA, "//"),
    ];
    for (path, statements, comment) in files.into_iter().cycle().take(800) {
        let code = program(statements, comment, &mut random);
        let marked = match path {
            "a.vue" | "a.svelte" => {
                format!("<p>😀</p><script src=\"«./linked\">»</script><script>{code}</script>")
            }
            "a.ipynb" => notebook(&code, &mut random),
            _ => code,
        };
        let (text, expected) =
            unmark(&[random.choice(["", "\u{feff}"]).unwrap(), &marked].concat());
        let imports = lang::parse_imports(path, &text);
        let spans: Vec<Span> = imports.list.iter().map(|import| import.span.unpacked()).collect();
        assert_eq!(spans, expected, "{path}\n{marked}");
        for import in imports.list {
            // A Rust leaf in braces leaves out the path before them, and a Java name may be wrapped.
            let mut written = text_under(&text, import.span.unpacked());
            written.retain(|c| !c.is_whitespace());
            let specifier = import.specifier().trim_start_matches("crate::");
            assert!(written.contains(specifier) || written == "A,B", "{written} {import:?}");
        }
    }
}

#[test]
fn a_span_starts_on_the_line_that_findings_name() {
    for (path, marked) in [
        ("a.py", "«import a, \\\n  b»"),
        ("a.rs", "use a::\n  «b as c»;"),
        ("a.vue", "<script\n  src='./a'\n«>»</script>"),
    ] {
        let (text, expected) = unmark(marked);
        let imports = lang::parse_imports(path, &text).list;
        assert_eq!(imports.last().unwrap().span.unpacked(), expected[0], "{marked}");
    }
}

#[test]
fn a_minified_line_has_columns_throughout() {
    let call = format!("require('./a'),'{}',", "é".repeat(40));
    let imports = lang::parse_imports("a.js", &format!("f({})", call.repeat(40_000))).list;
    let column = 3 + 39_999 * call.chars().count() as u32;
    let expected = Span { line: 1, column, end_line: 1, end_column: column + 14 };
    assert_eq!(imports.last().unwrap().span.unpacked(), expected);
}

#[test]
fn an_outside_import_names_its_package() {
    for (path, code, expected) in [
        ("a.ts", "import 'react'", Some("react")),
        ("a.ts", "import 'react-dom/client?inline'", Some("react-dom")),
        ("a.ts", "import '@prisma/client/runtime'", Some("@prisma/client")),
        ("a.ts", "import 'fs'", Some("node:fs")),
        ("a.ts", "import 'fs/promises'", Some("node:fs")),
        ("a.ts", "import 'node:fs/promises'", Some("node:fs")),
        ("a.ts", "import 'buffer/'", Some("buffer")),
        ("a.ts", "import 'jsr:@std/fs/copy'", Some("jsr:@std/fs")),
        ("a.ts", "import '../node_modules/a/b.js'", Some("a")),
        ("a.ts", "import '../../outside'", None),
        ("a.py", "from sqlalchemy.orm import Session", Some("sqlalchemy")),
        ("a.py", "from .. import a", None),
        ("a.go", "import \"database/sql\"", Some("database/sql")),
        ("a.go", "import \"github.com/a/b/c\"", Some("github.com/a/b/c")),
        ("A.java", "import org.web.bind.Binder.Inner;", Some("org.web.bind")),
        ("A.java", "import org.web.bind.*;", Some("org.web.bind")),
        ("A.java", "import static org.junit.Assert.fail;", Some("org.junit")),
        ("a.rs", "use serde::{de, ser};", Some("serde")),
        ("a.rs", "use ::std::fs;", Some("std")),
        ("a.rs", "extern crate libc;", Some("libc")),
        ("a.rs", "use super::a;", None),
    ] {
        let import = &lang::parse_imports(path, code).list[0];
        assert_eq!(lang::of(path).unwrap().package(import).as_deref(), expected, "{code}");
    }
}
