//! The socket: accepting requests, and knowing when to stop.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use interprocess::local_socket::tokio::{Listener, Stream, prelude::*};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::Semaphore;
use tokio::time::{MissedTickBehavior, timeout};
use wyx_platform::WithSlashes;
use wyx_proto::{MAX_MESSAGE_BYTES, RuntimeDir};

use super::liveness::LivenessCheck;
use super::service::Service;
use crate::address_space;

/// Seconds without a hook or a check, after which the daemon exits.
pub const IDLE_VARIABLE: &str = "WYX_IDLE_SECONDS";

const DEFAULT_IDLE: Duration = Duration::from_secs(60 * 60);

/// How often the daemon looks for reasons to exit. No event tells of a renamed parent folder.
pub const HEARTBEAT: Duration = Duration::from_secs(4);

/// A daemon that is stuck for this long ends, even if no hook comes to do it.
const STUCK_SECONDS: u32 = 120;

/// A client that takes longer to send its request, or to take the answer, is dropped.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(5);

/// This keeps descriptors free for reading files. Clients that are turned away compute directly.
const MAX_CLIENTS: usize = 192;

/// Each client can have a thread, and some are left to free old snapshots.
const MAX_THREADS: usize = MAX_CLIENTS + 16;

/// Each thread reserves a parser's stack. Under `ulimit -v`, there is one for this many bytes.
const ADDRESS_SPACE_PER_THREAD: u64 = 256 << 20;

/// A spare thread outlasts the pauses in a conversation, so that a hook need not start one.
const THREAD_KEEP_ALIVE: Duration = Duration::from_secs(10 * 60);

/// Returns why it stopped.
pub fn run(root: PathBuf, runtime_dir: &RuntimeDir) -> Result<&'static str> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .max_blocking_threads(address_space::threads(ADDRESS_SPACE_PER_THREAD, MAX_THREADS))
        .thread_keep_alive(THREAD_KEEP_ALIVE)
        .enable_all()
        .build()?;
    let reason = runtime.block_on(async {
        let socket = runtime_dir.socket();
        // The lock is ours, so a socket that is there was left by a crash.
        _ = fs::remove_file(&socket);
        let listener = wyx_platform::listen(&socket);
        let listener =
            listener.with_context(|| format!("cannot listen on {}", socket.with_slashes()))?;
        let has_root = LivenessCheck::new(&root, "the project's folder is gone");
        let has_socket = LivenessCheck::new(&socket, "the socket is gone");
        let has_lock =
            LivenessCheck::new(&super::records::lock_file(runtime_dir), "the lock is gone");
        // The hook that started us reads our output until it ends.
        wyx_platform::close_stdout()?;

        let service = Service::start(root, runtime_dir.clone());
        let accepting = tokio::spawn(accept(listener, service.clone()));
        let reason = supervise(&service, &[&has_root, &has_socket, &has_lock]).await;
        accepting.abort();
        if has_socket.passes() {
            _ = fs::remove_file(&socket);
        }
        service.finish(has_root.passes());
        reason
    });
    // A check that is still running has nobody to report to.
    runtime.shutdown_background();
    reason
}

/// Returns once there is a reason to exit.
async fn supervise(service: &Service, checks: &[&LivenessCheck]) -> Result<&'static str> {
    let idle = std::env::var(IDLE_VARIABLE)
        .ok()
        .and_then(|seconds| seconds.parse().ok())
        .map_or(DEFAULT_IDLE, Duration::from_secs);
    let mut heartbeat = tokio::time::interval(HEARTBEAT.min(idle).max(Duration::from_millis(100)));
    heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut terminate = std::pin::pin!(wyx_platform::termination()?);
    wyx_platform::exit_after(STUCK_SECONDS);
    loop {
        tokio::select! {
            biased;
            reason = service.stopped() => return Ok(reason),
            _ = &mut terminate => return Ok("it was terminated"),
            _ = heartbeat.tick() => {}
        }
        if let Some(failed) = checks.iter().find(|check| !check.passes()) {
            return Ok(failed.failure);
        }
        if service.idle_for() >= idle {
            return Ok("it was idle");
        }
        if service.heartbeat() {
            wyx_platform::exit_after(STUCK_SECONDS);
        }
        free_old_snapshots(service);
    }
}

async fn accept(listener: Listener, service: Arc<Service>) {
    let permits = Arc::new(Semaphore::new(MAX_CLIENTS));
    loop {
        match (listener.accept().await, permits.clone().try_acquire_owned()) {
            (Ok(stream), Ok(permit)) => {
                let service = service.clone();
                tokio::spawn(async move {
                    serve_client(stream, &service).await;
                    drop(permit);
                    service.update_in_background();
                    free_old_snapshots(&service);
                });
                // This client goes first, since there is seldom another to accept.
                tokio::task::yield_now().await;
            }
            (Ok(_), Err(_)) => tracing::debug!("turned a client away"),
            (Err(error), _) => {
                tracing::error!("cannot accept a client: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

/// A client that gets no answer computes its own.
async fn serve_client(mut stream: Stream, service: &Service) {
    let Ok(Some(message)) = timeout(CLIENT_TIMEOUT, receive(&mut stream)).await else { return };
    let received = Instant::now();
    // This thread is given over to the request, and another goes on accepting. `spawn_blocking`
    // would put two more wake-ups between the request and its answer.
    let reply = tokio::task::block_in_place(|| service.answer(&message));
    let is_sent = match reply.bytes.as_deref().map(wyx_platform::frame) {
        Some(bytes) => {
            matches!(timeout(CLIENT_TIMEOUT, stream.write_all(&bytes)).await, Ok(Ok(())))
        }
        None => false,
    };
    if let Some((session, call)) = &reply.call
        && (!is_sent || received.elapsed() >= wyx_proto::HOOK_TIMEOUT)
    {
        service.note_undelivered(session, call);
    }
}

fn free_old_snapshots(service: &Service) {
    let unused = service.take_unused_snapshots();
    if !unused.is_empty() {
        tokio::task::spawn_blocking(move || drop(unused));
    }
}

async fn receive(stream: &mut Stream) -> Option<Vec<u8>> {
    let mut message = Vec::with_capacity(16 << 10);
    loop {
        match wyx_platform::framed_length(&message) {
            Some(length) if length > MAX_MESSAGE_BYTES => return None,
            Some(length) if length <= message.len() => return Some(message),
            Some(length) => message.reserve_exact(length - message.len()),
            None => {}
        }
        stream.read_buf(&mut message).await.ok().filter(|read| *read > 0)?;
    }
}
