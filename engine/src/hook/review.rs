//! Telling the user that more is allowed than before.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::open::code_stays;
use super::{Edit, Turn, edits, is_policy, is_setting, loosened, reportable, wording};
use crate::check;
use crate::lang::MAX_SOURCE_BYTES;
use crate::progress::Progress;
use crate::project::Project;
use crate::rules::{self, Finding};
use crate::spec::{Kind, Spec};
use crate::tree::Difference;
use crate::{config, path, text};

impl Turn<'_, '_> {
    pub(super) fn review_edits(
        &mut self,
        edits: &[&Edit<'_>],
        before: Option<&Project>,
        added: &[Finding],
    ) {
        let project = self.project;
        if self.session.is_none() {
            return;
        }
        if let Some(before) = before.filter(|_| edits.iter().any(|edit| is_policy(edit.old_path())))
        {
            let mut differences = project.tree.differences(&before.tree);
            differences.retain(|difference| {
                edits.iter().any(|edit| {
                    [&*edit.path, edit.old_path()].contains(&difference.path)
                        || is_policy(&edit.path) && is_dropped(project, difference)
                })
            });
            return self.review_changes(before, &differences, Vec::new(), added);
        }
        let changes =
            edits.iter().filter(|edit| is_setting(project, &edit.path)).flat_map(|edit| {
                let new = text::read(&project.root().join(&edit.path), MAX_SOURCE_BYTES).ok();
                let old = edits::original_text(project, edit, None)
                    .filter(|_| project.config.enabled || edit.path == config::FILE_NAME);
                old.map(|old| {
                    loosened::between_texts(project, &edit.path, Some(&old), new.as_deref())
                })
                .unwrap_or_default()
            });
        self.report_loosened(changes.collect(), Vec::new(), &[], added);
    }

    /// `gone` are the findings that the changed files had, and no longer have.
    pub(super) fn review_changes(
        &mut self,
        before: &Project,
        differences: &[Difference<'_>],
        mut gone: Vec<Finding>,
        added: &[Finding],
    ) {
        let project = &**self.project;
        if !before.config.enabled {
            return;
        }
        let mut changes = Vec::new();
        for difference in differences {
            if difference.path == config::FILE_NAME {
                changes.extend(loosened::between_configs(&before.config, &project.config));
            } else if Kind::of(path::name(difference.path)).is_some()
                && !has_moved(before, project, difference)
            {
                let old = difference.before.and_then(|file| file.memo().peek::<Arc<Spec>>());
                let new = difference.after.map(|file| Spec::of(&project.tree, file));
                changes.extend(loosened::between_specs(
                    project,
                    old.map(|spec| &**spec),
                    new.map(|spec| &**spec),
                ));
            }
        }
        if differences
            .iter()
            .any(|difference| is_policy(difference.path) || is_dropped(project, difference))
        {
            gone = rules::added(all_findings(before), all_findings(project));
        }
        let new_files = differences.iter().filter(|difference| difference.before.is_none());
        self.report_loosened(
            changes,
            gone,
            &new_files.map(|difference| difference.path).collect::<Vec<_>>(),
            added,
        );
    }

    fn report_loosened(
        &mut self,
        mut changes: Vec<String>,
        mut gone: Vec<Finding>,
        new_files: &[&str],
        added: &[Finding],
    ) {
        let project = self.project;
        let closed = self.close_open_findings(new_files, added);
        let is_hidden = |finding: &Finding| {
            added.iter().all(|new| new.evidence != finding.evidence)
                && code_stays(project, finding, new_files)
        };
        let (hidden, fixed): (Vec<Finding>, Vec<Finding>) = closed.into_iter().partition(is_hidden);
        let has_only_moved =
            |finding: &&Finding| added.iter().any(|new| new.key() == finding.key());
        self.answer.counts.findings_fixed +=
            fixed.iter().filter(|finding| !has_only_moved(finding)).count() as u64;

        gone.retain(is_hidden);
        gone.extend(hidden);
        let places: BTreeSet<String> =
            gone.iter().map(|finding| format!("{}:{}", finding.file, finding.line)).collect();
        if !places.is_empty() {
            let verb = if places.len() == 1 { "is" } else { "are" };
            let findings = text::count(places.len(), "finding");
            changes.insert(
                0,
                format!(
                    "{findings} at {} {verb} gone while the code stays",
                    text::list(&places, 3)
                ),
            );
        }
        if !changes.is_empty() {
            self.answer.notice = wording::loosened("more is allowed than before", &changes);
        }
    }
}

/// Whether the spec is gone from here only to stand in another folder.
fn has_moved(before: &Project, project: &Project, difference: &Difference<'_>) -> bool {
    let old = difference.before.filter(|_| difference.after.is_none());
    old.and_then(|file| file.memo().peek::<Arc<Spec>>()).is_some_and(|old| {
        let mut specs = project.catalog().of_kind(old.kind);
        specs.any(|new| new.digest == old.digest && before.tree.file(&new.path).is_none())
    })
}

/// Whether the file is still there, and no longer counts as part of the project.
fn is_dropped(project: &Project, difference: &Difference<'_>) -> bool {
    difference.after.is_none() && project.root().join(difference.path).exists()
}

fn all_findings(project: &Project) -> Vec<Finding> {
    let verdicts = check::verdicts(project, &project.code_files(), &Progress::default());
    reportable(verdicts.into_iter().flat_map(|verdict| verdict.findings).collect())
}
