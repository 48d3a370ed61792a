//! The recorded drift checks, and what has changed since.

mod changes;
mod digests;
mod entry;
mod history;
mod record;

pub use changes::Changes;
pub use entry::Check;
pub use history::{BrokenLines, FILE, broken_lines, checks};
pub use record::record;
