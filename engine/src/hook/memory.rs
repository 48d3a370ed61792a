//! What is remembered of a session. All of it is bounded, and losing it only makes wyx repeat itself.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::approval::Approvals;
use super::brought::GitMark;
use crate::project::Project;
use crate::rules::Finding;

const MAX_AGENTS: usize = 64;
const MAX_CALLS: usize = 16;
const MAX_TASKS: usize = 8;
const MAX_OPEN_FINDINGS: usize = 500;
const MAX_ENTRIES: usize = 2_000;

/// What wyx did. Counts only.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub boundaries_sent: u64,
    pub findings_raised: u64,
    pub findings_fixed: u64,
    pub edits_stopped: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.boundaries_sent += other.boundaries_sent;
        self.findings_raised += other.findings_raised;
        self.findings_fixed += other.findings_fixed;
        self.edits_stopped += other.edits_stopped;
    }
}

#[derive(Default)]
pub struct Session {
    /// Least recently active first.
    conversations: VecDeque<(String, Conversation)>,
    calls: VecDeque<Call>,
    tasks: VecDeque<String>,
    /// What the main agent and its subagents added and have not fixed. They share one user.
    pub(super) open: Vec<Finding>,
    /// What went away when a command stashed it, and whether it was open.
    stashed: VecDeque<(Finding, bool)>,
    /// What the user was last told is open.
    pub(super) summarised: Vec<String>,
    pub(super) approvals: Approvals,
}

/// One agent's side of a session.
#[derive(Default)]
pub(super) struct Conversation {
    /// For each module, the digest of the boundaries that the agent has.
    told: HashMap<String, u64>,
    denials: HashMap<String, u8>,
    approved: HashSet<String>,
}

/// A tool call that has begun.
pub(super) struct Call {
    pub id: String,
    pub before: Arc<Project>,
    pub git: Option<GitMark>,
    /// The modules whose boundaries went out with it.
    pub briefed: Vec<String>,
    /// What the user was asked about. If the call goes on, they agreed.
    pub asked: Vec<String>,
    /// The edited files' texts, by path.
    pub originals: HashMap<String, String>,
}

impl Session {
    /// After an answer that did not arrive.
    pub fn forget_what_was_told(&mut self) {
        self.conversations
            .iter_mut()
            .for_each(|(_, conversation)| conversation.forget_boundaries());
        self.calls.iter_mut().for_each(|call| call.briefed.clear());
        self.summarised.clear();
    }

    pub(super) fn conversation(&mut self, agent: &str) -> &mut Conversation {
        let known = self.conversations.iter().rposition(|(id, _)| id == agent);
        let entry = known.and_then(|index| self.conversations.remove(index));
        push_bounded(
            &mut self.conversations,
            entry.unwrap_or_else(|| (agent.into(), Conversation::default())),
            MAX_AGENTS,
        );
        let last = self.conversations.len() - 1;
        &mut self.conversations[last].1
    }

    pub(super) fn begin_call(&mut self, call: Call) {
        self.end_call(&call.id);
        push_bounded(&mut self.calls, call, MAX_CALLS);
    }

    pub(super) fn end_call(&mut self, id: &str) -> Option<Call> {
        self.calls.remove(self.calls.iter().position(|call| call.id == id)?)
    }

    pub(super) fn delegate(&mut self, task: &str) {
        push_bounded(&mut self.tasks, task.into(), MAX_TASKS);
    }

    pub(super) fn take_task(&mut self) -> Option<String> {
        self.tasks.pop_front()
    }

    /// A task that no subagent took up, because the call was refused, is not the next one's.
    pub(super) fn drop_tasks(&mut self) {
        self.tasks.clear();
    }

    pub(super) fn stash(&mut self, gone: &[Finding]) {
        for finding in gone.iter().take(MAX_OPEN_FINDINGS) {
            let open = self.open.iter().position(|open| is_same(open, finding));
            let was_open = open.map(|index| self.open.remove(index)).is_some();
            push_bounded(&mut self.stashed, (finding.clone(), was_open), MAX_OPEN_FINDINGS);
        }
    }

    /// Takes out of `new` what has only come back from the stash.
    pub(super) fn unstash(&mut self, new: &mut Vec<Finding>) {
        new.retain(|finding| {
            let index = self.stashed.iter().position(|(stashed, _)| is_same(stashed, finding));
            if let Some((_, true)) = index.and_then(|index| self.stashed.remove(index)) {
                self.raise(std::slice::from_ref(finding));
            }
            index.is_none()
        });
    }

    pub(super) fn raise(&mut self, findings: &[Finding]) {
        let room = MAX_OPEN_FINDINGS.saturating_sub(self.open.len());
        self.open.extend(findings.iter().take(room).cloned());
    }
}

impl Conversation {
    pub fn has(&self, module: &str, digest: u64) -> bool {
        self.told.get(module) == Some(&digest)
    }

    pub fn note_told(&mut self, module: &str, digest: u64) {
        if self.told.len() >= MAX_ENTRIES {
            self.told.clear();
        }
        self.told.insert(module.into(), digest);
    }

    pub fn forget_boundaries(&mut self) {
        self.told.clear();
    }

    /// Counts a denial of the finding with this key, and returns how many it has had.
    pub fn deny(&mut self, key: &str) -> u8 {
        if self.denials.len() >= MAX_ENTRIES {
            self.denials.clear();
        }
        let denials = self.denials.entry(key.into()).or_default();
        *denials = denials.saturating_add(1);
        *denials
    }

    pub fn is_approved(&self, key: &str) -> bool {
        self.approved.contains(key)
    }

    pub fn approve(&mut self, keys: Vec<String>) {
        self.approved
            .extend(keys.into_iter().take(MAX_ENTRIES.saturating_sub(self.approved.len())));
    }
}

fn is_same(one: &Finding, other: &Finding) -> bool {
    one.evidence == other.evidence && one.file == other.file
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, most: usize) {
    if queue.len() == most {
        queue.pop_front();
    }
    queue.push_back(item);
}
