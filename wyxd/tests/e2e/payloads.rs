//! Payloads that are odd or say too little, none of which may let a breach pass in silence.

use serde_json::{Value, json};

use crate::assert_has;
use crate::support::*;

const TOLD: &str = "added 1 boundary finding";

fn send(project: &Project, host: &str, payload: &Value) -> String {
    finish(&mut project.command(&["hook", "--host", host]), payload.to_string().as_bytes()).stdout
}

/// The payloads before and after one replacement, in each host that sends no old text.
fn replacements(old: &str, new: &str) -> [(&'static str, [Value; 2]); 3] {
    let args = json!({"filePath": REFUND, "oldString": old, "newString": new});
    let opencode = |hook| json!({"hook": hook, "input": {"tool": "edit", "args": args}, "output": {"args": args}});
    let copilot = json!({"path": REFUND, "old_str": old, "new_str": new});
    let cursor = json!({"file_path": REFUND, "old_string": old, "new_string": new});
    [
        ("opencode", ["tool.execute.before", "tool.execute.after"].map(opencode)),
        ("copilot", ["PreToolUse", "PostToolUse"].map(|it| tool(it, "Edit", copilot.clone()))),
        ("cursor", ["preToolUse", "postToolUse"].map(|it| tool(it, "Write", cursor.clone()))),
    ]
}

/// Returns what each host is told of the edit with nothing saved, and then with the text saved.
fn told_of(project: &Project, text: &str, old: &str, new: &str) -> Vec<[String; 2]> {
    let told = |(host, mut payloads): (&str, [Value; 2])| {
        let edited = text.replacen(old, new, 1);
        project.write(REFUND, &edited);
        let guessed = project.both(&["hook", "--host", host], payloads[1].to_string().as_bytes());
        for payload in &mut payloads {
            payload["session_id"] = host.into();
            payload["mainSessionID"] = host.into();
        }
        project.write(REFUND, text);
        send(project, host, &payloads[0]);
        project.write(REFUND, &edited);
        [guessed.stdout, send(project, host, &payloads[1])]
    };
    replacements(old, new).into_iter().map(told).collect()
}

#[test]
fn an_edit_whose_place_the_payload_does_not_give_is_told() {
    let project = Project::example();
    project.write("src/payments/repository.ts", "export const save = 1;\n");
    let own = "import { save } from \"./repository\";\n";
    let public = REACH_IN.replace("repository", "service");
    for (text, old, new) in [
        (format!("{own}{public}"), "/service\";", "/repository\";"),
        (format!("{public}{own}"), "service", "repository"),
        (format!("/*\n{REACH_IN}*/\nlet a;\n"), "let a;\n", REACH_IN),
        (format!("{own}// {REACH_IN}"), "// ", ""),
        (format!("{own}{}", REACH_IN.replace("import", "import type")), " type", ""),
    ] {
        for told in told_of(&project, &text, old, new).concat() {
            assert_has!(told, TOLD);
        }
    }
}

#[test]
fn an_old_finding_is_not_laid_to_such_an_edit() {
    let project = Project::example();
    let text = format!("{REACH_IN}let a = 1;\nlet b = 2;\n");
    for (old, new) in [("= 2;", "= 1;"), ("let b = 2;\n", "")] {
        for told in told_of(&project, &text, old, new).concat() {
            assert!(!told.contains("boundary finding"), "{told}");
        }
    }
    // Here the guess takes the old import for a part of the edit, and the saved text does not.
    let text = format!("{REACH_IN}// service\n");
    for [guessed, saved] in told_of(&project, &text, "service", "repository") {
        assert_has!(guessed, TOLD);
        assert!(!saved.contains("boundary finding"), "{saved}");
    }
}

#[test]
fn claude_code_is_answered_whatever_field_it_adds() {
    let project = Project::example().with_daemon();
    project.write(REFUND, REACH_IN);
    let keys = ["timestamp", "turn_id", "tool_result", "toolName", "conversation_id", "hook"];
    for arguments in [&["hook"][..], &["hook", "--from", "claude"], &["hook", "--from=plugin"]] {
        for key in keys {
            let session = format!("{key}{}", arguments.len());
            let send = |mut payload: Value| {
                payload[key] = "1".into();
                payload["session_id"] = session.clone().into();
                payload["transcript_path"] = format!("/a/{session}.jsonl").into();
                Reply::of(finish(&mut project.command(arguments), payload.to_string().as_bytes()))
            };
            assert_has!(send(json!({"hook_event_name": "SessionStart"})).context(), "6 specs");
            let shell = |event| send(tool(event, "Bash", json!({"command": "make"})));
            project.write(REFUND, "");
            shell("PreToolUse");
            project.write(REFUND, REACH_IN);
            assert_has!(shell("PostToolUseFailure").context(), "refund.ts:1");

            let mut edit = after_edit(REFUND, None);
            edit[key] = "1".into();
            let reply = Reply::of(project.both(arguments, edit.to_string().as_bytes()));
            assert_has!(reply.context(), TOLD);
        }
    }
}

#[test]
fn a_raw_control_character_in_a_string_stands_for_itself() {
    let project = Project::example();
    project.write("wyx.toml", "guard = \"deny\"");
    let content = format!("// \"quoted\\\" @\n\n{REACH_IN}");
    let write = tool("PreToolUse", "Write", json!({"file_path": REFUND, "content": content}));
    for raw in ["\t", "\u{1b}", "\0", "\\\t", "\u{7f}"] {
        let payload = format!("{write:#}\r\n").replace("\\n", "\n").replace('@', raw);
        let reply = Reply::of(project.both(&["hook"], payload.as_bytes()));
        assert_has!(reply.reason(), "refund.ts:3");
    }
    let arguments = json!({"path": REFUND, "file_text": REACH_IN}).to_string().replace("\\n", "\n");
    let reply = project.hook(&json!({"toolName": "create", "toolArgs": arguments}));
    assert_has!(reply.0["permissionDecisionReason"], "refund.ts:1");
}

#[test]
fn any_call_that_may_write_is_judged_by_what_it_changed() {
    let project = Project::example().with_daemon();
    let (shell, unknown) = (json!({"command": "make"}), json!({"target": REFUND}));
    let calls = [
        ("claude", ["PreToolUse", "PostToolUse"], "PowerShell", &shell),
        ("claude", ["PreToolUse", "PostToolUseFailure"], "PowerShell", &shell),
        ("cursor", ["preToolUse", "postToolUseFailure"], "Shell", &shell),
        ("cursor", ["preToolUse", "postToolUseFailure"], "MCP:save", &unknown),
        ("cursor", ["preToolUse", "postToolUse"], "Write", &unknown),
        ("copilot", ["PreToolUse", "PostToolUse"], "read_bash", &unknown),
        ("copilot", ["PreToolUse", "PostToolUse"], "Edit", &unknown),
        ("codex", ["PreToolUse", "PostToolUse"], "apply_patch", &unknown),
        ("codex", ["PreToolUse", "PostToolUse"], "Bash", &json!({"command": ["make"]})),
        ("gemini", ["BeforeTool", "AfterTool"], "replace", &unknown),
    ];
    for (number, (host, events, name, input)) in calls.into_iter().enumerate() {
        assert_matchers_name(&project, host, &events, name);
        let [before, mut after] = events.map(|event| {
            let mut payload = tool(event, name, input.clone());
            payload["session_id"] = number.to_string().into();
            payload
        });
        project.write(REFUND, "");
        send(&project, host, &before);
        project.write(REFUND, REACH_IN);
        assert_has!(send(&project, host, &after), "refund.ts:1");
        // With no memory of the files before it, the call gets the same answer from both paths.
        after["session_id"].take();
        project.both(&["hook", "--host", host], after.to_string().as_bytes());
    }
}

/// A host runs no hook for a tool that the installed matchers leave out.
fn assert_matchers_name(project: &Project, host: &str, events: &[&str], tool: &str) {
    crate::install::succeed(project, &["install", host]);
    let (_, file) = crate::install::HOSTS.iter().find(|(name, _)| *name == host).unwrap();
    let settings: Value = serde_json::from_str(&project.read(file)).unwrap();
    for event in events {
        let matcher = settings["hooks"][event][0]["matcher"].as_str().unwrap();
        let mut names = matcher.trim_matches(['^', '(', ')', '$']).split('|');
        assert!(names.any(|name| tool.starts_with(name)), "{host} {event}: {matcher}");
    }
}

#[test]
fn overlapping_calls_without_ids_are_told_apart() {
    let project = Project::example().with_daemon();
    let call = |event, name: &str| {
        let mut payload = tool(event, "mcp_files_save", json!({"name": name}));
        payload["session_id"] = "s".into();
        send(&project, "gemini", &payload)
    };
    call("BeforeTool", "a");
    call("BeforeTool", "b");
    call("AfterTool", "a");
    project.write(REFUND, REACH_IN);
    assert_has!(call("AfterTool", "b"), "refund.ts:1");
}

#[test]
fn gemini_says_which_file_a_short_path_meant() {
    let project = Project::example();
    project.write(REFUND, REACH_IN);
    let input = json!({"file_path": "refund.ts", "old_string": "a", "new_string": REACH_IN});
    let mut payload = tool("AfterTool", "replace", input);
    let display = json!({"filePath": project.root.join(REFUND), "originalContent": "a"});
    payload["tool_response"] = json!({"returnDisplay": display});
    assert_has!(project.hook(&payload).context(), TOLD);
}
