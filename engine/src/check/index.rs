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
use crate::{graph, lang};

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
    /// The test files that each production file imports, for the few that import any.
    test_imports: FxHashMap<Box<str>, Vec<Box<str>>>,
}

/// What the index keeps of one file's verdict.
struct Entry<'a> {
    path: &'a str,
    reads: Reads,
    dependencies: Vec<(&'a str, &'a str)>,
    imported_tests: Vec<&'a File>,
}

impl Entry<'_> {
    fn of<'a>(project: &'a Project, file: &'a File) -> Entry<'a> {
        let ((dependencies, imported_tests), reads) = tree::record(|| {
            let verdict = rules::judge_file(project, file);
            (cycle::pairs(project, &verdict.crossings), verdict.imported_tests)
        });
        Entry { path: file.path(), reads, dependencies, imported_tests }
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
            read_ahead(project, &state.imported_tests(project, &BTreeSet::new()));
            let _old = self.state.write().replace(state);
            return true;
        };
        let entries = map_files(&super::files_at(project, &files), |file| Entry::of(project, file));
        let tests = self.read(|state| state.map(|it| it.imported_tests(project, &files)));
        read_ahead(project, &tests.unwrap_or_default());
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
                let is_test = |file: &&File| lang::is_test_in(&project.tree, file.path());
                read_ahead(project, &Vec::from_iter(files.into_iter().filter(is_test)));
            });
        }
        true
    }

    /// A reader never waits behind a writer that is itself waiting for a slow reader.
    pub(super) fn read<T>(&self, read: impl FnOnce(Option<&State>) -> T) -> T {
        read(self.state.read_recursive().as_ref())
    }
}

/// Imported tests have no entries. They are few, so they are judged anew whenever they may matter.
fn read_ahead(project: &Project, tests: &[&File]) {
    map_files(tests, |file| cycle::pairs(project, &rules::judge_code(project, file).crossings));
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
        let (readers, dependencies, test_imports) = Default::default();
        let mut state = State { project: project.clone(), readers, dependencies, test_imports };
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
        if !entry.imported_tests.is_empty() {
            let tests = entry.imported_tests.iter().map(|test| test.path().into());
            self.test_imports.insert(entry.path.into(), tests.collect());
        }
        for (from, to) in &entry.dependencies {
            let imported = self.dependencies.entry((*from).into()).or_default();
            imported.entry((*to).into()).or_default().push(file);
        }
    }

    fn forget(&mut self, files: &BTreeSet<Arc<str>>, reached: &Reached) {
        self.readers.forget(reached);
        let mut by_owner: FxHashMap<&str, BTreeSet<FileId>> = FxHashMap::default();
        for path in files {
            self.test_imports.remove(&**path);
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
        let Affected { mut files, inputs, .. } = Affected::between(&self.project, other, is_read)?;
        let reached = self.readers.reached_by(inputs, &other.tree);
        files.extend(reached.files.iter().cloned());
        Some((files, reached))
    }

    /// What [`graph::imported_tests`] gives for `other`, where the `outdated` files may differ.
    pub fn imported_tests<'p>(
        &self,
        other: &'p Project,
        outdated: &BTreeSet<Arc<str>>,
    ) -> Vec<&'p File> {
        let tree = &other.tree;
        let kept =
            self.test_imports.iter().filter(|(importer, _)| !outdated.contains(&***importer));
        let mut tests = Vec::from_iter(kept.flat_map(|it| it.1).filter_map(|test| tree.file(test)));
        let mut importers = super::files_at(other, outdated);
        importers.retain(|file| lang::is_code_in(tree, file.path()));
        tests.extend(map_files(&importers, |file| graph::tests_imported_by(tree, file)).concat());
        graph::with_their_imports(tree, tests)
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
