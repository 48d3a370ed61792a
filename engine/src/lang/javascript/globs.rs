//! The files that `import.meta.glob` and `require.context` load.

use regex::bytes::RegexBuilder;

use super::project::Project;
use crate::lang::{Import, Resolution, Target};
use crate::path;
use crate::tree::{Dir, File, Tree};

/// The specifier is a glob, and the names are the globs that are left out.
pub fn glob<'a>(tree: &'a Tree, from: &str, import: &Import) -> Resolution<'a> {
    let Some((dir, pattern)) = start_of(tree, from, import.specifier()) else { return no_folder() };
    let left_out = import.names().map(|it| (start_of(tree, from, it), it));
    let left_out = Vec::from_iter(left_out.map(|(start, written)| match start {
        Some((dir, pattern)) if !written.starts_with("**") => (dir.path(), pattern),
        _ => ("", written),
    }));
    let matches = |(folder, pattern): (&str, &str), file: &File| {
        path::inside(file.path(), folder).is_some_and(|it| fast_glob::glob_match(pattern, it))
    };
    loaded(dir, pattern.contains('/') || pattern.contains("**"), from, |file| {
        matches((dir.path(), pattern), file) && !left_out.iter().any(|it| matches(*it, file))
    })
}

/// The specifier is a folder. The names are whether its subfolders count, and a regular expression.
pub fn context<'a>(tree: &'a Tree, from: &str, import: &Import) -> Resolution<'a> {
    let Some(dir) = Project::of(tree).folder(tree, from, import.specifier()) else {
        return no_folder();
    };
    let mut names = import.names();
    let (is_deep, pattern) = (names.next() == Some("true"), names.next().unwrap_or_default());
    // `\w` and `\d` are ASCII in JavaScript too, and the programs hold no Unicode tables.
    let Ok(pattern) = RegexBuilder::new(pattern).unicode(false).build() else {
        return Resolution::Unknown("its regular expression is not one that wyx reads".into());
    };
    loaded(dir, is_deep, from, |file| {
        let inside = path::inside(file.path(), dir.path()).unwrap_or_default();
        pattern.is_match(["./", inside].concat().as_bytes())
    })
}

/// The folder before the first wildcard, and the pattern from there on.
fn start_of<'t, 'g>(tree: &'t Tree, from: &str, glob: &'g str) -> Option<(&'t Dir, &'g str)> {
    let fixed = &glob[..glob.find(['*', '?', '[', '{']).unwrap_or(glob.len())];
    let (folder, pattern) = glob.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
    Some((
        Project::of(tree).folder(tree, from, if folder.is_empty() { "/" } else { folder })?,
        pattern,
    ))
}

fn loaded<'a>(
    dir: &'a Dir,
    is_deep: bool,
    from: &str,
    is_wanted: impl Fn(&File) -> bool,
) -> Resolution<'a> {
    let files = dir.walk(|_| is_deep).flat_map(Dir::files);
    // Only a script can break a boundary, and a folder may hold thousands of pictures.
    let is_script = |file: &File| super::EXTENSIONS.contains(&path::extension(file.name()));
    let files = files.filter(|file| file.path() != from && is_script(file) && is_wanted(file));
    Resolution::Found(files.map(|file| Target::file(file, [Import::ANY_NAME])).collect())
}

fn no_folder<'a>() -> Resolution<'a> {
    Resolution::Unknown("it matches no folder in the project".into())
}
