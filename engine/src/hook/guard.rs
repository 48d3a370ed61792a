//! The opt-in guard: judging an edit before it is made.

use super::{Decision, Edit, Ruling, Turn, approval, is_setting, loosened, wording};
use crate::config::{self, Guard};
use crate::lang::MAX_SOURCE_BYTES;
use crate::project::Project;
use crate::rules::{self, Finding, Severity};

use crate::{lang, path, text};

/// On this try a person decides, so that a wrong spec cannot keep an agent in a loop.
const TRY_THAT_ASKS: u8 = 3;

impl Turn<'_, '_> {
    /// Returns what the user is asked to approve.
    pub(super) fn guard(&mut self, edits: &[&Edit<'_>]) -> Vec<String> {
        let project = self.project;
        if project.config.guard == Guard::Off {
            return Vec::new();
        }
        let (mut findings, mut loosenings) = (Vec::new(), Vec::new());
        edits.iter().for_each(|edit| foresee(project, edit, &mut findings, &mut loosenings));
        if let Some(conversation) = self.conversation() {
            findings.retain(|finding| !conversation.is_approved(&finding.key_text()));
            loosenings.retain(|loosening| !conversation.is_approved(loosening));
        }
        if let Some(session) = &self.session {
            findings.retain(|finding| !session.approvals.has(&finding.key_text()));
            loosenings.retain(|loosening| !session.approvals.has(loosening));
        }
        if findings.is_empty() && loosenings.is_empty() {
            return Vec::new();
        }

        let mut keys: Vec<String> = findings.iter().map(Finding::key_text).collect();
        keys.sort();
        keys.dedup();
        // With no memory the tries cannot be counted, so each goes to a person.
        let denying = self.conversation().filter(|_| project.config.guard == Guard::Deny);
        let tries =
            denying.and_then(|conversation| keys.iter().map(|key| conversation.deny(key)).max());
        let ruling = if tries.is_some_and(|tries| tries < TRY_THAT_ASKS) {
            Ruling::Deny
        } else {
            Ruling::Ask
        };

        let mut reasons = Vec::new();
        reasons.extend((!findings.is_empty()).then(|| wording::would_add(&findings)));
        reasons.extend(
            (!loosenings.is_empty())
                .then(|| wording::loosened("this edit would allow more", &loosenings)),
        );
        if ruling == Ruling::Deny {
            reasons.push("The edit was not made, because `guard` in wyx.toml is \"deny\". Use what the concept offers, or ask the user.".into());
        }
        let (mut ruling, mut asked) = (ruling, Vec::new());
        if ruling == Ruling::Ask {
            asked.extend(keys.into_iter().chain(loosenings));
        }
        if ruling == Ruling::Ask && !self.event.host.can_ask {
            ruling = Ruling::Deny;
            reasons.push(approval::way_forward(self.session.is_some()));
            self.answer.notice = reasons.join("\n\n");
            let asked = std::mem::take(&mut asked);
            if let Some(session) = &mut self.session {
                session.approvals.wait_for(asked);
            }
        }
        self.answer.decision = Some(Decision { ruling, reason: reasons.join("\n\n") });
        self.answer.counts.edits_stopped += 1;
        asked
    }
}

fn foresee(
    project: &Project,
    edit: &Edit<'_>,
    findings: &mut Vec<Finding>,
    loosenings: &mut Vec<String>,
) {
    let old_path = edit.old_path();
    let is_setting = is_setting(project, old_path);
    if path::name(&edit.path) == config::FILE_NAME && !is_setting {
        return loosenings.extend(loosened::by_nested_project(project, path::parent(&edit.path)));
    }
    if !is_setting && !lang::is_code(&edit.path) {
        return;
    }
    let old = text::read(&project.root().join(old_path), MAX_SOURCE_BYTES).ok();
    let new = edit.change.apply(old.as_deref().unwrap_or_default());
    if is_setting && (new.is_some() || edit.change.deletes_file()) {
        let new = new.filter(|_| edit.moved_from.is_none());
        loosenings.extend(loosened::between_texts(
            project,
            old_path,
            old.as_deref(),
            new.as_deref(),
        ));
    } else if let Some(new) = new {
        let serious = |mut findings: Vec<Finding>| {
            findings.retain(|finding| finding.severity >= Severity::High);
            findings
        };
        let new = serious(rules::judge_text(project, &edit.path, text::without_bom(&new)));
        let old = project
            .tree
            .file(old_path)
            .filter(|_| !new.is_empty())
            .map(|file| rules::judge_file(project, file).findings);
        findings.extend(rules::added(new, serious(old.unwrap_or_default())));
    }
}
