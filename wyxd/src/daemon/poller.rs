//! Finding changes in folders that cannot be watched, by reading them again.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use wyx_engine::path;
use wyx_engine::tree::{NAMES, Stamp};
use wyx_platform::Stat;

/// Some network file systems keep times to the second, or to two.
const CLOCK_TICK: Duration = Duration::from_secs(2);

type Entries = HashMap<String, Stamp>;

pub struct Poller {
    root: PathBuf,
    folders: HashMap<String, Entries>,
    reason: Option<String>,
}

impl Poller {
    pub fn new(root: &Path) -> Poller {
        Poller { root: root.into(), folders: HashMap::new(), reason: None }
    }

    pub fn add(&mut self, folder: String, reason: String) {
        if self.reason.as_ref() != Some(&reason) {
            tracing::warn!("some folders are read again for each request: {reason}");
        }
        self.reason = Some(reason);
        // An older record stays, so that the changes since it are still reported.
        self.folders.entry(folder).or_insert_with_key(|folder| entries(&self.root.join(folder)));
    }

    /// Stops polling `folder` and all below it.
    pub fn forget(&mut self, folder: &str) {
        self.folders.retain(|path, _| !path::is_inside(path, folder));
    }

    pub fn len(&self) -> usize {
        self.folders.len()
    }

    pub fn reason(&self) -> Option<String> {
        self.reason.clone().filter(|_| !self.folders.is_empty())
    }

    pub fn changes(&mut self) -> Vec<String> {
        let mut changed = Vec::new();
        self.folders.retain(|folder, known| {
            let before = std::mem::replace(known, entries(&self.root.join(folder)));
            let differing = known
                .iter()
                .filter(|(name, now)| before.get(*name).is_none_or(|then| !then.still_holds(now)));
            let gone = before.keys().filter(|name| !known.contains_key(*name));
            let separator = if folder.is_empty() { "" } else { "/" };
            let names = differing.map(|(name, _)| name).chain(gone);
            changed.extend(names.map(|name| [folder, separator, name].concat()));
            let exists = !matches!(known[NAMES], Stamp::Missing(_));
            // If it comes back with its old inode, its parent's record will not differ.
            changed.extend((!exists).then(|| folder.clone()));
            exists
        });
        changed
    }
}

/// The folder's own time stands for the names that come and go between two readings.
fn entries(folder: &Path) -> Entries {
    let names = (NAMES.into(), Stamp::of_names(Stat::of(folder), CLOCK_TICK));
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        Some((
            entry.file_name().into_string().ok()?,
            Stamp::new(Stat::of_entry(&entry), CLOCK_TICK),
        ))
    });
    entries.chain([names]).collect()
}
