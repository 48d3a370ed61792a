use super::FileContext;
use crate::rules::coupling::{self, Subject};
use crate::rules::owns::DataUse;
use crate::rules::{Cause, Finding, Rule, Severity};

pub const RULE: Rule =
    Rule { name: "foreign-data", summary: "A use of data that another concept owns." };

pub fn judge(context: &FileContext<'_>) -> Vec<Finding> {
    let FileContext { project, path, data_uses, .. } = *context;
    let finding = |used: &DataUse| {
        let (from, to) = (project.owner(path), project.catalog().at(&used.owner)?);
        let subject = Subject::Data(&used.string);
        let excuse = from.and_then(|from| coupling::excuse(project, from, to, subject));
        let finding = Finding::new(RULE, Severity::Critical, path, used.span, Cause::ForeignData)
            .about(Some(to), &used.string)
            .excused_by(excuse.or(used.excuse));
        Some(Finding {
            from: from.map(|from| (&**from).into()),
            fingerprint: used.fingerprint,
            ..finding
        })
    };
    data_uses.iter().filter_map(finding).collect()
}
