//! The three kinds of spec, read from Markdown as people write it.

mod actions;
mod boundary;
mod catalog;
mod dependencies;
mod entries;
mod fault;
mod headings;
mod items;
mod markdown;
mod paths;
mod public;
pub mod quote;
mod references;
mod sections;
mod stance;
mod status;
mod syncs;
mod words;

use std::collections::HashSet;
use std::sync::Arc;

pub use boundary::Statement;
pub use catalog::{Catalog, MAX_NAME_WORDS, Ruling};
pub use dependencies::Dependency;
pub use fault::{Fault, FaultKind};
pub use headings::Part;
pub use paths::linked_folder;
pub use public::EXPORTS_MANIFEST;
pub use references::{Brackets, Reference, module_as_path, unaliased};
pub use sections::Section;
pub use status::Status;
pub use syncs::{Route, Sync};

use crate::lang::PACKAGE_PREFIX;
use crate::path;
use crate::text::{self, MIB, Unreadable};
use crate::tree::{Dir, File, FileSlot, Tree};
use markdown::{Block, Document};
use stance::{Stance, Topic, Wording};

pub const MAX_SPEC_BYTES: u64 = MIB;

/// The limit on a list of actions, owned strings, files or known couplings, since each import is
/// compared with all of them.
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

    pub const fn file_name(self) -> &'static str {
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
    /// The name in the title, or else the folder's.
    pub name: String,
    /// A hash of the text without its comments and line-end style.
    pub digest: u64,
    /// Why the file has no text. Such a spec still marks its folder, but is part of no rule.
    pub problem: Option<Unreadable>,
    pub sections: Vec<Section>,
    pub faults: Vec<Fault>,
    pub actions: Vec<Item>,
    /// `None` without that section, and then the concept's dependencies are not judged.
    pub dependencies: Option<Vec<Dependency>>,
    /// What the spec forbids its code to use, whatever else it says.
    pub bans: Vec<Dependency>,
    /// `None` without that section, and then the surface is inferred or there is none.
    pub public_files: Option<Vec<Item>>,
    /// The globs that the spec calls internal, which `public_files` therefore does not cover.
    pub internal_files: Vec<Item>,
    public: public::Index,
    pub owns: Vec<Item>,
    /// The entries of `owns` that start with `pkg:`.
    pub packages: Vec<Item>,
    pub couplings: Vec<Dependency>,
    pub is_shared: bool,
    pub stages: Vec<Item>,
    pub data_boundary: Vec<Statement>,
    pub syncs: Vec<Sync>,
    pub routes: Vec<Route>,
    /// Each `Name.member(…)` that the text writes.
    pub calls: Vec<Reference>,
}

static SPEC: FileSlot<Arc<Spec>> = FileSlot::new();

impl Spec {
    /// The spec of this kind in `dir`.
    pub fn in_dir<'t>(tree: &Tree, dir: &'t Dir, kind: Kind) -> Option<&'t Arc<Spec>> {
        dir.file(kind.file_name()).map(|file| Spec::of(tree, file))
    }

    pub fn of<'t>(tree: &Tree, file: &'t File) -> &'t Arc<Spec> {
        SPEC.get(file, || {
            Arc::new(match tree.read(file, MAX_SPEC_BYTES) {
                Ok(text) => Spec::parse(file.path(), &text),
                Err(problem) => Spec { problem: Some(problem), ..Spec::parse(file.path(), "") },
            })
        })
    }

    fn is_read(file: &File) -> bool {
        SPEC.is_filled(file)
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
        let folder = Some(path::name(path::parent(path))).filter(|name| !name.is_empty());
        let mut spec = Spec {
            path: path.into(),
            kind,
            name: outline.title.unwrap_or_else(|| folder.unwrap_or("root").into()),
            digest: text::digest(document.text()),
            faults: outline.faults,
            ..Spec::default()
        };
        for (section, body) in outline.sections {
            spec.read_section(&section, body);
            spec.sections.push(section);
        }
        spec.faults.sort_by_key(|fault| fault.line);
        if let Some(globs) = &mut spec.public_files {
            let internal: HashSet<&str> =
                spec.internal_files.iter().map(|it| it.text.trim_start_matches("**/")).collect();
            globs.retain(|glob| !internal.contains(&*glob.text));
            spec.public = public::Index::of(globs);
        }
        let mut seen = HashSet::new();
        spec.actions.retain(|action| seen.insert(text::fold(&action.text)));
        spec.syncs = spec.sections(Part::Sync).map(syncs::read_block).collect();
        spec.routes = spec.sections(Part::Graph).flat_map(syncs::read_graph).collect();
        spec.calls = references::calls(&spec.sections);
        if spec.longest_list() > MAX_ENTRIES {
            let problem = Some(Unreadable::TooManyEntries(MAX_ENTRIES));
            return Spec { problem, ..Spec::parse(path, "") };
        }
        spec
    }

    /// Adds what one section lists.
    fn read_section(&mut self, section: &Section, body: &[Block<'_>]) {
        let (topic, base) = match section.part {
            Part::Actions => return self.actions.extend(actions::read(body)),
            Part::Stages => return self.stages.extend(actions::read(body)),
            Part::Dependencies | Part::DataBoundary => (Topic::Dependencies, None),
            Part::Forbidden => (Topic::Dependencies, Some(Stance::Bans)),
            Part::KnownCoupling => (Topic::Couplings, None),
            Part::PublicFiles => (Topic::PublicFiles, None),
            Part::InternalFiles => (Topic::PublicFiles, Some(Stance::Bans)),
            Part::Owns => (Topic::OwnedData, None),
            Part::Shared => (Topic::Sharing, None),
            _ => return,
        };
        let wording = Wording::new(topic, &[&self.name, path::name(self.folder())]);
        let entries = entries::read(body, &wording, base);
        match section.part {
            Part::Dependencies => _ = self.dependencies.get_or_insert_default(),
            Part::PublicFiles => _ = self.public_files.get_or_insert_default(),
            Part::DataBoundary => self.data_boundary.extend(boundary::read(&entries, &wording)),
            _ => {}
        }
        match topic {
            Topic::Dependencies | Topic::Couplings => {
                self.add_dependencies(section.part, dependencies::read(&entries, &wording));
                if section.part == Part::Dependencies {
                    self.allow_the_rest(&entries);
                }
            }
            Topic::PublicFiles | Topic::OwnedData => {
                self.add_items(section.part, items::read(&entries, &wording))
            }
            Topic::Sharing => match wording.sharing(entries.first().map_or("", |it| &it.text)) {
                _ if items::says_none(&section.text) => {}
                Stance::Allows => self.is_shared = true,
                Stance::Unclear => self.faults.push(Fault {
                    line: section.line,
                    subject: section.text.lines().next().unwrap_or_default().into(),
                    kind: FaultKind::UnclearEntry(Part::Shared),
                }),
                Stance::Bans | Stance::Unrelated => {}
            },
        }
    }

    fn add_dependencies(&mut self, part: Part, entries: Vec<(Dependency, Stance)>) {
        for (entry, stance) in entries {
            match (part, stance) {
                (Part::KnownCoupling, Stance::Allows) => self.couplings.push(entry),
                (Part::KnownCoupling, _) => {}
                (_, Stance::Bans) => self.bans.push(entry),
                (Part::Dependencies, Stance::Allows) => {
                    self.dependencies.get_or_insert_default().push(entry)
                }
                (Part::Dependencies, Stance::Unclear) => self.faults.push(Fault {
                    line: entry.line,
                    subject: entry.head.clone(),
                    kind: FaultKind::UnclearDependency(entry),
                }),
                _ => {}
            }
        }
    }

    /// After "Anything except Inventory" only the bans hold, as in a spec without `dependencies`.
    /// Beside a list of what is allowed, there is no telling which of the two is meant.
    fn allow_the_rest(&mut self, entries: &[entries::Entry<'_>]) {
        let Some((entry, is_plain)) = dependencies::allowing_the_rest(entries) else { return };
        let has_list = self.dependencies.iter().flatten().any(|it| !it.is_prose);
        let has_bans = self.bans.iter().any(|ban| ban.line >= entry.block.line);
        if is_plain && has_bans && !has_list {
            self.dependencies = None;
        } else {
            self.faults.push(Fault {
                line: entry.block.line,
                subject: entry.text.lines().next().unwrap_or_default().into(),
                kind: FaultKind::UnclearEntry(Part::Dependencies),
            });
        }
    }

    fn add_items(&mut self, part: Part, items: Vec<(Item, Stance)>) {
        let banned = items.iter().filter(|(_, stance)| *stance == Stance::Bans);
        let banned: HashSet<String> = banned.map(|(item, _)| item.text.clone()).collect();
        for (item, stance) in items {
            match (part, stance) {
                (Part::Owns, Stance::Allows) if !banned.contains(&item.text) => {
                    let is_package = item.text.starts_with(PACKAGE_PREFIX);
                    if is_package { &mut self.packages } else { &mut self.owns }.push(item)
                }
                (Part::PublicFiles, Stance::Allows) => {
                    self.public_files.get_or_insert_default().push(item)
                }
                (Part::PublicFiles | Part::InternalFiles, Stance::Bans) => {
                    self.internal_files.push(item)
                }
                (_, Stance::Unclear) => self.faults.push(Fault {
                    line: item.line,
                    subject: item.text,
                    kind: FaultKind::UnclearEntry(part),
                }),
                _ => {}
            }
        }
    }

    fn longest_list(&self) -> usize {
        let lengths = [
            self.actions.len(),
            self.owns.len() + self.packages.len(),
            self.bans.len(),
            self.public_files.as_ref().map_or(0, Vec::len),
            self.internal_files.len(),
            self.couplings.len(),
        ];
        lengths.into_iter().max().unwrap_or_default()
    }

    pub fn folder(&self) -> &str {
        // Each import asks this many times, and to know the name spares the search for it.
        let folder =
            self.path.strip_suffix(self.kind.file_name()).and_then(|it| it.strip_suffix('/'));
        folder.unwrap_or_else(|| path::parent(&self.path))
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
            Kind::Concept => &[Part::Interactions, Part::Dependencies, Part::Forbidden],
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
