//! The project at an earlier commit. Files that have not changed are today's, and are parsed once.

use std::collections::HashSet;
use std::io;

use crate::git::{self, Git};
use crate::lang::{self, MAX_SOURCE_BYTES};
use crate::project::{Project, SETTINGS, config};
use crate::spec::{Kind, MAX_SPEC_BYTES, Spec};
use crate::tree::{Content, Dir, File, GITIGNORE, Overlay};
use crate::{path, text};

/// The project as `commit` has it, with its own `wyx.toml` and ignore rules.
pub fn at(project: &Project, git: &Git<'_>, commit: &str) -> Result<Project, git::Error> {
    let (entries, touched) = rayon::join(|| git.files(commit), || git.touched_since(commit));
    let (entries, touched) = (entries?, touched?);
    let committed: HashSet<&str> = entries.iter().map(|entry| &*entry.path).collect();
    // A folder whose `wyx.toml` is new was part of this project then.
    let markers = project.nested().projects.iter().map(|it| path::join(it, config::FILE_NAME));
    let new_markers = markers.filter(|marker| !committed.contains(&**marker));
    let mut overlay: Overlay = new_markers.map(|marker| (marker, None)).collect();
    let reunited = (!overlay.is_empty()).then(|| project.tree.overlaid(&overlay));
    let paths = reunited.as_ref().unwrap_or(&project.tree).paths();
    overlay.extend(paths.filter(|path| !committed.contains(&**path)).map(|it| (it.into(), None)));

    // These are read through their link, and the file behind that may have changed.
    let is_spec = |entry: &git::Entry| Kind::of(path::name(&entry.path)).is_some();
    let is_followed = |entry: &git::Entry| {
        let is_unlisted_json = || lang::is_json(&entry.path) && !project.tree.admits(&entry.path);
        entry.is_link && (is_spec(entry) || is_unlisted_json())
    };
    let is_read = |entry: &&git::Entry| {
        let name = path::name(&entry.path);
        let is_manifest = lang::is_manifest(name) || lang::is_json(name);
        entry.is_link || is_spec(entry) || lang::is_source(name) || is_manifest || is_setting(name)
    };
    let changed = entries.iter().filter(|it| touched.contains(&it.path) || is_followed(it));
    let (read, unread): (Vec<_>, Vec<_>) = changed.partition(is_read);
    overlay.extend(unread.iter().map(|it| (it.path.clone(), Some(Content::File([].into())))));

    let by_path =
        |path: String| git::Entry { id: format!("{commit}:./{path}"), path, is_link: false };
    let wanted =
        |it: &git::Entry| if is_followed(it) { by_path(it.path.clone()) } else { it.clone() };
    let mut wanted: Vec<git::Entry> = read.into_iter().map(wanted).collect();
    wanted.extend(git.json_touched_outside(commit)?.into_iter().map(by_path));
    git.each_blob(wanted.iter().map(|entry| &*entry.id), |index, bytes| {
        let git::Entry { path, id, is_link } = &wanted[index];
        let content = match bytes {
            Some(bytes) if *is_link => Content::Link(wyx_platform::path_from_bytes(bytes)),
            Some(bytes) => Content::File(bytes.into()),
            // What the commit does not name, such as an ignored file behind a link, stays as it is.
            None if id.contains(':') => return Ok(()),
            None => return Err(lacking(path)),
        };
        overlay.insert(path.clone(), Some(content));
        Ok(())
    })?;
    Ok(project.overlaid_by_commit(&overlay))
}

fn lacking(path: &str) -> io::Error {
    let path = text::inline(path);
    io::Error::other(format!(
        "git lacks the base's version of `{path}`; in a partial clone, let it fetch"
    ))
}

fn is_setting(name: &str) -> bool {
    SETTINGS.contains(&name) || name == GITIGNORE
}

/// `base` under today's `wyx.toml`, baseline and ignore rules, so that the same files count in both.
pub fn with_settings_of(project: &Project, base: &Project) -> Project {
    let mut overlay = base.tree.overlay().clone();
    overlay.retain(|path, _| !is_setting(path::name(path)));
    if overlay.len() == base.tree.overlay().len() {
        return base.clone();
    }
    project.overlaid_by_commit(&overlay)
}

/// `base` with today's specs in place of its own. One whose folder has moved goes where it was.
pub fn with_specs_of(project: &Project, base: &Project) -> Project {
    let is_unchanged = |spec: &Spec| {
        let [now, then] =
            [project, base].map(|it| it.tree.file(&spec.path).map(std::ptr::from_ref));
        now == then
    };
    let outdated = base.catalog().specs().iter().filter(|spec| !is_unchanged(spec));
    let mut overlay: Overlay = outdated.map(|spec| (spec.path.clone(), None)).collect();
    let mut gone: Vec<&Dir> = base.tree.top().walk(|_| true).collect();
    gone.retain(|dir| {
        project.tree.dir(dir.path()).is_none_or(|today| today.files().next().is_none())
    });
    // A spec for a folder that the base lacks must still be there for others to declare.
    for spec in project.catalog().specs().iter().filter(|spec| !is_unchanged(spec)) {
        let file = project.tree.file(&spec.path);
        let text = file.and_then(|file| project.tree.read(file, MAX_SPEC_BYTES).ok());
        let (mut path, mut text) = (spec.path.clone(), text.unwrap_or_default());
        if let Some(folder) = former_folder(project, base, spec, &gone) {
            path = path::join(folder, spec.kind.file_name());
            // Without a title it would take the name of that folder.
            text.insert_str(0, &format!("# {}: {}\n\n", spec.kind.word(), spec.name));
        }
        overlay.insert(path, Some(Content::File(text.as_bytes().into())));
    }
    if overlay.is_empty() { base.clone() } else { base.overlaid(&overlay) }
}

/// The folder that a moved spec had in the base: that of a spec of its name or else, among those
/// that are `gone`, the one with most of its files.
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
            let then = base.tree.digest(base.tree.file(&then)?, MAX_SOURCE_BYTES);
            Some((project.tree.digest(file, MAX_SOURCE_BYTES), then))
        });
        let pairs: Vec<_> = pairs.collect();
        let unchanged = pairs.iter().filter(|(now, then)| now == then).count();
        (pairs.len() * 2 > files.len()).then_some((unchanged, pairs.len(), dir.path()))
    };
    gone.iter().filter_map(likeness).max().map(|(.., folder)| folder)
}
