//! What to do about a finding.

use super::{Cause, Excuse, Finding};
use crate::project::Project;
use crate::surface;

#[derive(Default)]
pub struct Advice {
    pub help: Vec<String>,
    /// What to import the finding's names from instead.
    pub replacement: Option<String>,
}

pub fn on(project: &Project, finding: &Finding) -> Advice {
    if let Cause::InSpec { help, .. } = &finding.cause {
        return Advice { help: help.clone(), replacement: None };
    }
    let to = finding.to.as_ref().and_then(|to| project.spec_at(&to.path));
    let Some(to) = to.filter(|_| finding.is_on_code()) else { return Advice::default() };
    let mut advice = Advice::default();
    if matches!(finding.cause, Cause::Internal { .. } | Cause::OutsideInferredSurface) {
        let target = finding.target.as_deref().unwrap_or_default();
        advice.replacement =
            surface::replacement(project, to, &finding.file, target, &finding.names);
    }
    advice.help.push(surface::offer(project, to, &finding.file));
    advice.help.extend(match finding.cause {
        Cause::Internal { .. } => {
            Some(format!("Others may import only what `## public files` lists in {}.", to.path))
        }
        Cause::OutsideInferredSurface => Some(format!(
            "That surface was inferred from where the `## actions` of {} are defined; `## public files` there would state it.",
            to.path
        )),
        Cause::ForeignData => Some(format!(
            "What `## owns` lists in {} is reached only through that concept.",
            to.path
        )),
        _ => None,
    });
    if let (Cause::Undeclared | Cause::Internal { is_undeclared: true }, Some(from)) =
        (&finding.cause, &finding.from)
    {
        advice.help.push(format!(
            "`## dependencies` in {} does not name {}: do without it, or ask the user whether to declare it.",
            from.path, to.name
        ));
    }
    if let (Some((Excuse::FurtherUse, _)), Some(from)) = (finding.excuse, &finding.from) {
        advice.help.push(format!(
            "`## known coupling` in {} excuses the uses that were there. Only `status: keep` accepts more.",
            from.path
        ));
    }
    advice
}
