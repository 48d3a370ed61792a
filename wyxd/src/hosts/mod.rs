//! The edge between each host's JSON and the engine's events. To add a host, implement [`Host`] in
//! a module here and list it in [`HOSTS`].

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod json;
mod opencode;
mod setup;
mod tools;

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;
use wyx_engine::hook::{Action, Answer, Change, Command, Edit, Event, Original, lazy};
use wyx_proto::{Request, Surroundings};

pub use claude::plugin_setting;
use json::Object;
pub use setup::{Hooks, PLUGIN_SKILL_PREFIX, SKILL_PREFIX, Settings, Setup, is_wyx_command};

/// The first that recognises a payload gets it.
const HOSTS: [&dyn Host; 6] = [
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

    /// `None` for what wyx has no use for.
    fn event<'a>(&self, payload: &Payload<'a>) -> Option<Event<'a>>;

    /// `None` to print nothing.
    fn reply(&self, payload: &Payload<'_>, answer: Answer) -> Option<Value>;
}

struct Payload<'a> {
    fields: Object<'a>,
    /// The payload's own name for the event, or else the hook's argument.
    event_name: String,
    /// With the payload's `cwd` as the folder, if it has one.
    surroundings: Surroundings,
    /// The hook's own folder, which the system gave without links.
    resolved_folder: PathBuf,
}

/// One call of a hook, understood.
pub struct Hook<'a> {
    host: &'static dyn Host,
    payload: Payload<'a>,
    /// How the user starts one of wyx's skills, unless it is the plugin's way.
    skill_prefix: Option<String>,
    pub event: Event<'a>,
    /// The projects that the event bears on. Nearly always one.
    pub roots: Vec<PathBuf>,
}

impl<'a> Hook<'a> {
    pub fn text<'r>(request: &Request<'r>) -> Cow<'r, str> {
        encoding_rs::UTF_8.decode(request.body).0
    }

    /// `None` for an empty, broken or unknown payload.
    pub fn read(request: &Request<'_>, text: &'a str) -> Option<Hook<'a>> {
        let fields = Object::parse(text)?;
        let (named_event, source) = setup::split_arguments(request.arguments);
        let event_name = fields.text("hook_event_name").unwrap_or_else(|| named_event.into());
        let mut payload = Payload {
            fields,
            event_name,
            surroundings: request.surroundings.clone(),
            resolved_folder: request.surroundings.folder.clone(),
        };

        let host = HOSTS.into_iter().find(|host| host.recognises(&payload))?;
        if setup::is_answered_elsewhere(host.setup(), source, &request.surroundings) {
            return None;
        }
        let folder = host.folder(&payload);
        payload.surroundings.folder.extend(folder);
        let event = host.event(&payload)?;
        let skill_prefix = host.setup().skill_prefix(source);
        let surroundings = &payload.surroundings;
        let mut roots = match &event.action {
            Action::BeforeEdit(edits) | Action::AfterEdit(edits) => {
                edits.iter().map(|edit| edit.root.clone()).collect()
            }
            _ => Vec::from_iter(
                surroundings
                    .root_of(&payload.resolve(&surroundings.folder))
                    .filter(|root| !surroundings.is_too_wide(root)),
            ),
        };
        roots.sort();
        roots.dedup();
        Some(Hook { host, payload, skill_prefix, event, roots })
    }

    /// What to print: one JSON object, or nothing.
    pub fn reply(&self, mut answer_in: impl FnMut(&Path) -> Answer) -> Vec<u8> {
        let answer = self.roots.iter().map(|root| answer_in(root)).reduce(Answer::merge);
        let reply = answer.and_then(|mut answer| {
            if let (Action::Start(_), Some(prefix)) = (&self.event.action, &self.skill_prefix) {
                answer.context = answer.context.replace(PLUGIN_SKILL_PREFIX, prefix);
            }
            self.host.reply(&self.payload, answer)
        });
        reply.map(|reply| format!("{reply}\n").into_bytes()).unwrap_or_default()
    }
}

impl<'a> Payload<'a> {
    /// The event, with the conversation and the call under the names that most hosts use.
    fn event(&self, mut action: Action<'a>) -> Event<'a> {
        if let Action::AfterEdit(edits) = &mut action {
            edits.iter_mut().for_each(|edit| self.keep_in_project(edit));
        }
        let text = |key| self.fields.text(key).filter(|text| !text.is_empty());
        // Without an id, a call is known by what it is about.
        let call = text("tool_use_id").unwrap_or_else(|| match &action {
            Action::BeforeEdit(edits) | Action::AfterEdit(edits) => {
                edits.iter().map(|edit| &*edit.path).collect()
            }
            Action::BeforeCommand(command) | Action::AfterCommand(command) => {
                wyx_engine::text::digest(&command.script).to_string()
            }
            _ => String::new(),
        });
        let agent = text("agent_id").unwrap_or_default();
        Event {
            call: format!("{agent} {call}"),
            action,
            session: text("session_id"),
            agent,
            hears_before_tools: true,
            can_ask: true,
        }
    }

    fn absolute(&self, path: &str) -> PathBuf {
        self.surroundings.folder.join(path)
    }

    /// Nearly every path lies below the hook's folder and has no link, which few calls can show.
    fn resolve(&self, path: &Path) -> PathBuf {
        let plain = path.strip_prefix(&self.resolved_folder).ok().and_then(|below| {
            below.components().try_fold(self.resolved_folder.clone(), |mut path, part| {
                path.push(part);
                (matches!(part, Component::Normal(_)) && !path.is_symlink()).then_some(path)
            })
        });
        plain.unwrap_or_else(|| wyx_proto::resolve(path))
    }

    /// `None` if the file is in no project.
    fn edit(
        &self,
        path: &str,
        change: impl FnOnce() -> Change + 'a,
        original: impl FnOnce() -> Original + 'a,
    ) -> Option<Edit<'a>> {
        let (root, path) = self.locate(path)?;
        Some(Edit { root, path, moved_from: None, change: lazy(change), original: lazy(original) })
    }

    /// A new `wyx.toml` has made a project of its folder. That is news for the project around it.
    fn keep_in_project(&self, edit: &mut Edit<'_>) {
        if edit.path == wyx_engine::config::FILE_NAME
            && let Some(outer) = self.surroundings.root_of(&self.resolved_folder)
            && let Some(folder) = edit.root.strip_prefix(&outer).ok().and_then(Path::to_str)
            && !edit.root.join(".git").exists()
        {
            (edit.path, edit.root) = (wyx_engine::path::join(folder, &edit.path), outer);
        }
    }

    /// The root of the file's project, and the file's path in it.
    fn locate(&self, path: &str) -> Option<(PathBuf, String)> {
        if path.is_empty() || path.len() > libc::PATH_MAX as usize || path.contains('\0') {
            return None;
        }
        let file = self.resolve(&self.absolute(path));
        let root = self.surroundings.root_of(file.parent()?)?;
        let path = file.strip_prefix(&root).ok()?.to_str()?.into();
        Some((root, path))
    }

    fn command(&self, script: Option<String>) -> Command {
        Command {
            script: script.unwrap_or_default(),
            folder: self.resolve(&self.surroundings.folder),
        }
    }
}
