//! What an entry keeps of the specs and the code. A change to how any of it is computed needs a
//! new [`VERSION`].

use std::collections::{BTreeMap, HashSet};

use jiff::Timestamp;
use parking_lot::Mutex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{entry, version_1, version_2};
use crate::deadline::Deadline;
use crate::text::{self, MIB};
use crate::tree::{Dir, File, FileSlot, FolderSlot, Tree};
use crate::{lang, path};

pub const VERSION: u32 = 3;

/// Of a larger file only the name counts.
const MAX_FILE_BYTES: u64 = 16 * MIB;

/// A file that is younger could change again and keep its time, on a coarse file system.
const CLOCK_TICK_SECONDS: i64 = 2;

#[derive(Serialize, Deserialize)]
pub struct Digests {
    pub version: u32,
    pub specs: BTreeMap<String, String>,
    /// By module: the content's digest, then, after a colon, that of the files' metadata.
    pub code: BTreeMap<String, String>,
}

impl Digests {
    pub fn of(tree: &Tree, scope: &str) -> Digests {
        let specs: BTreeMap<String, String> = specs(tree, scope)
            .par_iter()
            .map(|file| (file.path().into(), hex(file_digest(tree, file))))
            .collect();
        let settled = Timestamp::now().as_second() - CLOCK_TICK_SECONDS;
        let digest = |module: &Module<'_>| {
            // Taken first, so that a write in between spoils the stamp and not the content.
            let stamp = module.stamp(tree, Deadline::NEVER)?;
            let content = hex(module.content(tree, Deadline::NEVER)?);
            let is_settled = stamp.changed < settled;
            let digests =
                if is_settled { format!("{content}:{}", hex(stamp.digest)) } else { content };
            Some((module.name().into(), digests))
        };
        let modules = modules(tree, scope, specs.keys().map(String::as_str), VERSION);
        Digests { version: VERSION, code: modules.par_iter().filter_map(digest).collect(), specs }
    }
}

pub fn hex(digest: u64) -> String {
    format!("{digest:016x}")
}

pub fn specs<'t>(tree: &'t Tree, scope: &str) -> Vec<&'t File> {
    let below = tree.dir(entry::folder(scope)).map_or(&[][..], Dir::specs_below);
    below.iter().map(|file| &**file).filter(|file| path::is_inside(file.path(), scope)).collect()
}

/// Of the path and the text, whatever its encoding and line ends.
pub fn file_digest(tree: &Tree, file: &File) -> u64 {
    static DIGEST: FileSlot<u64> = FileSlot::new();
    let read = || {
        let text = tree.read(file, MAX_FILE_BYTES).unwrap_or_default();
        let text = if text.contains('\r') { text.replace('\r', "") } else { text };
        xxh3_64_with_seed(text.as_bytes(), text::digest(file.path()))
    };
    *DIGEST.get(file, read)
}

/// Code with one digest: what a spec describes, or a branch of the tree without any spec.
pub struct Module<'t> {
    pub folder: &'t str,
    dirs: Vec<&'t Dir>,
    selection: Selection,
}

/// Which of a folder's files count as code.
#[derive(Clone, Copy, PartialEq)]
enum Selection {
    Version1,
    /// The nearest folder with a spec has a path of this length.
    Version2(usize),
    /// The same, for the current version.
    BelowSpec(usize),
}

impl Selection {
    fn code(self, dir: &Dir) -> impl Iterator<Item = &File> {
        dir.files().filter(move |file| match self {
            Selection::Version1 => version_1::is_code(file.path()),
            Selection::Version2(length) => {
                version_2::is_code_below(file.path(), &dir.path()[..length])
            }
            Selection::BelowSpec(length) => lang::is_code_below(file.path(), &dir.path()[..length]),
        })
    }
}

/// A folder's share of a module's sum, for each selection that was asked for.
type Shares<T> = FolderSlot<Mutex<Vec<(Selection, T)>>>;

/// The modules that hold code, as the specs at `spec_paths` divide `scope`.
pub fn modules<'t, 's>(
    tree: &'t Tree,
    scope: &str,
    spec_paths: impl Iterator<Item = &'s str>,
    version: u32,
) -> Vec<Module<'t>> {
    let described: HashSet<&str> = spec_paths.map(path::parent).collect();
    let on_the_way: HashSet<&str> = described.iter().copied().flat_map(path::upwards).collect();
    let mut modules = Vec::new();
    let mut pending: Vec<&Dir> = tree.dir(entry::folder(scope)).into_iter().collect();
    while let Some(top) = pending.pop() {
        let is_own = |dir: &Dir| !described.contains(dir.path());
        let only_leads_on = is_own(top) && on_the_way.contains(top.path());
        let dirs: Vec<&Dir> = if only_leads_on { vec![top] } else { top.walk(is_own).collect() };
        match dirs.len() {
            1 => pending.extend(top.dirs()),
            _ => pending.extend(dirs.iter().flat_map(|dir| dir.dirs()).filter(|dir| !is_own(dir))),
        }
        let spec_folder = path::upwards(top.path()).find(|folder| described.contains(folder));
        let selection = match (version, spec_folder.map_or(0, str::len)) {
            (1, _) => Selection::Version1,
            (2, length) => Selection::Version2(length),
            (_, length) => Selection::BelowSpec(length),
        };
        if dirs.iter().any(|dir| selection.code(dir).next().is_some()) {
            modules.push(Module { folder: top.path(), dirs, selection });
        }
    }
    modules
}

/// What the metadata of some files says. While its digest holds, none of them was written to.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub digest: u64,
    changed: i64,
    pub modified: i64,
}

impl Stamp {
    pub fn of(tree: &Tree, file: &File) -> Stamp {
        let Ok(on_disk) = tree.stat(file.path()) else {
            return Stamp { changed: i64::MAX, ..Stamp::default() };
        };
        let (changed, modified) = (on_disk.changed, on_disk.modified);
        let facts = [on_disk.id.1, on_disk.size, changed.as_secs(), changed.subsec_nanos().into()];
        let facts = facts.map(u64::to_le_bytes);
        let digest = xxh3_64_with_seed(facts.as_flattened(), text::digest(file.path()));
        Stamp { digest, changed: changed.as_secs() as i64, modified: modified.as_secs() as i64 }
    }

    fn and(self, other: Stamp) -> Stamp {
        Stamp {
            digest: self.digest.wrapping_add(other.digest),
            changed: self.changed.max(other.changed),
            modified: self.modified.max(other.modified),
        }
    }
}

impl Module<'_> {
    pub fn name(&self) -> &str {
        if self.folder.is_empty() { "." } else { self.folder }
    }

    pub fn stamp(&self, tree: &Tree, deadline: Deadline) -> Option<Stamp> {
        static STAMP: Shares<Stamp> = FolderSlot::new();
        self.sum(&STAMP, deadline, |file| Stamp::of(tree, file), Stamp::and)
    }

    pub fn content(&self, tree: &Tree, deadline: Deadline) -> Option<u64> {
        static CONTENT: Shares<u64> = FolderSlot::new();
        self.sum(&CONTENT, deadline, |file| file_digest(tree, file), u64::wrapping_add)
    }

    /// Each folder's share is kept until something in the folder changes.
    fn sum<T: Copy + Default + Send + Sync + 'static>(
        &self,
        slot: &'static Shares<T>,
        deadline: Deadline,
        measure: impl Fn(&File) -> T + Sync,
        add: fn(T, T) -> T,
    ) -> Option<T> {
        let share = |dir: &&Dir| {
            let step = |sum, file| deadline.check().map(|()| add(sum, measure(file)));
            let mut shares = slot.get(dir, Mutex::default).lock();
            if let Some((_, share)) = shares.iter().find(|it| it.0 == self.selection) {
                return Some(*share);
            }
            let share = self.selection.code(dir).try_fold(T::default(), step)?;
            shares.push((self.selection, share));
            Some(share)
        };
        self.dirs.par_iter().map(share).try_reduce(T::default, |a, b| Some(add(a, b)))
    }
}
