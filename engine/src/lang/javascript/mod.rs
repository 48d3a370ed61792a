//! TypeScript and JavaScript, with the scripts of Vue, Svelte, Astro and MDX files.

mod abridge;
mod aliases;
mod bare;
mod bodies;
mod bundlers;
mod chains;
mod classify;
mod collect;
mod disk;
mod external;
mod globs;
mod imports;
mod jsdoc;
mod loaders;
mod members;
mod nuxt;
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

use super::{Exports, Import, Imports, Language, Outline, Problem, Resolution, Scanned};
use crate::path;
use crate::tree::{Dir, File, Tree};
use project::Project;
use script::Script;

/// [`Import::form`] of a `require`, which takes other branches of a package's `exports`.
const REQUIRE: u8 = 1;

/// Those of `import.meta.glob` and of `require.context`.
const GLOB: u8 = 2;
const CONTEXT: u8 = 3;

/// That of a name which Nuxt may import for the file.
const AUTO_IMPORT: u8 = 4;

const EXTENSIONS: [&str; 12] =
    ["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs", "vue", "svelte", "astro", "mdx"];

pub struct JavaScript;

impl Language for JavaScript {
    fn extensions(&self) -> &'static [&'static str] {
        &EXTENSIONS
    }

    fn is_manifest(&self, name: &str) -> bool {
        package::MANIFESTS.contains(&name)
            || aliases::is_settings(name)
            || name.ends_with(".json") && (name.contains("tsconfig") || name.contains("jsconfig"))
    }

    fn is_test(&self, path: &str) -> bool {
        let marks =
            ["test", "spec", "test-d", "spec-d", "e2e", "e2e-spec", "cy", "stories", "bench"];
        let marks_test = |(first, rest): (&str, &str)| {
            // A test runner's settings import the tests' helpers, which must not make those
            // production code.
            let is_runner =
                matches!(first, "cypress" | "jest" | "karma" | "playwright" | "vitest" | "wdio");
            let is_setup = |it| matches!(it, "conf" | "config" | "setup" | "workspace");
            matches!(first, "test" | "tests" | "setupTests")
                || !rest.is_empty()
                    && rest.split('.').any(|it| marks.contains(&it) || is_runner && is_setup(it))
        };
        let stem = path::stem(path);
        marks_test(stem.split_once('.').unwrap_or((stem, "")))
            || path.as_bytes().contains(&b'_')
                && path::parts(path).any(|part| matches!(part, "__test__" | "__fixtures__"))
    }

    fn erases_types(&self, path: &str) -> bool {
        !matches!(path::extension(path), "js" | "jsx" | "mjs" | "cjs")
    }

    fn scan<'a>(&self, path: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        Box::new(Source::of(path, text))
    }

    fn exports(&self) -> Exports {
        Exports::Abridged
    }

    fn inert_ranges(&self, path: &str, text: &str) -> Vec<Range<usize>> {
        script::comments(path, text)
    }

    fn implied_imports<'t>(&self, tree: &Tree, file: &'t File) -> &'t [Import] {
        nuxt::free_names(tree, file)
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        let auto_imported = match (import.form, import.specifier()) {
            (GLOB, _) => return globs::glob(tree, from, import),
            (CONTEXT, _) => return globs::context(tree, from, import),
            (AUTO_IMPORT, name) => nuxt::resolve(tree, from, std::iter::once(name)),
            (_, "#imports" | "#components") => nuxt::resolve(tree, from, import.names()),
            _ => None,
        };
        auto_imported.unwrap_or_else(|| resolve::import(tree, from, import))
    }

    fn package(&self, import: &Import) -> Option<String> {
        external::package_name(import.specifier())
    }

    fn package_path<'i>(&self, import: &'i Import) -> std::borrow::Cow<'i, str> {
        external::package_path(import.specifier())
    }

    fn is_entry(&self, name: &str) -> bool {
        name.split('.').next() == Some("index")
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

struct Source<'a> {
    path: &'a str,
    text: &'a str,
    scripts: Vec<Script<'a>>,
}

impl<'a> Source<'a> {
    fn of(path: &'a str, text: &'a str) -> Self {
        Source { path, text, scripts: script::scripts(path, text) }
    }

    /// The script of a file that is nothing else.
    fn whole_script(&self) -> Option<&Script<'a>> {
        self.scripts.first().filter(|_| !script::is_component(self.path))
    }

    fn outline_without_bodies(&self) -> Option<Outline> {
        let emptied = bodies::without_function_bodies(self.whole_script()?)?;
        Some(outline::read(&Source { scripts: script::scripts(self.path, &emptied), ..*self }))
    }
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        imports::read(self, imports::ALWAYS_PARSED_BYTES)
    }

    fn outline(&mut self) -> Outline {
        let is_long = self.text.len() > imports::ALWAYS_PARSED_BYTES;
        is_long
            .then(|| self.outline_without_bodies())
            .flatten()
            .unwrap_or_else(|| outline::read(self))
    }

    fn abridged_outline(&mut self) -> Option<Outline> {
        Some(outline::read(&Source::of(self.path, &abridge::abridged(self.whole_script()?)?)))
    }
}
