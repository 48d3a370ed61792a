//! Which projects a session has worked in. Each has its own daemon and memory, and a hook reaches
//! only the one where the host stands, so they leave notes for each other.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use wyx_engine::git::Git;
use wyx_proto::{RuntimeDir, Surroundings};

use super::records;

/// This folder has a file for each session, with roots that each end in a NUL.
const FOLDER: &str = "visits";

const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Notes that the daemon of `root` remembers the session.
pub fn note(session: &str, root: &Path, surroundings: &Surroundings) {
    let append = |anchor: &Path| -> io::Result<()> {
        let runtime_dir = RuntimeDir::create(anchor, crate::BUILD)?;
        let file = file(&runtime_dir, session);
        if read(&file).iter().any(|known| known == root) {
            return Ok(());
        }
        DirBuilder::new().recursive(true).mode(0o700).create(runtime_dir.path.join(FOLDER))?;
        let mut file = File::options().create(true).append(true).mode(0o600).open(file)?;
        file.write_all(&[root.as_os_str().as_bytes(), b"\0"].concat())
    };
    anchors(surroundings).iter().for_each(|anchor| _ = append(anchor));
}

/// The roots whose daemons remember the session, latest first. One may come twice.
pub fn of(session: &str, surroundings: &Surroundings) -> Vec<PathBuf> {
    let anchors = anchors(surroundings);
    let runtime_dirs = anchors.iter().filter_map(|anchor| RuntimeDir::find(anchor, crate::BUILD));
    runtime_dirs.flat_map(|it| read(&file(&it, session)).into_iter().rev()).collect()
}

/// The projects that keep the notes, which stay the same as a host moves about: those around its
/// folder, their main worktrees, and the one that it was started in.
fn anchors(surroundings: &Surroundings) -> Vec<PathBuf> {
    let Surroundings { folder, project_dir, .. } = surroundings;
    let mut anchors = Vec::from_iter(surroundings.marked_roots(folder).map(PathBuf::from));
    let main_worktree = |root: &PathBuf| {
        let directory = Git::at(root).directory()?;
        Git::shared_directory(&directory)?.parent()?.canonicalize().ok()
    };
    anchors.extend(anchors.last().and_then(main_worktree));
    if anchors.is_empty() {
        anchors.extend(surroundings.root());
    }
    if project_dir.is_absolute() && !anchors.contains(project_dir) {
        anchors.extend(surroundings.root_of(&wyx_proto::resolve(project_dir)));
    }
    anchors
}

fn file(runtime_dir: &RuntimeDir, session: &str) -> PathBuf {
    runtime_dir.path.join(FOLDER).join(wyx_engine::text::digest(session).to_string())
}

fn read(file: &Path) -> Vec<PathBuf> {
    let bytes = fs::read(file).unwrap_or_default();
    let roots = bytes.split(|byte| *byte == 0).filter(|root| !root.is_empty());
    roots.map(|root| OsStr::from_bytes(root).into()).collect()
}

/// Removes the notes on sessions that ended long ago.
pub fn sweep(runtime_dir: &RuntimeDir) {
    let notes = fs::read_dir(runtime_dir.path.join(FOLDER)).into_iter().flatten().flatten();
    for note in notes.map(|entry| entry.path()).filter(|note| records::age(note) > KEPT_FOR) {
        _ = fs::remove_file(note);
    }
}
