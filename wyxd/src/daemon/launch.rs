//! Starting a daemon from a hook, and ending one that hangs.

use std::io::{ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use wyx_proto::{Connection, Station};

use super::{log, records, server};
use crate::platform;

/// The host's other variables, with its secrets, stay behind. `PATH` is there to find git.
const PASSED_ON: [&str; 4] = ["PATH", "WYX_LOG", Station::VARIABLE, server::IDLE_VARIABLE];

/// Binding takes a millisecond or two. Waiting for it lets the very next hook reach the daemon.
const PATIENCE: Duration = Duration::from_millis(250);

/// Longer than a live daemon takes to do its next round.
const HUNG_AFTER: Duration = server::ROUNDS.saturating_add(Duration::from_secs(1));

/// Returns once the daemon listens, before it has read the project.
pub fn start(root: &Path) -> Result<()> {
    let station = Station::create(root, crate::BUILD)?;
    match Connection::open(&station) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            bail!("sockets are not allowed here: {error}")
        }
        _ if records::is_held(&station) => return Ok(()),
        _ => records::prepare(&station)?,
    }
    if records::keeps_crashing(&station) {
        bail!(
            "it keeps failing, and is tried again every {} minutes",
            records::CRASH_PAUSE.as_secs() / 60
        );
    }
    let (mut from_daemon, to_hook) = UnixStream::pair()?;
    from_daemon.set_read_timeout(Some(PATIENCE))?;
    Command::new(std::env::current_exe()?)
        .args([super::COMMAND.as_ref(), root])
        .current_dir("/")
        .env_clear()
        .envs(PASSED_ON.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
        .stdin(Stdio::null())
        .stdout(OwnedFd::from(to_hook))
        .stderr(Stdio::null())
        .status()?;
    let mut failure = String::new();
    _ = from_daemon.read_to_string(&mut failure);
    if !failure.is_empty() {
        bail!(failure);
    }
    Ok(())
}

/// Why a daemon would find no room for its files.
pub fn obstacle(root: &Path) -> Option<String> {
    let probe = Station::create(root, &format!("probe {}", std::process::id()));
    let prepared = probe.and_then(|probe| {
        let prepared = records::prepare(&probe);
        _ = std::fs::remove_dir_all(probe.folder);
        prepared
    });
    prepared.err().map(|error| error.to_string())
}

/// For a hook that waited in vain. A daemon that is only busy is left alone.
pub fn end_if_hung(root: &Path) {
    let Some(station) = Station::find(root, crate::BUILD) else { return };
    if records::note_unanswered(&station) < HUNG_AFTER || !records::clear_unanswered(&station) {
        return;
    }
    let process =
        Connection::open(&station).ok().and_then(|daemon| platform::peer_process(&daemon));
    // Spares later hooks the wait even if the process cannot be ended.
    _ = std::fs::remove_file(station.socket());
    log::append_error(&station, "the daemon hung and was ended");
    if let Some(process) = process {
        // SAFETY: `kill` has no preconditions. The kernel has just named the socket's owner.
        unsafe { libc::kill(process, libc::SIGKILL) };
    }
}

/// Whether the project had specs when a daemon last looked.
pub fn has_served(root: &Path) -> bool {
    Station::find(root, crate::BUILD).is_some_and(|station| records::lock_file(&station).exists())
}
