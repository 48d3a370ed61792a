//! The imports that stand in string literals: `include!("../a.rs")` and `#[serde(with = "crate::a")]`.

use super::imports::INCLUDE;
use crate::lang::reader::{Tokens, is_capitalised};
use crate::lang::{Import, Resolution, Target};
use crate::path;
use crate::text::is_word;
use crate::tree::Tree;

/// The keys of attributes whose value is a path.
const PATH_KEYS: [&str; 12] = [
    "as",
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

/// The file that the string at this token names, if it is the argument of `include!`.
pub fn included<'a>(tokens: &Tokens<'a>, at: usize) -> Option<&'a str> {
    let before = |distance: usize| tokens.text(at.wrapping_sub(distance));
    tokens.string(at).filter(|_| [before(3), before(2), before(1)] == ["include", "!", "("])
}

pub fn include_at(tokens: &Tokens, at: usize) -> Option<Import> {
    let mut import = Import::new(included(tokens, at)?, [Import::ANY_NAME]);
    import.form = INCLUDE;
    Some(import)
}

/// The segments of the path that the string at this token of an attribute has first.
pub fn path_at<'a>(
    tokens: &Tokens<'a>,
    at: usize,
) -> Option<impl Iterator<Item = &'a str> + use<'a>> {
    let string = tokens.string(at).filter(|_| tokens.kind_before(at) == b'=')?;
    let (key, is_rooted) = (
        tokens.text_before(at - 1),
        string.starts_with("crate::") || string.starts_with("super::"),
    );
    let is_prose = matches!(
        key,
        "doc" | "note" | "reason" | "rename" | "expected" | "target" | "name" | "alias"
    );
    // In `Vec<crate::Fee>`, the path is an argument.
    let mut paths = string.split('(').next()?.split(['<', '>', ',']).map(str::trim);
    let path = paths.find(|it| it.contains("::"))?.trim_end_matches(':');
    let is_plain = path.split("::").all(|name| !name.is_empty() && name.chars().all(is_word));
    let is_path = PATH_KEYS.contains(&key) || is_rooted && !is_prose;
    (is_path && is_plain && path.contains("::") && !is_capitalised(path)).then(|| path.split("::"))
}

pub fn resolve_include<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let included = path::join(path::parent(from), import.specifier());
    match tree.file(&included) {
        Some(file) => Resolution::Found(vec![Target::file(file, import.names())]),
        None if path::is_inside(&included, "..") => Resolution::External,
        None => Resolution::Unknown("it matches no file in the project".into()),
    }
}
