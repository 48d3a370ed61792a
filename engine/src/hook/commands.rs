//! Before and after a tool that may write anywhere.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::activity::{self, Intent, Text};
use super::held::Held;
use super::memory::{Before, Call};
use super::reflog::{GitMark, GitMoves};
use super::{Action, Command, Responder, Shared, mentions, wording};
use crate::check::{self, Difference, Overlap, loosened};
use crate::git::Git;
use crate::lang::MAX_SOURCE_BYTES;
use crate::project::Project;
use crate::rules::Finding;
use crate::text;
use crate::tree::{Content, Overlay};

/// How long a command waits for a daemon that is still reading the project.
const PATIENCE: Duration = Duration::from_millis(500);

impl Responder<'_, '_> {
    pub(super) fn before_command(&mut self, command: &Command) {
        let project = self.project;
        if self.event.host.hears_before_tools {
            self.brief_ahead(&mentions::files_of_command(project, command));
        }
        let Some(shared) = self.shared else { return };
        // This comes before the waits, since a client that gives up lets the command begin.
        let git = shared.reflogs.mark(project.root());
        // A folder that was not listed is not watched.
        project.tree.top().specs_below();
        let is_preserved = shared.index.preserve(project, PATIENCE);
        let intent = Intent::Command(mentions::paths_of_command(project, command));
        self.begin_call(intent, Default::default(), Before::Command { git, is_preserved });
    }

    pub(super) fn after_command(&mut self, command: &Command) {
        let call = self.session.as_mut().and_then(|session| session.end_call(&self.event.call));
        let creation = call.is_none().then(|| self.creation_of_worktree()).flatten();
        if let Some((call, shared)) = call.as_ref().or(creation.as_ref()).zip(self.shared) {
            self.judge_changes(call, shared, |_| true);
        }
        let was_briefed = call.is_some() && self.event.host.hears_before_tools;
        if self.project.config.enabled && self.session.is_some() && !was_briefed {
            self.brief_ahead(&mentions::files_of_command(self.project, command));
        }
        call.into_iter().for_each(|call| self.await_late_writes(call));
    }

    /// No hook reaches a worktree ahead of the call that creates it. So if a new worktree first hears
    /// of a call at its end, that call began with the commit that was checked out.
    fn creation_of_worktree(&self) -> Option<Call> {
        let (project, shared) = (self.project, self.shared.filter(|_| self.session.is_some())?);
        if shared.activity.lock().has_seen_calls() {
            return None;
        }
        let (commit, mark) =
            shared.reflogs.creation_of_worktree(project.root(), activity::MAX_AGE)?;
        let git = Git::at(project.root()).offline();
        let start = Held::new(&Arc::new(check::base::at(project, &git, &commit).ok()?));
        let intent = Intent::Command(Vec::new());
        let tick = shared.activity.lock().begin(0, intent, &start, Default::default());
        let (id, agent) = Default::default();
        let before = Before::Command { git: Some(mark), is_preserved: true };
        Some(Call { id, agent, tick, began: SystemTime::now(), project: start, before })
    }

    /// Judges what has changed since `call` began, in the files that it may have written.
    pub(super) fn judge_changes(
        &mut self,
        call: &Call,
        shared: &Shared,
        may_have_written: impl Fn(&str) -> bool,
    ) {
        let (after, Before::Command { git, is_preserved }) = (&**self.project, &call.before) else {
            return shared.activity.lock().abandon(call.tick);
        };
        let moves = git.as_ref().and_then(|mark| self.git_moves(mark, shared));
        let has_left_commits = moves.as_ref().is_some_and(|it| !it.left_behind.is_empty());
        let start = call.project.get();
        if Arc::ptr_eq(&start, self.project) && !has_left_commits {
            return shared.activity.lock().end(call.tick, &[], &[]);
        }
        let changes = after.tree.changes_since(&start.tree).files;
        let paths = changes.iter().map(|change| change.path);
        let commit = moves.as_ref().and_then(|it| it.start.as_deref()).unwrap_or("HEAD");
        let substitute = (!is_preserved).then(|| as_committed(after, commit, paths.clone()));
        let before = substitute.as_ref().unwrap_or(&start);

        let changed =
            paths.filter(|path| super::is_read(path)).map(|it| (it, activity::text_of(after, it)));
        let mut changed: Vec<(&str, Text)> = changed.collect();
        let mut others = shared.activity.lock().others(call.tick, &changed);
        let unrelated = changed.iter().filter(|(path, _)| !may_have_written(path));
        others.files.extend(unrelated.map(|(path, _)| path.to_string()));
        changed.retain(|(path, _)| !others.files.iter().any(|theirs| theirs == path));
        let with_theirs =
            (!others.files.is_empty()).then(|| before.overlaid(&files_of(after, &others.files)));
        let before = with_theirs.as_ref().unwrap_or(before);

        let mut difference = self.difference(before, after);
        difference.added = Overlap::of(&others.added, &difference.added).only_second;
        let mut loosenings = loosened::between(before, after);
        let is_news = difference != Difference::default() || !loosenings.is_empty();
        let is_own_work = moves.as_ref().is_none_or(|moves| moves.commits.is_empty());
        if let Some(moves) = moves {
            if is_news {
                self.leave_out_what_git_did(&moves, &mut difference, &mut loosenings);
            }
            self.add_what_was_left_behind(&moves, before, &mut difference.added);
        }
        shared.activity.lock().end(call.tick, &changed, &difference.added);
        let word = match self.event.action {
            Action::AfterCommand(_) => wording::appeared_during_call,
            _ => wording::appeared_during_earlier_call,
        };
        self.report(before, &difference, &loosenings, word);
        self.note_sent(&call.agent, difference.added);
        let written = changed.iter().map(|(path, _)| *path).filter(|_| is_own_work);
        self.report_between_projects(before, written, word);
    }

    fn git_moves(&self, earlier: &GitMark, shared: &Shared) -> Option<GitMoves> {
        let root = self.project.root();
        shared.reflogs.mark(root)?.moves_since(earlier, root)
    }

    /// A call may write, commit and switch branches, so that the work tree never shows what it wrote.
    fn add_what_was_left_behind(
        &mut self,
        moves: &GitMoves,
        before: &Project,
        added: &mut Vec<Finding>,
    ) {
        let project = self.project;
        let git = Git::at(project.root()).offline();
        let at = |commit: &str| check::base::at(project, &git, commit).ok();
        for (first, last) in &moves.left_behind {
            let Some((start, end)) = at(&format!("{first}^")).zip(at(last)) else { continue };
            // What the work tree held before the call was only committed by it.
            let [committed, unseen] = [&start, before].map(|it| self.difference(it, &end).added);
            let written = Overlap::of(&committed, &unseen).shared;
            added.extend(Overlap::of(added, &written).only_second);
        }
    }

    /// What a checkout, a pull, a merge or a stash brought or took was not written in this call.
    fn leave_out_what_git_did(
        &mut self,
        moves: &GitMoves,
        difference: &mut Difference,
        loosenings: &mut Vec<loosened::Loosening>,
    ) {
        let after = &**self.project;
        let git = Git::at(after.root()).offline();
        if let Some(session) = &mut self.session {
            if moves.has_stashed {
                session.stash(&difference.removed);
            } else {
                difference.added = session.unstash(&difference.added);
            }
        }
        for commit in &moves.commits {
            let Ok(theirs) = check::base::at(after, &git, commit) else { continue };
            let own = self.difference(&theirs, after);
            let keep_own = |own: &[Finding], all: &[Finding]| Overlap::of(own, all).shared;
            difference.added = keep_own(&own.added, &difference.added);
            difference.removed = keep_own(&own.removed, &difference.removed);
            difference.moved.retain(|moved| own.moved.contains(moved));
            let own = loosened::between(&theirs, after);
            loosenings.retain(|loosening| own.contains(loosening));
        }
        let files = difference
            .added
            .iter()
            .map(|it| &*it.file)
            .chain(loosenings.iter().map(|it| &*it.file));
        let restored = moves.restored_among(after, &git, files);
        difference.added.retain(|finding| !restored.contains(&finding.file));
        loosenings.retain(|loosening| !restored.contains(&loosening.file));
    }
}

/// An overlay with these files as `project` has them.
fn files_of(project: &Project, paths: &[String]) -> Overlay {
    let text = |path: &str| project.tree.read_path(path, MAX_SOURCE_BYTES).ok();
    paths.iter().map(|path| (path.clone(), text(path).as_deref().map(Content::from))).collect()
}

/// Stands in for a snapshot whose files were rewritten before they had been read: the changed files
/// are as `commit` has them, or else new.
fn as_committed<'p>(
    after: &Project,
    commit: &str,
    changed: impl Iterator<Item = &'p str> + Clone,
) -> Project {
    let new =
        || changed.clone().filter(|it| super::is_read(it)).map(|it| (it.into(), None)).collect();
    after.overlaid(&committed(after, commit, changed.clone()).unwrap_or_else(new))
}

/// An overlay with these files as `commit` has them. It is `None` if git cannot say.
pub(super) fn committed<'p>(
    project: &Project,
    commit: &str,
    paths: impl Iterator<Item = &'p str>,
) -> Option<Overlay> {
    let (paths, mut overlay) =
        (Vec::from_iter(paths.filter(|it| super::is_read(it))), Overlay::new());
    let git = Git::at(project.root()).offline();
    if paths.is_empty() || git.directory().is_none() {
        return None;
    }
    let names = Vec::from_iter(paths.iter().map(|path| format!("{commit}:./{path}")));
    let take = |index: usize, bytes: Option<&[u8]>| {
        let text = bytes.map(|bytes| text::decode(bytes.to_vec()));
        overlay.insert(paths[index].into(), text.as_deref().map(Content::from));
        Ok(())
    };
    git.each_blob(names.iter().map(String::as_str), take).ok()?;
    Some(overlay)
}
