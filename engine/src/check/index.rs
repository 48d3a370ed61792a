//! The reverse edges that a daemon keeps, so that a change costs only what it affects.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use itertools::Itertools;
use parking_lot::{Condvar, Mutex, RwLock};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::affected::Affected;
use super::{baseline, map_files};
use crate::graph::{self, Link, Network};
use crate::project::Project;
use crate::rules;
use crate::rules::specs::cycle::{self, FirstImport};
use crate::spec::Spec;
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
    concepts_in_cycles: OnceLock<FxHashSet<Box<str>>>,
    /// By file and imported concept. A change to one import of a tangle asks for those of all its pairs.
    first_imports: Mutex<FxHashMap<Box<str>, FirstImports>>,
    /// The test files that each production file imports, for the few that import any.
    test_imports: FxHashMap<Box<str>, Vec<Box<str>>>,
    /// The links of every file but the imported tests.
    pub network: Network<'static>,
}

type FirstImports = BTreeMap<Box<str>, FirstImport>;

/// What the index keeps of one file's verdict.
struct Entry<'a> {
    file: &'a Arc<File>,
    reads: Reads,
    dependencies: Vec<(&'a str, &'a str)>,
    imported_tests: Vec<&'a File>,
    links: Vec<Link<'a>>,
}

impl Entry<'_> {
    fn of<'a>(project: &'a Project, file: &'a File) -> Option<Entry<'a>> {
        let ((dependencies, imported_tests, links), reads) = tree::record(|| {
            let mut verdict = rules::judge_file(project, file);
            verdict.links.extend(baseline::marks(project, file.path(), &verdict.findings));
            (cycle::pairs(project, &verdict.crossings), verdict.imported_tests, verdict.links)
        });
        let file = project.tree.shared_file(file.path())?;
        Some(Entry { file, reads, dependencies, imported_tests, links })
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
            read_ahead(project, &state.imported_tests(project, &BTreeSet::new(), Vec::new()));
            state.concepts_in_cycles();
            let _old = self.state.write().replace(state);
            return true;
        };
        let entries = map_files(&super::files_at(project, &files), |file| Entry::of(project, file));
        let entries = Vec::from_iter(entries.into_iter().flatten());
        let tests = entries.iter().flat_map(|it| &it.imported_tests).copied().collect();
        self.read_tests_ahead(project, &files, tests);
        let _old = self.state.write().as_mut().map(|state| {
            state.forget(&files, &reached);
            entries.iter().for_each(|entry| state.insert(entry));
            state.insert_absent(project, files.iter().map(|path| &**path));
            std::mem::replace(&mut state.project, project.clone())
        });
        self.read(|state| _ = state.map(State::concepts_in_cycles));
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
        let deadline = Instant::now() + patience;
        // The index is left to the background, since writing to it waits for every reader.
        while !self.has_reached(project) {
            if let Some(outdated) = self.read(|state| state?.short_step_to(project)) {
                let files = super::files_at(project, &outdated);
                let tests =
                    map_files(&files, |file| rules::judge_file(project, file).imported_tests);
                self.read_tests_ahead(project, &outdated, tests.concat());
                break;
            }
            let mut is_updating = self.is_updating.lock();
            if !*is_updating {
                let (index, project) = (self.clone(), project.clone());
                _ = std::thread::Builder::new().spawn(move || index.update(&project));
            }
            if self.has_updated.wait_until(&mut is_updating, deadline).timed_out() {
                return false;
            }
        }
        true
    }

    /// `tests` are those that the `outdated` files import in `project`.
    fn read_tests_ahead<'p>(
        &self,
        project: &'p Project,
        outdated: &BTreeSet<Arc<str>>,
        tests: Vec<&'p File>,
    ) {
        let tests = self.read(|state| state.map(|it| it.imported_tests(project, outdated, tests)));
        read_ahead(project, &tests.unwrap_or_default());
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
        let (readers, dependencies, concepts_in_cycles, test_imports, network) = Default::default();
        let mut state = State {
            project: project.clone(),
            readers,
            dependencies,
            concepts_in_cycles,
            first_imports: Mutex::default(),
            test_imports,
            network,
        };
        for batch in super::judged_files(project).chunks(FILES_PER_BATCH) {
            let entries: Vec<_> =
                batch.par_iter().filter_map(|file| Entry::of(project, file)).collect();
            entries.iter().for_each(|entry| state.insert(entry));
        }
        state.readers.shrink_to_fit();
        state.dependencies.values_mut().flat_map(BTreeMap::values_mut).for_each(Vec::shrink_to_fit);
        let importers = project.baseline.entries().iter().map(|entry| entry.key().importer);
        state.insert_absent(project, importers.dedup());
        state
    }

    /// The baseline may name files that are gone, or that no rule applies to.
    fn insert_absent<'p>(&mut self, project: &Project, paths: impl Iterator<Item = &'p str>) {
        let is_judged = |path: &str| {
            project
                .tree
                .file(path)
                .is_some_and(|it| it.path() == path && rules::is_judged(project, path))
        };
        for path in
            paths.filter(|path| !project.baseline.entries_of(path).is_empty() && !is_judged(path))
        {
            self.network.add(path, &baseline::marks(project, path, &[]));
        }
    }

    pub fn describes(&self, project: &Arc<Project>) -> bool {
        Arc::ptr_eq(&self.project, project)
    }

    fn is_mostly_stale(&self) -> bool {
        self.readers.removed_files() > FILES_PER_BATCH.max(self.readers.file_count() / 2)
    }

    fn insert(&mut self, entry: &Entry<'_>) {
        let file = self.readers.insert(entry.file, &entry.reads);
        self.network.add(entry.file.path(), &entry.links);
        if !entry.imported_tests.is_empty() {
            let tests = entry.imported_tests.iter().map(|test| test.path().into());
            self.test_imports.insert(entry.file.path().into(), tests.collect());
        }
        for (from, to) in &entry.dependencies {
            if !self.has_dependency(from, to) {
                self.concepts_in_cycles.take();
            }
            let imported = self.dependencies.entry((*from).into()).or_default();
            imported.entry((*to).into()).or_default().push(file);
        }
    }

    fn forget(&mut self, files: &BTreeSet<Arc<str>>, reached: &Reached) {
        self.readers.forget(reached);
        self.network.remove(files.iter().map(|path| &**path));
        let mut by_owner: FxHashMap<&str, BTreeSet<FileId>> = FxHashMap::default();
        for path in files {
            self.test_imports.remove(&**path);
            self.first_imports.get_mut().remove(&**path);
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

    /// The files that import from the concept, among some others.
    pub fn importers_of(&self, spec: &Spec) -> BTreeSet<Arc<str>> {
        let mut affected = Affected::default();
        affected.add_importers([&*self.project], spec);
        self.readers.reached_by(affected.inputs, &self.project.tree).files.into_iter().collect()
    }

    /// Those files, if they are few enough for a request to judge.
    fn short_step_to(&self, other: &Project) -> Option<BTreeSet<Arc<str>>> {
        if other.tree.changes_since(&self.project.tree).files.len() > FILES_PER_BATCH {
            return None;
        }
        Some(self.step_to(other)?.0).filter(|files| files.len() <= FILES_PER_BATCH)
    }

    /// What [`graph::imported_tests`] gives for `other`, where the `outdated` files import `tests`.
    pub fn imported_tests<'p>(
        &self,
        other: &'p Project,
        outdated: &BTreeSet<Arc<str>>,
        mut tests: Vec<&'p File>,
    ) -> Vec<&'p File> {
        let tree = &other.tree;
        let kept =
            self.test_imports.iter().filter(|(importer, _)| !outdated.contains(&***importer));
        tests.extend(kept.flat_map(|it| it.1).filter_map(|test| tree.file(test)));
        graph::with_their_imports(tree, tests)
    }

    /// The paths of their specs. It may hold concepts whose cycle is gone.
    pub fn concepts_in_cycles(&self) -> &FxHashSet<Box<str>> {
        self.concepts_in_cycles.get_or_init(|| {
            let pairs = self.dependencies.iter();
            let pairs = pairs.flat_map(|(from, to)| to.keys().map(move |to| (&**from, &**to)));
            graph::cycles(pairs).into_iter().flatten().map(Box::from).collect()
        })
    }

    /// What [`cycle::first_import`] gives for a file that has an entry, and is not outdated in `other`.
    pub fn first_import(&self, other: &Project, file: &str, to: &str) -> Option<FirstImport> {
        let known = self.first_imports.lock().get(file).and_then(|it| it.get(to).cloned());
        known.or_else(|| {
            let found = cycle::first_import(other, file, to)?;
            let mut known = self.first_imports.lock();
            known.entry(file.into()).or_default().insert(to.into(), found.clone());
            Some(found)
        })
    }

    pub fn has_dependency(&self, from: &str, to: &str) -> bool {
        self.dependencies.get(from).is_some_and(|imported| imported.contains_key(to))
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

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;
    use crate::lang;

    struct NoWatcher;

    impl tree::Observer for NoWatcher {
        fn watch(&self, _: &Path) {}
    }

    #[test]
    fn a_snapshot_is_preserved_while_another_request_reads_the_index() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let first = Arc::new(Project::observed(root.clone(), Arc::new(NoWatcher)));
        let index = Arc::new(Index::default());
        index.update(&first);
        fs::write(root.join("a.py"), "import os").unwrap();
        let project = Arc::new(first.refreshed(&["a.py".into()]).unwrap());

        assert!(index.read(|_| index.preserve(&project, Duration::ZERO)));
        fs::remove_file(root.join("a.py")).unwrap();
        let imports = lang::imports(&project.tree, project.tree.file("a.py").unwrap());
        assert_eq!(imports.list[0].specifier(), "os");
    }
}
