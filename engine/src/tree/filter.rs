//! Which files and folders belong to the project.

use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::disk::Disk;
use crate::path;

pub const GITIGNORE: &str = ".gitignore";

/// A folder below the root that holds one of these is another project or a virtual environment.
pub const FOREIGN_MARKERS: [&str; 4] = [".git", "wyx.toml", "pyvenv.cfg", "conda-meta"];

/// Folders nested deeper than this are left out.
const MAX_DEPTH: usize = 200;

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

/// The ignore rules in force in a folder: one `.gitignore`, and those above it.
pub(super) struct Filter {
    pub disk: Arc<Disk>,
    pub excludes: Arc<IgnoreRules>,
    gitignore: Option<(Box<str>, Arc<IgnoreRules>)>,
    above: Option<Arc<Filter>>,
}

impl Filter {
    pub fn top(disk: Arc<Disk>, excludes: Arc<IgnoreRules>) -> Arc<Filter> {
        Arc::new(Filter { disk, excludes, gitignore: None, above: None })
    }

    /// Adds the `.gitignore` of `folder`, if it has one.
    pub fn with(self: &Arc<Self>, folder: &str, rules: Option<&Arc<IgnoreRules>>) -> Arc<Filter> {
        let Some(rules) = rules else { return self.clone() };
        Arc::new(Filter {
            disk: self.disk.clone(),
            excludes: self.excludes.clone(),
            gitignore: Some((folder.into(), rules.clone())),
            above: Some(self.clone()),
        })
    }

    pub fn admits(&self, path: &str, is_dir: bool) -> bool {
        !is_skipped(path, is_dir) && !self.ignores(path, is_dir)
    }

    pub fn ignores(&self, path: &str, is_dir: bool) -> bool {
        let mut filters = std::iter::successors(Some(self), |filter| filter.above.as_deref());
        let by_gitignore = |filter: &Filter| {
            let (folder, rules) = filter.gitignore.as_ref()?;
            rules.ignores(path::inside(path, folder)?, is_dir)
        };
        self.excludes.ignores(path, is_dir) == Some(true)
            || filters.find_map(by_gitignore) == Some(true)
    }
}

/// Whether the path is left out whatever the ignore rules say.
pub(super) fn is_skipped(path: &str, is_dir: bool) -> bool {
    let name = path::name(path);
    name == ".git"
        || is_dir
            && (name.starts_with('.')
                || matches!(name, "node_modules" | "__pycache__")
                || path::parts(path).count() > MAX_DEPTH)
}
