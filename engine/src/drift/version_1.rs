//! Which files the digests of version 1 cover. Histories hold such digests, so this must not change.

use itertools::Itertools;

use crate::path;

const SCRIPT_EXTENSIONS: &str = "ts tsx js jsx mts mjs cts cjs vue svelte";

const OTHER_EXTENSIONS: &str = "astro bash c cc clj cljc cljs cpp cr cs cxx d dart elm erl ex exs \
    f90 fs gleam go groovy h hpp hs ipynb java jl kt lisp lua m ml mm nim php pl pm ps1 py pyi r R \
    rb rkt rs scala sh sol sql swift tcl v vb zig";

pub const TEST_FOLDERS: [&str; 7] =
    ["test", "tests", "__tests__", "__mocks__", "e2e", "cypress", "testdata"];

const SCRIPT_MARKS: [&str; 9] =
    ["test", "spec", "test-d", "spec-d", "e2e", "e2e-spec", "cy", "stories", "bench"];

pub fn is_code(path: &str) -> bool {
    is_source(path)
        && !is_below(&TEST_FOLDERS, path)
        && !in_java_test_set(path).unwrap_or_else(|| is_test_by_convention(path))
}

pub fn is_source(path: &str) -> bool {
    (is_script(path) || has_one_of(OTHER_EXTENSIONS, path)) && !path.ends_with(".min.js")
}

pub fn is_script(path: &str) -> bool {
    has_one_of(SCRIPT_EXTENSIONS, path)
}

fn is_below(names: &[&str], path: &str) -> bool {
    path::parts(path::parent(path)).any(|it| names.contains(&it))
}

fn has_one_of(extensions: &str, path: &str) -> bool {
    extensions.split(' ').contains(&path::extension(path))
}

pub fn is_test_by_convention(path: &str) -> bool {
    let stem = path::stem(path);
    match path::extension(path) {
        "go" => stem.ends_with("_test"),
        "java" => is_java_test(stem),
        "py" | "pyi" | "ipynb" => {
            stem.starts_with("test_")
                || stem.ends_with("_test")
                || matches!(stem, "conftest" | "tests")
        }
        "rs" => {
            matches!(stem.rsplit('_').next(), Some("test" | "tests"))
                || is_below(&["benches"], path)
        }
        _ if is_script(path) => {
            let mut parts = stem.split('.');
            matches!(parts.next(), Some("test" | "tests" | "setupTests"))
                || parts.any(|part| SCRIPT_MARKS.contains(&part))
                || is_below(&["__test__", "__fixtures__"], path)
        }
        _ => {
            let suffixes = ["_test", "_spec", ".test", ".spec", "Test", "Tests", "Spec"];
            suffixes.iter().any(|suffix| stem.ends_with(suffix))
        }
    }
}

fn is_test_name(name: &str) -> bool {
    name.ends_with("Test") || name.ends_with("Tests")
}

/// `None` for anything but a Java file in a source set.
fn in_java_test_set(path: &str) -> Option<bool> {
    let mut folders = path::parts(path::parent(path)).skip_while(|folder| *folder != "src");
    let set =
        folders.nth(1).filter(|_| folders.next() == Some("java") && path.ends_with(".java"))?;
    Some(set == "it" || is_test_name(set) || set.starts_with("test"))
}

fn is_java_test(stem: &str) -> bool {
    is_test_name(stem)
        || stem.strip_suffix("IT").is_some_and(|rest| rest.ends_with(char::is_lowercase))
        || stem.strip_prefix("Test").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

#[cfg(test)]
mod tests {
    use super::is_code;

    #[test]
    fn it_covers_the_same_files_whatever_is_read_since() {
        for path in
            ["spec/a.rb", "A.Tests/A.cs", "TestA.kt", "_a.go", "a.stories.astro", "test_a.c"]
        {
            assert!(is_code(path), "{path}");
        }
        for path in ["a.mdx", "a.rake", "a.hh", "a.cu", "ASpec.kt", "a_spec.astro", "ATests.php"] {
            assert!(!is_code(path), "{path}");
        }
    }
}
