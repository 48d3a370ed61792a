//! The folders below the root that are no part of the project.

use super::{FileRoles, Tree};
use crate::path;

#[derive(Clone, Copy, PartialEq)]
pub enum Foreign {
    Repository,
    /// Python's or Conda's.
    Environment,
    Project,
}

/// The first that a folder holds decides.
const MARKERS: [(&str, Foreign); 4] = [
    (".git", Foreign::Repository),
    ("pyvenv.cfg", Foreign::Environment),
    ("conda-meta", Foreign::Environment),
    ("wyx.toml", Foreign::Project),
];

impl FileRoles {
    /// The name that makes a folder foreign. A folder with a spec is no environment.
    pub(super) fn foreign(&self, holds: impl Fn(&str) -> bool) -> Option<(&'static str, Foreign)> {
        let has_spec = || self.spec_names.iter().any(|name| holds(name));
        MARKERS
            .into_iter()
            .find(|(name, kind)| holds(name) && !(*kind == Foreign::Environment && has_spec()))
    }

    /// Whether that may change as `name` comes or goes, in a folder that `holds` other names.
    pub(super) fn bears_on_foreign(&self, name: &str, holds: impl Fn(&str) -> bool) -> bool {
        let marks_environment =
            |(marker, kind): &(&str, Foreign)| *kind == Foreign::Environment && holds(marker);
        MARKERS.iter().any(|(marker, _)| *marker == name)
            || self.spec_names.contains(&name) && MARKERS.iter().any(marks_environment)
    }
}

impl Tree {
    /// The path of what makes `folder` foreign, if it is.
    pub fn foreign_marker(&self, folder: &str) -> Option<(String, Foreign)> {
        self.dir(folder).filter(|dir| dir.is_foreign())?;
        let (name, kind) =
            self.disk.roles.foreign(|name| self.exists(&path::join(folder, name)))?;
        Some((path::join(folder, name), kind))
    }

    pub fn tracks_code_in(&self, folder: &str) -> bool {
        let is_code = |path: &str| self.disk.roles.is_code_or_spec(path);
        self.filter.tracked.as_ref().is_some_and(|tracked| tracked.has_below(folder, is_code))
    }
}
