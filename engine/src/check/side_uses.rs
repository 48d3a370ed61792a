//! The findings on one spec that take the code around it to tell, such as an unused dependency.

use super::difference::Side;
use super::{files_at, map_files};
use crate::lang;
use crate::rules::specs::{ProjectContext, cycle};
use crate::rules::{self, Finding};
use crate::spec::Kind;

impl Side<'_> {
    /// Costs the concept's files and, if it has actions, their importers. The index must be current.
    pub fn findings_from_uses(&self, path: &str) -> Vec<Finding> {
        let (project, mut verdicts) = (self.project, Vec::new());
        if lang::is_source(path) {
            return Vec::new();
        }
        if let Some(spec) = project.spec_at(path).filter(|spec| spec.kind == Kind::Concept) {
            let state = self.state.filter(|_| !spec.actions.is_empty());
            let mut paths = state.map(|state| state.importers_of(spec)).unwrap_or_default();
            paths.extend(project.module_files(spec.folder()).map(|file| file.path().into()));
            let mut files = files_at(project, &paths);
            files.retain(|it| lang::is_source(it.path()) && rules::is_judged(project, it.path()));
            // A finding names the first use, in the order of a whole check.
            files.sort_by_cached_key(|file| cycle::order(file.path()));
            verdicts = map_files(&files, |file| rules::judge_file(project, file));
            verdicts.extend(map_files(self.imported_tests(), |it| rules::judge_code(project, it)));
        }
        ProjectContext { project, verdicts: &verdicts, only: Some(path) }.findings()
    }
}
