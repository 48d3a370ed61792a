//! The behaviour that others take from the folder: `actions`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::markdown::{MAX_ENTRIES, MAX_NAMED, comment, is_plain_name};
use super::survey::Subject;
use crate::lang::{self, Import, MAX_SOURCE_BYTES, Place, Symbol, SymbolKind};
use crate::modules::uses::{self, Use};
use crate::project::Project;
use crate::surface::{Call, calls};
use crate::tree::{File, FileSlot, Tree, digest_of};
use crate::{graph, path, rules, text};

type Defined<'a> = (&'a File, &'a Symbol);

#[derive(Default)]
struct Action<'a> {
    name: &'a str,
    /// The type of a method.
    parent: Option<&'a str>,
    users: BTreeSet<&'a str>,
    is_named_by_spec: bool,
}

pub fn entries(subject: &Subject<'_>) -> Vec<String> {
    let project = subject.survey.project;
    let importers = Vec::from_iter(subject.importers());
    let taken = importers.par_iter().flat_map_iter(|&(user, uses)| {
        let taken = uses.iter().flat_map(|used| behaviour(&project.tree, used));
        taken.map(move |defined| (defined, user))
    });
    let mut taken: Vec<(Defined<'_>, &str)> = taken.collect();
    taken.extend(methods_of_used_types(subject));
    let mut actions: BTreeMap<String, Action<'_>> = BTreeMap::new();
    for ((file, Symbol { name, parent, .. }), user) in taken {
        if path::is_inside(uses::home(project, file), subject.folder) {
            let new = || Action { name, parent: parent.as_deref(), ..Action::default() };
            actions.entry(text::fold(name)).or_insert_with(new).users.insert(user);
        }
    }
    // Once the concept has actions, a spec that names another one fails `check`.
    for (spec, name) in named_by_specs(subject) {
        let action =
            actions.entry(text::fold(name)).or_insert(Action { name, ..Action::default() });
        action.users.insert(spec);
        action.is_named_by_spec = true;
    }
    let mut actions = Vec::from_iter(actions.into_values().filter(|it| is_plain_name(it.name)));
    if actions.is_empty() {
        return vec![comment("One `### name [input: Type] => [output: Type]` for each ability.")];
    }
    actions.sort_by_key(|action| Reverse((action.is_named_by_spec, action.users.len())));
    actions.truncate(MAX_ENTRIES);
    actions.sort_by_key(|action| action.parent);
    let entry = |Action { name, parent, users, .. }: &Action<'_>| {
        let owner =
            parent.map(|parent| format!("method of {parent}, which is ")).unwrap_or_default();
        format!(
            "### {name} {}",
            comment(&format!("{owner}used by {}", text::list(users, MAX_NAMED)))
        )
    };
    actions.iter().map(entry).collect()
}

fn named_by_specs<'a>(subject: &Subject<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let (catalog, concept) = (subject.survey.project.catalog(), subject.spec);
    let references = subject.survey.references.iter().filter(move |(spec, reference)| {
        let is_own = |name: &str| text::same_name(name, &reference.concept);
        (is_own(&concept.name) || is_own(path::name(concept.folder())))
            && catalog.concept(&reference.concept, spec).is_some_and(|it| it.path == concept.path)
            && rules::specs::means_action(reference, concept)
    });
    references.map(|(spec, reference)| (*spec, &*reference.action))
}

/// The digests of the file's calls, sorted.
fn calls_in<'t>(tree: &Tree, file: &'t File) -> &'t [u64] {
    static CALLS: FileSlot<Vec<u64>> = FileSlot::new();
    CALLS.get(file, || {
        let text = tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default();
        calls(&text).map(digest_of).sorted_unstable().dedup().collect()
    })
}

/// The functions that an import takes, and the methods that its file calls on what else it takes.
fn behaviour<'a>(tree: &'a Tree, used: &Use<'a>) -> Vec<Defined<'a>> {
    let has = |symbol: &Symbol, is_method| {
        let call = digest_of(Call { name: &symbol.name, is_method });
        calls_in(tree, used.file).binary_search(&call).is_ok()
    };
    let is_called = |symbol: &Symbol| match symbol.kind {
        SymbolKind::Method => has(symbol, true),
        // With a capital it is a class that the syntax does not show to be one.
        SymbolKind::Unknown if symbol.name.starts_with(char::is_uppercase) => false,
        SymbolKind::Function | SymbolKind::Unknown => has(symbol, false) || has(symbol, true),
        SymbolKind::Class | SymbolKind::Passive | SymbolKind::Type => false,
    };
    let public_in = |file: &'a File| {
        let symbols = lang::outline(tree, file).symbols.iter();
        symbols.filter(|it| it.is_public).map(move |symbol| (file, symbol))
    };
    let mut found = Vec::new();
    for name in &used.names {
        if !Import::is_specific(name) {
            let all = graph::files_of(used.place).into_iter().flat_map(public_in);
            found.extend(all.filter(|it| is_called(it.1)));
        } else if let Some((file, symbol)) = graph::trace(tree, used.place, name).definition() {
            if symbol.kind == SymbolKind::Function || is_called(symbol) {
                found.push((file, symbol));
            }
            // An instance, or what a constructor returns, is of some type of that file.
            let is_its_method = |method: &Symbol| match symbol.kind {
                SymbolKind::Class => method.parent.as_ref() == Some(&symbol.name),
                _ => method.parent.is_some(),
            };
            if !symbol.kind.is_passive() {
                found.extend(public_in(file).filter(|it| is_its_method(it.1) && is_called(it.1)));
            }
        }
    }
    found.retain(|(_, symbol)| &*symbol.name != "default");
    found
}

/// In Go and Rust a method may stand in another file than its type, and its caller need import
/// neither. So each method of a type that others get counts if any code outside calls its name.
fn methods_of_used_types<'a>(subject: &Subject<'a>) -> Vec<(Defined<'a>, &'a str)> {
    let tree = &subject.survey.project.tree;
    let files = subject.files.iter().copied().filter(|file| has_detached_methods(file));
    let files = Vec::from_iter(files.filter(|_| !subject.incoming.is_empty()));
    let symbols = files.par_iter().flat_map_iter(|&file| {
        lang::outline(tree, file).symbols.iter().map(move |symbol| (file, symbol))
    });
    let methods = symbols.filter(|(_, it)| it.is_public && it.kind == SymbolKind::Method);
    let methods =
        methods.collect::<Vec<_>>().into_iter().into_group_map_by(|it| it.1.parent.as_deref());
    if methods.is_empty() {
        return Vec::new();
    }
    let mut taken: FxHashMap<(&str, &str), (Place<'a>, BTreeSet<&str>)> = FxHashMap::default();
    for (user, uses) in subject.importers() {
        for (used, name) in uses.iter().flat_map(|it| it.names.iter().map(move |name| (it, *name)))
        {
            taken
                .entry((used.place.path(), name))
                .or_insert((used.place, BTreeSet::new()))
                .1
                .insert(user);
        }
    }
    let mut found = Vec::new();
    for ((_, name), (place, users)) in taken.into_iter().sorted_by_key(|it| it.0) {
        let Some((file, symbol)) = graph::trace(tree, place, name).definition() else { continue };
        // What a constructor returns is of some type of its file.
        let is_gotten = |other: &&Symbol| match symbol.kind {
            SymbolKind::Function => other.parent.is_none() && other.kind != SymbolKind::Function,
            _ => std::ptr::eq(*other, symbol),
        };
        for owner in lang::outline(tree, file).symbols.iter().filter(is_gotten) {
            let is_in_reach = |it: &&Defined<'a>| match place {
                Place::Folder(_) => path::parent(it.0.path()) == path::parent(file.path()),
                Place::File(_) => true,
            };
            let own = methods.get(&Some(&*owner.name)).into_iter().flatten().filter(is_in_reach);
            // An outline takes a type for data if its own file gives it no behaviour.
            if owner.kind.is_passive() && own.clone().all(|it| it.0.path() == file.path()) {
                continue;
            }
            let called = own.filter(|it| subject.survey.callers.are_outside(it.1, subject.folder));
            found.extend(called.copied().cartesian_product(users.iter().copied()));
        }
    }
    found
}

fn has_detached_methods(file: &File) -> bool {
    lang::of(file.path()).is_some_and(|language| language.has_detached_methods())
}

/// For each call in such languages, the first and the last folder that makes it. If a module holds
/// both, it holds all between them.
pub struct Callers<'a>(FxHashMap<u64, [&'a str; 2]>);

impl<'a> Callers<'a> {
    pub fn of(project: &'a Project, code: &[&'a File]) -> Callers<'a> {
        let mut files = Vec::from_iter(code.iter().copied().filter(|it| has_detached_methods(it)));
        files.par_iter().for_each(|file| _ = calls_in(&project.tree, file));
        files.sort_by_cached_key(|file| Vec::from_iter(path::parts(uses::home(project, file))));
        let mut callers = FxHashMap::default();
        for file in files {
            let home = uses::home(project, file);
            for call in calls_in(&project.tree, file) {
                callers.entry(*call).or_insert([home; 2])[1] = home;
            }
        }
        Callers(callers)
    }

    fn are_outside(&self, method: &Symbol, folder: &str) -> bool {
        let callers = self.0.get(&digest_of(Call { name: &method.name, is_method: true }));
        callers.into_iter().flatten().any(|caller| !path::is_inside(caller, folder))
    }
}
