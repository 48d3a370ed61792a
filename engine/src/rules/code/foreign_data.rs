use super::Evidence;
use crate::rules::coupling::{self, Subject};
use crate::rules::owns::Mark;
use crate::rules::{Finding, Rule, Severity};
use crate::surface;

pub const RULE: Rule =
    Rule { name: "foreign-data", summary: "A use of data that another concept owns." };

pub fn judge(evidence: &Evidence<'_>) -> Vec<Finding> {
    let Evidence { project, path, marks, .. } = *evidence;
    let finding = |mark: &Mark| {
        let (from, to) = (project.owner(path)?, project.catalog().at(&mark.owner)?);
        let (severity, excuse) =
            match coupling::covers(project, from, to, Subject::Data(&mark.string)) {
                true => (Severity::Low, " (a known coupling)"),
                false => (Severity::Critical, ""),
            };
        let what = format!("uses `{}`, which is data of {}{excuse}.", mark.string, to.name);
        let finding = Finding::new(RULE, severity, path, mark.line, &what)
            .about(Some(to), &mark.string)
            .advising(&surface::offer(project, to, path))
            .advising(&format!(
                "What `## owns` lists in {} is reached only through that concept.",
                to.path
            ));
        Some(Finding { from: Some(from.name.clone()), evidence: mark.evidence, ..finding })
    };
    marks.iter().filter_map(finding).collect()
}
