//! Checks that the partial parse agrees with the full one.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Source, imports, outline};
use crate::lang::{MAX_SOURCE_BYTES, Outline, Scanned, with_parser_stack};

/// Panics if they differ. Returns whether `text` is valid and the partial parse was sure of it.
fn compare(label: &str, text: &str) -> bool {
    let compare = |source: &Source| {
        let (mut code, scan) = (source.code().unwrap(), &source.scan);
        let Ok(whole) = imports::from_whole(&mut code, scan) else { return false };
        assert!(scan.fault.is_none(), "valid code was refused: {label}");
        let (short, is_certain) = imports::from_pieces(&mut code, scan);
        let is_certain = is_certain && !scan.is_doubtful;
        assert!(!is_certain || short == whole, "{label}\n{short:#?}\n{whole:#?}");
        is_certain
    };
    with_parser_stack(|| {
        let mut source = Source::of("a.py", text);
        if !compare(&source) {
            return false;
        }
        let whole = outline::read_without(source.code().unwrap(), &[], ("", ""));
        assert!(source.outline() == whole, "outline of {label}");
        if let Some(abridged) = source.abridged_outline() {
            assert_eq!(names_only(abridged), names_only(whole), "exports of {label}");
        }
        true
    })
}

fn names_only(mut outline: Outline) -> impl Eq + std::fmt::Debug {
    let symbols = outline.symbols.drain(..).filter(|symbol| symbol.parent.is_none());
    let names = symbols.map(|it| (it.name, it.is_public));
    (BTreeSet::from_iter(names), outline)
}

#[rustfmt::skip]
const STATEMENTS: [&str; 30] = [
    "import a", "import a.b as c, d", "from . import a", "from.a import(b,\nc,# import d)\n)",
    "from \\\n a \\\n import *", "from importlib import import_module", "import_module('a.b')",
    "x = [importlib.import_module(n) for n in y]", "f'{__import__(\"a\")}'", "x.import_module('a')",
    "(importlib\n.import_module('a'))", "x = 'import a'", "'''\nimport a\n'''", "x = '\\\nimport a'",
    r#"r"\"; import a""#, r#"f"{x["'"]!r:>{w}} {{ import a""#, r"f'\N{DASH}\{x}' rf'\N{x}'",
    "f'''{\nx # '''\n:#x}'''", "x = {1: lambda: 2}[1:]", "x: 'int' = (y := 1)", "x = lambda: a.b",
    "importé = éimport", "x = (yield\nfrom y)", r#""" """"a\"""" """#, "x = 1if'#'else b''",
    "y = TYPE_CHECKING", "pass", "t'{x=}' F'{x:{{1}}}'", "lazy import a", "x = \\\n 1",
];

#[rustfmt::skip]
const CONDITIONS: [&str; 10] = [
    "TYPE_CHECKING", "t.TYPE_CHECKING", "not TYPE_CHECKING", "(x and\nTYPE_CHECKING)", "x[1:]",
    "x or TYPE_CHECKING", "x or not TYPE_CHECKING", "'TYPE_CHECKING'", "y := TYPE_CHECKING", "x",
];

fn simple_line(rng: &mut Rng) -> String {
    let statements: Vec<_> = (0..rng.u8(1..3)).map(|_| rng.choice(STATEMENTS).unwrap()).collect();
    statements.join("; ") + rng.choice(["\n", "\n\n", ";\n", " # it's (\n#\n"]).unwrap()
}

fn block(rng: &mut Rng, indent: &str, out: &mut String) {
    for _ in 0..rng.u8(1..4) {
        let mut condition = |keyword| format!("{keyword} {}", rng.choice(CONDITIONS).unwrap());
        let (first, second) = (condition("if"), condition("elif"));
        let headers: &[&str] = match rng.u8(..if indent.len() > 4 { 1 } else { 10 }) {
            0..3 => &[],
            3 => &[&first],
            4 => &[&first, &second, "else"],
            5 => &[&first, "else"],
            6 => &["try", "except E", "else"],
            7 => &["for x in y", "else"],
            8 => &["class C(B)"],
            _ => &["def f(a: int = 1) -> 'T'"],
        };
        if headers.is_empty() {
            out.extend([indent, &simple_line(rng)]);
        }
        for header in headers {
            out.extend([indent, header, ":"]);
            if rng.u8(..4) == 0 {
                *out += &simple_line(rng);
            } else {
                *out += "\n";
                let deeper = indent.to_owned() + rng.choice(["  ", "    ", "\t"]).unwrap();
                block(rng, &deeper, out);
            }
        }
    }
}

#[test]
fn partial_parse_agrees_with_the_full_parser() {
    let (mut rng, mut certain) = (Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let mut text = String::new();
        block(&mut rng, "", &mut text);
        let mut text = text.replace('\n', rng.choice(["\n", "\n", "\r\n", "\r"]).unwrap());
        certain += usize::from(compare(&text, &text));
        let at = text.floor_char_boundary(rng.usize(..text.len()));
        match rng.choice(*b"'\"\\#{}():; \n\x0cf").filter(|_| rng.bool()) {
            Some(stray) => text.insert(at, stray.into()),
            None => _ = text.remove(at),
        }
        compare(&text, &text);
    }
    assert!(certain > 600, "only {certain} programs took the partial parse");
}

#[test]
#[ignore = "needs a folder of Python code in WYX_CORPUS"]
fn partial_parse_agrees_on_a_corpus() {
    let root = std::fs::canonicalize(std::env::var("WYX_CORPUS").unwrap()).unwrap();
    let tree = crate::project::Project::open(root).tree;
    let files = tree.top().files_below().filter(|file| file.name().ends_with(".py"));
    let texts = files.filter_map(|it| Some((it.path(), tree.read(it, MAX_SOURCE_BYTES).ok()?)));
    let results: Vec<bool> = texts.map(|(path, text)| compare(path, &text)).collect();
    let certain = results.iter().filter(|&&is_certain| is_certain).count();
    println!("{certain} of {} files took the partial parse", results.len());
    assert!(certain > 0);
}
