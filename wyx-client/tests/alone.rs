//! The client without `wyxd` beside it.

use std::process::{Command, Output, Stdio};

fn run_alone(arguments: &[&str]) -> Output {
    let folder =
        std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("alone-{}", arguments[0]));
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    let client = folder.join("wyx-client").with_extension(std::env::consts::EXE_EXTENSION);
    std::fs::hard_link(env!("CARGO_BIN_EXE_wyx-client"), &client).unwrap();
    Command::new(client)
        .args(arguments)
        .env("WYX_NO_DAEMON", "1")
        .stdin(Stdio::null())
        .output()
        .unwrap()
}

#[test]
fn a_hook_stays_silent() {
    let output = run_alone(&["hook"]);
    assert_eq!(
        (output.status.code(), &*output.stdout, &*output.stderr),
        (Some(0), &[][..], &[][..])
    );
}

#[test]
fn a_command_says_what_is_missing() {
    let output = run_alone(&["check"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Install wyxd"));
}
