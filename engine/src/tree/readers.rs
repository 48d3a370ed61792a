//! The reverse of [`Reads`]: which files' results depend on an input.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::postings::Postings;
use super::{File, Input, Reads, Tree};
use crate::text::digest;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileId(u32);

/// A reader is a file's number or, with this bit, the hash of a set of reads that results share.
const IS_SHARED: u32 = 1 << 31;

/// It describes one snapshot. It may name a file that no longer reads an input, but misses none.
#[derive(Default)]
pub struct Readers {
    by_input: Postings,
    /// By [`as_input`].
    shared: HashTable<Reads>,
    /// They are here for their paths, which would take more room as copies.
    files: Vec<Arc<File>>,
    /// The places in `files`, by path.
    numbers: HashTable<u32>,
    removed: FxHashSet<u32>,
}

/// What a change reaches.
#[derive(Default)]
pub struct Reached {
    pub files: FxHashSet<Arc<str>>,
    inputs: FxHashSet<Input>,
    outdated: Vec<Reads>,
    /// Queries whose answer stayed, with what they read now.
    confirmed: Vec<Reads>,
}

fn as_input(reads: &Reads) -> Input {
    Input(reads.id() as u32 | IS_SHARED)
}

fn hash_of(input: Input) -> u64 {
    FxBuildHasher.hash_one(input)
}

impl Readers {
    pub fn insert(&mut self, file: &Arc<File>, reads: &Reads) -> FileId {
        let number = self.number_of(file.path()).unwrap_or_else(|| {
            let number = self.files.len() as u32;
            self.files.push(file.clone());
            let hash = |number: &u32| digest(self.files[*number as usize].path());
            *self.numbers.insert_unique(hash(&number), number, hash).get()
        });
        self.files[number as usize] = file.clone();
        self.link(number, reads);
        self.removed.remove(&number);
        FileId(number)
    }

    /// Notes that the file is gone, unless it is inserted again.
    pub fn remove(&mut self, path: &str) -> Option<FileId> {
        let number = self.number_of(path)?;
        // This lets go of its parse.
        self.files[number as usize] = File::new(path.into(), false);
        self.removed.insert(number);
        Some(FileId(number))
    }

    fn number_of(&self, path: &str) -> Option<u32> {
        self.numbers.find(digest(path), |number| self.path(FileId(*number)) == path).copied()
    }

    pub fn path(&self, file: FileId) -> &str {
        self.files[file.0 as usize].path()
    }

    pub fn removed_files(&self) -> usize {
        self.removed.len()
    }

    pub fn shrink_to_fit(&mut self) {
        self.by_input.shrink_to_fit();
        self.files.shrink_to_fit();
    }

    fn link(&mut self, reader: u32, reads: &Reads) {
        for input in reads.inputs().iter().copied().chain(reads.shared().iter().map(as_input)) {
            self.by_input.insert(input, reader);
        }
        for shared in reads.shared() {
            self.insert_shared(shared);
        }
    }

    fn insert_shared(&mut self, reads: &Reads) {
        let hash = |reads: &Reads| hash_of(as_input(reads));
        if self.shared.find(hash(reads), |known| known.id() == reads.id()).is_none() {
            self.shared.insert_unique(hash(reads), reads.clone(), hash);
            self.link(as_input(reads).0, reads);
        }
    }

    pub fn has_readers(&self, input: Input) -> bool {
        self.by_input.get(input).next().is_some()
    }

    /// The files whose results may be different in `other`, where the `changed` inputs differ.
    pub fn reached_by(&self, mut changed: Vec<Input>, other: &Tree) -> Reached {
        let (mut reached, mut asked) = (Reached::default(), FxHashSet::default());
        while let Some(input) = changed.pop() {
            if !reached.inputs.insert(input) {
                continue;
            }
            for reader in self.by_input.get(input) {
                if reader & IS_SHARED == 0 {
                    reached.files.insert(self.path(FileId(reader)).into());
                    continue;
                }
                let alike = self.shared.iter_hash(hash_of(Input(reader)));
                for reads in alike.filter(|it| as_input(it).0 == reader && asked.insert(it.id())) {
                    match reads.asked_again(other).filter(|again| again.id() == reads.id()) {
                        Some(again) => reached.confirmed.push(again),
                        None => changed.push(Input(reader)),
                    }
                    reached.outdated.push(reads.clone());
                }
            }
        }
        reached
    }

    /// Moves on to the snapshot that `reached` was found for. Its files must be inserted anew.
    pub fn forget(&mut self, reached: &Reached) {
        self.by_input.remove(reached.inputs.iter().copied());
        for reads in &reached.outdated {
            let is_same = |known: &Reads| known.id() == reads.id();
            if let Ok(entry) = self.shared.find_entry(hash_of(as_input(reads)), is_same) {
                entry.remove();
            }
        }
        for reads in &reached.confirmed {
            self.insert_shared(reads);
        }
    }

    /// How many files have ever been inserted.
    pub fn file_count(&self) -> usize {
        self.files.len()
    }
}
