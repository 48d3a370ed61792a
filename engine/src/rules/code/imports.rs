//! `reach-in` and `undeclared-dependency`: at most one finding for each import.

use itertools::Itertools;

use super::FileContext;
use crate::graph::{self, Crossing};
use crate::lang::{self, Import, Place, Symbol, SymbolKind};
use crate::project::Project;
use crate::rules::{self, Cause, ConceptRef, Excuse, Finding, Rule, Severity, coupling};
use crate::surface::Surface;

pub const REACH_IN: Rule =
    Rule { name: "reach-in", summary: "An import of a file that is internal to another concept." };

pub const UNDECLARED_DEPENDENCY: Rule = Rule {
    name: "undeclared-dependency",
    summary: "An import of a concept that the importing concept does not declare.",
};

pub fn judge(context: &FileContext<'_>) -> Vec<Finding> {
    context.crossings.iter().filter_map(|crossing| finding(context.project, crossing)).collect()
}

fn finding<'a>(project: &'a Project, crossing: &Crossing<'a>) -> Option<Finding> {
    let Crossing { file, import, span, from, to, place, .. } = *crossing;
    if to.problem.is_some() || from.is_some_and(|from| to.surrounds(from)) {
        return None;
    }
    let is_undeclared = from.is_some() && rules::permission(project, file, to).is_none();
    let internal_names = names_outside_stated_surface(project, crossing);
    let (rule, severity, cause) = if internal_names.is_some() {
        (REACH_IN, Severity::Critical, Cause::Internal { is_undeclared })
    } else if is_undeclared {
        (UNDECLARED_DEPENDENCY, Severity::High, Cause::Undeclared)
    } else if takes_behaviour_past_inferred_surface(project, crossing) {
        (REACH_IN, Severity::Medium, Cause::OutsideInferredSurface)
    } else {
        return None;
    };
    let excuse = if crossing.is_type_only(&project.tree) {
        Some(Excuse::TypesOnly)
    } else {
        coupling::excuse_of(project, crossing)
    };
    let names = internal_names.as_ref().unwrap_or(&crossing.names);
    let finding = Finding {
        from: from.map(ConceptRef::from),
        names: names.iter().unique().map(|name| name.to_string()).collect(),
        fingerprint: import.digest(),
        ..Finding::new(rule, severity, file, span, cause)
    };
    Some(finding.about(Some(to), place.path()).excused_by(excuse))
}

/// `None` if the import stays on the surface, or the concept states none.
fn names_outside_stated_surface<'a>(
    project: &'a Project,
    crossing: &Crossing<'a>,
) -> Option<Vec<&'a str>> {
    let to = crossing.to;
    // The file that passes a name on is judged for where it takes it from.
    if to.public_files.is_none() || crossing.through.is_some() {
        return None;
    }
    let (public, internal): (Vec<_>, Vec<_>) =
        graph::files_of(crossing.place).into_iter().partition(|it| to.lists_as_public(it.path()));
    if internal.is_empty() || public.is_empty() {
        return (!internal.is_empty()).then(|| crossing.names.clone());
    }
    // A package may be public in part, and then the names that are used decide.
    let is_defined_in = |files: &[_], name: &str| {
        let defines = |file| graph::trace(&project.tree, Place::File(file), name).definition();
        files.iter().any(|file| defines(*file).is_some())
    };
    let is_internal = |name: &&str| !is_defined_in(&public, name) && is_defined_in(&internal, name);
    Some(Vec::from_iter(crossing.names.iter().copied().filter(is_internal)))
        .filter(|it| !it.is_empty())
}

fn takes_behaviour_past_inferred_surface(project: &Project, crossing: &Crossing<'_>) -> bool {
    let (to, Place::File(file)) = (crossing.to, crossing.place) else { return false };
    if to.public_files.is_some()
        || to.actions.is_empty()
        || crossing.through.is_some()
        || crossing.import.is_type_only
    {
        return false;
    }
    let behaves = |symbol: &Symbol| {
        matches!(symbol.kind, SymbolKind::Function | SymbolKind::Method | SymbolKind::Class)
    };
    // A static import names a class and takes only one of its members.
    let member_of = |class: &str| {
        let mut symbols = lang::outline(&project.tree, file).symbols.iter();
        symbols.find(|symbol| {
            symbol.parent.as_deref() == Some(class) && crossing.names.contains(&&*symbol.name)
        })
    };
    let takes_behaviour = |name: &&str| match *name {
        Import::ANY_NAME => lang::outline(&project.tree, file)
            .symbols
            .iter()
            .any(|symbol| symbol.is_public && symbol.parent.is_none() && behaves(symbol)),
        name => graph::trace(&project.tree, crossing.place, name)
            .definition()
            .is_some_and(|(_, symbol)| behaves(symbol) && member_of(name).is_none_or(behaves)),
    };
    !Surface::of(project, to).holds(project, to, file) && crossing.names.iter().any(takes_behaviour)
}
