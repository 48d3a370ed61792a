//! A throw-away project for the engine's tests.

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use wyx_engine::project::Project;
use wyx_engine::tree::Tree;

/// The files last as long as the folder is kept.
pub fn project(files: &[(&str, &str)]) -> (TempDir, Tree) {
    let folder = tempfile::tempdir().unwrap();
    let root = wyx_platform::canonical(folder.path()).unwrap();
    files.iter().for_each(|(path, text)| write(&root, path, text));
    (folder, Project::open(root).tree)
}

pub fn write(root: &Path, path: &str, text: &str) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), text).unwrap();
}
