//! The build script of every binary: stamps the build's id.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Whatever can change an answer, so that an old daemon never serves a new client. `wyxd` embeds
/// `plugin` and `skills`, so it is also built again when they change.
const SOURCES: [&str; 7] =
    ["Cargo.lock", "engine/src", "platform/src", "plugin", "proto/src", "skills", "wyxd/src"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in SOURCES {
        let path = Path::new("..").join(source);
        println!("cargo::rerun-if-changed={}", path.display());
        hash_tree(&path, &mut hasher)?;
    }
    println!("cargo::rustc-env=WYX_BUILD={:016x}", hasher.finish());
    // Wine maps a program that is aligned like this, and reads any other whole at each start.
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-windows-gnu")) {
        println!("cargo::rustc-link-arg-bins=-Wl,--file-alignment,4096");
    }
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut entries: Vec<PathBuf> =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| hash_tree(entry, hasher))
}
