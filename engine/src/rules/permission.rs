//! Whether a file may depend on a concept, and why.

use std::fmt;
use std::sync::Arc;

use crate::path;
use crate::project::Project;
use crate::spec::{Ruling, Spec};

pub enum Permission<'a> {
    NoOwner,
    Around,
    Inside,
    Shared,
    NoSection,
    DeclaredBy(&'a Spec),
}

/// Why the file at `path` may use `concept`. It is `None` if the concept is undeclared or banned.
pub fn permission<'a>(project: &'a Project, path: &str, concept: &Spec) -> Option<Permission<'a>> {
    let Some(owner) = project.owner(path) else { return Some(Permission::NoOwner) };
    // The catalog walks the tree, so it is asked only where it decides.
    let ruling = |spec: &Spec| project.catalog().ruling(&spec.path, concept);
    let is_banned = !owner.bans.is_empty() && matches!(ruling(owner), Some(Ruling::Banned(_)));
    let declares = |spec: &&Arc<Spec>| match ruling(spec) {
        Some(Ruling::Declared(declared)) => !declared.surrounds(owner),
        Some(Ruling::Banned(_)) | None => false,
    };
    let specs = || std::iter::once(owner).chain(project.joining_specs(path));
    let declaration = || specs().find(declares).map(|it| Permission::DeclaredBy(it));
    if concept.surrounds(owner) {
        Some(Permission::Around)
    } else if is_banned {
        // The owner's ban leaves only what a pipeline or a sync declares for its own files.
        declaration()
    } else if owner.surrounds(concept) {
        Some(Permission::Inside)
    } else if !concept.is_shared && owner.dependencies.is_some()
        || inherited_ban(project, owner, concept).is_some()
    {
        declaration()
    } else if concept.is_shared {
        Some(Permission::Shared)
    } else {
        Some(Permission::NoSection)
    }
}

pub struct Ban<'a> {
    /// The spec that says so.
    pub by: &'a Spec,
    /// The concept that it names, which may be one around the concept in question.
    pub on: &'a Spec,
}

/// What forbids the file at `path` to use `concept`, where it has no [`permission`].
pub fn ban<'a>(project: &'a Project, path: &str, concept: &Spec) -> Option<Ban<'a>> {
    let own = project.declaring_specs(path).find_map(|by| ban_by(project, by, concept));
    own.or_else(|| inherited_ban(project, project.owner(path)?, concept))
}

/// The ban of a concept around `owner`. One on a part of that concept does not bind its other parts.
fn inherited_ban<'a>(project: &'a Project, owner: &Spec, concept: &Spec) -> Option<Ban<'a>> {
    let around = |spec: &Spec| project.owner_of_folder(path::upwards(spec.folder()).nth(1)?);
    let outer = std::iter::successors(around(owner), |it| around(it));
    outer.take_while(|it| !it.surrounds(concept)).find_map(|by| ban_by(project, by, concept))
}

fn ban_by<'a>(project: &'a Project, by: &'a Spec, concept: &Spec) -> Option<Ban<'a>> {
    match (!by.bans.is_empty()).then(|| project.catalog().ruling(&by.path, concept))?? {
        Ruling::Banned(on) => Some(Ban { by, on }),
        Ruling::Declared(_) => None,
    }
}

/// The text follows the word "because".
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
