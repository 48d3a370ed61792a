use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ProjectContext;
use crate::graph::{self, Crossing};
use crate::lang::{Import, Place, SymbolKind};
use crate::rules::{self, Finding, Rule, Severity};
use crate::spec::Part;
use crate::surface::Surface;

pub const RULE: Rule = Rule {
    name: "undeclared-action",
    summary: "Others use a function that is not a declared action.",
};

pub fn judge(context: &ProjectContext<'_>) -> Vec<Finding> {
    let project = context.project;
    let mut first_uses: FxHashMap<(&str, &str), &Crossing<'_>> = FxHashMap::default();
    for crossing in context.crossings().filter(|crossing| !crossing.to.actions.is_empty()) {
        let is_from_inside = crossing.from.is_some_and(|from| crossing.to.surrounds(from));
        if !crossing.import.is_type_only && !is_from_inside {
            for name in crossing.names.iter().filter(|name| Import::is_specific(name)) {
                first_uses.entry((crossing.place.path(), name)).or_insert(crossing);
            }
        }
    }
    let mut first_uses = Vec::from_iter(first_uses);
    first_uses.sort_unstable_by_key(|(used, _)| *used);
    let found = first_uses.par_iter().filter_map(|&((_, name), crossing)| {
        let to = crossing.to;
        // Outside Go's packages a capital marks a type or a constant, and saves parsing the file.
        if name.starts_with(char::is_uppercase) && matches!(crossing.place, Place::File(_)) {
            return None;
        }
        // Past the surface it is a reach-in, and declaring it would be the wrong cure.
        let is_public = |file| Surface::of(project, to).holds(project, to, file);
        if to.has_action(name) || !graph::files_of(crossing.place).into_iter().any(is_public) {
            return None;
        }
        graph::trace(&project.tree, crossing.place, name)
            .definition()
            .filter(|(_, symbol)| symbol.kind == SymbolKind::Function)?;
        let line = to.sections(Part::Actions).next()?.line;
        let what = format!(
            "does not declare {name} as an action, and {}:{} uses it.",
            crossing.file, crossing.import.span.line
        );
        Some(Finding::in_spec(RULE, Severity::Low, to, line, &what).about(Some(to), name))
    });
    let mut findings: Vec<Finding> = found.collect();
    rules::sort(&mut findings);
    findings.dedup_by(|a, b| a.file == b.file && a.target == b.target);
    findings
}
