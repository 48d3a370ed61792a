use std::collections::HashSet;

use rustc_hash::FxHashMap;

use super::ProjectContext;
use crate::lang;
use crate::rules::{Finding, Rule, Severity};
use crate::spec::{Kind, Ruling, Spec};

pub const RULE: Rule =
    Rule { name: "unused-dependency", summary: "A declared concept is never imported." };

pub fn judge(context: &ProjectContext<'_>) -> Vec<Finding> {
    let (project, catalog) = (context.project, context.project.catalog());
    // To import a nested concept is to use the declaration of the one around it.
    let split = context.verdicts.iter().flat_map(|verdict| {
        verdict.split_concepts.iter().filter_map(|to| Some((&**project.owner(verdict.path)?, *to)))
    });
    let uses = context.crossings().filter_map(|it| Some((it.from?, it.to))).chain(split);
    let by_address = uses.map(|(from, to)| ([from, to].map(std::ptr::from_ref), (from, to)));
    let pairs = FxHashMap::from_iter(by_address).into_values().filter_map(|(from, to)| {
        let Ruling::Declared(to) = catalog.ruling(&from.path, to)? else { return None };
        Some((std::ptr::from_ref(from), std::ptr::from_ref(to)))
    });
    let imported: HashSet<(*const Spec, *const Spec)> = pairs.collect();
    // What could not be judged, such as a computed import, may be the use.
    let unjudged = context.verdicts.iter().flat_map(|verdict| &verdict.unjudged);
    let in_doubt: HashSet<&str> =
        unjudged.filter_map(|it| Some(&*project.owner(&it.file)?.path)).collect();
    // Across languages a concept is used without an import.
    let could_import = |from: &Spec, to: &Spec| {
        let language = project.module_code(from.folder()).find_map(|file| lang::of(file.path()));
        let is_of_it = |path: &str| language.is_some_and(|language| language.reads(path));
        project.module_code(to.folder()).any(|file| is_of_it(file.path()))
            && lang::are_all_parsed(project.module_code(from.folder()))
    };
    let mut findings = Vec::new();
    let concepts = context.specs().iter().filter(|spec| spec.kind == Kind::Concept);
    for spec in concepts.filter(|spec| !in_doubt.contains(&*spec.path)) {
        for entry in spec.dependencies.iter().flatten() {
            for to in catalog.named_by(entry, &spec.path).concepts {
                if catalog.declares(&spec.path, to)
                    && !imported.contains(&(&**spec, &**to))
                    && could_import(spec, to)
                {
                    let what = format!("declares {}, which {} never imports.", to.name, spec.name);
                    findings.push(
                        Finding::in_spec(RULE, Severity::Low, spec, entry.line, &what)
                            .about(Some(to), &to.path),
                    );
                }
            }
        }
    }
    findings
}
