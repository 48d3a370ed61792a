//! Files that look like tests, but that production code imports. They run with it, so the rules
//! apply to them.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::{Edge, Target, files_of, shipped_edges};
use crate::deadline::Deadline;
use crate::lang::{self, Place};
use crate::project::Project;
use crate::tree::{File, Tree, TreeSlot};

/// All of them, by path. This resolves every import of the project, and gives `None` if the deadline
/// comes first.
pub fn imported_tests(project: &Project, deadline: Deadline) -> Option<Vec<&File>> {
    let (tree, files) = (&project.tree, project.code_files());
    let direct = files.par_iter().map(|it| deadline.check().map(|()| tests_imported_by(tree, it)));
    Some(with_their_imports(tree, direct.collect::<Option<Vec<_>>>()?.concat()))
}

/// `tests`, and those that they import in turn, by path.
pub fn with_their_imports<'t>(tree: &'t Tree, tests: Vec<&'t File>) -> Vec<&'t File> {
    let reached = ReachedTests::default();
    reached.add(tree, tests);
    reached.into_files()
}

/// The same, gathered by several threads as they come upon the tests.
#[derive(Default)]
pub struct ReachedTests<'t>(Mutex<BTreeMap<&'t str, &'t File>>);

impl<'t> ReachedTests<'t> {
    pub fn add(&self, tree: &'t Tree, mut tests: Vec<&'t File>) {
        while let Some(file) = tests.pop() {
            if self.0.lock().insert(file.path(), file).is_none() {
                tests.extend(further_tests(tree, file).iter().filter_map(|it| tree.file(it)));
            }
        }
    }

    pub fn into_files(self) -> Vec<&'t File> {
        self.0.into_inner().into_values().collect()
    }
}

/// They are kept, since each change to what any file offers asks for all of them again.
fn further_tests(tree: &Tree, test: &File) -> Arc<[Box<str>]> {
    static IMPORTED: TreeSlot<String, Arc<[Box<str>]>> = TreeSlot::new();
    IMPORTED.get(tree, test.path(), || {
        // Edges leave the reading of their own file unrecorded.
        lang::imports(tree, test);
        tests_imported_by(tree, test).iter().map(|it| it.path().into()).collect()
    })
}

pub fn tests_imported_by<'t>(tree: &'t Tree, file: &'t File) -> Vec<&'t File> {
    tests_among(tree, &shipped_edges(tree, file))
}

/// The test files that `edges` load at run time, by path.
pub fn tests_among<'t>(tree: &'t Tree, edges: &[Edge<'t>]) -> Vec<&'t File> {
    let mut tests = Vec::new();
    for edge in edges.iter().filter(|edge| !edge.import.is_type_only) {
        let Target::Project { entered, origin } = edge.target else { continue };
        let is_test = |file: &&File| lang::is_test_in(tree, file.path());
        match entered {
            Place::File(file) => tests.extend(Some(file).filter(is_test)),
            Place::Folder(dir)
                if lang::is_in_test_folder(dir.path()) || lang::is_set_aside(dir.path()) =>
            {
                tests.extend(files_of(entered).into_iter().filter(is_test));
            }
            Place::Folder(_) => {}
        }
        tests.extend(origin.filter(is_test));
    }
    tests.sort_by_key(|file| file.path());
    tests.dedup_by_key(|file| file.path());
    tests
}
