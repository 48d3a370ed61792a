//! OpenCode. It has no command hooks, so plugin/opencode.js forwards each call of a plugin hook as
//! `{hook, input, output}` and carries out the reply.

use serde_json::{Value, json};
use wyx_engine::hook::{Action, Answer, Event, Start};

use super::json::Object;
use super::setup::{Hooks, SHARED_SKILLS, Setup};
use super::tools::{EditFields, Tool};
use super::{Host, Payload, Resemblance};

pub struct OpenCode;

const SETUP: Setup = Setup {
    name: "opencode",
    title: "OpenCode",
    signs: &[".opencode", "opencode.json", "opencode.jsonc", ".config/opencode"],
    file: ".opencode/plugins/wyx.js",
    hooks: Hooks::Program(include_str!("../../../plugin/opencode.js")),
    needs_plain_json: false,
    skills: SHARED_SKILLS,
    skill_sign: '/',
    next_steps: &["Restart OpenCode, which loads plugins when it starts."],
};

const EDIT: EditFields = EditFields {
    path: "filePath",
    content: "content",
    old: "oldString",
    new: "newString",
    everywhere: Some("replaceAll"),
};

impl Host for OpenCode {
    fn setup(&self) -> &'static Setup {
        &SETUP
    }

    fn resemblance(&self, payload: &Payload<'_>) -> Resemblance {
        let fields = &payload.fields;
        let is_own = fields.has("hook") && fields.has("input") && !fields.has("hook_event_name");
        Resemblance::of(is_own, false)
    }

    fn event<'a>(&self, payload: &Payload<'a>) -> Option<Event<'a>> {
        let fields = &payload.fields;
        let (input, output) = (fields.object("input"), fields.object("output"));
        let event = input.object("event");
        let id = input.text("sessionID").or_else(|| event.object("properties").text("sessionID"));
        // A subagent has a session of its own. The plugin adds the user's.
        let main = fields.text("mainSessionID");
        let action = match &*fields.text("hook")? {
            "event" => match (&*event.text("type")?, main.is_none()) {
                ("session.created", true) => Action::Start(Start::Fresh),
                ("session.compacted", _) => Action::Start(Start::Emptied),
                ("session.idle", true) => Action::EndOfTurn,
                _ => return None,
            },
            "chat.message" => {
                let parts = output.objects("parts");
                let typed = parts.iter().filter(|part| !part.flag("synthetic"));
                Action::Prompt(Vec::from_iter(typed.filter_map(|it| it.text("text"))).join("\n"))
            }
            "tool.execute.before" => payload.tool_action(tool(&input, &output)?, true)?,
            "tool.execute.after" => payload.tool_action(tool(&input, &input)?, false)?,
            _ => return None,
        };
        let mut event = payload.event(action);
        event.agent = id.clone().filter(|_| main.is_some()).unwrap_or_default();
        event.session = main.or(id);
        event.call = input.text("callID").unwrap_or_default();
        event.host.hears_before_tools = false;
        event.host.can_ask = false;
        Some(event)
    }

    fn reply(&self, _: &Payload<'_>, answer: Answer) -> Option<Value> {
        let refusal = answer.decision.map(|decision| decision.reason).unwrap_or_default();
        let fields = [("context", answer.context), ("notice", answer.notice), ("deny", refusal)];
        let reply: Value = fields.into_iter().filter(|(_, text)| !text.is_empty()).collect();
        Some(reply).filter(|reply| *reply != json!({}))
    }
}

fn tool(call: &Object<'_>, with_arguments: &Object<'_>) -> Option<Tool> {
    let arguments = with_arguments.object("args");
    match &*call.text("tool")? {
        "edit" | "write" => Some(Tool::edit(&arguments, &EDIT)),
        "apply_patch" => Some(Tool::patch(arguments.text("patchText"))),
        "read" => arguments.text("filePath").map(Tool::Read),
        "bash" => Some(Tool::shell(&arguments, "workdir")),
        // A subagent's own calls are seen.
        "task" | "glob" | "grep" | "list" | "lsp" | "question" | "skill" | "todowrite"
        | "webfetch" | "websearch" => None,
        _ => Some(Tool::Other),
    }
}
