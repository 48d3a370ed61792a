//! The edges that lead into another concept.

use super::exports::{first_on_the_way, imported_names};
use super::{Edge, Meaning, Target, exported_names, files_of, trace};
use crate::lang::{self, Import, Place, SymbolKind};
use crate::path;
use crate::project::Project;
use crate::spec::{Kind, Spec};
use crate::text::Span;
use crate::tree::{File, Tree};

/// The imports of one statement are joined with this many crossings before them.
const LOOK_BACK: usize = 16;

pub struct Crossing<'a> {
    pub file: &'a str,
    pub import: &'a Import,
    /// The range of the import, or of all those on its line that lead to `place`.
    pub span: Span,
    /// The owner of the importing file.
    pub from: Option<&'a Spec>,
    pub to: &'a Spec,
    pub place: Place<'a>,
    /// The names that are taken, as the place that the import names spells them.
    pub names: Vec<&'a str>,
    /// The place without an owner that the import names, and that passes these names on.
    pub through: Option<Place<'a>>,
}

impl<'a> Crossing<'a> {
    /// Between a concept and one around it, in either direction.
    pub fn is_nested(&self) -> bool {
        self.from.is_some_and(|from| from.surrounds(self.to) || self.to.surrounds(from))
    }

    /// It takes everything from a place without an owner, so it may not use this concept at all.
    pub fn is_uncertain(&self) -> bool {
        self.through.is_some() && self.names == [Import::ANY_NAME]
    }

    /// Whether the import is gone at run time. This may parse the imported file.
    pub fn is_type_only(&self, tree: &'a Tree) -> bool {
        let place = self.through.unwrap_or(self.place);
        self.import.is_type_only || takes_only_types(tree, self.file, place, &self.names)
    }
}

/// Whether the compiler drops `file`'s import of these names, though that does not say `type`.
pub fn takes_only_types<'t>(tree: &'t Tree, file: &str, place: Place<'t>, names: &[&str]) -> bool {
    let is_type = |name: &&str| {
        let export = trace(tree, place, name);
        export.is_type_only
            || matches!(export.meaning, Meaning::Symbol(it) if it.kind == SymbolKind::Type)
    };
    // A name in lower case is taken for a value, which spares most files the parse.
    let may_be_type = |name: &&str| name.starts_with(char::is_uppercase) || *name == "default";
    lang::of(file).is_some_and(|language| language.erases_types(file))
        && !names.is_empty()
        && names.iter().all(may_be_type)
        && names.iter().all(is_type)
}

/// The crossings among the edges of one file.
pub fn crossings<'a>(project: &'a Project, edges: &[Edge<'a>]) -> Vec<Crossing<'a>> {
    let mut crossings: Vec<Crossing<'a>> = Vec::new();
    let Some(file) = edges.first().map(|edge| edge.file.path()) else { return crossings };
    let from = project.owner(file).map(|spec| &**spec);
    for edge @ &Edge { import, .. } in edges {
        let Target::Project { entered, origin } = edge.target else { continue };
        let mut add = |place: Place<'a>, to: &'a Spec, names: &[&'a str], through| {
            if from.is_some_and(|from| std::ptr::eq(from, to)) {
                return;
            }
            let is_same = |earlier: &&mut Crossing<'a>| {
                (earlier.span.line, earlier.import.is_type_only, earlier.place.path())
                    == (import.span.line, import.is_type_only, place.path())
                    && earlier.through.map(Place::path) == Option::map(through, Place::path)
            };
            if let Some(earlier) = crossings.iter_mut().rev().take(LOOK_BACK).find(is_same) {
                earlier.names.extend(names);
                earlier.span = earlier.span.joined(import.span.unpacked());
            } else {
                let (span, names) = (import.span.unpacked(), names.to_vec());
                crossings.push(Crossing { file, import, span, from, to, place, names, through });
            }
        };
        // Most imports stay in their folder, where only a Rust module's head can have another owner.
        if matches!(entered, Place::File(it) if is_beside(it.path(), file)) && from.is_some() {
            continue;
        }
        if let Some(to) = project.owner_of_place(entered) {
            add(entered, to, &edge.names, None);
        } else if from.is_some() || origin.is_some() {
            // Anyone without an owner may use a concept's surface, so nothing more could be found.
            for (name, file, to) in first_owned(project, edge) {
                add(Place::File(file), to, &[name], Some(entered));
            }
        }
    }
    // A `check` holds those of all files at once.
    crossings.shrink_to_fit();
    crossings
}

/// For an edge to a file without an owner: the concept that has the file's package in another module.
pub fn split_concept<'a>(project: &'a Project, edge: &Edge<'a>) -> Option<&'a Spec> {
    let Target::Project { entered: Place::File(file), .. } = edge.target else { return None };
    if project.owner(file.path()).is_some() {
        return None;
    }
    let folders = lang::of(file.path())?.package_folders(&project.tree, file);
    folders.into_iter().find_map(|dir| project.spec_in(dir, Kind::Concept)).map(|spec| &**spec)
}

fn is_beside(one: &str, other: &str) -> bool {
    path::parent(one) == path::parent(other) && lang::headed_folder(one).is_none()
}

/// For an edge to a place without an owner: each name that is passed on from a concept, with the
/// first file on its way that has an owner. A name belongs to the concept that offers it.
pub fn first_owned<'a>(
    project: &'a Project,
    edge: &Edge<'a>,
) -> Vec<(&'a str, &'a File, &'a Spec)> {
    let (tree, mut found) = (&project.tree, Vec::new());
    let Target::Project { entered, origin } = edge.target else { return found };
    let files = files_of(entered);
    let owned = |file: &'a File| match entered {
        Place::File(entered) if std::ptr::eq(entered, file) => None,
        _ => Some((file, &**project.owner(file.path())?)),
    };
    let follow = |name: &str| first_on_the_way(tree, entered, name, owned);
    let may_pass_on = |file: &&File| lang::of(file.path()).is_some_and(|it| it.has_reexports());
    if !files.iter().any(may_pass_on) && origin.is_none() {
        return found;
    }
    for &name in &edge.names {
        if name == Import::ANY_NAME {
            let names = files
                .iter()
                .flat_map(|file| [exported_names(tree, file), imported_names(tree, file)].concat());
            let mut offered = Vec::from_iter(names.filter_map(|it| follow(&it)));
            offered.sort_by_key(|(file, to)| (&to.path, file.path()));
            offered.dedup_by_key(|(_, to)| &to.path);
            found.extend(offered.into_iter().map(|(file, to)| (name, file, to)));
        } else if let Some((file, to)) = follow(name).or_else(|| owned(origin?)) {
            found.push((name, file, to));
        }
    }
    found
}
