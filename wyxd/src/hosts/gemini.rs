//! Gemini CLI.

use serde_json::{Value, json};
use wyx_engine::hook::{Action, Answer, Event};

use super::claude::Claude;
use super::edit::LazyChange;
use super::setup::{self, Hooks, SHARED_SKILLS, Settings, Setup, TIMEOUT_SECONDS};
use super::tools::{EditFields, Tool};
use super::{Host, Payload, Resemblance};

pub struct Gemini;

const SETUP: Setup = Setup {
    name: "gemini",
    title: "Gemini CLI",
    signs: &[".gemini", "GEMINI.md"],
    file: ".gemini/settings.json",
    hooks: Hooks::Settings(settings),
    needs_plain_json: false,
    skills: SHARED_SKILLS,
    skill_sign: '/',
    next_steps: &[
        "Start Gemini CLI in this folder and trust it. In a subfolder it loads no hooks.",
    ],
};

const EDIT: EditFields = EditFields {
    path: "file_path",
    content: "content",
    old: "old_string",
    new: "new_string",
    everywhere: Some("allow_multiple"),
};

fn settings() -> Settings {
    let tools = "replace|write_file|run_shell_command|invoke_agent|mcp_.*";
    let events = [
        ("SessionStart", ""),
        ("BeforeAgent", ""),
        ("BeforeTool", &*format!("^({tools})$")),
        ("AfterTool", &*format!("^(read_file|{tools})$")),
        ("AfterAgent", ""),
        // `auto` fires on every turn, whether or not anything is compressed.
        ("PreCompress", "manual"),
    ];
    let (command, milliseconds) = (setup::command("--host gemini"), TIMEOUT_SECONDS * 1000);
    let hook =
        json!({"name": "wyx", "type": "command", "command": command, "timeout": milliseconds});
    Settings::new(false, &events, json!({"hooks": [hook]}))
}

impl Host for Gemini {
    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn resemblance(&self, payload: &Payload<'_>) -> Resemblance {
        let own = ["BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "PreCompress"];
        let is_own_start = payload.event_name == "SessionStart"
            && ["timestamp", "transcript_path"].iter().all(|key| payload.fields.has(key));
        Resemblance::of(own.contains(&&*payload.event_name), is_own_start)
    }

    fn event<'a>(&self, payload: &Payload<'a>) -> Option<Event<'a>> {
        let fields = &payload.fields;
        let action = match &*payload.event_name {
            "SessionStart" => payload.start(),
            "BeforeAgent" => Action::Prompt(users_words(&fields.text("prompt")?).into()),
            "BeforeTool" | "AfterTool" => tool_action(payload)?,
            "AfterAgent" => Action::EndOfTurn,
            "PreCompress" if fields.text("trigger")? == "manual" => Action::Forget,
            _ => return None,
        };
        let mut event = payload.event(action);
        event.host.hears_before_tools = false;
        // It has an `ask`, but with `-p` that waits for ever, and the payload does not say which it is.
        event.host.can_ask = false;
        Some(event)
    }

    fn reply(&self, payload: &Payload<'_>, mut answer: Answer) -> Option<Value> {
        let Some(decision) = answer.decision.take() else { return Claude.reply(payload, answer) };
        let mut reply = Claude.reply(payload, answer).unwrap_or_default();
        reply["decision"] = "deny".into();
        reply["reason"] = decision.reason.into();
        Some(reply)
    }
}

/// What the start hooks said comes first, and names every module.
fn users_words(prompt: &str) -> &str {
    let rest =
        prompt.strip_prefix("<hook_context>").and_then(|it| it.split_once("</hook_context>"));
    rest.map_or(prompt, |(_, words)| words)
}

fn tool_action<'a>(payload: &Payload<'a>) -> Option<Action<'a>> {
    let (input, response) =
        (payload.fields.object("tool_input"), payload.fields.object("tool_response"));
    let has_failed = response.has("error");
    let tool = match &*payload.fields.text("tool_name")? {
        "replace" | "write_file" if !has_failed => Tool::edit(&input, &EDIT),
        "read_file" if !has_failed => Tool::Read(input.text("file_path")?),
        "run_shell_command" => Tool::shell(&input, "dir_path"),
        // A subagent's calls look like the main agent's, and neither has what the other was told.
        "invoke_agent" => return Some(Action::Forget),
        name if name.starts_with("mcp_") => Tool::Other,
        _ => return None,
    };
    let is_before = payload.event_name == "BeforeTool";
    match tool {
        Tool::Edit { path, operation } if !is_before => {
            // Gemini looks for a relative path that does not exist in the whole workspace.
            let display = response.object("returnDisplay");
            let path = display.text("filePath").unwrap_or(path);
            let original = move || display.text("originalContent");
            let edit = payload.edit(&path, LazyChange::new(|| operation, original))?;
            Some(Action::AfterEdit(vec![edit]))
        }
        tool => payload.tool_action(tool, is_before),
    }
}
