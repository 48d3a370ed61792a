//! Starting a daemon from a hook, and ending one that hangs.

use std::io::{self, ErrorKind, PipeReader, PipeWriter};
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, bail};
use wyx_proto::RuntimeDir;

use super::{log, records, server};
use crate::no_specs;

/// The host's other variables, with its secrets, stay behind. The system's own are added to these.
const PASSED_ON: [&str; 7] = [
    "WYX_LOG",
    RuntimeDir::VARIABLE,
    server::IDLE_VARIABLE,
    super::disorder::VARIABLE,
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
];

/// Binding takes a millisecond or two. Waiting for it lets the very next hook reach the daemon.
const TIMEOUT: Duration = Duration::from_millis(250);

/// A live daemon has its next heartbeat sooner than this.
const HUNG_AFTER: Duration = server::HEARTBEAT.saturating_add(Duration::from_secs(1));

/// Returns once the daemon listens, before it has read the project.
pub fn start(root: &Path) -> Result<()> {
    no_specs::forget(root);
    let runtime_dir = RuntimeDir::create(root, crate::BUILD)?;
    match runtime_dir.connect() {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            bail!("sockets are not allowed here: {error}")
        }
        _ if records::is_held(&runtime_dir) => return Ok(()),
        _ => records::prepare(&runtime_dir)?,
    }
    if records::keeps_crashing(&runtime_dir) {
        bail!(
            "it keeps failing, and is tried again every {} minutes",
            records::CRASH_PAUSE.as_secs() / 60
        );
    }
    let (from_daemon, to_hook) = io::pipe()?;
    detached(super::COMMAND, root, Some(to_hook))?;
    match failure(from_daemon)? {
        Some(failure) => bail!(failure),
        None => Ok(()),
    }
}

/// The daemon ends its output once it listens, or else prints why it cannot.
fn failure(from_daemon: PipeReader) -> io::Result<Option<String>> {
    let (sender, receiver) = mpsc::channel();
    // A pipe has no timeout of its own.
    let reader = std::thread::Builder::new().stack_size(128 << 10);
    reader.spawn(move || sender.send(io::read_to_string(from_daemon).unwrap_or_default()))?;
    Ok(receiver.recv_timeout(TIMEOUT).ok().filter(|failure| !failure.is_empty()))
}

/// Starts a `wyxd` command that outlives the hook, with nothing of the hook's that it does not need.
pub fn detached(name: &str, root: &Path, stdout: Option<PipeWriter>) -> io::Result<()> {
    let names = PASSED_ON.iter().chain(wyx_platform::PASSED_ON);
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args([name.as_ref(), root])
        .env_clear()
        .envs(names.filter_map(|name| Some((name, std::env::var_os(name)?))))
        .envs(safe_directories());
    wyx_platform::spawn_detached(command, stdout)
}

/// The `safe.directory` entries among git's settings in the environment. Others may hold a token.
fn safe_directories() -> Vec<(String, String)> {
    let variable = |name: &str| std::env::var(format!("GIT_CONFIG_{name}")).ok();
    let count = variable("COUNT").and_then(|count| count.parse().ok()).unwrap_or(0_usize);
    let setting =
        |index| variable(&format!("KEY_{index}")).zip(variable(&format!("VALUE_{index}")));
    let safe =
        (0..count).map_while(setting).filter(|it| it.0.eq_ignore_ascii_case("safe.directory"));
    let mut variables = Vec::new();
    for (index, (key, value)) in safe.enumerate() {
        variables.push((format!("GIT_CONFIG_KEY_{index}"), key));
        variables.push((format!("GIT_CONFIG_VALUE_{index}"), value));
        variables.push(("GIT_CONFIG_COUNT".into(), (index + 1).to_string()));
    }
    variables
}

/// Why a daemon would find no room for its files.
pub fn obstacle(root: &Path) -> Option<String> {
    let probe = RuntimeDir::create(root, &format!("probe {}", std::process::id()));
    let prepared = probe.and_then(|probe| {
        let prepared = records::prepare(&probe);
        _ = std::fs::remove_dir_all(probe.path);
        prepared
    });
    prepared.err().map(|error| error.to_string())
}

/// A hook that timed out calls this. A daemon that is only busy is left alone.
pub fn end_if_hung(root: &Path) {
    let Some(runtime_dir) = RuntimeDir::find(root, crate::BUILD) else { return };
    if records::note_unanswered(&runtime_dir) < HUNG_AFTER
        || !records::clear_unanswered(&runtime_dir)
    {
        return;
    }
    let process = runtime_dir.connect().ok().and_then(|daemon| daemon.peer());
    // This spares later hooks the wait even if the process cannot be ended.
    _ = std::fs::remove_file(runtime_dir.socket());
    log::append_error(&runtime_dir, "the daemon hung and was ended");
    if let Some(process) = process {
        process.kill();
    }
}

/// Whether the project had specs when a daemon last looked.
pub fn has_served(root: &Path) -> bool {
    RuntimeDir::find(root, crate::BUILD)
        .is_some_and(|runtime_dir| records::lock_file(&runtime_dir).exists())
}
