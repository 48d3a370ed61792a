//! Go. An import leads to a package, which is a folder.

mod imports;
mod modfile;
mod modules;
mod outline;
mod selectors;

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::reader::{Dialect, Tokens, header};
use super::{
    Exports, Import, Imports, Language, Outline, Place, Problem, Resolution, Scanned, Target,
    Visibility,
};
use crate::path;
use crate::tree::{Dir, File, Query, Tree, TreeSlot, digest_of, unrecorded};
use modules::{MODULE_FILE, Modules, WORKSPACE_FILE};

/// The top folders of the standard library, and cgo's `C`. A module's path may lack a host too.
const STANDARD_ROOTS: &str = "C archive bufio builtin bytes cmp compress container context crypto \
    database debug embed encoding errors expvar flag fmt go hash html image index io iter log maps \
    math mime net os path plugin reflect regexp runtime simd slices sort strconv strings structs \
    sync syscall testing text time unicode unique unsafe weak";

pub struct Go;

/// What the text of a `go.mod` calls its module.
pub fn module_path(text: &str) -> Option<String> {
    modfile::ModFile::parse(text).module
}

impl Language for Go {
    fn extensions(&self) -> &'static [&'static str] {
        &["go"]
    }

    fn is_manifest(&self, name: &str) -> bool {
        matches!(name, MODULE_FILE | WORKSPACE_FILE)
    }

    /// What the go tool never builds counts as test code too.
    fn is_test(&self, path: &str) -> bool {
        path.ends_with("_test.go") || path::name(path).starts_with('.') || is_set_aside(path)
    }

    fn scan<'a>(&self, _: &'a str, text: &'a str) -> Box<dyn Scanned + 'a> {
        Box::new(Source { text, tokens: Tokens::read(text, Dialect::Go) })
    }

    /// An alias stays a symbol, so that its file can be found, but it is another package's name.
    fn exports(&self) -> Exports {
        Exports::FromOutline(|outline| {
            let aliases: FxHashSet<&str> = outline.imported.iter().map(|it| &*it.name).collect();
            let mut exports = (!aliases.is_empty()).then(|| outline.clone())?;
            exports.symbols.iter_mut().for_each(|it| it.is_public &= !aliases.contains(&*it.name));
            Some(exports)
        })
    }

    fn declarations(&self, tree: &Tree, file: &File) -> u64 {
        crate::text::digest(header::package(tree, file, Dialect::Go))
    }

    fn inert_ranges(&self, _: &str, text: &str) -> Vec<Range<usize>> {
        Tokens::read(text, Dialect::Go).comments
    }

    fn resolve<'a>(&self, tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
        let dir = match package_folder(tree, path::parent(from), import.specifier()) {
            Ok(dir) => dir,
            Err(resolution) => return resolution,
        };
        let names = match import.form {
            imports::QUALIFIED => {
                let package = package_name(tree, dir);
                let selectors = import.names().filter_map(|name| name.split_once('.'));
                selectors
                    .filter(|(qualifier, _)| Some(*qualifier) == package)
                    .map(|(_, name)| name)
                    .collect()
            }
            _ => import.names().collect(),
        };
        Resolution::Found(vec![Target { place: Place::Folder(dir), names, origin: None }])
    }

    fn package(&self, import: &Import) -> Option<String> {
        Some(import.specifier()).filter(|path| !path.starts_with('.')).map(String::from)
    }

    fn is_listed(&self, tree: &Tree, from: &File, _: &Import, package: &str) -> bool {
        let modules = Modules::seen_from(tree, path::parent(from.path()));
        !modules.has_manifest()
            || !modules.problems.is_empty()
            || modules.holders(tree, package).next().is_some()
    }

    fn hides_uses_in_folder(&self) -> bool {
        true
    }

    /// All files of a folder are one package.
    fn is_entry(&self, _: &str) -> bool {
        true
    }

    fn is_standard(&self, package: &str) -> bool {
        static ROOTS: LazyLock<FxHashSet<&str>> =
            LazyLock::new(|| STANDARD_ROOTS.split(' ').collect());
        package.split('/').next().is_some_and(|root| ROOTS.contains(root))
    }

    fn entry_files<'t>(&self, _: &'t Tree, _: &'t Dir) -> Option<Vec<&'t File>> {
        None
    }

    fn visibility(&self, _: &Tree, _: &File) -> Visibility {
        Visibility::Package
    }

    fn has_detached_methods(&self) -> bool {
        true
    }

    fn specifier(&self, tree: &Tree, _: &str, target: &File) -> String {
        let folder = path::parent(target.path());
        match &Modules::seen_from(tree, folder).own {
            Some((module, top)) => path::join(module, &path::relative(top, folder)),
            None => folder.into(),
        }
    }

    fn manifest_problems(&self, tree: &Tree, from: &str) -> Vec<(String, Problem)> {
        Modules::seen_from(tree, path::parent(from)).problems.clone()
    }
}

/// Whether the go tool passes over this file or folder, for a name that starts with `_`.
pub fn is_set_aside(path: &str) -> bool {
    path.starts_with('_') || path.contains("/_")
}

struct Source<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
}

impl Source<'_> {
    /// Whether a constraint above the `package` line needs the tag `ignore`, which nobody sets.
    fn is_never_built(&self) -> bool {
        let header = self.tokens.comments.iter().take_while(|it| it.end <= self.tokens.offset(0));
        header.map(|range| self.text[range.clone()].trim_end()).any(|comment| {
            let (terms, separator) = match comment.strip_prefix("//go:build ") {
                Some(terms) if !terms.contains("||") => (terms, "&&"),
                _ => (comment.strip_prefix("// +build ").unwrap_or_default(), ","),
            };
            terms.split(separator).any(|term| term.trim() == "ignore")
        })
    }
}

impl Scanned for Source<'_> {
    fn imports(&mut self) -> Imports {
        let mut imports = imports::read(self.text, &mut self.tokens);
        if self.is_never_built() {
            imports.list.iter_mut().for_each(|import| import.is_test_only = true);
        }
        imports
    }

    fn outline(&mut self) -> Outline {
        if self.is_never_built() { Outline::default() } else { outline::read(&mut self.tokens) }
    }
}

/// Every importer of a package asks these two, and a new file in it seldom changes the answers.
static IS_PACKAGE: Query = Query {
    name: "is a go package",
    ask: |tree, folder, _| tree.dir(folder).is_some_and(has_go_files).into(),
};

static PACKAGE_NAME: Query = Query {
    name: "go package name",
    ask: |tree, folder, _| digest_of(tree.dir(folder).and_then(|dir| declared_name(tree, dir))),
};

fn package_folder<'a>(
    tree: &'a Tree,
    from: &str,
    package: &str,
) -> Result<&'a Dir, Resolution<'a>> {
    let missing = || Resolution::Unknown("the project has no Go files in that folder".into());
    if package.starts_with('.') {
        return tree
            .dir(&path::join(from, package))
            .filter(|dir| is_package(tree, dir))
            .ok_or_else(missing);
    }
    if let Some(folder) = tree.hints().aliased(package) {
        return tree.dir(&folder).filter(|dir| is_package(tree, dir)).ok_or_else(missing);
    }
    let (mut is_missing, mut is_downloaded) = (false, false);
    for (top, below) in Modules::seen_from(tree, from).holders(tree, package) {
        let Some(top) = top else {
            is_downloaded = true;
            continue;
        };
        let mut dir = tree.dir(top);
        for name in path::parts(below) {
            dir = dir.and_then(|dir| tree.dir_in(dir, name));
            // Another module, which the compiler would download.
            is_downloaded |= dir.is_some_and(|dir| dir.file(MODULE_FILE).is_some());
        }
        match dir.filter(|dir| is_package(tree, dir)) {
            Some(_) if is_downloaded => return Err(unlinked()),
            Some(dir) => return Ok(dir),
            None => is_missing |= !is_downloaded,
        }
    }
    if is_missing {
        return Err(missing());
    }
    Err(if fits_some_folder(tree, package) { unlinked() } else { Resolution::External })
}

fn is_package(tree: &Tree, dir: &Dir) -> bool {
    tree.depend_on(&IS_PACKAGE, dir.path(), "");
    unrecorded(|| has_go_files(dir))
}

fn has_go_files(dir: &Dir) -> bool {
    dir.files().any(|file| file.name().ends_with(".go"))
}

fn unlinked<'a>() -> Resolution<'a> {
    let reason = "the project has that package, but no go.work or go.mod leads to it";
    Resolution::Unknown(format!("{reason}; {}", super::STATE_IT))
}

/// Whether a folder has this import path in its own module, or could have it in one that starts
/// above the project.
fn fits_some_folder(tree: &Tree, package: &str) -> bool {
    static FITS: TreeSlot<String, bool> = TreeSlot::new();
    let fits = |dir: &Dir| {
        let modules = Modules::seen_from(tree, dir.path());
        if !modules.has_manifest() {
            return package.strip_suffix(dir.path()).is_some_and(|it| it.ends_with('/'));
        }
        let mut holders = modules.holders(tree, package);
        holders.any(|(top, below)| top.is_some_and(|top| path::join(top, below) == dir.path()))
    };
    // The paths of the standard library have no host.
    package.contains('.')
        && FITS.get(tree, package, || {
            tree.dirs_named(path::name(package))
                .into_iter()
                .filter(|dir| is_package(tree, dir))
                .any(fits)
        })
}

fn package_name<'t>(tree: &Tree, dir: &'t Dir) -> Option<&'t str> {
    tree.depend_on(&PACKAGE_NAME, dir.path(), "");
    unrecorded(|| declared_name(tree, dir))
}

/// A generator in `package main` may stand among a package's files.
fn declared_name<'t>(tree: &Tree, dir: &'t Dir) -> Option<&'t str> {
    let files = dir.files().filter(|file| file.name().ends_with(".go") && !Go.is_test(file.name()));
    files
        .map(|file| header::package(tree, file, Dialect::Go))
        .find(|name| !matches!(*name, "" | "main"))
}
