//! How a host says what `install` is to write.

use std::path::Path;

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};
use wyx_engine::text::{self, MIB};

use super::{claude, cursor};

/// Skills are installed as `wyx-NAME`, since a project may have its own `map` or `audit`.
pub const SKILL_PREFIX: &str = "wyx-";

/// How the plugin's skills are started, and how the skills' pages name them.
pub const PLUGIN_SKILL_PREFIX: &str = "/wyx:";

pub(super) const SHARED_SKILLS: &str = ".agents/skills";

pub(super) const TIMEOUT_SECONDS: u32 = 5;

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

/// A POSIX shell takes what follows for a comment in backquotes, and PowerShell runs it. There
/// `set` keeps a payload that is piped to the command in the variable `wyx#`.
const POWERSHELL_START: &str = "set wyx`#; ";

/// PowerShell has left before this. `eval` makes the rest one command, since Cursor's CLI appends
/// the payload as a here-document.
const POSIX_START: &str = "; exit 0; `; eval '";

/// One command for a POSIX shell and for PowerShell, which a host on Windows may use instead.
pub(super) fn command(arguments: &str) -> String {
    in_both_shells(&powershell_command(arguments), arguments)
}

/// The same for a file that Cursor reads. On Windows it pipes the payload in from its own script.
pub(super) fn command_for_cursor(arguments: &str) -> String {
    let hook = format!("{COMMAND_START}{arguments}");
    let script =
        format!("trap {{ exit 0 }}; if (${{wyx#}}) {{ ${{wyx#}} | {hook} }} else {{ {hook} }}");
    in_both_shells(&script, arguments)
}

fn in_both_shells(powershell: &str, arguments: &str) -> String {
    format!("{POWERSHELL_START}{powershell}{POSIX_START}{COMMAND_START}{arguments} {COMMAND_END}'")
}

/// For a host that has a field for each shell.
pub(super) fn posix_command(arguments: &str) -> String {
    format!("{{ {COMMAND_START}{arguments} {COMMAND_END}; }}")
}

/// Without wyx, the trap ends it in silence. cmd passes those words to the hook, which ignores them.
pub(super) fn powershell_command(arguments: &str) -> String {
    format!("{COMMAND_START}{arguments} ; trap {{ exit 0 }}")
}

/// Does what [`posix_command`] does in shells that have no braces, at the cost of one more process.
pub(super) fn command_for_any_shell(arguments: &str) -> String {
    format!("sh -c '{COMMAND_START}{arguments} {COMMAND_END}'")
}

/// Whether this version's `install` or an earlier one's wrote the command.
pub fn is_wyx_command(command: &str) -> bool {
    let unwrap = |start, end| command.strip_prefix(start)?.strip_suffix(end);
    let both = unwrap(POWERSHELL_START, "'").and_then(|it| Some(it.split_once(POSIX_START)?.1));
    is_bare_command(both.or(unwrap("{ ", "; }")).or(unwrap("sh -c '", "'")).unwrap_or(command))
}

/// Earlier versions wrote the command like this, and a here-document after it goes to `cat`.
pub fn is_bare_command(command: &str) -> bool {
    command.starts_with(COMMAND_START) && command.ends_with(COMMAND_END)
}

impl Setup {
    pub fn is_installed(&self, root: &Path) -> bool {
        self.installed_text(root).is_some()
    }

    pub(super) fn is_in_force(&self, root: &Path) -> bool {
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

    /// Whether the host may append the payload to a hook's command as a here-document.
    pub fn appends_payload(&self) -> bool {
        self.name == cursor::SETUP.name
    }

    pub fn has_plugin(&self) -> bool {
        self.name == claude::SETUP.name
    }
}
