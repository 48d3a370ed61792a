//! The edge between each host's JSON and the engine's events. To add a host, implement [`Host`] in
//! a module here and list it in [`HOSTS`].

mod arguments;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod edit;
mod gemini;
mod hook;
mod json;
mod opencode;
mod payload;
mod setup;
mod tags;
mod tools;

use serde_json::Value;
use wyx_engine::hook::{Answer, Event};

pub use claude::plugin_setting;
pub use hook::Hook;
use payload::Payload;
pub use setup::{
    Hooks, PLUGIN_SKILL_PREFIX, SKILL_PREFIX, Settings, Setup, is_bare_command, is_wyx_command,
};
pub use tags::escape_tags;

/// Claude Code, Codex, Copilot and Cursor all cut a hook's context at about this length.
const MAX_CONTEXT_BYTES: usize = 10_000;

/// Of two hosts that a payload resembles equally, the earlier gets it.
const HOSTS: &[&dyn Host] = &[
    &opencode::OpenCode,
    &cursor::Cursor,
    &codex::Codex,
    &gemini::Gemini,
    &copilot::Copilot,
    &claude::Claude,
];

/// What `install` can set up, by name.
pub fn setups() -> Vec<&'static Setup> {
    let mut setups: Vec<_> = HOSTS.iter().map(|host| host.setup()).collect();
    setups.sort_by_key(|setup| setup.name);
    setups
}

/// Hosts add fields over time and copy each other's, so the mere presence of one is weak evidence.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Resemblance {
    None,
    /// The payload is in the format that the other hosts copy.
    Default,
    /// The payload has a field that only this host sends today.
    Weak,
    /// The payload has a tool, an event or a transcript that is this host's own.
    Strong,
}

impl Resemblance {
    fn of(is_strong: bool, is_weak: bool) -> Resemblance {
        match (is_strong, is_weak) {
            (true, _) => Resemblance::Strong,
            (_, true) => Resemblance::Weak,
            _ => Resemblance::None,
        }
    }
}

trait Host: Sync {
    fn setup(&self) -> &'static Setup;

    /// Tells this host's payloads from the others', for a hook that does not name its host.
    fn resemblance(&self, payload: &Payload<'_>) -> Resemblance;

    /// Whether the host runs the hooks in Claude Code's settings and plugins.
    fn runs_claude_hooks(&self) -> bool {
        false
    }

    /// Where relative paths start, if that may not be the hook's own folder.
    fn folder(&self, payload: &Payload<'_>) -> Option<String> {
        payload.fields.text("cwd")
    }

    /// Returns `None` for a payload that wyx has no use for.
    fn event<'a>(&self, payload: &Payload<'a>) -> Option<Event<'a>>;

    /// Returns `None` to print nothing.
    fn reply(&self, payload: &Payload<'_>, answer: Answer) -> Option<Value>;
}
