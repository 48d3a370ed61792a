//! What differs from the last check that covered it.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use parking_lot::Mutex;
use rayon::prelude::*;
use serde::Serialize;

use super::digests::{self, Digests, Module, Stamp, hex};
use super::entry::{self, Check};
use crate::deadline::Deadline;
use crate::tree::{File, FolderSlot, Tree};
use crate::{path, text};

/// Each list holds what was edited, added or deleted.
#[derive(Debug, Default, Clone, Serialize)]
pub struct Changes {
    pub specs: BTreeSet<String>,
    /// The folders of modules, with `.` for the root.
    pub code: BTreeSet<String>,
    /// Something is listed for its file time alone, since its check has no digests.
    pub by_time: bool,
    /// The deadline came first, so more may have changed.
    #[serde(skip)]
    pub is_incomplete: bool,
}

/// A path, and whether it has changed. `None` if there was no time to tell.
type Verdict<'a> = (&'a str, Option<bool>);

impl Changes {
    pub fn since(tree: &Tree, checks: &[Check], deadline: Deadline) -> Changes {
        if checks.is_empty() {
            return Changes::default();
        }
        let key = checks.iter().flat_map(|check| {
            let digests = check.digests.as_ref().map_or("", |digests| digests.get());
            [&*check.ts, &check.scope, digests].map(text::digest)
        });
        let key: Vec<u64> = key.collect();
        static LAST: FolderSlot<Mutex<(Vec<u64>, Changes)>> = FolderSlot::new();
        let last = LAST.get(tree.top(), Mutex::default);
        if let Some(last) = Some(last.lock()).filter(|last| last.0 == key && !last.1.is_incomplete)
        {
            return last.1.clone();
        }
        let mut changes = Changes::default();
        let (mut newer, version_1_files) = (Newer::default(), OnceCell::new());
        for check in checks {
            match deadline.check() {
                Some(()) => changes.add(tree, &version_1_files, check, &newer, deadline),
                None => changes.is_incomplete = true,
            }
            newer.specs.insert(&check.scope);
            newer.code.insert(entry::folder(&check.scope));
        }
        *last.lock() = (key, changes.clone());
        changes
    }

    pub fn is_empty(&self) -> bool {
        self.specs.is_empty() && self.code.is_empty()
    }

    fn add(
        &mut self,
        tree: &Tree,
        version_1_files: &OnceCell<Tree>,
        check: &Check,
        newer: &Newer<'_>,
        deadline: Deadline,
    ) {
        let recorded = (check.digests.as_ref())
            .and_then(|digests| serde_json::from_str::<Digests>(digests.get()).ok())
            .filter(|digests| (1..=digests::VERSION).contains(&digests.version));
        let version = recorded.as_ref().map_or(digests::VERSION, |digests| digests.version);
        let tree = if version == 1 {
            version_1_files.get_or_init(|| tree.by_ignore_rules_alone())
        } else {
            tree
        };
        let mut files = digests::specs(tree, &check.scope);
        // Divided as it was then, so that a new spec does not make its code look changed.
        let mut modules = match &recorded {
            Some(then) => {
                digests::modules(tree, &check.scope, then.specs.keys().map(|key| &**key), version)
            }
            None => {
                digests::modules(tree, &check.scope, files.iter().map(|file| file.path()), version)
            }
        };
        files.retain(|file| !covers(&newer.specs, file.path()));
        modules.retain(|module| !covers(&newer.code, module.folder));

        let is_later = |stamp: Stamp| stamp.modified > check.time.as_second();
        let judge_spec = |file: &File| match &recorded {
            Some(then) => {
                then.specs.get(file.path()) != Some(&hex(digests::file_digest(tree, file)))
            }
            None => is_later(Stamp::of(tree, file)),
        };
        let judge_module = |module: &Module<'_>| match &recorded {
            Some(then) => match then.code.get(module.name()) {
                Some(digest) => differs(tree, module, digest, deadline),
                None => Some(true),
            },
            None => module.stamp(tree, deadline).map(is_later),
        };
        let mut specs: Vec<Verdict<'_>> = (files.par_iter())
            .map(|file| (file.path(), deadline.check().map(|()| judge_spec(file))))
            .collect();
        let mut code: Vec<Verdict<'_>> =
            modules.par_iter().map(|module| (module.name(), judge_module(module))).collect();
        if let Some(then) = &recorded {
            add_deleted(&mut specs, then.specs.keys(), &newer.specs);
            add_deleted(&mut code, then.code.keys(), &newer.code);
        }
        for (list, verdicts) in [(&mut self.specs, specs), (&mut self.code, code)] {
            for (path, verdict) in verdicts {
                self.is_incomplete |= verdict.is_none();
                if verdict == Some(true) {
                    self.by_time |= recorded.is_none();
                    list.insert(path.into());
                }
            }
        }
    }
}

/// The scopes of the checks that came later, and so speak for what lies in them.
#[derive(Default)]
struct Newer<'a> {
    specs: HashSet<&'a str>,
    code: HashSet<&'a str>,
}

fn covers(scopes: &HashSet<&str>, path: &str) -> bool {
    !scopes.is_empty() && path::upwards(path).any(|above| scopes.contains(above))
}

/// Metadata can only show that nothing was written. Whether something changed, the content decides.
fn differs(tree: &Tree, module: &Module<'_>, recorded: &str, deadline: Deadline) -> Option<bool> {
    let (content, stamp) = recorded.split_once(':').unwrap_or((recorded, ""));
    let is_untouched = !stamp.is_empty() && hex(module.stamp(tree, deadline)?.digest) == stamp;
    Some(!is_untouched && hex(module.content(tree, deadline)?) != content)
}

fn add_deleted<'a>(
    verdicts: &mut Vec<Verdict<'a>>,
    recorded: impl Iterator<Item = &'a String>,
    newer: &HashSet<&str>,
) {
    let present: HashSet<&str> = verdicts.iter().map(|(path, _)| *path).collect();
    let deleted = recorded.filter(|path| !present.contains(path.as_str()) && !covers(newer, path));
    verdicts.extend(deleted.map(|path| (path.as_str(), Some(true))));
}
