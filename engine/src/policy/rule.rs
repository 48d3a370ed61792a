//! One rule, as data.

use std::sync::Arc;

use super::glob::Captures;
use super::{Location, Pattern, Severity};
use crate::lang::Package;
use crate::tree::digest_of;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Constraint {
    Deny,
    Only,
    Layers,
    Independent,
    Acyclic,
}

impl Constraint {
    pub fn key(self) -> &'static str {
        match self {
            Constraint::Deny => "deny",
            Constraint::Only => "only",
            Constraint::Layers => "layers",
            Constraint::Independent => "independent",
            Constraint::Acyclic => "acyclic",
        }
    }

    pub fn has_from(self) -> bool {
        matches!(self, Constraint::Deny | Constraint::Only)
    }
}

/// Where a rule is written, and what its authors say of it.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    pub file: String,
    pub line: u32,
    pub name: Option<String>,
    pub why: Option<String>,
}

#[derive(Debug, Clone)]
pub struct List {
    pub(super) id: u32,
    pub patterns: Vec<Pattern>,
}

impl List {
    pub fn new(patterns: Vec<Pattern>) -> List {
        List { id: 0, patterns }
    }

    /// The patterns that are not after a `!`.
    pub fn included(&self) -> impl Iterator<Item = &Pattern> + Clone {
        self.patterns.iter().filter(|pattern| !pattern.is_negated)
    }

    pub fn excluded(&self) -> impl Iterator<Item = &Pattern> + Clone {
        self.patterns.iter().filter(|pattern| pattern.is_negated)
    }
}

#[derive(Debug)]
pub struct Exception {
    pub text: String,
    pub line: u32,
    /// It is the same in two versions of `wyx.toml` that have it in the same rule.
    pub digest: u64,
    /// The importer and the target, with one pattern each.
    pub(super) sides: [List; 2],
}

#[derive(Debug)]
pub struct Rule {
    pub constraint: Constraint,
    /// `from` and the targets, the layers from the top, or the one list of parties or nodes.
    pub lists: Vec<List>,
    pub exceptions: Vec<Exception>,
    pub severity: Severity,
    pub is_indirect: bool,
    pub covers_types: bool,
    pub covers_tests: bool,
    pub origin: Arc<Origin>,
    /// What a spec's rule says, in the spec's own terms.
    pub statement: Option<String>,
    /// It may be a mere remark in a spec, so it is no fault if it matches nothing.
    pub is_tentative: bool,
    /// It is the same for two rules that judge alike, wherever they stand.
    pub digest: u64,
    pub has_packages: bool,
    /// It covers every file and names only packages, so it has nothing to say of an imported file.
    pub bans_packages_everywhere: bool,
    /// The `{name}` that all of its patterns have, if a chain can only end where that has the value
    /// which it had at the start.
    pub(super) home: Option<String>,
}

impl Rule {
    pub fn new(constraint: Constraint, lists: Vec<List>, origin: Origin) -> Rule {
        Rule {
            constraint,
            lists,
            exceptions: Vec::new(),
            severity: Severity::High,
            is_indirect: false,
            covers_types: true,
            covers_tests: false,
            origin: origin.into(),
            statement: None,
            is_tentative: false,
            digest: 0,
            has_packages: false,
            bans_packages_everywhere: false,
            home: None,
        }
    }

    /// Fills in what follows from the other fields.
    pub(super) fn seal(&mut self) {
        let written = |list: &List| {
            digest_of(Vec::from_iter(
                list.patterns.iter().map(|it| (it.is_negated, &it.text, &it.globs)),
            ))
        };
        let lists = Vec::from_iter(self.lists.iter().map(written));
        let exceptions = Vec::from_iter(self.exceptions.iter().map(|it| &it.text));
        let options = (
            self.severity,
            self.is_indirect,
            self.covers_types,
            self.covers_tests,
            self.is_tentative,
        );
        self.digest = digest_of((self.constraint, lists, exceptions, options, &self.statement));
        self.has_packages = self.lists.iter().flat_map(|it| &it.patterns).any(Pattern::is_package);
        self.bans_packages_everywhere = self.constraint == Constraint::Deny
            && self.lists[0].included().any(|pattern| pattern.text == "**")
            && self.lists[1].included().all(Pattern::is_package);
        let globs = self.lists.iter().flat_map(List::included).flat_map(|pattern| &pattern.globs);
        let mut names = globs.clone().take(1).flat_map(|glob| glob.capture_names());
        let home = names
            .find(|name| globs.clone().all(|it| it.capture_names().any(|other| other == *name)));
        self.home =
            home.filter(|_| self.follows_chains() && !self.constraint.has_from()).map(String::from);
        for exception in &mut self.exceptions {
            exception.digest = digest_of((self.digest, &exception.text));
        }
    }

    /// Those of its exceptions too.
    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.lists
            .iter()
            .chain(self.exceptions.iter().flat_map(|it| &it.sides))
            .flat_map(|list| &list.patterns)
    }

    pub(super) fn all_lists_mut(&mut self) -> impl Iterator<Item = &mut List> {
        self.lists.iter_mut().chain(self.exceptions.iter_mut().flat_map(|it| &mut it.sides))
    }

    /// Whether it forbids chains of imports, as opposed to rings.
    pub fn follows_chains(&self) -> bool {
        self.is_indirect && self.constraint != Constraint::Acyclic
    }

    /// Whether judging an import takes the imports of other files too.
    pub fn needs_graph(&self) -> bool {
        self.is_indirect || self.constraint == Constraint::Acyclic
    }

    /// Whether each chain that it forbids leads back to the module where it started.
    pub fn has_homes(&self) -> bool {
        self.home.is_some()
    }

    /// The name of that module for a file in it.
    pub fn home_of<'a>(&'a self, file: &Location<'a>) -> Option<&'a str> {
        let captures = self.binding(file)?.captures;
        captures
            .iter()
            .find(|(name, _)| Some(*name) == self.home.as_deref())
            .map(|(_, value)| *value)
    }

    pub fn has_captures(&self) -> bool {
        self.lists.iter().flat_map(|it| &it.patterns).flat_map(Pattern::capture_names).count() > 0
    }

    /// Whether the list at `position` names files whose imports are judged.
    pub fn names_importers(&self, position: usize) -> bool {
        position == 0 || !self.constraint.has_from()
    }

    /// What of `package` the rule forbids to the files that it binds.
    pub fn forbidden_part<'p>(&self, package: &'p Package) -> Option<&'p str> {
        let targets = self.lists.get(1).filter(|_| self.has_packages)?;
        let named = |is_negated: bool| {
            let patterns = targets.patterns.iter().enumerate();
            let patterns = patterns.filter(|(_, it)| it.is_negated == is_negated);
            patterns.filter_map(|(at, it)| Some((it.part_of(package)?, at))).max()
        };
        let listed = named(false);
        if listed.is_none() && self.constraint == Constraint::Deny {
            return None;
        }
        let taken_out = named(true);
        // What is taken out comes back only through a longer name that stands after it.
        let is_taken_out = taken_out.is_some_and(|(name, at)| {
            listed.is_none_or(|(listed, later)| later < at || listed.len() <= name.len())
        });
        let part = match self.constraint {
            Constraint::Deny => listed.filter(|_| !is_taken_out)?.0,
            _ if is_taken_out => taken_out?.0,
            _ if listed.is_some() || !targets.included().any(Pattern::is_package) => return None,
            _ => package.is_third_party.then(|| package.name())?,
        };
        Some(part.max(package.name()))
    }

    /// The exceptions that could excuse an import of `file`, with what their importer captures.
    pub fn exceptions_of<'a>(&'a self, file: &Location<'a>) -> Vec<Excuse<'a>> {
        let Some((first, last)) = self.exceptions.first().zip(self.exceptions.last()) else {
            return Vec::new();
        };
        let hits = file.hits_in(&first.sides[0], &last.sides[1]);
        let known = hits.first().and_then(|_| self.binding(file)).map(|it| it.captures);
        let known = known.unwrap_or_default();
        let excuses = hits.iter().filter_map(|hit| {
            let exception = &self.exceptions[(hit.list - first.sides[0].id) as usize / 2];
            let is_importer = hit.list == exception.sides[0].id;
            let captures = hit.glob.capture(hit.matched, &known).filter(|_| is_importer)?;
            Some(Excuse { exception, captures })
        });
        excuses.collect()
    }
}

/// An exception whose importer is known to match.
pub struct Excuse<'a> {
    pub exception: &'a Exception,
    captures: Captures<'a>,
}

impl<'a> Excuse<'a> {
    pub fn covers(&self, target: &Location<'a>) -> bool {
        let list = &self.exception.sides[1];
        let mut hits = target.hits_in(list, list).iter();
        hits.any(|hit| hit.glob.capture(hit.matched, &self.captures).is_some())
    }

    pub fn target(&self) -> String {
        super::wording::filled(&self.exception.sides[1].patterns[0], &self.captures)
    }

    pub fn covers_package(&self, package: &Package) -> bool {
        self.exception.sides[1].patterns[0].part_of(package).is_some()
    }
}
