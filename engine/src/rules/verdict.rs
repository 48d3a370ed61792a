//! Judging one file.

use std::sync::atomic::Ordering::Relaxed;

use super::code::{self, Evidence};
use super::owns::{self, Marks, Owned};
use super::{Crossing, Finding, Links, Unjudged};
use crate::lang::{self, MAX_SOURCE_BYTES, Source};
use crate::project::Project;
use crate::tree::File;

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
    let search = |owned: Owned<'_>| {
        let key = owned.key();
        if lacks(file, key) {
            return None;
        }
        file.memo().held(key).or_else(|| {
            let text = project.tree.read(file, MAX_SOURCE_BYTES);
            let source = file.memo().once(|| Source::of_read(file.path(), &text));
            let marks = owned.find(file.path(), &text.unwrap_or_default(), source);
            if marks.0.is_empty() {
                source.lacks.store(key, Relaxed);
                return None;
            }
            Some(file.memo().keyed(key, || marks))
        })
    };
    let marks = Owned::by_others(project, file.path()).and_then(search);
    (Source::of(&project.tree, file), marks)
}

fn lacks(file: &File, key: u64) -> bool {
    file.memo().peek::<Source>().is_some_and(|source| source.lacks.load(Relaxed) == key)
}

pub(crate) fn is_loaded(project: &Project, file: &File) -> bool {
    let is_searched = |key| lacks(file, key) || file.memo().held::<Marks>(key).is_some();
    file.memo().peek::<Source>().is_some()
        && Owned::by_others(project, file.path()).is_none_or(|owned| is_searched(owned.key()))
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
    let marks = marks.map_or(&[][..], |marks| &marks.0);
    let is_in_question = !crossings.is_empty() || !unjudged.is_empty() || !marks.is_empty();
    if is_in_question
        && lang::of(path).is_some_and(|language| language.is_declared_test(&project.tree, path))
    {
        return Verdict::default();
    }
    let evidence = Evidence { project, path, crossings: &crossings, marks };
    let mut findings = Vec::from_iter(code::RULES.iter().flat_map(|(_, judge)| judge(&evidence)));
    findings.sort();
    Verdict { findings, unjudged, crossings }
}
