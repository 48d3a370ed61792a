//! Looking up single names without listing their folder, for a process that needs only a few.
//!
//! A listing stays the authority: on a file system that ignores case, a probe finds too much.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Dir;
use super::filter::Filter;
use super::listing::Entry;

/// The entries are leaked, so that they can be lent out while more are added.
#[derive(Default)]
struct Probed(Mutex<HashMap<Box<str>, Option<&'static Entry>>>);

impl Dir {
    pub(super) fn probe(&self, name: &str) -> Option<&Entry> {
        let filter = self.probed_filter().filter(|_| !matches!(name, "" | "." | ".."))?;
        let mut probed = self.memo().slot::<Probed>().0.lock();
        let examine = || self.examine(filter, name).map(|entry| &*Box::leak(Box::new(entry)));
        *probed.entry(name.into()).or_insert_with(examine)
    }

    pub(super) fn probed_filter(&self) -> Option<&Arc<Filter>> {
        let folder = self.inherited.disk.locate(self.path());
        let holds = |name: &str| folder.join(name).symlink_metadata().is_ok();
        self.memo().once(|| self.filter_given(holds)).as_ref()
    }
}
