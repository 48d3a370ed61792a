//! The findings of a command that did not reach the agent. A later hook tells them again.
//!
//! A client that stops waiting computes its own answer, and that cannot say what a command wrote.

use super::{Action, Responder, wording};
use crate::check::{self, Overlap};
use crate::rules::{self, Finding};

/// Of one answer's findings. More than are listed.
const MAX_KEPT: usize = 200;

/// What one answer said of a command's writes.
pub(super) struct Sent {
    /// The call whose hook got the answer.
    pub call: String,
    agent: String,
    findings: Vec<Finding>,
    pub is_lost: bool,
}

impl Responder<'_, '_> {
    /// Keeps the findings that this answer gives `agent`, in case it does not arrive.
    pub(super) fn note_sent(&mut self, agent: &str, mut findings: Vec<Finding>) {
        let is_lost = !self.is_heard();
        if let Some(session) = self.session.as_mut().filter(|_| !findings.is_empty()) {
            findings.truncate(MAX_KEPT);
            let (call, agent) = (self.event.call.clone(), agent.into());
            session.note_sent(Sent { call, agent, findings, is_lost });
        }
    }

    /// Tells those that still stand.
    pub(super) fn tell_unheard(&mut self) {
        let (project, agent) = (self.project, &self.event.agent);
        let is_wanted = self.is_heard() && project.config.enabled;
        let Some(session) = self.session.as_mut().filter(|_| is_wanted) else { return };
        let lost = session.sent.extract_if(.., |sent| sent.is_lost && sent.agent == *agent);
        let lost = Vec::from_iter(lost.flat_map(|sent| sent.findings));
        if lost.is_empty() {
            return;
        }
        let current = check::findings_near(project, &lost, self.shared.map(|it| &*it.index));
        let mut open = Overlap::of(&lost, &current).shared;
        rules::sort(&mut open);
        if !open.is_empty() {
            self.answer.tell(&wording::appeared_during_earlier_call(project, &open));
        }
        self.note_sent(agent, open);
    }

    /// Whether the host is sure to pass this answer's context to the model.
    fn is_heard(&self) -> bool {
        match self.event.action {
            Action::AfterEdit(_) | Action::AfterCommand(_) | Action::Read(_) => true,
            Action::BeforeEdit(_) | Action::BeforeCommand(_) => self.event.host.hears_before_tools,
            _ => false,
        }
    }
}
