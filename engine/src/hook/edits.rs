//! Before and after an edit tool.

use std::collections::HashMap;

use super::memory::Call;
use super::{
    Briefing, Edit, Turn, baseline, briefing, is_policy, reportable, reportable_in, wording,
};
use crate::lang::{self, MAX_SOURCE_BYTES};
use crate::project::Project;
use crate::rules::{self, Finding};

impl Turn<'_, '_> {
    pub(super) fn before_edits(&mut self, edits: &[Edit<'_>]) {
        let project = self.project;
        let edits = in_project(project, edits);
        let asked = self.guard(&edits);
        let briefed = if self.event.host.hears_before_tools {
            self.brief_for_edits(&edits)
        } else {
            Vec::new()
        };
        if let Some(session) = &mut self.session {
            if edits.iter().any(|edit| is_policy(&edit.path)) {
                baseline::read_for_hook(project);
            }
            session.begin_call(Call {
                id: self.event.call.clone(),
                before: project.clone(),
                git: None,
                briefed,
                asked,
                originals: originals(project, &edits),
            });
        }
    }

    pub(super) fn after_edits(&mut self, edits: &[Edit<'_>]) {
        let project = self.project;
        let edits = in_project(project, edits);
        let mut call = self.session.as_mut().and_then(|session| session.end_call(&self.event.call));
        if let Some((conversation, call)) = self.conversation().zip(call.as_mut()) {
            conversation.approve(std::mem::take(&mut call.asked));
        }
        let mut added: Vec<Finding> = Vec::new();
        if project.config.enabled {
            added.extend(edits.iter().flat_map(|edit| added_by(project, edit, call.as_ref())));
        }
        self.review_edits(&edits, call.as_ref().map(|call| &*call.before), &added);
        if !project.config.enabled {
            return;
        }
        self.raise(&added, wording::added_by_edit);

        // The two hooks' texts arrive together, so one edit gets only one of them.
        let mut briefed = call.map(|call| call.briefed).unwrap_or_default();
        if !self.event.host.hears_before_tools {
            briefed.extend(self.brief_for_edits(&edits));
        }
        let is_unbriefed = |edit: &&&Edit<'_>| {
            briefed.is_empty()
                || Briefing::for_file(project, &edit.path).is_none_or(|briefing| {
                    !briefed.iter().any(|module| module == briefing.module())
                })
        };
        let mut reminders: Vec<String> = edits
            .iter()
            .filter(is_unbriefed)
            .filter_map(|edit| briefing::reminder(project, &edit.path))
            .collect();
        reminders.sort();
        reminders.dedup();
        reminders.iter().for_each(|reminder| self.answer.tell(reminder));
    }

    /// Returns the modules whose boundaries went out.
    fn brief_for_edits(&mut self, edits: &[&Edit<'_>]) -> Vec<String> {
        let mut briefed: Vec<String> = Vec::new();
        let project = self.project;
        for briefing in edits.iter().filter_map(|edit| Briefing::for_file(project, &edit.path)) {
            if !briefed.iter().any(|module| module == briefing.module())
                && self.brief(&briefing, usize::MAX)
            {
                briefed.push(briefing.module().into());
            }
        }
        briefed
    }
}

pub(super) fn in_project<'a, 'e>(project: &Project, edits: &'a [Edit<'e>]) -> Vec<&'a Edit<'e>> {
    edits.iter().filter(|edit| edit.root == project.root()).collect()
}

/// A whole new text cannot be undone, and a host may have matched a passage more loosely than wyx.
fn originals(project: &Project, edits: &[&Edit<'_>]) -> HashMap<String, String> {
    let read = |edit: &&Edit<'_>| {
        lang::is_code(&edit.path).then_some(())?;
        let text = crate::text::read(&project.root().join(edit.old_path()), MAX_SOURCE_BYTES);
        Some((edit.path.clone(), text.ok()?))
    };
    edits.iter().filter_map(read).collect()
}

/// The findings of the file on disk, less those of its text before the edit.
fn added_by(project: &Project, edit: &Edit<'_>, call: Option<&Call>) -> Vec<Finding> {
    let new = reportable_in(project, project.tree.file(&edit.path));
    if new.is_empty() {
        return new;
    }
    let old = original_text(project, edit, call.and_then(|call| call.originals.get(&edit.path)));
    let old = old.map(|text| rules::judge_text(project, edit.old_path(), &text));
    rules::added(new, reportable(old.unwrap_or_default()))
}

/// The text that the host sent beats the one that was saved before the edit, and that beats a guess.
pub(super) fn original_text(
    project: &Project,
    edit: &Edit<'_>,
    saved: Option<&String>,
) -> Option<String> {
    edit.change.sent_original().map(String::from).or_else(|| saved.cloned()).or_else(|| {
        let text = crate::text::read(&project.root().join(&edit.path), MAX_SOURCE_BYTES).ok()?;
        edit.change.guess_original(&text)
    })
}

impl Edit<'_> {
    pub(super) fn old_path(&self) -> &str {
        self.moved_from.as_deref().unwrap_or(&self.path)
    }
}
