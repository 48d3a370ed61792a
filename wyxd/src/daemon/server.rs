//! The socket: accepting requests, and knowing when to stop.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Semaphore;
use tokio::time::{MissedTickBehavior, timeout};
use wyx_proto::{MAX_MESSAGE_BYTES, Station};

use super::anchor::Anchor;
use super::service::Service;

/// Seconds without a hook or a check, after which the daemon exits.
pub const IDLE_VARIABLE: &str = "WYX_IDLE_SECONDS";

const DEFAULT_IDLE: Duration = Duration::from_secs(60 * 60);

/// How often the daemon looks for reasons to exit. No event tells of a renamed parent folder.
pub const ROUNDS: Duration = Duration::from_secs(4);

/// A daemon that does no round for this long is ended by the kernel, even if no hook comes to do it.
const STUCK_SECONDS: u32 = 120;

/// A client that takes longer to send its request, or to take the answer, is dropped.
const CLIENT_PATIENCE: Duration = Duration::from_secs(5);

/// Keeps descriptors free for reading files, whatever clients do. Those turned away compute directly.
const MAX_CLIENTS: usize = 192;

/// For commands, and for hooks on files of other projects. Each reserves a parser's stack.
const MAX_THREADS: usize = 16;

/// Returns why it stopped.
pub fn run(root: PathBuf, station: &Station) -> Result<&'static str> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(MAX_THREADS)
        .enable_all()
        .build()?;
    let reason = runtime.block_on(async {
        let socket = station.socket();
        // The lock is ours, so a socket that is there was left by a crash.
        _ = fs::remove_file(&socket);
        let name = socket.as_path().to_fs_name::<GenericFilePath>()?;
        let listener = ListenerOptions::new().name(name).reclaim_name(false).create_tokio();
        let listener =
            listener.with_context(|| format!("cannot listen on {}", socket.display()))?;
        let anchors = [
            Anchor::new(&root, "the project's folder is gone"),
            Anchor::new(&socket, "the socket is gone"),
            Anchor::new(&super::records::lock_file(station), "the lock is gone"),
        ];
        super::announce_ready()?;

        let service = Service::start(root, station.clone());
        let reason = accept(&listener, &service, &anchors).await;
        if anchors[1].holds() {
            _ = fs::remove_file(&socket);
        }
        service.finish(anchors[0].holds());
        reason
    });
    // A check that is still running has nobody to report to.
    runtime.shutdown_background();
    reason
}

async fn accept(
    listener: &Listener,
    service: &Arc<Service>,
    anchors: &[Anchor],
) -> Result<&'static str> {
    let idle = std::env::var(IDLE_VARIABLE)
        .ok()
        .and_then(|seconds| seconds.parse().ok())
        .map_or(DEFAULT_IDLE, Duration::from_secs);
    let mut rounds = tokio::time::interval(ROUNDS.min(idle).max(Duration::from_millis(100)));
    rounds.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut terminate = signal(SignalKind::terminate())?;
    let seats = Arc::new(Semaphore::new(MAX_CLIENTS));
    loop {
        tokio::select! {
            biased;
            reason = service.stopped() => return Ok(reason),
            _ = terminate.recv() => return Ok("it was terminated"),
            _ = rounds.tick() => {
                // SAFETY: `alarm` has no preconditions.
                unsafe { libc::alarm(STUCK_SECONDS) };
                if let Some(lost) = anchors.iter().find(|anchor| !anchor.holds()) {
                    return Ok(lost.loss);
                }
                if service.idle_for() >= idle {
                    return Ok("it was idle");
                }
                service.tidy();
            }
            accepted = listener.accept() => match (accepted, seats.clone().try_acquire_owned()) {
                (Ok(stream), Ok(seat)) => {
                    let service = service.clone();
                    tokio::spawn(async move { (attend(stream, service).await, seat) });
                }
                (Ok(_), Err(_)) => tracing::debug!("turned a client away"),
                (Err(error), _) => {
                    tracing::error!("cannot accept a client: {error}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            },
        }
    }
}

async fn attend(mut stream: Stream, service: Arc<Service>) -> Option<()> {
    let message = timeout(CLIENT_PATIENCE, receive(&mut stream)).await.ok()??;
    let received = Instant::now();
    let (answer, session) = service.answer(message).await?;
    let sent = timeout(CLIENT_PATIENCE, stream.write_all(&wyx_proto::frame(&answer))).await;
    if !matches!(sent, Ok(Ok(()))) || received.elapsed() >= wyx_proto::HOOK_PATIENCE {
        service.note_undelivered(&session?);
    }
    Some(())
}

async fn receive(stream: &mut Stream) -> Option<Vec<u8>> {
    let mut message = Vec::with_capacity(16 << 10);
    loop {
        match wyx_proto::framed_length(&message) {
            Some(length) if length > MAX_MESSAGE_BYTES => return None,
            Some(length) if length <= message.len() => return Some(message),
            Some(length) => message.reserve_exact(length - message.len()),
            None => {}
        }
        stream.read_buf(&mut message).await.ok().filter(|read| *read > 0)?;
    }
}
