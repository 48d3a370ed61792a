//! The rules, written once for the hooks and the commands.

mod coupling;
mod crossing;
mod finding;
mod imports;
mod namesakes;
mod owns;
mod permission;
pub mod specs;

pub use crossing::{Crossing, Links};
pub use finding::{Finding, Rule, Severity, Unjudged, added, cancel, cancel_renamed, cancel_same};
pub(crate) use imports::REACH_IN;
pub(crate) use owns::foreign_strings;
pub use permission::{Permission, permission};

use crate::lang::{self, MAX_SOURCE_BYTES, Source};
use crate::project::Project;
use crate::tree::File;
use owns::{Marks, Owned};

pub fn all() -> impl Iterator<Item = Rule> {
    let on_code = [imports::REACH_IN, imports::UNDECLARED_DEPENDENCY, owns::FOREIGN_DATA];
    on_code.into_iter().chain(specs::RULES.iter().map(|(rule, ..)| *rule))
}

/// What the rules say of one version of one file.
#[derive(Default)]
pub struct Verdict<'a> {
    pub findings: Vec<Finding>,
    pub unjudged: Vec<Unjudged>,
    pub crossings: Vec<Crossing<'a>>,
}

impl Verdict<'_> {
    /// The verdict on two files together.
    pub fn merge(mut self, mut other: Self) -> Self {
        self.findings.append(&mut other.findings);
        self.unjudged.append(&mut other.unjudged);
        self.crossings.append(&mut other.crossings);
        self
    }
}

/// Judges the file as the snapshot has it.
pub fn judge_file<'a>(project: &'a Project, file: &'a File) -> Verdict<'a> {
    if !lang::is_code(file.path()) {
        return Verdict::default();
    }
    let (source, marks) = load(project, file);
    judge(project, file.path(), source, marks.as_ref())
}

/// The findings that the file at `path` would have if it held `text`.
pub fn judge_text(project: &Project, path: &str, text: &str) -> Vec<Finding> {
    if !lang::is_code(path) || !project.tree.admits(path) {
        return Vec::new();
    }
    let source = Source::parse(path, text);
    let marks = Owned::by_others(project, path).filter(|_| text.len() as u64 <= MAX_SOURCE_BYTES);
    let marks = marks.map(|owned| owned.find(path, text, &source));
    judge(project, path, &source, marks.as_ref()).findings
}

/// All that the rules need of a file's text, from one read, kept until the file changes.
pub(crate) fn load<'a>(project: &Project, file: &'a File) -> (&'a Source, Option<Marks>) {
    let marks = Owned::by_others(project, file.path()).map(|owned| {
        file.memo().keyed(owned.key(), || {
            let Ok(text) = project.tree.read(file, MAX_SOURCE_BYTES) else {
                return Marks::default();
            };
            let source = file.memo().once(|| Source::parse(file.path(), &text));
            owned.find(file.path(), &text, source)
        })
    });
    (Source::of(&project.tree, file), marks)
}

pub(crate) fn is_loaded(project: &Project, file: &File) -> bool {
    let has_marks = |owned: Owned<'_>| file.memo().holds::<Marks>(owned.key());
    file.memo().peek::<Source>().is_some()
        && Owned::by_others(project, file.path()).is_none_or(has_marks)
}

/// Changes when [`load`] would give something else for an unchanged file. Walks the tree.
pub(crate) fn load_key(project: &Project) -> u64 {
    owns::digest(project)
}

fn judge<'a>(
    project: &'a Project,
    path: &'a str,
    source: &'a Source,
    marks: Option<&Marks>,
) -> Verdict<'a> {
    let Links { crossings, unjudged } = Links::of(project, path, source);
    let is_in_question = !crossings.is_empty()
        || !unjudged.is_empty()
        || marks.is_some_and(|marks| !marks.is_empty());
    if is_in_question
        && lang::of(path).is_some_and(|language| language.is_declared_test(&project.tree, path))
    {
        return Verdict::default();
    }
    let mut findings: Vec<Finding> =
        crossings.iter().filter_map(|crossing| imports::judge(project, crossing)).collect();
    findings.extend(marks.into_iter().flat_map(|marks| owns::judge(project, path, marks)));
    findings.sort();
    Verdict { findings, unjudged, crossings }
}
