//! The recorded drift checks, and what has changed since.

mod changes;
mod digests;
mod entry;
mod history;
mod record;
mod version_1;
mod version_2;

pub use changes::Changes;
pub use entry::Check;
pub use history::{BrokenLines, FILE, broken_lines, checks};
pub use record::record;
