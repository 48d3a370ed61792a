//! The tree's access to the file system, and its record of the reads that no watcher covers.

use std::collections::HashMap;
use std::fs::{self, ReadDir};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::{Excludes, File, Stamp};
use crate::path;
use crate::spec::Kind;
use crate::text::{self, Unreadable};

/// Called with each folder just before it is listed, so that a watcher misses nothing after that.
pub type Observer = Arc<dyn Fn(&Path) + Send + Sync>;

/// Longer than the kernel's clock for file times takes to advance.
const CLOCK_TICK: Duration = Duration::from_millis(20);

pub(super) struct Disk {
    pub root: PathBuf,
    /// The root as it is spelt to the system: `.` where that is the same, since the kernel walks
    /// the whole of a path at each call.
    base: PathBuf,
    pub excludes: Excludes,
    /// Whether a name is looked up by itself, not in its folder's listing.
    pub probes: bool,
    observer: Option<Observer>,
    unwatched: Mutex<HashMap<Box<str>, Stamp>>,
}

impl Disk {
    pub fn new(root: PathBuf, excludes: Excludes, observer: Option<Observer>) -> Disk {
        let is_here = observer.is_none() && std::env::current_dir().is_ok_and(|here| here == root);
        let base = if is_here { ".".into() } else { root.clone() };
        Disk { root, base, excludes, probes: false, observer, unwatched: Mutex::default() }
    }

    pub fn list(&self, folder: &str) -> io::Result<ReadDir> {
        let folder = self.locate(folder);
        if let Some(observe) = &self.observer {
            observe(&folder);
        }
        fs::read_dir(folder)
    }

    pub fn read(&self, file: &File, limit: u64) -> Result<String, Unreadable> {
        let mut on_disk = self.locate(file.path());
        if file.is_link {
            self.stamp(file.path());
            on_disk = on_disk.canonicalize()?;
            if !on_disk.starts_with(&self.root) {
                return Err(Unreadable::LinksOutside);
            }
        } else if self.observer.is_some() && Kind::of(file.name()).is_some() {
            // A write through another name of the file sends its event to that name's folder.
            if fs::metadata(&on_disk).is_ok_and(|spec| spec.nlink() > 1) {
                self.stamp(file.path());
            }
        }
        text::read(&on_disk, limit).inspect_err(|error| {
            if let Unreadable::Io(kind) = error {
                self.note_failure(file.path(), *kind);
            }
        })
    }

    pub fn read_unwatched(&self, path: &str, limit: u64) -> Result<String, Unreadable> {
        self.stamp(path);
        text::read(&self.root.join(path), limit)
    }

    /// A project path, as it is spelt to the system.
    pub fn locate(&self, path: &str) -> PathBuf {
        self.base.join(path)
    }

    /// Where a link at `path` with this `target` points, unless that is outside the project.
    pub fn link_target(&self, path: &str, target: &Path) -> Option<String> {
        let target = match target.is_absolute() {
            true => path::join("", target.strip_prefix(&self.root).ok()?.to_str()?),
            false => path::join(path::parent(path), target.to_str()?),
        };
        (!path::is_inside(&target, "..")).then_some(target)
    }

    /// No event will announce the end of a passing failure, such as running out of descriptors.
    pub fn note_failure(&self, path: &str, kind: ErrorKind) {
        use ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
        if !matches!(kind, NotFound | NotADirectory | PermissionDenied | InvalidFilename) {
            self.unwatched.lock().insert(path.into(), Stamp::Unreliable);
        }
    }

    fn stamp(&self, path: &str) {
        let stamp = self.stamp_now(path);
        self.unwatched.lock().entry(path.into()).or_insert(stamp);
    }

    fn stamp_now(&self, path: &str) -> Stamp {
        Stamp::new(fs::metadata(self.root.join(path)), CLOCK_TICK)
    }

    /// Takes out the unwatched paths that changed since they were read.
    pub fn take_outdated(&self) -> Vec<String> {
        let mut unwatched = self.unwatched.lock();
        let outdated =
            unwatched.extract_if(|path, stamp| !stamp.still_holds(&self.stamp_now(path)));
        outdated.map(|(path, _)| path.into()).collect()
    }
}
