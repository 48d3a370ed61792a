//! The projects that rows run in. Each is a git repository, made once and kept.

mod generated;
mod huge;
mod languages;
mod real;

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

pub use generated::{Generated, LARGE, MEDIUM, SMALL};
pub use huge::{HUGE, Huge};
pub use languages::{LANGUAGES, Language, PHP, RUBY};
pub use real::{Boundary, DJANGO, DRAFTED, EFFECT, REAL, Real};

use crate::agent::{BOUNDARIES, Change};
use crate::process::prepare;
use crate::{Bench, REPOSITORY};

/// The number in a site's text that every edit changes.
const REVISION: &str = "424242";

/// Each tree but the example has one violation, in a file of this name, for every checker to find.
pub const PLANTED: &str = "Planted";

#[derive(Clone, Copy)]
pub enum Tree {
    Example,
    Generated(Generated),
    Real(&'static Real),
    Huge(&'static Huge),
}

/// A file of a project, and the texts that a row gives it.
#[derive(Clone)]
pub struct Site {
    pub root: PathBuf,
    pub file: String,
    pub clean: String,
    violating: String,
}

impl Site {
    pub fn text(&self, change: Change, revision: u64) -> String {
        let text = if matches!(change, Change::Violation) { &self.violating } else { &self.clean };
        text.replace(REVISION, &(100_000 + revision).to_string())
    }
}

impl Tree {
    pub fn name(self) -> String {
        match self {
            Tree::Example => "example".into(),
            Tree::Generated(tree) => tree.name(),
            Tree::Real(tree) => tree.name.into(),
            Tree::Huge(tree) => tree.name.into(),
        }
    }

    pub fn open(self, bench: &Bench) -> Result<Site> {
        let root = bench.cache.join("trees").join(self.name());
        let recipe = match self {
            Tree::Example => vec![env!("WYX_BUILD")],
            Tree::Generated(tree) => tree.recipe(),
            Tree::Real(_) => real::RECIPE.into(),
            Tree::Huge(_) => huge::RECIPE.into(),
        };
        cached(&root, recipe, || {
            git(&root, "init --quiet --initial-branch main")?;
            match self {
                Tree::Example => copy_example(&root)?,
                Tree::Generated(tree) => tree.write(&root)?,
                Tree::Real(tree) => tree.write(bench, &root)?,
                Tree::Huge(tree) => tree.write(bench, &root)?,
            }
            git(&root, "add --all")?;
            git(&root, "commit --quiet --message Start")?;
            git(&root, "repack -adq --window=0")
        })?;
        // An interrupted run, or profiling by hand, may have left changes.
        git(&root, "checkout --quiet --force main")?;
        git(&root, "clean -dfq")?;
        match self {
            Tree::Example => Ok(example_site(root)),
            Tree::Generated(tree) => Ok(tree.site(root, 1)),
            Tree::Real(tree) => tree.site(root),
            Tree::Huge(tree) => tree.site(root),
        }
    }
}

fn copy_example(root: &Path) -> Result<()> {
    prepare(Command::new("cp").arg("-R").arg(format!("{REPOSITORY}/examples/shop/.")).arg(root))
}

fn example_site(root: PathBuf) -> Site {
    let text = |import: &str| format!("import {import};\nexport const limit = {REVISION};\n");
    Site {
        root,
        file: "src/payments/refund.ts".into(),
        clean: text(r#"{ getOrderTotal } from "../orders/service""#),
        violating: text(r#"{ findOrder } from "../orders/repository""#),
    }
}

/// Makes the folder anew, unless it was finished from the same recipe.
pub fn cached(folder: &Path, recipe: impl Hash, make: impl FnOnce() -> Result<()>) -> Result<()> {
    let stamp = folder.with_added_extension("made");
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(recipe).to_string();
    if folder.exists() && fs::read_to_string(&stamp).is_ok_and(|made| made == digest) {
        return Ok(());
    }
    eprintln!("Making {}", folder.display());
    _ = (fs::remove_file(&stamp), fs::remove_dir_all(folder));
    fs::create_dir_all(folder)?;
    make()?;
    Ok(fs::write(stamp, digest)?)
}

pub fn fetch(name: &str, folder: &Path) -> Result<()> {
    prepare(Command::new(format!("{REPOSITORY}/bench/fetch")).arg(name).current_dir(folder))
}

pub fn git(root: &Path, words: &str) -> Result<()> {
    let settings =
        "-c user.name=bench -c user.email=bench@example.com -c gc.auto=0 -c maintenance.auto=false";
    let mut git = Command::new("git");
    // Naming the repository keeps `reset` and `clean` from ever finding the one around it.
    git.env("GIT_DIR", root.join(".git")).env("GIT_WORK_TREE", root).env_remove("GIT_INDEX_FILE");
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(root);
    prepare(git.args(settings.split(' ')).args(words.split(' ')))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, text)?)
}

/// A file that a row may change, and that is put back or removed afterwards.
pub struct Scratch {
    pub path: PathBuf,
    original: Option<Vec<u8>>,
}

impl Scratch {
    pub fn keep(path: PathBuf) -> Scratch {
        Scratch { original: fs::read(&path).ok(), path }
    }

    pub fn write(path: PathBuf, text: &str) -> Result<Scratch> {
        let scratch = Scratch::keep(path);
        write(&scratch.path, text)?;
        Ok(scratch)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = match &self.original {
            Some(bytes) => fs::write(&self.path, bytes),
            None => fs::remove_file(&self.path),
        };
    }
}

/// A `CONCEPT.md`. Each list is one item a line.
fn concept(name: &str, actions: &[String], lists: &[(&str, Vec<String>)]) -> String {
    let mut text = format!(
        "# concept: {name} [{name}Id]\n\n## purpose\n{BOUNDARIES}.\n\n## state\n- entries: {name}Id -> set Entry\n\n## actions\n"
    );
    for action in actions {
        text += &format!(
            "### {action} [id: {name}Id, options: Options] => [result: Result]\nChecks the request, applies it and returns what changed.\n\n"
        );
    }
    for (heading, items) in lists {
        let items: String = items.iter().map(|item| format!("- {item}\n")).collect();
        text += &format!("## {heading}\n{}\n", if items.is_empty() { "None\n" } else { &items });
    }
    text
}
