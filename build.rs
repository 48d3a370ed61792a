//! The build script of every binary: stamps the build's id and links statically where it can.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// Whatever can change an answer, so that an old daemon never serves a new client. `wyxd` embeds
/// `plugin` and `skills`, so it is also built again when they change.
const SOURCES: [&str; 6] =
    ["Cargo.lock", "engine/src", "plugin", "proto/src", "skills", "wyxd/src"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in SOURCES {
        let path = Path::new("..").join(source);
        println!("cargo::rerun-if-changed={}", path.display());
        hash_tree(&path, &mut hasher)?;
    }
    println!("cargo::rustc-env=WYX_BUILD={:016x}", hasher.finish());
    if can_link_statically() {
        link_statically()?;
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

fn can_link_statically() -> bool {
    let target = env::var("TARGET").unwrap_or_default();
    let is_installed = |archive: &str| {
        let found = Command::new("cc").arg(format!("-print-file-name={archive}")).output();
        found.is_ok_and(|found| found.stdout.starts_with(b"/"))
    };
    target.ends_with("-linux-gnu")
        && env::var("HOST").is_ok_and(|host| host == target)
        && ["libc.a", "libm.a", "libgcc_eh.a"].into_iter().all(is_installed)
}

/// The dynamic loader costs more than a whole warm hook. `+crt-static` would avoid it, but needs a
/// Cargo config, which `cargo install` ignores, and fails where glibc's archives are missing. So the
/// shared libraries that rustc asks for are shadowed by linker scripts that name the archives.
fn link_statically() -> io::Result<()> {
    let scripts = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    for library in ["c", "m", "gcc_s"] {
        let archives = "GROUP(-l:libc.a -l:libm.a -l:libgcc_eh.a -l:libgcc.a)";
        fs::write(scripts.join(format!("lib{library}.so")), archives)?;
    }
    for argument in [&format!("-L{}", scripts.display()), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    Ok(())
}
