//! Reading a snapshot in full, so that it can still be judged after the files have changed.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::project::Project;
use crate::tree::{Dir, File};
use crate::{lang, rules};

/// A hook gives up after this long. What it has not read by then is not reported on in that call.
const HOOK_BUDGET: Duration = Duration::from_millis(500);

/// More files than this are left to a background thread, since every hook would wait for them.
const MAX_FILES_IN_HOOK: usize = 2_000;

/// Fewer files are read sooner than other threads wake.
const PARALLEL_FROM: usize = 8;

/// The key under which everything in and below a folder has been read.
#[derive(Default)]
struct ReadUnder(AtomicU64);

/// Marks a snapshot that a hook could not read in full.
struct LeftUnread;

pub(super) fn read_for_hook(project: &Project) {
    if !has_left_unread(project) && !read(project, Some(Instant::now() + HOOK_BUDGET)) {
        project.tree.top().memo().once(|| LeftUnread);
    }
}

/// Whether [`read_ahead`] has work that a hook left.
pub fn has_left_unread(project: &Project) -> bool {
    let memo = project.tree.top().memo();
    memo.peek::<LeftUnread>().is_some()
        && memo.slot::<ReadUnder>().0.load(Relaxed) != rules::load_key(project) | 1
}

/// For a background thread, so that no hook has to.
pub fn read_ahead(project: &Project) {
    read(project, None);
    super::start::prepare(project);
}

/// False if something is left.
fn read(project: &Project, deadline: Option<Instant>) -> bool {
    let key = rules::load_key(project) | 1;
    let is_unread = |dir: &Dir| dir.memo().slot::<ReadUnder>().0.load(Relaxed) != key;
    let top = project.tree.top();
    if !is_unread(top) {
        return true;
    }
    let is_wanted = |file: &&File| {
        lang::is_manifest(file.name())
            || lang::is_code(file.path()) && !rules::is_loaded(project, file)
    };
    let (mut dirs, mut files) = (Vec::new(), Vec::new());
    for dir in top.walk(is_unread) {
        dirs.push(dir);
        files.extend(dir.files().filter(is_wanted));
        if deadline.is_some() && files.len() > MAX_FILES_IN_HOOK {
            return false;
        }
    }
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
    is_complete
}
