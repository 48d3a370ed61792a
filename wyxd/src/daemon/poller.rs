//! Finding changes by reading folders again, and comparing the stamps of their names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use wyx_engine::path;
use wyx_engine::tree::{NAMES, Stamp};
use wyx_platform::Stat;

/// Some network file systems keep times to the second, or to two.
pub const SLOW_CLOCK: Duration = Duration::from_secs(2);

type Entries = HashMap<String, Stamp>;

pub struct Poller {
    root: PathBuf,
    /// A file that is younger than this could change again and keep its time.
    clock_tick: Duration,
    folders: HashMap<String, Entries>,
}

impl Poller {
    pub fn new(root: &Path, clock_tick: Duration) -> Poller {
        Poller { root: root.into(), clock_tick, folders: HashMap::new() }
    }

    pub fn add(&mut self, folder: String) {
        // An older record stays, so that the changes since it are still reported.
        let record = self.folders.entry(folder);
        record.or_insert_with_key(|folder| entries(&self.root.join(folder), self.clock_tick));
    }

    /// Stops polling `folder` and all below it.
    pub fn forget(&mut self, folder: &str) {
        self.folders.retain(|path, _| !path::is_inside(path, folder));
    }

    pub fn len(&self) -> usize {
        self.folders.len()
    }

    pub fn has_more_names_than(&self, limit: usize) -> bool {
        self.len() > limit || self.folders.values().map(Entries::len).sum::<usize>() > limit
    }

    /// Has the next comparison report this file, whatever its stamp says.
    pub fn doubt(&mut self, file: &str) {
        let (folder, name) = path::split(file);
        let stamp = self.folders.get_mut(folder).and_then(|entries| entries.get_mut(name));
        if let Some(stamp @ Stamp::File { .. }) = stamp {
            *stamp = Stamp::Unreliable;
        }
    }

    pub fn changes(&mut self) -> Vec<String> {
        let folders = Vec::from_iter(self.folders.keys().cloned());
        folders.iter().flat_map(|folder| self.changes_in(folder)).collect()
    }

    /// What differs directly in `folder`, if it is polled.
    pub fn changes_in(&mut self, folder: &str) -> Vec<String> {
        let Some(known) = self.folders.get_mut(folder) else { return Vec::new() };
        let before = std::mem::replace(known, entries(&self.root.join(folder), self.clock_tick));
        let differing = known
            .iter()
            .filter(|(name, now)| before.get(*name).is_none_or(|then| !then.still_holds(now)));
        let gone = before.keys().filter(|name| !known.contains_key(*name));
        let separator = if folder.is_empty() { "" } else { "/" };
        let names = differing.map(|(name, _)| name).chain(gone);
        let mut changed = Vec::from_iter(names.map(|name| [folder, separator, name].concat()));
        if matches!(known[NAMES], Stamp::Missing(_)) {
            // If it comes back with its old inode, its parent's record will not differ.
            changed.push(folder.into());
            self.folders.remove(folder);
        }
        changed
    }
}

/// The folder's own time stands for the names that come and go between two readings.
fn entries(folder: &Path, clock_tick: Duration) -> Entries {
    let names = (NAMES.into(), Stamp::of_names(Stat::of(folder), clock_tick));
    let entries = Stat::of_entries(folder).into_iter().flatten().filter_map(|(name, stat)| {
        Some((name.into_string().ok()?, Stamp::new(Ok(stat), clock_tick)))
    });
    entries.chain([names]).collect()
}
