//! `--since`: what is new since the merge base, with the base's code judged by today's specs.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::{Progress, Report};
use crate::config;
use crate::git::{self, Git};
use crate::lang::Source;
use crate::project::Project;
use crate::rules::specs::{Basis, RULES, Survey};
use crate::rules::{self, Finding};
use crate::spec::{Kind, MAX_SPEC_BYTES, Spec};
use crate::tree::{Dir, File};
use crate::{lang, path};

pub fn run_since(
    project: &Project,
    reference: &str,
    progress: &Progress,
) -> Result<Report, git::Error> {
    let git = Git::at(project.root());
    let commit = git.merge_base(reference)?;
    let folder = tempfile::Builder::new().prefix("wyx-base-").tempdir()?;
    let root = folder.path().canonicalize()?;
    export(project, &git, &commit, &root)?;

    let as_it_was = Project::open(root.clone());
    let mut old = Survey { project: &as_it_was, verdicts: &[] }.findings(&[Basis::Specs]);
    install_specs(project, &as_it_was)?;
    let base = Project::open(root);
    let is_on_specs = |finding: &Finding| {
        RULES.iter().any(|(rule, basis, _)| rule.name == finding.rule && *basis == Basis::Specs)
    };
    old.extend(
        super::run(&base, progress).findings.into_iter().filter(|finding| !is_on_specs(finding)),
    );

    let mut report = super::run(project, progress);
    rules::cancel_unchanged((&project.tree, &mut report.findings), (&base.tree, &mut old));
    // Untying a part of a knot leaves a smaller one, which is not new.
    let knots: Vec<HashSet<&str>> = old.iter().filter_map(Finding::knot).collect();
    let is_remnant = |knot: HashSet<&str>| knots.iter().any(|old| knot.is_subset(old));
    report.findings.retain(|finding| !finding.knot().is_some_and(is_remnant));
    Ok(report)
}

/// Writes the commit's files under `root`. Those that no rule reads are left empty.
fn export(project: &Project, git: &Git<'_>, commit: &str, root: &Path) -> Result<(), git::Error> {
    let mut entries = git.files(commit)?;
    entries.retain(|entry| {
        !path::parts(&entry.path).any(|part| part == "..")
            && path::name(&entry.path) != ".gitignore"
    });
    // Links go last, so that nothing is written through one.
    entries.sort_by_key(|entry| entry.is_link);
    let is_read = |entry: &&git::Entry| {
        let name = path::name(&entry.path);
        entry.is_link
            || lang::is_source(name)
            || lang::is_manifest(name)
            || Kind::of(name).is_some()
            || name.ends_with(".json")
    };
    for entry in entries.iter().filter(|entry| !is_read(entry)) {
        write(root, &entry.path, b"")?;
    }
    let read: Vec<&git::Entry> = entries.iter().filter(is_read).collect();
    git.each_blob(read.iter().map(|entry| &*entry.id), |index, bytes| {
        let (entry, bytes) = (read[index], bytes.unwrap_or_default());
        if !entry.is_link {
            return write(root, &entry.path, bytes);
        }
        // A link that cannot be made only leaves an import unresolved.
        if make_room(root, &entry.path)? {
            _ = std::os::unix::fs::symlink(
                &*String::from_utf8_lossy(bytes),
                root.join(&entry.path),
            );
        }
        Ok(())
    })?;

    // Today's view of what belongs to the project, and the packages that a tsconfig may extend.
    for dir in project
        .tree
        .top()
        .walk(|dir| root.join(dir.path()).symlink_metadata().is_ok_and(|found| found.is_dir()))
    {
        let (today, then) = (project.root().join(dir.path()), root.join(dir.path()));
        for name in [".gitignore", config::FILE_NAME] {
            if let Ok(text) = crate::text::read(&today.join(name), crate::text::MIB) {
                _ = fs::remove_file(then.join(name));
                fs::write(then.join(name), text)?;
            }
        }
        for name in ["node_modules", ".svelte-kit", ".nuxt"]
            .into_iter()
            .filter(|name| today.join(name).exists())
        {
            _ = std::os::unix::fs::symlink(today.join(name), then.join(name));
        }
    }
    Ok(())
}

/// Replaces the base's specs with today's. A spec whose folder has moved goes where it was.
fn install_specs(project: &Project, base: &Project) -> std::io::Result<()> {
    for spec in base.catalog().specs() {
        fs::remove_file(base.root().join(&spec.path))?;
    }
    let mut gone: Vec<&Dir> = base.tree.top().walk(|_| true).collect();
    gone.retain(|dir| {
        project.tree.dir(dir.path()).is_none_or(|today| today.files().next().is_none())
    });
    for spec in project.catalog().specs() {
        let file = project.tree.file(&spec.path);
        let text = file.and_then(|file| project.tree.read(file, MAX_SPEC_BYTES).ok());
        let (mut path, mut text) = (spec.path.clone(), text.unwrap_or_default());
        if let Some(folder) = former_folder(project, base, spec, &gone) {
            path = path::join(folder, spec.kind.file_name());
            // Without a title it would take the name of that folder.
            text.insert_str(0, &format!("# {}: {}\n\n", spec.kind.word(), spec.name));
        }
        // A spec for a folder that the base lacks must still be there for others to declare.
        _ = write(base.root(), &path, text.as_bytes());
    }
    Ok(())
}

/// Where the base has a spec of that name or else, among the folders that are `gone`, most of its files.
fn former_folder<'b>(
    project: &Project,
    base: &'b Project,
    spec: &Spec,
    gone: &[&'b Dir],
) -> Option<&'b str> {
    if base.tree.dir(spec.folder()).is_some() {
        return None;
    }
    let mut specs = base.catalog().of_kind(spec.kind);
    if let Some(old) =
        specs.find(|old| old.name == spec.name && project.catalog().at(&old.path).is_none())
    {
        return Some(old.folder());
    }
    let files: Vec<&File> = project.module_code(spec.folder()).collect();
    let likeness = |dir: &&'b Dir| {
        let pairs = files.iter().filter_map(|file| {
            let then = path::join(dir.path(), path::inside(file.path(), spec.folder())?);
            Some((Source::of(&project.tree, file), Source::of(&base.tree, base.tree.file(&then)?)))
        });
        let pairs: Vec<_> = pairs.collect();
        let unchanged = pairs.iter().filter(|(now, then)| now.digest == then.digest).count();
        (pairs.len() * 2 > files.len()).then_some((unchanged, pairs.len(), dir.path()))
    };
    gone.iter().filter_map(likeness).max().map(|(.., folder)| folder)
}

fn write(root: &Path, path: &str, bytes: &[u8]) -> std::io::Result<()> {
    if make_room(root, path)? { fs::write(root.join(path), bytes) } else { Ok(()) }
}

/// Makes the folders above `path`. False if a link is on the way, which could lead out of `root`.
fn make_room(root: &Path, path: &str) -> std::io::Result<bool> {
    if path::upwards(path).any(|above| root.join(above).is_symlink()) {
        return Ok(false);
    }
    fs::create_dir_all(root.join(path::parent(path))).map(|()| true)
}
