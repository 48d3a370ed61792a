//! A daemon's `check` after edits to source files, which judges again only what they bear on.

use std::sync::Arc;

use parking_lot::Mutex;

use super::affected::has_same_interface;
use super::coverage::gap_in;
use super::difference::{Paths, Side};
use super::index::State;
use super::{Coverage, Index, Judgement, Report, broken_manifests, files_at};
use crate::progress::Progress;
use crate::project::{Project, config};
use crate::rules::{self, Cause, Finding, Unjudged};
use crate::spec::{Kind, Spec};
use crate::surface::{self, Status};
use crate::tree::{File, FileChange};
use crate::{lang, path};

/// Beyond this share of the project, judging all of it takes hardly longer.
const MAX_SHARE: usize = 4;
/// So many files may be judged again in a project of any size.
const FEW_FILES: usize = 256;

#[derive(Default)]
pub struct LastCheck(Mutex<Option<Arc<Kept>>>);

/// What a check found in single files and specs, before the baseline.
struct Kept {
    project: Arc<Project>,
    findings: Vec<Finding>,
    unjudged: Vec<Unjudged>,
    imported_tests: Paths,
    files: usize,
    coverage: Coverage,
}

impl LastCheck {
    /// The same report as [`super::run`] gives.
    pub fn run(&self, project: &Arc<Project>, index: &Index) -> Report {
        self.amended(project, index).unwrap_or_else(|| self.whole(project))
    }

    /// `None` if the last check cannot serve.
    pub fn amended(&self, project: &Arc<Project>, index: &Index) -> Option<Report> {
        let kept = self.0.lock().clone()?;
        let edits = edits_between(&kept.project, project)?;
        index.update(project);
        let judgement = index.read(|state| {
            kept.amended(project, state.filter(|state| state.describes(project))?, &edits)
        })?;
        let (findings, unjudged) = local_parts(&judgement);
        let coverage = |_: &[&File]| kept.coverage.renewed(project);
        let report = Report::covering(project, judgement.with_baseline(project), coverage);
        let (imported_tests, coverage) = (kept.imported_tests.clone(), kept.coverage.clone());
        let project = project.clone();
        let next = Kept { project, findings, unjudged, imported_tests, coverage, ..*kept };
        *self.0.lock() = Some(next.into());
        Some(Report { files: kept.files, ..report })
    }

    fn whole(&self, project: &Arc<Project>) -> Report {
        let judgement = Judgement::without_baseline(project, &Progress::default());
        let (findings, unjudged) = local_parts(&judgement);
        let paths = judgement.code_files.iter().map(|file| file.path());
        let imported_tests = paths.filter(|path| lang::is_test_in(&project.tree, path));
        let imported_tests = imported_tests.map(Arc::from).collect();
        // Whether such a manifest matters takes all files to tell.
        let can_serve = broken_manifests(project, &judgement.code_files).is_empty();
        let report = Report::of(project, judgement.with_baseline(project));
        let kept = can_serve.then(|| {
            let (project, files, coverage) =
                (project.clone(), report.files, report.coverage.clone());
            Arc::new(Kept { project, findings, unjudged, imported_tests, files, coverage })
        });
        *self.0.lock() = kept;
        report
    }

    /// Lets go of a snapshot that can serve no longer.
    pub fn forget_unless_near(&self, project: &Project) {
        let Some(kept) = self.0.lock().clone() else { return };
        if project.tree.is_later_than(&kept.project.tree)
            && edits_between(&kept.project, project).is_none()
        {
            *self.0.lock() = None;
        }
    }
}

/// `None` if more differs than the texts of a few files, or a spec, a manifest or a setting does.
fn edits_between<'p>(old: &'p Project, new: &'p Project) -> Option<Vec<FileChange<'p>>> {
    let changes = new.tree.changes_since(&old.tree);
    let is_plain = |change: &FileChange<'_>| {
        let name = path::name(change.path);
        Kind::of(name).is_none() && !lang::is_manifest(name)
    };
    let is_near = changes.inputs.is_empty()
        && !changes.has_links
        && changes.files.len() <= FEW_FILES
        && changes.files.iter().all(is_plain)
        && (&old.config, &old.baseline) == (&new.config, &new.baseline);
    is_near.then_some(changes.files)
}

/// Cycles, chains and the findings on `wyx.toml` are left out, since the index gives them anew.
fn local_parts(judgement: &Judgement<'_>) -> (Vec<Finding>, Vec<Unjudged>) {
    let is_local = |it: &&Finding| {
        !matches!(it.cause, Cause::Cycle(_)) && !it.is_chain() && it.file != config::FILE_NAME
    };
    (judgement.findings.iter().filter(is_local).cloned().collect(), judgement.unjudged.clone())
}

impl Kept {
    fn amended<'p>(
        &self,
        project: &'p Project,
        state: &State,
        edits: &[FileChange<'_>],
    ) -> Option<Judgement<'p>> {
        let old = &*self.project;
        let (mut paths, reached) = state.step_to(old)?;
        // An action may be passed on from any file, and the index does not know through which.
        let may_change_actions = |edit: &FileChange<'_>| {
            edit.before.zip(edit.after).is_some_and(|(before, after)| {
                lang::is_outlined(before) && !has_same_interface((old, before), (project, after))
            })
        };
        if project.catalog().specs().iter().any(|spec| !spec.actions.is_empty())
            && (!reached.files.is_empty() || edits.iter().any(may_change_actions))
        {
            return None;
        }
        paths.extend(self.imported_tests.iter().cloned());
        let mut specs = Paths::new();
        for new in files_at(project, &paths) {
            let before = old.tree.file(new.path())?;
            (gap_in(old, before) == gap_in(project, new)).then_some(())?;
            let owner = project.owner(new.path()).map(|spec| &**spec);
            let used = self.concepts_used_otherwise(project, before, new);
            specs.extend(owner.into_iter().chain(used).map(|spec| spec.path.as_str().into()));
        }
        paths.extend(specs);
        let mut room = FEW_FILES.max(self.files / MAX_SHARE).checked_sub(paths.len())?;
        for spec in paths.iter().filter_map(|path| project.spec_at(path)) {
            let users = if spec.actions.is_empty() { 0 } else { state.importers_of(spec).len() };
            room = room.checked_sub(users + self.imported_tests.len())?;
        }

        let mut side = Side::of(project, Some(&paths), Some(state));
        let tests = side.imported_tests().iter().map(|file| file.path());
        tests.eq(self.imported_tests.iter().map(|path| &**path)).then_some(())?;
        side.judge_imported_tests(|_| true);
        let mut findings = side.all_findings_in(&paths);
        findings.extend(self.findings.iter().filter(|it| !paths.contains(&*it.file)).cloned());
        rules::sort(&mut findings);
        let unjudged = self.unjudged.iter().filter(|it| !paths.contains(&*it.file));
        let unjudged = unjudged.chain(side.verdicts.iter().flat_map(|it| &it.unjudged));
        Some(Judgement { findings, unjudged: unjudged.cloned().collect(), ..Judgement::default() })
    }

    /// The concepts whose actions may be found otherwise, now that the file has another text.
    fn concepts_used_otherwise<'p>(
        &'p self,
        project: &'p Project,
        before: &'p File,
        after: &'p File,
    ) -> Vec<&'p Spec> {
        if !rules::may_be_judged(after.path()) || Kind::of(after.name()).is_some() {
            return Vec::new();
        }
        let is_judged = lang::is_code_in(&project.tree, after.path())
            || self.imported_tests.contains(after.path());
        let sides = [(&*self.project, before), (project, after)].map(|(project, file)| {
            if is_judged { rules::judge_code(project, file).crossings } else { Vec::new() }
        });
        let differs = |to: &&Spec| {
            // A finding names the line of a use, and an absent action may be called anywhere.
            let rests_on_text = self.findings.iter().any(|it| it.file == to.path)
                || surface::statuses(project, to).contains(&Status::Absent);
            let [old, new] = sides.each_ref().map(|crossings| {
                let uses = crossings.iter().filter(|it| it.to.path == to.path);
                Vec::from_iter(uses.map(|it| (it.place.path(), &it.names, it.import.is_type_only)))
            });
            rests_on_text || old != new
        };
        let concepts = sides.iter().flatten().map(|crossing| crossing.to);
        concepts.filter(|to| !to.actions.is_empty()).filter(differs).collect()
    }
}
