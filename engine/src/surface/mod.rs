//! A concept's surface: the files that others may import, and the actions that they reach there.

mod access;
mod actions;
mod calls;
mod exports;
mod namesakes;
mod offer;
mod prefilter;
mod replacement;

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub use actions::{Status, statuses};
pub use calls::{Call, calls};
pub use exports::{ActionExport, action_exports, internal_actions};
pub use namesakes::{STORAGE_WORDS, holds_queries};
pub use offer::{offer, public_files};
pub use replacement::{Replacement, replacements};

use crate::lang::{self, Language, Symbol};
use crate::project::Project;
use crate::spec::Spec;
use crate::text;
use crate::tree::{File, Query, Tree, TreeSlot, unrecorded};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Surface {
    /// The spec has `## public files`.
    Stated,
    /// More than half of the actions were found in the code.
    Inferred,
    /// Nothing is a reach-in.
    None,
}

/// Inferring a surface reads all of a concept, and few edits there change the result.
static SURFACE: Query = Query {
    name: "surface",
    ask: |tree, spec, _| {
        let project = Project::without_settings(tree.clone());
        tree.file(spec).map_or(0, |spec| Surface::infer(&project, Spec::of(tree, spec)) as u64)
    },
};

impl Surface {
    pub fn of(project: &Project, spec: &Spec) -> Surface {
        if spec.public_files.is_some() {
            return Surface::Stated;
        }
        project.tree.depend_on(&SURFACE, &spec.path, "");
        unrecorded(|| Surface::infer(project, spec))
    }

    fn infer(project: &Project, spec: &Spec) -> Surface {
        static INFERRED: TreeSlot<SpecKey, Surface> = TreeSlot::new();
        INFERRED.get(&project.tree, &key_of(spec), || {
            let found = statuses(project, spec).iter().filter(|it| **it == Status::Defined).count();
            let dir = project.tree.dir(spec.folder());
            let can_infer = |language: &dyn Language| {
                dir.is_some_and(|dir| language.entry_files(&project.tree, dir).is_some())
            };
            let mut languages = parsed_files(project, spec).filter_map(|it| lang::of(it.path()));
            if found * 2 > spec.actions.len() && languages.any(can_infer) {
                Surface::Inferred
            } else {
                Surface::None
            }
        })
    }

    /// Whether others may import `file`, which belongs to the concept that has this surface.
    pub fn holds(self, project: &Project, spec: &Spec, file: &File) -> bool {
        static IS_INFERRED: TreeSlot<(SpecKey, u64), bool> = TreeSlot::new();
        let tree = &project.tree;
        let is_inferred = || {
            let language = lang::of(file.path()).zip(tree.dir(spec.folder()));
            let entries = language.and_then(|(language, dir)| language.entry_files(tree, dir));
            entries.is_none_or(|entries| entries.iter().any(|entry| entry.path() == file.path()))
                || exports::offers_any(project, spec, file)
        };
        match self {
            Surface::Stated => is_listed(tree, spec, file),
            Surface::None => true,
            Surface::Inferred => {
                IS_INFERRED.get(tree, &(key_of(spec), text::digest(file.path())), is_inferred)
            }
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Surface::Stated => "stated",
            Surface::Inferred => "inferred",
            Surface::None => "none",
        }
    }
}

/// Whether the spec's `public files` cover `file`.
pub fn is_listed(tree: &Tree, spec: &Spec, file: &File) -> bool {
    static EXPORTED: TreeSlot<String, Arc<FxHashSet<String>>> = TreeSlot::new();
    let exported = || {
        let language = lang::of("index.js").zip(tree.dir(spec.folder()));
        let entries = language.and_then(|(language, dir)| language.entry_files(tree, dir));
        Arc::new(entries.iter().flatten().map(|entry| entry.path().into()).collect())
    };
    let is_exported = || EXPORTED.get(tree, spec.folder(), exported).contains(file.path());
    spec.lists_or_exports(file.path(), is_exported)
}

/// The digests of a spec's path and text.
type SpecKey = (u64, u64);

fn key_of(spec: &Spec) -> SpecKey {
    (text::digest(&spec.path), spec.digest)
}

pub fn implements(symbol: &Symbol, action: &str) -> bool {
    !symbol.kind.is_passive() && text::same_name(&symbol.name, action)
}

/// The concept's own code in the languages that wyx parses.
pub fn parsed_files<'p>(
    project: &'p Project,
    spec: &Spec,
) -> impl Iterator<Item = &'p File> + use<'p> {
    project.module_code(spec.folder()).filter(|file| lang::of(file.path()).is_some())
}

fn entry_files<'p>(project: &'p Project, spec: &Spec) -> Vec<&'p File> {
    let language = parsed_files(project, spec).find_map(|file| lang::of(file.path()));
    let entries = language.zip(project.tree.dir(spec.folder()));
    entries.and_then(|(language, dir)| language.entry_files(&project.tree, dir)).unwrap_or_default()
}
