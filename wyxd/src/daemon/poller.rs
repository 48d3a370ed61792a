//! Finding changes in folders that cannot be watched, by reading them again.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use wyx_engine::tree::Stamp;

/// Some network file systems keep times to the second, or to two.
const CLOCK_TICK: Duration = Duration::from_secs(2);

type Entries = HashMap<OsString, Stamp>;

#[derive(Default)]
pub struct Poller {
    folders: HashMap<PathBuf, Entries>,
    reason: Option<String>,
}

impl Poller {
    pub fn add(&mut self, folder: &Path, reason: String) {
        if self.reason.as_ref() != Some(&reason) {
            tracing::warn!("some folders are read again for each request: {reason}");
        }
        self.reason = Some(reason);
        // An older record stays, so that the changes since it are still reported.
        self.folders.entry(folder.into()).or_insert_with(|| entries(folder));
    }

    pub fn retain(&mut self, keep: impl Fn(&Path) -> bool) {
        self.folders.retain(|folder, _| keep(folder));
    }

    pub fn len(&self) -> usize {
        self.folders.len()
    }

    pub fn reason(&self) -> Option<String> {
        self.reason.clone().filter(|_| !self.folders.is_empty())
    }

    pub fn changes(&mut self) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        self.folders.retain(|folder, known| {
            let before = std::mem::replace(known, entries(folder));
            let differing = known
                .iter()
                .filter(|(name, now)| before.get(*name).is_none_or(|then| !then.still_holds(now)));
            let gone = before.keys().filter(|name| !known.contains_key(*name));
            changed
                .extend(differing.map(|(name, _)| name).chain(gone).map(|name| folder.join(name)));
            !known.is_empty() || folder.is_dir()
        });
        changed
    }
}

fn entries(folder: &Path) -> Entries {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| (entry.file_name(), Stamp::new(entry.metadata(), CLOCK_TICK))).collect()
}
