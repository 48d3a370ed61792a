//! The program that hosts and people run. It forwards a hook to the daemon and hands everything
//! else to `wyxd`, so that no parser is loaded on the way of an edit.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use wyx_platform::{Connection, Death, WithSlashes};
use wyx_proto::{
    DIRECT_COMMAND, FAILED_COMMAND, HOOK_TIMEOUT, Kind, Request, RuntimeDir, Surroundings,
    UNANSWERED,
};

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    let wants_help = arguments.iter().any(|argument| argument == "--help" || argument == "-h");
    if arguments.first().is_some_and(|command| command == "hook") && !wants_help {
        // Whatever goes wrong, the host sees success and no output.
        _ = hook(&arguments[1..].join(" ".as_ref()).to_string_lossy());
        return ExitCode::SUCCESS;
    }
    if arguments == [wyx_proto::BUILD_OPTION] {
        println!(env!("WYX_BUILD"));
        return ExitCode::SUCCESS;
    }
    let wyxd = sibling_wyxd();
    let error = wyx_platform::hand_over(Command::new(&wyxd).args(arguments));
    eprintln!(
        "error: cannot run {}: {error}\nInstall wyxd in the same folder as wyx-client.",
        wyxd.with_slashes()
    );
    ExitCode::from(2)
}

fn hook(arguments: &str) -> io::Result<()> {
    let surroundings = Surroundings::current();
    // Connecting first lets the daemon wake while the payload is read.
    let daemon = connect(&surroundings);
    // A payload that is too large is still read, so that the host sees no broken pipe.
    let request = Request::encode(Kind::Hook, &surroundings, arguments, io::stdin())
        .inspect_err(|_| _ = io::copy(&mut io::stdin().take(1 << 30), &mut io::sink()))?;
    let answer = match daemon.map(|mut daemon| daemon.exchange(&request, HOOK_TIMEOUT)) {
        Some(Ok(answer)) => answer,
        Some(Err(error)) if error.kind() == io::ErrorKind::TimedOut => {
            compute_directly(&[DIRECT_COMMAND, UNANSWERED], &request)?
        }
        _ => compute_directly(&[DIRECT_COMMAND], &request)?,
    };
    io::stdout().write_all(&answer)
}

fn connect(surroundings: &Surroundings) -> Option<Connection> {
    wyx_proto::is_daemon_allowed().then_some(())?;
    RuntimeDir::find(&surroundings.root()?, env!("WYX_BUILD"))?.connect().ok()
}

/// `exec` would be a little faster than a child, but the host would see a crash as a failed hook.
fn compute_directly(arguments: &[&str], request: &[u8]) -> io::Result<Vec<u8>> {
    let spawn = |arguments: &[&str]| {
        let mut command = Command::new(sibling_wyxd());
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.spawn()
    };
    let mut wyxd = spawn(arguments)?;
    let sent = wyxd.stdin.take().map(|mut input| input.write_all(request));
    let output = wyxd.wait_with_output()?;
    if let Some(Death(code)) = Death::of(output.status) {
        spawn(&[FAILED_COMMAND, &code.to_string()])?.wait()?;
    }
    sent.transpose()?;
    Ok(if output.status.success() { output.stdout } else { Vec::new() })
}

fn sibling_wyxd() -> PathBuf {
    // Linux resolves a link to this program by itself; the others do not.
    let client = std::env::current_exe().and_then(|client| {
        if client.is_symlink() { wyx_platform::canonical(&client) } else { Ok(client) }
    });
    client
        .unwrap_or_default()
        .with_file_name("wyxd")
        .with_extension(std::env::consts::EXE_EXTENSION)
}
