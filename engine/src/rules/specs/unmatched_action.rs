use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::ProjectContext;
use crate::lang::{self, MAX_SOURCE_BYTES};
use crate::project::Project;
use crate::rules::{Finding, Rule, Severity};
use crate::spec::{Item, Kind, Spec};
use crate::surface::{Status, calls, internal_actions, statuses};
use crate::text;
use crate::tree::{File, KeyedFileSlot, Tree};

pub const RULE: Rule = Rule {
    name: "unmatched-action",
    summary: "A declared action is not found in the concept's code, or only in an internal file.",
};

pub fn judge(context: &ProjectContext<'_>) -> Vec<Finding> {
    let project = context.project;
    let users =
        LazyLock::new(|| context.crossings().map(|it| (&*it.to.path, it.file)).into_group_map());
    let unmatched = |spec: &Spec| -> Vec<Finding> {
        let statuses = statuses(project, spec);
        let actions = spec.actions.iter().zip(&*statuses);
        let missing = actions.filter(|(_, status)| **status == Status::Absent);
        let mut missing: Vec<&Item> = missing.map(|(action, _)| action).collect();
        if missing.is_empty() || !lang::are_all_parsed(project.module_code(spec.folder())) {
            return Vec::new();
        }
        // A method that is called and not defined here is inherited.
        let users = users.get(&*spec.path).into_iter().flatten().dedup();
        let users = users.filter_map(|path| project.tree.file(path));
        let files: Vec<&File> = project.module_code(spec.folder()).chain(users).collect();
        let called: Vec<Called> =
            files.par_iter().map(|file| called_in(&project.tree, file, &missing)).collect();
        missing.retain(|action| !called.iter().any(|called| called.0.contains(&action.text)));
        let findings = missing.into_iter().map(|action| {
            let what = format!(
                "declares the action {}, and no function or method of {} has that name.",
                action.text, spec.name
            );
            Finding::in_spec(RULE, Severity::Low, spec, action.line, &what)
                .about(Some(spec), &action.text)
        });
        findings.collect()
    };
    let concepts = context.specs().par_iter().filter(|spec| spec.kind == Kind::Concept);
    concepts.flat_map_iter(|spec| [unmatched(spec), out_of_reach(project, spec)].concat()).collect()
}

fn out_of_reach(project: &Project, spec: &Spec) -> Vec<Finding> {
    let finding = |(action, file): (&Item, &File)| {
        let what = format!(
            "declares the action {}, which is defined only in {}, and `## public files` leaves that out.",
            action.text,
            file.path()
        );
        Finding::in_spec(RULE, Severity::Low, spec, action.line, &what)
            .about(Some(spec), &action.text)
            .advising("Export it from a public file, or take it out of `## actions`.")
    };
    internal_actions(project, spec).into_iter().map(finding).collect()
}

#[derive(Clone)]
struct Called(Arc<[String]>);

/// Those of `actions` that the file calls as methods.
fn called_in(tree: &Tree, file: &File, actions: &[&Item]) -> Called {
    let names = || actions.iter().map(|action| &*action.text);
    static CALLED: KeyedFileSlot<u64, Called> = KeyedFileSlot::new();
    CALLED.get(tree, file, text::digest(&names().join("\n")), || {
        let text = tree.read(file, MAX_SOURCE_BYTES).unwrap_or_default();
        let methods: FxHashSet<&str> =
            calls(&text).filter(|call| call.is_method).map(|call| call.name).collect();
        let methods: FxHashSet<String> = methods.into_iter().map(text::fold).collect();
        Called(
            names().filter(|name| methods.contains(&text::fold(name))).map(String::from).collect(),
        )
    })
}
