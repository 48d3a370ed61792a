//! The manifests that cannot be read, and whether a verdict could depend on them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::graph::{self, Target};
use crate::project::Project;
use crate::rules::{self, Unjudged};
use crate::tree::File;
use crate::{lang, path};

/// These open a placeholder in Jinja, Handlebars, Liquid and EJS.
const PLACEHOLDERS: [&str; 3] = ["{{", "{%", "<%"];

const TEMPLATE_FOLDERS: [&str; 4] = ["template", "templates", "_templates", "skeleton"];

/// The manifests that bear on `files` and cannot be read.
pub fn broken_manifests(project: &Project, files: &[&File]) -> BTreeSet<Unjudged> {
    with_their_files(project, files).into_keys().collect()
}

/// The same, each with whether it could change a finding.
pub(super) fn weighed(project: &Project, files: &[&File]) -> Vec<(Unjudged, bool)> {
    let weigh = |(manifest, files): (Unjudged, Vec<&[&File]>)| {
        let matters = matters(project, &manifest.file, &files.concat());
        (manifest, matters)
    };
    with_their_files(project, files).into_iter().map(weigh).collect()
}

fn with_their_files<'a, 'f>(
    project: &Project,
    files: &'a [&'f File],
) -> BTreeMap<Unjudged, Vec<&'a [&'f File]>> {
    let same_kind = |a: &&File, b: &&File| {
        (path::parent(a.path()), path::extension(a.path()))
            == (path::parent(b.path()), path::extension(b.path()))
    };
    let problems = files.par_chunk_by(same_kind).flat_map_iter(|alike| {
        let path = alike[0].path();
        let problems = lang::of(path).map(|it| it.manifest_problems(&project.tree, path));
        let problems = problems.unwrap_or_default().into_iter();
        problems.map(move |(manifest, problem)| (Unjudged::file(&manifest, &problem), alike))
    });
    let mut by_manifest = BTreeMap::<_, Vec<_>>::new();
    for (manifest, alike) in problems.collect::<Vec<_>>() {
        by_manifest.entry(manifest).or_default().push(alike);
    }
    by_manifest
}

/// `files` are those whose resolver looked at the manifest.
fn matters(project: &Project, manifest: &str, files: &[&File]) -> bool {
    let (tree, folder) = (&project.tree, path::parent(manifest));
    if tree.dir(folder).is_some_and(|dir| !dir.specs_below().is_empty()) {
        return true;
    }
    let is_bound = |file: &&File| {
        path::is_inside(file.path(), folder) && rules::project::is_bound(project, file.path())
    };
    if !is_template(project, manifest) && files.iter().any(is_bound) {
        return true;
    }
    let (inside, outside): (Vec<&File>, Vec<&File>) =
        files.iter().partition(|file| path::is_inside(file.path(), folder));
    let may_be_misled = |file: &&File| {
        let edges = graph::production_edges(tree, file);
        edges
            .iter()
            .any(|edge| !matches!(edge.target, Target::Project { .. }) && !edge.is_standard())
    };
    // A tsconfig reaches a file outside its folder only when that file's own config takes it in.
    let is_taken_in = lang::is_json(manifest) && path::name(manifest) != "package.json";
    if is_taken_in && outside.iter().any(may_be_misled) {
        return true;
    }
    if is_template(project, manifest) {
        return false;
    }
    // Other manifests name the code beside them for the files elsewhere that import it.
    let has_boundaries = inside.iter().any(|file| project.owner(file.path()).is_some());
    inside.iter().any(may_be_misled) || has_boundaries && outside.iter().any(may_be_misled)
}

fn is_template(project: &Project, manifest: &str) -> bool {
    let has_placeholder = |text: &str| PLACEHOLDERS.iter().any(|start| text.contains(start));
    has_placeholder(manifest)
        || path::parts(manifest).any(|part| TEMPLATE_FOLDERS.contains(&part))
        || project.tree.manifest(manifest).is_ok_and(|text| has_placeholder(&text))
}
