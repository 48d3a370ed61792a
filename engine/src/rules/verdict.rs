//! Judging one file.

use rustc_hash::FxHashSet;

use super::code::{self, FileContext};
use super::{Cause, Finding, Unjudged, ban, owns, permission, project as project_rules, specs};
use crate::graph::{self, Crossing, Edge, Link};
use crate::lang;
use crate::path;
use crate::project::{Project, config};
use crate::spec::{Kind, Spec};
use crate::tree::{File, Tree, unrecorded};

/// What the rules say of one version of one file.
#[derive(Default)]
pub struct Verdict<'a> {
    pub path: &'a str,
    pub findings: Vec<Finding>,
    pub unjudged: Vec<Unjudged>,
    pub crossings: Vec<Crossing<'a>>,
    /// The concepts whose package it imports, but only the part in another module, which they do not own.
    pub split_concepts: Vec<&'a Spec>,
    /// The test files that this one imports. The rules apply to those too.
    pub imported_tests: Vec<&'a File>,
    /// What the project rules that look at several files need of this one.
    pub links: Vec<Link<'a>>,
    /// It is test code, which only the rules with `tests` judge.
    pub is_test: bool,
}

/// Whether the rules apply to a file at `path`, whoever imports it.
pub fn is_judged(project: &Project, path: &str) -> bool {
    lang::is_code_in(&project.tree, path)
        || Kind::of(path::name(path)).is_some()
        || project.config.policy.covers_tests && lang::is_editable(path)
}

/// Whether they could, under other specs or with other importers.
pub fn may_be_judged(path: &str) -> bool {
    lang::is_editable(path) || Kind::of(path::name(path)).is_some()
}

/// Applies the rules that need only this file and what it names. [`specs::ProjectContext`] has those
/// that need all files.
pub fn judge_file<'a>(project: &'a Project, file: &'a File) -> Verdict<'a> {
    let (tree, path) = (&project.tree, file.path());
    if Kind::of(file.name()).is_some() {
        let findings = specs::judge(project, unrecorded(|| Spec::of(tree, file)));
        return Verdict { path, findings, ..Verdict::default() };
    }
    if lang::is_code_in(tree, path) {
        judge_code(project, file)
    } else if lang::is_test_in(tree, path) {
        judge_test(project, file)
    } else {
        Verdict { path, ..Verdict::default() }
    }
}

fn judge_test<'a>(project: &'a Project, file: &'a File) -> Verdict<'a> {
    let mut verdict = Verdict { path: file.path(), is_test: true, ..Verdict::default() };
    if project.config.policy.covers_tests {
        let edges = graph::edges(&project.tree, file);
        if project_rules::is_bound_as_test(project, file.path()) {
            verdict.unjudged = unjudged_in(&project.tree, file, &edges);
        }
        project_rules::judge_imports(project, file, &edges, &mut verdict);
    }
    verdict
}

/// Why the file, or some of its `edges`, cannot be followed.
pub fn unjudged_in(tree: &Tree, file: &File, edges: &[Edge<'_>]) -> Vec<Unjudged> {
    let problem = unrecorded(|| lang::imports(tree, file)).problem.as_ref();
    let mut unjudged = Vec::from_iter(problem.map(|problem| Unjudged::file(file.path(), problem)));
    for edge in edges {
        if let Some(reason) = edge.doubt(tree) {
            unjudged.push(Unjudged::import(file.path(), edge.import, reason));
        }
    }
    unjudged
}

/// The same for source that is known to run in production, even if its path is a test's.
pub fn judge_code<'a>(project: &'a Project, file: &'a File) -> Verdict<'a> {
    let (tree, path) = (&project.tree, file.path());
    if graph::is_declared_test(tree, path) {
        return judge_test(project, file);
    }
    // This comes first because it reads the text, and parses the imports while it has it.
    let data_uses = owns::uses_in(project, file);
    let edges = graph::shipped_edges(tree, file);
    let mut unjudged = unjudged_in(tree, file, &edges);
    let mut split_concepts = Vec::new();
    let may_be_split =
        lang::of(path).is_some_and(|it| it.splits_packages()) && project.owner(path).is_some();
    for edge in edges.iter().filter(|_| may_be_split) {
        let Some(concept) = graph::split_concept(project, edge) else { continue };
        split_concepts.push(concept);
        if permission(project, path, concept).is_none() && ban(project, path, concept).is_some() {
            let reason = format!(
                "its package is banned with {}, but lies in a module without a spec",
                concept.name
            );
            unjudged.push(Unjudged::import(path, edge.import, &reason));
        }
    }
    let mut crossings = graph::crossings(project, &edges);
    for crossing in crossings.extract_if(.., |crossing| crossing.is_uncertain()) {
        if permission(project, path, crossing.to).is_none() {
            let to = &crossing.to.name;
            let reason = format!("it takes everything from a file that passes on names of {to}");
            unjudged.push(Unjudged::import(path, crossing.import, &reason));
        }
    }
    for crossing in
        crossings.iter().filter(|crossing| code::takes_all_of_mixed_package(project, crossing))
    {
        let to = &crossing.to.name;
        let reason = format!("it takes every name of a package that is partly internal to {to}");
        unjudged.push(Unjudged::import(path, crossing.import, &reason));
    }
    let data_uses = data_uses.as_deref().map_or(&[][..], Vec::as_slice);
    let context = FileContext { project, path, crossings: &crossings, data_uses };
    let findings = code::RULES.iter().flat_map(|(_, judge)| judge(&context)).collect();
    let imported_tests = graph::tests_among(tree, &edges);
    let mut verdict = Verdict {
        path,
        findings,
        unjudged,
        crossings,
        split_concepts,
        imported_tests,
        ..Verdict::default()
    };
    let edges = if project.config.policy.covers_tests { graph::edges(tree, file) } else { edges };
    project_rules::judge_imports(project, file, &edges, &mut verdict);
    drop_undeclared_where_banned(&mut verdict.findings);
    code::spare_owned_packages(project, path, &mut verdict.findings);
    code::move_to_uses(tree, file, &edges, &mut verdict.findings);
    verdict
}

/// To declare the concept would be no cure where a spec bans its path.
fn drop_undeclared_where_banned(findings: &mut Vec<Finding>) {
    let place = |it: &Finding| (it.span.line, it.target.clone());
    let is_ban = |it: &&Finding| it.origin.as_ref().is_some_and(|it| it.file != config::FILE_NAME);
    let banned = FxHashSet::from_iter(findings.iter().filter(is_ban).map(place));
    findings.retain(|it| {
        banned.is_empty() || it.cause != Cause::Undeclared || !banned.contains(&place(it))
    });
}

/// The crossings of [`judge_code`], for a caller that needs no findings.
pub fn crossings_of<'a>(project: &'a Project, file: &'a File) -> Vec<Crossing<'a>> {
    let mut crossings = graph::crossings(project, &graph::shipped_edges(&project.tree, file));
    crossings.retain(|crossing| !crossing.is_uncertain());
    crossings
}
