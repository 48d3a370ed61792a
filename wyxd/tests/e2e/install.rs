//! `install`, `uninstall` and `doctor`.

use serde_json::Value;

use crate::assert_has;
use crate::support::*;

pub const HOSTS: [(&str, &str); 6] = [
    ("claude", ".claude/settings.json"),
    ("codex", ".codex/hooks.json"),
    ("copilot", ".github/hooks/wyx.json"),
    ("cursor", ".cursor/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("opencode", ".opencode/plugins/wyx.js"),
];
const SKILL: &str = ".agents/skills/wyx-map/SKILL.md";

/// Every folder, link and file, with its mode and its bytes.
pub fn state(project: &Project) -> String {
    let line = |path: &String| {
        let file = project.root.join(path);
        let mode = wyx_platform::Stat::of(&file).ok().map(|it| it.mode);
        let bytes = std::fs::read(&file).ok().map(wyx_engine::tree::digest_of);
        format!("{path} {mode:?} {:?} {bytes:?}\n", file.read_link().ok())
    };
    below(&project.root).iter().map(line).collect()
}

pub fn succeed(project: &Project, arguments: &[&str]) -> String {
    let run = project.run(arguments);
    assert_eq!((run.code, &*run.stderr), (0, ""), "{arguments:?}: {}", run.stdout);
    run.stdout
}

/// Returns the settings as `install` left them.
fn round_trip(project: &Project, host: &str, file: &str) -> String {
    let before = state(project);
    assert_has!(succeed(project, &["install", host, "--dry-run"]), "would ", file);
    assert_eq!(state(project), before);
    assert_has!(succeed(project, &["install", host]), file, "Left for you");
    let (installed, text) = (state(project), project.read(file));
    assert_has!(succeed(project, &["install", host]), "Nothing to change");
    succeed(project, &["uninstall", host, "--dry-run"]);
    assert_eq!(state(project), installed);
    succeed(project, &["uninstall", host]);
    assert_eq!(state(project), before, "{host}: {text}");
    assert_has!(succeed(project, &["uninstall", host]), "Nothing to remove");
    text
}

#[test]
fn uninstall_leaves_the_project_as_it_was() {
    let project =
        Project::new("--- .github/workflows/ci.yml\n--- .agents/skills/map/SKILL.md\nmine");
    for folder in [".claude", ".opencode/plugins"] {
        std::fs::create_dir_all(project.root.join(folder)).unwrap();
    }
    for (host, file) in HOSTS {
        let text = round_trip(&project, host, file);
        assert!(!text.contains("/tmp") && !text.contains("PLUGIN_ROOT"), "{text}");
    }
}

#[test]
fn settings_keep_their_comments_order_line_ends_and_mode() {
    let own = "\u{feff}// Ours.\r\n{\r\n\t\"z\": 1, /* z */\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [{\"hooks\": [{\"command\": \"lint\"}]}] // lint\r\n\t},\r\n\t\"a\": 2,\r\n}";
    let project = Project::new("");
    for (host, file) in &HOSTS[..5] {
        for text in
            ["", "{}", "{\"hooks\":{}}\n", "{\"version\": 1, \"hooks\": {\"Stop\": [ ]}}", own]
        {
            project.write(file, text);
            if cfg!(unix) {
                project.sh(&format!("chmod 640 {file}"));
            }
            let installed = round_trip(&project, host, file);
            if text == own {
                assert!(
                    installed.starts_with(&own[..40]) && installed.ends_with("\t\"a\": 2,\r\n}")
                );
                assert_has!(installed, " // lint\r\n\t\t\"", "\r\n\t\t\t{\r\n");
                assert!(!installed.replace("\r\n", "").contains('\n'));
            } else {
                serde_json::from_str::<Value>(&installed).unwrap();
            }
        }
    }
}

#[test]
fn what_the_user_adds_after_install_stays() {
    let (project, file) = (Project::new(""), HOSTS[1].1);
    succeed(&project, &["install", "codex"]);
    project.replace(file, "\"hooks\": [", "\"hooks\": [{\"command\": \"lint\"},");
    assert_has!(succeed(&project, &["install", "codex"]), "Nothing to change");
    succeed(&project, &["uninstall", "codex"]);
    let left: Value = serde_json::from_str(&project.read(file)).unwrap();
    assert_eq!(left.to_string(), r#"{"hooks":{"SessionStart":[{"hooks":[{"command":"lint"}]}]}}"#);
}

#[test]
fn settings_that_do_not_parse_change_nothing() {
    let (project, file) = (Project::new(""), HOSTS[4].1);
    let deep = "[".repeat(100_000);
    let texts =
        ["{\"a\": 1 \"b\": 2}", "{", "[]", "{\"hooks\": []}", "{a: 1}", "<<<<<<< HEAD\n{}", &deep];
    for bytes in texts.map(str::as_bytes).into_iter().chain([&b"\xff\xfe{\0}\0"[..]]) {
        project.write(file, bytes);
        let before = state(&project);
        for command in ["install", "uninstall"] {
            let run = project.run(&[command, "claude", "gemini"]);
            assert_eq!((run.code, state(&project)), (2, before.clone()));
            assert_has!(run.stderr, file);
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn links_are_followed_inside_the_project_only() {
    let project = Project::new("--- config/claude.json\n{}");
    project.sh("mkdir -p .claude .agents/skills ../outside; ln -s ../config/claude.json .claude/settings.json
                ln -s ../.agents/skills .claude/skills; ln -s ../outside .codex; ln -s ../nowhere .gemini");
    let before = state(&project);
    for host in ["codex", "gemini"] {
        assert_eq!(project.run(&["install", host]).code, 2);
    }
    assert_eq!(project.sh("ls ../outside"), "");
    succeed(&project, &["install", "claude", "cursor"]);
    assert_has!(project.read("config/claude.json"), "wyx-client hook");
    succeed(&project, &["uninstall", "claude"]);
    assert_has!(project.read(SKILL), "\nname: wyx-map\n");
    succeed(&project, &["uninstall", "cursor"]);
    assert_eq!(state(&project), before);
}

#[test]
fn shared_skills_stay_while_a_host_needs_them() {
    let project = Project::new("");
    std::fs::create_dir(project.root.join(".gemini")).unwrap();
    let before = state(&project);
    succeed(&project, &["install", "codex"]);
    let with_codex = state(&project);
    succeed(&project, &["install", "gemini"]);
    assert_has!(succeed(&project, &["uninstall", "gemini"]), "stay, for Codex");
    assert_eq!(state(&project), with_codex);
    std::fs::remove_file(project.root.join(".wyx-install.json")).unwrap();
    succeed(&project, &["uninstall", "codex"]);
    assert_eq!(state(&project), before);
}

#[test]
fn a_users_own_or_edited_skill_is_never_touched() {
    let project = Project::new(&format!("--- {SKILL}\nmine"));
    assert_has!(succeed(&project, &["install", "codex"]), "wyx-map is left alone");
    let edited = ".agents/skills/wyx-audit/SKILL.md";
    project.write(edited, project.read(edited) + "More.\n");
    for command in ["install", "uninstall"] {
        assert_has!(succeed(&project, &[command, "codex"]), "wyx-audit is left alone");
        assert_eq!(project.read(SKILL), "mine\n");
        assert!(project.read(edited).ends_with("More.\n"));
    }
    let files = below(&project.root).into_iter().filter(|path| project.root.join(path).is_file());
    let is_kept = |path: &str| path.contains("/wyx-audit/") || [SKILL, "wyx.toml"].contains(&path);
    assert_eq!(Vec::from_iter(files.filter(|path| !is_kept(path))), [""; 0]);
}

#[test]
fn install_replaces_what_an_older_version_wrote() {
    let project = Project::new("");
    succeed(&project, &["install", "codex"]);
    let current = state(&project);
    let mut ledger: Value = serde_json::from_str(&project.read(".wyx-install.json")).unwrap();
    for path in [SKILL, ".agents/skills/wyx-gone/SKILL.md"] {
        project.write(path, "old\r\n");
        ledger["files"][path] = format!("{:016x}", wyx_engine::text::digest("old\n")).into();
    }
    project.write(".wyx-install.json", ledger.to_string());
    project.replace(HOSTS[1].1, "\"Stop\"", "\"Gone\"");
    assert_has!(
        project.run(&["doctor"]).stdout,
        "out of date",
        "Fix: Run `wyx-client install codex`"
    );
    succeed(&project, &["install", "codex"]);
    assert_eq!(state(&project), current);
}

#[test]
fn with_no_host_it_lists_those_found() {
    let project = Project::new("--- .cursor/rules/a.mdc");
    succeed(&project, &["install", "codex"]);
    let before = state(&project);
    assert_has!(succeed(&project, &["install"]), "wyx is set up", "the project has .cursor");
    assert_eq!(project.run(&["install", "emacs"]).code, 2);
    assert_eq!(
        finish(project.command(&["install", "claude"]).env(HOME, &project.root), b"").code,
        2
    );
    assert_eq!(state(&project), before);
}

#[test]
fn doctor_makes_a_round_trip_and_leaves_the_daemon_as_it_was() {
    let project = Project::example();
    succeed(&project, &["install", "claude", "opencode"]);
    for is_running in [false, true] {
        assert_has!(
            succeed(&project, &["doctor"]),
            "of the same build",
            "answered a hook",
            "watching 8 folders",
            "0 problems"
        );
        assert_eq!(project.status()["running"], is_running);
        project.start_daemon();
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a POSIX shell")]
fn doctor_gives_each_problem_its_fix() {
    let project = Project::example();
    succeed(&project, &["install", "codex", "claude"]);
    project.write("wyx.toml", "guard = 3");
    project.replace(HOSTS[0].1, "{", "{\"disableAllHooks\": true,");
    project.replace(HOSTS[1].1, "{", "");
    project.sh("mkdir ../old; printf '#!/bin/sh\\necho wyx-client 0.0.1' >../old/wyx-client; chmod +x ../old/*
                echo text >../spec; mkdir src/x; ln -s ../../../spec src/x/CONCEPT.md");
    for (folder, problem) in [("old", "of another build"), ("none", "is not on PATH")] {
        let run = finish(
            project.command(&["doctor"]).env("PATH", project.sandbox.path().join(folder)),
            b"",
        );
        assert_has!(
            run.stdout,
            problem,
            "wyx.toml:1",
            "switches all hooks off",
            ".codex/hooks.json does not parse",
            "src/x/CONCEPT.md is not in force"
        );
        assert_eq!((run.code, run.stdout.matches("Fix: ").count()), (1, 5), "{}", run.stdout);
    }
}
