//! Before and after a tool that may write anywhere.

use std::sync::Arc;

use super::brought::{Brought, GitMark};
use super::memory::Call;
use super::{Command, Turn, baseline, is_policy, mentions, reportable_in, wording};
use crate::lang::{self, Source};
use crate::project::Project;
use crate::rules::{self, Finding};
use crate::tree::Difference;

impl Turn<'_, '_> {
    pub(super) fn before_command(&mut self, command: &Command) {
        let project = self.project;
        if self.event.host.hears_before_tools {
            self.brief_ahead(&mentions::files_of_command(project, command));
        }
        baseline::read_for_hook(project);
        let (id, git) = (self.event.call.clone(), GitMark::now(project.root()));
        if let Some(session) = &mut self.session {
            session.begin_call(Call {
                id,
                before: project.clone(),
                git,
                briefed: Vec::new(),
                asked: Vec::new(),
                originals: Default::default(),
            });
        }
    }

    pub(super) fn after_command(&mut self, command: &Command) {
        let Some(session) = &mut self.session else { return };
        let call = session.end_call(&self.event.call);
        if let Some(call) = call.as_ref().filter(|call| !Arc::ptr_eq(&call.before, self.project)) {
            self.judge_changes(call);
        }
        if self.project.config.enabled && (call.is_none() || !self.event.host.hears_before_tools) {
            self.brief_ahead(&mentions::files_of_command(self.project, command));
        }
    }

    fn judge_changes(&mut self, call: &Call) {
        let (before, project) = (&*call.before, &**self.project);
        let mut differences = project.tree.differences(&before.tree);
        differences
            .retain(|difference| is_policy(difference.path) || has_other_code(project, difference));
        let mut new: Vec<Finding> = differences
            .iter()
            .flat_map(|difference| reportable_in(project, difference.after))
            .collect();
        let mut old: Vec<Finding> = differences
            .iter()
            .flat_map(|difference| reportable_in(before, difference.before))
            .collect();
        rules::cancel_unchanged((&project.tree, &mut new), (&before.tree, &mut old));
        if let Some((session, earlier)) = self.session.as_mut().zip(call.git.as_ref())
            && let Some(now) = GitMark::now(project.root()).filter(|now| now != earlier)
        {
            match now.has_stashed_since(earlier) {
                true => session.stash(&old),
                false => session.unstash(&mut new),
            }
        }

        let policies =
            differences.iter().map(|difference| difference.path).filter(|path| is_policy(path));
        let in_question = new.iter().chain(&old).map(|finding| &*finding.file).chain(policies);
        let brought = call
            .git
            .as_ref()
            .map(|mark| Brought::since(mark, project, in_question))
            .unwrap_or_default();
        let new = brought.left_out_of(project, new);
        old.retain(|finding| !brought.is_whole(&finding.file));
        differences.retain(|difference| !brought.is_whole(difference.path));

        // Another agent's edit during this call has been reported to that agent.
        let open = self.session.as_ref().map(|session| session.open.clone()).unwrap_or_default();
        let new: Vec<Finding> = new.into_iter().filter(|finding| !open.contains(finding)).collect();
        self.review_changes(before, &differences, old, &new);
        if project.config.enabled {
            self.raise(&new, wording::appeared_during_call);
        }
    }
}

/// False too when the old text was never read, since then nothing can be called new.
fn has_other_code(project: &Project, difference: &Difference<'_>) -> bool {
    lang::is_source(difference.path)
        && match (difference.before.map(|file| file.memo().peek::<Source>()), difference.after) {
            (Some(None), _) => false,
            (Some(Some(old)), Some(file)) => old.digest != rules::load(project, file).0.digest,
            _ => true,
        }
}
