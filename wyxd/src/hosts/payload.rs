//! What the hosts' payloads have in common: the conversation, the call and the paths.

use std::path::{Component, Path, PathBuf};

use wyx_engine::hook::{Action, Capabilities, Command, Edit, Event};
use wyx_engine::path::ProjectPath;
use wyx_platform::{MAX_PATH_BYTES, path_from_host, respelt, script_from_host};
use wyx_proto::Surroundings;

use super::MAX_CONTEXT_BYTES;
use super::edit::LazyChange;
use super::json::Object;

pub(super) struct Payload<'a> {
    pub fields: Object<'a>,
    /// The payload's own name for the event, or else the hook's argument.
    pub event_name: String,
    /// With the payload's `cwd` as the folder, if it has one.
    pub surroundings: Surroundings,
    /// The hook's own folder, which the system gave without links.
    pub resolved_folder: PathBuf,
    /// What the user types before the name of one of wyx's skills.
    pub skill_prefix: String,
}

impl<'a> Payload<'a> {
    /// The event, with the conversation and the call under the names that most hosts use.
    pub fn event(&self, mut action: Action<'a>) -> Event<'a> {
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
                let input = self.fields.raw("tool_input").or(self.fields.raw("toolArgs"));
                let script = Some(&*command.script).filter(|script| !script.is_empty());
                let digest = wyx_engine::text::digest(script.or(input).unwrap_or_default());
                digest.to_string()
            }
            _ => String::new(),
        });
        let agent = text("agent_id").unwrap_or_default();
        Event {
            call: format!("{agent} {call}"),
            action,
            session: text("session_id"),
            agent,
            host: Capabilities {
                hears_before_tools: true,
                can_ask: true,
                max_context_bytes: MAX_CONTEXT_BYTES,
                skill_prefix: self.skill_prefix.clone(),
            },
        }
    }

    /// Returns the name of the file in which the host keeps the conversation.
    pub fn transcript_name(&self) -> Option<String> {
        Some(self.fields.text("transcript_path")?.rsplit(['/', '\\']).next()?.into())
    }

    pub fn absolute(&self, path: &str) -> PathBuf {
        self.surroundings.folder.join(path_from_host(path))
    }

    /// Nearly every path lies below the hook's folder and has no link, which few calls can show.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let known = &self.resolved_folder;
        let below =
            path.starts_with(known).then(|| path.components().skip(known.components().count()));
        let plain = below.and_then(|mut below| {
            below.try_fold(known.clone(), |mut path, part| {
                path.push(part);
                (matches!(part, Component::Normal(_)) && !path.is_symlink()).then_some(path)
            })
        });
        plain.map_or_else(|| wyx_proto::resolve(path), |plain| respelt(&plain, known))
    }

    /// Returns `None` if the file is in no project.
    pub fn edit(&self, path: &str, change: LazyChange<'a>) -> Option<Edit<'a>> {
        let (root, path) = self.locate(path)?;
        Some(Edit { root, path, moved_from: None, change: Box::new(change) })
    }

    /// A new `wyx.toml` has made a project of its folder. That is news for the project around it.
    fn keep_in_project(&self, edit: &mut Edit<'_>) {
        if &*edit.path == wyx_engine::project::config::FILE_NAME
            && let Some(outer) = self.surroundings.root_of(&self.resolved_folder)
            && let Some(path) = ProjectPath::below(&outer, &edit.root.join(&*edit.path))
            && !edit.root.join(".git").exists()
        {
            (edit.path, edit.root) = (path, outer);
        }
    }

    /// The root of the file's project, and the file's path in it.
    pub fn locate(&self, path: &str) -> Option<(PathBuf, ProjectPath)> {
        if path.is_empty() || path.len() > MAX_PATH_BYTES || path.contains('\0') {
            return None;
        }
        let file = self.resolve(&self.absolute(path));
        let root = self.surroundings.root_of(file.parent()?)?;
        let path = ProjectPath::below(&root, &file)?;
        Some((root, path))
    }

    pub fn command(&self, script: Option<String>) -> Command {
        Command {
            script: script_from_host(script.unwrap_or_default()),
            folder: self.resolve(&self.surroundings.folder),
        }
    }
}
