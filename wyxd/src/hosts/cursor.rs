//! Cursor. Written from its documentation, and never run in it.

use serde_json::{Value, json};
use wyx_engine::hook::{APPROVAL, Action, Answer, Event, is_approval};

use super::edit::Operation;
use super::json::Object;
use super::setup::{self, Hooks, SHARED_SKILLS, Settings, Setup, TIMEOUT_SECONDS};
use super::tools::{EditFields, Tool, context_with_notice};
use super::{Host, Payload, Resemblance};

pub struct Cursor;

pub const SETUP: Setup = Setup {
    name: "cursor",
    title: "Cursor",
    signs: &[".cursor", ".cursorrules"],
    file: ".cursor/hooks.json",
    hooks: Hooks::Settings(settings),
    needs_plain_json: false,
    skills: SHARED_SKILLS,
    skill_sign: '/',
    next_steps: &[
        "Open this folder in Cursor and trust the workspace.",
        "wyx has not been run in Cursor. After the agent's first edit, see that `wyx-client status` counts it.",
    ],
};

const EDIT: EditFields = EditFields {
    path: "file_path",
    content: "content",
    old: "old_string",
    new: "new_string",
    everywhere: Some("replace_all"),
};

/// There is no `stop` hook, since every answer to it starts another turn.
fn settings() -> Settings {
    let events = [
        ("sessionStart", ""),
        ("beforeSubmitPrompt", ""),
        ("preToolUse", "Write|Delete|Shell|MCP:"),
        ("postToolUse", "Write|Delete|Read|Shell|MCP:"),
        ("postToolUseFailure", "Shell|MCP:"),
        ("preCompact", ""),
    ];
    Settings::new(
        true,
        &events,
        json!({"command": setup::command_for_cursor("--host cursor"), "timeout": TIMEOUT_SECONDS}),
    )
}

impl Host for Cursor {
    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn resemblance(&self, payload: &Payload<'_>) -> Resemblance {
        let fields = &payload.fields;
        let own = ["cursor_version", "conversation_id", "workspace_roots"];
        let own = own.iter().filter(|key| fields.has(key)).count();
        let has_own_event = payload.event_name.starts_with(|c: char| c.is_ascii_lowercase());
        Resemblance::of(own + usize::from(has_own_event) > 1, fields.has("cursor_version"))
    }

    fn runs_claude_hooks(&self) -> bool {
        true
    }

    /// A project's hooks run in its root, but the user's own do not.
    fn folder(&self, payload: &Payload<'_>) -> Option<String> {
        payload.fields.text("cwd").filter(|cwd| !cwd.is_empty()).or_else(|| {
            let roots: Vec<String> =
                serde_json::from_str(payload.fields.raw("workspace_roots")?).ok()?;
            let here = &payload.surroundings.folder;
            let is_inside =
                roots.iter().any(|root| here.starts_with(wyx_platform::path_from_host(root)));
            roots.into_iter().next().filter(|_| !is_inside)
        })
    }

    fn event<'a>(&self, payload: &Payload<'a>) -> Option<Event<'a>> {
        let fields = &payload.fields;
        let action = match &*payload.event_name.to_lowercase() {
            "sessionstart" => payload.start(),
            // No context can be given here, so the modules that the prompt names must not count as told.
            "beforesubmitprompt" | "userpromptsubmit" => Action::Prompt(
                if is_approval(&fields.text("prompt")?) { APPROVAL } else { "" }.into(),
            ),
            "pretooluse" => payload.tool_action(tool(fields)?, true)?,
            "posttooluse" => payload.tool_action(tool(fields)?, false)?,
            "posttoolusefailure" => payload.failed_tool_action(tool(fields)?)?,
            "precompact" => Action::Forget,
            _ => return None,
        };
        let mut event = payload.event(action);
        event.session =
            fields.text("conversation_id").filter(|id| !id.is_empty()).or(event.session);
        event.host.hears_before_tools = false;
        // Its `preToolUse` accepts `ask`, and makes the edit.
        event.host.can_ask = false;
        Some(event)
    }

    fn reply(&self, _: &Payload<'_>, answer: Answer) -> Option<Value> {
        if let Some(decision) = &answer.decision {
            let reason = &decision.reason;
            return Some(
                json!({"permission": "deny", "user_message": reason, "agent_message": reason}),
            );
        }
        let context = context_with_notice(answer);
        (!context.is_empty()).then(|| json!({"additional_context": context}))
    }
}

fn tool(fields: &Object<'_>) -> Option<Tool> {
    let input = fields.object("tool_input");
    // The documentation does not name the file tools' arguments, and both spellings are reported.
    let path = if input.has(EDIT.path) { EDIT.path } else { "path" };
    let content = if input.has(EDIT.content) { EDIT.content } else { "contents" };
    match &*fields.text("tool_name")? {
        "Write" | "Edit" | "StrReplace" => {
            Some(Tool::edit(&input, &EditFields { path, content, ..EDIT }))
        }
        "Delete" => Some(
            input
                .text(path)
                .map_or(Tool::Other, |path| Tool::Edit { path, operation: Operation::Delete }),
        ),
        "Read" => input.text(path).map(Tool::Read),
        "Shell" => Some(Tool::shell(&input, "working_directory")),
        name => name.starts_with("MCP:").then_some(Tool::Other),
    }
}
