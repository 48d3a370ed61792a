//! The project in memory, never older than the request that asks for it.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, PoisonError};

use wyx_engine::project::Project;
use wyx_engine::tree::EVERYTHING;
use wyx_proto::RuntimeDir;

use super::unordered::{Need, Unordered};
use super::watcher::{Watcher, Watching};

pub struct Index {
    watcher: Arc<Watcher>,
    /// This is the standard library's lock, whose poison tells that a refresh panicked.
    latest: Mutex<Latest>,
    /// How many refreshes have begun. It only changes while `latest` is locked.
    refreshes: AtomicU64,
    /// Replaced snapshots stay here, so that no request frees one on the way to its answer.
    retired: parking_lot::Mutex<Vec<Arc<Project>>>,
}

struct Latest {
    project: Arc<Project>,
    /// How many refreshes have ended. At most one more has begun.
    refreshes: u64,
}

/// The moment at which a request arrived, as the number of refreshes that had begun by then.
#[derive(Clone, Copy)]
pub struct Arrived(u64);

impl Index {
    pub fn new(root: &Path, runtime_dir: &RuntimeDir) -> Index {
        let watcher = Arc::new(Watcher::new(root, Some(runtime_dir)));
        // The root must be watched before `wyx.toml` is read.
        watcher.observe(root);
        let project = Project::observed(root.into(), watcher.clone());
        let (refreshes, retired) = Default::default();
        let latest = Mutex::new(Latest { project: Arc::new(project), refreshes: 0 });
        Index { watcher, latest, refreshes, retired }
    }

    /// Begins a refresh if none is under way, so that the watcher works while the request is read.
    pub fn arrive(&self) -> Arrived {
        let begun = self.refreshes.load(SeqCst);
        if self.watcher.unordered.is_none()
            && let Ok(latest) = self.latest.try_lock()
            && latest.refreshes == begun
            && self.refreshes.compare_exchange(begun, begun + 1, SeqCst, SeqCst).is_ok()
        {
            self.watcher.begin_catching_up();
        }
        Arrived(begun)
    }

    /// Reflects every write that finished before this call.
    pub fn current(&self) -> Arc<Project> {
        self.as_of(Arrived(self.refreshes.load(SeqCst)), |_| Need::everything())
    }

    /// Reflects every write that finished before the request arrived. Where [`Index::may_lag`], that
    /// holds only for what the request needs.
    pub fn as_of(&self, Arrived(begun): Arrived, need: impl Fn(&Project) -> Need) -> Arc<Project> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if self.watcher.unordered.is_some() {
            let need = need(&latest.project);
            self.refresh(&mut latest.project, &need);
            return latest.project.clone();
        }
        // A refresh that began after the request arrived has seen those writes, so all who waited
        // share it.
        while latest.refreshes <= begun || self.latest.is_poisoned() {
            self.refreshes.store(latest.refreshes + 1, SeqCst);
            self.refresh(&mut latest.project, &Need::default());
            latest.refreshes += 1;
        }
        latest.project.clone()
    }

    /// Whether a snapshot can lack a write whose event is late.
    pub fn may_lag(&self) -> bool {
        self.watcher.unordered.as_ref().is_some_and(Unordered::is_large)
    }

    fn refresh(&self, project: &mut Arc<Project>, need: &Need) {
        let has_lost_changes = self.latest.is_poisoned();
        self.latest.clear_poison();
        let mut changed = self.watcher.catch_up(need);
        if has_lost_changes {
            self.watcher.observe(project.root());
            changed.push(EVERYTHING.into());
        }
        if let Some(next) = project.refreshed(&changed) {
            tracing::debug!(changed = changed.len(), "refreshed");
            self.retired.lock().push(std::mem::replace(project, Arc::new(next)));
        }
    }

    /// Takes out the replaced snapshots that no request or session holds, for the caller to free.
    pub fn take_unused(&self) -> Vec<Arc<Project>> {
        self.retired.lock().extract_if(.., |old| Arc::strong_count(old) == 1).collect()
    }

    pub fn watching(&self) -> Watching {
        self.watcher.watching()
    }
}
