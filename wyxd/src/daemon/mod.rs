//! One project's daemon: from its start to its exit.

mod anchor;
mod cookie;
mod events;
mod index;
pub mod launch;
pub mod log;
mod poller;
pub mod query;
pub mod records;
mod server;
mod service;
mod sessions;
mod watcher;

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use wyx_proto::Station;

use records::Claim;

/// `wyxd serve ROOT`. Only [`launch::start`] runs it.
pub const COMMAND: &str = "serve";

pub fn serve() -> ExitCode {
    let Some(root) = std::env::args_os().nth(2).map(PathBuf::from) else {
        return ExitCode::from(2);
    };
    if !detach() {
        return ExitCode::SUCCESS;
    }
    crate::heap::keep_little_free_memory();
    // Not on the main thread, whose stack is too small for the parsers.
    let outcome = std::thread::spawn(move || {
        run(root).inspect_err(|error| {
            tracing::error!("{error:#}");
            print!("{error:#}");
        })
    });
    if matches!(outcome.join(), Ok(Ok(()))) { ExitCode::SUCCESS } else { ExitCode::from(2) }
}

fn run(root: PathBuf) -> Result<()> {
    let station = Station::create(&root, crate::BUILD)?;
    let Some(claim) = Claim::take(&station).context("cannot take the lock")? else { return Ok(()) };
    log::to_file(&station);
    tracing::info!(root = %wyx_engine::text::inline(&root.to_string_lossy()), pid = std::process::id(), "starting");
    if claim.follows_crash {
        tracing::warn!("the last daemon was killed or crashed");
    }
    let reason = server::run(root, &station)?;
    tracing::info!("exiting: {reason}");
    claim.release_at_exit();
    Ok(())
}

/// Leaves the hook's session, process group and descriptors behind, so that the host neither waits
/// for the daemon nor kills it. False in the parent.
fn detach() -> bool {
    // SAFETY: there is no other thread yet, and nothing in this process owns a descriptor above 2.
    unsafe {
        libc::setsid();
        if libc::fork() != 0 {
            return false;
        }
        libc::umask(0o077);
        let names = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
        let inherited: Vec<i32> =
            names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        inherited
            .into_iter()
            .filter(|descriptor| *descriptor > 2)
            .for_each(|descriptor| _ = libc::close(descriptor));
    }
    true
}

/// The hook that started us reads our output until it ends.
fn announce_ready() -> std::io::Result<()> {
    let nowhere = File::options().write(true).open("/dev/null")?;
    // SAFETY: both descriptors are open.
    unsafe { libc::dup2(nowhere.as_raw_fd(), libc::STDOUT_FILENO) };
    Ok(())
}
