//! The private directory that holds one project's socket, lock, log and records.

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

/// `TMPDIR` and `XDG_RUNTIME_DIR` are not used, since a hook and a terminal must arrive at the same
/// folder, and a socket's path must be short. The second folder serves when another user has taken
/// our name in the first.
const TEMP_FOLDERS: [&str; 2] = ["/tmp", "/var/tmp"];

#[derive(Debug, Clone)]
pub struct RuntimeDir {
    pub path: PathBuf,
}

impl RuntimeDir {
    /// Names a folder to use in place of the temporary ones, as in a sandbox.
    pub const VARIABLE: &str = "WYX_RUNTIME_DIR";

    /// Where the daemon of this project and build would be. Creates nothing.
    pub fn find(root: &Path, build: &str) -> Option<RuntimeDir> {
        candidates()
            .find(|parent| verify(parent).is_ok())
            .map(|parent| RuntimeDir::in_parent(&parent, root, build))
    }

    pub fn create(root: &Path, build: &str) -> io::Result<RuntimeDir> {
        let mut failure = io::ErrorKind::NotFound.into();
        let create = |folder: &Path| match DirBuilder::new().mode(0o700).create(folder) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => verify(folder),
        };
        for parent in candidates() {
            let runtime_dir = RuntimeDir::in_parent(&parent, root, build);
            match create(&parent) {
                // `find` stops at this parent, so a daemon in the next would never be reached.
                Ok(()) => return create(&runtime_dir.path).map(|()| runtime_dir),
                Err(error) => {
                    failure = io::Error::new(error.kind(), format!("{}: {error}", parent.display()))
                }
            }
        }
        Err(failure)
    }

    fn in_parent(parent: &Path, root: &Path, build: &str) -> RuntimeDir {
        let mut hasher = DefaultHasher::new();
        (root, build).hash(&mut hasher);
        RuntimeDir { path: parent.join(format!("{:016x}", hasher.finish())) }
    }

    pub fn socket(&self) -> PathBuf {
        self.path.join("socket")
    }
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

fn candidates() -> impl Iterator<Item = PathBuf> {
    // A relative path would mean another folder to each process.
    let chosen =
        std::env::var_os(RuntimeDir::VARIABLE).map(PathBuf::from).filter(|path| path.is_absolute());
    let defaults =
        TEMP_FOLDERS.into_iter().take(if chosen.is_some() { 0 } else { TEMP_FOLDERS.len() });
    chosen
        .into_iter()
        .chain(defaults.map(PathBuf::from))
        .map(|temp| temp.join(format!("wyx-{}", user())))
}

fn verify(folder: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(folder)?;
    if metadata.is_dir() && metadata.uid() == user() && metadata.mode() & 0o077 == 0 {
        return Ok(());
    }
    let cause = "it is not a folder that only this user can enter";
    Err(io::Error::new(io::ErrorKind::PermissionDenied, cause))
}
