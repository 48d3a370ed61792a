//! The imports that lead into another concept.

use super::Unjudged;
use super::coupling::{self, Subject};
use super::names::Names;
use crate::lang::{self, Import, Place, Resolution, Source};
use crate::project::Project;
use crate::spec::Spec;

pub struct Crossing<'a> {
    pub file: &'a str,
    pub import: &'a Import,
    /// The owner of the importing file.
    pub from: Option<&'a Spec>,
    pub to: &'a Spec,
    pub place: Place<'a>,
    pub names: Names<'a>,
    /// The import names a file without an owner, which passes these names on from `place`.
    pub is_indirect: bool,
}

impl Crossing<'_> {
    /// The importer's `known coupling` names what it imports.
    pub fn is_known_coupling(&self, project: &Project) -> bool {
        let subject = || Subject::Place(self.place.path());
        self.from.is_some_and(|from| coupling::covers(project, from, self.to, subject()))
    }

    /// Between a concept and one around it, in either direction.
    pub fn is_nested(&self) -> bool {
        self.from.is_some_and(|from| from.surrounds(self.to) || self.to.surrounds(from))
    }
}

/// Where one file's imports lead, as far as boundaries go.
#[derive(Default)]
pub struct Links<'a> {
    pub crossings: Vec<Crossing<'a>>,
    pub unjudged: Vec<Unjudged>,
}

impl<'a> Links<'a> {
    pub fn of(project: &'a Project, file: &'a str, source: &'a Source) -> Links<'a> {
        let mut links = Links::default();
        links
            .unjudged
            .extend(source.imports.problem.as_ref().map(|problem| Unjudged::file(file, problem)));
        let Some(language) = lang::of(file) else { return links };
        let from = project.owner(file).map(|spec| &**spec);
        let owner = |place: Place<'_>| match place {
            Place::File(file) => project.owner(file.path()),
            Place::Folder(dir) => project.owner_of_folder(dir.path()),
        };
        for import in source.imports.list.iter().filter(|import| !import.is_test_only) {
            let targets = match lang::resolve(language, &project.tree, file, import) {
                Resolution::Found(targets) => targets,
                Resolution::External => continue,
                Resolution::Unknown(reason) => {
                    links.unjudged.push(Unjudged::import(file, import, &reason));
                    continue;
                }
            };
            for target in targets {
                let mut places =
                    std::iter::once(target.place).chain(target.origin.map(Place::File));
                let Some((place, to)) = places.find_map(|place| Some((place, &**owner(place)?)))
                else {
                    continue;
                };
                if from.is_some_and(|from| std::ptr::eq(from, to)) {
                    continue;
                }
                let is_indirect = place.path() != target.place.path();
                links.add(Crossing {
                    file,
                    import,
                    from,
                    to,
                    place,
                    names: target.names.into(),
                    is_indirect,
                });
            }
        }
        links
    }

    /// One statement that takes several names from one file is one crossing.
    fn add(&mut self, crossing: Crossing<'a>) {
        const LOOK_BACK: usize = 16;
        let is_same = |earlier: &&mut Crossing<'a>| {
            (earlier.import.span.line, earlier.import.is_type_only, earlier.place.path())
                == (crossing.import.span.line, crossing.import.is_type_only, crossing.place.path())
        };
        match self.crossings.iter_mut().rev().take(LOOK_BACK).find(is_same) {
            Some(earlier) => earlier.names.extend(&crossing.names),
            None => self.crossings.push(crossing),
        }
    }
}
