//! What the step from one snapshot to the next has changed, and so which caches the next one keeps.

use std::sync::Arc;

use super::history::History;
use super::listing::Entry;
use super::{Dir, FileRoles, Input, Tree};

pub(super) struct Update {
    roles: FileRoles,
    /// A name came or went, or a manifest changed.
    pub has_new_layout: bool,
    pub has_new_specs: bool,
    /// A file changed that is read although it is not listed.
    pub has_new_unlisted: bool,
    rewritten: Vec<Input>,
    /// The folders that are now ignored.
    pub dropped: Vec<Box<str>>,
}

impl Update {
    pub fn of(tree: &Tree) -> Update {
        Update {
            roles: tree.disk.roles,
            has_new_layout: false,
            has_new_specs: false,
            has_new_unlisted: false,
            rewritten: Vec::new(),
            dropped: Vec::new(),
        }
    }

    /// Notes that one name in `dir` has changed.
    pub fn note(&mut self, dir: &Dir, old: Option<&Entry>, new: Option<&Entry>) {
        let Some(name) = old.or(new).map(Entry::name) else { return };
        if let (Some(Entry::Dir(_)), Some(Entry::Ignored(_))) = (old, new) {
            self.dropped.push(dir.path_of(name));
        }
        let [old, new] = [old, new].map(|entry| entry.filter(|entry| entry.is_listed()));
        match (old, new) {
            (None, None) => return,
            (Some(Entry::File(file)), Some(Entry::File(_))) if !(self.roles.is_manifest)(name) => {
                self.rewritten.push(Input::text(file.path()));
            }
            _ => self.has_new_layout = true,
        }
        let is_dir = |entry| matches!(entry, Some(&Entry::Dir(_)));
        self.has_new_specs |= self.roles.spec_names.contains(&name) || is_dir(old) || is_dir(new);
    }

    pub fn note_everything(&mut self) {
        (self.has_new_layout, self.has_new_specs) = (true, true);
    }

    /// The snapshot after `tree`. Without a new `top`, the files stay as they are.
    pub fn finish(self, tree: &Tree, top: Option<Arc<Dir>>) -> Tree {
        let mut next = tree.clone();
        if self.has_new_layout || self.has_new_unlisted {
            (next.layout, next.history) = (Arc::default(), History::new());
        } else {
            next.history = tree.history.after(self.rewritten);
        }
        if self.has_new_specs {
            next.specs = Arc::default();
        }
        if self.has_new_specs || self.has_new_layout || self.has_new_unlisted {
            next.specs_and_layout = Arc::default();
        }
        if self.has_new_unlisted {
            next.unlisted = Arc::default();
        }
        next.top = top.unwrap_or(next.top);
        next
    }
}
