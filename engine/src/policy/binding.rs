//! A rule as it holds for one file, and what it then makes of another.

use std::cmp::Reverse;

use super::glob::{Captures, Part};
use super::matcher::Hit;
use super::{Constraint, List, Location, Rule};
use crate::{lang, path};

#[derive(Clone)]
pub struct Binding<'a> {
    pub rule: &'a Rule,
    /// The match that covers the file: its party, its layer's folder or its node.
    pub scope: &'a str,
    pub captures: Captures<'a>,
    /// The position of the list that covers the file, which in `layers` is its layer.
    pub(super) list: usize,
    pub(super) hit: Hit<'a>,
    file: &'a str,
}

/// What a binding makes of an imported file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance<'a> {
    /// With the match that holds it.
    Forbidden(&'a str),
    /// The rule judges that file's imports by themselves. It has the match that holds the file, if
    /// the rule forbids that to others.
    Allowed(Option<&'a str>),
    /// The rule lists it as allowed, or takes it out with `!`.
    Exempt,
    Unnamed,
}

enum Selection<'a> {
    Covered(Hit<'a>, Captures<'a>),
    TakenOut,
    Unnamed,
}

impl Rule {
    /// It is `None` if the rule does not cover the file.
    pub fn binding<'a>(&'a self, file: &Location<'a>) -> Option<Binding<'a>> {
        let Selection::Covered(hit, captures) = self.importers(file, &Captures::new()) else {
            return None;
        };
        let list = (hit.list - self.lists[0].id) as usize;
        Some(Binding { rule: self, scope: self.scope(&hit), captures, list, hit, file: file.path })
    }

    /// Whether the rule could forbid the file to some importer.
    pub fn may_forbid(&self, file: &Location<'_>) -> bool {
        let (lists, count) = (&self.lists, self.lists.len());
        match self.constraint {
            Constraint::Only => true,
            Constraint::Layers => !file.hits_in(&lists[0], &lists[count - 2]).is_empty(),
            _ => !file.hits_in(&lists[count - 1], &lists[count - 1]).is_empty(),
        }
    }

    /// `src/**/*.ts` has a match for each file, and yet speaks of `src` as one place.
    fn scope<'a>(&self, hit: &Hit<'a>) -> &'a str {
        let has_parties = matches!(self.constraint, Constraint::Independent | Constraint::Acyclic);
        match hit.glob.fixed_depth().filter(|_| hit.is_file && !has_parties) {
            Some(depth) => path::upwards(hit.matched)
                .find(|folder| path::parts(folder).count() == depth)
                .unwrap_or_default(),
            None => hit.matched,
        }
    }

    fn importers<'a>(&'a self, file: &Location<'a>, known: &Captures<'a>) -> Selection<'a> {
        let count = if self.constraint.has_from() { 1 } else { self.lists.len() };
        self.select(&self.lists[..count], file, known)
    }

    /// The most specific pattern of `lists` that covers the file. Of equal ones, the first decides.
    fn select<'a>(
        &self,
        lists: &[List],
        file: &Location<'a>,
        known: &Captures<'a>,
    ) -> Selection<'a> {
        let hits = file.hits_in(&lists[0], &lists[lists.len() - 1]);
        if hits.is_empty() {
            return Selection::Unnamed;
        }
        let is_negated = |hit: &Hit<'_>| {
            lists[(hit.list - lists[0].id) as usize].patterns[hit.position as usize].is_negated
        };
        let rank = |hit: &Hit<'_>| {
            // Rust's `pay.rs` matches as itself and as `pay`, and then counts as the folder.
            let depth =
                if hit.is_file { path::parent(hit.matched).len() + 1 } else { hit.matched.len() };
            (hit.glob.specificity, Reverse(hit.list), depth, !hit.is_file)
        };
        let (mut selection, mut best) = (Selection::Unnamed, None);
        for hit in hits.iter().filter(|hit| !is_negated(hit) && !self.is_parent_itself(hit)) {
            if best.is_some_and(|best| rank(best) >= rank(hit)) {
                continue;
            }
            let Some(captures) = hit.glob.capture(hit.matched, known) else {
                // The file is in a layer of another module, and so in no wider one.
                if self.constraint == Constraint::Layers {
                    (selection, best) = (Selection::Unnamed, Some(hit));
                }
                continue;
            };
            // What is taken out comes back only through a more specific pattern that stands after it.
            let takes_out = |other: &Hit<'a>| {
                other.list == hit.list
                    && is_negated(other)
                    && !(other.position < hit.position
                        && other.glob.specificity < hit.glob.specificity)
                    && other.glob.capture(other.matched, &captures).is_some()
            };
            if !hits.iter().any(takes_out) {
                (selection, best) = (Selection::Covered(*hit, captures), Some(hit));
            } else if best.is_none() {
                selection = Selection::TakenOut;
            }
        }
        selection
    }

    /// `features/index.ts` stands for `features`, so it is not one of the features.
    fn is_parent_itself(&self, hit: &Hit<'_>) -> bool {
        let picks_sibling = |last: &Part| {
            last.takes_any_name()
                && (self.constraint == Constraint::Independent
                    || matches!(last, Part::Capture { .. }))
        };
        hit.is_file
            && hit.glob.parts.last().is_some_and(picks_sibling)
            && lang::is_entry(hit.matched)
    }
}

impl<'a> Binding<'a> {
    /// The top layer is covered, and may import anything.
    pub fn is_limiting(&self) -> bool {
        self.rule.constraint != Constraint::Layers || self.list > 0
    }

    /// Under `acyclic`, another node is [`Stance::Forbidden`] as far as this one pair can tell.
    pub fn stance(&self, target: &Location<'a>) -> Stance<'a> {
        let rule = self.rule;
        let importers = || rule.importers(target, &self.captures);
        let targets = || rule.select(&rule.lists[1..], target, &self.captures);
        match rule.constraint {
            Constraint::Deny => match targets() {
                // `deny = "src/legacy"` does not keep that folder from its own files.
                Selection::Covered(hit, _) if self.lies_in(&hit) => {
                    Stance::Allowed(Some(hit.matched))
                }
                Selection::Covered(hit, _) => Stance::Forbidden(hit.matched),
                targets => match (importers(), targets) {
                    (Selection::Covered(..), _) => Stance::Allowed(None),
                    (Selection::Unnamed, Selection::Unnamed) => Stance::Unnamed,
                    _ => Stance::Exempt,
                },
            },
            Constraint::Only => match importers() {
                Selection::Covered(..) if self.holds(target.path) => Stance::Allowed(None),
                Selection::TakenOut if self.holds(target.path) => Stance::Exempt,
                _ if matches!(targets(), Selection::Covered(..)) => Stance::Exempt,
                _ => Stance::Forbidden(path::parent(target.path)),
            },
            Constraint::Layers | Constraint::Independent | Constraint::Acyclic => match importers()
            {
                Selection::Covered(hit, _) => self.among_peers(&hit),
                Selection::TakenOut => Stance::Exempt,
                Selection::Unnamed => Stance::Unnamed,
            },
        }
    }

    fn among_peers(&self, hit: &Hit<'a>) -> Stance<'a> {
        let (rule, list) = (self.rule, (hit.list - self.rule.lists[0].id) as usize);
        match rule.constraint {
            Constraint::Layers if list < self.list => Stance::Forbidden(hit.matched),
            Constraint::Layers if list == rule.lists.len() - 1 => Stance::Allowed(None),
            Constraint::Layers => Stance::Allowed(Some(hit.matched)),
            _ if hit.matched == self.scope => Stance::Allowed(Some(hit.matched)),
            _ => Stance::Forbidden(hit.matched),
        }
    }

    fn holds(&self, file: &str) -> bool {
        path::is_inside(file, self.scope) || lang::headed_folder(file) == Some(self.scope)
    }

    /// Whether the importer is in the folder that `hit` matched, and `from` is wider than that.
    fn lies_in(&self, hit: &Hit<'_>) -> bool {
        let is_inside = path::is_inside(self.file, hit.matched)
            || lang::headed_folder(self.file) == Some(hit.matched);
        is_inside && hit.matched.len() > self.scope.len()
    }
}
