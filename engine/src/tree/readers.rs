//! The reverse of [`Reads`]: which files' results depend on an input.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Input, Reads, Tree};

/// A file's number here, or the hash of a set of reads that several results share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Reader(u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileId(u32);

const IS_SHARED: u32 = 1 << 31;

/// It describes one snapshot. It may name a file that no longer reads an input, but misses none.
#[derive(Default)]
pub struct Readers {
    by_input: FxHashMap<Input, SmallVec<[Reader; 4]>>,
    shared: FxHashMap<Input, SmallVec<[Reads; 1]>>,
    paths: Vec<Arc<str>>,
    numbers: FxHashMap<Arc<str>, u32>,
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

impl Readers {
    pub fn insert(&mut self, path: &str, reads: &Reads) -> FileId {
        let number = self.numbers.get(path).copied().unwrap_or_else(|| {
            let (path, number) = (Arc::<str>::from(path), self.paths.len() as u32);
            self.paths.push(path.clone());
            self.numbers.insert(path, number);
            number
        });
        self.link(Reader(number), reads);
        self.removed.remove(&number);
        FileId(number)
    }

    /// Notes that the file is gone, unless it is inserted again.
    pub fn remove(&mut self, path: &str) -> Option<FileId> {
        let number = *self.numbers.get(path)?;
        self.removed.insert(number);
        Some(FileId(number))
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.paths[file.0 as usize]
    }

    pub fn removed_files(&self) -> usize {
        self.removed.len()
    }

    fn link(&mut self, reader: Reader, reads: &Reads) {
        for input in reads.inputs().iter().copied().chain(reads.shared().iter().map(as_input)) {
            let readers = self.by_input.entry(input).or_default();
            // A file that is judged again repeats itself, and one sort before growing bounds that.
            if readers.len() == readers.capacity() {
                readers.sort_unstable();
                readers.dedup();
                readers.reserve(readers.len() / 2);
            }
            readers.push(reader);
        }
        for shared in reads.shared() {
            self.insert_shared(shared);
        }
    }

    fn insert_shared(&mut self, reads: &Reads) {
        let alike = self.shared.entry(as_input(reads)).or_default();
        if alike.iter().all(|known| known.id() != reads.id()) {
            alike.push(reads.clone());
            self.link(Reader(as_input(reads).0), reads);
        }
    }

    pub fn has_readers(&self, input: Input) -> bool {
        self.by_input.contains_key(&input)
    }

    /// The files whose results may be different in `other`, where the `changed` inputs differ.
    pub fn reached_by(&self, mut changed: Vec<Input>, other: &Tree) -> Reached {
        let (mut reached, mut asked) = (Reached::default(), FxHashSet::default());
        while let Some(input) = changed.pop() {
            let Some(readers) = self.by_input.get(&input).filter(|_| reached.inputs.insert(input))
            else {
                continue;
            };
            for &Reader(reader) in readers {
                if reader & IS_SHARED == 0 {
                    reached.files.insert(self.paths[reader as usize].clone());
                    continue;
                }
                let alike = self.shared.get(&Input(reader)).into_iter().flatten();
                for reads in alike.filter(|reads| asked.insert(reads.id())) {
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
        for input in &reached.inputs {
            self.by_input.remove(input);
        }
        for reads in &reached.outdated {
            if let Some(alike) = self.shared.get_mut(&as_input(reads)) {
                alike.retain(|known| known.id() != reads.id());
                if alike.is_empty() {
                    self.shared.remove(&as_input(reads));
                }
            }
        }
        for reads in &reached.confirmed {
            self.insert_shared(reads);
        }
    }

    /// How many files have ever been inserted.
    pub fn file_count(&self) -> usize {
        self.paths.len()
    }
}
