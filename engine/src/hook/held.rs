//! The snapshot in which a call began.
//!
//! A call that was refused never ends, and cannot be told from one that takes long. So each keeps
//! its files, which it shares with other snapshots, but not a catalog and resolutions of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::project::Project;

pub(super) struct Held {
    project: Mutex<Arc<Project>>,
    has_shed: AtomicBool,
}

impl Held {
    pub fn new(project: &Arc<Project>) -> Arc<Held> {
        Arc::new(Held { project: project.clone().into(), has_shed: false.into() })
    }

    pub fn get(&self) -> Arc<Project> {
        self.project.lock().clone()
    }

    /// The caches of the `latest` snapshot are in use anyway.
    pub fn shed_caches_unless(&self, latest: &Held) {
        if self.has_shed.load(Relaxed) {
            return;
        }
        let project = self.get();
        if !Arc::ptr_eq(&project, &latest.get()) {
            *self.project.lock() = Arc::new(project.with_tree(project.tree.without_caches()));
            self.has_shed.store(true, Relaxed);
        }
    }
}
