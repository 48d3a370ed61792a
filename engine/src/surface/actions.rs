//! Which of a concept's declared actions its code defines.

use std::cell::LazyCell;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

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

/// The status of each of the spec's actions, in their order.
pub fn statuses(project: &Project, spec: &Spec) -> Arc<[Status]> {
    static STATUSES: TreeSlot<SpecKey, Arc<[Status]>> = TreeSlot::new();
    if spec.actions.is_empty() {
        return Arc::default();
    }
    STATUSES.get(&project.tree, &key_of(spec), || {
        let (tree, files) = (&project.tree, candidates(project, spec));
        let mut found = search(tree, spec, &files);
        add_reexported(&mut found, tree, spec, &files);
        found.into()
    })
}

pub(super) struct Candidate<'t> {
    pub file: &'t File,
    pub may_import: bool,
    pub is_entry: bool,
}

/// The likely homes of an action come first.
pub(super) fn candidates<'p>(project: &'p Project, spec: &Spec) -> Vec<Candidate<'p>> {
    let may_import = |file: &File| spec.public_files.is_none() || spec.lists_as_public(file.path());
    let entries = super::entry_files(project, spec);
    let is_entry = |file: &File| entries.iter().any(|entry| entry.path() == file.path());
    let candidate =
        |file| Candidate { file, may_import: may_import(file), is_entry: is_entry(file) };
    let files = super::parsed_files(project, spec).map(candidate);
    files.sorted_by_key(|it| (!it.may_import, !it.is_entry)).collect()
}

/// Parses files that mention an action which is still sought, and those that seem only to use it
/// after the others of their kind. The order does not change the result.
fn search(tree: &Tree, spec: &Spec, files: &[Candidate<'_>]) -> Vec<Status> {
    let prefilter = Prefilter::new(spec);
    let mut found = vec![Status::Absent; spec.actions.len()];
    let (public, internal) = files.split_at(files.partition_point(|it| it.may_import));
    for (files, takes_users) in [public, internal].into_iter().cartesian_product([false, true]) {
        for candidate @ &Candidate { file, .. } in files {
            if found.iter().all(|it| *it == Status::Defined) {
                return found;
            }
            let imported = LazyCell::new(|| imported_names(tree, file).collect::<FxHashSet<_>>());
            for mention in prefilter.mentioned_in(tree, file).iter() {
                let (status, action) =
                    (&mut found[mention.action], &spec.actions[mention.action].text);
                let is_user = || mention.is_always_member || imported.contains(&**action);
                if *status != Status::Defined && (takes_users || !is_user()) {
                    *status = status_in(tree, candidate, action).max(*status);
                }
            }
        }
    }
    found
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
