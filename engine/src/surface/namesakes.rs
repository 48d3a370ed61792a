//! Tells an action from something else of its name: the form `AddUser` beside the view `add_user`, or the
//! `create` of a repository beside that of its service.

use std::cell::OnceCell;

use heck::ToSnakeCase;

use super::implements;
use super::prefilter::Prefilter;
use crate::lang::{self, SymbolKind};
use crate::path;
use crate::project::Project;
use crate::spec::Spec;
use crate::tree::File;

/// A file or folder with one of these words in its name holds queries.
pub const STORAGE_WORDS: [&str; 8] =
    ["repo", "repos", "repository", "repositories", "dao", "daos", "queries", "persistence"];

pub fn holds_queries(file: &str) -> bool {
    file.to_snake_case().split('_').any(|word| STORAGE_WORDS.contains(&word))
}

pub(super) struct Namesakes<'p> {
    project: &'p Project,
    spec: &'p Spec,
    /// Few definitions are in doubt, and only those need a look at the other files.
    files: OnceCell<(Prefilter, Vec<&'p File>)>,
}

impl<'p> Namesakes<'p> {
    pub fn of(project: &'p Project, spec: &'p Spec) -> Self {
        Namesakes { project, spec, files: OnceCell::new() }
    }

    /// Whether `file` defines something with the name of the action at `index`, and another file has a
    /// better claim to it. A stated surface needs no such guess.
    pub fn is_outranked(&self, file: &File, index: usize) -> bool {
        let Namesakes { project, spec, .. } = *self;
        let doubt = |file| doubt(project, spec, file, index);
        let own = spec.public_files.is_none().then(|| doubt(file)).flatten();
        let Some(own) = own.filter(|it| *it != Doubt::default()) else { return false };
        let (prefilter, files) = self
            .files
            .get_or_init(|| (Prefilter::new(spec), super::parsed_files(project, spec).collect()));
        let mentions = |it: &&&File| prefilter.mentioned_in(&project.tree, it).holds(index);
        files.iter().filter(mentions).any(|it| doubt(it).is_some_and(|other| other < own))
    }
}

/// What speaks against a definition, the weightier reason first.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
struct Doubt {
    is_storage: bool,
    is_class_spelt_otherwise: bool,
}

fn doubt(project: &Project, spec: &Spec, file: &File, index: usize) -> Option<Doubt> {
    let action = &spec.actions[index].text;
    let symbols = lang::outline(&project.tree, file).symbols.iter();
    let definitions = symbols.filter(|it| it.is_public && implements(it, action));
    let is_class_spelt_otherwise =
        definitions.map(|it| it.kind == SymbolKind::Class && *it.name != **action).min()?;
    let is_storage = path::inside(file.path(), spec.folder()).is_some_and(holds_queries);
    Some(Doubt { is_storage, is_class_spelt_otherwise })
}
