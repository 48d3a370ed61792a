//! The imports that the rules have just let pass in a neighbouring file. A folder's files are judged
//! one after another and mostly import the same places, so this spares nine in ten the patterns.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::graph::{self, Edge, Target};
use crate::lang::Place;
use crate::path;
use crate::policy::Policy;
use crate::text;
use crate::tree::{Tree, digest_of};

/// Past this many, a folder's entries are forgotten.
const MAX_ENTRIES: usize = 4096;

thread_local! {
    /// For `wyx.toml` and for the specs: whose imports these are, and the digests of their targets.
    static KNOWN: RefCell<[(u64, FxHashMap<u64, Harmless>); 2]> = RefCell::default();
}

#[derive(Clone, Copy)]
pub enum Harmless {
    Always,
    /// Some rule does not name the target's folder, so a re-export there may lead anywhere.
    UnlessPassedOn,
}

/// What holds for all files of one language in one folder that no pattern picks out.
pub struct Memory<'a> {
    policy: &'a Policy,
    slot: usize,
}

impl<'a> Memory<'a> {
    /// `slot` tells the policies apart. It is `None` where each import must be looked at.
    pub fn of(policy: &'a Policy, slot: usize, importer: &str) -> Option<Memory<'a>> {
        if policy.has_indirect_rules || policy.may_pick_out(importer) {
            return None;
        }
        let key = digest_of((policy.digest, path::parent(importer), path::extension(importer)));
        KNOWN.with_borrow_mut(|known| {
            let (held, targets) = &mut known[slot];
            if std::mem::replace(held, key) != key || targets.len() > MAX_ENTRIES {
                targets.clear();
            }
        });
        Some(Memory { policy, slot })
    }

    pub fn has(&self, tree: &Tree, edge: &Edge<'_>) -> bool {
        let find = |key| KNOWN.with_borrow(|known| known[self.slot].1.get(&key).copied());
        match self.key(edge).and_then(find) {
            Some(Harmless::Always) => true,
            Some(Harmless::UnlessPassedOn) => graph::passed_on(tree, edge).is_empty(),
            None => false,
        }
    }

    pub fn note(&self, edge: &Edge<'_>, harmless: Harmless) {
        if let Some(key) = self.key(edge) {
            KNOWN.with_borrow_mut(|known| known[self.slot].1.insert(key, harmless));
        }
    }

    fn key(&self, edge: &Edge<'_>) -> Option<u64> {
        match edge.target {
            Target::Outside => Some(digest_of((edge.import.digest(), edge.import.form))),
            Target::Project { entered: Place::File(file), .. } => {
                let is_special = file.path() == edge.file.path()
                    || self.policy.may_pick_out(file.path())
                    || self.policy.may_name_own(edge.import.specifier());
                (!is_special).then(|| text::digest(path::parent(file.path())))
            }
            _ => None,
        }
    }
}
