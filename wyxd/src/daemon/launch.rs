//! Starting a daemon from a hook, and ending one that hangs.

use std::io::{ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use wyx_proto::{Connection, RuntimeDir};

use super::{log, records, server};
use crate::{no_specs, platform};

/// The host's other variables, with its secrets, stay behind. All but wyx's own are there to find
/// git, and for git to find the user's settings.
const PASSED_ON: [&str; 10] = [
    "WYX_LOG",
    RuntimeDir::VARIABLE,
    server::IDLE_VARIABLE,
    "PATH",
    "HOME",
    "XDG_CONFIG_HOME",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "SUDO_UID",
];

/// Binding takes a millisecond or two. Waiting for it lets the very next hook reach the daemon.
const TIMEOUT: Duration = Duration::from_millis(250);

/// A live daemon has its next heartbeat sooner than this.
const HUNG_AFTER: Duration = server::HEARTBEAT.saturating_add(Duration::from_secs(1));

/// Returns once the daemon listens, before it has read the project.
pub fn start(root: &Path) -> Result<()> {
    no_specs::forget(root);
    let runtime_dir = RuntimeDir::create(root, crate::BUILD)?;
    match Connection::open(&runtime_dir) {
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
    let (mut from_daemon, to_hook) = UnixStream::pair()?;
    from_daemon.set_read_timeout(Some(TIMEOUT))?;
    detached(super::COMMAND, root)?.stdout(OwnedFd::from(to_hook)).status()?;
    let mut failure = String::new();
    _ = from_daemon.read_to_string(&mut failure);
    if !failure.is_empty() {
        bail!(failure);
    }
    Ok(())
}

/// A `wyxd` command that calls [`platform::detach`], with nothing of the hook's that it does not need.
pub fn detached(name: &str, root: &Path) -> std::io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args([name.as_ref(), root])
        .current_dir("/")
        .env_clear()
        .envs(PASSED_ON.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
        .envs(safe_directories())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    Ok(command)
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
    let process =
        Connection::open(&runtime_dir).ok().and_then(|daemon| platform::peer_process(&daemon));
    // This spares later hooks the wait even if the process cannot be ended.
    _ = std::fs::remove_file(runtime_dir.socket());
    log::append_error(&runtime_dir, "the daemon hung and was ended");
    if let Some(process) = process {
        platform::kill(process);
    }
}

/// Whether the project had specs when a daemon last looked.
pub fn has_served(root: &Path) -> bool {
    RuntimeDir::find(root, crate::BUILD)
        .is_some_and(|runtime_dir| records::lock_file(&runtime_dir).exists())
}
