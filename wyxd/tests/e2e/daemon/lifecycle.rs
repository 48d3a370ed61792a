//! When a daemon starts, and when it ends.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use super::harness::{SHOP, is_alive, lacks_linux, signal, start, timed, wait_for_exit};
use crate::assert_has;
use crate::support::{Project, Reply, after_edit, before_edit, finish, tool, wait_until};

fn start_with(project: &Project, variables: &[(&str, &str)]) -> i32 {
    let mut hook = project.command(&["hook"]);
    Reply::of(finish(hook.envs(variables.iter().copied()), start().to_string().as_bytes()));
    project.wait_for_daemon();
    project.daemon()
}

#[test]
fn twelve_simultaneous_starts_leave_one_daemon() {
    for _ in 0..5 {
        let project = Project::new(SHOP);
        std::thread::scope(|scope| {
            for _ in 0..12 {
                scope.spawn(|| assert_eq!(project.send(&start()), project.send_directly(&start())));
            }
        });
        project.wait_for_daemon();
        let command = format!("serve {}", project.root.display());
        let daemons = || project.sh("ps -ww -A -o args=").matches(&command).count();
        wait_until("the others have exited", || daemons() == 1);
        assert_eq!(project.log().matches("starting").count(), 1);
    }
}

#[test]
fn an_idle_daemon_exits_and_the_next_hook_brings_one_back() {
    let project = Project::new(SHOP);
    let mut hook = project.command(&["hook"]);
    finish(hook.env("WYX_IDLE_SECONDS", "1"), start().to_string().as_bytes());
    wait_until("it has exited", || project.log().contains("exiting: it was idle"));
    wait_until("a hook starts another", || {
        project.send(&tool("PreToolUse", "Bash", json!({"command": "ls"})));
        project.status()["running"] == true
    });
}

#[test]
fn a_daemon_inherits_no_secret() {
    if lacks_linux() {
        return;
    }
    let project = Project::new(SHOP);
    let daemon = start_with(&project, &[("API_KEY", "secret"), ("WYX_LOG", "debug")]);
    let environment = fs::read_to_string(format!("/proc/{daemon}/environ")).unwrap();
    let names = environment.split_terminator('\0').map(|entry| entry.split('=').next().unwrap());
    assert_eq!(names.collect::<Vec<_>>(), ["HOME", "PATH", "WYX_LOG", "WYX_RUNTIME_DIR"]);
    assert_eq!(fs::read_link(format!("/proc/{daemon}/cwd")).unwrap().as_os_str(), "/");
}

#[test]
fn a_daemon_inherits_no_descriptor_and_leaves_the_session() {
    let project = Project::new(SHOP);
    assert_has!(project.sh("echo {} | wyx-client hook SessionStart 3>&1 9>&2 | cat"), "2 specs");
    project.wait_for_daemon();
    // SAFETY: `getsid` has no preconditions. rustix's cannot return the 0 that stands for a session
    // outside this PID namespace, as in a container.
    let [theirs, ours] = [project.daemon(), 0].map(|process| unsafe { libc::getsid(process) });
    assert!(theirs > 0 && theirs != ours, "the daemon is in session {theirs}");
}

#[test]
fn a_daemon_exits_when_its_root_is_removed() {
    let project = Project::new(SHOP).with_daemon();
    let daemon = project.daemon();
    fs::remove_dir_all(&project.root).unwrap();
    timed("exit after the root's removal", || wait_for_exit(daemon));
    assert_eq!(fs::read_dir(project.runtime_parent()).unwrap().count(), 0);
}

#[test]
fn a_project_without_specs_in_force_never_gets_a_daemon() {
    let project = Project::new(
        "--- .gitignore\nignored/\n--- wyx.toml\nexclude = ['excluded']\n--- src/a.py
--- ignored/CONCEPT.md\n--- excluded/CONCEPT.md\n--- node_modules/a/CONCEPT.md\n--- .hidden/CONCEPT.md",
    );
    project.send(&start());
    for folder in ["src", "ignored", "excluded", "node_modules/a", ".hidden"] {
        let file = format!("{folder}/a.py");
        project.send(&before_edit(&file));
        project.send(&after_edit(&file, None));
        project.send(&tool("PreToolUse", "Bash", json!({"command": format!("cat {file}")})));
    }
    assert!(!project.runtime_dir().join("lock").exists());
}

#[test]
fn a_project_that_loses_its_specs_gets_no_further_daemon() {
    let project = Project::new(SHOP).with_daemon();
    let daemon = project.daemon();
    project.sh("rm */CONCEPT.md");
    project.send(&start());
    wait_for_exit(daemon);
    assert!(project.has_no_specs_record());
    project.send(&before_edit("cart/cart.py"));
    assert!(!project.runtime_dir().join("lock").exists());
}

#[test]
fn the_home_folder_and_the_top_folder_get_no_daemon() {
    let project = Project::new(SHOP);
    for payload in [start(), before_edit("cart/cart.py")] {
        let payload = payload.to_string();
        Reply::of(finish(
            project.command(&["hook"]).env("HOME", &project.root),
            payload.as_bytes(),
        ));
        Reply::of(finish(project.command(&["hook"]).current_dir("/"), payload.as_bytes()));
    }
    assert!(!project.runtime_parent().exists());
}

#[test]
fn a_deep_project_and_a_deep_temporary_folder_are_served() {
    let mut project = Project::new("");
    project.root.push("p".repeat(150));
    project.add(&format!("--- wyx.toml{SHOP}"));
    let deep = project.sandbox.path().join("t".repeat(150));
    fs::create_dir(&deep).unwrap();
    let deep = deep.to_str().unwrap();
    start_with(&project, &[("TMPDIR", deep), ("XDG_RUNTIME_DIR", deep)]);
    project.expect_served("Deep down");
}

#[test]
fn an_edit_in_a_worktree_is_judged_by_the_worktrees_specs() {
    let project = Project::new(SHOP);
    project.commit();
    project.sh("git worktree add -q .claude/worktrees/a; git worktree add -q inside");
    for worktree in [".claude/worktrees/a/", "inside/", ""] {
        let file = format!("{worktree}cart/cart.py");
        if !worktree.is_empty() {
            project.replace(&format!("{worktree}cart/CONCEPT.md"), "None", "- Pay");
        }
        project.write(&file, "from pay import fee");
        let told = project.hook(&after_edit(&file, Some("")));
        assert_eq!(
            told.context().contains("undeclared-dependency"),
            worktree.is_empty(),
            "{told:?}"
        );
    }
}

#[test]
fn stop_ends_even_a_frozen_daemon() {
    let project = Project::new(SHOP).with_daemon();
    let daemon = project.daemon();
    signal(daemon, Signal::STOP);
    assert_has!(project.problems(), "does not answer");
    assert_eq!(project.run(&["stop"]).stdout, "Stopped the daemon.\n");
    wait_for_exit(daemon);
}

#[test]
fn a_daemon_of_another_build_is_left_alone() {
    let project = Project::new(SHOP).with_daemon();
    let old = project.daemon();
    // The same programs with another build's id, which is what an upgrade installs.
    let (build, folder) = (env!("WYX_BUILD").as_bytes(), project.sandbox.path());
    for name in ["wyx-client", "wyxd"] {
        let mut program = fs::read(crate::support::client().with_file_name(name)).unwrap();
        for place in 0..program.len() {
            if program[place] == build[0] && program[place..].starts_with(build) {
                program[place] = b'x';
            }
        }
        fs::write(folder.join("bytes"), program).unwrap();
        // A program that this process had open for writing may be refused as busy.
        project.sh(&format!("install ../bytes ../{name}"));
    }
    let new = |command: &str| project.sh(&format!("echo {{}} | ../wyx-client {command}"));
    assert_has!(new("hook SessionStart"), "2 specs");
    wait_until("the new daemon runs", || new("status").contains("running as process"));
    assert_eq!((project.daemon(), project.count("requests")), (old, 0));
    // Nor does a daemon mind that its own program is gone.
    project.sh("rm ../wyxd");
    assert_has!(new("hook SessionStart"), "2 specs");
    project.sh("install ../bytes ../wyxd");
    assert_has!(new("stop"), "Stopped");
    assert!(is_alive(old));
}
