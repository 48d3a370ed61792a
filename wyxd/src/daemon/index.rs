//! The project in memory, never older than the request that asks for it.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError};

use wyx_engine::project::Project;
use wyx_engine::tree::EVERYTHING;
use wyx_proto::RuntimeDir;

use super::watcher::{Watcher, Watching};

pub struct Index {
    watcher: Arc<Watcher>,
    /// This is the standard library's lock, whose poison tells that a refresh panicked.
    latest: Mutex<Arc<Project>>,
    /// How many refreshes have begun. It only changes while `latest` is locked.
    refreshes: AtomicU64,
    /// Replaced snapshots stay here, so that no request frees one on the way to its answer.
    retired: parking_lot::Mutex<Vec<Arc<Project>>>,
}

impl Index {
    pub fn new(root: &Path, runtime_dir: &RuntimeDir) -> Index {
        let watcher = Arc::new(Watcher::new(root, runtime_dir));
        // The root must be watched before `wyx.toml` is read.
        watcher.observe(root);
        let project = Project::observed(root.into(), watcher.clone());
        let (refreshes, retired) = Default::default();
        Index { watcher, latest: Mutex::new(Arc::new(project)), refreshes, retired }
    }

    /// Reflects every write that finished before this call.
    pub fn current(&self) -> Arc<Project> {
        let refreshes_on_arrival = self.refreshes.load(SeqCst);
        let (mut latest, has_lost_changes) = match self.latest.lock() {
            Ok(latest) => (latest, false),
            Err(poisoned) => (PoisonError::into_inner(poisoned), true),
        };
        // A refresh that began after this call did has seen those writes, so all who waited share it.
        if self.refreshes.load(SeqCst) != refreshes_on_arrival && !has_lost_changes {
            return latest.clone();
        }
        self.refreshes.fetch_add(1, SeqCst);
        self.latest.clear_poison();
        let mut changed = self.watcher.catch_up();
        if has_lost_changes {
            self.watcher.observe(latest.root());
            changed.push(EVERYTHING.into());
        }
        if let Some(next) = latest.refreshed(&changed) {
            tracing::debug!(changed = changed.len(), "refreshed");
            self.retired.lock().push(std::mem::replace(&mut *latest, Arc::new(next)));
        }
        latest.clone()
    }

    /// Takes out the replaced snapshots that no request or session holds, for the caller to free.
    pub fn take_unused(&self) -> Vec<Arc<Project>> {
        self.retired.lock().extract_if(.., |old| Arc::strong_count(old) == 1).collect()
    }

    pub fn watching(&self) -> Watching {
        self.watcher.watching()
    }
}
