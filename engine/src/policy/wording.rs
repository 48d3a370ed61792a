//! A rule in words: as it holds for one file, and as a whole.

use super::glob::Captures;
use super::{Binding, Constraint, List, Pattern, Rule};
use crate::{path, text};

const MAX_LISTED: usize = 12;

impl Binding<'_> {
    /// A sentence without its full stop: "src/features/users may not import src/app".
    pub fn statement(&self) -> String {
        let (rule, captures) = (self.rule, &self.captures);
        let is_one_place = !self.scope.is_empty() && self.scope == self.hit.matched;
        let subject = if is_one_place {
            self.scope.into()
        } else {
            describe_importers(&rule.lists[self.list], captures)
        };
        let last = self.hit.glob.parts.last().filter(|_| self.hit.glob.fixed_depth().is_none());
        let has_siblings = rule.lists[0].patterns.len() == 1
            && rule.lists[0].patterns[0].globs.len() == 1
            && last.is_some_and(|last| last.takes_any_name());
        let said = match (rule.constraint, path::parent(self.scope)) {
            (Constraint::Layers, _) => {
                let above = rule.lists[..self.list].iter().map(|it| describe(it, captures));
                format!(
                    "{subject} may not import the layers above it ({})",
                    text::list(above, MAX_LISTED)
                )
            }
            (Constraint::Independent, "") if has_siblings => {
                format!("{subject} may not import other top folders")
            }
            (Constraint::Independent, parent) if has_siblings => {
                format!("{subject} may not import other folders of {parent}")
            }
            (Constraint::Independent, _) => {
                format!(
                    "{subject} may not import the others of {}",
                    describe(&rule.lists[0], captures)
                )
            }
            _ => rule.say(&subject, captures),
        };
        rule.statement.clone().unwrap_or_else(|| rule.qualified(said))
    }
}

impl Rule {
    /// The whole rule as a sentence without its full stop.
    pub fn summary(&self) -> String {
        let none = Captures::new();
        let said = self.say(&describe_importers(&self.lists[0], &none), &none);
        self.statement.clone().unwrap_or_else(|| self.qualified(said))
    }

    /// "the rule `one-database-client`", or for one without a name "the rule on src/app".
    pub fn title(&self) -> String {
        let named = self.lists.iter().flat_map(List::included).find(|it| it.text != "**");
        match &self.origin.name {
            Some(name) => format!("the rule `{name}`"),
            None => {
                let subject = named.map_or("**", |pattern| &pattern.text);
                format!("the `{}` rule on `{subject}`", self.constraint.key())
            }
        }
    }

    fn say(&self, subject: &str, captures: &Captures<'_>) -> String {
        let list = |position: usize| describe(&self.lists[position], captures);
        match self.constraint {
            Constraint::Deny => format!("{subject} may not import {}", list(1)),
            Constraint::Only => {
                let targets = &self.lists[1];
                let what = match (targets.included().any(Pattern::is_package), self.has_packages) {
                    (true, _) => "",
                    (false, true) => ", apart from other packages",
                    (false, false) => ", apart from packages",
                };
                let mut others = targets.clone();
                others.patterns.retain(|it| it.is_negated || filled(it, captures) != subject);
                let others = others
                    .patterns
                    .first()
                    .map(|_| format!(" and {}", describe(&others, captures)));
                format!(
                    "{subject} may import only its own files{}{what}",
                    others.unwrap_or_default()
                )
            }
            Constraint::Layers => {
                let layers = Vec::from_iter((0..self.lists.len()).map(list)).join("; ");
                format!("no layer may import one above it, from the top: {layers}")
            }
            Constraint::Independent => format!("none of {} may import another", list(0)),
            Constraint::Acyclic => format!("the imports among {} may form no ring", list(0)),
        }
    }

    fn qualified(&self, mut said: String) -> String {
        said.extend(self.is_indirect.then_some(", even through other files"));
        said.extend((!self.covers_types).then_some(" (types do not count)"));
        said
    }
}

fn describe_importers(list: &List, captures: &Captures<'_>) -> String {
    if list.included().any(|pattern| pattern.text != "**") {
        return format!("code in {}", describe(list, captures));
    }
    match spell(list.excluded(), captures) {
        outside if outside.is_empty() => "this project".into(),
        outside => format!("code outside {outside}"),
    }
}

fn describe(list: &List, captures: &Captures<'_>) -> String {
    let (included, excluded) = (spell(list.included(), captures), spell(list.excluded(), captures));
    if excluded.is_empty() {
        return included;
    }
    let revived = list.patterns.iter().skip_while(|it| !it.is_negated).filter(|it| !it.is_negated);
    let (first, later) =
        (list.patterns.iter().take_while(|it| !it.is_negated), spell(revived, captures));
    match spell(first, captures) {
        first if first.is_empty() || later.is_empty() => format!("{included} (but for {excluded})"),
        first => format!("{first} (but for {excluded}) and {later}"),
    }
}

fn spell<'p>(patterns: impl Iterator<Item = &'p Pattern>, captures: &Captures<'_>) -> String {
    text::list(patterns.map(|pattern| filled(pattern, captures)), MAX_LISTED)
}

pub(super) fn filled(pattern: &Pattern, captures: &Captures<'_>) -> String {
    let fill =
        |text: String, (name, value): &(&str, &str)| text.replace(&format!("{{{name}}}"), value);
    captures.iter().fold(pattern.text.clone(), fill)
}
