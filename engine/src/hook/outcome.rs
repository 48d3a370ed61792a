//! Telling the agent and the user what a tool call did, and what a conversation has left.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{Action, Responder, wording};
use crate::check::{self, Difference, Overlap, loosened::Loosening};
use crate::lang::{self, Import, MAX_SOURCE_BYTES};
use crate::project::Project;
use crate::rules::{self, Cause, Finding, Severity};
use crate::text;

const MAX_LISTED_PLACES: usize = 3;

/// This leaves a hook without a daemon the time to judge the edited files before it must end.
const DIRECT_TIME_LIMIT: Duration = Duration::from_millis(2500);

/// Hooks keep low findings to themselves.
pub(super) fn reportable(mut difference: Difference) -> Difference {
    difference.added.retain(|finding| finding.severity >= Severity::Medium);
    difference.removed.retain(|it| it.severity >= Severity::Medium || it.is_further_use());
    difference
}

impl Responder<'_, '_> {
    /// Without a daemon this may take a `check` of the project. If that is slow, the changed files
    /// still get their findings.
    pub(super) fn difference(&mut self, before: &Project, after: &Project) -> Difference {
        let whole = match self.shared {
            Some(shared) => Some(check::difference(before, after, Some(&shared.index))),
            None => check::difference_within(before, after, DIRECT_TIME_LIMIT),
        };
        reportable(whole.unwrap_or_else(|| {
            if after.config.enabled && matches!(self.event.action, Action::AfterEdit(_)) {
                self.answer.tell(wording::ONLY_EDITED_FILES);
            }
            check::difference_in_changed_files(before, after)
        }))
    }

    /// Tells the agent what its call added, and the user what it allowed.
    pub(super) fn report(
        &mut self,
        before: &Project,
        difference: &Difference,
        loosenings: &[Loosening],
        word: fn(&Project, &[Finding]) -> String,
    ) {
        let project = self.project;
        if project.config.enabled && !difference.added.is_empty() {
            let has_new_rules = before.config.policy != project.config.policy;
            let is_by_new_rules =
                has_new_rules && difference.added.iter().all(Finding::breaks_project_rule);
            let word = if is_by_new_rules { wording::found_by_new_rules } else { word };
            self.answer.tell(&word(project, &difference.added));
            self.answer.counts.findings_raised += difference.added.len() as u64;
        }
        if project.config.enabled
            && (before.config != project.config || before.baseline != project.baseline)
        {
            let known = before.mistakes().collect::<Vec<_>>();
            for mistake in project.mistakes().filter(|it| !known.contains(it)) {
                self.answer.tell(&wording::mistake(&mistake));
            }
        }
        let Some((shared, session)) = self.shared.zip(self.session_key()) else { return };
        let closed = shared.ledger.lock().record(session, difference);
        let is_hidden = |finding: &&Finding| {
            finding.severity >= Severity::Medium
                && difference.added.iter().all(|new| new.fingerprint != finding.fingerprint)
                && code_stays(before, project, finding)
                && !may_have_moved_entry(before, project, finding)
        };
        let fixed = closed.iter().filter(|finding| !is_hidden(finding));
        self.answer.counts.findings_fixed += fixed.count() as u64;
        if !before.config.enabled {
            return;
        }
        let hidden = difference.removed.iter().filter(is_hidden);
        let places: BTreeSet<_> =
            hidden.map(|it| format!("{}:{}", it.file, it.span.line)).collect();
        let gone = (!places.is_empty()).then(|| {
            let verb = if places.len() == 1 { "is" } else { "are" };
            let (findings, places) =
                (text::count(places.len(), "finding"), text::list(&places, MAX_LISTED_PLACES));
            format!("{findings} at {places} {verb} gone while the code stays")
        });
        let changes =
            Vec::from_iter(gone.into_iter().chain(loosenings.iter().map(Loosening::to_string)));
        if !changes.is_empty() {
            self.answer.notice = wording::loosened("more is allowed than before", &changes);
        }
    }

    /// Lists what the session added and still stands, if that has changed.
    pub(super) fn summarise(&mut self) {
        let Some((shared, key)) = self.shared.zip(self.session_key()) else { return };
        let added = shared.ledger.lock().of(key);
        let current = check::findings_near(self.project, &added, Some(&shared.index));
        let Overlap { only_first: gone, shared: mut open, .. } = Overlap::of(&added, &current);
        rules::sort(&mut open);
        open.extend(self.left_between_projects());
        let Some(session) = &mut self.session else { return };
        let fixed = gone.iter().filter(|finding| !code_stays(self.project, self.project, finding));
        let fixed: BTreeSet<String> = fixed.map(|finding| finding.key() + &finding.file).collect();
        self.answer.counts.findings_fixed +=
            fixed.difference(&session.fixed_by_others).count() as u64;
        session.fixed_by_others = fixed;
        session.drop_tasks();
        for call in session.take_calls_of(&self.event.agent) {
            shared.activity.lock().abandon(call.tick);
        }
        let mut keys: Vec<String> =
            open.iter().map(|finding| finding.key() + &finding.file).collect();
        keys.sort();
        if std::mem::replace(&mut session.summarised, keys) != session.summarised
            && !open.is_empty()
        {
            self.answer.notice = wording::left_open(&open);
        }
    }
}

/// The second half of a move frees an entry of the baseline for the copy that the first half made.
fn may_have_moved_entry(before: &Project, after: &Project, finding: &Finding) -> bool {
    before.baseline == after.baseline
        && after.baseline.has_entry_like(finding.rule.name, finding.target.as_deref())
}

/// Whether what a finding that is gone pointed at still stands, in its file or in one that took
/// its place. That file may have left the project.
fn code_stays(before: &Project, after: &Project, finding: &Finding) -> bool {
    let tree = &after.tree;
    let holds_it = |path: &str, text: String| {
        if finding.cause == Cause::ForeignData {
            return text.lines().any(|line| text::digest(line.trim()) == finding.fingerprint);
        }
        let is_it = |it: &Import| {
            it.digest() == finding.fingerprint && !it.is_type_only && !it.is_test_only
        };
        lang::parse_imports(path, &text).list.iter().any(is_it)
    };
    let has_target = finding.cause == Cause::ForeignData
        || finding
            .target
            .as_ref()
            .is_some_and(|target| target.starts_with(lang::PACKAGE_PREFIX) || tree.exists(target));
    // A chain or a re-export may have been mended in another file.
    let is_direct = finding.breach().is_none_or(|it| it.chain.is_empty() && it.through.is_none());
    let is_only_members = finding.names.is_empty() && !finding.members.is_empty();
    finding.is_on_code()
        && !is_only_members
        && is_direct
        && has_target
        && match tree.read_path(&finding.file, MAX_SOURCE_BYTES) {
            Ok(text) => holds_it(&finding.file, text),
            Err(_) => {
                let changes = tree.changes_since(&before.tree).files;
                let mut new =
                    changes.iter().filter(|it| it.before.is_none()).filter_map(|it| it.after);
                new.any(|it| {
                    tree.read(it, MAX_SOURCE_BYTES).is_ok_and(|text| holds_it(it.path(), text))
                })
            }
        }
}
