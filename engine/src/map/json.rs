//! The modules and all imports between them, for other programs.

use itertools::Itertools;
use serde::Serialize;

use super::survey::{Listed, Network, Survey, Tally, Tie};
use crate::graph;
use crate::lang::Place;
use crate::rules::Diagnostic;
use crate::{path, text};

pub const MARK: &str = "\"generator\": \"wyx-client map\"";

#[derive(Serialize)]
struct Document<'a> {
    generator: &'a str,
    modules: Vec<Module<'a>>,
    dependencies: Vec<Dependency<'a>>,
    cycles: Vec<Cycle<'a>>,
    findings: Vec<Diagnostic>,
    unjudged: usize,
}

#[derive(Serialize)]
struct Module<'a> {
    path: &'a str,
    name: &'a str,
    spec: Option<&'a str>,
    files: usize,
}

#[derive(Serialize)]
struct Dependency<'a> {
    from: &'a str,
    to: &'a str,
    #[serde(flatten)]
    tally: Tally,
    breaks_cycle: bool,
    imports: Vec<Listed<'a>>,
}

#[derive(Serialize)]
struct Cycle<'a> {
    modules: Vec<&'a str>,
    /// Without these, no ring is left.
    cut: Vec<Listed<'a>>,
    is_fewest: bool,
}

pub fn write(survey: &Survey<'_>, network: &Network) -> serde_json::Result<String> {
    let path = |module: usize| path::shown(survey.modules[module]);
    let listed = |import: &usize| survey.imports[*import].listed();
    let files = survey.files.iter().counts_by(|file| survey.module_at(Place::File(file)));
    let modules = survey.modules.iter().enumerate().map(|(index, folder)| Module {
        path: path(index),
        name: survey.partition.name(folder),
        spec: survey.partition.spec(folder).map(|spec| &*spec.path),
        files: files.get(folder).copied().unwrap_or(0),
    });
    let dependency = |tie: &Tie| Dependency {
        from: path(tie.from),
        to: path(tie.to),
        tally: tie.tally,
        breaks_cycle: !tie.cut.is_empty(),
        imports: tie.imports.iter().map(listed).collect(),
    };
    let cycle = |cycle: &graph::Cycle| Cycle {
        modules: cycle.members.iter().copied().map(path).collect(),
        cut: network.cuts(cycle).flat_map(|tie| &tie.cut).map(listed).collect(),
        is_fewest: cycle.is_fewest,
    };
    let document = Document {
        generator: "wyx-client map",
        modules: modules.collect(),
        dependencies: network.ties.iter().map(dependency).collect(),
        cycles: network.cycles.iter().map(cycle).collect(),
        findings: survey.findings.iter().map(|it| it.diagnostic(survey.project)).collect(),
        unjudged: survey.unjudged,
    };
    Ok(format!("{}\n", text::inert_json(&serde_json::to_string_pretty(&document)?)))
}
