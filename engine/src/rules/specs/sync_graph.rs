use std::collections::{HashMap, HashSet};

use crate::project::Project;
use crate::rules::{Finding, Rule, Severity};
use crate::spec::{Catalog, Kind, Route, Spec, Sync};
use crate::text;

pub const RULE: Rule =
    Rule { name: "sync-graph", summary: "The coordination graph and the sync blocks disagree." };

pub fn judge(project: &Project, spec: &Spec) -> Vec<Finding> {
    let catalog = project.catalog();
    let mut findings = Vec::new();
    // A graph in another notation gives no routes, and is not judged.
    if spec.kind != Kind::Syncs || spec.routes.is_empty() {
        return findings;
    }
    let mut report = |line, sync: &str, what: String| {
        findings
            .push(Finding::in_spec(RULE, Severity::Medium, spec, line, &what).about(None, sync));
    };
    let blocks: HashMap<String, &Sync> =
        spec.syncs.iter().map(|sync| (key(&sync.name), sync)).collect();
    let drawn: HashSet<String> = spec.routes.iter().map(|route| key(&route.sync)).collect();
    for sync in spec.syncs.iter().filter(|sync| !drawn.contains(&key(&sync.name))) {
        report(
            sync.line,
            &sync.name,
            format!("describes sync {}, which is not in the coordination graph.", sync.name),
        );
    }
    for route in &spec.routes {
        let fault = match blocks.get(&key(&route.sync)) {
            Some(sync) => disagreement(catalog, spec, route, sync),
            None => Some("which has no `## sync:` block".into()),
        };
        if let Some(fault) = fault {
            report(route.line, &route.sync, format!("draws sync {}, {fault}.", route.sync));
        }
    }
    findings
}

/// A sync's name without the remark after it.
fn key(name: &str) -> String {
    let name = name.split(['(', '[', '—', '–']).next().unwrap_or(name);
    text::fold(name.split(" - ").next().unwrap_or(name))
}

fn disagreement(catalog: &Catalog, spec: &Spec, route: &Route, sync: &Sync) -> Option<String> {
    let concept = |name: &str| catalog.concept(name, &spec.path);
    let triggers: Vec<_> =
        sync.trigger.iter().filter_map(|trigger| concept(&trigger.concept)).collect();
    // The arrows of a check that runs first may be drawn in either direction.
    if let Some(source) = route.source.as_deref().and_then(concept)
        && !sync.timing.starts_with("pre")
        && triggers
            .first()
            .is_some_and(|_| triggers.iter().all(|trigger| trigger.path != source.path))
    {
        return Some(format!(
            "from {}, but its block is triggered by {}",
            source.name, triggers[0].name
        ));
    }
    let mentioned = catalog.mentioned_in(&sync.text, &spec.path);
    let mut targets = route.targets.iter().filter_map(|target| concept(&target.text));
    let missing = targets.find(|target| {
        !sync.flow.is_empty() && mentioned.iter().all(|named| named.path != target.path)
    })?;
    Some(format!("to {}, which its block never names", missing.name))
}
