//! What an agent did and what to tell it, in terms that no host owns.

use std::cell::LazyCell;
use std::path::PathBuf;

use super::{Change, Counts};

/// Payloads run to megabytes, and most answers need none of that text.
pub type Lazy<'a, T> = LazyCell<T, Box<dyn FnOnce() -> T + 'a>>;

pub fn lazy<'a, T>(compute: impl FnOnce() -> T + 'a) -> Lazy<'a, T> {
    LazyCell::new(Box::new(compute))
}

pub struct Event<'a> {
    pub action: Action<'a>,
    /// Without it, nothing is remembered.
    pub session: Option<String>,
    /// Empty for the main agent.
    pub agent: String,
    /// The same before and after one tool call.
    pub call: String,
    /// Whether context that is given before a tool runs reaches the model.
    pub hears_before_tools: bool,
    /// Whether the host can put the guard's question to the user.
    pub can_ask: bool,
}

pub enum Action<'a> {
    Start(Start),
    Prompt(String),
    /// The model may no longer have what it was told, and the host has no start event for that.
    Forget,
    /// A subagent is about to get this task.
    Delegate(String),
    SubagentStart,
    /// An absolute path.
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
    /// Compacted or cleared: it has not.
    Emptied,
}

pub struct Command {
    /// Empty for a tool that is not a shell.
    pub script: String,
    pub folder: PathBuf,
}

pub struct Edit<'a> {
    /// The root of the project that holds the file.
    pub root: PathBuf,
    pub path: String,
    /// Where the file was, if the edit also moves it.
    pub moved_from: Option<String>,
    pub change: Lazy<'a, Change>,
    /// After the edit: what the payload says of the text before it.
    pub original: Lazy<'a, Original>,
}

pub enum Original {
    Text(String),
    /// The host sends none: whatever undoing the change gives, or else what was read before the edit.
    Undo,
    /// Then all of the file's findings count as added.
    Unknown,
}

#[derive(Debug, Default)]
pub struct Answer {
    /// For the model.
    pub context: String,
    /// For the user.
    pub notice: String,
    /// Only ever with `guard` on.
    pub decision: Option<Decision>,
    pub counts: Counts,
}

#[derive(Debug)]
pub struct Decision {
    pub ruling: Ruling,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
