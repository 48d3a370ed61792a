//! The record that a walk found no specs, which spares a project's later hooks that walk.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use tempfile::NamedTempFile;
use wyx_engine::git::Git;
use wyx_engine::project::Project;
use wyx_engine::{hook, text};
use wyx_proto::RuntimeDir;

use crate::daemon::{launch, records};

/// `wyxd recheck ROOT`. Only [`recheck_in_background`] runs it.
pub const COMMAND: &str = "recheck";

/// This folder holds the record, and a draft of it for each walk in progress.
const FOLDER: &str = "no-specs";
const RECORD: &str = "record";

/// A walk in the background is given up after this long, as on a mount that hangs.
const RECHECK_SECONDS: u32 = 120;

pub enum Record {
    Current,
    /// Git's `HEAD` or the settings have changed since the walk.
    Outdated,
    Missing,
}

pub fn look_up(project: &Project) -> Record {
    match folder(project.root()).and_then(|folder| fs::read_to_string(folder.join(RECORD)).ok()) {
        Some(recorded) if recorded == fingerprint(project) => Record::Current,
        Some(_) => Record::Outdated,
        None => Record::Missing,
    }
}

/// Removes the drafts too, so that a walk which has already passed a new spec's folder records nothing.
pub fn forget(root: &Path) {
    // A walk that finishes during the first removal makes it fail.
    if let Some(folder) = folder(root) {
        _ = fs::remove_dir_all(&folder).or_else(|_| fs::remove_dir_all(&folder));
    }
}

/// Returns whether the project has specs, and records it if there are none. `project` must not have
/// been walked before.
pub fn walk(project: &Project) -> bool {
    let draft = draft(project);
    let has_specs = hook::has_specs(project);
    if has_specs {
        forget(project.root());
    } else if let Ok(draft) = draft {
        let record = draft.path().with_file_name(RECORD);
        _ = draft.persist(record);
    }
    has_specs
}

/// Walks the project anew, and starts its daemon if it has specs by now.
pub fn recheck(root: &Path) {
    let project = Project::open(root.into());
    if project.config.enabled && walk(&project) {
        _ = launch::start(root);
    }
}

/// Runs [`recheck`] in a process that nobody waits for.
pub fn recheck_in_background(root: &Path) {
    _ = launch::detached(COMMAND, root, None);
}

pub fn recheck_command() -> ExitCode {
    let Some(root) = std::env::args_os().nth(2).map(PathBuf::from) else {
        return ExitCode::from(2);
    };
    // SAFETY: `main` has opened no file.
    unsafe { wyx_platform::settle_detached() };
    wyx_platform::exit_after(RECHECK_SECONDS);
    recheck(&root);
    // Whoever has no project with specs has no daemon to do this.
    RuntimeDir::find(&root, crate::BUILD).inspect(records::sweep_beside);
    ExitCode::SUCCESS
}

fn folder(root: &Path) -> Option<PathBuf> {
    Some(RuntimeDir::find(root, crate::BUILD)?.path.join(FOLDER))
}

fn draft(project: &Project) -> io::Result<NamedTempFile> {
    let folder = RuntimeDir::create(project.root(), crate::BUILD)?.create_inner(FOLDER)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(fingerprint(project).as_bytes())?;
    Ok(draft)
}

/// What the record depends on, as far as that can be read without a walk.
fn fingerprint(project: &Project) -> String {
    let head = Git::at(project.root()).directory().map(|directory| head(&directory));
    text::digest(&format!("{:?} {head:?}", project.config)).to_string()
}

/// A text that changes when `HEAD` moves, whether references are loose, packed or in a reftable.
fn head(directory: &Path) -> String {
    let shared = Git::shared_directory(directory).unwrap_or(directory);
    let read = |path: PathBuf| text::read(&path, text::MIB).unwrap_or_default();
    let head = read(directory.join("HEAD"));
    let loose = head.strip_prefix("ref:").map(|branch| read(shared.join(branch.trim())));
    let packed = fs::metadata(shared.join("packed-refs")).and_then(|file| file.modified()).ok();
    let tables = [directory, shared].map(|folder| read(folder.join("reftable/tables.list")));
    format!("{head} {loose:?} {packed:?} {tables:?}")
}
