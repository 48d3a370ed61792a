//! The tool calls of all conversations, so that a write is laid to the call that made it.
//!
//! The watcher says what changed during a call, and not who changed it. Of the calls that overlap,
//! a write belongs to the one with the strongest claim to its file.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::held::Held;
use crate::lang::MAX_SOURCE_BYTES;
use crate::path;
use crate::project::Project;
use crate::rules::Finding;

const MAX_CALLS: usize = 256;
/// Of the calls that have not ended, so many keep the caches of their snapshots.
const MAX_CACHED: usize = 4;
/// Of one call's findings and of the files that it wrote.
const MAX_KEPT: usize = 200;
/// A call that was refused never ends. One that is this old gets no write laid to it.
pub(super) const MAX_AGE: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    None,
    NamesFolder,
    NamesFile,
    Edits,
}

/// What a call says it is about.
pub(super) enum Intent {
    /// The files of an edit tool.
    Edit(Vec<String>),
    /// The paths that a command names.
    Command(Vec<String>),
}

/// The digest of a file's text. It is `None` if there is no such file.
pub(super) type Text = Option<u64>;

pub(super) fn text_of(project: &Project, path: &str) -> Text {
    project.tree.digest(project.tree.file(path)?, MAX_SOURCE_BYTES)
}

/// Numbers the beginnings and ends of calls in their order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tick(u64);

struct Record {
    began: Tick,
    conversation: u64,
    intent: Intent,
    before: Weak<Held>,
    since: Instant,
    ended: Option<Tick>,
    /// What it left in each file or, for an edit that has not ended, what it is about to.
    writes: HashMap<String, Text>,
    added: Vec<Finding>,
}

impl Record {
    fn claim(&self, file: &str) -> Claim {
        let claim = |named: &String| match self.intent {
            Intent::Edit(_) if named == file => Claim::Edits,
            Intent::Command(_) if named == file => Claim::NamesFile,
            Intent::Command(_) if !named.is_empty() && path::is_inside(file, named) => {
                Claim::NamesFolder
            }
            _ => Claim::None,
        };
        let (Intent::Edit(paths) | Intent::Command(paths)) = &self.intent;
        paths.iter().map(claim).max().unwrap_or(Claim::None)
    }

    /// Whether this call, and not `other`, left `text` in `file`.
    fn wrote(&self, file: &str, text: Text, other: &Record) -> bool {
        // A call of the same agent that has not ended may have been refused, and then tried this way.
        if self.ended.is_none() && self.conversation == other.conversation {
            return false;
        }
        if self.ended.is_some() || matches!(self.intent, Intent::Edit(_)) {
            // With equal claims, the call that ran wholly within the other is the likelier writer.
            return self.writes.get(file) == Some(&text)
                && (self.claim(file), self.began) > (other.claim(file), other.began);
        }
        // A command that is still running is left only what it will see as changed.
        self.since.elapsed() < MAX_AGE
            && self.claim(file) > other.claim(file)
            && self.before.upgrade().is_some_and(|before| text_of(&before.get(), file) != text)
    }
}

#[derive(Default)]
pub(super) struct Activity {
    clock: Tick,
    records: VecDeque<Record>,
}

/// What the calls that overlap with one have done.
#[derive(Default)]
pub(super) struct Others {
    pub files: Vec<String>,
    /// They have been told of these.
    pub added: Vec<Finding>,
}

impl Activity {
    pub fn begin(
        &mut self,
        conversation: u64,
        intent: Intent,
        before: &Arc<Held>,
        writes: HashMap<String, Text>,
    ) -> Tick {
        let running = self.records.iter().rev().filter(|record| record.ended.is_none());
        for held in running.skip(MAX_CACHED).filter_map(|record| record.before.upgrade()) {
            held.shed_caches_unless(before);
        }
        if self.records.len() == MAX_CALLS {
            let oldest_ended = self.records.iter().position(|record| record.ended.is_some());
            self.records.remove(oldest_ended.unwrap_or(0));
        }
        let (began, before, since) = (self.tick(), Arc::downgrade(before), Instant::now());
        let (ended, added) = Default::default();
        self.records.push_back(Record {
            began,
            conversation,
            intent,
            before,
            since,
            ended,
            writes,
            added,
        });
        began
    }

    /// Of the files that changed during `call`, those that another call wrote.
    pub fn others(&self, call: Tick, changed: &[(&str, Text)]) -> Others {
        let Some(own) = self.records.iter().find(|record| record.began == call) else {
            return Others::default();
        };
        let overlaps = |it: &&Record| it.began != call && it.ended.is_none_or(|end| end > call);
        let overlapping: Vec<&Record> = self.records.iter().filter(overlaps).collect();
        let is_theirs =
            |(file, text): &&(&str, Text)| overlapping.iter().any(|it| it.wrote(file, *text, own));
        let has_better_claim = |other: &Record, file: &str| {
            (other.claim(file), other.began) > (own.claim(file), own.began)
                || other.conversation == own.conversation
        };
        let added = overlapping
            .iter()
            .flat_map(|other| other.added.iter().filter(|it| has_better_claim(other, &it.file)));
        Others {
            files: changed.iter().filter(is_theirs).map(|(file, _)| file.to_string()).collect(),
            added: added.cloned().collect(),
        }
    }

    pub fn end(&mut self, call: Tick, writes: &[(&str, Text)], added: &[Finding]) {
        let now = self.tick();
        if let Some(record) = self.records.iter_mut().rfind(|record| record.began == call) {
            record.ended = Some(now);
            record.writes = writes
                .iter()
                .take(MAX_KEPT)
                .map(|(file, text)| (file.to_string(), *text))
                .collect();
            record.added = added.iter().take(MAX_KEPT).cloned().collect();
        }
        // A call that has ended matters only to those that began before its end.
        let running =
            self.records.iter().filter(|it| it.ended.is_none() && it.before.strong_count() > 0);
        let earliest = running.map(|record| record.began).min().unwrap_or(now);
        self.records
            .retain(|it| it.ended.map_or(it.before.strong_count() > 0, |end| end > earliest));
    }

    pub fn has_seen_calls(&self) -> bool {
        self.clock != Tick::default()
    }

    /// For a call that was refused, or whose end never came.
    pub fn abandon(&mut self, call: Tick) {
        self.records.retain(|record| record.began != call);
    }

    fn tick(&mut self) -> Tick {
        self.clock.0 += 1;
        self.clock
    }
}
