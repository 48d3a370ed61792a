//! Reading and writing a project's files, without leaving the project.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use wyx_engine::path::ProjectPath;
use wyx_engine::text::MIB;

use crate::whole_file;

const MAX_BYTES: u64 = 16 * MIB;

/// The project's path of what `path` stands for, with links followed.
pub fn locate(root: &Path, path: &str) -> Result<String> {
    let target = wyx_proto::resolve(&root.join(path));
    // Only a link that leads nowhere is left unresolved.
    ensure!(!target.ancestors().any(Path::is_symlink), "{path} is behind a broken link");
    match ProjectPath::below(root, &target) {
        Some(inside) => Ok(inside.into()),
        None => bail!("{path} is behind a link that leads out of the project"),
    }
}

/// Exactly the file's bytes, or `None` if there is no file.
pub fn read(root: &Path, path: &str) -> Result<Option<String>> {
    let read = || {
        let metadata = match root.join(path).metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            metadata => metadata?,
        };
        ensure!(metadata.is_file(), "it is not a file");
        ensure!(metadata.len() <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES / MIB);
        Ok(Some(fs::read_to_string(root.join(path))?))
    };
    read().with_context(|| format!("cannot read {path}"))
}

pub fn write(root: &Path, path: &str, text: &str) -> Result<()> {
    whole_file::write(&root.join(path), text).with_context(|| format!("cannot write {path}"))
}

/// Also removes the folders that this empties, other than those in `kept`.
pub fn remove(root: &Path, path: &str, kept: &BTreeSet<String>) -> Result<()> {
    fs::remove_file(root.join(path)).with_context(|| format!("cannot remove {path}"))?;
    let mut unwanted = folders_above(path).take_while(|folder| !kept.contains(*folder));
    _ = unwanted.try_for_each(|folder| fs::remove_dir(root.join(folder)));
    Ok(())
}

/// The nearest folder above `path` that exists, if it is empty.
pub fn empty_folder_above<'p>(root: &Path, path: &'p str) -> Option<&'p str> {
    let (folder, mut entries) = folders_above(path)
        .find_map(|folder| Some((folder, root.join(folder).read_dir().ok()?)))?;
    entries.next().is_none().then_some(folder)
}

fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(end, _)| &path[..end])
}
