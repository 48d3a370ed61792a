//! The commands that `install` writes, run as the hosts run them.

use serde_json::{Value, json};

use crate::assert_has;
use crate::install::{HOSTS, state, succeed};
use crate::support::*;

/// What version 0.1.0 wrote for all hosts, but for `.claude/skills`, which equals `.agents/skills`.
const RELEASED: &str = include_str!("fixtures/installed-by-0.1.0.txt");

fn add_released_files(project: &Project) {
    project.add(RELEASED);
    project.sh("cp -R .agents/skills .claude/skills");
}

fn commands(settings: &Value) -> Vec<String> {
    match settings {
        Value::String(text) if text.contains("wyx-client hook") => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(commands).collect(),
        Value::Object(fields) => {
            let posix = fields
                .iter()
                .filter(|(key, _)| !["powershell", "commandWindows"].contains(&key.as_str()));
            posix.flat_map(|(_, value)| commands(value)).collect()
        }
        _ => Vec::new(),
    }
}

fn commands_in(text: &str) -> Vec<String> {
    let mut found = commands(&serde_json::from_str(text).unwrap());
    found.dedup();
    assert!(!found.is_empty());
    found
}

/// A payload after a write of [`REFUND`], and where the host expects the context.
pub fn after_write(host: &str) -> (Value, &'static str) {
    let nested = "/hookSpecificOutput/additionalContext";
    let input = json!({"file_path": REFUND, "content": REACH_IN});
    let patch = format!("*** Begin Patch\n*** Add File: {REFUND}\n+{REACH_IN}*** End Patch\n");
    let (mut payload, pointer) = match host {
        "claude" => (tool("PostToolUse", "Write", input), nested),
        "codex" => (tool("PostToolUse", "apply_patch", json!({"command": patch})), nested),
        "copilot" => (tool("PostToolUse", "Edit", patch.into()), "/additionalContext"),
        "cursor" => (tool("postToolUse", "Write", input), "/additional_context"),
        _ => (tool("AfterTool", "write_file", input), nested),
    };
    match host {
        "copilot" => payload["timestamp"] = "2027-01-02".into(),
        "cursor" => payload["cursor_version"] = "3.7".into(),
        _ => {}
    }
    (payload, pointer)
}

fn assert_told(project: &Project, script: &str, input: &str, pointer: &str) {
    for no_daemon in ["1", "0"] {
        let mut shell = project.program("sh");
        shell.args(["-c", script]).env("WYX_NO_DAEMON", no_daemon);
        let reply = Reply::of(finish(&mut shell, input.as_bytes()));
        let context = reply.0.pointer(pointer).unwrap_or_else(|| panic!("{script}: {reply:?}"));
        assert_has!(context, "refund.ts:1");
    }
}

pub fn shop_with_breach() -> Project {
    let project = Project::example().with_daemon();
    project.write(REFUND, REACH_IN);
    project
}

#[test]
fn each_command_takes_its_payload_from_a_pipe_or_an_appended_here_document() {
    let project = shop_with_breach();
    let assert_answers = |host: &str, settings: &str| {
        let (payload, pointer) = after_write(host);
        for command in commands_in(settings) {
            assert_told(&project, &command, &payload.to_string(), pointer);
            assert_told(&project, &format!("{command} <<'EOF'\n{payload}\nEOF"), "", pointer);
        }
    };
    let plugin = std::fs::read_to_string(repository().join("plugin/hooks.json")).unwrap();
    assert_answers("cursor", &plugin);
    for (host, file) in &HOSTS[..5] {
        succeed(&project, &["install", host]);
        assert_answers(host, &project.read(file));
    }
}

#[test]
fn a_hook_that_names_its_host_ignores_the_fields_of_others() {
    let project = shop_with_breach();
    for (host, file) in &HOSTS[1..5] {
        succeed(&project, &["install", host]);
        let (mut payload, pointer) = after_write(host);
        for key in ["timestamp", "turn_id", "cursor_version", "conversation_id", "toolName"] {
            payload[key] = "1".into();
        }
        assert_told(&project, &commands_in(&project.read(file))[0], &payload.to_string(), pointer);
    }
}

#[test]
fn released_files_still_work() {
    let project = shop_with_breach();
    add_released_files(&project);
    for (host, file) in &HOSTS[..5] {
        let (payload, pointer) = after_write(host);
        assert_told(&project, &commands_in(&project.read(file))[0], &payload.to_string(), pointer);
    }
    assert_has!(project.read(HOSTS[5].1), r#"spawnSync("wyx-client", ["hook"]"#);
    let input = json!({"tool": "write", "args": {"filePath": REFUND, "content": REACH_IN}});
    let payload = json!({"hook": "tool.execute.after", "input": input});
    assert_told(&project, "wyx-client hook", &payload.to_string(), "/context");
}

#[test]
fn released_files_upgrade_and_uninstall_cleanly() {
    let project = Project::new("");
    let on_all = |command| {
        let arguments: Vec<&str> = [command].into_iter().chain(HOSTS.map(|it| it.0)).collect();
        let output = succeed(&project, &arguments);
        assert!(!output.contains("left alone") && !output.contains("Warning"), "{output}");
        state(&project)
    };
    let (empty, current) = (state(&project), on_all("install"));
    on_all("uninstall");

    add_released_files(&project);
    assert_eq!(on_all("uninstall"), empty);

    add_released_files(&project);
    let run = project.run(&["doctor"]);
    assert_eq!(run.code, 1);
    assert_has!(
        run.stdout,
        "its CLI sends nothing to\n         Fix: Run `wyx-client install cursor`"
    );
    assert_eq!(on_all("install"), current);
    assert_has!(succeed(&project, &["doctor"]), "0 problems");
    assert_eq!(on_all("uninstall"), empty);
}
