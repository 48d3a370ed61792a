//! The folders of a project that are projects or repositories of their own.

use super::{Project, config};
use crate::tree::{Dir, Foreign, SetupSlot};

/// Up to this many repositories in a plain folder count as one workspace. A folder with more is
/// more likely where someone keeps all of their clones.
const MAX_REPOSITORIES_IN_WORKSPACE: usize = 8;

/// Project paths, without those that lie in one of the others.
#[derive(Default)]
pub struct Nested {
    /// The folders that have their own `wyx.toml` and belong to the same repository.
    pub projects: Vec<String>,
    /// Submodules, worktrees and clones.
    pub repositories: Vec<String>,
    pub environments: Vec<String>,
}

impl Project {
    /// Walks the whole tree, unless that has been done.
    pub fn nested(&self) -> &Nested {
        static NESTED: SetupSlot<Nested> = SetupSlot::new();
        NESTED.get(&self.tree, || {
            self.tree.top().specs_below();
            let mut nested = Nested::default();
            let foreign = self.tree.top().walk(|_| true).filter(|dir| dir.is_foreign());
            for folder in foreign.map(Dir::path) {
                match self.tree.foreign_marker(folder).map(|(_, kind)| kind) {
                    Some(Foreign::Repository) => nested.repositories.push(folder.into()),
                    Some(Foreign::Project) => nested.projects.push(folder.into()),
                    Some(Foreign::Environment) => nested.environments.push(folder.into()),
                    None => {}
                }
            }
            nested
        })
    }

    /// The nested folders that a conversation at this root works in: the projects and, if the root
    /// is only a folder above some repositories, those.
    pub fn members(&self) -> impl Iterator<Item = &String> {
        let Nested { projects, repositories, .. } = self.nested();
        let is_workspace = (1..=MAX_REPOSITORIES_IN_WORKSPACE).contains(&repositories.len())
            && [".git", config::FILE_NAME].iter().all(|marker| !self.tree.exists(marker));
        projects.iter().chain(if is_workspace { &repositories[..] } else { &[] })
    }

    pub fn open_nested(&self, folder: &str) -> Project {
        Project::open(self.root().join(folder))
    }
}
