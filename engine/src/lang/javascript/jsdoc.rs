//! The types that a JavaScript file imports in its JSDoc comments.

use memchr::memmem;

use super::collect::Located;
use super::script::Script;
use crate::lang::Import;
use crate::text;

/// An import in a comment ends within this many bytes.
const REACH: usize = 1000;

/// `{import("./a").T}` and `@import { T } from "./a"`.
pub fn imports(script: &Script) -> Vec<Located> {
    let mut found = Vec::new();
    if script.dialect.is_typescript() {
        return found;
    }
    for literal in script.scan().literals.iter().filter(|it| it.is_comment) {
        let Some(comment) =
            script.text.get(literal.range.clone()).filter(|it| it.starts_with("/**"))
        else {
            continue;
        };
        for at in memmem::find_iter(comment.as_bytes(), "import") {
            let before = &comment[comment.floor_char_boundary(at.saturating_sub(REACH))..at];
            let after = &comment[at + "import".len()..comment.floor_char_boundary(at + REACH)];
            let read = if before.ends_with('@') {
                tag(after)
            } else if is_in_type(before) {
                call(after)
            } else {
                None
            };
            if let Some((mut import, rest)) = read {
                import.is_type_only = true;
                let start = literal.range.start + at;
                let bytes = start..start + "import".len() + after.len() - rest.len();
                found.push(Located { bytes, import, alias: None });
            }
        }
    }
    found
}

/// Whether the braces that follow the last tag are still open. An example is code, and no type.
fn is_in_type(before: &str) -> bool {
    let Some((_, tag)) = before.rsplit_once('@') else { return false };
    let rest = tag.trim_start_matches(char::is_alphabetic).trim_start();
    !tag.starts_with("example")
        && rest.starts_with('{')
        && rest.matches('{').count() > rest.matches('}').count()
}

/// The import, and the text after it.
fn call(text: &str) -> Option<(Import, &str)> {
    let (specifier, rest) = quoted(text.strip_prefix('(')?)?;
    let rest = rest.strip_prefix(')')?;
    let name = rest.strip_prefix('.').and_then(|it| text::words(it).next());
    Some((Import::new(specifier, [name.map_or(Import::ANY_NAME, |(_, name)| name)]), rest))
}

fn tag(text: &str) -> Option<(Import, &str)> {
    let (clause, rest) = text.split_once(" from ").filter(|(clause, _)| !clause.contains('@'))?;
    let (specifier, rest) = quoted(rest)?;
    let Some((_, listed)) = clause.split_once('{') else {
        let name = if clause.contains("* as") { Import::ANY_NAME } else { "default" };
        return Some((Import::new(specifier, [name]), rest));
    };
    let names = listed.split(',').filter_map(|item| Some(text::words(item).next()?.1));
    Some((Import::new(specifier, names), rest))
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix(['"', '\''])?.split_once(['"', '\'']).filter(|(it, _)| !it.contains('\n'))
}
