//! A project at one moment: its files, its settings and who owns what.

pub mod baseline;
pub mod config;
mod nested;
mod resolve;
mod unsaved;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::lang::{self, Place};
use crate::path;
use crate::spec::{Catalog, Kind, Spec};
use crate::tree::{Dir, File, FileRoles, FolderSlot, NAMES, Observer, Overlay, Tree, unrecorded};
use baseline::Baseline;
use config::Config;

const ROLES: FileRoles = FileRoles {
    spec_names: &[Kind::ALL[0].file_name(), Kind::ALL[1].file_name(), Kind::ALL[2].file_name()],
    is_source: lang::is_source,
    is_manifest: lang::is_manifest,
    may_be_included: lang::is_json,
};

/// The files at the root that steer wyx. They count even if they are ignored.
pub const SETTINGS: [&str; 2] = [config::FILE_NAME, baseline::FILE_NAME];

/// What it says of owners and specs is not recorded as read. Whoever compares two snapshots works
/// out what a changed spec affects from the spec itself.
#[derive(Clone)]
pub struct Project {
    pub tree: Tree,
    pub config: Config,
    pub baseline: Arc<Baseline>,
    /// No event tells of a change to what a link points at.
    has_linked_settings: bool,
}

impl Project {
    /// Reads nothing but [`SETTINGS`] until asked. `root` must be canonical.
    pub fn open(root: PathBuf) -> Project {
        Project::configured(Tree::new(root, ROLES, None))
    }

    /// A project that a daemon keeps.
    pub fn observed(root: PathBuf, observer: Arc<dyn Observer>) -> Project {
        Project::configured(Tree::new(root, ROLES, Some(observer)))
    }

    /// A project without a disk, which holds only `files`.
    pub fn in_memory(files: &Overlay) -> Project {
        Project::configured(Tree::in_memory(ROLES, files))
    }

    /// For work that needs owners and specs, and nothing from `wyx.toml`.
    pub fn without_settings(tree: Tree) -> Project {
        Project {
            tree,
            config: Config::default(),
            baseline: Arc::default(),
            has_linked_settings: false,
        }
    }

    fn configured(tree: Tree) -> Project {
        let has_linked_settings =
            tree.records_reads() && SETTINGS.iter().any(|it| tree.is_link(it));
        let (config, baseline) = (Config::of(&tree), Baseline::of(&tree).into());
        Project {
            tree: tree.with_excludes(config.excludes()).with_hints(&config.resolve),
            config,
            baseline,
            has_linked_settings,
        }
    }

    /// The project after `changed` paths were touched, or `None` if this one still holds.
    pub fn refreshed(&self, changed: &[String]) -> Option<Project> {
        let is_config = |path: &String| path.is_empty() || SETTINGS.contains(&&**path);
        // A failure to read it may pass, and it may come and go between two looks at the folder.
        let is_in_doubt = self.has_linked_settings
            || self.config.mistake.is_some()
            || changed.iter().any(|path| path == NAMES);
        let tree = self.tree.refreshed(changed);
        let differs =
            || Config::of(&self.tree) != self.config || Baseline::of(&self.tree) != *self.baseline;
        if changed.iter().any(is_config) || is_in_doubt && differs() {
            return Some(Project::configured(tree.unwrap_or_else(|| self.tree.clone())));
        }
        tree.map(|tree| self.with_tree(tree))
    }

    /// The project as it would be with other files, which may include `wyx.toml`.
    pub fn overlaid(&self, overlay: &Overlay) -> Project {
        self.overlaid_like(overlay, self)
    }

    /// The same. A file that has the text which it has in `other` keeps its parse from there.
    pub fn overlaid_like(&self, overlay: &Overlay, other: &Project) -> Project {
        let settings = SETTINGS.iter().filter_map(|name| overlay.get_key_value(*name));
        let settings =
            Overlay::from_iter(settings.map(|(path, text)| (path.clone(), text.clone())));
        if settings.is_empty() {
            return self.with_tree(self.tree.overlaid_like(overlay, &other.tree));
        }
        // The settings come first, since they say which of the other files count.
        let mut configured = Project::configured(self.tree.overlaid(&settings));
        // What the overlay leaves alone stays as this snapshot read it, whatever the disk has by now.
        if !settings.contains_key(baseline::FILE_NAME) {
            configured.baseline = self.baseline.clone();
        }
        if !settings.contains_key(config::FILE_NAME) {
            (configured.tree, configured.config) =
                (self.tree.overlaid(&settings), self.config.clone());
        }
        configured.with_tree(configured.tree.overlaid(overlay))
    }

    /// The same for the files of a commit, which count even if git no longer tracks them.
    pub fn overlaid_by_commit(&self, overlay: &Overlay) -> Project {
        let committed = overlay.iter().filter(|it| it.1.is_some()).map(|(path, _)| &**path);
        self.with_tree(self.tree.with_committed(committed)).overlaid(overlay)
    }

    pub fn with_tree(&self, tree: Tree) -> Project {
        Project { tree, config: self.config.clone(), baseline: self.baseline.clone(), ..*self }
    }

    /// Whether there is anything to enforce. This walks the whole tree, unless `wyx.toml` has rules.
    pub fn has_boundaries(&self) -> bool {
        !self.config.policy.is_empty() || !self.catalog().specs().is_empty()
    }

    /// "3 specs", "2 rules" or "3 specs and 2 rules".
    pub fn describe_boundaries(&self) -> String {
        crate::text::counts(&[
            (self.catalog().specs().len(), "spec"),
            (self.config.policy.rules().len(), "rule"),
        ])
    }

    /// What is wrong in [`SETTINGS`], each with its file and line.
    pub fn mistakes(&self) -> impl Iterator<Item = String> {
        let problem = self
            .baseline
            .problem()
            .map(|it| format!("{}:{}: it {}", baseline::FILE_NAME, it.line, it.reason));
        self.config.mistake.clone().into_iter().chain(problem)
    }

    pub fn root(&self) -> &Path {
        self.tree.root()
    }

    /// Whether a daemon keeps this project.
    pub fn is_observed(&self) -> bool {
        self.tree.records_reads()
    }

    /// Walks the whole tree, unless that has been done.
    pub fn catalog(&self) -> &Catalog {
        Catalog::of(&self.tree)
    }

    pub fn spec_in<'a>(&self, dir: &'a Dir, kind: Kind) -> Option<&'a Arc<Spec>> {
        unrecorded(|| Spec::in_dir(&self.tree, dir, kind))
    }

    /// The spec at `path`. Unlike the catalog, this walks nothing.
    pub fn spec_at(&self, path: &str) -> Option<&Arc<Spec>> {
        Kind::of(path::name(path))?;
        unrecorded(|| Some(Spec::of(&self.tree, self.tree.file(path)?)))
    }

    pub fn owner_of_place(&self, place: Place<'_>) -> Option<&Arc<Spec>> {
        match place {
            Place::File(file) => self.owner(file.path()),
            Place::Folder(dir) => self.owner_of_folder(dir.path()),
        }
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
        lang::headed_folder(path)
            .filter(|it| unrecorded(|| is_concept(it)))
            .unwrap_or(path::parent(path))
    }

    /// The file beside `folder` that is its head.
    pub fn head_of(&self, folder: &str) -> Option<&File> {
        let mut beside = self.tree.dir(path::parent(folder))?.files_with_stem(path::name(folder));
        beside.find(|file| lang::headed_folder(file.path()) == Some(folder))
    }

    pub fn owner_of_folder(&self, folder: &str) -> Option<&Arc<Spec>> {
        // The owner of every import's target is asked for.
        static CONCEPT: FolderSlot<Option<Arc<Spec>>> = FolderSlot::new();
        unrecorded(|| {
            let concept_in =
                |dir| CONCEPT.get(dir, || self.spec_in(dir, Kind::Concept).cloned()).as_ref();
            self.tree.dirs_down_to(folder).filter_map(concept_in).last()
        })
    }

    /// The specs whose declarations hold for the file at `path`: its owner, then every pipeline
    /// and syncs file above it.
    pub fn declaring_specs(&self, path: &str) -> impl Iterator<Item = &Arc<Spec>> {
        self.owner(path).into_iter().chain(self.joining_specs(path))
    }

    /// The same without the owner.
    pub fn joining_specs(&self, path: &str) -> impl Iterator<Item = &Arc<Spec>> {
        let in_dir = |dir| [Kind::Pipeline, Kind::Syncs].map(|kind| self.spec_in(dir, kind));
        let mut dirs = self.tree.dirs_down_to(self.home_of(path));
        std::iter::from_fn(move || unrecorded(|| dirs.next())).flat_map(in_dir).flatten()
    }

    /// All source files, tests aside. Walks the tree on all cores.
    pub fn code_files(&self) -> Vec<&File> {
        self.tree.top().specs_below();
        self.tree
            .top()
            .files_below()
            .filter(|file| lang::is_code_in(&self.tree, file.path()))
            .collect()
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
        self.module_files(folder).filter(|file| lang::is_code_in(&self.tree, file.path()))
    }
}
