//! What all drafts of one run draw on, and each one's part of it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::actions::Callers;
use super::names::Names;
use super::public::Conventions;
use crate::modules::layout::Layout;
use crate::modules::uses::{self, Use};
use crate::progress::Progress;
use crate::project::Project;
use crate::spec::{Kind, Reference, Spec};
use crate::tree::File;
use crate::{lang, path};

pub struct Survey<'a> {
    /// Each drafted folder has a spec with a title, and nothing else yet.
    pub project: &'a Project,
    pub drafted: &'a BTreeSet<&'a str>,
    /// Some concept is not among them, so there may be boundaries to break.
    pub has_old_concepts: bool,
    pub layout: Layout<'a>,
    pub names: Names<'a>,
    pub uses: Vec<Use<'a>>,
    /// The folders of the concepts, and of the modules that are in none.
    pub units: BTreeSet<&'a str>,
    pub conventions: Conventions<'a>,
    pub callers: Callers<'a>,
    /// Each `Concept.action` in a spec, after that spec's path.
    pub references: Vec<(&'a str, &'a Reference)>,
}

/// A drafted folder, and what crosses its edge.
pub struct Subject<'a> {
    pub survey: &'a Survey<'a>,
    pub spec: &'a Arc<Spec>,
    pub folder: &'a str,
    /// Its code, without that of the concepts nested in it.
    pub files: Vec<&'a File>,
    /// Those of one importer stand together.
    pub incoming: Vec<&'a Use<'a>>,
    /// Leaves out what it needs no declaration for: the folders around it and in it.
    pub outgoing: Vec<&'a Use<'a>>,
}

impl<'a> Survey<'a> {
    pub fn of(
        project: &'a Project,
        names: Names<'a>,
        drafted: &'a BTreeSet<&'a str>,
        progress: &Progress,
    ) -> Survey<'a> {
        let (code, layout) = (project.code_files(), Layout::of(&project.tree));
        let uses = uses::judged(project, &code, progress);
        let concepts = project.catalog().of_kind(Kind::Concept).map(|concept| concept.folder());
        let has_old_concepts = concepts.clone().any(|folder| !drafted.contains(folder));
        let modules = layout.outermost().filter(|it| project.owner_of_folder(it).is_none());
        let units = concepts.chain(modules).collect();
        let conventions = Conventions::of(&layout, &code, &uses);
        let callers = Callers::of(project, &code);
        let specs = project.catalog().specs().iter();
        let references =
            specs.flat_map(|spec| spec.references().map(|it| (&*spec.path, it))).collect();
        Survey {
            project,
            drafted,
            has_old_concepts,
            layout,
            names,
            uses,
            units,
            conventions,
            callers,
            references,
        }
    }

    pub fn subjects(&'a self) -> Vec<Subject<'a>> {
        let subject = |&folder: &&'a str| {
            let (spec, files) = (self.concept(folder)?, self.project.module_code(folder).collect());
            Some(Subject { survey: self, spec, folder, files, incoming: vec![], outgoing: vec![] })
        };
        let mut subjects: Vec<Subject<'a>> = self.drafted.par_iter().filter_map(subject).collect();
        let positions = FxHashMap::from_iter(subjects.iter().map(|it| it.folder).zip(0..));
        let owner = |folder| self.project.owner_of_folder(folder).map(|owner| owner.folder());
        let mut owners: FxHashMap<&str, Option<usize>> = FxHashMap::default();
        let mut position = |folder| {
            *owners.entry(folder).or_insert_with(|| positions.get(owner(folder)?).copied())
        };
        for used @ &Use { from, to, .. } in &self.uses {
            if let Some(subject) = position(to).map(|at| &mut subjects[at])
                && !path::is_inside(from, subject.folder)
            {
                subject.incoming.push(used);
            }
            if let Some(subject) = position(from).map(|at| &mut subjects[at])
                && !path::is_inside(to, subject.folder)
                && !path::is_inside(subject.folder, to)
            {
                subject.outgoing.push(used);
            }
        }
        subjects
    }

    pub fn concept(&self, folder: &str) -> Option<&'a Arc<Spec>> {
        self.project.owner_of_folder(folder).filter(|owner| owner.folder() == folder)
    }

    /// The folder that stands for the code in `folder` when it is seen from `viewer`: its concept,
    /// else its module, else the folder itself.
    pub fn unit(&self, folder: &'a str, viewer: &str) -> &'a str {
        let owner = self.project.owner_of_folder(folder).map(|owner| owner.folder());
        let owner = owner.filter(|owner| !path::is_inside(viewer, owner));
        owner.or_else(|| self.layout.seen_from(folder, viewer)).unwrap_or(folder)
    }
}

impl<'a> Subject<'a> {
    /// A file that imports the subject, as a reader would know it: by its concept or module.
    pub fn user(&self, used: &Use<'a>) -> &'a str {
        let unit = self.survey.unit(used.from, self.folder);
        match self.survey.concept(unit) {
            _ if path::is_inside(self.folder, unit) => used.file.path(),
            Some(concept) => &concept.name,
            None => unit,
        }
    }

    /// The imports of the subject, file by file, each with its [user](Subject::user).
    pub fn importers(&self) -> impl Iterator<Item = (&'a str, &[&'a Use<'a>])> {
        let by_file = self.incoming.chunk_by(|a, b| std::ptr::eq(a.file, b.file));
        by_file.map(|uses| (self.user(uses[0]), uses))
    }

    /// Whether all of the code is in languages whose imports are not read.
    pub fn is_opaque(&self) -> bool {
        !self.files.is_empty() && self.files.iter().all(|file| lang::of(file.path()).is_none())
    }
}
