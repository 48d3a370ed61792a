use crate::project::Project;
use crate::rules::{Finding, Rule, Severity};
use crate::spec::{Brackets, Part, Reference, Spec};
use crate::text;

pub const RULE: Rule = Rule {
    name: "unknown-action",
    summary: "A spec names an action that its concept does not declare.",
};

pub fn judge(project: &Project, spec: &Spec) -> Vec<Finding> {
    let catalog = project.catalog();
    let mut findings = Vec::new();
    for reference in spec.references() {
        let Some(concept) = catalog.concept(&reference.concept, &spec.path) else { continue };
        if concept.actions.is_empty()
            || concept.has_action(&reference.action)
            || !means_action(reference, concept)
        {
            continue;
        }
        let what = format!(
            "names {}.{}, which is not an action of {}.",
            reference.concept, reference.action, concept.name
        );
        let declared = text::list(concept.actions.iter().map(|action| &action.text), 12);
        let finding = Finding::in_spec(RULE, Severity::High, spec, reference.line, &what)
            .about(Some(concept), &reference.action)
            .advising(&format!("`## actions` in {} declares {declared}.", concept.path));
        findings.push(finding);
    }
    findings
}

/// In prose, `order.total` is a field and `orders.filter(paid)` is a list.
pub fn means_action(reference: &Reference, concept: &Spec) -> bool {
    let is_proper_name =
        reference.concept.starts_with(char::is_uppercase) || reference.concept == concept.name;
    let is_state = || {
        let mut words =
            concept.lines(Part::State).flat_map(|line| line.split(|c| !text::is_word(c)));
        words.any(|word| text::same_name(word, &reference.action))
    };
    match reference.brackets {
        Brackets::Empty => true,
        Brackets::Filled => is_proper_name,
        Brackets::None => {
            reference.opens_line && is_proper_name
                || (reference.opens_line || is_proper_name) && !is_state()
        }
    }
}
