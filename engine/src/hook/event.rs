//! What an agent did and what to tell it, in terms that no host owns.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Counts;
use crate::path::ProjectPath;

pub struct Event<'a> {
    pub action: Action<'a>,
    /// Nothing is remembered of an event without a session.
    pub session: Option<String>,
    /// The main agent's id is empty.
    pub agent: String,
    /// This id is the same before and after one tool call.
    pub call: String,
    pub host: Capabilities,
}

/// What the engine needs to know of the host that sent an event.
pub struct Capabilities {
    /// Whether context that is given before a tool runs reaches the model.
    pub hears_before_tools: bool,
    /// Whether the host can put the guard's question to the user.
    pub can_ask: bool,
    /// The host cuts one answer's context if it is longer than this.
    pub max_context_bytes: usize,
    /// What the user types before the name of one of wyx's skills.
    pub skill_prefix: String,
}

pub enum Action<'a> {
    Start(Start),
    Prompt(String),
    /// The model may no longer have what it was told, and the host has no start event for that.
    Forget,
    /// A subagent is about to get this task.
    Delegate(String),
    SubagentStart,
    /// The path is absolute.
    Read(PathBuf),
    BeforeEdit(Vec<Edit<'a>>),
    AfterEdit(Vec<Edit<'a>>),
    /// A shell command, or another tool that may write anywhere.
    BeforeCommand(Command),
    AfterCommand(Command),
    EndOfTurn,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Fresh,
    /// The model still has what it was told.
    Resumed,
    /// The conversation was compacted or cleared, so the model has lost what it was told.
    Emptied,
}

pub struct Command {
    /// A tool that is not a shell has an empty script.
    pub script: String,
    pub folder: PathBuf,
}

pub struct Edit<'a> {
    /// The root of the project that holds the file.
    pub root: PathBuf,
    pub path: ProjectPath,
    /// Where the file was, if the edit also moves it.
    pub moved_from: Option<ProjectPath>,
    pub change: Box<dyn Change + 'a>,
}

/// What an edit does to a file's text. Only the host's adapter knows how its tools match and write.
pub trait Change {
    /// Returns the text that the edit would leave, or `None` if that cannot be told or the file goes.
    fn apply(&self, before: &str) -> Option<String>;

    fn deletes_file(&self) -> bool;

    /// Whether the host says that there was no such file before.
    fn creates_file(&self) -> bool;

    /// Returns the text before the edit if the host sent it afterwards. That text is certain.
    fn sent_original(&self) -> Option<&str>;

    /// Undoes the edit in the text that it left, which is a guess: a text that was sent or saved
    /// beats it. Where the edit may have been made in several places, the guess lacks all of them or
    /// is `None`, so it may make an old finding look new and does not hide a new one.
    fn guess_original(&self, after: &str) -> Option<String>;
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    /// The model reads this.
    pub context: String,
    /// The user reads this.
    pub notice: String,
    /// Only the guard decides.
    pub decision: Option<Decision>,
    pub counts: Counts,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Decision {
    pub ruling: Ruling,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Ruling {
    Ask,
    Deny,
}

impl Answer {
    pub fn tell(&mut self, text: &str) {
        append(&mut self.context, text);
    }

    /// Joins the answer of another project to the same event.
    pub fn merge(mut self, other: Answer) -> Answer {
        append(&mut self.context, &other.context);
        append(&mut self.notice, &other.notice);
        self.decision =
            self.decision.into_iter().chain(other.decision).max_by_key(|decision| decision.ruling);
        self.counts += other.counts;
        self
    }
}

fn append(text: &mut String, paragraph: &str) {
    if !text.is_empty() && !paragraph.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(paragraph);
}
