//! What a resolver asks about folders before it calls an import external.

use crate::path;
use crate::tree::Tree;

/// Whether `folder` is in the project, or would be if it were not missing.
pub fn is_own(tree: &Tree, folder: &str) -> bool {
    tree.dir(folder).is_some()
        || !path::is_inside(folder, "..") && tree.admits(&path::join(folder, "file"))
}
