//! GitHub Copilot CLI. Hooks with Claude Code's event names get its field and tool names too; those
//! with camelCase names get Copilot's own, and no name of the event.

use serde_json::{Map, Value, json};
use wyx_engine::hook::{Action, Answer, Event, Ruling};

use super::json::Object;
use super::setup::{self, Hooks, SHARED_SKILLS, Settings, Setup, TIMEOUT_SECONDS};
use super::tools::{EditFields, Tool, context_with_notice};
use super::{Host, Payload};

pub struct Copilot;

const SETUP: Setup = Setup {
    name: "copilot",
    title: "Copilot CLI",
    signs: &[".copilot", ".github/copilot-instructions.md", ".github/hooks"],
    file: ".github/hooks/wyx.json",
    hooks: Hooks::Settings(settings),
    needs_plain_json: true,
    skills: SHARED_SKILLS,
    skill_sign: '/',
    next_steps: &["Start Copilot CLI in this folder and trust it. Until then no hook runs."],
};

const EDIT: EditFields = EditFields {
    path: "path",
    content: "file_text",
    old: "old_str",
    new: "new_str",
    everywhere: None,
};

fn settings() -> Settings {
    // MCP tools are named `SERVER-TOOL`.
    let events = [
        ("SessionStart", ""),
        ("UserPromptSubmit", ""),
        ("PreToolUse", "^(Edit|Write|Bash|.+-.+)$"),
        ("PostToolUse", "^(Edit|Write|Read|Bash|.+-.+)$"),
        ("PostToolUseFailure", "^(Bash|.+-.+)$"),
        ("PreCompact", ""),
        ("Stop", ""),
    ];
    let hook =
        json!({"type": "command", "bash": setup::command(None), "timeoutSec": TIMEOUT_SECONDS});
    Settings::new(true, &events, hook)
}

impl Host for Copilot {
    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn recognises(&self, payload: &Payload<'_>) -> bool {
        ["timestamp", "tool_result", "toolName"].iter().any(|key| payload.fields.raw(key).is_some())
    }

    fn event<'a>(&self, payload: &Payload<'a>) -> Option<Event<'a>> {
        let fields = &payload.fields;
        // A subagent has a session id of its own.
        let parent = fields.text("parent_agent_id");
        let action = match &*event_name(payload) {
            "sessionstart" => payload.start(),
            "userpromptsubmit" | "userpromptsubmitted" => Action::Prompt(fields.text("prompt")?),
            "pretooluse" => payload.tool_action(tool(fields)?, true)?,
            "posttooluse" => payload.tool_action(tool(fields)?, false)?,
            "posttoolusefailure" => {
                let may_have_written =
                    |tool: &Tool| matches!(tool, Tool::Shell { .. } | Tool::Other);
                payload.tool_action(tool(fields).filter(may_have_written)?, false)?
            }
            "precompact" => Action::Forget,
            "stop" | "agentstop" if parent.is_none() => Action::EndOfTurn,
            _ => return None,
        };
        let event = payload.event(action);
        let session = parent.or(event.session).or_else(|| fields.text("sessionId"));
        Some(Event { session, ..event })
    }

    fn reply(&self, _: &Payload<'_>, mut answer: Answer) -> Option<Value> {
        let mut reply = Map::new();
        if let Some(decision) = answer.decision.take() {
            let ruling = if decision.ruling == Ruling::Deny { "deny" } else { "ask" };
            reply.insert("permissionDecision".into(), ruling.into());
            reply.insert("permissionDecisionReason".into(), decision.reason.into());
        }
        // A progress line is all that Copilot shows the user, and it cannot carry anything else.
        if reply.is_empty() && answer.context.is_empty() {
            return (!answer.notice.is_empty())
                .then(|| json!({"type": "progress", "message": answer.notice}));
        }
        let context = Some(context_with_notice(answer)).filter(|context| !context.is_empty());
        reply.extend(context.map(|context| ("additionalContext".into(), context.into())));
        Some(reply.into())
    }
}

/// In lower case. With no name at all, the fields tell.
fn event_name(payload: &Payload<'_>) -> String {
    if !payload.event_name.is_empty() {
        return payload.event_name.to_lowercase();
    }
    let telling = [
        ("toolResult", "posttooluse"),
        ("error", "posttoolusefailure"),
        ("toolName", "pretooluse"),
        ("source", "sessionstart"),
        ("prompt", "userpromptsubmit"),
    ];
    let found = telling.iter().find(|(key, _)| payload.fields.raw(key).is_some());
    found.map(|(_, name)| name.to_string()).unwrap_or_default()
}

fn tool(fields: &Object<'_>) -> Option<Tool> {
    let name = fields.text("tool_name").or_else(|| fields.text("toolName"))?;
    let key = if fields.raw("tool_input").is_some() { "tool_input" } else { "toolArgs" };
    // A string is a patch, or the arguments encoded once more.
    let text = fields.text(key);
    let input = text.as_deref().and_then(Object::parse).unwrap_or_else(|| fields.object(key));
    match &*name.to_lowercase() {
        "edit" | "write" | "create" | "apply_patch" => {
            Tool::edit(&input, &EDIT).or_else(|| text.clone().map(Tool::Patch))
        }
        "read" | "view" => input.text("path").map(Tool::Read),
        "bash" => Tool::shell(&input, "cwd"),
        name => name.contains('-').then_some(Tool::Other),
    }
}
