//! Fitting new rules to the project, so that `check` finds none of them dead or stale.

use std::collections::HashSet;

use itertools::Itertools;

use super::new_rule::{NewRule, literal};
use crate::lang::{MAX_SOURCE_BYTES, PACKAGE_PREFIX};
use crate::policy::{MAX_PATTERNS, Pattern};
use crate::project::Project;
use crate::project::config::{self, Config};
use crate::rules::project::{FORBIDDEN_IMPORT, is_live};
use crate::rules::specs::stale_exception;
use crate::rules::{Cause, Finding};
use crate::text;

/// The rule without the patterns that match no file. An error says why nothing is left of it.
pub fn without_dead_patterns(project: &Project, mut rule: NewRule) -> Result<NewRule, String> {
    rule.lists = rule.lists.into_iter().map(|it| it.into_iter().unique().collect()).collect();
    rule.exceptions = rule.exceptions.into_iter().unique().collect();
    if rule.constraint.has_from() && rule.lists[0].iter().all(|it| it.starts_with('!')) {
        return Err("it holds for no file that the checker looks at".into());
    }
    if parsed(&rule).is_err() && rule.exceptions.len() > MAX_PATTERNS / 2 {
        let count = std::mem::take(&mut rule.exceptions).len();
        rule.remarks
            .push(format!("Its {count} exceptions are too many, so the baseline has them."));
    }
    let (config, mut dead) = (parsed(&rule)?, Vec::new());
    let read = &config.policy.rules()[0];
    for (at, (texts, list)) in rule.lists.iter_mut().zip(&read.lists).enumerate() {
        let (live, gone): (Vec<&Pattern>, Vec<&Pattern>) =
            list.patterns.iter().partition(|pattern| is_live(project, read, at, pattern));
        let mut written = list.patterns.iter();
        texts
            .retain(|_| written.next().is_some_and(|it| live.iter().any(|l| std::ptr::eq(*l, it))));
        dead.extend(gone.iter().map(|it| (it.is_negated, it.text.clone())));
    }
    if dead.is_empty() {
        return Ok(rule);
    }
    let named = |negated: bool| {
        let texts = dead.iter().filter(|it| it.0 == negated).map(|it| format!("`{}`", it.1));
        text::list(texts.unique(), usize::MAX)
    };
    let (included, excluded) = (named(false), named(true));
    rule.lists.retain(|list| list.iter().any(|it| !it.starts_with('!')));
    if rule.constraint.has_from() && rule.lists.len() < 2 || parsed(&rule).is_err() {
        let cause = if included.is_empty() { excluded } else { included };
        return Err(format!("no file matches {cause} today"));
    }
    if !included.is_empty() {
        rule.remarks.push(format!("It also named {included}, which no file matches today."));
    }
    if !excluded.is_empty() {
        rule.remarks.push(format!("It also spared {excluded}, which no file matches today."));
    }
    Ok(rule)
}

/// A `wyx.toml` that has only this rule.
pub fn parsed(rule: &NewRule) -> Result<Config, String> {
    let config = Config::parse(&rule.to_toml());
    match &config.mistake {
        Some(mistake) => Err(mistake.split_once(": ").map_or(&**mistake, |it| it.1).into()),
        None => Ok(config),
    }
}

/// Takes out the exceptions that excuse nothing. `lines` are the rule's own in `wyx.toml`.
pub fn drop_stale_exceptions(
    rule: &mut NewRule,
    lines: &std::ops::Range<u32>,
    findings: &[Finding],
) {
    let is_ours = |it: &&Finding| {
        it.rule == stale_exception::RULE
            && it.file == config::FILE_NAME
            && lines.contains(&it.span.line)
    };
    let stale: HashSet<&str> =
        findings.iter().filter(is_ours).filter_map(|it| it.target.as_deref()).collect();
    let dropped = Vec::from_iter(rule.exceptions.extract_if(.., |it| stale.contains(&**it)));
    if !dropped.is_empty() {
        let named = text::list(dropped.iter().map(|it| format!("`{it}`")), usize::MAX);
        rule.remarks.push(format!("It also excepted {named}, which would excuse nothing today."));
    }
}

/// Makes an exception of each import that a comment hides from the other checker, since wyx has no
/// such comments. Returns whether there was any.
pub fn except_silenced(
    project: &Project,
    rule: &mut NewRule,
    lines: &std::ops::Range<u32>,
    findings: &[Finding],
) -> bool {
    let Some(is_silenced) = rule.silencer else { return false };
    let is_ours = |it: &&Finding| {
        let origin = it.origin.as_ref().filter(|origin| origin.file == config::FILE_NAME);
        it.rule == FORBIDDEN_IMPORT && origin.is_some_and(|origin| lines.contains(&origin.line))
    };
    let mut added = Vec::new();
    for (path, findings) in &findings.iter().filter(is_ours).chunk_by(|it| &it.file) {
        let file = project.tree.file(path);
        let text = file.and_then(|it| project.tree.read(it, MAX_SOURCE_BYTES).ok());
        let lines = Vec::from_iter(text.iter().flat_map(|it| it.lines()));
        for finding in findings {
            let [first, last] = [finding.span.line, finding.span.end_line.max(finding.span.line)]
                .map(|line| (line as usize).saturating_sub(1));
            if last < lines.len() && is_silenced(&lines, first..=last) {
                added.extend(first_target(finding).map(|it| format!("{} -> {it}", literal(path))));
            }
        }
    }
    if added.is_empty() {
        return false;
    }
    let mut excepting = rule.clone();
    excepting.exceptions.extend(added.into_iter().unique());
    excepting.remarks.push("An import that a comment silenced is an exception here.".into());
    // Past the limit on exceptions, the baseline takes them.
    parsed(&excepting).map(|_| *rule = excepting).is_ok()
}

fn first_target(finding: &Finding) -> Option<String> {
    let Cause::Forbidden(breach) = &finding.cause else { return None };
    let target = breach.chain.first().map(|hop| &hop.target).or(finding.target.as_ref())?;
    Some(if target.starts_with(PACKAGE_PREFIX) { target.clone() } else { literal(target) })
}
