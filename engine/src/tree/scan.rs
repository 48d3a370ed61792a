//! Listing a folder on the disk.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use super::disk::Name;
use super::filter::{self, Filter, FolderRules, GITIGNORE, GO_MANIFESTS};
use super::listing::{Entry, Listing, SkipCause, Skipped};
use super::{Dir, File};

impl Dir {
    pub(super) fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| self.list_as_if(&self.inherited, |_| None))
    }

    /// Lists the folder as if it held or lacked the names for which `would_hold` says so. One that
    /// the disk lacks gets no entry.
    pub(super) fn list_as_if(
        &self,
        above: &Arc<Filter>,
        would_hold: impl Fn(&str) -> Option<bool>,
    ) -> Listing {
        let mut found = match above.disk.list(self.path()) {
            Ok(found) => found,
            Err(error) => return Listing::failed(error.kind()),
        };
        found.retain(|name| would_hold(&name.text) != Some(false));
        let holds = |wanted: &str| found.iter().any(|name| name.text == wanted);
        let is_there = |name: &str| would_hold(name).unwrap_or_else(|| holds(name));
        if !self.path().is_empty() && above.disk.roles.foreign(is_there).is_some() {
            return Listing::foreign();
        }
        let gitignore = holds(GITIGNORE).then(|| above.disk.gitignore(self.path())).flatten();
        let rules = FolderRules { gitignore, is_go_module: GO_MANIFESTS.into_iter().any(holds) };
        let filter = above.with(self.path(), &rules);
        // Names that are not UTF-8 can be spelt alike, and then one entry stands for them.
        found.sort_unstable_by(|a, b| a.text.cmp(&b.text).then(b.is_utf8.cmp(&a.is_utf8)));
        found.dedup_by(|a, b| a.text == b.text);
        let mut entries = Vec::with_capacity(found.len());
        entries.extend(found.iter().filter_map(|name| self.classify(&filter, name)));
        Listing { rules, is_ignored: filter.is_ignored, ..Listing::new(entries) }
    }

    /// The names on which the listing and the disk differ, or `""` if the whole must be read again.
    pub(super) fn unsettled_names(&self) -> Vec<String> {
        let Some(listing) = self.listing.get() else { return Vec::new() };
        let (true, Ok(on_disk)) = (listing.is_in_project, self.inherited.disk.names(self.path()))
        else {
            return vec![String::new()];
        };
        let mut unlisted: HashSet<String> = on_disk.into_iter().map(|name| name.text).collect();
        let mut gone = Vec::new();
        for name in listing.entries.iter().map(Entry::name) {
            if !unlisted.remove(name) {
                gone.push(name.to_string());
            }
        }
        unlisted.into_iter().chain(gone).collect()
    }

    /// Looks at one name in this folder again.
    pub(super) fn examine(
        &self,
        filter: &Arc<Filter>,
        name: &str,
        listed: &OnceCell<HashSet<String>>,
    ) -> Option<Entry> {
        self.classify(filter, &filter.disk.name(&self.path_of(name), listed)?)
    }

    fn classify(&self, filter: &Arc<Filter>, found: &Name) -> Option<Entry> {
        let (name, kind, disk) = (&*found.text, found.kind, &filter.disk);
        let path = self.path_of(name);
        if filter::is_skipped(&path, kind.is_dir()) {
            return None;
        }
        let skipped = |is_dir: bool, cause| {
            (is_dir || (disk.roles.is_source)(name))
                .then(|| Entry::Skipped(Arc::new(Skipped { path: path.clone(), is_dir, cause })))
        };
        if filter.ignores(&path, kind.is_dir()) {
            Some(Entry::ignored(name))
        } else if !found.is_utf8 {
            skipped(kind.is_dir(), SkipCause::NotUtf8)
        } else if name.contains('\\') {
            skipped(kind.is_dir(), SkipCause::Backslash)
        } else if kind.is_dir() && filter::is_too_deep(&path) {
            skipped(true, SkipCause::TooDeep)
        } else if kind.is_dir() {
            Some(Entry::Dir(Dir::new(path, filter.clone(), OnceLock::new())))
        } else if kind.is_symlink() && !disk.roles.spec_names.contains(&name) {
            Entry::link(disk, &path, &disk.read_link(&path)?).or_else(|| {
                let is_dir = disk.leads_to_folder(&path);
                skipped(is_dir, SkipCause::LinksOutside).filter(|_| filter.admits(&path, is_dir))
            })
        } else {
            // A linked spec speaks for the folder of the link, not that of its target.
            Some(Entry::File(File::new(path, kind.is_symlink())))
        }
    }
}
