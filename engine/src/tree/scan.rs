//! Listing a folder on the disk.

use std::collections::HashSet;
use std::fs::FileType;
use std::sync::{Arc, OnceLock};

use super::filter::{self, FOREIGN_MARKERS, Filter, GITIGNORE};
use super::listing::{Entry, Listing};
use super::{Dir, File};

impl Dir {
    pub(super) fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| self.list_without(&self.inherited, &[]))
    }

    /// Lists the folder as if the names in `left_out` were not in it.
    pub(super) fn list_without(&self, above: &Arc<Filter>, left_out: &[&str]) -> Listing {
        let mut found = match above.disk.list(self.path()) {
            Ok(found) => found,
            Err(error) => return Listing::failed(error.kind()),
        };
        found.retain(|(name, _)| !left_out.contains(&&**name));
        let holds = |wanted: &str| found.iter().any(|(name, _)| name == wanted);
        if !self.path().is_empty() && FOREIGN_MARKERS.into_iter().any(holds) {
            return Listing::foreign();
        }
        let gitignore = holds(GITIGNORE).then(|| above.disk.gitignore(self.path())).flatten();
        let filter = above.with(self.path(), gitignore.as_ref());
        found.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut entries = Vec::with_capacity(found.len());
        entries.extend(found.iter().filter_map(|(name, kind)| self.classify(&filter, name, *kind)));
        Listing { gitignore, ..Listing::new(entries) }
    }

    /// The names on which the listing and the disk differ, or `""` if the whole must be read again.
    pub(super) fn unsettled_names(&self) -> Vec<String> {
        let Some(listing) = self.listing.get() else { return Vec::new() };
        let (true, Ok(on_disk)) = (listing.is_in_project, self.inherited.disk.names(self.path()))
        else {
            return vec![String::new()];
        };
        let mut unlisted: HashSet<String> = on_disk.into_iter().map(|(name, _)| name).collect();
        let mut gone = Vec::new();
        for name in listing.entries.iter().map(Entry::name) {
            if !unlisted.remove(name) {
                gone.push(name.to_string());
            }
        }
        unlisted.into_iter().chain(gone).collect()
    }

    /// Looks at one name in this folder again.
    pub(super) fn examine(&self, filter: &Arc<Filter>, name: &str) -> Option<Entry> {
        self.classify(filter, name, filter.disk.kind(&self.path_of(name))?)
    }

    fn classify(&self, filter: &Arc<Filter>, name: &str, kind: FileType) -> Option<Entry> {
        let path = self.path_of(name);
        if filter::is_skipped(&path, kind.is_dir()) {
            return None;
        }
        Some(if filter.ignores(&path, kind.is_dir()) {
            Entry::ignored(name)
        } else if kind.is_dir() {
            Entry::Dir(Dir::new(path, filter.clone(), OnceLock::new()))
        } else if kind.is_symlink() && !filter.disk.roles.spec_names.contains(&name) {
            Entry::link(&filter.disk, &path, &filter.disk.read_link(&path)?)?
        } else {
            // A linked spec speaks for the folder of the link, not that of its target.
            Entry::File(File::new(path, kind.is_symlink()))
        })
    }
}
