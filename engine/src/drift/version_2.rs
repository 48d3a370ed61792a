//! Which files the digests of version 2 cover. Histories hold such digests, so this must not change.

use heck::ToSnakeCase;

use super::version_1::{self, TEST_FOLDERS};
use crate::path;

const FIXTURE_FOLDERS: &str = "fixtures __fixtures__ testdata";

const JVM_LANGUAGES: &str = "java kotlin scala groovy";

const KINDS_OF_TEST: &str = "acceptance android api arch component contract e2e func functional \
    int integ integration it load native perf performance smoke system unit";

const TEST_WORDS: &str = "acceptance bench benchmark benchmarks e2e functional gatling integration \
    inttest it itest jcstress jmh perf";

/// `folder` is the nearest that has a spec.
pub fn is_code_below(path: &str, folder: &str) -> bool {
    version_1::is_source(path) && !is_test_below(path, folder)
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

fn is_test_below(path: &str, folder: &str) -> bool {
    let is_sample = path::parts(path::parent(folder)).any(|it| is_among(FIXTURE_FOLDERS, it));
    let folder = if is_sample { "" } else { folder };
    let has_test_folder = |deepest| {
        path::upwards(deepest).take_while(|it| it.len() > folder.len()).any(is_named_for_tests)
    };
    if let Some(set) = source_set(path) {
        let is_test_word = |word: &str| word.starts_with("test") || is_among(TEST_WORDS, word);
        return path::name(set).to_snake_case().split('_').any(is_test_word)
            || has_test_folder(set);
    }
    let within = path::inside(path, folder).unwrap_or(path);
    has_test_folder(path::parent(path))
        || version_1::is_test_by_convention(within)
        || version_1::is_script(path) && is_for_a_runner(path::stem(path))
}

fn is_named_for_tests(folder: &str) -> bool {
    let (parent, name) = path::split(folder);
    let is_test_set = || {
        let words = name.to_snake_case();
        let kind = words.strip_suffix("_test").or(words.strip_suffix("_tests"));
        words == "test_fixtures" || kind.is_some_and(|kind| is_among(KINDS_OF_TEST, kind))
    };
    TEST_FOLDERS.contains(&name)
        || path::name(parent) == "src" && (name == "jmh" || name.contains("est") && is_test_set())
}

fn source_set(path: &str) -> Option<&str> {
    if !is_among("java kt scala groovy", path::extension(path)) {
        return None;
    }
    let roots =
        path::upwards(path::parent(path)).filter(|it| is_among(JVM_LANGUAGES, path::name(it)));
    roots.map(path::parent).filter(|set| path::name(path::parent(set)) == "src").last()
}

fn is_for_a_runner(stem: &str) -> bool {
    let mut parts = stem.split('.');
    parts.next().is_some_and(|it| is_among("cypress jest karma playwright vitest wdio", it))
        && parts.any(|it| is_among("conf config setup workspace", it))
}
