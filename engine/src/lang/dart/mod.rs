//! Dart.

mod directives;
mod outline;
mod pubspec;

use std::ops::Range;

use super::reader::{Dialect, Tokens};
use super::{Import, Imports, Language, Outline, Problem, Resolution, STATE_IT, Scanned, Target};
use crate::path;
use crate::tree::{Dir, File, NameIndex, Tree};
use pubspec::{Home, Pubspec};

/// The [`Import::form`] of `export`, and that of `part`.
const EXPORT: u8 = 1;
const PART: u8 = 2;

const PACKAGE: &str = "package:";

pub struct Dart;

impl Language for Dart {
    fn extensions(&self) -> &'static [&'static str] {
        &["dart"]
    }

    fn is_manifest(&self, name: &str) -> bool {
        pubspec::MANIFESTS.contains(&name)
    }

    fn is_test(&self, path: &str) -> bool {
        path.ends_with("_test.dart")
            || path::parts(path).any(|part| matches!(part, "integration_test" | "test_driver"))
    }

    fn scan<'a>(&self, _: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        Box::new(Source { text, tokens: Tokens::read(text, Dialect::Dart) })
    }

    fn index(&self) -> Option<&'static NameIndex> {
        Some(&pubspec::PACKAGES)
    }

    fn inert_ranges(&self, _: &str, text: &str) -> Vec<Range<usize>> {
        Tokens::read(text, Dialect::Dart).comments
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        let uri = import.specifier();
        let place = match (tree.hints().aliased(uri), uri.strip_prefix(PACKAGE)) {
            (Some(stated), _) => stated,
            (None, Some(rest)) => {
                let (name, rest) = rest.split_once('/').unwrap_or((rest, ""));
                match pubspec::home(tree, from, name) {
                    Home::At(folder) => path::join(&path::join(&folder, "lib"), rest),
                    Home::Elsewhere => return Resolution::External,
                    Home::InDoubt(reason) => {
                        return Resolution::Unknown(format!("{reason}; {STATE_IT}"));
                    }
                }
            }
            _ if uri.contains(':') => return Resolution::External,
            // Within a package's `lib`, a slash stands for that folder.
            _ if uri.starts_with('/') => {
                path::join(&path::join(&Pubspec::above(tree, from).folder, "lib"), uri)
            }
            _ => relative(tree, from, uri),
        };
        match tree.file(&place) {
            Some(file) => Resolution::Found(vec![Target::file(file, import.names())]),
            None if path::is_inside(&place, "..") => Resolution::External,
            // A generated part beside its library can break no boundary.
            None if import.form == PART && !uri.contains('/') => Resolution::Found(Vec::new()),
            None => Resolution::Unknown("it matches no file in the project".into()),
        }
    }

    fn package(&self, import: &Import) -> Option<String> {
        let uri = Some(import.specifier()).filter(|uri| uri.contains(':'))?;
        uri.trim_start_matches(PACKAGE).split('/').next().map(String::from)
    }

    fn package_path<'i>(&self, import: &'i Import) -> std::borrow::Cow<'i, str> {
        import.specifier().trim_start_matches(PACKAGE).into()
    }

    fn is_standard(&self, package: &str) -> bool {
        package.starts_with("dart:")
    }

    /// An import seldom says which names it takes, so no surface is inferred.
    fn entry_files<'t>(&self, _: &'t Tree, _: &'t Dir) -> Option<Vec<&'t File>> {
        None
    }

    fn specifier(&self, tree: &Tree, from: &str, target: &File) -> String {
        let package = Pubspec::above(tree, target.path());
        match path::inside(target.path(), &path::join(&package.folder, "lib")) {
            Some(rest) if !package.name.is_empty() => format!("{PACKAGE}{}/{rest}", package.name),
            _ => path::relative(path::parent(from), target.path()),
        }
    }

    fn manifest_problems(&self, tree: &Tree, from: &str) -> Vec<(String, Problem)> {
        Pubspec::above(tree, from).problems.clone()
    }
}

struct Source<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        directives::read(self.text, &mut self.tokens)
    }

    fn outline(&mut self) -> Outline {
        let passed_on =
            self.imports().list.into_iter().filter(|it| matches!(it.form, EXPORT | PART));
        outline::read(&self.tokens, passed_on)
    }
}

/// Within a package's `lib`, a `..` too many stays in that folder.
fn relative(tree: &Tree, from: &str, uri: &str) -> String {
    let place = path::join(path::parent(from), uri);
    if tree.file(&place).is_some() {
        return place;
    }
    let lib = path::join(&Pubspec::above(tree, from).folder, "lib");
    let Some(inside) = path::inside(from, &lib) else { return place };
    path::join(&lib, path::join(path::parent(inside), uri).trim_start_matches("../"))
}
