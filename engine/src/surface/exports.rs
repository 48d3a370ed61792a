//! Which of a concept's files give access to which action.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::actions::{Candidate, Status, candidates, statuses};
use super::prefilter::Prefilter;
use super::{SpecKey, implements, key_of};
use crate::graph::{self, Meaning};
use crate::lang::{self, Place};
use crate::project::Project;
use crate::spec::{Item, Spec};
use crate::text;
use crate::tree::{File, Tree, TreeSlot};

/// The file that others import each of the spec's actions from.
pub fn action_exports(project: &Project, spec: &Spec) -> Arc<[Option<Box<str>>]> {
    static EXPORTS: TreeSlot<SpecKey, Arc<[Option<Box<str>>]>> = TreeSlot::new();
    if spec.actions.is_empty() {
        return Arc::default();
    }
    EXPORTS.get(&project.tree, &key_of(spec), || {
        let (tree, mut files) = (&project.tree, candidates(project, spec));
        files.retain(|it| it.may_import);
        let (prefilter, statuses) = (Prefilter::new(spec), statuses(project, spec));
        let mut sought = statuses.iter().positions(|it| *it == Status::Defined).collect_vec();
        let mut exports = vec![None; spec.actions.len()];
        // An entry file is the best. Last comes a file that passes an action on without naming it.
        let (entries, others) = files.split_at(files.partition_point(|it| it.is_entry));
        for (files, must_name) in [(entries, false), (others, true), (others, false)] {
            for &Candidate { file, .. } in files {
                if sought.is_empty() {
                    break;
                }
                let mentioned = must_name.then(|| prefilter.mentioned_in(tree, file));
                let is_here = |index: &mut usize| {
                    let action = &spec.actions[*index].text;
                    let is_named =
                        || lang::outline(tree, file).names().any(|it| text::same_name(it, action));
                    mentioned.as_ref().is_none_or(|it| it.holds(*index) && is_named())
                        && offers(tree, file, action)
                };
                for index in sought.extract_if(.., is_here) {
                    exports[index] = Some(file.path().into());
                }
            }
        }
        exports.into()
    })
}

/// Whether importing `file` gives access to `action`: as a function, or as a method of something.
pub(super) fn offers(tree: &Tree, file: &File, action: &str) -> bool {
    names_it(tree, file, action) || passed_on(tree, file).contains(&text::fold(action))
}

pub(super) fn offers_any(tree: &Tree, file: &File, actions: &[Item]) -> bool {
    actions.iter().any(|action| names_it(tree, file, &action.text)) || {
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
