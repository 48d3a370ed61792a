//! Which projects a session has worked in. Each has its own daemon and memory, and a hook reaches
//! only the one where the host stands, so they leave notes for each other.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use parking_lot::Mutex;
use wyx_engine::git::Git;
use wyx_proto::{RuntimeDir, Surroundings};

use super::records;

/// This folder has a file for each session, with roots that each end in a NUL.
const FOLDER: &str = "visits";

const MAX_BYTES: u64 = 1 << 20;

const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Notes that the daemon of `root` remembers the session.
pub fn note(session: &str, root: &Path, surroundings: &Surroundings) {
    let append = |anchor: &Path| -> io::Result<()> {
        let open = |runtime_dir: &RuntimeDir| {
            let mut options = wyx_platform::private_options();
            options.create(true).read(true).append(true).open(file(runtime_dir, session))
        };
        let create = || {
            let runtime_dir = RuntimeDir::create(anchor, crate::BUILD)?;
            runtime_dir.create_inner(FOLDER)?;
            open(&runtime_dir)
        };
        let existing = RuntimeDir::find(anchor, crate::BUILD).and_then(|it| open(&it).ok());
        let mut file = existing.map_or_else(create, Ok)?;
        if read(&file).iter().any(|known| known == root) {
            return Ok(());
        }
        file.write_all(&[root.as_os_str().as_encoded_bytes(), b"\0"].concat())
    };
    anchors(surroundings).iter().for_each(|anchor| _ = append(anchor));
}

/// The roots whose daemons remember the session, latest first. One may come twice.
pub fn of(session: &str, surroundings: &Surroundings) -> Vec<PathBuf> {
    let anchors = anchors(surroundings);
    let runtime_dirs = anchors.iter().filter_map(|anchor| RuntimeDir::find(anchor, crate::BUILD));
    let files = runtime_dirs.filter_map(|it| File::open(file(&it, session)).ok());
    files.flat_map(|file| read(&file).into_iter().rev()).collect()
}

/// A host seldom moves, and a note is found if any one anchor is the same, so the last are kept.
fn anchors(surroundings: &Surroundings) -> Arc<[PathBuf]> {
    static LAST: Mutex<Option<(Surroundings, Arc<[PathBuf]>)>> = Mutex::new(None);
    if let Some((_, anchors)) = LAST.lock().as_ref().filter(|last| last.0 == *surroundings) {
        return anchors.clone();
    }
    let anchors = Arc::<[PathBuf]>::from(find_anchors(surroundings));
    *LAST.lock() = Some((surroundings.clone(), anchors.clone()));
    anchors
}

/// The projects that keep the notes, which stay the same as a host moves about: those around its
/// folder, their main worktrees, and the one that it was started in.
fn find_anchors(surroundings: &Surroundings) -> Vec<PathBuf> {
    let Surroundings { folder, project_dir, .. } = surroundings;
    let mut anchors = Vec::from_iter(surroundings.marked_roots(folder).map(PathBuf::from));
    let main_worktree = |root: &PathBuf| {
        let directory = Git::at(root).directory()?;
        wyx_platform::canonical(Git::shared_directory(&directory)?.parent()?).ok()
    };
    anchors.extend(anchors.last().and_then(main_worktree));
    if anchors.is_empty() {
        anchors.extend(surroundings.root());
    }
    if project_dir.is_absolute() && !anchors.contains(project_dir) {
        anchors.extend(surroundings.root_of(&wyx_proto::resolve(project_dir)));
    }
    anchors.into_iter().unique().collect()
}

fn file(runtime_dir: &RuntimeDir, session: &str) -> PathBuf {
    runtime_dir.path.join(FOLDER).join(wyx_engine::text::digest(session).to_string())
}

fn read(file: &File) -> Vec<PathBuf> {
    let mut bytes = Vec::with_capacity(1 << 10);
    _ = file.take(MAX_BYTES).read_to_end(&mut bytes);
    let roots = bytes.split(|byte| *byte == 0).filter(|root| !root.is_empty());
    roots.map(wyx_platform::path_from_bytes).collect()
}

/// Removes the notes on sessions that ended long ago.
pub fn sweep(runtime_dir: &RuntimeDir) {
    let notes = fs::read_dir(runtime_dir.path.join(FOLDER)).into_iter().flatten().flatten();
    for note in notes.map(|entry| entry.path()).filter(|note| records::age(note) > KEPT_FOR) {
        _ = fs::remove_file(note);
    }
}
