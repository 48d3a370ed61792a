//! What the agent and the user are told, and when.

mod activity;
mod approval;
mod briefing;
mod commands;
mod edits;
mod event;
mod guard;
mod held;
mod late;
mod ledger;
mod memory;
mod mentions;
mod other_projects;
mod outcome;
pub mod project_rules;
mod reflog;
mod screen;
mod shell;
mod start;
mod unheard;
mod wording;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::SystemTime;

use itertools::Itertools;
use parking_lot::Mutex;

pub use approval::{APPROVAL, is_approval};
pub use briefing::Briefing;
pub use event::{
    Action, Answer, Capabilities, Change, Command, Decision, Edit, Event, Ruling, Start,
};
pub use memory::{Counts, Session};
pub use mentions::{files_in_script, paths_in_script, some_file_in};
pub use screen::{has_specs, is_near_specs, named_paths, names_spec_or_config};

use crate::check::Index;
use crate::project::{Project, SETTINGS};
use crate::spec::Kind;
use crate::tree::{GITIGNORE, digest_of};
use crate::{lang, path, text};
use activity::{Activity, Intent, Text};
use held::Held;
use memory::{Before, Call};

/// Boundaries that go out ahead of an edit, in one answer.
const MAX_MODULES_AHEAD: usize = 3;

/// What a daemon keeps of one project for all of its sessions.
#[derive(Default)]
pub struct Shared {
    pub index: Arc<Index>,
    /// Whether a snapshot can lack a write whose event is late.
    pub may_lag: AtomicBool,
    activity: Mutex<Activity>,
    ledger: Mutex<ledger::Ledger>,
    reflogs: reflog::Reflogs,
}

impl Shared {
    /// Does the slow work for a new project ahead of its hooks, for a background thread.
    pub fn prepare(&self, project: &Arc<Project>) {
        self.index.update(project);
        start::prepare(project);
    }
}

/// Without a session, only the start and the edits get an answer. A session needs `shared`.
pub fn respond(
    project: &Arc<Project>,
    event: &Event<'_>,
    shared: Option<&Shared>,
    session: Option<&mut Session>,
) -> Answer {
    let mut responder = Responder { project, event, shared, session, answer: Answer::default() };
    responder.judge_late_writes();
    match &event.action {
        // These may have just switched wyx off, which the user is still told.
        Action::AfterEdit(edits) => responder.after_edits(edits),
        Action::AfterCommand(command) => responder.after_command(command),
        _ if !project.config.enabled => {}
        Action::Start(start) => responder.start(*start),
        Action::BeforeEdit(edits) => responder.before_edits(edits),
        _ if responder.session.is_none() => {}
        Action::Prompt(prompt) => responder.prompt(prompt),
        Action::Forget => {
            responder.conversation().into_iter().for_each(|it| it.forget_boundaries())
        }
        Action::Delegate(task) => responder
            .session
            .iter_mut()
            .for_each(|session| session.delegate(mentions::beginning(task))),
        Action::SubagentStart => {
            let task = responder
                .session
                .as_mut()
                .and_then(|session| session.take_task())
                .unwrap_or_default();
            responder.brief_ahead(&mentions::files_in_prose(project, &task));
        }
        Action::Read(file) => responder.brief_ahead(mentions::file_at(project, file).as_slice()),
        Action::BeforeCommand(command) => responder.before_command(command),
        Action::EndOfTurn => responder.summarise(),
    }
    responder.tell_unheard();
    responder.answer
}

/// One event on its way to an answer.
struct Responder<'a, 'e> {
    project: &'a Arc<Project>,
    event: &'a Event<'e>,
    shared: Option<&'a Shared>,
    session: Option<&'a mut Session>,
    answer: Answer,
}

impl Responder<'_, '_> {
    fn conversation(&mut self) -> Option<&mut memory::Conversation> {
        Some(self.session.as_mut()?.conversation(&self.event.agent))
    }

    fn session_key(&self) -> Option<u64> {
        self.session.as_ref().and(self.event.session.as_deref()).map(text::digest)
    }

    fn begin_call(&mut self, intent: Intent, writes: HashMap<String, Text>, before: Before) {
        let Some((shared, session)) = self.shared.zip(self.session.as_mut()) else { return };
        let Event { call, agent, .. } = self.event;
        let conversation = digest_of((&self.event.session, agent));
        let mut activity = shared.activity.lock();
        if let Some(repeated) = session.end_call(call) {
            activity.abandon(repeated.tick);
        }
        let project = Held::new(self.project);
        let tick = activity.begin(conversation, intent, &project, writes);
        drop(activity);
        let (id, agent) = (call.clone(), agent.clone());
        session.begin_call(Call { id, agent, tick, began: SystemTime::now(), project, before });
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

    /// Gives, as one text, up to `most` modules' boundaries that the agent lacks as they now stand.
    /// Returns those modules.
    fn brief<'f>(
        &mut self,
        files: impl Iterator<Item = &'f str> + Clone,
        most: usize,
        budget: usize,
    ) -> Vec<String> {
        let project = self.project;
        let briefings = files.clone().filter_map(|file| Briefing::for_file(project, file));
        let briefings = briefings.unique_by(Briefing::module).collect_vec();
        let mut chosen = Vec::new();
        for briefing in &briefings {
            if chosen.len() == most {
                break;
            }
            let digest = if self.session.is_some() { briefing.digest() } else { 0 };
            if self.conversation().is_some_and(|it| it.has(briefing.module(), digest)) {
                continue;
            }
            let is_first = chosen.is_empty() && self.answer.context.is_empty();
            chosen.push((briefing, briefing.body()));
            let length = || self.answer.context.len() + Briefing::joined(&chosen).len();
            if !is_first && budget != usize::MAX && length() > budget {
                chosen.pop();
            } else if let Some(conversation) = self.conversation() {
                conversation.note_told(briefing.module(), digest);
            }
        }
        if !chosen.is_empty() {
            self.answer.counts.boundaries_sent += chosen.len() as u64;
            self.answer.tell(&Briefing::joined(&chosen));
        }
        self.brief_on_rules(files, most, budget);
        chosen.iter().map(|(briefing, _)| briefing.module().into()).collect()
    }

    /// Gives the rules that the agent lacks, for up to `most` of the files.
    fn brief_on_rules<'f>(
        &mut self,
        files: impl Iterator<Item = &'f str>,
        most: usize,
        budget: usize,
    ) {
        let (mut entries, mut places) = (Vec::new(), 0);
        for file in files {
            let mut lacking = project_rules::binding(self.project, file);
            lacking.retain(|it| {
                !entries.contains(it) && !self.conversation().is_some_and(|all| all.has(it, 0))
            });
            if lacking.is_empty() {
                continue;
            }
            let is_first = entries.is_empty() && self.answer.context.is_empty();
            let known = entries.len();
            entries.append(&mut lacking);
            if places == most
                || !is_first
                    && self.answer.context.len() + project_rules::text(&entries).len() > budget
            {
                entries.truncate(known);
                break;
            }
            places += 1;
        }
        if let Some(conversation) = self.conversation() {
            entries.iter().for_each(|entry| conversation.note_told(entry, 0));
        }
        if !entries.is_empty() {
            self.answer.counts.boundaries_sent += places as u64;
            self.answer.tell(&project_rules::text(&entries));
        }
    }

    /// Gives the boundaries of the modules that the agent is looking at, before it edits there.
    fn brief_ahead(&mut self, files: &[String]) {
        let project = self.project;
        // Whoever reads a spec is there for the module, not to change the spec.
        let files: Vec<String> =
            files.iter().map(|file| mentions::as_module_file(project, file)).collect();
        let budget = self.event.host.max_context_bytes;
        self.brief(files.iter().map(String::as_str), MAX_MODULES_AHEAD, budget);
    }
}

/// Whether the text of the file can bear on a finding.
fn is_read(path: &str) -> bool {
    let name = path::name(path);
    lang::is_source(path)
        || Kind::of(name).is_some()
        || lang::is_manifest(name)
        || lang::is_json(name)
        || SETTINGS.contains(&name)
        || name == GITIGNORE
}
