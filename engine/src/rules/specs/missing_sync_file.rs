use crate::project::Project;
use crate::rules::{Finding, Rule, Severity};
use crate::spec::{Item, Spec, unaliased};
use crate::tree::{Dir, File, Tree};
use crate::{lang, path};

pub const RULE: Rule =
    Rule { name: "missing-sync-file", summary: "The file of a sync does not exist." };

pub fn judge(project: &Project, spec: &Spec) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (sync, file) in
        spec.syncs.iter().flat_map(|sync| sync.files.iter().map(move |file| (sync, file)))
    {
        let exists = |path: String| is_there(&project.tree, &path);
        if !file.text.contains(['*', '{']) && !places(spec, file).any(exists) {
            let what = format!(
                "gives {} as the file of sync {}, and there is no such file.",
                file.text, sync.name
            );
            findings.push(
                Finding::in_spec(RULE, Severity::High, spec, file.line, &what)
                    .about(None, &file.text),
            );
        }
    }
    findings
}

/// The files that one entry of a sync's `file:` stands for.
pub fn files_of_sync<'t>(tree: &'t Tree, spec: &Spec, entry: &Item) -> Vec<&'t File> {
    let files_at = |path: String| {
        let below = tree.dir(&path).into_iter().flat_map(Dir::files_below);
        Vec::from_iter(tree.file(&path).or_else(|| module_at(tree, &path)).into_iter().chain(below))
    };
    places(spec, entry).map(files_at).find(|files| !files.is_empty()).unwrap_or_default()
}

/// People write the path from the spec, from the root, or from a source root between.
fn places(spec: &Spec, entry: &Item) -> impl Iterator<Item = String> {
    path::upwards(spec.folder()).flat_map(|folder| {
        [&*entry.text, unaliased(&entry.text)].map(|written| path::join(folder, written))
    })
}

fn is_there(tree: &Tree, path: &str) -> bool {
    !path::is_inside(path, "..") && tree.exists_tracked(path) || module_at(tree, path).is_some()
}

/// The source file that `path` names without its extension.
fn module_at<'t>(tree: &'t Tree, path: &str) -> Option<&'t File> {
    let mut beside = tree.dir(path::parent(path))?.files();
    beside.find(|file| path::stem(file.path()) == path::name(path) && lang::is_source(file.path()))
}
