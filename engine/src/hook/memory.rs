//! What is remembered of a session. All of it is bounded, and losing it only makes wyx repeat itself.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::activity::Tick;
use super::approval::Approvals;
use super::edits::Originals;
use super::held::Held;
use super::late::Lingering;
use super::reflog::GitMark;
use super::unheard::Sent;
use crate::check::Overlap;
use crate::rules::Finding;

const MAX_AGENTS: usize = 64;
const MAX_CALLS: usize = 16;
const MAX_TASKS: usize = 8;
const MAX_STASHED: usize = 500;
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
    /// The commands that have ended, and whose events may still come.
    pub(super) lingering: VecDeque<Lingering>,
    /// The last answers that had findings of a command.
    pub(super) sent: Vec<Sent>,
    tasks: VecDeque<String>,
    /// The findings that went away when a command stashed them.
    stashed: Vec<Finding>,
    /// What the user was last told is open.
    pub(super) summarised: Vec<String>,
    /// What had been fixed by then outside any tool call, and so has been counted.
    pub(super) fixed_by_others: BTreeSet<String>,
    /// The imports that it added and its project cannot follow, of which some enter another project.
    pub(super) stray_imports: Vec<crate::check::ImportRef>,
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
    pub agent: String,
    pub tick: Tick,
    pub began: SystemTime,
    /// The snapshot in which it began.
    pub project: Arc<Held>,
    pub before: Before,
}

/// What the hook after a call needs to know of the time before it.
pub(super) enum Before {
    Edit {
        originals: Originals,
        /// The modules whose boundaries went out with it.
        briefed: Vec<String>,
        /// What the user was asked about. If the call goes on, they agreed.
        asked: Vec<String>,
    },
    Command {
        git: Option<GitMark>,
        /// Whether the snapshot can be judged after its files have changed.
        is_preserved: bool,
    },
}

impl Session {
    /// After the answer to a hook of `call` did not arrive.
    pub fn forget_what_was_told(&mut self, call: &str) {
        self.sent.iter_mut().for_each(|sent| sent.is_lost |= sent.call == call);
        self.conversations
            .iter_mut()
            .for_each(|(_, conversation)| conversation.forget_boundaries());
        for call in &mut self.calls {
            if let Before::Edit { briefed, .. } = &mut call.before {
                briefed.clear();
            }
        }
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
        push_bounded(&mut self.calls, call, MAX_CALLS);
    }

    pub(super) fn linger(&mut self, command: Lingering) {
        push_bounded(&mut self.lingering, command, MAX_CALLS);
    }

    pub(super) fn note_sent(&mut self, sent: Sent) {
        self.sent.push(sent);
        self.sent.drain(..self.sent.len().saturating_sub(MAX_CALLS));
    }

    pub(super) fn end_call(&mut self, id: &str) -> Option<Call> {
        self.calls.remove(self.calls.iter().position(|call| call.id == id)?)
    }

    /// The calls of an agent whose turn is over, which were refused or lost.
    pub(super) fn take_calls_of(&mut self, agent: &str) -> Vec<Call> {
        let (lost, running): (Vec<_>, Vec<_>) =
            self.calls.drain(..).partition(|call| call.agent == agent);
        self.calls = running.into();
        lost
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
        self.stashed.extend(gone.iter().take(MAX_STASHED).cloned());
        self.stashed.drain(..self.stashed.len().saturating_sub(MAX_STASHED));
    }

    /// Returns those of `added` that have not just come back from the stash.
    pub(super) fn unstash(&mut self, added: &[Finding]) -> Vec<Finding> {
        let overlap = Overlap::of(&self.stashed, added);
        self.stashed = overlap.only_first;
        overlap.only_second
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

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, most: usize) {
    if queue.len() == most {
        queue.pop_front();
    }
    queue.push_back(item);
}
