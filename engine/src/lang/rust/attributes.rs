//! What stands before an item: `#[cfg(test)]`, `#[path]`, `#[derive]` and its visibility.

use crate::lang::reader::kind::PATH;
use crate::lang::reader::{TokenRange, Tokens};

/// A type that derives one of these is data, since nobody compares or serialises a service.
const DATA_TRAITS: [&str; 9] = [
    "Serialize",
    "Deserialize",
    "PartialEq",
    "Eq",
    "Hash",
    "Error",
    "FromRow",
    "Queryable",
    "Message",
];

#[derive(Default)]
pub struct Attributes<'a> {
    pub path: Option<&'a str>,
    pub is_public: bool,
    pub derives_data: bool,
}

impl<'a> Attributes<'a> {
    pub fn add(&mut self, tokens: &Tokens<'a>, bracket: usize) {
        match tokens.text(bracket + 1) {
            "macro_export" => self.is_public = true,
            "path" => self.path = tokens.string(bracket + 3),
            "derive" | "cfg_attr" => {
                for at in tokens.level(tokens.inside(bracket + 2)) {
                    self.derives_data |= DATA_TRAITS.contains(&tokens.text(at));
                    if tokens.text(at) == "path" && self.path.is_none() {
                        self.path = tokens.string(at + 2);
                    }
                }
            }
            _ => {}
        }
    }
}

/// Whether this is `#[test]`, `#[tokio::test]`, `#[bench]` or a test-only `#[cfg(…)]`.
pub fn marks_test(tokens: &Tokens, bracket: usize) -> bool {
    match tokens.chain(bracket + 1, PATH).last().map(|last| tokens.text(last)) {
        Some("cfg") => needs_test(tokens, bracket + 3),
        name => matches!(name, Some("test" | "bench" | "rstest" | "test_case")),
    }
}

fn needs_test(tokens: &Tokens, predicate: usize) -> bool {
    let parts = tokens.split(tokens.inside(predicate + 1), b',');
    let mut parts = parts.map(|part| needs_test(tokens, part.start));
    match tokens.text(predicate) {
        "test" | "doctest" => true,
        "all" => parts.any(|needs| needs),
        "any" => parts.all(|needs| needs),
        _ => false,
    }
}

/// Where the item, statement, field or arm that starts `rest` ends.
pub fn end_of_subject(tokens: &Tokens, rest: TokenRange) -> usize {
    let is_prefix = |at: &usize| matches!(tokens.text(*at), "#" | "[" | "pub" | "(");
    let first = tokens.level(rest.clone()).find(|at| !is_prefix(at)).unwrap_or(rest.end);
    let ends: &[u8] = match tokens.text(first) {
        "const" if tokens.kind(first + 2) != b':' => b";{",
        "use" | "let" | "const" | "static" | "type" => b";",
        "fn" | "impl" | "struct" | "enum" | "trait" | "async" | "unsafe" | "extern" => b";{",
        _ => b";{,",
    };
    let mut end = tokens.find(rest.clone(), ends);
    // A pattern's braces are followed by its arm, and an `if` by its `else`.
    while tokens.kind(end) == b'{' && matches!(tokens.text(tokens.after(end)), "=>" | "else") {
        end = tokens.find(tokens.after(end)..rest.end, ends);
    }
    tokens.after(end).min(rest.end)
}
