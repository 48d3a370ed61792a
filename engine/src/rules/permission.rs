//! Whether a file may depend on a concept, and why.

use std::fmt;

use crate::project::Project;
use crate::spec::Spec;

pub enum Permission<'a> {
    NoOwner,
    Around,
    Inside,
    Shared,
    NoSection,
    DeclaredBy(&'a Spec),
}

/// `None` if the file at `path` has to declare `concept` first.
pub fn permission<'a>(project: &'a Project, path: &str, concept: &Spec) -> Option<Permission<'a>> {
    let Some(owner) = project.owner(path) else { return Some(Permission::NoOwner) };
    Some(match () {
        _ if concept.surrounds(owner) => Permission::Around,
        _ if owner.surrounds(concept) => Permission::Inside,
        _ if concept.is_shared => Permission::Shared,
        _ if owner.dependencies.is_none() => Permission::NoSection,
        _ => Permission::DeclaredBy(
            project
                .declaring_specs(path)
                .find(|spec| project.catalog().declares(&spec.path, concept))?,
        ),
    })
}

/// Reads on from "because".
impl fmt::Display for Permission<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Permission::NoOwner => f.write_str("a file without an owner declares nothing"),
            Permission::Around => f.write_str("the owner is nested in it"),
            Permission::Inside => f.write_str("it is nested in the owner"),
            Permission::Shared => f.write_str("it has a `## shared` section"),
            Permission::NoSection => f.write_str("the owner has no `## dependencies` section"),
            Permission::DeclaredBy(spec) => write!(f, "{} declares it", spec.path),
        }
    }
}
