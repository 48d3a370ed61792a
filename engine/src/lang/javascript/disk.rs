//! The project's tree as the file system that `oxc_resolver` sees.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use oxc_resolver::{FileMetadata, FileSystem, ResolveError};

use super::package::{Home, PACKAGE_JSON, Packages, split_name};
use crate::text::Unreadable;
use crate::tree::Tree;
use crate::{lang, path};

const FILE: FileMetadata = FileMetadata::new(true, false, false);
const FOLDER: FileMetadata = FileMetadata::new(false, true, false);
const LINK: FileMetadata = FileMetadata::new(false, false, true);

pub struct Disk {
    pub packages: Arc<Packages>,
    /// Whether to look into `node_modules`, as a tsconfig's `extends` must. The daemon checks each
    /// such path again at every request, so imports never do.
    pub sees_installed: bool,
}

/// The project path of `absolute`, which starts with `..` if it is outside.
pub fn project_path(tree: &Tree, absolute: &Path) -> String {
    path::ProjectPath::towards(tree.root(), absolute).into()
}

/// The resolver adds `.json` to the name of a base that is not in the tree, such as the hidden
/// `.nuxt/tsconfig.json`, whatever its name ends in.
pub fn config_path(tree: &Tree, mut path: String) -> String {
    if path.strip_suffix(".json").is_some_and(lang::is_json) && tree.file(&path).is_none() {
        path.truncate(path.len() - ".json".len());
    }
    path
}

impl Disk {
    /// The project path, with a workspace member in place of its link in `node_modules`, and
    /// whether `absolute` is that link.
    fn locate(&self, absolute: &Path) -> (String, bool) {
        let path = project_path(&self.packages.tree, absolute);
        if self.sees_installed
            && let Some((folder, specifier)) = path.split_once("node_modules/")
            && let (name, rest) = split_name(specifier)
            && let above = self.packages.above(&path::join(folder, PACKAGE_JSON))
            && let Home::At(member) = self.packages.home(&above, name)
        {
            return (path::join(&member.folder, rest), rest.is_empty());
        }
        (path, false)
    }

    fn kind(&self, path: &str) -> Option<FileMetadata> {
        let (tree, name) = (&self.packages.tree, path::name(path));
        let parent = tree.dir(path::parent(path));
        if let Some(dir) = parent {
            // A broken `package.json` is reported, and must not stop relative imports.
            if name == PACKAGE_JSON {
                return self
                    .packages
                    .at(dir)
                    .filter(|package| package.json.is_object() && !package.is_deno)
                    .map(|_| FILE);
            }
            if tree.file_in(dir, name).is_some() {
                return Some(FILE);
            }
        }
        if matches!(name, "" | "..") || parent.and_then(|it| tree.dir_in(it, name)).is_some() {
            return Some(FOLDER);
        }
        if !self.sees_installed || !path::parts(path).any(|part| part == "node_modules") {
            return None;
        }
        if name == "node_modules" || name.starts_with('@') {
            return Some(FOLDER);
        }
        match tree.manifest(path) {
            Ok(_) => Some(FILE),
            Err(cause) => (cause == Unreadable::NotAFile).then_some(FOLDER),
        }
    }
}

impl FileSystem for Disk {
    fn new() -> Self {
        unreachable!("resolvers are made with `new_with_file_system`")
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let path = config_path(&self.packages.tree, self.locate(path).0);
        if path::name(&path) == PACKAGE_JSON && self.kind(&path).is_none() {
            return Err(ErrorKind::NotFound.into());
        }
        match self.packages.tree.manifest(&path) {
            Ok(text) => Ok(String::from(&*text)),
            Err(Unreadable::Io(kind)) => Err(kind.into()),
            Err(cause) => Err(io::Error::other(cause)),
        }
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.kind(&self.locate(path).0).ok_or(ErrorKind::NotFound.into())
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        match self.locate(path) {
            (_, true) => Ok(LINK),
            (path, false) => self.kind(&path).ok_or(ErrorKind::NotFound.into()),
        }
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(self.canonicalize(path)?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(match self.locate(path).0 {
            outside if path::is_inside(&outside, "..") => path.into(),
            inside => self.packages.tree.root().join(inside),
        })
    }
}
