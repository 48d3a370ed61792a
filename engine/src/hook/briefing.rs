//! The boundaries of the module that a file is in.

use std::sync::Arc;

use crate::project::Project;
use crate::spec::{Kind, Part, Spec, quote};
use crate::text::{self, inline};
use crate::{path, surface};

const MAX_LISTED_CONCEPTS: usize = 12;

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
    /// `None` where there is nothing to say.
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

    /// The same for all files that get the same specs.
    pub fn module(&self) -> &'p str {
        self.all().next().map_or("", |spec| spec.folder())
    }

    /// Differs when the boundaries do, but not with the file that they are told for.
    pub fn digest(&self) -> u64 {
        let mut facts = String::new();
        for spec in self.all() {
            facts.extend([&*spec.path, &*spec.name]);
            facts.extend(quote::parts(spec).flat_map(|part| spec.lines(part)));
        }
        for concept in self.declared().into_iter().take(MAX_LISTED_CONCEPTS) {
            facts.extend(
                concept
                    .actions
                    .iter()
                    .chain(concept.public_files.iter().flatten())
                    .map(|item| &*item.text),
            );
            facts.extend(
                surface::action_exports(self.project, concept).iter().filter_map(Option::as_deref),
            );
        }
        text::digest(&facts)
    }

    pub fn text(&self) -> String {
        let paths = self.all().map(|spec| inline(&spec.path));
        let mut text =
            format!("wyx: boundaries from {}. {}\n", text::list(paths, usize::MAX), quote::NOTE);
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
        text.push_str(match Kind::of(path::name(self.path)) {
            Some(_) => "\nKeep this spec true to the code, since agents and `wyx-client check` rely on it.",
            None => {
                "\nCheck the imports that you write against these boundaries, since other modules count on them. \
                 An explicit instruction from the user comes first."
            }
        });
        text
    }

    /// The concepts that these specs declare.
    pub fn declared(&self) -> Vec<&'p Arc<Spec>> {
        // With nothing to look up, the direct path is spared its walk of the tree.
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
