//! A snapshot of the project's files, read lazily.
//!
//! A folder is listed, and a file read, when something first asks. [`Tree::refreshed`] makes the
//! next snapshot, which shares every unchanged folder and file with this one, and with them
//! whatever was computed from them. Nothing is ever invalidated in place, so a slow reader of an
//! old snapshot cannot make a new one stale.

mod difference;
mod dir;
mod disk;
mod file;
mod filter;
mod listing;
mod overlay;
mod probe;
mod refresh;
mod scan;
mod stamp;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use difference::Difference;
pub use dir::Dir;
pub use disk::Observer;
pub use file::File;
pub use filter::{Excludes, GITIGNORE};
pub use overlay::{Content, Overlay};
pub use refresh::{EVERYTHING, NAMES};
pub use stamp::Stamp;

use crate::memo::Memo;
use crate::text::{MIB, Unreadable};
use crate::{lang, path};
use disk::Disk;
use listing::Entry;
use refresh::Reach;

pub const MAX_MANIFEST_BYTES: u64 = 4 * MIB;

/// Links followed in one look-up, so that a loop ends.
const MAX_LINKS: u8 = 8;

pub struct Tree {
    top: Arc<Dir>,
    disk: Arc<Disk>,
    layout: Arc<Layout>,
    specs: Arc<Memo>,
    overlay: Arc<Overlay>,
}

struct Layout {
    id: u64,
    memo: Memo,
}

impl Layout {
    fn new() -> Arc<Layout> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Layout { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), memo: Memo::default() })
    }
}

struct ManifestText(Result<Arc<str>, Unreadable>);

impl Tree {
    /// `root` must be canonical.
    pub fn new(root: PathBuf, excludes: Excludes, observer: Option<Observer>) -> Tree {
        Tree::on(Disk::new(root, excludes, observer))
    }

    /// For a first look by a process that is about to exit. Its cost does not grow with a folder.
    pub fn probing(root: PathBuf, excludes: Excludes) -> Tree {
        let mut disk = Disk::new(root, excludes, None);
        disk.probes = true;
        Tree::on(disk)
    }

    fn on(disk: Disk) -> Tree {
        let disk = Arc::new(disk);
        let (specs, overlay) = Default::default();
        Tree { top: Dir::top(disk.clone()), disk, layout: Layout::new(), specs, overlay }
    }

    pub fn root(&self) -> &Path {
        &self.disk.root
    }

    pub fn top(&self) -> &Dir {
        &self.top
    }

    /// The folder at `path`. Links inside the project are followed, so its own path may differ.
    pub fn dir(&self, path: &str) -> Option<&Dir> {
        self.dir_through(path, MAX_LINKS)
    }

    /// The file at `path`. Links inside the project are followed, so its own path may differ.
    pub fn file(&self, path: &str) -> Option<&File> {
        self.shared_file(path).map(|file| &**file)
    }

    /// The same, for a caller that keeps it.
    pub fn shared_file(&self, path: &str) -> Option<&Arc<File>> {
        self.file_through(path, MAX_LINKS)
    }

    /// The folder of this name in `dir`, or the one that a link of this name leads to.
    pub fn dir_in<'t>(&'t self, dir: &'t Dir, name: &str) -> Option<&'t Dir> {
        self.dir_at(dir.entry(name)?, MAX_LINKS)
    }

    /// The same for a file.
    pub fn file_in<'t>(&'t self, dir: &'t Dir, name: &str) -> Option<&'t File> {
        self.file_at(dir.entry(name)?, MAX_LINKS).map(|file| &**file)
    }

    fn dir_through(&self, path: &str, links: u8) -> Option<&Dir> {
        path::parts(path).try_fold(self.top(), |dir, name| self.dir_at(dir.entry(name)?, links))
    }

    fn file_through(&self, path: &str, links: u8) -> Option<&Arc<File>> {
        self.file_at(self.dir_through(path::parent(path), links)?.entry(path::name(path))?, links)
    }

    fn dir_at<'t>(&'t self, entry: &'t Entry, links: u8) -> Option<&'t Dir> {
        match entry {
            Entry::Dir(dir) => Some(dir),
            Entry::Link(link) => self.dir_through(&link.target, links.checked_sub(1)?),
            Entry::File(_) => None,
        }
    }

    fn file_at<'t>(&'t self, entry: &'t Entry, links: u8) -> Option<&'t Arc<File>> {
        match entry {
            Entry::File(file) => Some(file),
            Entry::Link(link) => self.file_through(&link.target, links.checked_sub(1)?),
            Entry::Dir(_) => None,
        }
    }

    /// The folders that hold `path`, nearest first.
    pub fn dirs_above(&self, path: &str) -> impl Iterator<Item = &Dir> + use<'_> {
        self.dirs_down_to(path::parent(path)).collect::<Vec<_>>().into_iter().rev()
    }

    /// The root, then each folder on the way to `folder`, as far as they are in the tree.
    pub fn dirs_down_to(&self, folder: &str) -> impl Iterator<Item = &Dir> {
        let mut names = path::parts(folder);
        std::iter::successors(Some(self.top()), move |dir| dir.dir(names.next()?))
    }

    /// The folders that match `glob`. Lists only those on the way.
    pub fn dirs_matching(&self, glob: &str) -> Vec<&Dir> {
        path::parts(glob).fold(vec![self.top()], |dirs, part| {
            let mut below: Vec<&Dir> = match part {
                "**" => dirs.into_iter().flat_map(|dir| dir.walk(|_| true)).collect(),
                _ => (dirs.into_iter().flat_map(Dir::dirs))
                    .filter(|dir| fast_glob::glob_match(part, dir.name()))
                    .collect(),
            };
            below.sort_by_key(|dir| dir.path());
            below.dedup_by_key(|dir| dir.path());
            below
        })
    }

    /// Whether there is a file or a folder at `path`.
    pub fn holds(&self, path: &str) -> bool {
        self.file(path).is_some() || self.dir(path).is_some()
    }

    /// Whether scans would take in a file at `path`, which need not exist.
    pub fn admits(&self, path: &str) -> bool {
        self.dirs_down_to(path::parent(path)).last().is_some_and(|dir| dir.admits(path))
    }

    /// Whether `exclude` in `wyx.toml` covers `path`.
    pub fn is_excluded(&self, path: &str) -> bool {
        self.disk.excludes.covers(path)
    }

    /// Reads the file now. Keep what you compute from it in [`File::memo`].
    pub fn read(&self, file: &File, limit: u64) -> Result<String, Unreadable> {
        self.overlaid_text(file.path(), limit).unwrap_or_else(|| self.disk.read(file, limit))
    }

    /// The text of a file that steers resolution, such as `tsconfig.json`. It may be ignored or lie
    /// outside the project (`../base.json`): a change to it still empties the layout's memo.
    pub fn manifest(&self, path: &str) -> Result<Arc<str>, Unreadable> {
        let file = self.file(path);
        match file.filter(|file| lang::is_manifest(file.name())) {
            Some(file) => {
                let read = || ManifestText(self.read(file, MAX_MANIFEST_BYTES).map(Arc::from));
                file.memo().once(read).0.clone()
            }
            None if lang::is_manifest(path::name(path)) && self.would_list(path) => {
                Err(Unreadable::Io(std::io::ErrorKind::NotFound))
            }
            None => {
                let overlaid = |path: &str| self.overlaid_text(path, MAX_MANIFEST_BYTES);
                overlaid(file.map_or(path, File::path))
                    .or_else(|| overlaid(&self.behind_links(path)?))
                    .unwrap_or_else(|| self.disk.read_unwatched(path, MAX_MANIFEST_BYTES))
                    .map(Arc::from)
            }
        }
    }

    fn would_list(&self, path: &str) -> bool {
        let folder = self.dir(path::parent(path));
        folder.is_some_and(|dir| {
            dir.entry(path::name(path)).is_none()
                && dir.admits(&path::join(dir.path(), path::name(path)))
        })
    }

    /// Lives until a file appears or goes, or a manifest changes.
    pub fn layout_memo(&self) -> &Memo {
        &self.layout.memo
    }

    /// Differs between snapshots that do not share their layout's memo.
    pub fn layout_id(&self) -> u64 {
        self.layout.id
    }

    /// Lives until a spec appears, goes or changes.
    pub fn spec_memo(&self) -> &Memo {
        &self.specs
    }

    /// The same files with empty memos, for a value in a memo that must own a tree.
    pub fn detached(&self) -> Tree {
        self.successor(None, &Reach { layout: true, specs: true })
    }
}
