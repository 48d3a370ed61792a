//! The system's file events, as a set of project paths to look at again.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};

use notify::event::{EventKind, ModifyKind};
use notify::{
    Config, Event, EventKindMask, PathOp, RecommendedWatcher, RecursiveMode, Watcher as _,
};
use parking_lot::Mutex;
use wyx_engine::path::{self, ProjectPath};
use wyx_engine::tree::EVERYTHING;
use wyx_proto::RuntimeDir;

use super::cookie::{Arrival, Cookies, Failure};
use super::disorder::Disorder;

/// Past this many paths, reading the project afresh is no more work.
const MAX_PENDING: usize = 100_000;

pub struct Events {
    source: Mutex<RecommendedWatcher>,
    inbox: Arc<Inbox>,
    cookies: Mutex<Cookies>,
}

/// notify's thread fills this.
struct Inbox {
    root: PathBuf,
    is_ordered: bool,
    cookie_folder: PathBuf,
    /// Under one recursive watch, the folders whose events matter.
    wanted: Mutex<HashSet<String>>,
    pending: Mutex<HashSet<String>>,
    /// On Windows a watch ends with its first error, and no event comes after that.
    has_failed: AtomicBool,
}

impl Events {
    pub fn start(
        root: &Path,
        runtime_dir: &RuntimeDir,
        is_ordered: bool,
    ) -> anyhow::Result<Events> {
        let cookie_folder = wyx_platform::canonical(&runtime_dir.path)?.join("cookies");
        let (arrived, arrivals) = mpsc::channel();
        let cookies = Mutex::new(Cookies::create(cookie_folder.clone(), arrivals)?);
        let (wanted, pending, has_failed) = Default::default();
        let inbox = Arc::new(Inbox {
            root: root.into(),
            is_ordered,
            cookie_folder,
            wanted,
            pending,
            has_failed,
        });

        // The daemon's own reads must not wake it. A write through `mmap` shows only as a close.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = Config::default().with_event_kinds(kinds).with_follow_symlinks(false);
        let (receiver, late) = (inbox.clone(), inbox.clone());
        let delayed = Disorder::requested().map(|it| it.before(move |path| late.note(&path)));
        let receive = move |event| receiver.receive(event, &arrived, delayed.as_ref());
        let mut source = RecommendedWatcher::new(receive, config)?;
        // macOS starts its stream again for each call, and that is slow.
        let mut watches = vec![PathOp::watch_non_recursive(&inbox.cookie_folder)];
        watches.extend(wyx_platform::WATCHES_RECURSIVELY.then(|| PathOp::watch_recursive(root)));
        source.update_paths(watches).map_err(notify::Error::from)?;
        Ok(Events { source: Mutex::new(source), inbox, cookies })
    }

    pub fn watch(&self, folder: &Path) -> notify::Result<()> {
        if wyx_platform::WATCHES_RECURSIVELY {
            self.inbox.wanted.lock().extend(relative(&self.inbox.root, folder));
            return Ok(());
        }
        self.source.lock().watch(folder, RecursiveMode::NonRecursive)
    }

    pub fn unwatch_below(&self, folder: &str) {
        let is_below = |path: &str| !path.is_empty() && path::is_inside(path, folder);
        if wyx_platform::WATCHES_RECURSIVELY {
            return self.inbox.wanted.lock().retain(|path| !is_below(path));
        }
        let below = self.watched().into_iter().filter(|path| is_below(path));
        let removals = below.map(|path| PathOp::unwatch(self.inbox.root.join(path))).collect();
        _ = self.source.lock().update_paths(removals);
    }

    pub fn watched(&self) -> Vec<String> {
        if wyx_platform::WATCHES_RECURSIVELY {
            return self.inbox.wanted.lock().iter().cloned().collect();
        }
        let watches = self.source.lock().watched_paths().unwrap_or_default().into_iter();
        let watches = watches.filter(|watch| watch.path != self.inbox.cookie_folder);
        watches.filter_map(|watch| relative(&self.inbox.root, &watch.path)).collect()
    }

    pub fn send_cookie(&self) {
        self.cookies.lock().send();
    }

    /// Waits for the cookie that was sent, or else for a new one.
    pub fn wait_for_cookie(&self) -> Result<(), Failure> {
        self.cookies.lock().sync()
    }

    pub fn has_failed(&self) -> bool {
        self.inbox.has_failed.load(Relaxed)
    }

    /// Takes out the paths whose events have come.
    pub fn arrived(&self) -> HashSet<String> {
        std::mem::take(&mut *self.inbox.pending.lock())
    }
}

impl Inbox {
    /// Whatever its kind, an event means "look here again".
    fn receive(
        &self,
        event: notify::Result<Event>,
        arrived: &Sender<Arrival>,
        delayed: Option<&Sender<PathBuf>>,
    ) {
        self.has_failed.fetch_or(event.is_err(), Relaxed);
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            if !self.is_ordered {
                return *self.pending.lock() = HashSet::from([EVERYTHING.into()]);
            }
            return drop(arrived.send(Arrival::Overflow));
        };
        for path in &event.paths {
            if let Some(name) = ProjectPath::below(&self.cookie_folder, path) {
                let is_touch = matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)));
                let number = name.parse().ok();
                if let Some(number) =
                    number.filter(|_| is_touch || !wyx_platform::HAS_ORDERED_EVENTS)
                {
                    _ = arrived.send(Arrival::Cookie(number));
                }
            } else if let Some(delayed) = delayed {
                _ = delayed.send(path.clone());
            } else {
                self.note(path);
            }
        }
    }

    fn note(&self, path: &Path) {
        // An event on the root itself would stand for everything, and Windows sends many.
        let path = relative(&self.root, path).filter(|path| self.is_ordered || !path.is_empty());
        let Some(path) = path else { return };
        if wyx_platform::WATCHES_RECURSIVELY && !self.wanted.lock().contains(path::parent(&path)) {
            return;
        }
        let mut pending = self.pending.lock();
        if pending.len() >= MAX_PENDING {
            *pending = HashSet::from([EVERYTHING.into()]);
        }
        if !pending.contains(EVERYTHING) {
            pending.insert(path);
        }
    }
}

pub fn relative(root: &Path, path: &Path) -> Option<String> {
    // A name that no project path can hold is still listed, as one that is skipped.
    let inside = ProjectPath::below(root, path).map(String::from);
    inside.or_else(|| {
        let folder = ProjectPath::below(root, path.parent()?)?;
        Some(path::join(&folder, &path.file_name()?.to_string_lossy()))
    })
}
