//! The opt-in guard: judging an edit before it is made.

use super::{Decision, Responder, Ruling, approval, wording};
use crate::check::loosened::{self, Loosening};
use crate::project::config::Guard;
use crate::rules::{Finding, Severity};
use crate::tree::Content;

/// On this try a person decides, so that a wrong spec cannot keep an agent in a loop.
const TRY_THAT_ASKS: u8 = 3;

impl Responder<'_, '_> {
    pub(super) fn has_guard(&self) -> bool {
        self.project.config.guard != Guard::Off
    }

    /// Judges the `texts` that an edit would leave, and returns what the user is asked to approve.
    pub(super) fn guard(&mut self, texts: &[(String, Option<String>)]) -> Vec<String> {
        let project = self.project;
        if !self.has_guard() {
            return Vec::new();
        }
        let overlay =
            texts.iter().map(|(path, text)| (path.clone(), text.as_deref().map(Content::from)));
        let after = project.overlaid(&overlay.collect());
        let mut findings = self.difference(project, &after).added;
        findings.retain(|finding| finding.severity >= Severity::High);
        // A stricter rule finds what was there already, and refusing it would keep the weaker one.
        if after.config.policy != project.config.policy {
            findings.retain(|it| {
                !it.breaks_project_rule() || texts.iter().any(|(path, _)| *path == it.file)
            });
        }
        let mut loosenings =
            Vec::from_iter(loosened::between(project, &after).iter().map(Loosening::to_string));
        if let Some(conversation) = self.conversation() {
            findings.retain(|finding| !conversation.is_approved(&finding.key()));
            loosenings.retain(|loosening| !conversation.is_approved(loosening));
        }
        if let Some(session) = &self.session {
            findings.retain(|finding| !session.approvals.has(&finding.key()));
            loosenings.retain(|loosening| !session.approvals.has(loosening));
        }
        if findings.is_empty() && loosenings.is_empty() {
            return Vec::new();
        }

        let mut keys: Vec<String> = findings.iter().map(Finding::key).collect();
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
        reasons.extend((!findings.is_empty()).then(|| wording::would_add(&after, &findings)));
        reasons.extend(
            (!loosenings.is_empty())
                .then(|| wording::loosened("this edit would allow more", &loosenings)),
        );
        if ruling == Ruling::Deny {
            reasons.push("The edit was not made, because `guard` in wyx.toml is \"deny\". Keep to the boundary, or ask the user.".into());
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
