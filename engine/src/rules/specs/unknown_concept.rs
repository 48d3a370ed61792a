use std::collections::HashSet;

use super::Survey;
use crate::rules::{Finding, Rule, Severity};
use crate::spec::{Catalog, Dependency, Kind, Spec, linked_folder};
use crate::tree::Tree;
use crate::{path, text};

pub const RULE: Rule =
    Rule { name: "unknown-concept", summary: "A spec names a concept that has no spec." };

/// These names may start a sync or stand in its steps, though they are not concepts.
const NOT_CONCEPTS: [&str; 16] = [
    "array",
    "clock",
    "cron",
    "date",
    "json",
    "manual",
    "math",
    "object",
    "promise",
    "request",
    "schedule",
    "scheduled",
    "scheduler",
    "system",
    "timer",
    "web",
];

pub fn judge(survey: &Survey<'_>) -> Vec<Finding> {
    let catalog = survey.project.catalog();
    let mut findings = Vec::new();
    let mut known: HashSet<String> = NOT_CONCEPTS.map(String::from).into();
    known.extend(catalog.of_kind(Kind::Pipeline).map(|spec| text::fold(&spec.name)));
    for spec in catalog.of_kind(Kind::Concept) {
        for entry in spec.dependencies.iter().flatten() {
            findings.extend(dead_links(&survey.project.tree, spec, entry));
            let has_links = entry.names.iter().any(|name| name.link.is_some());
            for name in catalog.named_by(entry, &spec.path).outside_systems {
                // The name of a folder that has no spec yet is not a typo.
                let is_folder = || {
                    let mut folders = survey.project.tree.top().walk(|_| true);
                    has_links || folders.any(|dir| text::same_name(path::name(dir.path()), name))
                };
                match near_miss(catalog, spec, name).filter(|_| !is_folder()) {
                    Some(meant) => findings.push(finding(spec, entry.line, name, Some(meant))),
                    None => {
                        known.extend([name, name.split(' ').next().unwrap_or(name)].map(text::fold))
                    }
                }
            }
        }
    }
    for spec in catalog.of_kind(Kind::Syncs) {
        let mut reported = HashSet::new();
        for (name, line) in participants(spec) {
            let key = text::fold(name.split(['(', ':']).next().unwrap_or(name));
            if !known.contains(&key)
                && catalog.spelled_as(name, &spec.path).is_empty()
                && reported.insert(key)
            {
                findings.push(finding(spec, line, name, near_miss(catalog, spec, name)));
            }
        }
    }
    findings
}

/// The links of an entry that lead to no folder. An ignored folder may exist unseen.
fn dead_links(tree: &Tree, spec: &Spec, entry: &Dependency) -> Vec<Finding> {
    let mut findings = Vec::new();
    for name in &entry.names {
        let Some(link) = &name.link else { continue };
        let Some(folder) = linked_folder(link, &spec.path) else { continue };
        let is_from_root =
            || !link.starts_with('.') && linked_folder(link, "").is_some_and(|it| tree.holds(&it));
        let is_seen = !folder.starts_with("..")
            && tree.admits(&path::join(&folder, Kind::Concept.file_name()));
        if is_seen && !tree.holds(&folder) && !is_from_root() {
            let what = format!("links {} to {folder}/, and there is no such folder.", name.text);
            let finding = Finding::in_spec(RULE, Severity::Medium, spec, entry.line, &what);
            findings.push(
                finding.about(None, &name.text).advising("Correct the link, or remove the entry."),
            );
        }
    }
    findings
}

fn participants(spec: &Spec) -> impl Iterator<Item = (&str, u32)> {
    let steps = spec.syncs.iter().flat_map(|sync| sync.steps());
    let steps =
        steps.filter(|step| step.opens_line && step.concept.starts_with(char::is_uppercase));
    let on_a_timer: HashSet<String> = spec
        .syncs
        .iter()
        .filter(|sync| sync.trigger.is_empty())
        .map(|sync| text::fold(&sync.name))
        .collect();
    let routes =
        spec.routes.iter().filter(move |route| !on_a_timer.contains(&text::fold(&route.sync)));
    let sources = routes.filter_map(|route| Some((route.source.as_deref()?, route.line)));
    let targets = spec
        .routes
        .iter()
        .flat_map(|route| &route.targets)
        .map(|target| (&*target.text, target.line));
    steps.map(|step| (&*step.concept, step.line)).chain(sources).chain(targets)
}

fn near_miss<'a>(catalog: &'a Catalog, spec: &Spec, name: &str) -> Option<&'a Spec> {
    let first = |name: &str| name.chars().next().map(|c| c.to_ascii_lowercase());
    let is_near = |known: &str| first(known) == first(name) && text::is_near_miss(name, known);
    let mut others = catalog.of_kind(Kind::Concept).filter(|concept| concept.path != spec.path);
    others
        .find(|concept| is_near(&concept.name) || is_near(path::name(concept.folder())))
        .map(|concept| &**concept)
}

fn finding(spec: &Spec, line: u32, name: &str, meant: Option<&Spec>) -> Finding {
    let advice = match meant {
        Some(meant) => format!("Did you mean {} ({})?", meant.name, meant.path),
        None => "Give it a CONCEPT.md or, if it is an outside system, list it in a concept's `## dependencies`.".into(),
    };
    let what = format!("names {name}, and no concept has that name.");
    Finding::in_spec(RULE, Severity::Medium, spec, line, &what).about(meant, name).advising(&advice)
}
