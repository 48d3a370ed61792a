//! A project without specs is walked once, and the record of that hides no breach for long.

use serde_json::{Value, json};

use super::harness::start;
use crate::assert_has;
use crate::support::{Project, after_edit, before_edit, tool, wait_until};

const SPEC: &str = "# concept: Pay\n## public files\n- `api.py`\n";

fn recorded() -> Project {
    let project = Project::new("--- pay/api.py\n--- pay/fee.py\n--- app/main.py\nimport pay.fee");
    project.commit();
    project.send(&start());
    assert!(project.has_no_specs_record());
    project
}

/// Its only spec was saved in an editor, so no hook knows of it.
fn with_unseen_spec() -> Project {
    let project = recorded();
    project.write("pay/CONCEPT.md", SPEC);
    project
}

/// An edit outside the concept, which reaches into it.
fn breach() -> Value {
    after_edit("app/main.py", Some(""))
}

fn shell(event: &str, command: &str) -> Value {
    tool(event, "Bash", json!({"command": command}))
}

fn expect_breach_reported(project: &Project) {
    assert_has!(project.send(&breach()).context(), "reach-in", "app/main.py:1");
    project.wait_for_daemon();
}

#[test]
fn tool_hooks_do_not_walk_while_the_record_stands() {
    let project = with_unseen_spec();
    let read = tool("PostToolUse", "Read", json!({"file_path": "app/main.py"}));
    for payload in [before_edit("app/main.py"), breach(), read, shell("PreToolUse", "ls app/")] {
        assert!(project.send(&payload).is_silent());
        assert!(project.has_no_specs_record());
    }
}

#[test]
fn without_the_daemon_no_record_is_used() {
    let project = with_unseen_spec();
    assert_has!(project.hook(&breach()).context(), "reach-in");
}

#[test]
fn an_edit_without_a_record_writes_one() {
    for payload in [before_edit("app/main.py"), breach()] {
        let project = Project::new("--- app/main.py");
        assert!(project.send(&payload).is_silent());
        assert!(project.has_no_specs_record());
    }
}

#[test]
fn a_call_that_names_a_spec_or_comes_near_one_drops_the_record() {
    for payload in [
        start(),
        before_edit("pay/fee.py"),
        after_edit("pay/CONCEPT.md", None),
        before_edit("wyx.toml"),
        after_edit(".gitignore", None),
        tool("PostToolUse", "Read", json!({"file_path": "pay/fee.py"})),
        shell("PreToolUse", "cat pay/api.py"),
        shell("PostToolUse", "cp -R ../template ./pay"),
    ] {
        let project = with_unseen_spec();
        project.send(&payload);
        assert!(!project.has_no_specs_record(), "{payload}");
        expect_breach_reported(&project);
    }
}

#[test]
fn a_spec_that_is_about_to_be_written_drops_the_record() {
    for payload in [before_edit("pay/CONCEPT.md"), shell("PreToolUse", "cd pay; cat > CONCEPT.md")]
    {
        let project = recorded();
        project.send(&payload);
        project.write("pay/CONCEPT.md", SPEC);
        expect_breach_reported(&project);
    }
}

#[test]
fn a_command_a_new_head_or_new_settings_drop_the_record() {
    for script in [
        "wyx-client check || true",
        "wyx-client status",
        "git add -A; git commit -qm spec",
        "git add -A; git commit -qm spec; git pack-refs --all",
        "git checkout -q -b other",
        "echo 'guard = \"ask\"' > wyx.toml",
    ] {
        let project = with_unseen_spec();
        project.sh(script);
        expect_breach_reported(&project);
    }
}

#[test]
fn a_prompt_or_a_new_head_has_the_project_walked_in_the_background() {
    let prompt = json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on."});
    for (script, payload) in
        [("true", prompt), ("git checkout -q -b other", shell("PostToolUse", "make"))]
    {
        let project = with_unseen_spec();
        project.sh(script);
        assert!(project.send(&payload).is_silent());
        // `status` would drop the record itself.
        wait_until("a daemon listens", || project.runtime_dir().join("socket").exists());
        assert!(!project.has_no_specs_record());
        expect_breach_reported(&project);
    }
}
