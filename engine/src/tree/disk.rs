//! The tree's access to the file system, and its record of the reads that no watcher covers.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::fs::{self, FileType};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use wyx_platform::{Stat, canonical, may_be_misspelt, path_from_host};

use super::filter::{GITIGNORE, IgnoreRules};
use super::store::Store;
use super::{File, FileRoles, MAX_MANIFEST_BYTES, Stamp};
use crate::path::{self, ProjectPath};
use crate::text::{self, Unreadable};

/// Keeps a watcher on the folders that a tree holds.
pub trait Observer: Send + Sync {
    /// Called just before the folder is listed, so that the watcher misses nothing after that.
    fn watch(&self, folder: &Path);

    /// Called when the folder, with all below it, has become ignored.
    fn unwatch(&self, _folder: &str) {}
}

/// Longer than the kernel's clock for file times takes to advance.
pub const CLOCK_TICK: Duration = Duration::from_millis(20);

/// One name in a folder.
pub(super) struct Name {
    /// It has U+FFFD in place of the bytes that are not UTF-8.
    pub text: String,
    pub kind: FileType,
    pub is_utf8: bool,
}

pub(super) struct Disk {
    pub root: PathBuf,
    /// The root as it is spelt to the system: `.` where that is the same, since the kernel walks
    /// the whole of a path at each call. `None` for a tree that is only in memory.
    base: Option<PathBuf>,
    pub roles: FileRoles,
    pub observer: Option<Arc<dyn Observer>>,
    unwatched: Mutex<HashMap<Box<str>, Stamp>>,
    pub store: Store,
}

impl Disk {
    pub fn new(root: PathBuf, roles: FileRoles, observer: Option<Arc<dyn Observer>>) -> Disk {
        let is_here = observer.is_none() && std::env::current_dir().is_ok_and(|here| here == root);
        let base = Some(if is_here { ".".into() } else { root.clone() });
        Disk { root, base, observer, ..Disk::empty(roles) }
    }

    pub fn empty(roles: FileRoles) -> Disk {
        let (unwatched, store) = Default::default();
        Disk { root: "/project".into(), base: None, roles, observer: None, unwatched, store }
    }

    /// A project path, as it is spelt to the system.
    pub fn locate(&self, path: &str) -> io::Result<PathBuf> {
        Ok(self.base.as_ref().ok_or(ErrorKind::NotFound)?.join(path))
    }

    /// Has the folder watched, and then reads its names.
    pub fn list(&self, folder: &str) -> io::Result<Vec<Name>> {
        if let Some(observer) = &self.observer {
            observer.watch(&self.locate(folder)?);
        }
        self.names(folder).inspect_err(|error| self.note_failure(folder, error.kind()))
    }

    pub fn names(&self, folder: &str) -> io::Result<Vec<Name>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(self.locate(folder)?)? {
            let entry = entry?;
            let Ok(kind) = entry.file_type() else { continue };
            names.push(match entry.file_name().into_string() {
                Ok(text) => Name { text, kind, is_utf8: true },
                Err(bytes) => Name { text: bytes.to_string_lossy().into(), kind, is_utf8: false },
            });
        }
        Ok(names)
    }

    pub fn unwatch(&self, folder: &str) {
        if let Some(observer) = &self.observer {
            observer.unwatch(folder);
        }
    }

    pub fn kind(&self, path: &str) -> Option<FileType> {
        Some(self.locate(path).and_then(fs::symlink_metadata).ok()?.file_type())
    }

    /// What [`Disk::names`] would say of this path. `listed` keeps its folder's names between calls.
    pub fn name(&self, path: &str, listed: &OnceCell<HashSet<String>>) -> Option<Name> {
        let text = path::name(path);
        // A file system that ignores case still finds `Orders` once that has become `orders`.
        let is_listed = || {
            let names = || self.names(path::parent(path)).into_iter().flatten().map(|it| it.text);
            !self.locate(path).is_ok_and(|path| may_be_misspelt(&path))
                || listed.get_or_init(|| names().collect()).contains(text)
        };
        match self.kind(path).filter(|_| is_listed()) {
            Some(kind) => Some(Name { text: text.into(), kind, is_utf8: true }),
            None if text.contains(char::REPLACEMENT_CHARACTER) => {
                self.names(path::parent(path)).ok()?.into_iter().find(|name| name.text == text)
            }
            None => None,
        }
    }

    pub fn leads_to_folder(&self, path: &str) -> bool {
        self.locate(path).is_ok_and(|path| path.is_dir())
    }

    pub fn exists(&self, path: &str) -> bool {
        self.locate(path).is_ok_and(|path| path.exists())
    }

    pub fn read_link(&self, path: &str) -> Option<PathBuf> {
        self.locate(path).and_then(fs::read_link).ok()
    }

    /// The project path of what `path` leads to. It starts with `..` if that is outside.
    pub fn behind_links(&self, path: &str) -> Option<String> {
        let real = self.locate(path).and_then(|path| canonical(&path)).ok()?;
        Some(ProjectPath::towards(&self.root, &real).into())
    }

    /// The rules of the folder's `.gitignore`. As in git, a link has none.
    pub fn gitignore(&self, folder: &str) -> Option<Arc<IgnoreRules>> {
        let path = path::join(folder, GITIGNORE);
        self.kind(&path).filter(|kind| !kind.is_symlink())?;
        let text = self.read_path(&path, MAX_MANIFEST_BYTES);
        if let Err(Unreadable::Io(kind)) = text {
            self.note_failure(&path, kind);
        }
        Some(IgnoreRules::of_gitignore(&text.unwrap_or_default()).into())
    }

    pub fn read(&self, file: &File, limit: u64) -> Result<String, Unreadable> {
        let mut on_disk = self.locate(file.path())?;
        if file.is_link {
            self.stamp(file.path());
            on_disk = canonical(&on_disk)?;
            if !on_disk.starts_with(&self.root) {
                return Err(Unreadable::LinksOutside);
            }
        } else if self.observer.is_some() && self.roles.spec_names.contains(&file.name()) {
            // A write through another name of the file sends its event to that name's folder.
            if Stat::of(&on_disk).is_ok_and(|spec| spec.links > 1) {
                self.stamp(file.path());
            }
        }
        text::read(&on_disk, limit).inspect_err(|error| {
            if let Unreadable::Io(kind) = error {
                self.note_failure(file.path(), *kind);
            }
        })
    }

    pub fn read_path(&self, path: &str, limit: u64) -> Result<String, Unreadable> {
        text::read(&self.locate(path)?, limit)
    }

    /// Where a link at `path` with this `target` points, unless that is outside the project.
    pub fn link_target(&self, path: &str, target: &Path) -> Option<String> {
        let absolute = self.root.join(path::parent(path)).join(path_from_host(target.to_str()?));
        let target = ProjectPath::below(&self.root, &absolute)?;
        (!path::is_inside(&target, "..")).then(|| target.into())
    }

    /// No event will announce the end of a passing failure, such as running out of descriptors.
    fn note_failure(&self, path: &str, kind: ErrorKind) {
        use ErrorKind::{InvalidFilename, NotADirectory, NotFound, PermissionDenied};
        if !matches!(kind, NotFound | NotADirectory | PermissionDenied | InvalidFilename) {
            self.unwatched.lock().insert(path.into(), Stamp::Unreliable);
        }
    }

    /// Has each later refresh compare the file's metadata, since no event would tell of a change.
    pub fn stamp(&self, path: &str) {
        let stamp = self.stamp_now(path);
        self.unwatched.lock().entry(path.into()).or_insert(stamp);
    }

    fn stamp_now(&self, path: &str) -> Stamp {
        Stamp::new(self.locate(path).and_then(|path| Stat::of(&path)), CLOCK_TICK)
    }

    /// Takes out the unwatched paths that changed since they were read.
    pub fn take_outdated(&self) -> Vec<String> {
        let mut unwatched = self.unwatched.lock();
        let outdated =
            unwatched.extract_if(|path, stamp| !stamp.still_holds(&self.stamp_now(path)));
        outdated.map(|(path, _)| path.into()).collect()
    }
}
