//! What the code adds to the graph: imports that no spec declares, and those that close a cycle.

use rayon::prelude::*;

use super::graph::{Basis, Graph};
use crate::deadline::Deadline;
use crate::graph::{self, Crossing};
use crate::lang;
use crate::path;
use crate::project::Project;
use crate::rules::{self, Permission, coupling, specs::cycle};
use crate::spec::Kind;
use crate::tree::File;

/// The files whose imports can be an arrow: those of the concepts in `folder`.
pub fn files<'p>(project: &'p Project, folder: &str) -> impl Iterator<Item = &'p File> {
    let concepts = project.catalog().of_kind(Kind::Concept);
    let concepts = concepts.filter(move |spec| path::is_inside(&spec.path, folder));
    let files = concepts.flat_map(|spec| project.module_code(spec.folder()));
    files.filter(|file| lang::of(file.path()).is_some())
}

/// Adds nothing, and gives `None`, if the deadline comes first.
pub fn add<'p>(
    project: &'p Project,
    graph: &mut Graph<'p>,
    files: &[&'p File],
    deadline: Deadline,
) -> Option<()> {
    let read = |file: &&'p File| {
        deadline.check()?;
        let arrow = |crossing: &Crossing<'p>| {
            let basis = match rules::permission(project, crossing.file, crossing.to) {
                None | Some(Permission::NoSection)
                    if coupling::excuse_of(project, crossing).is_none() =>
                {
                    Basis::Undeclared
                }
                _ => Basis::Allowed,
            };
            Some((crossing.to, crossing.from?, basis, cycle::can_close(project, crossing)))
        };
        Some(
            rules::crossings_of(project, file)
                .iter()
                .filter(|crossing| !crossing.is_nested())
                .filter_map(arrow)
                .collect(),
        )
    };
    let mut arrows: Vec<Vec<_>> = files.par_iter().map(read).collect::<Option<_>>()?;
    let is_drawn = |file: &&File| {
        project.owner(file.path()).is_some_and(|spec| path::is_inside(&spec.path, graph.folder))
    };
    let tests =
        Vec::from_iter(graph::imported_tests(project, deadline)?.into_iter().filter(is_drawn));
    arrows.extend(tests.par_iter().map(read).collect::<Option<Vec<_>>>()?);
    let mut arrows: Vec<_> = arrows.into_iter().flatten().collect();
    // Sorted, so that moving code within a concept changes nothing.
    arrows.sort_by_key(|(to, from, basis, _)| (&to.path, &from.path, std::cmp::Reverse(*basis)));
    for (to, from, basis, can_cycle) in arrows {
        // Only a map's own concepts can close a cycle in it.
        if basis == Basis::Undeclared || path::is_inside(&to.path, graph.folder) {
            let (provider, consumer) = (graph.concept(to), graph.concept(from));
            let edge = graph.connect(provider, consumer, basis, "");
            edge.closing_imports += usize::from(can_cycle);
            edge.is_undeclared |= basis == Basis::Undeclared;
        }
    }
    Some(())
}
