//! Which files and folders belong to the project.

use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::MAX_MANIFEST_BYTES;
use super::disk::Disk;
use crate::path;
use crate::text::{self, Unreadable};

pub const GITIGNORE: &str = ".gitignore";

/// A folder below the root that holds one of these is another project or a virtual environment.
pub const FOREIGN_MARKERS: [&str; 4] = [".git", "wyx.toml", "pyvenv.cfg", "conda-meta"];

/// Folders nested deeper than this are left out.
const MAX_DEPTH: usize = 200;

/// The `exclude` globs of `wyx.toml`, which are written as in a `.gitignore`.
#[derive(Clone, Debug, Default)]
pub struct Excludes(Option<Gitignore>);

impl Excludes {
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a str>) -> Result<Excludes, ignore::Error> {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for glob in globs {
            builder.add_line(
                None,
                glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob),
            )?;
        }
        Ok(Excludes(Some(builder.build()?).filter(|globs| !globs.is_empty())))
    }

    pub(super) fn covers(&self, path: &str) -> bool {
        self.0
            .as_ref()
            .is_some_and(|globs| globs.matched_path_or_any_parents(path, false).is_ignore())
    }
}

/// The ignore rules in force in a folder: one `.gitignore`, and those above it.
pub(super) struct Filter {
    pub disk: Arc<Disk>,
    folder: Box<str>,
    gitignore: Option<Gitignore>,
    above: Option<Arc<Filter>>,
}

impl Filter {
    pub fn top(disk: Arc<Disk>) -> Arc<Filter> {
        Arc::new(Filter { disk, folder: "".into(), gitignore: None, above: None })
    }

    /// Adds the `.gitignore` of `folder`. As in git, a link or a line that is no glob adds nothing.
    pub fn extended(self: &Arc<Self>, folder: &str) -> Arc<Filter> {
        let file = self.disk.locate(folder).join(GITIGNORE);
        let mut builder = GitignoreBuilder::new(".");
        if !file.is_symlink() {
            let rules = text::read(&file, MAX_MANIFEST_BYTES);
            if let Err(Unreadable::Io(kind)) = rules {
                self.disk.note_failure(&path::join(folder, GITIGNORE), kind);
            }
            for line in rules.unwrap_or_default().lines() {
                _ = builder.add_line(None, line);
            }
        }
        let (disk, above) = (self.disk.clone(), Some(self.clone()));
        Arc::new(Filter { disk, folder: folder.into(), gitignore: builder.build().ok(), above })
    }

    pub fn admits(&self, path: &str, is_dir: bool) -> bool {
        let name = path::name(path);
        let is_skipped = name == ".git"
            || is_dir
                && (name.starts_with('.')
                    || matches!(name, "node_modules" | "__pycache__")
                    || path::parts(path).count() > MAX_DEPTH);
        let excludes = self.disk.excludes.0.as_ref();
        !is_skipped
            && !excludes.is_some_and(|globs| globs.matched(path, is_dir).is_ignore())
            && !self.ignores(path, is_dir)
    }

    fn ignores(&self, path: &str, is_dir: bool) -> bool {
        let filters = std::iter::successors(Some(self), |filter| filter.above.as_deref());
        let mut verdicts = filters.filter_map(|filter| {
            Some(filter.gitignore.as_ref()?.matched(path::inside(path, &filter.folder)?, is_dir))
        });
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
