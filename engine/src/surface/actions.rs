//! Which of a concept's declared actions its code defines.

use std::cell::LazyCell;
use std::sync::Arc;

use itertools::Itertools;

use super::prefilter::Prefilter;
use super::{SpecKey, exports, implements, key_of};
use crate::lang::{self, Import, Symbol};
use crate::project::Project;
use crate::spec::Spec;
use crate::text;
use crate::tree::{File, Tree, TreeSlot};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Absent,
    /// Something that is no plain function, such as a UI component, has exactly its name.
    Named,
    Defined,
}

#[derive(Clone, Default)]
pub(super) struct Search {
    pub statuses: Arc<[Status]>,
    /// The places of the actions that an internal file defines, and no public one.
    pub internal: Arc<[usize]>,
}

/// The status of each of the spec's actions, in their order.
pub fn statuses(project: &Project, spec: &Spec) -> Arc<[Status]> {
    Search::of(project, spec).statuses
}

impl Search {
    pub fn of(project: &Project, spec: &Spec) -> Search {
        static SEARCHES: TreeSlot<SpecKey, Search> = TreeSlot::new();
        if spec.actions.is_empty() {
            return Search::default();
        }
        SEARCHES.get(&project.tree, &key_of(spec), || {
            let (tree, files) = (&project.tree, candidates(project, spec));
            let (public, internal) = files.split_at(files.partition_point(|it| it.may_import));
            let (prefilter, mut found) =
                (Prefilter::new(spec), vec![Status::Absent; spec.actions.len()]);
            add_defined(&mut found, tree, spec, &prefilter, public);
            let mut elsewhere = found.iter().positions(|it| *it != Status::Defined).collect_vec();
            add_defined(&mut found, tree, spec, &prefilter, internal);
            elsewhere.retain(|index| found[*index] == Status::Defined);
            add_reexported(&mut found, tree, spec, &files);
            Search { statuses: found.into(), internal: elsewhere.into() }
        })
    }
}

pub(super) struct Candidate<'t> {
    pub file: &'t File,
    pub may_import: bool,
    pub is_entry: bool,
}

/// The likely homes of an action come first.
pub(super) fn candidates<'p>(project: &'p Project, spec: &Spec) -> Vec<Candidate<'p>> {
    let may_import =
        |file: &File| spec.public_files.is_none() || super::is_listed(&project.tree, spec, file);
    let entries = super::entry_files(project, spec);
    let is_entry = |file: &File| entries.iter().any(|entry| entry.path() == file.path());
    let candidate =
        |file| Candidate { file, may_import: may_import(file), is_entry: is_entry(file) };
    let files = super::parsed_files(project, spec).map(candidate);
    files.sorted_by_key(|it| (!it.may_import, !it.is_entry)).collect()
}

/// Parses files that mention an action which is still sought, and first those that seem to declare
/// it. The order does not change the result.
fn add_defined(
    found: &mut [Status],
    tree: &Tree,
    spec: &Spec,
    prefilter: &Prefilter,
    files: &[Candidate<'_>],
) {
    let mut sought = found.iter().filter(|it| **it != Status::Defined).count();
    for (seems_declared, candidate) in [true, false].into_iter().cartesian_product(files) {
        if sought == 0 {
            return;
        }
        for mention in prefilter.mentioned_in(tree, candidate.file).iter() {
            let status = &mut found[mention.action];
            if *status != Status::Defined && mention.seems_declared == seems_declared {
                let action = &spec.actions[mention.action].text;
                *status = status_in(tree, candidate, action).max(*status);
                sought -= usize::from(*status == Status::Defined);
            }
        }
    }
}

/// A public file may pass on everything that a nested concept or a renaming file offers.
fn add_reexported(found: &mut [Status], tree: &Tree, spec: &Spec, files: &[Candidate<'_>]) {
    let passes_all_on = |it: &&Candidate<'_>| {
        it.may_import
            && (it.is_entry || spec.public_files.is_some())
            && imported_names(tree, it.file).contains(&Import::ANY_NAME)
            && lang::outline(tree, it.file).reexports.iter().any(|it| *it.name == *Import::ANY_NAME)
    };
    let barrels = LazyCell::new(|| files.iter().filter(passes_all_on).collect_vec());
    for (status, action) in found.iter_mut().zip(&spec.actions) {
        let offers = |barrel: &&Candidate<'_>| exports::offers(tree, barrel.file, &action.text);
        if *status != Status::Defined && barrels.iter().any(offers) {
            *status = Status::Defined;
        }
    }
}

fn imported_names<'t>(tree: &Tree, file: &'t File) -> impl Iterator<Item = &'t str> + use<'t> {
    lang::imports(tree, file).list.iter().flat_map(Import::names)
}

pub(super) fn status_in(tree: &Tree, candidate: &Candidate<'_>, action: &str) -> Status {
    let outline = lang::outline(tree, candidate.file);
    let is_reexported = || outline.reexports.iter().any(|it| text::same_name(&it.name, action));
    // `date-picker.vue` holds `DatePicker`.
    let is_namesake = |symbol: &Symbol| {
        *symbol.name == *action
            || symbol.name.contains('-') && text::same_name(&symbol.name, action)
    };
    if outline.symbols.iter().any(|symbol| implements(symbol, action))
        || candidate.may_import && is_reexported()
    {
        Status::Defined
    } else if outline.symbols.iter().any(is_namesake) {
        Status::Named
    } else {
        Status::Absent
    }
}
