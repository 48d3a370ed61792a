//! Hidden folders with source code, which scans leave out until git tracks some of it.

use std::sync::Arc;

use super::filter::{self, Filter, FolderRules, GITIGNORE};
use super::{Tree, folder_names};
use crate::path;

impl Tree {
    /// Those that `is_wanted` picks. This walks the tree and reads the disk, so it is not for hooks.
    pub fn untracked_hidden_folders(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Box<str>> {
        let mut found = Vec::new();
        // An overlay stands for what git has, and git does not have these.
        if self.refreshes == 0 {
            return found;
        }
        let mut pending = vec![(self.top(), self.filter.clone())];
        while let Some((dir, above)) = pending.pop() {
            let filter = above.with(dir.path(), &dir.listing().rules);
            found.extend(dir.ignored_paths().filter(|folder| {
                folder_names::may_belong_to_tool(path::name(folder))
                    && is_wanted(folder)
                    && self.has_unlisted_code(&filter, folder, true)
            }));
            pending.extend(dir.dirs().map(|below| (below, filter.clone())));
        }
        found
    }

    /// Whether the disk has code at or below `path` that no rule but hiddenness leaves out.
    fn has_unlisted_code(&self, above: &Arc<Filter>, path: &str, is_dir: bool) -> bool {
        if filter::is_skipped(path, is_dir) || above.is_left_out_by_rule(path, is_dir) {
            return false;
        }
        if !is_dir {
            return self.disk.roles.is_code_or_spec(path);
        }
        let names = self.disk.names(path).unwrap_or_default();
        let holds = |wanted: &str| names.iter().any(|name| name.text == wanted);
        if filter::is_too_deep(path) || self.disk.roles.foreign(holds).is_some() {
            return false;
        }
        let gitignore = holds(GITIGNORE).then(|| self.disk.gitignore(path)).flatten();
        let filter = above.with(path, &FolderRules { gitignore, is_go_module: false });
        names.iter().any(|name| {
            self.has_unlisted_code(&filter, &path::join(path, &name.text), name.kind.is_dir())
        })
    }
}
