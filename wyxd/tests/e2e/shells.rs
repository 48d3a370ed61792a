//! The commands that `install` writes, in the shells that the hosts use on Windows.

use std::process::Command;

use serde_json::Value;

use crate::assert_has;
use crate::install::{HOSTS, succeed};
use crate::installed::{after_write, shop_with_breach};
use crate::support::*;

/// Each host that may use PowerShell, with its command there. Its first hook stands for all.
fn commands(project: &Project) -> Vec<(&'static str, String)> {
    let pointers = [
        "/hooks/Stop/0/hooks/0/command",
        "/hooks/Stop/0/hooks/0/commandWindows",
        "/hooks/Stop/0/powershell",
        "/hooks/postToolUse/0/command",
        "/hooks/AfterTool/0/hooks/0/command",
    ];
    let command = |text: &str, pointer| {
        let settings: Value = serde_json::from_str(text).unwrap();
        settings.pointer(pointer).unwrap().as_str().unwrap().to_string()
    };
    let installed = HOSTS.iter().zip(pointers).map(|((host, file), pointer)| {
        succeed(project, &["install", host]);
        (*host, command(&project.read(file), pointer))
    });
    installed.collect()
}

/// Runs the command as the host does: Cursor pipes the payload in, and the others leave it on
/// standard input.
fn in_powershell(project: &Project, program: &str, host: &str, command: &str) -> Command {
    let file = project.sandbox.path().join("payload.json");
    std::fs::write(&file, after_write(host).0.to_string()).unwrap();
    let script = match host {
        "cursor" => format!(
            "Get-Content -LiteralPath '{}' -Raw | & {{ $input | {command} }}",
            file.display()
        ),
        "gemini" => format!("{command}; if ($LASTEXITCODE -ne 0) {{ exit $LASTEXITCODE }}"),
        _ => command.into(),
    };
    let mut shell = project.program(which::which(program).unwrap());
    shell.args(["-NoProfile", "-NonInteractive", "-Command", &script]);
    shell.envs(std::env::var_os("DOTNET_ROOT").map(|root| ("DOTNET_ROOT", root)));
    shell.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
    shell
}

fn assert_told(shell: &mut Command, host: &str) {
    let (payload, pointer) = after_write(host);
    let input = if host == "cursor" { String::new() } else { payload.to_string() };
    let reply = Reply::of(finish(shell, input.as_bytes()));
    assert_has!(
        reply.0.pointer(pointer).unwrap_or_else(|| panic!("{host}: {reply:?}")),
        "refund.ts:1"
    );
}

#[test]
#[ignore = "needs PowerShell"]
fn powershell_runs_each_hook_and_is_silent_without_wyx() {
    let project = shop_with_breach();
    let plugin = std::fs::read_to_string(repository().join("plugin/hooks.json")).unwrap();
    let plugin: Value = serde_json::from_str(&plugin).unwrap();
    let plugin = plugin["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap();
    // Windows has the old PowerShell 5 too.
    let programs = ["pwsh", "powershell"].into_iter().take(if cfg!(windows) { 2 } else { 1 });
    let assert_works = |host: &str, command: &str| {
        for program in programs.clone() {
            assert_told(&mut in_powershell(&project, program, host, command), host);
            let absent = command.replace("wyx-client", "wyx-absent");
            assert!(
                Reply::of(finish(&mut in_powershell(&project, program, host, &absent), b"{}"))
                    .is_silent()
            );
        }
    };
    assert_works("claude", plugin);
    assert_works("cursor", plugin);
    commands(&project).iter().for_each(|(host, command)| assert_works(host, command));
}

/// Codex falls back on cmd.
#[cfg(windows)]
#[test]
fn cmd_runs_the_hook_for_codex() {
    let project = shop_with_breach();
    let (host, command) = &commands(&project)[1];
    assert_told(project.program("cmd").args(["/C", command]), host);
}
