//! Reading a snapshot in full, so that it can still be judged after the files have changed.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::project::Project;
use crate::tree::{Dir, File};
use crate::{lang, rules};

/// A hook gives up after this long. What it has not read by then is not reported on in that call.
const HOOK_BUDGET: Duration = Duration::from_millis(500);

/// Fewer files are read sooner than other threads wake.
const PARALLEL_FROM: usize = 8;

/// The key under which everything in and below a folder has been read.
#[derive(Default)]
struct ReadUnder(AtomicU64);

pub(super) fn read_for_hook(project: &Project) {
    read(project, Some(Instant::now() + HOOK_BUDGET));
}

/// For a background thread, so that no hook has to.
pub fn read_ahead(project: &Project) {
    read(project, None);
    super::start::prepare(project);
}

fn read(project: &Project, deadline: Option<Instant>) {
    let key = rules::load_key(project) | 1;
    let is_unread = |dir: &Dir| dir.memo().slot::<ReadUnder>().0.load(Relaxed) != key;
    let top = project.tree.top();
    if !is_unread(top) {
        return;
    }
    let dirs: Vec<&Dir> = top.walk(is_unread).collect();
    let mut files: Vec<&File> = dirs.iter().flat_map(|dir| dir.files()).collect();
    files.retain(|file| {
        lang::is_manifest(file.name())
            || lang::is_code(file.path()) && !rules::is_loaded(project, file)
    });
    let read = |file: &&File| {
        if deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return false;
        }
        if lang::is_manifest(file.name()) {
            _ = project.tree.manifest(file.path());
        }
        if lang::is_code(file.path()) {
            rules::load(project, file);
        }
        true
    };
    let is_complete = if files.len() < PARALLEL_FROM {
        files.iter().all(read)
    } else {
        files.par_iter().all(read)
    };
    if is_complete {
        dirs.iter().for_each(|dir| dir.memo().slot::<ReadUnder>().0.store(key, Relaxed));
    }
}
