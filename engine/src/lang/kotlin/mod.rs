//! Kotlin. An import names a declaration, which may stand in any file of any folder.

mod imports;
mod outline;

use std::ops::Range;

use super::reader::{Dialect, Tokens};
use super::{Import, Imports, Language, Outline, Resolution, Scanned, Target, Visibility, jvm};
use crate::path;
use crate::tree::{Dir, File, NameIndex, NameKey, Tree};

pub struct Kotlin;

impl Language for Kotlin {
    fn extensions(&self) -> &'static [&'static str] {
        &["kt"]
    }

    fn is_test(&self, path: &str) -> bool {
        jvm::is_test(path)
    }

    fn has_reexports(&self) -> bool {
        false
    }

    fn scan<'a>(&self, path: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        let tokens = Tokens::read(text, Dialect::Kotlin);
        Box::new(Source { path, text, declarations: outline::read(&tokens), tokens })
    }

    fn members_used(&self) -> Option<fn(&str) -> Vec<String>> {
        Some(|text| jvm::members_used(text, Dialect::Kotlin))
    }

    fn declarations(&self, tree: &Tree, file: &File) -> u64 {
        crate::text::digest(jvm::package_of(tree, file))
    }

    fn is_indexed_by_text(&self) -> bool {
        true
    }

    fn index(&self) -> Option<&'static NameIndex> {
        Some(&jvm::DECLARATIONS)
    }

    fn inert_ranges(&self, _: &str, text: &str) -> Vec<Range<usize>> {
        Tokens::read(text, Dialect::Kotlin).comments
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        jvm::resolve(tree, from, import)
    }

    fn package(&self, import: &Import) -> Option<String> {
        jvm::package_name(import)
    }

    fn siblings_used<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Vec<Target<'a>> {
        jvm::siblings_used(tree, from, import)
    }

    fn visibility(&self, _: &Tree, _: &File) -> Visibility {
        Visibility::Package
    }

    fn separator(&self) -> &'static str {
        "."
    }

    fn is_standard(&self, package: &str) -> bool {
        package.split('.').next() == Some("kotlin") || jvm::is_standard(package)
    }

    fn splits_packages(&self) -> bool {
        true
    }

    fn package_folders<'t>(&self, tree: &'t Tree, file: &File) -> Vec<&'t Dir> {
        jvm::package_folders(tree, file)
    }

    /// The class that the file is named for, or else its package, in which its functions stand.
    fn specifier(&self, tree: &Tree, _: &str, target: &File) -> String {
        let (stem, symbols) = (path::stem(target.path()), &super::outline(tree, target).symbols);
        if symbols
            .iter()
            .filter(|it| it.parent.is_none() && it.is_public)
            .all(|it| *it.name == *stem)
        {
            return jvm::qualified(tree, target, stem);
        }
        jvm::package_of(tree, target).into()
    }

    fn reads(&self, path: &str) -> bool {
        matches!(path::extension(path), "kt" | "java")
    }
}

struct Source<'a> {
    path: &'a str,
    text: &'a str,
    tokens: Tokens<'a>,
    declarations: outline::Declarations<'a>,
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        imports::read(self.text, &self.tokens, &self.declarations.symbols)
    }

    fn outline(&mut self) -> Outline {
        Outline { symbols: self.declarations.symbols.clone(), ..Outline::default() }
    }

    fn declared(&mut self) -> Vec<NameKey> {
        let (tokens, outline::Declarations { importable, has_facade, .. }) =
            (&self.tokens, &self.declarations);
        let header = || tokens.all().take_while(|at| tokens.text(*at) != "package").take(200);
        let keyword = header().last().map_or(0, |at| at + 1);
        let package = (tokens.text(keyword) == "package").then(|| tokens.words(keyword + 1, b'.'));
        let package = NameKey::of(&package.unwrap_or_default().join("."));
        let mut keys = vec![package];
        for (name, is_extension) in importable {
            keys.push(if *is_extension {
                package.child(&[".", name].concat())
            } else {
                package.child(name)
            });
        }
        // Java sees the functions of `fees.kt` as members of `FeesKt`.
        let is_renamed =
            |at: &usize| tokens.text(*at) == "JvmName" && tokens.text(at.wrapping_sub(2)) != "get";
        let renamed = header().find(is_renamed).and_then(|at| tokens.string(at + 2));
        let mut letters = path::stem(self.path).chars();
        let usual = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters);
        let facade = renamed.map_or_else(|| String::from_iter(usual) + "Kt", String::from);
        keys.extend(has_facade.then(|| package.child(&facade)));
        keys
    }
}
