use rayon::prelude::*;

use super::Survey;
use crate::lang;
use crate::rules::{Finding, Rule, Severity};
use crate::spec::{Kind, Spec};
use crate::surface::Homes;

pub const RULE: Rule = Rule {
    name: "unmatched-action",
    summary: "A declared action is not found in the concept's code.",
};

pub fn judge(survey: &Survey<'_>) -> Vec<Finding> {
    let project = survey.project;
    let unmatched = |spec: &Spec| -> Vec<Finding> {
        let homes = Homes::of(project, spec);
        let mut missing = spec
            .actions
            .iter()
            .zip(&homes.0)
            .filter(|(_, home)| !home.is_defined && !home.is_named)
            .peekable();
        if missing.peek().is_none() || !lang::are_all_parsed(project.module_code(spec.folder())) {
            return Vec::new();
        }
        let findings = missing.map(|(action, _)| {
            let what = format!(
                "declares the action {}, and no function or method of {} has that name.",
                action.text, spec.name
            );
            Finding::in_spec(RULE, Severity::Low, spec, action.line, &what)
                .about(Some(spec), &action.text)
        });
        findings.collect()
    };
    let concepts = project.catalog().specs().par_iter().filter(|spec| spec.kind == Kind::Concept);
    concepts.flat_map_iter(|spec| unmatched(spec)).collect()
}
