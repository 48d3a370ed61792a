//! Whether one rule forbids all that another did. It goes by the patterns and not by today's files,
//! since a rule also holds for tomorrow's. In doubt it says no.

use super::{Constraint, List, Pattern, Rule};

/// Whether the second pattern took the place of the first when their files moved.
type IsRenamed<'f> = &'f dyn Fn(&Pattern, &Pattern) -> bool;

impl Rule {
    /// The first way in which this rule allows more than `old`, as the end of a sentence about it.
    pub fn weakening(&self, old: &Rule, is_renamed: IsRenamed<'_>) -> Option<String> {
        if self.constraint != old.constraint {
            return Some(format!("is now `{}`", self.constraint.key()));
        }
        if self.severity < old.severity {
            return Some(format!(
                "is now `{}`, and was `{}`",
                self.severity.name(),
                old.severity.name()
            ));
        }
        let options = [
            (old.is_indirect && !self.is_indirect, "chains of imports"),
            (old.covers_types && !self.covers_types, "imports of types"),
            (old.covers_tests && !self.covers_tests, "tests"),
        ];
        if let Some((_, what)) = options.iter().find(|(is_lost, _)| *is_lost) {
            return Some(format!("no longer judges {what}"));
        }
        let comparison = Comparison(is_renamed);
        comparison.of_lists(old, self).or_else(|| comparison.of_exceptions(old, self))
    }
}

struct Comparison<'f>(IsRenamed<'f>);

impl Comparison<'_> {
    fn keeps(&self, old: &Pattern, new: &Pattern) -> bool {
        new.covers(old) || self.0(old, new)
    }

    fn had(&self, old: &Pattern, new: &Pattern) -> bool {
        old.covers(new) || self.0(old, new)
    }

    /// The same matches, which matters where each is a party of its own.
    fn is_same(&self, old: &Pattern, new: &Pattern) -> bool {
        let depths = |it: &Pattern| Vec::from_iter(it.globs.iter().map(|glob| glob.specificity.0));
        new.covers(old) && depths(old).iter().all(|depth| depths(new).iter().all(|it| it == depth))
            || old.text == new.text
            || self.0(old, new)
    }

    fn of_lists(&self, old: &Rule, new: &Rule) -> Option<String> {
        let (was, is) = (&old.lists, &new.lists);
        match old.constraint {
            Constraint::Deny => self
                .lost(&was[0], &is[0], Self::keeps)
                .or_else(|| self.lost(&was[1], &is[1], Self::keeps)),
            Constraint::Only => {
                self.lost(&was[0], &is[0], Self::is_same).or_else(|| self.gained(&was[1], &is[1]))
            }
            Constraint::Independent | Constraint::Acyclic => {
                self.lost(&was[0], &is[0], Self::is_same)
            }
            Constraint::Layers => self.of_layers(was, is),
        }
    }

    fn lost(
        &self,
        old: &List,
        new: &List,
        keeps: fn(&Self, &Pattern, &Pattern) -> bool,
    ) -> Option<String> {
        let dropped = old.included().find(|old| !new.included().any(|new| keeps(self, old, new)));
        dropped
            .map(|it| format!("no longer covers `{}`", it.text))
            .or_else(|| self.taken_out(old, new))
    }

    fn taken_out(&self, old: &List, new: &List) -> Option<String> {
        // A pattern after a `!` may bring back some of what that took out.
        let is_overridden = |it: &Pattern| {
            let after = |list: &List| {
                let rest = list.patterns.iter().skip_while(|other| other.text != it.text);
                rest.filter(|other| !other.is_negated && it.covers(other)).count()
            };
            after(new) < after(old)
        };
        let is_new =
            |it: &&Pattern| !old.excluded().any(|old| self.had(old, it)) || is_overridden(it);
        new.excluded().find(is_new).map(|it| format!("now leaves out `{}`", it.text))
    }

    fn gained(&self, old: &List, new: &List) -> Option<String> {
        let judges_packages = |list: &List| list.included().any(Pattern::is_package);
        if judges_packages(old) && !judges_packages(new) {
            return Some("no longer judges packages".into());
        }
        let added = new.included().filter(|it| judges_packages(old) || !it.is_package());
        let mut added = added.filter(|new| !old.included().any(|old| self.had(old, new)));
        let mut let_in =
            old.excluded().filter(|old| !new.excluded().any(|new| self.keeps(old, new)));
        added.next().or_else(|| let_in.next()).map(|it| format!("now allows `{}`", it.text))
    }

    fn of_layers(&self, was: &[List], is: &[List]) -> Option<String> {
        let mut above: Option<(usize, &Pattern)> = None;
        for layer in was {
            let mut lowest = above;
            for old in layer.included() {
                let has_it = |layer: &List| layer.included().any(|new| self.is_same(old, new));
                let Some(at) = is.iter().position(has_it) else {
                    return Some(format!("no longer covers `{}`", old.text));
                };
                if let Some((_, upper)) = above.filter(|(upper, _)| at <= *upper) {
                    return Some(format!("now lets `{}` import `{}`", old.text, upper.text));
                }
                // A more specific pattern takes its files into another layer.
                let is_new = |new: &&Pattern| {
                    !was.iter().flat_map(List::included).any(|it| self.is_same(it, new))
                };
                let others = is.iter().enumerate().filter(|(other, _)| *other != at);
                let mut carved = others.flat_map(|(_, it)| it.included()).filter(is_new);
                if let Some(new) = carved.find(|new| new.may_outrank(old)) {
                    return Some(format!(
                        "now puts `{}` in another layer than `{}`",
                        new.text, old.text
                    ));
                }
                if let Some(taken_out) = self.taken_out(layer, &is[at]) {
                    return Some(taken_out);
                }
                lowest = lowest.filter(|(lowest, _)| *lowest >= at).or(Some((at, old)));
            }
            above = lowest;
        }
        None
    }

    fn of_exceptions(&self, old: &Rule, new: &Rule) -> Option<String> {
        let added = new.exceptions.iter().filter(|new| {
            !old.exceptions.iter().any(|old| {
                let mut sides = old.sides.iter().zip(&new.sides);
                sides.all(|(old, new)| self.had(&old.patterns[0], &new.patterns[0]))
            })
        });
        let added = crate::text::list(added.map(|it| format!("`{}`", it.text)), 3);
        (!added.is_empty()).then(|| format!("now excepts {added}"))
    }
}
