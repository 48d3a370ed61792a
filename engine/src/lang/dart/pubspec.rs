//! `pubspec.yaml`, and which folder a package's name means.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use yaml_rust2::{Yaml, YamlLoader};

use crate::lang::reader::nearest;
use crate::lang::{self, Problem};
use crate::path;
use crate::tree::{NameIndex, NameKey, Tree, TreeSlot};

const PUBSPEC: &str = "pubspec.yaml";
const OVERRIDES: &str = "pubspec_overrides.yaml";
const MELOS: &str = "melos.yaml";

pub const MANIFESTS: [&str; 3] = [PUBSPEC, OVERRIDES, MELOS];

/// Each pubspec declares the name of its package.
pub static PACKAGES: NameIndex = NameIndex::new(
    |path| path::name(path) == PUBSPEC,
    |tree, file| {
        static NAME: crate::tree::FileSlot<NameKey> = crate::tree::FileSlot::new();
        let read =
            || load(tree, file.path()).unwrap_or(Yaml::Null)["name"].as_str().map(NameKey::of);
        vec![*NAME.get(file, || read().unwrap_or(NameKey::of("")))]
    },
);

#[derive(Default)]
pub struct Pubspec {
    pub folder: String,
    pub name: String,
    pub problems: Vec<(String, Problem)>,
    /// Each with its folder, if it is given by one.
    dependencies: FxHashMap<String, Option<String>>,
    /// A pub workspace or Melos links it to the project's other packages.
    is_linked: bool,
}

pub enum Home {
    At(String),
    Elsewhere,
    InDoubt(&'static str),
}

fn load(tree: &Tree, file: &str) -> Result<Yaml, Problem> {
    let text = tree.manifest(file).map_err(|cause| Problem::new(1, cause))?;
    let pages = YamlLoader::load_from_str(&text)
        .map_err(|error| Problem::syntax(error.marker().line() as u32, error.info()))?;
    Ok(pages.into_iter().next().unwrap_or(Yaml::Null))
}

impl Pubspec {
    /// That of the package which holds the file at `path`.
    pub fn above(tree: &Tree, path: &str) -> Arc<Pubspec> {
        static NEAREST: TreeSlot<String, Arc<Pubspec>> = TreeSlot::new();
        nearest(&NEAREST, tree, path::parent(path), PUBSPEC, Pubspec::read)
    }

    fn read(tree: &Tree, folder: &str) -> Arc<Pubspec> {
        let mut pubspec = Pubspec { folder: folder.into(), ..Pubspec::default() };
        for file in [PUBSPEC, OVERRIDES].iter().filter_map(|it| tree.file(&path::join(folder, it)))
        {
            let page = load(tree, file.path())
                .map_err(|it| pubspec.problems.push((file.path().into(), it)));
            let page = page.unwrap_or(Yaml::Null);
            pubspec.name.extend(page["name"].as_str().filter(|_| file.name() == PUBSPEC));
            pubspec.is_linked |=
                !page["resolution"].is_badvalue() || !page["workspace"].is_badvalue();
            let tables = ["dependencies", "dev_dependencies", "dependency_overrides"]
                .map(|it| page[it].as_hash());
            for (name, source) in tables.into_iter().flatten().flatten() {
                let place = source["path"].as_str().map(|it| path::join(folder, it));
                pubspec.dependencies.extend(name.as_str().map(|name| (name.into(), place)));
            }
        }
        pubspec.is_linked |=
            path::upwards(folder).any(|it| tree.file(&path::join(it, MELOS)).is_some());
        pubspec.into()
    }
}

/// Where the package `name` is, for the file at `from`.
pub fn home(tree: &Tree, from: &str, name: &str) -> Home {
    let own = Pubspec::above(tree, from);
    let declared = own.dependencies.get(name);
    if own.name == name {
        return Home::At(own.folder.clone());
    } else if let Some(Some(folder)) = declared {
        return Home::At(folder.clone());
    }
    let namesakes = PACKAGES.paths(tree, NameKey::of(name)).map(path::parent);
    let namesakes = namesakes.filter(|folder| !lang::is_in_test_folder(folder));
    match namesakes.max_set_by_key(|folder| path::shared_depth(folder, from))[..] {
        [] if declared.is_none() && own.name.is_empty() && name != "flutter" => {
            Home::InDoubt("no pubspec.yaml says which package it is")
        }
        [] => Home::Elsewhere,
        [_] if declared.is_some() && !own.is_linked => {
            Home::InDoubt("the project has that package, but pubspec.yaml asks for a published one")
        }
        [folder] => Home::At(folder.into()),
        _ => Home::InDoubt("several packages have that name"),
    }
}
