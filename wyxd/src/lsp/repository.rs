//! A project and those nested in it, with the watcher that keeps them current.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use wyx_engine::editor::Workspace;
use wyx_proto::RuntimeDir;

use super::REST_PER_WORK;
use crate::daemon::unordered::Need;
use crate::daemon::watcher::Watcher;

/// How often the watcher is asked for changes.
const LOOK_EVERY: Duration = Duration::from_millis(250);

pub struct Repository {
    pub workspace: Workspace,
    watcher: Arc<Watcher>,
    cookies: Option<Cookies>,
    /// What has changed on the disk since the last update.
    changed: Vec<String>,
    pub next_look: Instant,
    /// When it last had an open file.
    pub last_use: Instant,
}

/// The folder for the watcher's cookies, apart from the daemon's and from any other editor's.
struct Cookies(RuntimeDir);

impl Drop for Cookies {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.0.path);
    }
}

impl Repository {
    pub fn open(root: &Path) -> Repository {
        let name = format!("{} editor {}", crate::BUILD, std::process::id());
        let cookies = RuntimeDir::create(root, &name).ok().map(Cookies);
        let watcher = Arc::new(Watcher::new(root, cookies.as_ref().map(|it| &it.0)));
        let mut workspace = Workspace::new(root.into(), watcher.clone());
        workspace.update(&[], &BTreeMap::new());
        let now = Instant::now();
        Repository {
            workspace,
            watcher,
            cookies,
            changed: Vec::new(),
            next_look: now + LOOK_EVERY,
            last_use: now,
        }
    }

    /// Takes in every write that has finished, for the next update.
    pub fn look_at_disk(&mut self) {
        let start = Instant::now();
        self.changed.extend(self.watcher.catch_up(&Need::default()));
        // Where there are no events, that has read every folder.
        self.next_look = Instant::now() + LOOK_EVERY.max(start.elapsed() * REST_PER_WORK);
    }

    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    pub fn update(&mut self, open: &BTreeMap<String, Arc<[u8]>>) {
        self.workspace.update(&std::mem::take(&mut self.changed), open);
        if !open.is_empty() {
            self.last_use = Instant::now();
        }
    }

    /// Freeing a large project takes longer than an editor waits for its server to end.
    pub fn leave(self) {
        drop(self.cookies);
        std::mem::forget((self.workspace, self.watcher));
    }
}
