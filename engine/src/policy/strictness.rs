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
        old.text == new.text || new.covers(old) || self.0(old, new)
    }

    fn had(&self, old: &Pattern, new: &Pattern) -> bool {
        old.text == new.text || old.covers(new) || self.0(old, new)
    }

    /// The same matches, which matters where each is a party of its own.
    fn is_same(&self, old: &Pattern, new: &Pattern) -> bool {
        let has_same_depth = || {
            let mut pairs = itertools::iproduct!(&old.globs, &new.globs);
            pairs.all(|(old, new)| old.specificity.0 == new.specificity.0)
        };
        old.text == new.text || new.covers(old) && has_same_depth() || self.0(old, new)
    }

    fn of_lists(&self, old: &Rule, new: &Rule) -> Option<String> {
        let (was, is) = (&old.lists, &new.lists);
        match old.constraint {
            Constraint::Deny => self
                .lost(&was[0], &is[0], Self::keeps)
                .or_else(|| self.lost(&was[1], &is[1], Self::keeps))
                .or_else(|| self.let_into_itself(was, &is[0])),
            Constraint::Only => {
                self.lost(&was[0], &is[0], Self::is_same).or_else(|| self.gained(&was[1], &is[1]))
            }
            Constraint::Independent => self.lost(&was[0], &is[0], Self::is_same),
            Constraint::Acyclic => self.lost(&was[0], &is[0], Self::is_same).or_else(|| {
                // A ring through a node need not survive when that is split.
                let mut added = is[0].included().filter(|new| self.is_new(was, new));
                let splitter = added.find(|new| was[0].included().any(|old| new.may_split(old)))?;
                Some(format!("now makes `{}` a node of its own", splitter.text))
            }),
            Constraint::Layers => self.of_layers(was, is),
        }
    }

    fn is_new(&self, was: &[List], new: &Pattern) -> bool {
        let mut old = was.iter().flat_map(List::included);
        !old.clone().any(|old| old.text == new.text)
            && !old.any(|old| old.choices().any(|old| self.is_same(&old, new)))
    }

    /// A folder under `deny` is kept from its own files only by a `from` that is no wider.
    fn let_into_itself(&self, was: &[List], from: &List) -> Option<String> {
        let mut widened =
            was[0].included().filter(|old| !from.included().any(|new| self.is_same(old, new)));
        widened.find_map(|old| {
            let denied = was[1].included().find(|denied| old.may_outrank(denied))?;
            Some(format!("now lets `{}` import the rest of `{}`", old.text, denied.text))
        })
    }

    /// A pattern in `list` that brings back some of what a `!` took out, and does not in `other`.
    fn revived<'l>(&self, list: &'l List, other: &List) -> Option<&'l Pattern> {
        fn revivers(list: &List) -> impl Iterator<Item = &Pattern> {
            let first =
                list.patterns.iter().position(|it| it.is_negated).unwrap_or(list.patterns.len());
            let later =
                list.patterns.iter().enumerate().skip(first).filter(|(_, it)| !it.is_negated);
            let revives = |(at, it): &(usize, &Pattern)| {
                list.patterns[..*at].iter().any(|other| {
                    other.is_negated && (it.may_split(other) || it.is_package() && other.covers(it))
                })
            };
            later.filter(revives).map(|(_, it)| it)
        }
        revivers(list).find(|it| {
            !revivers(other)
                .any(|known| known.text == it.text || self.0(known, it) || self.0(it, known))
        })
    }

    fn lost(
        &self,
        old: &List,
        new: &List,
        keeps: fn(&Self, &Pattern, &Pattern) -> bool,
    ) -> Option<String> {
        let dropped = old
            .included()
            .find(|old| !old.choices().all(|old| new.included().any(|new| keeps(self, &old, new))));
        dropped
            .map(|it| format!("no longer covers `{}`", it.text))
            .or_else(|| self.taken_out(old, new))
    }

    fn taken_out(&self, old: &List, new: &List) -> Option<String> {
        let mut added = new.excluded().filter(|it| !old.excluded().any(|old| self.had(old, it)));
        let lost = || {
            self.revived(old, new)
                .filter(|it| new.excluded().any(|other| it.may_outrank(other) || other.covers(it)))
        };
        added.next().or_else(lost).map(|it| format!("now leaves out `{}`", it.text))
    }

    fn gained(&self, old: &List, new: &List) -> Option<String> {
        let judges_packages = |list: &List| list.included().any(Pattern::is_package);
        if judges_packages(old) && !judges_packages(new) {
            return Some("no longer judges packages".into());
        }
        let added = new.included().filter(|it| judges_packages(old) || !it.is_package());
        let mut added = added
            .filter(|new| !new.choices().all(|new| old.included().any(|old| self.had(old, &new))));
        let mut let_in =
            old.excluded().filter(|old| !new.excluded().any(|new| self.keeps(old, new)));
        let revived = || {
            self.revived(new, old)
                .filter(|it| old.excluded().any(|other| it.may_outrank(other) || other.covers(it)))
        };
        added
            .next()
            .or_else(|| let_in.next())
            .or_else(revived)
            .map(|it| format!("now allows `{}`", it.text))
    }

    fn of_layers(&self, was: &[List], is: &[List]) -> Option<String> {
        let mut above: Option<(usize, &Pattern)> = None;
        let placed =
            is.iter().enumerate().flat_map(|(at, layer)| layer.included().map(move |it| (at, it)));
        let added = Vec::from_iter(placed.filter(|(_, new)| self.is_new(was, new)));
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
                if let Some((_, new)) =
                    added.iter().find(|(other, new)| *other != at && new.may_outrank(old))
                {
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
