//! The rules of other checkers. To add one, write a module with a `read` and list it in [`PEERS`].

mod config;
mod dependency_cruiser;
mod depguard;
mod deptrac;
mod eslint;
mod import_linter;
mod nx;
mod packwerk;
mod paths;
mod restricted_paths;
mod tach;

use super::{NewRule, is_among};
use crate::path;
use crate::tree::{Dir, File};
use config::Configs;

/// An error names a config that does not parse.
type Reader = fn(&Configs<'_>) -> Result<Vec<Carried>, String>;

const PEERS: [(&str, Reader); 8] = [
    ("import-linter", import_linter::read),
    ("tach", tach::read),
    ("dependency-cruiser", dependency_cruiser::read),
    ("Nx", nx::read),
    ("no-restricted-paths", restricted_paths::read),
    ("depguard", depguard::read),
    ("Deptrac", deptrac::read),
    ("Packwerk", packwerk::read),
];

/// What one config of another checker comes to.
pub struct Carried {
    pub file: String,
    pub rules: Vec<NewRule>,
    pub skipped: Vec<Skipped>,
    /// Otherwise it has only what the checker does in any project.
    pub has_own_rules: bool,
}

/// A rule, or a part of one, that wyx cannot say.
pub struct Skipped {
    pub name: String,
    /// It reads as a clause.
    pub cause: String,
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, since {}", self.name, self.cause)
    }
}

impl Carried {
    fn new(file: &str) -> Carried {
        Carried { file: file.into(), rules: Vec::new(), skipped: Vec::new(), has_own_rules: true }
    }

    fn skip(&mut self, name: impl Into<String>, cause: impl Into<String>) {
        self.skipped.push(Skipped { name: name.into(), cause: cause.into() });
    }

    /// Takes what one of the checker's rules became, or why it became nothing.
    fn add(&mut self, name: &str, translated: Result<Vec<NewRule>, String>) {
        match translated {
            Ok(rules) => self.rules.extend(rules),
            Err(cause) => self.skip(name, cause),
        }
    }
}

/// Each config, with the name of its checker.
pub fn carry_over(
    project: &crate::project::Project,
) -> Result<Vec<(&'static str, Carried)>, String> {
    let (configs, mut all) = (Configs::of(project), Vec::new());
    for (peer, read) in PEERS {
        all.extend(read(&configs)?.into_iter().map(|carried| (peer, carried)));
    }
    all.extend(unread(&configs));
    Ok(all)
}

/// Each checker, with a word in the name and one in the text of a config that it is told of by a flag.
const OTHER_CONFIGS: [[&str; 3]; 6] = [
    ["import-linter", "importlinter", "contract"],
    ["import-linter", "import-linter", "contract"],
    ["dependency-cruiser", "dependency-cruise", "forbidden"],
    ["dependency-cruiser", "depcruise", "forbidden"],
    ["depguard", "golangci", "depguard"],
    ["Deptrac", "deptrac", "collectors"],
];

/// What looks like a config, but has a name or a place at which its checker would not find it.
fn unread(configs: &Configs<'_>) -> Vec<(&'static str, Carried)> {
    let is_for_tools = |dir: &&Dir| dir.name().starts_with('.') || dir.name() == "scripts";
    let beside = configs.folders.iter().flat_map(|dir| dir.dirs()).filter(is_for_tools);
    let folders = configs.folders.iter().copied().chain(beside.flat_map(|dir| dir.walk(|_| true)));
    let unread = |file: &File| {
        let fits = |[_, name, word]: &&[&str; 3]| {
            file.name().contains(name) && configs.mentions(file, word)
        };
        let [peer, ..] = OTHER_CONFIGS.iter().find(fits)?;
        let is_data =
            is_among("cfg cjs ini js json mjs toml yaml yml", path::extension(file.name()));
        let mut carried = Carried::new(file.path());
        carried.skip(
            file.path(),
            "`init` reads a config only under its usual name and in its usual place",
        );
        Some((*peer, carried)).filter(|_| is_data && !configs.was_read(file))
    };
    folders.flat_map(Dir::files).filter_map(unread).collect()
}
