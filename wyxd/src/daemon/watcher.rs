//! Which paths have changed, with none missing.
//!
//! Events arrive late, so a request first touches a cookie file that is on the same watcher. Events
//! keep their order: once the cookie's has arrived, so has that of every earlier write.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use notify::{
    Config, ErrorKind, Event, EventKindMask, PathOp, RecommendedWatcher, RecursiveMode,
    Watcher as _,
};
use serde::{Deserialize, Serialize};
use wyx_engine::{config, path};
use wyx_proto::Station;

use super::poller::Poller;
use super::server::identity;
use crate::platform;

/// Past this many paths, reading the project afresh is no more work.
const MAX_PENDING: usize = 100_000;

const COOKIE_PATIENCE: Duration = Duration::from_millis(300);

/// Stands for the whole project.
const EVERYTHING: &str = "";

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
    root_identity: Mutex<Option<(u64, u64)>>,
    /// Or why there is none.
    events: Result<Events, String>,
    poller: Mutex<Poller>,
}

struct Events {
    source: Mutex<RecommendedWatcher>,
    pending: Arc<Mutex<HashSet<String>>>,
    cookie: Mutex<Cookie>,
}

struct Cookie {
    folder: PathBuf,
    /// The file's name. It changes after a failure, so that a late event is not taken for the next.
    number: u64,
    file: File,
    /// The numbers of the cookies that were seen, or `None` when events were lost.
    arrivals: Receiver<Option<u64>>,
}

impl Watcher {
    pub fn new(root: &Path, station: &Station) -> Watcher {
        let events = Events::start(root, station)
            .map_err(|error| format!("file events are not available: {error}"));
        Watcher {
            root: root.into(),
            root_identity: Mutex::new(identity(root)),
            events,
            poller: Mutex::default(),
        }
    }

    /// Makes sure that every change in `folder` from now on is noticed.
    pub fn observe(&self, folder: &Path) {
        let failure = match &self.events {
            _ if platform::is_remote(folder) => {
                "the project is on a mount that sends no file events".into()
            }
            Err(reason) => reason.clone(),
            Ok(_) if platform::WATCHES_RECURSIVELY => return,
            Ok(events) => match lock(&events.source).watch(folder, RecursiveMode::NonRecursive) {
                Ok(()) => return,
                Err(error) => match error.kind {
                    ErrorKind::MaxFilesWatch => {
                        "the limit on watches is reached; raise fs.inotify.max_user_watches".into()
                    }
                    // Listing it fails too, and its parent tells when that changes.
                    _ if folder != self.root && folder.read_dir().is_err() => return,
                    _ => error.to_string(),
                },
            },
        };
        lock(&self.poller).add(folder, failure);
    }

    /// The project paths that may have changed since the last call.
    pub fn catch_up(&self) -> Vec<String> {
        let polled = lock(&self.poller).changes();
        let mut changed: Vec<String> =
            polled.iter().filter_map(|path| relative(&self.root, path)).collect();
        // A watch follows its folder, so another one may have taken the root's place unannounced.
        let now = identity(&self.root);
        if std::mem::replace(&mut *lock(&self.root_identity), now) != now {
            changed.push(EVERYTHING.into());
        }
        if let Ok(events) = &self.events {
            if !lock(&events.cookie).pass_through() {
                tracing::warn!("file events were lost or late; reading the project again");
                changed.push(EVERYTHING.into());
            }
            changed.extend(std::mem::take(&mut *lock(&events.pending)));
        }
        let is_filter = |path: &&String| {
            [EVERYTHING, config::FILE_NAME].contains(&path.as_str())
                || path::name(path) == ".gitignore"
        };
        for filter in changed.iter().filter(is_filter) {
            self.start_over_in(&self.root.join(path::parent(filter)));
        }
        changed
    }

    /// What is below `folder` is about to be listed anew, and what is ignored by then needs no watch.
    fn start_over_in(&self, folder: &Path) {
        let is_below = |path: &Path| path.starts_with(folder) && path != folder;
        lock(&self.poller).retain(|path| !is_below(path));
        if let Some(events) = self.events.as_ref().ok().filter(|_| !platform::WATCHES_RECURSIVELY) {
            let cookies = lock(&events.cookie).folder.clone();
            let mut source = lock(&events.source);
            let watched =
                source.watched_paths().unwrap_or_default().into_iter().map(|watched| watched.path);
            _ = source.update_paths(
                watched
                    .filter(|path| is_below(path) && *path != cookies)
                    .map(PathOp::unwatch)
                    .collect(),
            );
        }
        if folder == self.root {
            self.observe(folder);
        }
    }

    pub fn watching(&self) -> Watching {
        let watches =
            self.events.as_ref().ok().and_then(|events| lock(&events.source).watched_paths().ok());
        let poller = lock(&self.poller);
        Watching {
            watched: watches.map_or(0, |watches| watches.len().saturating_sub(1)),
            polled: poller.len(),
            reason: poller.reason(),
        }
    }
}

impl Events {
    fn start(root: &Path, station: &Station) -> anyhow::Result<Events> {
        let folder = station.folder.canonicalize()?.join("cookies");
        _ = fs::remove_dir_all(&folder);
        fs::create_dir(&folder)?;
        let file = File::create(folder.join("0"))?;
        let (arrived, arrivals) = mpsc::sync_channel(64);
        let pending = Arc::default();
        let inbox = Inbox {
            root: root.into(),
            cookies: folder.clone(),
            pending: Arc::clone(&pending),
            arrived,
        };

        // Without the mask, the daemon's own reads would wake it.
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let mut source = RecommendedWatcher::new(move |event| inbox.receive(event), config)?;
        source.watch(&folder, RecursiveMode::NonRecursive)?;
        if platform::WATCHES_RECURSIVELY {
            source.watch(root, RecursiveMode::Recursive)?;
        }
        Ok(Events {
            source: Mutex::new(source),
            pending,
            cookie: Mutex::new(Cookie { folder, number: 0, file, arrivals }),
        })
    }
}

/// Runs on notify's thread.
struct Inbox {
    root: PathBuf,
    cookies: PathBuf,
    pending: Arc<Mutex<HashSet<String>>>,
    arrived: SyncSender<Option<u64>>,
}

impl Inbox {
    /// Whatever its kind, an event means "look here again".
    fn receive(&self, event: notify::Result<Event>) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            lock(&self.pending).insert(EVERYTHING.into());
            _ = self.arrived.try_send(None);
            return;
        };
        for path in &event.paths {
            if let Ok(name) = path.strip_prefix(&self.cookies) {
                let number = name.to_str().and_then(|name| name.parse().ok());
                if number.is_some() && (event.kind.is_modify() || platform::WATCHES_RECURSIVELY) {
                    _ = self.arrived.try_send(number);
                }
            } else if let Some(path) = relative(&self.root, path) {
                let mut pending = lock(&self.pending);
                if pending.len() >= MAX_PENDING {
                    *pending = HashSet::from([EVERYTHING.into()]);
                }
                if !pending.contains(EVERYTHING) {
                    pending.insert(path);
                }
            }
        }
    }
}

impl Cookie {
    /// True once every earlier event has been received.
    fn pass_through(&mut self) -> bool {
        self.arrivals.try_iter().for_each(drop);
        // Truncating takes no room on a full disk.
        let is_touched = self.file.set_len(0).is_ok();
        let mut arrivals =
            std::iter::from_fn(|| self.arrivals.recv_timeout(COOKIE_PATIENCE).ok().flatten());
        if is_touched && arrivals.any(|number| number == self.number) {
            return true;
        }
        _ = fs::remove_file(self.folder.join(self.number.to_string()));
        self.number += 1;
        if let Ok(file) = File::create_new(self.folder.join(self.number.to_string())) {
            self.file = file;
        }
        false
    }
}

fn relative(root: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(root).ok()?.to_str()?.into())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
