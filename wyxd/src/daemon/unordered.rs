//! Staying current where events come late and in any order, as on macOS and Windows.
//!
//! No cookie can prove there that all earlier events have come. So changes are found by comparing
//! stamps, and an event only says which folder to compare.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use parking_lot::Mutex;
use wyx_engine::hook::{self, Action};
use wyx_engine::path;
use wyx_engine::project::Project;
use wyx_engine::tree::{CLOCK_TICK, EVERYTHING};

use super::disorder::Disorder;
use super::events::Events;
use super::poller::Poller;

/// Comparing this many stamps takes less time than an event takes to come.
const FEW_NAMES: usize = 1_000;

/// What a request must find current.
#[derive(Default)]
pub struct Need {
    is_everything: bool,
    /// A command has just ended, which may have written anywhere.
    awaits_events: bool,
    paths: Vec<String>,
}

impl Need {
    pub fn everything() -> Need {
        Need { is_everything: true, ..Need::default() }
    }

    pub fn of(action: &Action<'_>, project: &Project) -> Need {
        let awaits_events = matches!(action, Action::AfterCommand(_));
        Need { is_everything: false, awaits_events, paths: hook::named_paths(project, action) }
    }
}

pub struct Unordered {
    pub stamps: Mutex<Poller>,
    few_names: usize,
}

impl Unordered {
    /// `None` where events keep their order.
    pub fn new(root: &Path) -> Option<Unordered> {
        let disorder = Disorder::requested();
        (!wyx_platform::HAS_ORDERED_EVENTS || disorder.is_some()).then(|| Unordered {
            stamps: Mutex::new(Poller::new(root, CLOCK_TICK)),
            few_names: disorder.map_or(FEW_NAMES, |it| it.few_names),
        })
    }

    /// Whether a hook compares only some stamps, and so may miss a write whose event is late.
    pub fn is_large(&self) -> bool {
        self.stamps.lock().has_more_names_than(self.few_names)
    }

    pub fn changes(&self, events: &Events, need: &Need) -> Vec<String> {
        let is_enough = !need.is_everything
            && self.is_large()
            && !events.has_failed()
            && (!need.awaits_events || events.wait_for_cookie().is_ok());
        let (told, mut stamps): (HashSet<String>, _) = (events.arrived(), self.stamps.lock());
        told.iter().for_each(|path| stamps.doubt(path));
        if !is_enough || told.contains(EVERYTHING) {
            return stamps.changes();
        }
        // The folders above a path hold its specs, manifests and ignore rules.
        let named = need.paths.iter().flat_map(|path| path::upwards(path));
        let around = told.iter().flat_map(|path| [path, path::parent(path)]);
        let folders = BTreeSet::from_iter(named.chain(around).chain([""]));
        folders.into_iter().flat_map(|folder| stamps.changes_in(folder)).collect()
    }
}
