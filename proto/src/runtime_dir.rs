//! The private directory that holds one project's socket, lock, log and records.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use wyx_platform::{Connection, WithSlashes, create_private_folder, is_private_folder};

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
        for parent in candidates() {
            let runtime_dir = RuntimeDir::in_parent(&parent, root, build);
            match create_folder(&parent) {
                // `find` stops at this parent, so a daemon in the next would never be reached.
                Ok(()) => return create_folder(&runtime_dir.path).map(|()| runtime_dir),
                Err(error) => {
                    failure =
                        io::Error::new(error.kind(), format!("{}: {error}", parent.with_slashes()))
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

    pub fn connect(&self) -> io::Result<Connection> {
        Connection::open(&self.socket())
    }

    /// Makes a private folder in this one, unless it is there.
    pub fn create_inner(&self, name: &str) -> io::Result<PathBuf> {
        let folder = self.path.join(name);
        create_folder(&folder).map(|()| folder)
    }
}

fn candidates() -> impl Iterator<Item = PathBuf> {
    // A relative path would mean another folder to each process.
    let chosen =
        std::env::var_os(RuntimeDir::VARIABLE).map(PathBuf::from).filter(|path| path.is_absolute());
    let folders = chosen.map_or_else(wyx_platform::runtime_folders, |chosen| vec![chosen]);
    let name = wyx_platform::user().ok().map(|user| format!("wyx-{user}"));
    folders.into_iter().filter_map(move |folder| Some(folder.join(name.as_ref()?)))
}

fn create_folder(folder: &Path) -> io::Result<()> {
    match create_private_folder(folder) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => verify(folder),
    }
}

fn verify(folder: &Path) -> io::Result<()> {
    if is_private_folder(folder)? {
        return Ok(());
    }
    let cause = "it is not a folder that only this user can enter";
    Err(io::Error::new(io::ErrorKind::PermissionDenied, cause))
}
