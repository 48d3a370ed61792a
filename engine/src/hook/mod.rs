//! What the agent and the user are told, and when.

mod approval;
mod baseline;
mod briefing;
mod brought;
mod commands;
mod edits;
mod event;
mod guard;
mod loosened;
mod memory;
mod mentions;
mod open;
mod review;
mod screen;
mod shell;
mod start;
mod wording;

use std::sync::Arc;

pub use approval::{APPROVAL, is_approval};
pub use baseline::{has_left_unread, read_ahead};
pub use briefing::Briefing;
pub use event::{
    Action, Answer, Capabilities, Change, Command, Decision, Edit, Event, Ruling, Start,
};
pub use memory::{Counts, Session};
pub use mentions::{files_in_script, some_file_in};
pub use screen::{has_specs, is_near_specs, names_spec_or_config};

use crate::project::Project;
use crate::rules::{self, Finding, Severity};
use crate::spec::Kind;
use crate::tree::{File, GITIGNORE};
use crate::{config, lang, path};

/// Boundaries that go out ahead of an edit, in one answer.
const MAX_MODULES_AHEAD: usize = 3;

/// Without a session, only the start and the edits get an answer.
pub fn respond(project: &Arc<Project>, event: &Event<'_>, session: Option<&mut Session>) -> Answer {
    let mut turn = Turn { project, event, session, answer: Answer::default() };
    match &event.action {
        // These may have just switched wyx off, which the user is still told.
        Action::AfterEdit(edits) => turn.after_edits(edits),
        Action::AfterCommand(command) => turn.after_command(command),
        _ if !project.config.enabled => {}
        Action::Start(start) => turn.start(*start),
        Action::BeforeEdit(edits) => turn.before_edits(edits),
        _ if turn.session.is_none() => {}
        Action::Prompt(prompt) => turn.prompt(prompt),
        Action::Forget => turn.conversation().into_iter().for_each(|it| it.forget_boundaries()),
        Action::Delegate(task) => {
            turn.session.iter_mut().for_each(|session| session.delegate(mentions::beginning(task)))
        }
        Action::SubagentStart => {
            let task =
                turn.session.as_mut().and_then(|session| session.take_task()).unwrap_or_default();
            turn.brief_ahead(&mentions::files_in_prose(project, &task));
        }
        Action::Read(file) => turn.brief_ahead(mentions::file_at(project, file).as_slice()),
        Action::BeforeCommand(command) => turn.before_command(command),
        Action::EndOfTurn => turn.summarise(),
    }
    turn.answer
}

/// One event on its way to an answer.
struct Turn<'a, 'e> {
    project: &'a Arc<Project>,
    event: &'a Event<'e>,
    session: Option<&'a mut Session>,
    answer: Answer,
}

impl Turn<'_, '_> {
    fn conversation(&mut self) -> Option<&mut memory::Conversation> {
        Some(self.session.as_mut()?.conversation(&self.event.agent))
    }

    fn start(&mut self, start: Start) {
        if let Some(conversation) = self.conversation().filter(|_| start != Start::Resumed) {
            conversation.forget_boundaries();
        }
        self.answer.tell(&start::report(self.project, start, &self.event.host.skill_prefix));
    }

    fn prompt(&mut self, prompt: &str) {
        // A subagent's prompt was written by an agent.
        if let Some(session) = self.session.as_mut().filter(|_| self.event.agent.is_empty()) {
            session.approvals.hear(prompt);
        }
        self.brief_ahead(&mentions::files_in_prose(self.project, prompt));
    }

    /// Gives the boundaries, unless the agent has them as they now stand. True if they went out.
    fn brief(&mut self, briefing: &Briefing<'_>, room: usize) -> bool {
        let digest = if self.session.is_some() { briefing.digest() } else { 0 };
        if self
            .conversation()
            .is_some_and(|conversation| conversation.has(briefing.module(), digest))
        {
            return false;
        }
        let text = briefing.text();
        if !self.answer.context.is_empty() && self.answer.context.len() + text.len() > room {
            return false;
        }
        if let Some(conversation) = self.conversation() {
            conversation.note_told(briefing.module(), digest);
        }
        self.answer.counts.boundaries_sent += 1;
        self.answer.tell(&text);
        true
    }

    /// Gives the boundaries of the modules that the agent is looking at, before it edits there.
    fn brief_ahead(&mut self, files: &[String]) {
        let mut seen = std::collections::HashSet::new();
        let project = self.project;
        // Whoever reads a spec is there for the module, not to change the spec.
        let files: Vec<String> =
            files.iter().map(|file| mentions::as_module_file(project, file)).collect();
        let briefings = files.iter().filter_map(|file| Briefing::for_file(project, file));
        let fresh = briefings.filter(|briefing| seen.insert(briefing.module()));
        fresh
            .filter(|briefing| self.brief(briefing, self.event.host.max_context_bytes))
            .take(MAX_MODULES_AHEAD)
            .for_each(drop);
    }

    /// Tells the agent of new findings, and remembers them as its own.
    fn raise(&mut self, findings: &[Finding], word: fn(&[Finding]) -> String) {
        if findings.is_empty() {
            return;
        }
        self.answer.tell(&word(findings));
        self.answer.counts.findings_raised += findings.len() as u64;
        if let Some(session) = &mut self.session {
            session.raise(findings);
        }
    }
}

/// Hooks keep low findings to themselves.
fn reportable(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.retain(|finding| finding.severity >= Severity::Medium);
    findings
}

/// The reportable findings of a file as the snapshot has it. A missing file has none.
fn reportable_in(project: &Project, file: Option<&File>) -> Vec<Finding> {
    reportable(file.map(|file| rules::judge_file(project, file).findings).unwrap_or_default())
}

/// Whether the file is `wyx.toml`, or a spec that would be in force.
fn is_setting(project: &Project, path: &str) -> bool {
    path == config::FILE_NAME || Kind::of(path::name(path)).is_some() && project.tree.admits(path)
}

/// Whether a change to this file can change the findings in others.
fn is_policy(path: &str) -> bool {
    let name = path::name(path);
    Kind::of(name).is_some()
        || lang::is_manifest(name)
        || [GITIGNORE, config::FILE_NAME].contains(&name)
}
