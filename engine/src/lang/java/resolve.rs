//! From a qualified name to the file of its outermost type.

use std::cell::OnceCell;

use super::imports::{IN_PLACE, OWN_PACKAGE, SPLIT_PACKAGE, STATIC};
use super::{elsewhere, roots};
use crate::lang::reader::{Dialect, header, is_capitalised};
use crate::lang::{self, Import, Resolution, Symbol, Target};
use crate::path;
use crate::tree::{Dir, File, Tree};

/// No real name is longer, and each of its prefixes may be looked up.
pub const MAX_SEGMENTS: usize = 32;

/// A package, as one file sees it.
struct Package<'t, 'a> {
    tree: &'t Tree,
    from: &'a str,
    name: &'a str,
    own: Vec<&'t Dir>,
    /// The folders in other modules. They are seldom needed, since most imports stay in their own.
    others: OnceCell<Vec<&'t Dir>>,
}

struct Ambiguous;

pub fn resolve<'a>(tree: &'a Tree, from: &str, import: &'a Import) -> Resolution<'a> {
    let specifier = import.specifier();
    let segments: Vec<&str> = specifier.split('.').collect();
    if segments.len() > MAX_SEGMENTS {
        return Resolution::External;
    }
    let package = |length: usize| {
        let bytes = segments[..length].iter().map(|name| name.len() + 1).sum::<usize>();
        Package::seen_from(tree, from, &specifier[..bytes.saturating_sub(1)])
    };
    let is_wildcard = specifier.ends_with(".*");
    let types = segments.len().saturating_sub(usize::from(is_wildcard || import.form == STATIC));
    if import.form == OWN_PACKAGE {
        return package(types).used_by(import);
    }
    if import.form == SPLIT_PACKAGE {
        return Resolution::Found(package(types).used_in_other_modules(import));
    }
    // By convention the first capital starts the type, but a package may have one and a type none.
    let first = segments[..types].iter().position(|name| is_capitalised(name));
    let mut is_in_project = false;
    for outer in first.unwrap_or(types.saturating_sub(1)).max(1)..types {
        let package = package(outer);
        match package.file(segments[outer]) {
            Ok(Some(file)) if is_wildcard && import.form != STATIC => {
                return Resolution::Found(vec![Target::file(
                    file,
                    nested_types(tree, file, import),
                )]);
            }
            Ok(Some(file)) => {
                return Resolution::Found(vec![Target::file(
                    file,
                    segments[types - 1..].iter().copied(),
                )]);
            }
            Ok(None) => is_in_project |= first.is_some() && package.has_files(),
            Err(Ambiguous) => return Resolution::Unknown("several modules have that type".into()),
        }
    }
    // Whether the package lacks files, and lies below a folder that would be the project's own.
    let is_missing = |length: usize| {
        let above = (1..length).map(|depth| (depth, package(depth)));
        let nearest = above.take_while(|(_, package)| package.has_folders()).last();
        nearest.is_some_and(|(depth, above)| {
            // A first segment such as `com` is shared with most libraries.
            (above.has_files() || depth > 1 && above.ignores(segments[depth]))
                && !package(length).has_files()
        })
    };
    let doubt = |length: usize, types: &[&str]| {
        let package = package(length);
        let known = [&package.own, package.others()].concat();
        let doubt = elsewhere::doubt(tree, package.name, &known, types);
        let doubt = doubt.or_else(|| {
            (import.form != IN_PLACE && is_missing(length)).then_some(
                "the project has no files of that package, which may be ignored or generated",
            )
        });
        doubt.map_or(Resolution::External, |reason| Resolution::Unknown(reason.into()))
    };
    match import.form {
        0 if is_wildcard => match (package(types).used_by(import), first) {
            (Resolution::External, Some(outer)) => doubt(outer, &[segments[outer]]),
            (Resolution::External, None) => doubt(types, &Vec::from_iter(import.names())),
            (resolution, _) => resolution,
        },
        form if is_in_project && form != IN_PLACE => Resolution::Unknown(
            "its package has no file for that type, which may be generated".into(),
        ),
        _ => first.map_or(Resolution::External, |outer| doubt(outer, &[segments[outer]])),
    }
}

/// The segments before the outermost type, which by convention has the first capital.
pub fn package_name(import: &Import) -> Option<String> {
    let segments: Vec<&str> = import.specifier().split('.').collect();
    let last_type = segments.len().saturating_sub(1 + usize::from(import.form == STATIC));
    let outer_type = segments.iter().position(|name| is_capitalised(name)).unwrap_or(last_type);
    (outer_type > 0 && import.form != OWN_PACKAGE).then(|| segments[..outer_type].join("."))
}

fn nested_types<'a>(tree: &Tree, file: &File, import: &'a Import) -> Vec<&'a str> {
    let nested = lang::outline(tree, file).symbols.iter().filter(|symbol| symbol.parent.is_some());
    let nested: rustc_hash::FxHashSet<&str> = nested.map(|symbol| &*symbol.name).collect();
    import.names().filter(|name| nested.contains(name)).collect()
}

impl<'t, 'a> Package<'t, 'a> {
    fn seen_from(tree: &'t Tree, from: &'a str, name: &'a str) -> Self {
        let own = roots::own_folders(tree, path::parent(from), name);
        Package { tree, from, name, own, others: OnceCell::new() }
    }

    fn others(&self) -> &[&'t Dir] {
        self.others
            .get_or_init(|| roots::other_folders(self.tree, path::parent(self.from), self.name))
    }

    fn declares(&self, file: &File) -> bool {
        header::package(self.tree, file, Dialect::Java) == self.name
    }

    fn has_folders(&self) -> bool {
        !self.own.is_empty() || !self.others().is_empty()
    }

    /// Whether the ignore rules would leave out a package of this name directly below.
    fn ignores(&self, name: &str) -> bool {
        let file = [name, "/Type.java"].concat();
        let mut folders = self.own.iter().chain(self.others());
        folders.any(|dir| !self.tree.admits(&path::join(dir.path(), &file)))
    }

    fn has_files(&self) -> bool {
        let first = |dir: &&'t Dir| dir.files().find(|file| file.name().ends_with(".java"));
        self.own.iter().chain(self.others()).filter_map(first).any(|file| self.declares(file))
    }

    /// The type's file in the importer's own root, or else in the one module that is nearest to it.
    fn file(&self, type_name: &str) -> Result<Option<&'t File>, Ambiguous> {
        if !self.has_folders() {
            return Ok(None);
        }
        let name = [type_name, ".java"].concat();
        let in_dir = |dir: &&'t Dir| dir.file(&name).filter(|file| self.declares(file));
        if let Some(file) = self.own.iter().find_map(in_dir) {
            return Ok(Some(file));
        }
        let is_visible = |file: &&File| !lang::is_test(file.path()) || lang::is_test(self.from);
        let mut files: Vec<&File> =
            self.others().iter().filter_map(in_dir).filter(is_visible).collect();
        let nearness = |file: &File| path::shared_depth(file.path(), self.from);
        files.sort_by_key(|file| nearness(file));
        match files[..] {
            [.., second, first] if nearness(first) == nearness(second) => Err(Ambiguous),
            _ => Ok(files.pop()),
        }
    }

    /// The types that a file takes from the parts of its own package in other modules. A test is
    /// nearly always in the package of what it tests, which says nothing.
    fn used_in_other_modules(&self, import: &'t Import) -> Vec<Target<'t>> {
        let home = path::parent(self.from);
        let is_elsewhere = |file: &&File| path::parent(file.path()) != home;
        if lang::is_test(self.from) || self.others().iter().all(|dir| dir.path() == home) {
            return Vec::new();
        }
        let target = |name| Some(Target::file(self.file(name).ok()?.filter(is_elsewhere)?, [name]));
        import.names().filter_map(target).collect()
    }

    /// The public types that a wildcard brings in. A type of the same name in the importer's own
    /// package hides one. A file sees all the types of the package that it declares.
    fn used_by(&self, import: &'t Import) -> Resolution<'t> {
        let beside = self.tree.dir(path::parent(self.from));
        let is_hidden = |file: &File| {
            if import.form == OWN_PACKAGE {
                return false;
            }
            let is_main = |symbol: &&Symbol| *symbol.name == *path::stem(file.name());
            beside.is_some_and(|dir| dir.file(file.name()).is_some())
                || lang::outline(self.tree, file)
                    .symbols
                    .iter()
                    .find(is_main)
                    .is_some_and(|main| !main.is_public)
        };
        let (mut targets, mut is_ambiguous) = (Vec::new(), false);
        for name in import.names() {
            match self.file(name) {
                Ok(file) => targets.extend(
                    file.filter(|file| !is_hidden(file)).map(|file| Target::file(file, [name])),
                ),
                Err(Ambiguous) => is_ambiguous = true,
            }
        }
        if !targets.is_empty() {
            Resolution::Found(targets)
        } else if is_ambiguous {
            Resolution::Unknown("several modules have that package".into())
        } else {
            Resolution::External
        }
    }
}
