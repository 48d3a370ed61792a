use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use wyx_proto::{Connection, Station};

use super::{Output, workspace};
use crate::daemon::query::Query;
use crate::daemon::records;
use crate::platform;

const POLITE_WAIT: Duration = Duration::from_secs(2);

/// A daemon whose socket was deleted cannot be asked, but notices within this time.
const LAST_WAIT: Duration = Duration::from_secs(6);

pub fn run(out: &mut Output) -> Result<ExitCode> {
    let station = Station::find(&workspace::root()?, crate::BUILD);
    let was_running = station.as_ref().map(stop).transpose()?;
    writeln!(
        out,
        "{}",
        if was_running == Some(true) { "Stopped the daemon." } else { "No daemon is running." }
    )?;
    Ok(ExitCode::SUCCESS)
}

fn stop(station: &Station) -> Result<bool> {
    let connection = Connection::open(station);
    let was_running = connection.is_ok() || records::is_held(station);
    if let Ok(mut daemon) = connection {
        let (process, deadline) = (platform::peer_process(&daemon), Instant::now() + POLITE_WAIT);
        _ = Query::Stop.ask::<()>(&mut daemon, POLITE_WAIT);
        if let Some(process) = process.filter(|_| !ends_by(station, deadline)) {
            // SAFETY: `kill` has no preconditions. The kernel named the process, and it holds the lock still.
            unsafe { libc::kill(process, libc::SIGKILL) };
        }
    }
    if !ends_by(station, Instant::now() + LAST_WAIT) {
        bail!("the daemon does not answer, and has not ended");
    }
    records::forgive_crashes(station);
    Ok(was_running)
}

fn ends_by(station: &Station, deadline: Instant) -> bool {
    while records::is_held(station) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(2));
    }
    !records::is_held(station)
}
