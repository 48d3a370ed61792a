//! A snapshot of the project's files, read lazily.
//!
//! A folder is listed, and a file read, when something first asks. [`Tree::refreshed`] makes the
//! next snapshot, which shares every unchanged folder and file with this one, and with them
//! whatever was computed from them. Nothing is ever invalidated in place, so a slow reader of an
//! old snapshot cannot make a new one stale.

mod changes;
mod dir;
mod disk;
mod file;
mod filter;
mod folder_names;
mod foreign;
mod hidden;
mod hints;
mod history;
mod input;
mod listing;
mod lookup;
mod name_index;
mod name_shard;
mod namesakes;
mod overlay;
mod postings;
mod readers;
mod reads;
mod refilter;
mod refresh;
mod scan;
mod slots;
mod stamp;
mod store;
mod tracked;
mod unlisted;
mod update;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use changes::{Changes, FileChange};
pub use dir::Dir;
pub use disk::{CLOCK_TICK, Observer};
pub use file::{File, text_digest};
pub use filter::{GITIGNORE, IgnoreRules};
pub use foreign::Foreign;
pub use hints::Hints;
pub use history::Version;
pub use input::Input;
pub use listing::{SkipCause, Skipped};
pub use name_index::{NameIndex, NameKey};
pub use overlay::{Content, Overlay};
pub use readers::{FileId, Reached, Readers};
pub use reads::{Query, Reads, digest_of, record, unrecorded};
pub use refresh::{EVERYTHING, NAMES};
pub use slots::{
    FileSlot, FolderSlot, KeyedFileSlot, LastSlot, LayoutSlot, RareFileSlot, SetupSlot,
    SpecsAndLayoutSlot, SpecsSlot, TreeSlot,
};
pub use stamp::Stamp;

use crate::path;
use crate::text::{MIB, Unreadable};
use disk::Disk;
use filter::{Filter, FolderRules};
use history::History;
use listing::Listing;
use store::Store;
use tracked::Tracked;

pub const MAX_MANIFEST_BYTES: u64 = 4 * MIB;

/// The names of the files whose change reaches further than their own text.
#[derive(Clone, Copy)]
pub struct FileRoles {
    pub spec_names: &'static [&'static str],
    pub is_source: fn(&str) -> bool,
    pub is_manifest: fn(&str) -> bool,
    /// Whether a manifest could take in this file, as a tsconfig does its base.
    pub may_be_included: fn(&str) -> bool,
}

impl FileRoles {
    fn is_code_or_spec(&self, path: &str) -> bool {
        (self.is_source)(path) || self.is_spec(path)
    }

    fn is_spec(&self, path: &str) -> bool {
        self.spec_names.contains(&path::name(path))
    }
}

#[derive(Clone)]
pub struct Tree {
    top: Arc<Dir>,
    disk: Arc<Disk>,
    filter: Arc<Filter>,
    overlay: Arc<Overlay>,
    hints: Arc<Hints>,
    /// Shared for as long as only code changes, appears or goes.
    setup: Arc<Store>,
    /// Shared until a file appears or goes, or a manifest changes.
    layout: Arc<Store>,
    /// Shared until a spec appears, goes or changes.
    specs: Arc<Store>,
    /// Shared until either happens.
    specs_and_layout: Arc<Store>,
    /// This snapshot's alone.
    own: Arc<Store>,
    /// Shared by all snapshots.
    indexes: Arc<Store>,
    history: Arc<History>,
    unlisted: Arc<unlisted::Unlisted>,
    /// Counts the snapshots of the disk, from 1. It is 0 under an overlay.
    refreshes: u32,
}

impl Tree {
    /// `root` must be canonical. With an observer, the tree records what each result has read.
    pub fn new(root: PathBuf, roles: FileRoles, observer: Option<Arc<dyn Observer>>) -> Tree {
        let tracked = Tracked::at(&root);
        Tree::on(Disk::new(root, roles, observer), tracked, OnceLock::new())
    }

    /// A tree without a disk, which holds only `files`.
    pub fn in_memory(roles: FileRoles, files: &Overlay) -> Tree {
        Tree::on(Disk::empty(roles), Tracked::default(), Listing::new(Vec::new()).into())
            .overlaid(files)
    }

    fn on(disk: Disk, tracked: Tracked, listing: OnceLock<Listing>) -> Tree {
        let (disk, history) = (Arc::new(disk), History::new());
        let filter = Filter::top(disk.clone(), Arc::default(), Some(tracked.into()));
        Tree {
            top: Dir::new("".into(), filter.clone(), listing),
            disk,
            filter,
            overlay: Arc::default(),
            hints: Arc::default(),
            setup: Arc::default(),
            own: Arc::default(),
            indexes: Arc::default(),
            layout: Arc::default(),
            specs: Arc::default(),
            specs_and_layout: Arc::default(),
            unlisted: Arc::default(),
            history,
            refreshes: 1,
        }
    }

    pub fn root(&self) -> &Path {
        &self.disk.root
    }

    pub fn top(&self) -> &Dir {
        &self.top
    }

    /// Differs between any two snapshots that may differ.
    pub fn version(&self) -> Version {
        self.history.version
    }

    /// Whether this is a later snapshot of the disk than `other`.
    pub fn is_later_than(&self, other: &Tree) -> bool {
        self.refreshes > other.refreshes
    }

    /// Whether a daemon keeps this tree, and so needs to know what each result has read.
    pub fn records_reads(&self) -> bool {
        self.disk.observer.is_some()
    }

    /// Whether scans would take in a file at `path`, which need not exist.
    pub fn admits(&self, path: &str) -> bool {
        reads::note(|| Input::IGNORE_RULES);
        let (mut filter, mut listed) = (self.filter.clone(), "");
        for dir in self.dirs_down_to(path::parent(path)) {
            if !dir.listing().is_in_project {
                return false;
            }
            (filter, listed) = (filter.with(dir.path(), &dir.listing().rules), dir.path());
        }
        let unlisted = path::upwards(path::parent(path)).take_while(|it| it.len() > listed.len());
        for folder in Vec::from_iter(unlisted).into_iter().rev() {
            if !filter.admits(folder, true) {
                return false;
            }
            filter = filter.with(folder, &FolderRules::default());
        }
        filter.admits(path, false)
    }

    /// Why git could not say which of the ignored and hidden files it tracks.
    pub fn git_error(&self) -> Option<&str> {
        self.filter.tracked.as_ref()?.error()
    }

    /// The nearest folder above `path` that holds a spec of any kind, or else the root.
    pub fn spec_folder_above(&self, path: &str) -> &str {
        let has_spec =
            |dir: &&Dir| self.disk.roles.spec_names.iter().any(|it| dir.file(it).is_some());
        self.dirs_above(path).find(has_spec).map_or("", Dir::path)
    }

    /// Whether `exclude` in `wyx.toml` covers `path`.
    pub fn is_excluded(&self, path: &str) -> bool {
        self.filter.excludes.covers(path)
    }

    /// Reads the file now. Keep what you compute from it in a [`FileSlot`].
    pub fn read(&self, file: &File, limit: u64) -> Result<String, Unreadable> {
        reads::note_text(file.path());
        let overlaid = self.overlaid_text(file.path(), limit);
        let text = overlaid.unwrap_or_else(|| self.disk.read(file, limit));
        text.and_then(|text| file.confirm(text)).or_else(|error| file.kept_text(limit).ok_or(error))
    }

    /// Equal for files with equal text. `None` if the file cannot be read.
    pub fn digest(&self, file: &File, limit: u64) -> Option<u64> {
        file.digest().or_else(|| self.read(file, limit).ok().and_then(|_| file.digest()))
    }

    /// Reads a file that need not be listed. No later snapshot tells of a change to it.
    pub fn read_path(&self, path: &str, limit: u64) -> Result<String, Unreadable> {
        self.overlaid_text(path, limit).unwrap_or_else(|| self.disk.read_path(path, limit))
    }

    /// What the disk says of the path now.
    pub fn stat(&self, path: &str) -> std::io::Result<wyx_platform::Stat> {
        wyx_platform::Stat::of(&self.disk.locate(path)?)
    }

    /// Whether `path` is a folder on the disk now, or a link to one, even if it is not listed.
    pub fn leads_to_folder(&self, path: &str) -> bool {
        self.disk.leads_to_folder(path)
    }

    /// Whether a link stands at `path`, wherever it leads.
    pub fn is_link(&self, path: &str) -> bool {
        self.disk.kind(path).is_some_and(|kind| kind.is_symlink())
    }

    /// The text of a file that steers resolution, such as `tsconfig.json`. It may be ignored or lie
    /// outside the project (`../base.json`): a change to it still makes a new layout.
    pub fn manifest(&self, path: &str) -> Result<Arc<str>, Unreadable> {
        static TEXT: FileSlot<Result<Arc<str>, Unreadable>> = FileSlot::new();
        let (file, is_manifest) = (self.file(path), self.disk.roles.is_manifest);
        if let Some(file) = file.filter(|file| is_manifest(file.name())) {
            reads::note(|| Input::text(file.path()));
            let read = || self.read(file, MAX_MANIFEST_BYTES).map(Arc::from);
            return unrecorded(|| TEXT.get(file, read).clone());
        }
        if file.is_none() && is_manifest(path::name(path)) && self.would_list(path) {
            return Err(Unreadable::Io(ErrorKind::NotFound));
        }
        reads::note(|| Input::UNLISTED_FILES);
        let overlaid = |path: &str| self.overlaid_text(path, MAX_MANIFEST_BYTES);
        overlaid(file.map_or(path, File::path))
            .or_else(|| overlaid(&self.behind_links(path)?))
            .map_or_else(|| self.unlisted.text(&self.disk, path), |text| text.map(Arc::from))
    }

    fn would_list(&self, path: &str) -> bool {
        self.dir(path::parent(path)).is_some_and(|dir| {
            // A file that becomes ignored leaves the listing, which is a change to its entry.
            dir.entry(path::name(path)).is_none()
                && unrecorded(|| self.admits(&path::join(dir.path(), path::name(path))))
        })
    }

    /// Records that the result being computed depends on the answer to `query`.
    pub fn depend_on(&self, query: &'static Query, subject: &str, detail: &str) {
        if reads::is_recording() {
            self.answer(query, subject, detail).replay();
        }
    }

    fn answer(&self, query: &'static Query, subject: &str, detail: &str) -> Reads {
        static ANSWERS: TreeSlot<u64, Reads> = TreeSlot::new();
        let ask = || {
            let reads = Reads::of_query(self, query, subject, detail);
            reads.replay();
            reads
        };
        unrecorded(|| ANSWERS.get(self, &digest_of((query.name, subject, detail)), ask))
    }

    /// The same snapshot with only what was computed from single files and folders.
    pub fn without_caches(&self) -> Tree {
        Tree { setup: Arc::default(), ..self.detached() }
    }

    /// The same files, for a value in a [`LayoutSlot`] that must own a tree and not itself.
    pub fn detached(&self) -> Tree {
        let (layout, specs, specs_and_layout, own) = Default::default();
        Tree { layout, specs, specs_and_layout, own, ..self.clone() }
    }
}
