//! One project's daemon: from its start to its exit.

mod cookie;
mod disorder;
mod events;
mod index;
pub mod launch;
mod liveness;
pub mod log;
mod poller;
pub mod query;
pub mod records;
mod server;
mod service;
mod sessions;
pub mod unordered;
pub mod visits;
pub mod watcher;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use wyx_platform::WithSlashes;
use wyx_proto::RuntimeDir;

use records::DaemonLock;

/// `wyxd serve ROOT`. Only [`launch::start`] runs it.
pub const COMMAND: &str = "serve";

pub fn serve() -> ExitCode {
    let Some(root) = std::env::args_os().nth(2).map(PathBuf::from) else {
        return ExitCode::from(2);
    };
    // SAFETY: `main` has opened no file.
    unsafe { wyx_platform::settle_detached() };
    let Err(error) = run(root) else { return ExitCode::SUCCESS };
    tracing::error!("{error:#}");
    print!("{error:#}");
    ExitCode::from(2)
}

fn run(root: PathBuf) -> Result<()> {
    let runtime_dir = RuntimeDir::create(&root, crate::BUILD)?;
    let Some(lock) = DaemonLock::take(&runtime_dir).context("cannot take the lock")? else {
        return Ok(());
    };
    log::to_file(&runtime_dir);
    tracing::info!(root = %wyx_engine::text::inline(&root.with_slashes()), pid = std::process::id(), "starting");
    if lock.follows_crash {
        tracing::warn!("the last daemon was killed or crashed");
    }
    let reason = server::run(root, &runtime_dir)?;
    tracing::info!("exiting: {reason}");
    lock.release_at_exit();
    Ok(())
}
