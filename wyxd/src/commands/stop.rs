use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use wyx_proto::RuntimeDir;

use super::{Output, workspace};
use crate::daemon::query::Query;
use crate::daemon::records;

const POLITE_WAIT: Duration = Duration::from_secs(2);

/// A daemon whose socket was deleted cannot be asked, but notices within this time.
const LAST_WAIT: Duration = Duration::from_secs(6);

pub fn run(out: &mut Output) -> Result<ExitCode> {
    let runtime_dir = RuntimeDir::find(&workspace::root()?, crate::BUILD);
    let was_running = runtime_dir.as_ref().map(stop).transpose()?;
    writeln!(
        out,
        "{}",
        if was_running == Some(true) { "Stopped the daemon." } else { "No daemon is running." }
    )?;
    Ok(ExitCode::SUCCESS)
}

fn stop(runtime_dir: &RuntimeDir) -> Result<bool> {
    let connection = runtime_dir.connect();
    let was_running = connection.is_ok() || records::is_held(runtime_dir);
    if let Ok(mut daemon) = connection {
        let (process, deadline) = (daemon.peer(), Instant::now() + POLITE_WAIT);
        _ = Query::Stop.ask::<()>(&mut daemon, POLITE_WAIT);
        if let Some(process) = process.filter(|_| !ends_by(runtime_dir, deadline)) {
            process.kill();
        }
    }
    if !ends_by(runtime_dir, Instant::now() + LAST_WAIT) {
        bail!("the daemon does not answer, and has not ended");
    }
    records::forgive_crashes(runtime_dir);
    Ok(was_running)
}

fn ends_by(runtime_dir: &RuntimeDir, deadline: Instant) -> bool {
    while records::is_held(runtime_dir) && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(2));
    }
    !records::is_held(runtime_dir)
}
