//! The private log, which never grows past twice [`MAX_BYTES`].

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;
use wyx_engine::text;
use wyx_proto::{RuntimeDir, Surroundings};

const MAX_BYTES: u64 = 512 << 10;

pub fn path(runtime_dir: &RuntimeDir) -> PathBuf {
    runtime_dir.path.join("log")
}

pub fn to_file(runtime_dir: &RuntimeDir) {
    let filter = std::env::var("WYX_LOG").ok().and_then(|filter| filter.parse().ok());
    let filter = filter.unwrap_or_else(|| Targets::new().with_default(LevelFilter::INFO));
    let file = path(runtime_dir);
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(move || Appender(file.clone()))
        .log_internal_errors(false);
    _ = tracing_subscriber::registry().with(layer).with(filter).try_init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{}", text::inline(&panic.to_string()))));
}

/// A hook that runs without the daemon opens the log only if it has a failure to record.
pub fn failures_of_direct_hook(surroundings: &Surroundings) {
    let surroundings = surroundings.clone();
    std::panic::set_hook(Box::new(move |panic| failure_of_hook(&surroundings, &panic.to_string())));
}

pub fn failure_of_hook(surroundings: &Surroundings, failure: &str) {
    let runtime_dir =
        surroundings.root().and_then(|root| RuntimeDir::create(&root, crate::BUILD).ok());
    runtime_dir.inspect(|runtime_dir| append_error(runtime_dir, failure));
}

/// Logs an error from a process other than the daemon.
pub fn append_error(runtime_dir: &RuntimeDir, error: &str) {
    let line = format!("{} ERROR hook: {}\n", jiff::Timestamp::now(), text::inline(error));
    _ = Appender(path(runtime_dir)).write_all(line.as_bytes());
}

/// The last error since the daemon last started.
pub fn last_error(runtime_dir: &RuntimeDir) -> Option<String> {
    let log = text::read(&path(runtime_dir), 2 * MAX_BYTES).ok()?;
    let mut recent = log.lines().rev().take_while(|line| !line.contains(": starting root="));
    recent.find(|line| line.split_whitespace().nth(1) == Some("ERROR")).map(String::from)
}

/// Opens the file for each line: lines are rare, and hooks append to it too.
struct Appender(PathBuf);

impl Write for Appender {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if fs::metadata(&self.0).is_ok_and(|log| log.len() + line.len() as u64 > MAX_BYTES) {
            fs::rename(&self.0, self.0.with_extension("old"))?;
        }
        wyx_platform::private_options().create(true).append(true).open(&self.0)?.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
