//! The reverse edges that a daemon keeps, so that a change costs only what it affects.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, RwLock};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::affected::Affected;
use super::map_files;
use crate::project::Project;
use crate::rules::{self, specs::cycle};
use crate::tree::{self, File, FileId, Reached, Readers, Reads};

/// Judged at once while the index is built, which bounds the memory that building takes.
const FILES_PER_BATCH: usize = 2048;

/// It describes one snapshot, which may be behind the latest. An answer never depends on how far.
#[derive(Default)]
pub struct Index {
    state: RwLock<Option<State>>,
    is_updating: Mutex<bool>,
    has_updated: Condvar,
}

pub(super) struct State {
    project: Arc<Project>,
    readers: Readers,
    /// For each concept, the concepts that it imports and the files that do, by the paths of specs.
    dependencies: FxHashMap<Box<str>, BTreeMap<Box<str>, Vec<FileId>>>,
}

/// What the index keeps of one file's verdict.
struct Entry<'a> {
    path: &'a str,
    reads: Reads,
    dependencies: Vec<(&'a str, &'a str)>,
}

impl Entry<'_> {
    fn of<'a>(project: &'a Project, file: &'a File) -> Entry<'a> {
        let judge = || cycle::pairs(project, &rules::judge_file(project, file).crossings);
        let (dependencies, reads) = tree::record(judge);
        Entry { path: file.path(), reads, dependencies }
    }
}

impl Index {
    /// Moves on to `project`, which must be observed. That judges every file that is affected, and so
    /// reads all that is needed to judge it again after its text is gone from the disk.
    ///
    /// Returns false at once if another thread is at it.
    pub fn update(&self, project: &Arc<Project>) -> bool {
        if std::mem::replace(&mut *self.is_updating.lock(), true) {
            return false;
        }
        let _updating = Updating(self);
        if self.has_reached(project) {
            return true;
        }
        // The record of a file that is gone stays, until such records are the majority.
        let step = self.read(|state| state.filter(|it| !it.is_mostly_stale())?.step_to(project));
        let Some((files, reached)) = step else {
            let state = State::of(project);
            let _old = self.state.write().replace(state);
            return true;
        };
        let present = files
            .iter()
            .filter_map(|path| project.tree.file(path).filter(|it| *it.path() == **path));
        let entries = map_files(&Vec::from_iter(present), |file| Entry::of(project, file));
        let _old = self.state.write().as_mut().map(|state| {
            state.forget(&files, &reached);
            entries.iter().for_each(|entry| state.insert(entry));
            std::mem::replace(&mut state.project, project.clone())
        });
        true
    }

    pub fn has_reached(&self, project: &Project) -> bool {
        self.read(|state| {
            state.is_some_and(|state| !project.tree.is_later_than(&state.project.tree))
        })
    }

    /// Makes sure that `project` can still be judged after a command has rewritten its files. False
    /// if the whole tree is being read, and is not done within `patience`.
    pub fn preserve(self: &Arc<Self>, project: &Arc<Project>, patience: Duration) -> bool {
        let is_near = |state: Option<&State>| {
            state.is_some_and(|it| {
                project.tree.changes_since(&it.project.tree).files.len() <= FILES_PER_BATCH
            })
        };
        let deadline = Instant::now() + patience;
        while !self.has_reached(project) && !self.read(is_near) {
            let mut is_updating = self.is_updating.lock();
            if !*is_updating {
                let (index, project) = (self.clone(), project.clone());
                _ = std::thread::Builder::new().spawn(move || index.update(&project));
            }
            if self.has_updated.wait_until(&mut is_updating, deadline).timed_out() {
                return false;
            }
        }
        if !self.has_reached(project) && !self.update(project) {
            // The other thread takes the rest, but may be on its way to an earlier snapshot.
            self.read(|state| {
                let changes = state.map(|it| project.tree.changes_since(&it.project.tree).files);
                let files =
                    Vec::from_iter(changes.iter().flatten().filter_map(|change| change.after));
                map_files(&files, |file| drop(Entry::of(project, file)));
            });
        }
        true
    }

    /// A reader never waits behind a writer that is itself waiting for a slow reader.
    pub(super) fn read<T>(&self, read: impl FnOnce(Option<&State>) -> T) -> T {
        read(self.state.read_recursive().as_ref())
    }
}

/// Ends an update, also after a panic.
struct Updating<'a>(&'a Index);

impl Drop for Updating<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            *self.0.state.write() = None;
        }
        *self.0.is_updating.lock() = false;
        self.0.has_updated.notify_all();
    }
}

impl State {
    fn of(project: &Arc<Project>) -> State {
        let (readers, dependencies) = Default::default();
        let mut state = State { project: project.clone(), readers, dependencies };
        for batch in super::judged_files(project).chunks(FILES_PER_BATCH) {
            let entries: Vec<_> = batch.par_iter().map(|file| Entry::of(project, file)).collect();
            entries.iter().for_each(|entry| state.insert(entry));
        }
        state
    }

    fn is_mostly_stale(&self) -> bool {
        self.readers.removed_files() > FILES_PER_BATCH.max(self.readers.file_count() / 2)
    }

    fn insert(&mut self, entry: &Entry<'_>) {
        let file = self.readers.insert(entry.path, &entry.reads);
        for (from, to) in &entry.dependencies {
            let imported = self.dependencies.entry((*from).into()).or_default();
            imported.entry((*to).into()).or_default().push(file);
        }
    }

    fn forget(&mut self, files: &BTreeSet<Arc<str>>, reached: &Reached) {
        self.readers.forget(reached);
        let mut by_owner: FxHashMap<&str, BTreeSet<FileId>> = FxHashMap::default();
        for path in files {
            let id = self.readers.remove(path);
            if let Some((owner, id)) = self.project.owner(path).zip(id) {
                by_owner.entry(&owner.path).or_default().insert(id);
            }
        }
        for (owner, ids) in by_owner {
            let Some(imported) = self.dependencies.get_mut(owner) else { continue };
            imported.values_mut().for_each(|files| files.retain(|id| !ids.contains(id)));
            imported.retain(|_, files| !files.is_empty());
        }
    }

    /// The files whose verdict may be another in `other`. `None` if that may be any.
    pub fn step_to(&self, other: &Project) -> Option<(BTreeSet<Arc<str>>, Reached)> {
        let is_read = |input| self.readers.has_readers(input);
        let Affected { mut files, inputs } = Affected::between(&self.project, other, is_read)?;
        let reached = self.readers.reached_by(inputs, &other.tree);
        files.extend(reached.files.iter().cloned());
        Some((files, reached))
    }

    /// Each concept that the one with this spec imports, and the files that import it.
    pub fn dependencies_of(
        &self,
        spec: &str,
    ) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
        let imported = self.dependencies.get(spec).into_iter().flatten();
        imported.map(|(to, files)| (&**to, files.iter().map(|file| self.readers.path(*file))))
    }
}
