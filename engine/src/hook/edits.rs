//! Before and after an edit tool.

use std::collections::HashMap;

use super::activity::{self, Intent};
use super::memory::Before;
use super::outcome::reportable;
use super::{Briefing, Edit, Responder, briefing, commands, is_read, wording};
use crate::check::{self, Difference, Overlap, loosened};
use crate::lang::MAX_SOURCE_BYTES;
use crate::project::Project;
use crate::rules;
use crate::tree::{self, Content, Overlay};

/// The texts of the edited files before the edit, by path. `None` stands for no file.
pub(super) type Originals = HashMap<String, Option<String>>;

impl Responder<'_, '_> {
    pub(super) fn before_edits(&mut self, edits: &[Edit<'_>]) {
        let project = self.project;
        let edits = in_project(project, edits);
        let is_foreseen = self.session.is_some() || self.has_guard();
        let originals = if is_foreseen { originals(project, &edits) } else { Originals::new() };
        let foreseen = foreseen(&edits, &originals);
        let asked = self.guard(&foreseen);
        let briefed = if self.event.host.hears_before_tools {
            self.brief_for_edits(&edits)
        } else {
            Vec::new()
        };
        let writes = foreseen
            .iter()
            .map(|(path, text)| (path.clone(), text.as_deref().map(tree::text_digest)));
        let intent =
            Intent::Edit(edits.iter().flat_map(|edit| edit.paths()).map(String::from).collect());
        self.begin_call(intent, writes.collect(), Before::Edit { originals, briefed, asked });
    }

    pub(super) fn after_edits(&mut self, edits: &[Edit<'_>]) {
        let project = self.project;
        let edits = in_project(project, edits);
        let call = self.session.as_mut().and_then(|session| session.end_call(&self.event.call));
        let tick = call.as_ref().map(|call| call.tick);
        let earlier = call.as_ref().map_or_else(|| project.clone(), |call| call.project.get());
        let (originals, mut briefed, asked) = match call.map(|call| call.before) {
            Some(Before::Edit { originals, briefed, asked }) => (originals, briefed, asked),
            _ => Default::default(),
        };
        if let Some(conversation) = self.conversation() {
            conversation.approve(asked);
        }
        let (mut undone, unknown) = undone(project, &edits, &originals);
        // The last commit is then the best guess at what other files could rely on before.
        undone.extend(
            commands::committed(project, "HEAD", unknown.iter().copied()).unwrap_or_default(),
        );
        let before = project.overlaid_like(&undone, &earlier);
        let mut difference = self.difference(&before, project);
        // If nothing says what a file held before, all of its findings count.
        let files = unknown.iter().filter_map(|path| project.tree.file(path));
        let mut added = check::own_findings(project, &Vec::from_iter(files));
        if project.baseline.exists() && !added.is_empty() {
            added = check::findings_near(project, &added, self.shared.map(|it| &*it.index));
            added.retain(|finding| unknown.contains(&&*finding.file));
        }
        let mut added = reportable(Difference { added, ..Difference::default() }).added;
        if !added.is_empty() {
            added.extend(Overlap::of(&added, &difference.added).only_second);
            difference.added = added;
        }
        rules::sort(&mut difference.added);
        if let Some((shared, tick)) = self.shared.zip(tick) {
            let paths = edits.iter().flat_map(|edit| edit.paths());
            let writes = Vec::from_iter(paths.map(|path| (path, activity::text_of(project, path))));
            shared.activity.lock().end(tick, &writes, &difference.added);
        }
        let loosenings =
            if self.session.is_some() { loosened::between(&before, project) } else { Vec::new() };
        self.report(&before, &difference, &loosenings, wording::added_by_edit);
        self.report_between_projects(
            &before,
            edits.iter().map(|it| &*it.path),
            wording::added_by_edit,
        );
        if !project.config.enabled {
            return;
        }

        // The two hooks' texts arrive together, so one edit gets only one of them.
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
        self.brief(edits.iter().map(|edit| &*edit.path), usize::MAX, usize::MAX)
    }
}

fn in_project<'a, 'e>(project: &Project, edits: &'a [Edit<'e>]) -> Vec<&'a Edit<'e>> {
    edits.iter().filter(|edit| edit.root == project.root()).collect()
}

/// A whole new text cannot be undone, and a host may have matched a passage more loosely than wyx.
fn originals(project: &Project, edits: &[&Edit<'_>]) -> Originals {
    let original = |path: &str| {
        if !project.tree.exists(path) {
            return Some((path.into(), None));
        }
        // Of any other file it only matters that it is there.
        let text = if is_read(path) {
            project.tree.read_path(path, MAX_SOURCE_BYTES).ok()?
        } else {
            String::new()
        };
        Some((path.into(), Some(text)))
    };
    edits.iter().flat_map(|edit| edit.paths()).filter_map(original).collect()
}

/// The texts that the edits would leave, as far as that can be told. `None` stands for no file.
fn foreseen(edits: &[&Edit<'_>], originals: &Originals) -> Vec<(String, Option<String>)> {
    let mut texts = Vec::new();
    for edit in edits {
        let Some(old) = originals.get(edit.old_path()) else { continue };
        let new = edit.change.apply(old.as_deref().unwrap_or_default());
        if new.is_some() || edit.change.deletes_file() {
            texts.extend(edit.moved_from.clone().map(|path| (path.into(), None)));
            texts.push((
                edit.path.to_string(),
                new.map(|text| crate::text::without_bom(&text).into()),
            ));
        }
    }
    texts
}

/// What takes the edits back, and the files whose earlier text is not known.
fn undone<'e>(
    project: &Project,
    edits: &[&'e Edit<'_>],
    saved: &Originals,
) -> (Overlay, Vec<&'e str>) {
    let (mut overlay, mut unknown) = (Overlay::new(), Vec::new());
    for edit in edits {
        let Some(original) = original(project, edit, saved) else {
            unknown.push(&*edit.path);
            continue;
        };
        if !is_read(edit.old_path())
            && original.is_some()
            && edit.moved_from.is_none()
            && project.tree.exists(&edit.path)
        {
            continue;
        }
        if edit.moved_from.is_some() {
            let replaced = saved.get(&*edit.path).and_then(Option::as_deref);
            overlay.insert(edit.path.to_string(), replaced.map(Content::from));
        }
        overlay.insert(edit.old_path().into(), original.as_deref().map(Content::from));
    }
    (overlay, unknown)
}

/// What the host sent beats the text that was saved before the edit, and that beats a guess. The
/// inner `None` stands for no file.
fn original(project: &Project, edit: &Edit<'_>, saved: &Originals) -> Option<Option<String>> {
    let saved = saved.get(edit.old_path());
    let sent = edit.change.sent_original().filter(|_| saved != Some(&None));
    sent.map(|text| Some(text.into())).or_else(|| saved.cloned()).or_else(|| {
        if edit.change.creates_file() {
            return Some(None);
        }
        let text = project.tree.read_path(&edit.path, MAX_SOURCE_BYTES).ok()?;
        edit.change.guess_original(&text).map(Some)
    })
}

impl Edit<'_> {
    fn old_path(&self) -> &str {
        self.moved_from.as_deref().unwrap_or(&self.path)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.moved_from.as_deref().into_iter().chain([&*self.path])
    }
}
