//! What a later snapshot's specs and settings allow that an earlier one's did not.

mod dependencies;
mod exceptions;
mod renames;
mod resolve;
mod rules;
mod settings;
mod specs;
mod surface;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

pub(super) use renames::are_alike;

use crate::project::Project;
use crate::rules::{Finding, Rule, Severity};
use crate::text::MIB;

pub const RULE: Rule = Rule {
    name: "loosened",
    summary: "A spec, a rule or a setting allows more than it did at the base.",
};

const MAX_LISTED: usize = 3;

pub struct Loosening {
    /// The spec or setting that changed.
    pub file: String,
    /// The line that was added or changed, or the one before a line that was removed.
    pub line: u32,
    /// It completes a sentence that starts with the file's name: "now declares Orders".
    pub what: String,
}

/// The line is left out, since it can depend on which earlier snapshot was compared.
impl PartialEq for Loosening {
    fn eq(&self, other: &Loosening) -> bool {
        (&self.file, &self.what) == (&other.file, &other.what)
    }
}

/// The text is the key of an approval, so it has no line, which a later edit could shift.
impl std::fmt::Display for Loosening {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.file, self.what)
    }
}

pub fn finding(loosening: &Loosening) -> Finding {
    let Loosening { file, line, what } = loosening;
    Finding::on_line(RULE, Severity::Medium, file, *line, &format!("{what}.")).about(None, what)
}

pub fn between(before: &Project, after: &Project) -> Vec<Loosening> {
    let changes = after.tree.changes_since(&before.tree).files;
    // These files are still there, and no longer part of the project.
    let gone = changes.iter().filter(|it| it.after.is_none()).map(|it| it.path);
    let dropped: Vec<&str> =
        gone.filter(|path| !after.tree.admits(path) && after.tree.exists(path)).collect();
    let mut found = settings::loosenings(before, after, &dropped);
    let dropped: HashSet<&str> = dropped.into_iter().collect();
    let changed = changes.iter().map(|it| it.path).filter(|path| !dropped.contains(path));
    found.extend(specs::loosenings(before, after, changed));
    found.extend(rules::loosenings(before, after));
    found
}

/// The two texts of a file, to find where it changed.
struct Texts {
    old: String,
    new: String,
}

impl Texts {
    fn of((before, old_path): (&Project, &str), (after, new_path): (&Project, &str)) -> Texts {
        let read = |project: &Project, path| project.tree.read_path(path, MIB).unwrap_or_default();
        Texts { old: read(before, old_path), new: read(after, new_path) }
    }

    /// The line of the change that concerns `subject`, or else of the first change.
    fn line_about(&self, subject: &str) -> u32 {
        let line = self.added(subject).or_else(|| self.removed(subject));
        line.or_else(|| self.added("")).or_else(|| self.removed("")).unwrap_or(1)
    }

    fn added(&self, subject: &str) -> Option<u32> {
        let old: HashSet<&str> = self.old.lines().collect();
        let mut lines = self.new.lines().zip(1..);
        lines.find(|(line, _)| !old.contains(line) && mentions(line, subject)).map(|(_, at)| at)
    }

    /// The line that took the place of a removed one, or else the one before it.
    fn removed(&self, subject: &str) -> Option<u32> {
        let kept: HashMap<&str, u32> = self.new.lines().zip(1..).collect();
        let mut before = 0;
        for line in self.old.lines().filter(|line| !line.trim().is_empty()) {
            if let Some(at) = kept.get(line) {
                before = *at;
            } else if mentions(line, subject) {
                let mut rest = self.new.lines().zip(1..).skip(before as usize);
                let next = rest.find(|(line, _)| !line.trim().is_empty());
                let replacement = next.filter(|(line, _)| !self.old.lines().contains(line));
                return Some(replacement.map_or(before.max(1), |(_, at)| at));
            }
        }
        None
    }
}

fn mentions(line: &str, subject: &str) -> bool {
    !line.trim().is_empty() && line.to_lowercase().contains(&subject.to_lowercase())
}
