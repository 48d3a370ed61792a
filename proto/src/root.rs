//! Which project a file or folder belongs to.

use std::env;
use std::path::{Component, Path, PathBuf};

use wyx_platform::{canonical, current_folder, path_from_host, respelt};

const ROOT_MARKERS: [&str; 2] = [".git", "wyx.toml"];

/// What a process knows of where it runs. A path that is not known is empty.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Surroundings {
    pub folder: PathBuf,
    /// Without links, so that it can be compared with a project's root.
    pub home: PathBuf,
    /// Where the host was started.
    pub project_dir: PathBuf,
}

impl Surroundings {
    pub fn current() -> Surroundings {
        let home = env::home_dir().unwrap_or_default();
        let project_dir = env::var("CLAUDE_PROJECT_DIR").unwrap_or_default();
        Surroundings {
            folder: current_folder().unwrap_or_default(),
            home: canonical(&home).unwrap_or(home),
            project_dir: path_from_host(&project_dir).into(),
        }
    }

    /// The root of the project that holds the current folder.
    pub fn root(&self) -> Option<PathBuf> {
        self.root_of(&self.folder)
    }

    /// `folder` must be resolved, and need not exist.
    pub fn root_of(&self, folder: &Path) -> Option<PathBuf> {
        self.marked_roots(folder).next().map(PathBuf::from).or_else(|| {
            let mut fallbacks = [&self.project_dir, &self.folder]
                .into_iter()
                .filter_map(|root| canonical(root).ok());
            fallbacks.find(|root| folder.starts_with(root))
        })
    }

    /// The projects and repositories that hold `folder`, nearest first.
    pub fn marked_roots<'f>(&self, folder: &'f Path) -> impl Iterator<Item = &'f Path> {
        let is_marked = |folder: &&Path| {
            ROOT_MARKERS.iter().any(|marker| folder.join(marker).symlink_metadata().is_ok())
        };
        folder.ancestors().filter(is_marked).filter(|folder| !self.is_too_wide(folder))
    }

    /// The home folder and `/` hold too much to be scanned or watched.
    pub fn is_too_wide(&self, folder: &Path) -> bool {
        folder.parent().is_none() || folder == self.home
    }
}

/// Resolves links, `..` and the case of names in an absolute path whose end need not exist.
pub fn resolve(path: &Path) -> PathBuf {
    let existing = path
        .ancestors()
        .find_map(|above| Some((canonical(above).ok()?, path.strip_prefix(above).ok()?)));
    let Some((mut resolved, missing)) = existing else { return path.into() };
    resolved = respelt(&resolved, Path::new(""));
    for component in missing.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(component),
        }
    }
    // `missing/..` may have led back to a link.
    if missing.components().any(|component| component == Component::ParentDir) {
        resolve(&resolved)
    } else {
        resolved
    }
}
