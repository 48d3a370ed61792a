//! The project rules that are gone or weaker, and what the baseline newly excuses.

use std::collections::HashSet;

use itertools::Itertools;

use super::renames::Renames;
use super::{Loosening, MAX_LISTED, Texts};
use crate::policy::{Pattern, Rule};
use crate::project::{Project, baseline};
use crate::rules::project::{only_in, policies};
use crate::text;

pub fn loosenings(before: &Project, after: &Project) -> Vec<Loosening> {
    let [gone, come] = [(before, after), (after, before)]
        .map(|(here, there)| Vec::from_iter(only_in(here, there).map(|(_, rule)| rule)));
    let renames = Renames::between((before, &gone), (after, &come));
    let is_renamed = |old: &Pattern, new: &Pattern| renames.has(old, new);
    let mut found = Vec::new();
    for (at, old) in
        gone.iter().enumerate().filter(|(_, it)| !it.is_tentative || is_in_force(before, it))
    {
        // A rule that was changed in place is the likeliest to do.
        let all = policies(after).into_iter().flat_map(|policy| policy.rules());
        let mut all = come.get(at).copied().into_iter().chain(all);
        if !all.any(|new| new.weakening(old, &is_renamed).is_none()) {
            let successor =
                successor(old, &come).and_then(|new| Some((new, new.weakening(old, &is_renamed)?)));
            found.extend(match successor {
                Some((new, how)) => Some(weakened(before, after, old, new, &how)),
                None => removal(before, after, old),
            });
        }
    }
    found.extend(new_entries(before, after));
    found
}

fn is_in_force(project: &Project, rule: &Rule) -> bool {
    rule.lists[1].included().any(|it| it.is_package() || it.finds_file(&project.tree, &|_| true))
}

/// The new rule of the same name, or else the one of its kind that shares most patterns with it.
fn successor<'r>(old: &Rule, come: &[&'r Rule]) -> Option<&'r Rule> {
    let own: HashSet<&str> =
        old.patterns().map(|it| &*it.text).filter(|text| *text != "**").collect();
    let likeness = |new: &Rule| {
        let has_name = old.origin.name.is_some() && new.origin.name == old.origin.name;
        let shared = new.patterns().filter(|it| own.contains(&*it.text)).count();
        (has_name, if new.constraint == old.constraint { shared } else { 0 })
    };
    let alike = come.iter().copied().filter(|new| new.origin.file == old.origin.file);
    let alike = alike.filter(|new| old.statement.is_none() && likeness(new) > (false, 0));
    alike.max_by_key(|new| likeness(new))
}

fn weakened(before: &Project, after: &Project, old: &Rule, new: &Rule, how: &str) -> Loosening {
    let file = &new.origin.file;
    let subject = how.split('`').nth(1).and_then(|it| it.split(" -> ").next());
    let line = subject.and_then(|it| Texts::of((before, file), (after, file)).added(it));
    Loosening {
        file: file.clone(),
        line: line.filter(|line| *line > new.origin.line).unwrap_or(new.origin.line),
        what: format!("weakens {}, which {how}", old.title()),
    }
}

/// A spec that is gone is reported as that.
fn removal(before: &Project, after: &Project, old: &Rule) -> Option<Loosening> {
    let file = &old.origin.file;
    let what = match (&old.statement, &after.config.mistake) {
        (Some(statement), _) => {
            after.spec_at(file).map(|_| format!("no longer ensures that {statement}"))?
        }
        (None, Some(mistake)) if before.config.mistake.is_none() => {
            format!("now has a mistake that leaves {} off ({mistake})", old.title())
        }
        (None, _) => format!("no longer has {}", old.title()),
    };
    let subject =
        old.lists.iter().flat_map(|list| list.included()).last().map_or("", |it| &it.text);
    let line = Texts::of((before, file), (after, file)).line_about(subject);
    Some(Loosening { file: file.clone(), line, what })
}

fn new_entries(before: &Project, after: &Project) -> Option<Loosening> {
    let (added, removed) = (
        after.baseline.entries_beyond(&before.baseline),
        before.baseline.entries_beyond(&after.baseline),
    );
    let added = crate::check::baseline::without_successors(after, added, removed);
    let listed = added.iter().sorted_by_key(|entry| entry.line).map(|it| format!("`{}`", it.key()));
    let what = format!("now excuses {}", text::list(listed, MAX_LISTED));
    let line = added.iter().map(|entry| entry.line).min()?;
    Some(Loosening { file: baseline::FILE_NAME.into(), line, what })
}
