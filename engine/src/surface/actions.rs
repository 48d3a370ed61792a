//! Which of a concept's declared actions its code defines, and where others get them from.

use std::cell::LazyCell;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::sieve::Sieve;
use super::{Offers, symbols};
use crate::lang::{self, Import, Source, Symbol};
use crate::project::Project;
use crate::spec::Spec;
use crate::text;
use crate::tree::{File, Tree};

/// Files whose imports of everything are followed for each action that is missing.
const MAX_OPEN_DOORS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    Absent,
    /// Something that is no plain function, such as a UI component, has exactly its name.
    Named,
    Defined,
}

/// For each of the spec's actions, in their order.
pub fn presences(project: &Project, spec: &Spec) -> Arc<[Presence]> {
    remembered(project, spec, || {
        let (tree, files) = (&project.tree, candidates(project, spec));
        let mut found = search(tree, spec, &files);
        add_passed_on(&mut found, tree, spec, &files);
        found.into()
    })
}

/// The file that others import each action from.
pub fn doors(project: &Project, spec: &Spec) -> Arc<[Option<Box<str>>]> {
    remembered(project, spec, || {
        let (tree, mut files) = (&project.tree, candidates(project, spec));
        files.retain(|it| it.may_import);
        let (sieve, mut offers) = (Sieve::new(spec), Offers::new(tree, spec));
        let presences = presences(project, spec);
        let mut sought = presences.iter().positions(|it| *it == Presence::Defined).collect_vec();
        let mut doors = vec![None; spec.actions.len()];
        // An entry file is the best door. Last comes a file that passes an action on unnamed.
        let (entries, others) = files.split_at(files.partition_point(|it| it.is_entry));
        for (files, must_name) in [(entries, false), (others, true), (others, false)] {
            for &Candidate { file, .. } in files {
                if sought.is_empty() {
                    break;
                }
                let mentioned = must_name.then(|| sieve.mentioned_in(tree, file));
                sought.retain(|&index| {
                    let action = &spec.actions[index].text;
                    let is_named =
                        || lang::outline(tree, file).names().any(|it| text::same_name(it, action));
                    let is_door = mentioned.as_ref().is_none_or(|it| it.holds(index) && is_named())
                        && offers.by(file, action);
                    doors[index] = is_door.then(|| file.path().into());
                    !is_door
                });
            }
        }
        doors.into()
    })
}

/// Until the concept's files or the layout change.
fn remembered<T: Send + Sync + 'static>(
    project: &Project,
    spec: &Spec,
    compute: impl FnOnce() -> Arc<[T]>,
) -> Arc<[T]> {
    let Some(dir) = project.tree.dir(spec.folder()).filter(|_| !spec.actions.is_empty()) else {
        return Arc::default();
    };
    let head = project.head_of(spec.folder());
    let head = head.map_or(0, |head| Source::of(&project.tree, head).digest);
    dir.memo().keyed(project.tree.layout_id() ^ spec.digest ^ head, compute)
}

struct Candidate<'t> {
    file: &'t File,
    may_import: bool,
    is_entry: bool,
}

/// The likely homes of an action come first.
fn candidates<'p>(project: &'p Project, spec: &Spec) -> Vec<Candidate<'p>> {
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
fn search(tree: &Tree, spec: &Spec, files: &[Candidate<'_>]) -> Vec<Presence> {
    let sieve = Sieve::new(spec);
    let mut found = vec![Presence::Absent; spec.actions.len()];
    let (public, internal) = files.split_at(files.partition_point(|it| it.may_import));
    for (files, takes_users) in [public, internal].into_iter().cartesian_product([false, true]) {
        for candidate @ &Candidate { file, .. } in files {
            if found.iter().all(|it| *it == Presence::Defined) {
                return found;
            }
            let imported = LazyCell::new(|| imported_names(tree, file).collect::<FxHashSet<_>>());
            for mention in sieve.mentioned_in(tree, file).iter() {
                let (presence, action) =
                    (&mut found[mention.action], &spec.actions[mention.action].text);
                let is_user = || mention.is_always_member || imported.contains(&**action);
                if *presence != Presence::Defined && (takes_users || !is_user()) {
                    *presence = presence_in(tree, candidate, action).max(*presence);
                }
            }
        }
    }
    found
}

/// A door may pass on everything that a nested concept or a renaming file offers.
fn add_passed_on(found: &mut [Presence], tree: &Tree, spec: &Spec, files: &[Candidate<'_>]) {
    let passes_all_on = |it: &&Candidate<'_>| {
        it.may_import
            && (it.is_entry || spec.public_files.is_some())
            && imported_names(tree, it.file).contains(&Import::ANY_NAME)
    };
    let doors =
        LazyCell::new(|| files.iter().filter(passes_all_on).take(MAX_OPEN_DOORS).collect_vec());
    let mut offers = Offers::new(tree, spec);
    for (presence, action) in found.iter_mut().zip(&spec.actions) {
        if *presence != Presence::Defined && doors.iter().any(|it| offers.by(it.file, &action.text))
        {
            *presence = Presence::Defined;
        }
    }
}

fn imported_names<'t>(tree: &Tree, file: &'t File) -> impl Iterator<Item = &'t str> + use<'t> {
    Source::of(tree, file).imports.list.iter().flat_map(Import::names)
}

fn presence_in(tree: &Tree, candidate: &Candidate<'_>, action: &str) -> Presence {
    let outline = lang::outline(tree, candidate.file);
    let is_passed_on = || outline.reexports.iter().any(|it| text::same_name(&it.name, action));
    // `date-picker.vue` holds `DatePicker`.
    let is_namesake = |symbol: &Symbol| {
        *symbol.name == *action
            || symbol.name.contains('-') && text::same_name(&symbol.name, action)
    };
    if outline.symbols.iter().any(|symbol| symbols::implements(symbol, action))
        || candidate.may_import && is_passed_on()
    {
        Presence::Defined
    } else if outline.symbols.iter().any(is_namesake) {
        Presence::Named
    } else {
        Presence::Absent
    }
}
