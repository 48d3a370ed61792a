//! Where a file uses the strings that other concepts own.

mod aliases;
mod comments;
mod labels;
mod namesakes;
mod pattern;
mod queries;
mod schema;
mod search;
mod sql;
mod strings;

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Excuse;
use crate::lang::{self, MAX_SOURCE_BYTES};
use crate::project::Project;
use crate::spec::Spec;
use crate::text::Span;
use crate::tree::{File, RareFileSlot, unrecorded};
pub use schema::is_setup_by_path;
use search::Search;
use strings::Strings;

/// Differs between snapshots in which other strings are owned, or by other concepts.
pub fn digest(project: &Project) -> u64 {
    Strings::of(project).map_or(0, |strings| strings.digest)
}

/// A use of a string that another concept owns.
#[derive(PartialEq)]
pub struct DataUse {
    pub span: Span,
    pub string: Box<str>,
    /// The path of its owner's spec.
    pub owner: Box<str>,
    /// A digest of the line's text.
    pub fingerprint: u64,
    /// Why a team would leave it as it stands.
    pub excuse: Option<Excuse>,
}

/// Nearly every file has none, and then this takes no more room than a pointer.
pub type DataUses = Option<Arc<Vec<DataUse>>>;

/// The file's uses of other concepts' strings. They are kept with it, like its imports, so that
/// they outlast its text on the disk.
pub fn uses_in(project: &Project, file: &File) -> DataUses {
    static USES: RareFileSlot<Arc<Vec<DataUse>>> = RareFileSlot::new();
    let user = project.owner(file.path()).map(|user| &**user);
    if user.is_some_and(|user| user.problem.is_some()) {
        return None;
    }
    let strings = Strings::of(project)?;
    let key = xxh3_64_with_seed(user.map_or("", |user| &user.path).as_bytes(), strings.digest);
    unrecorded(|| USES.get(&project.tree, file, key, || search(project, strings, user, file)))
}

/// The uses that `file` would have if `user` owned it.
pub fn uses_if_owned_by(project: &Project, user: &Spec, file: &File) -> DataUses {
    search(project, Strings::of(project)?, Some(user), file)
}

fn search(project: &Project, strings: &Strings, user: Option<&Spec>, file: &File) -> DataUses {
    let text = project.tree.read(file, MAX_SOURCE_BYTES);
    let imports = lang::imports_in(file, &text);
    let uses = Search { user, path: file.path(), text: &text.ok()?, imports }.uses_of(strings);
    (!uses.is_empty()).then(|| uses.into())
}
