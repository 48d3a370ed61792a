//! Every rule on every file.

mod affected;
pub mod base;
mod baseline;
mod claims;
mod compare;
mod coverage;
mod difference;
mod index;
mod languages;
pub mod loosened;
mod manifests;
mod nested;
mod pairing;
mod reach;
mod rebase;
mod recheck;
mod review;
mod side_baseline;
mod side_cycles;
mod side_network;
mod side_uses;
mod since;
mod timed;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use parking_lot::Mutex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use compare::Difference;
pub use coverage::{Coverage, Place, Reason};
pub use difference::{difference, findings_in, findings_near};
pub use index::Index;
pub use manifests::broken_manifests;
pub use nested::{ImportRef, Projects, between_projects, stray_imports};
pub use pairing::Overlap;
pub use reach::specs_reached_by_bodies;
pub use recheck::LastCheck;
pub use review::{NewDependency, Review};
pub use since::run_since;
pub use timed::{difference_in_changed_files, difference_within};

use crate::progress::Progress;
use crate::project::Project;
use crate::project::baseline::{Entry, FILE_NAME as BASELINE, Key};
use crate::rules::project::Focus;
use crate::rules::specs::ProjectContext;
use crate::rules::{self, Diagnostic, Finding, Rule, Unjudged, UnjudgedKind};
use crate::spec::Kind;
use crate::surface::{self, Surface};
use crate::tree::{Dir, File, Skipped, Tree};
use crate::{graph, lang, path};

/// Fewer files are judged sooner than other threads wake.
const PARALLEL_FROM: usize = 32;

/// Left to itself, rayon would keep a quarter of the files on one core, however large they are.
const JOBS_PER_CORE: usize = 16;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Source files judged.
    pub files: usize,
    pub concepts: Vec<Concept>,
    /// The rules of `wyx.toml`.
    pub rules: usize,
    pub findings: Vec<Diagnostic>,
    /// The findings that the baseline excuses. [`Report::show_baselined`] adds them to the others.
    pub baselined: usize,
    #[serde(skip)]
    excused: Vec<Finding>,
    #[serde(skip)]
    shows_baselined: bool,
    pub unjudged: Vec<Unjudged>,
    /// Specs and manifests that could not be used, so that a pass would mean too little.
    /// They are under `unjudged` too.
    pub errors: Vec<Unjudged>,
    /// Under `--since`, those of [`Report::unjudged_code`] that the base did not have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_unjudged: Option<Vec<Unjudged>>,
    pub coverage: Coverage,
    /// The folders with their own `wyx.toml`, which [`Report::add_nested`] judges.
    pub nested_projects: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Concept {
    pub name: String,
    pub path: String,
    pub surface: Surface,
}

/// The files and folders that a command was given. None means the whole project.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Scope(pub Vec<String>);

impl Scope {
    pub fn holds(&self, file: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|named| path::is_inside(file, named))
    }

    /// The part that lies in `folder`, with paths from there, if there is any.
    fn within(&self, folder: &str) -> Option<Scope> {
        if self.holds(folder) {
            return Some(Scope::default());
        }
        let inside = self.0.iter().filter_map(|named| path::inside(named, folder));
        Some(Scope(inside.map(String::from).collect())).filter(|scope| !scope.0.is_empty())
    }

    /// Sorted by path.
    pub fn files<'t>(&self, tree: &'t Tree) -> Vec<&'t File> {
        let below = |named: &String| {
            tree.dir(named).into_iter().flat_map(Dir::files_below).chain(tree.file(named))
        };
        let mut files: Vec<&File> = if self.0.is_empty() {
            tree.top().files_below().collect()
        } else {
            self.0.iter().flat_map(below).collect()
        };
        files.sort_by_key(|file| file.path());
        files.dedup_by_key(|file| file.path());
        files
    }
}

/// Every rule that a report may name.
pub fn rules() -> impl Iterator<Item = Rule> {
    rules::all().chain([loosened::RULE])
}

/// The code and the specs. Walks the tree on all cores.
fn judged_files(project: &Project) -> Vec<&File> {
    project.tree.top().specs_below();
    let files = || {
        project.tree.top().files_below().filter(|it| rules::is_judged(project, it.path())).collect()
    };
    // The catalog is built here because it uses all cores itself.
    rayon::join(files, || project.catalog()).0
}

/// The files that stand at `paths` themselves, and not behind a link.
fn files_at<'p>(project: &'p Project, paths: &BTreeSet<Arc<str>>) -> Vec<&'p File> {
    let file_at = |path: &Arc<str>| project.tree.file(path).filter(|file| *file.path() == **path);
    paths.iter().filter_map(file_at).collect()
}

/// Maps the files in their order, on all cores if there are many.
fn map_files<'f, T: Send>(files: &[&'f File], map: impl Fn(&'f File) -> T + Sync) -> Vec<T> {
    // Requests take the pool one at a time, and the others work by themselves and do not queue.
    static POOL: Mutex<()> = Mutex::new(());
    let is_many = files.len() >= PARALLEL_FROM;
    let turn = (is_many && rayon::current_thread_index().is_none()).then(|| POOL.try_lock());
    if !is_many || matches!(turn, Some(None)) {
        return files.iter().map(|file| map(file)).collect();
    }
    let files_per_job = files.len().div_ceil(JOBS_PER_CORE * rayon::current_num_threads());
    files.par_iter().with_max_len(files_per_job).map(|file| map(file)).collect()
}

/// What each of the files shows by itself, sorted and before the baseline.
pub fn own_findings(project: &Project, files: &[&File]) -> Vec<Finding> {
    let mut findings = map_files(files, |file| rules::judge_file(project, file).findings).concat();
    rules::sort(&mut findings);
    findings
}

/// An index of declarations would read these files first, and the search for owned data would read
/// them again. That search gives the index what it needs.
fn read_once(project: &Project, files: &[&File]) {
    let indexed = files.iter().copied().filter(|file| lang::is_indexed_by_text(file.path()));
    map_files(&Vec::from_iter(indexed), |file| _ = rules::owns::uses_in(project, file));
}

/// Like [`map_files`], in the order in which the fewest files are scanned twice. A file that is asked for its
/// outline gives its imports too, but not the other way round.
fn map_outlined_first<'f, T: Send>(
    project: &Project,
    files: &[&'f File],
    map: impl Fn(&'f File) -> T + Sync,
) -> Vec<T> {
    let map_owned = |file: &'f File| project.owner(file.path()).map(|_| map(file));
    let mut owned = Vec::new();
    rayon::scope_fifo(|scope| {
        // One concept's search runs on one core, so the longest must not be left to the end.
        for spec in project.catalog().specs().iter().sorted_by_key(|it| Reverse(it.actions.len())) {
            scope.spawn_fifo(|_| _ = surface::statuses(project, spec));
        }
        // Their imports are followed through the files without an owner.
        scope.spawn_fifo(|_| owned = map_files(files, map_owned));
    });
    let others = files.iter().zip(&owned).filter(|(_, it)| it.is_none()).map(|(file, _)| *file);
    let mut others = map_files(&Vec::from_iter(others), &map).into_iter();
    owned.into_iter().filter_map(|it| it.or_else(|| others.next())).collect()
}

/// What every rule says of every file, before it is put into words.
#[derive(Default)]
pub struct Judgement<'p> {
    code_files: Vec<&'p File>,
    pub findings: Vec<Finding>,
    /// Those that the baseline excuses.
    pub excused: Vec<Finding>,
    /// The entries of the baseline that excuse nothing.
    pub stale: Vec<&'p Entry>,
    /// Those that excuse a finding in another place than they name.
    moved: Vec<&'p Entry>,
    unjudged: Vec<Unjudged>,
}

impl<'p> Judgement<'p> {
    pub fn of(project: &'p Project, progress: &Progress) -> Judgement<'p> {
        let judgement = rayon::in_place_scope(|scope| {
            // A long baseline is parsed meanwhile.
            scope.spawn(|_| _ = project.baseline.entries());
            Judgement::without_baseline(project, progress)
        });
        judgement.with_baseline(project)
    }

    fn with_baseline(self, project: &'p Project) -> Judgement<'p> {
        self.sifted(project, project.baseline.entries().iter().collect())
    }

    /// What it would be if the baseline lacked the entries on these lines.
    fn without_entries(mut self, project: &'p Project, lines: &HashSet<u32>) -> Judgement<'p> {
        self.findings.retain(|finding| finding.file != BASELINE);
        self.findings.append(&mut self.excused);
        rules::sort(&mut self.findings);
        let entries = project.baseline.entries().iter().filter(|it| !lines.contains(&it.line));
        self.sifted(project, entries.collect())
    }

    fn sifted(mut self, project: &'p Project, entries: Vec<&'p Entry>) -> Judgement<'p> {
        let baseline::Sifted { mut open, excused, stale, moved } =
            baseline::sift(project, std::mem::take(&mut self.findings), entries);
        if !project.baseline.entries().is_empty() {
            open.extend(stale.iter().copied().map(baseline::stale_finding));
            rules::sort(&mut open);
        }
        Judgement { findings: open, excused, stale, moved, ..self }
    }

    pub fn without_baseline(project: &'p Project, progress: &Progress) -> Judgement<'p> {
        let mut files = judged_files(project);
        progress.total.fetch_add(files.len(), Relaxed);
        let tests = graph::ReachedTests::default();
        let judge = |file| {
            progress.done.fetch_add(1, Relaxed);
            let verdict = rules::judge_file(project, file);
            tests.add(&project.tree, verdict.imported_tests.clone());
            verdict
        };
        read_once(project, &files);
        let mut verdicts = map_outlined_first(project, &files, judge);
        let tests = tests.into_files();
        verdicts.extend(map_files(&tests, |file| rules::judge_code(project, file)));
        if project.config.policy.covers_tests {
            files.retain(|file| !lang::is_test_in(&project.tree, file.path()));
        }
        files.extend(tests);
        let mut findings = ProjectContext { project, verdicts: &verdicts, only: None }.findings();
        let (network, focus) = (side_network::network_of(&verdicts), Focus::everything());
        findings.extend(rules::project::judge_network(project, &network, &focus));
        findings.extend(rules::project::judge_patterns(project, &focus));
        let mut unjudged = Vec::new();
        for mut verdict in verdicts {
            findings.append(&mut verdict.findings);
            unjudged.append(&mut verdict.unjudged);
        }
        rules::sort(&mut findings);
        files.retain(|file| Kind::of(file.name()).is_none());
        let (excused, stale, moved) = Default::default();
        Judgement { code_files: files, findings, excused, stale, moved, unjudged }
    }

    /// The imports and source files that could not be judged.
    pub fn unjudged(&self) -> &[Unjudged] {
        &self.unjudged
    }

    /// The entries that would excuse the findings.
    pub fn entries(&self) -> impl Iterator<Item = Key<'_>> {
        baseline::keys_of(&self.findings)
    }

    /// The entries of today's baseline that [`Judgement::entries`] may lack only because some code
    /// could not be judged.
    pub fn entries_in_doubt(&self, project: &'p Project) -> Vec<&'p Entry> {
        let mut found = self.entries().counts();
        let mut is_lacking = |entry: &&'p Entry| match found.get_mut(&entry.key()) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        };
        let entries = project.baseline.entries().iter().filter(&mut is_lacking);
        entries.filter(|entry| self.may_hide(project, entry)).collect()
    }

    /// A chain or a ring may pass through any file that does not parse.
    pub fn may_hide(&self, project: &Project, entry: &Entry) -> bool {
        let is_unparsed = |it: &Unjudged| {
            it.kind == UnjudgedKind::File
                && project
                    .tree
                    .file(&it.file)
                    .is_some_and(|file| lang::imports(&project.tree, file).problem.is_some())
        };
        baseline::is_unjudged(project, &entry.key())
            || !baseline::is_local(&entry.key()) && self.unjudged.iter().any(is_unparsed)
    }

    /// The findings that no entry can excuse.
    pub fn unrecordable(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !baseline::is_recordable(finding))
    }

    /// The specs and manifests that cannot be used, so that findings may be missing.
    pub fn errors(&self, project: &Project) -> Vec<Unjudged> {
        unusable(project, &self.code_files).0
    }
}

pub fn run(project: &Project, progress: &Progress) -> Report {
    Report::of(project, Judgement::of(project, progress))
}

/// The whole project is judged all the same, since a rule on a spec draws on all of its users.
pub fn run_in(project: &Project, scope: &Scope, progress: &Progress) -> Report {
    let mut report = run(project, progress);
    report.narrow(project, scope);
    report
}

impl Report {
    fn of(project: &Project, judgement: Judgement<'_>) -> Report {
        Report::covering(project, judgement, |files| Coverage::of(project, files))
    }

    fn covering(
        project: &Project,
        judgement: Judgement<'_>,
        coverage: impl FnOnce(&[&File]) -> Coverage + Send,
    ) -> Report {
        let Judgement { code_files, findings, excused, mut unjudged, .. } = judgement;
        let (errors, others) = unusable(project, &code_files);
        unjudged.extend(errors.iter().cloned().chain(others));
        unjudged.sort();
        unjudged.dedup();
        let concepts = project.catalog().of_kind(Kind::Concept).map(|spec| Concept {
            name: spec.name.clone(),
            path: spec.path.clone(),
            surface: Surface::of(project, spec),
        });
        let (findings, mut coverage) = rayon::join(
            || findings.par_iter().map(|finding| Diagnostic::of(project, finding)).collect(),
            || coverage(&code_files),
        );
        coverage.count(&unjudged);
        Report {
            files: code_files.len(),
            concepts: concepts.collect(),
            rules: project.config.policy.rules().len(),
            findings,
            baselined: excused.len(),
            excused,
            shows_baselined: false,
            unjudged,
            errors,
            new_unjudged: None,
            coverage,
            nested_projects: project.nested().projects.clone(),
        }
    }

    /// Only a report that was made in this process can.
    pub fn show_baselined(&mut self, project: &Project) {
        let excused = std::mem::take(&mut self.excused).into_par_iter();
        self.findings.par_extend(
            excused.map(|it| Diagnostic { baselined: true, ..Diagnostic::of(project, &it) }),
        );
        self.findings.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        self.shows_baselined = true;
    }

    /// `unjudged`, and the files of concepts in languages whose imports are not read.
    pub fn unjudged_code(&self) -> Vec<Unjudged> {
        let unread = self.coverage.places(Reason::UnreadLanguages).filter_map(Place::as_unjudged);
        self.unjudged.iter().cloned().chain(unread).collect()
    }

    pub fn narrow(&mut self, project: &Project, scope: &Scope) {
        if scope.0.is_empty() {
            return;
        }
        let mut files = project.code_files();
        files.retain(|file| scope.holds(file.path()));
        self.files = files.len();
        self.findings.retain(|finding| scope.holds(&finding.file));
        self.excused.retain(|finding| scope.holds(&finding.file));
        self.baselined = self.excused.len();
        self.errors = unusable(project, &files).0;
        let is_kept = |entry: &Unjudged| scope.holds(&entry.file) || self.errors.contains(entry);
        self.unjudged.retain(is_kept);
        self.new_unjudged.iter_mut().for_each(|new| new.retain(is_kept));
        self.coverage.0.retain(|(_, place)| scope.holds(&place.path));
        self.coverage.count(&self.unjudged);
    }
}

/// The specs, manifests and folders that cannot be read: first those that make a pass on `files`
/// mean too little, and then the others.
fn unusable(project: &Project, files: &[&File]) -> (Vec<Unjudged>, Vec<Unjudged>) {
    let specs = project.catalog().unreadable().map(|(path, cause)| Unjudged::spec(path, cause));
    let mut errors = Vec::from_iter(specs);
    errors.extend(project.baseline.problem().map(|it| Unjudged::file(BASELINE, it)));
    let mut others = Vec::from_iter(project.tree.top().walk(|_| true).filter_map(unlisted));
    others.extend(project.tree.top().walk(|_| true).flat_map(Dir::skipped).map(skipped));
    let hidden = project.tree.untracked_hidden_folders(|folder| project.owner(folder).is_some());
    others.extend(hidden.into_iter().map(untracked_hidden));
    others.extend(project.tree.top().walk(|_| true).filter_map(languages::auto_imports));
    let environments = project.nested().environments.iter();
    let may_hold_code =
        |it: &&String| project.owner(it).is_some() || project.tree.tracks_code_in(it);
    others.extend(environments.filter(may_hold_code).map(|folder| environment(folder)));
    others.extend(project.tree.git_error().map(unknown_tracked_files));
    for (manifest, matters) in manifests::weighed(project, files) {
        if matters { &mut errors } else { &mut others }.push(manifest);
    }
    (errors, others)
}

fn skipped(Skipped { path, is_dir, cause }: &Skipped) -> Unjudged {
    let (noun, kind) =
        if *is_dir { ("folder", UnjudgedKind::Folder) } else { ("file", UnjudgedKind::File) };
    Unjudged { file: path.to_string(), line: 1, reason: format!("the {noun} {cause}"), kind }
}

fn untracked_hidden(folder: Box<str>) -> Unjudged {
    let reason =
        "the folder is hidden, and is left out until git tracks a source file in it".into();
    Unjudged { file: folder.into(), line: 1, reason, kind: UnjudgedKind::Folder }
}

fn environment(folder: &str) -> Unjudged {
    let reason = "the folder is left out as a virtual environment, since it holds `pyvenv.cfg` or `conda-meta`".into();
    Unjudged { file: folder.into(), line: 1, reason, kind: UnjudgedKind::Folder }
}

fn unknown_tracked_files(error: &str) -> Unjudged {
    let reason = format!("tracked files in ignored or hidden folders are left out: {error}");
    Unjudged { file: ".".into(), line: 1, reason, kind: UnjudgedKind::Folder }
}

fn unlisted(dir: &Dir) -> Option<Unjudged> {
    Some(Unjudged {
        file: dir.path().into(),
        line: 1,
        reason: format!("the folder cannot be listed: {}", dir.error()?),
        kind: UnjudgedKind::Folder,
    })
}
