//! The kinds of tool that every host has under some name, and their actions.

use wyx_engine::hook::{Action, Answer, Command, Edit, Start};

use super::edit::{FileEdit, LazyChange, Operation, Replacement, files_of_patch};
use super::json::Object;
use super::{Payload, escape_tags};

pub enum Tool {
    Edit {
        path: String,
        operation: Operation,
    },
    Patch(Vec<FileEdit>),
    Read(String),
    Shell {
        script: String,
        folder: Option<String>,
    },
    /// It may write anywhere, as an MCP tool may. So may an edit tool whose arguments are not understood.
    Other,
}

/// A host's names for the arguments of its edit tools.
pub struct EditFields {
    pub path: &'static str,
    pub content: &'static str,
    pub old: &'static str,
    pub new: &'static str,
    pub everywhere: Option<&'static str>,
}

impl Tool {
    pub fn edit(input: &Object<'_>, names: &EditFields) -> Tool {
        let Some(path) = input.text(names.path) else { return Tool::Other };
        let replacement = || {
            Some(Operation::Replace(vec![Replacement {
                old: input.text(names.old)?,
                new: input.text(names.new).unwrap_or_default(),
                is_everywhere: names.everywhere.is_some_and(|name| input.flag(name)),
            }]))
        };
        let operation = input.text(names.content).map(Operation::Write).or_else(replacement);
        Tool::Edit { path, operation: operation.unwrap_or(Operation::Unknown) }
    }

    pub fn patch(text: Option<String>) -> Tool {
        let files = files_of_patch(&text.unwrap_or_default());
        if files.is_empty() { Tool::Other } else { Tool::Patch(files) }
    }

    pub fn shell(input: &Object<'_>, folder_field: &str) -> Tool {
        let script = input.text("command").unwrap_or_default();
        Tool::Shell { script, folder: input.text(folder_field) }
    }
}

impl<'a> Payload<'a> {
    pub(super) fn tool_action(&self, tool: Tool, is_before: bool) -> Option<Action<'a>> {
        let edits = |files: Vec<FileEdit>| {
            let edits: Vec<_> = files.into_iter().filter_map(|file| self.edit_of(file)).collect();
            let action = if is_before { Action::BeforeEdit } else { Action::AfterEdit };
            (!edits.is_empty()).then(|| action(edits))
        };
        let command = if is_before { Action::BeforeCommand } else { Action::AfterCommand };
        match tool {
            Tool::Edit { path, operation } => {
                edits(vec![FileEdit { path, moved_from: None, operation }])
            }
            Tool::Patch(files) => edits(files),
            Tool::Read(path) => (!is_before).then(|| Action::Read(self.absolute(&path))),
            Tool::Shell { script, folder } => {
                let folder = wyx_proto::resolve(&self.absolute(&folder.unwrap_or_default()));
                Some(command(Command { script: wyx_platform::script_from_host(script), folder }))
            }
            Tool::Other => Some(command(self.command(None))),
        }
    }

    /// A command that failed may have written files first, and an edit that failed has not.
    pub(super) fn failed_tool_action(&self, tool: Tool) -> Option<Action<'a>> {
        let may_have_written = matches!(tool, Tool::Shell { .. } | Tool::Other);
        may_have_written.then(|| self.tool_action(tool, false))?
    }

    fn edit_of(&self, file: FileEdit) -> Option<Edit<'a>> {
        let (root, path) = self.locate(&file.path)?;
        let source = file.moved_from.and_then(|source| self.locate(&source));
        // What comes from another project is all new to this one.
        let is_foreign = source.as_ref().is_some_and(|(other, _)| *other != root);
        let operation = if is_foreign { Operation::Unknown } else { file.operation };
        let moved_from = source.filter(|_| !is_foreign).map(|(_, path)| path);
        Some(Edit {
            root,
            path,
            moved_from,
            change: Box::new(LazyChange::new(|| operation, || None)),
        })
    }

    pub(super) fn start(&self) -> Action<'a> {
        Action::Start(match self.fields.text("source").as_deref() {
            None | Some("startup" | "new") => Start::Fresh,
            Some("compact" | "clear") => Start::Emptied,
            Some(_) => Start::Resumed,
        })
    }
}

/// The context for a host that cannot show the user a notice, so that the model passes it on.
pub fn context_with_notice(mut answer: Answer) -> String {
    if !answer.notice.is_empty() {
        let notice = format!("Tell the user this, since the host cannot: {}", answer.notice);
        answer.tell(&escape_tags(notice));
    }
    answer.context
}
