//! Commands whose reader leaves early, or that the user interrupts.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use crate::install::{HOSTS, state, succeed};
use crate::support::*;

#[test]
fn a_closed_pipe_changes_no_exit_code_and_prints_no_error() {
    let project = Project::example();
    project.write("src/payments/broken.ts", "import {");
    project.write(".claude/wyx-drift-history.jsonl", "{");
    let commands = [
        "imports",
        "audit",
        "check",
        "check --format json",
        "drift",
        "draft src/db",
        "rules",
        "map",
        "explain src/db",
        "status",
        "completions bash",
        "install",
        "doctor",
        "--help",
        "explain",
    ];
    let closed_pipe = || std::io::pipe().unwrap().1;
    for (no_daemon, text) in [("1", ""), ("0", REACH_IN)] {
        project.write(REFUND, text);
        if no_daemon == "0" {
            project.start_daemon();
        }
        for line in commands {
            let command = || {
                let mut command = project.command(&Vec::from_iter(line.split(' ')));
                command.env("WYX_NO_DAEMON", no_daemon);
                command
            };
            let read = command().output().unwrap();
            let unread = command().stdout(closed_pipe()).output().unwrap();
            assert_eq!((unread.status, unread.stderr), (read.status, read.stderr), "{line}");
            let status = command().stdout(closed_pipe()).stderr(closed_pipe()).status().unwrap();
            assert_eq!(status, read.status, "{line} 2>&1");
        }
    }
}

#[test]
fn an_interrupted_install_finishes_its_files_and_leaves_no_other() {
    let project = Project::new("");
    let on_all = |command| Vec::from_iter([command].into_iter().chain(HOSTS.map(|it| it.0)));
    succeed(&project, &on_all("install"));
    let installed = state(&project);
    for signal in [Signal::INT, Signal::TERM].repeat(5) {
        succeed(&project, &on_all("uninstall"));
        let mut install =
            project.command(&on_all("install")).stdout(Stdio::null()).spawn().unwrap();
        // The first file to appear beside wyx.toml is a temporary one.
        while project.root.read_dir().unwrap().count() == 1 {
            assert!(install.try_wait().unwrap().is_none_or(|status| status.success()));
        }
        if install.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&install), signal).unwrap();
        }
        install.wait().unwrap();
        assert_eq!(state(&project), installed);
    }
}
