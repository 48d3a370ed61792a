//! The other hosts' payloads and replies. tests/hosts runs the hosts themselves, all but Cursor.

use serde_json::{Value, json};

use crate::assert_has;
use crate::support::*;

const FILE: &str = "src/payments/refund.ts";
const CLEAN: &str = "export const refund = 1;";
const IMPORT: &str = "import { findOrder } from \"../orders/repository\";";
const VIOLATION: &str =
    "import { findOrder } from \"../orders/repository\";\nexport const refund = findOrder;";
const ADDED: &str = "this edit added 1 boundary finding";
const BOUNDARIES: &str = "src/payments/CONCEPT.md (concept:";

fn shop(text: &str, guard: &str) -> Project {
    let project = Project::example();
    project.write(FILE, format!("{text}\n"));
    project.write("wyx.toml", format!("guard = \"{guard}\""));
    project
}

fn with(mut payload: Value, fields: Value) -> Value {
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    payload
}

fn patch(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch\n")
}

fn violating_patch() -> String {
    patch(&format!("*** Update File: {FILE}\n@@\n-{CLEAN}\n+{}", VIOLATION.replace('\n', "\n+")))
}

fn codex(event: &str, patch: &str) -> Value {
    with(tool(event, "apply_patch", json!({"command": patch})), json!({"turn_id": "t"}))
}

fn cursor(event: &str, fields: Value) -> Value {
    let common = json!({"hook_event_name": event, "conversation_id": "c", "generation_id": "g", "cursor_version": "3.7"});
    with(common, fields)
}

fn cursor_tool(event: &str, name: &str, input: Value) -> Value {
    cursor(event, json!({"tool_name": name, "tool_input": input, "tool_use_id": "u", "cwd": ""}))
}

/// One violating edit in each host's words: before it, after it, and where the two replies go.
fn edits() -> Vec<(Value, Value, &'static str, &'static str)> {
    let both = |payload: &dyn Fn(&str) -> Value, [before, after]: [&str; 2], context, reason| {
        (payload(before), payload(after), context, reason)
    };
    let (events, time) = (["PreToolUse", "PostToolUse"], json!({"timestamp": "2027-01-02"}));
    let nested = "/hookSpecificOutput/additionalContext";
    let snake = json!({"file_path": FILE, "old_string": CLEAN, "new_string": VIOLATION});
    let short = json!({"path": FILE, "old_str": CLEAN, "new_str": VIOLATION});
    let copilot = |payload: &dyn Fn(&str) -> Value| {
        both(payload, events, "/additionalContext", "/permissionDecisionReason")
    };
    let camel = |event: &str, arguments: Value| {
        let result = (event == "PostToolUse").then(|| json!({"resultType": "success"}));
        json!({"timestamp": 1, "toolName": "edit", "toolArgs": arguments, "toolResult": result})
    };
    let opencode = |name: &str, args: Value| {
        let call = |hook: &str| json!({"hook": hook, "input": {"tool": name, "args": args}, "output": {"args": args}});
        both(&call, ["tool.execute.before", "tool.execute.after"], "/context", "/deny")
    };
    vec![
        both(
            &|it| codex(it, &violating_patch()),
            events,
            nested,
            "/hookSpecificOutput/permissionDecisionReason",
        ),
        both(
            &|it| tool(it, "replace", snake.clone()),
            ["BeforeTool", "AfterTool"],
            nested,
            "/reason",
        ),
        copilot(&|it| with(tool(it, "Edit", short.clone()), time.clone())),
        copilot(&|it| with(tool(it, "Edit", violating_patch().into()), time.clone())),
        copilot(&|it| camel(it, short.clone())),
        copilot(&|it| camel(it, short.to_string().into())),
        opencode("edit", json!({"filePath": FILE, "oldString": CLEAN, "newString": VIOLATION})),
        opencode("apply_patch", json!({"patchText": violating_patch()})),
        both(
            &|it| with(cursor_tool(it, "Write", snake.clone()), json!({"conversation_id": null})),
            ["preToolUse", "postToolUse"],
            "/additional_context",
            "/agent_message",
        ),
    ]
}

fn text_at<'r>(reply: &'r Reply, pointer: &str) -> &'r str {
    reply.0.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

#[test]
fn each_host_gets_the_boundaries_and_the_finding_once_in_its_own_shape() {
    let project = shop(CLEAN, "off");
    for (before, after, context, reason) in edits() {
        project.write(FILE, CLEAN);
        let first = project.hook(&before);
        assert_eq!(text_at(&first, reason), "", "nothing blocks without the guard");
        project.write(FILE, VIOLATION);
        let second = project.hook(&after);
        let heard = [text_at(&first, context), text_at(&second, context)].concat();
        assert_eq!(
            [ADDED, BOUNDARIES].map(|it| heard.matches(it).count()),
            [1, 1],
            "{after}: {heard}"
        );
        assert_eq!(second.0.as_object().unwrap().len(), 1, "{second:?}");
    }
}

#[test]
fn the_guard_stops_each_hosts_edit_and_only_copilot_is_asked_to_ask() {
    let project = shop(CLEAN, "ask");
    for (before, _, context, reason) in edits() {
        let reply = project.hook(&before);
        assert_has!(text_at(&reply, reason), "would add 1 boundary finding");
        let asks = reply.0.to_string().contains("\"ask\"");
        assert_eq!(asks, context == "/additionalContext", "{reply:?}");
        assert_eq!(text_at(&reply, reason).contains("makes the edit themselves"), !asks);
    }
}

#[test]
fn a_patch_is_judged_file_by_file_and_only_for_what_it_added() {
    let project = shop(&format!("// Old.\n{VIOLATION}"), "off");
    for path in ["src/payments/moved.ts", "src/inventory/new.ts", "src/inventory/from-orders.ts"] {
        project.write(path, format!("{VIOLATION}\r\n"));
    }
    let body = format!(
        "*** Update File: {FILE}\n@@\n+// Old.\n {IMPORT}\n\
         *** Update File: src/payments/was.ts\n*** Move to: src/payments/moved.ts\n\
         *** Update File: src/orders/was.ts\n*** Move to: src/inventory/from-orders.ts\n\
         *** Add File: src/inventory/new.ts\n+{IMPORT}\n*** Delete File: src/db/gone.ts"
    );
    let reply = project.hook(&codex("PostToolUse", &patch(&body)));
    assert_has!(reply.context(), "added 2 boundary", "inventory/new.ts:1", "from-orders.ts:1");
}

#[test]
fn the_guard_sees_a_spec_deleted_by_a_patch_and_an_edit_with_other_indentation() {
    let project = shop(&format!("if (true) {{\n\t{CLEAN}\n}}"), "deny");
    let reply =
        project.hook(&codex("PreToolUse", &patch("*** Delete File: src/orders/CONCEPT.md")));
    assert_has!(reply.reason(), "would allow more");
    let old = format!("if (true) {{\n    {CLEAN}\n}}");
    let input = json!({"file_path": FILE, "old_string": old, "new_string": VIOLATION});
    assert_eq!(project.hook(&tool("BeforeTool", "replace", input)).0["decision"], "deny");
}

#[test]
fn only_the_users_own_approval_lets_a_held_edit_through() {
    let project = shop(CLEAN, "ask").with_daemon();
    let send =
        |payload: Value| project.send(&with(payload, json!({"session_id": "s", "turn_id": "t"})));
    let edit = || send(codex("PreToolUse", &violating_patch()));
    let say = |prompt: &str, agent: &str| {
        send(json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt, "agent_id": agent}))
    };
    say("wyx approve", "");
    let held = edit();
    assert_has!(held.notice(), "`wyx approve`");
    for (prompt, agent) in
        [("wyx approve", "sub"), (held.reason(), ""), ("wyx approve means what?", "")]
    {
        say(prompt, agent);
        assert_eq!(edit().decision(), "deny", "{prompt}");
    }
    say("Why?", "");
    say("`WYX approve`, and go on", "");
    assert_eq!(edit().decision(), "");
    let other =
        violating_patch().replace(&format!("Update File: {FILE}"), "Add File: src/inventory/a.ts");
    assert_eq!(send(codex("PreToolUse", &other)).decision(), "deny");
}

#[test]
fn what_gemini_puts_before_a_prompt_names_no_module() {
    let project = Project::example().with_daemon();
    let prompt = "<hook_context>src/payments/CONCEPT.md</hook_context>\n\nSee src/db";
    let reply = project
        .send(&json!({"hook_event_name": "BeforeAgent", "session_id": "s", "prompt": prompt}));
    assert_has!(reply.context(), "src/db/CONCEPT.md (concept:");
    assert!(!reply.context().contains(BOUNDARIES));
}

#[test]
fn an_edit_that_failed_in_gemini_added_nothing() {
    let payload = tool("AfterTool", "write_file", json!({"file_path": FILE, "content": VIOLATION}));
    let failed = with(payload, json!({"tool_response": {"error": {"type": "permission_denied"}}}));
    assert!(shop(VIOLATION, "off").hook(&failed).is_silent());
}

#[test]
fn the_pointer_names_the_skill_as_each_host_does() {
    let project = Project::new("");
    let start = |fields| with(json!({"hook_event_name": "SessionStart"}), fields);
    for (arguments, payload, skill) in [
        (&["hook"][..], start(json!({})), "/wyx:audit"),
        (&["hook", "--from", "plugin"], start(json!({})), "/wyx:audit"),
        (&["hook", "--from", "claude"], start(json!({})), "/wyx-audit"),
        (&["hook"], start(json!({"transcript_path": "/a/rollout-1.jsonl"})), "$wyx-audit"),
        (
            &["hook"],
            start(json!({"transcript_path": "/a/b.jsonl", "timestamp": "1"})),
            "/wyx-audit",
        ),
        (&["hook", "sessionStart"], json!({"timestamp": 1, "sessionId": "s"}), "/wyx-audit"),
        (
            &["hook"],
            json!({"hook": "event", "input": {"event": {"type": "session.created"}}}),
            "/wyx-audit",
        ),
        (&["hook"], cursor("sessionStart", json!({})), "/wyx-audit"),
    ] {
        assert_has!(
            finish(&mut project.command(arguments), payload.to_string().as_bytes()).stdout,
            skill
        );
    }
}

#[test]
fn a_conversation_in_cursor() {
    let project = shop(VIOLATION, "ask").with_daemon();
    let heard = |payload| text_at(&project.send(&payload), "/additional_context").to_string();
    let say = |prompt: &str| project.send(&cursor("beforeSubmitPrompt", json!({"prompt": prompt})));
    let read = || heard(cursor_tool("postToolUse", "Read", json!({"file_path": FILE})));
    assert_has!(
        heard(cursor("sessionStart", json!({"workspace_roots": [project.root]}))),
        "6 specs"
    );
    assert!(say("Work in src/payments").is_silent());
    assert_has!(read(), BOUNDARIES);
    assert_eq!(read(), "");
    assert!(project.send(&cursor("preCompact", json!({"trigger": "auto"}))).is_silent());
    assert_has!(read(), BOUNDARIES);

    let call = |name: &str, input: Value, path: &str, text: &str| {
        assert!(project.send(&cursor_tool("preToolUse", name, input.clone())).is_silent());
        project.write(path, text);
        heard(cursor_tool("postToolUse", name, input))
    };
    let write = |path: &str, text: &str| {
        call("Write", json!({"file_path": path, "content": text}), path, text)
    };
    assert!(!write(FILE, &format!("// Refunds.\n{VIOLATION}")).contains("boundary finding"));
    let new = "src/inventory/new.ts";
    let held = project.send(&cursor_tool(
        "preToolUse",
        "Write",
        json!({"path": new, "contents": VIOLATION}),
    ));
    assert_eq!(held.0["permission"], "deny");
    say("wyx approve");
    assert_has!(write(new, VIOLATION), ADDED);
    assert_has!(
        call("Shell", json!({"command": "make"}), "src/payments/a.ts", VIOLATION),
        "a.ts:1"
    );
    assert_has!(call("MCP:save", json!({}), "src/payments/b.ts", VIOLATION), "b.ts:1");
    assert!(project.send(&cursor("stop", json!({"status": "completed"}))).is_silent());
}

#[test]
fn of_all_the_hooks_that_a_host_loads_one_answers() {
    let project = Project::example();
    let payloads = [
        before_edit(FILE),
        with(tool("PreToolUse", "Write", json!({"path": FILE})), json!({"timestamp": "1"})),
        with(
            cursor_tool("postToolUse", "Write", json!({"file_path": FILE})),
            json!({"conversation_id": null}),
        ),
    ];
    let answering = |source: &str| {
        let answers = |payload: &Value| {
            let run = project.both(&["hook", "--from", source], payload.to_string().as_bytes());
            !run.stdout.is_empty()
        };
        payloads.each_ref().map(answers)
    };
    assert_eq!(answering("plugin"), [true; 3]);
    project.run(&["install", "claude"]);
    assert_eq!((answering("plugin"), answering("claude")), ([false; 3], [true; 3]));
    project.run(&["install", "copilot", "cursor"]);
    assert_eq!(answering("claude"), [true, false, false]);
    assert!(payloads.iter().all(|payload| !project.hook(payload).is_silent()));
}
