//! What the specs cover, and which to write next.

mod candidates;

mod order;

use serde::Serialize;

pub use candidates::{Candidate, Evidence};
pub use order::Module;

use crate::modules::coverage::{self, Share};
use crate::modules::layout::Layout;
use crate::modules::uses;
use crate::path;
use crate::progress::Progress;
use crate::project::Project;
use crate::spec::{Kind, Spec};

#[derive(Serialize)]
pub struct Audit<'a> {
    pub coverage: Share,
    pub specs: Vec<Listed<'a>>,
    pub without_boundaries: Vec<&'a str>,
    pub shadowing: Vec<Shadowing<'a>>,
    /// Folders that hold modules, and so should have no `CONCEPT.md` of their own.
    pub source_roots: Vec<&'a str>,
    /// The concepts at the project's root or at a source root, which hide the modules below.
    pub catch_all: Vec<&'a str>,
    pub uncovered: Vec<Module<'a>>,
    pub pipeline_candidates: Vec<Candidate<'a>>,
    pub sync_candidates: Vec<Candidate<'a>>,
}

#[derive(Serialize)]
pub struct Listed<'a> {
    pub path: &'a str,
    pub kind: &'static str,
    pub name: &'a str,
    /// Why it is not in force. Reads on from its path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

#[derive(Serialize)]
pub struct Shadowing<'a> {
    pub pipeline: &'a str,
    pub concept: &'a str,
}

/// Reports on what lies in `folder`. The imports of the whole project count all the same.
pub fn run<'a>(project: &'a Project, folder: &str, progress: &Progress) -> Audit<'a> {
    let is_asked = |path: &str| path::is_inside(path, folder);
    let mut files = project.code_files();
    let uses = uses::all(project, &files, progress);
    files.retain(|file| is_asked(uses::home(project, file)));
    let layout = Layout::of(&project.tree);

    let specs = project.catalog().specs().iter().map(|spec| &**spec);
    let specs = specs.filter(|spec| is_asked(&spec.path) || path::is_inside(folder, spec.folder()));
    let paths = |holds: &dyn Fn(&Spec) -> bool| {
        specs.clone().filter(|spec| holds(spec)).map(|spec| &*spec.path).collect()
    };
    let is_catch_all = |spec: &Spec| {
        let is_top = spec.folder().is_empty() || layout.source_roots.contains(&spec.folder());
        let mut below = layout.modules.keys().filter(|module| {
            project.owner_of_folder(module).is_some_and(|owner| owner.path == spec.path)
        });
        spec.kind == Kind::Concept && is_top && below.next().is_some()
    };
    let lacking = coverage::lacking_specs(project, &layout);
    let shadowing = coverage::shadowing(project).filter(|(pipeline, _)| is_asked(&pipeline.path));
    Audit {
        coverage: Share::of(project, folder),
        specs: specs.clone().map(Listed::of).collect(),
        without_boundaries: paths(&|spec| spec.problem.is_none() && !spec.has_boundaries()),
        shadowing: shadowing
            .map(|(pipeline, concept)| Shadowing {
                pipeline: &pipeline.path,
                concept: &concept.path,
            })
            .collect(),
        source_roots: layout.source_roots.iter().copied().filter(|root| is_asked(root)).collect(),
        catch_all: paths(&is_catch_all),
        uncovered: order::leaves_first(&layout, &uses, |module| {
            is_asked(module) && lacking.contains(module)
        }),
        pipeline_candidates: candidates::pipelines(project, &layout, &files),
        sync_candidates: candidates::syncs(project, &layout, &files, &uses),
    }
}

impl Listed<'_> {
    fn of(spec: &Spec) -> Listed<'_> {
        let problem = spec.problem.as_ref().map(ToString::to_string);
        Listed { path: &spec.path, kind: spec.kind.word(), name: &spec.name, problem }
    }
}
