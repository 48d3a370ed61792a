//! The graph as the specs alone describe it.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;

use super::graph::{Basis, Flow, Graph, Id, Shape};
use crate::path;
use crate::project::Project;
use crate::spec::{Catalog, Kind, Reference, Spec};

pub fn declared<'p>(project: &'p Project, folder: &'p str) -> Graph<'p> {
    let catalog = project.catalog();
    let specs = catalog.specs().iter().map(|spec| &**spec);
    let specs: Vec<&Spec> = specs.filter(|spec| path::is_inside(&spec.path, folder)).collect();
    let mut graph = Graph::of(folder, specs.clone());
    specs.iter().filter(|spec| spec.kind == Kind::Concept).for_each(|spec| _ = graph.concept(spec));
    for spec in specs {
        match spec.kind {
            Kind::Concept => add_dependencies(&mut graph, catalog, spec),
            Kind::Pipeline => add_pipeline(&mut graph, catalog, spec),
            Kind::Syncs => add_syncs(&mut graph, catalog, spec),
        }
    }
    graph
}

fn add_dependencies<'p>(graph: &mut Graph<'p>, catalog: &'p Catalog, spec: &'p Spec) {
    let consumer = graph.concept(spec);
    let dependencies = spec.dependencies.iter().flatten().map(|entry| (entry, Basis::Declared));
    let couplings = spec.couplings.iter().map(|entry| (entry, Basis::KnownCoupling));
    for (entry, basis) in dependencies.chain(couplings) {
        let named = catalog.named_by(entry, &spec.path);
        let is_declared = basis == Basis::Declared;
        let label = if is_declared { unbracketed(entry.remark()) } else { "known coupling" };
        let is_in_force = |concept: &&Arc<Spec>| {
            concept.path != spec.path && (!is_declared || catalog.declares(&spec.path, concept))
        };
        for concept in named.concepts.into_iter().filter(is_in_force) {
            let provider = graph.concept(concept);
            graph.connect(provider, consumer, basis, label);
        }
        for name in named.outside_systems.into_iter().filter(|_| is_declared) {
            let provider = graph.node(Shape::Outside, name, None);
            graph.connect(provider, consumer, basis, label);
        }
    }
}

fn unbracketed(remark: &str) -> &str {
    let inner = remark.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    inner.unwrap_or(remark).trim_end_matches('.')
}

fn add_pipeline<'p>(graph: &mut Graph<'p>, catalog: &'p Catalog, spec: &'p Spec) {
    let through = graph.node(Shape::Pipeline, &spec.name, Some(spec));
    // For each concept, whether the pipeline reads from it and whether it writes to it.
    let mut roles: BTreeMap<Id, (bool, bool)> = BTreeMap::new();
    for statement in &spec.data_boundary {
        let lower = statement.text.to_lowercase();
        let says = |stems: &[&str]| {
            lower
                .split(|c: char| !c.is_alphabetic())
                .any(|word| stems.iter().any(|stem| word.starts_with(stem)))
        };
        let writes = says(&["writ", "output"]);
        let used = catalog.used_in(statement, &spec.path).into_iter();
        for concept in used.filter(|concept| catalog.declares(&spec.path, concept)) {
            let role = roles.entry(graph.concept(concept)).or_default();
            *role = (
                role.0 || !writes || says(&["read", "input"]),
                role.1 || writes && !says(&["read", "input"]),
            );
        }
    }
    let mut calls: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for call in &spec.calls {
        if let Some(concept) = catalog.concept(&call.concept, &spec.path) {
            calls.entry(&concept.path).or_default().push(&call.action);
        }
    }
    let mut flow = Flow { through, sources: Vec::new(), targets: Vec::new() };
    for (id, (reads, writes)) in roles {
        // With both roles there is no telling which call serves which.
        let actions = graph.nodes[id]
            .spec
            .and_then(|concept| calls.get(&*concept.path))
            .filter(|_| reads != writes);
        let actions = actions.map_or(&[""][..], Vec::as_slice);
        for (side, _) in [(&mut flow.sources, reads), (&mut flow.targets, writes)]
            .into_iter()
            .filter(|side| side.1)
        {
            side.extend(actions.iter().map(|action| (id, action.to_string())));
        }
    }
    add_flow(graph, flow);
}

fn add_syncs<'p>(graph: &mut Graph<'p>, catalog: &'p Catalog, spec: &'p Spec) {
    let mut flows: BTreeMap<Id, Flow> = BTreeMap::new();
    let empty = |through| Flow { through, sources: Vec::new(), targets: Vec::new() };
    for sync in &spec.syncs {
        let through = graph.node(Shape::Sync, &sync.name, Some(spec));
        let flow = flows.entry(through).or_insert(empty(through));
        let mut ends = |steps: &[Reference]| -> Vec<(Id, String)> {
            let mut end = |step: &Reference| {
                let concept = *catalog.spelled_as(&step.concept, &spec.path).first()?;
                Some((graph.concept(concept), step.action.clone()))
            };
            steps.iter().filter_map(&mut end).collect()
        };
        flow.sources.extend(ends(&sync.trigger));
        flow.targets.extend(ends(&sync.flow));
    }
    for route in &spec.routes {
        let through = graph.node(Shape::Sync, &route.sync, Some(spec));
        let flow = flows.entry(through).or_insert(empty(through));
        let mut add = |side: &mut Vec<(Id, String)>, name: &'p str, label: Option<&String>| {
            let id = match catalog.spelled_as(name, &spec.path).first() {
                Some(concept) => graph.concept(concept),
                None => graph.node(Shape::Outside, name, None),
            };
            if !side.iter().any(|(known, _)| *known == id) {
                side.push((id, label.cloned().unwrap_or_default()));
            }
        };
        route.source.iter().for_each(|name| add(&mut flow.sources, name, route.label.as_ref()));
        route.targets.iter().for_each(|target| add(&mut flow.targets, &target.text, None));
    }
    flows.into_values().for_each(|flow| add_flow(graph, flow));
}

fn add_flow(graph: &mut Graph<'_>, mut flow: Flow) {
    for side in [&mut flow.sources, &mut flow.targets] {
        *side = side.drain(..).unique().collect();
    }
    for (source, label) in &flow.sources {
        graph.connect(*source, flow.through, Basis::Declared, label);
    }
    for (target, label) in &flow.targets {
        graph.connect(flow.through, *target, Basis::Declared, label);
    }
    graph.flows.push(flow);
}
