//! The one module that each file counts towards, where dependencies between modules are shown.

use std::collections::BTreeSet;

use super::{coverage, uses};
use crate::lang::Place;
use crate::path;
use crate::project::Project;
use crate::spec::{Kind, Spec};

pub struct Partition<'p> {
    project: &'p Project,
    /// The folders with a spec, and the modules that lack one.
    modules: BTreeSet<&'p str>,
    /// The folders above those, and the root.
    holders: BTreeSet<&'p str>,
}

impl<'p> Partition<'p> {
    pub fn of(project: &'p Project) -> Partition<'p> {
        let with_spec = project.catalog().specs().iter().map(|spec| spec.folder());
        let without = coverage::uncovered(project).into_iter().map(|module| module.dir.path());
        let modules = BTreeSet::from_iter(with_spec.chain(without));
        let holders = modules.iter().flat_map(|module| path::upwards(module).skip(1));
        Partition { project, holders: holders.chain([""]).collect(), modules }
    }

    /// The folder of the nearest module. Code that is in none counts towards the largest folder
    /// without any, such as `src/utils`, or else towards its own.
    pub fn module_of<'f>(&self, folder: &'f str) -> &'f str {
        let module = path::upwards(folder).find(|it| self.modules.contains(it));
        let apart = || path::upwards(folder).take_while(|it| !self.holders.contains(it)).last();
        module.or_else(apart).unwrap_or(folder)
    }

    pub fn module_at<'f>(&self, place: Place<'f>) -> &'f str {
        self.module_of(uses::home_of_place(self.project, place))
    }

    /// A concept's comes before a pipeline's or a sync's.
    pub fn spec(&self, module: &str) -> Option<&'p Spec> {
        let at = |kind: &Kind| self.project.catalog().at(&path::join(module, kind.file_name()));
        Kind::ALL.iter().find_map(at).map(|spec| &**spec)
    }

    pub fn concept(&self, module: &str) -> Option<&'p Spec> {
        self.spec(module).filter(|spec| spec.kind == Kind::Concept)
    }

    /// The name of its concept, or else its path.
    pub fn name<'f>(&self, module: &'f str) -> &'f str
    where
        'p: 'f,
    {
        self.concept(module).map_or(path::shown(module), |spec| &spec.name)
    }
}
