use crate::project::Project;
use crate::rules::{Finding, Rule, Severity};
use crate::spec::{Spec, unaliased};
use crate::tree::{Dir, File, Tree};
use crate::{lang, path};

pub const RULE: Rule =
    Rule { name: "missing-sync-file", summary: "The file of a sync does not exist." };

pub fn judge(project: &Project, spec: &Spec) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (sync, file) in
        spec.syncs.iter().flat_map(|sync| sync.files.iter().map(move |file| (sync, file)))
    {
        // People write the path from the spec, from the root, or from a source root between.
        let mut candidates = path::upwards(spec.folder()).flat_map(|folder| {
            [&*file.text, unaliased(&file.text)].map(|written| path::join(folder, written))
        });
        if !file.text.contains(['*', '{']) && !candidates.any(|path| exists(&project.tree, &path)) {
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

fn exists(tree: &Tree, path: &str) -> bool {
    let mut beside = tree.dir(path::parent(path)).into_iter().flat_map(Dir::files);
    let is_module =
        |file: &File| path::stem(file.path()) == path::name(path) && lang::is_source(file.path());
    !path::is_inside(path, "..") && tree.exists_tracked(path) || beside.any(is_module)
}
