//! The boundaries of the module that a file is in.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use crate::project::Project;
use crate::rules::{self, Permission};
use crate::spec::{Kind, Part, Spec, quote};
use crate::text::{self, inline};
use crate::tree::digest_of;
use crate::{path, surface};

const MAX_LISTED_CONCEPTS: usize = 12;
const MAX_LISTED_SHARED: usize = 6;

/// Data and logs have no boundaries to keep.
const INERT_EXTENSIONS: [&str; 5] = ["json", "jsonl", "lock", "log", "txt"];

pub struct Briefing<'p> {
    project: &'p Project,
    path: &'p str,
    /// The specs met on the way up, nearest first.
    specs: Vec<&'p Arc<Spec>>,
    /// The concept above a pipeline that has its folder to itself.
    shadowed: Option<&'p Arc<Spec>>,
}

fn is_inert(project: &Project, path: &str) -> bool {
    let extension = path::extension(path);
    INERT_EXTENSIONS.iter().any(|inert| inert.eq_ignore_ascii_case(extension))
        || project.tree.is_excluded(path)
}

impl<'p> Briefing<'p> {
    /// Returns `None` if no spec applies to the file.
    pub fn for_file(project: &'p Project, path: &'p str) -> Option<Briefing<'p>> {
        if is_inert(project, path) {
            return None;
        }
        let mut specs: Vec<&Arc<Spec>> = Vec::new();
        let dirs: Vec<_> = project.tree.dirs_down_to(project.home_of(path)).collect();
        for dir in dirs.into_iter().rev() {
            specs.extend(Kind::ALL.into_iter().filter_map(|kind| project.spec_in(dir, kind)));
            if specs.iter().any(|spec| spec.kind != Kind::Syncs) {
                break;
            }
        }
        let shadowed = project.owner(path).filter(|owner| !is_among(owner, &specs));
        specs.retain(|spec| spec.problem.is_none());
        let shadowed = shadowed.filter(|spec| spec.problem.is_none());
        (!specs.is_empty() || shadowed.is_some()).then_some(Briefing {
            project,
            path,
            specs,
            shadowed,
        })
    }

    fn all(&self) -> impl Iterator<Item = &'p Arc<Spec>> {
        self.specs.iter().copied().chain(self.shadowed)
    }

    /// The folder of the nearest spec, which is the same for all files that get this briefing.
    pub fn module(&self) -> &'p str {
        self.all().next().map_or("", |spec| spec.folder())
    }

    /// A hash that changes with the boundaries, and is the same for each file of the module.
    pub fn digest(&self) -> u64 {
        let (mut facts, mut exports) = (String::new(), Vec::new());
        for spec in self.all() {
            facts.extend([&*spec.path, &*spec.name]);
            facts.extend(quote::parts(spec).flat_map(|part| spec.lines(part)));
        }
        for concept in self.declared().into_iter().take(MAX_LISTED_CONCEPTS) {
            facts.extend(concept.actions.iter().map(|action| &*action.text));
            facts.extend(surface::public_files(concept));
            exports.push(surface::action_exports(self.project, concept));
        }
        digest_of((facts, exports, self.shared()))
    }

    pub fn text(&self) -> String {
        Briefing::joined(&[(self, self.body())])
    }

    /// Several briefings, each with its [`Briefing::body`], between one opening and one closing.
    pub(super) fn joined(briefings: &[(&Briefing<'_>, String)]) -> String {
        let paths = briefings.iter().flat_map(|(it, _)| it.all()).map(|spec| inline(&spec.path));
        let paths = text::list(paths.unique(), usize::MAX);
        let bodies = briefings.iter().map(|(_, body)| body).join("");
        let closings = briefings.iter().map(|(it, _)| it.closing()).unique().join(" ");
        format!("wyx: boundaries from {paths}. {}\n{bodies}\n{closings}", quote::NOTE)
    }

    pub(super) fn body(&self) -> String {
        let mut text = String::new();
        for spec in &self.specs {
            quote::boundaries(&mut text, spec, "");
        }
        if let Some(spec) = self.shadowed {
            quote::boundaries(&mut text, spec, " [SHADOWED] by the pipeline, and still in force");
        }
        let declared = self.declared();
        if !declared.is_empty() {
            text.push_str("\nHow to use what is declared:\n");
        }
        for concept in declared.iter().take(MAX_LISTED_CONCEPTS) {
            text.extend(["- ", &surface::offer(self.project, concept, self.path), "\n"]);
        }
        if let Some(rest @ 1..) = declared.len().checked_sub(MAX_LISTED_CONCEPTS) {
            text.push_str(&format!("- {rest} more: `wyx-client explain` on the file lists all.\n"));
        }
        text.extend(self.shared());
        text
    }

    fn closing(&self) -> &'static str {
        if Kind::of(path::name(self.path)).is_some() {
            "Keep this spec true to the code, since agents and `wyx-client check` rely on it."
        } else {
            "Check the imports that you write against these boundaries, since other modules count on them. \
             An explicit instruction from the user comes first."
        }
    }

    /// The line on what may be used without being declared. It reads only specs, and parses no code.
    fn shared(&self) -> Option<String> {
        // Without `dependencies` anything may be used, and the tree need not be walked.
        self.project.owner(self.path)?.dependencies.as_ref()?;
        let declared = self.declared();
        let is_usable = |concept: &&Arc<Spec>| {
            !is_among(concept, &declared)
                && matches!(
                    rules::permission(self.project, self.path, concept),
                    Some(Permission::Shared)
                )
        };
        let concepts = self.project.catalog().shared().iter().filter(is_usable);
        let nearest_first =
            concepts.sorted_by_key(|it| Reverse(path::shared_depth(it.folder(), self.module())));
        let describe = |concept: &Arc<Spec>| match surface::public_files(concept) {
            Some(files) => format!("{} ({}, through {files})", concept.name, concept.path),
            None => format!("{} ({})", concept.name, concept.path),
        };
        let listed = text::list(nearest_first.map(describe), MAX_LISTED_SHARED);
        let line = format!("Shared, and may be used without being declared: {listed}.");
        (!listed.is_empty()).then(|| format!("\n{}\n", inline(&line)))
    }

    /// The concepts that these specs declare.
    pub fn declared(&self) -> Vec<&'p Arc<Spec>> {
        // The catalog walks the tree, so it is not asked about a spec that lists nothing.
        let names_any = |spec: &&Arc<Spec>| {
            spec.kind != Kind::Concept
                || spec.dependencies.as_ref().is_some_and(|list| !list.is_empty())
        };
        let owner = self.project.owner(self.path);
        let mut declared: Vec<&Arc<Spec>> = Vec::new();
        for concept in
            self.all().filter(names_any).flat_map(|spec| self.project.catalog().declared_by(spec))
        {
            if !is_among(concept, &declared) && owner.is_none_or(|owner| owner.path != concept.path)
            {
                declared.push(concept);
            }
        }
        declared
    }
}

fn is_among(spec: &Spec, specs: &[&Arc<Spec>]) -> bool {
    specs.iter().any(|other| other.path == spec.path)
}

/// The short text for an edit whose boundaries the agent already has.
pub fn reminder(project: &Project, path: &str) -> Option<String> {
    let owner = project
        .owner(path)
        .filter(|_| !is_inert(project, path) && Kind::of(path::name(path)).is_none())?;
    owner.lines(Part::Dependencies).next()?;
    let mut text = format!("wyx: {} lists these dependencies:\n", inline(&owner.path));
    quote::section(&mut text, owner, Part::Dependencies);
    text.pop();
    Some(text)
}
