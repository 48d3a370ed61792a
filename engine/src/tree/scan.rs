//! Listing a folder on the disk.

use std::collections::HashSet;
use std::fs::{self, FileType};
use std::io;
use std::sync::{Arc, OnceLock};

use super::filter::{self, Filter};
use super::listing::{Entry, Listing};
use super::{Dir, File};
use crate::spec::Kind;

impl Dir {
    pub(super) fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            self.list().unwrap_or_else(|error| {
                self.inherited.disk.note_failure(self.path(), error.kind());
                Listing::failed(error.kind())
            })
        })
    }

    fn list(&self) -> io::Result<Listing> {
        let mut found = Vec::new();
        for entry in self.inherited.disk.list(self.path())? {
            let entry = entry?;
            if let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) {
                found.push((name, kind));
            }
        }
        let holds = |wanted: &str| found.iter().any(|(name, _)| name == wanted);
        let filter = match self.inherited.disk.probes {
            true => self.probed_filter().cloned(),
            false => self.filter_given(holds),
        };
        let Some(filter) = filter else {
            return Ok(Listing::new(Vec::new(), None));
        };
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut entries = Vec::with_capacity(found.len());
        entries.extend(found.iter().filter_map(|(name, kind)| self.classify(&filter, name, *kind)));
        Ok(Listing::new(entries, Some(filter)))
    }

    /// The rules in force here, or `None` if the folder is no part of this project.
    pub(super) fn filter_given(&self, holds: impl Fn(&str) -> bool) -> Option<Arc<Filter>> {
        if !self.path().is_empty() && filter::FOREIGN_MARKERS.into_iter().any(&holds) {
            return None;
        }
        Some(match holds(filter::GITIGNORE) {
            true => self.inherited.extended(self.path()),
            false => self.inherited.clone(),
        })
    }

    /// The names on which the listing and the disk differ, or `""` if the whole must be read again.
    pub(super) fn unsettled_names(&self) -> Vec<String> {
        let Some(listing) = self.listing.get() else { return Vec::new() };
        let folder = self.inherited.disk.locate(self.path());
        let (Some(filter), Ok(on_disk)) = (&listing.filter, fs::read_dir(folder)) else {
            return vec![String::new()];
        };
        let mut names: HashSet<String> =
            on_disk.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
        // A `.gitignore` may ignore itself, so the entries do not tell whether there was one.
        if names.remove(filter::GITIGNORE) == Arc::ptr_eq(filter, &self.inherited) {
            return vec![String::new()];
        }
        let listed = listing.entries.iter().map(Entry::name);
        let gone = listed.filter(|name| *name != filter::GITIGNORE && !names.remove(*name));
        let gone: Vec<String> = gone.map(String::from).collect();
        names.into_iter().chain(gone).collect()
    }

    /// Looks at one name in this folder again.
    pub(super) fn examine(&self, filter: &Arc<Filter>, name: &str) -> Option<Entry> {
        let on_disk = filter.disk.locate(self.path()).join(name);
        self.classify(filter, name, fs::symlink_metadata(on_disk).ok()?.file_type())
    }

    fn classify(&self, filter: &Arc<Filter>, name: &str, kind: FileType) -> Option<Entry> {
        let path = self.path_of(name);
        if !filter.admits(&path, kind.is_dir()) {
            return None;
        }
        Some(if kind.is_dir() {
            Entry::Dir(Dir::new(path, filter.clone(), OnceLock::new()))
        } else if kind.is_symlink() && Kind::of(name).is_none() {
            Entry::link(&filter.disk, &path, &fs::read_link(filter.disk.locate(&path)).ok()?)?
        } else {
            // A linked spec speaks for the folder of the link, not that of its target.
            Entry::File(File::new(path, kind.is_symlink()))
        })
    }
}
