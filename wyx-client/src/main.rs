//! The program that hosts and people run. It forwards a hook to the daemon and hands everything
//! else to `wyxd`, so that no parser is loaded on the way of an edit.

// Rust's usual start-up reads /proc/self/maps and maps a signal stack, only to word a stack
// overflow. That is a tenth of a warm hook.
#![no_main]

use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::fs::File;
use std::io::{self, Read, Write};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use wyx_proto::{
    Connection, DIRECT_COMMAND, FAILED_COMMAND, HOOK_PATIENCE, Kind, Request, Station,
    Surroundings, UNANSWERED,
};

#[unsafe(no_mangle)]
extern "C" fn main(count: c_int, values: *const *const c_char) -> c_int {
    // SAFETY: the C runtime passes `count` strings. Ignoring a signal has no preconditions.
    let arguments: Vec<OsString> = unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        let argument = |index| OsStr::from_bytes(CStr::from_ptr(*values.add(index)).to_bytes());
        (1..count as usize).map(|index| argument(index).into()).collect()
    };
    let wants_help = arguments.iter().any(|argument| argument == "--help" || argument == "-h");
    if arguments.first().is_some_and(|command| command == "hook") && !wants_help {
        // Whatever goes wrong, the host sees success and no output.
        _ = hook(&arguments[1..].join(" ".as_ref()).to_string_lossy());
        return 0;
    }
    if arguments == [wyx_proto::BUILD_OPTION] {
        println!(env!("WYX_BUILD"));
        return 0;
    }
    let wyxd = sibling_wyxd();
    let error = Command::new(&wyxd).args(arguments).exec();
    eprintln!(
        "error: cannot run {}: {error}\nInstall wyxd in the same folder as wyx-client.",
        wyxd.display()
    );
    2
}

fn hook(arguments: &str) -> io::Result<()> {
    let surroundings = Surroundings::current();
    // Connecting first lets the daemon wake while the payload is read.
    let daemon = connect(&surroundings);
    // SAFETY: both descriptors are open, and are never closed. The buffers of `io::stdin` and
    // `io::stdout` would cost page faults, and are of no use for one read and one write.
    let [input, output] = [0, 1].map(|it| ManuallyDrop::new(unsafe { File::from_raw_fd(it) }));
    let request = Request::encode(Kind::Hook, &surroundings, arguments, &*input)
        .inspect_err(|_| _ = io::copy(&mut (&*input).take(1 << 30), &mut io::sink()))?;
    let answer = match daemon.map(|mut daemon| daemon.exchange(&request, HOOK_PATIENCE)) {
        Some(Ok(answer)) => answer,
        Some(Err(error)) if error.kind() == io::ErrorKind::TimedOut => {
            compute_directly(&[DIRECT_COMMAND, UNANSWERED], &request)?
        }
        _ => compute_directly(&[DIRECT_COMMAND], &request)?,
    };
    (&*output).write_all(&answer)
}

fn connect(surroundings: &Surroundings) -> Option<Connection> {
    wyx_proto::is_daemon_allowed().then_some(())?;
    Connection::open(&Station::find(&surroundings.root()?, env!("WYX_BUILD"))?).ok()
}

fn compute_directly(arguments: &[&str], request: &[u8]) -> io::Result<Vec<u8>> {
    let spawn = |arguments: &[&str]| {
        let mut command = Command::new(sibling_wyxd());
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.spawn()
    };
    let mut wyxd = spawn(arguments)?;
    let sent = wyxd.stdin.take().map(|mut input| input.write_all(request));
    let output = wyxd.wait_with_output()?;
    if let Some(signal) = output.status.signal() {
        spawn(&[FAILED_COMMAND, &signal.to_string()])?.wait()?;
    }
    sent.transpose()?;
    Ok(if output.status.success() { output.stdout } else { Vec::new() })
}

fn sibling_wyxd() -> PathBuf {
    // Linux resolves a link to this program by itself; macOS does not.
    let client = std::env::current_exe()
        .and_then(|client| if client.is_symlink() { client.canonicalize() } else { Ok(client) });
    client.unwrap_or_default().with_file_name("wyxd")
}
