//! The imports that a call adds from one project of a repository into another.

use std::collections::HashSet;

use super::Responder;
use crate::check::{self, ImportRef};
use crate::project::Project;
use crate::rules::{Finding, Severity};

/// A session remembers this many of them for its summary.
const MAX_KEPT: usize = 200;

const HEADING: &str = "wyx: between the projects of this repository, with paths from its root:";

impl Responder<'_, '_> {
    /// `files` are those that the call wrote.
    pub(super) fn report_between_projects<'f>(
        &mut self,
        before: &Project,
        files: impl Iterator<Item = &'f str>,
        word: fn(&Project, &[Finding]) -> String,
    ) {
        let strays = |project: &Project, path: &str| {
            project
                .tree
                .file(path)
                .map(|file| check::stray_imports(project, file))
                .unwrap_or_default()
        };
        let mut added = Vec::new();
        for path in files.filter(|_| self.project.config.enabled) {
            let now = strays(self.project, path);
            if !now.is_empty() {
                let old = HashSet::<ImportRef>::from_iter(strays(before, path));
                added.extend(now.into_iter().filter(|import| !old.contains(import)));
            }
        }
        let Some((whole, findings)) = self.findings_between(&added) else { return };
        self.answer.tell(&format!("{HEADING}\n{}", word(&whole, &findings)));
        self.answer.counts.findings_raised += findings.len() as u64;
        if let Some(session) = &mut self.session {
            session.stray_imports.extend(added);
            session.stray_imports.drain(..session.stray_imports.len().saturating_sub(MAX_KEPT));
        }
    }

    /// The findings that the session added between projects, and that still stand.
    pub(super) fn left_between_projects(&self) -> Vec<Finding> {
        let found = self.session.as_ref().and_then(|it| self.findings_between(&it.stray_imports));
        found.map(|(_, findings)| findings).unwrap_or_default()
    }

    fn findings_between(&self, imports: &[ImportRef]) -> Option<(Project, Vec<Finding>)> {
        imports.first()?;
        let (whole, mut findings) = check::between_projects(self.project, imports)?;
        findings.retain(|finding| finding.severity >= Severity::Medium);
        (!findings.is_empty()).then_some((whole, findings))
    }
}
