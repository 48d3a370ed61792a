use super::Survey;
use crate::path;
use crate::rules::{Finding, Rule, Severity};
use crate::spec::Kind;
use crate::tree::Tree;

pub const RULE: Rule =
    Rule { name: "missing-sync-file", summary: "The file of a sync does not exist." };

pub fn judge(survey: &Survey<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for spec in survey.project.catalog().of_kind(Kind::Syncs) {
        for (sync, file) in
            spec.syncs.iter().flat_map(|sync| sync.files.iter().map(move |file| (sync, file)))
        {
            // People write the path from the spec, from the root, or from a source root between.
            let mut candidates =
                path::upwards(spec.folder()).map(|folder| path::join(folder, &file.text));
            if !file.text.contains('*')
                && !candidates.any(|path| exists(&survey.project.tree, &path))
            {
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
    }
    findings
}

fn exists(tree: &Tree, path: &str) -> bool {
    let is_ignored_but_there =
        || !path::is_inside(path, "..") && !tree.admits(path) && tree.root().join(path).exists();
    tree.file(path).is_some() || tree.dir(path).is_some() || is_ignored_but_there()
}
