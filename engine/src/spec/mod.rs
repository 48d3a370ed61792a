//! The three kinds of spec, read from Markdown as people write it.

mod actions;
mod catalog;
mod dependencies;
mod items;
mod markdown;
mod public;
pub mod quote;
mod references;
mod sections;
mod syncs;

use std::sync::Arc;

pub use catalog::Catalog;
pub use dependencies::Dependency;
pub use references::{Brackets, Reference, module_as_path, unaliased};
pub use sections::{Part, Section};
pub use syncs::{Route, Sync};

use crate::path;
use crate::text::{self, MIB, Unreadable};
use crate::tree::{Dir, File, Tree};
use markdown::{Block, Document};

pub const MAX_SPEC_BYTES: u64 = MIB;

/// Actions, owned strings, public files or known couplings. Each import is held against them all.
const MAX_ENTRIES: usize = 1_000;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    #[default]
    Concept,
    Pipeline,
    Syncs,
}

impl Kind {
    pub const ALL: [Kind; 3] = [Kind::Concept, Kind::Pipeline, Kind::Syncs];

    pub fn file_name(self) -> &'static str {
        match self {
            Kind::Concept => "CONCEPT.md",
            Kind::Pipeline => "PIPELINE.md",
            Kind::Syncs => "SYNCS.md",
        }
    }

    /// The word that opens the title.
    pub fn word(self) -> &'static str {
        match self {
            Kind::Concept => "concept",
            Kind::Pipeline => "pipeline",
            Kind::Syncs => "syncs",
        }
    }

    pub fn of(file_name: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| kind.file_name() == file_name)
    }
}

/// A name, glob or string, and the line that it stands on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Item {
    pub text: String,
    pub line: u32,
}

#[derive(Debug, Default)]
pub struct Spec {
    pub path: String,
    pub kind: Kind,
    /// From the title, or else the folder.
    pub name: String,
    /// Of the text without its comments and line-end style.
    pub digest: u64,
    /// Why the file has no text. Such a spec still marks its folder, but is part of no rule.
    pub problem: Option<Unreadable>,
    pub sections: Vec<Section>,
    /// Headings at the level of a section that name none.
    pub other_headings: Vec<Item>,
    pub actions: Vec<Item>,
    /// `None` without that section, and then the concept's dependencies are not judged.
    pub dependencies: Option<Vec<Dependency>>,
    /// `None` without that section, and then the surface is inferred or there is none.
    pub public_files: Option<Vec<Item>>,
    public: public::Index,
    pub owns: Vec<Item>,
    pub couplings: Vec<Dependency>,
    pub is_shared: bool,
    pub stages: Vec<Item>,
    pub syncs: Vec<Sync>,
    pub routes: Vec<Route>,
    /// Each `Name.member(…)` that the text writes.
    pub calls: Vec<Reference>,
}

impl Spec {
    /// The spec of this kind in `dir`.
    pub fn in_dir<'t>(tree: &Tree, dir: &'t Dir, kind: Kind) -> Option<&'t Arc<Spec>> {
        dir.file(kind.file_name()).map(|file| Spec::of(tree, file))
    }

    pub fn of<'t>(tree: &Tree, file: &'t File) -> &'t Arc<Spec> {
        file.memo().once(|| {
            Arc::new(match tree.read(file, MAX_SPEC_BYTES) {
                Ok(text) => Spec::parse(file.path(), &text),
                Err(problem) => Spec { problem: Some(problem), ..Spec::parse(file.path(), "") },
            })
        })
    }

    pub fn parse(path: &str, text: &str) -> Spec {
        if text.len() as u64 > MAX_SPEC_BYTES {
            let problem = Some(Unreadable::TooLarge(MAX_SPEC_BYTES));
            return Spec { problem, ..Spec::parse(path, "") };
        }
        let kind = Kind::of(path::name(path)).unwrap_or_default();
        let document = Document::new(text);
        let blocks = document.blocks();
        let outline = sections::split(&document, &blocks, kind);
        let bodies = |part: Part| -> Vec<&[Block<'_>]> {
            let sections = outline.sections.iter().filter(|(section, _)| section.part == part);
            sections.map(|(_, body)| *body).collect()
        };
        fn each<T>(bodies: Vec<&[Block<'_>]>, read: fn(&[Block<'_>]) -> Vec<T>) -> Option<Vec<T>> {
            (!bodies.is_empty()).then(|| bodies.into_iter().flat_map(read).collect())
        }
        let folder = Some(path::name(path::parent(path))).filter(|name| !name.is_empty());
        let mut spec = Spec {
            path: path.into(),
            kind,
            name: outline.title.clone().unwrap_or_else(|| folder.unwrap_or("root").into()),
            digest: text::digest(document.text()),
            actions: each(bodies(Part::Actions), actions::read).unwrap_or_default(),
            dependencies: each(bodies(Part::Dependencies), dependencies::read),
            public_files: each(bodies(Part::PublicFiles), items::globs),
            owns: each(bodies(Part::Owns), items::strings).unwrap_or_default(),
            couplings: each(bodies(Part::KnownCoupling), dependencies::read).unwrap_or_default(),
            stages: each(bodies(Part::Stages), actions::read).unwrap_or_default(),
            other_headings: outline.other_headings,
            sections: outline.sections.into_iter().map(|(section, _)| section).collect(),
            ..Spec::default()
        };
        spec.public = public::Index::of(spec.public_files.as_deref().unwrap_or_default());
        let mut seen = std::collections::HashSet::new();
        spec.actions.retain(|action| seen.insert(text::fold(&action.text)));
        let is_shared = spec.sections(Part::Shared).any(|section| !items::says_none(&section.text));
        spec.is_shared = is_shared;
        spec.syncs = spec.sections(Part::Sync).map(syncs::read_block).collect();
        spec.routes = spec.sections(Part::Graph).flat_map(syncs::read_graph).collect();
        spec.calls = references::calls(&spec.sections);
        if spec.longest_list() > MAX_ENTRIES {
            let problem = Some(Unreadable::TooManyEntries(MAX_ENTRIES));
            return Spec { problem, ..Spec::parse(path, "") };
        }
        spec
    }

    fn longest_list(&self) -> usize {
        let lengths = [
            self.actions.len(),
            self.owns.len(),
            self.public_files.as_ref().map_or(0, Vec::len),
            self.couplings.len(),
        ];
        lengths.into_iter().max().unwrap_or_default()
    }

    pub fn folder(&self) -> &str {
        path::parent(&self.path)
    }

    pub fn sections(&self, part: Part) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(move |section| section.part == part)
    }

    /// The lines of a section, or of all its copies, as they were written.
    pub fn lines(&self, part: Part) -> impl Iterator<Item = &str> {
        self.sections(part).flat_map(|section| section.text.lines())
    }

    /// The sections that tell an agent what it may do here.
    pub fn boundary_parts(&self) -> &'static [Part] {
        match self.kind {
            Kind::Concept => &[Part::Interactions, Part::Dependencies],
            Kind::Pipeline => &[Part::DataBoundary],
            Kind::Syncs => &[],
        }
    }

    pub fn has_boundaries(&self) -> bool {
        let parts = self.boundary_parts();
        parts.is_empty() || self.sections.iter().any(|section| parts.contains(&section.part))
    }

    /// Each `Concept.action` that it counts on: its syncs' steps, and the calls in its text.
    pub fn references(&self) -> impl Iterator<Item = &Reference> {
        self.syncs.iter().flat_map(Sync::steps).chain(&self.calls)
    }

    pub fn has_action(&self, name: &str) -> bool {
        self.actions.iter().any(|action| text::same_name(&action.text, name))
    }

    /// Whether `other` lies in this spec's folder or below it.
    pub fn surrounds(&self, other: &Spec) -> bool {
        path::is_inside(other.folder(), self.folder())
    }
}
