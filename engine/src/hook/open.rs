//! The findings that a conversation has added and not yet fixed.

use std::collections::BTreeSet;

use super::{Turn, reportable_in, wording};
use crate::lang::{self, MAX_SOURCE_BYTES, Source};
use crate::project::Project;
use crate::rules::{self, Finding};
use crate::text;

impl Turn<'_, '_> {
    /// Brings the open findings up to date, and returns those that no longer hold. One may have
    /// moved to one of `new_files`. Those in `added` are about to be raised in their own right.
    pub(super) fn close_open_findings(
        &mut self,
        new_files: &[&str],
        added: &[Finding],
    ) -> Vec<Finding> {
        let project = self.project;
        let Some(session) = self.session.as_mut().filter(|session| !session.open.is_empty()) else {
            return Vec::new();
        };
        let paths: BTreeSet<&str> = session
            .open
            .iter()
            .map(|finding| &*finding.file)
            .chain(new_files.iter().copied())
            .collect();
        let mut current: Vec<Finding> = paths
            .into_iter()
            .flat_map(|path| reportable_in(project, project.tree.file(path)))
            .collect();
        current.retain(|finding| !added.contains(finding));
        let (mut others, mut closed) = (current.clone(), std::mem::take(&mut session.open));
        rules::cancel_same(&mut others, &mut closed);
        rules::cancel_renamed(&mut others, &mut closed, |target| {
            new_files.contains(&target) || !project.root().join(target).exists()
        });
        session.open = current.into_iter().filter(|finding| !others.contains(finding)).collect();
        closed
    }

    pub(super) fn summarise(&mut self) {
        let project = self.project;
        let closed = self.close_open_findings(&[], &[]);
        self.answer.counts.findings_fixed +=
            closed.iter().filter(|finding| !code_stays(project, finding, &[])).count() as u64;
        let Some(session) = &mut self.session else { return };
        session.drop_tasks();
        let mut keys: Vec<String> =
            session.open.iter().map(|finding| finding.key_text() + &finding.file).collect();
        keys.sort();
        if std::mem::replace(&mut session.summarised, keys) != session.summarised
            && !session.open.is_empty()
        {
            self.answer.notice = wording::left_open(&session.open);
        }
    }
}

/// Whether what the finding pointed at still stands in its file, or in one that took its place.
pub(super) fn code_stays(project: &Project, finding: &Finding, new_files: &[&str]) -> bool {
    let read = |path: &str| text::read(&project.root().join(path), MAX_SOURCE_BYTES).ok();
    let holds_it = |path: &str, text: String| match finding.is_about_data() {
        true => text.lines().any(|line| text::digest(line.trim()) == finding.evidence),
        false => {
            let mut imports = Source::parse(path, &text).imports.list.into_iter();
            imports.any(|import| {
                import.digest() == finding.evidence && !import.is_type_only && !import.is_test_only
            })
        }
    };
    let is_still_reported = || {
        reportable_in(project, project.tree.file(&finding.file))
            .iter()
            .any(|other| other.evidence == finding.evidence)
    };
    let has_target = finding.is_about_data()
        || finding.target.as_ref().is_some_and(|target| project.root().join(target).exists());
    let stands = match read(&finding.file) {
        Some(text) => holds_it(&finding.file, text),
        None => new_files
            .iter()
            .filter(|path| lang::is_source(path))
            .any(|path| read(path).is_some_and(|text| holds_it(path, text))),
    };
    has_target && stands && !is_still_reported()
}
