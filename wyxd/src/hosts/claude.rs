//! Claude Code.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use wyx_engine::hook::{Action, Answer, Edit, Event, Ruling};
use wyx_engine::text::{self, MIB};

use super::edit::{CellChange, CellMode, LazyChange, Operation, Replacement};
use super::json::Object;
use super::setup::{self, Hooks, Settings, Setup};
use super::{Host, Payload, Resemblance};

pub struct Claude;

pub const SETUP: Setup = Setup {
    name: "claude",
    title: "Claude Code",
    signs: &[".claude", "CLAUDE.md"],
    file: ".claude/settings.json",
    hooks: Hooks::Settings(settings),
    needs_plain_json: true,
    skills: ".claude/skills",
    skill_sign: '/',
    next_steps: &["Start Claude Code in this folder, and trust the folder if it asks."],
};

/// The plugin's list, with a command that says nothing where wyx is missing.
fn settings() -> Settings {
    let mut plugin: Value = serde_json::from_str(include_str!("../../../plugin/hooks.json"))
        .expect("plugin/hooks.json is JSON");
    let mut entries = Vec::new();
    for (event, groups) in plugin["hooks"].as_object_mut().into_iter().flatten() {
        for group in groups.as_array_mut().into_iter().flatten() {
            group["hooks"][0]["command"] = setup::command_for_cursor("--from claude").into();
            entries.push((event.clone(), group.take()));
        }
    }
    Settings { is_versioned: false, entries }
}

/// The settings file that enables the plugin, if the one with the last word does.
pub fn plugin_setting(root: &Path, home: &Path) -> Option<PathBuf> {
    let own = std::env::var_os("CLAUDE_CONFIG_DIR").map_or(home.join(".claude"), PathBuf::from);
    let files = [
        root.join(".claude/settings.local.json"),
        root.join(SETUP.file),
        own.join("settings.json"),
    ];
    let says = |file: PathBuf| {
        let settings: Value = serde_json::from_str(&text::read(&file, MIB).ok()?).ok()?;
        let mut plugins = settings["enabledPlugins"].as_object()?.iter();
        let (_, state) = plugins.find(|(name, _)| name.starts_with("wyx@"))?;
        Some((*state == true).then_some(file))
    };
    files.into_iter().find_map(says)?
}

impl Host for Claude {
    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn resemblance(&self, payload: &Payload<'_>) -> Resemblance {
        let fields = &payload.fields;
        let transcript = fields.text("session_id").map(|id| format!("{id}.jsonl"));
        let has_own_transcript = transcript.is_some() && transcript == payload.transcript_name();
        let has_own_tool = || match fields.text("tool_name").as_deref() {
            Some("Write" | "Edit" | "Read") => fields.object("tool_input").has("file_path"),
            Some("MultiEdit" | "NotebookEdit" | "PowerShell") => true,
            _ => false,
        };
        if has_own_transcript || has_own_tool() {
            Resemblance::Strong
        } else {
            Resemblance::Default
        }
    }

    fn runs_claude_hooks(&self) -> bool {
        true
    }

    fn event<'a>(&self, payload: &Payload<'a>) -> Option<Event<'a>> {
        let fields = &payload.fields;
        let action = match &*payload.event_name {
            "SessionStart" => payload.start(),
            // A finished background agent's report comes as a prompt too.
            "UserPromptSubmit" => Action::Prompt(
                fields
                    .text("prompt")
                    .filter(|prompt| !prompt.starts_with("<task-notification>"))?,
            ),
            "SubagentStart" => Action::SubagentStart,
            "Stop" => Action::EndOfTurn,
            "PreToolUse" | "PostToolUse" | "PostToolUseFailure" => tool_action(payload)?,
            _ => return None,
        };
        Some(payload.event(action))
    }

    fn reply(&self, payload: &Payload<'_>, answer: Answer) -> Option<Value> {
        let mut specific = Map::new();
        if !answer.context.is_empty() {
            specific.insert("additionalContext".into(), answer.context.into());
        }
        if let Some(decision) = answer.decision {
            let ruling = if decision.ruling == Ruling::Deny { "deny" } else { "ask" };
            specific.insert("permissionDecision".into(), ruling.into());
            specific.insert("permissionDecisionReason".into(), decision.reason.into());
        }
        let mut reply = Map::new();
        if !specific.is_empty() {
            specific.shift_insert(0, "hookEventName".into(), json!(payload.event_name));
            reply.insert("hookSpecificOutput".into(), specific.into());
        }
        if !answer.notice.is_empty() {
            reply.insert("systemMessage".into(), answer.notice.into());
        }
        (!reply.is_empty()).then(|| reply.into())
    }
}

fn tool_action<'a>(payload: &Payload<'a>) -> Option<Action<'a>> {
    let input = payload.fields.object("tool_input");
    let is_before = payload.event_name == "PreToolUse";
    let has_failed = payload.event_name == "PostToolUseFailure";
    // A payload that names a file and no tool can only have come through the edit tools' matcher.
    let tool = payload.fields.text("tool_name").unwrap_or_else(|| "Edit".into());
    let is_shell = matches!(&*tool, "Bash" | "PowerShell");
    Some(match &*tool {
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" if !has_failed => {
            let edits = vec![edit(payload, input)?];
            if is_before { Action::BeforeEdit(edits) } else { Action::AfterEdit(edits) }
        }
        "Read" if !has_failed => Action::Read(payload.absolute(&input.text("file_path")?)),
        "Agent" | "Task" if is_before => Action::Delegate(input.text("prompt")?),
        _ if is_shell || tool.starts_with("mcp__") => {
            let command = payload.command(input.text("command").filter(|_| is_shell));
            if is_before { Action::BeforeCommand(command) } else { Action::AfterCommand(command) }
        }
        _ => return None,
    })
}

fn edit<'a>(payload: &Payload<'a>, input: Object<'a>) -> Option<Edit<'a>> {
    let path = input.text("file_path").or_else(|| input.text("notebook_path"))?;
    let fields = payload.fields.clone();
    let original = move || {
        let response = fields.object("tool_response");
        response.text("originalFile").or_else(|| response.text("original_file"))
    };
    let fields = payload.fields.clone();
    let is_new = move || fields.object("tool_response").text("type").as_deref() == Some("create");
    let operation = move || match operation(&input) {
        Some(Operation::Write(text)) if is_new() => Operation::Create(text),
        other => other.unwrap_or(Operation::Unknown),
    };
    payload.edit(&path, LazyChange::new(operation, original))
}

fn operation(input: &Object<'_>) -> Option<Operation> {
    let replacement = |step: &Object<'_>| {
        Some(Replacement {
            old: step.text("old_string")?,
            new: step.text("new_string")?,
            is_everywhere: step.flag("replace_all"),
        })
    };
    if let Some(content) = input.text("content") {
        return Some(Operation::Write(content));
    }
    if input.has("notebook_path") {
        let mode = match input.text("edit_mode").as_deref() {
            Some("insert") => CellMode::InsertAfter,
            Some("delete") => CellMode::Delete,
            _ => CellMode::Replace,
        };
        let source = input.text("new_source").unwrap_or_default();
        return Some(Operation::Cell(CellChange {
            id: input.text("cell_id"),
            source,
            kind: input.text("cell_type"),
            mode,
        }));
    }
    let steps = match replacement(input) {
        Some(only) => vec![only],
        None => input.objects("edits").iter().map(replacement).collect::<Option<_>>()?,
    };
    (!steps.is_empty()).then_some(Operation::Replace(steps))
}
