//! The snapshots of a project in an editor, where unsaved text stands in for the disk's.

use super::{Project, SETTINGS};
use crate::path;
use crate::tree::Overlay;

impl Project {
    /// The project after `changed` paths were touched on the disk, with `unsaved` in place of all the
    /// unsaved text that this one has. `None` if this one still holds.
    ///
    /// Each snapshot builds on the last, so a file costs something only when its own text changes.
    pub fn edited(&self, changed: &[String], unsaved: &Overlay) -> Option<Project> {
        let (tree, mut changed_or_closed) = self.tree.releasing(|path| unsaved.contains_key(path));
        let has_closed = !changed_or_closed.is_empty();
        changed_or_closed.extend_from_slice(changed);
        let released = self.with_tree(tree);
        let refreshed = released.refreshed(&changed_or_closed);
        let mut is_relisted = refreshed.is_some();
        let mut next = refreshed.or(has_closed.then_some(released));

        // The settings come first, since they say which of the other files count.
        for wants_settings in [true, false] {
            let project = next.as_ref().unwrap_or(self);
            let is_wanted = |(path, content): &(&String, &Option<_>)| {
                SETTINGS.contains(&path::name(path)) == wants_settings
                    && (is_relisted || self.tree.overlay().get(*path) != Some(content))
                    && (wants_settings || project.tree.admits(path))
            };
            let overlay = unsaved.iter().filter(is_wanted);
            let overlay = Overlay::from_iter(overlay.map(|(path, it)| (path.clone(), it.clone())));
            if !overlay.is_empty() {
                next = Some(project.overlaid_like(&overlay, self));
                is_relisted = true;
            }
        }
        next.map(|next| Project { tree: next.tree.following(&self.tree), ..next })
    }
}
