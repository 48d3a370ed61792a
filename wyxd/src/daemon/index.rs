//! The project in memory, never older than the request that asks for it.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use wyx_engine::project::Project;
use wyx_engine::tree::EVERYTHING;
use wyx_proto::Station;

use super::watcher::{Watcher, Watching};

pub struct Index {
    watcher: Arc<Watcher>,
    latest: Mutex<Arc<Project>>,
}

impl Index {
    pub fn new(root: &Path, station: &Station) -> Index {
        let watcher = Arc::new(Watcher::new(root, station));
        let observer = watcher.clone();
        // Before `wyx.toml` is read.
        watcher.observe(root);
        let project =
            Project::observed(root.into(), Some(Arc::new(move |folder| observer.observe(folder))));
        Index { watcher, latest: Mutex::new(Arc::new(project)) }
    }

    /// Reflects every write that finished before this call.
    pub fn current(&self) -> Arc<Project> {
        self.current_while(|| {})
    }

    /// The same, with `meanwhile` run during the wait for file events, if there is one.
    pub fn current_while(&self, meanwhile: impl FnOnce()) -> Arc<Project> {
        let (mut latest, has_lost_changes) = match self.latest.lock() {
            Ok(latest) => (latest, false),
            Err(poisoned) => (PoisonError::into_inner(poisoned), true),
        };
        self.latest.clear_poison();
        let mut changed = self.watcher.catch_up(meanwhile);
        if has_lost_changes {
            self.watcher.observe(latest.root());
            changed.push(EVERYTHING.into());
        }
        if let Some(next) = latest.refreshed(&changed) {
            tracing::debug!(changed = changed.len(), "refreshed");
            *latest = Arc::new(next);
        }
        latest.clone()
    }

    pub fn watching(&self) -> Watching {
        self.watcher.watching()
    }
}
