//! Which files and folders belong to the project.

use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::disk::Disk;
use super::folder_names;
use super::tracked::Tracked;
use crate::path;

pub const GITIGNORE: &str = ".gitignore";

/// Go copies the dependencies into a folder named [`GO_VENDOR`] beside one of these.
pub(super) const GO_MANIFESTS: [&str; 2] = ["go.mod", "go.work"];
pub(super) const GO_VENDOR: &str = "vendor";

/// Folders nested deeper than this are left out.
pub(super) const MAX_DEPTH: usize = 200;

/// The lines of a `.gitignore`, or the `exclude` globs of `wyx.toml`, which are written alike.
#[derive(Debug, Default)]
pub struct IgnoreRules {
    pub(super) lines: Vec<String>,
    globs: Option<Gitignore>,
}

impl IgnoreRules {
    pub fn of_excludes(globs: &[String]) -> Result<IgnoreRules, ignore::Error> {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        let mut lines = Vec::new();
        for glob in globs {
            let line = glob.strip_prefix('.').filter(|rest| rest.starts_with('/')).unwrap_or(glob);
            builder.add_line(None, line)?;
            lines.push(line.into());
        }
        Ok(IgnoreRules { lines, globs: Some(builder.build()?).filter(|globs| !globs.is_empty()) })
    }

    /// As in git, a line that is no glob adds nothing.
    pub(super) fn of_gitignore(text: &str) -> IgnoreRules {
        let is_rule = |line: &&str| !line.is_empty() && !line.starts_with('#');
        let lines: Vec<String> = text.lines().filter(is_rule).map(String::from).collect();
        let mut builder = GitignoreBuilder::new(".");
        for line in &lines {
            _ = builder.add_line(None, line);
        }
        IgnoreRules { lines, globs: builder.build().ok() }
    }

    /// Whether the rules leave out the file at `path`, or a folder above it.
    pub fn covers(&self, path: &str) -> bool {
        let covers = |globs: &Gitignore| globs.matched_path_or_any_parents(path, false).is_ignore();
        self.globs.as_ref().is_some_and(covers)
    }

    /// `None` if no rule matches.
    fn ignores(&self, path: &str, is_dir: bool) -> Option<bool> {
        let verdict = self.globs.as_ref()?.matched(path, is_dir);
        (!verdict.is_none()).then(|| verdict.is_ignore())
    }
}

/// What the files of one folder say about its other names.
#[derive(Clone, Default)]
pub(super) struct FolderRules {
    pub gitignore: Option<Arc<IgnoreRules>>,
    pub is_go_module: bool,
}

impl PartialEq for FolderRules {
    fn eq(&self, other: &FolderRules) -> bool {
        let [ours, theirs] = [self, other].map(|it| it.gitignore.as_ref().map(|it| &it.lines));
        ours == theirs && self.is_go_module == other.is_go_module
    }
}

/// The rules in force in a folder: its own, and those of the folders above it.
pub(super) struct Filter {
    pub disk: Arc<Disk>,
    pub excludes: Arc<IgnoreRules>,
    /// Without this, the ignore rules alone decide, and every hidden folder is left out.
    pub tracked: Option<Arc<Tracked>>,
    /// A `.gitignore` covers the folder, so only what git tracks in it counts.
    pub is_ignored: bool,
    folder: Box<str>,
    rules: FolderRules,
    above: Option<Arc<Filter>>,
}

impl Filter {
    pub fn top(
        disk: Arc<Disk>,
        excludes: Arc<IgnoreRules>,
        tracked: Option<Arc<Tracked>>,
    ) -> Arc<Filter> {
        let (folder, rules) = Default::default();
        Arc::new(Filter { disk, excludes, tracked, is_ignored: false, folder, rules, above: None })
    }

    /// The rules in force in `folder`, where this has those of its parent.
    pub fn with(self: &Arc<Self>, folder: &str, rules: &FolderRules) -> Arc<Filter> {
        let is_ignored = !folder.is_empty() && self.is_gitignored(folder, true);
        if *rules == FolderRules::default() && is_ignored == self.is_ignored {
            return self.clone();
        }
        Arc::new(Filter {
            disk: self.disk.clone(),
            excludes: self.excludes.clone(),
            tracked: self.tracked.clone(),
            is_ignored,
            folder: folder.into(),
            rules: rules.clone(),
            above: Some(self.clone()),
        })
    }

    pub fn admits(&self, path: &str, is_dir: bool) -> bool {
        let is_unfit = is_dir && is_too_deep(path) || path.contains('\\');
        !(is_skipped(path, is_dir) || is_unfit || self.ignores(path, is_dir))
    }

    pub fn ignores(&self, path: &str, is_dir: bool) -> bool {
        if self.excludes.ignores(path, is_dir) == Some(true) {
            return true;
        }
        let (name, is_gitignored) = (path::name(path), self.is_gitignored(path, is_dir));
        let Some(tracked) = &self.tracked else {
            return is_gitignored || is_dir && name.starts_with('.');
        };
        let roles = self.disk.roles;
        if !is_dir {
            // A log or a `.env` is no reason to ask git.
            let may_matter =
                self.is_ignored || roles.is_code_or_spec(name) || (roles.is_manifest)(name);
            return is_gitignored && !(may_matter && tracked.has(path));
        }
        let needs_tracked_code = is_gitignored || folder_names::may_belong_to_tool(name);
        name == GO_VENDOR && self.rules.is_go_module && *self.folder == *path::parent(path)
            || needs_tracked_code && !tracked.has_below(path, |it| roles.is_code_or_spec(it))
    }

    /// Whether `exclude` or a `.gitignore` covers the path, whatever git tracks.
    pub fn is_left_out_by_rule(&self, path: &str, is_dir: bool) -> bool {
        self.excludes.ignores(path, is_dir) == Some(true) || self.is_gitignored(path, is_dir)
    }

    fn is_gitignored(&self, path: &str, is_dir: bool) -> bool {
        let mut filters = std::iter::successors(Some(self), |filter| filter.above.as_deref());
        let verdict = |filter: &Filter| {
            filter.rules.gitignore.as_ref()?.ignores(path::inside(path, &filter.folder)?, is_dir)
        };
        self.is_ignored || filters.find_map(verdict) == Some(true)
    }
}

/// Whether the path is left out whatever the ignore rules and git say.
pub(super) fn is_skipped(path: &str, is_dir: bool) -> bool {
    let name = path::name(path);
    name == ".git" || is_dir && folder_names::belongs_to_tool(name)
}

pub(super) fn is_too_deep(folder: &str) -> bool {
    path::parts(folder).count() > MAX_DEPTH
}
