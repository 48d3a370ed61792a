//! The edge between each host's JSON and the engine's events. To add a host, implement [`Host`] in
//! a module here and list it in [`HOSTS`].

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
mod source;
mod tags;
mod tools;

use serde_json::Value;
use wyx_engine::hook::{Answer, Event};

pub use claude::plugin_setting;
pub use hook::Hook;
use payload::Payload;
pub use setup::{Hooks, PLUGIN_SKILL_PREFIX, SKILL_PREFIX, Settings, Setup, is_wyx_command};
pub use tags::escape_tags;

/// Claude Code, Codex, Copilot and Cursor all cut a hook's context at about this length.
const MAX_CONTEXT_BYTES: usize = 10_000;

/// The first that recognises a payload gets it.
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

trait Host: Sync {
    fn setup(&self) -> &'static Setup;

    /// Runs for every hook of the hosts listed after it, so it decodes next to nothing.
    fn recognises(&self, payload: &Payload<'_>) -> bool;

    /// Where relative paths start, if that may not be the hook's own folder.
    fn folder(&self, payload: &Payload<'_>) -> Option<String> {
        payload.fields.text("cwd")
    }

    /// Returns `None` for a payload that wyx has no use for.
    fn event<'a>(&self, payload: &Payload<'a>) -> Option<Event<'a>>;

    /// Returns `None` to print nothing.
    fn reply(&self, payload: &Payload<'_>, answer: Answer) -> Option<Value>;
}
