//! GitHub Copilot CLI. Hooks with Claude Code's event names get its field and tool names too; those
//! with camelCase names get Copilot's own, and no name of the event.

use serde_json::{Map, Value, json};
use wyx_engine::hook::{Action, Answer, Event, Ruling};

use super::json::{self, Object};
use super::setup::{self, Hooks, SHARED_SKILLS, Settings, Setup, TIMEOUT_SECONDS};
use super::tools::{EditFields, Tool, context_with_notice};
use super::{Host, Payload, Resemblance};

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
    // MCP tools are named `SERVER-TOOL`. A slow command goes on while `read_bash` waits for it.
    let commands = "Bash|powershell|read_bash|write_bash|read_powershell|write_powershell|.+-.+";
    let events = [
        ("SessionStart", ""),
        ("UserPromptSubmit", ""),
        ("PreToolUse", &*format!("^(Edit|Write|{commands})$")),
        ("PostToolUse", &*format!("^(Edit|Write|Read|{commands})$")),
        ("PostToolUseFailure", &*format!("^({commands})$")),
        ("PreCompact", ""),
        ("Stop", ""),
    ];
    let hook = json!({
        "type": "command",
        "bash": setup::posix_command("--host copilot"),
        "powershell": setup::powershell_command("--host copilot"),
        "timeoutSec": TIMEOUT_SECONDS,
    });
    Settings::new(true, &events, hook)
}

impl Host for Copilot {
    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn resemblance(&self, payload: &Payload<'_>) -> Resemblance {
        let fields = &payload.fields;
        let is_stamped = fields.has("timestamp") || fields.has("tool_result");
        let is_camel_case = !fields.has("hook_event_name")
            && ["toolName", "sessionId"].iter().any(|key| fields.has(key));
        let has_own_tool =
            matches!(fields.text("tool_name").as_deref(), Some("Write" | "Edit" | "Read"))
                && !fields.object("tool_input").has("file_path")
                && is_stamped;
        let has_own_transcript = payload.transcript_name().is_some_and(|it| it == "events.jsonl");
        let has_claude_fields =
            ["transcript_path", "permission_mode", "tool_use_id", "tool_response"]
                .iter()
                .any(|key| fields.has(key));
        let has_own_fields = is_stamped
            && (!has_claude_fields
                || fields.has("stop_reason")
                || payload.event_name == "PreCompact");
        Resemblance::of(is_camel_case || has_own_tool || has_own_transcript, has_own_fields)
    }

    fn runs_claude_hooks(&self) -> bool {
        true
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
            "posttoolusefailure" => payload.failed_tool_action(tool(fields)?)?,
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

/// Returns the name in lower case. If the payload has none, its fields tell the event.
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
    let found = telling.iter().find(|(key, _)| payload.fields.has(key));
    found.map(|(_, name)| name.to_string()).unwrap_or_default()
}

fn tool(fields: &Object<'_>) -> Option<Tool> {
    let name = fields.text("tool_name").or_else(|| fields.text("toolName"))?;
    let key = if fields.has("tool_input") { "tool_input" } else { "toolArgs" };
    // A string is a patch, or the arguments encoded once more.
    let text = fields.text(key);
    let encoded = text.as_deref().filter(|text| text.trim_start().starts_with('{'));
    let encoded = encoded.map(|text| json::escape_control_characters(text.into()));
    let input = encoded.as_deref().and_then(Object::parse).unwrap_or_else(|| fields.object(key));
    match &*name.to_lowercase() {
        "edit" | "write" | "create" if input.has(EDIT.path) => Some(Tool::edit(&input, &EDIT)),
        "edit" | "write" | "create" | "apply_patch" => Some(Tool::patch(text.clone())),
        "read" | "view" => input.text("path").map(Tool::Read),
        "bash" | "powershell" => Some(Tool::shell(&input, "cwd")),
        "read_bash" | "write_bash" | "read_powershell" | "write_powershell" => Some(Tool::Other),
        name => name.contains('-').then_some(Tool::Other),
    }
}
