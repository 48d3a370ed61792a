//! Starting a daemon from a hook.

use std::io::Read;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use wyx_proto::Station;

use super::{server, station};

/// The host's other variables, with its secrets, stay behind. `PATH` is there to find git.
const PASSED_ON: [&str; 4] = ["PATH", "WYX_LOG", Station::VARIABLE, server::IDLE_VARIABLE];

/// Binding takes a millisecond or two. Waiting for it lets the very next hook reach the daemon.
const PATIENCE: Duration = Duration::from_millis(250);

/// Returns once the daemon listens, before it has read the project.
pub fn start(root: &Path) -> Result<()> {
    let station = Station::create(root, crate::BUILD)?;
    if station::is_held(&station) {
        return Ok(());
    }
    if station::keeps_crashing(&station) {
        bail!(
            "it keeps failing, and is tried again every {} minutes",
            station::CRASH_PAUSE.as_secs() / 60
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

/// Whether the project had specs when a daemon last looked.
pub fn has_served(root: &Path) -> bool {
    Station::find(root, crate::BUILD).is_some_and(|station| station.folder.exists())
}
