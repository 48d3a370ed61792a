//! A project at one moment: its files, its settings and who owns what.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::{self, Config};
use crate::spec::{Catalog, Kind, Spec};
use crate::tree::{Dir, File, Observer, Overlay, Tree};
use crate::{lang, path};

pub struct Project {
    pub tree: Tree,
    pub config: Config,
    observer: Option<Observer>,
    /// No event tells of a change to what a link points at.
    is_config_linked: bool,
}

impl Project {
    /// Reads nothing but `wyx.toml` until asked. `root` must be canonical.
    pub fn open(root: PathBuf) -> Project {
        Project::observed(root, None)
    }

    pub fn observed(root: PathBuf, observer: Option<Observer>) -> Project {
        let is_config_linked = observer.is_some() && root.join(config::FILE_NAME).is_symlink();
        let config = Config::load(&root);
        let tree = Tree::new(root, config.excludes(), observer.clone());
        Project { tree, config, observer, is_config_linked }
    }

    /// The same project on a [`Tree::probing`].
    pub fn probing(&self) -> Project {
        self.with_tree(Tree::probing(self.root().into(), self.config.excludes()))
    }

    /// The project after `changed` paths were touched, or `None` if this one still holds.
    pub fn refreshed(&self, changed: &[String]) -> Option<Project> {
        let is_config = |path: &String| path.is_empty() || path == config::FILE_NAME;
        // A failure to read it may pass, and it may come and go between two looks at the folder.
        let is_in_doubt = self.is_config_linked
            || self.config.mistake.is_some()
            || changed.iter().any(|path| path == crate::tree::NAMES);
        if changed.iter().any(is_config) || is_in_doubt && Config::load(self.root()) != self.config
        {
            return Some(Project::observed(self.root().into(), self.observer.clone()));
        }
        self.tree.refreshed(changed).map(|tree| self.with_tree(tree))
    }

    /// The same settings on other files.
    pub fn overlaid(&self, overlay: &Overlay) -> Project {
        self.with_tree(self.tree.overlaid(overlay))
    }

    fn with_tree(&self, tree: Tree) -> Project {
        Project { tree, config: self.config.clone(), observer: self.observer.clone(), ..*self }
    }

    pub fn root(&self) -> &Path {
        self.tree.root()
    }

    /// Whether a daemon keeps this project.
    pub fn is_observed(&self) -> bool {
        self.observer.is_some()
    }

    /// Walks the whole tree, unless that has been done.
    pub fn catalog(&self) -> &Catalog {
        Catalog::of(&self.tree)
    }

    pub fn spec_in<'a>(&self, dir: &'a Dir, kind: Kind) -> Option<&'a Arc<Spec>> {
        Spec::in_dir(&self.tree, dir, kind)
    }

    /// The nearest concept above the file at `path`, which need not exist.
    pub fn owner(&self, path: &str) -> Option<&Arc<Spec>> {
        self.owner_of_folder(self.home_of(path))
    }

    /// The folder where the search for a file's specs starts: its own, or the concept's that it heads.
    pub fn home_of<'p>(&self, path: &'p str) -> &'p str {
        let is_concept = |folder: &&str| {
            self.tree.dir(folder).is_some_and(|dir| {
                dir.path() == *folder && dir.file(Kind::Concept.file_name()).is_some()
            })
        };
        lang::headed_folder(path).filter(is_concept).unwrap_or(path::parent(path))
    }

    /// The file beside `folder` that is its head.
    pub fn head_of(&self, folder: &str) -> Option<&File> {
        let beside = self.tree.dir(path::parent(folder))?.files_starting_with(path::name(folder));
        beside.into_iter().find(|file| lang::headed_folder(file.path()) == Some(folder))
    }

    pub fn owner_of_folder(&self, folder: &str) -> Option<&Arc<Spec>> {
        let file = self
            .tree
            .dirs_down_to(folder)
            .filter_map(|dir| dir.file(Kind::Concept.file_name()))
            .last()?;
        Some(Spec::of(&self.tree, file))
    }

    /// The specs whose declarations hold for the file at `path`: its owner, then every pipeline
    /// and syncs file above it.
    pub fn declaring_specs(&self, path: &str) -> impl Iterator<Item = &Arc<Spec>> {
        let in_dir = |dir| [Kind::Pipeline, Kind::Syncs].map(|kind| self.spec_in(dir, kind));
        let others = self.tree.dirs_down_to(self.home_of(path)).flat_map(in_dir).flatten();
        self.owner(path).into_iter().chain(others)
    }

    /// All source files, tests aside. Walks the tree on all cores.
    pub fn code_files(&self) -> Vec<&File> {
        self.tree.top().specs_below();
        self.tree.top().files_below().filter(|file| lang::is_code(file.path())).collect()
    }

    /// The files in and below `folder`, without those of the concepts nested in it.
    pub fn module_files(&self, folder: &str) -> impl Iterator<Item = &File> + use<'_> {
        let is_own = |dir: &Dir| dir.file(Kind::Concept.file_name()).is_none();
        let inside = self
            .tree
            .dir(folder)
            .into_iter()
            .flat_map(move |dir| dir.walk(is_own))
            .flat_map(Dir::files);
        let inside = inside
            .filter(|file| self.home_of(file.path()).len() <= path::parent(file.path()).len());
        self.head_of(folder).into_iter().chain(inside)
    }

    /// The same, as far as they are code in any language and not tests.
    pub fn module_code(&self, folder: &str) -> impl Iterator<Item = &File> + use<'_> {
        self.module_files(folder).filter(|file| lang::is_code(file.path()))
    }
}
