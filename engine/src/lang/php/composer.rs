//! What the `composer.json` files above a folder say is autoloaded, and from where.

use std::sync::Arc;

use serde_json::Value;

use super::SEPARATOR;
use crate::lang::Problem;
use crate::lang::reader::nearest;
use crate::path;
use crate::tree::{Query, Tree, TreeSlot, digest_of, unrecorded};

pub const FILE_NAME: &str = "composer.json";

#[derive(Default, Clone, Hash)]
pub struct Autoload {
    /// Each PSR-4 prefix, with a folder for it.
    prefixes: Vec<(String, String)>,
    /// The files and folders that are loaded whatever they declare.
    mapped: Vec<String>,
    pub problems: Vec<(String, Problem)>,
}

/// A new package in the manifest changes nothing for the files below it.
static ABOVE: Query = Query {
    name: "php autoload",
    ask: |tree, folder, _| digest_of(Autoload::of_folder(tree, folder)),
};

impl Autoload {
    pub fn above(tree: &Tree, path: &str) -> Arc<Autoload> {
        tree.depend_on(&ABOVE, path::parent(path), "");
        unrecorded(|| Autoload::of_folder(tree, path::parent(path)))
    }

    fn of_folder(tree: &Tree, folder: &str) -> Arc<Autoload> {
        static NEAREST: TreeSlot<String, Arc<Autoload>> = TreeSlot::new();
        nearest(&NEAREST, tree, folder, FILE_NAME, Autoload::read)
    }

    /// A module's manifest adds to those around it.
    fn read(tree: &Tree, folder: &str) -> Arc<Autoload> {
        let outer = (!folder.is_empty()).then(|| Autoload::of_folder(tree, path::parent(folder)));
        let mut autoload = Arc::unwrap_or_clone(outer.unwrap_or_default());
        let file = path::join(folder, FILE_NAME);
        let text = tree.manifest(&file).map_err(|cause| Problem::new(1, cause));
        let manifest = text.and_then(|text| {
            serde_json::from_str::<Value>(&text).map_err(|it| Problem::syntax(it.line() as u32, it))
        });
        let manifest =
            manifest.map_err(|it| autoload.problems.push((file, it))).unwrap_or_default();
        let places = |value: &Value| {
            let listed = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            Vec::from_iter(listed.iter().filter_map(Value::as_str).map(|it| path::join(folder, it)))
        };
        for section in [&manifest["autoload"], &manifest["autoload-dev"]] {
            let table = |name: &str| section[name].as_object().into_iter().flatten();
            for (prefix, folders) in table("psr-4") {
                autoload
                    .prefixes
                    .extend(places(folders).into_iter().map(|it| (prefix.clone(), it)));
            }
            let old_style = table("psr-0").map(|(_, folders)| folders);
            let others = old_style.chain([&section["classmap"], &section["files"]]);
            autoload.mapped.extend(others.flat_map(places));
        }
        autoload.into()
    }

    /// Whether Composer would find `name` in the file, or has no say there.
    pub fn finds(&self, name: &str, file: &str) -> bool {
        let leads_there = |(prefix, folder): &(String, String)| {
            let place = |rest: &str| path::join(folder, &rest.replace(SEPARATOR, "/")) + ".php";
            name.strip_prefix(prefix).is_some_and(|rest| place(rest) == file)
        };
        let covers = |place: &String| {
            path::upwards(file).any(|it| it == place || fast_glob::glob_match(place, it))
        };
        self.prefixes.is_empty() && self.mapped.is_empty()
            || self.prefixes.iter().any(leads_there)
            || self.mapped.iter().any(covers)
    }

    /// Whether Composer would look for `name` among the project's own files.
    pub fn claims(&self, name: &str) -> bool {
        self.prefixes.iter().any(|(prefix, _)| !prefix.is_empty() && name.starts_with(prefix))
    }
}
