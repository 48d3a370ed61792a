//! What the step from one snapshot to the next has changed, and so which caches the next one keeps.

use std::sync::Arc;

use super::history::History;
use super::listing::Entry;
use super::{Dir, FileChange, FileRoles, Input, Tree};

/// Folders that come or go are listed at once, to see what they hold, up to this many in a step.
const MAX_LISTED_FOLDERS: usize = 16;

pub(super) struct Update {
    roles: FileRoles,
    /// A name came or went.
    has_new_names: bool,
    /// Something changed that may bear on any cached value: a manifest, an ignore rule, a link, or
    /// the place of a spec or of another project.
    has_new_setup: bool,
    pub has_new_specs: bool,
    /// A file changed that is read although it is not listed.
    pub has_new_unlisted: bool,
    rewritten: Vec<Input>,
    /// The folders that came or went.
    folders: Vec<Arc<Dir>>,
    /// The folders that are now ignored.
    pub dropped: Vec<Box<str>>,
}

impl Update {
    pub fn of(tree: &Tree) -> Update {
        Update {
            roles: tree.disk.roles,
            has_new_names: false,
            has_new_setup: false,
            has_new_specs: false,
            has_new_unlisted: false,
            rewritten: Vec::new(),
            folders: Vec::new(),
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
            (Some(Entry::File(_)), Some(Entry::File(_))) if (self.roles.is_manifest)(name) => {
                self.note_new_setup();
            }
            (Some(Entry::File(file)), Some(Entry::File(_))) => {
                self.rewritten.push(Input::text(file.path()));
            }
            _ => self.has_new_names = true,
        }
        self.has_new_specs |= self.roles.spec_names.contains(&name);
        for entry in [old, new] {
            if let Some(Entry::Dir(folder)) = entry {
                self.folders.push(folder.clone());
            }
        }
    }

    pub fn note_new_setup(&mut self) {
        self.has_new_setup = true;
    }

    pub fn note_everything(&mut self) {
        (self.has_new_setup, self.has_new_specs) = (true, true);
    }

    /// The snapshot after `tree`. Without a new `top`, the files stay as they are.
    pub fn finish(mut self, tree: &Tree, top: Option<Arc<Dir>>) -> Tree {
        let top = top.unwrap_or_else(|| tree.top.clone());
        let mut next = Tree { top, own: Arc::default(), ..tree.clone() };
        let history = self.history(tree, &next);
        let is_new_setup = history.is_none();
        next.history = history.unwrap_or_else(History::new);
        if is_new_setup {
            next.setup = Arc::default();
            self.has_new_specs |= !self.folders.is_empty();
        }
        if is_new_setup || self.has_new_names {
            next.layout = Arc::default();
        }
        if self.has_new_specs {
            next.specs = Arc::default();
        }
        if is_new_setup || self.has_new_names || self.has_new_specs {
            next.specs_and_layout = Arc::default();
        }
        if self.has_new_unlisted {
            next.unlisted = Arc::default();
        }
        next
    }

    /// Returns `None` unless each cached value can tell from its reads whether it still holds.
    fn history(&mut self, tree: &Tree, next: &Tree) -> Option<Arc<History>> {
        if self.has_new_setup || self.has_new_unlisted {
            return None;
        }
        if !self.has_new_names {
            return tree.history.after(Vec::new(), std::mem::take(&mut self.rewritten));
        }
        if !tree.records_reads() || !self.has_few_plain_folders() {
            return None;
        }
        let changes = next.changes_since(tree);
        if changes.has_links || changes.files.iter().any(|file| self.is_part_of_setup(file)) {
            return None;
        }
        let is_spec = |file: &FileChange<'_>| self.roles.is_spec(file.path);
        self.has_new_specs |= changes.files.iter().any(is_spec);
        let texts = changes.files.iter().map(|file| Input::text(file.path)).collect();
        Some(changes.inputs)
            .filter(|names| !names.contains(&Input::IGNORE_RULES))
            .and_then(|names| tree.history.after(names, texts))
    }

    fn has_few_plain_folders(&self) -> bool {
        let mut folders = self.folders.iter().flat_map(|folder| folder.walk(|_| true));
        folders.by_ref().take(MAX_LISTED_FOLDERS).all(|folder| folder.listing().is_in_project)
            && folders.next().is_none()
    }

    fn is_part_of_setup(&self, &FileChange { path, before, after }: &FileChange<'_>) -> bool {
        (self.roles.is_manifest)(crate::path::name(path))
            || before.is_some() != after.is_some()
                && (self.roles.is_spec(path) || (self.roles.may_be_included)(path))
    }
}
