//! A daemon that the benchmark started, and stops again.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::process::{Outcome, Program};
use crate::trees::PLANTED;

/// No two are the same, since the hooks of a session also go to each project that it was in before.
pub fn session_id() -> String {
    format!("{:032x}", fastrand::u128(..))
}

pub struct Daemon {
    client: Program,
    process: i32,
}

impl Daemon {
    /// Starts it as a host does, with a SessionStart, and returns that hook's outcome too.
    pub fn start(client: &Program) -> Result<(Daemon, Outcome)> {
        stop(client)?;
        let mut daemon = Daemon { client: client.clone(), process: 0 };
        let start = json!({"session_id": session_id(), "hook_event_name": "SessionStart", "source": "startup"});
        let outcome = client.clone().arg("hook").feed(&start.to_string())?;
        daemon.process = status(client)?["pid"].as_i64().context("no daemon started")? as i32;
        Ok((daemon, outcome))
    }

    pub fn warm(client: &Program) -> Result<Daemon> {
        let (daemon, _) = Daemon::start(client)?;
        daemon.settle()?;
        Ok(daemon)
    }

    /// Waits until the daemon has nothing left to do.
    pub fn settle(&self) -> Result<()> {
        let deadline = Instant::now() + Duration::from_secs(120);
        loop {
            let before = self.cpu_time()?;
            std::thread::sleep(Duration::from_millis(50));
            if self.cpu_time()? == before {
                return Ok(());
            }
            ensure!(Instant::now() < deadline, "the daemon does not come to rest");
        }
    }

    /// `status` counts only hooks, so the sign that the daemon answered is that it worked meanwhile.
    pub fn check(&self) -> Result<Duration> {
        let before = self.cpu_time()?;
        let time = check(&self.client)?;
        ensure!(self.cpu_time()? != before, "`check` did not ask the daemon");
        Ok(time)
    }

    fn cpu_time(&self) -> Result<Duration> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.process))?.flatten();
        let nanoseconds = threads.filter_map(|thread| {
            let figures = fs::read_to_string(thread.path().join("schedstat")).ok()?;
            figures.split(' ').next()?.parse::<u64>().ok()
        });
        Ok(Duration::from_nanos(nanoseconds.reduce(|a, b| a + b).context("no schedstat")?))
    }

    /// `field` is `VmRSS` for now, or `VmHWM` for the peak.
    pub fn megabytes(&self, field: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process))?;
        let mut words = status.split_whitespace().skip_while(|word| !word.starts_with(field));
        Ok(words.nth(1).context("no such field")?.parse::<f64>()? * 1024.0 / 1e6)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        if let Err(error) = stop(&self.client) {
            eprintln!("error: daemon {} did not stop: {error:#}", self.process);
        }
    }
}

/// A `check` that finds the planted violation.
pub fn check(client: &Program) -> Result<Duration> {
    client.clone().arg("check").run()?.exits(1)?.says(PLANTED)
}

pub fn stop(client: &Program) -> Result<()> {
    client.clone().arg("stop").run()?.exits(0).map(drop)
}

/// The hooks that a daemon has served, if one runs.
pub fn requests(client: &Program) -> Result<Option<u64>> {
    let status = status(client)?;
    Ok(status["requests"].as_u64().filter(|_| status["running"] == true))
}

fn status(client: &Program) -> Result<Value> {
    client.clone().words("status --json").run()?.json()
}
