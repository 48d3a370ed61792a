//! Codex CLI.

use serde_json::{Value, json};
use wyx_engine::hook::{Action, Answer, Event};

use super::claude::Claude;
use super::setup::{self, Hooks, SHARED_SKILLS, Settings, Setup, TIMEOUT_SECONDS};
use super::tools::Tool;
use super::{Host, Payload, Resemblance};

pub struct Codex;

const SETUP: Setup = Setup {
    name: "codex",
    title: "Codex CLI",
    signs: &[".codex"],
    file: ".codex/hooks.json",
    hooks: Hooks::Settings(settings),
    needs_plain_json: true,
    skills: SHARED_SKILLS,
    skill_sign: '$',
    next_steps: &[
        "Start Codex in this folder and trust the project.",
        "Approve the hooks with /hooks. Until then none of them runs.",
    ],
};

fn settings() -> Settings {
    let tools = "^(apply_patch|Bash|mcp__.*)$";
    let events = [
        ("SessionStart", ""),
        ("UserPromptSubmit", ""),
        ("PreToolUse", tools),
        ("PostToolUse", tools),
        ("Stop", ""),
    ];
    // Codex runs a hook in the user's login shell, which may be fish.
    let hook = json!({
        "type": "command",
        "command": setup::command_for_any_shell("--host codex"),
        "commandWindows": setup::powershell_command("--host codex"),
        "timeout": TIMEOUT_SECONDS,
    });
    Settings::new(false, &events, json!({"hooks": [hook]}))
}

impl Host for Codex {
    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn resemblance(&self, payload: &Payload<'_>) -> Resemblance {
        let (fields, transcript) = (&payload.fields, payload.transcript_name());
        let is_patch = fields.raw("tool_name") == Some("\"apply_patch\"")
            && fields.object("tool_input").has("command");
        let has_own_fields = match &*payload.event_name {
            "SessionStart" => fields.has("model") && fields.has("permission_mode"),
            "UserPromptSubmit" | "PreToolUse" | "PostToolUse" | "Stop" => fields.has("turn_id"),
            _ => false,
        };
        // A session that is not saved has no transcript.
        let is_weak = has_own_fields && transcript.is_none();
        Resemblance::of(
            is_patch || transcript.is_some_and(|it| it.starts_with("rollout-")),
            is_weak,
        )
    }

    fn event<'a>(&self, payload: &Payload<'a>) -> Option<Event<'a>> {
        let action = match &*payload.event_name {
            "SessionStart" => payload.start(),
            "UserPromptSubmit" => Action::Prompt(payload.fields.text("prompt")?),
            "PreToolUse" => payload.tool_action(tool(payload)?, true)?,
            "PostToolUse" => payload.tool_action(tool(payload)?, false)?,
            "Stop" => Action::EndOfTurn,
            _ => return None,
        };
        let mut event = payload.event(action);
        // Codex takes `ask` for a failed hook, and makes the edit.
        event.host.can_ask = false;
        Some(event)
    }

    fn reply(&self, payload: &Payload<'_>, answer: Answer) -> Option<Value> {
        Claude.reply(payload, answer)
    }
}

fn tool(payload: &Payload<'_>) -> Option<Tool> {
    if payload.fields.flag("tool_target_is_remote") {
        return None;
    }
    let input = payload.fields.object("tool_input");
    match &*payload.fields.text("tool_name")? {
        "apply_patch" => Some(Tool::patch(input.text("command"))),
        "Bash" => Some(Tool::shell(&input, "workdir")),
        name => name.starts_with("mcp__").then_some(Tool::Other),
    }
}
