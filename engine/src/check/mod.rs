//! Every rule on every file.

mod base;
mod since;

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use since::run_since;

use crate::progress::Progress;
use crate::project::Project;
use crate::rules::specs::{Basis, Survey};
use crate::rules::{self, Finding, Unjudged, Verdict};
use crate::spec::Kind;
use crate::surface::{self, Surface};
use crate::tree::{Dir, File, Tree};
use crate::{lang, path};

/// Left to itself, rayon would keep a quarter of the files on one core, however large they are.
const JOBS_PER_CORE: usize = 16;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// Source files judged.
    pub files: usize,
    pub concepts: Vec<Concept>,
    pub findings: Vec<Finding>,
    pub unjudged: Vec<Unjudged>,
    /// Specs and manifests that could not be used, so that a pass would mean too little.
    /// They are under `unjudged` too.
    pub errors: Vec<Unjudged>,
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

    /// Sorted by path.
    pub fn files<'t>(&self, tree: &'t Tree) -> Vec<&'t File> {
        let below = |named: &String| {
            tree.dir(named).into_iter().flat_map(Dir::files_below).chain(tree.file(named))
        };
        let mut files: Vec<&File> = match self.0.is_empty() {
            true => tree.top().files_below().collect(),
            false => self.0.iter().flat_map(below).collect(),
        };
        files.sort_by_key(|file| file.path());
        files.dedup_by_key(|file| file.path());
        files
    }
}

/// The verdicts on `files`, in their order. Neighbours share one, since a small list for each file
/// would leave the daemon's heap full of holes.
pub fn verdicts<'a>(
    project: &'a Project,
    files: &[&'a File],
    progress: &Progress,
) -> Vec<Verdict<'a>> {
    // Built here because it uses all cores itself.
    project.catalog();
    progress.total.fetch_add(files.len(), Relaxed);
    let judge = |file: &&'a File| {
        progress.done.fetch_add(1, Relaxed);
        rules::judge_file(project, file)
    };
    let files_per_job = files.len().div_ceil(JOBS_PER_CORE * rayon::current_num_threads());
    files
        .par_iter()
        .with_max_len(files_per_job)
        .map(judge)
        .fold(Verdict::default, Verdict::merge)
        .collect()
}

/// Takes the findings out of `verdicts`, and adds those of the rules on specs.
fn findings(project: &Project, verdicts: &mut [Verdict<'_>], bases: &[Basis]) -> Vec<Finding> {
    let on_code = verdicts.iter_mut().flat_map(|verdict| std::mem::take(&mut verdict.findings));
    let mut findings: Vec<Finding> = on_code.collect();
    findings.extend(Survey { project, verdicts }.findings(bases));
    findings.sort();
    findings.dedup_by(|a, b| a.message == b.message);
    findings
}

pub fn run(project: &Project, progress: &Progress) -> Report {
    project.tree.top().specs_below();
    let (files, _) = rayon::join(|| project.code_files(), || project.catalog());
    // One concept's search runs on one core, so it must not be left to the end.
    let search =
        || project.catalog().specs().par_iter().for_each(|it| _ = surface::presences(project, it));
    let (_, mut verdicts) = rayon::join(search, || verdicts(project, &files, progress));
    let findings = findings(project, &mut verdicts, &[Basis::Specs, Basis::Code]);
    let errors = errors(project, &files);
    let mut unjudged: Vec<Unjudged> =
        verdicts.into_iter().flat_map(|verdict| verdict.unjudged).collect();
    unjudged.extend(errors.iter().cloned());
    unjudged.extend(project.tree.top().walk(|_| true).filter_map(unlisted));
    unjudged.sort();
    unjudged.dedup();

    let concepts = project.catalog().of_kind(Kind::Concept).map(|spec| Concept {
        name: spec.name.clone(),
        path: spec.path.clone(),
        surface: Surface::of(project, spec),
    });
    Report { files: files.len(), concepts: concepts.collect(), findings, unjudged, errors }
}

/// The whole project is judged all the same, since a rule on a spec draws on all of its users.
pub fn run_in(project: &Project, scope: &Scope, progress: &Progress) -> Report {
    let mut report = run(project, progress);
    report.narrow(project, scope);
    report
}

impl Report {
    pub fn narrow(&mut self, project: &Project, scope: &Scope) {
        if scope.0.is_empty() {
            return;
        }
        let mut files = project.code_files();
        files.retain(|file| scope.holds(file.path()));
        self.files = files.len();
        self.findings.retain(|finding| scope.holds(&finding.file));
        self.errors = errors(project, &files);
        self.unjudged.retain(|entry| scope.holds(&entry.file) || self.errors.contains(entry));
    }
}

fn errors(project: &Project, files: &[&File]) -> Vec<Unjudged> {
    let specs = project.catalog().unreadable().map(|(path, cause)| Unjudged {
        file: path.into(),
        line: 1,
        reason: format!("the spec {cause}"),
    });
    specs.chain(broken_manifests(project, files)).collect()
}

/// The manifests that bear on `files` and cannot be read.
pub fn broken_manifests(project: &Project, files: &[&File]) -> BTreeSet<Unjudged> {
    let same_kind = |a: &&File, b: &&File| {
        (path::parent(a.path()), path::extension(a.path()))
            == (path::parent(b.path()), path::extension(b.path()))
    };
    let problems = files.par_chunk_by(same_kind).flat_map_iter(|files| {
        let path = files[0].path();
        lang::of(path)
            .map(|language| language.manifest_problems(&project.tree, path))
            .unwrap_or_default()
    });
    problems.map(|(file, problem)| Unjudged::file(&file, &problem)).collect()
}

fn unlisted(dir: &Dir) -> Option<Unjudged> {
    Some(Unjudged {
        file: dir.path().into(),
        line: 1,
        reason: format!("the folder cannot be listed: {}", dir.error()?),
    })
}
