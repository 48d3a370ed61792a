//! How a host says what `install` is to write, and which of two installed hooks answers.

use std::path::Path;

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};
use wyx_engine::text::{self, MIB};
use wyx_proto::Surroundings;

use super::claude;

/// Skills are installed as `wyx-NAME`, since a project may have its own `map` or `audit`.
pub const SKILL_PREFIX: &str = "wyx-";

/// How the plugin's skills are started, and how the engine's texts name them.
pub const PLUGIN_SKILL_PREFIX: &str = "/wyx:";

pub(super) const SHARED_SKILLS: &str = ".agents/skills";

pub(super) const TIMEOUT_SECONDS: u32 = 5;

const PLUGIN: &str = "plugin";

const COMMAND_START: &str = "wyx-client hook ";

/// Without wyx this prints nothing, takes the payload and succeeds. Some hosts block a tool otherwise.
const COMMAND_END: &str = "2>/dev/null || cat >/dev/null";

pub struct Setup {
    /// The argument of `install`, and the host's own command.
    pub name: &'static str,
    pub title: &'static str,
    /// Paths in a project or a home folder that show that the host is in use.
    pub signs: &'static [&'static str],
    /// Where the hooks go.
    pub file: &'static str,
    pub hooks: Hooks,
    /// Whether the host is known to pass over that file if it has a comment or a trailing comma.
    pub needs_plain_json: bool,
    pub skills: &'static str,
    /// What the user types before a skill's name.
    pub skill_sign: char,
    /// What `install` cannot do for the user.
    pub next_steps: &'static [&'static str],
}

pub enum Hooks {
    /// Entries in a JSON file that may hold the user's too.
    Settings(fn() -> Settings),
    /// A file that is all wyx's.
    Program(&'static str),
}

pub struct Settings {
    /// Whether a new file needs `"version": 1`.
    pub is_versioned: bool,
    /// An event, and what to add to its list under `hooks`.
    pub entries: Vec<(String, Value)>,
}

impl Settings {
    /// Each event with its matcher, which may be empty. `entry` has the rest.
    pub(super) fn new(is_versioned: bool, events: &[(&str, &str)], entry: Value) -> Settings {
        let entries = events.iter().map(|(event, matcher)| {
            let mut fields = Map::new();
            fields.extend((!matcher.is_empty()).then(|| ("matcher".into(), json!(matcher))));
            fields.extend(entry.as_object().cloned().unwrap_or_default());
            (event.to_string(), fields.into())
        });
        Settings { is_versioned, entries: entries.collect() }
    }
}

/// `source` marks the hooks that other hosts load too.
pub(super) fn command(source: Option<&str>) -> String {
    let source = source.map(|source| format!("--from {source} ")).unwrap_or_default();
    format!("{COMMAND_START}{source}{COMMAND_END}")
}

pub fn is_wyx_command(command: &str) -> bool {
    command.starts_with(COMMAND_START) && command.ends_with(COMMAND_END)
}

/// The event and the source in `[EVENT] [--from SOURCE]`.
pub(super) fn split_arguments(arguments: &str) -> (&str, Option<&str>) {
    match arguments.split_once("--from") {
        Some((event, source)) => (event.trim(), Some(source.trim_matches([' ', '=']))),
        None => (arguments, None),
    }
}

/// A host's own hooks come first, then those in Claude Code's settings, then the plugin's. Each
/// call decides by the files alone, so that this needs no daemon.
pub(super) fn is_answered_elsewhere(host: &Setup, source: Option<&str>, at: &Surroundings) -> bool {
    let Some(source) = source else { return false };
    let is_other_host = host.name != claude::SETUP.name;
    // Claude Code reads the settings of the folder where it was started.
    let started_in = if at.project_dir.is_absolute() { &at.project_dir } else { &at.folder };
    is_other_host && at.root().is_some_and(|root| host.is_in_force(&root))
        || source == PLUGIN && claude::SETUP.is_in_force(started_in)
}

impl Setup {
    pub fn is_installed(&self, root: &Path) -> bool {
        self.installed_text(root).is_some()
    }

    fn is_in_force(&self, root: &Path) -> bool {
        self.installed_text(root).is_some_and(|text| self.can_read(&text))
    }

    pub fn can_read(&self, text: &str) -> bool {
        !self.needs_plain_json
            || serde_json::from_str::<IgnoredAny>(text::without_bom(text)).is_ok()
    }

    fn installed_text(&self, root: &Path) -> Option<String> {
        let has_hooks = |text: &String| match self.hooks {
            Hooks::Settings(_) => text.contains(COMMAND_START) && text.contains(COMMAND_END),
            Hooks::Program(_) => true,
        };
        text::read(&root.join(self.file), 16 * MIB).ok().filter(has_hooks)
    }

    pub fn has_plugin(&self) -> bool {
        self.name == claude::SETUP.name
    }

    /// `None` where the skills have the plugin's names.
    pub(super) fn skill_prefix(&self, source: Option<&str>) -> Option<String> {
        let is_plugin = source.map_or(self.has_plugin(), |source| source == PLUGIN);
        (!is_plugin).then(|| format!("{}{SKILL_PREFIX}", self.skill_sign))
    }
}
