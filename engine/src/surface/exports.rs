//! Which of a concept's files give access to which action.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::access::{self, Access};
use super::actions::{Candidate, Search, Status, candidates, status_in, statuses};
use super::namesakes::Namesakes;
use super::prefilter::Prefilter;
use super::{SpecKey, implements, key_of};
use crate::graph::{self, Meaning};
use crate::lang::{self, Place, Symbol};
use crate::project::Project;
use crate::spec::{Item, Spec};
use crate::text;
use crate::tree::{File, Tree, TreeSlot};

/// Where others import an action from, and how.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ActionExport {
    pub file: Box<str>,
    pub access: Access,
}

/// The export of each of the spec's actions. It is `None` for one that others cannot import.
pub fn action_exports(project: &Project, spec: &Spec) -> Arc<[Option<ActionExport>]> {
    static EXPORTS: TreeSlot<SpecKey, Arc<[Option<ActionExport>]>> = TreeSlot::new();
    if spec.actions.is_empty() {
        return Arc::default();
    }
    EXPORTS.get(&project.tree, &key_of(spec), || {
        let (tree, all) = (&project.tree, candidates(project, spec));
        let (prefilter, statuses) = (Prefilter::new(spec), statuses(project, spec));
        let mut sought = statuses.iter().positions(|it| *it != Status::Absent).collect_vec();
        let mut exports: Vec<Option<ActionExport>> = vec![None; spec.actions.len()];
        let namesakes = Namesakes::of(project, spec);
        // An entry file is the best. Last comes a file that passes an action on without naming it.
        let (entries, others): (Vec<_>, Vec<_>) =
            all.iter().filter(|it| it.may_import).partition(|it| it.is_entry || is_root(it.file));
        for (files, must_name) in [(&entries, false), (&others, true), (&others, false)] {
            for &&Candidate { file, is_entry, .. } in files {
                if sought.is_empty() {
                    break;
                }
                // A file that imports nothing passes nothing on, and need not be parsed.
                if !must_name
                    && !is_entry
                    && !is_root(file)
                    && lang::imports(tree, file).list.is_empty()
                {
                    continue;
                }
                let mentioned = must_name.then(|| prefilter.mentioned_in(tree, file));
                for &index in &sought {
                    let action = &spec.actions[index].text;
                    let is_named =
                        || lang::outline(tree, file).names().any(|it| text::same_name(it, action));
                    if mentioned
                        .as_ref()
                        .map_or(exports[index].is_none(), |it| it.holds(index) && is_named())
                        && let Some(access) = access::to_action(tree, file, action)
                        && (is_entry || !namesakes.is_outranked(file, index))
                        && (exports[index].is_none() || !access.is_on_go_interface)
                    {
                        exports[index] = Some(ActionExport { file: file.path().into(), access });
                    }
                }
                // A type that has the method is of more use than an interface that asks for it.
                sought.retain(|index| {
                    exports[*index].as_ref().is_none_or(|it| it.access.is_on_go_interface)
                });
            }
        }
        for index in sought {
            let files = all.iter().filter(|it| prefilter.mentioned_in(tree, it.file).holds(index));
            let mut methods =
                files.flat_map(|it| detached_methods(tree, it.file, &spec.actions[index].text));
            let public = || entries.iter().chain(&others).map(|it| it.file);
            let found =
                methods.find_map(|method| public().find_map(|file| by_type(tree, file, method)));
            exports[index] = found.or(exports[index].take());
        }
        exports.into()
    })
}

/// Rust has no entry files, but only the root of a module is sure to be visible from outside.
fn is_root(file: &File) -> bool {
    matches!(file.name(), "mod.rs" | "lib.rs")
}

/// Go and Rust may define a method in another file than its type.
fn detached_methods<'t>(tree: &Tree, file: &'t File, action: &str) -> Vec<&'t Symbol> {
    let symbols = &lang::outline(tree, file).symbols;
    let is_detached = |class: &str| symbols.iter().all(|it| *it.name != *class);
    let methods = symbols.iter().filter(|it| it.is_public && implements(it, action));
    methods.filter(|it| it.parent.as_deref().is_some_and(is_detached)).collect()
}

/// The way to `method`, if `file` exports its type.
fn by_type(tree: &Tree, file: &File, method: &Symbol) -> Option<ActionExport> {
    let mut access = access::to_action(tree, file, method.parent.as_deref()?)?;
    if access.is_method {
        return None;
    }
    access.names.push(method.name.clone());
    Some(ActionExport { file: file.path().into(), access: Access { is_method: true, ..access } })
}

/// The actions that only a file outside `public files` defines, each with that file.
pub fn internal_actions<'p, 's>(project: &'p Project, spec: &'s Spec) -> Vec<(&'s Item, &'p File)> {
    let Search { internal, .. } = Search::of(project, spec);
    if internal.is_empty() {
        return Vec::new();
    }
    let (tree, files, prefilter) = (&project.tree, candidates(project, spec), Prefilter::new(spec));
    let with_home = |&index: &usize| {
        let action = &spec.actions[index];
        let defines = |it: &&Candidate<'_>| {
            prefilter.mentioned_in(tree, it.file).holds(index)
                && status_in(tree, it, &action.text) == Status::Defined
        };
        let is_passed_on =
            |it: &Candidate<'_>| it.may_import && offers(tree, it.file, &action.text);
        if files.iter().any(is_passed_on) || action_exports(project, spec)[index].is_some() {
            return None;
        }
        Some((action, files.iter().find(defines)?.file))
    };
    internal.iter().filter_map(with_home).collect()
}

/// Whether importing `file` gives access to `action`: as a function, or as a method of something.
pub(super) fn offers(tree: &Tree, file: &File, action: &str) -> bool {
    names_it(tree, file, action) || passed_on(tree, file).contains(&text::fold(action))
}

pub(super) fn offers_any(project: &Project, spec: &Spec, file: &File) -> bool {
    let (tree, actions) = (&project.tree, &spec.actions);
    let mut named = actions.iter().positions(|action| names_it(tree, file, &action.text));
    let namesakes = Namesakes::of(project, spec);
    named.any(|index| !namesakes.is_outranked(file, index)) || {
        let passed_on = passed_on(tree, file);
        actions.iter().any(|action| passed_on.contains(&text::fold(&action.text)))
    }
}

fn names_it(tree: &Tree, file: &File, action: &str) -> bool {
    let outline = lang::outline(tree, file);
    outline.symbols.iter().any(|symbol| symbol.is_public && implements(symbol, action))
        || outline.reexports.iter().any(|reexport| text::same_name(&reexport.name, action))
}

/// The folded names of the functions and methods that `file` gives access to by re-exports.
fn passed_on(tree: &Tree, file: &File) -> Arc<FxHashSet<String>> {
    static PASSED_ON: TreeSlot<String, Arc<FxHashSet<String>>> = TreeSlot::new();
    if lang::outline(tree, file).reexports.is_empty() {
        return Arc::default();
    }
    PASSED_ON.get(tree, file.path(), || {
        let (mut names, mut seen) = (FxHashSet::default(), FxHashSet::default());
        let mut modules = Vec::from_iter(tree.file(file.path()));
        let mut classes = FxHashSet::default();
        while let Some(module) = modules.pop() {
            if !seen.insert(module.path()) {
                continue;
            }
            for name in graph::exported_names(tree, module) {
                let export = graph::trace(tree, Place::File(module), &name);
                let Some(&last) = export.files.last().filter(|_| !export.is_type_only) else {
                    continue;
                };
                match export.meaning {
                    Meaning::Module => modules.push(last),
                    Meaning::Unknown => _ = names.insert(text::fold(&name)),
                    Meaning::Symbol(symbol) => {
                        if !symbol.kind.is_passive() {
                            names.extend([&name, &symbol.name].map(|name| text::fold(name)));
                        }
                        classes.insert((last.path(), &*symbol.name));
                    }
                }
            }
        }
        for source in classes.iter().map(|(path, _)| *path).unique().filter_map(|it| tree.file(it))
        {
            // A default export stands under two names, and its methods under only one of them.
            let is_offered = |class: &str| {
                [class, "default"].iter().any(|name| classes.contains(&(source.path(), *name)))
            };
            let methods = lang::outline(tree, source).symbols.iter().filter(|symbol| {
                symbol.is_public && symbol.parent.as_deref().is_some_and(is_offered)
            });
            names.extend(methods.map(|method| text::fold(&method.name)));
        }
        names.into()
    })
}
