use std::collections::HashSet;

use super::Survey;
use crate::rules::{Finding, Rule, Severity};
use crate::spec::{Catalog, Kind, Spec};
use crate::{path, text};

pub const RULE: Rule =
    Rule { name: "unknown-concept", summary: "A spec names a concept that has no spec." };

/// What starts a sync or stands in its steps without being a concept.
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
            for name in catalog.named_by(entry, &spec.path).outside_systems {
                // A folder that has no spec yet is no slip of the fingers.
                let is_folder = || {
                    let mut folders = survey.project.tree.top().walk(|_| true);
                    entry.links_to_folders()
                        || folders.any(|dir| text::same_name(path::name(dir.path()), name))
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
