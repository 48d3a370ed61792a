//! The imports that stand in string literals: `include!("../a.rs")` and `#[serde(with = "crate::a")]`.

use super::imports::{IN_PLACE, INCLUDE};
use crate::lang::reader::{Tokens, is_capitalised};
use crate::lang::{Import, Resolution, Target};
use crate::path;
use crate::text::is_word;
use crate::tree::Tree;

/// The keys of attributes whose value is a path.
const PATH_KEYS: [&str; 11] = [
    "with",
    "serialize_with",
    "deserialize_with",
    "schema_with",
    "skip_serializing_if",
    "default",
    "from",
    "try_from",
    "into",
    "remote",
    "function",
];

/// The import that the string at this token makes.
pub fn import_at(tokens: &Tokens, at: usize) -> Option<Import> {
    let string = tokens.string(at)?;
    let before = |distance: usize| tokens.text(at.wrapping_sub(distance));
    if [before(3), before(2), before(1)] == ["include", "!", "("] {
        let mut import = Import::new(string, [Import::ANY_NAME]);
        import.form = INCLUDE;
        return Some(import);
    }
    let is_value = matches!(before(3), "(" | ",") && PATH_KEYS.contains(&before(2));
    if !is_value || before(1) != "=" || !string.starts_with("crate::") {
        return None;
    }
    let mut segments = Vec::from_iter(string.split("::").take(super::syntax::MAX_SEGMENTS));
    if let Some(first_type) = segments.iter().position(|name| is_capitalised(name)) {
        segments.truncate(first_type + 1);
    }
    let mut import = Import::new(&segments.join("::"), []);
    import.form = IN_PLACE;
    segments.iter().all(|name| name.chars().all(is_word)).then_some(import)
}

pub fn resolve_include<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let included = path::join(path::parent(from), import.specifier());
    match tree.file(&included) {
        Some(file) => Resolution::Found(vec![Target::file(file, import.names())]),
        None if path::is_inside(&included, "..") => Resolution::External,
        None => Resolution::Unknown("it matches no file in the project".into()),
    }
}
