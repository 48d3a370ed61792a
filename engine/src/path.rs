//! Project paths: relative to the root, joined by `/`, with `""` for the root itself.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use wyx_platform::WithSlashes;

/// What a path of the system, or of a payload, becomes in a project. It cannot hold a `\`, and a
/// listing leaves out the names that do. Clippy refuses the other ways to make one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ProjectPath(String);

impl ProjectPath {
    /// `None` if `path` is not spelt as lying in `root`, or has a name that no project path can hold.
    pub fn below(root: &Path, path: &Path) -> Option<ProjectPath> {
        #[expect(clippy::disallowed_methods)]
        let inside = path.strip_prefix(root).ok().filter(|it| it.to_str().is_some())?;
        Some(join("", &inside.with_slashes())).filter(|it| !it.contains('\\')).map(ProjectPath)
    }

    /// The way from `root` to any absolute path, which starts with `..` if that is outside. A `\`
    /// counts as a separator on every system, as it does in TypeScript.
    pub fn towards(root: &Path, path: &Path) -> ProjectPath {
        let [root, path] = [root, path].map(|it| match it.with_slashes() {
            text if text.contains('\\') => text.replace('\\', "/").into(),
            text => text,
        });
        ProjectPath(inside(&path, &root).map_or_else(|| relative(&root, &path), |it| join("", it)))
    }
}

impl std::ops::Deref for ProjectPath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<ProjectPath> for String {
    fn from(path: ProjectPath) -> String {
        path.0
    }
}

/// Paths are short and split very often, and a plain loop starts sooner than `str`'s searchers.
fn split_last(path: &str, separator: u8) -> Option<(&str, &str)> {
    let at = path.bytes().rposition(|byte| byte == separator)?;
    Some((&path[..at], &path[at + 1..]))
}

/// The parent and the name.
pub fn split(path: &str) -> (&str, &str) {
    split_last(path, b'/').unwrap_or(("", path))
}

pub fn parent(path: &str) -> &str {
    split(path).0
}

pub fn name(path: &str) -> &str {
    split(path).1
}

/// The root is shown as `.`.
pub fn shown(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

pub fn extension(path: &str) -> &str {
    let last = path.bytes().rposition(|byte| matches!(byte, b'.' | b'/'));
    last.and_then(|at| path[at..].strip_prefix('.')).unwrap_or_default()
}

/// The file's name up to its last dot.
pub fn stem(path: &str) -> &str {
    let name = name(path);
    split_last(name, b'.').map_or(name, |(stem, _)| stem)
}

pub fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    Parts(path).filter(|part| !part.is_empty())
}

#[derive(Clone)]
struct Parts<'a>(&'a str);

impl<'a> Iterator for Parts<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let rest = Some(std::mem::take(&mut self.0)).filter(|rest| !rest.is_empty())?;
        let Some(at) = rest.bytes().position(|byte| byte == b'/') else { return Some(rest) };
        self.0 = &rest[at + 1..];
        Some(&rest[..at])
    }
}

impl DoubleEndedIterator for Parts<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let rest = Some(self.0).filter(|rest| !rest.is_empty())?;
        let (before, last) = split(rest);
        self.0 = before;
        Some(last)
    }
}

/// `folder`, then each folder above it, ending with the root.
pub fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// Resolves `.` and `..` by their spelling. A result above the root keeps its leading `..`.
pub fn join(folder: &str, relative: &str) -> String {
    let mut joined = String::with_capacity(folder.len() + relative.len() + 1);
    joined.push_str(folder);
    for part in parts(relative).filter(|part| *part != ".") {
        if part == ".." && !matches!(name(&joined), "" | "..") {
            joined.truncate(parent(&joined).len());
        } else {
            joined.extend([if joined.is_empty() { "" } else { "/" }, part]);
        }
    }
    joined
}

/// `path` relative to `folder`, if it is that folder or lies in it.
pub fn inside<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    // The C library's comparison is slow for an empty text, whose address is not mapped.
    if folder.is_empty() {
        return Some(path);
    }
    match path.strip_prefix(folder)? {
        rest if rest.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

pub fn is_inside(path: &str, folder: &str) -> bool {
    inside(path, folder).is_some()
}

/// The last `count` parts of the path, or all of it.
pub fn ending(path: &str, count: usize) -> &str {
    path.rmatch_indices('/').nth(count - 1).map_or(path, |(slash, _)| &path[slash + 1..])
}

/// Whether the last parts of `path` are those of `ending`.
pub fn ends_in(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

/// How many leading parts two paths have in common.
pub fn shared_depth(a: &str, b: &str) -> usize {
    parts(a).zip(parts(b)).take_while(|(a, b)| a == b).count()
}

/// The way from `folder` to `path`, such as `../orders/service.ts`.
pub fn relative(folder: &str, path: &str) -> String {
    let shared = shared_depth(folder, path);
    let up = parts(folder).skip(shared).map(|_| "..");
    up.chain(parts(path).skip(shared)).collect::<Vec<_>>().join("/")
}

/// `path` as a relative URL.
pub fn as_link(path: &str) -> impl std::fmt::Display {
    const ENCODED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    utf8_percent_encode(path, ENCODED)
}
