//! One file's imports, and where each leads.

use crate::lang::{self, Import, Place, Resolution};
use crate::tree::{File, Tree, unrecorded};

/// An import, or the part of one that leads to one place: `from a import b, c` may have two.
pub struct Edge<'t> {
    pub file: &'t File,
    /// It has the range, the specifier and the flags.
    pub import: &'t Import,
    /// The names that it takes from the target, as the target spells them.
    pub names: Vec<&'t str>,
    pub target: Target<'t>,
}

pub enum Target<'t> {
    /// [`super::trace`] follows each name from `entered` to its definition.
    Project {
        /// The file or package that the import names. Boundaries are judged here.
        entered: Place<'t>,
        /// The file that the compiler says was imported, where that is another.
        origin: Option<&'t File>,
    },
    /// The standard library, or the package that [`Edge::package`] names.
    Outside,
    /// It may lead into the project, but where is not certain. The reason reads as a clause.
    Unknown(String),
}

impl Edge<'_> {
    /// The outside package, as the code imports it.
    pub fn package(&self) -> Option<String> {
        let language = lang::of(self.file.path())?;
        matches!(self.target, Target::Outside).then(|| language.package(self.import))?
    }

    /// Why it may lead into the project, though no file was found. The reason reads as a clause.
    pub fn doubt(&self, tree: &Tree) -> Option<&str> {
        if let Target::Unknown(reason) = &self.target {
            return Some(reason);
        }
        let (package, language) = (self.package()?, lang::of(self.file.path())?);
        let is_known = language.is_standard(&package)
            || language.is_listed(tree, self.file, self.import, &package);
        (!is_known)
            .then_some("no manifest lists that name, so it may be the project's under another name")
    }

    /// Whether it would lead to a file of `other`, if its own file stood at `path` there.
    pub fn resolves_in(&self, other: &Tree, path: &str) -> bool {
        let language = lang::of(path).filter(|_| !self.import.is_computed);
        let resolution = language.map(|it| it.resolve(other, path, self.import));
        matches!(resolution, Some(Resolution::Found(_)))
    }

    /// Whether it leads to the language's own library, which needs no manifest to be found.
    pub fn is_standard(&self) -> bool {
        lang::of(self.file.path())
            .zip(self.package())
            .is_some_and(|(it, name)| it.is_standard(&name))
    }
}

/// All edges of the file, in source order.
pub fn edges<'t>(tree: &'t Tree, file: &'t File) -> Vec<Edge<'t>> {
    resolve(tree, file, |_| true)
}

/// The edges that boundaries apply to, which leaves out those of test code.
pub fn production_edges<'t>(tree: &'t Tree, file: &'t File) -> Vec<Edge<'t>> {
    if is_production(tree, file.path()) { resolve(tree, file, is_shipped) } else { Vec::new() }
}

/// The edges that a build without tests has, if it takes in this file.
pub fn shipped_edges<'t>(tree: &'t Tree, file: &'t File) -> Vec<Edge<'t>> {
    if is_declared_test(tree, file.path()) { Vec::new() } else { resolve(tree, file, is_shipped) }
}

fn is_shipped(import: &Import) -> bool {
    !import.is_test_only
}

/// Whether the file at `path` is source that runs in production, whoever imports it.
pub fn is_production(tree: &Tree, path: &str) -> bool {
    lang::is_code_in(tree, path) && !is_declared_test(tree, path)
}

/// Whether another file makes this one test code, as Rust's `#[cfg(test)] mod fixtures;` does.
pub fn is_declared_test(tree: &Tree, path: &str) -> bool {
    lang::of(path).is_some_and(|it| it.is_declared_test(tree, path))
}

fn resolve<'t>(tree: &'t Tree, file: &'t File, is_wanted: fn(&Import) -> bool) -> Vec<Edge<'t>> {
    let Some(language) = lang::of(file.path()) else { return Vec::new() };
    // Whatever is computed for a file is computed again when that file changes.
    let imports = &unrecorded(|| lang::imports(tree, file)).list;
    let mut edges = Vec::with_capacity(imports.len());
    let implied = language.implied_imports(tree, file);
    for import in imports.iter().chain(implied).filter(|import| is_wanted(import)) {
        let mut add = |names, target| edges.push(Edge { file, import, names, target });
        let resolution = if import.is_computed {
            Resolution::Unknown("what it imports is computed at run time".into())
        } else {
            language.resolve(tree, file.path(), import)
        };
        match resolution {
            Resolution::External => add(import.names().collect(), Target::Outside),
            Resolution::Unknown(reason) => add(import.names().collect(), Target::Unknown(reason)),
            Resolution::Found(targets) => {
                for lang::Target { place, names, origin } in targets {
                    add(names, Target::Project { entered: place, origin });
                }
            }
        }
    }
    if !implied.is_empty() {
        edges.sort_by_key(|edge| edge.import.span.line);
    }
    edges
}

/// The edges to the files of the same package that need no import, as in Java. No concept's
/// boundary runs there, but a rule's may.
pub fn sibling_edges<'t>(tree: &'t Tree, file: &'t File) -> Vec<Edge<'t>> {
    let Some(language) = lang::of(file.path()) else { return Vec::new() };
    let imports = unrecorded(|| lang::imports(tree, file)).list.iter();
    let used = imports.flat_map(|it| {
        language.siblings_used(tree, file.path(), it).into_iter().map(move |used| (it, used))
    });
    let edge = |(import, used): (_, lang::Target<'t>)| Edge {
        file,
        import,
        names: used.names,
        target: Target::Project { entered: used.place, origin: None },
    };
    used.map(edge).collect()
}

/// The files that an import of `place` draws on.
pub fn files_of(place: Place<'_>) -> Vec<&File> {
    match place {
        Place::File(file) => vec![file],
        Place::Folder(dir) => {
            let is_member = |path: &str| lang::of(path).is_some_and(|it| !it.is_test(path));
            dir.files().filter(|file| is_member(file.name())).collect()
        }
    }
}
