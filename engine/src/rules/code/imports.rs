//! `reach-in` and `undeclared-dependency`: at most one finding for each import.

use super::Evidence;
use crate::lang::{self, Import, Place, Symbol, SymbolKind};
use crate::project::Project;
use crate::rules::{self, Crossing, Finding, Rule, Severity};
use crate::surface::{self, Surface, symbols};
use crate::text;

pub const REACH_IN: Rule =
    Rule { name: "reach-in", summary: "An import of a file that is internal to another concept." };

pub const UNDECLARED_DEPENDENCY: Rule = Rule {
    name: "undeclared-dependency",
    summary: "An import of a concept that the importing concept does not declare.",
};

const MAX_LISTED_NAMES: usize = 4;

pub fn judge(evidence: &Evidence<'_>) -> Vec<Finding> {
    evidence.crossings.iter().filter_map(|crossing| finding(evidence.project, crossing)).collect()
}

fn finding(project: &Project, crossing: &Crossing<'_>) -> Option<Finding> {
    let Crossing { file, import, from, to, place, .. } = *crossing;
    if to.problem.is_some() || from.is_some_and(|from| to.surrounds(from)) {
        return None;
    }
    let undeclaring = from.filter(|_| rules::permission(project, file, to).is_none());
    let (rule, severity, fault, section) = if is_outside_stated_surface(project, crossing) {
        let section =
            format!("Others may import only what `## public files` lists in {}.", to.path);
        (REACH_IN, Severity::Critical, format!("which is internal to {}", to.name), Some(section))
    } else if let Some(from) = undeclaring {
        let fault = format!(
            "which belongs to {}, and {} does not declare that concept",
            to.name, from.name
        );
        (UNDECLARED_DEPENDENCY, Severity::High, fault, None)
    } else if takes_behaviour_past_inferred_surface(project, crossing) {
        let section = format!(
            "That surface was inferred from where the `## actions` of {} are defined; `## public files` there would state it.",
            to.path
        );
        (
            REACH_IN,
            Severity::Medium,
            format!("which is outside the inferred surface of {}", to.name),
            Some(section),
        )
    } else {
        return None;
    };

    let is_known = crossing.is_known_coupling(project);
    let (severity, excuse) = match (import.is_type_only, is_known) {
        (true, _) => (Severity::Low, " (types only)"),
        (_, true) => (Severity::Low, " (a known coupling)"),
        _ => (severity, ""),
    };
    let mut names: Vec<&str> =
        crossing.names.iter().copied().filter(|name| Import::is_specific(name)).collect();
    names.dedup();
    let taken = text::list(&names, MAX_LISTED_NAMES);
    let what = format!(
        "imports {taken}{}{}, {fault}{excuse}.",
        if taken.is_empty() { "" } else { " from " },
        place.path()
    );

    let mut finding =
        Finding::new(rule, severity, file, import.span.line, &what).about(Some(to), place.path());
    finding.from = from.map(|from| from.name.clone());
    finding.evidence = import.digest();
    let declare = undeclaring.map(|from| {
        format!(
            "`## dependencies` in {} does not name {}: do without it, or ask the user whether to declare it.",
            from.path, to.name
        )
    });
    let offer = Some(surface::offer(project, to, file));
    Some(
        [offer, section, declare]
            .iter()
            .flatten()
            .fold(finding, |finding, advice| finding.advising(advice)),
    )
}

fn is_outside_stated_surface(project: &Project, crossing: &Crossing<'_>) -> bool {
    let to = crossing.to;
    if to.public_files.is_none() || crossing.is_indirect {
        return false;
    }
    match crossing.place {
        Place::File(file) => !to.lists_as_public(file.path()),
        // A package may be public in part: then the names that are used decide.
        package => {
            let files = symbols::files_of(package);
            let public = files.iter().filter(|file| to.lists_as_public(file.path())).count();
            let is_defined_in = |name: &str, is_public: bool| {
                let mut files =
                    files.iter().filter(|file| to.lists_as_public(file.path()) == is_public);
                files.any(|file| {
                    symbols::definition(&project.tree, Place::File(file), name).is_some()
                })
            };
            let is_internal =
                |name: &&str| !is_defined_in(name, true) && is_defined_in(name, false);
            public < files.len() && (public == 0 || crossing.names.iter().any(is_internal))
        }
    }
}

fn takes_behaviour_past_inferred_surface(project: &Project, crossing: &Crossing<'_>) -> bool {
    let (to, Place::File(file)) = (crossing.to, crossing.place) else { return false };
    if to.public_files.is_some()
        || to.actions.is_empty()
        || crossing.is_indirect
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
        name => symbols::definition(&project.tree, crossing.place, name)
            .is_some_and(|(_, symbol)| behaves(symbol) && member_of(name).is_none_or(behaves)),
    };
    !Surface::of(project, to).holds(project, to, file) && crossing.names.iter().any(takes_behaviour)
}
