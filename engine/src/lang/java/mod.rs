//! Java.

mod elsewhere;
mod imports;
mod javadoc;
mod members;
mod outline;
mod resolve;
mod roots;

use std::ops::Range;

use super::reader::{Dialect, Tokens, header, is_capitalised};
use super::{Import, Imports, Language, Outline, Problem, Resolution, Scanned, Visibility};
use crate::lang::test_code;
use crate::path;
use crate::tree::{Dir, File, Tree};

/// The packages of the JDK. Others under `javax`, such as `javax.persistence`, are libraries.
const STANDARD_ROOTS: &str = "java jdk sun com.sun.management com.sun.net.httpserver com.sun.nio \
    com.sun.source com.sun.tools javax.accessibility javax.annotation.processing javax.crypto \
    javax.imageio javax.lang.model javax.management javax.naming javax.net javax.print javax.rmi.ssl \
    javax.script javax.security.auth javax.security.cert javax.security.sasl javax.smartcardio \
    javax.sound javax.sql javax.swing javax.tools javax.transaction.xa javax.xml org.ietf.jgss \
    org.w3c.dom org.xml.sax";

/// These have been libraries since Java 11.
const REMOVED_ROOTS: [&str; 3] = ["javax.xml.bind", "javax.xml.soap", "javax.xml.ws"];

pub struct Java;

impl Language for Java {
    fn extensions(&self) -> &'static [&'static str] {
        &["java"]
    }

    /// Only whether a build file is there matters, not what it says.
    fn is_manifest(&self, _: &str) -> bool {
        false
    }

    /// Test code is in a test source set or, outside any set, has a name that Surefire or Failsafe
    /// runs.
    fn is_test(&self, path: &str) -> bool {
        if let Some(set) = test_code::source_set(path) {
            return test_code::is_test_set(path::name(set));
        }
        let stem = path::stem(path);
        stem.ends_with("Test")
            || stem.ends_with("Tests")
            || stem.strip_suffix("IT").is_some_and(|rest| rest.ends_with(char::is_lowercase))
            || stem.strip_prefix("Test").is_some_and(is_capitalised)
    }

    fn has_reexports(&self) -> bool {
        false
    }

    fn scan<'a>(&self, path: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        Box::new(Source { path, text, tokens: Tokens::read(text, Dialect::Java) })
    }

    fn members_used(&self) -> Option<fn(&str) -> Vec<String>> {
        Some(members::used)
    }

    fn declarations(&self, tree: &Tree, file: &File) -> u64 {
        crate::text::digest(header::package(tree, file, Dialect::Java))
    }

    fn inert_ranges(&self, _: &str, text: &str) -> Vec<Range<usize>> {
        Tokens::read(text, Dialect::Java).comments
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        resolve::resolve(tree, from, import)
    }

    fn package(&self, import: &Import) -> Option<String> {
        resolve::package_name(import)
    }

    fn siblings_used<'a>(
        &self,
        tree: &'a Tree,
        from: &str,
        import: &'a Import,
    ) -> Vec<super::Target<'a>> {
        let dir = tree.dir(path::parent(from)).filter(|_| import.form == imports::SPLIT_PACKAGE);
        let used = |name| Some(super::Target::file(dir?.file(&format!("{name}.java"))?, [name]));
        import.names().filter_map(used).collect()
    }

    fn separator(&self) -> &'static str {
        "."
    }

    fn is_entry(&self, name: &str) -> bool {
        matches!(path::stem(name), "package-info" | "module-info")
    }

    fn is_standard(&self, package: &str) -> bool {
        let is_within = |root| {
            package.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        STANDARD_ROOTS.split(' ').any(is_within) && !REMOVED_ROOTS.into_iter().any(is_within)
    }

    fn splits_packages(&self) -> bool {
        true
    }

    fn package_folders<'t>(&self, tree: &'t Tree, file: &File) -> Vec<&'t Dir> {
        let package = header::package(tree, file, Dialect::Java);
        let ends = package.rmatch_indices('.').map(|(at, _)| at);
        let packages = std::iter::once(package.len()).chain(ends).take(resolve::MAX_SEGMENTS);
        packages
            .flat_map(|end| roots::other_folders(tree, path::parent(file.path()), &package[..end]))
            .collect()
    }

    /// A package has no entry file, but nothing guards its public types either.
    fn entry_files<'t>(&self, _: &'t Tree, _: &'t Dir) -> Option<Vec<&'t File>> {
        Some(Vec::new())
    }

    fn visibility(&self, _: &Tree, _: &File) -> Visibility {
        Visibility::Package
    }

    fn specifier(&self, tree: &Tree, _: &str, target: &File) -> String {
        match header::package(tree, target, Dialect::Java) {
            "" => path::stem(target.path()).into(),
            package => format!("{package}.{}", path::stem(target.path())),
        }
    }

    fn manifest_problems(&self, _: &Tree, _: &str) -> Vec<(String, Problem)> {
        Vec::new()
    }
}

struct Source<'a> {
    path: &'a str,
    text: &'a str,
    tokens: Tokens<'a>,
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        imports::read(path::parent(self.path), self.text, &mut self.tokens)
    }

    fn outline(&mut self) -> Outline {
        outline::read(&self.tokens)
    }
}
