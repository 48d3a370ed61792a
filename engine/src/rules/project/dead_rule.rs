//! `dead-rule`: a pattern that matches nothing leaves its rule off, as after a rename.

use crate::policy::{self, Constraint, Pattern, Severity};
use crate::project::{Project, config};
use crate::rules::{Finding, Rule};
use crate::tree::File;
use crate::{lang, path};

pub const RULE: Rule = Rule { name: "dead-rule", summary: "A pattern of a rule matches no file." };

pub fn judge(project: &Project, rule: &policy::Rule) -> Vec<Finding> {
    if rule.is_tentative {
        return Vec::new();
    }
    let is_live = |list: usize, pattern: &Pattern| is_live(project, rule, list, pattern);
    let (mut dead, mut live) = (Vec::new(), vec![Vec::new(); rule.lists.len()]);
    for (at, list) in rule.lists.iter().enumerate() {
        for pattern in &list.patterns {
            if !is_live(at, pattern) {
                dead.push(pattern);
            } else if !pattern.is_negated {
                live[at].push(pattern);
            }
        }
    }
    let live_lists = live.iter().filter(|patterns| !patterns.is_empty()).count();
    let can_fire = match rule.constraint {
        Constraint::Deny | Constraint::Layers => live_lists > 1,
        Constraint::Only => !live[0].is_empty(),
        Constraint::Independent | Constraint::Acyclic => {
            live[0].len() > 1 || live[0].iter().any(|pattern| pattern.has_several_matches())
        }
    };
    let is_in_spec = rule.origin.file != config::FILE_NAME;
    let finding = |pattern: &Pattern| {
        // In a spec, a single word may be an outside system, which was never more than advice.
        let is_word = is_in_spec && !pattern.text.contains('/');
        let severity = if can_fire || is_word { Severity::Medium } else { Severity::High };
        let outcome = if can_fire { "" } else { ", so the rule forbids nothing" };
        let what = format!("names `{}`, which matches no file{outcome}.", pattern.text);
        let finding = Finding::on_line(RULE, severity, &rule.origin.file, pattern.line, &what);
        let finding = Finding {
            from: project.spec_at(&rule.origin.file).map(|it| (&**it).into()),
            ..finding
        };
        finding.about(None, &pattern.text).advising(&advice(project, pattern, is_word))
    };
    // A spec's rule names the spec's own folder, which may have no code yet.
    dead.retain(|it| {
        !is_in_spec || rule.lists[1].included().any(|target| std::ptr::eq(target, *it))
    });
    dead.into_iter().map(finding).collect()
}

/// A README that a rename left behind does not keep a layer alive.
pub fn is_live(project: &Project, rule: &policy::Rule, list: usize, pattern: &Pattern) -> bool {
    let (tree, names_importers) =
        (&project.tree, rule.names_importers(list) && !pattern.is_negated);
    // A layer or a party of tests is still something that others may not import.
    let needs_production = names_importers && rule.constraint.has_from() && !rule.covers_tests;
    let counts = |file: &File| {
        !names_importers
            || lang::is_source(file.path())
                && !(needs_production && lang::is_test_in(tree, file.path()))
    };
    pattern.is_package() || pattern.finds_file(tree, &counts)
}

fn advice(project: &Project, pattern: &Pattern, is_word: bool) -> String {
    let (tree, text) = (&project.tree, pattern.text.trim_end_matches('/'));
    let folder = tree.dir(path::parent(text));
    if let Some(file) = folder.and_then(|dir| dir.files_with_stem(path::name(text)).next()) {
        format!("Did you mean `{}`?", file.path())
    } else if pattern.finds_file(tree, &|file| lang::is_source(file.path())) {
        "It matches only test code, which a rule judges if it has `tests = true`.".into()
    } else if is_word {
        format!("No concept has that name either. For an outside package, write `pkg:{text}`.")
    } else {
        "Patterns are paths from the project's root, and an outside package needs `pkg:`. If the files moved, say where to. \
         Ignored and excluded files do not count, and importers must be source code.".into()
    }
}
