//! Which paths have changed, with none missing: from events where there are any, else by polling.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use notify::ErrorKind;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use wyx_engine::tree::{EVERYTHING, Observer};
use wyx_proto::RuntimeDir;

use super::cookie::Failure;
use super::disorder::Disorder;
use super::events::{Events, relative};
use super::liveness::identity;
use super::poller::{Poller, SLOW_CLOCK};
use super::unordered::{Need, Unordered};

/// After this many requests in a row have waited for events in vain, polling is quicker.
const MAX_TIMEOUTS: u8 = 3;

/// How long the daemon polls before it tries events again.
const RETRY_AFTER: Duration = Duration::from_secs(5 * 60);

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Watching {
    /// Folders whose changes come as events.
    pub watched: usize,
    /// Folders that are read again for each request.
    pub polled: usize,
    /// Why there are such folders.
    pub reason: Option<String>,
}

pub struct Watcher {
    root: PathBuf,
    /// For the cookies. Without it there are no events, and every folder is polled.
    runtime_dir: Option<RuntimeDir>,
    health: Mutex<Health>,
    source: Mutex<Source>,
    poller: Mutex<Poller>,
    /// Why some folders are polled.
    reason: Mutex<Option<String>>,
    pub unordered: Option<Unordered>,
}

struct Health {
    root_identity: Option<wyx_platform::FileId>,
    timeouts: u8,
}

#[derive(Clone)]
enum Source {
    Events(Arc<Events>),
    Missing { reason: String, since: Instant },
}

impl Source {
    fn start(root: &Path, runtime_dir: Option<&RuntimeDir>, is_ordered: bool) -> Source {
        let Some(runtime_dir) = runtime_dir else { return Source::missing("no runtime folder") };
        Events::start(root, runtime_dir, is_ordered)
            .map_or_else(Source::missing, |it| Source::Events(it.into()))
    }

    fn missing(cause: impl std::fmt::Display) -> Source {
        let reason = format!("file events are not available: {cause}");
        Source::Missing { reason, since: Instant::now() }
    }
}

impl Observer for Watcher {
    fn watch(&self, folder: &Path) {
        self.observe(folder);
    }

    fn unwatch(&self, folder: &str) {
        self.start_over_in(folder);
    }
}

impl Watcher {
    pub fn new(root: &Path, runtime_dir: Option<&RuntimeDir>) -> Watcher {
        let unordered = Unordered::new(root);
        Watcher {
            root: root.into(),
            runtime_dir: runtime_dir.cloned(),
            health: Mutex::new(Health { root_identity: identity(root), timeouts: 0 }),
            source: Mutex::new(Source::start(root, runtime_dir, unordered.is_none())),
            poller: Mutex::new(Poller::new(root, SLOW_CLOCK)),
            reason: Mutex::default(),
            unordered,
        }
    }

    /// Makes sure that every change in `folder` from now on is noticed.
    pub fn observe(&self, folder: &Path) {
        let failure = match self.source() {
            // The tests' file system that ignores case is a mount.
            _ if wyx_platform::is_remote(folder) && Disorder::requested().is_none() => {
                "the project is on a mount that sends no file events".into()
            }
            Source::Missing { reason, .. } => reason,
            Source::Events(events) => match events.watch(folder) {
                Ok(()) => {
                    if let Some(unordered) = &self.unordered
                        && let Some(folder) = relative(&self.root, folder)
                    {
                        unordered.stamps.lock().add(folder);
                    }
                    return;
                }
                Err(error) => match error.kind {
                    ErrorKind::MaxFilesWatch => {
                        "the limit on watches is reached; raise fs.inotify.max_user_watches".into()
                    }
                    // Listing it would fail too, and its parent tells when that changes.
                    ErrorKind::PathNotFound if folder != self.root => return,
                    _ if folder != self.root && folder.read_dir().is_err() => return,
                    _ => error.to_string(),
                },
            },
        };
        if let Some(folder) = relative(&self.root, folder) {
            self.poller.lock().add(folder);
        }
        if self.reason.lock().replace(failure.clone()).as_ref() != Some(&failure) {
            tracing::warn!("some folders are read again for each request: {failure}");
        }
    }

    /// Begins the next [`Watcher::catch_up`], which may then miss the writes that come after this.
    pub fn begin_catching_up(&self) {
        if let Source::Events(events) = self.source() {
            events.send_cookie();
        }
    }

    /// The project paths that may have changed since the last call.
    pub fn catch_up(&self, need: &Need) -> Vec<String> {
        let mut changed = self.poller.lock().changes();
        let mut health = self.health.lock();
        // A watch follows its folder, so another one may have taken the root's place unannounced.
        let now = identity(&self.root);
        if std::mem::replace(&mut health.root_identity, now) != now {
            changed.push(EVERYTHING.into());
        }
        match self.source() {
            Source::Events(events) if let Some(unordered) = &self.unordered => {
                changed.extend(unordered.changes(&events, need));
            }
            Source::Events(events) => match events.wait_for_cookie() {
                Ok(()) => {
                    health.timeouts = 0;
                    changed.extend(events.arrived());
                }
                Err(failure) => {
                    drop(events);
                    health.timeouts += u8::from(matches!(failure, Failure::Timeout));
                    tracing::warn!("file events were lost or late; reading the project again");
                    return self.replace_source(health.timeouts < MAX_TIMEOUTS);
                }
            },
            Source::Missing { since, .. } if since.elapsed() > RETRY_AFTER => {
                health.timeouts = MAX_TIMEOUTS - 1;
                return self.replace_source(true);
            }
            Source::Missing { .. } => {}
        }
        if changed.iter().any(|path| path == EVERYTHING) {
            self.start_over_in(EVERYTHING);
        }
        changed
    }

    /// After lost events, notify's own record of what it watches cannot be trusted either.
    fn replace_source(&self, tries_events: bool) -> Vec<String> {
        // The old watches count against the limit until they are dropped.
        let old = std::mem::replace(&mut *self.source.lock(), Source::missing("they stopped"));
        drop(old);
        if tries_events {
            *self.source.lock() =
                Source::start(&self.root, self.runtime_dir.as_ref(), self.unordered.is_none());
        }
        self.start_over_in(EVERYTHING);
        vec![EVERYTHING.into()]
    }

    /// Stops watching `folder` and all below it. What is listed again is watched again.
    fn start_over_in(&self, folder: &str) {
        self.poller.lock().forget(folder);
        self.unordered.iter().for_each(|unordered| unordered.stamps.lock().forget(folder));
        if let Source::Events(events) = self.source() {
            events.unwatch_below(folder);
        }
        // The root must be watched before `wyx.toml` is read.
        if folder == EVERYTHING {
            self.observe(&self.root);
        }
    }

    pub fn watching(&self) -> Watching {
        let watched = match self.source() {
            Source::Events(events) => events.watched().len(),
            Source::Missing { .. } => 0,
        };
        let polled = self.poller.lock().len();
        Watching { watched, polled, reason: self.reason.lock().clone().filter(|_| polled > 0) }
    }

    fn source(&self) -> Source {
        self.source.lock().clone()
    }
}
