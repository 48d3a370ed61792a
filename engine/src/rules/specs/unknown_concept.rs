use std::cell::LazyCell;
use std::collections::HashSet;

use crate::project::Project;
use crate::rules::{Finding, Rule, Severity};
use crate::spec::{Catalog, Dependency, Kind, Spec, linked_folder};
use crate::tree::{Dir, Tree};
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

pub fn judge(project: &Project, spec: &Spec) -> Vec<Finding> {
    match spec.kind {
        Kind::Concept => in_dependencies(project, spec),
        Kind::Syncs => in_syncs(project, spec),
        Kind::Pipeline => Vec::new(),
    }
}

fn in_dependencies(project: &Project, spec: &Spec) -> Vec<Finding> {
    let mut findings = Vec::new();
    for entry in spec.dependencies.iter().flatten() {
        findings.extend(dead_links(&project.tree, spec, entry));
        for (name, meant) in unknown_names(project, spec, entry) {
            findings.extend(meant.map(|meant| finding(spec, entry.line, name, Some(meant))));
        }
    }
    findings
}

/// The names in an entry that are no concept's, each with the concept that it is a typo of.
fn unknown_names<'a>(
    project: &'a Project,
    spec: &'a Spec,
    entry: &'a Dependency,
) -> impl Iterator<Item = (&'a str, Option<&'a Spec>)> {
    let has_links = entry.names.iter().any(|name| name.link.is_some());
    let names = project.catalog().named_by(entry, &spec.path).outside_systems;
    names.into_iter().map(move |name| {
        // The name of a folder that has no spec yet is not a typo.
        let is_folder = || {
            let mut folders = project.tree.top().walk(|_| true);
            folders.any(|dir| text::same_name(path::name(dir.path()), name))
        };
        let meant = if has_links { None } else { near_miss(project.catalog(), spec, name) };
        (name, meant.filter(|_| !is_folder()))
    })
}

fn in_syncs(project: &Project, spec: &Spec) -> Vec<Finding> {
    let (catalog, known) = (project.catalog(), LazyCell::new(|| outside_systems(project)));
    let (mut findings, mut reported) = (Vec::new(), HashSet::new());
    for (name, line) in participants(spec) {
        let key = text::fold(name.split(['(', ':']).next().unwrap_or(name));
        if !NOT_CONCEPTS.contains(&&*key)
            && catalog.spelled_as(name, &spec.path).is_empty()
            && !known.contains(&key)
            && reported.insert(key)
        {
            findings.push(finding(spec, line, name, near_miss(catalog, spec, name)));
        }
    }
    findings
}

/// The folded names of the pipelines, and of all that any concept depends on and has no spec.
fn outside_systems(project: &Project) -> HashSet<String> {
    let catalog = project.catalog();
    let mut known =
        HashSet::from_iter(catalog.of_kind(Kind::Pipeline).map(|it| text::fold(&it.name)));
    for spec in catalog.of_kind(Kind::Concept) {
        let names =
            spec.dependencies.iter().flatten().flat_map(|it| unknown_names(project, spec, it));
        for (name, _) in names.filter(|(_, meant)| meant.is_none()) {
            known.extend([name, name.split(' ').next().unwrap_or(name)].map(text::fold));
        }
    }
    known
}

/// The links of an entry that lead to no folder. An ignored folder may exist unseen.
fn dead_links(tree: &Tree, spec: &Spec, entry: &Dependency) -> Vec<Finding> {
    let mut findings = Vec::new();
    for name in &entry.names {
        let Some(link) = &name.link else { continue };
        let Some(folder) = linked_folder(link, &spec.path) else { continue };
        let is_from_root = || {
            !link.starts_with('.') && linked_folder(link, "").is_some_and(|it| is_there(tree, &it))
        };
        let is_seen = !folder.starts_with("..")
            && tree.admits(&path::join(&folder, Kind::Concept.file_name()));
        if is_seen && !is_there(tree, &folder) && !is_from_root() {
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
    let others = catalog.nearly_named(name).filter(|concept| concept.path != spec.path);
    others.min_by_key(|concept| &concept.path).map(|concept| &**concept)
}

fn finding(spec: &Spec, line: u32, name: &str, meant: Option<&Spec>) -> Finding {
    let advice = match meant {
        Some(meant) => format!("Did you mean {} ({})?", meant.name, meant.path),
        None => "Give it a CONCEPT.md or, if it is an outside system, list it in a concept's `## dependencies`.".into(),
    };
    let what = format!("names {name}, and no concept has that name.");
    Finding::in_spec(RULE, Severity::Medium, spec, line, &what).about(meant, name).advising(&advice)
}

/// A clone has no folder that is empty or holds only ignored files, so such a one does not count.
fn is_there(tree: &Tree, path: &str) -> bool {
    let has_content = |dir: &Dir| dir.files().next().is_some() || dir.is_foreign();
    tree.dir(path).map_or_else(|| tree.holds(path), |dir| dir.walk(|_| true).any(has_content))
}
