//! TypeScript and JavaScript, with the scripts of Vue and Svelte components.

mod abridge;
mod bare;
mod chains;
mod classify;
mod collect;
mod disk;
mod external;
mod imports;
mod jsdoc;
mod loaders;
mod members;
mod outline;
mod package;
mod project;
mod resolve;
mod scan;
mod script;
mod surface;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

use super::{Import, Imports, Language, Outline, Problem, Resolution};
use crate::path;
use crate::tree::{Dir, File, Tree};
use project::Project;

/// [`Import::form`] of a `require`, which takes other branches of a package's `exports`.
const REQUIRE: u8 = 1;

/// That of a path which is only looked up, as by `require.resolve`.
const MENTION: u8 = 2;

const EXTENSIONS: [&str; 10] =
    ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs", "vue", "svelte"];

pub struct JavaScript;

impl Language for JavaScript {
    fn extensions(&self) -> &'static [&'static str] {
        &EXTENSIONS
    }

    fn is_manifest(&self, name: &str) -> bool {
        matches!(name, "package.json" | "pnpm-workspace.yaml" | "lerna.json")
            || name.ends_with(".json") && (name.contains("tsconfig") || name.contains("jsconfig"))
    }

    fn is_test(&self, path: &str) -> bool {
        let marks =
            ["test", "spec", "test-d", "spec-d", "e2e", "e2e-spec", "cy", "stories", "bench"];
        // A test runner's settings import the tests' helpers, which must not make those production code.
        let sets_up_runner = path::stem(path).split_once('.').is_some_and(|(tool, rest)| {
            matches!(tool, "cypress" | "jest" | "karma" | "playwright" | "vitest" | "wdio")
                && rest.split('.').any(|it| matches!(it, "conf" | "config" | "setup" | "workspace"))
        });
        let mut parts = path::stem(path).split('.');
        sets_up_runner
            || matches!(parts.next(), Some("test" | "tests" | "setupTests"))
            || parts.any(|part| marks.contains(&part))
            || path::parts(path).any(|part| matches!(part, "__test__" | "__fixtures__"))
    }

    fn erases_types(&self, path: &str) -> bool {
        !matches!(path::extension(path), "js" | "jsx" | "mjs" | "cjs")
    }

    fn imports(&self, path: &str, text: &str) -> Imports {
        imports::read(path, text, imports::ALWAYS_PARSED_BYTES)
    }

    fn outline(&self, path: &str, text: &str) -> Outline {
        outline::read(path, text)
    }

    fn exports(&self, path: &str, text: &str) -> Outline {
        let abridged = match &script::scripts(path, text)[..] {
            [script] if !script::is_component(path) => abridge::abridged(script),
            _ => None,
        };
        outline::read(path, abridged.as_deref().unwrap_or(text))
    }

    fn inert_ranges(&self, path: &str, text: &str) -> Vec<Range<usize>> {
        script::comments(path, text)
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        resolve::import(tree, from, import)
    }

    fn package(&self, import: &Import) -> Option<String> {
        external::package_name(import.specifier())
    }

    fn is_standard(&self, package: &str) -> bool {
        package.starts_with("node:") || package.split(':').next() == Some("bun")
    }

    fn entry_files<'t>(&self, tree: &'t Tree, dir: &'t Dir) -> Option<Vec<&'t File>> {
        Some(surface::entry_files(tree, dir))
    }

    fn specifier(&self, tree: &Tree, from: &str, target: &File) -> String {
        surface::specifier(tree, from, target)
    }

    fn manifest_problems(&self, tree: &Tree, from: &str) -> Vec<(String, Problem)> {
        Project::of(tree).scope(from).problems.clone()
    }
}
