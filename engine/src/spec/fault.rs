//! What the parser finds wrong with a spec's form.

use super::{Dependency, Part};

#[derive(Debug)]
pub struct Fault {
    pub line: u32,
    /// The heading, or the name in the entry, as it is written.
    pub subject: String,
    pub kind: FaultKind,
}

#[derive(Debug)]
pub enum FaultKind {
    /// The heading is like that of a section that wyx enforces, and the spec lacks that section.
    UnenforcedSection(Part),
    /// The heading is like that of a section, and no rule is off for want of it.
    UnreadHeading(Part),
    /// The entry could allow or forbid. That matters only if it names a concept.
    UnclearDependency(Dependency),
    /// The same in `public files`, `owns` or `shared`.
    UnclearEntry(Part),
}
