//! Telling test code by its path.

use heck::ToSnakeCase;

use crate::path;

const TEST_FOLDERS: [&str; 7] =
    ["test", "tests", "__tests__", "__mocks__", "e2e", "cypress", "testdata"];

/// A spec below one of these describes a test's sample project.
const FIXTURE_FOLDERS: [&str; 3] = ["fixtures", "__fixtures__", "testdata"];

/// Each of these makes a source set a test when it stands before `test`, as in `integration-test`.
const KINDS_OF_TEST: &str = "acceptance android api arch component contract e2e func functional \
    int integ integration it load native perf performance smoke system unit";

/// Each of these words makes a source set a test.
const TEST_WORDS: &str = "acceptance bench benchmark benchmarks e2e functional gatling integration \
    inttest it itest jcstress jmh perf";

/// Each of these names a helper of tests when it stands after `test`, as in `testutil` and `test-utils`.
const KINDS_OF_HELPER: &str = "helper helpers support util utils";

/// A helper in one of these folders is a package of its own, which may be a product.
const WORKSPACE_FOLDERS: [&str; 4] = ["apps", "crates", "libs", "packages"];

/// Whether the path alone makes this test code.
pub fn is_test(path: &str) -> bool {
    is_test_below(path, "")
}

/// The same for a file of the module in `folder`. A folder with a spec is a module, whatever it and
/// those above it are called.
pub(super) fn is_test_below(path: &str, folder: &str) -> bool {
    let is_sample = path::parts(path::parent(folder)).any(|it| FIXTURE_FOLDERS.contains(&it));
    let folder = if is_sample { "" } else { folder };
    let has_test_folder = |deepest| has_test_folder_below(deepest, folder);
    // The folders within a source set are packages, which may have any name.
    if let Some(set) = source_set(path) {
        return is_test_set(path::name(set)) || has_test_folder(set);
    }
    let within = path::inside(path, folder).unwrap_or(path);
    let (parent, name) = path::split(path);
    let is_helper = || {
        name.split('.').any(is_named_as_helper)
            || name.split('.').skip(1).any(|it| matches!(it, "test-suite" | "test-suites"))
    };
    has_test_folder(parent)
        // The target of every import is asked about, and splitting a name is slow.
        || mentions_test(name) && is_helper()
        || match super::of(path) {
            Some(language) => language.is_test(within),
            None => {
                let suffixes = ["_test", "_spec", ".test", ".spec", "Test", "Tests", "Spec"];
                suffixes.iter().any(|suffix| path::stem(path).ends_with(suffix))
            }
        }
}

/// Whether `folder`, or one above it, is named for tests.
pub fn is_in_test_folder(folder: &str) -> bool {
    has_test_folder_below(folder, "")
}

/// The same, for the folders below `top` alone.
fn has_test_folder_below(mut folder: &str, top: &str) -> bool {
    while folder.len() > top.len() {
        let (parent, name) = path::split(folder);
        if is_named_for_tests(parent, name) {
            return true;
        }
        folder = parent;
    }
    false
}

fn is_named_for_tests(parent: &str, name: &str) -> bool {
    let is_plainly_a_test_set = || {
        let words = name.to_snake_case();
        let kind = words.strip_suffix("_test").or(words.strip_suffix("_tests"));
        words == "test_fixtures" || kind.is_some_and(|kind| is_among(KINDS_OF_TEST, kind))
    };
    TEST_FOLDERS.contains(&name)
        || is_named_as_helper(name) && !WORKSPACE_FOLDERS.contains(&path::name(parent))
        || (parent == "src" || parent.ends_with("/src"))
            && (name == "jmh" || mentions_test(name) && is_plainly_a_test_set())
}

fn mentions_test(name: &str) -> bool {
    name.as_bytes().windows(3).any(|letters| letters == b"est")
}

fn is_named_as_helper(name: &str) -> bool {
    let kind = name.strip_prefix("test").map(|rest| rest.trim_start_matches(['-', '_']));
    kind.is_some_and(|kind| is_among(KINDS_OF_HELPER, &kind.to_ascii_lowercase()))
}

/// The Maven or Gradle source set that holds the file: `api/src/main` for `api/src/main/java/A.java`.
pub(super) fn source_set(path: &str) -> Option<&str> {
    if !matches!(path::extension(path), "java" | "kt" | "scala" | "groovy") {
        return None;
    }
    let roots = path::upwards(path::parent(path))
        .filter(|root| matches!(path::name(root), "java" | "kotlin" | "scala" | "groovy"));
    roots.map(path::parent).filter(|set| path::name(path::parent(set)) == "src").last()
}

/// Other sets than `main` may be shipped too, such as `debug`, `client` or `java21`.
pub(super) fn is_test_set(name: &str) -> bool {
    let is_test_word = |word: &str| word.starts_with("test") || is_among(TEST_WORDS, word);
    name != "main" && name.to_snake_case().split('_').any(is_test_word)
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}
